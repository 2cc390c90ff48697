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
