/* SIGS links at real nodes, through the DLL's portable part. */
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "bridge/carrier/uplink.h"
#include "bridge/sigs/seat.h"
#include "tests/cluster/nodes.h"
#include "tests/support/ports.h"

enum { A, B, C, GAMES_MAX = 16 };

typedef struct {
    sigs_seat seat;
    carrier_uplink uplink;
    uint16_t home;
    int fallbacks;
} game;

static test_server nodes[3];
static game games[GAMES_MAX];
static size_t game_count;

static void on_log(void *context, const char *text)
{
    ((game *)context)->fallbacks += strstr(text, "Going back") != NULL;
}

static game *start_game(const test_server *node, sigs_wish wish)
{
    game *g = &games[game_count++];
    net_addresses address;
    g->home = test_server_port(node, "sigs");
    cr_assert(net_resolve("127.0.0.1", g->home, true, &address));
    wish.game = wish.game ? wish.game : SIGS_SKIRMISH;
    sigs_seat_init(&g->seat, &wish, on_log, g, net_now());
    carrier_uplink_init(&g->uplink, &g->seat.client, &address);
    return g;
}

/* Returns false, to stand first in a condition. */
static bool run_games(void)
{
    for (size_t i = 0; i < game_count; i++)
        carrier_uplink_run(&games[i].uplink, net_now());
    return false;
}

#define PLAY_UNTIL(condition) UNTIL(run_games() || (condition))

static uint16_t port_of(const game *g)
{
    return g->seat.client.node.port ? g->seat.client.node.port : g->home;
}

static bool waits(const game *g)
{
    return g->seat.client.state == SIGS_ONLINE && g->seat.client.link.sent > 0;
}

static bool plays(game *g)
{
    return sigs_seat_status(&g->seat, true) == SIGS_STATUS_PLAYING;
}

static void expect_match(game *a, game *b)
{
    PLAY_UNTIL(plays(a) + plays(b) == 2);
    cr_expect(port_of(a) == port_of(b) && a->seat.number != b->seat.number);
}

/* The first record that answers the hello of a kit from before clusters. */
static sigs_record greet_as_older_kit(const test_server *node, const char *room)
{
    net_addresses address;
    cr_assert(net_resolve("127.0.0.1", test_server_port(node, "sigs"), true, &address));
    net_socket socket = net_dial(&address.items[0], 0);
    UNTIL(net_dial_result(socket) == 1);
    sigs_record record = {.type = SIGS_HELLO, .version = SIGS_PAIR_VERSION};
    snprintf(record.wish.room, sizeof record.wish.room, "%s", room);
    uint8_t bytes[SIGS_RECORD_MAX];
    int count = (int)sigs_write(&record, bytes);
    cr_assert_eq(net_write(socket, bytes, (size_t)count), count);
    PLAY_UNTIL((count = net_read(socket, bytes, sizeof bytes)) > 0);
    net_close(&socket);
    cr_assert_eq(sigs_read(&(sigs_reader){0}, &(const uint8_t *){bytes}, &(size_t){(size_t)count}, &record),
                 SIGS_READ_RECORD);
    return record;
}

Test(links, games_that_arrive_at_different_nodes_meet)
{
    nodes_start(nodes, NULL);
    game *friends[] = {start_game(&nodes[A], (sigs_wish){.room = "Friday", .code = "sesame"}),
                       start_game(&nodes[B], (sigs_wish){.room = "friday", .code = "sesame"})};
    game *strangers[] = {start_game(&nodes[B], (sigs_wish){.room = ""}),
                         start_game(&nodes[C], (sigs_wish){.room = ""})};
    game *lords[] = {start_game(&nodes[A], (sigs_wish){.game = SIGS_FULL}),
                     start_game(&nodes[C], (sigs_wish){.game = SIGS_FULL})};
    expect_match(friends[0], friends[1]);
    expect_match(strangers[0], strangers[1]);
    expect_match(lords[0], lords[1]);

    const test_server *other = &nodes[port_of(friends[0]) == test_server_port(&nodes[A], "sigs") ? B : A];
    game *guesser = start_game(other, (sigs_wish){.room = "friday", .code = "barley"});
    PLAY_UNTIL(guesser->seat.client.state == SIGS_ENDED);
    cr_expect(strstr(guesser->seat.client.failure, "join code is wrong"), "%s", guesser->seat.client.failure);
    test_outcome bridge =
        test_run(ARGS("bridge", "--server", node_address(other, "sigs"), "--room", "friday", "--set",
                      "server.address=127.0.0.1", "--set", "directplay.search_port=0", "--set",
                      "directplay.tcp_port=0", "--set", "directplay.udp_port=0"));
    cr_expect(bridge.status == 1 && strstr(bridge.err, "join code is wrong"), "%s", bridge.err);

    sigs_record answer = greet_as_older_kit(other, "friday");
    cr_expect(answer.type == SIGS_REFUSAL &&
                  strstr(answer.text, test_format("127.0.0.1:%d", port_of(friends[0]))),
              "%s", answer.text);
    cr_expect_eq(greet_as_older_kit(other, "saturday").type, SIGS_WELCOME);
    cr_expect_eq(greet_as_older_kit(other, "").type, SIGS_WELCOME);
    for (int n = A; n <= C; n++)
        test_server_stop(&nodes[n]);
}

Test(links, games_that_waited_apart_are_gathered_and_a_drain_moves_them)
{
    nats_start();
    nats_kill();
    nodes[A] = node_start("a", NULL);
    nodes[B] = node_start("b", NULL);
    game *apart[] = {
        start_game(&nodes[A], (sigs_wish){.room = "friday"}),
        start_game(&nodes[B], (sigs_wish){.room = "friday"}), start_game(&nodes[A], (sigs_wish){.room = ""}),
        start_game(&nodes[B], (sigs_wish){.room = ""}), start_game(&nodes[A], (sigs_wish){.room = "late"})};
    for (int i = 0; i < 5; i++)
        PLAY_UNTIL(waits(apart[i]));
    nats_start();
    expect_match(apart[0], apart[1]);
    expect_match(apart[2], apart[3]);

    kill(nodes[A].process.pid, SIGUSR1);
    PLAY_UNTIL(waits(apart[4]) && port_of(apart[4]) != apart[4]->home);
    expect_match(apart[4], start_game(&nodes[B], (sigs_wish){.room = "late"}));
    /* A host hears of no guest that has not spoken, so only the guest is told that the other has left. */
    PLAY_UNTIL(sigs_seat_take_leaver(&apart[apart[0]->seat.number == 0]->seat) != SIGS_NOBODY);
    PLAY_UNTIL(apart[0]->seat.client.state == SIGS_ONLINE && port_of(apart[0]) != apart[0]->home);
    cr_expect_eq(test_wait(nodes[A].process).status, 0);
    test_server_stop(&nodes[B]);
}

Test(links, a_game_that_was_redirected_returns_to_its_table_when_that_node_starts_again)
{
    const char *folder = test_format("server.data_dir=%s", test_path("kept"));
    const char *port = test_format("sigs.port=%d", test_reserve_port());
    nats_start();
    nodes[A] = node_start("a", ARGS(folder, port));
    test_server_await_log(&nodes[A], "cluster_joined", 1);
    game *host = start_game(&nodes[A], (sigs_wish){.room = "friday"});
    PLAY_UNTIL(waits(host));
    nodes[B] = node_start("b", NULL);
    test_server_await_log(&nodes[B], "cluster_node_up", 1);
    game *guest = start_game(&nodes[B], (sigs_wish){.room = "friday"});
    expect_match(host, guest);
    cr_assert_eq(port_of(guest), host->home);

    test_server_stop(&nodes[A]);
    uint8_t frame[] = {PROTO_IDLE_ORDER, 4, 0, 0, 0, 0, 0, 0};
    cr_assert(sigs_seat_send(&guest->seat, SIGS_EVERYONE, frame, sizeof frame));
    nodes[A] = node_start("a", ARGS(folder, port));
    PLAY_UNTIL(sigs_seat_sender(&host->seat) == guest->seat.number);
    test_server_stop(&nodes[A]);
    test_server_stop(&nodes[B]);
}

Test(links, a_game_that_is_sent_to_a_wrong_address_is_served_where_it_asked)
{
    nats_start();
    nodes[A] = node_start("a", NULL);
    visitor *load = visit(&nodes[A], join_request("load"));
    UNTIL(load->entered.slot);
    nodes[B] = node_start("b", ARGS("server.public_address=127.0.0.2")); /* It listens on 127.0.0.1. */
    test_server_await_log(&nodes[A], "cluster_node_up", 1);
    game *g = start_game(&nodes[A], (sigs_wish){.room = "friday"});
    PLAY_UNTIL(waits(g));
    cr_expect(g->fallbacks == 1 && port_of(g) == g->home);
    test_server_stop(&nodes[B]);
    test_server_stop(&nodes[A]);
}

/* The game at b cannot reach a, which would otherwise gather the room, since its name comes first. */
Test(links, a_game_that_came_home_stays_and_draws_its_opponent)
{
    nats_start();
    nodes[A] = node_start("a", ARGS("server.public_address=127.0.0.2"));
    game *first[] = {start_game(&nodes[A], (sigs_wish){.room = "friday"}),
                     start_game(&nodes[A], (sigs_wish){.room = ""})};
    PLAY_UNTIL(waits(first[0]) && waits(first[1]));
    nodes[B] = node_start("b", NULL);
    test_server_await_log(&nodes[B], "cluster_joined", 1);
    game *second[] = {start_game(&nodes[B], (sigs_wish){.room = "friday"}),
                      start_game(&nodes[B], (sigs_wish){.room = ""})};
    for (int i = 0; i < 2; i++) {
        expect_match(first[i], second[i]);
        cr_expect(second[i]->fallbacks <= 1 && port_of(second[i]) == second[i]->home);
    }
    test_server_stop(&nodes[B]);
    test_server_stop(&nodes[A]);
}
