#include "server/store/worker.h"

#include <stdlib.h>

struct store_worker {
    const store_worker_ops *ops;
    void *owner;
    bool busy;
    uv_thread_t thread;
    uv_async_t wake;
    uv_timer_t watch;
    uv_mutex_t lock; /* Over all that follows. */
    uv_cond_t changed;
    bool running, closed, ending;
};

static void keep_working(void *context)
{
    store_worker *worker = context;
    uv_mutex_lock(&worker->lock);
    while (!worker->ending) {
        if (!worker->running) {
            uv_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        uv_mutex_unlock(&worker->lock);
        worker->ops->run(worker->owner);
        uv_mutex_lock(&worker->lock);
        worker->running = false;
        uv_cond_broadcast(&worker->changed);
        if (!worker->closed)
            uv_async_send(&worker->wake);
    }
    uv_mutex_unlock(&worker->lock);
}

static void tell_thread(store_worker *worker, bool *flag)
{
    uv_mutex_lock(&worker->lock);
    *flag = true;
    uv_cond_broadcast(&worker->changed);
    uv_mutex_unlock(&worker->lock);
}

bool store_worker_wait(store_worker *worker, int ms)
{
    uint64_t deadline = uv_hrtime() + (uint64_t)ms * 1000000;
    uv_mutex_lock(&worker->lock);
    for (uint64_t now; worker->running && (now = uv_hrtime()) < deadline;)
        uv_cond_timedwait(&worker->changed, &worker->lock, deadline - now);
    bool finished = !worker->running;
    uv_mutex_unlock(&worker->lock);
    if (finished && worker->busy) {
        worker->busy = false;
        uv_timer_stop(&worker->watch);
        worker->ops->done(worker->owner);
    }
    return finished;
}

static void on_wake(uv_async_t *wake)
{
    store_worker_wait(wake->data, 0);
}

static void on_watch(uv_timer_t *watch)
{
    store_worker *worker = watch->data;
    if (!store_worker_wait(worker, 0))
        worker->ops->slow(worker->owner);
}

store_worker *store_worker_open(uv_loop_t *loop, const store_worker_ops *ops, void *owner)
{
    store_worker *worker = malloc(sizeof *worker);
    if (!worker)
        return NULL;
    *worker = (store_worker){.ops = ops, .owner = owner};
    if (uv_mutex_init(&worker->lock) != 0 || uv_cond_init(&worker->changed) != 0 ||
        uv_thread_create(&worker->thread, keep_working, worker) != 0) {
        free(worker);
        return NULL;
    }
    uv_async_init(loop, &worker->wake, on_wake);
    uv_timer_init(loop, &worker->watch);
    worker->wake.data = worker->watch.data = worker;
    return worker;
}

void store_worker_start(store_worker *worker)
{
    worker->busy = true;
    if (worker->ops->slow && !worker->closed)
        uv_timer_start(&worker->watch, on_watch, STORE_SLOW_MS, STORE_SLOW_MS);
    tell_thread(worker, &worker->running);
}

bool store_worker_busy(const store_worker *worker)
{
    return worker->busy;
}

void store_worker_close(store_worker *worker)
{
    if (!worker || worker->closed)
        return;
    tell_thread(worker, &worker->closed);
    uv_close((uv_handle_t *)&worker->wake, NULL);
    uv_close((uv_handle_t *)&worker->watch, NULL);
}

bool store_worker_free(store_worker *worker)
{
    if (!worker)
        return true;
    if (worker->busy)
        return false;
    tell_thread(worker, &worker->ending);
    uv_thread_join(&worker->thread);
    uv_cond_destroy(&worker->changed);
    uv_mutex_destroy(&worker->lock);
    free(worker);
    return true;
}
