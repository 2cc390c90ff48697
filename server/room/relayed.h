/* Relayed rooms: puts the stock relay's rooms in the lobby, its lines in the log, and its battles before the
 * referee and in replays. */
#pragma once

#include "bridge/stock/relay.h"
#include "server/room/lobby.h"

typedef struct room_relay room_relay;

/* NULL if out of memory. */
room_relay *room_relay_open(room_lobby *lobby);

/* What transports give their games to. They also tick it. */
stock_relay *room_relay_core(const room_relay *relay);

/* The name under which the room of `player` is listed, or "". */
const char *room_relay_room_name(const stock_player *player);

/* Whether a drain waits for the room of `player`: a battle or a campaign is under way in it, or a battle has
 * only just ended, and its last frames may still be on their way. */
bool room_relay_is_playing(const stock_player *player);

/* How many relayed rooms are playing. The lobby counts the mixed ones. */
size_t room_relay_running(const room_relay *relay);

/* Dismisses every game, and saves running battles as interrupted. */
void room_relay_close(room_relay *relay);
