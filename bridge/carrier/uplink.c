#include "bridge/carrier/uplink.h"

#include <string.h>

/* So that a flood cannot keep the owner from its other work. */
enum { READS_A_RUN = 16 };

void carrier_uplink_init(carrier_uplink *uplink, sigs_client *client, const net_addresses *server)
{
    *uplink = (carrier_uplink){.client = client, .home = *server, .server = *server, .socket = NET_NO_SOCKET};
}

void carrier_uplink_close(carrier_uplink *uplink)
{
    net_close(&uplink->socket);
    uplink->connected = false;
    uplink->unsent_from = uplink->unsent_to = 0;
}

static bool receive(carrier_uplink *uplink, uint64_t now)
{
    uint8_t bytes[UPLINK_BUFFER_SIZE];
    for (int i = 0; i < READS_A_RUN; i++) {
        int count = net_read(uplink->socket, bytes, sizeof bytes);
        if (count <= 0)
            return count == 0;
        sigs_client_receive(uplink->client, bytes, (size_t)count, now);
    }
    return true;
}

static bool transmit(carrier_uplink *uplink, uint64_t now)
{
    for (;;) {
        if (uplink->unsent_from == uplink->unsent_to) {
            uplink->unsent_from = 0;
            uplink->unsent_to = sigs_client_pull(uplink->client, uplink->unsent, sizeof uplink->unsent, now);
        }
        size_t left = uplink->unsent_to - uplink->unsent_from;
        int count = left ? net_write(uplink->socket, uplink->unsent + uplink->unsent_from, left) : 0;
        if (count <= 0)
            return count == 0;
        uplink->unsent_from += (size_t)count;
    }
}

/* False if the socket has failed. */
static bool exchange(carrier_uplink *uplink, uint64_t now)
{
    if (uplink->socket == NET_NO_SOCKET)
        return false;
    int result = uplink->connected ? 1 : net_dial_result(uplink->socket);
    uplink->connected = result == 1;
    return uplink->connected ? receive(uplink, now) && transmit(uplink, now) : result == 0;
}

static bool has_moved(const carrier_uplink *uplink)
{
    const sigs_endpoint *node = &uplink->client->node;
    return node->port != uplink->node.port || strcmp(node->host, uplink->node.host) != 0;
}

void carrier_uplink_follow(carrier_uplink *uplink)
{
    if (!has_moved(uplink))
        return;
    carrier_uplink_close(uplink);
    uplink->node = uplink->client->node;
    uplink->next_address = 0;
    if (!*uplink->node.host)
        uplink->server = uplink->home;
    else if (!net_resolve(uplink->node.host, uplink->node.port, false, &uplink->server))
        uplink->server.count = 0;
}

void carrier_uplink_run(carrier_uplink *uplink, uint64_t now)
{
    sigs_need need = sigs_client_tick(uplink->client, now);
    carrier_uplink_follow(uplink);
    if (need != SIGS_KEEP_SOCKET)
        carrier_uplink_close(uplink);
    if (need == SIGS_NO_SOCKET)
        return;
    if (uplink->server.count == 0) {
        sigs_client_lost(uplink->client, "its name is unknown", now);
        return;
    }
    if (need == SIGS_NEW_SOCKET)
        uplink->socket = net_dial(&uplink->server.items[uplink->next_address++ % uplink->server.count], 0);
    if (!exchange(uplink, now)) {
        sigs_client_lost(uplink->client, net_loss_name(net_last_loss()), now);
        carrier_uplink_close(uplink);
    } else if (uplink->client->state == SIGS_ONLINE && uplink->next_address > 0) {
        /* The address that worked is the first to be tried again. */
        size_t working = (uplink->next_address - 1) % uplink->server.count;
        net_address first = uplink->server.items[0];
        uplink->server.items[0] = uplink->server.items[working];
        uplink->server.items[working] = first;
        uplink->next_address = 0;
    }
}

bool carrier_uplink_is_writing(const carrier_uplink *uplink)
{
    return !uplink->connected || uplink->unsent_from < uplink->unsent_to;
}
