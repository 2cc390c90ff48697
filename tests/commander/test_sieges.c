#include <criterion/criterion.h>

#include "sim/commander/arena.h"
#include "sim/siege/castle.h"
#include "tests/support/battles.h"

static sim_setup siege_of(const char *castle)
{
    sim_catalog catalog;
    cr_assert(sim_catalog_open(&catalog));
    sim_setup setup = sim_setup_of(sim_catalog_find(&catalog, castle), SIM_RULES_FAIR);
    sim_catalog_close(&catalog);
    return setup;
}

static const sim_battle *fight(const sim_setup *setup, sim_bot attacker, sim_bot defender)
{
    sim_battle *battle = test_start(setup);
    cr_assert(sim_arena_play(battle, (sim_bot[]){attacker, defender}, 1, (sim_arena_link){0}));
    return battle;
}

/* A lord with foot and two engines of one type (none if it is a soldier's), against a token garrison. */
static const sim_battle *storm(const char *castle, int engine)
{
    sim_setup setup = siege_of(castle);
    setup.armies[SIM_ATTACKER] = ARMY(0, 0, 0, 100);
    setup.armies[SIM_ATTACKER].count[engine] += 2;
    setup.armies[SIM_DEFENDER] = ARMY(0, 0, 0, 0, 8);
    /* It stands well behind the flag, so that the way there has to be opened. */
    sim_point flag = sim_map_find(&setup.map, SIM_FLAG);
    for (int i = 0; i < SIM_ANCHORS; i++)
        setup.map.sides[SIM_DEFENDER].anchors[i] = sim_at(flag.x - 7, flag.y - 4);
    const sim_battle *battle = fight(&setup, SIM_BOT_LORD, SIM_BOT_IDLE);
    cr_expect(battle->winner == SIM_ATTACKER && battle->ending != SIM_END_STALEMATE, "%s with %s: %s", castle,
              sim_troop_names[engine], sim_ending_names[battle->ending]);
    return battle;
}

static int cells_of(const sim_battle *battle, sim_terrain kind)
{
    int count = 0;
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        count += sim_terrain_at(battle, sim_cell_point(i)) == (int)kind;
    return count;
}

Test(besieging, soldiers_hack_through_both_gates_and_take_the_flag)
{
    const sim_battle *battle = storm("greystone-keep", SIM_SWORDSMAN);
    cr_expect_eq(cells_of(battle, SIM_GATE), 0);
    cr_expect_eq(battle->ending, SIM_END_FLAG_TAKEN);
}

Test(besieging, a_ram_is_quicker_than_axes)
{
    cr_expect_lt(storm("alder-stockade", SIM_RAM)->tick + 1000, storm("alder-stockade", SIM_SWORDSMAN)->tick);
}

Test(besieging, the_moat_is_filled_for_a_ram)
{
    const sim_battle *battle = storm("swanmere-castle", SIM_RAM);
    cr_expect_geq(cells_of(battle, SIM_FILLED_MOAT), 6);
    cr_expect_eq(cells_of(battle, SIM_DRAWBRIDGE), 0);
}

Test(besieging, catapults_breach_a_moated_wall)
{
    cr_expect_geq(cells_of(storm("crown-of-the-march", SIM_CATAPULT), SIM_RUBBLE), 2);
}

Test(besieging, towers_dock_at_a_moated_wall)
{
    cr_expect_gt(cells_of(storm("crown-of-the-march", SIM_SIEGE_TOWER), SIM_RAMP), 0);
}

Test(garrison, pours_oil_on_those_at_the_gate)
{
    sim_setup setup = siege_of("alder-stockade");
    setup.armies[SIM_ATTACKER] = ARMY(0, 0, 0, 60);
    setup.armies[SIM_DEFENDER] = ARMY(4, [SIM_OIL] = 2);
    const sim_battle *battle = fight(&setup, SIM_BOT_LORD, SIM_BOT_LORD);
    cr_expect(battle->siege.has_burned);
    cr_expect_lt(sim_battle_army(battle, SIM_ATTACKER).count[SIM_SWORDSMAN], 52);
}

Test(garrison, holds_a_castle_that_an_idle_one_loses)
{
    sim_setup setup = siege_of("greystone-keep");
    setup.armies[SIM_ATTACKER] = ARMY(0, 0, 60, 100, 0, 40, [SIM_RAM] = 1);
    cr_expect_eq(fight(&setup, SIM_BOT_LORD, SIM_BOT_LORD)->winner, SIM_DEFENDER);
    cr_expect_eq(fight(&setup, SIM_BOT_LORD, SIM_BOT_IDLE)->winner, SIM_ATTACKER);
}

Test(garrison, lowers_the_drawbridge_and_sallies_against_a_weak_idler)
{
    sim_setup setup = siege_of("swanmere-castle");
    setup.armies[SIM_ATTACKER] = ARMY(40);
    const sim_battle *battle = fight(&setup, SIM_BOT_IDLE, SIM_BOT_LORD);
    cr_expect_gt(cells_of(battle, SIM_LOWERED_DRAWBRIDGE), 0);
    cr_expect(battle->winner == SIM_DEFENDER && battle->ending == SIM_END_DESTROYED);
}
