/* What the admin port asks of the rooms. */
#pragma once

#include "server/room/lobby.h"

/* `room` is lent for the call, which must change nothing in the lobby. */
typedef void room_visit(void *context, const proto_room_info *room, bool private);

/* This server's own rooms, oldest first, whether listed or not. */
void room_lobby_each_room(const room_lobby *lobby, room_visit *visit, void *context);

/* Ends the room's battle with no winner, and dismisses its clients. A room of stock games lasts until the
 * caller has kicked them too. False if there is no such room. */
bool room_lobby_close(room_lobby *lobby, const char *name, const proto_fault *why, room_time now);

/* A line of chat to every client, in a room or not, and to the stock games. */
void room_lobby_announce(room_lobby *lobby, const char *text, room_time now);
