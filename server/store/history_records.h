/* The tables that nothing could rebuild: bans and the audit trail. These block. */
#pragma once

#include "server/store/history.h"
#include "server/store/history_db.h"

/* `entries` holds store_audit_entry, whose ids are ignored. */
void store_audit_write(store_db *db, const proto_buffer *entries);

/* Appends store_audit_entry to `out`, as store_history_read_audit() describes. */
void store_audit_select(store_db *db, int64_t before, size_t limit, proto_buffer *out);

/* Both hold server_ban. Takes out of `held` those that are stored just so, or that are over and forgotten,
 * and appends to `unheld` the stored ones that are not held just so. */
void store_bans_compare(store_db *db, proto_buffer *held, proto_buffer *unheld);

/* Stores each ban unless one as new is stored, and deletes those that are forgotten. */
void store_bans_write(store_db *db, const proto_buffer *bans);
