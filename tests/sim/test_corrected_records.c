/* What a second reading of the game says of the records of missiles and figures, which the checksum adds up,
 * with every figure that it gives. No recording confirms any of it. Figures are numbered as in test_siege.c.
 */
#include <criterion/criterion.h>

#include "sim/internal.h"
#include "sim/siege/siege.h"
#include "tests/sim/staging.h"

/* The sum of a record whose fields hold these values. */
#define SUM(...) sum_of((const int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}) / sizeof(int32_t))
#define CELL(x, y) x, y, 8 * (80 * (y) + (x))

static uint8_t sum_of(const int32_t *fields, size_t count)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        for (int shift = 0; shift < 32; shift += 8)
            sum += (uint32_t)fields[i] >> shift;
    return (uint8_t)sum;
}

/* What one record adds to the checksum. */
static uint8_t missile_sum(const sim_missile *missile)
{
    static sim_battle alone;
    alone.missiles[1] = *missile;
    return sim_battle_stock_sums(&alone).missiles;
}

static uint8_t figure_sum(const sim_figure *figure)
{
    static sim_battle alone;
    alone.figures[1] = *figure;
    return sim_battle_stock_sums(&alone).figures;
}

/* Missile records. */

Test(corrections, woods_lit_at_40_30_add_17_and_after_a_pass_56)
{
    sim_battle *battle = woods_at_40_30();
    sim_light_woods(battle, sim_at(40, 30));
    cr_expect_eq(sim_battle_stock_sums(battle).missiles, 17);
    run_for(battle, 1);
    cr_expect_eq(sim_battle_stock_sums(battle).missiles, 56);
}

Test(corrections, a_fire_shows_the_pictures_of_its_table)
{
    static const int pictures[] = {25, 26, 32, 31, 30, 29, 28, 27, 26, 25, 32, 31, 30, 29,
                                   28, 27, 26, 25, 33, 40, 39, 38, 37, 36, 35, 34, 33, 40,
                                   39, 38, 37, 36, 35, 34, 33, 40, 39, 38, 37, 36, 39};
    sim_battle *battle = woods_at_40_30();
    sim_light_woods(battle, sim_at(2, 30));
    for (int age = 1; age < 640; age++) {
        run_for(battle, 1);
        uint8_t expected = SUM(1, 5, 48, 936, 64, 960, pictures[(641 - age) / 16], CELL(2, 30), 1, 8, 6, age,
                               20000, 640 - age, 15);
        if (sim_battle_stock_sums(battle).missiles != expected)
            cr_assert_fail("at age %d", age);
    }
}

Test(corrections, a_new_record_keeps_the_link_of_its_slot_until_its_first_pass)
{
    sim_battle *battle = woods_at_40_30();
    battle->missiles[1].link = 7;
    sim_light_woods(battle, sim_at(40, 30));
    cr_expect_eq(sim_battle_stock_sums(battle).missiles, 17 + 7);
    run_for(battle, 1);
    cr_expect_eq(battle->missiles[1].link, 0);
}

Test(corrections, the_tenth_hop_still_links)
{
    sim_battle *battle = start(test_duel(SIM_ARCHER, sim_at(40, 50), SIM_PEASANT, sim_at(5, 5)));
    *sim_first_missile(battle, sim_cell_index(sim_at(40, 49))) = 50;
    for (int slot = 50; slot < 70; slot++)
        battle->missiles[slot].link = (uint8_t)(slot + 1);
    sim_launch(battle, &battle->figures[1], sim_at(40, 40), 0);
    cr_expect(battle->missiles[59].link == 60 && battle->missiles[60].link == 1);
}

Test(corrections, a_fire_arrow_whose_shooter_has_gone_lights_the_first_woods)
{
    for (int gone = 0; gone <= 1; gone++) {
        sim_setup setup = test_setup(ONE(SIM_PEASANT), ARMY(4, 0, 0, 0, 0, 4));
        test_paint(&setup, SIM_WOODS, sim_at(40, 25), sim_at(40, 30));
        sim_battle *battle = test_start(&setup);
        sim_launch(battle, &battle->figures[2], sim_at(40, 30), sim_cell_index(sim_at(40, 30)));
        if (gone)
            sim_remove_figure(battle, &battle->figures[2]);
        TICKS_UNTIL(battle, battle->fire_spreading);
        cr_expect_eq(sim_terrain_at(battle, sim_at(40, gone ? 25 : 30)), SIM_BURNING);
    }
}

static sim_battle *first_stone(void)
{
    sim_battle *battle = start(test_siege(WITH(SIM_CATAPULT, 1), ONE(SIM_PEASANT)));
    battle->figures[2].men = 1;
    march(battle, 2, sim_at(33, 55), sim_at(33, 39));
    TICKS_UNTIL(battle, battle->missiles[1].owner);
    return battle;
}

Test(corrections, a_stone_is_blocked_from_the_start_and_as_strong_with_any_crew)
{
    const sim_battle *battle = first_stone();
    cr_expect(battle->figures[2].band == 0 && battle->figures[2].attack == 0);
    cr_expect_eq(sim_battle_stock_sums(battle).missiles,
                 SUM(2, 1, 3, 1056, 1760 - 9 * 4, 1056, 1248, 16, CELL(33, 54), 0, 512 - 9 * 4, -512, 2, 0, 0,
                     4, 4, 4, 16, 9, 160, 1, 200));
}

Test(corrections, debris_drifts_on_with_the_pictures_of_its_table)
{
    sim_battle *battle = first_stone();
    const sim_missile *debris = &battle->missiles[1];
    TICKS_UNTIL(battle, debris->expiry);
    int struck_at = debris->age;
    for (int tick = 0; tick < 119; tick++) {
        int stage = (120 - tick) / 2;
        int picture = stage < 8    ? 24
                      : stage < 16 ? 23
                      : stage < 24 ? 22
                      : stage < 28 ? 20
                      : stage < 40 ? 19
                      : stage < 56 ? 18
                                   : 17;
        int y = 1271 - 16 - tick / 2; /* It struck as it entered row 39. */
        int column = tick < 2 ? 33 : 32;
        cr_assert_eq(missile_sum(debris),
                     SUM(2, 1, 4, 1040, y, 1056, 1248, picture, CELL(column, (y + 8) / 32), -512, 2, 4,
                         tick % 2, 4, 16, struck_at + tick, 1160, 1, 119 - tick, 200),
                     "tick %d", tick);
        run_for(battle, 1);
    }
    run_for(battle, 1);
    cr_expect_neq(debris->weapon, SIM_DEBRIS);
}

Test(corrections, oil_flies_for_17_ticks_and_joins_no_list_until_it_is_freed)
{
    sim_battle *battle = pot_on_the_wall(SIM_RULES_GOG);
    const sim_missile *oil = &battle->missiles[1];
    pour(battle, sim_at(33, 44));
    cr_expect_eq(missile_sum(oil), SUM(3, 2, 7, 1056, 1216 + 5 * 16, 1056, 1408, CELL(33, 40), 192 - 5 * 16,
                                       -192, 2, 4, 4, 16, 16, 5, 16));
    cr_expect_eq(missile_sum(&battle->missiles[2]),
                 SUM(1, 5, 1040, 1256, 1056, 1280, 40 - (472 / 16 - 19) % 8, CELL(33, 40), 1, 8, 6, 1, 20000,
                     471, SIM_SURFACE_FIELD));
    cr_expect_eq(*sim_first_missile(battle, sim_cell_index(oil->cell)), 2);
    run_for(battle, 11);
    cr_expect(oil->age == 16 && !battle->figures[3].shot_failed);
    run_for(battle, 1);
    cr_expect(!oil->owner && battle->figures[3].shot_failed && *sim_first_missile(battle, 0) == 1);
}

Test(corrections, oil_lights_timber_whose_fire_hides_that_surface)
{
    sim_setup setup = dry_siege(WITH(SIM_RAM, 1), WITH(SIM_OIL, 1));
    test_paint(&setup, SIM_TIMBER, sim_at(33, 33), sim_at(33, 33));
    sim_battle *battle = test_start(&setup);
    test_put(battle, 3, sim_at(33, 34));
    pour(battle, sim_at(33, 5));
    cr_expect(battle->missiles[2].hidden_surface == 7 && IS_AT(battle->missiles[2].cell, 33, 33));
    run_for(battle, 520);
    cr_expect_eq(sim_surface_at(battle, sim_at(33, 33)), SIM_SURFACE_COURTYARD);
}

/* Figure records. */

Test(corrections, the_fields_of_machines_and_diggers_count_in_the_sum)
{
    const sim_battle *battle = start(test_siege(ARMY(4, 0, 0, 0, 0, 0, 0, 1, 0, 1), ONE(SIM_PEASANT)));
    sim_figure ram = battle->figures[1];
    uint8_t plain = SUM(9, 1, CELL(40, 68), 40, 68, 1, 11, 1, 50, 1, 4, 3, 1, 5, 30, 4, 4, 1, /* large */ 1);
    cr_expect_eq(figure_sum(&ram), plain);
    ram.detour = 1;
    cr_expect_eq(figure_sum(&ram), (uint8_t)(plain + 1));
    ram.detour = -1;
    ram.heading = SIM_WEST;
    cr_expect_eq(figure_sum(&ram), (uint8_t)(plain + 2 + 6));

    sim_figure catapult = battle->figures[3];
    catapult.work = sim_at(33, 39);
    cr_expect_eq(figure_sum(&catapult), SUM(figure_sum(&battle->figures[3]), 33, 39));
    sim_figure digger = battle->figures[2];
    digger.work = sim_at(33, 43);
    digger.working = true;
    digger.load = 77;
    cr_expect_eq(figure_sum(&digger), SUM(figure_sum(&battle->figures[2]), 8 * (80 * 43 + 33), 1, 77));
}

Test(corrections, a_hacker_strikes_without_turning_and_a_knight_turns_his_horse)
{
    for (int knight = 0; knight <= 1; knight++) {
        sim_battle *battle = start(dry_siege(ARMY(!knight * 4, 0, 0, 0, 0, 0, knight * 4), ONE(SIM_PEASANT)));
        sim_figure *hacker = &battle->figures[1];
        march(battle, 1, sim_at(40, 40), sim_at(40, 36));
        hacker->facing = SIM_EAST;
        sim_path_store(battle, 1, &(sim_point){40, 39}, 1);
        hacker->path_left = 1;
        hacker->on_path = true;
        run_for(battle, 2);
        cr_assert_eq(hacker->state, SIM_STATE_HACK);
        cr_expect(hacker->resume == SIM_STATE_WALK && hacker->strike_facing == SIM_NORTH &&
                  hacker->role == 1 && hacker->on_path);
        cr_expect_eq(hacker->facing, knight ? SIM_NORTH_EAST : SIM_EAST);
    }
}

Test(corrections, neither_a_digger_nor_a_ram_turns_to_its_work)
{
    sim_setup setup = test_siege(WITH(SIM_RAM, 1), ONE(SIM_PEASANT));
    test_paint(&setup, SIM_OPEN, sim_at(38, 42), sim_at(42, 43));
    sim_battle *battle = test_start(&setup);
    battle->figures[1].facing = battle->figures[2].facing = SIM_EAST;
    march(battle, 1, sim_at(40, 41), sim_at(40, 36));
    march(battle, 2, sim_at(33, 44), sim_at(33, 43));
    run_for(battle, 1);
    cr_expect(battle->figures[1].state == SIM_STATE_BATTER && battle->figures[1].facing == SIM_EAST);
    cr_expect(battle->figures[2].working && battle->figures[2].facing == SIM_EAST);
}

Test(corrections, a_part_of_a_load_is_never_carried_over)
{
    enum { FILLS_IT, FINDS_IT_FILLED, IS_SENT_AWAY };
    for (int how = FILLS_IT; how <= IS_SENT_AWAY; how++) {
        sim_battle *battle = start(test_siege(WITH(SIM_RAM, 1), ONE(SIM_PEASANT)));
        const sim_figure *digger = &battle->figures[2];
        march(battle, 2, sim_at(33, 44), sim_at(33, 43));
        TICKS_UNTIL(battle, digger->load == 50);
        sim_fill_moat(battle, sim_at(32, 43)); /* Or it would begin on one of these at once. */
        sim_fill_moat(battle, sim_at(34, 43));
        if (how == FILLS_IT)
            sim_cell_set(battle, sim_at(33, 43), SIM_CELL_WEAR, 15);
        else if (how == FINDS_IT_FILLED)
            sim_fill_moat(battle, sim_at(33, 43));
        else
            command(battle, SIM_ORDER_MOVE, 2, 2, sim_at(33, 50));
        run_for(battle, 1);
        cr_expect(!digger->working && digger->load == 0 &&
                      sim_point_is_set(digger->work) == (how == FILLS_IT),
                  "case %d", how);
    }
}

Test(corrections, a_digger_that_finds_no_more_moat_forgets_its_cell)
{
    sim_battle *battle = start(dry_siege(WITH(SIM_RAM, 1), ONE(SIM_PEASANT)));
    sim_figure *digger = &battle->figures[2];
    test_put(battle, 2, sim_at(40, 75));
    sim_set_state(battle, digger, SIM_STATE_DIG);
    digger->work = sim_at(33, 43);
    run_for(battle, 1);
    cr_expect(digger->state == SIM_STATE_IDLE && !sim_point_is_set(digger->work));
}

Test(corrections, a_catapults_aim_is_zeroed_by_moving_by_standing_and_by_a_new_bombardment)
{
    static const int states[] = {SIM_STATE_ENGINE_MOVE, SIM_STATE_ENGINE_IDLE};
    for (int i = 0; i < 2; i++) {
        sim_battle *battle = first_stone();
        cr_assert(IS_AT(battle->figures[2].work, 33, 39));
        sim_set_state(battle, &battle->figures[2], states[i]);
        run_for(battle, 1);
        cr_expect(IS_AT(battle->figures[2].work, 0, 0));
    }
    sim_battle *battle = first_stone();
    command(battle, SIM_ORDER_MOVE, 2, 2, sim_at(35, 39));
    cr_expect(battle->figures[2].state == SIM_STATE_BOMBARD && IS_AT(battle->figures[2].work, 0, 0));
}

Test(corrections, a_figure_that_dies_in_a_melee_still_takes_its_finishing_step)
{
    sim_battle *battle = start(test_duel(SIM_KNIGHT, sim_at(40, 50), SIM_PEASANT, sim_at(40, 49)));
    sim_figure *victim = &battle->figures[2];
    sim_begin_melee(battle, &battle->figures[1], victim, SIM_NORTH);
    sim_set_men(battle, victim, 1);
    victim->hits = 100;
    victim->ready = false;
    sim_melee_tick(battle, victim);
    cr_expect(victim->state == SIM_STATE_DEAD && victim->moving && victim->pace_count == 1);
}
