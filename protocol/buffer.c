#include "protocol/buffer.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256 };

void proto_buffer_append(proto_buffer *buffer, const void *bytes, size_t size)
{
    if (buffer->failed || size == 0)
        return;
    if (!buffer->bytes || size > buffer->capacity - buffer->size) {
        size_t capacity = buffer->size + size + buffer->size / 2 + FIRST_CAPACITY;
        uint8_t *grown = realloc(buffer->bytes, capacity);
        if (!grown) {
            buffer->failed = true;
            return;
        }
        buffer->bytes = grown;
        buffer->capacity = capacity;
    }
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

void proto_buffer_free(proto_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (proto_buffer){0};
}

void *proto_scratch_take(proto_scratch *scratch, size_t size)
{
    size_t start = (scratch->used + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    if (size > sizeof scratch->bytes - start)
        return NULL;
    scratch->used = start + size;
    return scratch->bytes + start;
}
