/* The two ways in for stock games, DirectPlay and the SIGS link, and the one relay where they meet. */
#include <stdlib.h>

#include "server/net/directplay.h"
#include "server/net/sigs.h"
#include "server/service.h"

typedef struct {
    uv_timer_t timer;
    room_relay *relay;
    sigs_sockets *sigs;
    directplay_listener *directplay; /* NULL if it is off. */
} stock_listeners;

static void on_tick(uv_timer_t *timer)
{
    const stock_listeners *listeners = timer->data;
    stock_relay_tick(room_relay_core(listeners->relay), uv_now(timer->loop));
    if (listeners->directplay)
        directplay_fetch_host(listeners->directplay);
}

static server_status open_listeners(server_state *server, void **state)
{
    stock_listeners *listeners = calloc(1, sizeof *listeners);
    if (!listeners || !(listeners->relay = room_relay_open(server->lobby))) {
        free(listeners);
        return server_complain(SERVER_FAILED, "out of memory");
    }
    *state = listeners;
    uv_timer_init(server->loop, &listeners->timer);
    listeners->timer.data = listeners;
    uv_timer_start(&listeners->timer, on_tick, STOCK_TICK_MS, STOCK_TICK_MS);

    server_status status = sigs_sockets_open(server, room_relay_core(listeners->relay), &listeners->sigs);
    if (status != SERVER_DONE)
        return status;
    return directplay_open(server, listeners->relay, sigs_sockets_rooms(listeners->sigs),
                           &listeners->directplay);
}

static void on_closed(uv_handle_t *timer)
{
    free(timer->data);
}

static void close_listeners(void *state)
{
    stock_listeners *listeners = state;
    if (listeners->directplay)
        directplay_log_totals(listeners->directplay);
    /* The relay first, so that its battles end as interrupted, not as left by a player. */
    room_relay_close(listeners->relay);
    if (listeners->directplay)
        directplay_close(listeners->directplay);
    if (listeners->sigs)
        sigs_sockets_close(listeners->sigs);
    uv_close((uv_handle_t *)&listeners->timer, on_closed);
}

const server_service net_stock = {
    .stage = SERVER_STAGE_LISTEN, .open = open_listeners, .close = close_listeners};
