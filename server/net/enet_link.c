/* One ENet peer as a client of the lobby. */
#include "server/net/enet_listener.h"

enum {
    SILENCE_LEAST_MS = 5000,
    SILENCE_MOST_MS = 10000,
    FAREWELL_SECONDS = 10, /* For one who is sent away to read why. */
    QUEUED_BYTES_MAX = 512 * 1024,
    PACKET_OVERHEAD = 192, /* What ENet and the allocator keep beside each message. */
};

static void on_packet_done(ENetPacket *packet)
{
    ((enet_link *)packet->userData)->queued -= packet->dataLength + PACKET_OVERHEAD;
}

static bool queue(enet_link *link, const proto_buffer *bytes)
{
    ENetPacket *packet =
        bytes->failed ? NULL : enet_packet_create(bytes->bytes, bytes->size, ENET_PACKET_FLAG_RELIABLE);
    if (!packet)
        return false;
    packet->userData = link;
    packet->freeCallback = on_packet_done;
    link->queued += packet->dataLength + PACKET_OVERHEAD;
    enet_resend_patiently(link->peer);
    if (enet_peer_send(link->peer, 0, packet) == 0)
        return true;
    enet_packet_destroy(packet);
    return false;
}

static void link_send(void *context, room_outgoing *outgoing)
{
    enet_link *link = context;
    if (link->peer->state != ENET_PEER_STATE_CONNECTED)
        return;
    link->listener->unflushed = true;
    link->welcome |= outgoing->msg->id == PROTO_GREETING;
    if (link->queued >= QUEUED_BYTES_MAX) {
        char address[SERVER_ADDRESS_MAX];
        enet_address_get_host_ip(&link->peer->address, address, sizeof address);
        SERVER_LOG(link->listener->server->log, SERVER_INFO, "client_too_slow", LOG_TEXT("address", address));
    } else if (queue(link, room_outgoing_bytes(outgoing, PROTO_MSGPACK))) {
        return;
    }
    /* With a message missing the stream is of no use. This frees the queue, and the client can resume. */
    enet_peer_disconnect(link->peer, 0);
    link->drop_at = 0;
}

static void link_close(void *context)
{
    enet_link *link = context;
    link->listener->unflushed = true;
    link->welcome = false;
    link->since = server_now();
    if (link->drop_at == ROOM_NEVER)
        link->drop_at = link->since + FAREWELL_SECONDS * ROOM_SECOND;
    enet_peer_disconnect_later(link->peer, 0);
}

static void on_connect(enet_link *link, room_time now)
{
    static const room_link_ops ops = {link_send, link_close, SERVER_ENET};
    enet_listener *listener = link->listener;
    char address[SERVER_ADDRESS_MAX];
    enet_address_get_host_ip(&link->peer->address, address, sizeof address);
    if (!listener->close_by)
        link->client = room_client_create(listener->server->lobby, &ops, link, address, now);
    if (!link->client) {
        enet_link_drop(link);
        return;
    }
    listener->clients++;
    link->drop_at = ROOM_NEVER; /* The lobby limits the wait for a hello. */
    enet_peer_timeout(link->peer, 0, SILENCE_LEAST_MS, SILENCE_MOST_MS);
}

static void on_disconnect(enet_link *link, room_time now)
{
    room_client *client = link->client;
    link->client = NULL;
    link->welcome = false;
    link->drop_at = ROOM_NEVER;
    if (!client)
        return;
    link->listener->clients--;
    room_client_destroy(client, now);
}

void enet_link_drop(enet_link *link)
{
    enet_peer_disconnect_now(link->peer, 0);
    on_disconnect(link, server_now());
}

void enet_link_handle(enet_listener *listener, const ENetEvent *event, room_time now)
{
    enet_link *link = &listener->links[event->peer->incomingPeerID];
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        on_connect(link, now);
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        on_disconnect(link, now);
    } else {
        if (link->client)
            room_client_receive(link->client, event->packet->data, event->packet->dataLength, PROTO_MSGPACK,
                                now);
        enet_packet_destroy(event->packet);
    }
}
