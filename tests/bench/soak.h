/* The parts of `tiltyard bench soak`: the run and its verdict (soak.c), and the visits that it is made
 * of. In a visit, two players meet, fight one battle or several, and go. */
#pragma once

#include "bridge/stock/lockstep.h"
#include "sim/content/catalog.h"
#include "tests/bench/connections.h"
#include "tests/bench/games.h"

typedef enum {
    SOAK_JOIN,
    SOAK_SPECTATOR,
    SOAK_DROP,
    SOAK_RESUME,
    SOAK_REMATCH,
    SOAK_WALK_OUT, /* From a running battle. */
    SOAK_MATCH,    /* It played in one that finished. */
    SOAK_EVENTS,
} soak_event;

/* What the visits share. */
typedef struct {
    const bench_server *server;
    const sim_catalog *catalog;
    sim_catalog game_catalog; /* With the made-up game files that the server has too. */
    bench_connections connections;
    bench_games *games;
    uint64_t now; /* Milliseconds. */
    int ticks_per_second;
    bool closing; /* No rematch begins. */
    /* A room is deserted when a player vanishes without giving up the seat, which the server then keeps. That
     * happens by the clock and not by the dice, so that the number of kept seats levels out, and a change in
     * memory is not chance. Both are in milliseconds. */
    uint64_t next_desertion, desertion_period;
    int64_t counts[BENCH_TRANSPORTS][SOAK_EVENTS];
    int64_t hosted_matches, relayed_matches, mixed_matches;
    int64_t refereed_matches; /* Those of the relayed that were fought out on a field. */
    int64_t flood_matches;
    bool one_waits_alone; /* A second would be paired with it. */
    char fault[400];      /* The first; empty while all is well. */
} soak_world;

__attribute__((format(printf, 2, 3))) void soak_fail(soak_world *world, const char *format, ...);

/* The time at which so many ticks will have passed. */
uint64_t soak_after_ticks(const soak_world *world, int ticks);

/* A visit has dice of its own, so that what its players do depends on the seed and its number. */
typedef struct {
    unsigned short state[3];
} soak_dice;

/* From 0 to `sides` - 1. */
int soak_roll(soak_dice *dice, int sides);

/* ENet half the time, and otherwise a WebSocket in either form. */
bench_way soak_roll_way(soak_dice *dice);

typedef struct {
    /* NULL if out of memory. */
    void *(*begin)(soak_world *world, uint32_t number, soak_dice dice);
    /* Does what is due. False once the visit is over. */
    bool (*step)(void *visit);
    /* What it waits for, in a few words; or NULL if that may take any time. */
    const char *(*stage)(const void *visit);
    /* Closes what is still open, and frees it. */
    void (*end)(void *visit);
} soak_visit_kind;

extern const soak_visit_kind soak_hosted_visit, soak_relayed_visit, soak_mixed_visit;

/* It lasts for the whole run, and its number is how many connections it has. */
extern const soak_visit_kind soak_flood_visit;
#define SOAK_FLOOD_ROOM "flood" /* How the names of its rooms begin. */

/* Runs a stock game on by one stamp, if its pacing allows. One with a field charges, and as the attacker
 * retreats at its `last_tick`. */
void soak_play_stamp(fake_game *game);

enum { SOAK_SHORTEST_BATTLE = 400, SOAK_LONGEST_BATTLE = 1600 }; /* Ticks: enough to compare checksums. */
