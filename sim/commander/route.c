#include "sim/commander/route.h"

#include <string.h>

enum { UNSEEN = UINT16_MAX };

static void trace(sim_route *route, const uint16_t came_from[SIM_CELL_COUNT], int goal)
{
    route->length = 1;
    for (int cell = goal; came_from[cell] != cell; cell = came_from[cell])
        route->length++;
    for (int cell = goal, i = route->length - 1; i >= 0; cell = came_from[cell], i--)
        route->cells[i] = sim_cell_point(cell);
}

/* Breadth first, but a cell goes round the queue once for each unit of its toll. */
bool sim_route_find(sim_route *route, sim_point start)
{
    enum { RING = 8192 }; /* Room for every cell, none of which is in the queue twice. */
    struct {
        uint16_t cell, rounds;
    } queue[RING];
    uint16_t came_from[SIM_CELL_COUNT];
    memset(came_from, 0xff, sizeof came_from);
    unsigned tail = 1;
    queue[0].cell = (uint16_t)sim_cell_index(start);
    queue[0].rounds = 1;
    came_from[queue[0].cell] = queue[0].cell;
    for (unsigned head = 0; head < tail; head++) {
        int cell = queue[head % RING].cell;
        if (--queue[head % RING].rounds) {
            queue[tail++ % RING] = queue[head % RING];
            continue;
        }
        if (route->goal[cell]) {
            trace(route, came_from, cell);
            return true;
        }
        for (int direction = SIM_NORTH; direction < SIM_DIRECTION_COUNT; direction += 2) {
            sim_point point = sim_neighbour(sim_cell_point(cell), direction);
            int next = sim_cell_index(point);
            if (!sim_inside_edge(point) || came_from[next] != UNSEEN || route->toll[next] == SIM_IMPASSABLE ||
                abs(route->heights[next] - route->heights[cell]) > 1)
                continue;
            came_from[next] = (uint16_t)cell;
            queue[tail % RING].cell = (uint16_t)next;
            queue[tail++ % RING].rounds = route->toll[next];
        }
    }
    route->length = 0;
    return false;
}

static bool is_plain_walk(const sim_route *route, sim_point from, sim_point to)
{
    while (!sim_same_point(from, to)) {
        from = sim_neighbour(from, sim_heading(from, to));
        if (route->toll[sim_cell_index(from)] != SIM_PLAIN_TOLL)
            return false;
    }
    return true;
}

sim_point sim_route_leg(const sim_route *route)
{
    int end = route->length - 1;
    while (end > 1 && !is_plain_walk(route, route->cells[0], route->cells[end]))
        end--;
    return route->cells[end];
}
