/* A stock frame as bytes. The relay forwards the bytes that it received, so that what it does not understand
 * arrives untouched. */
#pragma once

#include "protocol/stock.h"

typedef struct {
    uint8_t bytes[PROTO_STOCK_FRAME_MAX];
    size_t size;
} stock_frame;

/* The sequence number that a sender uses after `sequence`. */
static inline uint8_t stock_next_sequence(uint8_t sequence)
{
    return sequence % PROTO_STOCK_LAST_SEQUENCE + 1;
}

/* The two players of one game's session, by the ids that this game knows them by. */
typedef struct {
    uint32_t own, opponent;
} stock_ids;

/* Checks that the slots and player ids in a message are ones that its sender may write. */
bool stock_check_sender(const proto_msg *msg, int slot, stock_ids ids, proto_fault *fault);

bool stock_has_ids(proto_id id);

/* Turns the player ids in a message that passed stock_check_sender() into the receiver's. */
void stock_translate_ids(proto_msg *msg, stock_ids sender, stock_ids receiver);
