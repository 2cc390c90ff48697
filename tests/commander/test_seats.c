/* The commander in whole battles, in each of the ways that it is seated. */
#include <criterion/criterion.h>

#include "sim/commander/arena.h"
#include "tests/support/battles.h"
#include "tests/support/support.h"

static sim_catalog catalog;

static void open_catalog(void)
{
    cr_assert(sim_catalog_open(&catalog));
}

static void close_catalog(void)
{
    sim_catalog_close(&catalog);
}

TestSuite(seats, .init = open_catalog, .fini = close_catalog);

static bool was_fought_out(const sim_battle *battle)
{
    return battle->ending == SIM_END_DESTROYED || battle->ending == SIM_END_FLAG_TAKEN;
}

static void play_every_battle(sim_rule_set rules, sim_bot attacker, sim_bot defender, sim_arena_link link)
{
    for (size_t i = 0; i < catalog.count; i++) {
        sim_setup setup = sim_setup_of(catalog.battles[i], rules);
        sim_battle *battle = test_start(&setup);
        cr_assert(sim_arena_play(battle, (sim_bot[]){attacker, defender}, 1, link));
        cr_expect(was_fought_out(battle), "%s: %s", catalog.battles[i]->name,
                  sim_ending_names[battle->ending]);
    }
}

Test(seats, seeks_out_an_enemy_who_never_moves)
{
    play_every_battle(SIM_RULES_GOG, SIM_BOT_LORD, SIM_BOT_IDLE, (sim_arena_link){0});
    play_every_battle(SIM_RULES_FAIR, SIM_BOT_IDLE, SIM_BOT_SQUIRE, (sim_arena_link){0});
}

Test(seats, finishes_with_rare_views_and_late_orders)
{
    sim_arena_link link = {.interval = 500, .most_orders = 1, .late = true};
    play_every_battle(SIM_RULES_GOG, SIM_BOT_LORD, SIM_BOT_LORD, link);
    play_every_battle(SIM_RULES_FAIR, SIM_BOT_LORD, SIM_BOT_IDLE, link);
}

Test(seats, finishes_when_most_orders_are_lost)
{
    play_every_battle(SIM_RULES_FAIR, SIM_BOT_LORD, SIM_BOT_LORD,
                      (sim_arena_link){.interval = 150, .most_orders = 1});
}

/* Under these rules the chasers stand idle once their man is dead, and their group is deaf to orders. */
Test(seats, takes_over_after_a_mop_up)
{
    for (int figures = 1; figures <= 3; figures += 2) {
        sim_setup setup = test_setup(ARMY(0, 0, 0, (uint16_t)(4 * figures), 0, 4), ARMY(2));
        sim_battle *battle = test_start(&setup);
        test_give(battle, test_order(SIM_ATTACKER, SIM_ORDER_CHARGE, 0, 0, sim_at(0, 0)));
        for (int slot = 1; slot <= figures + 1; slot++)
            battle->figures[slot].state = SIM_STATE_IDLE;
        cr_assert(sim_arena_play(battle, (sim_bot[]){SIM_BOT_LORD, SIM_BOT_IDLE}, 1, (sim_arena_link){0}));
        cr_expect(battle->ending == SIM_END_DESTROYED && battle->winner == SIM_ATTACKER);
    }
}

Test(seats, asks_for_auto_calculation_when_the_armies_cannot_meet)
{
    sim_setup setup = test_setup(ARMY(40), ARMY(40));
    test_paint(&setup, SIM_WATER, sim_at(0, 39), sim_at(79, 41));
    sim_battle *battle = test_start(&setup);
    cr_assert(sim_arena_play(battle, (sim_bot[]){SIM_BOT_LORD, SIM_BOT_IDLE}, 1, (sim_arena_link){0}));
    cr_expect_eq(battle->ending, SIM_END_AUTO_RESOLVED);
    cr_expect_geq(battle->tick, 40000);
}

/* Returns the number of orders, none of which may touch `released`. */
static int lead(sim_battle *battle, sim_commander *commander, const sim_selection *released, uint32_t until)
{
    int total = 0;
    static sim_view view;
    while (!sim_battle_over(battle) && battle->tick < until) {
        sim_order orders[SIM_COMMANDER_MOST_ORDERS];
        sim_view_capture(&view, battle);
        size_t count = sim_commander_think(commander, &view, orders);
        for (size_t i = 0; i < count; i++) {
            const char *why = "";
            bool fit = sim_order_check(battle, &orders[i], &why) == SIM_ORDER_OK &&
                       (sim_order_has_figures(orders[i].kind) || sim_selection_empty(released));
            for (size_t byte = 0; byte < sizeof released->bits; byte++)
                fit &= !(orders[i].figures.bits[byte] & released->bits[byte]);
            if (!fit)
                cr_assert_fail("%s at tick %u %s", sim_order_names[orders[i].kind], battle->tick, why);
        }
        total += (int)count;
        sim_battle_step(battle, orders, count);
        test_run_to(battle, battle->tick + SIM_COMMANDER_PERIOD - 1);
    }
    return total;
}

Test(seats, an_assistant_leaves_released_figures_alone_and_fights_on)
{
    sim_setup setup = test_setup(RECORDED_ARMY, ARMY(100));
    sim_battle *battle = test_start(&setup);
    sim_commander *commander = test_keep(sim_commander_create(SIM_ATTACKER, SIM_SKILL_LORD, 1));
    sim_selection released = {0};
    lead(battle, commander, &released, 100);
    for (int slot = 1; slot <= battle->sides[SIM_ATTACKER].figure_count; slot += 2)
        sim_select(&released, slot);
    sim_commander_release(commander, &released);
    lead(battle, commander, &released, SIM_ARENA_TICK_LIMIT);
    cr_expect(battle->ending == SIM_END_DESTROYED && battle->winner == SIM_ATTACKER);
}

Test(seats, orders_come_at_a_human_rate)
{
    sim_setup setup = test_setup(RECORDED_ARMY, RECORDED_ARMY);
    setup.computer[SIM_DEFENDER] = true;
    sim_battle *battle = test_start(&setup);
    sim_commander *commander = test_keep(sim_commander_create(SIM_ATTACKER, SIM_SKILL_LORD, 1));
    for (uint32_t tick = 500; tick <= 4000; tick += 500)
        cr_expect_leq(lead(battle, commander, &(sim_selection){0}, tick),
                      500 / 25 + SIM_COMMANDER_MOST_ORDERS);
}

/* Any map and army, in the field or at a castle, from any point of a battle that random orders have made. */
Test(seats, every_order_is_valid)
{
    uint64_t random = 7;
    int orders = 0;
    for (int round = 0; round < 60; round++) {
        sim_setup setup = test_random_setup(&random);
        if (round % 3 == 0)
            cr_assert(sim_arena_setup(&catalog, SIM_VENUE_CASTLES, 7, round, &setup));
        setup.computer[round % 2] = false;
        if (sim_setup_check(&setup))
            continue;
        sim_battle *battle = test_start(&setup);
        for (int64_t left = test_random_in(&random, 0, 20); left > 0 && !sim_battle_over(battle); left--) {
            test_give(battle, test_random_order(&random, battle));
            test_run_to(battle, battle->tick + 100);
        }
        sim_skill skill = (sim_skill)test_random_in(&random, SIM_SKILL_PEASANT, SIM_SKILL_LORD);
        sim_commander *commander =
            test_keep(sim_commander_create((sim_side)(round % 2), skill, (uint32_t)round));
        orders += lead(battle, commander, &(sim_selection){0}, 5000);
    }
    cr_expect_gt(orders, 500);
}

Test(seats, a_seed_decides_the_battle)
{
    uint64_t hashes[3];
    for (uint32_t i = 0; i < 3; i++) {
        sim_setup setup = sim_setup_of(catalog.battles[0], SIM_RULES_FAIR);
        sim_battle *battle = test_start(&setup);
        cr_assert(
            sim_arena_play(battle, (sim_bot[]){SIM_BOT_LORD, SIM_BOT_KNIGHT}, i / 2, (sim_arena_link){0}));
        hashes[i] = sim_battle_hash(battle);
    }
    cr_expect(hashes[0] == hashes[1] && hashes[1] != hashes[2]);
}
