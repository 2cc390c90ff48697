/* The thread that talks to NATS, and the queues between it and the loop. */
#include "server/cluster/kv.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/cluster/nats.h"

enum {
    RETRY_MS = 1000,
    WATCH_MS = 50, /* The longest that a change waits to be read. */
    QUEUE_MAX = 2048,
    WRITES_MAX = 2 * PROTO_SHEETS, /* That wait for each bucket and are not urgent. */
    /* Letters handled before other work has its turn, on the thread and on the loop. */
    BATCH = 256,
    DELIVERIES = 16,
    NS_PER_MS = 1000000,
};

typedef enum { PUT, SWAP, ENTRY, JOINED, WRITTEN, HELD } letter_kind;

/* A job for the thread, or news for the loop. */
typedef struct letter {
    letter_kind kind;
    cluster_bucket bucket;
    uint64_t ticket;
    room_cluster_entry entry; /* It points at the next two. */
    STAILQ_ENTRY(letter) link;
    char key[ROOM_CLUSTER_KEY_MAX + 1];
    uint8_t bytes[];
} letter;

typedef struct {
    STAILQ_HEAD(, letter) letters;
    size_t count;
} queue;

/* In the order in which they are served. */
enum { URGENT, BAN_WRITES, LIVE_WRITES, JOB_QUEUES };

struct cluster_kv {
    server_config config;
    cluster_kv_listener listener;
    uv_async_t doorbell;
    uv_thread_t thread;

    uv_mutex_t lock; /* For the rest. */
    uv_cond_t work;
    queue jobs[JOB_QUEUES], news;
    bool loop_runs, closing;
    char cause[CLUSTER_CAUSE_MAX + 1]; /* Of a loss that the loop is to hear of, after the news. */
};

static letter *write_letter(letter_kind kind, cluster_bucket bucket, uint64_t ticket,
                            const room_cluster_entry *entry)
{
    /* One byte too many is enough to have it refused. */
    size_t size = entry->size > PROTO_CLUSTER_VALUE_MAX ? PROTO_CLUSTER_VALUE_MAX + 1 : entry->size;
    letter *l = malloc(sizeof *l + size);
    if (!l)
        return NULL;
    *l = (letter){kind, bucket, ticket, .entry = {l->key, l->bytes, size, entry->revision, entry->age}};
    snprintf(l->key, sizeof l->key, "%s", entry->key);
    if (size)
        memcpy(l->bytes, entry->bytes, size);
    return l;
}

static void push(queue *q, letter *l)
{
    STAILQ_INSERT_TAIL(&q->letters, l, link);
    q->count++;
}

static letter *pop(queue *q)
{
    letter *l = STAILQ_FIRST(&q->letters);
    if (l) {
        STAILQ_REMOVE_HEAD(&q->letters, link);
        q->count--;
    }
    return l;
}

static void empty(queue *q)
{
    for (letter *l = STAILQ_FIRST(&q->letters), *next; l; l = next) {
        next = STAILQ_NEXT(l, link);
        free(l);
    }
    STAILQ_INIT(&q->letters);
    q->count = 0;
}

/* The thread. */

static bool tell(cluster_kv *kv, letter *l)
{
    if (!l)
        return false;
    uv_mutex_lock(&kv->lock);
    push(&kv->news, l);
    if (!kv->closing)
        uv_async_send(&kv->doorbell);
    uv_mutex_unlock(&kv->lock);
    return true;
}

static bool do_job(cluster_kv *kv, cluster_nats *nats, const letter *job)
{
    if (job->kind == PUT)
        return cluster_nats_put(nats, job->bucket, job->key, job->bytes, job->entry.size);
    room_cluster_entry held = {.key = job->key};
    cluster_nats_answer answer = cluster_nats_swap(nats, &job->entry, &held);
    return answer != CLUSTER_NATS_FAILED &&
           tell(kv, write_letter(answer == CLUSTER_NATS_ENTRY ? HELD : WRITTEN, CLUSTER_LIVE, job->ticket,
                                 &held));
}

/* Waits up to `wait_ms` for one. */
static letter *next_job(cluster_kv *kv, uint64_t wait_ms, bool *closing)
{
    letter *job = NULL;
    uv_mutex_lock(&kv->lock);
    if (wait_ms && !kv->closing && !kv->jobs[URGENT].count && !kv->jobs[LIVE_WRITES].count &&
        !kv->jobs[BAN_WRITES].count)
        uv_cond_timedwait(&kv->work, &kv->lock, wait_ms * NS_PER_MS);
    *closing = kv->closing;
    for (int i = 0; !job && i < JOB_QUEUES; i++)
        job = pop(&kv->jobs[i]);
    uv_mutex_unlock(&kv->lock);
    return job;
}

static bool loop_keeps_up(cluster_kv *kv)
{
    uv_mutex_lock(&kv->lock);
    bool keeps_up = kv->news.count < QUEUE_MAX;
    uv_mutex_unlock(&kv->lock);
    return keeps_up;
}

/* Sets `*more` if it stopped before the end. */
static bool read_changes(cluster_kv *kv, cluster_nats *nats, cluster_bucket bucket, bool *more)
{
    for (int i = 0; i < BATCH; i++) {
        room_cluster_entry entry;
        cluster_nats_answer answer =
            loop_keeps_up(kv) ? cluster_nats_next(nats, bucket, &entry) : CLUSTER_NATS_NOTHING;
        if (answer != CLUSTER_NATS_ENTRY)
            return answer != CLUSTER_NATS_FAILED;
        if (!tell(kv, write_letter(ENTRY, bucket, 0, &entry)))
            return false;
    }
    *more = true;
    return true;
}

/* Until the connection fails, or there is nothing left to do before closing. */
static void converse(cluster_kv *kv, cluster_nats *nats)
{
    bool joined = false;
    for (uint64_t watch_at = 0;;) {
        uint64_t now = uv_hrtime() / NS_PER_MS;
        bool closing;
        letter *job = next_job(kv, watch_at > now ? watch_at - now : 0, &closing);
        bool well = job ? do_job(kv, nats, job) : !closing;
        free(job);
        if (well && !closing && now >= watch_at) {
            bool more = false;
            well = read_changes(kv, nats, CLUSTER_LIVE, &more) && read_changes(kv, nats, CLUSTER_BANS, &more);
            watch_at = more ? 0 : now + WATCH_MS;
        }
        if (well && !joined && nats->caught_up[CLUSTER_LIVE] && nats->caught_up[CLUSTER_BANS])
            well = joined = tell(kv, write_letter(JOINED, CLUSTER_LIVE, 0, &(room_cluster_entry){.key = ""}));
        if (!well)
            return;
    }
}

/* Waits until the loop has heard of it, so that no job of the old connection reaches the next. False if the
 * thread is to end. */
static bool report_loss(cluster_kv *kv, const char *cause)
{
    uv_mutex_lock(&kv->lock);
    snprintf(kv->cause, sizeof kv->cause, "%s", *cause ? cause : "out of memory");
    if (!kv->closing)
        uv_async_send(&kv->doorbell);
    while (!kv->closing &&
           (uv_cond_timedwait(&kv->work, &kv->lock, (uint64_t)RETRY_MS * NS_PER_MS) == 0 || *kv->cause))
        continue;
    for (int i = 0; i < JOB_QUEUES; i++)
        empty(&kv->jobs[i]);
    bool goes_on = !kv->closing;
    uv_mutex_unlock(&kv->lock);
    return goes_on;
}

static void run(void *context)
{
    cluster_kv *kv = context;
    cluster_nats nats;
    /* The library's threads inherit this. A signal would cut their waits short. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    uv_mutex_lock(&kv->lock);
    while (!kv->loop_runs && !kv->closing)
        uv_cond_wait(&kv->work, &kv->lock);
    bool wanted = !kv->closing;
    uv_mutex_unlock(&kv->lock);
    if (!wanted)
        return;
    do {
        if (cluster_nats_open(&nats, &kv->config))
            converse(kv, &nats);
        cluster_nats_close(&nats);
    } while (report_loss(kv, nats.cause));
    cluster_nats_finish();
}

/* The loop. */

static void deliver(const cluster_kv_listener *listener, const letter *l)
{
    if (l->kind == ENTRY)
        listener->entry(listener->context, l->bucket, &l->entry);
    else if (l->kind == JOINED)
        listener->joined(listener->context);
    else
        listener->swapped(listener->context, l->ticket, l->kind == HELD ? &l->entry : NULL);
}

static void on_news(uv_async_t *doorbell)
{
    cluster_kv *kv = doorbell->data;
    for (int i = 0; i < DELIVERIES; i++) {
        char cause[sizeof kv->cause] = "";
        uv_mutex_lock(&kv->lock);
        letter *l = pop(&kv->news);
        if (!l) {
            memcpy(cause, kv->cause, sizeof cause);
            *kv->cause = '\0';
        }
        uv_mutex_unlock(&kv->lock);
        if (*cause)
            kv->listener.lost(kv->listener.context, cause);
        if (!l)
            return;
        deliver(&kv->listener, l);
        free(l);
    }
    uv_async_send(doorbell);
}

void cluster_kv_start(cluster_kv *kv)
{
    uv_mutex_lock(&kv->lock);
    kv->loop_runs = true;
    uv_cond_signal(&kv->work);
    uv_mutex_unlock(&kv->lock);
}

static void destroy(cluster_kv *kv)
{
    empty(&kv->news);
    uv_cond_destroy(&kv->work);
    uv_mutex_destroy(&kv->lock);
    free(kv);
}

cluster_kv *cluster_kv_open(uv_loop_t *loop, const server_config *config, const cluster_kv_listener *listener)
{
    cluster_kv *kv = calloc(1, sizeof *kv);
    if (!kv || uv_mutex_init(&kv->lock) != 0 || uv_cond_init(&kv->work) != 0) {
        free(kv);
        return NULL;
    }
    kv->config = *config;
    kv->listener = *listener;
    STAILQ_INIT(&kv->news.letters);
    for (int i = 0; i < JOB_QUEUES; i++)
        STAILQ_INIT(&kv->jobs[i].letters);
    if (uv_thread_create(&kv->thread, run, kv) != 0) {
        destroy(kv);
        return NULL;
    }
    uv_async_init(loop, &kv->doorbell, on_news);
    kv->doorbell.data = kv;
    return kv;
}

void cluster_kv_close(cluster_kv *kv)
{
    uv_mutex_lock(&kv->lock);
    kv->closing = true;
    empty(&kv->jobs[LIVE_WRITES]);
    uv_cond_signal(&kv->work);
    uv_mutex_unlock(&kv->lock);
    uv_close((uv_handle_t *)&kv->doorbell, NULL);
}

void cluster_kv_release(cluster_kv *kv)
{
    uv_thread_join(&kv->thread);
    destroy(kv);
}

static bool submit(cluster_kv *kv, int lane, letter *job)
{
    uv_mutex_lock(&kv->lock);
    bool taken = job && !kv->closing && kv->jobs[lane].count < (lane == URGENT ? QUEUE_MAX : WRITES_MAX);
    if (taken) {
        push(&kv->jobs[lane], job);
        uv_cond_signal(&kv->work);
    }
    uv_mutex_unlock(&kv->lock);
    if (!taken)
        free(job);
    return taken;
}

bool cluster_kv_put(cluster_kv *kv, cluster_bucket bucket, const char *key, const proto_buffer *value,
                    bool urgent)
{
    int lane = urgent ? URGENT : bucket == CLUSTER_LIVE ? LIVE_WRITES : BAN_WRITES;
    return submit(
        kv, lane,
        write_letter(PUT, bucket, 0, &(room_cluster_entry){key, value->bytes, .size = value->size}));
}

bool cluster_kv_swap(cluster_kv *kv, uint64_t ticket, const char *key, const proto_buffer *value,
                     uint64_t revision)
{
    room_cluster_entry wanted = {key, value ? value->bytes : NULL, value ? value->size : 0,
                                 .revision = revision};
    return submit(kv, URGENT, write_letter(SWAP, CLUSTER_LIVE, ticket, &wanted));
}
