/* A stock player's key and password, from tiltyard.ini to the name in the room list. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "bridge/sigs/settings.h"
#include "server/room/directory.h"
#include "tests/sigs/rig.h"
#include "tests/support/process.h"

TestSuite(accounts, .init = rig_open, .fini = rig_close);

static void copy_key(const server_account_change *change, const proto_fault *failure)
{
    cr_assert_null(failure);
    memcpy(change->asker.context, change->key, sizeof change->key);
}

static sigs_secrets register_name(const char *name)
{
    sigs_secrets secrets = {0};
    cr_assert(server_accounts_register(&rig_core.accounts, name,
                                       (server_account_asker){copy_key, secrets.key, 0}, &(proto_fault){0}));
    return secrets;
}

static rig_game *join_with(const char *room, sigs_secrets secrets)
{
    rig_secrets = secrets;
    rig_game *game = rig_join(room, "", SIGS_SKIRMISH);
    rig_secrets = (sigs_secrets){0};
    return game;
}

static const char *players(void)
{
    proto_room_info room;
    cr_assert_eq(rooms_describe_listed(&rig_core.rooms, 0, &room, 1), 1);
    return test_format("%s, %s", room.players[0], room.players[1]);
}

Test(accounts, a_key_gives_its_name_also_after_a_crash_and_a_guest_cannot_have_that)
{
    rig_keep_journal();
    sigs_secrets secrets = register_name("Ann");
    register_name("nobleman"); /* What a game is called until it gives a name. */
    server_account held = *server_accounts_named(&rig_core.accounts, "Ann");
    join_with("Zoë’s Yard", secrets);
    rig_join("ZOE\xcc\x88'S  yard", "", SIGS_SKIRMISH);
    cr_expect_str_eq(players(), "Ann, Nobleman (guest)");
    rig_run(5000);
    rig_end_server(RIG_KILL);
    cr_assert_eq(rig_start_server(), 1);
    cr_expect_not_null(server_sessions_next_signed_in(&rig_core.sessions, held.id, NULL));
}

Test(accounts, a_wrong_key_is_told_and_plays_as_a_guest)
{
    sigs_secrets secrets = register_name("Ann");
    secrets.key[0] = secrets.key[0] == '0' ? '1' : '0';
    rig_game *game = join_with("yard", secrets);
    rig_join("yard", "", SIGS_SKIRMISH);
    cr_expect(strstr(game->seat.client.warning, "key is wrong"), "%s", game->seat.client.warning);
    cr_expect_str_eq(players(), "Nobleman, Nobleman (2)");
}

Test(accounts, the_operator_can_require_a_key_and_a_password)
{
    sigs_secrets secrets = register_name("Ann");
    rig_config.accounts.required = true;
    cr_expect_str_eq(join_with("", (sigs_secrets){0})->seat.client.failure,
                     "You need an account to play here. Put the key in tiltyard.ini.");
    snprintf(rig_config.server.password, sizeof rig_config.server.password, "sesame");
    cr_expect(strstr(join_with("", secrets)->seat.client.failure, "Put the password in"));
    snprintf(secrets.password, sizeof secrets.password, "barley");
    cr_expect(strstr(join_with("", secrets)->seat.client.failure, "not this server's password"));
    snprintf(secrets.password, sizeof secrets.password, "sesame");
    cr_expect_eq(join_with("", secrets)->seat.client.state, SIGS_ONLINE);
    cr_expect_eq(server_sessions_count(&rig_core.sessions, SERVER_SIGS_GAME, NULL), 1);
}

Test(accounts, the_ini_takes_a_key_or_its_link_and_never_quotes_one)
{
    const char *key = test_format("%s", register_name("Ann").key);
    sigs_settings settings;
    sigs_complaint complaint;
    for (const char *const *form = ARGS("key = %s", "KEY=\"%s\" ; mine\r\n", "key = http://a/#key=%s",
                                        "key =\u00a0%s\u00a0;\u00a0mine");
         *form; form++) {
        settings = (sigs_settings){0};
        cr_expect(sigs_settings_parse(&settings, (char *)test_format(*form, key), &complaint), "%s",
                  complaint.text);
        cr_expect_str_eq(settings.secrets.key, key);
    }
    for (const char *const *form = ARGS("%s", "key: %s", "key = %s0", "key = %.60s"); *form; form++) {
        cr_expect_not(sigs_settings_parse(&settings, (char *)test_format(*form, key), &complaint));
        cr_expect_null(strstr(complaint.text, test_format("%.8s", key)), "%s", complaint.text);
    }
}
