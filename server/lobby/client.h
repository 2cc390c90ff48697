/* What the lobby and its clients are made of; a client's refusals and its end. */
#pragma once

#include <sys/queue.h>

#include "server/base/limiter.h"
#include "server/lobby/placement.h"
#include "server/room/room.h"

enum { LOBBY_MESSAGES_PER_SECOND = 50, LOBBY_MESSAGE_BURST = 150 };

typedef struct lobby_viewer lobby_viewer;

/* Stored replays. Each request is answered by a later call, never from within the request. */
typedef struct {
    void *context;
    /* Answered by lobby_replays_listed(); one answer may serve several requests. */
    void (*list)(void *context);
    /* Answered by lobby_viewer_loaded(), unless it returns false for lack of memory. `name` is unchecked. */
    bool (*load)(void *context, const char *name, lobby_viewer *viewer);
} lobby_archive;

/* Takes a rated quick_match, and requests for the ladder and for tournaments, as a lobby_handler would. */
typedef struct {
    void *context;
    bool (*handle)(void *context, lobby_client *client, const proto_msg *msg, proto_fault *fault);
} lobby_league;

/* See chat.h. Lines are numbered from 1, and `sent` <= `round_end` <= `log.said`. */
typedef struct {
    server_chat_log log;
    uint64_t round_end;
    uint64_t sent; /* To every watcher. */
    server_time round_work, next_turn;
    TAILQ_HEAD(, lobby_client) watchers;
    size_t watcher_count;
    server_limiter speakers;
} lobby_chat;

typedef struct {
    /* Whoever builds the server may set these two. At first rooms live here, and there are no replays. */
    lobby_placement placement;
    lobby_archive archive;
    lobby_league league; /* The league sets it. */

    server_rooms *rooms;
    const room_host *host;               /* The rooms'. */
    server_time wake_time;               /* For hellos and viewers. The rooms have their own schedule. */
    TAILQ_HEAD(, lobby_client) arriving; /* Before their hello, which puts them among the sessions. */
    TAILQ_HEAD(, lobby_client) waiting;  /* For their turn, longest first. */
    TAILQ_HEAD(, lobby_viewer) viewers;
    TAILQ_HEAD(, lobby_embargo) embargoes; /* Oldest first. */
    size_t viewer_count;
    server_index viewers_by_address;
    server_index clients_by_shape; /* Of their own names. */
    server_subscriber account_subscriber, ruling_subscriber;
    lobby_chat chat;
    server_limiter reporters;
    unsigned last_room_number;
    proto_scratch scratch;
} server_lobby;

struct lobby_client {
    room_member member; /* First, so that a member or a session leads here. */
    server_lobby *lobby;
    struct in6_addr owner; /* Whose share it uses. */
    bool greeted, closed;
    bool has_nonce;
    proto_nonce nonce;
    server_index_entry by_shape;
    bool follows_redirects;
    server_time silence; /* These two are from its hello, and may be 0. */
    uint32_t device;
    bool must_stay_local;   /* Its last request had been redirected too often: it may reach no other node. */
    bool awaits_placement;  /* Until lobby_end_placement(). */
    proto_id waits_to_send; /* The message for which it waits its turn, or 0. */
    server_time turn;       /* That comes no sooner than this. */
    proto_buffer held;      /* What it has sent during either wait. */
    server_time connected_at;
    server_allowance messages, faults;
    lobby_viewer *viewer; /* Of a replay; it is then in no room. */
    bool awaits_replays;
    proto_int replays_offset;
    bool watches_lobby;
    bool follows_rights;           /* It has sent watch_lobby, so it can read `rights`. */
    uint64_t lines_seen;           /* The number of the last that it was sent of the lobby's. */
    uint64_t last_round;           /* The end of the latest round of chat that has passed it. */
    uint64_t challenged;           /* The id of a player who may yet decline. */
    struct lobby_embargo *embargo; /* NULL unless what it is sent is held back. */
    TAILQ_ENTRY(lobby_client) among_arriving, among_watchers, among_waiting;
};

/* As a room_handler. */
typedef bool lobby_handler(lobby_client *client, const proto_msg *msg, proto_fault *fault);

static inline bool lobby_ask_league(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    return client->lobby->league.handle(client->lobby->league.context, client, msg, fault);
}

static inline server_time lobby_now(const server_lobby *lobby)
{
    return server_clock_now(lobby->host->clock);
}

static inline void lobby_wake_by(server_lobby *lobby, server_time time)
{
    if (time < lobby->wake_time)
        lobby->wake_time = time;
}

/* How long a silence should count as a drop just now; or 0, for as long as its transport usually waits. */
static inline server_time lobby_patience_with(const lobby_client *client)
{
    return client->member.slot && client->member.room->phase == PROTO_PHASE_BATTLE ? client->silence : 0;
}

/* The greeted clients in turn. `previous` is NULL for the first, and NULL follows the last. */
lobby_client *lobby_next_client(const server_lobby *lobby, const lobby_client *previous);

proto_greeting lobby_status(const server_lobby *lobby);

/* Tells the client why its message was refused. One that is refused too often is dismissed. */
void lobby_refuse(lobby_client *client, proto_id refused, const proto_fault *fault);

/* Tells it of a fault in a message that was carried out all the same. */
void lobby_warn(lobby_client *client, const proto_fault *fault);

/* Only for one that `follows_rights`. */
void lobby_send_rights(lobby_client *client);

/* Does nothing unless it watches the lobby. */
void lobby_stop_watching(lobby_client *client);

/* Does nothing unless it waits its turn. */
void lobby_stop_waiting(lobby_client *client);

/* Takes the client out of the lobby and of its room, where its seat is kept. */
void lobby_withdraw(lobby_client *client);

/* The same, after telling it why. Its connection then ends. */
void lobby_dismiss(lobby_client *client, proto_code code, const char *sentence);
