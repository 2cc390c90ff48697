/* The game's group AI, which leads every group of a computer side. Not for use outside sim/. */
#pragma once

#include "sim/battle.h"

static inline bool sim_ai_present(const sim_battle *battle)
{
    return !battle->sides[SIM_ATTACKER].human || !battle->sides[SIM_DEFENDER].human;
}

/* After deployment: seeds the random numbers, draws a lane and makes the first strength estimate. */
void sim_ai_start(sim_battle *battle, uint32_t seed);

/* Once a tick, before the groups are led. */
void sim_ai_tick(sim_battle *battle);

/* Once a tick for each of the computer's groups. */
void sim_ai_lead(sim_battle *battle, sim_group *group);

/* The men of `side` that stand on the field: all soldiers, or only those with bows and crossbows. */
int sim_ai_men(sim_battle *battle, int side, bool shooters_only);
