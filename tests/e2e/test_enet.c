/* The ENet port's guards, tried on our own server over loopback. */
#include <criterion/criterion.h>
#include <enet/enet.h>
#include <string.h>

#include "protocol/query.h"
#include "tests/e2e/remote.h"
#include "tests/support/support.h"

static ENetAddress address_of(const test_server *server)
{
    ENetAddress address = {.port = test_server_port(server, "enet")};
    enet_address_set_host_ip(&address, "127.0.0.1");
    return address;
}

static void send_to(ENetSocket socket, const ENetAddress *address, void *bytes, size_t size)
{
    enet_socket_send(socket, address, &(ENetBuffer){.data = bytes, .dataLength = size}, 1);
}

Test(enet, only_a_padded_query_is_answered_and_only_its_cookie_takes_a_slot)
{
    static proto_scratch scratch;
    test_server server = test_server_start(ARGS("server.name=Guildhall", "limits.clients=1"));
    ENetAddress address = address_of(&server);
    ENetHost *host = enet_host_create(NULL, 100, 1, 0, 0);
    for (uint32_t guess = 0; guess < 100; guess++)
        enet_host_connect(host, &address, 1, guess);
    enet_host_flush(host);
    uint8_t bytes[5000] = {0};
    proto_query_write(1, bytes);
    send_to(host->socket, &address, bytes, PROTO_QUERY_SIZE - 1);
    send_to(host->socket, &address, bytes, sizeof bytes);
    proto_query_write(2, bytes);
    send_to(host->socket, &address, bytes, PROTO_QUERY_SIZE);

    /* Loopback keeps order, so nothing before the last datagram drew an answer. */
    enet_uint32 condition = ENET_SOCKET_WAIT_RECEIVE;
    enet_socket_wait(host->socket, &condition, 30000);
    int size = enet_socket_receive(host->socket, &(ENetAddress){0},
                                   &(ENetBuffer){.data = bytes, .dataLength = sizeof bytes}, 1);
    proto_query_reply reply;
    cr_assert(size > 0 && size <= PROTO_QUERY_SIZE &&
              proto_query_reply_read(bytes, (size_t)size, &scratch, &reply));
    cr_expect(reply.nonce == 2 && strcmp(reply.status.server, "Guildhall") == 0);
    enet_host_destroy(host);

    proto_client *only = remote_connect(&server, "Ann");
    proto_fault fault;
    cr_expect_null(proto_client_connect("127.0.0.1", address.port, "Bob", 30000, &fault));
    cr_expect_eq(fault.code, PROTO_ERR_SERVER_FULL);
    proto_client_close(only);
    test_server_stop(&server);
}

Test(enet, a_client_that_sends_junk_is_dropped_and_another_room_plays_on)
{
    test_server server = test_server_start(ARGS("match.ticks_per_second=5000"));
    test_process bots[] = {remote_bot(&server, "calm"), remote_bot(&server, "calm")};
    proto_client *vandal = remote_join(&server, "noisy", false, NULL);
    static uint8_t junk[10000] = {0xdd, 0xff, 0xff, 0xff, 0xff};
    proto_client_send_bytes(vandal, junk, 5);
    cr_expect_str_eq(remote_await(vandal, PROTO_ERROR)->error.code, "malformed");
    proto_client_send_bytes(vandal, junk, sizeof junk);
    cr_expect_str_eq(remote_await(vandal, PROTO_ERROR)->error.code, "too_large");

    uint64_t random = 1;
    const proto_msg *answer;
    do {
        for (int i = 0; i < 40; i++)
            junk[i] = (uint8_t)test_random(&random);
        proto_client_send_bytes(vandal, junk, 40);
        answer = remote_await(vandal, PROTO_ERROR);
    } while (!answer->error.fatal);
    cr_expect_str_eq(answer->error.code, "too_many_faults");
    cr_expect_eq(proto_client_receive(vandal, 30000, &answer), PROTO_CLIENT_CLOSED);
    proto_client_close(vandal);

    cr_expect(test_wait(bots[0]).status == 0 && test_wait(bots[1]).status == 0);
    test_server_stop(&server);
    cr_expect_str_eq(json_text(remote_only_replay(&server), "room"), "calm");
}
