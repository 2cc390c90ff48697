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

/* A catapult of the group has wasted a stone, so the group goes back to its place and aims anew. */
void sim_ai_recall_catapults(sim_battle *battle, sim_group *group);

/* Sets of troop types. */
enum {
    SIM_AI_SOLDIERS = (1 << SIM_SOLDIER_TYPES) - 1,
    SIM_AI_BOWS = 1 << SIM_ARCHER | 1 << SIM_CROSSBOWMAN,
    SIM_AI_KNIGHTS = 1 << SIM_KNIGHT,
    SIM_AI_RAMS = 1 << SIM_RAM,
};

/* The men of `side`, of those types, that stand on the field. */
int sim_ai_men(sim_battle *battle, int side, unsigned types);

/* One decision of a group, from the table for its kind of battle and side. */
void sim_ai_decide_in_field(sim_battle *battle, sim_group *group);
void sim_ai_decide_as_besieger(sim_battle *battle, sim_group *group);
void sim_ai_decide_as_garrison(sim_battle *battle, sim_group *group);
