/* history.keep_days and history.keep_megabytes. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "server/store/history_catalog.h"

enum { DAY_SECONDS = 24 * 60 * 60, MEGABYTE = 1024 * 1024 };

/* The setting that the oldest match falls foul of, or NULL. */
static const char *find_victim(const store_catalog *catalog, store_db *db, store_name *name)
{
    sqlite3_stmt *oldest =
        store_db_query(db,
                       "SELECT name, started, (SELECT bytes FROM usage) FROM matches CROSS JOIN replays ON "
                       "name = replay WHERE refusal IS NULL ORDER BY id",
                       NULL);
    if (!store_db_next(db, oldest))
        return NULL;
    store_db_text(oldest, 0, name->text, sizeof name->text);
    bool old =
        catalog->keep_days && sqlite3_column_int64(oldest, 1) < time(NULL) - catalog->keep_days * DAY_SECONDS;
    bool large =
        catalog->keep_megabytes && sqlite3_column_int64(oldest, 2) > catalog->keep_megabytes * MEGABYTE;
    sqlite3_reset(oldest);
    return old ? "history.keep_days" : large ? "history.keep_megabytes" : NULL;
}

static bool cannot_delete(store_catalog *catalog, const char *name, const char *cause)
{
    if (strcmp(catalog->undeletable.text, name) != 0)
        store_catalog_remark(catalog, STORE_REPLAY_NOT_DELETED, name, cause);
    snprintf(catalog->undeletable.text, sizeof catalog->undeletable.text, "%s", name);
    return false;
}

/* False if deleting must stop, since nothing newer may go in this one's place. */
static bool delete_match(store_catalog *catalog, store_db *db, const char *name)
{
    /* The row is not trusted: the file may have been replaced since, even by one of a newer version. */
    store_file_kind kind = store_catalog_read(catalog, db, name);
    if (kind == STORE_FILE_UNREADABLE)
        return !db->fault && cannot_delete(catalog, name, "it cannot be read");
    store_name victim;
    const char *setting = find_victim(catalog, db, &victim);
    if (kind != STORE_FILE_OURS || !setting || strcmp(victim.text, name) != 0)
        return true;

    /* The file goes first. Should the rows then outlive it, they are found to have none. */
    char path[PATH_MAX];
    store_catalog_path(catalog, name, path);
    if (unlink(path) != 0 && errno != ENOENT)
        return cannot_delete(catalog, name, strerror(errno));
    store_catalog_remark(catalog, STORE_REPLAY_DELETED, name, setting);
    store_db_run(db, "DELETE FROM replays WHERE name = ?", DB_VALUES(DB_TEXT(name)));
    return true;
}

bool store_retention_step(store_catalog *catalog, store_db *db)
{
    for (store_name name; find_victim(catalog, db, &name) && delete_match(catalog, db, name.text);)
        if (!store_catalog_has_time(catalog))
            return true;
    return false;
}
