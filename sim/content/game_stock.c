/* The game's own 35 battles, each put together from a map, a row of armies and a row of texts. */
#include <stdio.h>
#include <string.h>

#include "sim/content/game_files.h"
#include "sim/content/game_layers.h"
#include "sim/content/game_tables.h"

const char *const sim_game_file_names[] = {"troops.eng",   "troops2.eng",  "troops3.eng", "battles.eng",
                                           "batfiel2.pl8", "stnfiel2.pl8", NULL};

enum {
    FIELDS_PER_SET = SIM_GAME_FIELDS / 2,
    TROOPS_FILES = SIM_GAME_TROOPS_HUMAN_ATTACKS + 1,
    MOST_OF_A_TYPE = 28000
};

typedef struct {
    const sim_game_file *files;
    const sim_game_listener *listener;
    bool usable[SIM_GAME_FILE_KINDS];
    sim_game_troops troops[TROOPS_FILES];
    sim_game_text texts[SIM_GAME_ROWS];
} install;

static void report_file(const install *game, int kind, const sim_mapfile_error *error)
{
    const char *path = game->files[kind].path ? game->files[kind].path : sim_game_file_names[kind];
    game->listener->fault(game->listener->context, path, error);
}

static bool report_battle(const install *game, int kind, const sim_mapfile *battle, const char *cause)
{
    sim_mapfile_error error;
    sim_mapfile_fail(&error, "%s: %s", battle->name, cause);
    report_file(game, kind, &error);
    return false;
}

static bool open_file(install *game, int kind, sim_mapfile_error *error)
{
    const sim_game_file *file = &game->files[kind];
    sim_layer first;
    if (!file->bytes)
        return sim_mapfile_fail(error, "it is missing, and the game's own %s need it",
                                kind == SIM_GAME_TROOPS          ? "battles"
                                : kind == SIM_GAME_FIELD_ARCHIVE ? "field battles"
                                                                 : "sieges");
    if (kind < TROOPS_FILES)
        return sim_game_read_troops(file->bytes, file->size, &game->troops[kind], error);
    if (kind == SIM_GAME_TEXTS)
        return sim_game_read_texts(file->bytes, file->size, game->texts, error);
    /* One complaint is enough for a file that is no archive of maps at all. */
    return sim_layer_extract(file->bytes, file->size, 0, &first, error) ||
           sim_layer_extract(file->bytes, file->size, 2, &first, &(sim_mapfile_error){0});
}

static void open_files(install *game)
{
    bool any = false;
    for (int kind = 0; kind < SIM_GAME_FILE_KINDS; kind++)
        any |= game->files[kind].bytes != NULL;
    for (int kind = 0; any && kind < SIM_GAME_FILE_KINDS; kind++) {
        sim_mapfile_error error;
        bool optional = kind > SIM_GAME_TROOPS && kind <= SIM_GAME_TEXTS;
        if (!game->files[kind].bytes && (optional || game->files[kind].path))
            continue;
        game->usable[kind] = open_file(game, kind, &error);
        if (!game->usable[kind])
            report_file(game, kind, &error);
    }
}

/* Leaves `out` as it was unless the row is a good one. */
static bool read_armies(const install *game, int kind, int row, const sim_mapfile *battle,
                        sim_army out[SIM_SIDE_COUNT])
{
    const sim_game_troops *troops = &game->troops[kind];
    sim_army armies[SIM_SIDE_COUNT];
    sim_mapfile_error error;
    if (!game->usable[kind])
        return false;
    if (!sim_game_armies(troops->counts[row][SIM_ATTACKER], troops->counts[row][SIM_DEFENDER], MOST_OF_A_TYPE,
                         armies, &error))
        return report_battle(game, kind, battle, error.cause);
    for (int side = 0; side < SIM_SIDE_COUNT; side++)
        out[side] = sim_army_at_tier(&armies[side], SIM_MIDDLE_TIER, false);
    return true;
}

static bool read_map(const sim_game_file *archive, int row, sim_mapfile *battle, sim_mapfile_error *error)
{
    sim_layer layer;
    sim_layer markers;
    int number = battle->origin.number;
    if (battle->set != SIM_SET_SIEGE)
        return sim_layer_extract(archive->bytes, archive->size, row, &layer, error) &&
               sim_game_read_field(&layer, &battle->map, error);
    return sim_layer_extract(archive->bytes, archive->size, 2 * number, &layer, error) &&
           sim_layer_extract(archive->bytes, archive->size, 2 * number + 1, &markers, error) &&
           sim_game_read_castle(&layer, &markers, number, &battle->map, error) &&
           sim_mapfile_check(battle, error);
}

static void name_battle(const install *game, int row, sim_mapfile *battle)
{
    static const char *const kinds[] = {"Equal battle", "Unequal battle", "Siege"};
    int number = battle->origin.number + 1;
    snprintf(battle->name, sizeof battle->name, "game-%s-%d", sim_set_names[battle->set], number);
    if (game->usable[SIM_GAME_TEXTS]) {
        snprintf(battle->title, sizeof battle->title, "%s", game->texts[row].title);
        snprintf(battle->description, sizeof battle->description, "%s", game->texts[row].description);
    }
    if (!battle->title[0])
        snprintf(battle->title, sizeof battle->title, "%s %d", kinds[battle->set], number);
}

static bool add_battle(const install *game, int row, sim_catalog *catalog)
{
    int set = sim_min(row / FIELDS_PER_SET, SIM_SET_SIEGE);
    int archive = set == SIM_SET_SIEGE ? SIM_GAME_CASTLE_ARCHIVE : SIM_GAME_FIELD_ARCHIVE;
    sim_mapfile battle = {.set = (uint8_t)set,
                          .origin = {.from_game = true, .number = (uint8_t)(row - set * FIELDS_PER_SET)}};
    sim_mapfile_error error;
    name_battle(game, row, &battle);
    if (!game->usable[archive] || !read_armies(game, SIM_GAME_TROOPS, row, &battle, battle.armies))
        return false;
    if (!read_map(&game->files[archive], row, &battle, &error))
        return report_battle(game, archive, &battle, error.cause);
    read_armies(game, SIM_GAME_TROOPS_HUMAN_DEFENDS, row, &battle, battle.origin.solo_armies[SIM_DEFENDER]);
    read_armies(game, SIM_GAME_TROOPS_HUMAN_ATTACKS, row, &battle, battle.origin.solo_armies[SIM_ATTACKER]);
    const char *fault = sim_catalog_add_stock(catalog, &battle);
    return !fault || report_battle(game, SIM_GAME_TROOPS, &battle, fault);
}

int sim_game_add_stock_battles(sim_catalog *catalog, const sim_game_file files[SIM_GAME_FILE_KINDS],
                               const sim_game_listener *listener)
{
    install game = {.files = files, .listener = listener};
    int added = 0;
    open_files(&game);
    for (int row = 0; row < SIM_GAME_ROWS; row++)
        added += add_battle(&game, row, catalog);
    return added;
}
