/* Saving replays, off the loop thread. A write that fails is kept in memory and tried again. */
#pragma once

#include <uv.h>

#include "protocol/buffer.h"
#include "protocol/messages.h"
#include "server/log.h"

enum { STORE_REPLAY_NAME_MAX = PROTO_REPLAY_NAME_MAX };

typedef struct store_replays store_replays;

/* `folder` exists. NULL if out of memory. */
store_replays *store_replays_open(uv_loop_t *loop, const char *folder, server_log *log);

/* Takes over the bytes of `file`, and writes them as `name`.tyr. */
void store_replays_save(store_replays *store, const char *name, proto_buffer *file);

/* The bytes of a replay that is not safely on the disk yet, or NULL. They last until the loop runs again. */
const proto_buffer *store_replays_unsaved(const store_replays *store, const char *name);

/* Gives each unsaved replay a last try. Run the loop until it is empty, then call store_replays_free(). */
void store_replays_close(store_replays *store);

/* False if any replay was lost. */
bool store_replays_free(store_replays *store);

/* A name that sorts by `unix_time` and that cannot be guessed, such as 20261225-181500-3f9c0a7e51b2d864. */
void store_replay_name(int64_t unix_time, char out[STORE_REPLAY_NAME_MAX + 1]);
