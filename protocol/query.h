/* The status query: one datagram each way on the ENet port. It describes the server and hands out the cookie
 * that a connection needs. The query is padded so that the reply is never the larger of the two. */
#pragma once

#include "protocol/native.h"

enum {
    PROTO_QUERY_SIZE = 256,
    PROTO_ENET_MTU = 1200, /* Fits any link that carries IPv6, and so most tunnels. */
};

void proto_query_write(uint32_t nonce, uint8_t out[PROTO_QUERY_SIZE]);
bool proto_query_read(const uint8_t *bytes, size_t size, uint32_t *nonce);

typedef struct {
    uint32_t nonce, cookie;
    proto_greeting status;
} proto_query_reply;

/* Returns the reply's size; 0 if memory ran out. */
size_t proto_query_reply_write(const proto_query_reply *reply, uint8_t out[PROTO_QUERY_SIZE]);
bool proto_query_reply_read(const uint8_t *bytes, size_t size, proto_scratch *scratch,
                            proto_query_reply *reply);
