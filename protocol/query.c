#include "protocol/query.h"

#include <string.h>

enum { MAGIC_SIZE = 8, NONCE_AT = 8, COOKIE_AT = 12, STATUS_AT = 16 };

/* ENet would read the first two bytes as a compressed packet, which we never accept. */
static const uint8_t query_magic[MAGIC_SIZE] = {0xff, 0xff, 0xff, 0xff, 'T', 'Y', 'Q', '1'};
static const uint8_t reply_magic[MAGIC_SIZE] = {0xff, 0xff, 0xff, 0xff, 'T', 'Y', 'R', '1'};

static void write_u32be(uint8_t *out, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        out[i] = (uint8_t)(value >> (24 - 8 * i));
}

static uint32_t read_u32be(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

void proto_query_write(uint32_t nonce, uint8_t out[PROTO_QUERY_SIZE])
{
    memset(out, 0, PROTO_QUERY_SIZE);
    memcpy(out, query_magic, MAGIC_SIZE);
    write_u32be(out + NONCE_AT, nonce);
}

bool proto_query_read(const uint8_t *bytes, size_t size, uint32_t *nonce)
{
    if (size < PROTO_QUERY_SIZE || memcmp(bytes, query_magic, MAGIC_SIZE) != 0)
        return false;
    *nonce = read_u32be(bytes + NONCE_AT);
    return true;
}

size_t proto_query_reply_write(const proto_query_reply *reply, uint8_t out[PROTO_QUERY_SIZE])
{
    proto_buffer status = {0};
    size_t size = 0;
    if (proto_encode(&(proto_msg){.id = PROTO_STATUS, .greeting = reply->status}, PROTO_MSGPACK, &status) &&
        status.size <= PROTO_QUERY_SIZE - STATUS_AT) {
        memcpy(out, reply_magic, MAGIC_SIZE);
        write_u32be(out + NONCE_AT, reply->nonce);
        write_u32be(out + COOKIE_AT, reply->cookie);
        memcpy(out + STATUS_AT, status.bytes, status.size);
        size = STATUS_AT + status.size;
    }
    proto_buffer_free(&status);
    return size;
}

bool proto_query_reply_read(const uint8_t *bytes, size_t size, proto_scratch *scratch,
                            proto_query_reply *reply)
{
    proto_msg msg;
    proto_fault fault;
    if (size < STATUS_AT || memcmp(bytes, reply_magic, MAGIC_SIZE) != 0 ||
        !proto_decode(bytes + STATUS_AT, size - STATUS_AT, PROTO_MSGPACK, scratch, &msg, &fault) ||
        msg.id != PROTO_STATUS)
        return false;
    *reply = (proto_query_reply){read_u32be(bytes + NONCE_AT), read_u32be(bytes + COOKIE_AT), msg.greeting};
    return true;
}
