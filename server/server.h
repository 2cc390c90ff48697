/* The running server: one loop that joins the transports to the rooms and the disk. */
#pragma once

#include <uv.h>

#include "server/room/lobby.h"
#include "server/status.h"
#include "server/store/replays.h"

enum { SERVER_PORTS_MAX = 16 };

/* What a transport may use. All of it outlives the transport's handles. */
typedef struct {
    uv_loop_t *loop;
    const server_config *config;
    server_log *log;
    room_lobby *lobby;
    store_replays *replays;
    char replay_folder[PATH_MAX];
    struct {
        const char *name;
        int port;
    } ports[SERVER_PORTS_MAX];
    size_t port_count;
    /* Set by a transport whose library can be released only once the loop has ended. */
    struct {
        void (*release)(void *state);
        void *state;
    } after_loop;
} server_state;

/* Serves until SIGINT or SIGTERM. Once listening, it writes the ports to `ready_file` unless that is NULL. */
server_status server_run(const server_config *config, const char *ready_file);

/* Records a bound port for the log and the ready file. `name` is a string constant. */
void server_note_port(server_state *server, const char *name, int port);

/* Says that a port could not be bound, naming its setting, and returns SERVER_FAILED. */
server_status server_cannot_listen(const char *setting, const char *address, int port, const char *cause);

/* The time that rooms are given. */
room_time server_now(void);
