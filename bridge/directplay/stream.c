#include "bridge/directplay/stream.h"

#include <string.h>

/* Returns whether the stream now holds at least `wanted` bytes. */
static bool fill(dplay_stream *stream, size_t wanted, const uint8_t **bytes, size_t *size)
{
    size_t missing = wanted > stream->size ? wanted - stream->size : 0;
    size_t count = missing < *size ? missing : *size;
    if (count > 0) {
        memcpy(stream->message + stream->size, *bytes, count);
        stream->size += count;
        *bytes += count;
        *size -= count;
    }
    return count == missing;
}

dplay_stream_state dplay_stream_take(dplay_stream *stream, const uint8_t **bytes, size_t *size)
{
    if (stream->whole) {
        stream->size = 0;
        stream->whole = false;
    }
    if (!fill(stream, sizeof(uint32_t), bytes, size))
        return DPLAY_STREAM_HUNGRY;
    size_t declared = dplay_declared_size(stream->message);
    if (declared == 0)
        return DPLAY_STREAM_BROKEN;
    stream->whole = fill(stream, declared, bytes, size);
    return stream->whole ? DPLAY_STREAM_MESSAGE : DPLAY_STREAM_HUNGRY;
}
