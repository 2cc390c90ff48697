/* Finds the IPv4 TCP segment or UDP datagram in a captured packet. */
#pragma once

#include "bridge/directplay/address.h"

#include <stddef.h>

typedef enum {
    CAPTURE_ETHERNET,
    CAPTURE_LINUX_COOKED,
    CAPTURE_LINUX_COOKED_2,
    CAPTURE_LOOPBACK, /* As BSD and Windows record it; Linux records loopback as Ethernet. */
    CAPTURE_RAW_IP,
} capture_link;

enum { CAPTURE_FIN = 0x01, CAPTURE_SYN = 0x02, CAPTURE_RST = 0x04, CAPTURE_ACK = 0x10 };

typedef struct {
    bool tcp;
    dplay_address from, to;
    uint8_t flags; /* This and the next two are for TCP. */
    uint32_t sequence, acknowledged;
    const uint8_t *payload; /* Points into the packet. */
    size_t size;
    size_t cut_off; /* Bytes of the payload that were sent but not recorded. */
} capture_segment;

/* False for any other protocol, an IP fragment, or headers that are cut short. */
bool capture_parse_packet(capture_link link, const uint8_t *bytes, size_t size, capture_segment *segment);
