#include "server/net/sigs.h"

#include <stdlib.h>

enum { BACKLOG = 512, WRITE_SIZE = 4096, READ_SIZE = 16384, TICK_MS = 250, LINGER_MS = 1000 };

typedef struct connection {
    uv_tcp_t tcp;
    uv_write_t write;
    uv_shutdown_t shutdown;
    sigs_sockets *sockets;
    room_sigs_caller *caller;
    bool writing, shut;
    uint64_t close_at; /* 0 while it has more to say. */
    LIST_ENTRY(connection) link;
    uint8_t unsent[WRITE_SIZE];
} connection;

struct sigs_sockets {
    uv_loop_t *loop;
    uv_tcp_t listener;
    uv_timer_t timer;
    room_sigs *rooms;
    bool listening;
    LIST_HEAD(, connection) connections;
    char received[READ_SIZE];
};

static void on_last_handle_closed(uv_handle_t *timer)
{
    sigs_sockets *sockets = timer->data;
    room_sigs_destroy(sockets->rooms);
    free(sockets);
}

static void finish_if_idle(sigs_sockets *sockets)
{
    if (!sockets->listening && LIST_EMPTY(&sockets->connections))
        uv_close((uv_handle_t *)&sockets->timer, on_last_handle_closed);
}

static void on_connection_closed(uv_handle_t *tcp)
{
    connection *c = tcp->data;
    sigs_sockets *sockets = c->sockets;
    if (c->caller)
        room_sigs_hang_up(c->caller, uv_now(sockets->loop));
    LIST_REMOVE(c, link);
    free(c);
    finish_if_idle(sockets);
}

static void close_connection(connection *c)
{
    if (!uv_is_closing((uv_handle_t *)&c->tcp))
        uv_close((uv_handle_t *)&c->tcp, on_connection_closed);
}

static void pump(void *socket);

static void on_written(uv_write_t *write, int error)
{
    connection *c = write->handle->data;
    c->writing = false;
    if (error)
        close_connection(c);
    else
        pump(c);
}

/* Closing a socket with unread bytes resets it, which can wipe out our last words. So the client closes. */
static void pump(void *socket)
{
    connection *c = socket;
    uint64_t now = uv_now(c->sockets->loop);
    if (!c->caller || uv_is_closing((uv_handle_t *)&c->tcp))
        return;
    if (!c->close_at && room_sigs_is_finished(c->caller))
        c->close_at = now + LINGER_MS;
    if (c->writing || c->shut)
        return;
    size_t size = room_sigs_pull(c->caller, c->unsent, sizeof c->unsent, now);
    uv_buf_t buffer = uv_buf_init((char *)c->unsent, (unsigned)size);
    c->writing = size > 0;
    c->shut = size == 0 && c->close_at;
    if ((c->writing && uv_write(&c->write, (uv_stream_t *)&c->tcp, &buffer, 1, on_written) != 0) ||
        (c->shut && uv_shutdown(&c->shutdown, (uv_stream_t *)&c->tcp, NULL) != 0))
        close_connection(c);
}

static void lend_buffer(uv_handle_t *tcp, size_t suggested, uv_buf_t *buffer)
{
    (void)suggested;
    *buffer = uv_buf_init(((connection *)tcp->data)->sockets->received, READ_SIZE);
}

static void on_read(uv_stream_t *tcp, ssize_t size, const uv_buf_t *buffer)
{
    connection *c = tcp->data;
    if (size < 0) {
        close_connection(c);
        return;
    }
    room_sigs_receive(c->caller, (const uint8_t *)buffer->base, (size_t)size, uv_now(tcp->loop));
    pump(c);
}

static bool take_call(connection *c)
{
    struct sockaddr_in peer;
    char address[SERVER_ADDRESS_MAX];
    if (uv_accept((uv_stream_t *)&c->sockets->listener, (uv_stream_t *)&c->tcp) != 0 ||
        uv_tcp_getpeername(&c->tcp, (struct sockaddr *)&peer, &(int){sizeof peer}) != 0 ||
        uv_ip4_name(&peer, address, sizeof address) != 0)
        return false;
    uv_tcp_nodelay(&c->tcp, true);
    c->caller = room_sigs_accept(c->sockets->rooms, c, address, uv_now(c->sockets->loop));
    return c->caller && uv_read_start((uv_stream_t *)&c->tcp, lend_buffer, on_read) == 0;
}

static void on_call(uv_stream_t *listener, int error)
{
    sigs_sockets *sockets = listener->data;
    connection *c = error ? NULL : calloc(1, sizeof *c);
    if (!c)
        return;
    c->sockets = sockets;
    uv_tcp_init(sockets->loop, &c->tcp);
    c->tcp.data = c;
    LIST_INSERT_HEAD(&sockets->connections, c, link);
    if (!take_call(c))
        close_connection(c);
}

static void on_tick(uv_timer_t *timer)
{
    sigs_sockets *sockets = timer->data;
    uint64_t now = uv_now(sockets->loop);
    room_sigs_tick(sockets->rooms, now);
    for (connection *c = LIST_FIRST(&sockets->connections); c; c = LIST_NEXT(c, link)) {
        pump(c);
        if (c->close_at && now >= c->close_at)
            close_connection(c);
    }
}

static int listen_on(sigs_sockets *sockets, const server_config *config, struct sockaddr_in *address)
{
    int error = uv_ip4_addr(config->server.address, config->sigs.port, address);
    if (!error)
        error = uv_tcp_bind(&sockets->listener, (const struct sockaddr *)address, 0);
    if (!error)
        error = uv_listen((uv_stream_t *)&sockets->listener, BACKLOG, on_call);
    return error
               ? error
               : uv_tcp_getsockname(&sockets->listener, (struct sockaddr *)address, &(int){sizeof *address});
}

server_status sigs_sockets_open(server_state *server, stock_relay *relay, sigs_sockets **opened)
{
    const server_config *config = server->config;
    sigs_sockets *sockets = calloc(1, sizeof *sockets);
    if (!sockets || !(sockets->rooms = room_sigs_create(config, server->log, relay, pump))) {
        free(sockets);
        return server_complain(SERVER_FAILED, "out of memory");
    }
    *opened = sockets;
    sockets->loop = server->loop;
    sockets->listening = true;
    uv_tcp_init(server->loop, &sockets->listener);
    uv_timer_init(server->loop, &sockets->timer);
    sockets->listener.data = sockets->timer.data = sockets;
    uv_timer_start(&sockets->timer, on_tick, TICK_MS, TICK_MS);

    struct sockaddr_in address;
    int error = listen_on(sockets, config, &address);
    if (error)
        return server_cannot_listen("sigs.port", config->server.address, config->sigs.port,
                                    uv_strerror(error));
    server_note_port(server, "sigs", ntohs(address.sin_port));
    return SERVER_DONE;
}

room_sigs *sigs_sockets_rooms(const sigs_sockets *sockets)
{
    return sockets->rooms;
}

static void on_listener_closed(uv_handle_t *listener)
{
    sigs_sockets *sockets = listener->data;
    sockets->listening = false;
    finish_if_idle(sockets);
}

void sigs_sockets_close(sigs_sockets *sockets)
{
    room_sigs_shut_down(sockets->rooms);
    uv_close((uv_handle_t *)&sockets->listener, on_listener_closed);
}
