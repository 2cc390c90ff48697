/* The ladder's tables: results in any order, and replays that come and go. */
#include <stdio.h>

#include "server/store/ladder.h"
#include "server/store/ladder_query.h"
#include "tests/history/rig.h"

enum { ACCOUNTS = 6, RESULTS = 60 };

static const char add_accounts[] =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 6) "
    "INSERT INTO accounts SELECT i, 1, 1, 'Player ' || i, printf('%064d', i) FROM n";

/* Enters them one at a time, rating as far as one step goes after each. Gives all that follows from them. */
static const char *ratings_after(const char *file, const proto_rated_result *results, const int *order,
                                 int count)
{
    static store_shared_batch batch = {.count = 1};
    store_db db;
    proto_buffer changed = {0};
    cr_assert(store_db_open(&db, test_path(file), store_migrations));
    for (int i = 0; i < count; i++) {
        batch.results[0].result = results[order[i]];
        store_write_shared(&db, &batch, NULL);
        store_ladder_settle(&db, i % 2 ? 0 : SERVER_NEVER, &changed);
    }
    cr_assert_not(store_ladder_settle(&db, SERVER_NEVER, &changed));
    cr_assert(store_db_finish(&db), "%s", db.fault.sentence);
    const char *rows = rig_sql_on(db.handle, "SELECT count(*) FROM ratings; SELECT * FROM standings; "
                                             "SELECT group_concat(rating || '/' || volatility) FROM ratings");
    store_db_close(&db, false);
    proto_buffer_free(&changed);
    return rows;
}

Test(ladder, the_same_results_give_the_same_ratings_in_any_order_and_however_often_they_come)
{
    uint64_t random = 7;
    proto_rated_result results[RESULTS];
    int order[2 * RESULTS];
    for (int i = 0; i < RESULTS; i++) {
        proto_int first = test_random_in(&random, 1, ACCOUNTS);
        results[i] = (proto_rated_result){
            .started_ms = i / 3, /* Some began together. */
            .accounts = {first, (first + test_random_in(&random, 0, ACCOUNTS - 2)) % ACCOUNTS + 1},
            .score = test_random_in(&random, PROTO_LOST, PROTO_WON)};
        snprintf(results[i].replay, sizeof results[i].replay, "match-%02d", i);
        order[i] = order[RESULTS + i] = i;
    }
    const char *in_order = ratings_after("in-order.db", results, order, RESULTS);
    cr_assert_eq(strncmp(in_order, "120;", 4), 0, "%s", in_order);
    for (int shuffle = 0; shuffle < 3; shuffle++) {
        for (int i = 2 * RESULTS - 1; i > 0; i--) {
            int other = (int)test_random_in(&random, 0, i);
            int held = order[i];
            order[i] = order[other];
            order[other] = held;
        }
        cr_expect_str_eq(ratings_after(test_format("%d.db", shuffle), results, order, 2 * RESULTS), in_order);
    }
}

/* Between the accounts 1, who attacks, and 2. */
static void put_rated(const char *name, proto_int started, sim_side winner, sim_ending ending)
{
    rig_put(name, &(rig_match){started, .winner = winner, .ending = ending, .rated_as = name});
}

static const char *profile_of(const test_server *server, int account)
{
    return rig_get(server, test_format("/api/profile?name=Player%%20%d", account)).body;
}

static void make_accounts(void)
{
    store_db db;
    cr_assert(store_db_open(&db, rig_database(), store_migrations));
    cr_assert_str_empty(rig_sql_on(db.handle, add_accounts));
    store_db_close(&db, true);
}

Test(ladder, wins_and_draws_count_and_outlive_their_replays)
{
    make_accounts();
    put_rated("won", 1000, SIM_ATTACKER, SIM_END_FORFEIT);
    put_rated("abandoned", 2000, SIM_NO_SIDE, SIM_UNFINISHED);
    put_rated("drawn", 3000, SIM_NO_SIDE, SIM_END_STALEMATE);
    test_server server = rig_serve(ARGS("history.keep_days=1"));
    AWAIT(!rig_has_replay("won") && !rig_has_replay("abandoned") && !rig_has_replay("drawn") &&
          FINDS(&server, "", ""));
    test_server_stop(&server);

    server = rig_serve(NULL);
    cr_expect_str_eq(profile_of(&server, 1),
                     "{\"standing\":{\"rank\":1,\"name\":\"Player 1\",\"rating\":1577,\"deviation\":260,"
                     "\"provisional\":true,\"won\":1,\"lost\":0,\"drawn\":1},\"games\":["
                     "{\"started\":3000,\"opponent\":\"Player 2\",\"score\":\"drawn\",\"rating\":1577,"
                     "\"deviation\":260,\"change\":-85},"
                     "{\"started\":1000,\"opponent\":\"Player 2\",\"score\":\"won\",\"rating\":1662,"
                     "\"deviation\":290,\"change\":162}]}");
    cr_expect_str_eq(profile_of(&server, 3),
                     "{\"standing\":{\"name\":\"Player 3\",\"rating\":1500,\"deviation\":350,"
                     "\"provisional\":true,\"won\":0,\"lost\":0,\"drawn\":0},\"games\":[]}");
    test_server_stop(&server);
}

Test(ladder, a_deleted_account_leaves_it_and_its_opponents_keep_their_ratings)
{
    make_accounts();
    put_rated("won", 1000, SIM_ATTACKER, SIM_END_DESTROYED);
    test_server server = rig_serve(NULL);
    AWAIT(strstr(rig_get(&server, "/api/ladder").body, "Player 1"));
    cr_assert_str_empty(rig_sql("UPDATE accounts SET name = '' WHERE id = 1"));
    cr_expect_str_eq(
        rig_get(&server, "/api/ladder").body,
        "[{\"rank\":1,\"name\":\"Player 2\",\"rating\":1338,\"deviation\":290,\"provisional\":true,"
        "\"won\":0,\"lost\":1,\"drawn\":0}]");
    cr_expect_null(strstr(profile_of(&server, 2), "opponent"));
    test_server_stop(&server);
}

Test(ladder, and_an_accounts_matches_are_searched_by_part_of_a_name)
{
    make_accounts();
    rig_put("won", MATCH(.winner = SIM_ATTACKER, .players = {"Player 1", "Player 2"}, .rated_as = "won"));
    rig_put("guests", MATCH(.winner = SIM_ATTACKER, .players = {"Slayer 1", "Slayer 2"}));
    test_server server = rig_serve(NULL);
    AWAIT(strstr(rig_get(&server, "/api/ladder").body, "Player 1"));
    const char *second = rig_get(&server, "/api/ladder?offset=1").body;
    cr_expect(strstr(second, "\"rank\":2"));
    cr_expect_str_eq(rig_get(&server, "/api/ladder?like=YER+2").body, second);
    cr_expect_str_eq(rig_get(&server, "/api/ladder?like=yer&offset=1").body, second);
    cr_expect_str_eq(rig_get(&server, "/api/ladder?like=%25").body, "[]");
    cr_expect_str_eq(rig_found(&server, "names=part&account=YER+2"), "won");
    cr_assert_str_empty(rig_sql("UPDATE accounts SET name = '' WHERE id = 2"));
    cr_expect_str_eq(rig_found(&server, "names=part&account=YER+2"), "");
    test_server_stop(&server);
}

Test(ladder, equal_ratings_share_a_rank_on_any_page_and_in_a_profile)
{
    static store_shared_batch batch = {3,
                                       {{{"a", 1, {1, 2}, PROTO_WON}, 1},
                                        {{"b", 2, {3, 4}, PROTO_WON}, 1},
                                        {{"c", 3, {5, 6}, PROTO_DRAWN}, 1}}};
    make_accounts();
    store_db db;
    cr_assert(store_db_open(&db, rig_database(), store_migrations));
    proto_buffer out = {0};
    store_write_shared(&db, &batch, NULL);
    store_ladder_settle(&db, SERVER_NEVER, &out);
    static const proto_int ranks[ACCOUNTS] = {1, 1, 3, 3, 5, 5};
    for (int offset = 0; offset < ACCOUNTS; offset++) {
        out.size = 0;
        store_read_ladder(&db, &(store_ladder_request){offset, .limit = ACCOUNTS}, &out);
        proto_page page = store_ladder_page(&out, offset);
        cr_assert(page.total == ACCOUNTS && page.standings.count == (size_t)(ACCOUNTS - offset));
        for (size_t i = 0; i < page.standings.count; i++)
            cr_expect_eq(((const proto_standing *)page.standings.data)[i].rank, ranks[offset + i]);
    }
    out.size = 0;
    store_read_profile(&db, &(server_account){.id = 4}, &out);
    cr_expect_eq(store_profile(&out).standing.rank, 5);
    store_db_close(&db, false);
    proto_buffer_free(&out);
}

Test(ladder, the_benchmark_reads_whole_pages)
{
    const json_t *pages =
        json_object_get(test_run(ARGS("bench", "ladder", "--battles", "1200", "--json")).json, "pages");
    static const json_int_t expected[] = {50, 120, 120, 110};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        cr_expect_eq(json_integer_value(json_object_get(json_array_get(pages, i), "found")), expected[i]);
}
