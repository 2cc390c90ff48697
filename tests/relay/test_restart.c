/* Tables on links while the real server is killed and started again; and the last release's kit and bridge.
 */
#include <criterion/criterion.h>
#include <dlfcn.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/relay/kit.h"
#include "tests/relay/wired_game.h"
#include "tests/support/ports.h"
#include "tests/support/support.h"
#include "tests/support/talker.h"

typedef struct {
    const kit_ops *ops;
    kit *kit;
    test_talker *talker; /* With none, `game` plays. */
    fake_game game;
    bool seated;
    int departures;
} player;

static player players[TALKERS_MAX];
static test_talker talkers[TALKERS_MAX];
static int player_count;
static test_server server;
static uint16_t port;

static pid_t bridges[2];
static int bridge_count;

static void close_all(void)
{
    for (int i = 0; i < player_count; i++)
        players[i].ops->close(players[i].kit);
    for (int i = 0; i < bridge_count; i++) {
        kill(bridges[i], SIGKILL);
        waitpid(bridges[i], NULL, 0);
    }
    wired_quit_all();
}

TestSuite(restart, .fini = close_all);
TestSuite(released, .fini = close_all);

static void start_server(void)
{
    if (!port)
        port = test_reserve_port();
    server = test_server_start(
        ARGS(test_format("server.data_dir=%s", test_path("kept")), test_format("sigs.port=%d", port)));
}

static void send_frame(void *context, int to, const uint8_t *frame, size_t size)
{
    const player *p = context;
    if (!p->ops->send(p->kit, to, frame, size))
        cr_assert_fail("it cannot send: %s", p->ops->failure(p->kit));
}

static void send_to_opponent(void *context, bool addressed, const uint8_t *frame, size_t size)
{
    send_frame(context, addressed ? ((player *)context)->game.creator : KIT_NOBODY, frame, size);
}

static void sit_down(player *p, int number)
{
    p->seated = true;
    if (p->talker) {
        *p->talker = (test_talker){p, send_frame, .number = number};
        talker_sit_down(p->talker);
        return;
    }
    p->game.id = (uint32_t)number + 1;
    p->game.creator = number == 0;
    fake_game_start(&p->game, 5);
}

static void run_player(player *p)
{
    int number = p->ops->run(p->kit);
    if (number != KIT_NOBODY && !p->seated)
        sit_down(p, number);
    uint8_t frame[KIT_FRAME_MAX];
    size_t size;
    for (int from; (from = p->ops->receive(p->kit, frame, &size)) != KIT_NOBODY;) {
        if (size == 0)
            p->departures++;
        else if (p->talker)
            talker_hear(p->talker, from, frame, size);
        else
            fake_game_receive(&p->game, (uint32_t)from + 1, frame, size);
    }
}

/* Returns false, to stand first in a condition. */
static bool run_players(void)
{
    for (int i = 0; i < player_count; i++)
        run_player(&players[i]);
    return false;
}

#define UNTIL(condition) WIRED_UNTIL(run_players() || (condition))

static player *add_player(const kit_ops *ops, bool campaign, bool talks)
{
    player *p = &players[player_count];
    *p = (player){.ops = ops,
                  .kit = ops->open(port, "far", campaign),
                  .talker = talks ? &talkers[player_count] : NULL,
                  .game = {.context = p, .send = send_to_opponent, .name = "Sierra", .last_tick = 1000}};
    player_count++;
    UNTIL(ops->is_online(p->kit) || *ops->failure(p->kit));
    return p;
}

static void seat_talkers(const kit_ops *const *kits, int count, bool campaign)
{
    for (int i = 0; i < count; i++) {
        add_player(kits[i], campaign, true);
        UNTIL(i == 0 || talkers[i].slot);
    }
    if (campaign)
        talker_start_campaign(&talkers[0]);
}

static bool are_all_online(void)
{
    for (int i = 0; i < player_count; i++) {
        if (*players[i].ops->failure(players[i].kit))
            cr_assert_fail("%s", players[i].ops->failure(players[i].kit));
        if (!players[i].ops->is_online(players[i].kit))
            return false;
    }
    return true;
}

static void talk(uint64_t *random, int frames)
{
    for (int i = 0; i < frames; i++) {
        int who = (int)test_random_in(random, 0, player_count - 1);
        int whom = (int)test_random_in(random, 0, 4 * player_count);
        if (whom < player_count && whom != who)
            talker_whisper(&talkers[who], whom);
        else
            talker_say(&talkers[who]);
        run_player(&players[who]);
        if (i % 4 == 0)
            usleep(100);
    }
}

static bool has_ended(void)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)server.process.pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* The players run meanwhile, since a server that stops waits a second for them to hang up. Gives its log. */
static const char *end_server(int signal, uint64_t *random)
{
    kill(server.process.pid, signal);
    if (random)
        talk(random, 20);
    UNTIL(has_ended());
    test_outcome outcome = test_wait(server.process);
    cr_assert_eq(outcome.status, signal == SIGKILL ? 128 + SIGKILL : 0, "%s", outcome.err);
    cr_assert(!strstr(outcome.err, " error ") && !strstr(outcome.err, "relay_frame_dropped"), "%s",
              outcome.err);
    return outcome.err;
}

static const char *restart(int signal, uint64_t *random)
{
    const char *log = end_server(signal, random);
    run_players();
    start_server();
    for (int i = 0; i < player_count; i++)
        players[i].ops->hurry(players[i].kit);
    return log;
}

/* Until a stop has written the table, a crash could come before its first write. */
static void survive_crashes(int crashes, uint64_t random)
{
    talk(&random, 100);
    restart(SIGTERM, &random);
    for (int crash = 0; crash < crashes; crash++) {
        if (test_random_in(&random, 0, 4) > 0)
            UNTIL(are_all_online());
        talk(&random, (int)test_random_in(&random, 0, 400));
        restart(SIGKILL, &random);
    }
    UNTIL(are_all_online() && talkers_agree(talkers, player_count));
    for (int i = 0; i < player_count; i++)
        cr_assert(players[i].departures == 0 && talkers[i].lines[i] > 20);
    end_server(SIGTERM, NULL);
}

Test(restart, five_games_get_exactly_what_the_others_sent_through_twenty_kills)
{
    const kit_ops *now = &kit_of_this_build;
    start_server();
    seat_talkers((const kit_ops *[]){now, now, now, now, now}, TALKERS_MAX, true);
    survive_crashes(20, 14);
}

Test(restart, a_drain_leaves_no_idle_table_for_the_next_start)
{
    start_server();
    seat_talkers((const kit_ops *[]){&kit_of_this_build, &kit_of_this_build}, 2, false);
    cr_assert_not(strstr(end_server(SIGUSR1, NULL), "sigs_suspended"));
    start_server();
    cr_assert_not(strstr(end_server(SIGTERM, NULL), "sigs_restored"));
}

/* Skirmishes. */

static bool draw(fake_game *game)
{
    while (fake_game_draw(game))
        if (game->tick > 100 * game->serials[game->slot] && game->tick < game->last_tick - 200)
            fake_game_order(game, game->slot, 7);
    return game->page == FAKE_GAME_RATING && game->stamps[1] == game->stamps[2];
}

static void take_shield(fake_game *game, int shield)
{
    if (game->creator)
        return;
    UNTIL(game->page == FAKE_GAME_SHIELDS);
    fake_game_pick_shield(game, shield);
    UNTIL(game->page != FAKE_GAME_SHIELDS);
}

/* A creator, if there is one, is `a`. The server is stopped on the setup page, and killed in the battle. */
static void play_across_restarts(fake_game *a, fake_game *b)
{
    UNTIL(a->id && b->id);
    take_shield(a, 1);
    take_shield(b, 2);
    if (a->creator)
        fake_game_choose_skirmish(a);
    UNTIL(a->opponent_present && b->opponent_present &&
          a->received[PROTO_ARMY] + b->received[PROTO_ARMY] > 0);
    cr_assert(strstr(restart(SIGTERM, NULL), "sigs_suspended"));
    fake_game_press_go(b);
    fake_game_press_go(a);
    UNTIL(a->page == FAKE_GAME_BATTLE && b->page == FAKE_GAME_BATTLE);
    fake_game_pause(a, false);
    UNTIL(draw(a) + draw(b) == 2 || a->tick > 500);
    restart(SIGKILL, NULL);
    UNTIL(draw(a) + draw(b) == 2);
    cr_assert(a->state == b->state && a->orders_run == 16 && b->orders_run == 16);
    cr_assert(a->sums_agreed > 0 && a->sums_failed + a->sums_missing + b->sums_failed + b->sums_missing == 0);
    end_server(SIGTERM, NULL);
}

static fake_game *skirmisher(const kit_ops *ops)
{
    return &add_player(ops, false, false)->game;
}

Test(restart, a_skirmish_is_played_to_its_end)
{
    start_server();
    fake_game *creator = skirmisher(&kit_of_this_build);
    play_across_restarts(creator, skirmisher(&kit_of_this_build));
}

/* The last release. */

static void *released_symbol(const char *name)
{
    if (access(TEST_RELEASED_KIT, R_OK) != 0)
        test_skip("this checkout lacks the history that holds the last release (allowed in CI)");
    void *module = dlopen(TEST_RELEASED_KIT, RTLD_NOW);
    cr_assert_not_null(module, "%s", dlerror());
    return dlsym(module, name);
}

static const kit_ops *released_kit(void)
{
    return released_symbol("kit_of_this_build");
}

/* In the shape that wired_guest() takes. */
static test_server released_bridge(const char *dial)
{
    void (*run)(uint16_t, const char *, int) = released_symbol("kit_run_bridge");
    int ready[2];
    cr_assert_eq(pipe(ready), 0);
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        run(port, dial, ready[1]);
        _exit(1);
    }
    bridges[bridge_count++] = pid;
    close(ready[1]);
    uint16_t search;
    cr_assert_eq(read(ready[0], &search, sizeof search), sizeof search);
    close(ready[0]);
    return (test_server){.ports = test_keep(json_pack("{s:i}", "directplay_search", search))};
}

Test(released, its_kit_is_the_creator_of_a_guest_behind_its_bridge)
{
    const kit_ops *old = released_kit();
    start_server();
    test_server bridge = released_bridge(NULL);
    fake_game *creator = skirmisher(old);
    play_across_restarts(creator, &wired_guest(&bridge, "Red")->game);
}

Test(released, the_server_poses_as_the_creator_of_two_guests_behind_its_bridge)
{
    released_kit();
    start_server();
    test_server bridge = released_bridge(NULL);
    fake_game *first = &wired_guest(&bridge, "Red")->game;
    UNTIL(first->welcomes);
    play_across_restarts(first, &wired_guest(&bridge, "Blue")->game);
}

Test(released, its_kit_is_the_creator_of_the_new_kit)
{
    const kit_ops *old = released_kit();
    start_server();
    fake_game *creator = skirmisher(old);
    play_across_restarts(creator, skirmisher(&kit_of_this_build));
}

Test(released, its_bridge_carries_a_host_to_the_new_kit)
{
    released_kit();
    start_server();
    wired_game *host = wired_host("Host", (dplay_address){.ip = INADDR_LOOPBACK + 100});
    released_bridge(dplay_show_address(host->address).text);
    UNTIL(host->peer);
    test_server_await_log(&server, "sigs_connected", 2);
    play_across_restarts(&host->game, skirmisher(&kit_of_this_build));
}

Test(released, its_kit_loses_no_frame_to_kills)
{
    const kit_ops *old = released_kit();
    start_server();
    seat_talkers((const kit_ops *[]){&kit_of_this_build, old}, 2, true);
    survive_crashes(4, 71);
}

Test(released, its_kit_is_told_to_fetch_the_new_one_for_a_larger_table)
{
    const kit_ops *old = released_kit();
    start_server();
    for (int i = 0; i < 2; i++)
        add_player(&kit_of_this_build, true, true);
    UNTIL(talkers[1].slot);
    const player *third = add_player(old, true, true);
    UNTIL(*old->failure(third->kit));
    cr_assert(strstr(old->failure(third->kit), "kit") && talkers[0].guests == 1 && players[0].departures == 0,
              "%s", old->failure(third->kit));
    end_server(SIGTERM, NULL);
}
