/* A whole server in memory, without its sockets: the lobby, the relay, and native clients that an input
 * drives. It checks everything that those clients are sent, and every replay that is saved. Its battles are
 * small, and its secrets are the same in every run. */
#pragma once

#include "server/room/games.h"
#include "server/room/relayed.h"
#include "tests/fuzz/fuzz.h"

enum { FUZZ_CLIENTS = 4 };

typedef struct {
    server_config config;
    room_lobby *lobby;
    stock_relay *relay;
    room_time now;
} fuzz_server_state;
extern fuzz_server_state fuzz_server;

static inline uint64_t fuzz_milliseconds(void)
{
    return fuzz_server.now / ROOM_MILLISECOND;
}

/* `variant` chooses among settings; with 0 no limit is tight. */
void fuzz_server_open(uint8_t variant);

/* Dismisses the stock games. */
void fuzz_server_close_relay(void);

/* Does that too, if need be, and checks that nothing is left. */
void fuzz_server_close(void);

/* Turns the clock. Once a run has had its share of work, the rooms are no longer woken. */
void fuzz_server_wait(room_time duration);

/* From a few milliseconds to longer than any time-out. */
room_time fuzz_duration(fuzz_input *input);

/* Connects the client first, if need be. False if the message was refused, which must change nothing. */
bool fuzz_client_send(int client, const proto_msg *msg);

/* One client does one thing. */
void fuzz_client_step(fuzz_input *input);
