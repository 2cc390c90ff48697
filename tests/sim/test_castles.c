/* Castles as maps: their surfaces, what a layout must contain, and their text. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "sim/cells.h"
#include "sim/content/catalog.h"
#include "sim/view.h"
#include "tests/support/battles.h"

static sim_setup castle(void)
{
    return test_siege(ARMY(4), ARMY(4));
}

Test(castles, the_test_layout_has_the_known_cell_counts)
{
    static const int expected[SIM_SURFACE_ARCH + 1] = {
        [SIM_SURFACE_FIELD] = 5376, [SIM_SURFACE_MOAT] = 240,      [SIM_SURFACE_APRON] = 208,
        [SIM_SURFACE_WALL] = 168,   [SIM_SURFACE_COURTYARD] = 403, [SIM_SURFACE_KEEP] = 1,
        [SIM_SURFACE_GATE] = 4,
    };
    int counts[SIM_SURFACE_ARCH + 1] = {0};
    sim_setup setup = castle();
    const sim_battle *battle = test_start(&setup);
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        counts[sim_surface_at(battle, sim_cell_point(i))]++;
    cr_expect_arr_eq(counts, expected, sizeof counts);
    cr_expect(sim_same_point(battle->siege.flag_point, sim_at(40, 21)));
    cr_expect(sim_same_point(battle->siege.gate_point, sim_at(39, 38)));
    cr_expect(battle->siege.approach == 0 && battle->siege.inner_done == 1);
}

Test(castles, an_arch_beside_the_keep_joins_it_and_a_gap_in_the_moat_ends_the_apron)
{
    sim_setup setup = castle();
    setup.map.castle.stone = setup.map.castle.dry_start = true;
    test_build(&setup, SIM_ARCH, 0, sim_at(40, 23), sim_at(40, 23));
    for (int height = 3; height > 0; height--)
        test_build(&setup, SIM_OPEN, height, sim_at(40, 27 - height), sim_at(40, 27 - height));
    test_paint(&setup, SIM_OPEN, sim_at(30, 42), sim_at(30, 43));
    const sim_battle *battle = test_start(&setup);
    static sim_view view;
    sim_view_capture(&view, battle);
    cr_expect(view.terrain[23 * 80 + 40] == SIM_KEEP && view.heights[23 * 80 + 40] == 4);
    cr_expect(view.terrain[24 * 80 + 40] == SIM_WALL && view.heights[24 * 80 + 40] == 3);
    cr_expect(view.terrain[26 * 80 + 40] == SIM_COURTYARD && view.heights[26 * 80 + 40] == 1);
    cr_expect_eq(sim_surface_at(battle, sim_at(40, 15)), SIM_SURFACE_FIELD);
    cr_expect_eq(battle->siege.approach, 500);
}

static void expect_refused(const sim_setup *setup, const char *cause)
{
    const char *fault = sim_setup_check(setup);
    cr_expect(fault && strstr(fault, cause), "wanted \"%s\", got \"%s\"", cause, fault ? fault : "nothing");
}

Test(castles, a_faulty_layout_is_refused_with_its_cause)
{
    static const struct {
        uint8_t terrain, height, level;
        sim_point from, to;
        const char *cause;
    } cases[] = {
        {SIM_OPEN, 0, 0, {40, 22}, {40, 22}, "needs a flag"},
        {SIM_FLAG, 1, 0, {42, 22}, {42, 22}, "only one flag"},
        {SIM_OPEN, 0, 0, {20, 20}, {30, 20}, "runs out to the edge"},
        {SIM_GATE, 1, 0, {51, 20}, {51, 23}, "face south"},
        {SIM_BATTLEMENT, 2, 0, {30, 33}, {49, 33}, "courtyard behind it"},
        {SIM_DRAWBRIDGE, 0, 2, {38, 39}, {41, 39}, "below level 3"},
        {SIM_FIXED_DRAWBRIDGE, 0, 3, {38, 37}, {38, 37}, "a ram needs"},
        {SIM_ROCKS, 0, 0, {27, 59}, {33, 65}, "3 by 3 open cells"},
        {SIM_RUBBLE, 0, 0, {1, 1}, {1, 1}, "cannot hold"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sim_setup setup = castle();
        setup.map.castle.level = cases[i].level;
        test_build(&setup, cases[i].terrain, cases[i].height, cases[i].from, cases[i].to);
        expect_refused(&setup, cases[i].cause);
    }
    sim_setup setup = castle();
    setup.map.castle.stone = true;
    expect_refused(&setup, "no way leads");
    setup = castle();
    setup.map.castle.level = 3;
    test_paint(&setup, SIM_DRAWBRIDGE, sim_at(38, 39), sim_at(41, 39));
    test_paint(&setup, SIM_MOAT, sim_at(30, 44), sim_at(50, 46));
    expect_refused(&setup, "far bank");
    setup = castle();
    setup.map.castle.lanes[SIM_CATAPULT_POINTS][3] = sim_at(0, 0);
    expect_refused(&setup, "four lanes");
    setup.map.sides[SIM_DEFENDER].anchors[8] = sim_at(0, 0);
    expect_refused(&setup, "9th anchor");
    setup.map.castle.present = false;
    expect_refused(&setup, "only a siege");
}

/* Parses the test castle's text, with its first `from` replaced by `to`. */
static bool parse_edited(const char *from, const char *to, sim_mapfile *out, sim_mapfile_error *error)
{
    static char text[SIM_MAPFILE_WRITTEN_MAX];
    static char edited[SIM_MAPFILE_WRITTEN_MAX];
    sim_mapfile file = {
        .name = "test", .set = SIM_SET_SIEGE, .armies = {ARMY(4), ARMY(4)}, .map = castle().map};
    sim_mapfile_write(&file, text);
    const char *at = strstr(text, from);
    cr_assert_not_null(at, "%s", from);
    int length = snprintf(edited, sizeof edited, "%.*s%s%s", (int)(at - text), text, to, at + strlen(from));
    return sim_mapfile_parse(edited, (size_t)length, out, error);
}

Test(castles, the_text_gives_back_the_castle)
{
    sim_mapfile file;
    sim_mapfile_error error;
    sim_setup setup = castle();
    cr_assert(parse_edited("build = wood", "BUILD=Wood", &file, &error), "%s", error.cause);
    cr_expect_eq(sim_battle_hash(test_start(&setup)),
                 sim_battle_hash(test_start((sim_setup[]){sim_setup_of(&file, SIM_RULES_GOG)})));
    cr_assert(parse_edited("muster = 31,56 37,56 43,56 49,56", "muster = 1,2 3,4", &file, &error));
    cr_expect(sim_same_point(file.map.castle.lanes[SIM_MUSTER_POINTS][3], sim_at(3, 4)));
}

Test(castles, a_bad_castle_text_names_the_cause)
{
    static const char *const cases[][3] = {
        {"set = siege", "set = equal", "need \"set = siege\""},
        {"build = wood", "build = straw", "wood or stone"},
        {"level = 0", "level = 15", "0 to 14"},
        {"inner_gate = no", "", "needs \"inner_gate\""},
        {"before_gate = 40,40", "before_gate = 1,1 2,2", "at most 1"},
        {"2222", "2252", "cell 30,16: a height"},
        {"[heights]\n", "[heights]\n#", "[heights] has 79 rows"},
        {"..f..", ".ff..", "cell 40,22: a castle has only one flag"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sim_mapfile file;
        sim_mapfile_error error;
        cr_assert_not(parse_edited(cases[i][0], cases[i][1], &file, &error), "%s", cases[i][1]);
        cr_expect_not_null(strstr(error.cause, cases[i][2]), "%s", error.cause);
    }
}

Test(castles, there_is_a_built_in_castle_for_each_tier)
{
    static const struct {
        bool stone, moat, drawbridge;
        int gate_cells;
    } tiers[] = {{false, false, false, 4},
                 {false, true, false, 8},
                 {true, false, false, 8},
                 {true, true, true, 0},
                 {true, true, true, 4}};
    sim_catalog catalog;
    cr_assert(sim_catalog_open(&catalog));
    for (int tier = 0; tier < 5; tier++) {
        const sim_map *map = &sim_catalog_pick(&catalog, SIM_SET_SIEGE, tier)->map;
        int cells[SIM_TERRAIN_COUNT] = {0};
        for (int i = 0; i < SIM_CELL_COUNT; i++)
            cells[map->terrain[i]]++;
        cr_expect(map->castle.level == tier && map->castle.stone == tiers[tier].stone &&
                      (cells[SIM_MOAT] > 0) == tiers[tier].moat &&
                      cells[SIM_DRAWBRIDGE] == 4 * tiers[tier].drawbridge &&
                      cells[SIM_GATE] == tiers[tier].gate_cells,
                  "tier %d", tier);
    }
    sim_catalog_close(&catalog);
}
