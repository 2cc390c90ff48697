#include <criterion/criterion.h>

#include "sim/commander/nearby.h"
#include "tests/support/support.h"

Test(nearby, finds_the_first_of_the_nearest_within_range)
{
    uint64_t random = 1;
    for (int round = 0; round < 500; round++) {
        sim_nearby index = {0};
        sim_point from = sim_cell_point((int)test_random_in(&random, 0, SIM_CELL_COUNT - 1));
        int range = (int)test_random_in(&random, 0, SIM_FIELD_SIZE);
        int nearest = 0;
        int least = range + 1;
        int within = 0;
        for (int slot = 1; slot <= round % (SIM_MAX_FIGURES + 1); slot++) {
            sim_point cell = sim_cell_point((int)test_random_in(&random, 0, SIM_CELL_COUNT - 1));
            sim_nearby_add(&index, slot, cell);
            within += sim_distance(from, cell) <= range;
            nearest = sim_distance(from, cell) < least ? slot : nearest;
            least = sim_min(least, sim_distance(from, cell));
        }
        cr_assert_eq(sim_nearby_nearest(&index, from, range), nearest);
        cr_assert_eq(sim_nearby_count(&index, from, range), within);
    }
}
