/* Bytes, first in and first out, that always lie in one piece. Start it zeroed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *memory;
    size_t start, size, capacity;
} sigs_queue;

/* False, with nothing added, if it would then hold more than `limit` bytes or memory ran out. */
bool sigs_queue_add(sigs_queue *queue, const void *bytes, size_t size, size_t limit);

/* For a queue that is not empty. Valid until the next sigs_queue_add(). */
static inline const uint8_t *sigs_queue_front(const sigs_queue *queue)
{
    return queue->memory + queue->start;
}

void sigs_queue_drop(sigs_queue *queue, size_t size);

/* Empties it and releases its memory. */
void sigs_queue_clear(sigs_queue *queue);
