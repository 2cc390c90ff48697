/* A battlefield: its ground, and the points at which armies deploy. */
#pragma once

#include "sim/geometry.h"
#include "sim/troops.h"

/* The numbers are part of the state hash and of the protocol: add new kinds at the end. */
typedef enum {
    SIM_OPEN,
    SIM_CRAG,
    SIM_WATER,
    SIM_ROCKS,
    SIM_WOODS,
    SIM_BRIDGE,
    SIM_PARAPET, /* The side of a bridge. */
    SIM_HEDGE,
    SIM_SCRUB,
    SIM_KINDLING, /* Woods that have just been lit. */
    SIM_BURNING,
    SIM_TERRAIN_COUNT,
} sim_terrain;

typedef struct {
    const char *name;
    char symbol; /* In map files and snapshots. */
    bool walkable;
    bool in_maps; /* False for what arises only in a battle. */
} sim_terrain_kind;
extern const sim_terrain_kind sim_terrain_kinds[SIM_TERRAIN_COUNT];

/* The kind with that symbol or name, in either letter case; -1 if there is none. */
int sim_terrain_by_symbol(char symbol);
int sim_terrain_by_name(const char *name);

enum { SIM_ANCHORS = 12, SIM_WAYPOINTS = 4, SIM_POST_SETS = 2, SIM_POSTS = 3 };

typedef struct {
    sim_point anchors[SIM_ANCHORS];            /* The army's nth group deploys at the nth. */
    sim_point waypoints[SIM_WAYPOINTS];        /* Where the group AI attacks. */
    sim_point posts[SIM_POST_SETS][SIM_POSTS]; /* Where the group AI waits. */
} sim_map_side;

typedef struct {
    uint8_t terrain[SIM_CELL_COUNT]; /* sim_terrain, in row order. */
    sim_map_side sides[SIM_SIDE_COUNT];
} sim_map;

/* Derives every point of both sides from one marker each, as the game does for a user map. */
void sim_map_set_markers(sim_map *map, sim_point attacker, sim_point defender);

/* Open ground, with the markers of the game's blank map. */
void sim_map_blank(sim_map *map);
extern const sim_point sim_blank_markers[SIM_SIDE_COUNT];
