/* `tiltyard config`, held against what `serve` does with the same file. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/process.h"
#include "tests/support/support.h"

/* A file of these settings, each on its line from line 1; then, for any that they leave out, one that keeps a
 * server to loopback and free ports. */
static const char *file_of(const char *settings)
{
    static const char *const quiet[][2] = {
        {"server.address", "127.0.0.1"},
        {"server.data_dir", "data"},
        {"enet.port", "0"},
        {"web.port", "0"},
        {"sigs.port", "0"},
        {"admin.port", "0"},
        {"directplay.search_port", "0"},
        {"directplay.tcp_port", "0"},
        {"directplay.udp_port", "0"},
    };
    const char *text = settings;
    for (size_t i = 0; i < sizeof quiet / sizeof *quiet; i++)
        if (!strstr(settings, quiet[i][0]))
            text = test_format("%s\n%s = %s", text, quiet[i][0], quiet[i][1]);
    return test_write("t.ini", text);
}

Test(config_command, refuses_what_serve_refuses_and_gives_the_line)
{
    static const struct {
        const char *settings, *said;
        int status;
    } cases[] = {
        {"\nmatch.pauses = many", "t.ini:2: match.pauses must be", 2},
        {"\n\nmatch.map = moon", "t.ini:3: match.map: there is no map \"moon\"", 2},
        {"server.maps_dir = absent", "t.ini:1: so server.maps_dir", 2},
        {"server.maps_dir = .", "bad.map:1: ", 2},
        {"server.game_dir = absent", "t.ini:1: so server.game_dir", 2},
        {"server.kit_dir = .", "t.ini:1: so server.kit_dir", 2},
        {"server.data_dir = bad.map/data", "t.ini:1: server.data_dir: cannot write", 1},
        {"admin.token_file = bad.map", "t.ini:1: admin.token_file: cannot use", 2},
        {"admin.token_file = absent/token", "t.ini:1: admin.token_file: cannot use", 1},
        {"admin.address = 203.0.113.9", "t.ini:1: admin.address: cannot listen", 1},
        {"web.key = bad.map", "t.ini:1: TLS needs both", 2},
        {"web.key = bad.map\nweb.certificate = absent", "t.ini:2: web.certificate: cannot read", 2},
        {"web.key = bad.map\nweb.certificate = bad.map", "t.ini:2: web.certificate and web.key must be", 2},
        {"directplay.lowest_game_port = 2500", "t.ini:1: so directplay.lowest_game_port", 2},
        {"server.address = 203.0.113.9", "t.ini:1: server.address: cannot listen", 1},
        {"web.address6 = 2001:db8::9", "t.ini:1: web.address6: cannot listen", 1},
        {"web.port = 24800\nsigs.port = 24800", "t.ini:2: web.port and sigs.port are both 24800", 1},
    };
    test_write("bad.map", "not a map\n");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *file = file_of(cases[i].settings);
        test_outcome checked = test_run(ARGS("config", "check", file));
        cr_assert(checked.status == cases[i].status && strstr(checked.err, cases[i].said) && !*checked.out,
                  "%s gave %d: %s", cases[i].settings, checked.status, checked.err);
        cr_expect_eq(test_run(ARGS("serve", "--config", file)).status, cases[i].status, "%s",
                     cases[i].settings);
    }
}

Test(config_command, names_every_fault_at_once_and_blames_no_line_for_an_override)
{
    test_outcome outcome =
        test_run(ARGS("config", "check", "--set", "Match.Map=sun", "--config",
                      file_of("match.map = moon\nweb.key = absent\ndirectplay.dial = 0.0.0.1")));
    cr_expect_eq(outcome.status, 2);
    cr_expect(strstr(outcome.err, "tiltyard: match.map: there is no map \"sun\"") &&
                  strstr(outcome.err, "t.ini:2: web.key: cannot read") &&
                  strstr(outcome.err, "t.ini:3: so directplay.dial"),
              "%s", outcome.err);
}

Test(config_command, passes_a_running_servers_settings_and_writes_nothing)
{
    test_server server = test_server_start(NULL);
    int port = test_server_port(&server, "web");
    const char *file =
        file_of(test_format("web.port = %d\nenet.port = %d\nadmin.token_file = data/token", port, port));
    test_outcome outcome = test_run(ARGS("config", "check", file));
    cr_expect_eq(outcome.status, 0, "%s", outcome.err);
    cr_expect_str_eq(outcome.out, test_format("%s is good.\n", file));
    cr_expect_neq(access(test_path("data"), F_OK), 0);
    test_server_stop(&server);
}

Test(config_command, passes_a_certificate_only_with_its_own_key)
{
    for (int i = 0; i < 2; i++) {
        const char *make =
            test_format("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
                        "-out '%s%d' -keyout '%s%d' 2>/dev/null",
                        test_path("certificate"), i, test_path("key"), i);
        if (system(make) != 0) /* NOLINT(cert-env33-c): the command is the test's own. */
            test_skip("openssl is not installed");
    }
    cr_expect_eq(
        test_run(ARGS("config", "check", file_of("web.certificate = certificate0\nweb.key = key0"))).status,
        0);
    cr_expect_eq(
        test_run(ARGS("config", "check", file_of("web.certificate = certificate0\nweb.key = key1"))).status,
        2);
}

Test(config_command, what_it_shows_reads_back_the_same)
{
    test_outcome shown = test_run(ARGS("config", "show",
                                       file_of("server.name = \"Hall ; two\"\nweb.proxies = ::1, 10.0.0.0/8"),
                                       "--set", "match.rules=GOG"));
    cr_expect(strstr(shown.out, "name = \"Hall ; two\"\n") && strstr(shown.out, "\n[match]\n") &&
                  strstr(shown.out, "rules = gog\n"),
              "%s", shown.out);
    test_outcome again = test_run(ARGS("config", "show", test_write("shown.ini", shown.out)));
    cr_expect_str_eq(again.out, shown.out, "%s", again.err);
}

Test(config_command, shows_no_secret)
{
    test_outcome shown =
        test_run(ARGS("config", "show", "--set", "cluster.nats_url=nats://ann:sesame@127.0.0.1"));
    cr_expect(strstr(shown.out, "nats_url = (hidden)\n") && !strstr(shown.out, "sesame"), "%s", shown.out);
}

Test(config_command, bad_usage_exits_with_2)
{
    const char *file = file_of("");
    cr_expect_eq(test_run(ARGS("config")).status, 2);
    cr_expect_eq(test_run(ARGS("config", file)).status, 2);
    cr_expect_eq(test_run(ARGS("config", "check", file, file)).status, 2);
    cr_expect_eq(test_run(ARGS("config", "check", test_path("absent.ini"))).status, 2);
}
