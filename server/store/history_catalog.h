/* Keeps the tables of replays, matches and results in step with the folder of replays, which is the truth for
 * all three. It works in short steps. These block. */
#pragma once

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>

#include "protocol/buffer.h"
#include "protocol/messages.h"
#include "server/store/history_db.h"
#include "server/store/replay_load.h"

/* Something to log. */
typedef struct {
    enum { STORE_REPLAY_REFUSED, STORE_REPLAY_DELETED, STORE_REPLAY_NOT_DELETED } what;
    store_name name;
    char cause[PROTO_SENTENCE_MAX + 1];
} store_remark;

/* Start it at {0}, with `folder` set. */
typedef struct {
    char folder[PATH_MAX];
    /* Set these between steps. */
    proto_buffer saved; /* Of store_name: files to read again, whatever their size and date. */
    int64_t keep_days, keep_megabytes;
    /* Read these between steps. */
    proto_buffer remarks; /* Of store_remark. Empty it. */
    enum { STORE_SCAN_OVER, STORE_SCAN_BEGIN, STORE_SCAN_FILES, STORE_SCAN_ROWS } scan;
    int64_t files_with_rows; /* As far as the latest scan has got. */
    uint64_t scan_ns;        /* How long the latest has spent on looking, not on writing. */
    bool more;               /* Another step is needed. */

    bool surveyed; /* A scan has got to its end. */
    bool disk_full;
    store_name undeletable; /* The last that was remarked on. */
    DIR *listing;
    store_name last_row;
    uint64_t step_ends; /* As uv_hrtime(). */
} store_catalog;

/* Has the next steps compare the whole folder with the database. */
void store_catalog_scan(store_catalog *catalog);

/* What fails is tried again by later steps. */
bool store_catalog_step(store_catalog *catalog, store_db *db);

void store_catalog_free(store_catalog *catalog);

/* The rest is shared by the catalog's own files. */

bool store_catalog_has_time(const store_catalog *catalog);
void store_catalog_path(const store_catalog *catalog, const char *name, char path[PATH_MAX]);
void store_catalog_remark(store_catalog *catalog, int what, const char *name, const char *cause);

typedef enum {
    STORE_FILE_ABSENT,
    STORE_FILE_UNREADABLE, /* For now. Its rows are left as they are. */
    STORE_FILE_REFUSED,    /* Damaged, not a replay, or from a newer version. */
    STORE_FILE_OURS,
} store_file_kind;

/* history_matches.c: reads one file, and makes its rows say what it does. */
store_file_kind store_catalog_read(store_catalog *catalog, store_db *db, const char *name);

/* In nanoseconds. */
int64_t store_modified(const struct stat *status);

/* retention.c: deletes the oldest matches while a limit is passed. True if it ran out of time. */
bool store_retention_step(store_catalog *catalog, store_db *db);

enum { STORE_IDS_A_SECOND = 1 << 20 }; /* A match's id sorts by when it started. */
