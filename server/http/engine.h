/* An HTTP server: the web port is one, and the admin port another. We accept, count and time the connections
 * ourselves, and hand each to libwebsockets for TLS, HTTP and WebSocket framing. */
#pragma once

#include <sys/queue.h>
#include <uv.h>

#include "server/base/config.h"
#include "server/base/log.h"
#include "server/http/answer.h"
#include "server/http/tls.h"
#include "server/players/events.h"

typedef struct http_server http_server;

/* The only one that a WebSocket may ask for. It need ask for none. */
#define HTTP_SUBPROTOCOL "tiltyard"

struct http_connection {
    http_server *http;
    struct lws *wsi; /* NULL once it has closed. */
    int descriptor;
    /* Whom it counts against: the peer, or the client that a proxy named. */
    struct in6_addr client;
    bool from_proxy;
    uint64_t requests;    /* So far. */
    bool upgraded;        /* It has become a WebSocket. */
    bool cut;             /* See http_connection_cut(). */
    bool paused;          /* See http_connection_pause(). */
    bool was_paused;      /* libwebsockets may then miss the end of its stream. */
    bool secured;         /* Its TLS handshake is done. */
    bool put_off;         /* Its TLS handshake waits for the next turn of the loop. */
    server_time deadline; /* It is cut then. */
    bool deferred;        /* See http_defer(). */
    http_answer answer;   /* The deferred one, once it is given. */
    bool answer_sent;
    uv_poll_t *writable; /* NULL unless the rest of a long answer is waiting for room in the socket. */
    void *user;          /* The site's. If it is set, a closing server gives the connection a moment. */
    LIST_ENTRY(http_connection) link;
};

/* What a server serves. */
typedef struct {
    const char *cache_control;
    /* Whether to take a new connection. It may set `from_proxy`, and cut others to make room. */
    bool (*admits)(http_connection *connection);
    /* libwebsockets' callback, for a connection that was admitted. LWS_CALLBACK_WSI_DESTROY is its last. */
    int (*on_event)(http_connection *connection, enum lws_callback_reasons reason, void *in, size_t size);
    /* Called a few times a second, until the connection's deadline. */
    void (*on_tick)(http_connection *connection, server_time now);
} http_site;

/* What a server needs. All of it outlives the server. */
typedef struct {
    uv_loop_t *loop;
    const server_config *config; /* For the time-out, the proxies and the certificate in its [web]. */
    server_log *log;
    /* Both are NULL unless the traffic is players'. */
    server_meters *meters;
    const server_events *events;
    const http_site *site;
    bool tls;
    const char *section;  /* Of the settings that gave the next three, to name them in a fault. */
    const char *address;  /* Dotted IPv4. */
    const char *address6; /* "auto", "off" or an IPv6 address, as web.address6 is. */
    int port;             /* 0 takes a free one. */
} http_host;

struct http_server {
    http_host host;
    int port;           /* The one that was bound. */
    int listener_count; /* IPv4's, and perhaps IPv6's. */
    int listeners[2];
    uv_poll_t polls[2];
    struct lws_context *context;
    struct lws_vhost *vhost;
    http_certificate *certificate; /* NULL without TLS. Another may be put in its place at any time. */
    uv_timer_t sweep;
    uv_timer_t after_handshakes;  /* Runs until the end of a turn of the loop that has had any. */
    server_time handshakes_began; /* In that turn. */
    server_allowance warnings;
    bool closing;
    LIST_HEAD(, http_connection) connections; /* Newest first. */
    size_t connection_count;
};

/* `http` starts zeroed, and must not move. Even after a failure it must be closed, and then freed. */
bool http_open(http_server *http, const http_host *host, proto_fault *fault);

/* Every connection that has something left to send is given a moment for that. This and the next do nothing
 * to a server that was never opened. */
void http_close(http_server *http);

/* Once the loop has ended. It frees what `http` holds, and not `http`. */
void http_free(http_server *http);

static inline server_time http_timeout(const http_server *http)
{
    return (server_time)http->host.config->web.timeout_seconds * SERVER_SECOND;
}

static inline bool http_has_header(const http_connection *connection, enum lws_token_indexes token)
{
    return lws_hdr_total_length(connection->wsi, token) > 0;
}

void http_count_bytes(const http_server *http, size_t received, size_t sent);

/* For one whose answer is not ready: libwebsockets would spin on any bytes that follow the request. It
 * neither reads nor writes until it is resumed, which also asks for a writable callback. */
void http_connection_pause(http_connection *connection);
void http_connection_resume(http_connection *connection);

/* Ends it on a later turn of the loop, without a goodbye. */
void http_connection_cut(http_connection *connection);

/* Writes what libwebsockets has kept of an answer, and reads no further request until that has gone. False if
 * out of memory or descriptors. */
bool http_connection_finish_writing(http_connection *connection);

/* Logs a sign that a proxy is set up wrongly. Anyone may be able to cause one, so only so many are logged. */
void http_warn(const http_connection *connection, const char *event, const char *detail);

/* Publishes that a connection or a request was refused. */
void http_report_refusal(const http_server *http, proto_code code);

/* For libwebsockets' reports on a connection's TLS. A handshake costs a millisecond or more, so those of one
 * address are spread over turns of the loop. */
enum { HTTP_HANDSHAKE_EVENTS = SSL_CB_EXIT | SSL_CB_HANDSHAKE_DONE };
void http_pace_handshakes(http_connection *connection, const struct lws_ssl_info *report);

/* Between listen.c and engine.c. The second also takes up accepting after a lack of descriptors has stopped
 * it. The last takes over the socket, and may refuse it. */
bool http_listen(http_server *http, proto_fault *fault);
void http_accept_connections(http_server *http);
void http_connection_open(http_server *http, int descriptor, const struct in6_addr *peer);
