/* Stock games over DirectPlay: joins the node's peers to the relay's players. */
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "protocol/stock_text.h"
#include "server/net/directplay_sockets.h"
#include "server/net/transport.h"
#include "server/room/relayed.h"

/* While we join its host, a guest has only its hello to send: three copies, twice. */
enum { EARLY_FRAMES_MAX = 16 };

typedef struct {
    server_state *server;
    room_relay *relay;
    directplay_sockets *sockets;
    uv_timer_t timer;
    dplay_range allowed[SERVER_LIST_MAX];
    dplay_address hosts[SERVER_LIST_MAX];
} directplay_listener;

/* A guest that has joined us, and the host that we are still joining for it. */
typedef struct {
    dplay_peer *peers[PROTO_SEATS]; /* As for stock_relay_pass_through(). */
    stock_frame early[EARLY_FRAMES_MAX];
    size_t early_count;
} introduction;

/* A peer's user pointer. Exactly one member is set. */
typedef struct {
    stock_player *player;
    introduction *pending;
} game;

static uint64_t now_of(const directplay_listener *listener)
{
    return uv_now(listener->server->loop);
}

static void on_log(void *context, bool trouble, const char *event, const char *text)
{
    const directplay_listener *listener = context;
    SERVER_LOG(listener->server->log, trouble ? SERVER_WARN : SERVER_INFO, event, LOG_TEXT("detail", text));
}

static void send_frame(void *peer, bool addressed, const uint8_t *frame, size_t size)
{
    dplay_peer_send(peer, addressed, frame, size);
}

static void dismiss(void *peer)
{
    free(dplay_peer_user(peer));
    dplay_peer_leave(peer);
}

static stock_link link_to(dplay_peer *peer)
{
    stock_link link = {peer, send_frame, dismiss, {dplay_peer_id(peer), dplay_peer_our_id(peer)}, ""};
    snprintf(link.address, sizeof link.address, "%s", dplay_show_address(dplay_peer_address(peer)).text);
    return link;
}

static game *add_game(dplay_peer *peer)
{
    game *added = calloc(1, sizeof *added);
    dplay_peer_set_user(peer, added);
    return added;
}

static void cancel_introduction(directplay_listener *listener, introduction *pending, const char *reason)
{
    char text[200];
    snprintf(text, sizeof text, "%s could not be passed through to a host: %s",
             dplay_show_address(dplay_peer_address(pending->peers[STOCK_GUEST])).text, reason);
    on_log(listener, true, "directplay_join_failed", text);
    for (int i = 0; i < PROTO_SEATS; i++)
        if (pending->peers[i])
            dismiss(pending->peers[i]);
    free(pending);
}

static void begin_introduction(directplay_listener *listener, dplay_peer *guest)
{
    introduction *pending = calloc(1, sizeof *pending);
    if (!pending) {
        dismiss(guest);
        return;
    }
    pending->peers[STOCK_GUEST] = guest;
    pending->peers[STOCK_CREATOR] = dplay_node_join_host(directplay_sockets_node(listener->sockets), guest);
    for (int i = 0; i < PROTO_SEATS; i++) {
        game *added = pending->peers[i] ? add_game(pending->peers[i]) : NULL;
        if (!added) {
            cancel_introduction(listener, pending, pending->peers[i] ? "out of memory" : "its host has gone");
            return;
        }
        added->pending = pending;
    }
}

static void finish_introduction(directplay_listener *listener, introduction *pending)
{
    stock_link links[PROTO_SEATS] = {link_to(pending->peers[0]), link_to(pending->peers[1])};
    stock_player *players[PROTO_SEATS];
    if (!stock_relay_pass_through(room_relay_core(listener->relay), links, players)) {
        cancel_introduction(listener, pending, "out of memory");
        return;
    }
    for (int i = 0; i < PROTO_SEATS; i++)
        *(game *)dplay_peer_user(pending->peers[i]) = (game){.player = players[i]};
    for (size_t i = 0; i < pending->early_count; i++)
        stock_player_receive(players[STOCK_GUEST], false, pending->early[i].bytes, pending->early[i].size,
                             now_of(listener));
    free(pending);
}

static void add_guest(directplay_listener *listener, dplay_peer *guest)
{
    stock_link link = link_to(guest);
    game *added = add_game(guest);
    if (added)
        added->player = stock_relay_add_guest(room_relay_core(listener->relay), &link, now_of(listener));
    if (!added || !added->player)
        dismiss(guest);
}

static void on_joined(void *context, dplay_peer *peer)
{
    directplay_listener *listener = context;
    if (dplay_peer_is_host(peer))
        finish_introduction(listener, ((game *)dplay_peer_user(peer))->pending);
    else if (listener->server->config->directplay.dial.count > 0)
        begin_introduction(listener, peer);
    else
        add_guest(listener, peer);
}

static void on_frame(void *context, dplay_peer *peer, bool addressed, const uint8_t *frame, size_t size)
{
    const game *sender = dplay_peer_user(peer);
    introduction *pending = sender->pending;
    if (!pending) {
        stock_player_receive(sender->player, addressed, frame, size, now_of(context));
    } else if (pending->early_count < EARLY_FRAMES_MAX && size <= PROTO_STOCK_FRAME_MAX) {
        stock_frame *kept = &pending->early[pending->early_count++];
        kept->size = size;
        memcpy(kept->bytes, frame, size);
    } else {
        cancel_introduction(context, pending, "it sent more than a hello before it was welcomed");
    }
}

static void on_left(void *context, dplay_peer *peer, const char *reason)
{
    game *gone = dplay_peer_user(peer);
    if (gone->pending) {
        cancel_introduction(context, gone->pending,
                            dplay_peer_is_host(peer) ? "joining the host failed" : reason);
    } else {
        stock_player_leave(gone->player, reason, now_of(context));
        free(gone);
    }
}

static void on_tick(uv_timer_t *timer)
{
    const directplay_listener *listener = timer->data;
    stock_relay_tick(room_relay_core(listener->relay), now_of(listener));
}

/* The game lists a session under 8-bit text, and has glyphs for little of it. */
static void session_name_of(const char *server_name, char out[DPLAY_MAX_NAME + 1])
{
    uint8_t *bytes = (uint8_t *)out;
    size_t length = proto_text_to_stock(server_name, bytes, DPLAY_MAX_NAME);
    for (size_t i = 0; i < length; i++)
        if (!proto_stock_can_show(bytes[i]))
            bytes[i] = ' ';
    bytes[length] = '\0';
}

static dplay_options options_for(directplay_listener *listener, const char *session_name)
{
    const server_config *config = listener->server->config;
    const server_address_list *allow = &config->directplay.allow;
    const server_address_list *dial = &config->directplay.dial;
    for (size_t i = 0; i < allow->count; i++)
        listener->allowed[i] =
            (dplay_range){allow->items[i].ip, (uint32_t)(UINT64_MAX << (32 - allow->items[i].suffix))};
    for (size_t i = 0; i < dial->count; i++)
        listener->hosts[i] = (dplay_address){
            dial->items[i].ip, (uint16_t)(dial->items[i].suffix ? dial->items[i].suffix : DPLAY_SEARCH_PORT)};
    dplay_options options = {
        .session_name = session_name,
        .max_sessions = PROTO_SEATS * config->limits.rooms,
        .lan_only = config->directplay.mode == SERVER_DIRECTPLAY_LAN,
        .allowed = listener->allowed,
        .allowed_count = allow->count,
        .lowest_port = (uint16_t)config->directplay.lowest_game_port,
        .highest_port = (uint16_t)config->directplay.highest_game_port,
        .hosts = listener->hosts,
        .host_count = dial->count,
    };
    randombytes_buf(&options.seed, sizeof options.seed);
    return options;
}

static server_status check_settings(const server_config *config)
{
    if (config->directplay.lowest_game_port > config->directplay.highest_game_port)
        return server_complain(SERVER_BAD_INPUT,
                               "directplay.lowest_game_port is above directplay.highest_game_port");
    for (size_t i = 0; i < config->directplay.dial.count; i++) {
        dplay_address host = {.ip = config->directplay.dial.items[i].ip};
        if (!dplay_is_unicast(host.ip))
            return server_complain(SERVER_BAD_INPUT, "directplay.dial: %s is not the address of one machine",
                                   dplay_show_address(host).text);
    }
    return SERVER_DONE;
}

/* A relayed room takes four sockets, and the usual soft limit is 1024. */
static void allow_more_sockets(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

static server_status open_listener(server_state *server, void **state)
{
    const server_config *config = server->config;
    if (config->directplay.mode == SERVER_DIRECTPLAY_OFF)
        return SERVER_DONE;
    if (check_settings(config) != SERVER_DONE)
        return SERVER_BAD_INPUT;
    directplay_listener *listener = calloc(1, sizeof *listener);
    if (!listener || !(listener->relay = room_relay_open(server->lobby))) {
        free(listener);
        return server_complain(SERVER_FAILED, "out of memory");
    }
    *state = listener;
    allow_more_sockets();
    listener->server = server;
    uv_timer_init(server->loop, &listener->timer);
    listener->timer.data = listener;
    uv_timer_start(&listener->timer, on_tick, STOCK_TICK_MS, STOCK_TICK_MS);

    char session_name[DPLAY_MAX_NAME + 1];
    session_name_of(config->server.name, session_name);
    dplay_options options = options_for(listener, session_name);
    directplay_ports ports = {(uint16_t)config->directplay.search_port, (uint16_t)config->directplay.tcp_port,
                              (uint16_t)config->directplay.udp_port};
    struct sockaddr_in address;
    uv_ip4_addr(config->server.address, 0, &address);
    char error[256];
    listener->sockets = directplay_sockets_open(
        server->loop, ntohl(address.sin_addr.s_addr), &ports, &options,
        &(dplay_listener){listener, on_joined, on_frame, on_left, on_log}, error, sizeof error);
    if (!listener->sockets)
        return server_complain(SERVER_FAILED, "%s", error);
    server_note_port(server, "directplay_search", ports.search);
    server_note_port(server, "directplay_tcp", ports.tcp);
    server_note_port(server, "directplay_udp", ports.udp);
    return SERVER_DONE;
}

static void log_totals(const directplay_listener *listener)
{
    const dplay_counters *node = dplay_node_counters(directplay_sockets_node(listener->sockets));
    const stock_counters *relay = stock_relay_counters(room_relay_core(listener->relay));
    if (node->searches + node->joins + node->streams_broken + node->messages_dropped == 0)
        return;
    SERVER_LOG(listener->server->log, SERVER_INFO, "directplay_totals",
               LOG_NUMBER("searches", node->searches), LOG_NUMBER("searches_dropped", node->searches_dropped),
               LOG_NUMBER("joins", node->joins), LOG_NUMBER("dials_failed", node->dials_failed),
               LOG_NUMBER("bad_streams", node->streams_broken),
               LOG_NUMBER("messages_dropped", node->messages_dropped),
               LOG_NUMBER("frames_forwarded", relay->forwarded), LOG_NUMBER("frames_dropped", relay->dropped),
               LOG_NUMBER("frames_unusual", relay->doubtful), LOG_NUMBER("desyncs", relay->desyncs));
}

static void on_closed(uv_handle_t *timer)
{
    free(timer->data);
}

static void close_listener(void *state)
{
    directplay_listener *listener = state;
    if (listener->sockets)
        log_totals(listener);
    /* The relay first, so that its battles end as interrupted, not as left by a player. */
    room_relay_close(listener->relay);
    if (listener->sockets)
        directplay_sockets_close(listener->sockets);
    uv_close((uv_handle_t *)&listener->timer, on_closed);
}

const server_transport net_directplay = {open_listener, close_listener};
