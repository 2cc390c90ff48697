#include "server/store/ladder_query.h"

#include <math.h>
#include <string.h>

#include "protocol/json.h"
#include "server/players/accounts.h"
#include "server/players/rating.h"
#include "server/store/ladder.h"

#define STANDING_COLUMNS "rating, deviation, won, lost, drawn"

static proto_int points_at(sqlite3_stmt *row, int column)
{
    return llround(sqlite3_column_double(row, column) / STORE_RATING_UNIT);
}

static proto_standing read_standing(sqlite3_stmt *row)
{
    return (proto_standing){.rating = points_at(row, 0),
                            .deviation = points_at(row, 1),
                            .provisional = points_at(row, 1) > SERVER_PROVISIONAL_DEVIATION,
                            .won = sqlite3_column_int64(row, 2),
                            .lost = sqlite3_column_int64(row, 3),
                            .drawn = sqlite3_column_int64(row, 4)};
}

/* Those whose ratings show alike share one. */
static proto_int rank_at(store_db *db, proto_int points)
{
    return 1 +
           store_db_run(db, "SELECT sum(accounts) FROM rungs WHERE points > ?", DB_VALUES(DB_NUMBER(points)));
}

/* The offset is skipped in the index alone, before anything is joined, unless names are compared. */
static void add_standings(store_db *db, const store_ladder_request *page, proto_buffer *out)
{
    sqlite3_stmt *rows =
        store_db_query(db,
                       "SELECT " STANDING_COLUMNS
                       ", name FROM (SELECT account FROM standings WHERE listed = 1 AND (?3 = '' OR"
                       " (SELECT instr(name_key(name), name_key(?3)) FROM accounts WHERE id = account)) "
                       "ORDER BY rating DESC,"
                       " account LIMIT ?1 OFFSET ?2) CROSS JOIN standings USING (account) CROSS JOIN "
                       "accounts ON id = account"
                       " ORDER BY rating DESC, account",
                       DB_VALUES(DB_NUMBER(page->limit), DB_NUMBER(page->offset), DB_TEXT(page->part)));
    proto_standing above = {0};
    for (proto_int place = page->offset + 1; store_db_next(db, rows); place++) {
        proto_standing standing = read_standing(rows);
        standing.rank = !above.rank || *page->part        ? rank_at(db, standing.rating)
                        : standing.rating == above.rating ? above.rank
                                                          : place;
        above = standing;
        store_db_text(rows, 5, standing.name, sizeof standing.name);
        proto_buffer_append(out, &standing, sizeof standing);
    }
}

void store_read_ladder(store_db *db, const void *request, proto_buffer *out)
{
    proto_int total = store_db_run(db, "SELECT sum(accounts) FROM rungs", NULL);
    proto_buffer_append(out, &total, sizeof total);
    add_standings(db, request, out);
}

proto_page store_ladder_page(const proto_buffer *out, proto_int offset)
{
    const proto_int *total = (const proto_int *)out->bytes;
    return (proto_page){offset, *total,
                        .standings = {total + 1, (out->size - sizeof *total) / sizeof(proto_standing)}};
}

void store_read_ladder_json(store_db *db, const void *request, proto_buffer *out)
{
    proto_buffer found = {0};
    add_standings(db, request, &found);
    proto_buffer_append(out, "[", 1);
    for (size_t at = 0; at < found.size; at += sizeof(proto_standing)) {
        proto_buffer_append(out, ",", at > 0);
        proto_record_json_text(out, &proto_standing_record, found.bytes + at);
    }
    proto_buffer_append(out, "]", 1);
    out->failed |= found.failed;
    proto_buffer_free(&found);
}

static proto_standing standing_of(store_db *db, const server_account *account)
{
    proto_standing standing = {.rating = (proto_int)SERVER_FIRST_RATING.rating,
                               .deviation = (proto_int)SERVER_FIRST_RATING.deviation,
                               .provisional = true};
    sqlite3_stmt *row = store_db_query(db, "SELECT " STANDING_COLUMNS " FROM standings WHERE account = ?",
                                       DB_VALUES(DB_NUMBER(account->id)));
    if (store_db_next(db, row)) {
        standing = read_standing(row);
        standing.rank = rank_at(db, standing.rating);
    }
    memcpy(standing.name, account->name, sizeof standing.name);
    return standing;
}

void store_read_profile(store_db *db, const void *request, proto_buffer *out)
{
    const server_account *account = request;
    proto_standing standing = standing_of(db, account);
    sqlite3_stmt *rows = store_db_query(
        db,
        "SELECT started / 1000, score, rating, deviation, (SELECT name FROM accounts WHERE id = opponent),"
        " (SELECT name FROM replays WHERE name = replay) FROM ratings WHERE account = ?"
        " ORDER BY started DESC, replay DESC",
        DB_VALUES(DB_NUMBER(account->id)));
    /* One more is read than is shown, for the change that the oldest made. */
    proto_rated_game games[PROTO_PROFILE_GAMES_MAX + 1] = {0};
    size_t count = 0;
    for (; count <= PROTO_PROFILE_GAMES_MAX && store_db_next(db, rows); count++) {
        proto_rated_game *game = &games[count];
        game->started = sqlite3_column_int64(rows, 0);
        game->score = sqlite3_column_int64(rows, 1);
        game->rating = points_at(rows, 2);
        game->deviation = points_at(rows, 3);
        store_db_text(rows, 4, game->opponent, sizeof game->opponent);
        store_db_text(rows, 5, game->replay, sizeof game->replay);
    }
    proto_buffer_append(out, &standing, sizeof standing);
    for (size_t i = 0; i < count && i < PROTO_PROFILE_GAMES_MAX; i++) {
        games[i].change =
            games[i].rating - (i + 1 < count ? games[i + 1].rating : (proto_int)SERVER_FIRST_RATING.rating);
        proto_buffer_append(out, &games[i], sizeof *games);
    }
}

proto_profile store_profile(const proto_buffer *out)
{
    const proto_standing *standing = (const proto_standing *)out->bytes;
    return (proto_profile){*standing,
                           {standing + 1, (out->size - sizeof *standing) / sizeof(proto_rated_game)}};
}

void store_read_profile_json(store_db *db, const void *request, proto_buffer *out)
{
    proto_buffer found = {0};
    store_read_profile(db, request, &found);
    out->failed |= found.failed;
    if (!found.failed) {
        proto_profile profile = store_profile(&found);
        proto_record_json_text(out, &proto_profile_record, &profile);
    }
    proto_buffer_free(&found);
}
