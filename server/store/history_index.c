#include "server/store/history_index.h"

#include <stdio.h>
#include <string.h>

#include "server/store/history_tournaments.h"
#include "server/store/ladder.h"
#include "sim/commander/commander.h"

/* A step holds the write lock, for which bans, the audit trail and other servers wait. */
#define STEP_TIME (50 * SERVER_MILLISECOND)

enum { DAY_SECONDS = 24 * 60 * 60, MEGABYTE = 1024 * 1024 };

static bool has_time(const store_index *index)
{
    return server_now() < index->step_ends;
}

static void add_notice(store_index *index, store_notice_kind kind, const char *name, const char *cause)
{
    store_notice notice = {.kind = kind};
    snprintf(notice.name.text, sizeof notice.name.text, "%s", name);
    snprintf(notice.cause, sizeof notice.cause, "%.*s", PROTO_SENTENCE_MAX, cause);
    proto_buffer_append(&index->notices, &notice, sizeof notice);
}

/* From one replay to its rows. */

typedef enum {
    FILE_ABSENT,
    FILE_UNREADABLE, /* For now. Its rows are left as they are. */
    FILE_REFUSED,    /* Damaged, not a replay, or from a newer version. */
    FILE_UNDERSTOOD,
} file_kind;

static bool describe(const proto_buffer *file, server_match *m, proto_fault *fault)
{
    if (proto_replay_is_relayed(file->bytes, file->size)) {
        proto_relayed_replay relayed;
        if (!proto_relayed_read(file->bytes, file->size, &relayed, NULL, NULL, fault))
            return false;
        *m = server_match_relayed(&relayed.info, &relayed.setup.setup_state);
        server_match_end_relayed(m, &relayed.outcome);
        return true;
    }
    proto_replay *replay = proto_replay_read(file->bytes, file->size, fault);
    if (!replay)
        return false;
    *m = server_match_of_replay(replay);
    proto_replay_free(replay);
    return m->revision <= SIM_REVISION ||
           proto_fail(fault, PROTO_ERR_VERSION,
                      "it is of simulation revision %d, from a newer Tiltyard; this one has revision %d",
                      m->revision, SIM_REVISION);
}

static store_db_value number_if(bool known, int64_t number)
{
    return known ? (store_db_value)DB_NUMBER(number) : (store_db_value)DB_TEXT(NULL);
}

static void add_result(store_db *db, int64_t id, const server_match *m, proto_int slot)
{
    sim_side side = slot == m->result.attacker.slot ? SIM_ATTACKER : SIM_DEFENDER;
    const proto_side_result *result = side == SIM_ATTACKER ? &m->result.attacker : &m->result.defender;
    int64_t men = 0;
    int64_t survivors = 0;
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++) {
        men += result->entered[type] - result->left_out[type];
        survivors += result->survivors[type];
    }
    bool counts = server_match_counts(m);
    store_db_run(db, "INSERT INTO results VALUES (?,?,?,?,?,?,?,?,name_key(?3))",
                 DB_VALUES(DB_NUMBER(id), DB_NUMBER(slot), DB_TEXT(m->info.players[slot - 1]),
                           DB_TEXT(proto_winner_names[side]), number_if(counts, m->result.winner == side),
                           number_if(counts, men), number_if(counts, survivors),
                           number_if(counts, result->rating)));
    const proto_replay_seat *seat = slot == 1 ? &m->info.first : &m->info.second;
    if (m->info.has_seats)
        store_db_run(
            db, "INSERT INTO seats VALUES (?,?,nullif(?,0),?,?,?,?,?)",
            DB_VALUES(DB_NUMBER(id), DB_NUMBER(slot), DB_NUMBER(seat->account),
                      DB_TEXT(proto_bot_names[seat->bot]),
                      DB_TEXT(seat->bot == PROTO_BOT_COMMANDER ? sim_skill_names[seat->skill] : NULL),
                      DB_NUMBER(seat->assist), DB_NUMBER(result->stood_in), DB_NUMBER(seat->tier)));
}

/* A match keeps the id that it had, so that a client that is paging meets it once. */
static void add_match(store_db *db, const char *name, const server_match *m, int64_t id)
{
    int64_t first = m->info.started * STORE_IDS_A_SECOND;
    if (id <= first || id >= first + STORE_IDS_A_SECOND)
        id = 1 + store_db_run(db, "SELECT coalesce(max(id), ?1) FROM matches WHERE id > ?1 AND id < ?2",
                              DB_VALUES(DB_NUMBER(first), DB_NUMBER(first + STORE_IDS_A_SECOND)));
    const char *winner = m->result.winner == SIM_NO_SIDE ? NULL : proto_winner_names[m->result.winner];
    store_db_run(db,
                 "INSERT INTO matches VALUES (?,?,?,?,?,?,nullif(?,''),?,nullif(?,''),?,?,?,?,?,?,?,"
                 "name_key(?6),name_key(?8))",
                 DB_VALUES(DB_NUMBER(id), DB_TEXT(name), DB_NUMBER(m->info.started),
                           DB_TEXT(proto_room_kind_names[m->info.kind]), DB_NUMBER(m->info.private),
                           DB_TEXT(m->info.room), DB_TEXT(m->map), DB_TEXT(m->title),
                           DB_TEXT(m->info.rule_set), DB_NUMBER(m->result.tick),
                           DB_NUMBER(m->info.ticks_per_second), DB_NUMBER(m->playable), DB_TEXT(m->ending),
                           DB_NUMBER(m->result.verified), DB_TEXT(winner),
                           DB_TEXT(server_match_counts(m) ? winner : NULL)));
    for (proto_int slot = 1; slot <= PROTO_SEATS; slot++)
        add_result(db, id, m, slot);
    if (m->info.has_seats)
        store_db_run(db, "INSERT INTO terms VALUES (?,?,nullif(?,0),?)",
                     DB_VALUES(DB_NUMBER(id), DB_NUMBER(m->info.contest.rated),
                               DB_NUMBER(m->info.contest.tournament), DB_NUMBER(m->info.custom_armies)));
}

/* In the transaction that enters the replay, so that after a crash the scan does both or neither. What this
 * stores outlives the replay. */
static void count_for_league(store_index *index, store_db *db, const server_match *m)
{
    server_fixture_score score;
    store_ladder_add_match(db, m);
    if (server_match_fixture_score(m, &score)) {
        store_add_fixture_score(db, &score);
        proto_buffer_append(&index->scores, &score, sizeof score);
    }
}

/* Whether reading the file would give just what is known already. */
static bool is_described(const os_file_info *info, const store_saved_replay *saved)
{
    return saved->size == info->size && saved->modified == info->modified &&
           saved->size <= PROTO_REPLAY_SIZE_MAX && saved->match.revision <= SIM_REVISION;
}

static file_kind examine(const char *path, const store_saved_replay *saved, os_file_info *info,
                         server_match *m, proto_fault *fault)
{
    os_error error = os_inspect(path, info);
    if (error ? os_is_absent(error) : !info->ordinary)
        return FILE_ABSENT;
    if (saved && is_described(info, saved)) {
        *m = saved->match;
        return FILE_UNDERSTOOD;
    }
    proto_buffer file = {0};
    if (!error)
        error = os_read_file(path, PROTO_REPLAY_SIZE_MAX, &file);
    bool understood =
        error ? proto_fail(fault, error == OS_TOO_LARGE ? PROTO_ERR_TOO_LARGE : PROTO_ERR_INTERNAL, "%s",
                           os_error_text(error))
              : describe(&file, m, fault);
    proto_buffer_free(&file);
    return understood                          ? FILE_UNDERSTOOD
           : os_is_absent(error)               ? FILE_ABSENT
           : fault->code == PROTO_ERR_INTERNAL ? FILE_UNREADABLE
                                               : FILE_REFUSED;
}

/* Makes the rows of the replay `name` say what its file does. The file is read unless it is the one that
 * `saved` describes, which may be NULL. A failure of `db` counts as an unreadable file. */
static file_kind record(store_index *index, store_db *db, const char *name, const store_saved_replay *saved)
{
    /* Under the lock, so that of two servers the later reader is the later writer. */
    if (!store_db_begin(db))
        return FILE_UNREADABLE;
    char path[PATH_MAX];
    os_file_info info;
    server_match m = {0};
    proto_fault fault;
    store_replay_path(index->folder, name, path);
    file_kind kind = examine(path, saved, &info, &m, &fault);
    /* Every scan meets an unreadable file again, and only the first tells of it. */
    if (kind == FILE_REFUSED || (kind == FILE_UNREADABLE && !index->scanned_once))
        add_notice(index, STORE_REPLAY_REFUSED, name, fault.sentence);
    if (kind == FILE_UNREADABLE)
        return kind;

    int64_t id = store_db_run(db, "SELECT id FROM matches WHERE replay = ?", DB_VALUES(DB_TEXT(name)));
    store_db_run(db, "DELETE FROM replays WHERE name = ?", DB_VALUES(DB_TEXT(name)));
    if (kind != FILE_ABSENT)
        store_db_run(db, "INSERT INTO replays VALUES (?,?,?,?)",
                     DB_VALUES(DB_TEXT(name), DB_NUMBER(info.size), DB_NUMBER(info.modified),
                               DB_TEXT(kind == FILE_UNDERSTOOD ? NULL : fault.sentence)));
    if (m.ending) {
        add_match(db, name, &m, id);
        count_for_league(index, db, &m);
    }
    return db->failure ? FILE_UNREADABLE : kind;
}

static bool is_file(const store_index *index, const char *name, os_file_info *info)
{
    char path[PATH_MAX];
    store_replay_path(index->folder, name, path);
    return os_inspect(path, info) == 0 && info->ordinary;
}

/* Scanning. */

static void begin_scan(store_index *index, store_db *db)
{
    os_listing_close(&index->listing);
    index->files_with_rows = 0;
    index->scan_time = 0;
    index->last_row = (store_name){0};
    os_error error = os_listing_open(index->folder, &index->listing);
    if (error && !os_is_absent(error))
        store_db_fail(db, STORE_DB_FAILING, "cannot list the replays: %s", os_error_text(error));
    index->scan = error ? STORE_SCAN_ROWS : STORE_SCAN_FILES;
}

static void end_scan(store_index *index)
{
    index->scan = STORE_SCAN_OVER;
    index->scanned_once = true;
}

/* Whether the file has a row afterwards. */
static bool visit_file(store_index *index, store_db *db, const char *file)
{
    store_name name;
    os_file_info info;
    if (!store_name_of_file(file, &name) || !is_file(index, name.text, &info))
        return false;
    /* What an earlier run refused is read once more, since that run may have been of an older version. */
    return store_db_run(db,
                        "SELECT 1 FROM replays WHERE name = ? AND bytes = ? AND modified = ? AND "
                        "(refusal IS NULL OR ?)",
                        DB_VALUES(DB_TEXT(name.text), DB_NUMBER(info.size), DB_NUMBER(info.modified),
                                  DB_NUMBER(index->scanned_once))) ||
           record(index, db, name.text, NULL) >= FILE_REFUSED;
}

static void scan_next_file(store_index *index, store_db *db)
{
    const char *file = os_listing_next(index->listing);
    if (file) {
        index->files_with_rows += visit_file(index, db, file);
        return;
    }
    os_listing_close(&index->listing);
    if (store_db_run(db, "SELECT count(*) FROM replays", NULL) != index->files_with_rows)
        index->scan = STORE_SCAN_ROWS;
    else if (!db->failure)
        end_scan(index);
}

static void scan_next_row(store_index *index, store_db *db)
{
    char *name = index->last_row.text;
    sqlite3_stmt *row =
        store_db_query(db, "SELECT name FROM replays WHERE name > ? ORDER BY name", DB_VALUES(DB_TEXT(name)));
    if (!store_db_next(db, row)) {
        end_scan(index);
        return;
    }
    store_db_text(row, 0, name, sizeof index->last_row.text);
    sqlite3_reset(row);
    if (!is_file(index, name, &(os_file_info){0}))
        record(index, db, name, NULL);
}

/* Deleting. */

/* The matches that `condition` picks, oldest first. `CROSS` keeps SQLite to the order of the ids. */
#define MATCHES_WHERE(condition)                                                                   \
    "SELECT name, started FROM matches CROSS JOIN replays ON name = replay WHERE refusal IS NULL " \
    "AND " condition " ORDER BY id"

/* Gives when the query's first match started, or INT64_MAX if there is none: `name` is then left alone. */
static int64_t find_first(store_db *db, const char *sql, store_name *name)
{
    sqlite3_stmt *first = store_db_query(db, sql, NULL);
    if (!store_db_next(db, first))
        return INT64_MAX;
    store_db_text(first, 0, name->text, sizeof name->text);
    int64_t started = sqlite3_column_int64(first, 1);
    sqlite3_reset(first);
    return started;
}

/* Finds the next match to delete, and gives the setting by which it must go; or NULL. */
static const char *find_expired(const store_index *index, store_db *db, store_name *name)
{
    int64_t started = find_first(db, MATCHES_WHERE("1"), name);
    if (started == INT64_MAX)
        return NULL;
    if (index->keep_days && server_unix_ms() / 1000 - started > index->keep_days * DAY_SECONDS)
        return "history.keep_days";
    if (!index->keep_megabytes ||
        store_db_run(db, "SELECT bytes FROM usage", NULL) <= index->keep_megabytes * MEGABYTE)
        return NULL;
    /* Otherwise anyone could push the real matches out, by beginning battles only to end them. */
    find_first(db, MATCHES_WHERE(STORE_MATCH_IS_TRIVIAL), name);
    return db->failure ? NULL : "history.keep_megabytes";
}

static bool cannot_delete(store_index *index, const store_name *name, const char *cause)
{
    if (strcmp(index->undeletable.text, name->text) != 0)
        add_notice(index, STORE_REPLAY_NOT_DELETED, name->text, cause);
    index->undeletable = *name;
    return false;
}

/* False if deleting must stop, since nothing newer may go in this one's place. */
static bool delete_match(store_index *index, store_db *db, const store_name *name)
{
    /* The row is not trusted: the file may have been replaced since, even by one of a newer version. */
    file_kind kind = record(index, db, name->text, NULL);
    if (kind == FILE_UNREADABLE)
        return !db->failure && cannot_delete(index, name, "it cannot be read");
    store_name next;
    const char *setting = find_expired(index, db, &next);
    if (kind != FILE_UNDERSTOOD || !setting || strcmp(next.text, name->text) != 0)
        return true;

    /* The file goes first. Should the rows then outlive it, a scan finds that they have none. */
    char path[PATH_MAX];
    store_replay_path(index->folder, name->text, path);
    os_error error = os_remove(path);
    if (error && error != OS_MISSING)
        return cannot_delete(index, name, os_error_text(error));
    add_notice(index, STORE_REPLAY_DELETED, name->text, setting);
    store_db_run(db, "DELETE FROM replays WHERE name = ?", DB_VALUES(DB_TEXT(name->text)));
    return true;
}

/* True if it ran out of time. */
static bool delete_expired(store_index *index, store_db *db)
{
    index->step_ends = server_now() + STEP_TIME;
    for (store_name name; find_expired(index, db, &name) && delete_match(index, db, &name);)
        if (!has_time(index))
            return true;
    return false;
}

bool store_index_step(store_index *index, store_db *db)
{
    const store_saved_replay *saved = (const store_saved_replay *)index->saved.bytes;
    size_t count = index->saved.size / sizeof *saved;
    size_t done = 0;
    bool scanning = index->scan != STORE_SCAN_OVER;
    server_time began = server_now();

    index->step_ends = began + STEP_TIME;
    for (; done < count && !db->failure && has_time(index); done++)
        record(index, db, saved[done].match.result.replay, &saved[done]);
    if (index->scan == STORE_SCAN_BEGIN)
        begin_scan(index, db);
    while (index->scan != STORE_SCAN_OVER && !db->failure && has_time(index))
        (index->scan == STORE_SCAN_FILES ? scan_next_file : scan_next_row)(index, db);
    if (scanning && !db->failure && sqlite3_get_autocommit(db->handle))
        index->scan_time += server_now() - began;

    bool rating = store_ladder_settle(db, server_now() + STEP_TIME, &index->ratings);
    /* A result must be on the disk before its replay can go. A full disk may take nothing until one has. */
    if ((rating || index->ratings.size || index->scores.size) && !index->disk_full)
        store_db_finish(db);

    /* Until a scan is over, files that have been deleted by hand still count towards the limit. But on a full
     * disk a scan may get nowhere until something is deleted. */
    bool deleting = (index->scan == STORE_SCAN_OVER || index->disk_full) && delete_expired(index, db);

    bool stored = store_db_finish(db);
    index->disk_full = db->failure == STORE_DB_FULL;
    if (!stored) {
        index->ratings.size = index->scores.size = 0;
        if (scanning)
            index->scan = STORE_SCAN_BEGIN;
        return false;
    }
    index->saved.size = (count - done) * sizeof *saved;
    if (done)
        memmove(index->saved.bytes, saved + done, index->saved.size);
    index->more = rating || deleting || done < count || index->scan != STORE_SCAN_OVER;
    return true;
}

void store_index_free(store_index *index)
{
    os_listing_close(&index->listing);
    proto_buffer_free(&index->saved);
    proto_buffer_free(&index->notices);
    proto_buffer_free(&index->ratings);
    proto_buffer_free(&index->scores);
}
