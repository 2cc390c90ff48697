/* More comers than the ENet port has slots. */
#include <criterion/criterion.h>
#include <string.h>

#include "tests/enet/rig.h"

enum { CLIENTS = 4, SLOTS = CLIENTS + 256, COMERS = 2 * SLOTS, BATCH = 50 };

static test_server start_small(void)
{
    return test_server_start(ARGS(test_format("limits.clients=%d", CLIENTS)));
}

static void knock(const test_server *server, uint32_t address, int times, bool proven)
{
    caller c = caller_open(server, address);
    uint32_t cookie = caller_query(&c) + !proven;
    for (int i = 0; i < times; i++) {
        caller_connect(&c, cookie, (uint32_t)i);
        if (i % BATCH == BATCH - 1 || i == times - 1)
            caller_query(&c);
    }
    caller_close(&c);
}

static void expect_both_served(test_server *server, proto_client *earlier)
{
    proto_client *later = player_join(server, "r", false);
    proto_client_send(later, MSG(PROTO_CHAT, .chat = {.text = "Well met."}));
    cr_expect_str_eq(player_await(earlier, PROTO_CHAT)->chat.text, "Well met.");
    proto_client_close(later);
    proto_client_close(earlier);
    test_server_stop(server);
}

Test(slots, handshakes_without_a_cookie_take_none)
{
    test_server server = start_small();
    proto_client *earlier = player_join(&server, "r", false);
    knock(&server, 0, COMERS, false);
    for (uint32_t address = 1; address <= COMERS; address++)
        knock(&server, address, 1, false);
    cr_expect_eq(rig_metric(&server, "enet_strangers", ""), 0);
    cr_expect_eq(rig_metric(&server, "enet_datagrams_ignored_total", ""), 2 * COMERS);
    expect_both_served(&server, earlier);
}

Test(slots, unfinished_handshakes_give_way_even_to_a_client_of_their_own_address)
{
    test_server server = start_small();
    proto_client *earlier = player_join(&server, "r", false);
    knock(&server, 0, COMERS, true);
    cr_expect_eq(rig_metric(&server, "enet_strangers", ""), SLOTS - 1);
    expect_both_served(&server, earlier);
}

Test(slots, unfinished_handshakes_from_many_addresses_give_way)
{
    test_server server = start_small();
    proto_client *earlier = player_join(&server, "r", false);
    for (uint32_t address = 1; address <= COMERS; address++)
        knock(&server, address, 1, true);
    cr_expect_eq(rig_metric(&server, "enet_strangers", ""), SLOTS - 1);
    cr_expect_gt(rig_metric(&server, "enet_strangers_evicted_total", ""), 0);
    expect_both_served(&server, earlier);
}

Test(slots, peers_that_never_say_hello_give_way)
{
    test_server server = start_small();
    crowd_connect(&server, SLOTS + BATCH, NULL);
    cr_expect_gt(rig_metric(&server, "enet_strangers_evicted_total", ""), 0);
    expect_both_served(&server, player_join(&server, "r", false));
}

Test(slots, one_address_holds_no_more_than_its_share_and_a_few)
{
    test_server server = test_server_start(ARGS("limits.clients_per_address=8"));
    knock(&server, 1, COMERS, true);
    cr_expect_eq(rig_metric(&server, "enet_strangers", ""), 8 + 32);
    test_server_stop(&server);
}

Test(slots, a_full_server_tells_every_comer_so)
{
    test_server server = test_server_start(ARGS("limits.clients=1"));
    proto_client *only = player_connect(&server);
    crowd_connect(&server, 700, "server_full");
    proto_client_close(only);
    test_server_stop(&server);
}

Test(slots, a_banned_address_is_told_so_and_holds_only_a_few_slots)
{
    test_server server = start_small();
    test_outcome banned = test_run(ARGS("ctl", "ban", "127.0.0.1", "--reason", "Poor sport", "--set",
                                        test_format("server.data_dir=%s", server.data_dir), "--set",
                                        test_format("admin.port=%d", test_server_port(&server, "admin"))));
    cr_assert_eq(banned.status, 0, "%s", banned.err);
    knock(&server, 0, COMERS, true);
    cr_expect_eq(rig_metric(&server, "enet_strangers", ""), 4);
    proto_fault fault;
    cr_expect_null(
        proto_client_connect("127.0.0.1", test_server_port(&server, "enet"), "Ann", PATIENCE_MS, &fault));
    cr_expect(fault.code == PROTO_ERR_BANNED && strstr(fault.sentence, "Poor sport"), "%s", fault.sentence);
    test_server_stop(&server);
}
