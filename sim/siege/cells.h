/* What a siege keeps about each cell, beside its terrain and height. */
#pragma once

#include "sim/siege/castle.h"
#include "sim/state.h"

/* The bits that each part takes in sim_siege.cells. */
typedef enum {
    SIM_CELL_SURFACE = 0x000f,
    SIM_CELL_WEAR = 0x00f0,      /* Stones taken, or loads of earth. */
    SIM_CELL_FOOTPRINT = 0x0100, /* Under an engine. */
    SIM_CELL_LANDING = 0x0200,   /* A tower has docked here, and stones pass over it. */
    /* Path search reads maps that are renewed only now and then. Nothing but a burnt building ever makes
     * its barriers and heights differ from the real ones. */
    SIM_CELL_STALE_BARRIER = 0x0400,
    SIM_CELL_STALE_HEIGHT = 0x0800,
    SIM_CELL_TOLL = 0x7000, /* A sim_toll. */
} sim_cell_part;

/* What a cell adds to the cost of a path, which keeps traffic away from gates and corners. */
typedef enum { SIM_TOLL_NONE, SIM_TOLL_SLIGHT, SIM_TOLL_NEAR_GATE, SIM_TOLL_AT_GATE, SIM_TOLL_GATE } sim_toll;

/* Off the field every part is 0. */
static inline int sim_cell_get(const sim_battle *battle, sim_point cell, sim_cell_part part)
{
    return sim_on_field(cell) ? (int)((battle->siege.cells[sim_cell_index(cell)] & part) / (part & -part))
                              : 0;
}

/* Does nothing off the field. */
static inline void sim_cell_set(sim_battle *battle, sim_point cell, sim_cell_part part, int value)
{
    if (!sim_on_field(cell))
        return;
    uint16_t *bits = &battle->siege.cells[sim_cell_index(cell)];
    *bits = (uint16_t)((*bits & ~part) | (unsigned)value * (part & -part));
}

static inline int sim_surface_at(const sim_battle *battle, sim_point cell)
{
    return sim_cell_get(battle, cell, SIM_CELL_SURFACE);
}

static inline int sim_height_at(const sim_battle *battle, sim_point cell)
{
    return sim_on_field(cell) ? sim_map_height(&battle->map, cell) : 0;
}

/* Off the field there is nothing to walk on, and nothing to stop an arrow. */
static inline int sim_terrain_at(const sim_battle *battle, sim_point cell)
{
    return sim_on_field(cell) ? battle->map.terrain[sim_cell_index(cell)] : SIM_WATER;
}

/* Whether a path or a formation must keep off it. Gates and the flag are met only by stepping at them. */
static inline bool sim_is_barrier(int terrain)
{
    return !sim_terrain_kinds[terrain].walkable && terrain != SIM_GATE && terrain != SIM_FLAG;
}
