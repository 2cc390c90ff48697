/* The socket under a sigs_client. */
#pragma once

#include "bridge/carrier/sockets.h"
#include "bridge/sigs/client.h"

enum { UPLINK_BUFFER_SIZE = 4096 };

typedef struct {
    sigs_client *client;
    net_addresses home, server; /* Those that it was given, and those of `node`. */
    sigs_endpoint node;         /* The client's, when last looked up. */
    size_t next_address;
    net_socket socket;
    bool connected;
    uint8_t unsent[UPLINK_BUFFER_SIZE];
    size_t unsent_from, unsent_to;
} carrier_uplink;

/* `server` holds at least one address. They are tried in turn. */
void carrier_uplink_init(carrier_uplink *uplink, sigs_client *client, const net_addresses *server);
void carrier_uplink_close(carrier_uplink *uplink);

/* Dials, reads and writes as far as is possible now. Call it when the socket is ready, after using the
 * client, and every SIGS_CLIENT_TICK_MS. */
void carrier_uplink_run(carrier_uplink *uplink, uint64_t now);

/* If the client has been sent to another node, this looks up its name, which may block. A run does so too. An
 * owner that holds a lock round its runs calls this between them, and needs no lock for it. */
void carrier_uplink_follow(carrier_uplink *uplink);

/* Whether it waits for its socket to become writable. */
bool carrier_uplink_is_writing(const carrier_uplink *uplink);
