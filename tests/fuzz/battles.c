#include "tests/fuzz/battles.h"

#include <string.h>

#include "protocol/playback.h"
#include "protocol/replay_relayed.h"

enum { OPENING_TICKS = 12 };

const sim_catalog *fuzz_catalog(void)
{
    static sim_catalog catalog;
    FUZZ_CHECK(catalog.count > 0 || sim_catalog_open(&catalog));
    return &catalog;
}

void fuzz_check_map(const sim_mapfile *map)
{
    static char text[SIM_MAPFILE_WRITTEN_MAX];
    static sim_mapfile again;
    static sim_battle battle;
    sim_mapfile_error error;
    FUZZ_CHECK_WITH(sim_mapfile_parse(text, sim_mapfile_write(map, text), &again, &error), error.cause);
    FUZZ_CHECK(strcmp(again.name, map->name) == 0 && again.set == map->set);
    FUZZ_CHECK(strcmp(again.title, map->title) == 0 && strcmp(again.description, map->description) == 0);
    FUZZ_CHECK(memcmp(again.armies, map->armies, sizeof map->armies) == 0);
    FUZZ_CHECK(memcmp(&again.map, &map->map, sizeof map->map) == 0);

    sim_setup setup = sim_setup_of(map, SIM_RULES_GOG);
    setup.computer[SIM_ATTACKER] = setup.computer[SIM_DEFENDER] = true;
    if (sim_setup_check_armies(&setup))
        return;
    sim_battle_start(&battle, &setup);
    for (int tick = 0; tick < OPENING_TICKS; tick++)
        sim_battle_step(&battle, NULL, 0);
    static sim_view view;
    sim_view_capture(&view, &battle);
    fuzz_check_view(&view);
}

void fuzz_check_view(const sim_view *view)
{
    bool taken[SIM_CELL_COUNT] = {0};
    for (int id = 1; id <= SIM_MAX_FIGURES; id++) {
        const sim_view_figure *figure = &view->figures[id];
        sim_point cell = sim_at(figure->x, figure->y);
        if (figure->activity == SIM_ABSENT)
            continue;
        FUZZ_CHECK(sim_on_field(cell) && !taken[sim_cell_index(cell)]);
        taken[sim_cell_index(cell)] = true;
    }
}

void fuzz_check_replay(const proto_buffer *file)
{
    static proto_playback playback;
    static proto_relayed_replay relayed;
    proto_fault fault;
    if (proto_replay_is_relayed(file->bytes, file->size)) {
        FUZZ_CHECK_WITH(proto_relayed_read(file->bytes, file->size, &relayed, NULL, NULL, &fault),
                        fault.sentence);
        return;
    }
    proto_replay *replay = proto_replay_read(file->bytes, file->size, &fault);
    FUZZ_CHECK_WITH(replay && proto_playback_verify(&playback, replay, &fault), fault.sentence);
    proto_replay_free(replay);
}
