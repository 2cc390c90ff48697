/* `tiltyard bench history`: the processor time of searches among many made-up matches. */
#include <stdio.h>
#include <string.h>

#include "server/store/history_db.h"
#include "server/store/history_query.h"
#include "tests/bench/bench.h"
#include "tests/bench/database.h"

enum { DEFAULT_MATCHES = 300000 };

/* A match a minute. The bot is in every one, against a thousand others. */
static const char *const filling[] = {
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
    "INSERT INTO replays SELECT printf('%032d', i), 12000, i * 60, NULL FROM n",
    "INSERT INTO matches SELECT modified * ?, name, modified, 'hosted', 0, 'yard', 'long-meadow', "
    "'Long Meadow', 'fair', 9000, 83, 1, 'destroyed', 0, 'attacker', 'attacker', 'yard', 'long meadow' FROM "
    "replays",
    "INSERT INTO results SELECT id, 1, 'Bot', 'attacker', 1, 400, 200, 1000, 'bot' FROM matches UNION ALL "
    "SELECT id, 2, 'Player ' || (started / 60 % ?1), 'defender', 0, 400, 0, 100, "
    "'player ' || (started / 60 % ?1) FROM matches",
};

/* The last five find nothing, and so read every row. */
static const char *const searches[][2] = {
    {"limit=50"},
    {"limit=200"},
    {"until=1970-01-02"},
    {"player=Player 7"},
    {"player=Bot"},
    {"kind=mixed"},
    {"room=yard", "kind=mixed"},
    {"player=Bot", "won_by=Nobody"},
    {"player=Nobody", "names=part"},
    {"map=Nowhere", "names=part"},
};

static void fill(store_db *db, const char *path, int matches)
{
    const int64_t numbers[] = {matches, STORE_IDS_A_SECOND, 1000};
    store_db_open(db, path, store_migrations);
    for (size_t i = 0; i < sizeof filling / sizeof *filling; i++)
        store_db_run(db, filling[i], DB_VALUES(DB_NUMBER(numbers[i])));
    store_db_close(db, true);
}

static json_t *time_search(store_db *db, const char *path, const char *const parameters[2])
{
    store_query query = {0};
    proto_fault fault;
    for (size_t i = 0; i < 2 && parameters[i]; i++)
        if (!store_query_add(&query, parameters[i], &fault))
            store_db_fail(db, STORE_DB_FAILING, "%s", fault.sentence);
    proto_buffer out = {0};
    int64_t start = bench_cpu_ns();
    if (!db->failure && store_db_open_reader(db, path))
        store_query_run(db, &query, &out);
    store_db_close(db, false);
    proto_buffer json = store_query_json(&out, NULL, NULL);
    int64_t taken = bench_cpu_ns() - start;
    json_t *found = json_loadb((const char *)json.bytes, json.size, 0, NULL);
    json_t *timing = json_pack("{s:s++, s:I, s:I}", "query", parameters[0], parameters[1] ? "&" : "",
                               parameters[1] ? parameters[1] : "", "found",
                               (json_int_t)json_array_size(found), "ns", (json_int_t)taken);
    json_decref(found);
    proto_buffer_free(&out);
    proto_buffer_free(&json);
    return timing;
}

static server_status run(const bench_request *request)
{
    bench_database file;
    if (!bench_database_name(&file))
        return SERVER_FAILED;
    const char *path = file.path;
    int matches = request->battles ? request->battles : DEFAULT_MATCHES;
    store_db db;
    fill(&db, path, matches);
    json_t *timings = json_array();
    for (size_t i = 0; i < sizeof searches / sizeof *searches; i++)
        json_array_append_new(timings, time_search(&db, path, searches[i]));
    bench_database_remove(&file);

    if (!db.failure && request->json)
        return cli_print_json(json_pack("{s:i, s:i, s:o}", "version", BENCH_JSON_VERSION, "matches", matches,
                                        "searches", timings));
    if (!db.failure) {
        printf("Milliseconds for one search among %d matches\n", matches);
        bench_print_searches(timings);
    }
    json_decref(timings);
    return db.failure ? server_complain(SERVER_FAILED, "%s: %s", path, db.fault.sentence) : SERVER_DONE;
}

const bench_entry history_benchmark = {"history", run};
