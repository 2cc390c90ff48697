#include "sim/map.h"

#include <ctype.h>
#include <string.h>

#include "sim/names.h"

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
};

const sim_point sim_blank_markers[SIM_SIDE_COUNT] = {[SIM_ATTACKER] = {40, 60}, [SIM_DEFENDER] = {40, 20}};

int sim_terrain_by_symbol(char symbol)
{
    for (int kind = 0; kind < SIM_TERRAIN_COUNT; kind++)
        if (sim_terrain_kinds[kind].symbol == tolower((unsigned char)symbol))
            return kind;
    return -1;
}

int sim_terrain_by_name(const char *name)
{
    for (int kind = 0; kind < SIM_TERRAIN_COUNT; kind++)
        if (sim_name_matches(sim_terrain_kinds[kind].name, name))
            return kind;
    return -1;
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
