/* Finding figures near a cell. It scans a packed list: at 80 figures that beats a quadtree, as
 * `tiltyard bench index` shows. */
#pragma once

#include "sim/order.h"

/* All zero when empty. */
typedef struct {
    int count;
    uint8_t slots[SIM_MAX_FIGURES];
    sim_point cells[SIM_MAX_FIGURES];
} sim_nearby;

static inline void sim_nearby_add(sim_nearby *index, int slot, sim_point cell)
{
    index->slots[index->count] = (uint8_t)slot;
    index->cells[index->count++] = cell;
}

/* The slot of the nearest figure within `range`, the first added on a tie; or 0. */
int sim_nearby_nearest(const sim_nearby *index, sim_point cell, int range);

/* How many figures are within `range`. */
int sim_nearby_count(const sim_nearby *index, sim_point cell, int range);
