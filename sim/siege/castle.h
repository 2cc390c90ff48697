/* A castle as a map describes it: what its cells turn out to be, and whether it can be besieged. */
#pragma once

#include "sim/map.h"

/* What the rules of a siege take a cell for. The numbers are the game's, and some rules compare them. */
typedef enum {
    SIM_SURFACE_NONE,
    SIM_SURFACE_FIELD,
    SIM_SURFACE_MOAT,
    SIM_SURFACE_APRON, /* Level ground that a moat cuts off from the field. */
    SIM_SURFACE_WALL,
    SIM_SURFACE_COURTYARD,
    SIM_SURFACE_KEEP,
    SIM_SURFACE_TIMBER,
    SIM_SURFACE_GATE,
    SIM_SURFACE_RUBBLE,
    SIM_SURFACE_BURNING,
    SIM_SURFACE_DRAWBRIDGE,
    SIM_SURFACE_ARCH = 14,
} sim_surface;

enum {
    SIM_LARGE_CASTLE = 3,     /* The level from which a drawbridge can be lowered, and engines are a must. */
    SIM_WALL_HEIGHT = 2,      /* The only one at which a siege tower docks. */
    SIM_MELEE_POSTS_USED = 4, /* The garrison starts again after that many. */
    SIM_MISSILE_POSTS_USED = 9,
    SIM_BRIDGE_WIDTH = 4,
    SIM_BRIDGE_LENGTH = 7,
};

/* The garrison deploys at these of its anchors. */
enum { SIM_ANCHOR_BOWS = 0, SIM_ANCHOR_FIRST_BOWS = 1, SIM_ANCHOR_FIGHTERS = 4, SIM_ANCHOR_RESERVE = 8 };

static inline bool sim_is_drawbridge(int terrain)
{
    return terrain == SIM_DRAWBRIDGE || terrain == SIM_FIXED_DRAWBRIDGE;
}

/* The first cell of that terrain in row order, or SIM_NOWHERE. */
sim_point sim_map_find(const sim_map *map, sim_terrain kind);

/* Gives moats, gates, drawbridges, buildings, arches and the flag the heights that they always have. */
void sim_castle_fix_heights(sim_map *map);

/* Works out every cell's sim_surface, and changes `map` to what a player sees: open cells and arches become
 * courtyard, wall or keep. */
void sim_castle_survey(sim_map *map, uint8_t surfaces[SIM_CELL_COUNT]);

/* The castle's part of sim_map_check(). */
const char *sim_castle_check(const sim_map *map, sim_point *where);
