/* Getting a squad from one place to another. */
#include <string.h>

#include "sim/commander/mind.h"

enum {
    SHORTEST_LEG = 6,
    HURRIED_LEG = 20, /* The game never gives up on a way of this length. */

    SAFE_DISTANCE = 20,
};

sim_flood *sim_flood_for(sim_commander *commander, const sim_squad *squad, bool round_figures)
{
    sim_flood *flood = &commander->flood;
    sim_flood_start(flood, &commander->ground, squad->at);
    for (int slot = 1; round_figures && slot <= SIM_MAX_FIGURES; slot++) {
        const sim_view_figure *figure = sim_seen(commander, slot);
        bool in_the_way = figure->side != commander->side || figure->activity == SIM_FIGHTING ||
                          (!sim_is_moving(figure) && !memchr(squad->members, slot, squad->count));
        if (!sim_view_is_living(figure) || !(in_the_way || sim_is_engine(figure->type)))
            continue;
        for (sim_scan scan = sim_scan_start(sim_cell_of(figure), sim_is_engine(figure->type));
             sim_scan_next(&scan);)
            flood->closed[sim_cell_index(scan.at)] = true;
    }
    return flood;
}

sim_intent sim_follow_flood(const sim_commander *commander, sim_point to)
{
    return (sim_intent){
        SIM_GO, .to = sim_flood_leg(&commander->flood, to, commander->hurried ? HURRIED_LEG : SHORTEST_LEG)};
}

static sim_point nearest_reached(const sim_flood *flood, sim_point to)
{
    sim_point best = flood->origin;
    for (int i = 0; i < flood->count; i++) {
        sim_point cell = sim_cell_point(flood->reached[i]);
        if (sim_block_distance(cell, to) < sim_block_distance(best, to))
            best = cell;
    }
    return best;
}

sim_intent sim_march(sim_commander *commander, const sim_squad *squad, sim_point to)
{
    if (squad->events & SIM_EVENT_BLOCKED && sim_thinks_of(commander, SIM_IDEA_DETOURS)) {
        sim_flood *round = sim_flood_for(commander, squad, true);
        if (sim_flood_reach(round, to))
            return sim_follow_flood(commander, to);
    }
    sim_flood *flood = sim_flood_for(commander, squad, false);
    return sim_follow_flood(commander, sim_flood_reach(flood, to) ? to : nearest_reached(flood, to));
}

sim_intent sim_mill_about(sim_commander *commander, const sim_squad *squad)
{
    sim_flood *flood = sim_flood_for(commander, squad, true);
    sim_flood_spread(flood, SHORTEST_LEG);
    int cell = flood->reached[sim_roll(&commander->dice, 0, flood->count - 1)];
    return (sim_intent){SIM_GO, .to = sim_cell_point(cell)};
}

static int safety(const sim_commander *commander, sim_point cell)
{
    const sim_nearby *enemies = &commander->enemies;
    int nearest = SAFE_DISTANCE;
    for (int i = 0; i < enemies->count; i++)
        nearest = sim_min(nearest, sim_distance(cell, enemies->cells[i]) +
                                       sim_block_distance(cell, enemies->cells[i]) / 4);
    return nearest;
}

sim_intent sim_withdraw(sim_commander *commander, const sim_squad *squad, int steps)
{
    sim_flood *flood = sim_flood_for(commander, squad, true);
    sim_flood_spread(flood, steps);
    sim_point best = squad->at;
    int most = -1;
    for (int i = 0; i < flood->count; i++) {
        sim_point cell = sim_cell_point(flood->reached[i]);
        if (flood->closed[flood->reached[i]] || !sim_inside_edge(cell) ||
            sim_ground_is_alight(&commander->ground, cell))
            continue;
        int score = safety(commander, cell);
        if (score > most) {
            most = score;
            best = cell;
        }
    }
    return (sim_intent){SIM_GO, .to = best, .break_off = true};
}
