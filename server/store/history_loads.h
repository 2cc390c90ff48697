/* Reading the tables that are held in memory: at start-up, and whenever the database has been opened anew. */
#pragma once

#include "server/store/history_reads.h"

enum { STORE_LOADS_MAX = 8 };

typedef struct {
    store_read_run *run;
    store_read_finish *finish;
    void *context;
    proto_buffer out;
} store_load;

/* Start it at {0}. */
typedef struct {
    store_load all[STORE_LOADS_MAX];
    size_t count;
    bool wanted; /* By the next batch. */

    /* The worker's, while it has a batch. A load is added beyond those that it knows of. */
    size_t count_in_batch;
    bool due;  /* Until a batch has read them all. */
    bool read; /* This batch has. */
} store_loads;

void store_loads_add(store_loads *loads, const store_load *load);

/* Blocks while it reads the database at `path`, and then calls `finish`. False, with no call, if it cannot.
 */
bool store_load_now(const store_load *load, const char *path);

/* The three steps of a batch. The second is on the worker, and reads them only if they are due and `db` has
 * not failed. The third hands over what was read, or drops it if the history is `closed`. */
void store_loads_begin(store_loads *loads);
void store_loads_run(store_loads *loads, store_db *db, bool reconnected);
void store_loads_end(store_loads *loads, bool closed);

void store_loads_free(store_loads *loads);
