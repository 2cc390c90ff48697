#include "tests/e2e/remote.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <stdio.h>

enum { PATIENCE_MS = 60000 };

proto_client *remote_connect(const test_server *server, const char *name)
{
    proto_fault fault = {0};
    proto_client *client =
        proto_client_connect("127.0.0.1", test_server_port(server, "enet"), name, PATIENCE_MS, &fault);
    cr_assert_not_null(client, "%s", fault.sentence);
    return client;
}

const proto_msg *remote_await(proto_client *client, proto_id id)
{
    const proto_msg *msg;
    for (uint32_t began = proto_client_clock(); proto_client_clock() - began < PATIENCE_MS;) {
        if (proto_client_receive(client, PATIENCE_MS, &msg) != PROTO_CLIENT_MESSAGE)
            break;
        if (msg->id == id)
            return msg;
        if (msg->id == PROTO_ERROR)
            cr_assert_fail("%s: %s", msg->error.code, msg->error.message);
    }
    cr_assert_fail("no \"%s\" came", proto_op_name(id));
    return NULL;
}

proto_client *remote_join(const test_server *server, const char *room, bool spectate, proto_entered *entered)
{
    proto_client *client = remote_connect(server, "Tester");
    proto_msg join = {.id = PROTO_JOIN_ROOM, .entry = {.create = true, .spectate = spectate}};
    snprintf(join.entry.room, sizeof join.entry.room, "%s", room);
    proto_client_send(client, &join);
    const proto_msg *answer = remote_await(client, PROTO_ENTERED);
    if (entered)
        *entered = answer->entered;
    return client;
}

test_process remote_bot(const test_server *server, const char *room)
{
    return test_spawn(ARGS("bot", "--server", test_format("127.0.0.1:%d", test_server_port(server, "enet")),
                           "--room", room, "--json"));
}

json_t *remote_only_replay(const test_server *server)
{
    glob_t files;
    cr_assert(glob(test_format("%s/replays/*", server->data_dir), 0, NULL, &files) == 0 &&
              files.gl_pathc == 1);
    test_outcome verified = test_run(ARGS("replay", "verify", files.gl_pathv[0]));
    cr_expect_eq(verified.status, 0, "%s", verified.err);
    json_t *shown = test_run(ARGS("replay", "show", files.gl_pathv[0], "--json")).json;
    globfree(&files);
    return shown;
}

const char *json_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

json_int_t json_number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}
