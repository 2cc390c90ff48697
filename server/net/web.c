/* The web port: starts libwebsockets on the server's loop, times its connections, and stops it. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/service.h"
#include "server/web/web.h"

enum {
    SWEEP_MS = 250,
    CLOSING_SWEEP_MS = 10,
    GOODBYE_MS = 500,
    HEADER_BYTES_MAX = 16384, /* Cookies of other programs on the same host come too. */
    BYTES_PER_WRITE = 64 * 1024,
};

/* libwebsockets' log callback has no context of its own. */
static server_log *library_log;

static void on_library_log(int level, const char *line)
{
    (void)level;
    SERVER_LOG(library_log, SERVER_DEBUG, "libwebsockets", LOG_TEXT("message", line));
}

static bool on_socket_event(web_connection *connection, enum lws_callback_reasons reason, const void *in,
                            size_t size)
{
    switch (reason) {
    case LWS_CALLBACK_RECEIVE:
        return web_socket_receive(connection, in, size);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return web_socket_write(connection);
    case LWS_CALLBACK_RECEIVE_PONG:
        web_socket_heard(connection);
        return true;
    case LWS_CALLBACK_CLOSED:
        web_socket_closed(connection);
        return true;
    default:
        return true;
    }
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size)
{
    (void)user;
    web_connection *connection = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!connection)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return web_http_request(connection, in);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return web_http_upgrade(connection, in);
    case LWS_CALLBACK_ESTABLISHED:
        return web_socket_open(connection) ? 0 : -1;
    case LWS_CALLBACK_RAW_ADOPT: /* What libwebsockets makes of a CONNECT request. */
        return -1;
    case LWS_CALLBACK_WSI_DESTROY:
        web_connection_free(connection);
        return 0;
    default:
        return !connection->socket || on_socket_event(connection, reason, in, size) ? 0 : -1;
    }
}

static void sweep(uv_timer_t *timer)
{
    web_server *web = timer->data;
    room_time now = server_now();
    for (web_connection *each = LIST_FIRST(&web->connections), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        if (now >= each->deadline)
            web_connection_cut(each);
        else if (each->socket)
            web_socket_tend(each, now);
    }
    web_listen_resume(web);
    if (web->closing && web->connection_count == 0) {
        uv_close((uv_handle_t *)timer, NULL);
        if (web->context)
            lws_context_destroy(web->context);
    }
}

static server_status check_tls_files(const server_config *config)
{
    if (!*config->web.certificate != !*config->web.key)
        return server_complain(SERVER_BAD_INPUT, "TLS needs both web.certificate and web.key");
    const char *const files[][2] = {{"web.certificate", config->web.certificate},
                                    {"web.key", config->web.key}};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (*files[i][1] && access(files[i][1], R_OK) != 0)
            return server_complain(SERVER_BAD_INPUT, "cannot read %s (%s): %s", files[i][1], files[i][0],
                                   strerror(errno));
    return SERVER_DONE;
}

static server_status start_library(web_server *web)
{
    static const struct lws_protocols protocols[] = {
        {.name = "tiltyard",
         .callback = on_event,
         .rx_buffer_size = PROTO_CLIENT_MESSAGE_MAX,
         .tx_packet_size = BYTES_PER_WRITE},
        {0},
    };
    static const lws_retry_bo_t no_pings_of_its_own = {0};
    const server_config *config = web->server->config;
    void *loops[] = {web->server->loop};
    const struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN |
                   (web->tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .foreign_loops = loops,
        .pcontext = &web->context,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .uid = -1,
        .gid = -1,
        .max_http_header_data = HEADER_BYTES_MAX,
        .timeout_secs = (unsigned)config->web.timeout_seconds,
        .timeout_secs_ah_idle = (unsigned)config->web.timeout_seconds,
        .keepalive_timeout = config->web.timeout_seconds,
        .ssl_cert_filepath = web->tls ? config->web.certificate : NULL,
        .ssl_private_key_filepath = web->tls ? config->web.key : NULL,
        .retry_and_idle_policy = &no_pings_of_its_own,
        .alpn = "http/1.1",
    };
    library_log = web->server->log;
    lws_set_log_level(LLL_ERR | LLL_WARN, on_library_log);
    web->context = lws_create_context(&info);
    if (!web->context)
        return server_complain(SERVER_FAILED,
                               "cannot start libwebsockets: is libwebsockets-evlib-uv installed?");
    web->vhost = lws_create_vhost(web->context, &info);
    if (web->vhost)
        return SERVER_DONE;
    return web->tls ? server_complain(SERVER_BAD_INPUT,
                                      "web.certificate and web.key must be a certificate and its key, as PEM")
                    : server_complain(SERVER_FAILED, "out of memory");
}

static void print_addresses(const web_server *web)
{
    char url[SERVER_URL_MAX];
    web_local_url(web, url);
    printf("To play, open %s\n", url);
    if (web_configured_url(web, url) || web_lan_url(web, url))
        printf("Others can open %s\n", url);
    fflush(stdout);
}

/* On a loop that is not its own, libwebsockets must be destroyed again once its handles have closed. */
static server_status release(void *state)
{
    web_server *web = state;
    if (web->context)
        lws_context_destroy(web->context);
    library_log = NULL;
    free(web->kit.bytes);
    free(web);
    return SERVER_DONE;
}

static server_status open_web(server_state *server, void **state)
{
    server_status status = check_tls_files(server->config);
    if (status != SERVER_DONE)
        return status;
    web_server *web = calloc(1, sizeof *web);
    if (!web)
        return server_complain(SERVER_FAILED, "out of memory");
    web->server = server;
    web->tls = *server->config->web.certificate != '\0';
    web->listeners[WEB_IPV4].descriptor = web->listeners[WEB_IPV6].descriptor = -1;
    crypto_shorthash_keygen(web->bucket_key);
    uv_timer_init(server->loop, &web->sweep);
    uv_timer_start(&web->sweep, sweep, SWEEP_MS, SWEEP_MS);
    *state = web->sweep.data = web;

    status = store_kit_load(server->config, &web->kit);
    if (status == SERVER_DONE)
        status = web_listen(web);
    if (status == SERVER_DONE)
        status = start_library(web);
    if (status != SERVER_DONE)
        return status;
    server_note_port(server, "web", web->port);
    print_addresses(web);
    return SERVER_DONE;
}

/* The lobby has queued a goodbye for each WebSocket, which is given a moment to go out. */
static void close_web(void *state)
{
    web_server *web = state;
    web->closing = true;
    web_listen_close(web);
    for (web_connection *each = LIST_FIRST(&web->connections); each; each = LIST_NEXT(each, link))
        each->deadline = each->socket ? server_now() + GOODBYE_MS * ROOM_MILLISECOND : 0;
    uv_timer_start(&web->sweep, sweep, 0, CLOSING_SWEEP_MS);
}

const server_service net_web = {
    .stage = SERVER_STAGE_LISTEN, .open = open_web, .close = close_web, .release = release};
