/* The game's open fields: those that its map editor makes, and its own. */
#include <string.h>

#include "sim/content/game_layers.h"

enum {
    LAND = 0x00,
    CRAG = 0x02,
    WATER = 0x09,
    WOODS = 0x0a,
    BRIDGE_HEAD = 0x10,
    BRIDGE_SPAN = 0x12,
    BRIDGE_FOOT = 0x14,
    STAKES = 0x15,
    ROCKS = 0x20,
    SCRUB = 0x50,
    BRIDGE_WIDTH = 4,
};

static const uint8_t terrain_by_byte[UINT8_MAX + 1] = {
    [CRAG] = SIM_CRAG,    [WATER] = SIM_WATER, [WOODS] = SIM_WOODS,
    [STAKES] = SIM_HEDGE, [ROCKS] = SIM_ROCKS, [SCRUB] = SIM_SCRUB,
};

/* Lays the piece of bridge whose north-west cell is `first`, and uses up its bytes. */
static void lay_bridge(sim_layer *layer, sim_point first, int piece, sim_map *map)
{
    int rows = piece == BRIDGE_SPAN ? 1 : 2;
    int railed_row = piece == BRIDGE_HEAD ? 1 : 0;
    for (int i = 0; i < rows * BRIDGE_WIDTH; i++) {
        int dx = i % BRIDGE_WIDTH;
        int dy = i / BRIDGE_WIDTH;
        sim_point cell = sim_at(first.x + dx, first.y + dy);
        if (!sim_on_field(cell))
            continue;
        sim_layer_put(layer, cell, LAND);
        uint8_t *terrain = &map->terrain[sim_cell_index(cell)];
        if (dy == railed_row && (dx == 0 || dx == BRIDGE_WIDTH - 1) && sim_terrain_kinds[*terrain].walkable)
            *terrain = SIM_PARAPET;
        else if (*terrain == SIM_OPEN)
            *terrain = SIM_BRIDGE;
    }
}

static void read_ground(sim_layer *layer, sim_map *map)
{
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        map->terrain[i] = terrain_by_byte[layer->bytes[i]];
    for (int i = 0; i < SIM_CELL_COUNT; i++) {
        int byte = layer->bytes[i];
        if (byte == BRIDGE_HEAD || byte == BRIDGE_SPAN || byte == BRIDGE_FOOT)
            lay_bridge(layer, sim_cell_point(i), byte, map);
    }
}

static bool both_found(const bool found[SIM_SIDE_COUNT], sim_mapfile_error *error)
{
    for (int side = 0; side < SIM_SIDE_COUNT; side++)
        if (!found[side])
            return sim_mapfile_fail(error, "the map has no marker for the %s", sim_side_names[side]);
    return true;
}

bool sim_game_read_user_field(const sim_layer *layer, sim_map *map, sim_mapfile_error *error)
{
    sim_layer copy = *layer;
    sim_point markers[SIM_SIDE_COUNT] = {0};
    bool found[SIM_SIDE_COUNT] = {0};
    for (int i = 0; i < SIM_CELL_COUNT; i++) {
        sim_point cell = sim_cell_point(i);
        sim_side side = sim_layer_marker_side(copy.bytes[i]);
        if (side != SIM_NO_SIDE) {
            markers[side] = cell;
            found[side] = true;
        }
        /* The editor writes both ends of a bridge alike. */
        for (int dy = 1; copy.bytes[i] == BRIDGE_SPAN && dy <= 2; dy++)
            if (sim_layer_get(&copy, cell, 0, dy) == BRIDGE_HEAD)
                sim_layer_put(&copy, sim_at(cell.x, cell.y + dy), BRIDGE_FOOT);
    }
    memset(map, 0, sizeof *map);
    read_ground(&copy, map);
    sim_map_set_markers(map, markers[SIM_ATTACKER], markers[SIM_DEFENDER]);
    return both_found(found, error);
}

/* The game's own fields have several bytes for one thing. */
static uint8_t plain_byte(uint8_t byte)
{
    static const struct {
        uint8_t first, last, plain;
    } aliases[] = {{0x0b, 0x0b, WATER}, {0x0c, 0x0c, WOODS}, {0x0d, 0x0d, STAKES},
                   {0x1e, 0x1e, 0x0f},  {0x20, 0x3f, ROCKS}, {0x50, 0x5f, SCRUB}};
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
        if (byte >= aliases[i].first && byte <= aliases[i].last)
            return aliases[i].plain;
    return byte;
}

enum {
    WAYPOINT = 0x07,
    POST = 0x08,
    FIRST_POST = 0x41,
    LAST_POST = 0x42,
    ANCHOR_WIDTH = 6,
    MARKER_WIDTH = 4
};

/* The point that a marker gives, or NULL if the bytes at `at` are no marker. */
static sim_point *marked_point(const sim_layer *layer, sim_point at, sim_map_side *side)
{
    int kind = sim_layer_get(layer, at, 0, 1);
    if (kind == sim_layer_get(layer, at, 0, 0))
        return &side->anchors[sim_layer_anchor(layer, at)];
    if (kind == WAYPOINT) {
        int index = 1;
        while (index < SIM_WAYPOINTS && sim_layer_get(layer, at, index, 1) != POST)
            index++;
        return &side->waypoints[index % SIM_WAYPOINTS];
    }
    int which = sim_layer_get(layer, at, 1, 0);
    int set = sim_layer_get(layer, at, 1, 1) == WAYPOINT;
    return kind == POST ? &side->posts[set][which == FIRST_POST ? 0 : which == LAST_POST ? 2 : 1] : NULL;
}

static void clear_marker(sim_layer *layer, sim_point at, int width)
{
    for (int i = 0; i < 2 * width; i++) {
        int byte = sim_layer_get(layer, at, i % width, i / width);
        if (byte != ROCKS && byte != SCRUB)
            sim_layer_put(layer, sim_at(at.x + i % width, at.y + i / width), LAND);
    }
}

bool sim_game_read_field(const sim_layer *layer, sim_map *map, sim_mapfile_error *error)
{
    sim_layer copy;
    bool found[SIM_SIDE_COUNT] = {0};
    memset(map, 0, sizeof *map);
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        copy.bytes[i] = plain_byte(layer->bytes[i]);
    for (int i = 0; i < SIM_CELL_COUNT; i++) {
        sim_point at = sim_cell_point(i);
        sim_side side = sim_layer_marker_side(copy.bytes[i]);
        sim_point *point = side == SIM_NO_SIDE ? NULL : marked_point(&copy, at, &map->sides[side]);
        if (!point)
            continue;
        if (!sim_layer_point(at, 2, 0, point, error))
            return false;
        bool is_anchor = sim_layer_get(&copy, at, 0, 1) == copy.bytes[i];
        found[side] |= is_anchor;
        clear_marker(&copy, at, is_anchor ? ANCHOR_WIDTH : MARKER_WIDTH);
    }
    read_ground(&copy, map);
    return both_found(found, error);
}
