/* What an operator asks of the lobby: who is there, sending someone away, and the drain. */
#include "server/room/games.h"

void room_lobby_each_player(const room_lobby *lobby, server_player_visit *visit, void *context)
{
    for (const room_client *c = TAILQ_FIRST(&lobby->clients); c; c = TAILQ_NEXT(c, in_lobby)) {
        server_role role = c->slot                ? SERVER_PLAYING
                           : c->room || c->viewer ? SERVER_WATCHING
                                                  : SERVER_IN_LOBBY;
        visit(context, &(server_player){c->id, c->ops->transport, role, c->name, c->address,
                                        c->room ? c->room->name : ""});
    }
}

bool room_lobby_kick(room_lobby *lobby, uint64_t id, const proto_fault *why, room_time now)
{
    lobby->now = now;
    room_client *client = TAILQ_FIRST(&lobby->clients);
    while (client && client->id != id)
        client = TAILQ_NEXT(client, in_lobby);
    if (!client)
        return false;
    if (client->room)
        room_remove(client, false);
    room_client_dismiss(client, why->code, why->sentence);
    return true;
}

size_t room_lobby_running(const room_lobby *lobby)
{
    size_t count = 0;
    for (const room_hosted *room = TAILQ_FIRST(&lobby->rooms); room; room = TAILQ_NEXT(room, in_lobby))
        count += room->phase == PROTO_PHASE_BATTLE && room->kind != PROTO_ROOM_RELAYED;
    return count;
}

void room_lobby_drain(room_lobby *lobby, room_time now)
{
    lobby->now = now;
    for (room_hosted *room = TAILQ_FIRST(&lobby->rooms); room; room = TAILQ_NEXT(room, in_lobby)) {
        bool running = room->phase == PROTO_PHASE_BATTLE;
        room_games_notify(room, running ? "The server will stop once its battles have ended. Play on."
                                        : "The server is about to stop, and begins no new battles.");
        /* A pause against a bot has no limit, and would hold the server for ever. */
        if (running && room->kind != PROTO_ROOM_RELAYED && room->battle->pause_until == ROOM_NEVER) {
            room->battle->pause_until =
                now + (room_time)lobby->host.config->match.pause_seconds * ROOM_SECOND;
            room_wake_by(lobby, now);
        }
    }
}
