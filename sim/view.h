/* What a player may see of a battle. The protocol streams it, and the commander knows nothing else. */
#pragma once

#include "sim/state.h"

/* The numbers are part of the protocol. */
typedef enum {
    SIM_ABSENT, /* The slot holds no figure. */
    SIM_STANDING,
    SIM_MARCHING, /* Has somewhere to go, though it may be held up. */
    SIM_CHASING,
    SIM_FIGHTING,
    SIM_SHOOTING,
    SIM_WORKING, /* At a gate, a wall or a moat. */
    SIM_FALLEN,
} sim_activity;
extern const char *const sim_activity_names[];

/* All zero when absent. A figure takes its cell as a step begins, and needs sim_ticks_per_cell() to get
 * there. */
typedef struct {
    uint8_t activity, side, type, group;
    uint8_t x, y, facing;
    uint8_t opponent; /* Whom it fights hand to hand, or 0. */
    uint16_t men;
} sim_view_figure;

/* The numbers are part of the protocol. */
typedef enum {
    SIM_NO_SHOT,
    SIM_SHOT_ARROW,
    SIM_SHOT_BOLT,
    SIM_SHOT_STONE,
    SIM_SHOT_FIRE_ARROW,
    SIM_SHOT_OIL
} sim_shot;
extern const char *const sim_shot_names[];

/* All zero when absent. It flies straight from one cell towards the other, and on past it if it hits nothing:
 * an eighth of a cell a tick along the longer axis (oil: half a cell). */
typedef struct {
    uint8_t shot, side;
    uint8_t from_x, from_y, to_x, to_y;
    int32_t launched; /* The tick on which it would have been at its start. */
} sim_view_missile;

typedef struct {
    uint32_t tick;
    sim_view_figure figures[SIM_MAX_FIGURES + 1]; /* By slot; 0 is unused. */
    sim_view_missile missiles[SIM_MAX_MISSILES + 1];
    uint8_t terrain[SIM_CELL_COUNT]; /* sim_terrain, in row order. */
    uint8_t heights[SIM_CELL_COUNT]; /* 0 to SIM_MAX_HEIGHT; all 0 on an open field. */
} sim_view;

void sim_view_capture(sim_view *view, const sim_battle *battle);

/* The same, but far quicker, for a view of this very battle at an earlier tick or the present one. */
void sim_view_update(sim_view *view, const sim_battle *battle);

bool sim_view_equal(const sim_view *a, const sim_view *b);

static inline bool sim_view_same_figure(const sim_view_figure *a, const sim_view_figure *b)
{
    return a->x == b->x && a->y == b->y && a->facing == b->facing && a->activity == b->activity &&
           a->opponent == b->opponent && a->men == b->men && a->group == b->group && a->side == b->side &&
           a->type == b->type;
}

static inline bool sim_view_same_missile(const sim_view_missile *a, const sim_view_missile *b)
{
    return a->shot == b->shot && a->side == b->side && a->from_x == b->from_x && a->from_y == b->from_y &&
           a->to_x == b->to_x && a->to_y == b->to_y && a->launched == b->launched;
}

/* On the field, and not a corpse. */
static inline bool sim_view_is_living(const sim_view_figure *figure)
{
    return figure->activity != SIM_ABSENT && figure->activity != SIM_FALLEN;
}
