/* What a second reading of the game says of paths and steps, with every figure that it gives. No recording
 * confirms any of it. Figures are numbered as in test_siege.c. */
#include <criterion/criterion.h>

#include "sim/internal.h"
#include "sim/search.h"
#include "tests/sim/staging.h"

/* Paths. */

static const sim_grid *search(sim_battle *battle, int figure, sim_point from, sim_point to)
{
    static sim_grid grid;
    test_put(battle, figure, from);
    battle->figures[figure].goal = to;
    sim_search(battle, &battle->figures[figure], &grid);
    return &grid;
}

Test(corrections, the_scouts_never_enter_a_toll)
{
    sim_battle *battle = start(dry_siege(ONE(SIM_PEASANT), ONE(SIM_PEASANT)));
    const sim_grid *grid = search(battle, 1, sim_at(30, 42), sim_at(50, 42));
    cr_expect(sim_cost_at(grid, sim_at(36, 42)) == 7 && sim_cost_at(grid, sim_at(37, 42)) == SIM_COST_UNSEEN);
}

Test(corrections, a_search_keeps_off_the_engines_of_either_side)
{
    sim_battle *battle = start(test_setup(WITH(SIM_RAM, 1), ONE(SIM_PEASANT)));
    test_put(battle, 1, sim_at(20, 50));
    for (int figure = 2; figure <= 3; figure++) {
        const sim_grid *grid = search(battle, figure, sim_at(10 + figure, 50), sim_at(30, 50));
        for (int direction = 0; direction < SIM_DIRECTION_COUNT; direction++)
            cr_expect_eq(sim_cost_at(grid, sim_neighbour(sim_at(20, 50), direction)), 998);
    }
}

Test(corrections, an_engines_centre_is_marked_only_as_a_friend_and_its_ring_even_on_the_edge)
{
    sim_battle *battle = start(test_setup(WITH(SIM_RAM, 1), ONE(SIM_PEASANT)));
    test_put(battle, 1, sim_at(1, 50));
    cr_expect_eq(sim_cost_at(search(battle, 2, sim_at(12, 50), sim_at(30, 50)), sim_at(1, 50)), 998);
    const sim_grid *grid = search(battle, 3, sim_at(13, 50), sim_at(30, 50));
    cr_expect_eq(sim_cost_at(grid, sim_at(1, 50)), SIM_COST_UNSEEN);
    cr_expect_eq(sim_cost_at(grid, sim_at(0, 50)), 998);
}

Test(corrections, a_diggers_scouts_mind_nothing_but_friends)
{
    sim_battle *battle = start(test_siege(ARMY(8), ONE(SIM_PEASANT)));
    sim_figure *digger = &battle->figures[1];
    digger->state = SIM_STATE_DIG;
    cr_expect_gt(sim_cost_at(search(battle, 1, sim_at(40, 44), sim_at(40, 12)), sim_at(40, 39)), 0);
    cr_expect_eq(sim_cost_at(search(battle, 1, sim_at(33, 44), sim_at(33, 12)), sim_at(33, 39)), 6);
    cr_expect_eq(sim_cost_at(search(battle, 1, sim_at(0, 44), sim_at(0, 40)), sim_at(0, 43)), 2);

    test_put(battle, 2, sim_at(10, 50));
    const sim_grid *grid = search(battle, 1, sim_at(10, 55), sim_at(10, 50));
    cr_expect(sim_cost_at(grid, sim_at(10, 50)) == 998 &&
              sim_cost_at(grid, sim_at(10, 54)) == SIM_COST_UNSEEN);
    digger->goal = sim_at(10, 54);
    sim_plan_path(battle, digger);
    cr_expect(IS_AT(battle->last_search.goal, 10, 54), "it searches even for the next cell");
}

Test(corrections, a_goal_out_of_reach_is_neared_only_at_its_own_height_but_in_fair)
{
    for (sim_rule_set rules = SIM_RULES_GOG; rules <= SIM_RULES_FAIR; rules++) {
        sim_battle *battle = start_under(rules, test_siege(ONE(SIM_PEASANT), ONE(SIM_PEASANT)));
        search(battle, 1, sim_at(33, 60), sim_at(33, 38));
        sim_plan_path(battle, &battle->figures[1]);
        cr_expect_eq(battle->figures[1].on_path, rules == SIM_RULES_FAIR);
        search(battle, 1, sim_at(33, 60), sim_at(33, 37));
        sim_plan_path(battle, &battle->figures[1]);
        cr_expect(battle->figures[1].on_path);
    }
}

/* A barrier runs along the row of `gap`, which has a toll, and has a free gap four cells to the east. Gives
 * what the cell behind the toll costs after each of `floods` floods: 9 if the toll held the flood up,
 * else 16. */
static void flood_past_a_toll(sim_rule_set rules, sim_point gap, int *costs, int floods)
{
    static sim_grid recalled;
    sim_battle *battle = start_under(rules, test_siege(ONE(SIM_PEASANT), ONE(SIM_PEASANT)));
    sim_point behind = sim_neighbour(gap, SIM_NORTH);
    test_repaint(battle, SIM_WATER, sim_at(0, gap.y), sim_at(79, gap.y));
    test_repaint(battle, SIM_OPEN, gap, gap);
    test_repaint(battle, SIM_OPEN, sim_at(gap.x + 4, gap.y), sim_at(gap.x + 4, gap.y));
    sim_set_toll(battle, gap, SIM_TOLL_AT_GATE);
    for (int i = 0; i < floods; i++) {
        costs[i] = sim_cost_at(search(battle, 1, sim_at(gap.x, gap.y + 2), sim_at(35, 30)), behind);
        sim_recall_search(battle, &recalled);
        cr_assert_eq(sim_cost_at(&recalled, behind), costs[i]);
    }
}

Test(corrections, from_16_51_on_a_toll_delays_one_flood_and_then_none_until_its_count_wraps)
{
    enum { UNTIL_IT_WRAPS = 256 - 12 };
    int costs[UNTIL_IT_WRAPS + 1];
    flood_past_a_toll(SIM_RULES_GOG, sim_at(16, 51), costs, UNTIL_IT_WRAPS + 1);
    cr_expect(costs[0] == 9 && costs[1] == 16 && costs[UNTIL_IT_WRAPS - 1] == 16 &&
              costs[UNTIL_IT_WRAPS] == 9);
    flood_past_a_toll(SIM_RULES_GOG, sim_at(15, 51), costs, 2);
    cr_expect(costs[0] == 9 && costs[1] == 9);
    flood_past_a_toll(SIM_RULES_FAIR, sim_at(16, 51), costs, 2);
    cr_expect(costs[0] == 9 && costs[1] == 9);
}

/* A wall with one gap. A flood from the south passes it, and every cell on that side. */
static sim_battle *flood_the_south(bool counts_all_cells)
{
    sim_setup setup = test_siege(ONE(SIM_PEASANT), ONE(SIM_PEASANT));
    setup.rules.floods_count_all_cells = counts_all_cells;
    sim_battle *battle = test_start(&setup);
    test_repaint(battle, SIM_WATER, sim_at(0, 76), sim_at(79, 76));
    test_repaint(battle, SIM_OPEN, sim_at(70, 76), sim_at(70, 76));
    test_repaint(battle, SIM_OPEN, sim_at(74, 76), sim_at(74, 76));
    return battle;
}

static bool toll_delays(sim_battle *battle)
{
    return sim_cost_at(search(battle, 1, sim_at(70, 78), sim_at(35, 30)), sim_at(70, 75)) == 9;
}

Test(corrections, floods_that_passed_before_a_cell_had_its_toll_have_worn_it_down)
{
    for (int counts_all_cells = 0; counts_all_cells <= 1; counts_all_cells++) {
        sim_battle *battle = flood_the_south(counts_all_cells);
        for (int flood = 0; flood < 12; flood++)
            cr_assert_not(toll_delays(battle));
        sim_set_toll(battle, sim_at(70, 76), SIM_TOLL_AT_GATE);
        cr_expect_eq(toll_delays(battle), !counts_all_cells);
    }
}

Test(corrections, any_number_of_tolls_wear_off)
{
    for (int counts_all_cells = 0; counts_all_cells <= 1; counts_all_cells++) {
        sim_battle *battle = flood_the_south(counts_all_cells);
        SIM_EACH_IN_SQUARE (sim_at(20, 62), 10, cell)
            sim_set_toll(battle, cell, SIM_TOLL_SLIGHT);
        sim_set_toll(battle, sim_at(70, 76), SIM_TOLL_AT_GATE);
        cr_expect(toll_delays(battle));
        cr_expect_eq(toll_delays(battle), !counts_all_cells);
    }
}

/* Whether a figure that is boxed in beside its goal gives up. If not, it waits. */
static bool gives_up_at(sim_battle *battle, sim_point goal)
{
    sim_figure *figure = &battle->figures[1];
    test_put(battle, 1, sim_neighbour(goal, SIM_SOUTH));
    figure->goal = goal;
    sim_plan_path(battle, figure);
    return sim_same_point(figure->goal, figure->at);
}

Test(corrections, until_its_first_search_a_second_battle_judges_by_the_last_ones)
{
    /* Hedges that make a winding lane from the south-west. */
    sim_setup winding = test_setup(ONE(SIM_PEASANT), ONE(SIM_PEASANT));
    test_paint(&winding, SIM_HEDGE, sim_at(0, 74), sim_at(76, 74));
    test_paint(&winding, SIM_HEDGE, sim_at(3, 70), sim_at(79, 70));
    sim_battle *first = test_start(&winding);
    const sim_grid *grid = search(first, 1, sim_at(1, 77), sim_at(70, 45));
    const sim_point near = {20, 77}, far = {21, 77}, very_far = {10, 66}, hedge = {10, 74};
    cr_assert(sim_cost_at(grid, near) == 20 && sim_cost_at(grid, very_far) > 150);

    sim_setup field = test_setup(ONE(SIM_PEASANT), ONE(SIM_PEASANT));
    cr_expect_not(gives_up_at(test_start(&field), far));
    field.old_search = sim_battle_last_search(first);
    sim_battle *second = test_start(&field);
    cr_expect(!gives_up_at(second, near) && gives_up_at(second, far) && !gives_up_at(second, hedge));

    sim_setup siege = test_siege(ONE(SIM_PEASANT), ONE(SIM_PEASANT));
    siege.old_search = sim_battle_last_search(second);
    sim_battle *third = test_start(&siege);
    cr_expect(!gives_up_at(third, far) && gives_up_at(third, very_far), "the second battle made no search");
    search(third, 1, sim_at(10, 70), sim_at(10, 60));
    cr_expect_not(gives_up_at(third, very_far));
}

/* Steps. */

Test(corrections, nobody_swaps_with_a_comrade_who_digs_or_hacks)
{
    static const int states[] = {SIM_STATE_IDLE, SIM_STATE_DIG, SIM_STATE_HACK};
    for (int i = 0; i < 3; i++) {
        sim_battle *battle = start(test_siege(ARMY(8), ONE(SIM_PEASANT)));
        test_put(battle, 1, sim_at(10, 50));
        test_put(battle, 2, sim_at(10, 49));
        battle->figures[1].goal = sim_at(10, 40);
        battle->figures[2].state = (uint8_t)states[i];
        sim_begin_step(battle, &battle->figures[1]);
        cr_expect_eq(battle->figures[2].at.y, i == 0 ? 50 : 49);
    }
}

Test(corrections, a_boxed_in_engine_waits_about_400_ticks)
{
    sim_battle *battle = start(test_setup(WITH(SIM_RAM, 1), ONE(SIM_PEASANT)));
    const sim_figure *ram = &battle->figures[1];
    test_repaint(battle, SIM_ROCKS, sim_at(8, 48), sim_at(12, 52));
    test_repaint(battle, SIM_OPEN, sim_at(9, 49), sim_at(11, 51));
    march(battle, 1, sim_at(10, 50), sim_at(10, 40));
    run_for(battle, 1);
    cr_expect(ram->wait == 100 && ram->goal_distance == 10 && !ram->ignore_enemy);
    cr_expect_eq(TICKS_UNTIL(battle, ram->state != SIM_STATE_WAIT), 399);
}

Test(corrections, an_engine_refused_near_its_goal_finds_a_detour_and_stays)
{
    sim_battle *battle = start(test_setup(WITH(SIM_RAM, 1), ONE(SIM_PEASANT)));
    const sim_figure *ram = &battle->figures[1];
    test_repaint(battle, SIM_ROCKS, sim_at(9, 48), sim_at(9, 48));
    march(battle, 1, sim_at(10, 50), sim_at(10, 48));
    run_for(battle, 1);
    cr_expect(ram->detour == 1 && IS_AT(ram->goal, 10, 50) && ram->state == SIM_STATE_ENGINE_MOVE);
    run_for(battle, 1);
    cr_expect(ram->state == SIM_STATE_ENGINE_IDLE && IS_AT(ram->at, 10, 50));
}

/* Whether a ram at (10,50) that wants to go to `goal` batters a gate, with rocks on another cell. */
static bool batters(sim_point goal, sim_point gate, sim_point rocks)
{
    sim_battle *battle = start(test_siege(WITH(SIM_RAM, 1), ONE(SIM_PEASANT)));
    test_put(battle, 1, sim_at(10, 50));
    test_repaint(battle, SIM_GATE, gate, gate);
    test_repaint(battle, SIM_ROCKS, rocks, rocks);
    battle->figures[1].goal = goal;
    sim_begin_step(battle, &battle->figures[1]);
    return battle->figures[1].state == SIM_STATE_BATTER;
}

Test(corrections, an_engine_tests_a_diagonal_step_clockwise_and_batters_only_where_it_wanted_to_go)
{
    static const sim_point north_east[] = {{0, -2}, {1, -2}, {2, -2}, {2, -1}, {2, 0}};
    for (int sign = -1; sign <= 1; sign += 2) {
        for (int i = 0; i < 4; i++) {
            sim_point goal = sim_at(10 + 5 * sign, 50 - 5 * sign);
            sim_point earlier = sim_at(10 + north_east[i].x * sign, 50 + north_east[i].y * sign);
            sim_point later = sim_at(10 + north_east[i + 1].x * sign, 50 + north_east[i + 1].y * sign);
            cr_expect(batters(goal, earlier, later) && !batters(goal, later, earlier));
        }
    }
    cr_expect(batters(sim_at(10, 60), sim_at(9, 52), sim_at(11, 52)), "a straight step is in row order");
    cr_expect_not(batters(sim_at(10, 40), sim_at(12, 49), sim_at(9, 48)));
}

Test(corrections, a_catapult_in_mid_step_keeps_its_goal)
{
    sim_battle *battle = start(test_siege(WITH(SIM_CATAPULT, 1), ONE(SIM_PEASANT)));
    const sim_figure *catapult = &battle->figures[2];
    march(battle, 2, sim_at(33, 70), sim_at(33, 60));
    command(battle, SIM_ORDER_MOVE, 2, 2, sim_at(33, 39));
    run_for(battle, 1);
    cr_expect(catapult->state == SIM_STATE_BOMBARD && IS_AT(catapult->goal, 33, 69) &&
              IS_AT(catapult->work, 33, 39));
    TICKS_UNTIL(battle, catapult->at.y == 68);
    cr_expect(IS_AT(catapult->goal, 33, 39));
}
