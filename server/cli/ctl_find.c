#include "server/cli/ctl_find.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/content/text.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static server_status read_ready_file(const char *path, int64_t *port)
{
    json_t *ports = json_load_file(path, 0, NULL);
    *port = json_integer_value(json_object_get(ports, "admin"));
    json_decref(ports);
    return *port > 0 && *port <= UINT16_MAX
               ? SERVER_DONE
               : server_complain(SERVER_FAILED, "%s is not the ready file of a server with an admin port",
                                 path);
}

static server_status find_address(const ctl_hints *hints, const server_config *config, sigs_endpoint *address)
{
    const char *given =
        hints->address || hints->ready_file ? hints->address : variable("TILTYARD_ADMIN_SERVER");
    const char *host = given                                           ? given
                       : strcmp(config->admin.address, "0.0.0.0") == 0 ? "127.0.0.1"
                                                                       : config->admin.address;
    size_t length = strcspn(host, ":");
    int64_t port = config->admin.port;
    if (!length || length >= sizeof address->host || strcspn(host, " /\r\n") < length ||
        (host[length] && !sim_text_integer(host + length + 1, 1, UINT16_MAX, &port)))
        return cli_bad_usage("ctl", "the server must be HOST or HOST:PORT, not \"%s\"", host);
    if (!host[length] && hints->ready_file && read_ready_file(hints->ready_file, &port) != SERVER_DONE)
        return SERVER_FAILED;
    if (!port)
        return cli_bad_usage("ctl", "admin.port is 0: give --ready-file or --server");
    snprintf(address->host, sizeof address->host, "%.*s", (int)length, host);
    address->port = (uint16_t)port;
    return SERVER_DONE;
}

static server_status find_token(const ctl_hints *hints, const server_config *config, admin_token *token)
{
    const char *text = hints->token_file ? NULL : variable("TILTYARD_ADMIN_TOKEN");
    if (text) {
        int error = admin_token_parse(text, strlen(text), token);
        return error ? server_complain(SERVER_BAD_INPUT, "TILTYARD_ADMIN_TOKEN: %s", admin_token_cause(error))
                     : SERVER_DONE;
    }
    char usual[PATH_MAX];
    if (!hints->token_file && !admin_token_path(config, usual))
        return cli_bad_usage("ctl", "there is no home folder: give --token-file");
    const char *path = hints->token_file ? hints->token_file : usual;
    int error = admin_token_read(path, token);
    const char *advice = error == EACCES   ? "\nRun this as the server's user, or with sudo."
                         : error == ENOENT ? "\nGive the server's own --config or --set, or --token-file. "
                                             "A packaged server needs sudo."
                                           : "";
    return error ? server_complain(error == EBADMSG ? SERVER_BAD_INPUT : SERVER_FAILED,
                                   "cannot read the admin token from %s: %s%s", path,
                                   admin_token_cause(error), advice)
                 : SERVER_DONE;
}

server_status ctl_find_server(ctl_hints *hints, ctl_server *server)
{
    server_config config;
    if (!hints->address || !hints->token_file)
        cli_settings_prefer_installed(&hints->settings);
    server_status status = cli_settings_load(&hints->settings, &config);
    if (status == SERVER_DONE)
        status = find_address(hints, &config, &server->address);
    return status == SERVER_DONE ? find_token(hints, &config, &server->token) : status;
}
