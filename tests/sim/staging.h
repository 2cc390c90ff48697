/* Scenes and steps that the tests of the rules share. */
#pragma once

#include "tests/support/battles.h"

#define IS_AT(point, x, y) sim_same_point(point, sim_at(x, y))

/* As test_start(), for a setup that has no name. */
sim_battle *start(sim_setup setup);
sim_battle *start_under(sim_rule_set rules, sim_setup setup);

void run_for(sim_battle *battle, uint32_t ticks);

/* As test_siege(), with no moat on the side of the gate. */
sim_setup dry_siege(sim_army attacker, sim_army defender);

sim_group *group_of(sim_battle *battle, int figure);

/* Gives the order, and runs until the group has formed up. */
void command(sim_battle *battle, sim_order_kind kind, int first, int last, sim_point to);

/* Puts a figure at `from`, and commands it to move. */
void march(sim_battle *battle, int figure, sim_point from, sim_point to);

/* A field of two peasants' figures, with that one cell of woods. */
sim_battle *woods_at_40_30(void);

/* A dry siege whose figure 3 is a pot of oil at (33,38); and the order that makes it pour. */
sim_battle *pot_on_the_wall(sim_rule_set rules);
void pour(sim_battle *battle, sim_point at);
