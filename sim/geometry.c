#include "sim/geometry.h"

int sim_aim(sim_point from, sim_point to)
{
    int dx = abs(to.x - from.x);
    int dy = abs(to.y - from.y);
    if (dx == 0 && dy == 0)
        return SIM_NORTH;
    if (3 * dy <= dx)
        to.y = from.y;
    else if (3 * dx <= dy)
        to.x = from.x;
    return sim_heading(from, to);
}

sim_scan sim_scan_start(sim_point centre, int max_radius)
{
    return (sim_scan){.centre = centre, .at = centre, .radius = -1, .max_radius = max_radius};
}

static void advance_on_ring(sim_scan *scan)
{
    int dx = scan->at.x - scan->centre.x;
    int dy = scan->at.y - scan->centre.y;
    if (dx < scan->radius) {
        dx = abs(dy) == scan->radius ? dx + 1 : scan->radius;
    } else if (dy < scan->radius) {
        dx = -scan->radius;
        dy++;
    } else {
        scan->radius++;
        dx = dy = -scan->radius;
    }
    scan->at = sim_at(scan->centre.x + dx, scan->centre.y + dy);
}

bool sim_scan_next(sim_scan *scan)
{
    do
        advance_on_ring(scan);
    while (scan->radius <= scan->max_radius && !sim_on_field(scan->at));
    return scan->radius <= scan->max_radius;
}
