/* Whole matches over bad links. */
#include <criterion/criterion.h>
#include <string.h>

#include "protocol/query.h"
#include "tests/enet/bad_link.h"

static link_counts play_match(link_faults faults)
{
    test_server server = test_server_start(ARGS("match.ticks_per_second=10000"));
    bad_link *link = bad_link_open(&server, faults);
    const char *const *bot =
        ARGS("bot", "--server", test_format("127.0.0.1:%d", bad_link_port(link)), "--room", "far", "--json");
    test_process bots[] = {test_spawn(bot), test_spawn(bot)};
    const char *hashes[PROTO_SEATS];
    for (int i = 0; i < PROTO_SEATS; i++) {
        test_outcome outcome = test_wait(bots[i]);
        hashes[i] = json_string_value(json_object_get(outcome.json, "hash"));
        cr_assert(outcome.status == 0 && hashes[i], "%s", outcome.err);
    }
    link_counts counts = bad_link_close(link);
    const char *log = test_server_stop(&server);
    const char *ended = strstr(log, "battle_ended");
    const char *dropped = strstr(log, "player_dropped");
    cr_expect_str_eq(hashes[0], hashes[1]);
    cr_expect(ended && strstr(ended, hashes[0]) && !strstr(log, "forfeit"), "%s", log);
    cr_expect(!dropped || dropped > ended, "%s", log);
    return counts;
}

Test(links, a_match_is_completed_with_loss_delay_and_jitter)
{
    link_counts counts =
        play_match((link_faults){.loss_percent = 10, .delay_ms = 200, .jitter_ms = 50, .seed = 1});
    cr_expect_gt(counts.lost, counts.carried / 20);
}

Test(links, a_match_is_completed_where_fragments_are_dropped)
{
    link_counts counts = play_match((link_faults){.mtu = 1280});
    cr_expect_eq(counts.too_large, 0);
    cr_expect_eq(counts.largest[1], PROTO_ENET_MTU, "a snapshot fills datagrams");
}

Test(links, a_client_with_enets_usual_mtu_is_told_to_keep_to_ours)
{
    test_server server = test_server_start(NULL);
    bad_link *link = bad_link_open(&server, (link_faults){.mtu = 1280});
    ENetHost *host =
        enet_host_create(&(ENetAddress){.host = ENET_HOST_TO_NET_32(INADDR_LOOPBACK)}, 1, 1, 0, 0);
    caller wire = {host->socket, .server = {ENET_HOST_TO_NET_32(INADDR_LOOPBACK), bad_link_port(link)}};
    ENetPeer *peer = enet_host_connect(host, &wire.server, 1, caller_query(&wire));
    /* This shares the datagram of the connect. */
    enet_peer_throttle_configure(peer, peer->packetThrottleInterval, peer->packetThrottleAcceleration,
                                 peer->packetThrottleDeceleration);
    ENetEvent event;
    cr_assert(enet_host_service(host, &event, PATIENCE_MS) > 0 && event.type == ENET_EVENT_TYPE_CONNECT);
    static const uint8_t longest[PROTO_CLIENT_MESSAGE_MAX];
    enet_peer_send(peer, 0, enet_packet_create(longest, sizeof longest, ENET_PACKET_FLAG_RELIABLE));
    cr_assert(enet_host_service(host, &event, PATIENCE_MS) > 0 && event.type == ENET_EVENT_TYPE_RECEIVE);
    cr_expect_not_null(
        memmem(event.packet->data, event.packet->dataLength, "malformed", strlen("malformed")));
    enet_packet_destroy(event.packet);
    enet_peer_disconnect_now(peer, 0);
    enet_host_destroy(host);
    link_counts counts = bad_link_close(link);
    cr_expect(counts.too_large == 0 && counts.largest[0] == PROTO_ENET_MTU);
    test_server_stop(&server);
}
