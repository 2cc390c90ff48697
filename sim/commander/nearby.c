#include "sim/commander/nearby.h"

static int16_t larger(int16_t a, int16_t b)
{
    return a > b ? a : b;
}

/* A loop of fixed length, in 16 bits and without branches, so that the compiler does several figures at once.
 * Written the obvious way it is no faster than a quadtree. */
int sim_nearby_nearest(const sim_nearby *index, sim_point cell, int range)
{
    enum { PLACES = 128 }; /* A key is a distance, and then a place in the list. */
    int16_t count = (int16_t)index->count;
    int16_t least = INT16_MAX;
    for (int16_t i = 0; i < (int16_t)SIM_MAX_FIGURES; i++) {
        int16_t dx = (int16_t)(index->cells[i].x - cell.x);
        int16_t dy = (int16_t)(index->cells[i].y - cell.y);
        int16_t distance = larger(larger(dx, (int16_t)-dx), larger(dy, (int16_t)-dy));
        int16_t unused = (int16_t)(-(i >= count) & INT16_MAX);
        int16_t key = (int16_t)((distance * PLACES + i) | unused);
        least = key < least ? key : least;
    }
    return least != INT16_MAX && least / PLACES <= range ? index->slots[least % PLACES] : 0;
}

int sim_nearby_count(const sim_nearby *index, sim_point cell, int range)
{
    int count = 0;
    for (int i = 0; i < index->count; i++)
        count += sim_distance(cell, index->cells[i]) <= range;
    return count;
}
