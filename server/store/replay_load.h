/* Reading one stored replay, off the loop thread. */
#pragma once

#include <uv.h>

#include "protocol/replay.h"

/* Letters, digits, '-', '_' and '.', and no dot first: so it is never a path. */
typedef struct {
    char text[PROTO_REPLAY_NAME_MAX + 1];
} store_name;

/* False unless `file` is such a name and ".tyr". */
bool store_name_of_file(const char *file, store_name *name);

/* Takes over `replay`. If that is NULL, `fault` has a sentence for a player. */
typedef void store_replay_loaded(void *context, proto_replay *replay, const proto_fault *fault);

/* Reads `name`.tyr of `folder`, or a copy of `unsaved` if that is not NULL, and calls `loaded` on a later
 * turn of the loop. `name` is unchecked. False, with no call to come, if out of memory. */
bool store_load_replay(uv_loop_t *loop, const char *folder, const char *name, const proto_buffer *unsaved,
                       store_replay_loaded *loaded, void *context);

/* May take over the bytes of `file`. If that is NULL, `fault` has a sentence for a player. */
typedef void store_replay_fetched(void *context, proto_buffer *file, const proto_fault *fault);

/* The same, but it gives the bytes, unchecked. */
bool store_fetch_replay(uv_loop_t *loop, const char *folder, const char *name, const proto_buffer *unsaved,
                        store_replay_fetched *fetched, void *context);
