#include "server/store/history_bans.h"

#include <stdlib.h>
#include <string.h>

#include "server/base/clock.h"

static int by_range(const void *a, const void *b)
{
    const server_range *first = &((const server_ban *)a)->range;
    const server_range *second = &((const server_ban *)b)->range;
    int order = memcmp(&first->ip, &second->ip, sizeof first->ip);
    return order ? order : first->bits - second->bits;
}

static bool read_ban(sqlite3_stmt *row, server_ban *ban)
{
    char range[SERVER_RANGE_TEXT_MAX];
    *ban = (server_ban){.changed = sqlite3_column_int64(row, 1), .until = sqlite3_column_int64(row, 2)};
    store_db_text(row, 0, range, sizeof range);
    store_db_text(row, 3, ban->reason, sizeof ban->reason);
    return server_parse_range(range, &ban->range);
}

void store_bans_compare(store_db *db, proto_buffer *held, proto_buffer *unheld)
{
    server_ban *bans = (server_ban *)held->bytes;
    size_t count = held->size / sizeof *bans;
    int64_t horizon = server_unix_ms() - SERVER_BAN_MEMORY_MS;
    if (count)
        qsort(bans, count, sizeof *bans, by_range);
    sqlite3_stmt *rows = store_db_query(db,
                                        "SELECT range, changed, until, reason FROM bans WHERE max(changed, "
                                        "until) >= ? ORDER BY max(changed, until) DESC LIMIT ?",
                                        DB_VALUES(DB_NUMBER(horizon), DB_NUMBER(SERVER_BANS_MAX)));
    while (store_db_next(db, rows)) {
        server_ban stored;
        if (!read_ban(rows, &stored))
            continue;
        server_ban *same = count ? bsearch(&stored, bans, count, sizeof *bans, by_range) : NULL;
        if (same && server_ban_compare(same, &stored) == 0)
            same->changed = same->until = 0; /* Dropped below, with the forgotten. */
        else
            proto_buffer_append(unheld, &stored, sizeof stored);
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (server_ban_over_since(&bans[i]) >= horizon)
            bans[kept++] = bans[i];
    held->size = kept * sizeof *bans;
}

void store_bans_write(store_db *db, const proto_buffer *bans)
{
    for (size_t i = 0; i < bans->size / sizeof(server_ban) && store_db_begin(db); i++) {
        const server_ban *ban = (const server_ban *)bans->bytes + i;
        char range[SERVER_RANGE_TEXT_MAX];
        server_range_text(&ban->range, range);
        /* Which is newer is decided as at the door. */
        store_db_run(
            db,
            "INSERT INTO bans VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET changed = ?2, "
            "until = ?3, reason = ?4 WHERE (?2, ?3, ?4) > (changed, until, reason)",
            DB_VALUES(DB_TEXT(range), DB_NUMBER(ban->changed), DB_NUMBER(ban->until), DB_TEXT(ban->reason)));
    }
    const store_db_value *horizon = DB_VALUES(DB_NUMBER(server_unix_ms() - SERVER_BAN_MEMORY_MS));
    if (store_db_run(db, "SELECT 1 FROM bans WHERE max(changed, until) < ?", horizon) && store_db_begin(db))
        store_db_run(db, "DELETE FROM bans WHERE max(changed, until) < ?", horizon);
}
