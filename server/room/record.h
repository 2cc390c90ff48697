/* What a match records of who really fought it, and on what terms. */
#pragma once

#include "server/room/room.h"

/* Once its battle is deployed, and before the first tick. */
proto_replay_info room_match_info(const server_room *room);

/* As its battle stands. */
proto_result room_battle_result(const server_room *room);
