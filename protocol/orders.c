#include "protocol/orders.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    proto_id id;
    sim_order_kind kind;
} army_orders[] = {
    {PROTO_CHARGE, SIM_ORDER_CHARGE},
    {PROTO_RETREAT, SIM_ORDER_RETREAT},
    {PROTO_DRAWBRIDGE, SIM_ORDER_DRAWBRIDGE},
};
enum { ARMY_ORDER_COUNT = sizeof army_orders / sizeof *army_orders };

static sim_order_kind figure_order_kind(const proto_msg *msg)
{
    const proto_order *order = &msg->order;
    if (msg->id == PROTO_REGROUP)
        return SIM_ORDER_REGROUP;
    if (order->formation != PROTO_FORMATION_NONE)
        return order->formation == PROTO_FORMATION_LINE ? SIM_ORDER_LINE : SIM_ORDER_COLUMN;
    /* A larger target is the stock game's way of naming an empty castle cell. */
    if (order->target > 0 && order->target <= SIM_MAX_FIGURES)
        return SIM_ORDER_ATTACK;
    return order->area_shot ? SIM_ORDER_FIRE : SIM_ORDER_MOVE;
}

sim_order proto_order_from(const proto_msg *msg, sim_side side)
{
    for (int i = 0; i < ARMY_ORDER_COUNT; i++)
        if (army_orders[i].id == msg->id)
            return (sim_order){
                .tick = (uint32_t)msg->scheduled.due, .side = side, .kind = army_orders[i].kind};
    sim_order order = {.tick = (uint32_t)msg->order.due,
                       .side = side,
                       .kind = figure_order_kind(msg),
                       .figures = msg->order.figures};
    if (sim_order_has_cell(order.kind))
        order.to = sim_at((int)msg->order.x, (int)msg->order.y);
    if (order.kind == SIM_ORDER_ATTACK)
        order.target = (uint8_t)msg->order.target;
    return order;
}

void proto_order_limit_fire(sim_order *order, const sim_battle *battle)
{
    if (order->kind == SIM_ORDER_FIRE && sim_on_field(order->to) &&
        sim_terrain_at(battle, order->to) != SIM_WOODS)
        order->kind = SIM_ORDER_MOVE;
}

proto_msg proto_order_message(const sim_order *order)
{
    for (int i = 0; i < ARMY_ORDER_COUNT; i++)
        if (army_orders[i].kind == order->kind)
            return (proto_msg){.id = army_orders[i].id};
    if (!sim_order_has_figures(order->kind))
        return (proto_msg){.id = order->kind == SIM_ORDER_FORFEIT ? PROTO_LEAVE_ROOM : PROTO_AUTO_RESOLVE};
    return (proto_msg){
        .id = order->kind == SIM_ORDER_REGROUP ? PROTO_REGROUP : PROTO_ORDER,
        .order = {.figures = order->figures,
                  .x = order->to.x,
                  .y = order->to.y,
                  .target = order->kind == SIM_ORDER_ATTACK ? order->target : 0,
                  .area_shot = order->kind == SIM_ORDER_FIRE,
                  .formation = order->kind == SIM_ORDER_LINE     ? PROTO_FORMATION_LINE
                               : order->kind == SIM_ORDER_COLUMN ? PROTO_FORMATION_COLUMN
                                                                 : PROTO_FORMATION_NONE},
    };
}

void proto_hash_text(uint64_t hash, char out[PROTO_HASH_LENGTH + 1])
{
    snprintf(out, PROTO_HASH_LENGTH + 1, "%016" PRIx64, hash);
}

proto_result proto_result_of(const sim_battle *battle, const char *const names[PROTO_SEATS])
{
    proto_result result = {.winner = battle->winner, .ending = battle->ending, .tick = battle->tick};
    proto_hash_text(sim_battle_hash(battle), result.hash);
    for (sim_side side = SIM_ATTACKER; side <= SIM_DEFENDER; side++) {
        proto_side_result *out = side == SIM_ATTACKER ? &result.attacker : &result.defender;
        sim_army survivors = sim_battle_army(battle, side);
        sim_army standing = sim_battle_standing(battle, side);
        out->slot = battle->sides[side].owner;
        out->rating = sim_battle_rating(battle, side);
        snprintf(out->name, sizeof out->name, "%s", names[out->slot - 1]);
        for (int type = 0; type < SIM_TROOP_TYPES; type++)
            out->entered[type] = battle->sides[side].entered.count[type];
        for (int type = 0; type < SIM_SOLDIER_TYPES; type++) {
            out->survivors[type] = survivors.count[type];
            out->calculated[type] = standing.count[type] - survivors.count[type];
        }
    }
    return result;
}

void proto_count_left_out(const sim_battle *deployed, sim_side side, proto_int left_out[SIM_SOLDIER_TYPES])
{
    sim_army standing = sim_battle_standing(deployed, side);
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++)
        left_out[type] = deployed->sides[side].entered.count[type] - standing.count[type];
}
