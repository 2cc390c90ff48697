/* A test's own ENet client of a real server. */
#pragma once

#include "protocol/client/client.h"
#include "tests/support/process.h"

#define MSG(kind, ...) (&(proto_msg){.id = kind, __VA_ARGS__})

proto_client *remote_connect(const test_server *server, const char *name);

/* Reads until a message with `id` comes. Any refusal on the way fails the test. */
const proto_msg *remote_await(proto_client *client, proto_id id);

/* Connects and joins `room`, making it if need be. `entered` may be NULL. */
proto_client *remote_join(const test_server *server, const char *room, bool spectate, proto_entered *entered);

test_process remote_bot(const test_server *server, const char *room);

/* Checks in a fresh process that the server's only replay verifies, and gives what `replay show --json` says.
 */
json_t *remote_only_replay(const test_server *server);

const char *json_text(const json_t *object, const char *key);
json_int_t json_number(const json_t *object, const char *key);
