#include "sim/commander/ground.h"

#include <string.h>

static const int index_steps[SIM_DIRECTION_COUNT] = {
    -SIM_FIELD_SIZE, -SIM_FIELD_SIZE + 1, 1,  SIM_FIELD_SIZE + 1,
    SIM_FIELD_SIZE,  SIM_FIELD_SIZE - 1,  -1, -SIM_FIELD_SIZE - 1,
};

bool sim_ground_is_alight(const sim_ground *ground, sim_point cell)
{
    int terrain = ground->terrain[sim_cell_index(cell)];
    return terrain == SIM_BURNING || terrain == SIM_KINDLING;
}

bool sim_ground_is_castle(const sim_ground *ground, sim_point cell)
{
    int terrain = ground->terrain[sim_cell_index(cell)];
    return terrain == SIM_COURTYARD || terrain == SIM_WALL || terrain == SIM_KEEP || terrain == SIM_GATE ||
           terrain == SIM_RUBBLE || terrain == SIM_BATTLEMENT;
}

static bool can_enter(const sim_ground *ground, sim_point from, sim_point to)
{
    int terrain = ground->terrain[sim_cell_index(to)];
    if (ground->walker == SIM_AS_GARRISON && sim_ground_is_castle(ground, from) &&
        !sim_ground_is_castle(ground, to))
        return false;
    return sim_terrain_kinds[terrain].walkable ||
           terrain == (ground->walker == SIM_AS_ATTACKER ? SIM_FLAG : SIM_GATE);
}

/* The game plans no path along the field's edge, and nobody should walk into a fire. */
static bool can_step(const sim_ground *ground, sim_point from, sim_point to)
{
    return sim_on_field(to) && (sim_inside_edge(from) || sim_inside_edge(to)) &&
           can_enter(ground, from, to) &&
           abs(ground->heights[sim_cell_index(to)] - ground->heights[sim_cell_index(from)]) <= 1 &&
           (!sim_ground_is_alight(ground, to) || sim_ground_is_alight(ground, from));
}

static void find_exits(sim_ground *ground, int row)
{
    for (sim_point cell = sim_at(0, row); cell.x < SIM_FIELD_SIZE; cell.x++) {
        unsigned exits = 0;
        for (int direction = 0; direction < SIM_DIRECTION_COUNT; direction++)
            exits |= (unsigned)can_step(ground, cell, sim_neighbour(cell, direction)) << direction;
        ground->exits[sim_cell_index(cell)] = (uint8_t)exits;
    }
}

bool sim_ground_survey(sim_ground *ground, const sim_view *view, sim_walker walker)
{
    bool stale[SIM_FIELD_SIZE + 2] = {0}; /* Row y is at y + 1. */
    bool changed = false;
    for (int y = 0; y < SIM_FIELD_SIZE; y++) {
        int first = y * SIM_FIELD_SIZE;
        if (!ground->surveyed || ground->walker != walker ||
            memcmp(&ground->terrain[first], &view->terrain[first], SIM_FIELD_SIZE) != 0 ||
            memcmp(&ground->heights[first], &view->heights[first], SIM_FIELD_SIZE) != 0)
            changed = stale[y] = stale[y + 1] = stale[y + 2] = true;
    }
    if (!changed)
        return false;
    ground->surveyed = true;
    ground->walker = walker;
    memcpy(ground->terrain, view->terrain, sizeof ground->terrain);
    memcpy(ground->heights, view->heights, sizeof ground->heights);
    for (int y = 0; y < SIM_FIELD_SIZE; y++)
        if (stale[y + 1])
            find_exits(ground, y);
    return true;
}

static int rounded_share(int whole, int part, int parts)
{
    return (2 * whole * part + sim_sign(whole * part) * parts) / (2 * parts);
}

sim_point sim_along(sim_point from, sim_point to, int step)
{
    int length = sim_distance(from, to);
    return sim_at(from.x + rounded_share(to.x - from.x, step, length),
                  from.y + rounded_share(to.y - from.y, step, length));
}

sim_point sim_inland(sim_point cell)
{
    return sim_at(sim_clamp(cell.x, 1, SIM_FIELD_SIZE - 2), sim_clamp(cell.y, 1, SIM_FIELD_SIZE - 2));
}

bool sim_ground_clear_shot(const sim_ground *ground, sim_point from, sim_point to)
{
    int ceiling = ground->heights[sim_cell_index(from)] + 1;
    int length = sim_distance(from, to);
    /* An arrow that meets a battlement still carries to the man on the wall just behind it. */
    int last_wall = ground->heights[sim_cell_index(to)] > ceiling ? length - 2 : length - 1;
    for (int step = 1; step < length; step++) {
        int cell = sim_cell_index(sim_along(from, to, step));
        if (ground->terrain[cell] == SIM_CRAG || (ground->heights[cell] > ceiling && step <= last_wall))
            return false;
    }
    return true;
}

void sim_flood_start(sim_flood *flood, const sim_ground *ground, sim_point origin)
{
    flood->ground = ground;
    flood->origin = origin;
    memset(flood->closed, 0, sizeof flood->closed);
    memset(flood->steps, 0xff, sizeof flood->steps);
    flood->reached[0] = (uint16_t)sim_cell_index(origin);
    flood->steps[flood->reached[0]] = 0;
    flood->count = 1;
    flood->spread = 0;
}

static bool is_crossable(const sim_flood *flood, int cell)
{
    return !flood->closed[cell] || flood->steps[cell] == 0;
}

void sim_flood_spread(sim_flood *flood, int steps)
{
    int count = flood->count;
    int next = flood->spread;
    for (; next < count && flood->steps[flood->reached[next]] < steps; next++) {
        int cell = flood->reached[next];
        unsigned exits = is_crossable(flood, cell) ? flood->ground->exits[cell] : 0;
        for (int direction = 0; exits; direction++, exits >>= 1) {
            int beside = cell + index_steps[direction];
            if (exits & 1 && flood->steps[beside] == SIM_UNREACHED) {
                flood->steps[beside] = (uint16_t)(flood->steps[cell] + 1);
                flood->reached[count++] = (uint16_t)beside;
            }
        }
    }
    flood->count = count;
    flood->spread = next;
}

bool sim_flood_reach(sim_flood *flood, sim_point cell)
{
    while (sim_flood_steps(flood, cell) == SIM_UNREACHED && flood->spread < flood->count)
        sim_flood_spread(flood, flood->steps[flood->reached[flood->spread]] + 1);
    return sim_flood_steps(flood, cell) != SIM_UNREACHED;
}

static bool has_exit(const sim_ground *ground, sim_point cell, int direction)
{
    return ground->exits[sim_cell_index(cell)] >> direction & 1;
}

/* Of the equally short ways back to the origin, it takes the straightest. */
static sim_point step_back(const sim_flood *flood, sim_point cell)
{
    sim_point best = flood->origin;
    int least = INT32_MAX;
    for (int direction = 0; direction < SIM_DIRECTION_COUNT; direction++) {
        sim_point before = sim_neighbour(cell, sim_turn(direction, SIM_DIRECTION_COUNT / 2));
        if (!sim_on_field(before) || sim_flood_steps(flood, before) != sim_flood_steps(flood, cell) - 1 ||
            !has_exit(flood->ground, before, direction) || !is_crossable(flood, sim_cell_index(before)))
            continue;
        int bend = sim_block_distance(before, flood->origin);
        if (bend < least) {
            least = bend;
            best = before;
        }
    }
    return best;
}

sim_point sim_flood_way(const sim_flood *flood, sim_point to, int steps)
{
    while (sim_flood_steps(flood, to) > sim_max(steps, 0))
        to = step_back(flood, to);
    return to;
}

static bool walks_straight_to(const sim_flood *flood, sim_point to)
{
    for (sim_point at = flood->origin; !sim_same_point(at, to);) {
        int direction = sim_heading(at, to);
        if (!has_exit(flood->ground, at, direction) || !is_crossable(flood, sim_cell_index(at)))
            return false;
        at = sim_neighbour(at, direction);
    }
    return true;
}

sim_point sim_flood_leg(const sim_flood *flood, sim_point to, int least_steps)
{
    while (sim_flood_steps(flood, to) > least_steps && !walks_straight_to(flood, to))
        to = step_back(flood, to);
    return to;
}
