/* Between the simulation's orders and the messages that carry them. */
#pragma once

#include "protocol/messages.h"
#include "sim/battle.h"

/* The order that an order, regroup, charge, retreat or drawbridge message stands for. Its tick is the
 * message's `due`. It still has to pass sim_order_check(). */
sim_order proto_order_from(const proto_msg *msg, sim_side side);

/* The game offers fire only on woods. For an order from elsewhere, this makes fire on other ground a move. */
void proto_order_limit_fire(sim_order *order, const sim_battle *battle);

/* The message with which a player asks for `order`, to act on the next tick. */
proto_msg proto_order_message(const sim_order *order);

/* The outcome so far, but for `left_out`. `names` are by slot. */
proto_result proto_result_of(const sim_battle *battle, const char *const names[PROTO_SEATS]);

/* That can be counted only at tick 0. */
void proto_count_left_out(const sim_battle *deployed, sim_side side, proto_int left_out[SIM_SOLDIER_TYPES]);

void proto_hash_text(uint64_t hash, char out[PROTO_HASH_LENGTH + 1]);
