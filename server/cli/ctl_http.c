#include "server/cli/ctl_http.h"

#include <libwebsockets.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 16 * 1024, DESCRIPTORS_MAX = 16 };

typedef struct {
    lws_sorted_usec_list_t timer; /* First, so that it leads here. */
    struct lws_context *library;
    const ctl_server *server;
    const ctl_request *request;
    ctl_answer answer;
    bool body_sent, ended;
} exchange;

static void end(exchange *x)
{
    x->ended = true;
    lws_cancel_service(x->library);
}

static void on_silence(lws_sorted_usec_list_t *timer)
{
    exchange *x = (exchange *)timer;
    x->answer.outcome = CTL_SILENT;
    end(x);
}

static void be_patient(exchange *x)
{
    lws_sul_schedule(x->library, 0, &x->timer, on_silence, CTL_PATIENCE_SECONDS * LWS_US_PER_SEC);
}

static bool add_header(struct lws *wsi, enum lws_token_indexes token, const char *value, uint8_t **next,
                       uint8_t *limit)
{
    return lws_add_http_header_by_token(wsi, token, (const uint8_t *)value, (int)strlen(value), next,
                                        limit) == 0;
}

static bool add_headers(const exchange *x, struct lws *wsi, uint8_t **next, uint8_t *limit)
{
    char text[sizeof "Bearer " + ADMIN_TOKEN_MAX];
    snprintf(text, sizeof text, "Bearer %s", x->server->token.text);
    if (!add_header(wsi, WSI_TOKEN_HTTP_AUTHORIZATION, text, next, limit))
        return false;
    if (!x->request->body)
        return true;
    lws_client_http_body_pending(wsi, 1);
    lws_callback_on_writable(wsi);
    snprintf(text, sizeof text, "%zu", strlen(x->request->body));
    return add_header(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH, text, next, limit) &&
           add_header(wsi, WSI_TOKEN_HTTP_CONTENT_TYPE, "application/json", next, limit);
}

/* Over HTTP/1 libwebsockets only reads what it is given. */
static bool send_body(exchange *x, struct lws *wsi)
{
    if (!x->request->body || x->body_sent)
        return true;
    x->body_sent = true;
    lws_client_http_body_pending(wsi, 0);
    return lws_write(wsi, (uint8_t *)x->request->body, strlen(x->request->body), LWS_WRITE_HTTP_FINAL) >= 0;
}

static bool pass_on_lines(const ctl_request *request, proto_buffer *body)
{
    size_t done = 0;
    for (const uint8_t *stop; (stop = memchr(body->bytes + done, '\n', body->size - done));) {
        size_t size = (size_t)(stop - body->bytes) - done;
        if (!request->take_line(request->context, (const char *)body->bytes + done, size))
            return false;
        done += size + 1;
    }
    body->size -= done;
    memmove(body->bytes, body->bytes + done, body->size);
    return true;
}

static bool receive(exchange *x, const void *bytes, size_t size)
{
    proto_buffer *body = &x->answer.body;
    be_patient(x);
    proto_buffer_append(body, bytes, size);
    if (body->failed || body->size > CTL_ANSWER_MAX)
        return false;
    return !body->size || !x->request->take_line || x->answer.status != HTTP_STATUS_OK ||
           pass_on_lines(x->request, body);
}

static bool read_chunk(struct lws *wsi)
{
    char space[LWS_PRE + CHUNK_BYTES];
    return lws_http_client_read(wsi, &(char *){space + LWS_PRE}, &(int){CHUNK_BYTES}) >= 0;
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size)
{
    exchange *x = user;
    bool well = true;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        well = add_headers(x, wsi, in, *(uint8_t **)in + size);
        break;
    case LWS_CALLBACK_CLIENT_HTTP_WRITEABLE:
        well = send_body(x, wsi);
        break;
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        x->answer.outcome = CTL_ANSWERED;
        x->answer.status = lws_http_client_http_response(wsi);
        lws_set_timeout(wsi, NO_PENDING_TIMEOUT, 0);
        break;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
        well = read_chunk(wsi);
        break;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        well = receive(x, in, size);
        break;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
        if (x && !x->ended)
            end(x);
        break;
    default:
        break;
    }
    return well ? 0 : -1;
}

ctl_answer ctl_exchange(const ctl_server *server, const ctl_request *request)
{
    static const struct lws_protocols protocols[] = {{.name = "ctl", .callback = on_event}, {0}};
    exchange x = {.server = server, .request = request, .answer.outcome = CTL_UNREACHABLE};
    unsetenv("http_proxy"); /* libwebsockets would send the token there. */
    lws_set_log_level(0, NULL);
    x.library = lws_create_context(
        &(struct lws_context_creation_info){.port = CONTEXT_PORT_NO_LISTEN,
                                            .protocols = protocols,
                                            .uid = -1,
                                            .gid = -1,
                                            /* The port is IPv4 alone, and "localhost" may name ::1 first. */
                                            .options = LWS_SERVER_OPTION_DISABLE_IPV6,
                                            .fd_limit_per_thread = DESCRIPTORS_MAX,
                                            .timeout_secs = 2 * CTL_PATIENCE_SECONDS});
    if (!x.library)
        return x.answer;
    be_patient(&x);
    bool dialled = lws_client_connect_via_info(
        &(struct lws_client_connect_info){.context = x.library,
                                          .address = server->address.host,
                                          .port = server->address.port,
                                          .host = server->address.host,
                                          .path = request->path,
                                          .method = request->body ? "POST" : "GET",
                                          .ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT,
                                          .protocol = protocols[0].name,
                                          .userdata = &x});
    while (dialled && !x.ended && lws_service(x.library, 0) >= 0)
        continue;
    x.ended = true;
    lws_sul_cancel(&x.timer);
    lws_context_destroy(x.library);
    return x.answer;
}
