/* The list of stored replays. The folder is read off the loop thread whenever the list is wanted, so files
 * may be added and removed by hand; only those that have changed are opened. */
#pragma once

#include <stdatomic.h>
#include <uv.h>

#include "protocol/buffer.h"
#include "protocol/messages.h"

enum { STORE_INDEX_MAX = 10000 }; /* Files past the newest of these are not listed. */

/* `replays` are the public ones, newest first, and are lent for the call. */
typedef void store_index_listed(void *context, const proto_replay_summary *replays, size_t count);

/* The members are private. */
typedef struct {
    uv_timer_t timer;
    uv_work_t work;
    const char *folder;
    store_index_listed *listed;
    void *context;
    bool busy;
    atomic_bool closing;
    uint64_t began, rested_at; /* The loop's milliseconds. */
    proto_buffer entries, summaries;
} store_index;

/* Borrows `folder`. */
void store_index_open(store_index *index, uv_loop_t *loop, const char *folder, store_index_listed *listed,
                      void *context);

/* Has `listed` called on a later turn of the loop, once for all the requests made until then. */
void store_index_refresh(store_index *index);

/* `index` must last until the loop has ended. */
void store_index_close(store_index *index);
