/* The table of bans. These block. */
#pragma once

#include "protocol/buffer.h"
#include "server/players/door.h"
#include "server/store/history_db.h"

/* Leaves in `held` the bans that the database lacks, and appends to `unheld` the stored ones that `held`
 * lacked. Both hold server_ban. Bans that are over and forgotten are left out of both. */
void store_bans_compare(store_db *db, proto_buffer *held, proto_buffer *unheld);

/* Stores each ban unless one as new is stored, and deletes those that are forgotten. */
void store_bans_write(store_db *db, const proto_buffer *bans);
