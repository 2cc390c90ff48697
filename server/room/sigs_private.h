/* The parts of the SIGS rooms: connections and sessions (sigs.c), and matches (sigs_pairing.c). */
#pragma once

#include <sys/queue.h>

#include "server/room/sigs.h"

typedef struct room_sigs_session {
    room_sigs *rooms;
    room_sigs_caller *caller; /* NULL while it waits to be resumed. */
    sigs_link link;
    sigs_wish wish;
    uint8_t token[SIGS_TOKEN_SIZE];
    char address[SERVER_ADDRESS_MAX];
    bool overflowed; /* It ends at the next tick, since the relay may not be called from its own callback. */
    uint64_t seeks_repaid_at;

    bool seeking;
    uint32_t round;
    sigs_role role;
    stock_ids ids;        /* Of a game behind a bridge. */
    stock_player *player; /* While it is in the relay. */
    TAILQ_ENTRY(room_sigs_session) all, queue;
} room_sigs_session;

struct room_sigs {
    const server_config *config;
    server_log *log;
    stock_relay *relay;
    void (*wake)(void *socket);
    uint64_t now;
    TAILQ_HEAD(, room_sigs_session) sessions, seekers; /* The seekers in order of arrival. */
    LIST_HEAD(, room_sigs_caller) callers;
};

/* sigs.c */
void room_sigs_post(room_sigs_session *session, const sigs_record *record);

/* sigs_pairing.c */
void room_sigs_seek(room_sigs_session *session, const sigs_record *seek);
void room_sigs_leave(room_sigs_session *session, const char *reason);
/* Both are for a seeker. Only the second can turn out otherwise as time passes. */
void room_sigs_find_opponent(room_sigs_session *seeker);
bool room_sigs_find_guest(room_sigs_session *seeker);
void room_sigs_usher(void *rooms, stock_player *guest, stock_venue venue);
