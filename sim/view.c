#include "sim/view.h"

#include <string.h>

#include "sim/cells.h"
#include "sim/sight.h"

const char *const sim_activity_names[] = {"absent",   "standing", "marching", "chasing", "fighting",
                                          "shooting", "working",  "fallen",   NULL};
const char *const sim_shot_names[] = {"none", "arrow", "bolt", "stone", "fire_arrow", "oil", NULL};

/* Flames are shown only where one can walk, so that they never hide an obstacle. */
static void see_flames(const sim_battle *battle, int first, uint8_t terrain[SIM_STRIP_CELLS])
{
    for (int i = 0; i < SIM_STRIP_CELLS; i++)
        if (sim_part_get(battle, SIM_CELL_SURFACE, first + i) == SIM_SURFACE_BURNING &&
            sim_terrain_kinds[terrain[i]].walkable)
            terrain[i] = SIM_BURNING;
}

void sim_see_strip(const sim_battle *battle, int strip, uint8_t terrain[SIM_STRIP_CELLS],
                   uint8_t heights[SIM_STRIP_CELLS])
{
    int first = strip * SIM_STRIP_CELLS;
    for (int i = 0; i < SIM_STRIP_CELLS; i += 8)
        sim_store64(&terrain[i], sim_part_get_eight(battle, SIM_CELL_TERRAIN, first + i));
    memset(heights, 0, SIM_STRIP_CELLS);
    for (int i = 0; sim_is_siege(battle) && i < SIM_STRIP_CELLS; i += 8)
        sim_store64(&heights[i], sim_part_get_eight(battle, SIM_CELL_HEIGHT, first + i));
    if (battle->siege.has_burned)
        see_flames(battle, first, terrain);
}

static void see(sim_view *view, const sim_battle *battle, bool all_ground)
{
    for (int slot = 1; slot <= sim_last_figure(battle); slot++)
        view->figures[slot] = sim_see_figure(&battle->figures[slot]);
    for (int slot = 1; slot <= sim_missile_slots_used(battle); slot++)
        view->missiles[slot] = sim_see_missile(battle, &battle->missiles[slot]);
    for (int strip = 0; strip < SIM_STRIPS; strip++)
        if (all_ground || sim_strip_changed_since(battle, strip, view->tick))
            sim_see_strip(battle, strip, &view->terrain[strip * SIM_STRIP_CELLS],
                          &view->heights[strip * SIM_STRIP_CELLS]);
    view->tick = battle->tick;
}

void sim_view_capture(sim_view *view, const sim_battle *battle)
{
    memset(view, 0, offsetof(sim_view, terrain));
    see(view, battle, true);
}

void sim_view_update(sim_view *view, const sim_battle *battle)
{
    see(view, battle, false);
}

bool sim_view_equal(const sim_view *a, const sim_view *b)
{
    for (int slot = 1; slot <= SIM_MAX_MISSILES; slot++)
        if (!sim_view_same_missile(&a->missiles[slot], &b->missiles[slot]))
            return false;
    return a->tick == b->tick && memcmp(a->figures, b->figures, sizeof a->figures) == 0 &&
           memcmp(a->terrain, b->terrain, sizeof a->terrain) == 0 &&
           memcmp(a->heights, b->heights, sizeof a->heights) == 0;
}
