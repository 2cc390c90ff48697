#include "server/lobby/inbox.h"

#include <string.h>

#include "server/lobby/routes.h"

enum { HELD_BYTES_MAX = 16 * 1024 };

/* Microseconds to read a message. What it draws is priced where that is made. */
enum { PRICE_OF_MESSAGE = 5, BYTES_READ_PER_MICROSECOND = 32 };

/* It comes before the bytes of each message that is held. */
typedef struct {
    size_t size;
    proto_form form;
} held_message;

/* False if there is no space for it. */
static bool hold(lobby_client *client, const void *bytes, size_t size, proto_form form)
{
    if (size > PROTO_CLIENT_MESSAGE_MAX || client->held.size + size > HELD_BYTES_MAX)
        return false;
    proto_buffer_append(&client->held, &(held_message){size, form}, sizeof(held_message));
    proto_buffer_append(&client->held, bytes, size);
    return true;
}

static bool decode(server_lobby *lobby, const void *bytes, size_t size, proto_form form, proto_msg *msg,
                   proto_fault *fault)
{
    if (size > PROTO_CLIENT_MESSAGE_MAX)
        return proto_fail(fault, PROTO_ERR_TOO_LARGE, "A message may have at most %d bytes.",
                          PROTO_CLIENT_MESSAGE_MAX);
    lobby->rooms->outbox.work += size / BYTES_READ_PER_MICROSECOND;
    return proto_decode(bytes, size, form, &lobby->scratch, msg, fault);
}

/* Has the client wait, unless its turn for that message has come. */
static void wait_if_early(lobby_client *client, proto_id id)
{
    server_lobby *lobby = client->lobby;
    client->turn = lobby_turn_for(client, id);
    if (client->turn <= lobby_now(lobby))
        return;
    client->waits_to_send = id;
    TAILQ_INSERT_TAIL(&lobby->waiting, client, among_waiting);
    lobby->host->meters->share_waits++;
    lobby_wake_by(lobby, client->turn);
}

static bool take(lobby_client *client, const void *bytes, size_t size, proto_form form, proto_msg *msg,
                 proto_fault *fault)
{
    bool waited = client->waits_to_send;
    if (waited && hold(client, bytes, size, form))
        return true;
    bool readable = decode(client->lobby, bytes, size, form, msg, fault);
    /* One that cannot be read waits as an order does, or a flood of those would never wait. */
    if (!waited && size <= PROTO_CLIENT_MESSAGE_MAX)
        wait_if_early(client, readable ? msg->id : PROTO_ORDER);
    if (!client->waits_to_send)
        return readable && lobby_dispatch(client, msg, fault);
    return (!waited && hold(client, bytes, size, form)) ||
           (readable && proto_fail(fault, PROTO_ERR_TOO_FAST,
                                   "Your address asks for more than its share. Wait a moment."));
}

void lobby_receive(lobby_client *client, const void *bytes, size_t size, proto_form form)
{
    server_lobby *lobby = client->lobby;
    while (client->awaits_placement && !hold(client, bytes, size, form))
        lobby->placement.hurry(lobby->placement.context, client);
    if (client->closed || client->awaits_placement)
        return;
    proto_msg msg = {0};
    proto_fault fault;
    server_time before = lobby->rooms->outbox.work;
    if (!take(client, bytes, size, form, &msg, &fault))
        lobby_refuse(client, msg.id, &fault);
    server_share_charge_work(lobby->host->share, &client->owner,
                             PRICE_OF_MESSAGE + lobby->rooms->outbox.work - before);
}

/* One of the messages may begin another wait, for which the rest stay held. */
static void carry_out_held(lobby_client *client)
{
    proto_buffer held = client->held;
    client->held = (proto_buffer){0};
    held_message header;
    size_t at = 0;
    for (; !held.failed && at < held.size && !client->awaits_placement && !client->waits_to_send;
         at += sizeof header + header.size) {
        memcpy(&header, held.bytes + at, sizeof header);
        lobby_receive(client, held.bytes + at + sizeof header, header.size, header.form);
    }
    if (!held.failed && at < held.size)
        proto_buffer_append(&client->held, held.bytes + at, held.size - at);
    proto_buffer_free(&held);
}

void lobby_end_placement(lobby_client *client, bool redirected)
{
    client->awaits_placement = false;
    if (redirected)
        proto_buffer_free(&client->held);
    carry_out_held(client);
}

static lobby_client *first_due(const server_lobby *lobby)
{
    server_time now = lobby_now(lobby);
    for (lobby_client *each = TAILQ_FIRST(&lobby->waiting); each; each = TAILQ_NEXT(each, among_waiting)) {
        /* Others of its address may have used up that turn. */
        if (each->turn <= now && (each->turn = lobby_turn_for(each, each->waits_to_send)) <= now)
            return each;
    }
    return NULL;
}

/* Serving one client may dismiss another, so each search starts anew. */
void lobby_serve_waiting(server_lobby *lobby)
{
    for (lobby_client *client; (client = first_due(lobby));) {
        lobby_stop_waiting(client);
        carry_out_held(client);
    }
    for (lobby_client *each = TAILQ_FIRST(&lobby->waiting); each; each = TAILQ_NEXT(each, among_waiting))
        lobby_wake_by(lobby, each->turn);
}
