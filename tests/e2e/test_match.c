/* Whole matches through the real program, over loopback. */
#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/orders.h"
#include "protocol/playback.h"
#include "sim/content/catalog.h"
#include "sim/prices.h"
#include "tests/e2e/remote.h"
#include "tests/support/battles.h"
#include "tests/support/support.h"

static void two_bots_play(const char *const *settings)
{
    test_server server = test_server_start(settings);
    test_process processes[] = {remote_bot(&server, "The Lists \xe2\x9a\x94"),
                                remote_bot(&server, "The Lists \xe2\x9a\x94")};
    test_outcome bots[] = {test_wait(processes[0]), test_wait(processes[1])};
    cr_expect_null(strstr(test_server_stop(&server), "too_fast"));

    const json_t *replay = remote_only_replay(&server);
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(bots[i].status, 0, "%s", bots[i].err);
        cr_expect_str_eq(json_text(bots[i].json, "hash"), json_text(replay, "hash"));
        cr_expect_str_eq(json_text(bots[i].json, "winner"), json_text(replay, "winner"));
        cr_expect_eq(json_number(bots[i].json, "tick"), json_number(replay, "tick"));
    }
    cr_expect_eq(json_is_true(json_object_get(bots[0].json, "won")) +
                     json_is_true(json_object_get(bots[1].json, "won")),
                 1);
    cr_expect_gt(json_array_size(json_object_get(replay, "orders")), 2);
}

Test(match, two_bots_play_to_a_result_that_verifies)
{
    two_bots_play(ARGS("match.ticks_per_second=10000", "log.level=debug"));
}

Test(match, two_bots_finish_across_a_river_with_no_time_limit)
{
    two_bots_play(
        ARGS("match.ticks_per_second=10000", "log.level=debug", "match.rules=gog", "match.map=two-bridges"));
}

Test(match, two_bots_play_a_siege)
{
    sim_catalog catalog;
    cr_assert(sim_catalog_open(&catalog));
    two_bots_play(ARGS("match.ticks_per_second=10000", "log.level=debug",
                       test_format("match.map=%s", sim_catalog_pick(&catalog, SIM_SET_SIEGE, 1)->name)));
    sim_catalog_close(&catalog);
}

/* Changes the setup, and gives it once the bot, which attacks from the second seat, has agreed to it. */
static proto_setup_state agreed_after(proto_client *client, const proto_msg *change, proto_int revision)
{
    proto_client_send(client, change);
    for (;;) {
        const proto_setup_state *setup = &remote_await(client, PROTO_SETUP_STATE)->setup_state;
        if (setup->revision > revision && setup->ready[1])
            return *setup;
    }
}

static void expect_bought_army(const proto_setup_state *setup)
{
    proto_int cost = 0;
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++) {
        cr_expect_gt(setup->attacker_army[type], 0);
        cost += setup->attacker_army[type] * setup->prices[type];
    }
    cr_expect(cost <= setup->attacker_budget && cost > setup->attacker_budget - setup->prices[SIM_PEASANT]);
    cr_expect_arr_neq(setup->attacker_army, setup->defender_army, sizeof setup->attacker_army);
}

Test(match, the_bot_buys_an_army_when_custom_armies_are_on)
{
    test_server server = test_server_start(ARGS("match.ticks_per_second=10000"));
    proto_client *client = remote_join(&server, "r", false, NULL);
    test_process bot = remote_bot(&server, "r");
    proto_setup_state setup = agreed_after(client, MSG(PROTO_SETUP_ENTER), 0);
    cr_expect_arr_eq(setup.attacker_army, setup.defender_army, sizeof setup.attacker_army);

    const proto_msg *changes[] = {
        MSG(PROTO_CUSTOM_ARMIES, .custom_armies = {true}),
        MSG(PROTO_CHOOSE_RULES, .choice = {.rules = PROTO_UNCHANGED, .prices = SIM_PRICES_BALANCED}),
        MSG(PROTO_TIERS, .tiers = {{0, 0}}),
    };
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        setup = agreed_after(client, changes[i], setup.revision);
        expect_bought_army(&setup);
    }
    proto_setup_state later =
        agreed_after(client, MSG(PROTO_SHIELD_REQUEST, .shield_request = {.shield = 5}), setup.revision);
    cr_expect_eq(later.revision, setup.revision + 1, "it bought again, though its means were the same");

    proto_client_send(client, MSG(PROTO_READY));
    remote_await(client, PROTO_TAKE_FIELD);
    proto_client_send(client, MSG(PROTO_RETREAT));
    const proto_result *result = &remote_await(client, PROTO_RESULT)->result;
    cr_expect_arr_eq(result->attacker.entered, setup.attacker_army, sizeof setup.attacker_army);
    cr_expect_eq(test_wait(bot).status, 0);
    proto_client_close(client);
    test_server_stop(&server);
}

/* The 34 orders of the recorded skirmish (s-ayers/lotr2-dplay), all the attacker's. Bit n - 1 is figure n. */
enum { FOOT = 0x1fff, BOWS_AND_PEASANTS = 0xfffe000, LEFT = 0x1c3b, RIGHT = 0x3c4, SURVIVORS = 0xdfde000 };
static const struct {
    int due, figures, x, y, target;
} recorded_orders[] = {
    {2060, BOWS_AND_PEASANTS, 18, 70, 0},
    {2500, BOWS_AND_PEASANTS, 47, 34, 0},
    {2770, BOWS_AND_PEASANTS, 50, 35, 0},
    {3340, FOOT, 39, 24, 0},
    {3620, FOOT, 43, 31, 0},
    {5650, BOWS_AND_PEASANTS, 38, 18, 0},
    {6600, LEFT, 65, 16, 0},
    {7320, RIGHT, 65, 17, 0},
    {9040, FOOT, 38, 4, 45},
    {9160, FOOT, 36, 4, 43},
    {9640, FOOT, 60, 2, 40},
    {9670, FOOT, 60, 2, 40},
    {9870, FOOT, 61, 2, 41},
    {9920, FOOT, 61, 1, 0},
    {10000, FOOT, 61, 1, 0},
    {10070, FOOT, 60, 1, 0},
    {10110, FOOT, 59, 1, 0},
    {10140, FOOT, 59, 1, 0},
    {10190, FOOT, 60, 1, 0},
    {10250, FOOT, 60, 1, 0},
    {10290, FOOT, 60, 1, 0},
    {10330, FOOT, 60, 1, 0},
    {10470, FOOT, 60, 1, 0},
    {10660, FOOT, 60, 1, 0},
    {10800, FOOT, 59, 1, 0},
    {10890, FOOT, 60, 2, 40},
    {12170, FOOT, 47, 4, 56},
    {12870, FOOT, 45, 4, 52},
    {13350, SURVIVORS, 50, 18, 0},
    {14770, SURVIVORS, 51, 5, 35},
    {15110, SURVIVORS, 51, 8, 29},
    {15430, SURVIVORS, 53, 7, 30},
    {15750, SURVIVORS, 51, 8, 29},
    {16410, SURVIVORS, 44, 3, 49},
};
_Static_assert(sizeof recorded_orders / sizeof *recorded_orders == 34, "the recording has 34 orders");

/* The recording's armies on open ground, at the anchors that fit its checksums. */
static void write_recorded_map(void)
{
    static const sim_point anchors[SIM_SIDE_COUNT][6] = {
        {{60, 70}, {60, 72}, {60, 74}, {60, 76}, {27, 70}, {21, 71}},
        {{51, 8}, {18, 12}, {51, 5}, {59, 2}, {37, 5}, {44, 5}}};
    static char text[SIM_MAPFILE_WRITTEN_MAX];
    sim_mapfile file = {.name = "recorded", .armies = {RECORDED_ARMY, RECORDED_ARMY}};
    sim_map_blank(&file.map);
    for (int side = 0; side < SIM_SIDE_COUNT; side++)
        memcpy(file.map.sides[side].anchors, anchors[side], sizeof anchors[side]);
    sim_mapfile_write(&file, text);
    test_write("Recorded.MAP", text);
}

Test(match, the_recorded_orders_give_the_same_hash_hosted_and_offline)
{
    enum { LAST_TICK = 16660 };
    write_recorded_map();
    test_server server = test_server_start(ARGS("match.ticks_per_second=10000", "match.countdown_ticks=20000",
                                                "match.rules=gog", "match.map=recorded",
                                                test_format("server.maps_dir=%s", test_path(""))));
    proto_client *defender = remote_join(&server, "r", false, NULL);
    proto_client *attacker = remote_join(&server, "r", false, NULL);
    proto_client_send(defender, MSG(PROTO_READY));
    proto_client_send(attacker, MSG(PROTO_READY));
    remote_await(attacker, PROTO_TAKE_FIELD);

    const char *orders = "";
    for (int i = 0; i < 34; i++) {
        proto_order order = {.due = recorded_orders[i].due,
                             .slot = 2,
                             .serial = i + 1,
                             .x = recorded_orders[i].x,
                             .y = recorded_orders[i].y,
                             .target = recorded_orders[i].target};
        const char *figures = "";
        for (int figure = 1; figure <= 28; figure++) {
            if (recorded_orders[i].figures >> (figure - 1) & 1) {
                sim_select(&order.figures, figure);
                figures = test_format("%s,%d", figures, figure);
            }
        }
        proto_client_send(attacker, MSG(PROTO_ORDER, .order = order));
        orders =
            test_format("%s{\"tick\":%d,\"side\":\"attacker\",\"order\":\"move\",\"figures\":[%s],\"to\":[%d,"
                        "%d],\"target\":%d},",
                        orders, (int)order.due, figures + 1, (int)order.x, (int)order.y, (int)order.target);
    }
    /* On open ground and with stand-in anchors some defenders outlive the orders, so the attacker then
     * retreats. */
    proto_client_send(attacker, MSG(PROTO_RETREAT, .scheduled = {.due = LAST_TICK}));
    proto_result hosted = remote_await(attacker, PROTO_RESULT)->result;
    proto_client_close(attacker);
    proto_client_close(defender);
    test_server_stop(&server);
    cr_expect_eq(json_array_size(json_object_get(remote_only_replay(&server), "orders")), 35);

    test_outcome offline = test_run(ARGS(
        "sim",
        test_write("recorded.json",
                   test_format("{\"attacker\":{\"army\":[250,75,75,75,125,200,0],\"slot\":2,\"anchors\":[[60,"
                               "70],[60,72],[60,74],[60,76],[27,70],[21,71]]},"
                               "\"defender\":{\"army\":[250,75,75,75,125,200,0],\"anchors\":[[51,8],[18,12],["
                               "51,5],[59,2],[37,5],[44,5]]},"
                               "\"orders\":[%s{\"tick\":%d,\"side\":\"attacker\",\"order\":\"retreat\"}]}",
                               orders, LAST_TICK))));
    cr_assert_eq(offline.status, 0, "%s", offline.err);
    cr_expect_str_eq(hosted.hash, json_text(offline.json, "hash"));
    cr_expect(hosted.tick == LAST_TICK && json_array_size(json_object_get(offline.json, "deaths")) > 10);
    const json_t *sum = json_array_get(json_object_get(offline.json, "sums"), 18);
    cr_expect(json_equal(sum, test_keep(json_pack("[i, i, i]", 2470, 177, 0))), "the real game's sum");
}

typedef struct {
    sim_view *views;
    size_t count;
} history;

static void follow(proto_client *client, history *seen, size_t updates)
{
    for (size_t i = 0; i < updates; i++) {
        remote_await(client, i ? PROTO_DELTA : PROTO_SNAPSHOT);
        seen->views[seen->count++] = *proto_client_view(client);
    }
}

Test(match, views_match_the_replay_after_a_resume_and_a_late_join)
{
    static proto_playback playback;
    static sim_view views[30];
    static sim_view actual;
    history seen = {views, 0};
    test_server server = test_server_start(ARGS("match.ticks_per_second=1000"));
    proto_entered seat;
    proto_client *first = remote_join(&server, "r", false, &seat);
    proto_client *second = remote_join(&server, "r", false, NULL);
    proto_client_send(first, MSG(PROTO_READY));
    proto_client_send(second, MSG(PROTO_READY));
    follow(first, &seen, 5);
    proto_client_send(first, MSG(PROTO_CHARGE));
    proto_client_close(first);
    test_server_await_log(&server, "player_dropped", 1);

    first = remote_connect(&server, "Tester");
    proto_msg resume = {.id = PROTO_RESUME};
    memcpy(resume.entry.token, seat.token, sizeof seat.token);
    proto_client_send(first, &resume);
    follow(first, &seen, 15);
    proto_client *spectator = remote_join(&server, "r", true, NULL);
    follow(spectator, &seen, 10);
    kill(server.process.pid, SIGTERM);
    cr_expect_str_eq(remote_await(spectator, PROTO_ERROR)->error.code, "shutting_down");
    cr_expect_eq(test_wait(server.process).status, 0);

    size_t size;
    proto_fault fault;
    const char *name = json_text(remote_only_replay(&server), "replay");
    char *bytes = test_keep(test_read_file(test_format("%s/replays/%s.tyr", server.data_dir, name), &size));
    proto_replay *replay = test_keep(proto_replay_read((uint8_t *)bytes, size, &fault));
    cr_expect_eq(replay->result.ending, SIM_UNFINISHED);
    proto_playback_start(&playback, replay);
    for (size_t i = 0; i < seen.count; i++) {
        while (playback.battle.tick < views[i].tick && proto_playback_step(&playback))
            continue;
        sim_view_capture(&actual, &playback.battle);
        cr_expect(sim_view_equal(&actual, &views[i]), "update %zu, tick %u", i, views[i].tick);
    }
    proto_client_close(first);
    proto_client_close(second);
    proto_client_close(spectator);
}

Test(match, a_replay_that_cannot_be_written_is_kept_and_tried_again)
{
    test_server server = test_server_start(ARGS("match.ticks_per_second=10000"));
    const char *folder = test_format("%s/replays", server.data_dir);
    cr_assert(rmdir(folder) == 0 && symlink("/dev/null", folder) == 0);
    test_process other = remote_bot(&server, "r");
    cr_expect(test_wait(remote_bot(&server, "r")).status == 0 && test_wait(other).status == 0);
    test_server_await_log(&server, "replay_not_saved_yet", 1);
    unlink(folder);
    kill(server.process.pid, SIGINT);
    cr_expect_eq(test_wait(server.process).status, 0);
    cr_expect_str_eq(json_text(remote_only_replay(&server), "room"), "r");
}
