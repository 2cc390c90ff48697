/* A relay on loopback between ENet clients and our own server, which loses, delays and reorders datagrams. */
#pragma once

#include "tests/enet/rig.h"

typedef struct {
    /* Each holds in both directions. */
    int loss_percent, delay_ms, jitter_ms;
    int mtu; /* 0 is none. A datagram that would be cut into fragments is lost. */
    uint64_t seed;
} link_faults;

typedef struct {
    int carried, lost, too_large;
    size_t largest[2]; /* Towards the server, and from it. */
} link_counts;

typedef struct bad_link bad_link;

/* It runs on a thread of its own. */
bad_link *bad_link_open(const test_server *server, link_faults faults);
uint16_t bad_link_port(const bad_link *link);
link_counts bad_link_close(bad_link *link);
