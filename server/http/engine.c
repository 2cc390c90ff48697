#include "server/http/engine.h"

#include <stdlib.h>

#include "protocol/messages.h"
#include "server/base/fault.h"
#include "server/os/socket.h"

enum {
    SWEEP_MS = 250,
    CLOSING_SWEEP_MS = 10,
    GOODBYE_MS = 500,
    HEADER_BYTES_MAX = 16384, /* Cookies of other programs on the same host come too. */
    BYTES_PER_WRITE = 64 * 1024,
    SECONDS_PER_WARNING = 10,
    WARNING_BURST = 10,
};

void http_count_bytes(const http_server *http, size_t received, size_t sent)
{
    if (!http->host.meters)
        return;
    http->host.meters->bytes[SERVER_WEB].received += received;
    http->host.meters->bytes[SERVER_WEB].sent += sent;
}

/* No request is waited for, and under TLS nothing can be said without the cost of a handshake. */
static void turn_away(const http_server *http, int descriptor, const struct in6_addr *peer)
{
    static const char answer[] = "HTTP/1.1 503 Service Unavailable\r\n"
                                 "content-type: text/plain\r\nretry-after: 10\r\nconnection: close\r\n"
                                 "content-length: 37\r\n\r\n"
                                 "The server is full. Try again later.\n";
    char address[SERVER_ADDRESS_MAX];
    server_ip_text(peer, address);
    SERVER_LOG(http->host.log, SERVER_DEBUG, "web_connection_refused", LOG_TEXT("address", address));
    http_report_refusal(http, PROTO_ERR_SERVER_FULL);
    if (http->host.tls)
        os_socket_close(descriptor);
    else
        os_socket_refuse(descriptor, answer, sizeof answer - 1);
}

void http_connection_open(http_server *http, int descriptor, const struct in6_addr *peer)
{
    http_connection arrival = {.http = http,
                               .descriptor = descriptor,
                               .client = *peer,
                               .deadline = server_now() + http_timeout(http)};
    http_connection *connection = http->host.site->admits(&arrival) ? malloc(sizeof *connection) : NULL;
    if (!connection) {
        turn_away(http, descriptor, peer);
        return;
    }
    *connection = arrival;
    connection->wsi = lws_adopt_socket_vhost(http->vhost, descriptor);
    if (!connection->wsi) { /* libwebsockets has closed the socket. */
        free(connection);
        return;
    }
    lws_set_opaque_user_data(connection->wsi, connection);
    LIST_INSERT_HEAD(&http->connections, connection, link);
    http->connection_count++;
}

void http_connection_pause(http_connection *connection)
{
    connection->paused = connection->was_paused = true;
    lws_rx_flow_control(connection->wsi, 0);
}

void http_connection_resume(http_connection *connection)
{
    connection->paused = false;
    lws_rx_flow_control(connection->wsi, 1);
    lws_callback_on_writable(connection->wsi);
}

static bool holds_unread_bytes(const http_server *http)
{
    return lws_service_adjust_timeout(http->context, 1, 0) == 0;
}

/* Cuts the connections that were paused and hold bytes after their request: libwebsockets spins while it
 * writes to them. It tells only whether any readable connection holds some, so each is made readable in turn.
 */
static void cut_pipeliners(http_server *http)
{
    http_connection *first = LIST_FIRST(&http->connections);
    for (http_connection *each = first; each; each = LIST_NEXT(each, link))
        if (each->was_paused)
            lws_rx_flow_control(each->wsi, 0);
    for (http_connection *each = first; each; each = LIST_NEXT(each, link)) {
        if (!each->was_paused || holds_unread_bytes(http))
            continue;
        lws_rx_flow_control(each->wsi, 1);
        if (holds_unread_bytes(http))
            http_connection_cut(each);
        lws_rx_flow_control(each->wsi, 0);
    }
    for (http_connection *each = first; each; each = LIST_NEXT(each, link))
        if (each->was_paused && (!each->paused || each->cut))
            lws_rx_flow_control(each->wsi, 1);
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void stop_watching(http_connection *connection)
{
    int copy = os_socket_of((uv_handle_t *)connection->writable);
    uv_close((uv_handle_t *)connection->writable, free_handle);
    os_socket_close(copy);
    connection->writable = NULL;
}

/* If the socket has failed, so does the write, and libwebsockets closes the connection. */
static void write_more(uv_poll_t *writable, int status, int events)
{
    (void)status;
    (void)events;
    http_connection *connection = writable->data;
    struct lws_pollfd only_write = {
        .fd = connection->descriptor, .events = LWS_POLLOUT, .revents = LWS_POLLOUT};
    lws_rx_flow_control(connection->wsi, 1);
    if (lws_service_fd(connection->http->context, &only_write) == 0 && lws_partial_buffered(connection->wsi))
        lws_rx_flow_control(connection->wsi, 0);
    else
        stop_watching(connection);
}

/* If a request arrives before the last answer has gone, libwebsockets 4.3 closes the connection, and 4.1
 * spins. Told not to read, it does not write either. So we watch the socket, and let it run only to write.
 * libuv takes one watcher for each descriptor, hence the copy. */
bool http_connection_finish_writing(http_connection *connection)
{
    int copy = os_socket_duplicate(connection->descriptor);
    if (copy < 0)
        return false;
    uv_poll_t *writable = malloc(sizeof *writable);
    if (!writable || uv_poll_init_socket(connection->http->host.loop, writable, copy) != 0) {
        free(writable);
        os_socket_close(copy);
        return false;
    }
    writable->data = connection;
    connection->writable = writable;
    uv_poll_start(writable, UV_WRITABLE, write_more);
    lws_rx_flow_control(connection->wsi, 0);
    return true;
}

/* libwebsockets then reads the end of the stream, and tidies up by its usual path. The sweep ends one that
 * was paused, or that the system does not wake. */
void http_connection_cut(http_connection *connection)
{
    connection->cut = true;
    os_socket_shut(connection->descriptor);
}

static void free_connection(http_connection *connection)
{
    if (connection->writable)
        stop_watching(connection);
    lws_set_opaque_user_data(connection->wsi, NULL);
    LIST_REMOVE(connection, link);
    connection->http->connection_count--;
    connection->wsi = NULL;
    free(connection->answer.owned);
    if (!connection->deferred || connection->answer.status) /* Or else http_answer_deferred() frees it. */
        free(connection);
}

static int send_deferred(http_connection *connection)
{
    if (!connection->answer.status)
        return 0;
    if (!connection->answer_sent)
        http_send(connection, connection->answer, true);
    connection->answer_sent = true;
    connection->answer.owned = NULL;
    if (!lws_partial_buffered(connection->wsi))
        return -1;
    /* If it were closed now, libwebsockets would give the client only five seconds to read the rest. */
    lws_callback_on_writable(connection->wsi);
    return 0;
}

void http_report_refusal(const http_server *http, proto_code code)
{
    if (http->host.events)
        server_publish_refusal(http->host.events, SERVER_WEB, code);
}

void http_warn(const http_connection *connection, const char *event, const char *detail)
{
    const server_time cost = SECONDS_PER_WARNING * SERVER_SECOND;
    char address[SERVER_ADDRESS_MAX];
    server_ip_text(&connection->client, address);
    if (server_allowance_spend(&connection->http->warnings, server_now(), cost, WARNING_BURST * cost))
        SERVER_LOG(connection->http->host.log, SERVER_WARN, event, LOG_TEXT("address", address),
                   LOG_TEXT("detail", detail));
}

/* libwebsockets' log callback has no context of its own. */
static server_log *library_log;

static void on_library_log(int level, const char *line)
{
    (void)level;
    SERVER_LOG(library_log, SERVER_DEBUG, "libwebsockets", LOG_TEXT("message", line));
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size)
{
    if (reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS) {
        http_certificate_follow(user, &((http_server *)lws_vhost_user(in))->certificate);
        return 0;
    }
    http_connection *connection = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!connection)
        return 0;
    if (reason == LWS_CALLBACK_SSL_INFO) {
        http_pace_handshakes(connection, in);
        return 0;
    }
    if (reason == LWS_CALLBACK_RAW_ADOPT) /* What libwebsockets makes of a CONNECT request. */
        return -1;
    if (reason == LWS_CALLBACK_HTTP_WRITEABLE && connection->deferred)
        return send_deferred(connection);
    if (reason == LWS_CALLBACK_HTTP && connection->deferred) /* One request at a time. */
        return -1;
    /* If its request came along with an earlier one, libwebsockets takes that for the body, and never
     * returns. An honest client asks again on a new connection. */
    if (reason == LWS_CALLBACK_HTTP_BODY && size && connection->deferred && connection->requests > 1)
        return -1;
    connection->requests += reason == LWS_CALLBACK_HTTP;
    connection->upgraded |= reason == LWS_CALLBACK_ESTABLISHED;
    int outcome = connection->http->host.site->on_event(connection, reason, in, size);
    if (reason == LWS_CALLBACK_WSI_DESTROY)
        free_connection(connection);
    return outcome;
}

static void close_if_owned(uv_handle_t *handle, void *owner)
{
    if (handle->data == owner && !uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void destroy_library(http_server *http)
{
    lws_context_destroy(http->context);
    if (os_web_library_closes_handles)
        return;
    uv_walk(http->host.loop, close_if_owned, http->context);
    http->context = NULL; /* To free it would close them again. The program is ending. */
}

static void sweep(uv_timer_t *timer)
{
    http_server *http = timer->data;
    server_time now = server_now();
    cut_pipeliners(http);
    for (http_connection *each = LIST_FIRST(&http->connections), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        if (each->cut && (each->was_paused || !os_shut_wakes_owner))
            lws_set_timeout(each->wsi, PENDING_TIMEOUT_KILLED_BY_PARENT, LWS_TO_KILL_SYNC);
        else if (now >= each->deadline)
            http_connection_cut(each);
        else
            http->host.site->on_tick(each, now);
    }
    http_accept_connections(http);
    if (http->closing && http->connection_count == 0) {
        uv_close((uv_handle_t *)timer, NULL);
        uv_close((uv_handle_t *)&http->after_handshakes, NULL);
        if (http->context)
            destroy_library(http);
    }
}

static bool start_library(http_server *http, proto_fault *fault)
{
    static const struct lws_protocols protocols[] = {
        {.name = HTTP_SUBPROTOCOL,
         .callback = on_event,
         .rx_buffer_size = PROTO_CLIENT_MESSAGE_MAX,
         .tx_packet_size = BYTES_PER_WRITE},
        {0},
    };
    static const lws_retry_bo_t no_pings_of_its_own = {0};
    const server_config *config = http->host.config;
    uint64_t redirect_plain_requests = LWS_SERVER_OPTION_ALLOW_NON_SSL_ON_SSL_PORT;
    redirect_plain_requests |= LWS_SERVER_OPTION_REDIRECT_HTTP_TO_HTTPS;
    void *loops[] = {http->host.loop};
    const struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN |
                   (http->host.tls ? redirect_plain_requests : 0),
        .user = http,
        .foreign_loops = loops,
        .pcontext = &http->context,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .uid = -1,
        .gid = -1,
        .max_http_header_data = HEADER_BYTES_MAX,
        .timeout_secs = (unsigned)config->web.timeout_seconds,
        .timeout_secs_ah_idle = (unsigned)config->web.timeout_seconds,
        .keepalive_timeout = config->web.timeout_seconds,
        .ssl_cert_filepath = http->host.tls ? config->web.certificate : NULL,
        .ssl_private_key_filepath = http->host.tls ? config->web.key : NULL,
        .ssl_info_event_mask = HTTP_HANDSHAKE_EVENTS,
        .retry_and_idle_policy = &no_pings_of_its_own,
        .alpn = "http/1.1",
    };
    library_log = http->host.log;
    lws_set_log_level(LLL_ERR | LLL_WARN, on_library_log);
    http->context = lws_create_context(&info);
    if (!http->context)
        return server_fail(fault, "cannot start libwebsockets: is libwebsockets-evlib-uv installed?");
    http->vhost = lws_create_vhost(http->context, &info);
    return http->vhost || server_fail(fault, "cannot start libwebsockets for %s.port", http->host.section);
}

bool http_open(http_server *http, const http_host *host, proto_fault *fault)
{
    http->host = *host;
    uv_timer_init(host->loop, &http->sweep);
    uv_timer_init(host->loop, &http->after_handshakes);
    http->sweep.data = http->after_handshakes.data = http;
    uv_timer_start(&http->sweep, sweep, SWEEP_MS, SWEEP_MS);
    return (!host->tls || (http->certificate = http_certificate_load(host->config, fault))) &&
           http_listen(http, fault) && start_library(http, fault);
}

void http_close(http_server *http)
{
    if (!http->host.loop)
        return;
    http->closing = true;
    while (http->listener_count > 0) {
        uv_close((uv_handle_t *)&http->polls[--http->listener_count], NULL);
        os_socket_close(http->listeners[http->listener_count]);
    }
    for (http_connection *each = LIST_FIRST(&http->connections); each; each = LIST_NEXT(each, link))
        each->deadline = each->deferred || each->user ? server_now() + GOODBYE_MS * SERVER_MILLISECOND : 0;
    uv_timer_start(&http->sweep, sweep, 0, CLOSING_SWEEP_MS);
}

/* On a loop that is not its own, libwebsockets must be destroyed again once its handles have closed. */
void http_free(http_server *http)
{
    if (http->context)
        lws_context_destroy(http->context);
    http_certificate_free(http->certificate);
    library_log = NULL;
}
