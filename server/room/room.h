/* What a room is made of, and telling its members about it. Nothing in this folder touches a socket, a disk
 * or a thread: it is given messages and a clock, and answers through each member's link. */
#pragma once

#include <sys/queue.h>

#include "protocol/order_log.h"
#include "server/base/log.h"
#include "server/base/schedule.h"
#include "server/players/entrance.h"
#include "server/players/share.h"
#include "server/room/driver.h"
#include "sim/commander/commander.h"

enum {
    ROOM_JOIN_CODE_LENGTH = 8,
    ROOM_TOKEN_PREFIX_MAX = 6,
    ROOM_QUEUED_ORDERS_PER_SEAT = 200,
    ROOM_REMOVED_MAX = 16,
    ROOM_KINDS = PROTO_ROOM_MIXED + 1,
};

/* What the rooms borrow from the server. */
typedef struct {
    const server_config *config;
    const sim_catalog *catalog; /* It holds `config->match.map`. */
    server_log *log;
    const server_clock *clock;
    server_events *events;
    server_door *door;
    server_sessions *sessions;
    server_meters *meters;
    server_share *share;
    server_accounts *accounts;
    server_entrance *entrance;
    server_moderation *moderation;
} room_host;

/* An entry of the public room list, which may be of a room on another node. */
typedef struct room_listing {
    void (*describe)(const void *owner, proto_room_info *info); /* `info` starts zeroed. */
    const void *owner;
    TAILQ_ENTRY(room_listing) link;
} room_listing;

/* All the rooms of one server. */
typedef struct {
    room_host host;
    server_schedule schedule;
    bool advancing; /* Within rooms_advance(). */
    bool shut_down;
    bool quick_waiters_changed; /* Someone may have been left alone in a quick match's room. The lobby clears
                                   it. */
    room_outbox outbox;
    TAILQ_HEAD(, server_room) all; /* Oldest first, as are the listings. */
    TAILQ_HEAD(, room_listing) listings;
    TAILQ_HEAD(, server_room) deferred; /* Due, but their openers are over their share. Longest first. */
    size_t count, count_by_kind[ROOM_KINDS], listing_count;
    struct room_journal *journal; /* NULL if none is kept. */
    /* Each new resume token begins with this, so that a cluster can tell whose it is. */
    char token_prefix[ROOM_TOKEN_PREFIX_MAX + 1];
    server_subscriber subscriber;
    server_index by_name, by_token, by_opener;
    server_index kept_seats; /* By the address of the player who is missing. */
} server_rooms;

typedef struct {
    bool taken;
    bool held_by_driver; /* For a player who is no member, such as a stock game. */
    room_member *member; /* NULL for such a player, for a bot, and for a player who is missing. */
    proto_name name;
    server_account_id account; /* Of whoever took it; 0 for a guest or a bot. */
    char token[PROTO_TOKEN_LENGTH + 1];
    proto_bot_kind bot;
    sim_skill skill;
    int shield;
    bool ready;
    bool assist;   /* A commander leads the figures that the player has not ordered. */
    bool stand_in; /* A commander leads them all while the player is missing. */
    bool inviting; /* Its player may be away sending an invitation, so it is kept for longer. */
    server_time missing_since;
    proto_departure departure; /* Set just before it is vacated. */
    uint64_t lines_before;     /* Of the room's chat, when it was taken. */
    /* Nothing has been heard from it since the last result, which may have gone down a dead connection. */
    bool result_unconfirmed;
    uint64_t player; /* The id of its latest member, or 0. */
    uint64_t guest;  /* Its first member's, as in a server_subject. */
} room_seat;

typedef struct {
    const sim_mapfile *battle;
    sim_rule_set rules;
    sim_price_list prices;
    int tiers[PROTO_SEATS]; /* By slot. */
    int defender_slot;
    int list_top; /* The first row that the game's list of battles shows. */
    bool custom_armies;
    const sim_army *table_armies; /* The battle's, by side, at the middle tier. */
    sim_army armies[SIM_SIDE_COUNT];
    uint32_t revision;
} room_setup;

/* A seat's part in the battle. */
typedef struct {
    int orders_given;
    bool has_charged, wants_auto_resolve;
    bool stood_in; /* A stand-in has led the army. */
    sim_selection selection;
    proto_int last_serial;
    int pauses_left;
    server_time hold_left; /* How much longer the battle will wait for this player, over all absences. */
    bool awaited;     /* Not yet back after a restart: the battle waits even if a stand-in could go on. */
    bool was_pausing; /* As the last server stopped. */
    sim_commander *commander;
    sim_selection ordered; /* The figures that the player has taken from an assisting commander. */
} room_fighter;

typedef struct {
    server_time next_update;
    server_time put_off_until; /* No tick is run before this, unless someone acts. */
    room_fighter fighters[PROTO_SEATS];
    proto_order_log log;
    struct {
        uint64_t number;   /* The battle's, in the journal. */
        uint64_t progress; /* A digest of the last progress that was written. */
        size_t bytes;      /* Of the replay. */
        size_t waiting;    /* How many of `journalled_ticks` are in use. */
        size_t checkpoint_bytes;
        uint32_t next_checkpoint; /* A tick. */
    } journalled;
    uint32_t seed;

    /* Tick n is due at a time worked out from these two, so that rounding never adds up. */
    server_time epoch;
    uint32_t epoch_tick;
    proto_hold hold;
    int hold_slot;
    server_time hold_until;
    server_time countdown_until, pause_until;
    int paused_by;           /* A slot, or 0. */
    uint32_t stalemate_tick; /* As the members were told. */

    /* The large members are last, so that all that a tick reads lies together. */
    sim_battle sim;
    sim_view sent; /* What every viewer holds. */
    server_match match;
    char replay_name[PROTO_REPLAY_NAME_MAX + 1];
    /* The log's. The spare place is for an order of the server's own that ends the battle. */
    sim_order orders[PROTO_SEATS * ROOM_QUEUED_ORDERS_PER_SEAT + 1];
    /* When each of the waiting orders that the journal holds is due, in running order. */
    uint32_t journalled_ticks[PROTO_SEATS * ROOM_QUEUED_ORDERS_PER_SEAT + 1];
} room_battle;

typedef enum { ROOM_UNLOCKED, ROOM_LOCKED_BY_OWNER, ROOM_LOCKED_BY_SERVER } room_lock;

/* A seat that only one account may take. */
typedef struct {
    server_account_id account; /* 0 if anyone may. */
    proto_name name;
} room_reservation;

struct server_room {
    server_alarm alarm;  /* First, so that it leads to the room. */
    room_battle *battle; /* NULL in setup. */
    server_rooms *rooms;
    const room_host *host;
    const room_driver *driver;
    void *driver_state;
    TAILQ_ENTRY(server_room) link, among_deferred;
    bool deferred;
    proto_phase phase;
    room_seat seats[PROTO_SEATS];
    TAILQ_HEAD(, room_member) members; /* Connected players and spectators. */
    int spectators;
    room_setup setup;
    room_lock lock;
    proto_contest contest;
    room_reservation reserved[PROTO_SEATS];

    bool has_owner;          /* It is of a kind that has one. */
    uint64_t owner;          /* A player's id; 0 until someone sits down. */
    server_account_id maker; /* Who owns it whenever they are there. */
    size_t removals;
    server_subject removed[ROOM_REMOVED_MAX]; /* The latest. */
    server_chat_log *chat;                    /* NULL until someone speaks. */

    proto_room_name name;
    char code[ROOM_JOIN_CODE_LENGTH + 1]; /* Empty unless the room is private. */
    char opened_from[SERVER_ADDRESS_MAX];
    struct in6_addr opener; /* Whose share that is. */
    bool quick;             /* Made by a quick match, and open to the next. */
    bool listed;
    sim_mapfile *own_map;       /* That of a rebuilt room, if the catalog no longer has it. */
    proto_result result;        /* Of the last battle. */
    uint64_t journalled_result; /* The journal's number for that battle, or 0. */
    room_listing listing;
    server_index_entry by_name, by_opener, by_token[PROTO_SEATS], kept_for[PROTO_SEATS];
};

static inline server_time room_now(const server_room *room)
{
    return server_clock_now(room->host->clock);
}

/* Seconds since 1970. */
static inline int64_t room_unix_time(const server_room *room)
{
    return server_clock_unix_ms(room->host->clock) / 1000;
}

static inline room_seat *room_seat_of(server_room *room, int slot)
{
    return &room->seats[slot - 1];
}

static inline room_fighter *room_fighter_of(const server_room *room, int slot)
{
    return &room->battle->fighters[slot - 1];
}

static inline int room_other_slot(int slot)
{
    return 3 - slot;
}

/* The first free slot, or 0. */
static inline int room_free_slot(const server_room *room)
{
    return !room->seats[0].taken ? 1 : !room->seats[1].taken ? 2 : 0;
}

static inline sim_side room_side_of(const server_room *room, int slot)
{
    return slot == room->setup.defender_slot ? SIM_DEFENDER : SIM_ATTACKER;
}

static inline bool room_seat_missing(const room_seat *seat)
{
    return seat->taken && seat->bot == PROTO_BOT_NONE && !seat->member && !seat->held_by_driver;
}

static inline server_time room_resume_time(const server_room *room)
{
    return (server_time)room->host->config->match.resume_seconds * SERVER_SECOND;
}

/* When a missing player's seat is given up, or SERVER_NEVER. */
server_time room_seat_expiry(const server_room *room, const room_seat *seat);

/* No member is left, and no seat is kept for one. */
bool room_is_deserted(const server_room *room);

/* Whether a drain waits for it. */
bool room_is_running(const server_room *room);

/* Gives the room a turn by then. That turn must ask again for whatever the room still awaits. */
void room_wake_by(server_room *room, server_time time);

/* Whether its opener's battles have had their share of the loop, so that it runs only in spare time. */
bool room_is_over_share(const server_room *room);

/* Runs the ticks that have been put off, before anyone acts on the battle, unless it is over its share. It
 * may end. `room` may be NULL. */
void room_catch_up(server_room *room);

/* Asks the driver. */
bool room_allows(const server_room *room, const room_choice *choice, proto_fault *fault);

/* Its entry in a list of rooms. `info` starts zeroed. */
void room_describe(const server_room *room, proto_room_info *info);

void room_broadcast(server_room *room, const proto_msg *msg);

/* Sends the members the phase, the seats and the hold, and tells the driver. */
void room_announce_state(server_room *room);

/* A line of chat from the server. */
proto_msg room_notice(const char *text);
void room_notify(server_room *room, const char *text);

/* Takes every member out, with no effect on the seats or the battle, and kicks them unless `why` is NULL. */
void room_evict_members(server_room *room, const proto_fault *why);
