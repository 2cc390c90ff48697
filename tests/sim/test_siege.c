/* The rules of a siege, on the test castle. Figure 1 is the attacker's first: rams are raised before
 * soldiers, and towers and catapults after them. */
#include <criterion/criterion.h>

#include "sim/internal.h"
#include "sim/resolve.h"
#include "sim/siege/siege.h"
#include "sim/view.h"
#include "tests/sim/staging.h"

static void send(sim_battle *battle, int figure, sim_point from, sim_point to)
{
    test_put(battle, figure, from);
    test_give(battle, test_order(battle->figures[figure].side, SIM_ORDER_MOVE, figure, figure, to));
}

static int count_surface(const sim_battle *battle, sim_surface surface)
{
    int count = 0;
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        count += sim_surface_at(battle, sim_cell_point(i)) == (int)surface;
    return count;
}

Test(siege, gates_fall_in_the_known_times)
{
    static const struct {
        int type, state;
        sim_point from, to;
        int ticks;
    } cases[] = {
        {SIM_RAM, SIM_STATE_BATTER, {40, 45}, {40, 36}, 1001},
        {SIM_RAM, SIM_STATE_BATTER, {40, 36}, {40, 41}, 251},
        {SIM_PEASANT, SIM_STATE_HACK, {40, 41}, {40, 36}, 20001},
        {SIM_PEASANT, SIM_STATE_HACK, {40, 37}, {40, 41}, 5001},
    };
    for (int i = 0; i < 4; i++) {
        sim_setup setup = dry_siege(WITH(SIM_RAM, cases[i].type == SIM_RAM), ONE(SIM_PEASANT));
        setup.rules = sim_rules_of(SIM_RULES_FAIR); /* The work must also put off the stalemate. */
        sim_battle *battle = test_start(&setup);
        send(battle, 1, cases[i].from, cases[i].to);
        TICKS_UNTIL(battle, battle->figures[1].state == cases[i].state);
        cr_expect_eq(TICKS_UNTIL(battle, count_surface(battle, SIM_SURFACE_GATE) == 0), cases[i].ticks);
        cr_expect(battle->siege.gate_open == (i % 2 == 0) && battle->siege.inner_done == 1 + i % 2);
        cr_expect(sim_surface_at(battle, sim_at(38, 39)) == SIM_SURFACE_COURTYARD &&
                  sim_height_at(battle, sim_at(38, 39)) == 1);
        cr_expect_neq(battle->figures[1].state, cases[i].state);
    }
}

Test(siege, the_garrison_walks_through_its_gate_but_not_onto_its_flag)
{
    sim_battle *battle = start(test_siege(WITH(SIM_RAM, 1), ONE(SIM_KNIGHT)));
    send(battle, 3, sim_at(40, 36), sim_at(40, 41));
    TICKS_UNTIL(battle, battle->figures[3].at.y == 41);
    send(battle, 3, sim_at(40, 25), sim_at(40, 22));
    test_run_to(battle, battle->tick + 300);
    cr_expect(sim_distance(battle->figures[3].at, sim_at(40, 22)) == 1 && !sim_battle_over(battle));
}

Test(siege, a_figure_below_its_goal_finds_the_steps_only_in_fair)
{
    for (int fair = 0; fair <= 1; fair++) {
        sim_battle *battle = start(test_siege(WITH(SIM_RAM, 1), ONE(SIM_KNIGHT)));
        battle->rules = sim_rules_of(fair ? SIM_RULES_FAIR : SIM_RULES_GOG);
        send(battle, 3, sim_at(34, 33), sim_at(33, 38));
        test_run_to(battle, 400);
        cr_expect_eq(sim_distance(battle->figures[3].at, sim_at(33, 38)), !fair);
        send(battle, 3, sim_at(29, 33), sim_at(36, 33));
        TICKS_UNTIL(battle, sim_same_point(battle->figures[3].at, sim_at(30, 27)));
        TICKS_UNTIL(battle, sim_same_point(battle->figures[3].at, sim_at(36, 33)));
    }
}

Test(siege, the_ground_before_a_gate_costs_extra)
{
    static const sim_toll tolls[] = {SIM_TOLL_GATE,   SIM_TOLL_AT_GATE, SIM_TOLL_NEAR_GATE,
                                     SIM_TOLL_SLIGHT, SIM_TOLL_SLIGHT,  SIM_TOLL_NONE};
    sim_battle *battle = start(dry_siege(ONE(SIM_PEASANT), ONE(SIM_PEASANT)));
    for (int dy = 0; dy < 6; dy++)
        cr_expect_eq(sim_toll_of(battle, sim_cell_index(sim_at(40, 39 + dy))), tolls[dy]);
    cr_expect_eq(sim_toll_of(battle, sim_cell_index(sim_at(37, 42))), SIM_TOLL_SLIGHT);
    sim_smash_gates(battle, sim_at(40, 40));
    cr_expect_eq(sim_toll_of(battle, sim_cell_index(sim_at(40, 40))), SIM_TOLL_NONE);
}

Test(siege, the_garrison_alone_lowers_the_drawbridge_once)
{
    sim_order lower = test_order(SIM_DEFENDER, SIM_ORDER_DRAWBRIDGE, 0, 0, sim_at(0, 0));
    const char *why;
    sim_setup setup = test_siege(WITH(SIM_RAM, 1), ONE(SIM_PEASANT));
    setup.map.castle.level = 3;
    test_paint(&setup, SIM_FIXED_DRAWBRIDGE, sim_at(38, 39), sim_at(41, 39));
    cr_expect_eq(sim_order_check(test_start(&setup), &lower, &why), SIM_ORDER_NOT_ALLOWED);

    test_paint(&setup, SIM_DRAWBRIDGE, sim_at(38, 39), sim_at(41, 39));
    sim_battle *battle = test_start(&setup);
    test_give(battle, lower);
    test_give(battle, lower);
    cr_expect(battle->siege.gate_open && battle->siege.breach == 4 && battle->siege.approach == 4);
    cr_expect_eq(count_surface(battle, SIM_SURFACE_APRON), 208 + 4 * 5);
    cr_expect(sim_terrain_at(battle, sim_at(41, 45)) == SIM_LOWERED_DRAWBRIDGE &&
              sim_terrain_at(battle, sim_at(41, 46)) == SIM_OPEN);
    lower.side = SIM_ATTACKER;
    cr_expect_eq(sim_order_check(battle, &lower, &why), SIM_ORDER_NOT_ALLOWED);
}

Test(siege, sixteen_stones_bring_down_a_cell_and_thirty_two_make_a_breach)
{
    sim_battle *battle = start(test_siege(WITH(SIM_CATAPULT, 1), ONE(SIM_PEASANT)));
    const sim_figure *catapult = &battle->figures[2];
    test_put(battle, 3, sim_at(33, 41));
    send(battle, 2, sim_at(33, 55), sim_at(33, 39));
    TICKS_UNTIL(battle, catapult->state == SIM_STATE_BOMBARD);
    uint32_t began = battle->tick;
    for (int stone = 1; stone <= 32; stone++) {
        TICKS_UNTIL(battle, catapult->reload_count == 100);
        cr_assert(stone != 16 || battle->tick - began == 2800);
        test_run_to(battle, battle->tick + 170);
        cr_assert_eq(count_surface(battle, SIM_SURFACE_RUBBLE), stone / 16);
    }
    cr_expect(battle->siege.breach == 1 && sim_same_point(battle->siege.holes[0], sim_at(33, 37)));
    cr_expect(sim_is_walkable(battle, sim_at(33, 39)) && sim_height_at(battle, sim_at(33, 39)) == 0);
    cr_expect(battle->figures[3].men == 4 && battle->figures[3].hits == 0, "a stone hurt a figure");
}

Test(siege, a_catapult_stops_once_it_has_made_its_breach_only_in_fair)
{
    for (sim_rule_set rules = SIM_RULES_GOG; rules <= SIM_RULES_FAIR; rules++) {
        sim_setup setup = test_siege(WITH(SIM_CATAPULT, 1), ONE(SIM_PEASANT));
        setup.rules = sim_rules_of(rules);
        sim_battle *battle = test_start(&setup);
        send(battle, 2, sim_at(33, 55), sim_at(33, 39));
        TICKS_UNTIL(battle, battle->siege.breach == 1);
        test_run_to(battle, battle->tick + 400);
        cr_expect_eq(battle->figures[2].state,
                     rules == SIM_RULES_FAIR ? SIM_STATE_ENGINE_IDLE : SIM_STATE_BOMBARD);
    }
}

Test(siege, a_catapult_walks_into_range_and_cannot_harm_the_highest_walls)
{
    sim_setup setup = test_siege(WITH(SIM_CATAPULT, 1), ONE(SIM_PEASANT));
    test_build(&setup, SIM_BATTLEMENT, 4, sim_at(33, 39), sim_at(33, 39));
    sim_battle *battle = test_start(&setup);
    send(battle, 2, sim_at(33, 70), sim_at(33, 38));
    TICKS_UNTIL(battle, battle->figures[2].shot_failed);
    cr_expect(battle->figures[2].at.y == 58 && sim_cell_get(battle, sim_at(33, 39), SIM_CELL_WEAR) == 0);
}

Test(siege, a_tower_becomes_a_ramp_that_leads_to_the_flag)
{
    sim_battle *battle = start(dry_siege(WITH(SIM_SIEGE_TOWER, 1), ONE(SIM_PEASANT)));
    send(battle, 2, sim_at(33, 46), sim_at(33, 38));
    TICKS_UNTIL(battle, !battle->figures[2].owner);
    cr_expect(battle->siege.breach == 3 && battle->siege.approach == 4);
    for (int y = 39; y <= 42; y++) {
        cr_expect(sim_is_walkable(battle, sim_at(33, y)) &&
                  sim_height_at(battle, sim_at(33, y)) == (y <= 40 ? 2 : 1));
        cr_expect(!sim_is_walkable(battle, sim_at(32, y)) &&
                  !sim_cell_get(battle, sim_at(33, y), SIM_CELL_FOOTPRINT));
    }
    cr_expect(sim_is_landing(battle, sim_at(33, 39)) &&
              sim_same_point(battle->siege.holes[0], sim_at(33, 39)));
    send(battle, 1, sim_at(33, 45), sim_at(33, 38));
    TICKS_UNTIL(battle, battle->figures[1].at.y == 38);
    battle->rules = sim_rules_of(SIM_RULES_FAIR); /* Or it would stick at the corner of the gate. */
    send(battle, 1, sim_at(33, 38), sim_at(40, 22));
    TICKS_UNTIL(battle, sim_battle_over(battle));
    cr_expect(battle->ending == SIM_END_FLAG_TAKEN && battle->winner == SIM_ATTACKER);
    cr_expect_eq(sim_distance(battle->figures[1].at, sim_at(40, 22)), 1);
}

Test(siege, an_engine_edges_round_an_obstacle_and_soldiers_go_round_it)
{
    sim_setup setup = test_setup(WITH(SIM_RAM, 1), ONE(SIM_PEASANT));
    test_paint(&setup, SIM_ROCKS, sim_at(10, 50), sim_at(10, 50));
    sim_battle *battle = test_start(&setup);
    send(battle, 1, sim_at(10, 54), sim_at(10, 44));
    TICKS_UNTIL(battle, battle->figures[1].at.y == 50);
    cr_expect_eq(battle->figures[1].at.x, 12, "clockwise comes first");
    TICKS_UNTIL(battle, battle->figures[1].state == SIM_STATE_ENGINE_IDLE);
    cr_expect(sim_same_point(battle->figures[1].at, sim_at(10, 44)));
    send(battle, 2, sim_at(10, 47), sim_at(10, 40));
    TICKS_UNTIL(battle, battle->figures[2].at.y == 44);
    cr_expect_eq(abs(battle->figures[2].at.x - 10), 2);
}

Test(siege, fifteen_loads_fill_a_moat_cell)
{
    for (int human = 0; human <= 1; human++) {
        sim_battle *battle = start(test_siege(WITH(SIM_RAM, 1), ONE(SIM_PEASANT)));
        sim_figure *digger = &battle->figures[2];
        digger->human = human;
        send(battle, 2, sim_at(33, 46), sim_at(33, 43));
        TICKS_UNTIL(battle, digger->working);
        cr_expect_eq(TICKS_UNTIL(battle, sim_cell_get(battle, sim_at(33, 43), SIM_CELL_WEAR) == 15),
                     human ? 1515 : 1215);
        cr_expect_eq(TICKS_UNTIL(battle, sim_is_walkable(battle, sim_at(33, 43))), 1);
        cr_expect(battle->siege.approach == 0 && digger->state == SIM_STATE_DIG);
        sim_fill_moat(battle, sim_at(33, 42));
        cr_expect_eq(battle->siege.approach, 1);
    }
}

Test(siege, knights_do_not_dig_and_in_fair_nobody_pushes_a_digger_aside)
{
    int diggers[2] = {0};
    for (int fair = 0; fair <= 1; fair++) {
        sim_setup setup = test_siege(ARMY(48, 0, 0, 0, 0, 0, 4, 0, 0, 1), ONE(SIM_PEASANT));
        setup.rules = sim_rules_of(fair ? SIM_RULES_FAIR : SIM_RULES_GOG);
        sim_battle *battle = test_start(&setup);
        test_give(battle, test_order(SIM_ATTACKER, SIM_ORDER_MOVE, 2, 14, sim_at(33, 43)));
        test_run_to(battle, 1000);
        cr_expect_eq(battle->figures[2].state, SIM_STATE_IDLE);
        test_run_to(battle, 6000);
        for (int slot = 3; slot <= 14; slot++) {
            const sim_figure *figure = &battle->figures[slot];
            diggers[fair] +=
                (figure->state == SIM_STATE_WAIT ? figure->resume : figure->state) == SIM_STATE_DIG;
        }
        cr_expect(!fair || battle->siege.approach > 10);
    }
    cr_expect(diggers[1] == 12 && diggers[0] < 12, "%d and %d", diggers[0], diggers[1]);
}

static int life_when_lit(sim_battle *battle, sim_point cell)
{
    TICKS_UNTIL(battle, sim_surface_at(battle, cell) == SIM_SURFACE_BURNING);
    for (int slot = 1; slot <= SIM_MAX_MISSILES; slot++)
        if (battle->missiles[slot].blaze && sim_same_point(battle->missiles[slot].cell, cell))
            return battle->missiles[slot].expiry + 1; /* It has had one tick. */
    return 0;
}

Test(siege, oil_poured_south_lights_twenty_three_fires)
{
    sim_battle *battle = start(dry_siege(WITH(SIM_RAM, 1), WITH(SIM_OIL, 1)));
    test_put(battle, 2, sim_at(33, 42));
    send(battle, 3, sim_at(33, 38), sim_at(33, 44));
    cr_expect_eq(battle->figures[3].state, SIM_STATE_DEAD);
    cr_expect_eq(life_when_lit(battle, sim_at(33, 41)), 512);
    cr_expect_eq(life_when_lit(battle, sim_at(34, 46)), 135);
    cr_expect_eq(count_surface(battle, SIM_SURFACE_BURNING), 23);
    static sim_view view;
    sim_view_capture(&view, battle);
    cr_expect(view.terrain[47 * 80 + 33] == SIM_BURNING && view.terrain[39 * 80 + 33] == SIM_BATTLEMENT);

    TICKS_UNTIL(battle, battle->figures[2].men == 3);
    cr_expect_eq(TICKS_UNTIL(battle, battle->figures[2].men == 2), 100 / 4);
    test_put(battle, 2, sim_at(5, 5));
    test_run_to(battle, 520);
    cr_expect(count_surface(battle, SIM_SURFACE_BURNING) == 0 &&
              count_surface(battle, SIM_SURFACE_WALL) == 168);
}

Test(siege, a_pot_moves_along_the_wall_and_pours_on_whoever_attacks_it)
{
    sim_battle *battle = start(test_siege(WITH(SIM_RAM, 1), WITH(SIM_OIL, 1)));
    send(battle, 3, sim_at(33, 38), sim_at(35, 38));
    TICKS_UNTIL(battle, battle->figures[3].at.x == 35);
    send(battle, 2, sim_at(31, 38), sim_at(36, 38));
    TICKS_UNTIL(battle, battle->figures[3].state == SIM_STATE_DEAD);
    cr_expect_gt(life_when_lit(battle, sim_at(30, 38)), 0);
}

Test(siege, a_fire_without_a_record_burns_for_ever_but_not_in_fair)
{
    for (int fair = 0; fair <= 1; fair++) {
        sim_setup setup = test_siege(WITH(SIM_RAM, 1), ONE(SIM_PEASANT));
        setup.rules = sim_rules_of(fair ? SIM_RULES_FAIR : SIM_RULES_GOG);
        test_paint(&setup, SIM_TIMBER, sim_at(31, 19), sim_at(39, 36));
        sim_battle *battle = test_start(&setup);
        sim_light_timber(battle, sim_at(35, 24));
        sim_light_timber(battle, sim_at(35, 33));
        int lit = 9 * 18 - count_surface(battle, SIM_SURFACE_TIMBER);
        test_run_to(battle, 1000);
        cr_expect_gt(lit, SIM_MAX_MISSILES);
        cr_expect_eq(count_surface(battle, SIM_SURFACE_BURNING), fair ? 0 : lit - SIM_MAX_MISSILES);
    }
}

Test(siege, a_step_or_an_arrow_burns_a_building_down)
{
    for (int by_arrow = 0; by_arrow <= 1; by_arrow++) {
        sim_setup setup =
            test_siege(ARMY(4, 0, 0, 0, 0, 0, 0, 0, 0, 1), by_arrow ? ONE(SIM_ARCHER) : ONE(SIM_PEASANT));
        test_paint(&setup, SIM_TIMBER, sim_at(34, 30), sim_at(35, 31));
        sim_battle *battle = test_start(&setup);
        test_put(battle, 3, sim_at(44, 30));
        send(battle, 2, sim_at(32, 30), sim_at(by_arrow ? 32 : 37, 30));
        cr_expect_eq(life_when_lit(battle, sim_at(34 + by_arrow, 30)), 520);
        test_put(battle, 2, sim_at(5, 5));
        cr_expect(count_surface(battle, SIM_SURFACE_BURNING) == 4 && battle->figures[2].hits == 0);
        test_run_to(battle, battle->tick + 520 + 14);
        cr_expect(count_surface(battle, SIM_SURFACE_COURTYARD) == 403 &&
                  sim_height_at(battle, sim_at(34, 31)) == 0);
        cr_expect(sim_staleness_of(battle, sim_cell_index(sim_at(34, 31))) == SIM_STALE_BARRIER,
                  "path search is not told");
    }
}

Test(siege, walls_weaken_and_stop_arrows_and_keep_enemies_apart)
{
    sim_battle *battle = start(dry_siege(ONE(SIM_ARCHER), ONE(SIM_ARCHER)));
    test_put(battle, 1, sim_at(33, 46));
    test_put(battle, 2, sim_at(33, 38));
    TICKS_UNTIL(battle, battle->figures[1].hits && battle->figures[2].hits);
    cr_expect(battle->figures[1].hits == 50 && battle->figures[2].hits == 25);

    battle = start(dry_siege(ONE(SIM_ARCHER), ONE(SIM_PEASANT)));
    test_put(battle, 1, sim_at(33, 46));
    test_put(battle, 2, sim_at(33, 34));
    test_run_to(battle, 600);
    cr_expect(battle->figures[1].shot_failed && battle->figures[2].hits == 0);
    test_put(battle, 2, sim_at(33, 38));
    send(battle, 1, sim_at(31, 37), sim_at(36, 37));
    TICKS_UNTIL(battle, battle->figures[1].at.x == 36);
    cr_expect_eq(battle->figures[2].state, SIM_STATE_IDLE);
}

Test(siege, a_dead_engine_keeps_its_footprint_until_it_is_removed)
{
    sim_battle *battle = start(dry_siege(WITH(SIM_RAM, 1), ARMY(0, 0, 0, 0, 0, 12)));
    test_put(battle, 1, sim_at(33, 44));
    for (int i = 0; i < 3; i++)
        test_put(battle, 3 + i, sim_at(32 + i, 38));
    TICKS_UNTIL(battle, battle->figures[1].state == SIM_STATE_DEAD);
    cr_expect(sim_cell_get(battle, sim_at(34, 45), SIM_CELL_FOOTPRINT) && battle->siege.engines == 1);
    TICKS_UNTIL(battle, battle->siege.engines == 0);
    cr_expect_not(sim_cell_get(battle, sim_at(34, 45), SIM_CELL_FOOTPRINT));
}

Test(siege, the_garrison_deploys_by_its_own_table)
{
    static const int types[] = {SIM_OIL,     SIM_OIL,       SIM_OIL,     SIM_OIL,         SIM_ARCHER,
                                SIM_ARCHER,  SIM_ARCHER,    SIM_ARCHER,  SIM_CROSSBOWMAN, SIM_KNIGHT,
                                SIM_PEASANT, SIM_SWORDSMAN, SIM_MACEMAN, SIM_PIKEMAN};
    static const int classes[][14] = {[SIM_RULES_GOG] = {8, 8, 8, 8, 9, 10, 10, 1, 1, 4, 2, 3, 3, 2},
                                      [SIM_RULES_RETAIL] = {8, 8, 8, 8, 9, 1, 1, 1, 9, 4, 2, 3, 3, 2}};
    for (sim_rule_set set = SIM_RULES_GOG; set <= SIM_RULES_RETAIL; set++) {
        sim_setup setup = test_siege(ONE(SIM_PEASANT), ARMY(4, 4, 4, 4, 4, 48, 4, 1, 1, 1, 4));
        setup.rules = sim_rules_of(set);
        const sim_battle *battle = test_start(&setup);
        cr_assert_eq(battle->sides[SIM_DEFENDER].figure_count, 4 + 12 + 6);
        for (int slot = 2; slot <= sim_last_figure(battle); slot++) {
            const sim_figure *figure = &battle->figures[slot];
            cr_expect(figure->type == types[figure->group - 2] &&
                      battle->groups[figure->group].group_class == classes[set][figure->group - 2]);
        }
        cr_expect(sim_same_point(battle->figures[3].at, sim_at(47, 38)) &&
                  sim_same_point(battle->figures[5].at, sim_at(32, 37)));
        cr_expect(sim_same_point(battle->figures[6].at, sim_at(35, 30)) &&
                  sim_same_point(battle->figures[9].at, sim_at(40, 30)));
    }
}

Test(siege, an_attacker_without_engines_loses_at_once_only_to_a_large_castle_outside_fair)
{
    for (int i = 0; i < 4; i++) {
        sim_setup setup = test_siege(ARMY(40), ARMY(4));
        setup.map.castle.level = (uint8_t)(2 + i % 2);
        setup.rules = sim_rules_of(i < 2 ? SIM_RULES_GOG : SIM_RULES_FAIR);
        sim_battle *battle = test_start(&setup);
        test_run_to(battle, 1);
        if (i == 1)
            cr_expect(battle->ending == SIM_END_NO_ENGINES && battle->winner == SIM_DEFENDER);
        else
            cr_expect(!sim_battle_over(battle) && battle->siege.breach == 4 && battle->siege.approach == 4);
    }
}

Test(siege, crews_do_not_keep_a_side_in_the_battle)
{
    for (int loser = SIM_ATTACKER; loser <= SIM_DEFENDER; loser++) {
        sim_battle *battle = start(test_siege(WITH(SIM_RAM, 1), WITH(SIM_OIL, 1)));
        battle->figures[2 + 2 * loser].men = 0;
        sim_drop_shortcuts(battle);
        test_run_to(battle, 1);
        cr_expect(battle->ending == SIM_END_DESTROYED && battle->winner == sim_other_side(loser));
    }
}

Test(siege, auto_calculation_counts_the_castle)
{
    /* 620 against 220, which the castle multiplies by 1.6, 2, 2.5, 3.2 or 4. */
    static const int levels[][3] = {
        {0, SIM_ATTACKER, 120}, {2, SIM_ATTACKER, 60}, {3, SIM_DEFENDER, 20}, {14, SIM_DEFENDER, 30}};
    for (int i = 0; i < 4; i++) {
        sim_setup setup = test_siege(ARMY(300), ARMY(100));
        setup.map.castle.level = (uint8_t)levels[i][0];
        sim_battle *battle = test_start(&setup);
        test_give(battle, test_order(SIM_ATTACKER, SIM_ORDER_AUTO_RESOLVE, 0, 0, sim_at(0, 0)));
        cr_expect(battle->winner == levels[i][1] &&
                      sim_battle_army(battle, battle->winner).count[0] == levels[i][2],
                  "level %d", levels[i][0]);
    }
}

Test(siege, digging_puts_off_the_stalemate)
{
    for (int digs = 0; digs <= 1; digs++) {
        sim_setup setup = test_siege(WITH(SIM_RAM, 1), ONE(SIM_PEASANT));
        setup.rules = sim_rules_of(SIM_RULES_FAIR);
        sim_battle *battle = test_start(&setup);
        send(battle, 2, sim_at(33, 46), sim_at(33, digs ? 43 : 45));
        test_run_to(battle, 20000);
        cr_expect_eq(battle->ending, digs ? SIM_UNFINISHED : SIM_END_STALEMATE);
    }
}
