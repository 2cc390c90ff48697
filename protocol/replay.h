/* Replay files, as docs/replays.md describes them: a battle's setup, its orders, and hashes to check them by.
 * A file stands alone: it holds the map, the armies and the rule values. */
#pragma once

#include "protocol/buffer.h"
#include "protocol/messages.h"
#include "sim/battle.h"

enum {
    PROTO_REPLAY_VERSION = 1,
    PROTO_REPLAY_SIZE_MAX = 64 * 1024 * 1024,
    PROTO_REPLAY_CHECK_PERIOD = 1000, /* Ticks between hashes. */
};

/* Who had a seat. */
typedef struct {
    proto_int account; /* 0 for a guest or a bot. */
    proto_int bot, skill;
    proto_int tier; /* The army's size. */
    bool assist;
    proto_int shield;                      /* 0 in a file from before it was kept. */
    proto_int left_out[SIM_SOLDIER_TYPES]; /* As in the result, for a battle that is resumed. */
} proto_replay_seat;

/* What is known of a match as it starts, apart from the setup. */
typedef struct {
    proto_int kind;    /* proto_room_kind */
    proto_int started; /* Seconds since 1970. */
    proto_int ticks_per_second;
    char program[33], rule_set[17];
    proto_room_name room;
    bool private;
    proto_name players[PROTO_SEATS]; /* By slot. */
    proto_int milliseconds;          /* After `started`. */
    bool has_seats; /* False in the files of the first release, which has none of the rest. */
    bool custom_armies;
    proto_replay_seat first, second;
    proto_contest contest;
} proto_replay_info;

/* Writing: the file grows by appending as the battle goes. Check `file->failed` at the end. `battle` names
 * the map; its terrain and armies are taken from `setup`. */
void proto_replay_begin(proto_buffer *file, const proto_replay_info *info, const sim_mapfile *battle,
                        const sim_setup *setup);
void proto_replay_add_order(proto_buffer *file, const sim_order *order);
void proto_replay_add_check(proto_buffer *file, const sim_battle *battle);
void proto_replay_end(proto_buffer *file, const proto_result *result);
/* For a battle whose state is not at hand. The result holds only the tick, so the file will not verify. */
void proto_replay_end_unfinished(proto_buffer *file, proto_int tick);

typedef struct {
    proto_int tick;
    char hash[PROTO_HASH_LENGTH + 1];
} proto_replay_check;

/* A tick in which two stock games resynchronised: see sim/resync.h. */
typedef struct {
    proto_int tick;
    bool rollback;           /* Else they only reset their ticks. */
    proto_int snapshot_tick; /* A rollback restores the records as they were after this tick. */
} proto_replay_resync;

void proto_replay_add_resync(proto_buffer *file, const proto_replay_resync *resync);

typedef struct {
    int version, revision; /* Of the format, and of the simulation that fought it. */
    proto_replay_info info;
    sim_mapfile battle;
    sim_setup setup;
    const sim_order *orders; /* By rising tick; each has passed sim_order_check(). */
    size_t order_count;
    const proto_replay_check *checks;
    size_t check_count;
    const proto_replay_resync *resyncs; /* By rising tick. */
    size_t resync_count;
    proto_result result;
} proto_replay;

/* Reads and checks a whole file. Returns NULL with the place and the cause in `fault`. */
proto_replay *proto_replay_read(const uint8_t *bytes, size_t size, proto_fault *fault);

/* A place in a file, and the battle as the entries before it left it. */
typedef struct {
    size_t offset;
    const sim_battle *battle;
} proto_replay_bookmark;

/* Reads only the description and what follows `from`, so `battle` and `setup` are left zeroed. If `from` is
 * NULL, it reads everything. */
proto_replay *proto_replay_read_from(const uint8_t *bytes, size_t size, const proto_replay_bookmark *from,
                                     proto_fault *fault);
/* The same for a file that has been written as far as `tick`, and not ended. Its result holds only that tick.
 */
proto_replay *proto_replay_read_unfinished(const uint8_t *bytes, size_t size,
                                           const proto_replay_bookmark *from, proto_int tick,
                                           proto_fault *fault);
void proto_replay_free(proto_replay *replay);
