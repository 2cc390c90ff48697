/* A room's chat, and the names that a member ignores. */
#pragma once

#include "server/room/room.h"

/* Sends a line to the members who do not ignore its speaker, who may be no member, and remembers it. False if
 * the speaker is muted, or too fast. */
bool room_say(server_room *room, server_session *speaker, int slot, const char *name, const char *text,
              proto_fault *fault);

bool room_member_ignores(const room_member *member, uint64_t name_digest);

room_handler room_on_chat, room_on_get_chat, room_on_ignore;
