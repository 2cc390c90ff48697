#include "sim/commander/nearby.h"

int sim_nearby_nearest(const sim_nearby *index, sim_point cell, int range)
{
    int nearest = 0;
    for (int i = 0; i < index->count; i++) {
        int distance = sim_distance(cell, index->cells[i]);
        if (distance <= range) {
            nearest = index->slots[i];
            range = distance - 1;
        }
    }
    return nearest;
}

int sim_nearby_count(const sim_nearby *index, sim_point cell, int range)
{
    int count = 0;
    for (int i = 0; i < index->count; i++)
        count += sim_distance(cell, index->cells[i]) <= range;
    return count;
}
