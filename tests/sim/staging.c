#include "tests/sim/staging.h"

#include "sim/internal.h"

sim_battle *start(sim_setup setup)
{
    return test_start(&setup);
}

sim_battle *start_under(sim_rule_set rules, sim_setup setup)
{
    setup.rules = sim_rules_of(rules);
    return test_start(&setup);
}

void run_for(sim_battle *battle, uint32_t ticks)
{
    test_run_to(battle, battle->tick + ticks);
}

sim_setup dry_siege(sim_army attacker, sim_army defender)
{
    sim_setup setup = test_siege(attacker, defender);
    test_paint(&setup, SIM_OPEN, sim_at(24, 42), sim_at(55, 43));
    return setup;
}

sim_group *group_of(sim_battle *battle, int figure)
{
    return &battle->groups[battle->figures[figure].group];
}

void command(sim_battle *battle, sim_order_kind kind, int first, int last, sim_point to)
{
    sim_order given = test_order(battle->figures[first].side, kind, first, last, to);
    given.target = kind == SIM_ORDER_ATTACK ? (uint8_t)sim_occupant(battle, sim_cell_index(to)) : 0;
    test_give(battle, given);
    run_for(battle, 19);
}

void march(sim_battle *battle, int figure, sim_point from, sim_point to)
{
    test_put(battle, figure, from);
    command(battle, SIM_ORDER_MOVE, figure, figure, to);
}

sim_battle *woods_at_40_30(void)
{
    sim_setup setup = test_setup(ONE(SIM_PEASANT), ONE(SIM_PEASANT));
    test_paint(&setup, SIM_WOODS, sim_at(40, 30), sim_at(40, 30));
    return test_start(&setup);
}

sim_battle *pot_on_the_wall(sim_rule_set rules)
{
    sim_battle *battle = start_under(rules, dry_siege(WITH(SIM_RAM, 1), WITH(SIM_OIL, 1)));
    test_put(battle, 3, sim_at(33, 38));
    return battle;
}

void pour(sim_battle *battle, sim_point at)
{
    test_give(battle, test_order(SIM_DEFENDER, SIM_ORDER_MOVE, 3, 3, at));
}
