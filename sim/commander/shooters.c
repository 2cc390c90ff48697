/* Where a squad of archers or crossbowmen stands, and at whom it shoots. */
#include "sim/commander/mind.h"

enum {
    VOLLEYS_IN_FLIGHT = 2,
    FRUITLESS_TICKS = 600,
    POINT_BLANK = 2,
    ALMOST_THERE = 2,
    SHIELDED_PERCENT = 50,
    DOOMED_PERCENT = 25,
};

static bool can_hit(const sim_commander *commander, sim_point from, sim_point to, int range)
{
    return sim_distance(from, to) <= range && sim_ground_clear_shot(&commander->ground, from, to);
}

/* A shot strikes the first enemy in its way. */
static bool is_shielded(const sim_commander *commander, sim_point from, sim_point to)
{
    for (int step = 1; step < sim_distance(from, to); step++) {
        int slot = commander->occupant[sim_cell_index(sim_along(from, to, step))];
        if (slot && sim_seen(commander, slot)->side != commander->side)
            return true;
    }
    return false;
}

/* Whether the other squads that aim at him are enough. */
static bool is_doomed(sim_commander *commander, const sim_squad *asking, int slot)
{
    const sim_view_figure *enemy = sim_seen(commander, slot);
    int kills = 0;
    SIM_EACH_SQUAD (commander, squad)
        if (squad != asking && sim_type_shoots(squad->type) && squad->intent.verb == SIM_STRIKE &&
            squad->intent.target == slot)
            kills += squad->free * sim_kills_per_hundred_hits(squad->type, enemy->type);
    return kills * VOLLEYS_IN_FLIGHT >= enemy->men * 100;
}

/* The worth that a volley at him would destroy, to an arbitrary scale. */
static int volley_worth(sim_commander *commander, const sim_squad *squad, int slot)
{
    const sim_view_figure *enemy = sim_seen(commander, slot);
    sim_point at = sim_cell_of(enemy);
    int worth = sim_kills_per_hundred_hits(squad->type, enemy->type) *
                sim_min(sim_troops[enemy->type].value, sim_troops[SIM_KNIGHT].value);
    /* Up to half as much again for a figure that is nearly finished. */
    worth = worth * 3 * commander->full_men / (2 * commander->full_men + enemy->men);
    if (sim_is_moving(enemy) && enemy->facing != sim_aim(at, squad->at))
        worth = worth * sim_commander_weights.moving_target / 100;
    if (is_shielded(commander, squad->at, at))
        worth = worth * SHIELDED_PERCENT / 100;
    if (is_doomed(commander, squad, slot))
        worth = worth * DOOMED_PERCENT / 100;
    return worth * (100 - sim_distance(squad->at, at));
}

static sim_intent strike(const sim_commander *commander, int target)
{
    return (sim_intent){SIM_STRIKE, sim_cell_of(sim_seen(commander, target)), .target = (uint8_t)target};
}

/* Left alone they shoot at the nearest enemy, so only a much better target is worth an order. */
static sim_intent aim(sim_commander *commander, const sim_squad *squad)
{
    int range = sim_type_range(squad->type);
    int present = squad->intent.verb == SIM_STRIKE ? squad->intent.target : 0;
    if (!sim_view_is_living(sim_seen(commander, present)) ||
        sim_distance(squad->at, sim_cell_of(sim_seen(commander, present))) > range)
        present = sim_nearby_nearest(&commander->enemies, squad->at, range);
    bool clear = can_hit(commander, squad->at, sim_cell_of(sim_seen(commander, present)), range);
    if (clear && !sim_thinks_of(commander, SIM_IDEA_FOCUS))
        return (sim_intent){.verb = SIM_CARRY_ON};

    int most = clear ? volley_worth(commander, squad, present) * sim_commander_weights.new_target / 100 : -1;
    int best = 0;
    for (int i = 0; i < commander->enemies.count; i++) {
        if (!can_hit(commander, squad->at, commander->enemies.cells[i], clear ? range - 1 : range))
            continue;
        int worth = volley_worth(commander, squad, commander->enemies.slots[i]);
        if (worth > most) {
            most = worth;
            best = commander->enemies.slots[i];
        }
    }
    return best ? strike(commander, best) : (sim_intent){.verb = SIM_CARRY_ON};
}

bool sim_enemy_in_sight(const sim_commander *commander, sim_point from, int range)
{
    /* Machines are worth arrows only while they threaten one's own walls. */
    bool machines_count = commander->ground.walker == SIM_AS_GARRISON;
    for (int i = 0; i < commander->enemies.count; i++)
        if (can_hit(commander, from, commander->enemies.cells[i], range) &&
            (machines_count || sim_is_soldier(sim_seen(commander, commander->enemies.slots[i])->type)))
            return true;
    return false;
}

/* To the nearest cell within `steps` from which there is a clear shot. */
static sim_intent find_shot(sim_commander *commander, const sim_squad *squad, int range, int steps)
{
    sim_flood *flood = sim_flood_for(commander, squad, false);
    int nearest = sim_nearby_nearest(&commander->enemies, squad->at, SIM_FIELD_SIZE);
    int too_near = sim_distance(squad->at, sim_cell_of(sim_seen(commander, nearest))) - range;
    sim_point best = squad->at;
    int best_steps = SIM_UNREACHED;
    int least = INT32_MAX;
    for (int i = 0; i < flood->count; i++) {
        sim_point cell = sim_cell_point(flood->reached[i]);
        int walk = sim_flood_steps(flood, cell);
        if (walk > steps || walk > best_steps)
            break;
        sim_flood_spread(flood, walk + 1);
        if (walk < too_near || sim_block_distance(cell, squad->at) >= least || !sim_inside_edge(cell) ||
            commander->occupant[flood->reached[i]] || !sim_enemy_in_sight(commander, cell, range))
            continue;
        best = cell;
        best_steps = walk;
        least = sim_block_distance(cell, squad->at);
    }
    return best_steps == SIM_UNREACHED ? (sim_intent){.verb = SIM_CARRY_ON}
                                       : sim_follow_flood(commander, best);
}

static bool should_give_ground(const sim_commander *commander, const sim_squad *squad)
{
    int slot = sim_nearby_nearest(&commander->enemy_fighters, squad->at, sim_commander_weights.flee_within);
    const sim_view_figure *enemy = sim_seen(commander, slot);
    return slot && sim_thinks_of(commander, SIM_IDEA_SKIRMISH) && sim_is_moving(enemy) &&
           sim_troops[enemy->type].pace > sim_troops[squad->type].pace;
}

/* Shots do not fly quite as the commander reckons. Those who shoot and shoot in vain try from closer up. */
static int useful_range(sim_commander *commander, const sim_squad *squad)
{
    int range = sim_type_range(squad->type);
    bool fruitless = commander->now - commander->enemy_hurt_at > FRUITLESS_TICKS &&
                     commander->now - squad->moved_at > FRUITLESS_TICKS &&
                     sim_enemy_in_sight(commander, squad->at, range);
    return fruitless ? sim_roll(&commander->dice, POINT_BLANK, range - 1) : range;
}

sim_intent sim_lead_shooters(sim_commander *commander, const sim_squad *squad)
{
    const sim_weights *weights = &sim_commander_weights;
    bool marching = sim_any_member_is(commander, squad, SIM_MARCHING) && !(squad->events & SIM_EVENT_BLOCKED);
    if (should_give_ground(commander, squad))
        return sim_withdraw(commander, squad, weights->flee_by);
    if (marching && squad->intent.break_off && !squad->standing)
        return (sim_intent){.verb = SIM_CARRY_ON};

    int range = useful_range(commander, squad);
    if (sim_enemy_in_sight(commander, squad->at, range)) {
        sim_intent intent = aim(commander, squad);
        /* Nobody shoots on the move. */
        bool far_to_go = marching && squad->intent.verb == SIM_GO &&
                         sim_distance(squad->at, squad->intent.to) > ALMOST_THERE;
        if (intent.verb == SIM_CARRY_ON && (far_to_go || sim_any_member_is(commander, squad, SIM_CHASING)))
            return (sim_intent){SIM_GO, .to = squad->at};
        return intent;
    }
    if (!sim_holds_line(commander))
        return find_shot(commander, squad, range - 1, SIM_ANY_DISTANCE);
    sim_intent intent = {.verb = SIM_CARRY_ON};
    if (sim_distance(squad->at, squad->post) <= weights->creep)
        intent = find_shot(commander, squad, range - 1, weights->creep);
    if (intent.verb == SIM_CARRY_ON || sim_distance(intent.to, squad->post) > weights->creep)
        intent = sim_march(commander, squad, squad->post);
    return intent;
}
