#include <criterion/criterion.h>
#include <string.h>

#include "server/base/config.h"
#include "sim/rules.h"
#include "tests/support/process.h"
#include "tests/support/support.h"

static server_config config;
static proto_fault error;

static bool parse(const char *text)
{
    server_config_defaults(&config);
    return server_config_parse(&config, "etc/a.ini", text, strlen(text), &error);
}

Test(config, defaults)
{
    server_config_defaults(&config);
    cr_expect(config.enet.port == 2460 && config.sigs.port == 2461 && config.web.port == 2480 &&
              config.admin.port == 2481);
    cr_expect(config.directplay.search_port == 47624 && config.directplay.tcp_port == 2300 &&
              config.directplay.udp_port == 2350);
    cr_expect(config.directplay.mode == SERVER_DIRECTPLAY_LAN && config.match.ticks_per_second == 83 &&
              config.match.rules == SIM_RULES_FAIR);
    cr_expect_str_eq(config.server.address, "0.0.0.0");
}

Test(config, a_file_from_notepad_reads_as_a_clean_one)
{
    cr_assert(parse("\xef\xbb\xbf; note\r\n [ Server ] \r\nNAME = \"Caf\xc3\xa9\"  "
                    "\r\n\tdata_dir=state\r\ngame_dir = /g\r\n\r\n"
                    "[MATCH]\r\n  Rules = GOG # why\r\n  stand_in : Yes\r\n[directplay]\r\ndial = 192.0.2.1 "
                    ", 192.0.2.2:99,\r\nallow=198.51.100.0/24"),
              "%s", error.sentence);
    cr_expect_str_eq(config.server.name, "Caf\xc3\xa9");
    cr_expect(strcmp(config.server.data_dir, "etc/state") == 0 && strcmp(config.server.game_dir, "/g") == 0);
    cr_expect(config.match.rules == SIM_RULES_GOG && config.match.stand_in);
    const server_address_list *dial = &config.directplay.dial;
    cr_expect(dial->count == 2 && dial->items[0].ip == 0xc0000201 && dial->items[0].suffix == 0 &&
              dial->items[1].suffix == 99);
    cr_expect_eq(config.directplay.allow.items[0].suffix, 24);
}

Test(config, no_break_spaces_are_spaces_except_in_a_path)
{
    cr_assert(parse("[ladder]\nmaps = long-meadow,\u00a0two-bridges\n[server]\ngame_dir = /my\u00a0game"));
    cr_expect_str_eq(config.ladder.maps, "long-meadow, two-bridges");
    cr_expect_str_eq(config.server.game_dir, "/my\u00a0game");
}

Test(config, a_comment_mark_can_be_part_of_a_value)
{
    cr_expect(parse("[server]\nname = Hall #2 # the big one") && strcmp(config.server.name, "Hall #2") == 0);
    cr_expect(parse("[server]\nname = \"a ; b # c\" ; why") && strcmp(config.server.name, "a ; b # c") == 0);
}

Test(config, a_fault_is_named_with_its_line)
{
    static const char *const cases[][2] = {
        {"[enet]\n\nport = 70000", "etc/a.ini:3: enet.port must be a whole number from 0 to 65535"},
        {"[enet]\nport = 24 60", "etc/a.ini:2: enet.port must be"},
        {"[enet]\nprot = 1", "etc/a.ini:2: there is no setting \"enet.prot\""},
        {"[enet]\nport = 1\nPort = 2", "etc/a.ini:3: enet.port was already given on line 2"},
        {"[enet\nport = 1", "etc/a.ini:1: expected key = value"},
        {"[match]\nrules = chess", "etc/a.ini:2: match.rules must be gog, retail or fair"},
        {"[server]\naddress = example.org",
         "etc/a.ini:2: server.address: \"example.org\" is not an IPv4 address"},
        {"[server]\nversion = 2", "etc/a.ini:2: server.version"},
        {"[directplay]\nallow = 192.0.2.0/33", "etc/a.ini:2: directplay.allow: \"33\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect(!parse(cases[i][0]) && strncmp(error.sentence, cases[i][1], strlen(cases[i][1])) == 0, "%s",
                  error.sentence);
    cr_expect(parse(test_format("[server]\ngame_dir = /%0900d", 0)) && strlen(config.server.game_dir) == 901);
    cr_expect(!parse(test_format("[server]\ngame_dir = /%09000d", 0)) &&
              strstr(error.sentence, ":2: the line is longer"));
    cr_expect(!server_config_assign(&config, "enet.port", &error) &&
              strstr(error.sentence, "SECTION.KEY=VALUE"));
}

Test(config, a_reload_takes_what_can_change_and_names_the_rest)
{
    static server_config running;
    server_config_changes changes = {0};
    cr_assert(parse("[server]\nname = A long first name\n[web]\nproxies = ::1, 192.0.2.1"));
    running = config;
    cr_assert(parse("[server]\nname = B\n[enet]\nport = 1\n[web]\nproxies = ::1,192.0.2.1/32"));
    server_config_adopt(&running, &config, &changes);
    cr_expect(strcmp(running.server.name, "B") == 0 && running.enet.port == 2460);
    cr_expect(strcmp(changes.applied[0], "server.name") == 0 && !changes.applied[1]);
    cr_expect(strcmp(changes.ignored[0], "enet.port") == 0 && !changes.ignored[1]);
}

Test(config, every_value_is_shown_as_it_reads_back)
{
    static server_config again;
    cr_assert(parse("[server]\nname = \"a ; b\"\n[web]\nproxies = ::1, 192.0.2.0/24\n[match]\nmixed = yes\n"
                    "[directplay]\ndial = 192.0.2.1, 192.0.2.2:99\nallow = 198.51.100.0/24"));
    for (size_t i = 0; server_config_setting_name(i); i++) {
        char value[PATH_MAX];
        server_config_setting_value(&config, i, value);
        cr_expect(
            server_config_assign(&again, test_format("%s=%s", server_config_setting_name(i), value), &error),
            "%s", error.sentence);
    }
    cr_expect_arr_eq(&again, &config, offsetof(server_config, origins));
}

Test(config, a_setting_remembers_where_its_value_came_from)
{
    static const char text[] = "[enet]\nport = 1\n\n[web]\nport = 2\n";
    server_config_defaults(&config);
    cr_assert(server_config_parse(&config, "a.ini", text, strlen(text), &error) &&
              server_config_assign(&config, "enet.port=3", &error));
    cr_expect_eq(server_config_origin(&config, "web.port"), 5);
    cr_expect_eq(server_config_origin(&config, "enet.port"), SERVER_BY_ASSIGNMENT);
    cr_expect_eq(server_config_origin(&config, "sigs.port"), SERVER_BY_DEFAULT);
}
