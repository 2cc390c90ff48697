#include "server/net/websocket/socket.h"

#include <stdlib.h>
#include <string.h>

#include "server/os/socket.h"

enum {
    /* Larger than a legal message, so that a sender who is a little over is told so. */
    INCOMING_MAX = 64 * 1024,
    UNSENT_BYTES_MAX = 1024 * 1024,
    AT_ONCE_MAX = 16 * 1024, /* Bytes of a message that is written without being queued. */
    PINGS_PER_TIMEOUT = 3,
    BYTES_PER_SECOND_MAX = 512 * 1024,
};

typedef struct queued_message {
    STAILQ_ENTRY(queued_message) link;
    size_t size;
    uint8_t bytes[]; /* The message follows LWS_PRE bytes of room for its frame's header. */
} queued_message;

typedef struct {
    lobby_client *client;
    proto_form form; /* Of our messages: that of the client's first. */
    bool form_known;
    bool greeted;
    bool ping_due;
    bool closing; /* It ends once the queue is empty. */
    bool ended;   /* Nothing more is sent. */
    server_time heard_at;
    server_time pinged_at;  /* SERVER_NEVER unless a ping is unanswered. */
    server_time counted_at; /* When floods() last asked the kernel. */
    uint64_t counted_bytes; /* What it was told. */
    STAILQ_HEAD(, queued_message) queue;
    size_t unsent_bytes;
    size_t incoming_size; /* Of the message so far, which may be more than `incoming` holds. */
    uint8_t incoming[PROTO_CLIENT_MESSAGE_MAX];
} websocket;

static void cut_off(http_connection *connection)
{
    ((websocket *)connection->user)->ended = true;
    http_connection_cut(connection);
}

static bool has_unsent(const websocket *socket)
{
    return socket->ping_due || !STAILQ_EMPTY(&socket->queue);
}

/* `framed` has LWS_PRE bytes before the message. libwebsockets keeps what the socket does not take. */
static bool write_message(const http_connection *connection, uint8_t *framed, size_t size)
{
    const websocket *socket = connection->user;
    http_count_bytes(connection->http, 0, size);
    return lws_write(connection->wsi, framed + LWS_PRE, size,
                     socket->form == PROTO_JSON ? LWS_WRITE_TEXT : LWS_WRITE_BINARY) >= 0;
}

static void link_send(void *link, room_outgoing *outgoing)
{
    http_connection *connection = link;
    websocket *socket = connection->user;
    if (socket->ended)
        return;
    socket->greeted |= outgoing->msg->id == PROTO_GREETING;
    const proto_buffer *bytes = room_outgoing_bytes(outgoing, socket->form);
    /* Asking for the writable callback costs two more system calls than writing does. */
    if (!bytes->failed && bytes->size <= AT_ONCE_MAX && !has_unsent(socket) &&
        !lws_partial_buffered(connection->wsi)) {
        uint8_t framed[LWS_PRE + AT_ONCE_MAX];
        memcpy(framed + LWS_PRE, bytes->bytes, bytes->size);
        if (!write_message(connection, framed, bytes->size))
            cut_off(connection);
        return;
    }
    bool room_for_it = !bytes->failed && socket->unsent_bytes < UNSENT_BYTES_MAX;
    queued_message *message = room_for_it ? malloc(sizeof *message + LWS_PRE + bytes->size) : NULL;
    if (!message) {
        /* With a message missing the stream is of no use. The client can resume. */
        char address[SERVER_ADDRESS_MAX];
        server_ip_text(&connection->client, address);
        SERVER_LOG(connection->http->host.log, SERVER_INFO, "client_not_reading",
                   LOG_TEXT("address", address));
        cut_off(connection);
        return;
    }
    message->size = bytes->size;
    memcpy(message->bytes + LWS_PRE, bytes->bytes, bytes->size);
    STAILQ_INSERT_TAIL(&socket->queue, message, link);
    socket->unsent_bytes += message->size;
    lws_callback_on_writable(connection->wsi);
}

static void link_close(void *link)
{
    const http_connection *connection = link;
    websocket *socket = connection->user;
    socket->closing = true;
}

static const room_link_ops link_ops = {link_send, link_close, SERVER_WEB};

/* The client has shown that it is there. But one that has been sent away cannot stay on by talking. */
static void extend_deadline(http_connection *connection)
{
    websocket *socket = connection->user;
    if (socket->closing)
        return;
    server_time now = server_now();
    connection->deadline = now + http_timeout(connection->http);
    socket->heard_at = now;
    socket->pinged_at = SERVER_NEVER;
}

static bool on_open(const net_host *host, http_connection *connection)
{
    char address[SERVER_ADDRESS_MAX];
    server_ip_text(&connection->client, address);
    websocket *socket = connection->http->closing ? NULL : calloc(1, sizeof *socket);
    if (!socket)
        return false;
    socket->client = lobby_connect(host->lobby, &link_ops, connection, address);
    if (!socket->client) {
        free(socket);
        return false;
    }
    socket->form = PROTO_JSON;
    socket->counted_at = server_now();
    STAILQ_INIT(&socket->queue);
    connection->user = socket;
    extend_deadline(connection);
    return true;
}

static bool on_receive(http_connection *connection, const void *bytes, size_t size)
{
    websocket *socket = connection->user;
    struct lws *wsi = connection->wsi;
    http_count_bytes(connection->http, size, 0);
    if (size && socket->incoming_size + size <= sizeof socket->incoming)
        memcpy(socket->incoming + socket->incoming_size, bytes, size);
    socket->incoming_size += size;
    if (socket->incoming_size > INCOMING_MAX) {
        lws_close_reason(wsi, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, NULL, 0);
        return false;
    }
    if (!lws_is_final_fragment(wsi))
        return true;
    proto_form form = lws_frame_is_binary(wsi) ? PROTO_MSGPACK : PROTO_JSON;
    if (!socket->form_known)
        socket->form = form;
    socket->form_known = true;
    extend_deadline(connection);
    lobby_receive(socket->client, socket->incoming, socket->incoming_size, form);
    socket->incoming_size = 0;
    return true;
}

static bool write_next(http_connection *connection)
{
    websocket *socket = connection->user;
    struct lws *wsi = connection->wsi;
    if (socket->ping_due) {
        uint8_t ping[LWS_PRE + 1] = {0}; /* libwebsockets does not report an empty pong. */
        socket->ping_due = false;
        return lws_write(wsi, ping + LWS_PRE, 1, LWS_WRITE_PING) >= 0;
    }
    queued_message *message = STAILQ_FIRST(&socket->queue);
    STAILQ_REMOVE_HEAD(&socket->queue, link);
    socket->unsent_bytes -= message->size;
    bool written = write_message(connection, message->bytes, message->size);
    free(message);
    return written;
}

static bool on_writable(http_connection *connection)
{
    websocket *socket = connection->user;
    struct lws *wsi = connection->wsi;
    while (has_unsent(socket) && !lws_partial_buffered(wsi))
        if (!write_next(connection))
            return false;
    if (has_unsent(socket))
        lws_callback_on_writable(wsi);
    return true;
}

/* libwebsockets deals with pings and empty fragments unseen, so only the kernel can count all that arrives.
 */
static bool floods(const http_connection *connection, server_time now)
{
    websocket *socket = connection->user;
    server_time elapsed = now - socket->counted_at;
    if (elapsed < SERVER_SECOND)
        return false;
    uint64_t received = os_socket_bytes_received(connection->descriptor) - socket->counted_bytes;
    socket->counted_at = now;
    socket->counted_bytes += received;
    return received > elapsed * BYTES_PER_SECOND_MAX / SERVER_SECOND;
}

/* A fighter who has asked for less patience has half of it from the ping, not from its last word, so that a
 * pause of the server's own drops nobody. */
static void watch_for_silence(http_connection *connection, server_time now)
{
    websocket *socket = connection->user;
    server_time half_patience = lobby_patience_with(socket->client) / 2;
    server_time usual_wait = http_timeout(connection->http) / PINGS_PER_TIMEOUT;
    if (socket->pinged_at != SERVER_NEVER) {
        if (half_patience && now >= socket->pinged_at + half_patience)
            cut_off(connection);
    } else if (now >= socket->heard_at +
                          (half_patience && half_patience < usual_wait ? half_patience : usual_wait)) {
        socket->pinged_at = now;
        socket->ping_due = true;
        lws_callback_on_writable(connection->wsi);
    }
}

void net_websocket_tick(http_connection *connection, server_time now)
{
    websocket *socket = connection->user;
    struct lws *wsi = connection->wsi;
    if (!socket || socket->ended)
        return;
    if (floods(connection, now)) {
        http_report_refusal(connection->http, PROTO_ERR_TOO_FAST);
        /* A reset, since a sender that waits on a full window would not hear of a plain close. */
        os_socket_reset_on_close(connection->descriptor);
        cut_off(connection);
    } else if (socket->closing && !has_unsent(socket) && !lws_partial_buffered(wsi)) {
        /* Asked to close from its writable callback, libwebsockets on libuv sends no close frame. */
        socket->ended = true;
        lws_close_reason(
            wsi, connection->http->closing ? LWS_CLOSE_STATUS_GOINGAWAY : LWS_CLOSE_STATUS_NORMAL, NULL, 0);
        lws_set_timeout(wsi, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_SYNC);
    } else {
        watch_for_silence(connection, now);
    }
}

static void on_closed(http_connection *connection)
{
    websocket *socket = connection->user;
    socket->ended = true;
    lobby_disconnect(socket->client);
    for (queued_message *message = STAILQ_FIRST(&socket->queue), *next; message; message = next) {
        next = STAILQ_NEXT(message, link);
        free(message);
    }
    free(socket);
    connection->user = NULL;
}

bool net_websocket_event(const net_host *host, http_connection *connection, enum lws_callback_reasons reason,
                         const void *in, size_t size)
{
    if (!connection->user)
        return reason != LWS_CALLBACK_ESTABLISHED || on_open(host, connection);
    if (reason == LWS_CALLBACK_RECEIVE)
        return on_receive(connection, in, size);
    if (reason == LWS_CALLBACK_SERVER_WRITEABLE)
        return on_writable(connection);
    if (reason == LWS_CALLBACK_RECEIVE_PONG)
        extend_deadline(connection);
    else if (reason == LWS_CALLBACK_CLOSED || reason == LWS_CALLBACK_WSI_DESTROY)
        on_closed(connection);
    return true;
}

bool net_websocket_greeted(const http_connection *connection)
{
    const websocket *socket = connection->user;
    return socket && socket->greeted;
}
