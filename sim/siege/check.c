/* What a castle must have for the rules of a siege to work on it. */
#include "sim/siege/castle.h"

enum { RAM_REACH = 2, ENGINE_ROOM_RADIUS = 2 };

typedef struct {
    sim_map map; /* As a player sees it. */
    uint8_t surfaces[SIM_CELL_COUNT];
} survey;

/* Off the field, everything is rock. */
static int terrain_at(const survey *s, sim_point cell)
{
    return sim_on_field(cell) ? s->map.terrain[sim_cell_index(cell)] : SIM_ROCKS;
}

static int surface_at(const survey *s, sim_point cell)
{
    return sim_on_field(cell) ? s->surfaces[sim_cell_index(cell)] : SIM_SURFACE_NONE;
}

static bool is_entrance(const survey *s, sim_point cell)
{
    return terrain_at(s, cell) == SIM_GATE || sim_is_drawbridge(terrain_at(s, cell));
}

static bool walkable_once_filled(const survey *s, sim_point cell)
{
    return sim_terrain_kinds[terrain_at(s, cell)].walkable || terrain_at(s, cell) == SIM_MOAT;
}

static bool flag_can_be_reached(const survey *s, sim_point flag)
{
    bool seen[SIM_CELL_COUNT] = {0};
    sim_point queue[SIM_CELL_COUNT];
    int tail = 0;
    queue[tail++] = flag;
    for (int head = 0; head < tail; head++) {
        if (surface_at(s, queue[head]) == SIM_SURFACE_COURTYARD)
            return true;
        SIM_EACH_IN_SQUARE (queue[head], 1, next) {
            int kind = terrain_at(s, next);
            if (seen[sim_cell_index(next)] || !(sim_terrain_kinds[kind].walkable || kind == SIM_GATE) ||
                abs(sim_map_height(&s->map, next) - sim_map_height(&s->map, queue[head])) > 1)
                continue;
            seen[sim_cell_index(next)] = true;
            queue[tail++] = next;
        }
    }
    return false;
}

static const char *check_flag(const survey *s, sim_point *where)
{
    sim_point flag = *where = sim_map_find(&s->map, SIM_FLAG);
    if (!sim_on_field(flag))
        return "a castle needs a flag";
    for (int i = sim_cell_index(flag) + 1; i < SIM_CELL_COUNT; i++) {
        if (s->map.terrain[i] == SIM_FLAG) {
            *where = sim_cell_point(i);
            return "a castle has only one flag";
        }
    }
    if (!sim_inside_edge(flag) || !flag_can_be_reached(s, flag))
        return "no way leads from a courtyard to the flag, in steps of one level at most";
    return NULL;
}

static const char *check_wards(const survey *s, sim_point *where)
{
    bool way_in = false;
    *where = SIM_NOWHERE;
    for (int i = 0; i < SIM_CELL_COUNT; i++) {
        sim_point cell = sim_cell_point(i);
        if (s->surfaces[i] == SIM_SURFACE_COURTYARD && !sim_inside_edge(cell))
            return "a courtyard runs out to the edge of the map; close it with cells of height 2 or more, "
                   "gates or a moat";
        way_in |= is_entrance(s, cell) ||
                  (s->surfaces[i] == SIM_SURFACE_WALL && sim_map_height(&s->map, cell) < SIM_MAX_HEIGHT);
    }
    return way_in ? NULL : "the castle has no gate, no drawbridge and no wall that engines can take";
}

static sim_point past_entrance(const survey *s, sim_point cell, int direction)
{
    while (is_entrance(s, cell))
        cell = sim_neighbour(cell, direction);
    return cell;
}

static bool is_inside(const survey *s, sim_point cell)
{
    return sim_terrain_kinds[terrain_at(s, cell)].walkable && surface_at(s, cell) >= SIM_SURFACE_WALL;
}

static bool engine_fits(const survey *s, sim_point centre)
{
    if (!sim_inside_edge(centre))
        return false;
    SIM_EACH_IN_SQUARE (centre, 1, cell)
        if (!walkable_once_filled(s, cell) ||
            abs(sim_map_height(&s->map, cell) - sim_map_height(&s->map, centre)) > 1)
            return false;
    return true;
}

/* Checks the row of gate or drawbridge cells whose west end is `first`. */
static const char *check_entrance(const survey *s, sim_point first)
{
    bool faces_south = false;
    bool ram_reaches = terrain_at(s, first) == SIM_GATE; /* Soldiers can do without one. */
    for (sim_point cell = first; is_entrance(s, cell); cell.x++) {
        sim_point outside = past_entrance(s, cell, SIM_SOUTH);
        faces_south |= is_inside(s, past_entrance(s, cell, SIM_NORTH)) && walkable_once_filled(s, outside);
        ram_reaches |= engine_fits(s, sim_at(outside.x, outside.y + RAM_REACH - 1));
    }
    if (!faces_south)
        return "a gate or drawbridge must face south, with a courtyard behind it; an arch or a building "
               "makes "
               "a ward a courtyard";
    return ram_reaches ? NULL : "a ram needs 3 by 3 cells of level ground or moat in front of the drawbridge";
}

static const char *check_entrances(const survey *s, sim_point *where)
{
    for (int i = 0; i < SIM_CELL_COUNT; i++) {
        *where = sim_cell_point(i);
        if (!is_entrance(s, *where) || is_entrance(s, sim_neighbour(*where, SIM_WEST)))
            continue;
        const char *fault = check_entrance(s, *where);
        if (fault)
            return fault;
    }
    return NULL;
}

static const char *check_drawbridge(const survey *s, sim_point *where)
{
    sim_point first = *where = sim_map_find(&s->map, SIM_DRAWBRIDGE);
    if (!sim_on_field(first))
        return NULL;
    if (s->map.castle.level < SIM_LARGE_CASTLE)
        return "below level 3 a drawbridge cannot be lowered; make it a fixed one";
    if (!sim_on_field(sim_at(first.x + SIM_BRIDGE_WIDTH - 1, first.y + SIM_BRIDGE_LENGTH - 1)))
        return "the lowered drawbridge, 4 cells by 7, would leave the map";
    for (int x = first.x; x < first.x + SIM_BRIDGE_WIDTH; x++)
        if (sim_terrain_kinds[terrain_at(s, sim_at(x, first.y + SIM_BRIDGE_LENGTH))].walkable)
            return NULL;
    return "the lowered drawbridge, 4 cells by 7, would not reach the far bank";
}

static int count_set(const sim_point *points, int count)
{
    int set = 0;
    for (int i = 0; i < count; i++)
        set += sim_point_is_set(points[i]);
    return set;
}

static const char *check_points(const survey *s, sim_point *where)
{
    const sim_castle *castle = &s->map.castle;
    const sim_point *garrison = s->map.sides[SIM_DEFENDER].anchors;
    *where = SIM_NOWHERE;
    if (!sim_point_is_set(garrison[SIM_ANCHOR_BOWS]) || !sim_point_is_set(garrison[SIM_ANCHOR_FIRST_BOWS]) ||
        !sim_point_is_set(garrison[SIM_ANCHOR_FIGHTERS]) || !sim_point_is_set(garrison[SIM_ANCHOR_RESERVE]))
        return "the garrison needs its 1st, 2nd, 5th and 9th anchor";
    if (count_set(s->map.sides[SIM_ATTACKER].anchors, SIM_ANCHORS) < SIM_ANCHORS)
        return "the attacker needs all 12 anchors";
    for (int row = 0; row < SIM_WALL_POST_ROWS; row++)
        if (count_set(castle->wall_posts[row], SIM_WALL_POSTS) == 0)
            return "the garrison needs a melee post, a missile post and a reserve post";
    for (int row = 0; row < SIM_LANE_ROWS; row++)
        if (count_set(castle->lanes[row], SIM_LANES) < SIM_LANES)
            return "each of the four lanes needs its points to muster, shoot, approach and bombard";
    return sim_point_is_set(castle->before_gate) ? NULL : "the attacker needs a point before the gate";
}

static const char *check_engine_room(const survey *s, sim_point *where)
{
    for (int i = 0; i < SIM_ANCHORS; i++) {
        bool room = false;
        *where = s->map.sides[SIM_ATTACKER].anchors[i];
        SIM_EACH_IN_SQUARE (*where, ENGINE_ROOM_RADIUS, cell)
            room |= surface_at(s, cell) == SIM_SURFACE_FIELD && engine_fits(s, cell);
        if (!room)
            return "an attacker's anchor needs 3 by 3 open cells beside it, outside the castle and its moat";
    }
    return NULL;
}

const char *sim_castle_check(const sim_map *map, sim_point *where)
{
    static const char *(*const checks[])(const survey *, sim_point *) = {
        check_flag, check_wards, check_entrances, check_drawbridge, check_points, check_engine_room,
    };
    survey s = {.map = *map};
    sim_castle_survey(&s.map, s.surfaces);
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < sizeof checks / sizeof *checks; i++)
        fault = checks[i](&s, where);
    return fault;
}
