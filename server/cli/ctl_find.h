/* Where `tiltyard ctl` finds its server, and the token. */
#pragma once

#include "server/cli/cli.h"
#include "server/cli/ctl_http.h"

/* What the command line gave. Any may be NULL. */
typedef struct {
    cli_settings settings;
    const char *address, *ready_file, *token_file;
} ctl_hints;

/* An option comes before the environment, and that before the settings. On failure it has complained. */
server_status ctl_find_server(ctl_hints *hints, ctl_server *server);
