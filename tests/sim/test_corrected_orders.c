/* What a second reading of the game says of orders, places and pots, with every figure that it gives. No
 * recording confirms any of it but the garrison's deployment. Figures are numbered as in test_siege.c. */
#include <criterion/criterion.h>

#include "sim/internal.h"
#include "sim/siege/siege.h"
#include "tests/sim/staging.h"

/* Orders and places. */

Test(corrections, a_figure_that_a_reform_sets_shooting_makes_its_own_cell_its_goal)
{
    sim_battle *battle = start(test_duel(SIM_ARCHER, sim_at(40, 50), SIM_PEASANT, sim_at(40, 40)));
    sim_figure *archer = &battle->figures[1];
    archer->goal = sim_at(10, 10);
    archer->on_path = archer->arrived = true;
    archer->failures = 2;
    sim_set_group_goal(battle, group_of(battle, 1), sim_at(40, 40));
    sim_reform(battle, group_of(battle, 1));
    cr_expect(archer->state == SIM_STATE_SHOOT && IS_AT(archer->goal, 40, 50) && archer->ignore_enemy);
    cr_expect(!archer->on_path && !archer->arrived && archer->failures == 0);
}

static sim_battle *split_attackers(sim_rule_set rules, sim_setup setup)
{
    setup.armies[SIM_ATTACKER] = ARMY(0, 0, 0, 4, 0, 4);
    sim_battle *battle = start_under(rules, setup);
    command(battle, SIM_ORDER_ATTACK, 1, 2, battle->figures[3].at);
    return battle;
}

Test(corrections, an_attacker_who_was_split_off_can_fire_the_woods_but_not_in_fair)
{
    for (sim_rule_set rules = SIM_RULES_GOG; rules <= SIM_RULES_FAIR; rules++) {
        sim_battle *battle = split_attackers(rules, test_setup(ARMY(0), ONE(SIM_PEASANT)));
        command(battle, SIM_ORDER_FIRE, 1, 2, sim_at(40, 50));
        cr_expect_eq(group_of(battle, 2)->fire_point != 0, rules != SIM_RULES_FAIR);
    }
}

Test(corrections, an_attacker_who_was_split_off_gathers_only_inside_the_castle_but_not_in_fair)
{
    for (sim_rule_set rules = SIM_RULES_GOG; rules <= SIM_RULES_FAIR; rules++) {
        sim_setup setup = test_siege(ARMY(0), ONE(SIM_PEASANT));
        test_paint(&setup, SIM_ROCKS, sim_at(33, 46), sim_at(33, 46));
        sim_battle *battle = split_attackers(rules, setup);
        command(battle, SIM_ORDER_MOVE, 1, 1, sim_at(33, 46));
        cr_expect_eq(sim_surface_at(battle, battle->figures[1].goal) >= SIM_SURFACE_WALL,
                     rules != SIM_RULES_FAIR);
    }
}

Test(corrections, a_split_pours_no_oil)
{
    sim_battle *battle = start(dry_siege(WITH(SIM_RAM, 1), ARMY(0, 0, 0, 0, 0, 4, 0, 0, 0, 0, 1)));
    command(battle, SIM_ORDER_ATTACK, 3, 4, battle->figures[2].at);
    cr_expect(battle->figures[3].group != battle->figures[4].group &&
              battle->figures[3].state == SIM_STATE_ENGINE_MOVE);
}

Test(corrections, a_catapult_is_a_shooter_that_does_not_stand_off)
{
    const sim_army army = ARMY(4, 0, 0, 0, 0, 4, 0, 1); /* An archer, a peasant and a catapult. */
    sim_battle *battle = start(test_setup(army, ONE(SIM_PEASANT)));
    command(battle, SIM_ORDER_ATTACK, 2, 3, sim_at(40, 20));
    cr_expect(battle->figures[2].state == SIM_STATE_WALK &&
              battle->figures[3].state == SIM_STATE_ENGINE_IDLE);

    sim_order both = test_order(SIM_ATTACKER, SIM_ORDER_ATTACK, 1, 1, sim_at(40, 20));
    sim_select(&both.figures, 3);
    both.target = 4;
    test_give(battle, both);
    const sim_group *group = group_of(battle, 1);
    cr_expect(group->group_class == 5 && IS_AT(group->goal, 40, 20) && !group->ordered_target);
}

Test(corrections, a_machine_between_two_bowmens_slots_keeps_them_from_standing_off)
{
    static const int classes[] = {
        [SIM_PEASANT] = 1, [SIM_CATAPULT] = 5, [SIM_SIEGE_TOWER] = 6, [SIM_RAM] = 7, [SIM_OIL] = 8};
    for (int type = SIM_PEASANT; type <= SIM_OIL; type = type ? type + 1 : SIM_CATAPULT) {
        sim_battle *battle = start(test_setup(ARMY(0, 0, 0, 0, 0, 12), ONE(SIM_PEASANT)));
        sim_order bows = test_order(SIM_ATTACKER, SIM_ORDER_ATTACK, 1, 1, sim_at(40, 20));
        sim_select(&bows.figures, 3);
        bows.target = 4;
        battle->figures[2].type = (uint8_t)type;
        sim_apply_order(battle, &bows);
        cr_expect(group_of(battle, 1)->group_class == classes[type] &&
                  group_of(battle, 1)->goal.y == (type ? 20 : 32));
    }
}

Test(corrections, no_place_is_under_a_footprint_but_an_engines_centre)
{
    sim_battle *battle = start(test_setup(WITH(SIM_RAM, 1), ONE(SIM_PEASANT)));
    test_put(battle, 1, sim_at(20, 50));
    march(battle, 2, sim_at(10, 50), sim_at(19, 51));
    cr_expect(IS_AT(battle->figures[2].goal, 18, 50));
    march(battle, 2, sim_at(10, 50), sim_at(20, 50));
    cr_expect(IS_AT(battle->figures[2].goal, 20, 50), "even that of a friend");
}

Test(corrections, a_gate_a_drawbridge_or_the_flag_is_a_place_and_a_cell_to_deploy_on)
{
    static const sim_terrain kinds[] = {SIM_GATE, SIM_FIXED_DRAWBRIDGE, SIM_FLAG};
    for (int i = 0; i < 3; i++) {
        sim_point cell = kinds[i] == SIM_FLAG ? sim_at(40, 22) : sim_at(40, 39);
        sim_setup setup = dry_siege(WITH(SIM_RAM, 1), ONE(SIM_PEASANT));
        test_paint(&setup, kinds[i], cell, cell);
        setup.map.sides[SIM_DEFENDER].anchors[SIM_ANCHOR_RESERVE] = cell;
        sim_battle *battle = test_start(&setup);
        cr_expect(sim_same_point(battle->figures[3].at, cell));
        march(battle, 3, sim_at(35, 30), cell);
        cr_expect(sim_same_point(battle->figures[3].goal, cell));
    }
}

Test(corrections, a_place_is_at_most_one_level_below_the_goal_and_an_enemys_cell_need_not_be_wall)
{
    sim_setup setup = dry_siege(WITH(SIM_RAM, 1), ONE(SIM_PEASANT));
    test_build(&setup, SIM_ROCKS, 2, sim_at(10, 50), sim_at(10, 50));
    test_build(&setup, SIM_OPEN, 1, sim_at(11, 51), sim_at(11, 51));
    sim_battle *battle = test_start(&setup);
    march(battle, 2, sim_at(10, 60), sim_at(10, 50));
    cr_expect(IS_AT(battle->figures[2].goal, 11, 51));
    test_put(battle, 3, sim_at(27, 29));
    command(battle, SIM_ORDER_MOVE, 2, 2, sim_at(28, 30));
    cr_expect(IS_AT(battle->figures[2].goal, 27, 29));
}

Test(corrections, those_farther_from_the_moat_than_a_knight_get_no_order_but_in_fair)
{
    for (sim_rule_set rules = SIM_RULES_GOG; rules <= SIM_RULES_FAIR; rules++) {
        sim_battle *battle = start_under(rules, test_siege(ARMY(8, 0, 0, 0, 0, 0, 4), ONE(SIM_PEASANT)));
        test_put(battle, 2, sim_at(33, 47));
        test_put(battle, 1, sim_at(33, 48));
        test_put(battle, 3, sim_at(33, 49));
        command(battle, SIM_ORDER_MOVE, 1, 3, sim_at(33, 43));
        cr_expect(battle->figures[2].state == SIM_STATE_DIG && !battle->figures[1].placed);
        cr_expect_eq(battle->figures[3].state, rules == SIM_RULES_FAIR ? SIM_STATE_DIG : SIM_STATE_IDLE);
    }
}

Test(corrections, only_towers_that_deployed_together_all_take_the_goal)
{
    for (int last = 2; last <= 3; last++) {
        sim_battle *battle = start(dry_siege(WITH(SIM_SIEGE_TOWER, 2), ONE(SIM_PEASANT)));
        battle->siege.approach = 7;
        command(battle, SIM_ORDER_MOVE, 2, last, sim_at(33, 39));
        cr_expect_eq(IS_AT(battle->figures[2].goal, 33, 39), last == 3);
    }
}

Test(corrections, the_recorded_garrison_has_figures_46_to_60_at_its_first_anchor)
{
    sim_setup setup =
        test_siege(ARMY(46, 0, 69, 46, 46, 92, 0, 1, 0, 1), ARMY(0, 23, 0, 0, 46, 115, 0, 0, 0, 0, 1));
    setup.map.sides[SIM_DEFENDER].anchors[SIM_ANCHOR_BOWS] = sim_at(10, 5);
    const sim_battle *battle = test_start(&setup);
    for (int slot = 1; slot <= sim_last_figure(battle); slot++)
        cr_expect_eq(battle->figures[slot].at.y < 10, slot >= 46 && slot <= 60, "figure %d", slot);
}

Test(corrections, the_pots_of_a_later_siege_go_on_from_the_last_post)
{
    sim_setup setup = test_siege(WITH(SIM_RAM, 1), WITH(SIM_OIL, 2));
    setup.rules.first_oil_post = sim_oil_post_after(&setup);
    const sim_battle *battle = test_start(&setup);
    cr_expect(IS_AT(battle->figures[3].at, 30, 20) && IS_AT(battle->figures[4].at, 33, 38));
    cr_expect_eq(sim_oil_post_after(&setup), 1);
}

/* Pots. */

Test(corrections, a_pot_is_drawn_to_an_enemy_and_then_nothing_happens)
{
    sim_battle *battle = pot_on_the_wall(SIM_RULES_GOG);
    test_put(battle, 2, sim_at(35, 38));
    command(battle, SIM_ORDER_MOVE, 3, 3, sim_at(37, 38));
    run_for(battle, 300);
    const sim_figure *pot = &battle->figures[3];
    cr_expect(IS_AT(pot->at, 34, 38) && pot->state == SIM_STATE_ENGINE_MOVE && pot->searches == 0 &&
              pot->goal_distance == 3);
}

Test(corrections, a_pot_that_pours_keeps_its_men_and_faces_a_straight_direction)
{
    static const struct {
        sim_point at;
        int direction;
    } pours[] = {{{34, 44}, SIM_SOUTH},
                 {{34, 4}, SIM_NORTH},
                 {{39, 44}, SIM_EAST},
                 {{27, 44}, SIM_WEST},
                 {{33, 38}, SIM_WEST}};
    for (int i = 0; i < 5; i++) {
        sim_battle *battle = pot_on_the_wall(SIM_RULES_GOG);
        sim_figure *pot = &battle->figures[3];
        sim_pour(battle, pot, pours[i].at);
        cr_expect(pot->state == 2 && pot->men == 4 && !pot->shot_glow && !group_of(battle, 3)->firing);
        cr_expect(pot->facing == pours[i].direction && pot->heading == pot->facing);
    }
}

Test(corrections, a_pot_in_a_melee_pours_and_finishes_the_exchange)
{
    sim_battle *battle = pot_on_the_wall(SIM_RULES_GOG);
    sim_figure *pot = &battle->figures[3];
    pot->guard = -8; /* So that a blow is due. */
    march(battle, 2, sim_at(32, 38), sim_at(36, 38));
    run_for(battle, 1);
    cr_expect(pot->state == SIM_STATE_DEAD && pot->hits == 5 && battle->missiles[1].weapon == SIM_POURED_OIL);
}

Test(corrections, a_spent_pot_can_pour_again_but_not_in_fair)
{
    for (sim_rule_set rules = SIM_RULES_GOG; rules <= SIM_RULES_FAIR; rules++) {
        sim_battle *battle = pot_on_the_wall(rules);
        pour(battle, sim_at(33, 44));
        run_for(battle, 70);
        pour(battle, sim_at(20, 38));
        cr_expect_eq(battle->missiles[1].weapon == SIM_POURED_OIL, rules != SIM_RULES_FAIR);
    }
}
