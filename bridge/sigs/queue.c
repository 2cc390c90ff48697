#include "bridge/sigs/queue.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { SPARE_BYTES = 1024 };

bool sigs_queue_add(sigs_queue *queue, const void *bytes, size_t size, size_t limit)
{
    size_t needed = queue->size + size;
    if (needed > limit)
        return false;
    if (!queue->memory || queue->start + needed > queue->capacity) {
        /* Half as much again is left free, so that moving costs a constant time for each byte added. */
        size_t capacity = needed + needed / 2 + SPARE_BYTES;
        uint8_t *memory = malloc(capacity);
        if (!memory)
            return false;
        if (queue->memory)
            memcpy(memory, sigs_queue_front(queue), queue->size);
        free(queue->memory);
        *queue = (sigs_queue){.memory = memory, .size = queue->size, .capacity = capacity};
    }
    memcpy(queue->memory + queue->start + queue->size, bytes, size);
    queue->size = needed;
    return true;
}

void sigs_queue_drop(sigs_queue *queue, size_t size)
{
    assert(size <= queue->size);
    queue->size -= size;
    queue->start = queue->size ? queue->start + size : 0;
}

void sigs_queue_clear(sigs_queue *queue)
{
    free(queue->memory);
    *queue = (sigs_queue){0};
}
