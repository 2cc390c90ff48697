/* Everyone who is connected, by whatever transport, in one registry that is indexed by id and by address. */
#pragma once

#include <sys/queue.h>

#include "server/base/config.h"
#include "server/players/subject.h"

/* The limits on clients hold for each kind by itself. */
typedef enum {
    SERVER_NATIVE_CLIENT, /* Over ENet or WebSocket. */
    SERVER_SIGS_GAME,
    SERVER_DIRECTPLAY_GAME,
    SERVER_SESSION_KINDS,
} server_session_kind;

typedef enum {
    SERVER_IN_LOBBY,
    SERVER_WAITING, /* A stock game with no opponent yet. */
    SERVER_PLAYING,
    SERVER_WATCHING,
    SERVER_ROLES,
} server_role;

/* What a player is doing now. The texts may be empty, and last until anything changes. */
typedef struct {
    server_role role;
    const char *name, *room;
    const char *own_name; /* Without any alteration that its room has made. */
    bool room_is_listed;
} server_activity;

typedef struct server_session server_session;

typedef struct {
    server_session_kind kind;
    server_activity (*activity)(const server_session *session);
    /* Tells the player why, where its transport can, and ends the session. It gives up its seat, and loses a
     * battle under way. Other sessions may end with it. */
    void (*kick)(server_session *session, const proto_fault *why);
} server_session_ops;

/* The first member of its owner, which fills the first three of these. */
struct server_session {
    const server_session_ops *ops;
    server_transport transport;
    char address[SERVER_ADDRESS_MAX]; /* Without a port. */
    uint64_t id;                      /* Never given twice, even after a restart. 0 until it is added. */
    uint8_t times_seen_waiting;       /* In a row, by league_find_waiting(). */
    server_account_id account;        /* 0 for a guest. */
    bool gave_password;
    bool sent_away;  /* By server_session_kick(). */
    bool awaits_key; /* It has asked for a new one, and so is not signed out with the old. */
    server_allowance chat;
    server_subject former; /* Whom it has been, so that a mute follows it. */
    proto_name digested_name;
    uint64_t name_digest; /* Of that. */
    TAILQ_ENTRY(server_session) link;
    server_index_entry by_id, by_address, by_account;
};

typedef struct {
    const server_door *door;
    server_subscriber subscriber;
    uint64_t last_id;
    server_index by_id, by_account;
    struct {
        TAILQ_HEAD(, server_session) list;
        size_t count;
        server_index by_address;
    } kinds[SERVER_SESSION_KINDS];
} server_sessions;

/* `sessions` starts zeroed. From now on, whoever a new ban covers is kicked, as is whoever signed in with a
 * key that is revoked. */
void server_sessions_init(server_sessions *sessions, server_events *events, const server_door *door);

void server_sessions_add(server_sessions *sessions, server_session *session);
void server_sessions_remove(server_sessions *sessions, server_session *session);
void server_sessions_set_address(server_sessions *sessions, server_session *session, const char *address);
void server_sessions_set_account(server_sessions *sessions, server_session *session,
                                 server_account_id account);

/* Those of one account in turn, newest first. `previous` is NULL for the first, and NULL follows the last. */
server_session *server_sessions_next_signed_in(const server_sessions *sessions, server_account_id account,
                                               const server_session *previous);

/* NULL if there is none. */
server_session *server_sessions_find(const server_sessions *sessions, uint64_t id);

/* Of one kind: from `address` or its /64, or from anywhere if that is NULL. */
size_t server_sessions_count(const server_sessions *sessions, server_session_kind kind, const char *address);

/* The sessions in turn, oldest first: of one kind, or kind by kind. `previous` is NULL for the first, and
 * NULL follows the last. */
server_session *server_sessions_next_of(const server_sessions *sessions, server_session_kind kind,
                                        const server_session *previous);
server_session *server_sessions_next(const server_sessions *sessions, const server_session *previous);

/* The server_name_digest() of its own name. */
uint64_t server_session_name_digest(server_session *session);

/* With its `guest` set, even if it has an account. */
server_subject server_session_subject(server_session *session);

/* As its ops do, but a battle that it loses by this is not told as one that it left. */
void server_session_kick(server_session *session, const proto_fault *why);

typedef bool server_session_filter(const server_session *session, const void *context);

/* Its context is a server_range. */
server_session_filter server_session_in_range;

/* Kicks all that the filter chooses as things stand now. */
void server_sessions_kick(server_sessions *sessions, server_session_filter *chosen, const void *context,
                          const proto_fault *why);
