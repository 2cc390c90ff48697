/* What the group AI of both sides uses to find its way about a castle. */
#pragma once

#include "sim/battle.h"
#include "sim/cells.h"

/* Orders the group to `goal`, unless that is SIM_NOWHERE: a search that failed. */
void sim_ai_go(sim_battle *battle, sim_group *group, sim_point goal);

/* A cell moved by an offset, and kept on the field. */
sim_point sim_ai_offset(sim_point cell, int dx, int dy);

/* The nearest wall cell within `radius` of `from`, or SIM_NOWHERE. */
sim_point sim_ai_nearest_wall(const sim_battle *battle, sim_point from, int radius);

/* Of the wall cells within `radius` that are low enough for a tower, the one most nearly in line with `from`;
 * or SIM_NOWHERE. */
sim_point sim_ai_wall_in_line(const sim_battle *battle, sim_point from, int radius);

/* The flag once no inner gate is in the way, and until then the cell behind that gate. */
sim_point sim_ai_objective(const sim_battle *battle);
