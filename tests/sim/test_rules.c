/* Orders, fire, and each way in which the rule sets differ. */
#include <criterion/criterion.h>

#include "sim/resolve.h"
#include "tests/sim/staging.h"

static const sim_point nowhere = {0, 0};

static sim_order army_order(sim_side side, sim_order_kind kind)
{
    return test_order(side, kind, 0, 0, nowhere);
}

static void kill(sim_battle *battle, int figure)
{
    battle->figures[figure].men = 0;
    battle->figures[figure].state = SIM_STATE_DEAD;
    sim_drop_shortcuts(battle);
}

Test(rules, a_retreat_loses_only_in_fair)
{
    sim_setup setup = test_setup(ARMY(200), ARMY(100));
    sim_order defender_flees = army_order(SIM_DEFENDER, SIM_ORDER_RETREAT);
    const char *why;
    sim_battle *gog = start_under(SIM_RULES_GOG, setup);
    cr_expect_eq(sim_order_check(gog, &defender_flees, &why), SIM_ORDER_NOT_ALLOWED);
    test_give(gog, army_order(SIM_ATTACKER, SIM_ORDER_RETREAT));
    cr_expect(gog->winner == SIM_ATTACKER && sim_battle_army(gog, SIM_ATTACKER).count[0] == 100);

    for (sim_side side = SIM_ATTACKER; side <= SIM_DEFENDER; side++) {
        sim_battle *fair = start_under(SIM_RULES_FAIR, setup);
        test_give(fair, army_order(side, SIM_ORDER_RETREAT));
        cr_expect(fair->ending == SIM_END_RETREAT && fair->winner == sim_other_side(side));
        cr_expect_eq(sim_battle_army(fair, SIM_ATTACKER).count[0], 200);
    }
}

Test(rules, auto_calculation_counts_survivors_but_a_retreat_forgets_losses)
{
    for (int kind = SIM_ORDER_RETREAT; kind <= SIM_ORDER_AUTO_RESOLVE; kind++) {
        sim_battle *battle = start_under(SIM_RULES_GOG, test_setup(ARMY(100), ARMY(98)));
        kill(battle, 1);
        test_give(battle, army_order(SIM_ATTACKER, kind));
        cr_expect_eq(battle->winner, kind == SIM_ORDER_RETREAT ? SIM_ATTACKER : SIM_DEFENDER);
    }
}

Test(rules, auto_calculation_against_the_computer_forgets_losses_except_in_fair)
{
    sim_setup setup = test_setup(ARMY(100), ARMY(98));
    setup.computer[SIM_DEFENDER] = true;
    for (sim_rule_set rules = SIM_RULES_GOG; rules <= SIM_RULES_FAIR; rules++) {
        sim_battle *battle = start_under(rules, setup);
        kill(battle, 1);
        test_give(battle, army_order(SIM_ATTACKER, SIM_ORDER_AUTO_RESOLVE));
        cr_expect_eq(battle->winner, rules == SIM_RULES_FAIR ? SIM_DEFENDER : SIM_ATTACKER);
    }
}

Test(rules, mop_up_raises_corpses_and_deafens_groups_only_in_gog)
{
    for (sim_rule_set rules = SIM_RULES_GOG; rules <= SIM_RULES_FAIR; rules++) {
        bool fair = rules == SIM_RULES_FAIR;
        sim_battle *battle = start_under(rules, test_setup(ARMY(8), ARMY(4)));
        kill(battle, 2);
        test_give(battle, army_order(SIM_ATTACKER, SIM_ORDER_CHARGE));
        cr_expect_eq(battle->figures[2].state == SIM_STATE_DEAD, fair);
        test_give(battle, test_order(SIM_ATTACKER, SIM_ORDER_MOVE, 1, 2, sim_at(70, 70)));
        run_for(battle, 50);
        cr_expect_eq(battle->figures[1].state, fair ? SIM_STATE_WALK : SIM_STATE_CHASE);
    }
}

Test(rules, mop_up_works_once)
{
    sim_battle *battle = start_under(SIM_RULES_FAIR, test_setup(ARMY(4), ARMY(4)));
    test_give(battle, army_order(SIM_ATTACKER, SIM_ORDER_CHARGE));
    test_give(battle, test_order(SIM_ATTACKER, SIM_ORDER_MOVE, 1, 1, sim_at(70, 70)));
    run_for(battle, 50);
    test_give(battle, army_order(SIM_ATTACKER, SIM_ORDER_CHARGE));
    cr_expect_eq(battle->figures[1].state, SIM_STATE_WALK);
}

Test(rules, the_periodic_reform_breaks_a_melee_only_in_gog)
{
    for (sim_rule_set rules = SIM_RULES_GOG; rules <= SIM_RULES_FAIR; rules++) {
        sim_setup setup = test_setup(ARMY(0, 0, 0, 0, 4), ARMY(0, 0, 0, 0, 16));
        sim_map_set_markers(&setup.map, sim_at(40, 42), sim_at(40, 40));
        sim_battle *battle = start_under(rules, setup);
        test_give(battle, army_order(SIM_ATTACKER, SIM_ORDER_CHARGE));
        test_run_to(battle, rules == SIM_RULES_RETAIL ? 600 : 500);
        const sim_figure *victim = &battle->figures[battle->figures[1].opponent];
        cr_assert_eq(victim->state, SIM_STATE_MELEE);
        run_for(battle, 1);
        cr_expect_eq(victim->state, rules == SIM_RULES_FAIR ? SIM_STATE_MELEE : SIM_STATE_WALK);

        run_for(battle, 100);
        test_give(battle, test_order(SIM_DEFENDER, SIM_ORDER_MOVE, 2, 5, sim_at(40, 10)));
        run_for(battle, 19);
        cr_expect_eq(victim->state, SIM_STATE_WALK);
    }
}

Test(rules, an_enemy_corpse_draws_a_step_only_in_gog)
{
    for (sim_rule_set rules = SIM_RULES_GOG; rules <= SIM_RULES_FAIR; rules++) {
        sim_setup setup = test_setup(ARMY(0, 0, 0, 0, 0, 0, 4), ARMY(4, 0, 0, 4));
        setup.map.sides[SIM_DEFENDER].anchors[0] = sim_at(41, 57);
        sim_battle *battle = start_under(rules, setup);
        kill(battle, 2);
        test_give(battle, test_order(SIM_ATTACKER, SIM_ORDER_MOVE, 1, 1, sim_at(40, 50)));
        test_run_to(battle, 70);
        cr_expect_eq(battle->figures[1].at.y, rules == SIM_RULES_FAIR ? 53 : 58);
    }
}

Test(rules, fair_fields_every_man)
{
    sim_army army = ARMY(22, 22, 22, 22, 22, 21, 21);
    const sim_battle *battle = start_under(SIM_RULES_FAIR, test_setup(army, army));
    sim_army fielded = sim_battle_army(battle, SIM_DEFENDER);
    cr_expect(battle->size_class == 1 && sim_army_men(&fielded) == 152);

    sim_setup huge = test_setup(ARMY(32767, 32767), ARMY(32767));
    cr_expect_null(sim_setup_check(&huge));
    huge.rules = sim_rules_of(SIM_RULES_FAIR);
    cr_expect_not_null(sim_setup_check(&huge));
}

Test(rules, a_stalemate_between_near_equals_is_a_draw)
{
    /* Against 90 peasants, 100 have exactly 110% of the strength. */
    static const struct {
        uint16_t attackers, defenders;
        sim_side winner;
    } cases[] = {{90, 90, SIM_NO_SIDE},
                 {99, 90, SIM_NO_SIDE},
                 {90, 99, SIM_NO_SIDE},
                 {100, 90, SIM_ATTACKER},
                 {90, 100, SIM_DEFENDER}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sim_battle *battle =
            start_under(SIM_RULES_FAIR, test_setup(ARMY(cases[i].attackers), ARMY(cases[i].defenders)));
        test_run_to(battle, 20000);
        cr_expect(battle->ending == SIM_END_STALEMATE && battle->winner == cases[i].winner, "case %zu", i);
        if (battle->winner == SIM_NO_SIDE)
            cr_expect(sim_battle_army(battle, SIM_ATTACKER).count[0] == cases[i].attackers &&
                      sim_battle_army(battle, SIM_DEFENDER).count[0] == cases[i].defenders);
    }
}

Test(rules, a_stalemate_ends_only_in_fair)
{
    sim_battle *fair = start_under(SIM_RULES_FAIR, test_setup(ARMY(4), ARMY(100)));
    sim_battle *gog = start_under(SIM_RULES_GOG, test_setup(ARMY(4), ARMY(100)));
    test_run_to(fair, 1000);
    fair->figures[2].men--;
    sim_drop_shortcuts(fair);
    test_run_to(fair, 20000);
    test_run_to(gog, 20000);
    cr_expect(fair->tick == 16000 && fair->ending == SIM_END_STALEMATE && fair->winner == SIM_DEFENDER);
    cr_expect_not(sim_battle_over(gog));
}

Test(rules, castles_recruits_and_the_retail_table)
{
    sim_rules gog = sim_rules_of(SIM_RULES_GOG);
    sim_rules retail = sim_rules_of(SIM_RULES_RETAIL);
    sim_force forces[] = {{.army = ARMY(140)}, {.army = ARMY(40)}};
    cr_expect_eq(sim_resolve(&retail, forces, SIM_NO_CASTLE).kept_percent, 90);
    cr_expect_eq(sim_resolve(&gog, forces, SIM_NO_CASTLE).kept_percent, 80);

    static const int strengths[] = {160, 200, 250, 320, 400, 400};
    for (int castle = 0; castle < 6; castle++)
        cr_expect_eq(sim_resolve(&gog, forces, castle).strength[SIM_DEFENDER], strengths[castle]);

    forces[SIM_DEFENDER].bonus_type = SIM_KNIGHT;
    forces[SIM_DEFENDER].bonus_count = 50;
    sim_resolution out = sim_resolve(&gog, forces, SIM_NO_CASTLE);
    cr_expect(out.strength[SIM_DEFENDER] == 1200 && out.survivors.bonus_count == 45);
    cr_expect_eq(
        sim_resolve(&gog, (sim_force[]){forces[0], {.army = ARMY(0)}}, SIM_NO_CASTLE).strength[SIM_DEFENDER],
        1);
}

Test(orders, only_ones_own_figures_and_the_enemys_as_targets)
{
    const sim_battle *battle = start_under(SIM_RULES_GOG, test_setup(ARMY(8), ARMY(8)));
    const char *why;
    sim_order order = test_order(SIM_ATTACKER, SIM_ORDER_ATTACK, 1, 3, nowhere);
    cr_expect_eq(sim_order_check(battle, &order, &why), SIM_ORDER_FOREIGN_FIGURES);
    order = test_order(SIM_ATTACKER, SIM_ORDER_ATTACK, 1, 2, nowhere);
    for (order.target = 0; order.target <= 5; order.target++)
        cr_expect_eq(sim_order_check(battle, &order, &why),
                     order.target == 3 || order.target == 4 ? SIM_ORDER_OK : SIM_ORDER_BAD_TARGET);
    order = test_order(SIM_ATTACKER, SIM_ORDER_MOVE, 0, 0, nowhere);
    cr_expect_eq(sim_order_check(battle, &order, &why), SIM_ORDER_NO_FIGURES);
    order = test_order(SIM_ATTACKER, SIM_ORDER_MOVE, 1, 1, sim_at(80, 0));
    cr_expect_eq(sim_order_check(battle, &order, &why), SIM_ORDER_OUT_OF_RANGE);
}

static sim_order attack(const sim_battle *battle, int first, int last, int target)
{
    sim_order order = test_order(SIM_ATTACKER, SIM_ORDER_ATTACK, first, last, battle->figures[target].at);
    order.target = (uint8_t)target;
    return order;
}

Test(orders, shooters_stand_off_from_their_target)
{
    sim_battle *battle =
        start_under(SIM_RULES_GOG, test_duel(SIM_ARCHER, sim_at(44, 60), SIM_PEASANT, sim_at(40, 20)));
    test_give(battle, attack(battle, 1, 1, 2));
    test_run_to(battle, 3000);
    cr_expect(sim_same_point(battle->figures[1].at, sim_at(44, 32)));
    cr_expect_eq(battle->winner, SIM_ATTACKER);
}

Test(orders, a_mixed_group_attacks_with_its_fighters_alone)
{
    sim_battle *battle = start_under(SIM_RULES_GOG, test_setup(ARMY(0, 0, 0, 4, 0, 4), ARMY(4)));
    sim_point archer = battle->figures[2].at;
    test_give(battle, attack(battle, 1, 2, 3));
    run_for(battle, 200);
    cr_expect_neq(battle->figures[1].group, battle->figures[2].group);
    cr_expect(sim_same_point(battle->figures[1].goal, sim_at(40, 20)) &&
              sim_same_point(battle->figures[2].at, archer));
}

Test(orders, column_and_line)
{
    sim_battle *battle = start_under(SIM_RULES_GOG, test_setup(ARMY(24), ARMY(4)));
    for (int kind = SIM_ORDER_COLUMN; kind >= SIM_ORDER_LINE; kind--) {
        test_give(battle, test_order(SIM_ATTACKER, kind, 1, 6, nowhere));
        run_for(battle, 1500);
        int west = SIM_FIELD_SIZE;
        int east = 0;
        for (int figure = 1; figure <= 6; figure++) {
            west = sim_min(west, battle->figures[figure].at.x);
            east = sim_max(east, battle->figures[figure].at.x);
        }
        cr_expect_eq(east - west + 1, kind == SIM_ORDER_COLUMN ? 2 : 6);
    }
}

Test(missiles, crags_stop_arrows_and_water_does_not)
{
    for (sim_terrain between = SIM_CRAG; between <= SIM_WATER; between++) {
        sim_setup setup = test_duel(SIM_ARCHER, sim_at(40, 50), SIM_PEASANT, sim_at(40, 40));
        test_paint(&setup, between, sim_at(30, 45), sim_at(50, 45));
        sim_battle *battle = test_start(&setup);
        test_run_to(battle, 600);
        cr_expect_eq(battle->figures[2].men, between == SIM_CRAG ? 4 : 0);
        cr_expect_eq(battle->figures[1].shot_failed, between == SIM_CRAG);
    }
}

static int count_terrain(const sim_battle *battle, sim_terrain kind)
{
    int count = 0;
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        count += sim_terrain_at(battle, sim_cell_point(i)) == (int)kind;
    return count;
}

static sim_battle *shoot_at_woods(sim_side side, sim_point far_corner)
{
    sim_setup setup = test_duel(SIM_ARCHER, sim_at(60, 30), SIM_ARCHER, sim_at(40, 20));
    test_paint(&setup, SIM_WOODS, sim_at(40, 30), far_corner);
    sim_battle *battle = test_start(&setup);
    test_give(battle, test_order(side, SIM_ORDER_FIRE, side + 1, side + 1, sim_at(40, 30)));
    while (battle->tick < 600 && !battle->fire_spreading)
        sim_battle_step(battle, NULL, 0);
    return battle;
}

Test(fire, spreads_a_cell_a_tick_and_leaves_open_ground)
{
    sim_battle *battle = shoot_at_woods(SIM_DEFENDER, sim_at(44, 30));
    cr_expect(count_terrain(battle, SIM_BURNING) == 1 && count_terrain(battle, SIM_KINDLING) == 1);
    run_for(battle, 4);
    cr_expect_eq(count_terrain(battle, SIM_BURNING), 5);
    run_for(battle, 590);
    cr_expect_eq(count_terrain(battle, SIM_OPEN), SIM_CELL_COUNT);
    cr_expect_eq(battle->figures[2].state, SIM_STATE_IDLE);
}

Test(fire, costs_a_man_every_25_ticks_in_a_small_battle)
{
    sim_battle *battle = shoot_at_woods(SIM_DEFENDER, sim_at(60, 30));
    run_for(battle, 20);
    cr_assert_eq(sim_terrain_at(battle, battle->figures[1].at), SIM_BURNING);
    run_for(battle, 25);
    cr_expect(battle->figures[1].men == 3 && battle->figures[1].hits == 0);
}

Test(fire, stops_when_the_missile_table_is_full)
{
    sim_battle *battle = shoot_at_woods(SIM_DEFENDER, sim_at(55, 70));
    run_for(battle, 40);
    /* One record was taken by a second arrow when the table filled. */
    cr_expect_eq(count_terrain(battle, SIM_BURNING), SIM_MAX_MISSILES - 1);
}

Test(fire, the_attacker_only_walks_there)
{
    const sim_battle *battle = shoot_at_woods(SIM_ATTACKER, sim_at(44, 30));
    cr_expect(count_terrain(battle, SIM_WOODS) == 5 && sim_same_point(battle->figures[1].at, sim_at(40, 30)));
}
