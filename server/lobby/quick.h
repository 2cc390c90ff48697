/* Quick matches: pairing strangers, as they ask and whenever two are left waiting apart. Two clients of one
 * `device` are never paired. */
#pragma once

#include "server/lobby/client.h"

/* On this node. */
lobby_handler lobby_on_quick_match;

/* The member who sits opposite a free seat, or NULL. */
room_member *lobby_lone_player(server_room *room);

/* Who has waited longest, of those who may meet `other`, which can be NULL. NULL if nobody waits. */
lobby_client *lobby_quick_waiter(const server_lobby *lobby, const lobby_client *other);

/* Moves those who wait alone into each other's rooms. */
void lobby_pair_waiters(server_lobby *lobby);
