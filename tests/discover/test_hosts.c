/* `tiltyard discover` with named hosts, all on loopback. Every run here has --no-broadcast. */
#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <poll.h>
#include <string.h>

#include "protocol/query.h"
#include "tests/support/process.h"

enum { PATIENCE_MS = 30000 };

#define DISCOVER(...) ARGS("discover", "--no-broadcast", __VA_ARGS__)

/* A UDP socket on loopback that answers only when the test does. */
static int open_socket(const char **address)
{
    struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    cr_assert_eq(bind(descriptor, (struct sockaddr *)&own, sizeof own), 0);
    cr_assert_eq(getsockname(descriptor, (struct sockaddr *)&own, &(socklen_t){sizeof own}), 0);
    *address = test_format("127.0.0.1:%d", ntohs(own.sin_port));
    return descriptor;
}

static uint32_t await_query(int descriptor, struct sockaddr_in *from)
{
    uint8_t bytes[PROTO_QUERY_SIZE];
    uint32_t nonce;
    cr_assert_eq(poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, PATIENCE_MS), 1);
    ssize_t size =
        recvfrom(descriptor, bytes, sizeof bytes, 0, (struct sockaddr *)from, &(socklen_t){sizeof *from});
    cr_assert(size > 0 && proto_query_read(bytes, (size_t)size, &nonce));
    return nonce;
}

static void answer(int descriptor, const struct sockaddr_in *to, proto_query_reply reply, size_t cut)
{
    uint8_t bytes[PROTO_QUERY_SIZE];
    size_t size = proto_query_reply_write(&reply, bytes) - cut;
    cr_assert_eq(sendto(descriptor, bytes, size, 0, (const struct sockaddr *)to, sizeof *to), (ssize_t)size);
}

Test(hosts, a_server_is_listed_once_as_a_table_and_as_json)
{
    test_server server = test_server_start(ARGS("server.name=Große Halle"));
    int port = test_server_port(&server, "enet");
    const char *address = test_format("127.0.0.1:%d", port);
    test_outcome table = test_run(DISCOVER("--timeout", "60", address));
    cr_expect_eq(table.status, 0, "%s", table.err);
    cr_expect(strstr(table.out, address) && strstr(table.out, "  Große Halle\n"), "%s", table.out);

    test_outcome listed = test_run(
        DISCOVER("--timeout", "60", "--json", "--port", test_format("%d", port), "localhost", address));
    json_t *expected = json_pack("[{s:s, s:s, s:i, s:i, s:i, s:b, s:s, s:i}]", "name", "Große Halle",
                                 "address", "127.0.0.1", "port", port, "rooms", 0, "clients", 0, "full",
                                 false, "program", "tiltyard " TILTYARD_VERSION, "version", PROTO_VERSION);
    cr_expect_eq(json_object_del(json_array_get(listed.json, 0), "ping_ms"), 0);
    cr_expect(json_equal(listed.json, expected), "%s", listed.out);
    json_decref(expected);
    test_server_stop(&server);
}

Test(hosts, a_silent_host_is_named_and_fails)
{
    const char *address;
    open_socket(&address);
    test_outcome outcome = test_run(DISCOVER("--timeout", "0.05", "--json", address));
    cr_expect_eq(outcome.status, 1);
    cr_expect_str_eq(outcome.out, "[]\n");
    cr_expect(strstr(outcome.err, test_format("%s does not answer", address)), "%s", outcome.err);
}

Test(hosts, bad_answers_are_passed_over_and_the_query_is_repeated)
{
    const char *address;
    struct sockaddr_in asker;
    int descriptor = open_socket(&address);
    test_process process = test_spawn(DISCOVER("--timeout", "6", address));
    uint32_t nonce = await_query(descriptor, &asker);
    answer(descriptor, &asker, (proto_query_reply){nonce - 1, 0, {.version = 1, .server = "Stale"}}, 0);
    answer(descriptor, &asker, (proto_query_reply){nonce + 1, 0, {.version = 1, .server = "Unasked"}}, 0);
    answer(descriptor, &asker, (proto_query_reply){nonce, 0, {.version = 1, .server = "Torn"}}, 3);
    answer(descriptor, &asker, (proto_query_reply){nonce, 0, {.version = 1, .server = "\x1b[2J"}}, 0);
    nonce = await_query(descriptor, &asker);
    answer(descriptor, &asker, (proto_query_reply){nonce, 0, {.version = 1, .full = true, .server = "Keep"}},
           0);
    test_outcome outcome = test_wait(process);
    cr_expect_eq(outcome.status, 0, "%s", outcome.err);
    cr_expect(strstr(outcome.out, "Keep (full)\n"), "%s", outcome.out);
}

Test(hosts, bad_usage_names_its_cause)
{
    static const char *const cases[][3] = {
        {"--port", "0", "--port must be"},          {"--timeout", "soon", "--timeout must be"},
        {"--timeout", "nan", "--timeout must be"},  {"--timeout", "61", "--timeout must be"},
        {"--json", "127.0.0.1:70000", "HOST:PORT"}, {"--json", "::1", "IPv4"},
        {"--json", "--json", "needs a HOST"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_outcome outcome = test_run(DISCOVER(cases[i][0], cases[i][1]));
        cr_expect(outcome.status == 2 && strstr(outcome.err, cases[i][2]), "%s: %s", cases[i][1],
                  outcome.err);
    }
}
