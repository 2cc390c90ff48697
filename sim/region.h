/* Which cells can be reached from one, found a whole row at a time with a bit for each cell. It gives no
 * costs, and is many times quicker than a flood. Not for use outside sim/. */
#pragma once

#include "sim/geometry.h"

/* Half a row to a word, the westernmost cell in bit 0. */
typedef struct {
    uint64_t west, east;
} sim_bit_row;

typedef struct {
    sim_bit_row rows[SIM_FIELD_SIZE];
} sim_region;

/* All the cells inside the edge that are 0 in `barriers`, an array of single bits as in bits.h. */
void sim_region_clear_of(sim_region *region, const uint8_t *barriers);

/* `cell` must be on the field. */
void sim_region_set(sim_region *region, sim_point cell, bool included);

/* How near to `goal`, by sim_distance(), one can get from `start` with steps onto cells of `open`. */
int sim_region_nearest(const sim_region *open, sim_point start, sim_point goal);
