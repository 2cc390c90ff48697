#include "sim/ai/walls.h"

#include "sim/internal.h"

/* The game makes this exception for one of its own skirmish castles. */
enum { LEVEL_WITH_OPEN_KEEP = 13 };

void sim_ai_go(sim_battle *battle, sim_group *group, sim_point goal)
{
    if (sim_on_field(goal))
        sim_group_move(battle, group, goal);
}

sim_point sim_ai_offset(sim_point cell, int dx, int dy)
{
    return sim_at(sim_clamp(cell.x + dx, 0, SIM_FIELD_SIZE - 1),
                  sim_clamp(cell.y + dy, 0, SIM_FIELD_SIZE - 1));
}

static sim_point find_wall(const sim_battle *battle, sim_point from, int radius, int most_height,
                           int (*distance)(sim_point, sim_point))
{
    sim_point best = SIM_NOWHERE;
    SIM_EACH_IN_SQUARE (from, radius, cell)
        if (sim_surface_at(battle, cell) == SIM_SURFACE_WALL && sim_height_at(battle, cell) <= most_height &&
            (!sim_on_field(best) || distance(from, cell) <= distance(from, best)))
            best = cell;
    return best;
}

sim_point sim_ai_nearest_wall(const sim_battle *battle, sim_point from, int radius)
{
    return find_wall(battle, from, radius, SIM_MAX_HEIGHT, sim_block_distance);
}

sim_point sim_ai_wall_in_line(const sim_battle *battle, sim_point from, int radius)
{
    return find_wall(battle, from, radius, SIM_WALL_HEIGHT, sim_distance_off_line);
}

sim_point sim_ai_objective(const sim_battle *battle)
{
    bool way_clear = battle->siege.inner_done || battle->map.castle.level == LEVEL_WITH_OPEN_KEEP;
    return way_clear ? battle->siege.flag_point : battle->siege.gate_point;
}
