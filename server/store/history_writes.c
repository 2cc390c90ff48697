#include "server/store/history_writes.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

typedef struct store_pending_write {
    store_write write;
    proto_buffer out;
    STAILQ_ENTRY(store_pending_write) link;
    alignas(max_align_t) char request[];
} pending_write;

void store_writes_init(store_writes *writes)
{
    STAILQ_INIT(&writes->waiting);
    STAILQ_INIT(&writes->running);
}

bool store_writes_add(store_writes *writes, const store_write *write)
{
    pending_write *pending =
        writes->count < STORE_WRITES_MAX ? malloc(sizeof *pending + write->request_size) : NULL;
    if (!pending)
        return false;
    *pending = (pending_write){.write = *write};
    if (write->request_size)
        memcpy(pending->request, write->request, write->request_size);
    STAILQ_INSERT_TAIL(&writes->waiting, pending, link);
    writes->count++;
    return true;
}

void store_writes_begin(store_writes *writes)
{
    STAILQ_CONCAT(&writes->running, &writes->waiting);
}

void store_writes_run(store_writes *writes, store_db *db)
{
    for (pending_write *each = STAILQ_FIRST(&writes->running); each && store_db_begin(db);
         each = STAILQ_NEXT(each, link)) {
        proto_buffer_free(&each->out);
        each->write.run(db, each->request, &each->out);
        if (each->out.failed)
            store_db_fail(db, STORE_DB_FAILING, "out of memory");
    }
}

/* A finish() may add another write, so the queue is emptied first. */
static void end_queue(store_writes *writes, store_write_queue *queue, const proto_fault *failure)
{
    store_write_queue ended = STAILQ_HEAD_INITIALIZER(ended);
    pending_write *first = STAILQ_FIRST(queue);
    STAILQ_INIT(queue);
    for (pending_write *each = first, *next; each; each = next) {
        next = STAILQ_NEXT(each, link);
        store_write_queue *to = failure && each->write.insists ? queue : &ended;
        STAILQ_INSERT_TAIL(to, each, link);
    }
    for (pending_write *each = STAILQ_FIRST(&ended), *next; each; each = next) {
        next = STAILQ_NEXT(each, link);
        writes->count--;
        if (each->write.finish)
            each->write.finish(each->write.context, failure ? &(proto_buffer){0} : &each->out, failure);
        proto_buffer_free(&each->out);
        free(each);
    }
}

void store_writes_end(store_writes *writes, const proto_fault *failure)
{
    end_queue(writes, &writes->running, failure);
}

void store_writes_turn_away(store_writes *writes, const proto_fault *failure)
{
    end_queue(writes, &writes->waiting, failure);
}

size_t store_writes_abandon(store_writes *writes, bool stuck)
{
    static const proto_fault stopping = {PROTO_ERR_SHUTTING_DOWN, "the server is stopping"};
    size_t lost = 0;
    writes->count = STORE_WRITES_MAX; /* So that no more are taken. */
    const store_write_queue *queues[] = {&writes->running, &writes->waiting};
    for (size_t i = 0; i < 2; i++) {
        for (pending_write *each = STAILQ_FIRST(queues[i]), *next; each; each = next) {
            next = STAILQ_NEXT(each, link);
            lost += each->write.insists;
            if (each->write.finish)
                each->write.finish(each->write.context, &(proto_buffer){0}, &stopping);
            if (!stuck) {
                proto_buffer_free(&each->out);
                free(each);
            }
        }
    }
    return lost;
}

void store_move_into_batch(proto_buffer *to, proto_buffer *from)
{
    to->failed = false;
    if (from->size)
        proto_buffer_append(to, from->bytes, from->size);
    if (!to->failed)
        proto_buffer_free(from);
}
