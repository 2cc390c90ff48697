#include "sim/region.h"

#include "sim/bits.h"

enum { HALF = SIM_FIELD_SIZE / 2 };

static const uint64_t whole_half = (UINT64_C(1) << HALF) - 1;

void sim_region_clear_of(sim_region *region, const uint8_t *barriers)
{
    region->rows[0] = region->rows[SIM_FIELD_SIZE - 1] = (sim_bit_row){0};
    for (int y = 1; y < SIM_FIELD_SIZE - 1; y++) {
        const uint8_t *row = barriers + y * SIM_FIELD_SIZE / 8;
        region->rows[y] =
            (sim_bit_row){~sim_load64(row) & (whole_half - 1), ~sim_load64(row + HALF / 8) & whole_half >> 1};
    }
}

void sim_region_set(sim_region *region, sim_point cell, bool included)
{
    uint64_t *half = cell.x < HALF ? &region->rows[cell.y].west : &region->rows[cell.y].east;
    uint64_t bit = UINT64_C(1) << cell.x % HALF;
    *half = included ? *half | bit : *half & ~bit;
}

/* The cells of `open` that are in `row`, or one to its left or right. */
static sim_bit_row touching(sim_bit_row row, sim_bit_row open)
{
    return (sim_bit_row){(row.west | row.west << 1 | row.west >> 1 | row.east << (HALF - 1)) & open.west,
                         (row.east | row.east << 1 | row.east >> 1 | row.west >> (HALF - 1)) & open.east};
}

/* The runs of `open` that hold a seed. A carry runs to their upper ends, and doubling shifts to their lower.
 */
static uint64_t runs_of(uint64_t seeds, uint64_t open)
{
    seeds |= ((open + seeds) ^ open) & open;
#pragma GCC unroll 6
    for (int shift = 1; shift < HALF; shift *= 2) {
        seeds |= seeds >> shift & open;
        open &= open >> shift;
    }
    return seeds;
}

/* Adds to `row` what can be reached from the row `beside` it. False if that is nothing new. */
static inline bool spread(sim_bit_row *row, sim_bit_row beside, sim_bit_row open)
{
    bool grown = false;
    for (sim_bit_row seeds = touching(beside, open); (seeds.west & ~row->west) | (seeds.east & ~row->east);
         seeds = touching(*row, open)) {
        row->west |= runs_of(seeds.west, open.west);
        row->east |= runs_of(seeds.east, open.east);
        grown = true;
    }
    return grown;
}

/* Whether the row has a cell within `radius` of column `x`. */
static bool comes_within(sim_bit_row row, int x, int radius)
{
    int first = sim_max(x - radius, 0);
    int end = sim_min(x + radius + 1, SIM_FIELD_SIZE);
    uint64_t west = (row.west & ((UINT64_C(1) << sim_min(end, HALF)) - 1)) >> sim_min(first, HALF);
    uint64_t east = (row.east & ((UINT64_C(1) << sim_max(end - HALF, 0)) - 1)) >> sim_max(first - HALF, 0);
    return west | east;
}

int sim_region_nearest(const sim_region *open, sim_point start, sim_point goal)
{
    sim_region reached = {0};
    sim_bit_row *rows = reached.rows;
    sim_region_set(&reached, start, true);
    spread(&rows[start.y], rows[start.y], open->rows[start.y]);

    /* Sweeps north and south in turn, over the rows reached so far and as much further as it can. */
    int top = start.y;
    int bottom = start.y;
    for (bool grown = true; grown;) {
        grown = false;
        for (int y = bottom; y >= top && y > 0; y--) {
            if (spread(&rows[y - 1], rows[y], open->rows[y - 1]))
                top = sim_min(top, y - 1);
        }
        for (int y = top; y <= bottom && y < SIM_FIELD_SIZE - 1; y++) {
            if (spread(&rows[y + 1], rows[y], open->rows[y + 1])) {
                bottom = sim_max(bottom, y + 1);
                grown = true;
            }
        }
    }

    sim_bit_row in_square = rows[goal.y];
    int radius = 0;
    while (!comes_within(in_square, goal.x, radius)) {
        radius++;
        sim_bit_row above = rows[sim_max(goal.y - radius, 0)];
        sim_bit_row below = rows[sim_min(goal.y + radius, SIM_FIELD_SIZE - 1)];
        in_square =
            (sim_bit_row){in_square.west | above.west | below.west, in_square.east | above.east | below.east};
    }
    return radius;
}
