/* How long one player of a league's room has kept the other waiting. A player waits from saying that they are
 * ready, until they take that back, buy another army or go. Nothing that the opponent does ends the wait, and
 * only the opponent's being ready holds it up. */
#pragma once

#include "server/room/room.h"

typedef struct {
    bool waits;
    server_time waited; /* Until the last change. */
    bool ready;         /* This and the army are as of the last change. */
    sim_army army;
} league_waiter;

/* Start it at {0}, and again for each battle. */
typedef struct {
    int slot; /* Of the player whose wait is running, or 0. */
    league_waiter waiters[PROTO_SEATS];
    server_time changed;
    proto_int revision; /* Of the setup, at the last change. */
} league_wait;

/* After each change of a room in its setup. Gives the slot of a player whom the change has made unready
 * though both armies are as they were, and who is to be made ready again; or 0. */
int league_wait_follow(league_wait *wait, const server_room *room);

/* When the running wait would have begun, had it never been held up. */
server_time league_wait_began(const league_wait *wait);
