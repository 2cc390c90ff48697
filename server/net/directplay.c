#include "server/net/directplay.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/stock_text.h"
#include "server/net/directplay_sockets.h"

/* While we join its host, a guest has only its hello to send: three copies, twice. */
enum { EARLY_FRAMES_MAX = 16 };

struct directplay_listener {
    server_state *server;
    room_relay *relay;
    room_sigs *sigs;
    directplay_sockets *sockets;
    dplay_peer *fetched; /* A host that we are joining for a game on a link. */
    directplay_settings settings;
};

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
    stock_link link = {.session = peer,
                       .send = send_frame,
                       .dismiss = dismiss,
                       .ids = {dplay_peer_id(peer), dplay_peer_our_id(peer)}};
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

void directplay_fetch_host(directplay_listener *listener)
{
    if (!listener->fetched && listener->server->config->directplay.dial.count > 0 &&
        room_sigs_wants_host(listener->sigs))
        listener->fetched = dplay_node_join_host(directplay_sockets_node(listener->sockets), NULL);
}

static void deliver_host(directplay_listener *listener, dplay_peer *host)
{
    listener->fetched = NULL;
    stock_link link = link_to(host);
    game *added = add_game(host);
    if (added)
        added->player = room_sigs_take_host(listener->sigs, &link);
    if (!added || !added->player)
        dismiss(host);
}

static void on_joined(void *context, dplay_peer *peer)
{
    directplay_listener *listener = context;
    if (peer == listener->fetched)
        deliver_host(listener, peer);
    else if (dplay_peer_is_host(peer))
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
    directplay_listener *listener = context;
    game *gone = dplay_peer_user(peer);
    if (peer == listener->fetched) {
        listener->fetched = NULL;
    } else if (gone->pending) {
        cancel_introduction(context, gone->pending,
                            dplay_peer_is_host(peer) ? "joining the host failed" : reason);
    } else {
        stock_player_leave(gone->player, reason, now_of(context));
        free(gone);
    }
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

static dplay_options options_for(const server_config *config, directplay_settings *settings)
{
    const server_address_list *allow = &config->directplay.allow;
    const server_address_list *dial = &config->directplay.dial;
    for (size_t i = 0; i < allow->count; i++)
        settings->allowed[i] =
            (dplay_range){allow->items[i].ip, (uint32_t)(UINT64_MAX << (32 - allow->items[i].suffix))};
    for (size_t i = 0; i < dial->count; i++)
        settings->hosts[i] = (dplay_address){
            dial->items[i].ip, (uint16_t)(dial->items[i].suffix ? dial->items[i].suffix : DPLAY_SEARCH_PORT)};
    dplay_options options = {
        .session_name = settings->session_name,
        .max_sessions = PROTO_SEATS * config->limits.rooms,
        .lan_only = config->directplay.mode == SERVER_DIRECTPLAY_LAN,
        .allowed = settings->allowed,
        .allowed_count = allow->count,
        .lowest_port = (uint16_t)config->directplay.lowest_game_port,
        .highest_port = (uint16_t)config->directplay.highest_game_port,
        .hosts = settings->hosts,
        .host_count = dial->count,
    };
    randombytes_buf(&options.seed, sizeof options.seed);
    return options;
}

server_status directplay_read_settings(const server_config *config, directplay_settings *settings)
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
    session_name_of(config->server.name, settings->session_name);
    settings->options = options_for(config, settings);
    struct sockaddr_in address;
    uv_ip4_addr(config->server.address, 0, &address);
    settings->ip = ntohl(address.sin_addr.s_addr);
    return SERVER_DONE;
}

server_status directplay_open(server_state *server, room_relay *relay, room_sigs *sigs,
                              directplay_listener **opened)
{
    const server_config *config = server->config;
    if (config->directplay.mode == SERVER_DIRECTPLAY_OFF)
        return SERVER_DONE;
    directplay_listener *listener = calloc(1, sizeof *listener);
    if (!listener)
        return server_complain(SERVER_FAILED, "out of memory");
    *listener = (directplay_listener){.server = server, .relay = relay, .sigs = sigs};
    if (directplay_read_settings(config, &listener->settings) != SERVER_DONE) {
        free(listener);
        return SERVER_BAD_INPUT;
    }

    directplay_ports ports = {(uint16_t)config->directplay.search_port, (uint16_t)config->directplay.tcp_port,
                              (uint16_t)config->directplay.udp_port};
    char error[256];
    listener->sockets = directplay_sockets_open(
        server->loop, listener->settings.ip, &ports, &listener->settings.options,
        &(dplay_listener){listener, on_joined, on_frame, on_left, on_log}, error, sizeof error);
    if (!listener->sockets) {
        free(listener);
        return server_complain(SERVER_FAILED, "%s", error);
    }
    *opened = listener;
    server_note_port(server, "directplay_search", ports.search);
    server_note_port(server, "directplay_tcp", ports.tcp);
    server_note_port(server, "directplay_udp", ports.udp);
    return SERVER_DONE;
}

void directplay_log_totals(const directplay_listener *listener)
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

void directplay_close(directplay_listener *listener)
{
    directplay_sockets_close(listener->sockets);
    free(listener);
}
