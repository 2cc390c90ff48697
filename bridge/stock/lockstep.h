/* The rules by which a stock game stays in step with its peer, and what its messages mean to our simulation.
 */
#pragma once

#include "bridge/stock/match.h"
#include "sim/content/catalog.h"

/* In ticks. */
enum {
    STOCK_STAMP_PERIOD = 10,
    STOCK_MOST_AHEAD = 40,  /* A game runs no further past its peer's latest stamp. */
    STOCK_LEAD = 50,        /* An order is due this long after the higher of the two stamps. */
    STOCK_CHECK_PHASE = 45, /* A game compares checksums this long after it took one. */
};

/* Finds the battle that two games with this setup build, and fills `setup`. If `catalog` lacks it, returns
 * NULL and `fault` says what is missing. */
const sim_mapfile *stock_find_battle(const sim_catalog *catalog, const stock_match *match, sim_setup *setup,
                                     proto_fault *fault);

/* The one byte that the games compare. It takes in a constant 1. */
static inline uint8_t stock_total_of(sim_stock_sums sums)
{
    return (uint8_t)(sums.figures + sums.missiles + 1);
}

/* Whether a message is one that proto_order_from() reads. */
bool stock_is_order(proto_id id);

/* Whether a game carries out `a` before `b`, given that `a` reached it later. */
bool stock_order_overtakes(const sim_battle *battle, const sim_order *a, const sim_order *b);

/* The message with which `slot` gives an order, due at the order's tick. */
proto_msg stock_order_message(const sim_battle *battle, const sim_order *order, int slot, int serial);

/* The stamp that `slot` sends as the battle's next tick begins, with the checksum if one is due. */
proto_msg stock_stamp_message(const sim_battle *battle, int slot);

/* The survivors, as the attacker's Autocalc button sends them. */
proto_msg stock_survivors_message(const sim_battle *battle);

/* Takes what the game can show from the front of `*text`: at most `most` characters, broken at a space if
 * more follow. Others become '?'. `out` has room for 3 * most + 1 bytes. */
void stock_take_text(const char **text, size_t most, char *out);
