/* SIGS rooms: the server's end of every link. It greets and resumes sessions, pairs their games, and hands
 * them to the relay. It has no sockets and no clock. Times are in milliseconds. */
#pragma once

#include "bridge/sigs/link.h"
#include "bridge/stock/relay.h"
#include "server/config.h"
#include "server/log.h"

enum {
    ROOM_SIGS_HELLO_MS = 5000,
    /* Longer than a client goes on trying, even if it noticed the loss a whole silence later than we did. */
    ROOM_SIGS_KEEP_MS = SIGS_RESUME_MS + 2 * SIGS_SILENCE_MS,
};

typedef struct room_sigs room_sigs;
typedef struct room_sigs_caller room_sigs_caller; /* One TCP connection. */

/* `wake` says that a socket's caller has something to pull or is finished, and may ask only those two.
 * NULL if out of memory. libsodium must have been initialised. */
room_sigs *room_sigs_create(const server_config *config, server_log *log, stock_relay *relay,
                            void (*wake)(void *socket));

/* Once the relay has been destroyed: ends every session, and finishes every caller. */
void room_sigs_shut_down(room_sigs *rooms);

/* After that, and once every caller has hung up. */
void room_sigs_destroy(room_sigs *rooms);

/* Call it a few times a second, and then pull from every caller. */
void room_sigs_tick(room_sigs *rooms, uint64_t now);

/* A new connection from `address`, which has no port. If this returns NULL, close the socket. */
room_sigs_caller *room_sigs_accept(room_sigs *rooms, void *socket, const char *address, uint64_t now);

/* Pull afterwards. */
void room_sigs_receive(room_sigs_caller *caller, const uint8_t *bytes, size_t size, uint64_t now);

/* As sigs_link_pull(). */
size_t room_sigs_pull(room_sigs_caller *caller, uint8_t *out, size_t capacity, uint64_t now);

/* Its socket is to be closed once nothing is left to pull. */
bool room_sigs_is_finished(const room_sigs_caller *caller);

/* The socket has closed. Frees the caller; its session waits to be resumed. */
void room_sigs_hang_up(room_sigs_caller *caller, uint64_t now);

/* Whether a game that named no room waits, and could be the guest of a DirectPlay host. */
bool room_sigs_wants_host(const room_sigs *rooms);

/* Passes that game through to `host`. Returns the host's player, or NULL if nobody waits any more. */
stock_player *room_sigs_take_host(room_sigs *rooms, const stock_link *host);
