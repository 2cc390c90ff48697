/* The league's rooms. They are hosted, but the server sets up each battle, and a player who is ready need not
 * wait for ever for one who is not. */
#pragma once

#include "server/league/state.h"
#include "server/league/wait.h"

typedef struct league_room league_room;

/* What sets a rated room and a fixture's apart. */
typedef struct {
    /* Chooses the next battle, with league_room_set_up(). */
    void (*prepare)(league_room *room);
    /* How long a player may keep a ready one waiting, or SERVER_NEVER; and what happens then. */
    server_time (*patience)(const league_room *room);
    void (*lose_patience)(league_room *room, int ready_slot);
    /* These two may be NULL. The room's turn, in which it must not be closed. */
    void (*advance)(league_room *room);
    /* The operator has closed it, and it is gone. */
    void (*closed)(server_league *league, const proto_contest *contest);
} league_room_kind;

struct league_room {
    server_room *room;
    server_league *league;
    const league_room_kind *kind;
    bool needs_preparing; /* Its setup is that of a battle which has begun. */
    league_wait wait;
    server_time opened;
    TAILQ_ENTRY(league_room) link;
};

room_driver league_driver(void);

/* Takes over a hosted room, which is new or which the journal has rebuilt. NULL if out of memory. */
league_room *league_room_adopt(server_league *league, server_room *room, const league_room_kind *kind,
                               proto_contest contest);

/* The members are not told. */
void league_room_set_up(league_room *room, const sim_mapfile *map, sim_rule_set rules, int defender_slot,
                        bool custom_armies);

/* A line of chat to each native client that is signed in to the account. */
__attribute__((format(printf, 3, 4))) void league_tell(const server_league *league, server_account_id account,
                                                       const char *format, ...);
