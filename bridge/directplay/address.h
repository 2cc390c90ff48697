/* IPv4 addresses, the only kind that DirectPlay 4 knows. Every number is in host byte order. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t ip;
    uint16_t port;
} dplay_address;

/* The addresses that equal `ip` in the bits of `mask`. */
typedef struct {
    uint32_t ip, mask;
} dplay_range;

typedef struct {
    char text[sizeof "255.255.255.255:65535"];
} dplay_address_text;

static inline bool dplay_same_address(dplay_address a, dplay_address b)
{
    return a.ip == b.ip && a.port == b.port;
}

static inline bool dplay_in_range(uint32_t ip, dplay_range range)
{
    return ((ip ^ range.ip) & range.mask) == 0;
}

/* "192.0.2.1:2300", or the address alone if the port is 0. */
dplay_address_text dplay_show_address(dplay_address address);

/* False for the zero network, multicast and broadcast, which no honest packet comes from. */
bool dplay_is_unicast(uint32_t ip);

/* Loopback, private, link-local, or in 100.64/10, which VPNs use. */
bool dplay_is_lan(uint32_t ip);
