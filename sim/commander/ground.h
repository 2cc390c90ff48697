/* The ground as the commander reads it from a view: where one can walk, by which way, and where shots fly. */
#pragma once

#include "sim/view.h"

/* Who walks, for gates and walls are not the same to all. */
typedef enum {
    SIM_AS_ATTACKER,
    SIM_AS_DEFENDER,
    SIM_AS_GARRISON /* Who stays inside the castle. */
} sim_walker;

typedef struct {
    bool surveyed;
    sim_walker walker;
    uint8_t terrain[SIM_CELL_COUNT], heights[SIM_CELL_COUNT];
    uint8_t exits[SIM_CELL_COUNT]; /* A bit for each direction in which a soldier can step. */
} sim_ground;

/* Brings `ground`, which starts all zero, up to date. True if it had changed. */
bool sim_ground_survey(sim_ground *ground, const sim_view *view, sim_walker walker);

/* Whether a cell is within a castle's outer wall, or part of it. */
bool sim_ground_is_castle(const sim_ground *ground, sim_point cell);

bool sim_ground_is_alight(const sim_ground *ground, sim_point cell);

/* Whether nothing but figures can stop an arrow between two cells. */
bool sim_ground_clear_shot(const sim_ground *ground, sim_point from, sim_point to);

/* The cell that is `step` cells along a straight line; `from` and `to` must differ. */
sim_point sim_along(sim_point from, sim_point to, int step);

/* The nearest cell inside the field's edge. */
sim_point sim_inland(sim_point cell);

enum { SIM_UNREACHED = UINT16_MAX, SIM_ANY_DISTANCE = SIM_CELL_COUNT };

/* Walking distances from one cell. */
typedef struct {
    const sim_ground *ground;
    sim_point origin;
    bool closed[SIM_CELL_COUNT]; /* Cells that a way may end on, but not cross. */
    uint16_t steps[SIM_CELL_COUNT];
    uint16_t reached[SIM_CELL_COUNT]; /* Cell indices, nearest first. */
    int count, spread;
} sim_flood;

/* Starts afresh, with no cell closed. Close some before spreading. */
void sim_flood_start(sim_flood *flood, const sim_ground *ground, sim_point origin);

/* Carries on until every cell within `steps` is reached. */
void sim_flood_spread(sim_flood *flood, int steps);

/* Carries on until `cell` is reached. False if it cannot be. */
bool sim_flood_reach(sim_flood *flood, sim_point cell);

static inline int sim_flood_steps(const sim_flood *flood, sim_point cell)
{
    return flood->steps[sim_cell_index(cell)];
}

/* The cell that is `steps` along the way to a reached cell, or that cell itself if it is nearer. */
sim_point sim_flood_way(const sim_flood *flood, sim_point to, int steps);

/* Where to send a figure that is bound for a reached cell. The game's walkers go straight until they hit
 * something and give up on long ways round, so this is the farthest cell of the way that they would walk
 * straight to; but it is at least `least_steps` along. */
sim_point sim_flood_leg(const sim_flood *flood, sim_point to, int least_steps);
