#include "sim/map.h"

#include <ctype.h>
#include <string.h>

#include "sim/siege/castle.h"

const sim_terrain_kind sim_terrain_kinds[SIM_TERRAIN_COUNT] = {
    [SIM_OPEN] = {"open", '.', .walkable = true, .in_maps = true},
    [SIM_CRAG] = {"crag", '^', .in_maps = true},
    [SIM_WATER] = {"water", '~', .in_maps = true},
    [SIM_ROCKS] = {"rocks", 'o', .in_maps = true},
    [SIM_WOODS] = {"woods", 't', .walkable = true, .in_maps = true},
    [SIM_BRIDGE] = {"bridge", 'b', .walkable = true, .in_maps = true},
    [SIM_PARAPET] = {"parapet", '|', .in_maps = true},
    [SIM_HEDGE] = {"hedge", 'h', .in_maps = true},
    [SIM_SCRUB] = {"scrub", 's', .in_maps = true},
    [SIM_KINDLING] = {"kindling", '\'', .walkable = true},
    [SIM_BURNING] = {"burning", '*', .walkable = true},
    [SIM_MOAT] = {"moat", 'm', .in_maps = true},
    [SIM_BATTLEMENT] = {"battlement", 'x', .in_maps = true},
    [SIM_GATE] = {"gate", 'g', .in_maps = true},
    [SIM_DRAWBRIDGE] = {"drawbridge", 'd', .in_maps = true},
    [SIM_FIXED_DRAWBRIDGE] = {"fixed_drawbridge", 'e', .in_maps = true},
    [SIM_TIMBER] = {"timber", '=', .in_maps = true},
    [SIM_FLAG] = {"flag", 'f', .in_maps = true},
    [SIM_ARCH] = {"arch", 'a', .walkable = true, .in_maps = true},
    [SIM_COURTYARD] = {"courtyard", ',', .walkable = true},
    [SIM_WALL] = {"wall", '+', .walkable = true},
    [SIM_KEEP] = {"keep", 'k', .walkable = true},
    [SIM_LOWERED_DRAWBRIDGE] = {"lowered_drawbridge", '_', .walkable = true},
    [SIM_FILLED_MOAT] = {"filled_moat", ':', .walkable = true},
    [SIM_RUBBLE] = {"rubble", '%', .walkable = true},
    [SIM_RAMP] = {"ramp", 'r', .walkable = true},
    [SIM_RAMP_SIDE] = {"ramp_side", '!', .walkable = false},
};

const sim_point sim_blank_markers[SIM_SIDE_COUNT] = {[SIM_ATTACKER] = {40, 60}, [SIM_DEFENDER] = {40, 20}};

int sim_terrain_by_symbol(char symbol)
{
    for (int kind = 0; kind < SIM_TERRAIN_COUNT; kind++)
        if (sim_terrain_kinds[kind].symbol == tolower((unsigned char)symbol))
            return kind;
    return -1;
}

void sim_map_set_height(sim_map *map, sim_point cell, int height)
{
    int index = sim_cell_index(cell);
    int shift = index % 2 * 4;
    map->heights[index / 2] = (uint8_t)((map->heights[index / 2] & ~(0xf << shift)) | height << shift);
}

const char *sim_map_check(const sim_map *map, sim_point *where)
{
    for (int i = 0; i < SIM_CELL_COUNT; i++) {
        *where = sim_cell_point(i);
        int kind = map->terrain[i];
        int height = sim_map_height(map, *where);
        if (kind >= SIM_TERRAIN_COUNT || !sim_terrain_kinds[kind].in_maps || height > SIM_MAX_HEIGHT)
            return "a map cannot hold this terrain or height";
        if (!map->castle.present && (kind >= SIM_MOAT || height > 0))
            return "only a siege can have heights and the parts of a castle";
    }
    *where = SIM_NOWHERE;
    return map->castle.present ? sim_castle_check(map, where) : NULL;
}

static void set_side(sim_map_side *side, sim_point own, sim_point enemy)
{
    static const sim_point offsets[SIM_ANCHORS] = {{0, 0},  {-5, 0}, {5, 0}, {0, -3}, {0, 3},  {-5, -3},
                                                   {-5, 3}, {5, -3}, {5, 3}, {0, 6},  {0, -6}, {-10, -6}};
    for (int i = 0; i < SIM_ANCHORS; i++)
        side->anchors[i] = sim_at(sim_clamp(own.x + offsets[i].x, 1, SIM_FIELD_SIZE - 2),
                                  sim_clamp(own.y + offsets[i].y, 1, SIM_FIELD_SIZE - 2));
    for (int i = 0; i < SIM_WAYPOINTS; i++)
        side->waypoints[i] = enemy;
    for (int set = 0; set < SIM_POST_SETS; set++)
        for (int i = 0; i < SIM_POSTS; i++)
            side->posts[set][i] = own;
}

void sim_map_set_markers(sim_map *map, sim_point attacker, sim_point defender)
{
    set_side(&map->sides[SIM_ATTACKER], attacker, defender);
    set_side(&map->sides[SIM_DEFENDER], defender, attacker);
}

void sim_map_blank(sim_map *map)
{
    memset(map, 0, sizeof *map);
    sim_map_set_markers(map, sim_blank_markers[SIM_ATTACKER], sim_blank_markers[SIM_DEFENDER]);
}
