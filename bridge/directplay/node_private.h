/* The node's parts: links (link.c), peers (peer.c), their stand-ins (stand_ins.c), games that search for us
 * (guests.c) and games that we search for (hosts.c). Private to this folder.
 *
 * A link or peer that ends is only marked, and freed at the next tick, so no callback pulls one away from
 * under its caller. */
#pragma once

#include "bridge/directplay/node.h"
#include "bridge/directplay/session.h"
#include "bridge/directplay/stream.h"

typedef enum {
    DPLAY_LINK_STRANGER, /* Accepted, and not yet part of a session. */
    DPLAY_LINK_INBOUND,
    DPLAY_LINK_OUTBOUND,
    DPLAY_LINK_SEARCH,   /* Dialled to carry one search. */
    DPLAY_LINK_DRAINING, /* Its session is over. It is read, so that the game's last writes do not fail. */
    DPLAY_LINK_CLOSED,
} dplay_link_role;

struct dplay_link {
    dplay_link *next;
    dplay_node *node;
    dplay_peer *peer; /* Of an inbound or outbound link. */
    void *socket;
    dplay_link_role role;
    uint32_t ip;
    bool connecting;
    uint64_t deadline; /* 0 for none. */
    dplay_stream stream;
};

typedef struct dplay_call dplay_call;

typedef struct {
    /* By number, the game's own included. A leaver's stays until its number is given again, since a roster
     * may cross its deletion. */
    uint32_t ids[DPLAY_MAX_PLAYERS];
    bool exists[DPLAY_MAX_PLAYERS];
    bool awaits_id; /* For the number `newcomer`. Until it comes, calls are held. */
    int newcomer;
    unsigned refusals;
    int held;
    dplay_call *first_held, *last_held;
} dplay_stand_ins;

struct dplay_peer {
    dplay_peer *next;
    dplay_node *node;
    dplay_link *inbound, *outbound;
    void *user;
    const char *doom; /* Why the peer ends at `doomed_at`, or NULL. */
    dplay_session session;
    dplay_stand_ins stand_ins;
    dplay_address address;
    bool announced; /* The listener knows the peer. */
    bool ended;
    bool reported;        /* The log already says why it failed. */
    bool any_port;        /* It may announce ports outside the usual range. */
    uint16_t ping_port;   /* Where its pings come from, or 0. */
    uint64_t last_search; /* A guest's search, or a host's reply to ours. */
    uint64_t join_number; /* Which of the joins that the node has taken this is. */
    uint64_t doomed_at;
};

/* A rate limit: the time at which all that it has let through will have been paid for. */
typedef uint64_t dplay_limit;

typedef struct {
    uint32_t ip;
    dplay_limit limit;
} dplay_source;

enum { DPLAY_SOURCE_SETS = 128, DPLAY_SOURCE_WAYS = 8, DPLAY_STARTED_SESSIONS = 64 };

struct dplay_node {
    dplay_options options;
    dplay_network network;
    dplay_listener listener;
    char session_name[DPLAY_MAX_NAME + 1];
    dplay_machine me;
    dplay_link *links;
    dplay_peer *peers;
    uint64_t joins_taken;
    uint64_t now;
    /* While there are only joined peers, most ticks have nothing to do. Whatever changes that zeroes this. */
    uint64_t calm_until;
    uint64_t next_search, next_missing_report;
    bool searched_before;
    uint8_t started[DPLAY_STARTED_SESSIONS]
                   [DPLAY_GUID_SIZE]; /* A ring of hosts' sessions that are not joined again. */
    size_t started_count;
    dplay_limit all_searches, remarks, complaints;
    dplay_source searchers[DPLAY_SOURCE_SETS][DPLAY_SOURCE_WAYS];
    dplay_counters counters;
};

#if defined(__MINGW32__)
#define DPLAY_PRINTF(format_at) __attribute__((format(gnu_printf, format_at, (format_at) + 1)))
#else
#define DPLAY_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#endif

/* node.c */
bool dplay_limit_take(dplay_limit *limit, uint64_t now, unsigned a_second, unsigned burst);
void dplay_log(dplay_node *node, const char *event, const char *format, ...) DPLAY_PRINTF(3);
void dplay_complain(dplay_node *node, const char *event, const char *format, ...) DPLAY_PRINTF(3);
/* For the listener's message(). `bytes` holds whole messages. */
void dplay_show(const dplay_node *node, dplay_address game, bool sent, const uint8_t *bytes, size_t size);
bool dplay_admits(const dplay_node *node, uint32_t ip);
void dplay_note_refusal(const dplay_node *node, uint32_t ip, dplay_refusal why);
bool dplay_hears(dplay_node *node, uint32_t ip);
bool dplay_is_game_port(const dplay_node *node, uint16_t port);

/* link.c. dplay_link_dial() returns NULL if no socket can be had. */
dplay_link *dplay_link_dial(dplay_node *node, dplay_link_role role, dplay_address to);
bool dplay_link_write(dplay_link *link, const dplay_buffer *bytes);
void dplay_link_adopt(dplay_link *link, dplay_peer *peer);
void dplay_link_drain(dplay_link *link);
void dplay_link_close(dplay_link *link);
void dplay_link_tick(dplay_link *link);

/* peer.c. dplay_peer_add() returns NULL if out of memory. */
dplay_peer *dplay_peer_add(dplay_node *node, dplay_address address, const dplay_session *session);
dplay_peer *dplay_peer_find(const dplay_node *node, dplay_address address);
void dplay_peer_write(dplay_peer *peer, const dplay_buffer *bytes);
void dplay_peer_receive(dplay_peer *peer, const dplay_message *message);
void dplay_peer_lose_link(dplay_peer *peer, dplay_link *link, dplay_loss how);
void dplay_peer_doom(dplay_peer *peer, const char *reason, uint64_t delay);
void dplay_peer_end(dplay_peer *peer, const char *reason);
void dplay_peer_tick(dplay_peer *peer);

static inline bool dplay_peer_is_idle(const dplay_peer *peer)
{
    return peer->session.step == DPLAY_IDLE;
}

/* guests.c. An address is `proven` if the search came over TCP. */
void dplay_take_search(dplay_node *node, uint32_t ip, bool proven, const dplay_message *message);

void dplay_take_join_request(dplay_link *link, const dplay_message *message);

/* hosts.c */
void dplay_take_search_reply(dplay_link *link, const dplay_message *message);

void dplay_note_start(const dplay_peer *host);
void dplay_search_for_hosts(dplay_node *node);

/* stand_ins.c. An id of 0 is the host's refusal. */
void dplay_stand_ins_begin(dplay_peer *peer);
void dplay_stand_ins_take_id(dplay_peer *peer, uint32_t id);
void dplay_stand_ins_end(dplay_peer *peer);
