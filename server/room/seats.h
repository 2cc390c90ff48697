/* Who is in a room: players, bots, spectators, and players who are missing. */
#pragma once

#include "server/room/room.h"

/* Adds a member as the holder of `slot`, whether free or kept for it, or as a spectator if `slot` is 0. */
void room_admit(server_room *room, room_member *member, int slot);

/* Takes the member out of its room, which may close. Its seat is kept for a while, or given up. */
void room_remove(room_member *member, bool keep_seat);

/* Gives up a seat that has no member. In a battle, that loses it. */
void room_give_up_kept_seat(server_room *room, int slot, proto_departure departure);

/* Makes a spectator of a player, who must not be in a battle. */
void room_stand_up(room_member *member);

/* Gives a spectator `slot`, as room_admit() would. */
void room_sit_down(room_member *member, int slot);

void room_seat_bot(server_room *room, int slot, proto_bot_kind kind, sim_skill skill);

/* The room's turn: gives up the seats that have expired, and runs the driver. The room may close. */
void room_advance(server_room *room);

room_handler room_on_seat_bot, room_on_seat_options, room_on_invite;
