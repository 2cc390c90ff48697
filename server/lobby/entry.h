/* The ways into a room: making one, joining one, sitting down in one, and coming back. */
#pragma once

#include "server/lobby/client.h"

#define LOBBY_ROOM_NAME_STEM "Skirmish "

/* For a create_room, join_room or quick_match. The first asks the placement where; the second does not. */
lobby_handler lobby_on_enter, lobby_enter_here;

/* For a resume or a give_up_seat. */
lobby_handler lobby_on_token;

lobby_handler lobby_on_take_seat;

/* Whoever brings a code expects a private room, and must not be put in a new public one. */
static inline bool lobby_join_may_create(const proto_entry *entry)
{
    return entry->create && !entry->spectate && !entry->code[0];
}

/* An empty room that counts against the client's address. A blank name has one made up; any other is free. */
server_room *lobby_make_room(const lobby_client *client, const char *name, bool private, proto_fault *fault);

/* Here, or on another node. */
bool lobby_name_is_taken(const server_lobby *lobby, const char *name);

/* `stem` and a number, which no room has. `*last` is the caller's, for counting up. */
void lobby_make_up_name(const server_lobby *lobby, const char *stem, unsigned *last, proto_room_name name);
