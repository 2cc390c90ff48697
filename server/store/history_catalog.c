#include "server/store/history_catalog.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <uv.h>

/* A step holds the write lock, for which bans, the audit trail and other servers wait. */
enum { STEP_NS = 50 * 1000 * 1000 };

bool store_catalog_has_time(const store_catalog *catalog)
{
    return uv_hrtime() < catalog->step_ends;
}

void store_catalog_path(const store_catalog *catalog, const char *name, char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%s/%s.tyr", catalog->folder, name) >= PATH_MAX)
        *path = '\0';
}

void store_catalog_remark(store_catalog *catalog, int what, const char *name, const char *cause)
{
    store_remark remark = {.what = what};
    snprintf(remark.name.text, sizeof remark.name.text, "%s", name);
    snprintf(remark.cause, sizeof remark.cause, "%s", cause);
    proto_buffer_append(&catalog->remarks, &remark, sizeof remark);
}

int64_t store_modified(const struct stat *status)
{
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec);
}

static void close_listing(store_catalog *catalog)
{
    if (catalog->listing)
        closedir(catalog->listing);
    catalog->listing = NULL;
}

void store_catalog_scan(store_catalog *catalog)
{
    catalog->scan = STORE_SCAN_BEGIN;
}

static void begin_scan(store_catalog *catalog, store_db *db)
{
    close_listing(catalog);
    catalog->files_with_rows = 0;
    catalog->scan_ns = 0;
    catalog->last_row = (store_name){0};
    catalog->listing = opendir(catalog->folder);
    if (!catalog->listing && errno != ENOENT && errno != ENOTDIR)
        store_db_fail(db, STORE_DB_FAILING, "cannot list the replays: %s", strerror(errno));
    catalog->scan = catalog->listing ? STORE_SCAN_FILES : STORE_SCAN_ROWS;
}

/* Whether the file has a row afterwards. */
static bool visit_file(store_catalog *catalog, store_db *db, const char *file)
{
    store_name name;
    struct stat status;
    if (!store_name_of_file(file, &name) || fstatat(dirfd(catalog->listing), file, &status, 0) != 0 ||
        !S_ISREG(status.st_mode))
        return false;
    /* What an earlier run refused is read once more, since that run may have been of an older version. */
    return store_db_run(db,
                        "SELECT 1 FROM replays WHERE name = ? AND bytes = ? AND modified = ? AND "
                        "(refusal IS NULL OR ?)",
                        DB_VALUES(DB_TEXT(name.text), DB_NUMBER(status.st_size),
                                  DB_NUMBER(store_modified(&status)), DB_NUMBER(catalog->surveyed))) ||
           store_catalog_read(catalog, db, name.text) >= STORE_FILE_REFUSED;
}

static void end_scan(store_catalog *catalog)
{
    catalog->scan = STORE_SCAN_OVER;
    catalog->surveyed = true;
}

static void scan_next_file(store_catalog *catalog, store_db *db)
{
    const struct dirent *item = readdir(catalog->listing);
    if (item) {
        catalog->files_with_rows += visit_file(catalog, db, item->d_name);
        return;
    }
    close_listing(catalog);
    if (store_db_run(db, "SELECT count(*) FROM replays", NULL) != catalog->files_with_rows)
        catalog->scan = STORE_SCAN_ROWS;
    else if (!db->fault)
        end_scan(catalog);
}

static void scan_next_row(store_catalog *catalog, store_db *db)
{
    char *name = catalog->last_row.text;
    sqlite3_stmt *row =
        store_db_query(db, "SELECT name FROM replays WHERE name > ? ORDER BY name", DB_VALUES(DB_TEXT(name)));
    if (!store_db_next(db, row)) {
        end_scan(catalog);
        return;
    }
    store_db_text(row, 0, name, sizeof catalog->last_row.text);
    sqlite3_reset(row);
    char path[PATH_MAX];
    struct stat status;
    store_catalog_path(catalog, name, path);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        store_catalog_read(catalog, db, name);
}

bool store_catalog_step(store_catalog *catalog, store_db *db)
{
    const store_name *saved = (const store_name *)catalog->saved.bytes;
    size_t count = catalog->saved.size / sizeof *saved;
    size_t done = 0;
    bool scanning = catalog->scan != STORE_SCAN_OVER;

    catalog->step_ends = uv_hrtime() + STEP_NS;
    while (done < count && !db->fault && store_catalog_has_time(catalog))
        store_catalog_read(catalog, db, saved[done++].text);
    if (catalog->scan == STORE_SCAN_BEGIN)
        begin_scan(catalog, db);
    while (catalog->scan != STORE_SCAN_OVER && !db->fault && store_catalog_has_time(catalog))
        (catalog->scan == STORE_SCAN_FILES ? scan_next_file : scan_next_row)(catalog, db);
    if (scanning && !db->fault && sqlite3_get_autocommit(db->handle))
        catalog->scan_ns += uv_hrtime() - (catalog->step_ends - STEP_NS);

    /* Until a scan is over, files that have been deleted by hand still count towards the limit. But on a full
     * disk a scan may get nowhere until something is deleted. */
    catalog->step_ends = uv_hrtime() + STEP_NS;
    bool deleting =
        (catalog->scan == STORE_SCAN_OVER || catalog->disk_full) && store_retention_step(catalog, db);

    bool stored = store_db_finish(db);
    catalog->disk_full = db->fault == STORE_DB_FULL;
    if (!stored) {
        if (scanning)
            store_catalog_scan(catalog);
        return false;
    }
    catalog->saved.size = (count - done) * sizeof *saved;
    if (done)
        memmove(catalog->saved.bytes, saved + done, catalog->saved.size);
    catalog->more = deleting || done < count || catalog->scan != STORE_SCAN_OVER;
    return true;
}

void store_catalog_free(store_catalog *catalog)
{
    close_listing(catalog);
    proto_buffer_free(&catalog->saved);
    proto_buffer_free(&catalog->remarks);
}
