/* Figures worked out from the rules by others. Each test is named after its row in their table. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "sim/internal.h"
#include "sim/resolve.h"
#include "tests/support/battles.h"
#include "tests/support/support.h"

static const sim_order attacker_charges = {.side = SIM_ATTACKER, .kind = SIM_ORDER_CHARGE};

static int men_of(const sim_battle *battle, sim_side side)
{
    sim_army army = sim_battle_army(battle, side);
    return sim_army_men(&army);
}

static int groups_of(const sim_battle *battle, sim_side side)
{
    int count = 0;
    for (int slot = 1; slot <= SIM_MAX_GROUPS; slot++)
        count += battle->groups[slot].owner && battle->groups[slot].side == side;
    return count;
}

/* Runs until `condition` holds, and is the tick on which it first does. */
#define TICK_WHEN(battle, condition)                                               \
    ({                                                                             \
        while (!(condition) && (battle)->tick < 20000 && !sim_battle_over(battle)) \
            sim_battle_step(battle, NULL, 0);                                      \
        (battle)->tick;                                                            \
    })

Test(vectors, size_edge)
{
    static const uint16_t totals[] = {304, 305, 1216, 1217};
    for (int i = 0; i < 4; i++) {
        sim_setup setup = test_setup(ARMY(totals[i] - 150), ARMY(150));
        cr_expect_eq(test_start(&setup)->size_class, i);
    }
}

Test(vectors, raise_600_450)
{
    sim_setup setup = test_setup(ARMY(200, 25, 100, 75, 25, 150, 25), ARMY(100, 50, 50, 50, 100, 100, 0));
    const sim_battle *battle = test_start(&setup);
    cr_expect_eq(battle->size_class, 2);
    cr_expect(battle->sides[SIM_ATTACKER].figure_count == 41 && groups_of(battle, SIM_ATTACKER) == 8);
    cr_expect(battle->sides[SIM_DEFENDER].figure_count == 33 && groups_of(battle, SIM_DEFENDER) == 6);
}

Test(vectors, raise_small_side)
{
    sim_setup setup = test_setup(ARMY(2000), ARMY(0, 0, 0, 100));
    const sim_battle *battle = test_start(&setup);
    cr_expect_eq(battle->size_class, 3);
    cr_expect(battle->sides[SIM_ATTACKER].figure_count == 63 &&
              battle->sides[SIM_DEFENDER].figure_count == 7);
    for (int slot = 64; slot <= 70; slot++)
        cr_expect_eq(battle->figures[slot].men, slot < 70 ? 16 : 4);
    cr_expect_eq(battle->figures[64].band, 1);
}

Test(vectors, raise_overflow)
{
    sim_setup setup = test_setup(ARMY(22, 22, 22, 22, 22, 21, 21), ARMY(22, 22, 22, 22, 22, 21, 21));
    const sim_battle *battle = test_start(&setup);
    cr_expect_eq(battle->size_class, 0);
    cr_expect(battle->sides[SIM_ATTACKER].figure_count == 42 &&
              battle->sides[SIM_DEFENDER].figure_count == 38);
    cr_expect_eq(men_of(battle, SIM_DEFENDER), 138);
}

Test(vectors, deploy_block)
{
    sim_setup setup = test_setup(ARMY(48), ARMY(0, 0, 0, 0, 0, 0, 4));
    sim_battle *battle = test_start(&setup);
    for (uint32_t tick = 0; tick <= 100; tick += 100) {
        test_run_to(battle, tick);
        for (int i = 0; i < 12; i++)
            cr_expect(sim_same_point(battle->figures[i + 1].at, sim_at(40 + i / 2, 60 + i % 2)));
    }
}

static sim_battle *start_walk(const sim_setup *setup)
{
    sim_battle *battle = test_start(setup);
    test_give(battle, test_order(SIM_ATTACKER, SIM_ORDER_MOVE, 1, 1, sim_at(40, 50)));
    cr_expect_eq(TICK_WHEN(battle, battle->figures[1].at.y == 59), 21);
    return battle;
}

static sim_setup walker(int type)
{
    return test_duel(type, sim_at(40, 60), SIM_PEASANT, sim_at(70, 5));
}

Test(vectors, cell_ticks)
{
    static const uint32_t expected[] = {24, 24, 16, 32, 40, 24, 8};
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++) {
        sim_setup setup = walker(type);
        sim_battle *battle = start_walk(&setup);
        cr_expect_eq(TICK_WHEN(battle, battle->figures[1].at.y == 58), 21 + expected[type]);
        cr_expect_eq(sim_ticks_per_cell(type), (int)expected[type]);
    }
}

Test(vectors, walk_10)
{
    static const uint32_t expected[] = {261, 261, 181, 341, 421, 261, 101};
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++) {
        sim_setup setup = walker(type);
        sim_battle *battle = start_walk(&setup);
        cr_expect_eq(TICK_WHEN(battle, battle->figures[1].state == SIM_STATE_IDLE), expected[type]);
    }
}

Test(vectors, path_wall)
{
    static const uint8_t path[][2] = {{40, 50}, {40, 51}, {40, 52}, {41, 53}, {42, 54},
                                      {43, 55}, {42, 56}, {41, 56}, {0, 0}};
    sim_setup setup = walker(SIM_KNIGHT);
    test_paint(&setup, SIM_WATER, sim_at(38, 55), sim_at(42, 55));
    sim_battle *battle = start_walk(&setup);
    cr_expect_eq(TICK_WHEN(battle, battle->figures[1].state == SIM_STATE_IDLE), 119);
    cr_expect_eq(battle->figures[1].searches, 1);
    for (int n = 0; n < (int)(sizeof path / sizeof *path); n++)
        cr_expect(sim_same_point(sim_path_cell(battle, 1, n), sim_at(path[n][0], path[n][1])), "cell %d", n);
}

Test(vectors, path_give_up)
{
    sim_setup setup = walker(SIM_KNIGHT);
    test_paint(&setup, SIM_WATER, sim_at(0, 55), sim_at(70, 55));
    sim_battle *battle = start_walk(&setup);
    cr_expect_eq(TICK_WHEN(battle, battle->figures[1].state == SIM_STATE_IDLE), 54);
    cr_expect_eq(battle->figures[1].searches, 1);
    cr_expect(sim_same_point(battle->figures[1].at, sim_at(40, 56)));
}

/* Gives the survivor. */
static const sim_figure *duel(int attacker, int defender, sim_side loser, uint32_t dies_on, int men_left)
{
    sim_setup setup = test_duel(attacker, sim_at(40, 41), defender, sim_at(40, 40));
    sim_battle *battle = test_start(&setup);
    test_give(battle, attacker_charges);
    cr_expect_eq(TICK_WHEN(battle, men_of(battle, loser) == 0), dies_on, "died on %u", battle->tick);
    cr_expect_eq(men_of(battle, sim_other_side(loser)), men_left);
    return &battle->figures[loser == SIM_DEFENDER ? 1 : 2];
}

Test(vectors, duel_peasants)
{
    cr_expect_eq(duel(SIM_PEASANT, SIM_PEASANT, SIM_DEFENDER, 1111, 1)->hits, 77);
}

Test(vectors, duel_sword_peasant)
{
    cr_expect_eq(duel(SIM_SWORDSMAN, SIM_PEASANT, SIM_DEFENDER, 160, 4)->hits, 17);
}

Test(vectors, duel_mace_pike)
{
    cr_expect_eq(duel(SIM_MACEMAN, SIM_PIKEMAN, SIM_DEFENDER, 369, 4)->hits, 88);
}

Test(vectors, duel_pike_mace)
{
    cr_expect_eq(duel(SIM_PIKEMAN, SIM_MACEMAN, SIM_ATTACKER, 419, 3)->type, SIM_MACEMAN);
}

Test(vectors, duel_knight_sword)
{
    cr_expect_eq(duel(SIM_KNIGHT, SIM_SWORDSMAN, SIM_DEFENDER, 121, 4)->hits, 15);
}

Test(vectors, duel_pikes)
{
    cr_expect_eq(duel(SIM_PIKEMAN, SIM_PIKEMAN, SIM_DEFENDER, 2893, 1)->hits, 98);
}

typedef struct {
    uint32_t first_launch, first_hit;
    int hits;
} volley;

/* Runs until `victim` is down to `men` or has been in the battle for 2,000 ticks, counting what hits it. */
static volley watch_shots(sim_battle *battle, int victim, int men)
{
    volley seen = {0};
    while (battle->figures[victim].men > men && battle->tick < 2000 && !sim_battle_over(battle)) {
        sim_battle_step(battle, NULL, 0);
        if (!seen.first_launch && battle->figures[3 - victim].shot_glow)
            seen.first_launch = battle->tick;
        if (battle->figures[victim].was_shot && seen.hits++ == 0)
            seen.first_hit = battle->tick;
    }
    return seen;
}

Test(vectors, arrows_per_man)
{
    static const int expected[] = {2, 3, 3, 7, 7, 2, 4};
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++) {
        sim_setup setup = test_duel(SIM_ARCHER, sim_at(40, 50), type, sim_at(40, 40));
        cr_expect_eq(watch_shots(test_start(&setup), 2, 3).hits, expected[type], "type %d", type);
    }
}

Test(vectors, bolt_damage)
{
    static const int expected[] = {165, 125, 115, 65};
    sim_setup setup = test_duel(SIM_CROSSBOWMAN, sim_at(40, 48), SIM_SWORDSMAN, sim_at(40, 40));
    const sim_battle *battle = test_start(&setup);
    for (int band = 0; band < SIM_BANDS; band++)
        cr_expect_eq(
            sim_missile_damage(battle, SIM_CROSSBOW, sim_shot_power(SIM_CROSSBOW, band), &battle->figures[2]),
            expected[band]);
}

static volley shoot(int shooter, sim_point from, int victim, uint32_t dies_on)
{
    sim_setup setup = test_duel(shooter, from, victim, sim_at(40, 40));
    sim_battle *battle = test_start(&setup);
    volley seen = watch_shots(battle, 2, 0);
    cr_expect_eq(battle->tick, dies_on);
    return seen;
}

Test(vectors, shoot_north)
{
    volley seen = shoot(SIM_ARCHER, sim_at(40, 50), SIM_PEASANT, 473);
    cr_expect(seen.first_launch == 50 && seen.first_hit == 116 && seen.hits == 8);
}

Test(vectors, shoot_south)
{
    cr_expect_eq(shoot(SIM_ARCHER, sim_at(40, 30), SIM_PEASANT, 476).first_hit, 119);
}

Test(vectors, shoot_bolt)
{
    volley seen = shoot(SIM_CROSSBOWMAN, sim_at(40, 48), SIM_SWORDSMAN, 453);
    cr_expect(seen.first_launch == 100 && seen.first_hit == 150 && seen.hits == 4);
}

Test(vectors, shoot_range)
{
    cr_expect_eq(shoot(SIM_ARCHER, sim_at(40, 56), SIM_PEASANT, 2000).first_launch, 0);
    cr_expect_eq(shoot(SIM_CROSSBOWMAN, sim_at(40, 49), SIM_PEASANT, 2000).first_launch, 0);
}

Test(vectors, charge_archer)
{
    sim_setup setup = test_duel(SIM_KNIGHT, sim_at(40, 55), SIM_ARCHER, sim_at(40, 40));
    sim_battle *battle = test_start(&setup);
    test_give(battle, attacker_charges);
    sim_battle *twin = test_start(&setup);
    *twin = *battle;
    volley seen = watch_shots(twin, 1, 0);
    cr_expect(seen.hits == 2 && seen.first_hit == 79);
    cr_expect_eq(TICK_WHEN(battle, battle->figures[1].state == SIM_STATE_MELEE), 113);
    cr_expect_eq(TICK_WHEN(battle, battle->figures[2].men == 0), 173);
    cr_expect(battle->figures[1].men == 4 && battle->figures[1].hits == 55);
}

static void mop_up_both(sim_army attacker, sim_army defender, sim_side loser, uint32_t dies_on, int men_left)
{
    const sim_order orders[] = {attacker_charges, {.side = SIM_DEFENDER, .kind = SIM_ORDER_CHARGE}};
    sim_setup setup = test_setup(attacker, defender);
    sim_battle *battle = test_start(&setup);
    sim_battle_step(battle, orders, 2);
    cr_expect_eq(TICK_WHEN(battle, men_of(battle, loser) == 0), dies_on, "died on %u", battle->tick);
    cr_expect_eq(men_of(battle, sim_other_side(loser)), men_left);
    cr_expect_not(sim_battle_over(battle));
    sim_battle_step(battle, NULL, 0);
    cr_expect(battle->ending == SIM_END_DESTROYED && battle->winner == sim_other_side(loser));
}

#define WHOLE_BATTLE(name, attacker, defender, loser, dies_on, men_left) \
    Test(vectors, name)                                                  \
    {                                                                    \
        mop_up_both(attacker, defender, loser, dies_on, men_left);       \
    }

WHOLE_BATTLE(battle_small, ARMY(0, 0, 0, 32, 0, 24, 0), ARMY(48, 0, 16), SIM_DEFENDER, 1814, 30)
WHOLE_BATTLE(battle_whole_1, RECORDED_ARMY, RECORDED_ARMY, SIM_DEFENDER, 13304, 263)
WHOLE_BATTLE(battle_whole_2, ARMY(125, 0, 57, 0, 34), ARMY(162), SIM_DEFENDER, 1997, 184)
WHOLE_BATTLE(battle_whole_3, ARMY(128, 0, 0, 173, 0, 0, 127), ARMY(0, 191, 0, 141), SIM_DEFENDER, 4701, 273)
WHOLE_BATTLE(battle_whole_4, ARMY(84, 0, 0, 0, 23, 106), ARMY(0, 182, 0, 89, 13), SIM_ATTACKER, 1774, 230)
WHOLE_BATTLE(battle_whole_5, ARMY(64, 0, 166, 85), ARMY(13, 105, 42), SIM_DEFENDER, 1791, 293)
WHOLE_BATTLE(battle_whole_6, ARMY(0, 0, 0, 185), ARMY(19, 71, 75, 162), SIM_ATTACKER, 2588, 164)
WHOLE_BATTLE(battle_whole_7, ARMY(0, 0, 0, 27, 115), ARMY(82, 0, 33, 45, 0, 0, 14), SIM_DEFENDER, 7031, 77)
WHOLE_BATTLE(battle_whole_8, ARMY(0, 169, 0, 0, 0, 0, 75), ARMY(196, 109, 122), SIM_ATTACKER, 3074, 317)
WHOLE_BATTLE(battle_whole_9, ARMY(0, 0, 0, 79, 0, 0, 32), ARMY(194, 43, 0, 0, 106, 128), SIM_ATTACKER, 3148,
             242)
WHOLE_BATTLE(battle_whole_10, ARMY(0, 0, 0, 0, 0, 0, 13), ARMY(92, 72, 36, 0, 140, 0, 189), SIM_ATTACKER, 269,
             527)

Test(vectors, rng)
{
    static const uint32_t first[] = {0x292321EF, 0x23B113F1, 0x518A02CE, 0x4492A2E2};
    sim_random random = sim_random_start(0);
    for (int step = 0; step < 1000; step++) {
        random.a = sim_random_step(random.a);
        if (step < 4)
            cr_expect_eq(random.a, first[step]);
    }
    cr_expect_eq(random.a, 0x17A38C61);
    cr_expect_eq(sim_random_step(random.b), 0x5D425705);
    cr_expect_eq(sim_random_step(random.c), 0x3F149E51);
}

static sim_resolution resolve(sim_army attacker, sim_army defender, sim_side winner, sim_army survivors)
{
    sim_rules rules = sim_rules_of(SIM_RULES_GOG);
    sim_resolution out =
        sim_resolve(&rules, (sim_force[]){{.army = attacker}, {.army = defender}}, SIM_NO_CASTLE);
    cr_expect_eq(out.winner, winner);
    cr_expect_arr_eq(&out.survivors.army, &survivors, sizeof survivors);
    return out;
}

Test(vectors, auto_observed)
{
    sim_resolution out =
        resolve(ARMY(453), ARMY(122, 0, 0, 0, 0, 60), SIM_DEFENDER, ARMY(24, 0, 0, 0, 0, 12));
    cr_expect(out.strength[SIM_ATTACKER] == 926 && out.strength[SIM_DEFENDER] == 1044);
    cr_expect(out.ratio == 112 && out.kept_percent == 20);
}

Test(vectors, auto_tie)
{
    sim_resolution out = resolve(RECORDED_ARMY, RECORDED_ARMY, SIM_ATTACKER, ARMY(25, 7, 7, 7, 12, 20));
    cr_expect(out.strength[SIM_ATTACKER] == 7020 && out.strength[SIM_DEFENDER] == 7020);
}

Test(vectors, auto_knights)
{
    sim_resolution out =
        resolve(ARMY(0, 0, 0, 0, 0, 0, 100), ARMY(300), SIM_ATTACKER, ARMY(0, 0, 0, 0, 0, 0, 80));
    cr_expect(out.strength[SIM_ATTACKER] == 2220 && out.strength[SIM_DEFENDER] == 620 && out.ratio == 358);
}

Test(vectors, rating_fought)
{
    const sim_army before[] = {RECORDED_ARMY, RECORDED_ARMY};
    const sim_army after[] = {ARMY(100, 40, 0, 30, 60, 150), ARMY(0)};
    cr_expect(sim_army_value(&before[0]) - sim_army_value(&after[0]) == 3280 &&
              sim_army_value(&before[1]) == 7000);
    cr_expect_eq(sim_rating(before, after, SIM_ATTACKER, true), 1049);
    cr_expect_eq(sim_rating(before, after, SIM_DEFENDER, false), 186);
}

Test(vectors, rating_retreat)
{
    sim_setup setup = test_setup(RECORDED_ARMY, RECORDED_ARMY);
    sim_battle *battle = test_start(&setup);
    test_give(battle, (sim_order){.side = SIM_ATTACKER, .kind = SIM_ORDER_RETREAT});
    cr_expect_eq(battle->winner, SIM_ATTACKER);
    cr_expect(sim_battle_rating(battle, SIM_ATTACKER) == 839 &&
              sim_battle_rating(battle, SIM_DEFENDER) == 282);
}

Test(vectors, every_row_of_the_table_has_a_test)
{
    char *table = test_read_file(test_shared_path("spec/battle-vectors.tsv"), NULL);
    char *derived = test_read_file(TEST_SOURCE_DIR "/tests/sim/test_vectors.c", NULL);
    char *recorded = test_read_file(TEST_SOURCE_DIR "/tests/sim/test_recorded.c", NULL);
    for (char *row = strtok(strstr(table, "\nid\t") + 1, "\n"); (row = strtok(NULL, "\n"));) {
        if (row[0] == '#')
            continue;
        row[strcspn(row, "\t")] = '\0';
        for (char *dash; (dash = strchr(row, '-'));)
            *dash = '_';
        char plain[80];
        char whole[80];
        snprintf(plain, sizeof plain, "Test(vectors, %s)", row);
        snprintf(whole, sizeof whole, "WHOLE_BATTLE(%s,", row);
        cr_expect(strstr(derived, plain) || strstr(recorded, plain) || strstr(derived, whole), "%s", row);
    }
    free(table);
    free(derived);
    free(recorded);
}
