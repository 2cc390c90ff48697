/* Cuts a TCP stream into DirectPlay messages, however it was split or glued on the way. */
#pragma once

#include "bridge/directplay/message.h"

/* Start it zeroed. */
typedef struct {
    size_t size;
    bool whole;
    uint8_t message[DPLAY_MAX_MESSAGE];
} dplay_stream;

typedef enum {
    DPLAY_STREAM_HUNGRY,  /* The input is used up. */
    DPLAY_STREAM_MESSAGE, /* `message` and `size` hold one message, until the next call. */
    DPLAY_STREAM_BROKEN,  /* A wrong token or size: nothing after it can be trusted. */
} dplay_stream_state;

/* Takes bytes from the front of the input, up to the end of one message, and moves `*bytes` past them. */
dplay_stream_state dplay_stream_take(dplay_stream *stream, const uint8_t **bytes, size_t *size);
