/* The game's own files. They are large, so most inputs are changes to made-up ones. The first byte says which
 * reader gets them. */
#include <stdlib.h>
#include <string.h>

#include "sim/content/game_layers.h"
#include "sim/content/game_tables.h"
#include "sim/utf8.h"
#include "tests/fuzz/battles.h"
#include "tests/support/game_files.h"

enum { TROOPS, TEXTS, ARCHIVE, FIELD, USER_FIELD, CASTLE, ONE_BATTLE_OF_EACH, READERS };
enum { ARCHIVE_RECORDS_AT = 8, ARCHIVE_RECORD_SIZE = 16, USER_ARMIES_SIZE = 88, WIDEST_STROKE = 12 };

static const test_game *made_up(void)
{
    static const test_game *game;
    return game = game ? game : test_game_make();
}

static void check_refusal(const sim_mapfile_error *error)
{
    FUZZ_CHECK(error->line >= 0);
    fuzz_check_sentence(error->cause);
}

static void read_table(const fuzz_input *input, int reader)
{
    static sim_game_troops troops;
    static sim_game_text texts[SIM_GAME_ROWS];
    sim_mapfile_error error;
    if (reader == TROOPS ? !sim_game_read_troops(input->bytes, input->size, &troops, &error)
                         : !sim_game_read_texts(input->bytes, input->size, texts, &error)) {
        check_refusal(&error);
        return;
    }
    for (int row = 0; row < SIM_GAME_ROWS; row++) {
        sim_army armies[SIM_SIDE_COUNT];
        if (reader == TEXTS)
            FUZZ_CHECK(sim_utf8_printable(texts[row].title, strlen(texts[row].title)) &&
                       sim_utf8_printable(texts[row].description, strlen(texts[row].description)));
        else if (sim_game_armies(troops.counts[row][0], troops.counts[row][1], SIM_MAX_TROOP_COUNT, armies,
                                 &error))
            FUZZ_CHECK(sim_army_men(&armies[0]) > 0 && sim_army_men(&armies[1]) > 0);
    }
}

/* Fills a rectangle with one byte, or with a copy of another part, which may be a marker. */
static void paint(fuzz_input *input, uint8_t *layer)
{
    uint8_t how = fuzz_byte(input);
    uint8_t byte = fuzz_byte(input);
    int64_t to = fuzz_number(input, 0, SIM_CELL_COUNT - 1);
    int64_t from = how & 1 ? fuzz_number(input, 0, SIM_CELL_COUNT - 1) : 0;
    int width = how & 2 ? (int)fuzz_number(input, 1, WIDEST_STROKE) : 1;
    int height = how & 2 ? (int)fuzz_number(input, 1, WIDEST_STROKE) : 1;
    for (int i = 0; i < width * height; i++) {
        int offset = i / width * SIM_FIELD_SIZE + i % width;
        layer[(to + offset) % SIM_CELL_COUNT] = how & 1 ? layer[(from + offset) % SIM_CELL_COUNT] : byte;
    }
}

static void read_layers(fuzz_input *input, int reader)
{
    static sim_layer layers[2];
    static sim_mapfile battle;
    sim_mapfile_error error;
    int number = (int)fuzz_number(input, 0, SIM_GAME_CASTLES - 1);
    const uint8_t *original = reader == CASTLE  ? made_up()->castles + TEST_LAYERS_AT + number * sizeof layers
                              : reader == FIELD ? made_up()->fields + TEST_LAYERS_AT
                                                : made_up()->user + TEST_USER_MAPS_AT;
    memcpy(layers, original, sizeof layers);
    while (input->size)
        paint(input, layers[reader == CASTLE && fuzz_byte(input) & 1].bytes);
    battle = (sim_mapfile){.name = "a",
                           .title = "A",
                           .set = reader == CASTLE ? SIM_SET_SIEGE : SIM_SET_EQUAL,
                           .armies = {{{8, 8}}, {{8, 8}}}};
    bool read = reader == CASTLE  ? sim_game_read_castle(&layers[0], &layers[1], number, &battle.map, &error)
                : reader == FIELD ? sim_game_read_field(layers, &battle.map, &error)
                                  : sim_game_read_user_field(layers, &battle.map, &error);
    if (read && sim_mapfile_check(&battle, &error))
        fuzz_check_map(&battle);
    else
        check_refusal(&error);
}

static void on_fault(void *context, const char *path, const sim_mapfile_error *error)
{
    (void)context;
    FUZZ_CHECK(path);
    check_refusal(error);
}

/* Reading all 55 battles would take most of the time, so all but the first of each file are left out. */
static void keep_first_battles(test_game *game)
{
    memset(game->fields + ARCHIVE_RECORDS_AT + ARCHIVE_RECORD_SIZE, 0, TEST_LAYERS_AT / 2);
    memset(game->castles + ARCHIVE_RECORDS_AT + 2 * ARCHIVE_RECORD_SIZE, 0, TEST_LAYERS_AT / 2);
    memset(game->user + USER_ARMIES_SIZE, 0, (SIM_GAME_USER_BATTLES - 1) * USER_ARMIES_SIZE);
}

static void read_files(fuzz_input *input)
{
    static test_game game;
    sim_game_file files[SIM_GAME_FILE_KINDS + 1];
    game = *made_up();
    keep_first_battles(&game);
    test_game_files(&game, files);
    while (input->size) {
        sim_game_file *file = &FUZZ_PICK(input, files);
        uint8_t how = fuzz_byte(input);
        if (how == UINT8_MAX)
            *file = (sim_game_file){0};
        else if (how == UINT8_MAX - 1)
            file->size = (size_t)fuzz_number(input, 0, (int64_t)file->size);
        else /* The headers and the first battle come first. */
            fuzz_spoil(input, (uint8_t *)file->bytes, file->size >> how % 12);
    }
    for (size_t i = 0; i < FUZZ_COUNT(files); i++)
        files[i].bytes = files[i].path ? fuzz_copy(files[i].bytes, files[i].size) : NULL;

    sim_catalog catalog = {0};
    sim_game_listener listener = {on_fault, NULL};
    int added = sim_game_add_stock_battles(&catalog, files, &listener);
    if (files[SIM_GAME_FILE_KINDS].path)
        added += sim_game_add_user_battles(&catalog, &files[SIM_GAME_FILE_KINDS], &listener);
    FUZZ_CHECK((size_t)added == catalog.count);
    for (size_t i = 0; i < catalog.count; i++)
        fuzz_check_map(catalog.battles[i]);
    sim_catalog_close(&catalog);
    for (size_t i = 0; i < FUZZ_COUNT(files); i++)
        free((void *)files[i].bytes);
}

static void run(fuzz_input *input)
{
    static sim_layer layer;
    sim_mapfile_error error;
    int reader = fuzz_byte(input) % READERS;
    if (reader == TROOPS || reader == TEXTS) {
        read_table(input, reader);
    } else if (reader == ARCHIVE) {
        int number = fuzz_byte(input);
        if (!sim_layer_extract(input->bytes, input->size, number, &layer, &error))
            check_refusal(&error);
    } else if (reader == ONE_BATTLE_OF_EACH) {
        read_files(input);
    } else {
        read_layers(input, reader);
    }
}

static void sow_all(fuzz_sower *sow)
{
    const test_game *game = made_up();
    sow(FUZZ_BYTES(TROOPS), (fuzz_input){(const uint8_t *)game->troops[0], strlen(game->troops[0])});
    sow(FUZZ_BYTES(TEXTS), (fuzz_input){(const uint8_t *)game->texts, strlen(game->texts)});
    sow(FUZZ_BYTES(ARCHIVE, 0), (fuzz_input){game->fields, TEST_LAYERS_AT + SIM_CELL_COUNT});
    for (int reader = FIELD; reader < (uint8_t)READERS; reader++)
        for (uint8_t size = 0; size < 32; size += 7)
            sow(FUZZ_BYTES(reader), fuzz_noise(reader + size, size));
}

const fuzz_target fuzz_game_files = {"game_files", run, sow_all, .longest = 16384, .brief_runs = 150};
