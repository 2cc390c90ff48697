#include "tests/bridge/scripted_game.h"

#include "bridge/directplay/session.h"
#include "tests/support/support.h"

#include <criterion/criterion.h>
#include <string.h>

static const uint8_t a_frame[] = {0x55, 0, 0, 7};

NetworkTest(directplay_node, the_two_roles_join_talk_and_part)
{
    fake_machine *host = fake_add_server();
    fake_machine *guest = fake_add_guest(IP(10, 0, 0, 2), host);
    cr_assert(host->joins == 1 && guest->joins == 1);
    cr_assert(dplay_peer_is_host(guest->peer) && !dplay_peer_is_host(host->peer));
    cr_assert_eq(dplay_peer_id(host->peer), dplay_peer_our_id(guest->peer));
    cr_assert_eq(dplay_peer_id(guest->peer), dplay_peer_our_id(host->peer));

    dplay_peer_send(guest->peer, false, a_frame, sizeof a_frame);
    dplay_peer_send(host->peer, true, a_frame, 3);
    fake_run(0);
    cr_assert(host->frame_size == 4 && !host->addressed && guest->frame_size == 3 && guest->addressed);
    cr_assert_arr_eq(host->frame, a_frame, sizeof a_frame);

    dplay_peer_send(host->peer, false, a_frame, sizeof a_frame);
    dplay_peer_leave(host->peer);
    fake_run(0);
    cr_assert(guest->frames == 2 && guest->leaves == 1 && host->leaves == 0);
    cr_assert_str_eq(guest->left_because, "it left the session");
}

NetworkTest(directplay_node, each_game_has_a_session_of_its_own)
{
    fake_machine *server = fake_add_server();
    script first = script_joined_game(IP(10, 0, 0, 2), server);
    script second = script_joined_game(IP(10, 0, 0, 3), server);
    cr_assert_eq(server->joins, 2);
    cr_assert_neq(first.session.key, second.session.key);
    cr_assert_arr_neq(first.session.instance, second.session.instance, DPLAY_GUID_SIZE);
    cr_assert_null(memmem(second.machine->stream, second.machine->stream_size, "\x0a\0\0\x02", 4));
    cr_assert_not_null(memmem(second.machine->stream, second.machine->stream_size, "\x0a\0\0\x03", 4));
}

NetworkTest(directplay_node, a_player_may_take_an_hour_to_pick_the_session)
{
    fake_machine *server = fake_add_server();
    script game = script_new_game(IP(10, 0, 0, 2));
    script_find(&game, server);
    script_find(&game, server);
    cr_assert_eq(game.machine->dials, 1);
    fake_run(3600000);
    cr_assert_eq(server->open_sockets, 0);
    script_join(&game, server);
    cr_assert_eq(server->joins, 1);
}

NetworkTest(directplay_node, a_search_over_tcp_is_answered_by_dialling_back)
{
    fake_machine *server = fake_add_server();
    script game = script_new_game(IP(10, 0, 0, 2));
    game.socket = fake_dial(game.machine, server);
    SAY(game, search);
    cr_assert_str_eq(script_expect(&game, DPLAY_ENUM_SESSIONS_REPLY).session.name, "Tiltyard");
    cr_assert_eq(game.machine->dials, 1);
}

NetworkTest(directplay_node, an_address_inside_a_message_is_never_used)
{
    fake_machine *server = fake_add_server();
    fake_machine *bystander = fake_add_scripted(IP(10, 0, 0, 9));
    script game = script_new_game(IP(10, 0, 0, 2));
    dplay_buffer bytes = {0};
    dplay_write_search(&bytes, &game.me);
    memcpy(bytes.bytes + 8, "\x0a\0\0\x09", 4);
    fake_datagram((dplay_address){game.machine->ip, 1025}, server, &bytes);
    game.session = script_expect(&game, DPLAY_ENUM_SESSIONS_REPLY).session;

    script_ask_to_join(&game, server);
    game.me.system_id = script_expect(&game, DPLAY_REQUEST_PLAYER_REPLY).id;
    bytes.size = 0;
    dplay_write_forward_request(&bytes, &game.me, game.session.key);
    memcpy(bytes.bytes + 100, "\x0a\0\0\x09", 4);
    memcpy(bytes.bytes + 116, "\x0a\0\0\x09", 4);
    fake_write(game.socket, bytes.bytes, bytes.size);
    script_expect(&game, DPLAY_PLAYER_TABLE);
    SAY(game, id_request, false);
    game.me.player_id = script_expect(&game, DPLAY_REQUEST_PLAYER_REPLY).id;
    SAY(game, create_player);
    fake_run(DPLAY_KEEP_ALIVE_MS);
    cr_assert_eq(game.machine->datagrams, 1);
    cr_assert_eq(bystander->dials + bystander->datagrams, 0);
}

NetworkTest(directplay_node, only_honest_searches_from_allowed_places_are_answered)
{
    const dplay_range allowed = {IP(198, 51, 100, 0), 0xffffff00};
    dplay_options options = fake_options();
    options.lan_only = true;
    options.allowed = &allowed;
    options.allowed_count = 1;
    fake_machine *server = fake_add_node(SERVER_IP, &options);
    static const struct {
        uint32_t ip;
        uint16_t port;
        int dials;
    } cases[] = {
        {IP(127, 0, 0, 2), 2300, 1},   {IP(172, 31, 0, 1), 2400, 1},      {IP(192, 168, 1, 1), 2300, 1},
        {IP(169, 254, 1, 1), 2300, 1}, {IP(100, 127, 0, 1), 2300, 1},     {IP(198, 51, 100, 7), 2300, 1},
        {IP(203, 0, 113, 1), 2300, 0}, {IP(172, 32, 0, 1), 2300, 0},      {IP(100, 128, 0, 1), 2300, 0},
        {IP(0, 0, 0, 0), 2300, 0},     {IP(255, 255, 255, 255), 2300, 0}, {IP(224, 0, 0, 1), 2300, 0},
        {IP(10, 0, 0, 2), 2299, 0},    {IP(10, 0, 0, 3), 2401, 0},        {IP(10, 0, 0, 4), 22, 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        script game = script_new_game(cases[i].ip);
        game.me.tcp_port = cases[i].port;
        script_search(&game, server);
        cr_expect_eq(game.machine->dials, cases[i].dials, "case %zu, by a search", i);
        script_ask_to_join(&game, server);
        cr_expect_eq(game.machine->dials, cases[i].dials, "case %zu, by a join", i);
    }
    assert_logged(server, "ignored 203.0.113.1, which is outside the LAN");
    assert_logged(server, "ignored 10.0.0.4:22: a game's TCP port must be from 2300 to 2400");

    script other = script_new_game(IP(10, 0, 0, 5));
    dplay_buffer bytes = {0};
    dplay_write_search(&bytes, &other.me);
    bytes.bytes[28] ^= 1;
    fake_datagram((dplay_address){other.machine->ip, 1025}, server, &bytes);
    bytes.bytes[28] ^= 1;
    bytes.size++;
    fake_datagram((dplay_address){other.machine->ip, 1025}, server, &bytes);
    cr_assert_eq(other.machine->dials, 0);
}

NetworkTest(directplay_node, searches_are_limited_by_source_and_overall_and_offers_are_capped)
{
    fake_machine *server = fake_add_server();
    script noisy = script_new_game(IP(10, 0, 0, 2));
    noisy.machine->refuses = true;
    for (int i = 0; i < 2 * DPLAY_SEARCH_BURST; i++) {
        noisy.me.tcp_port = (uint16_t)(DPLAY_LOWEST_PORT + i % 100);
        script_search(&noisy, server);
    }
    cr_assert_eq(noisy.machine->dials, DPLAY_SEARCH_BURST);

    int dials = noisy.machine->dials;
    for (uint32_t i = 0; i < 600; i++) {
        script game = script_new_game(IP(10, 1, 0, 0) + i);
        script_search(&game, server);
        dials += game.machine->dials;
    }
    cr_assert_eq(dials, DPLAY_ALL_SEARCH_BURST);
    cr_assert_eq(server->open_sockets, DPLAY_MAX_OFFERS);

    fake_run(1000);
    script_joined_game(IP(10, 0, 0, 3), server);
    cr_assert_eq(server->joins, 1);
}

NetworkTest(directplay_node, a_flood_of_searches_does_not_count_against_an_address_of_like_hash)
{
    fake_machine *server = fake_add_server();
    script noisy = script_new_game(IP(10, 0, 0, 2));
    noisy.machine->refuses = true;
    for (int i = 0; i < 2 * DPLAY_SEARCH_BURST; i++)
        script_search(&noisy, server);
    script_joined_game(IP(10, 0, 3, 221), server);
    script_search(&noisy, server);
    cr_assert(server->joins == 1 && noisy.machine->dials == DPLAY_SEARCH_BURST);
}

NetworkTest(directplay_node, a_game_whose_offer_a_flood_of_searches_has_pushed_out_still_joins)
{
    fake_machine *server = fake_add_server();
    script game = script_new_game(IP(10, 0, 0, 2));
    script_find(&game, server);
    for (uint32_t i = 0; i < DPLAY_ALL_SEARCH_BURST + 10; i++) {
        script other = script_new_game(IP(10, 1, 0, 0) + i);
        script_search(&other, server);
    }
    script_join(&game, server);
    cr_assert(server->joins == 1 && game.machine->dials == 2);
}

NetworkTest(directplay_node, a_game_on_every_port_of_one_address_trips_no_limit)
{
    fake_machine *server = fake_add_server();
    script party[DPLAY_HIGHEST_PORT - DPLAY_LOWEST_PORT + 1] = {script_new_game(IP(10, 0, 0, 2))};
    int count = sizeof party / sizeof *party;
    for (int i = 0; i < count; i++) {
        party[i] = party[0];
        party[i].me.tcp_port = (uint16_t)(DPLAY_LOWEST_PORT + i);
        party[i].machine->stream_size = party[i].machine->stream_read = 0;
        script_find(&party[i], server);
    }
    for (int i = 0; i < count; i++) {
        party[i].machine->stream_size = party[i].machine->stream_read = 0;
        script_join(&party[i], server);
    }
    cr_assert(server->joins == count && !strstr(server->log, "ignored"), "%s", server->log);
}

static bool admits_odd(void *banning, uint32_t ip)
{
    return !*(const bool *)banning || ip % 2;
}

NetworkTest(directplay_node, an_address_that_the_gate_bars_is_neither_answered_nor_dialled_nor_kept)
{
    static bool banning;
    dplay_options options = fake_options();
    options.gate = (dplay_gate){.context = &banning, .admits = admits_odd};
    fake_machine *server = fake_add_node(SERVER_IP, &options);
    script half_way = script_new_game(IP(10, 0, 0, 2));
    script_find(&half_way, server);
    script_ask_to_join(&half_way, server);
    fake_dial(half_way.machine, server);
    fake_run(0);
    banning = true;
    dplay_node_review_gate(server->node, 0);
    cr_assert_eq(server->open_sockets, 0);

    script barred = script_new_game(IP(10, 0, 0, 4));
    script_search(&barred, server);
    script_ask_to_join(&barred, server);
    cr_assert(barred.machine->dials == 0 && fake_is_closed(barred.socket));
    script_joined_game(IP(10, 0, 0, 3), server);
    cr_assert_eq(server->joins, 1);
}

NetworkTest(directplay_node, a_failed_dial_back_is_explained)
{
    fake_machine *server = fake_add_server();
    script refusing = script_new_game(IP(10, 0, 0, 2));
    refusing.machine->refuses = true;
    script_search(&refusing, server);
    assert_logged(server, "dial-back to 10.0.0.2:2300 failed while answering its search: connection refused");

    script hidden = script_new_game(IP(10, 0, 0, 3));
    hidden.machine->unplugged = true;
    script_search(&hidden, server);
    fake_run(DPLAY_CONNECT_TIMEOUT_MS);
    assert_logged(
        server,
        "10.0.0.3:2300 failed while answering its search: timed out; the game is probably behind NAT");
    cr_assert_eq(server->open_sockets, 0);
    cr_assert_eq(dplay_node_counters(server->node)->dials_failed, 2);
}

NetworkTest(directplay_node, unfinished_joins_and_silent_connections_are_capped_and_time_out)
{
    fake_machine *server = fake_add_server();
    script silent = script_new_game(IP(10, 0, 0, 2));
    for (int i = 0; i < 2 * DPLAY_MAX_PER_ADDRESS; i++)
        fake_dial(silent.machine, server);
    fake_run(0);
    cr_assert_eq(server->open_sockets, DPLAY_MAX_PER_ADDRESS);

    for (uint32_t i = 0; i <= DPLAY_MAX_JOINING; i++) {
        script game = script_new_game(IP(10, 1, 0, 0) + i);
        script_ask_to_join(&game, server);
        cr_assert_eq(script_expect(&game, DPLAY_REQUEST_PLAYER_REPLY).result, 0);
    }
    assert_logged(server, "closed a connection from 10.0.0.2: too many are open");
    cr_assert_leq(server->open_sockets, 2 * DPLAY_MAX_JOINING + DPLAY_MAX_PER_ADDRESS + 1);
    fake_run(DPLAY_REPLY_TIMEOUT_MS + DPLAY_STRANGER_TIMEOUT_MS);
    cr_assert_eq(server->open_sockets, 0);
    assert_logged(server, "failed after giving it a system id: no answer came in 5 s");
}

NetworkTest(directplay_node, a_join_with_a_wrong_key_is_refused)
{
    fake_machine *server = fake_add_server();
    script game = script_new_game(IP(10, 0, 0, 2));
    script_find(&game, server);
    script_ask_to_join(&game, server);
    game.me.system_id = script_expect(&game, DPLAY_REQUEST_PLAYER_REPLY).id;
    SAY(game, forward_request, game.session.key + 1);
    cr_assert_neq(script_expect(&game, DPLAY_ADD_FORWARD_REPLY).result, 0);
    cr_assert_eq(server->joins, 0);
}

NetworkTest(directplay_node, ids_are_bound_to_the_game_that_was_given_them)
{
    fake_machine *server = fake_add_server();
    script victim = script_joined_game(IP(10, 0, 0, 2), server);
    script game = script_joined_game(IP(10, 0, 0, 3), server);
    SAY(game, game_message, victim.me.player_id, a_frame, sizeof a_frame);
    game.me = victim.me;
    SAY(game, game_message, DPLAY_EVERYONE, a_frame, sizeof a_frame);
    SAY(game, create_player);
    SAY(game, delete_player, victim.me.player_id);
    cr_assert_eq(server->frames + server->leaves, 0);
    cr_assert_eq(dplay_node_counters(server->node)->messages_dropped, 4);
}

NetworkTest(directplay_node, a_second_game_behind_one_router_does_not_disturb_the_first)
{
    fake_machine *server = fake_add_server();
    script first = script_joined_game(IP(10, 0, 0, 2), server);
    script second = first;
    script_search(&second, server);
    script_ask_to_join(&second, server);
    cr_assert(fake_is_closed(second.socket));
    script_expect(&first, 0);
    SAY(first, game_message, DPLAY_EVERYONE, a_frame, sizeof a_frame);
    cr_assert(server->frames == 1 && server->leaves == 0);
    assert_logged(server, "already in a session");
}

NetworkTest(directplay_node, a_bad_stream_ends_only_its_own_session)
{
    fake_machine *server = fake_add_server();
    script good = script_joined_game(IP(10, 0, 0, 2), server);
    script bad = script_joined_game(IP(10, 0, 0, 3), server);
    fake_write(bad.socket, (const uint8_t *)"GET / HTTP/1.0\r\n", 16);
    cr_assert(fake_is_closed(bad.socket));
    script_expect_goodbye(&bad);
    SAY(good, game_message, DPLAY_EVERYONE, a_frame, sizeof a_frame);
    cr_assert(server->frames == 1 && server->leaves == 1);
}

NetworkTest(directplay_node, idle_machines_ping_and_a_silent_one_is_dropped_after_eight)
{
    fake_machine *host = fake_add_server();
    fake_machine *guest = fake_add_guest(IP(10, 0, 0, 2), host);
    fake_run(600000);
    cr_assert(host->leaves == 0 && guest->leaves == 0 && guest->datagrams > 20);

    script mute = script_joined_game(IP(10, 0, 0, 3), host);
    fake_run(9 * DPLAY_KEEP_ALIVE_MS - DPLAY_TICK_MS);
    cr_assert(mute.machine->datagrams == 8 && host->leaves == 0);
    fake_run(DPLAY_TICK_MS);
    cr_assert_eq(host->leaves, 1);
    script_expect_goodbye(&mute);
}

NetworkTest(directplay_node, a_game_that_sends_frames_is_not_pinged)
{
    fake_machine *server = fake_add_server();
    script game = script_joined_game(IP(10, 0, 0, 2), server);
    for (int i = 0; i < 20; i++) {
        SAY(game, game_message, DPLAY_EVERYONE, a_frame, sizeof a_frame);
        fake_run(5000);
    }
    cr_assert_eq(game.machine->datagrams, 0);
}

NetworkTest(directplay_node, a_ping_is_answered_where_it_came_from_and_only_if_its_id_is_right)
{
    fake_machine *server = fake_add_server();
    script game = script_joined_game(IP(10, 0, 0, 2), server);
    fake_machine *elsewhere = fake_add_scripted(IP(10, 0, 0, 3));
    dplay_buffer ping = {0};
    dplay_write_ping(&ping, &game.me, DPLAY_PING, 1234);
    fake_datagram((dplay_address){elsewhere->ip, FAKE_UDP_PORT}, server, &ping);
    ping.bytes[28] ^= 1;
    fake_datagram((dplay_address){game.machine->ip, FAKE_UDP_PORT}, server, &ping);
    cr_assert_eq(game.machine->datagrams + elsewhere->datagrams, 0);

    ping.bytes[28] ^= 1;
    fake_datagram((dplay_address){game.machine->ip, 61000}, server, &ping);
    dplay_message reply;
    cr_assert_null(dplay_parse(game.machine->last_datagram.bytes, game.machine->last_datagram.size, &reply));
    cr_assert(reply.command == DPLAY_PING_REPLY && reply.clock == 1234 && reply.id == game.host.system_id);
    cr_assert_eq(game.machine->last_datagram_to.port, 61000);
}

NetworkTest(directplay_node, a_game_that_stops_reading_is_dropped)
{
    fake_machine *server = fake_add_server();
    script_joined_game(IP(10, 0, 0, 2), server).machine->not_reading = true;
    for (int i = 0; i < 1000; i++)
        dplay_peer_send(server->peer, false, a_frame, sizeof a_frame);
    fake_run(DPLAY_TICK_MS);
    cr_assert_str_eq(server->left_because, "it stopped reading, and too much is queued for it");
}

NetworkTest(directplay_node, a_game_that_hangs_up_may_come_back_at_once)
{
    fake_machine *server = fake_add_server();
    script game = script_joined_game(IP(10, 0, 0, 2), server);
    fake_close(game.socket);
    fake_run(0);
    cr_assert_eq(server->leaves, 1);
    script_expect_goodbye(&game);
    script_find(&game, server);
    script_join(&game, server);
    cr_assert_eq(server->joins, 2);
}

NetworkTest(directplay_node, guests_join_whether_or_not_a_host_has_been_found)
{
    static const dplay_address hosts[] = {{IP(10, 0, 0, 7), DPLAY_SEARCH_PORT}};
    dplay_options options = fake_options();
    fake_machine *host = fake_add_node(hosts[0].ip, &options);
    host->unplugged = true;
    fake_machine *server = fake_add_dialling_server(hosts, 1);
    fake_run(60000);
    assert_logged(server, "still looking for a host at 10.0.0.7:47624");

    script_joined_game(IP(10, 0, 0, 2), server);
    cr_assert(server->joins == 1 && !dplay_node_join_host(server->node));
    host->unplugged = false;
    fake_run(DPLAY_SEARCH_PERIOD_MS);
    dplay_node_limit_hosts(server->node, 0);
    fake_run(DPLAY_SEARCH_PERIOD_MS);
    cr_assert_null(dplay_node_join_host(server->node));
    dplay_node_limit_hosts(server->node, 1);
    fake_run(DPLAY_TICK_MS);

    cr_assert_eq(host->joins, 0);
    cr_assert_not_null(dplay_node_join_host(server->node));
    fake_run(0);
    cr_assert(host->joins == 1 && server->joins == 2);
}

NetworkTest(directplay_node,
            a_host_that_ignores_datagrams_is_searched_by_tcp_and_one_that_falls_silent_is_forgotten)
{
    static const dplay_address hosts[] = {{IP(10, 0, 0, 7), DPLAY_SEARCH_PORT}};
    script host = script_new_game(hosts[0].ip);
    fake_machine *server = fake_add_dialling_server(hosts, 1);
    fake_run(DPLAY_SEARCH_PERIOD_MS + DPLAY_TICK_MS);
    cr_assert_eq(host.machine->datagrams, 2);
    script_expect(&host, DPLAY_ENUM_SESSIONS);

    host.session.players = 1;
    script impostor = script_new_game(IP(10, 0, 0, 8));
    impostor.socket = fake_dial(impostor.machine, server);
    SAY(impostor, search_reply, &host.session);
    cr_assert_null(dplay_node_join_host(server->node));

    host.socket = fake_dial(host.machine, server);
    SAY(host, search_reply, &host.session);
    assert_logged(server, "found a host at 10.0.0.7:2300");
    fake_run(4 * DPLAY_SEARCH_PERIOD_MS);
    cr_assert_null(dplay_node_join_host(server->node));
}

NetworkTest(directplay_node, a_host_that_does_not_answer_the_join_is_given_up_in_five_seconds)
{
    static const dplay_address hosts[] = {{IP(10, 0, 0, 7), DPLAY_SEARCH_PORT}};
    script host = script_new_game(hosts[0].ip);
    fake_machine *server = fake_add_dialling_server(hosts, 1);
    host.socket = fake_dial(host.machine, server);
    SAY(host, search_reply, &host.session);
    cr_assert_not_null(dplay_node_join_host(server->node));
    fake_run(DPLAY_REPLY_TIMEOUT_MS);
    cr_assert_eq(server->leaves, 1);
    assert_logged(server, "the join with 10.0.0.7:2300 failed after asking it for a system id");
}

NetworkTest(directplay_node, damaged_joins_leave_nothing_behind)
{
    fake_machine *server = fake_add_server();
    uint64_t random = 3;
    for (uint32_t i = 0; i < 200; i++) {
        script game = script_new_game(IP(10, 1, 0, 0) + i);
        script_find(&game, server);
        game.me.system_id = (0x10002 ^ game.session.key);
        game.me.player_id = (0x10003 ^ game.session.key);
        dplay_buffer bytes = {0};
        dplay_write_id_request(&bytes, &game.me, true);
        dplay_write_forward_request(&bytes, &game.me, game.session.key);
        dplay_write_id_request(&bytes, &game.me, false);
        dplay_write_create_player(&bytes, &game.me);
        dplay_write_game_message(&bytes, &game.me, DPLAY_EVERYONE, a_frame, sizeof a_frame);
        for (int hits = 0; hits < 3; hits++)
            bytes.bytes[test_random(&random) % bytes.size] = (uint8_t)test_random(&random);
        fake_write(fake_dial(game.machine, server), bytes.bytes, bytes.size);
        fake_run(2 * DPLAY_TICK_MS);
    }
    fake_run(DPLAY_OFFER_TIMEOUT_MS);
    cr_assert(server->joins > 10 && server->joins < 190, "%d joined", server->joins);
    cr_assert_eq(server->leaves, server->joins);
    cr_assert_eq(server->open_sockets, 0);
}

NetworkTest(directplay_node, a_full_server_says_so_in_its_name_and_refuses_a_join)
{
    dplay_options options = fake_options();
    options.max_sessions = 1;
    fake_machine *server = fake_add_node(SERVER_IP, &options);
    script_joined_game(IP(10, 0, 0, 2), server);
    script late = script_new_game(IP(10, 0, 0, 3));
    script_find(&late, server);
    cr_assert_eq(strncmp(late.session.name, "Full - ", 7), 0);
    script_ask_to_join(&late, server);
    cr_assert_eq(script_expect(&late, DPLAY_REQUEST_PLAYER_REPLY).result, DPLAY_NO_NEW_PLAYERS);
}

NetworkTest(directplay_node, a_ping_however_short_draws_no_more_than_itself)
{
    fake_machine *server = fake_add_server();
    script game = script_joined_game(IP(10, 0, 0, 2), server);
    dplay_buffer ping = {0};
    dplay_write_ping(&ping, &game.me, DPLAY_PING, 1);
    for (; ping.size >= DPLAY_MIN_MESSAGE; ping.size--) {
        ping.bytes[0] = (uint8_t)ping.size;
        game.machine->last_datagram.size = 0;
        fake_datagram((dplay_address){game.machine->ip, 1025}, server, &ping);
        cr_assert_leq(game.machine->last_datagram.size, ping.size);
    }
    cr_assert_eq(game.machine->datagrams, 1);
}
