/* The database of matches, campaigns, bans and the audit trail, as the loop sees it. It follows
 * SERVER_REPLAY_SAVED, SERVER_CAMPAIGN_CHANGED, SERVER_BAN_CHANGED and SERVER_RELOADED. No call waits for the
 * disk: one worker writes and another reads, and what cannot be written is kept in memory and tried again. */
#pragma once

#include "server/store/history_audit.h"
#include "server/store/history_writes.h"
#include "server/store/host.h"

typedef struct store_history store_history;

/* Gives the door the stored bans. It waits a few seconds at most. A disk that fails is no failure here; a
 * database from a newer version is. If `*out` is set, even on failure, it must be closed and freed. */
bool store_history_open(store_history **out, const store_host *host, proto_fault *fault);

/* Fails the reads that wait. Replays and audit entries are taken until store_history_free(). */
void store_history_close(store_history *history);

/* Once the loop has ended: gives what is unstored a last, bounded try. False if a record was lost. */
bool store_history_free(store_history *history);

/* Gives `listed` the rows of store_list_replays(), having first compared the folder of replays with the
 * database, unless that takes too long. It is called on a later turn of the loop, unless the history closes
 * first. To ask again before then does nothing. */
void store_history_list(store_history *history, store_read_finish *listed, void *context);

/* The read sees every change made before this call, unless the disk is failing or slow. Its `finish` is
 * called once, on a later turn of the loop or as the history closes, which is after the listeners have.
 * False, with no call to come, if too many reads wait. */
bool store_history_read(store_history *history, const store_read *read);

/* Writes are carried out in the order in which they come, and a later read sees them. `finish` is called on a
 * later turn of the loop, or from store_history_free(). False, with no call to come, if too many wait. */
bool store_history_write(store_history *history, const store_write *write);

/* For a table that is held in memory. At start-up: blocks while `run` reads it, and gives that to `finish`,
 * if the database can be read. It does so again, without blocking, whenever the database has been opened
 * anew: after a failure, or because it is another file. So `finish` must merge, and is never given a failure.
 */
void store_history_load(store_history *history, store_read_run *run, store_read_finish *finish,
                        void *context);

/* Adds an entry to the audit trail, as store_audit_entry_of() makes it. */
void store_history_audit(store_history *history, const char *actor, const char *action, const char *target,
                         const char *detail, bool done);
