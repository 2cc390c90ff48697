/* Putting one question to the group AI. */
#pragma once

#include <criterion/criterion.h>

#include "sim/ai/ai.h"
#include "tests/sim/staging.h"

/* Lets the group take its decision number `phase`. Gives the goal that it ordered, or SIM_NOWHERE. */
static inline sim_point decision(sim_battle *battle, sim_group *group, int phase)
{
    group->phase = (uint32_t)phase;
    group->think = 200;
    group->reform_timer = -1;
    sim_ai_lead(battle, group);
    return group->reform_timer > 0 ? group->goal : SIM_NOWHERE;
}

#define EXPECT_GOAL(battle, group, phase, ...)                                                   \
    do {                                                                                         \
        int asked = (phase);                                                                     \
        sim_point got = decision(battle, group, asked);                                          \
        cr_expect(sim_same_point(got, __VA_ARGS__), "phase %d gave %d,%d", asked, got.x, got.y); \
    } while (0)

static inline void mark_shot_by(sim_battle *battle, sim_group *group, int figure)
{
    group->hit_memory = 50;
    group->last_shooter = battle->figures[figure].group;
}

/* Calls until the group decides, or 0 if it has not after 1,000. */
static inline int ticks_to_decide(sim_battle *battle, sim_group *group, bool in_melee)
{
    group->in_melee = in_melee;
    group->think = 0;
    for (int ticks = 1; ticks <= 1000; ticks++) {
        sim_ai_lead(battle, group);
        if (group->think == 0)
            return ticks == 1 ? 0 : ticks;
    }
    return 0;
}
