/* A kind of listener. A file of this folder that defines `const server_transport NAME = ...` is listed in
 * server_transports by the build. */
#pragma once

#include "server/server.h"

typedef struct {
    /* Binds its ports and names each to server_note_port(). On failure it has said why with
     * server_complain().
     * `*state` starts as NULL; if it is set, even by a failed call, close() is called with it. */
    server_status (*open)(server_state *server, void **state);
    /* Ends its connections and closes its handles. The loop runs on until they have all closed. */
    void (*close)(void *state);
} server_transport;

extern const server_transport *const server_transports[]; /* Ends with NULL. */
