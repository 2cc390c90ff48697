/* What troops do to each other, worked out from the table of troop types. */
#pragma once

#include "sim/troops.h"

static inline bool sim_type_shoots(int type)
{
    return sim_troops[type].weapon == SIM_BOW || sim_troops[type].weapon == SIM_CROSSBOW;
}

static inline bool sim_type_fights(int type)
{
    return sim_is_soldier(type) && !sim_type_shoots(type);
}

static inline int sim_type_range(int type)
{
    return sim_weapons[sim_troops[type].weapon].range;
}

/* How a duel between two soldiers trades worth for worth: from -100 (all loss) to 100 (all gain). */
int sim_melee_edge(int type, int enemy);

/* The men that a hundred hits from `shooter` kill. */
int sim_kills_per_hundred_hits(int shooter, int victim);
