/* Limits on rates: a token bucket, and a table with one for each address. */
#pragma once

#include <stdbool.h>

#include "server/base/address.h"
#include "server/base/clock.h"

/* Allows a steady rate and a burst. Start it zeroed. */
typedef struct {
    server_time repaid_at; /* When all that was spent will have been earned back. */
} server_allowance;

/* Takes `cost`, unless that would leave more than `burst` to be earned back. */
bool server_allowance_spend(server_allowance *allowance, server_time now, server_time cost,
                            server_time burst);

/* The same in units, of which `per_second` are earned back each second. */
bool server_allowance_take(server_allowance *allowance, server_time now, unsigned units, unsigned per_second,
                           unsigned burst);

enum { SERVER_LIMITER_SETS = 512, SERVER_LIMITER_WAYS = 8 };

typedef struct {
    uint64_t holder; /* The hash of the address that last asked for it. */
    server_allowance allowance;
} server_held_allowance;

/* A bounded table. A keyed hash gives each address a set of allowances, where it keeps its own or takes over
 * the one with the least debt. So it pays for another only if the whole set is in debt, and no debt is ever
 * forgotten. */
typedef struct {
    uint8_t key[16];
    server_held_allowance sets[SERVER_LIMITER_SETS][SERVER_LIMITER_WAYS];
} server_limiter;

/* `limiter` starts zeroed. libsodium must have been initialised. */
void server_limiter_init(server_limiter *limiter);

/* The allowance of an IPv4 address, or of an IPv6 address's /64, until the next call. */
server_allowance *server_limiter_of(server_limiter *limiter, const struct in6_addr *ip);
