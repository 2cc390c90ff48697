/* Replays of battles that two stock games fought through the relay. The terrain and the troop tables are in
 * the games' own files, so such a replay cannot be simulated: it holds the games' frames instead of a setup
 * and orders. The envelope and the first entry are those of every replay. */
#pragma once

#include "protocol/replay.h"
#include "protocol/stock.h"

typedef enum {
    PROTO_RELAYED_FOUGHT, /* The games found the end themselves. */
    PROTO_RELAYED_RETREAT,
    PROTO_RELAYED_AUTO_RESOLVED,
    PROTO_RELAYED_ABANDONED,
    PROTO_RELAYED_LEFT, /* A game left, perhaps after it had seen the end. */
    PROTO_RELAYED_INTERRUPTED,
} proto_relayed_ending;
extern const char *const proto_relayed_ending_names[];

/* All that the wire tells of a battle. The winner is never sent. */
typedef struct {
    proto_int ending, ended_by; /* A slot, or 0. */
    proto_int tick, orders, pauses, resyncs;
    proto_int sums, differences; /* Pairs of checksums that were compared, and that differed. */
    proto_int first_difference;  /* A tick, or 0. */
    bool figures_differ, missiles_differ;
    bool truncated;   /* Frames were left out of the replay, to bound its size. */
    proto_int winner; /* Always 0, "unknown". */
} proto_relayed_outcome;
extern const proto_record proto_relayed_outcome_record;

/* Writing, as for other replays. `setup` is a setup_state. A frame is stored without its leftover memory;
 * `tick` is its sender's latest stamp. */
void proto_relayed_begin(proto_buffer *file, const proto_replay_info *info, const proto_msg *setup);
void proto_relayed_add_frame(proto_buffer *file, proto_int slot, proto_int tick, const proto_msg *msg);
void proto_relayed_end(proto_buffer *file, const proto_relayed_outcome *outcome);

typedef struct {
    int version;
    proto_replay_info info;
    proto_msg setup;
    proto_relayed_outcome outcome;
} proto_relayed_replay;

/* Whether proto_relayed_read() is the reader for this file, rather than proto_replay_read(). */
bool proto_replay_is_relayed(const uint8_t *bytes, size_t size);

typedef void proto_relayed_visitor(void *context, proto_int slot, proto_int tick, const proto_msg *msg);

/* Reads and checks a whole file, and gives each frame to `visit` unless that is NULL. */
bool proto_relayed_read(const uint8_t *bytes, size_t size, proto_relayed_replay *replay,
                        proto_relayed_visitor *visit, void *context, proto_fault *fault);
