/* Follows two stock games from their messages alone: the setup, the battle's progress, whether their
 * checksums agree, and how it ends. */
#pragma once

#include "protocol/replay_relayed.h"

/* How many checksums one game may be ahead of the other. In lockstep it is one. */
enum { STOCK_PENDING_SUMS = 512 };

typedef struct {
    uint32_t tick;
    uint8_t slot; /* 0 for none. */
    uint8_t total, figures, missiles;
} stock_sum;

/* Pairs are by slot. */
typedef struct {
    proto_phase phase;
    bool campaign, paused;
    proto_int stamps[PROTO_SEATS];
    proto_int retreating_slot, retreat_due; /* 0 while there is no retreat. */
    proto_relayed_outcome outcome;          /* Of the battle under way, or the last. */
    proto_int rollbacks[PROTO_SEATS], resets;
    proto_msg setup;                /* A setup_state with every later change applied. */
    proto_army armies[PROTO_SEATS]; /* Each has slot 0 unless its counts were sent and still hold. */
    stock_sum pending[STOCK_PENDING_SUMS];
} stock_match;

/* What a message brought about. */
enum {
    STOCK_SETUP_CHANGED = 1 << 0,
    STOCK_FIRST_DIFFERENCE = 1 << 1,
    STOCK_RESYNCED = 1 << 2,
    STOCK_BATTLE_ENDED = 1 << 3,
};

void stock_match_init(stock_match *match);

/* Takes a message in range that slot 1 or 2 sent, without its copies. Returns a set of the news above. */
unsigned stock_match_follow(stock_match *match, int slot, const proto_msg *msg);

/* Whose Go starts a battle depends on who is the creator, so the caller says when. */
void stock_match_begin_battle(stock_match *match, const proto_ready *go);

/* Ends a skirmish battle for a cause that no message gives. False if none was under way. */
bool stock_match_end_battle(stock_match *match, proto_relayed_ending ending, int slot);

typedef struct {
    char text[SIM_MAP_TITLE_MAX + 1];
} stock_title;

/* "Siege 3" */
stock_title stock_setup_title(const proto_setup_state *setup);

/* What differed in the first checksums that did: "figures", "missiles", and so on. */
const char *stock_difference_name(const proto_relayed_outcome *outcome);
