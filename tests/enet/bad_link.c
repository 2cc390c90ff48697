#include "tests/enet/bad_link.h"

#include <criterion/criterion.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "tests/support/support.h"

enum { CLIENTS_MAX = 16, IP_AND_UDP_HEADERS = 28, TURN_MS = 2 };

typedef struct datagram {
    LIST_ENTRY(datagram) link;
    uint32_t due;
    ENetSocket through;
    ENetAddress to;
    size_t size;
    uint8_t bytes[ENET_PROTOCOL_MAXIMUM_MTU];
} datagram;

/* Socket 0 faces the clients. Each client has another, which faces the server. */
struct bad_link {
    link_faults faults;
    link_counts counts;
    ENetAddress server, clients[1 + CLIENTS_MAX];
    struct pollfd sockets[1 + CLIENTS_MAX];
    nfds_t socket_count;
    LIST_HEAD(, datagram) under_way;
    pthread_t thread;
    atomic_bool closing;
};

static void add_socket(bad_link *link)
{
    ENetSocket socket = enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM);
    enet_socket_bind(socket, &(ENetAddress){.host = ENET_HOST_TO_NET_32(INADDR_LOOPBACK)});
    link->sockets[link->socket_count++] = (struct pollfd){.fd = socket, .events = POLLIN};
}

static ENetSocket socket_for(bad_link *link, ENetAddress client)
{
    nfds_t i = 1;
    while (i < link->socket_count && link->clients[i].port != client.port)
        i++;
    if (i > CLIENTS_MAX)
        return ENET_SOCKET_NULL;
    if (i == link->socket_count)
        add_socket(link);
    link->clients[i] = client;
    return link->sockets[i].fd;
}

static void take(bad_link *link, nfds_t i)
{
    link_faults *faults = &link->faults;
    datagram *d = malloc(sizeof *d);
    ENetAddress from;
    int size = enet_socket_receive(link->sockets[i].fd, &from,
                                   &(ENetBuffer){.data = d->bytes, .dataLength = sizeof d->bytes}, 1);
    bool too_large = faults->mtu && size + IP_AND_UDP_HEADERS > faults->mtu;
    bool lost = test_random_in(&faults->seed, 1, 100) <= faults->loss_percent;
    link->counts.too_large += too_large;
    link->counts.lost += lost;
    if (size <= 0 || too_large || lost) {
        free(d);
        return;
    }
    d->size = (size_t)size;
    d->through = i ? link->sockets[0].fd : socket_for(link, from);
    d->to = i ? link->clients[i] : link->server;
    d->due = enet_time_get() + (uint32_t)(faults->delay_ms + test_random_in(&faults->seed, -faults->jitter_ms,
                                                                            faults->jitter_ms));
    link->counts.carried++;
    if (d->size > link->counts.largest[i > 0])
        link->counts.largest[i > 0] = d->size;
    LIST_INSERT_HEAD(&link->under_way, d, link);
}

static void deliver(bad_link *link, bool all)
{
    for (datagram *d = LIST_FIRST(&link->under_way), *next; d; d = next) {
        next = LIST_NEXT(d, link);
        if (!all && (int32_t)(enet_time_get() - d->due) < 0)
            continue;
        enet_socket_send(d->through, &d->to, &(ENetBuffer){.data = d->bytes, .dataLength = d->size}, 1);
        LIST_REMOVE(d, link);
        free(d);
    }
}

static void *carry(void *context)
{
    bad_link *link = context;
    while (!link->closing) {
        poll(link->sockets, link->socket_count, TURN_MS);
        for (nfds_t i = 0; i < link->socket_count; i++)
            if (link->sockets[i].revents & POLLIN)
                take(link, i);
        deliver(link, false);
    }
    deliver(link, true);
    return NULL;
}

bad_link *bad_link_open(const test_server *server, link_faults faults)
{
    bad_link *link = calloc(1, sizeof *link);
    link->faults = faults;
    link->server = rig_address(server);
    add_socket(link);
    cr_assert_eq(pthread_create(&link->thread, NULL, carry, link), 0);
    return link;
}

uint16_t bad_link_port(const bad_link *link)
{
    ENetAddress address = {0};
    enet_socket_get_address(link->sockets[0].fd, &address);
    return address.port;
}

link_counts bad_link_close(bad_link *link)
{
    link->closing = true;
    pthread_join(link->thread, NULL);
    for (nfds_t i = 0; i < link->socket_count; i++)
        enet_socket_destroy(link->sockets[i].fd);
    link_counts counts = link->counts;
    free(link);
    return counts;
}
