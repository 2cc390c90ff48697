/* /api/matches and /api/replays, on a real server. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/history/rig.h"

enum { DAY = 24 * 60 * 60, CHRISTMAS = 1798156800 /* 2026-12-25 */ };

static bool json_is(const json_t *actual, const char *expected)
{
    return json_equal(actual, test_keep(json_loads(expected, JSON_DECODE_ANY, NULL)));
}

Test(api, replays_of_the_release_before_are_listed_with_their_results)
{
    static const char *const names[] = {"v1-field", "v1-siege", "v1-mixed", "v1-relayed"};
    for (size_t i = 0; i < 4; i++)
        rig_copy(test_format(RELEASED "%s.tyr", names[i]), rig_replay_path(names[i]));
    test_server server = rig_serve(NULL);
    AWAIT(FINDS(&server, "", "v1-relayed v1-mixed v1-siege v1-field"));
    json_t *mixed = json_array_get(rig_matches(&server, "kind=mixed"), 0);
    struct stat file;
    cr_assert_eq(stat(rig_replay_path("v1-mixed"), &file), 0);
    const char *expected = test_format(
        "{\"id\": 1885531240660993, \"replay\": \"v1-mixed\", \"started\": 1798182717, \"kind\": \"mixed\","
        "\"room\": \"relay-1\", \"map\": \"game-equal-2\", \"title\": \"Battle of Ford 1\", \"rules\": "
        "\"gog\","
        "\"players\": [\"Bot\", \"Red\"], \"winner\": \"defender\", \"winner_slot\": 1,"
        "\"ending\": \"destroyed\", \"verified\": true, \"length\": 2060, \"ticks_per_second\": 4000,"
        "\"playable\": true, \"bytes\": %d, \"results\": ["
        "{\"slot\": 1, \"side\": \"defender\", \"men\": 106, \"survivors\": 72, \"rating\": 1187},"
        "{\"slot\": 2, \"side\": \"attacker\", \"men\": 97, \"survivors\": 0, \"rating\": 108}]}",
        (int)file.st_size);
    cr_expect(json_is(mixed, expected), "%s", rig_get(&server, "/api/matches?kind=mixed").body);
    const json_t *relayed = json_array_get(rig_matches(&server, "ending=left"), 0);
    cr_expect(json_is(json_object_get(relayed, "players"), "[\"Host\", \"Guest\"]"));
    cr_expect(json_is_null(json_object_get(relayed, "winner")));
    cr_expect(json_is_false(json_object_get(relayed, "playable")));
    test_server_stop(&server);
}

Test(api, filters_combine_and_never_find_a_private_match)
{
    rig_put("a", MATCH(.started = CHRISTMAS - 1, .players = {"Ann", "Bob"}, .winner = SIM_ATTACKER));
    rig_put("b", MATCH(.started = CHRISTMAS, .players = {"Bob", "Zoë \"&=;' %"}, .winner = SIM_DEFENDER,
                       .rules = "gog", .room = "The Hall"));
    rig_put("c", MATCH(.started = CHRISTMAS + DAY, .players = {"Ann", "ann"}, .winner = SIM_DEFENDER));
    rig_put("proved", MATCH(.started = CHRISTMAS + DAY + 1, .kind = PROTO_ROOM_RELAYED,
                            .players = {"Cy", "Di"}, .winner = SIM_ATTACKER, .verified = true));
    rig_put("unproved", MATCH(.started = CHRISTMAS + DAY + 2, .kind = PROTO_ROOM_MIXED,
                              .players = {"Cy", "Di"}, .winner = SIM_ATTACKER));
    rig_put("secret", MATCH(.started = CHRISTMAS + 1, .winner = SIM_ATTACKER, .private = true));
    test_server server = rig_serve(NULL);
    AWAIT(SQL_IS("SELECT count(*) FROM matches", "6;"));
    static const char *const cases[][2] = {
        {"", "unproved proved c b a"},
        {"player=ANN", "c a"},
        {"player=An", ""},
        {"player=%25", ""},
        {"player=Zo%C3%AB+%22%26%3D%3B%27%20%25", "b"},
        {"player=Bob&won_by=Ann", "a"},
        {"won_by=ann", "c a"},
        {"won_by=Cy", "proved"},
        {"winner=attacker", "proved a"},
        {"winner=none", "unproved"},
        {"kind=relayed", "proved"},
        {"rules=gog", "b"},
        {"room=the+hall", "b"},
        {"room=yard&kind=hosted", "c a"},
        {"map=tinder-wood&limit=2", "unproved proved"},
        {"map=Tinder+Wood&offset=3", "b a"},
        {"map=long-meadow", ""},
        {"map=Wood", ""},
        {"names=part&map=WOOD&limit=2", "unproved proved"},
        {"names=part&map=der-w&offset=3", "b a"},
        {"names=part&map=Meadow", ""},
        {"names=part&player=An", "c a"},
        {"names=part&player=%25", "b"},
        {"names=part&player=_", ""},
        {"names=part&player=zoe", "b"},
        {"names=part&player=o&won_by=n", "a"},
        {"names=part&room=hall", "b"},
        {"names=part&account=An", ""},
        {"names=whole&player=An", ""},
        {"tournament=1", ""},
        {"ending=retreat", ""},
        {"since=2026-12-25&until=2026-12-26", "b"},
        {"until=1798156800", "a"},
        {"player=Ann&since=1798156799&limit=1&offset=1&", "a"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect_str_eq(rig_found(&server, cases[i][0]), cases[i][1], "%s found \"%s\"", cases[i][0],
                         rig_found(&server, cases[i][0]));
    test_server_stop(&server);
}

Test(api, a_draw_counts_and_nobody_won_it)
{
    rig_put("drawn", &(rig_match){.started = CHRISTMAS, .winner = SIM_NO_SIDE, .ending = SIM_END_STALEMATE});
    rig_put("left", &(rig_match){.started = CHRISTMAS + 1, .winner = SIM_NO_SIDE, .ending = SIM_UNFINISHED});
    test_server server = rig_serve(NULL);
    AWAIT(SQL_IS("SELECT count(*) FROM matches", "2;"));
    cr_expect_str_eq(rig_found(&server, "winner=none&ending=stalemate"), "drawn");
    cr_expect_str_eq(rig_found(&server, "won_by=Ann"), "");
    cr_expect_str_eq(rig_sql("SELECT count(rating) FROM results GROUP BY match ORDER BY match"), "2;0;");
    test_server_stop(&server);
}

Test(api, a_bad_parameter_is_named)
{
    test_server server = rig_serve(NULL);
    const char *const cases[][2] = {
        {"limit=0", "\"limit\" must be a whole number from 1 to 200."},
        {"limit=201", "\"limit\" must"},
        {"limit=1.5", "\"limit\" must"},
        {"limit", "\"limit\" must"},
        {"offset=-1", "\"offset\" must"},
        {"before=99999999999999999999", "\"before\" must"},
        {"kind=Hosted", "\"kind\" must be one of: hosted, relayed, mixed."},
        {"names=some", "\"names\" must be one of: whole, part."},
        {"ending=%FF", "left, interrupted."},
        {"since=2026-02-30", "\"since\" must be seconds since 1970, or a date"},
        {"until=2026-12-25T10:00", "\"until\" must"},
        {"until=1969-12-31", "\"until\" must"},
        {"player=", "\"player\" must be 1 to 48 bytes long."},
        {test_format("player=%049d", 0), "\"player\" must"},
        {"player=a&player=b", "\"player\" is given twice."},
        {"limit=5&&private=1", "There is no parameter \"private\". There are: player,"},
        {test_format("room=%02000d", 0), "The query is longer"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        rig_response response = rig_get(&server, test_format("/api/matches?%s", cases[i][0]));
        cr_expect(response.status == 400 && strstr(response.body, cases[i][1]), "%s gave %d %s", cases[i][0],
                  response.status, response.body);
    }
    test_server_stop(&server);
}

Test(api, paging_meets_each_match_once_while_others_come_and_go)
{
    enum { MATCHES = 60 };
    for (int i = 0; i < MATCHES; i++)
        rig_put(test_format("%d", i), MATCH(.started = CHRISTMAS + i / 20));
    test_server server = rig_serve(NULL);
    AWAIT(json_array_size(rig_matches(&server, "limit=200")) == MATCHES);
    cr_expect_eq(json_array_size(rig_matches(&server, "")), 50);

    uint64_t met = 0;
    const char *query = "limit=7";
    for (const json_t *page; json_array_size(page = rig_matches(&server, query));) {
        const char *name = NULL;
        for (size_t i = 0; i < json_array_size(page); i++) {
            const json_t *match = json_array_get(page, i);
            name = json_string_value(json_object_get(match, "replay"));
            uint64_t bit = (uint64_t)1 << strtol(name, NULL, 10);
            cr_assert(*name != 'n' && !(met & bit), "%s", name);
            met |= bit;
            query = test_format("limit=7&before=%lld", json_integer_value(json_object_get(match, "id")));
        }
        cr_assert_eq(remove(rig_replay_path(name)), 0);
        rig_put(test_format("new-%s", name), MATCH(.started = CHRISTMAS + DAY));
        kill(server.process.pid, SIGHUP);
        AWAIT(SQL_IS(test_format("SELECT name FROM replays WHERE name IN ('%s', 'new-%s')", name, name),
                     test_format("new-%s;", name)));
    }
    cr_expect_eq(met, ((uint64_t)1 << MATCHES) - 1);
    test_server_stop(&server);
}

Test(api, a_replay_is_downloaded_by_its_name_and_no_other_file_is)
{
    rig_put("long", MATCH(.private = true, .orders = 50000));
    rig_copy(rig_replay_path("long"), test_format("%s/outside.tyr", rig_folder()));
    cr_assert_eq(mkfifo(rig_replay_path("pipe"), 0600), 0);
    test_server server = rig_serve(NULL);
    rig_response file = rig_get(&server, "/api/replays/long.tyr");
    cr_expect(file.status == 200 && strstr(file.head, "content-disposition: attachment"));
    rig_write(test_path("downloaded"), file.body, file.size);
    cr_expect(rig_same_bytes(test_path("downloaded"), rig_replay_path("long")));
    static const char *const absent[] = {"none.tyr",         "long",          "pipe.tyr",
                                         "..%2Foutside.tyr", "../history.db", ""};
    for (size_t i = 0; i < sizeof absent / sizeof *absent; i++)
        cr_expect_eq(rig_get(&server, test_format("/api/replays/%s", absent[i])).status, 404, "%s",
                     absent[i]);
    test_server_stop(&server);
}

Test(api, downloads_that_are_not_read_are_limited)
{
    rig_put("long", MATCH(.orders = 20000));
    test_server server = rig_serve(NULL);
    int idle[8];
    for (size_t i = 0; i < 8; i++) {
        idle[i] = rig_send(&server, "GET", "/api/replays/long.tyr", "");
        cr_assert_eq(read(idle[i], (char[1]){0}, 1), 1);
    }
    cr_expect_eq(rig_get(&server, "/api/replays/long.tyr").status, 503);
    for (size_t i = 0; i < 8; i++)
        close(idle[i]);
    AWAIT(rig_get(&server, "/api/replays/long.tyr").status == 200);
    test_server_stop(&server);
}

Test(api, head_and_an_offer_of_http_2_are_answered_too)
{
    test_server server = rig_serve(NULL);
    rig_response head = rig_request(&server, "HEAD", "/api/matches", "");
    cr_expect(head.status == 200 && head.size == 0 && strstr(head.head, "content-length: 2\r"));
    rig_response offer =
        rig_request(&server, "GET", "/api/matches?limit=1",
                    "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n");
    cr_expect_str_eq(offer.body, "[]");
    test_server_stop(&server);
}

Test(api, two_servers_that_share_a_folder_list_the_matches_of_both)
{
    test_server servers[] = {rig_serve(NULL), rig_serve(NULL)};
    for (size_t i = 0; i < 2; i++) {
        rig_fight(&servers[i]);
        AWAIT(json_array_size(rig_matches(&servers[1 - i], "room=duel&kind=hosted")) == i + 1);
    }
    for (size_t i = 0; i < 2; i++)
        test_server_stop(&servers[i]);
    cr_expect_str_eq(rig_sql("SELECT count(*), sum(won) FROM results; PRAGMA journal_mode"), "4|2;wal;");
}

Test(api, the_benchmark_finds_what_it_made)
{
    const json_t *searches =
        json_object_get(test_run(ARGS("bench", "history", "--battles", "100", "--json")).json, "searches");
    static const json_int_t found[] = {50, 100, 50, 1, 50, 0, 0, 0, 0, 0};
    cr_assert_eq(json_array_size(searches), sizeof found / sizeof *found);
    for (size_t i = 0; i < sizeof found / sizeof *found; i++)
        cr_expect_eq(json_integer_value(json_object_get(json_array_get(searches, i), "found")), found[i]);
}
