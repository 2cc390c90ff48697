#include "server/lobby/lobby.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/lobby/chat.h"
#include "server/lobby/embargo.h"
#include "server/lobby/moderation.h"
#include "server/lobby/quick.h"
#include "server/lobby/viewer.h"
#include "server/room/rooms.h"
#include "server/room/seats.h"

enum { HELLO_SECONDS = 10 };

void lobby_init(server_lobby *lobby, server_rooms *rooms)
{
    lobby->rooms = rooms;
    lobby->host = &rooms->host;
    lobby->wake_time = SERVER_NEVER;
    TAILQ_INIT(&lobby->arriving);
    TAILQ_INIT(&lobby->waiting);
    TAILQ_INIT(&lobby->viewers);
    TAILQ_INIT(&lobby->embargoes);
    server_index_init(&lobby->viewers_by_address);
    TAILQ_INIT(&lobby->chat.watchers);
    server_limiter_init(&lobby->chat.speakers);
    lobby_follow_rulings(lobby);
}

void lobby_shut_down(server_lobby *lobby)
{
    rooms_shut_down(lobby->rooms);
    for (lobby_client *client;
         (client = lobby_next_client(lobby, NULL)) || (client = TAILQ_FIRST(&lobby->arriving));)
        lobby_dismiss(client, PROTO_ERR_SHUTTING_DOWN, "The server is shutting down.");
}

server_time lobby_wake_time(const server_lobby *lobby)
{
    server_time rooms = lobby->rooms->quick_waiters_changed ? 0 : rooms_wake_time(lobby->rooms);
    return rooms < lobby->wake_time ? rooms : lobby->wake_time;
}

void lobby_advance(server_lobby *lobby)
{
    lobby->wake_time = SERVER_NEVER;
    for (lobby_client *oldest; (oldest = TAILQ_FIRST(&lobby->arriving));) {
        server_time deadline = oldest->connected_at + HELLO_SECONDS * SERVER_SECOND;
        if (lobby_now(lobby) < deadline) {
            lobby_wake_by(lobby, deadline);
            break;
        }
        lobby_dismiss(oldest, PROTO_ERR_TIMED_OUT, "No hello came in time.");
    }
    lobby_embargoes_advance(lobby);
    rooms_advance(lobby->rooms);
    lobby_serve_waiting(lobby);
    lobby_pair_waiters(lobby);
    lobby_viewers_advance(lobby);
    lobby_chat_advance(lobby);
}

void lobby_announce(server_lobby *lobby, const char *text)
{
    proto_msg line = room_notice(text);
    for (lobby_client *client = NULL; (client = lobby_next_client(lobby, client));)
        room_send(&client->member, &line);
}

static server_activity activity(const server_session *session)
{
    const lobby_client *client = (const lobby_client *)session;
    const room_member *member = &client->member;
    server_role role = member->slot                     ? SERVER_PLAYING
                       : member->room || client->viewer ? SERVER_WATCHING
                                                        : SERVER_IN_LOBBY;
    return (server_activity){role, member->name, member->room ? member->room->name : "", member->own_name,
                             member->room && member->room->listed};
}

static void kick(server_session *session, const proto_fault *why)
{
    lobby_client *client = (lobby_client *)session;
    if (client->member.room)
        room_remove(&client->member, false);
    lobby_dismiss(client, why->code, why->sentence);
}

lobby_client *lobby_connect(server_lobby *lobby, const room_link_ops *ops, void *link, const char *address)
{
    static const server_session_ops session_ops = {SERVER_NATIVE_CLIENT, activity, kick};
    lobby_client *client = malloc(sizeof *client);
    if (!client)
        return NULL;
    *client = (lobby_client){.member = {.session = {.ops = &session_ops, .transport = ops->transport},
                                        .ops = ops,
                                        .link = link,
                                        .outbox = &lobby->rooms->outbox},
                             .lobby = lobby,
                             .owner = server_address_owner(address).ip,
                             .connected_at = lobby_now(lobby)};
    snprintf(client->member.session.address, sizeof client->member.session.address, "%s", address);
    TAILQ_INSERT_TAIL(&lobby->arriving, client, among_arriving);
    lobby_wake_by(lobby, client->connected_at + HELLO_SECONDS * SERVER_SECOND);
    return client;
}

void lobby_disconnect(lobby_client *client)
{
    if (!client->closed)
        lobby_withdraw(client);
    lobby_drop_embargo(client);
    proto_buffer_free(&client->held);
    free(client);
}
