/* Migrations, and the databases that releases wrote. */
#include "server/store/history_query.h"
#include "tests/history/rig.h"

#define FIRST "CREATE TABLE notes (text); INSERT INTO notes VALUES ('one')"
#define SECOND "ALTER TABLE notes ADD COLUMN size; UPDATE notes SET size = length(text)"
#define THIRD "INSERT INTO notes VALUES ('three', 5)"

static store_db open_with(const char *const *migrations)
{
    store_db db;
    store_db_open(&db, rig_database(), migrations);
    store_db_close(&db, true);
    return db;
}

static const char *contents(void)
{
    return rig_sql("PRAGMA user_version; SELECT * FROM notes");
}

Test(migrations, each_runs_once_and_in_order)
{
    cr_assert_eq(open_with(ARGS(FIRST)).failure, STORE_DB_OK);
    cr_expect_str_eq(contents(), "1;one;");
    for (int again = 0; again < 2; again++) {
        cr_assert_eq(open_with(ARGS(FIRST, SECOND, THIRD)).failure, STORE_DB_OK);
        cr_expect_str_eq(contents(), "3;one|3;three|5;");
    }
    cr_expect_str_eq(
        rig_sql("PRAGMA journal_mode; SELECT printf('%x', application_id) FROM pragma_application_id"),
        "wal;54594442;");
    store_db older = open_with(ARGS(FIRST, SECOND));
    cr_expect_eq(older.failure, STORE_DB_REFUSED);
    cr_expect_str_eq(older.fault.sentence,
                     "it is of version 3, from a newer Tiltyard; this one reads up to version 2");
}

Test(migrations, one_that_fails_undoes_those_before_it)
{
    open_with(ARGS(FIRST));
    store_db failed = open_with(ARGS(FIRST, SECOND, THIRD "; DROP TABLE absent"));
    cr_expect_str_eq(failed.fault.sentence, "no such table: absent");
    cr_expect_str_eq(contents(), "1;one;");
    open_with(ARGS(FIRST, SECOND));
    cr_expect_str_eq(contents(), "2;one|3;");
}

/* Of the columns that it has now, since a migration may add more. */
static const char *query_for(const char *table)
{
    char *columns = (char *)test_format(
        "%s", rig_sql(test_format("SELECT group_concat(name) FROM pragma_table_info('%s')", table)));
    *strchr(columns, ';') = '\0';
    return test_format("SELECT %s FROM %s NOT INDEXED", columns, table);
}

static void expect_every_row_to_stay(const char *fixture, const char *const *tables)
{
    const char *queries[24];
    const char *before[24];
    rig_copy(fixture, rig_database());
    for (size_t i = 0; tables[i]; i++) {
        queries[i] = query_for(tables[i]);
        before[i] = test_format("%s", rig_sql(queries[i]));
        cr_assert_not_null(strchr(before[i], ';'), "%s: %s", tables[i], before[i]);
    }
    cr_assert_eq(open_with(store_migrations).failure, STORE_DB_OK);
    for (size_t i = 0; tables[i]; i++)
        cr_expect_str_eq(rig_sql(queries[i]), before[i]);
    cr_expect(SQL_IS("PRAGMA integrity_check; PRAGMA foreign_key_check", "ok;"));
}

Test(released, the_first_database_keeps_every_row)
{
    expect_every_row_to_stay(RELEASED "v1-history.db",
                             ARGS("audit", "bans", "matches", "replays", "results", "usage"));
}

Test(released, the_second_database_keeps_every_row_and_its_campaign_is_found)
{
    expect_every_row_to_stay(RELEASED "v2-history.db", ARGS("audit", "bans", "matches", "replays", "results",
                                                            "usage", "campaigns", "lords"));
    test_server server = rig_serve(NULL);
    const char *found = rig_get(&server, "/api/campaigns?player=Eve-fri").body;
    cr_expect(strstr(found, "\"season\":\"spring\",\"year\":1268,\"turns\":1,"), "%s", found);
    test_server_stop(&server);
}

Test(released, the_database_of_a_club_keeps_every_row)
{
    expect_every_row_to_stay(RELEASED "v8-history.db",
                             ARGS("audit", "bans", "matches", "replays", "results", "usage", "campaigns",
                                  "lords", "accounts", "terms", "seats", "rated_matches", "ratings",
                                  "standings", "tournaments", "fixture_scores", "rulings", "complaints",
                                  "complaint_lines", "rungs"));
}

static const json_t *search(store_db *db, const store_query *query)
{
    proto_buffer found = {0};
    store_query_run(db, query, &found);
    proto_buffer json = store_query_json(&found, NULL, NULL);
    proto_buffer_free(&found);
    return test_keep(json_loadb(test_keep(json.bytes), json.size, 0, NULL));
}

Test(released, the_names_of_the_first_database_are_found_as_people_type_them)
{
    rig_copy(RELEASED "v1-history.db", rig_database());
    cr_assert_str_empty(
        rig_sql("UPDATE matches SET private = 0, room = 'Éire', title = 'Raven’s Gap' WHERE private"));
    store_db db;
    cr_assert(store_db_open(&db, rig_database(), store_migrations), "%s", db.fault.sentence);
    for (const char *const *filter = ARGS("player= ZOË", "won_by=zoe\u0308", "room=éire ", "map=raven's gap");
         *filter; filter++) {
        store_query query = {0};
        cr_assert(store_query_add(&query, *filter, &(proto_fault){0}));
        cr_expect_eq(json_array_size(search(&db, &query)), 1, "%s", *filter);
    }
    store_db_close(&db, true);
}

/* No replays are beside it, so all that is found comes from the database. */
Test(released, the_matches_of_the_first_database_are_found)
{
    rig_copy(RELEASED "v1-history.db", rig_database());
    store_db db;
    cr_assert(store_db_open(&db, rig_database(), store_migrations), "%s", db.fault.sentence);
    const json_t *matches = search(&db, &(store_query){0});
    store_db_close(&db, true);
    static const char *const expected[] = {
        "[\"v1-relayed\",\"relayed\",\"Equal field 1\",[\"Host\",\"Guest\"],null,\"left\",1000]",
        "[\"v1-mixed\",\"mixed\",\"Battle of Ford 1\",[\"Bot\",\"Red\"],\"defender\",\"destroyed\",2060]",
        "[\"v1-siege\",\"hosted\",\"Greystone Keep\",[\"Bot\",\"Bot\"],\"defender\",\"destroyed\",17920]",
        "[\"v1-field\",\"hosted\",\"Tinder Wood\",[\"Bot\",\"Bot\"],\"defender\",\"destroyed\",8040]",
    };
    cr_assert_eq(json_array_size(matches), 4);
    for (size_t i = 0; i < 4; i++) {
        json_t *facts = test_keep(json_array());
        for (const char *const *key =
                 ARGS("replay", "kind", "title", "players", "winner", "ending", "length");
             *key; key++)
            json_array_append(facts, json_object_get(json_array_get(matches, i), *key));
        cr_expect_str_eq(test_keep(json_dumps(facts, JSON_COMPACT)), expected[i]);
    }
    cr_expect_str_eq(rig_sql("SELECT player, men, survivors, rating FROM matches JOIN results ON match = id "
                             "WHERE private AND won"),
                     "Zoë|448|0|150;");
    cr_expect_str_eq(rig_sql("SELECT range FROM bans WHERE until = 0"), "198.51.100.7;");
}

Test(released, the_bans_and_the_audit_trail_of_the_first_database_go_on)
{
    rig_copy(RELEASED "v1-history.db", rig_database());
    rig_server *server = rig_open();
    proto_fault why;
    AWAIT(!server_door_admits(&server->core.door, "2001:db8::5", &why));
    cr_expect_str_eq(why.sentence,
                     "You are banned from this server until 2200-01-01 00:00 UTC. Reason: Très impoli");
    cr_expect(!rig_admits(server, "192.0.2.9") && rig_admits(server, "198.51.100.7"));
    store_history_audit(server->archive.history, "", "drain", "", "", true);
    AWAIT(strcmp(rig_audit(server, 0, 10), "3||drain|||1;2|::1|kick|Zoë|There is no such player.|0;"
                                           "1|127.0.0.1|ban|192.0.2.0/24|Flooding|1;") == 0);
    cr_expect_eq(rig_close(), SERVER_DONE);
}
