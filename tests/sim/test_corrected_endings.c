/* What a second reading of the game says of endings, with every figure that it gives. No recording confirms
 * any of it. Figures are numbered as in test_siege.c. */
#include <criterion/criterion.h>

#include "sim/internal.h"
#include "sim/resolve.h"
#include "tests/sim/staging.h"

Test(corrections, a_large_castle_that_needs_no_engines_is_fought_for_without_them)
{
    sim_setup setup = test_siege(ARMY(40), ARMY(4));
    setup.map.castle.level = 7;
    setup.map.castle.needs_no_engines = true;
    sim_battle *battle = test_start(&setup);
    run_for(battle, 1);
    cr_expect(!sim_battle_over(battle) && battle->siege.breach == 4);
}

Test(corrections, after_a_withdrawal_one_side_is_rated_0_and_the_other_gets_no_500)
{
    sim_battle *battle = start(test_siege(ARMY(40), ARMY(40)));
    sim_set_men(battle, &battle->figures[1], 0);
    sim_set_men(battle, &battle->figures[11], 0);
    battle->siege.withdrawn = true;
    run_for(battle, 1);
    cr_expect_eq(sim_battle_rating(battle, SIM_ATTACKER), 0);
    cr_expect_eq(sim_battle_rating(battle, SIM_DEFENDER), 6 * 50 + 3 * 90);
}

Test(corrections, auto_calculation_has_the_factor_4_from_castle_4_on)
{
    const sim_rules rules = sim_rules_of(SIM_RULES_GOG);
    const sim_force forces[] = {{.army = ARMY(40)}, {.army = ARMY(40)}};
    for (int number = 3; number < 15; number++)
        cr_expect_eq(sim_resolve(&rules, forces, number).strength[SIM_DEFENDER], number == 3 ? 320 : 400);
}
