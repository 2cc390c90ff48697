/* What holds in every battle, tried on seeded random ones. */
#include <criterion/criterion.h>
#include <string.h>

#include "tests/support/battles.h"
#include "tests/support/support.h"

static void random_tick(sim_battle *battle, uint64_t *random)
{
    if (test_random_in(random, 0, 40) == 0)
        test_give(battle, test_random_order(random, battle));
    else
        sim_battle_step(battle, NULL, 0);
}

static bool one_figure_a_cell(const sim_battle *battle)
{
    int figures = 0;
    for (int slot = 1; slot <= SIM_MAX_FIGURES; slot++) {
        const sim_figure *figure = &battle->figures[slot];
        if (!figure->owner)
            continue;
        figures++;
        if (!sim_is_walkable(battle, figure->at) || battle->occupant[sim_cell_index(figure->at)] != slot ||
            battle->groups[figure->group].owner != figure->owner)
            return false;
    }
    for (int i = 0; battle->tick % 50 == 0 && i < SIM_CELL_COUNT; i++)
        figures -= battle->occupant[i] != 0;
    return battle->tick % 50 != 0 || figures == 0;
}

Test(properties, men_never_increase_and_no_cell_is_shared)
{
    int men_lost = 0;
    for (uint64_t seed = 1; seed <= 40; seed++) {
        uint64_t random = seed;
        sim_setup setup = test_random_setup(&random);
        sim_battle *battle = test_start(&setup);
        sim_army before[] = {setup.armies[0], setup.armies[1]};
        while (battle->tick < 4000 && !sim_battle_over(battle)) {
            random_tick(battle, &random);
            if (!one_figure_a_cell(battle))
                cr_assert_fail("seed %lu, tick %u: cells", seed, battle->tick);
            for (sim_side side = SIM_ATTACKER; side <= SIM_DEFENDER; side++) {
                sim_army now = sim_battle_army(battle, side);
                for (int type = 0; type < SIM_SOLDIER_TYPES; type++)
                    if (now.count[type] > before[side].count[type])
                        cr_assert_fail("seed %lu, tick %u: men", seed, battle->tick);
                men_lost += sim_army_men(&before[side]) - sim_army_men(&now);
                before[side] = now;
            }
        }
        static const sim_battle zero;
        cr_expect_arr_eq(&battle->figures[0], &zero.figures[0], sizeof(sim_figure));
        cr_expect_arr_eq(&battle->groups[0], &zero.groups[0], sizeof(sim_group));
    }
    cr_expect_gt(men_lost, 4000, "the random battles hardly fought");
}

Test(properties, a_copy_and_a_reused_record_play_on_alike)
{
    static sim_battle reused;
    memset(&reused, 0xa5, sizeof reused);
    for (uint64_t seed = 100; seed < 106; seed++) {
        uint64_t random = seed;
        sim_setup setup = test_random_setup(&random);
        sim_battle *fresh = test_start(&setup);
        sim_battle *copy = test_start(&setup);
        sim_battle_start(&reused, &setup);
        uint64_t randoms[] = {random, random, 0};
        for (int tick = 0; tick < 3000; tick++) {
            if (tick == 1500) {
                *copy = *fresh;
                randoms[2] = randoms[0];
            }
            random_tick(fresh, &randoms[0]);
            random_tick(&reused, &randoms[1]);
            if (tick >= 1500)
                random_tick(copy, &randoms[2]);
        }
        cr_expect_eq(sim_battle_hash(&reused), sim_battle_hash(fresh));
        cr_expect_eq(sim_battle_hash(copy), sim_battle_hash(fresh));
    }
}
