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

/* Dismisses every game, and saves running battles as interrupted. */
void room_relay_close(room_relay *relay);
