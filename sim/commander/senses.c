/* What the commander makes of a view, and of how it differs from the last. */
#include <string.h>

#include "sim/commander/mind.h"

enum {
    HURRIED_FROM = 250, /* Ticks between views. */
    CALM_BELOW = 120,
    LONGEST_INTERVAL = 2000,
    BLOCKED_TICKS = 160,
    NEIGHBOUR_CELLS = 5,
};

/* An enemy that crosses one of these rings round a squad is sighted anew. */
static const int alarm_rings[] = {15, 8, 5, 3};

static void keep_time(sim_commander *commander, uint32_t tick)
{
    if (!commander->started || tick < commander->now) {
        commander->now = commander->quiet_since = commander->enemy_hurt_at = commander->anyone_hurt_at = tick;
        commander->mustered = false;
    }
    uint32_t elapsed = tick - commander->now;
    commander->elapsed = elapsed < LONGEST_INTERVAL ? elapsed : LONGEST_INTERVAL;
    commander->now = tick;
    if (elapsed)
        commander->interval = (3 * commander->interval + (int)commander->elapsed) / 4;
    bool hurried = commander->interval >= (commander->hurried ? CALM_BELOW : HURRIED_FROM);
    if (hurried != commander->hurried)
        commander->mustered = false;
    commander->hurried = hurried;
}

static void index_figures(sim_commander *commander)
{
    commander->enemies.count = commander->enemy_fighters.count = commander->own_shooters.count = 0;
    memset(commander->occupant, 0, sizeof commander->occupant);
    int lost[SIM_SIDE_COUNT] = {0};
    for (int slot = 1; slot <= SIM_MAX_FIGURES; slot++) {
        const sim_view_figure *figure = sim_seen(commander, slot);
        const sim_view_figure *before = &commander->before[slot];
        if (sim_view_is_living(before) && sim_is_soldier(before->type))
            lost[before->side] += before->men - figure->men;
        if (!sim_view_is_living(figure))
            continue;
        sim_point cell = sim_cell_of(figure);
        commander->occupant[sim_cell_index(cell)] = (uint8_t)slot;
        commander->full_men = sim_max(commander->full_men, sim_max(figure->men, 1));
        if (figure->side != commander->side) {
            sim_nearby_add(&commander->enemies, slot, cell);
            if (sim_type_fights(figure->type) && figure->activity != SIM_FIGHTING)
                sim_nearby_add(&commander->enemy_fighters, slot, cell);
        } else if (sim_type_shoots(figure->type)) {
            sim_nearby_add(&commander->own_shooters, slot, cell);
        }
    }
    if (lost[SIM_ATTACKER] || lost[SIM_DEFENDER])
        commander->quiet_since = commander->anyone_hurt_at = commander->now;
    if (lost[sim_other_side(commander->side)])
        commander->enemy_hurt_at = commander->now;
}

static bool has_just_died(const sim_commander *commander, int slot)
{
    return sim_view_is_living(&commander->before[slot]) && !sim_view_is_living(sim_seen(commander, slot));
}

/* Drops the dead and the released. */
static void call_roll(sim_commander *commander, sim_squad *squad)
{
    int count = 0;
    int lost = 0;
    bool killed = has_just_died(commander, squad->intent.target);
    squad->men = squad->free = squad->standing = 0;
    for (int i = 0; i < squad->count; i++) {
        int slot = squad->members[i];
        const sim_view_figure *figure = sim_seen(commander, slot);
        const sim_view_figure *before = &commander->before[slot];
        if (sim_selected(&commander->released, slot))
            continue;
        lost += before->activity == SIM_ABSENT ? 0 : before->men - figure->men;
        if (!sim_view_is_living(figure))
            continue;
        squad->members[count++] = (uint8_t)slot;
        squad->men += figure->men;
        squad->free += figure->activity != SIM_FIGHTING;
        squad->standing += figure->activity == SIM_STANDING;
        killed |= has_just_died(commander, before->opponent);
        if (figure->activity == SIM_FIGHTING && before->activity != SIM_FIGHTING)
            squad->events |= SIM_EVENT_ATTACKED;
        if (figure->activity == SIM_STANDING && before->activity != SIM_STANDING)
            squad->events |= SIM_EVENT_FREED;
        if (figure->x != before->x || figure->y != before->y)
            squad->moved_at = commander->now;
    }
    squad->count = (uint8_t)count;
    if (lost > 0 && squad->free == count)
        squad->events |= SIM_EVENT_ATTACKED;
    if (killed) {
        squad->events |= SIM_EVENT_FREED;
        sim_morale_feel(&squad->morale, SIM_MOOD_KILL, commander->now);
    }
    sim_morale_count_losses(&squad->morale, sim_max(lost, 0), squad->strength, commander->elapsed,
                            commander->now);
}

static bool speaks_for(const sim_squad *squad, const sim_view_figure *member)
{
    return !squad->free || member->activity != SIM_FIGHTING;
}

static void locate(const sim_commander *commander, sim_squad *squad)
{
    int least = INT32_MAX;
    for (int i = 0; i < squad->count; i++) {
        const sim_view_figure *member = sim_seen(commander, squad->members[i]);
        int spread = 0;
        for (int j = 0; j < squad->count; j++) {
            const sim_view_figure *other = sim_seen(commander, squad->members[j]);
            spread +=
                speaks_for(squad, other) ? sim_block_distance(sim_cell_of(member), sim_cell_of(other)) : 0;
        }
        if (speaks_for(squad, member) && spread < least) {
            least = spread;
            squad->at = sim_cell_of(member);
        }
    }
}

static void look_round(const sim_commander *commander, sim_squad *squad)
{
    int nearest = sim_nearby_nearest(&commander->enemies, squad->at, alarm_rings[0]);
    int alarm = 0;
    for (size_t i = 0; nearest && i < sizeof alarm_rings / sizeof *alarm_rings; i++)
        alarm += sim_distance(squad->at, sim_cell_of(sim_seen(commander, nearest))) <= alarm_rings[i];
    if (alarm > squad->alarm)
        squad->events |= SIM_EVENT_SIGHTED;
    squad->alarm = alarm;

    uint32_t since = squad->moved_at > squad->ordered_at ? squad->moved_at : squad->ordered_at;
    bool held_up =
        sim_any_member_is(commander, squad, SIM_MARCHING) || sim_any_member_is(commander, squad, SIM_CHASING);
    if (held_up && commander->now - since >= BLOCKED_TICKS && !(squad->events & SIM_EVENT_BLOCKED)) {
        squad->events |= SIM_EVENT_BLOCKED;
        squad->moved_at = commander->now;
    }
}

static void spread_dismay(sim_commander *commander, const sim_squad *broken)
{
    bool has_leader = memchr(broken->members, commander->leader, broken->count);
    SIM_EACH_SQUAD (commander, squad) {
        if (squad != broken && has_leader)
            sim_morale_feel(&squad->morale, SIM_MOOD_LEADER_FELL_BACK, commander->now);
        else if (squad != broken && sim_distance(squad->at, broken->at) <= NEIGHBOUR_CELLS)
            sim_morale_feel(&squad->morale, SIM_MOOD_NEIGHBOUR_FELL_BACK, commander->now);
    }
}

static void survey(sim_commander *commander, const sim_view *view)
{
    const uint8_t *flag = commander->ground.surveyed ? NULL : memchr(view->terrain, SIM_FLAG, SIM_CELL_COUNT);
    if (flag) {
        commander->siege = true;
        commander->flag = sim_cell_point((int)(flag - view->terrain));
    }
    sim_walker walker = commander->side == SIM_ATTACKER            ? SIM_AS_ATTACKER
                        : commander->siege && !commander->sallying ? SIM_AS_GARRISON
                                                                   : SIM_AS_DEFENDER;
    if (sim_ground_survey(&commander->ground, view, walker))
        commander->quiet_since = commander->now;
}

void sim_observe(sim_commander *commander, const sim_view *view)
{
    commander->view = view;
    keep_time(commander, view->tick);
    if (!commander->started)
        memcpy(commander->before, view->figures, sizeof commander->before);
    commander->started = true;
    survey(commander, view);
    index_figures(commander);
    if (!commander->mustered)
        sim_muster(commander);
    commander->leaderless |= !sim_view_is_living(sim_seen(commander, commander->leader));

    SIM_EACH_SQUAD (commander, squad) {
        call_roll(commander, squad);
        locate(commander, squad);
        look_round(commander, squad);
    }
    SIM_EACH_SQUAD (commander, squad) {
        if (!squad->count || !sim_morale_settle(&squad->morale, commander->now))
            continue;
        squad->due = commander->now;
        if (squad->morale.falling_back)
            spread_dismay(commander, squad);
    }
    memcpy(commander->before, view->figures, sizeof commander->before);
}
