/* The cheapest way across ground on which some cells take work to pass. */
#pragma once

#include "sim/geometry.h"

enum { SIM_IMPASSABLE = 0, SIM_PLAIN_TOLL = 1 };

typedef struct {
    /* Filled in by the caller. */
    uint8_t toll[SIM_CELL_COUNT]; /* The cost of crossing a cell. */
    uint8_t heights[SIM_CELL_COUNT];
    bool goal[SIM_CELL_COUNT];

    sim_point cells[SIM_CELL_COUNT]; /* The way found, from the start to a goal. */
    int length;
} sim_route;

/* Takes no diagonal steps, and keeps off the field's edge. False if no goal can be reached. */
bool sim_route_find(sim_route *route, sim_point start);

/* The farthest cell of the way that a straight walk over plain cells leads to; or its second cell. */
sim_point sim_route_leg(const sim_route *route);
