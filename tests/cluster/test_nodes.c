/* Three real nodes and a real nats-server. */
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "tests/cluster/nodes.h"
#include "tests/support/ports.h"
#include "tests/support/support.h"

enum { A, B, C };

static test_server nodes[3];

static test_process start_bot(const test_server *node, const char *room)
{
    return test_spawn(
        ARGS("bot", "--server", node_address(node, "enet"), "--json", room ? "--room" : NULL, room));
}

static void expect_one_battle(test_process first, test_process second)
{
    test_outcome a = test_wait(first);
    test_outcome b = test_wait(second);
    cr_assert(a.status == 0 && b.status == 0, "%s%s", a.err, b.err);
    cr_expect(json_equal(json_object_get(a.json, "hash"), json_object_get(b.json, "hash")));
}

Test(nodes, players_who_arrive_at_different_nodes_meet)
{
    nodes_start(nodes, ARGS("match.ticks_per_second=5000"));
    expect_one_battle(start_bot(&nodes[A], "bots"), start_bot(&nodes[B], "bots"));

    visitor *pairs[6][2];
    for (int i = 0; i < 12; i++)
        pairs[i / 2][i % 2] = visit(&nodes[i % 3], NULL);
    for (int i = 0; i < 12; i++)
        proto_client_send(pairs[i / 2][i % 2]->client,
                          i < 2 ? MSG(PROTO_QUICK_MATCH) : join_request(test_format("room-%d", i / 2)));
    for (int i = 0; i < 6; i++)
        UNTIL(visitors_together(pairs[i][0], pairs[i][1]));
    for (int i = 0; i < 15; i++)
        UNTIL(node_lists(&nodes[i % 3], pairs[1 + i / 3][0]->entered.room));

    /* With a room on each of the others, the new node is the least loaded. */
    for (int n = A; n <= C; n++) {
        proto_msg pinned = *join_request(test_format("pinned-%d", n));
        pinned.entry.hops = PROTO_MOST_HOPS;
        visit(&nodes[n], &pinned);
        UNTIL(node_lists(&nodes[A], pinned.entry.room));
    }

    /* A program that sends on without waiting, and resumes where it first connected, notices nothing. */
    test_server fresh = node_start("d", NULL);
    test_server_await_log(&nodes[A], "cluster_node_up", 3);
    visitor *hasty = visit(&nodes[A], MSG(PROTO_CREATE_ROOM));
    proto_client_send(hasty->client, MSG(PROTO_SEAT_BOT, .choice.bot = PROTO_BOT_CLASSIC));
    UNTIL(hasty->state.seats.count == 2);
    cr_expect(visitor_is_at(hasty, &fresh) && !*hasty->error.code);
    proto_msg resume = {.id = PROTO_RESUME};
    memcpy(resume.entry.token, hasty->entered.token, sizeof resume.entry.token);
    visitor *again = visit(&nodes[A], &resume);
    UNTIL(again->entered.slot == 1 && hasty->closed);

    test_server_stop(&fresh);
    for (int n = A; n <= C; n++) {
        test_server_await_log(&nodes[n], "cluster_node_stopped", 1);
        const char *log = test_server_stop(&nodes[n]);
        cr_expect(!strstr(log, "cluster_bad_record") && !strstr(log, NATS_PASSWORD), "%s", log);
    }
}

/* Two players who stand still, so that their battle lasts. With every hop spent, they are served where they
 * ask. */
static visitor *begin_battle(const test_server *node, const char *room, visitor **opponent)
{
    proto_msg join = *join_request(room);
    join.entry.hops = PROTO_MOST_HOPS;
    visitor *first = visit(node, &join);
    *opponent = visit(node, &join);
    UNTIL(visitors_together(first, *opponent));
    proto_client_send(first->client, MSG(PROTO_READY));
    proto_client_send((*opponent)->client, MSG(PROTO_READY));
    UNTIL(first->tick > 0);
    return first;
}

static void expect_undisturbed(visitor *v)
{
    proto_int tick = v->tick;
    UNTIL(v->tick > tick);
    cr_expect(!v->closed && !v->finished && !v->holds && !*v->error.code, "in %s", v->entered.room);
}

Test(nodes, one_is_drained_and_one_killed_and_no_match_on_the_others_is_disturbed)
{
    enum { EACH = 4 };
    nodes_start(nodes, NULL);
    visitor *players[3][EACH];
    visitor *opponents[3][EACH];
    for (int i = 0; i < 3 * EACH; i++)
        players[i % 3][i / 3] =
            begin_battle(&nodes[i % 3], test_format("battle-%d", i), &opponents[i % 3][i / 3]);
    UNTIL(node_lists(&nodes[A], "battle-11") && node_lists(&nodes[B], "battle-11"));

    kill(nodes[B].process.pid, SIGUSR1);
    kill(nodes[C].process.pid, SIGKILL);
    test_wait(nodes[C].process);
    test_server_await_log(&nodes[B], "draining", 1);
    UNTIL(!node_lists(&nodes[A], "battle-11") && !node_lists(&nodes[B], "battle-11"));
    visitor *newcomers[] = {visit(&nodes[B], join_request("new")), visit(&nodes[A], join_request("new")),
                            visit(&nodes[B], MSG(PROTO_QUICK_MATCH)),
                            visit(&nodes[B], MSG(PROTO_QUICK_MATCH))};
    UNTIL(visitors_together(newcomers[0], newcomers[1]) && visitors_together(newcomers[2], newcomers[3]));
    cr_expect(visitor_is_at(newcomers[0], &nodes[A]) && visitor_is_at(newcomers[2], &nodes[A]));

    for (int i = 0; i < EACH; i++) {
        expect_undisturbed(players[B][i]);
        proto_client_send(opponents[B][i]->client, MSG(PROTO_RETREAT));
        UNTIL(players[B][i]->finished);
    }
    cr_expect_eq(test_wait(nodes[B].process).status, 0);

    /* The dead node's battles are back under their names, and their seats are found from any node. */
    test_server back = node_start("c", ARGS(test_format("server.data_dir=%s", nodes[C].data_dir)));
    UNTIL(node_lists(&nodes[A], "battle-2"));
    proto_msg resume = {.id = PROTO_RESUME};
    memcpy(resume.entry.token, players[C][0]->entered.token, sizeof resume.entry.token);
    visitor *resumed = visit(&nodes[A], &resume);
    UNTIL(resumed->entered.slot || *resumed->error.code);
    cr_expect(visitor_is_at(resumed, &back) && strcmp(resumed->entered.room, "battle-2") == 0);

    for (int i = 0; i < EACH; i++)
        expect_undisturbed(players[A][i]);
    test_server_stop(&back);
    test_server_stop(&nodes[A]);
}

static void expect_alone_then_joined(const char *room, void (*bring_back)(void))
{
    visitor *first = visit(&nodes[A], join_request(room));
    visitor *second = visit(&nodes[A], join_request(room));
    UNTIL(visitors_together(first, second));
    UNTIL(!node_lists(&nodes[B], "battle"));
    bring_back();
    UNTIL(node_lists(&nodes[B], room) && node_lists(&nodes[B], "battle"));
}

static void thaw(void)
{
    nats_signal(SIGCONT);
}

Test(nodes, each_serves_by_itself_while_nats_is_absent_dead_or_hanging)
{
    visitor *opponent;
    nats_start();
    nats_kill();
    nodes[A] = node_start("a", NULL);
    nodes[B] = node_start("b", NULL);
    visitor *player = begin_battle(&nodes[A], "battle", &opponent);
    expect_alone_then_joined("absent", nats_start);
    nats_kill();
    expect_alone_then_joined("dead", nats_start);
    nats_signal(SIGSTOP);
    expect_alone_then_joined("hanging", thaw);
    expect_undisturbed(player);

    visitor *first = visit(&nodes[A], MSG(PROTO_QUICK_MATCH));
    visitor *second = visit(&nodes[B], MSG(PROTO_QUICK_MATCH));
    UNTIL(visitors_together(first, second));
    test_server_stop(&nodes[B]);
    const char *log = test_server_stop(&nodes[A]);
    cr_expect(strstr(log, "cluster_alone") && !strstr(log, NATS_PASSWORD), "%s", log);
}

Test(nodes, a_client_that_is_sent_to_a_wrong_address_is_served_where_it_asked)
{
    nats_start();
    nodes[A] = node_start("a", ARGS("log.level=debug"));
    visitor *first = visit(&nodes[A], join_request("first"));
    UNTIL(first->entered.slot);
    nodes[B] = node_start("b", ARGS("server.public_address=127.0.0.2")); /* It listens on 127.0.0.1. */
    test_server_await_log(&nodes[A], "cluster_node_up", 1);
    visitor *second = visit(&nodes[A], join_request("second"));
    UNTIL(second->entered.slot);
    cr_expect(visitor_is_at(second, &nodes[A]));
    test_server_stop(&nodes[B]);
    cr_expect(strstr(test_server_stop(&nodes[A]), "cluster_redirect"));
}

static bool holds_ban(const test_server *node, const char *range)
{
    return strstr(node_admin(node, "/api/bans", NULL), test_format("\"%s\"", range)) != NULL;
}

static void order(const test_server *node, const char *path, const char *range)
{
    node_admin(node, path, test_format("{\"address\": \"%s\"}", range));
}

Test(nodes, a_ban_on_one_holds_on_all)
{
    enum { MANY = 200 }; /* More than can wait for NATS at once. */
    nodes_start(nodes, NULL);
    cr_expect(strstr(node_admin(&nodes[A], "/metrics", NULL), "\ntiltyard_cluster_nodes 3\n"));
    visitor *guests[] = {visit(&nodes[B], NULL), visit(&nodes[C], NULL)};
    node_admin(&nodes[A], "/api/ban", "{\"address\": \"127.0.0.1\", \"seconds\": 600, \"reason\": \"Rude\"}");
    for (int i = 0; i < 2; i++) {
        UNTIL(guests[i]->closed);
        cr_expect(strcmp(guests[i]->error.code, "banned") == 0 && strstr(guests[i]->error.message, "Rude"));
    }
    test_outcome bot = test_wait(start_bot(&nodes[C], NULL));
    cr_expect(bot.status == 1 && strstr(bot.err, "(banned)"), "%s", bot.err);

    /* While NATS is away, one node lifts that ban and another makes more. NATS comes back with nothing. */
    nats_kill();
    order(&nodes[B], "/api/unban", "127.0.0.1");
    for (int i = 0; i < MANY; i++)
        order(&nodes[C], "/api/ban", test_format("2001:db8:%x::/48", i + 1));
    nats_start();
    const char *last = test_format("2001:db8:%x::/48", MANY);
    for (int n = A; n <= C; n++)
        UNTIL(holds_ban(&nodes[n], last) && !holds_ban(&nodes[n], "127.0.0.1"));

    order(&nodes[A], "/api/ban", "192.0.2.0/24");
    for (int n = A; n <= C; n++)
        test_server_stop(&nodes[n]);
    test_server late = node_start("d", NULL);
    UNTIL(holds_ban(&late, "2001:db8:1::/48") && holds_ban(&late, last) && holds_ban(&late, "192.0.2.0/24"));
    cr_expect(!holds_ban(&late, "127.0.0.1"));
    test_server_stop(&late);
}

static bool holds_ruling(const test_server *node, const char *kind)
{
    return strstr(node_admin(node, "/api/rulings", NULL), test_format("\"%s\"", kind));
}

Test(nodes, a_mute_and_an_accounts_ban_on_one_hold_on_all)
{
    nodes_start(nodes, NULL);
    visitor *guest = visit(&nodes[A], NULL);
    visitor *member = visit(&nodes[C], MSG(PROTO_REGISTER, .account.name = "Ann"));
    UNTIL(member->registered);
    node_admin(&nodes[A], "/api/mute",
               test_format("{\"player\": %lld, \"seconds\": 600}",
                           (long long)proto_client_greeting(guest->client)->player));
    UNTIL(holds_ruling(&nodes[B], "mute") && strstr(node_admin(&nodes[B], "/api/accounts", NULL), "Ann"));
    visitor *moved = visit(&nodes[B], MSG(PROTO_LOBBY_CHAT, .chat.text = "Hi"));
    UNTIL(*moved->error.code);
    cr_expect_str_eq(moved->error.code, "muted");

    /* NATS comes back with nothing. */
    nats_kill();
    node_admin(&nodes[B], "/api/ban", "{\"account\": \"Ann\"}");
    node_admin(&nodes[B], "/api/unmute",
               test_format("{\"player\": %lld}", (long long)proto_client_greeting(moved->client)->player));
    nats_start();
    UNTIL(member->closed && holds_ruling(&nodes[A], "ban") && !holds_ruling(&nodes[A], "mute"));
    cr_expect_str_eq(member->error.code, "banned");
    for (int n = A; n <= C; n++)
        test_server_stop(&nodes[n]);
}

Test(nodes, a_bot_waits_for_its_own_node_to_restart_and_gives_up_if_its_seat_is_gone)
{
    nats_start();
    nodes[A] = node_start("a", NULL);
    visitor *load = visit(&nodes[A], join_request("load"));
    UNTIL(load->entered.slot);
    const char *port = test_format("enet.port=%d", test_reserve_port());
    nodes[B] = node_start("b", ARGS(port));
    test_server_await_log(&nodes[A], "cluster_node_up", 1);
    test_process bots[] = {start_bot(&nodes[A], "r"), start_bot(&nodes[A], "r")};
    test_server_await_log(&nodes[B], "battle_started", 1);
    test_server_stop(&nodes[A]);
    test_server_stop(&nodes[B]);

    test_server back = node_start("b", ARGS(port, test_format("server.data_dir=%s", nodes[B].data_dir)));
    test_server_await_log(&back, "player_resumed", 2);
    test_server_stop(&back);
    test_server blank = node_start("b", ARGS(port));
    for (int i = 0; i < 2; i++) {
        test_outcome bot = test_wait(bots[i]);
        cr_expect(bot.status == 1 && strstr(bot.err, "(wrong_token)"), "%s", bot.err);
    }
    test_server_stop(&blank);
}

Test(nodes, a_node_with_no_battle_hands_over_whoever_waits_before_its_drain_ends)
{
    nats_start();
    nodes[A] = node_start("a", NULL);
    visitor *waiters[] = {visit(&nodes[A], join_request("r")), visit(&nodes[A], MSG(PROTO_QUICK_MATCH))};
    UNTIL(waiters[0]->entered.slot && waiters[1]->entered.slot);
    nodes[B] = node_start("b", NULL);
    test_server_await_log(&nodes[A], "cluster_node_up", 1);
    kill(nodes[A].process.pid, SIGUSR1);
    UNTIL(visitor_is_at(waiters[0], &nodes[B]) && visitor_is_at(waiters[1], &nodes[B]));
    UNTIL(node_lists(&nodes[B], "r"));
    cr_expect_eq(test_wait(nodes[A].process).status, 0);
    cr_expect(!waiters[0]->closed && !waiters[1]->closed);
    test_server_stop(&nodes[B]);
}

Test(nodes, the_refusal_of_a_full_node_reaches_whoever_is_sent_to_its_room)
{
    nats_start();
    nodes[B] = node_start("b", ARGS("limits.clients=1"));
    visitor *owner = visit(&nodes[B], join_request("duel"));
    UNTIL(owner->entered.slot);
    nodes[A] = node_start("a", NULL);
    test_server_await_log(&nodes[A], "cluster_joined", 1); /* It lists rooms a moment before it redirects. */
    UNTIL(node_lists(&nodes[A], "duel"));
    visitor *late = visit(&nodes[A], join_request("duel"));
    UNTIL(late->entered.slot || *late->error.code);
    cr_expect_str_eq(late->error.code, "server_full");
    cr_expect_str_eq(late->error.refused, "join_room");
    proto_client_send(late->client, join_request("other"));
    UNTIL(strcmp(late->entered.room, "other") == 0);
    test_server_stop(&nodes[A]);
    test_server_stop(&nodes[B]);
}

Test(nodes, two_who_said_ready_once_while_they_waited_apart_get_their_battle)
{
    nodes_start(nodes, NULL);
    visitor *waiters[2];
    nats_kill();
    for (int n = A; n <= B; n++) {
        waiters[n] = visit(&nodes[n], MSG(PROTO_QUICK_MATCH));
        UNTIL(waiters[n]->entered.slot);
        proto_client_send(waiters[n]->client, MSG(PROTO_READY));
    }
    nats_start();
    UNTIL(waiters[A]->tick > 0 && waiters[B]->tick > 0);
    cr_expect(visitors_together(waiters[A], waiters[B]));
    for (int n = A; n <= C; n++)
        test_server_stop(&nodes[n]);
}
