#include "server/base/limiter.h"

#include <sodium.h>

bool server_allowance_spend(server_allowance *allowance, server_time now, server_time cost, server_time burst)
{
    server_time repaid_at = (allowance->repaid_at > now ? allowance->repaid_at : now) + cost;
    if (repaid_at > now + burst)
        return false;
    allowance->repaid_at = repaid_at;
    return true;
}

bool server_allowance_take(server_allowance *allowance, server_time now, unsigned units, unsigned per_second,
                           unsigned burst)
{
    server_time unit = SERVER_SECOND / per_second;
    return server_allowance_spend(allowance, now, units * unit, burst * unit);
}

void server_limiter_init(server_limiter *limiter)
{
    crypto_shorthash_keygen(limiter->key);
}

server_allowance *server_limiter_of(server_limiter *limiter, const struct in6_addr *ip)
{
    uint64_t hash;
    server_range owner = server_ip_owner(ip);
    crypto_shorthash((uint8_t *)&hash, owner.ip.s6_addr, sizeof owner.ip, limiter->key);
    server_held_allowance *set = limiter->sets[hash % SERVER_LIMITER_SETS];
    server_held_allowance *lightest = set;
    for (server_held_allowance *held = set; held < set + SERVER_LIMITER_WAYS; held++) {
        if (held->holder == hash)
            return &held->allowance;
        if (held->allowance.repaid_at < lightest->allowance.repaid_at)
            lightest = held;
    }
    lightest->holder = hash;
    return &lightest->allowance;
}
