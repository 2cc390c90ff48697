/* The commands, as a user types them. */
#include <criterion/criterion.h>
#include <string.h>

#include "tests/e2e/remote.h"
#include "tests/support/support.h"

/* Single quotes stand for double ones. */
static char *json_source(const char *text)
{
    char *copy = test_keep(strdup(text));
    for (char *quote; (quote = strchr(copy, '\''));)
        *quote = '"';
    return copy;
}

static void expect_json(const json_t *actual, const char *expected)
{
    cr_expect(json_equal(actual, test_keep(json_loads(json_source(expected), JSON_DECODE_ANY, NULL))),
              "expected %s, got %s", expected, (char *)test_keep(json_dumps(actual, JSON_ENCODE_ANY)));
}

static void expect_failure(test_outcome outcome, int status, const char *text)
{
    cr_expect(outcome.status == status && strstr(outcome.err, text) && !*outcome.out,
              "expected \"%s\", got %d: %s", text, outcome.status, outcome.err);
}

static test_outcome simulate(const char *scenario)
{
    return test_run(ARGS("sim", test_write("s.json", json_source(scenario))));
}

Test(commands, resolve)
{
    expect_json(test_run(ARGS("resolve", "--attacker", "0,0,0,0,0,0,100", "--defender",
                              "300, 0,0,0,0,0,0,1,1,1,1", "--json"))
                    .json,
                "{'attacker_strength':2220,'defender_strength':620,'ratio':358,'winner':'attacker','"
                "survivors':[0,0,0,0,0,0,80]}");
    expect_json(test_run(ARGS("resolve", "--attacker=140,0,0,0,0,0,0", "--defender=40,0,0,0,0,0,0",
                              "--defender-bonus=knights:10", "--castle=1", "--rules=Retail", "--json"))
                    .json,
                "{'attacker_strength':300,'defender_strength':640,'ratio':213,'winner':'defender','survivors'"
                ":[28,0,0,0,0,0,0],'bonus_survivors':7}");
    expect_failure(test_run(ARGS("resolve", "--attacker", "1,2,3", "--defender", "1,0,0,0,0,0,0")), 2,
                   "7 or 11 counts, not 3");
    expect_failure(test_run(ARGS("resolve", "--attacker", "1,-2,3,0,0,0,0")), 2, "\"-2\" is not a count");
}

Test(commands, sim_prints_the_outcome_whatever_the_editor)
{
    test_outcome clean = simulate(
        "{'map':{'attacker':[40,41],'defender':[40,40]},'attacker':{'army':[0,0,0,4,0,0,0]},"
        "'defender':{'army':[4,0,0,0,0,0,0]},'orders':[{'tick':1,'side':'attacker','order':'charge'}]}");
    cr_expect(json_number(clean.json, "tick") == 161 &&
              strcmp(json_text(clean.json, "winner"), "attacker") == 0);
    expect_json(json_object_get(clean.json, "deaths"), "[[160,2]]");
    expect_json(json_object_get(json_object_get(clean.json, "attacker"), "men"), "[0,0,0,4,0,0,0]");
    expect_json(json_array_get(json_object_get(clean.json, "figures"), 0),
                "{'id':1,'side':'attacker','group':1,'type':3,'x':40,'y':41,'men':4,'hits':17,'state':8}");

    test_outcome messy =
        simulate("\xef\xbb\xbf{'Map':{'ATTACKER':[40,41],\r\n'defender "
                 "':[40,40.0]},'attacker':{'Army':[0,0,0,4,0,0,0,0,0,0,0]},'rules':' GOG',\r\n"
                 "'seed':9,'defender':{'army':[4,0,0,0,0,0,0]},'orders':[{'tick':1,'side':'Attacker','order':"
                 "'CHARGE'}]}\r\n");
    cr_expect_str_eq(messy.out, clean.out);
}

Test(commands, sim_takes_maps_terrain_and_bots)
{
    test_outcome walled = simulate(
        "{'map':{'defender':[70,5],'terrain':[{'kind':'water','from':[0,55],'to':[70,55]}]},'ticks':54,"
        "'attacker':{'army':[0,0,0,0,0,0,4]},'defender':{'army':[4,0,0,0,0,0,0]},"
        "'orders':[{'tick':1,'side':'attacker','order':'move','figures':[1],'to':[40,50]}]}");
    expect_json(json_object_get(walled.json, "winner"), "null");
    cr_expect_eq(json_number(json_array_get(json_object_get(walled.json, "figures"), 0), "y"), 56);

    const char *bots = "{'map':'ravens-gap','rules':'fair','seed':3,'attacker':{'control':'commander','skill'"
                       ":'lord'},'defender':{'control':'classic'}}";
    test_outcome first = simulate(bots);
    cr_expect_str_eq(json_text(first.json, "ending"), "destroyed");
    cr_expect_str_eq(simulate(bots).out, first.out);
}

Test(commands, a_bad_scenario_names_the_file_the_place_and_the_cause)
{
#define ARMIES "'attacker':{'army':[4,0,0,0,0,0,0]},'defender':{'army':[4,0,0,0,0,0,0]}"
    static const char *const cases[][2] = {
        {"{\n'rules': gog}", "s.json:2:"},
        {"[]", "s.json: must be an object"},
        {"{'attacker':{'army':[4,0,0,0,0,0,0]}}", "s.json: defender.army: is missing"},
        {"{'attacker':{'army':[4,0,0]}}", "attacker.army: must be a list of 7 or 11"},
        {"{'attacker':{'army':[4,0,-1,0,0,0,0]}}",
         "attacker.army[2]: must be a whole number from 0 to 32767"},
        {"{'attacker':{'army':[0,0,0,0,0,0,0]}}", "attacker.army: has no men"},
        {"{" ARMIES ",'tick':5}", "unknown key \"tick\""},
        {"{" ARMIES ",'version':2}", "version: must be"},
        {"{" ARMIES ",'map':'moon'}", "map: must be long-meadow"},
        {"{" ARMIES ",'map':'moon.map'}", "moon.map: No such file"},
        {"{" ARMIES ",'map':{'terrain':[{'kind':'lava','from':[0,0]}]}}",
         "map.terrain[0].kind: must be open, crag"},
        {"{" ARMIES ",'map':{'attacker':[80,0]}}", "map.attacker[0]: must be a whole number from 0 to 79"},
        {"{" ARMIES ",'orders':[{'tick':1,'side':'attacker','order':'move','figures':[1]}]}",
         "orders[0].to: is missing"},
        {"{" ARMIES ",'orders':[{'tick':1,'side':'attacker','order':'line','figures':[2]}]}",
         "orders[0]: You can give orders only to your own"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_failure(simulate(cases[i][0]), 2, cases[i][1]);
}

Test(commands, other_bad_files_and_bad_usage_exit_with_2)
{
    expect_failure(test_run(ARGS("replay", "verify", test_write("a.tyr", "hello"))), 2,
                   "a.tyr: at byte 0: it is not a Tiltyard replay");
    expect_failure(test_run(ARGS("replay", "show", test_path("none.tyr"))), 2, "none.tyr: No such file");
    expect_failure(test_run(ARGS("serve", "--config", test_write("a.ini", "[enet]\nport=x"))), 2,
                   "a.ini:2: enet.port");
    expect_failure(test_run(ARGS("serve", "--set", "match.ticks_per_second=10001")), 2, "from 1 to 10000");
    expect_failure(test_run(ARGS("serve", "--set", "match.map=moon")), 2, "no map \"moon\"");
    test_write("bad.map", "[map]\nversion = 1\ncolour = red\n");
    expect_failure(test_run(ARGS("serve", "--set", test_format("server.maps_dir=%s", test_path("")))), 2,
                   "bad.map:3: unknown key \"colour\"");
    expect_failure(test_run(ARGS("serve", "--confug", "x")), 2, "unknown option --confug");
    expect_failure(test_run(ARGS("bot", "--server")), 2, "--server needs a value");
    expect_failure(test_run(ARGS("bot", "--server", "127.0.0.1:1", "--name", "a\tb")), 2, "printable");
    expect_failure(test_run(ARGS("joust")), 2, "no command \"joust\"");
    cr_expect_not_null(strstr(test_run(ARGS("bot", "--help")).out, "--skill LEVEL"));
}

Test(commands, a_port_in_use_is_named_and_the_log_can_be_json)
{
    test_server server = test_server_start(ARGS("log.format=json"));
    const char *taken = test_format("enet.port=%d", test_server_port(&server, "enet"));
    expect_failure(test_run(ARGS("serve", "--set", taken, "--set", "server.address=127.0.0.1", "--set",
                                 "directplay.mode=off", "--set", "web.port=0", "--set", "sigs.port=0",
                                 "--set", test_format("server.data_dir=%s", server.data_dir))),
                   1, "(enet.port): Address already in use");
    int lines = 0;
    for (char *line = strtok((char *)test_server_stop(&server), "\n"); line;
         line = strtok(NULL, "\n"), lines++)
        cr_expect(*json_text(test_keep(json_loads(line, 0, NULL)), "event"), "%s", line);
    cr_expect_geq(lines, 2);
}
