#include "sim/view.h"

#include <string.h>

#include "sim/siege/cells.h"

const char *const sim_activity_names[] = {"absent",   "standing", "marching", "chasing", "fighting",
                                          "shooting", "working",  "fallen",   NULL};
const char *const sim_shot_names[] = {"none", "arrow", "bolt", "stone", "fire_arrow", "oil", NULL};

static sim_activity activity_of(const sim_figure *figure)
{
    switch (figure->state == SIM_STATE_WAIT ? figure->resume : figure->state) {
    case SIM_STATE_DEAD:
        return SIM_FALLEN;
    case SIM_STATE_WALK:
    case SIM_STATE_ENGINE_MOVE:
        return SIM_MARCHING;
    case SIM_STATE_DIG:
        return figure->working ? SIM_WORKING : SIM_MARCHING;
    case SIM_STATE_HACK:
    case SIM_STATE_BOMBARD:
    case SIM_STATE_BATTER:
        return SIM_WORKING;
    case SIM_STATE_CHASE:
        return SIM_CHASING;
    case SIM_STATE_MELEE:
        return SIM_FIGHTING;
    default:
        return figure->shot_glow ? SIM_SHOOTING : SIM_STANDING;
    }
}

static sim_view_figure view_figure(const sim_figure *figure)
{
    if (!figure->owner)
        return (sim_view_figure){0};
    bool fighting = figure->state == SIM_STATE_MELEE;
    return (sim_view_figure){
        .activity = (uint8_t)activity_of(figure),
        .side = figure->side,
        .type = figure->type,
        .group = figure->group,
        .x = (uint8_t)figure->at.x,
        .y = (uint8_t)figure->at.y,
        .facing = fighting ? figure->strike_facing : figure->facing,
        .opponent = fighting ? figure->opponent : 0,
        .men = (uint16_t)sim_max(figure->men, 0),
    };
}

static sim_view_missile view_missile(const sim_battle *battle, const sim_missile *missile)
{
    static const uint8_t shots[] = {[SIM_BOW] = SIM_SHOT_ARROW,
                                    [SIM_CROSSBOW] = SIM_SHOT_BOLT,
                                    [SIM_STONE] = SIM_SHOT_STONE,
                                    [SIM_POURED_OIL] = SIM_SHOT_OIL};
    if (!missile->owner || missile->expiry)
        return (sim_view_missile){0};
    return (sim_view_missile){
        .shot = missile->fire_point ? SIM_SHOT_FIRE_ARROW : shots[missile->weapon],
        .side = missile->owner == battle->sides[SIM_ATTACKER].owner ? SIM_ATTACKER : SIM_DEFENDER,
        .from_x = (uint8_t)missile->origin.x,
        .from_y = (uint8_t)missile->origin.y,
        .to_x = (uint8_t)(missile->end.x / SIM_UNITS_PER_CELL),
        .to_y = (uint8_t)(missile->end.y / SIM_UNITS_PER_CELL),
        .launched = (int32_t)battle->tick - missile->age,
    };
}

/* Flames are shown only where one can walk, so that they never hide an obstacle. */
static void view_castle(sim_view *view, const sim_battle *battle)
{
    for (int i = 0; i < SIM_CELL_COUNT / 2; i++) {
        view->heights[2 * i] = battle->map.heights[i] & 0xf;
        view->heights[2 * i + 1] = battle->map.heights[i] >> 4;
    }
    for (int i = 0; battle->siege.has_burned && i < SIM_CELL_COUNT; i++)
        if ((battle->siege.cells[i] & SIM_CELL_SURFACE) == SIM_SURFACE_BURNING &&
            sim_terrain_kinds[view->terrain[i]].walkable)
            view->terrain[i] = SIM_BURNING;
}

void sim_view_capture(sim_view *view, const sim_battle *battle)
{
    view->tick = battle->tick;
    for (int slot = 0; slot <= SIM_MAX_FIGURES; slot++)
        view->figures[slot] = view_figure(&battle->figures[slot]);
    for (int slot = 0; slot <= SIM_MAX_MISSILES; slot++)
        view->missiles[slot] = view_missile(battle, &battle->missiles[slot]);
    memcpy(view->terrain, battle->map.terrain, sizeof view->terrain);
    memset(view->heights, 0, sizeof view->heights);
    if (sim_is_siege(battle) || battle->siege.has_burned)
        view_castle(view, battle);
}

bool sim_view_same_missile(const sim_view_missile *a, const sim_view_missile *b)
{
    return a->shot == b->shot && a->side == b->side && a->from_x == b->from_x && a->from_y == b->from_y &&
           a->to_x == b->to_x && a->to_y == b->to_y && a->launched == b->launched;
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
