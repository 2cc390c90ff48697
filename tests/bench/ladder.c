/* `tiltyard bench ladder`: the processor time of a page of the ladder and of a profile, in a large club. */
#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "server/store/history_query.h"
#include "server/store/ladder.h"
#include "server/store/ladder_query.h"
#include "tests/bench/bench.h"
#include "tests/bench/database.h"

enum {
    DEFAULT_MATCHES = 1000000,
    MATCHES_AN_ACCOUNT = 10,
    REGULAR = 1, /* The account that plays in every tenth match. */
    MATCHES_A_STEP = 10000,
    TRIES = 5,
};

/* The accounts, and then the matches as the history would have entered them from their replays. */
static const char make_accounts[] =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
    "INSERT INTO accounts (id, name, created, changed, verifier) SELECT i, 'Player ' || i, 1, 1, '' FROM n";
static const char *const make_matches[] = {
    "INSERT INTO replays SELECT replay, 12000, started, NULL FROM rated_matches",
    "INSERT INTO matches SELECT started / 1000 << 20, replay, started / 1000, 'hosted', 0, 'yard', "
    "'long-meadow', "
    "'Long Meadow', 'fair', 9000, 83, 1, 'destroyed', 0, 'attacker', 'attacker', 'yard', 'long meadow' "
    "FROM rated_matches",
    "INSERT INTO terms SELECT id, 1, NULL, 1 FROM matches",
    "INSERT INTO results SELECT started / 1000 << 20, slot, 'Player ' || iif(slot = 1, first, second), "
    "iif((slot = 1) = (score = 2), 'attacker', 'defender'), (slot = 1) = (score = 2), 400, 200, 1000, "
    "'player ' || iif(slot = 1, first, second) "
    "FROM rated_matches CROSS JOIN (SELECT 1 AS slot UNION SELECT 2)",
    "INSERT INTO seats SELECT match, slot, substr(player, 8), 'none', NULL, 0, 0, 2 FROM results",
};

/* A match a minute. Every one is rated by the server's own code. Gives the time that this took. */
static int64_t fill(store_db *db, int matches, int accounts)
{
    /* Only to make it sooner: the reads have connections of their own, set up as a server's are. */
    store_db_run(db, "PRAGMA cache_size = -262144", NULL);
    store_db_run(db, make_accounts, DB_VALUES(DB_NUMBER(accounts)));
    store_shared_batch batch = {.count = 1};
    int64_t start = bench_cpu_ns();
    for (int64_t i = 0; i < matches && !db->failure; i++) {
        int64_t first = i % MATCHES_AN_ACCOUNT ? i * 7919 % accounts + 1 : REGULAR;
        int64_t second = (first + i / MATCHES_AN_ACCOUNT % (accounts - 1)) % accounts + 1;
        proto_rated_result *result = &batch.results[0].result;
        *result = (proto_rated_result){.started_ms = (i + 1) * 60000,
                                       .accounts = {first, second},
                                       .score = i * i % 7 < 2 ? PROTO_WON : PROTO_LOST};
        snprintf(result->replay, sizeof result->replay, "%032lld", (long long)i);
        store_write_shared(db, &batch, NULL);
        proto_buffer changed = {0};
        store_ladder_settle(db, SERVER_NEVER, &changed);
        proto_buffer_free(&changed);
        if (i % MATCHES_A_STEP == 0)
            store_db_finish(db);
    }
    store_db_finish(db);
    int64_t taken = bench_cpu_ns() - start;
    for (size_t i = 0; i < sizeof make_matches / sizeof *make_matches; i++)
        store_db_run(db, make_matches[i], NULL);
    return taken;
}

typedef struct {
    store_read_run *run;
    const void *request;
} page_part;

static size_t entries_in(const proto_buffer *text)
{
    json_t *answer = json_loadb((const char *)text->bytes, text->size, 0, NULL);
    size_t count = json_array_size(json_is_object(answer) ? json_object_get(answer, "games") : answer);
    json_decref(answer);
    return count;
}

/* The first try, which may find the pages on the disk, and the worst of the later ones. `parts` ends with a
 * zeroed one. Each has a connection of its own, as in a server. */
static json_t *time_page(store_db *db, const char *path, const char *title, const page_part *parts)
{
    int64_t first = 0;
    int64_t worst = 0;
    size_t entries = 0;
    for (int try = 0; try < TRIES; try++) {
        int64_t taken = 0;
        entries = 0;
        for (const page_part *part = parts; part->run; part++) {
            proto_buffer out = {0};
            int64_t start = bench_cpu_ns();
            if (!db->failure && store_db_open_reader(db, path))
                part->run(db, part->request, &out);
            store_db_close(db, false);
            taken += bench_cpu_ns() - start;
            entries += part->run == store_read_ladder && out.size ? store_ladder_page(&out, 0).standings.count
                                                                  : entries_in(&out);
            proto_buffer_free(&out);
        }
        if (try == 0)
            first = taken;
        else if (taken > worst)
            worst = taken;
    }
    return json_pack("{s:s, s:I, s:I, s:I}", "query", title, "found", (json_int_t)entries, "ns",
                     (json_int_t)first, "again_ns", (json_int_t)worst);
}

static void read_replays(store_db *db, const void *query, proto_buffer *out)
{
    proto_buffer found = {0};
    store_query_run(db, query, &found);
    *out = store_query_json(&found, NULL, NULL);
    proto_buffer_free(&found);
}

/* As the page asks for it: the record and the chart, and then the replays. */
static json_t *time_profile(store_db *db, const char *path, const char *title, server_account_id id)
{
    static server_accounts accounts;
    static const server_clock clock;
    static const server_events events;
    server_account account = {.id = id, .name = "Someone"};
    store_query replays = {0};
    store_query_add(&replays, "account=Someone", &(proto_fault){0});
    store_query_add(&replays, "limit=10", &(proto_fault){0});
    memset(&accounts, 0, sizeof accounts);
    server_accounts_init(&accounts, &clock, &events);
    server_accounts_put(&accounts, &account);
    store_query_find_account(&replays, &accounts);
    server_accounts_close(&accounts);
    return time_page(db, path, title,
                     (page_part[]){{store_read_profile_json, &account}, {read_replays, &replays}, {0}});
}

static server_status run(const bench_request *request)
{
    bench_database file;
    if (sodium_init() < 0 || !bench_database_name(&file))
        return SERVER_FAILED;
    int matches = request->battles ? request->battles : DEFAULT_MATCHES;
    int accounts = sim_max(matches / MATCHES_AN_ACCOUNT, PROTO_SEATS);
    store_db db;
    store_db_open(&db, file.path, store_migrations);
    int64_t rating_time = fill(&db, matches, accounts);
    int64_t listed = store_db_run(&db, "SELECT count(*) FROM standings WHERE listed = 1", NULL);
    int64_t last = store_db_run(&db, "SELECT account FROM standings WHERE listed = 1 ORDER BY rating", NULL);
    store_db_close(&db, true);

    store_ladder_request top = {.limit = PROTO_PAGE_MAX};
    store_ladder_request absent = {.limit = PROTO_PAGE_MAX, .part = "Nobody"};
    store_ladder_request longest = {listed > STORE_PAGE_MAX ? listed - STORE_PAGE_MAX : 0,
                                    .limit = STORE_PAGE_MAX};
    json_t *timings = json_pack(
        "[oooooo]",
        time_page(&db, file.path, "ladder, first page", (page_part[]){{store_read_ladder_json, &top}, {0}}),
        time_page(&db, file.path, "ladder, last and longest",
                  (page_part[]){{store_read_ladder_json, &longest}, {0}}),
        time_page(&db, file.path, "the same, with the total",
                  (page_part[]){{store_read_ladder, &longest}, {0}}),
        time_profile(&db, file.path, "profile, the busiest", REGULAR),
        time_profile(&db, file.path, "profile, the last", last),
        time_page(&db, file.path, "ladder, an absent name",
                  (page_part[]){{store_read_ladder_json, &absent}, {0}}));
    bench_database_remove(&file);

    if (!db.failure && request->json)
        return cli_print_json(json_pack("{s:i, s:i, s:I, s:I, s:o}", "version", BENCH_JSON_VERSION, "matches",
                                        matches, "accounts", (json_int_t)listed, "rating_ns",
                                        (json_int_t)(rating_time / matches), "pages", timings));
    if (!db.failure) {
        printf("Milliseconds for one page, with %lld accounts on the ladder and %d matches\n",
               (long long)listed, matches);
        bench_print_searches(timings);
        printf("Entering and rating a match took %.0f microseconds.\n", (double)rating_time / matches / 1e3);
    }
    json_decref(timings);
    return db.failure ? server_complain(SERVER_FAILED, "%s: %s", file.path, db.fault.sentence) : SERVER_DONE;
}

const bench_entry ladder_benchmark = {"ladder", run};
