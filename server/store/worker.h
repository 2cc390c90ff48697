/* A thread that does one job at a time for its owner on the loop thread. A disk that is slow or stuck then
 * holds up nothing else, not even libuv's pool. */
#pragma once

#include <stdbool.h>
#include <uv.h>

enum { STORE_SLOW_MS = 3000 };

typedef struct store_worker store_worker;

typedef struct {
    void (*run)(
        void *owner); /* On the thread. It may outlive the server, so it uses only the owner's memory. */
    void (*done)(void *owner);
    void (*slow)(void *owner); /* The job has run for another STORE_SLOW_MS. May be NULL. */
} store_worker_ops;

/* NULL if it cannot be started. */
store_worker *store_worker_open(uv_loop_t *loop, const store_worker_ops *ops, void *owner);

/* It must not be busy. It is busy until just before done(). */
void store_worker_start(store_worker *worker);
bool store_worker_busy(const store_worker *worker);

/* For start-up and the end: blocks until any job has run, and calls done(). False if `ms` pass first. */
bool store_worker_wait(store_worker *worker, int ms);

/* Lets the loop end. From then on only store_worker_wait() calls done(). */
void store_worker_close(store_worker *worker);

/* Once the loop has ended. False if it is still busy: what run() uses must then never be freed. */
bool store_worker_free(store_worker *worker);
