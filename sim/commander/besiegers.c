/* What the attacker's soldiers do in a siege: work, wait out of bowshot, or storm. */
#include "sim/commander/mind.h"

enum {
    INTERRUPTING_STEPS = 3,
    WORKING_DISTANCE = 3,
    SHELTER_STEPS = 14,
    ENGINE_BERTH = 3,
    SAFETY_MARGIN = 2,
};

static bool is_in_engines_way(sim_commander *commander, sim_point cell)
{
    SIM_EACH_SQUAD (commander, engine) {
        if (!engine->count || !sim_is_engine(engine->type))
            continue;
        sim_point at = engine->at;
        bool moving = sim_seen(commander, engine->members[0])->activity == SIM_MARCHING;
        for (; moving && sim_distance(at, cell) >= ENGINE_BERTH && !sim_same_point(at, engine->intent.to);)
            at = sim_neighbour(at, sim_heading(at, engine->intent.to));
        if (sim_distance(at, cell) < ENGINE_BERTH + moving)
            return true;
    }
    return false;
}

static bool is_under_fire(const sim_commander *commander, sim_point cell)
{
    for (int i = 0; i < commander->enemies.count; i++) {
        int type = sim_seen(commander, commander->enemies.slots[i])->type;
        if (sim_type_shoots(type) &&
            sim_distance(cell, commander->enemies.cells[i]) <= sim_type_range(type) + SAFETY_MARGIN &&
            sim_ground_clear_shot(&commander->ground, commander->enemies.cells[i], cell))
            return true;
    }
    return false;
}

static sim_intent take_shelter(sim_commander *commander, const sim_squad *squad)
{
    sim_flood *flood = sim_flood_for(commander, squad, true);
    for (int i = 0; i < flood->count; i++) {
        sim_point cell = sim_cell_point(flood->reached[i]);
        if (sim_flood_steps(flood, cell) > SHELTER_STEPS)
            break;
        if (sim_inside_edge(cell) && (i == 0 || !flood->closed[flood->reached[i]]) &&
            !is_under_fire(commander, cell) && !is_in_engines_way(commander, cell)) {
            sim_intent intent = sim_follow_flood(commander, cell);
            intent.exact = i > 0 && !commander->hurried;
            return intent;
        }
        sim_flood_spread(flood, sim_flood_steps(flood, cell) + 1);
    }
    return (sim_intent){.verb = SIM_CARRY_ON};
}

/* Sent from afar, diggers would start on whichever part of the moat they met first, and hackers would
 * give up a way that ends on a gate. */
static sim_intent do_job(sim_commander *commander, const sim_squad *squad)
{
    const sim_job *job = &squad->job;
    sim_flood *flood = sim_flood_for(commander, squad, false);
    if (!sim_flood_reach(flood, job->footing))
        return (sim_intent){.verb = SIM_CARRY_ON};
    int facing = sim_heading(job->footing, job->site);
    bool lined_up = commander->ground.terrain[sim_cell_index(job->site)] == SIM_MOAT &&
                    sim_aim(squad->at, job->site) == facing &&
                    sim_same_point(sim_flood_leg(flood, job->footing, 0), job->footing);
    if (sim_flood_steps(flood, job->footing) > WORKING_DISTANCE && !lined_up)
        return sim_follow_flood(commander, job->footing);
    return (sim_intent){SIM_GO, .to = job->site, .exact = true};
}

static sim_nearby enemies_on_held_ground(const sim_commander *commander, sim_point around, int range)
{
    sim_nearby found = {0};
    for (int i = 0; i < commander->enemies.count; i++) {
        sim_point cell = commander->enemies.cells[i];
        if (commander->works.held[sim_cell_index(cell)] && sim_distance(cell, around) <= range &&
            sim_is_soldier(sim_seen(commander, commander->enemies.slots[i])->type))
            sim_nearby_add(&found, commander->enemies.slots[i], cell);
    }
    return found;
}

static sim_intent make_for_flag(sim_commander *commander, const sim_squad *squad)
{
    sim_flood *flood = sim_flood_for(commander, squad, true);
    if (!sim_flood_reach(flood, commander->flag))
        return (sim_intent){.verb = SIM_CARRY_ON};
    sim_intent intent = sim_follow_flood(commander, commander->flag);
    intent.exact = true;
    return intent;
}

static sim_intent lead_stormers(sim_commander *commander, const sim_squad *squad)
{
    bool open = commander->works.held[sim_cell_index(commander->flag)];
    bool at_flag = sim_distance(squad->at, commander->flag) <= sim_commander_weights.flag_rush;
    sim_nearby near =
        enemies_on_held_ground(commander, squad->at, at_flag ? 0 : sim_commander_weights.storm_reach);
    sim_nearby all = enemies_on_held_ground(commander, squad->at, SIM_FIELD_SIZE);
    sim_intent intent = {.verb = SIM_CARRY_ON};
    if (open && !near.count)
        intent = make_for_flag(commander, squad);
    if (intent.verb == SIM_CARRY_ON && all.count)
        intent = sim_engage(commander, squad, &all);
    if (intent.verb == SIM_CARRY_ON)
        intent = open ? sim_march(commander, squad, commander->flag) : take_shelter(commander, squad);
    return intent;
}

/* Bows that duel with the walls alone get the worst of it, so they wait for others to draw the fire. */
static bool is_time_to_shoot(sim_commander *commander)
{
    SIM_EACH_SQUAD (commander, squad)
        if (squad->count && sim_type_fights(squad->type) &&
            sim_nearby_nearest(&commander->enemies, squad->at, sim_commander_weights.cover_from))
            return true;
    return !sim_has_fighters(commander) || commander->now - commander->quiet_since >= SIM_STALL_TICKS;
}

bool sim_has_fighters(sim_commander *commander)
{
    SIM_EACH_SQUAD (commander, squad)
        if (squad->count && sim_type_fights(squad->type))
            return true;
    return false;
}

sim_intent sim_lead_besiegers(sim_commander *commander, const sim_squad *squad)
{
    if (sim_point_is_set(squad->job.site) &&
        !enemies_on_held_ground(commander, squad->at, INTERRUPTING_STEPS).count)
        return do_job(commander, squad);
    bool open = commander->works.held[sim_cell_index(commander->flag)];
    if (sim_type_fights(squad->type) || (open && !sim_has_fighters(commander)))
        return lead_stormers(commander, squad);
    if (open || is_time_to_shoot(commander) ||
        enemies_on_held_ground(commander, squad->at, sim_type_range(squad->type)).count)
        return sim_lead_shooters(commander, squad);
    return take_shelter(commander, squad);
}
