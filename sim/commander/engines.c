/* Driving rams, towers and catapults. The game finds no path for them, so each goes leg by leg. */
#include <string.h>

#include "sim/commander/mind.h"
#include "sim/siege/castle.h"

enum {
    MOAT_CELL_TOLL = 8,
    ENGINE_TOLL = 12,
    FOOTPRINTS_TOUCH = 2, /* Two engines this close overlap. */
    DOCKING_HEIGHT = 2,
    BERTH = 4, /* Between a tower and a gate or another tower. */
    FIRING_CONE = 3,
    NEAREST_FIRING = 14,
    OUT_OF_THE_WAY = 5,
};

static int terrain_at(const sim_commander *commander, sim_point cell)
{
    return sim_on_field(cell) ? commander->ground.terrain[sim_cell_index(cell)] : SIM_CRAG;
}

static int height_at(const sim_commander *commander, sim_point cell)
{
    return sim_on_field(cell) ? commander->ground.heights[sim_cell_index(cell)] : 0;
}

static bool is_entrance(int terrain)
{
    return terrain == SIM_GATE || sim_is_drawbridge(terrain);
}

/* An engine covers three cells by three, and keeps to level ground. */
static void price_ground(sim_commander *commander, const sim_squad *engine)
{
    enum { BARRED = 1000 };
    sim_route *route = &commander->route;
    memset(route->toll, SIM_IMPASSABLE, sizeof route->toll);
    memset(route->heights, 0, sizeof route->heights);
    memset(route->goal, 0, sizeof route->goal);
    int16_t tolls[SIM_CELL_COUNT];
    for (int i = 0; i < SIM_CELL_COUNT; i++) {
        int terrain = commander->ground.terrain[i];
        bool level = sim_terrain_kinds[terrain].walkable && commander->ground.heights[i] == 0;
        tolls[i] = (int16_t)(terrain == SIM_MOAT && engine->type != SIM_CATAPULT ? MOAT_CELL_TOLL
                             : level                                             ? 0
                                                                                 : BARRED);
    }
    for (int y = 1; y < SIM_FIELD_SIZE - 1; y++) {
        for (int i = y * SIM_FIELD_SIZE + 1; i < (y + 1) * SIM_FIELD_SIZE - 1; i++) {
            int toll = SIM_PLAIN_TOLL;
            for (int row = i - SIM_FIELD_SIZE; row <= i + SIM_FIELD_SIZE; row += SIM_FIELD_SIZE)
                toll += tolls[row - 1] + tolls[row] + tolls[row + 1];
            route->toll[i] = (uint8_t)(toll < BARRED ? toll : SIM_IMPASSABLE);
        }
    }
    for (int slot = 1; slot <= SIM_MAX_FIGURES; slot++) {
        const sim_view_figure *other = sim_seen(commander, slot);
        if (!sim_view_is_living(other) || !sim_is_engine(other->type) || slot == engine->members[0])
            continue;
        for (sim_scan scan = sim_scan_start(sim_cell_of(other), FOOTPRINTS_TOUCH); sim_scan_next(&scan);) {
            uint8_t *toll = &route->toll[sim_cell_index(scan.at)];
            *toll = *toll == SIM_PLAIN_TOLL ? ENGINE_TOLL : *toll;
        }
    }
}

static sim_point ahead(sim_point cell, int direction, int cells)
{
    for (int i = 0; i < cells; i++)
        cell = sim_neighbour(cell, direction);
    return cell;
}

static bool is_near(const sim_commander *commander, sim_point cell, int radius, bool (*wanted)(int terrain))
{
    for (sim_scan scan = sim_scan_start(cell, radius); sim_scan_next(&scan);)
        if (wanted(terrain_at(commander, scan.at)))
            return true;
    return false;
}

static bool can_batter(const sim_commander *commander, sim_point at, int direction)
{
    sim_point gate = ahead(at, direction, 2);
    return is_entrance(terrain_at(commander, gate)) && terrain_at(commander, at) != SIM_COURTYARD &&
           is_entrance(terrain_at(commander, sim_neighbour(gate, sim_turn(direction, 2)))) &&
           is_entrance(terrain_at(commander, sim_neighbour(gate, sim_turn(direction, -2))));
}

static bool can_dock(const sim_commander *commander, sim_point at, int direction)
{
    sim_point walk = ahead(at, direction, 3);
    return height_at(commander, ahead(at, direction, 2)) == DOCKING_HEIGHT &&
           terrain_at(commander, ahead(at, direction, 2)) != SIM_TIMBER &&
           terrain_at(commander, walk) == SIM_WALL && height_at(commander, walk) == DOCKING_HEIGHT &&
           !is_near(commander, at, BERTH, is_entrance);
}

/* The direction in which a ram or a tower at `at` would find work, or SIM_NO_DIRECTION. */
static int work_direction(const sim_commander *commander, int type, sim_point at)
{
    for (int direction = SIM_NORTH; direction < SIM_DIRECTION_COUNT; direction += 2)
        if ((type == SIM_RAM ? can_batter : can_dock)(commander, at, direction))
            return direction;
    return SIM_NO_DIRECTION;
}

static bool is_taken(sim_commander *commander, const sim_squad *engine, sim_point at)
{
    SIM_EACH_SQUAD (commander, other)
        if (other != engine && other->count && sim_is_engine(other->type) &&
            sim_point_is_set(other->job.site) && sim_distance(other->job.site, at) <= BERTH)
            return true;
    sim_point breach = commander->works.breach;
    return engine->type == SIM_SIEGE_TOWER && sim_point_is_set(breach) && abs(breach.x - at.x) <= 2 &&
           at.y > breach.y;
}

static sim_intent go(sim_point to)
{
    return (sim_intent){SIM_GO, .to = to, .exact = true};
}

static bool is_moat(int terrain)
{
    return terrain == SIM_MOAT;
}

static bool is_courtyard(int terrain)
{
    return terrain == SIM_COURTYARD;
}

/* A ram that has done its work stands in the gateway. */
static sim_intent clear_the_way(sim_commander *commander, const sim_squad *ram)
{
    sim_route *route = &commander->route;
    if (!is_near(commander, ram->at, FOOTPRINTS_TOUCH, is_courtyard))
        return (sim_intent){.verb = SIM_CARRY_ON};
    for (int i = 0; i < SIM_CELL_COUNT; i++) {
        sim_point cell = sim_cell_point(i);
        route->goal[i] = route->toll[i] == SIM_PLAIN_TOLL && cell.y >= ram->at.y &&
                         abs(cell.x - ram->at.x) >= OUT_OF_THE_WAY;
    }
    return sim_route_find(route, ram->at) ? go(route->cells[route->length - 1])
                                          : (sim_intent){.verb = SIM_CARRY_ON};
}

static sim_intent lead_to_wall(sim_commander *commander, sim_squad *engine)
{
    sim_route *route = &commander->route;
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        route->goal[i] = route->toll[i] != SIM_IMPASSABLE &&
                         work_direction(commander, engine->type, sim_cell_point(i)) != SIM_NO_DIRECTION &&
                         !is_taken(commander, engine, sim_cell_point(i));
    engine->job.site = engine->crossing = sim_at(0, 0);
    if (!sim_route_find(route, engine->at))
        return engine->type == SIM_RAM ? clear_the_way(commander, engine)
                                       : (sim_intent){.verb = SIM_CARRY_ON};

    sim_point end = route->cells[route->length - 1];
    engine->job.site = end;
    for (int i = 0; i < route->length; i++) {
        if (is_near(commander, route->cells[i], 1, is_moat)) {
            engine->crossing = route->cells[i];
            return (sim_intent){.verb = SIM_CARRY_ON};
        }
    }
    int direction = work_direction(commander, engine->type, end);
    sim_point leg = sim_route_leg(route);
    bool lined_up = sim_same_point(leg, end) && (route->length == 1 || sim_aim(engine->at, end) == direction);
    return go(lined_up ? sim_neighbour(end, direction) : leg);
}

static sim_intent lead_catapult(sim_commander *commander, const sim_squad *catapult)
{
    sim_route *route = &commander->route;
    sim_point aim = commander->works.breach;
    if (!sim_point_is_set(aim))
        return (sim_intent){.verb = SIM_CARRY_ON};
    for (int dy = NEAREST_FIRING; dy <= sim_type_range(SIM_CATAPULT); dy++) {
        for (int dx = -FIRING_CONE; dx <= FIRING_CONE; dx++) {
            sim_point stand = sim_at(aim.x + dx, aim.y + dy);
            if (sim_inside_edge(stand))
                route->goal[sim_cell_index(stand)] = route->toll[sim_cell_index(stand)] == SIM_PLAIN_TOLL;
        }
    }
    return go(sim_route_find(route, catapult->at) && route->length > 1 ? sim_route_leg(route) : aim);
}

sim_intent sim_lead_engine(sim_commander *commander, sim_squad *engine)
{
    const sim_view_figure *figure = sim_seen(commander, engine->members[0]);
    bool on_course = figure->activity == SIM_MARCHING && !(engine->events & SIM_EVENT_BLOCKED);
    bool working = figure->activity == SIM_WORKING;
    bool on_target = working && sim_same_point(engine->intent.to, commander->works.breach);
    if ((working && engine->type == SIM_RAM) ||
        ((on_course || on_target) && sim_order_is_recent(commander, engine)))
        return (sim_intent){.verb = SIM_CARRY_ON};
    price_ground(commander, engine);
    return engine->type == SIM_CATAPULT ? lead_catapult(commander, engine) : lead_to_wall(commander, engine);
}
