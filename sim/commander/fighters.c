/* Whom a squad of hand-to-hand troops goes for, and by which way. */
#include "sim/commander/mind.h"

enum {
    TENTHS = 10,
    CHOICE_STEPS = 12, /* Enemies this much farther than the nearest are still considered. */
    SUPPORT_CELLS = 2,
    AT_HAND = 2,
    FLANKER_PACE = 1,
    FLANK_BERTH = 2,

};

typedef struct {
    uint8_t on[SIM_MAX_FIGURES + 1]; /* For each enemy, the friends who fight him or are on their way to. */
} claims;

static claims count_claims(sim_commander *commander, const sim_squad *asking)
{
    claims result = {0};
    for (int slot = 1; slot <= SIM_MAX_FIGURES; slot++)
        if (sim_seen(commander, slot)->side == commander->side)
            result.on[sim_seen(commander, slot)->opponent]++;
    SIM_EACH_SQUAD (commander, squad)
        if (squad != asking && sim_type_fights(squad->type))
            result.on[squad->intent.target] += (uint8_t)(squad->free - squad->standing);
    return result;
}

static bool menaces_shooters(const sim_commander *commander, const sim_view_figure *enemy)
{
    if (enemy->activity == SIM_FIGHTING)
        return sim_type_shoots(sim_seen(commander, enemy->opponent)->type);
    return sim_nearby_nearest(&commander->own_shooters, sim_cell_of(enemy),
                              sim_commander_weights.menace_reach);
}

/* Whether losing this squad is a fair price for the time that it buys the missile troops. */
static bool would_sacrifice(const sim_commander *commander, const sim_squad *squad,
                            const sim_view_figure *enemy)
{
    return sim_thinks_of(commander, SIM_IDEA_SACRIFICE) &&
           sim_troops[squad->type].value < sim_troops[SIM_ARCHER].value && menaces_shooters(commander, enemy);
}

static int appeal(const sim_commander *commander, const sim_squad *squad, int slot, const claims *taken)
{
    const sim_weights *weights = &sim_commander_weights;
    const sim_view_figure *enemy = sim_seen(commander, slot);
    bool busy = enemy->activity == SIM_FIGHTING;
    bool sacrifice = would_sacrifice(commander, squad, enemy);
    int score = (slot == squad->intent.target ? weights->loyalty : 0) + (sacrifice ? weights->menace : 0);
    if (sim_thinks_of(commander, SIM_IDEA_PAIRING)) {
        /* One who is busy does not strike back. */
        int edge = sim_melee_edge(squad->type, enemy->type);
        score += weights->edge * (busy || sacrifice ? sim_max(edge, 0) : edge) / 100;
        score += sim_type_shoots(enemy->type) ? weights->shooter : 0;
        score += weights->weakness * (commander->full_men - enemy->men) / commander->full_men;
        score -= weights->support *
                 sim_nearby_count(&commander->enemy_fighters, sim_cell_of(enemy), SUPPORT_CELLS);
    }
    if (busy && sim_thinks_of(commander, SIM_IDEA_JOINING))
        score += weights->joining;
    if (sim_thinks_of(commander, SIM_IDEA_FOCUS))
        score -= weights->crowding * taken->on[slot];
    return score;
}

/* A guard leaves its post only for an enemy who has come to the line. */
static bool is_guards_business(const sim_commander *commander, const sim_squad *squad,
                               const sim_view_figure *enemy)
{
    return enemy->activity == SIM_FIGHTING || menaces_shooters(commander, enemy) ||
           sim_distance(squad->post, sim_cell_of(enemy)) <= sim_commander_weights.guard_reach ||
           sim_distance(squad->at, sim_cell_of(enemy)) <= AT_HAND;
}

/* The best enemy that the flood can reach, or 0. */
static int choose_enemy(sim_commander *commander, const sim_squad *squad, sim_flood *flood,
                        const sim_nearby *enemies)
{
    int first = sim_nearby_nearest(enemies, squad->at, SIM_FIELD_SIZE);
    if (sim_flood_reach(flood, sim_cell_of(sim_seen(commander, first))))
        sim_flood_spread(flood,
                         sim_flood_steps(flood, sim_cell_of(sim_seen(commander, first))) + CHOICE_STEPS);

    claims taken = count_claims(commander, squad);
    int best = 0;
    int most = INT32_MIN;
    for (int i = 0; i < enemies->count; i++) {
        int steps = sim_flood_steps(flood, enemies->cells[i]);
        if (steps == SIM_UNREACHED)
            continue;
        int score = appeal(commander, squad, enemies->slots[i], &taken) - TENTHS * steps;
        if (score > most) {
            most = score;
            best = enemies->slots[i];
        }
    }
    return best;
}

/* Where a moving enemy will be by the time the squad is there. */
static sim_point meeting_point(const sim_commander *commander, const sim_squad *squad, sim_flood *flood,
                               const sim_view_figure *enemy)
{
    sim_point at = sim_cell_of(enemy);
    if (!sim_is_moving(enemy) || !sim_thinks_of(commander, SIM_IDEA_JOINING))
        return at;
    for (int step = 1; step <= sim_commander_weights.lead; step++) {
        sim_point next = sim_neighbour(at, enemy->facing);
        if (!sim_inside_edge(next) || sim_flood_steps(flood, next) == SIM_UNREACHED ||
            commander->occupant[sim_cell_index(next)] ||
            step * sim_ticks_per_cell(enemy->type) >
                sim_flood_steps(flood, next) * sim_ticks_per_cell(squad->type))
            break;
        at = next;
    }
    return at;
}

/* A way to the enemy's missile troops that keeps clear of all his fighters, if there is a short one. */
static sim_intent flank(sim_commander *commander, const sim_squad *squad)
{
    const sim_nearby *guards = &commander->enemy_fighters;
    if (sim_troops[squad->type].pace > FLANKER_PACE || sim_nearby_nearest(guards, squad->at, FLANK_BERTH))
        return (sim_intent){.verb = SIM_CARRY_ON};
    sim_nearby prey = {0};
    for (int i = 0; i < commander->enemies.count; i++) {
        const sim_view_figure *enemy = sim_seen(commander, commander->enemies.slots[i]);
        if (sim_type_shoots(enemy->type) && enemy->activity != SIM_FIGHTING && enemy->activity != SIM_CHASING)
            sim_nearby_add(&prey, commander->enemies.slots[i], sim_cell_of(enemy));
    }
    if (!prey.count)
        return (sim_intent){.verb = SIM_CARRY_ON};

    sim_flood *flood = sim_flood_for(commander, squad, true);
    for (int i = 0; i < commander->enemies.count; i++) {
        const sim_view_figure *enemy = sim_seen(commander, commander->enemies.slots[i]);
        int berth = enemy->activity == SIM_FIGHTING ? 1 : FLANK_BERTH;
        for (sim_scan scan = sim_scan_start(sim_cell_of(enemy), berth);
             sim_type_fights(enemy->type) && sim_scan_next(&scan);)
            flood->closed[sim_cell_index(scan.at)] = true;
    }
    int target = choose_enemy(commander, squad, flood, &prey);
    sim_point to = sim_cell_of(sim_seen(commander, target));
    int nearest = sim_nearby_nearest(&commander->enemies, squad->at, SIM_FIELD_SIZE);
    if (!target ||
        sim_flood_steps(flood, to) > sim_distance(squad->at, sim_cell_of(sim_seen(commander, nearest))) +
                                         sim_commander_weights.flank_detour)
        return (sim_intent){.verb = SIM_CARRY_ON};
    sim_intent intent = sim_follow_flood(commander, to);
    intent.target = (uint8_t)target;
    return intent;
}

sim_intent sim_engage(sim_commander *commander, const sim_squad *squad, const sim_nearby *enemies)
{
    /* With figures as obstacles, it finds a way round them or else fights those who bar it. */
    bool round_figures = sim_thinks_of(commander, SIM_IDEA_DETOURS) && !commander->hurried;
    sim_flood *flood = sim_flood_for(commander, squad, round_figures);
    int target = choose_enemy(commander, squad, flood, enemies);
    if (!target && round_figures)
        target = choose_enemy(commander, squad, sim_flood_for(commander, squad, false), enemies);
    if (!target)
        return (sim_intent){.verb = SIM_CARRY_ON};

    const sim_view_figure *enemy = sim_seen(commander, target);
    sim_intent intent = sim_follow_flood(commander, meeting_point(commander, squad, flood, enemy));
    intent.target = (uint8_t)target;
    if (sim_same_point(intent.to, sim_cell_of(enemy)))
        intent.verb = SIM_STRIKE;
    return intent;
}

sim_intent sim_lead_fighters(sim_commander *commander, const sim_squad *squad)
{
    bool guarding = sim_holds_line(commander);
    sim_nearby enemies = {0};
    for (int i = 0; i < commander->enemies.count; i++) {
        const sim_view_figure *enemy = sim_seen(commander, commander->enemies.slots[i]);
        if (sim_is_soldier(enemy->type) && (!guarding || is_guards_business(commander, squad, enemy)))
            sim_nearby_add(&enemies, commander->enemies.slots[i], sim_cell_of(enemy));
    }
    sim_intent intent = {.verb = SIM_CARRY_ON};
    if (!guarding && sim_thinks_of(commander, SIM_IDEA_FLANKING))
        intent = flank(commander, squad);
    if (intent.verb == SIM_CARRY_ON && enemies.count)
        intent = sim_engage(commander, squad, &enemies);
    if (intent.verb == SIM_CARRY_ON && guarding)
        intent = sim_march(commander, squad, squad->post);
    return intent;
}
