/* Native clients over ENet, and the status query on the same port. */
#include <enet/enet.h>
#include <errno.h>
#include <sodium.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/query.h"
#include "server/lan.h"
#include "server/service.h"

enum {
    SPARE_PEERS = 64, /* Past the limit on clients, so that a newcomer can be told that the server is full. */
    SERVICE_MS = 20,  /* ENet resends and pings only when it is called. */
    EVENTS_PER_TURN = 1024,
    SILENCE_LEAST_MS = 5000,
    SILENCE_MOST_MS = 10000,
    GOODBYE_MS = 500,
    /* Larger than a legal message, so that a sender who is a little over is told so. */
    INCOMING_MAX = 64 * 1024,
    UNSENT_BYTES_MAX = 512 * 1024,
    COOKIE_PERIOD_SECONDS = 30, /* A cookie holds for its own period and the next. */
};

typedef struct {
    server_state *server;
    ENetHost *host;
    lan_ear *ear;
    uv_poll_t readable;
    uv_timer_t service_timer;
    uv_prepare_t before_sleep;
    int open_handles, links;
    room_time close_by; /* 0 until the server stops. */
    bool unflushed;
    uint8_t cookie_key[crypto_shorthash_KEYBYTES];
} enet_listener;

typedef struct {
    enet_listener *listener;
    ENetPeer *peer;
    room_client *client;
    size_t unsent_bytes;
} enet_link;

/* ENet's intercept callback has no context of its own. This is set for the length of each call into ENet. */
static _Thread_local enet_listener *servicing;

static uint32_t cookie_for(const enet_listener *listener, uint32_t address, uint32_t periods_ago)
{
    const uint32_t input[] = {address,
                              (uint32_t)(server_now() / ROOM_SECOND / COOKIE_PERIOD_SECONDS) - periods_ago};
    uint8_t digest[crypto_shorthash_BYTES];
    uint32_t cookie;
    crypto_shorthash(digest, (const uint8_t *)input, sizeof input, listener->cookie_key);
    memcpy(&cookie, digest, sizeof cookie);
    return cookie;
}

static void answer_query(const enet_listener *listener, const ENetAddress *asker, uint32_t nonce)
{
    ENetHost *host = listener->host;
    uint8_t bytes[PROTO_QUERY_SIZE];
    proto_query_reply reply = {nonce, cookie_for(listener, asker->host, 0),
                               room_lobby_status(listener->server->lobby)};
    ENetBuffer buffer = {.data = bytes, .dataLength = proto_query_reply_write(&reply, bytes)};
    if (buffer.dataLength)
        enet_socket_send(host->socket, asker, &buffer, 1);
}

static void on_broadcast(void *listener, const struct sockaddr_in *from, const uint8_t *bytes, size_t size)
{
    uint32_t nonce;
    if (proto_query_read(bytes, size, &nonce))
        answer_query(listener, &(ENetAddress){from->sin_addr.s_addr, ntohs(from->sin_port)}, nonce);
}

/* A datagram that belongs to no peer must be a connect that carries its sender's cookie. */
static bool may_reach_enet(const enet_listener *listener)
{
    const ENetHost *host = listener->host;
    ENetProtocolHeader header;
    ENetProtocolConnect connect;
    if (host->receivedDataLength < sizeof header)
        return false;
    memcpy(&header, host->receivedData, sizeof header);
    unsigned peer_and_flags = ENET_NET_TO_HOST_16(header.peerID);
    if ((peer_and_flags & ENET_PROTOCOL_MAXIMUM_PEER_ID) != ENET_PROTOCOL_MAXIMUM_PEER_ID)
        return true;
    size_t start = peer_and_flags & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME
                       ? sizeof header
                       : offsetof(ENetProtocolHeader, sentTime);
    if (host->receivedDataLength < start + sizeof connect)
        return false;
    memcpy(&connect, host->receivedData + start, sizeof connect);
    uint32_t cookie = ENET_NET_TO_HOST_32(connect.data);
    uint32_t address = host->receivedAddress.host;
    return cookie == cookie_for(listener, address, 0) || cookie == cookie_for(listener, address, 1);
}

/* Returns 1 for a datagram that ENet must not see. */
static int intercept(ENetHost *host, ENetEvent *event)
{
    (void)event;
    uint32_t nonce;
    if (!proto_query_read(host->receivedData, host->receivedDataLength, &nonce))
        return !may_reach_enet(servicing);
    answer_query(servicing, &host->receivedAddress, nonce);
    return 1;
}

static void on_packet_done(ENetPacket *packet)
{
    ((enet_link *)packet->userData)->unsent_bytes -= packet->dataLength;
}

static void link_send(void *context, room_outgoing *outgoing)
{
    enet_link *link = context;
    if (link->peer->state != ENET_PEER_STATE_CONNECTED)
        return;
    link->listener->unflushed = true;
    const proto_buffer *bytes = room_outgoing_bytes(outgoing, PROTO_MSGPACK);
    bool room_for_it = !bytes->failed && link->unsent_bytes < UNSENT_BYTES_MAX;
    ENetPacket *packet =
        room_for_it ? enet_packet_create(bytes->bytes, bytes->size, ENET_PACKET_FLAG_RELIABLE) : NULL;
    if (packet) {
        packet->userData = link;
        packet->freeCallback = on_packet_done;
        link->unsent_bytes += packet->dataLength;
        if (enet_peer_send(link->peer, 0, packet) == 0)
            return;
        enet_packet_destroy(packet);
    }
    /* With a message missing the stream is of no use. The client can resume. */
    enet_peer_disconnect(link->peer, 0);
}

static void link_close(void *context)
{
    enet_link *link = context;
    link->listener->unflushed = true;
    enet_peer_disconnect_later(link->peer, 0);
}

static const room_link_ops link_ops = {link_send, link_close, SERVER_ENET};

static void on_connect(enet_listener *listener, ENetPeer *peer)
{
    char address[SERVER_ADDRESS_MAX];
    enet_address_get_host_ip(&peer->address, address, sizeof address);
    enet_link *link = listener->close_by ? NULL : calloc(1, sizeof *link);
    room_client *client =
        link ? room_client_create(listener->server->lobby, &link_ops, link, address, server_now()) : NULL;
    if (!client) {
        free(link);
        enet_peer_disconnect_now(peer, 0);
        return;
    }
    *link = (enet_link){listener, peer, client, 0};
    peer->data = link;
    listener->links++;
    /* ENet 1.3.17 takes the client's MTU, whatever the host's is. */
    if (peer->mtu > PROTO_ENET_MTU)
        peer->mtu = PROTO_ENET_MTU;
    enet_peer_timeout(peer, 0, SILENCE_LEAST_MS, SILENCE_MOST_MS);
}

/* ENet has dropped the peer's packets by now, so none points at the link. */
static void on_disconnect(ENetPeer *peer)
{
    enet_link *link = peer->data;
    if (!link)
        return;
    peer->data = NULL;
    link->listener->links--;
    room_client_destroy(link->client, server_now());
    free(link);
}

static void on_handle_closed(uv_handle_t *handle)
{
    enet_listener *listener = handle->data;
    if (--listener->open_handles > 0)
        return;
    enet_host_destroy(listener->host);
    free(listener);
}

static void finish_closing(enet_listener *listener)
{
    ENetHost *host = listener->host;
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        enet_peer_disconnect_now(peer, 0);
        on_disconnect(peer);
    }
    listener->open_handles = 3;
    uv_close((uv_handle_t *)&listener->readable, on_handle_closed);
    uv_close((uv_handle_t *)&listener->service_timer, on_handle_closed);
    uv_close((uv_handle_t *)&listener->before_sleep, on_handle_closed);
}

static void on_service_timer(uv_timer_t *timer);

static void service(enet_listener *listener)
{
    ENetEvent event;
    int events = 0;
    servicing = listener;
    /* An error is one oversized or undeliverable datagram; any that follow it wake the poll again. */
    for (; events < EVENTS_PER_TURN && enet_host_service(listener->host, &event, 0) > 0; events++) {
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            on_connect(listener, event.peer);
        } else if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            on_disconnect(event.peer);
        } else {
            const enet_link *link = event.peer->data;
            if (link)
                room_client_receive(link->client, event.packet->data, event.packet->dataLength, PROTO_MSGPACK,
                                    server_now());
            enet_packet_destroy(event.packet);
        }
    }
    servicing = NULL;
    if (listener->close_by && (listener->links == 0 || server_now() >= listener->close_by))
        finish_closing(listener);
    else
        uv_timer_start(&listener->service_timer, on_service_timer, events == EVENTS_PER_TURN ? 1 : SERVICE_MS,
                       0);
}

static void on_service_timer(uv_timer_t *timer)
{
    service(timer->data);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)events;
    /* libuv stops polling a socket that reports an error. */
    if (status < 0)
        uv_poll_start(poll, UV_READABLE, on_readable);
    service(poll->data);
}

/* All that one turn of the loop queued goes out together. */
static void flush(uv_prepare_t *prepare)
{
    enet_listener *listener = prepare->data;
    if (listener->unflushed)
        enet_host_flush(listener->host);
    listener->unflushed = false;
}

static ENetHost *create_host(const server_config *config)
{
    ENetAddress address = {.port = (uint16_t)config->enet.port};
    enet_address_set_host_ip(&address, config->server.address);
    ENetHost *host = enet_host_create(&address, (size_t)config->limits.clients + SPARE_PEERS, 1, 0, 0);
    if (!host)
        return NULL;
    host->intercept = intercept;
    host->mtu = PROTO_ENET_MTU;
    host->maximumPacketSize = INCOMING_MAX;
    host->maximumWaitingData = INCOMING_MAX;
    host->duplicatePeers = (size_t)config->limits.clients_per_address + SPARE_PEERS / 2;
    return host;
}

static server_status open_listener(server_state *server, void **state)
{
    const server_config *config = server->config;
    enet_listener *listener = calloc(1, sizeof *listener);
    ENetHost *host = listener && enet_initialize() == 0 ? create_host(config) : NULL;
    if (!host || uv_poll_init_socket(server->loop, &listener->readable, host->socket) != 0) {
        server_status status =
            server_cannot_listen("enet.port", config->server.address, config->enet.port, strerror(errno));
        enet_host_destroy(host);
        free(listener);
        return status;
    }
    listener->server = server;
    listener->host = host;
    crypto_shorthash_keygen(listener->cookie_key);
    uv_timer_init(server->loop, &listener->service_timer);
    uv_prepare_init(server->loop, &listener->before_sleep);
    listener->readable.data = listener->service_timer.data = listener->before_sleep.data = listener;
    uv_poll_start(&listener->readable, UV_READABLE, on_readable);
    uv_prepare_start(&listener->before_sleep, flush);
    server_note_port(server, "enet", host->address.port);
    int error = lan_ear_open(&listener->ear, server->loop, config->server.address, host->address.port,
                             on_broadcast, listener);
    if (error)
        SERVER_LOG(server->log, SERVER_WARN, "enet_no_broadcast", LOG_TEXT("cause", uv_strerror(error)));
    *state = listener;
    return SERVER_DONE;
}

/* A client drops what it has not yet read when the disconnect comes, so each has a moment to read why. */
static void close_listener(void *state)
{
    enet_listener *listener = state;
    lan_ear_close(listener->ear);
    listener->close_by = server_now() + GOODBYE_MS * ROOM_MILLISECOND;
    service(listener);
}

const server_service net_enet = {
    .stage = SERVER_STAGE_LISTEN, .open = open_listener, .close = close_listener};
