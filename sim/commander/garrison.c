/* Holding a castle: bows and oil on the walls, fighters behind them, and a guard at the flag. */
#include <string.h>

#include "sim/commander/mind.h"

enum {
    WALL_HEIGHT = 2,
    /* It sallies when nothing has happened for so many ticks: early if it has the odds on its side. */
    EARLY_SORTIE = 2000,
    LATE_SORTIE = 10000,
    SORTIE_ODDS = 3,
    LAST_SORTIE = 25000, /* With no besieger hurt, whatever they are doing to the castle. */
    OIL_REACH = 8,
    OIL_WORTH = 3, /* A figure that stands still counts 2, and one on the move 1. */
    MOVE_GAIN = 3, /* Cells nearer the enemy that make a new place on the wall worth the walk. */
    FLAG_GUARD_REACH = 3,
    LAST_STAND = 8, /* Cells from the flag. */
    AT_HAND = 2,
};

static int worth_of(const sim_commander *commander, sim_side side)
{
    int worth = 0;
    for (int slot = 1; slot <= SIM_MAX_FIGURES; slot++) {
        const sim_view_figure *figure = sim_seen(commander, slot);
        if (figure->side == side && sim_is_soldier(figure->type))
            worth += figure->men * sim_troops[figure->type].value;
    }
    return worth;
}

void sim_review_garrison(sim_commander *commander)
{
    bool far_stronger = worth_of(commander, SIM_DEFENDER) >= SORTIE_ODDS * worth_of(commander, SIM_ATTACKER);
    bool lull = commander->now - commander->quiet_since >= (far_stronger ? EARLY_SORTIE : LATE_SORTIE);
    if (commander->sallying || (!lull && commander->now - commander->enemy_hurt_at < LAST_SORTIE))
        return;
    commander->sallying = true;
    commander->mustered = false;
}

bool sim_wants_drawbridge_down(const sim_commander *commander)
{
    return commander->sallying && memchr(commander->ground.terrain, SIM_DRAWBRIDGE, SIM_CELL_COUNT);
}

/* The enemy who is about to do most: one at work, or else the nearest to the flag. */
static sim_point point_of_attack(const sim_commander *commander)
{
    enum { AT_WORK = 12, INSIDE = 20 };
    sim_point point = commander->flag;
    int least = INT32_MAX;
    for (int i = 0; i < commander->enemies.count; i++) {
        const sim_view_figure *enemy = sim_seen(commander, commander->enemies.slots[i]);
        int distance = sim_distance(sim_cell_of(enemy), commander->flag);
        distance -= enemy->activity == SIM_WORKING && enemy->type != SIM_CATAPULT ? AT_WORK : 0;
        distance -= sim_ground_is_castle(&commander->ground, sim_cell_of(enemy)) ? INSIDE : 0;
        if (distance < least) {
            least = distance;
            point = sim_cell_of(enemy);
        }
    }
    return point;
}

static bool is_entered(const sim_commander *commander)
{

    for (int i = 0; i < commander->enemies.count; i++)
        if (sim_ground_is_castle(&commander->ground, commander->enemies.cells[i]))
            return true;
    return false;
}

/* Once the enemy is inside, bows and oil gather where the way to the flag ends. */
static sim_point point_to_man(const sim_commander *commander)
{
    return is_entered(commander) ? sim_neighbour(sim_neighbour(commander->flag, SIM_SOUTH), SIM_SOUTH)
                                 : point_of_attack(commander);
}

static bool is_claimed(sim_commander *commander, const sim_squad *asking, sim_point cell)
{
    SIM_EACH_SQUAD (commander, squad)
        if (squad != asking && squad->count && abs(squad->post.y - cell.y) == 0 &&
            2 * abs(squad->post.x - cell.x) < squad->count + asking->count)
            return true;
    return false;
}

/* Takes the post that is nearest to `point` on the walls, or below them; but keeps one that is nearly as
 * good. */
static sim_intent take_post(sim_commander *commander, sim_squad *squad, sim_point point, bool on_wall)
{
    sim_flood *flood = sim_flood_for(commander, squad, false);
    sim_flood_spread(flood, SIM_ANY_DISTANCE);
    int least = INT32_MAX;
    sim_point best = squad->at;
    for (int i = 0; i < flood->count; i++) {
        int index = flood->reached[i];
        sim_point cell = sim_cell_point(index);
        int height = commander->ground.heights[index];
        int terrain = commander->ground.terrain[index];
        int distance = sim_distance(cell, point) + sim_block_distance(cell, point) -
                       (sim_same_point(cell, squad->post) ? 2 * MOVE_GAIN : 0);
        bool fitting = on_wall ? height >= WALL_HEIGHT : terrain == SIM_COURTYARD || terrain == SIM_KEEP;
        if (fitting && distance < least && !is_claimed(commander, squad, cell)) {
            least = distance;
            best = cell;
        }
    }
    squad->post = best;
    return sim_follow_flood(commander, best);
}

/* What oil poured towards `to` would catch. Friends count against it. */
static int oil_worth(const sim_commander *commander, sim_point from, sim_point to)
{
    int worth = 0;
    for (int slot = 1; slot <= SIM_MAX_FIGURES; slot++) {
        const sim_view_figure *figure = sim_seen(commander, slot);
        int distance = sim_distance(from, sim_cell_of(figure));
        if (!sim_view_is_living(figure) || distance < 2 || distance > OIL_REACH ||
            sim_block_distance(sim_along(from, to, distance), sim_cell_of(figure)) > 1 ||
            sim_ground_is_alight(&commander->ground, sim_cell_of(figure)))
            continue;
        int weight = sim_is_moving(figure) ? 1 : figure->type == SIM_RAM ? OIL_WORTH : 2;
        worth += figure->side == commander->side ? -2 * weight : weight;
    }
    return worth;
}

/* A pot on the keep pours on anything below it, and one on a wall only outside the castle; so a pot may have
 * to aim past its mark. */
static bool would_pour(const sim_commander *commander, sim_point from, sim_point to)
{
    int stand = commander->ground.terrain[sim_cell_index(from)];
    int ground = commander->ground.terrain[sim_cell_index(to)];
    return ground == SIM_OPEN || ground == SIM_MOAT || ground == SIM_FILLED_MOAT ||
           ground == SIM_LOWERED_DRAWBRIDGE ||
           (stand == SIM_KEEP && (ground == SIM_COURTYARD || ground == SIM_WALL));
}

static sim_intent lead_pot(sim_commander *commander, sim_squad *pot)
{
    sim_intent pour = {.verb = SIM_CARRY_ON};
    int most = OIL_WORTH - 1;
    for (int i = 0; i < commander->enemies.count; i++) {
        sim_point mark = commander->enemies.cells[i];
        int distance = sim_distance(pot->at, mark);
        int worth = distance && distance <= OIL_REACH ? oil_worth(commander, pot->at, mark) : 0;
        for (; worth > most && sim_on_field(sim_along(pot->at, mark, distance)); distance++) {
            if (would_pour(commander, pot->at, sim_along(pot->at, mark, distance))) {
                most = worth;
                pour = (sim_intent){SIM_GO, .to = sim_along(pot->at, mark, distance), .exact = true};
            }
        }
    }
    /* Any move off the keep would pour it. */
    if (pour.verb != SIM_CARRY_ON || commander->sallying ||
        commander->ground.terrain[sim_cell_index(pot->at)] == SIM_KEEP)
        return pour;
    sim_intent move = take_post(commander, pot, point_to_man(commander), true);
    return would_pour(commander, pot->at, move.to) ? pour : move;
}

static sim_intent lead_bows(sim_commander *commander, sim_squad *squad)
{
    bool on_wall = commander->ground.heights[sim_cell_index(squad->at)] >= WALL_HEIGHT;
    int range = sim_type_range(squad->type);
    bool retiring = is_entered(commander) && sim_distance(squad->at, commander->flag) > LAST_STAND;
    if (!retiring && sim_enemy_in_sight(commander, squad->at, on_wall ? range : range / 2))
        return sim_lead_shooters(commander, squad);
    return take_post(commander, squad, point_to_man(commander), true);
}

/* Fighters who filed along a wall to meet him would be shot down from outside, so they wait below. */
static bool is_worth_meeting(const sim_commander *commander, const sim_squad *squad, sim_point cell)
{
    return sim_ground_is_castle(&commander->ground, cell) &&
           (commander->ground.terrain[sim_cell_index(cell)] != SIM_WALL ||
            sim_distance(cell, squad->at) <= AT_HAND || sim_distance(cell, commander->flag) <= LAST_STAND);
}

static sim_intent lead_guards(sim_commander *commander, sim_squad *squad)
{
    const sim_weights *weights = &sim_commander_weights;
    bool flag_guard = memchr(squad->members, commander->leader, squad->count);
    sim_nearby intruders = {0};
    for (int i = 0; i < commander->enemies.count; i++) {
        int slot = commander->enemies.slots[i];
        sim_point cell = commander->enemies.cells[i];
        if (sim_is_soldier(sim_seen(commander, slot)->type) && is_worth_meeting(commander, squad, cell) &&
            (!flag_guard || sim_distance(cell, commander->flag) <= FLAG_GUARD_REACH))
            sim_nearby_add(&intruders, slot, cell);
    }
    sim_intent intent =
        intruders.count ? sim_engage(commander, squad, &intruders) : (sim_intent){.verb = SIM_CARRY_ON};
    if (intent.verb != SIM_CARRY_ON)
        return intent;
    sim_point threat = point_of_attack(commander);
    int distance = sim_distance(commander->flag, threat);
    int forward = flag_guard ? 1 : sim_min(distance - weights->wall_gap, weights->ward_post);
    return take_post(commander, squad,
                     distance ? sim_along(commander->flag, threat, sim_max(forward, 1)) : threat, false);
}

static bool row_fits(const sim_commander *commander, const sim_squad *squad, sim_point middle)
{
    for (int i = 0; i < squad->free; i++) {
        sim_point cell = sim_at(middle.x - (squad->free - 1) / 2 + i, middle.y);
        if (!sim_inside_edge(cell))
            return false;
        int index = sim_cell_index(cell);
        int occupant = commander->occupant[index];
        if (!sim_terrain_kinds[commander->ground.terrain[index]].walkable ||
            commander->ground.heights[index] || (occupant && !memchr(squad->members, occupant, squad->count)))
            return false;
    }
    return true;
}

/* The game sends a garrison's group out of the castle only to where its whole formation fits. */
static sim_intent sally(sim_commander *commander, const sim_squad *squad)
{
    bool shoots = sim_type_shoots(squad->type);
    sim_intent intent = shoots ? sim_lead_shooters(commander, squad) : sim_lead_fighters(commander, squad);
    if (intent.verb == SIM_CARRY_ON || (shoots && intent.verb == SIM_STRIKE) ||
        sim_ground_is_castle(&commander->ground, intent.to))
        return intent;
    for (sim_scan scan = sim_scan_start(intent.to, AT_HAND); sim_scan_next(&scan);)
        if (row_fits(commander, squad, scan.at) && !(intent.target && sim_same_point(scan.at, squad->at)))
            return (sim_intent){SIM_GO, scan.at, .target = intent.target};
    return intent;
}

sim_intent sim_lead_garrison(sim_commander *commander, sim_squad *squad)
{
    if (squad->type == SIM_OIL)
        return lead_pot(commander, squad);
    if (!sim_is_soldier(squad->type))
        return (sim_intent){.verb = SIM_CARRY_ON};
    if (commander->sallying)
        return sally(commander, squad);
    return sim_type_shoots(squad->type) ? lead_bows(commander, squad) : lead_guards(commander, squad);
}
