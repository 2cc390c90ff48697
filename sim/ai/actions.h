/* The primitive orders that the group AI gives. */
#pragma once

#include "sim/battle.h"

enum { SIM_AI_FOCUS_RANGE = 40 };

/* The closest enemy group within `range`, centre to centre, of at least `members` figures; or NULL. */
const sim_group *sim_ai_nearest(const sim_battle *battle, const sim_group *group, int range, int members);

/* The group that last hit this one with a missile, if it still exists; or NULL. */
const sim_group *sim_ai_last_shooter(const sim_battle *battle, const sim_group *group);

/* The same, but only while the hit is fresh. */
const sim_group *sim_ai_shooting_at(const sim_battle *battle, const sim_group *group);

/* Goes to a group's centre or a waypoint, which ends a withdrawal. */
void sim_ai_advance_to(sim_battle *battle, sim_group *group, sim_point goal);

/* Goes half way to `enemy`, unless it is near already. */
void sim_ai_approach(sim_battle *battle, sim_group *group, const sim_group *enemy);

void sim_ai_back_off(sim_battle *battle, sim_group *group, const sim_group *enemy);

/* Edges towards the point that another group of the side called out. */
void sim_ai_answer_call(sim_battle *battle, sim_group *group);

/* Every member shoots at its best target in `enemy`. */
void sim_ai_focus(sim_battle *battle, sim_group *group, const sim_group *enemy);

void sim_ai_charge(sim_battle *battle, sim_group *group);
