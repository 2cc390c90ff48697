#include "tests/cluster/nodes.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/ports.h"
#include "tests/support/support.h"

enum { PATIENCE_MS = 60000, POLL_MS = 20, VISITORS_MAX = 64, SETTINGS_MAX = 16 };

static pid_t nats_pid;
static int nats_port;
static visitor visitors[VISITORS_MAX];
static size_t visitor_count;

/* NATS writes `ports_file` once it listens. */
static bool nats_listens(const char *ports_file, const char *log)
{
    if (waitpid(nats_pid, NULL, WNOHANG) != 0)
        cr_assert_fail("NATS did not start: %s", test_read_file(log, NULL));
    return access(ports_file, F_OK) == 0;
}

int nats_start_with(const char *password)
{
    static int serial;
    const char *program =
        getenv("TILTYARD_NATS_SERVER") ? getenv("TILTYARD_NATS_SERVER") : "/usr/sbin/nats-server";
    if (access(program, X_OK) != 0)
        test_skip("nats-server is not installed; .ci/steps/14-nats.sh installs it");
    const char *folder = test_path(test_format("nats-%d", ++serial));
    cr_assert_eq(mkdir(folder, S_IRWXU), 0);
    if (!nats_port)
        nats_port = test_reserve_port();
    const char *log = test_format("%s/log", folder);
    const char *const *arguments =
        ARGS("nats-server", "-a", "127.0.0.1", "-p", test_format("%d", nats_port), "-js", "-sd", folder,
             "--ports_file_dir", folder, "-l", log, "--user", "node", "--pass", password);
    nats_pid = fork();
    if (nats_pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execv(program, (char *const *)arguments);
        _exit(127);
    }
    cr_assert_gt(nats_pid, 0);
    const char *ports_file = test_format("%s/nats-server_%d.ports", folder, (int)nats_pid);
    UNTIL(nats_listens(ports_file, log));
    return nats_port;
}

void nats_start(void)
{
    nats_start_with(NATS_PASSWORD);
}

void nats_signal(int number)
{
    cr_assert(nats_pid > 0 && kill(nats_pid, number) == 0);
}

void nats_kill(void)
{
    nats_signal(SIGKILL);
    waitpid(nats_pid, NULL, 0);
    nats_pid = 0;
}

test_server node_start(const char *name, const char *const *settings)
{
    const char *all[SETTINGS_MAX] = {
        test_format("cluster.nats_url=nats://node:" NATS_PASSWORD "@127.0.0.1:%d", nats_port),
        test_format("cluster.node=%s", name), "match.countdown_ticks=0", "web.requests_per_second=10000"};
    for (int i = 0; settings && settings[i]; i++)
        all[4 + i] = settings[i];
    return test_server_start(all);
}

void nodes_start(test_server nodes[3], const char *const *settings)
{
    nats_start();
    for (int i = 0; i < 3; i++)
        nodes[i] = node_start((const char[]){(char)('a' + i), '\0'}, settings);
    for (int i = 0; i < 3; i++) {
        test_server_await_log(&nodes[i], "cluster_joined", 1);
        test_server_await_log(&nodes[i], "cluster_node_up", 2);
    }
}

const char *node_address(const test_server *node, const char *port)
{
    return test_format("127.0.0.1:%d", test_server_port(node, port));
}

static void listen_to(visitor *v)
{
    const proto_msg *msg;
    proto_client_status status;
    while ((status = proto_client_receive(v->client, 0, &msg)) == PROTO_CLIENT_MESSAGE) {
        if (msg->id == PROTO_ENTERED)
            v->entered = msg->entered;
        if (msg->id == PROTO_ERROR)
            v->error = msg->error;
        if (msg->id == PROTO_ROOM_STATE)
            v->state = msg->room_state;
        if (msg->id == PROTO_DELTA)
            v->tick = msg->frame.tick;
        v->holds += msg->id == PROTO_ROOM_STATE && msg->room_state.hold != PROTO_HOLD_NONE;
        v->finished |= msg->id == PROTO_RESULT;
        v->registered |= msg->id == PROTO_REGISTERED;
    }
    v->closed = status == PROTO_CLIENT_CLOSED;
}

void nodes_turn(uint32_t since, const char *awaited)
{
    if (proto_client_clock() - since > PATIENCE_MS)
        cr_assert_fail("gave up waiting until %s", awaited);
    usleep(POLL_MS * 1000);
    for (size_t i = 0; i < visitor_count; i++)
        listen_to(&visitors[i]);
}

visitor *visit(const test_server *node, const proto_msg *request)
{
    proto_fault fault = {0};
    cr_assert_lt(visitor_count, VISITORS_MAX);
    visitor *v = &visitors[visitor_count++];
    v->client =
        proto_client_connect("127.0.0.1", test_server_port(node, "enet"), "Tester", PATIENCE_MS, &fault);
    cr_assert_not_null(v->client, "%s", fault.sentence);
    if (request)
        proto_client_send(v->client, request);
    return v;
}

const proto_msg *join_request(const char *room)
{
    static proto_msg msg = {.id = PROTO_JOIN_ROOM, .entry.create = true};
    snprintf(msg.entry.room, sizeof msg.entry.room, "%s", room);
    return &msg;
}

static uint16_t port_of(const visitor *v)
{
    uint16_t port;
    proto_client_address(v->client, &port);
    return port;
}

bool visitor_is_at(const visitor *v, const test_server *node)
{
    return port_of(v) == test_server_port(node, "enet");
}

bool visitors_together(const visitor *a, const visitor *b)
{
    return a->entered.slot + b->entered.slot == 3 && port_of(a) == port_of(b) &&
           strcmp(a->entered.room, b->entered.room) == 0;
}

static const char *ask(const test_server *node, const char *port, const char *request)
{
    static char answer[256 * 1024];
    struct sockaddr_in address = {
        AF_INET, htons(test_server_port(node, port)), {htonl(INADDR_LOOPBACK)}, {0}};
    struct timeval patience = {.tv_sec = PATIENCE_MS / 1000};
    int stream = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(stream, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    cr_assert(connect(stream, (struct sockaddr *)&address, sizeof address) == 0 &&
              write(stream, request, strlen(request)) > 0);
    ssize_t size = recv(stream, answer, sizeof answer - 1, MSG_WAITALL);
    close(stream);
    cr_assert_gt(size, 0);
    answer[size] = '\0';
    cr_assert(strstr(answer, " 200 "), "%s", answer);
    return strstr(answer, "\r\n\r\n");
}

#define HEADERS " HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n"

bool node_lists(const test_server *node, const char *room)
{
    return strstr(ask(node, "web", "GET /api/rooms" HEADERS "\r\n"), test_format("\"%s\"", room)) != NULL;
}

const char *node_admin(const test_server *node, const char *path, const char *json)
{
    const char *token = test_keep(test_read_file(test_format("%s/admin.token", node->data_dir), NULL));
    const char *head =
        test_format("%s" HEADERS "Authorization: Bearer %.*s\r\n", path, (int)strcspn(token, "\n"), token);
    return ask(node, "admin",
               json ? test_format("POST %sContent-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                                  head, strlen(json), json)
                    : test_format("GET %s\r\n", head));
}
