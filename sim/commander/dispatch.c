/* Turning what a squad wants into a player's orders, and leaving out those that would change nothing. */
#include "sim/commander/mind.h"

enum {

    UNHEEDED_ORDERS = 2, /* One may simply have been lost. */
    NEAR_ENOUGH = 1,
    DRIFT_SHARE = 4, /* A goal may drift by this share of the way to it before it needs a new order. */
};

sim_order sim_blank_order(const sim_commander *commander, sim_order_kind kind)
{
    return (sim_order){.tick = commander->now + 1, .side = (uint8_t)commander->side, .kind = (uint8_t)kind};
}

/* An order pulls a figure out of its melee, so those who fight are left out of it. */
static sim_selection choose_figures(const sim_commander *commander, const sim_squad *squad, bool break_off)
{
    sim_selection figures = {0};
    for (int i = 0; i < squad->count; i++) {
        const sim_view_figure *figure = sim_seen(commander, squad->members[i]);
        int pursuer = sim_seen(commander, figure->opponent)->type;
        if (figure->activity != SIM_FIGHTING ||
            (break_off && sim_troops[figure->type].pace < sim_troops[pursuer].pace))
            sim_select(&figures, squad->members[i]);
    }
    return figures;
}

static bool is_needless(const sim_commander *commander, const sim_squad *squad, sim_intent intent)
{
    const sim_intent *last = &squad->intent;

    bool marching = sim_any_member_is(commander, squad, SIM_MARCHING);
    bool chasing = sim_any_member_is(commander, squad, SIM_CHASING);
    int way = sim_distance(squad->at, intent.to);

    if (intent.exact && sim_same_point(intent.to, last->to) && sim_order_is_recent(commander, squad) &&
        sim_any_member_is(commander, squad, SIM_WORKING))
        return true;
    if (intent.verb == SIM_GO && !intent.exact && way <= NEAR_ENOUGH && !marching && !chasing &&
        !intent.target)
        return true;
    if (squad->events & SIM_EVENT_BLOCKED || intent.verb != last->verb)
        return false;
    if (intent.verb == SIM_STRIKE && sim_type_shoots(squad->type))
        return intent.target == last->target && squad->standing < squad->free && !chasing;
    return sim_distance(intent.to, last->to) <= (intent.exact ? 0 : way / DRIFT_SHARE) && marching &&
           !chasing && (!intent.target || !squad->standing);
}

static bool seems_deaf(const sim_commander *commander, const sim_squad *squad)
{
    return sim_is_soldier(squad->type) && squad->intent.verb != SIM_CARRY_ON &&
           squad->moved_at <= squad->ordered_at && squad->standing == squad->free &&
           commander->now - squad->ordered_at >= (uint32_t)commander->interval + SIM_SETTLING_TICKS;
}

/* After a mop-up, the original's groups ignore orders until they are selected differently. This splits such a
 * group, or joins a lone figure to another, so that the squad's next order makes a new one. */
static void make_shake_up(const sim_commander *commander, sim_order *order)
{
    int first = 0;
    int chosen = 0;
    int stranger = 0;
    for (int slot = SIM_MAX_FIGURES; slot >= 1; slot--) {
        const sim_view_figure *figure = sim_seen(commander, slot);
        if (sim_selected(&order->figures, slot)) {
            first = slot;
            chosen++;
        } else if (sim_view_is_living(figure) && figure->side == commander->side &&
                   !sim_selected(&commander->released, slot)) {
            stranger = slot;
        }
    }
    *order = sim_blank_order(commander, SIM_ORDER_REGROUP);
    sim_select(&order->figures, first);
    if (chosen == 1 && stranger)
        sim_select(&order->figures, stranger);
}

bool sim_dispatch(sim_commander *commander, sim_squad *squad, sim_intent intent, sim_order *order)
{
    if (intent.verb == SIM_CARRY_ON || is_needless(commander, squad, intent))
        return false;
    *order = sim_blank_order(commander, intent.verb == SIM_GO ? SIM_ORDER_MOVE : SIM_ORDER_ATTACK);
    order->to = intent.to;
    order->target = intent.verb == SIM_STRIKE ? intent.target : 0;
    order->figures = choose_figures(commander, squad, intent.break_off);
    if (sim_selection_empty(&order->figures))
        return false;

    squad->unheeded = seems_deaf(commander, squad) ? squad->unheeded + 1 : 0;
    if (squad->unheeded == UNHEEDED_ORDERS) {
        make_shake_up(commander, order);
        intent = (sim_intent){.verb = SIM_CARRY_ON};
    }
    squad->intent = intent;
    squad->ordered_at = commander->now;
    return true;
}
