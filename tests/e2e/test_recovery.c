/* The real server, killed, restarted, and on a disk that fails. */
#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/journal.h"
#include "server/os/files.h"
#include "tests/e2e/remote.h"
#include "tests/support/disk.h"
#include "tests/support/ports.h"
#include "tests/support/support.h"

enum { RATE = 500 };

typedef struct {
    test_server server;
    proto_client *clients[PROTO_SEATS];
    proto_entered seats[PROTO_SEATS];
} match;

static const char *journal_path(const char *data_dir)
{
    return test_format("%s/journal/1.tyj", data_dir);
}

static test_server start_in(const char *data_dir, int rate)
{
    test_server server =
        test_server_start(ARGS(test_format("server.data_dir=%s", data_dir), "match.countdown_ticks=0",
                               test_format("match.ticks_per_second=%d", rate)));
    server.data_dir = data_dir;
    return server;
}

static uint32_t tick_of(const match *m)
{
    return proto_client_view(m->clients[0])->tick;
}

static void play_until(match *m, uint32_t tick)
{
    while (tick_of(m) < tick)
        for (int i = 0; i < PROTO_SEATS; i++)
            remote_await(m->clients[i], PROTO_DELTA);
}

static match begin(void)
{
    match m = {.server = start_in(test_path("data-kept"), RATE)};
    for (int i = 0; i < PROTO_SEATS; i++)
        m.clients[i] = test_keep(remote_join(&m.server, "r", false, &m.seats[i]));
    for (int i = 0; i < PROTO_SEATS; i++)
        proto_client_send(m.clients[i], MSG(PROTO_READY));
    for (int i = 0; i < PROTO_SEATS; i++)
        remote_await(m.clients[i], PROTO_SNAPSHOT);
    return m;
}

static void kill_server(const match *m)
{
    kill(m->server.process.pid, SIGKILL);
    cr_assert_eq(test_wait(m->server.process).status, 128 + SIGKILL);
}

/* The old clients are left as they are, since saying goodbye to a dead server takes time. */
static void restart_and_resume(match *m, int rate)
{
    m->server = start_in(m->server.data_dir, rate);
    for (int i = 0; i < PROTO_SEATS; i++) {
        m->clients[i] = test_keep(remote_connect(&m->server, "Tester"));
        proto_msg resume = {.id = PROTO_RESUME};
        memcpy(resume.entry.token, m->seats[i].token, sizeof m->seats[i].token);
        proto_client_send(m->clients[i], &resume);
        cr_assert_eq(remote_await(m->clients[i], PROTO_ENTERED)->entered.slot, i + 1);
        remote_await(m->clients[i], PROTO_SNAPSHOT);
    }
}

static void crash_and_resume(match *m)
{
    uint32_t seen = tick_of(m);
    kill_server(m);
    restart_and_resume(m, RATE);
    cr_assert_geq(tick_of(m) + RATE, seen, "it went back from tick %u to %u", seen, tick_of(m));
}

static const json_t *finish(match *m)
{
    proto_client_send(m->clients[1], MSG(PROTO_RETREAT));
    const char *hash = test_format("%s", remote_await(m->clients[0], PROTO_RESULT)->result.hash);
    test_server_stop(&m->server);
    const json_t *shown = remote_only_replay(&m->server);
    cr_expect_str_eq(json_text(shown, "hash"), hash);
    cr_expect_str_eq(json_text(shown, "winner"), "defender");
    return shown;
}

static void order_somewhere(const match *m, uint64_t *random)
{
    proto_msg order = {.id = PROTO_ORDER};
    proto_record_clear(proto_type_of(PROTO_ORDER)->record, &order.order);
    order.order.x = test_random_in(random, 20, 60);
    order.order.y = test_random_in(random, 20, 60);
    sim_select(&order.order.figures, (int)test_random_in(random, 1, 8));
    proto_client_send(m->clients[1], &order);
}

Test(recovery, twenty_kills_at_random_moments)
{
    uint64_t random = 8;
    match m = begin();
    for (int kills = 0; kills < 20; kills++) {
        if (kills == 5)
            proto_client_send(m.clients[0], MSG(PROTO_CHARGE));
        for (int64_t orders = test_random_in(&random, 1, 4); orders > 0; orders--) {
            order_somewhere(&m, &random);
            play_until(&m, tick_of(&m) + (uint32_t)test_random_in(&random, 1, RATE / 4));
        }
        usleep((useconds_t)test_random_in(&random, 0, 50000));
        crash_and_resume(&m);
    }
    cr_expect_gt(tick_of(&m), RATE, "the kills must not have undone all progress");
    cr_expect_gt(json_array_size(json_object_get(finish(&m), "orders")), 10);
}

Test(recovery, two_bots_finish_their_battle_across_an_upgrade)
{
    const char *rate = "match.ticks_per_second=1000";
    const char *port = test_format("enet.port=%d", test_reserve_port());
    test_server old = test_server_start(ARGS(rate, "match.countdown_ticks=0", port));
    test_process bots[] = {remote_bot(&old, "r"), remote_bot(&old, "r")};
    test_server_await_log(&old, "battle_started", 1);
    cr_expect(strstr(test_server_stop(&old), "battle_suspended"));
    cr_expect_str_eq(json_text(remote_only_replay(&old), "ending"), "unfinished");

    test_server new = test_server_start(
        ARGS("match.ticks_per_second=10000", test_format("server.data_dir=%s", old.data_dir), port));
    test_outcome first = test_wait(bots[0]);
    cr_assert(first.status == 0 && test_wait(bots[1]).status == 0, "%s", first.err);
    test_server_stop(&new);
    cr_expect_str_eq(json_text(remote_only_replay(&old), "hash"), json_text(first.json, "hash"));

    test_server next = start_in(old.data_dir, RATE);
    cr_expect(!strstr(test_server_stop(&next), "room_recovered"), "a finished battle is forgotten");
}

static void await_journalled(const match *m, uint32_t tick)
{
    static proto_journal_contents contents;
    for (int waited = 0;; waited++) {
        proto_buffer bytes = {0};
        proto_journal found = {0};
        bool opened = os_read_file(journal_path(m->server.data_dir), SIZE_MAX, &bytes) == 0 &&
                      proto_journal_read(bytes.bytes, bytes.size, &found, &(proto_fault){0}) &&
                      found.latest && proto_journal_open(found.latest, &contents, &(proto_fault){0});
        if (opened)
            proto_replay_free(contents.replay);
        proto_journal_free(&found);
        proto_buffer_free(&bytes);
        if (opened && contents.progress.tick >= tick)
            return;
        cr_assert_lt(waited, 600, "the journal does not reach tick %u", tick);
        for (int i = 0; i < PROTO_SEATS; i++)
            remote_await(m->clients[i], PROTO_DELTA);
    }
}

static void play_through(test_disk_state fault, const char *logged)
{
    test_disk_set(TEST_DISK_WELL);
    match m = begin();
    test_disk_set(fault);
    play_until(&m, tick_of(&m) + 3 * RATE / 2);
    test_server_await_log(&m.server, logged, 1);
    test_disk_set(TEST_DISK_WELL);
    uint32_t reached = tick_of(&m);
    await_journalled(&m, reached);
    cr_expect(!strstr(test_keep(test_read_file(m.server.process.err_path, NULL)), "room_fell_behind"));
    crash_and_resume(&m);
    cr_expect_geq(tick_of(&m), reached);
    finish(&m);
}

Test(recovery, a_full_disk_stops_no_battle_and_the_journal_catches_up)
{
    play_through(TEST_DISK_FULL, "No space left on device");
}

Test(recovery, nor_does_a_read_only_disk)
{
    play_through(TEST_DISK_READ_ONLY, "Read-only file system");
}

Test(recovery, nor_does_a_slow_disk)
{
    play_through(TEST_DISK_SLOW, "journal_slow");
}

Test(recovery, a_battle_is_recovered_from_a_disk_that_has_turned_read_only)
{
    test_disk_set(TEST_DISK_WELL);
    match m = begin();
    await_journalled(&m, 1);
    test_disk_set(TEST_DISK_READ_ONLY);
    crash_and_resume(&m);
    test_server_await_log(&m.server, "disk_read_only", 1);
    play_until(&m, tick_of(&m) + 1);
    test_disk_set(TEST_DISK_WELL);
    await_journalled(&m, tick_of(&m));
    finish(&m);
}

Test(recovery, a_journal_that_is_deleted_is_written_again)
{
    match m = begin();
    await_journalled(&m, 1);
    cr_assert_eq(rename(test_format("%s/journal", m.server.data_dir), test_path("away")), 0);
    cr_assert_eq(unlink(test_path("away/1.tyj")), 0);
    await_journalled(&m, tick_of(&m));
    crash_and_resume(&m);
    finish(&m);
}

Test(recovery, a_torn_journal_is_copied_and_recovered_as_far_as_it_goes)
{
    match m = begin();
    await_journalled(&m, RATE / 2);
    kill_server(&m);
    struct stat file;
    const char *path = journal_path(m.server.data_dir);
    cr_assert(stat(path, &file) == 0 && truncate(path, file.st_size - 5) == 0);
    cr_expect_eq(file.st_mode & 0777, 0600);
    restart_and_resume(&m, RATE);
    test_server_await_log(&m.server, "journal_torn", 1);
    test_server_await_log(&m.server, "journal_copied", 1);
    await_journalled(&m, tick_of(&m) + RATE / 2);
    crash_and_resume(&m);
    finish(&m);
}

Test(recovery, a_later_versions_journal_is_refused_by_name_and_left_alone)
{
    static const char later[] = "TYJL\x02\x01 and whatever follows";
    const char *data_dir = test_path("data-kept");
    cr_assert_eq(os_make_folder(test_format("%s/journal", data_dir)), 0);
    test_write("data-kept/journal/1.tyj", later);
    match m = begin();
    test_server_await_log(&m.server, "1.tyj cause=\"it is of format version 258", 1);
    play_until(&m, RATE);
    crash_and_resume(&m);
    finish(&m);
    cr_expect_str_eq(test_keep(test_read_file(journal_path(data_dir), NULL)), later);
}

Test(recovery, two_servers_in_one_folder_each_keep_their_own_battles)
{
    test_server first = start_in(test_path("data-kept"), RATE);
    match m = begin();
    play_until(&m, RATE);
    test_server third = start_in(m.server.data_dir, RATE);
    cr_expect(!strstr(test_server_stop(&third), "room_recovered"));
    test_server_stop(&first);
    crash_and_resume(&m);
    finish(&m);
}

Test(recovery, a_successor_waits_for_a_server_that_is_slow_to_stop)
{
    test_disk_set(TEST_DISK_WELL);
    match m = begin();
    await_journalled(&m, 1);
    test_disk_set(TEST_DISK_SLOW);
    test_process old = m.server.process;
    kill(old.pid, SIGTERM);
    test_server_await_log(&m.server, "battle_suspended", 1);
    if (fork() == 0) {
        sleep(2);
        _exit(unlink(test_path("disk")));
    }
    restart_and_resume(&m, RATE);
    cr_expect_eq(test_wait(old).status, 0);
    finish(&m);
}

Test(recovery, a_held_battle_outlives_the_loss_of_its_journal)
{
    match m = begin();
    proto_client_send(m.clients[0], MSG(PROTO_PAUSE, .pause.paused = true));
    while (remote_await(m.clients[0], PROTO_ROOM_STATE)->room_state.hold != PROTO_HOLD_PAUSE)
        continue;
    test_server_stop(&m.server);
    m.server = start_in(m.server.data_dir, RATE);
    cr_assert_eq(unlink(journal_path(m.server.data_dir)), 0);
    test_server_await_log(&m.server, "journal_begun_again", 1);
    unlink(journal_path(m.server.data_dir));
    test_server_stop(&m.server);
    restart_and_resume(&m, RATE);
    finish(&m);
}

Test(recovery, a_battle_that_does_not_match_its_hashes_is_named_and_kept_as_a_replay)
{
    match m = begin();
    await_journalled(&m, PROTO_REPLAY_CHECK_PERIOD);
    kill_server(&m);
    const char *path = journal_path(m.server.data_dir);
    proto_buffer bytes = {0};
    proto_journal found;
    cr_assert(os_read_file(path, SIZE_MAX, &bytes) == 0 &&
              proto_journal_read(bytes.bytes, bytes.size, &found, &(proto_fault){0}));
    char *hash = memmem(found.latest->log.bytes, found.latest->log.size, "\xa4hash\xb0", 6);
    cr_assert_not_null(hash);
    memset(hash + 6, 'f', PROTO_HASH_LENGTH);
    bytes.size = 0;
    proto_journal_write(&found, &bytes);
    proto_journal_free(&found);
    cr_assert_eq(os_write_file(path, test_keep(bytes.bytes), bytes.size), 0);

    m.server = start_in(m.server.data_dir, RATE);
    const char *log = test_server_stop(&m.server);
    cr_expect(strstr(log, "room_not_recovered room=r cause=\"at tick 1000") &&
                  strstr(log, "journal_copied") && strstr(log, "replay_saved"),
              "%s", log);
}

Test(recovery, a_drain_waits_for_a_replay_that_the_disk_has_refused)
{
    test_disk_set(TEST_DISK_WELL);
    match m = begin();
    test_disk_set(TEST_DISK_FULL);
    kill(m.server.process.pid, SIGUSR1);
    proto_client_send(m.clients[1], MSG(PROTO_RETREAT));
    test_server_await_log(&m.server, "replay_not_saved_yet", 1);
    test_server_await_log(&m.server, "journal_failing", 1);
    test_disk_set(TEST_DISK_WELL);
    test_outcome drained = test_wait(m.server.process);
    const char *saved = strstr(drained.err, "replay_saved");
    cr_expect(drained.status == 0 && saved && strstr(saved, "cause=drained"), "%s", drained.err);
}

Test(recovery, a_read_only_folder_that_has_only_replays_is_served)
{
    cr_assert_eq(os_make_folder(test_path("data-kept/replays")), 0);
    test_disk_set(TEST_DISK_READ_ONLY);
    match m = begin();
    play_until(&m, 1);
    test_disk_set(TEST_DISK_WELL);
    await_journalled(&m, 1);
    finish(&m);
}

Test(recovery, a_battle_outlives_its_map_file)
{
    cr_assert_eq(os_make_folder(test_path("maps")), 0);
    const char *text =
        test_keep(test_read_file(TEST_SOURCE_DIR "/sim/content/maps/01-long-meadow.map", NULL));
    char *name = strstr(text, "long-meadow");
    cr_assert_not_null(name);
    name[0] = 's';
    test_write("maps/song-meadow.map", text);
    match m = {.server = test_server_start(
                   ARGS(test_format("server.maps_dir=%s", test_path("maps")), "match.map=song-meadow"))};
    for (int i = 0; i < PROTO_SEATS; i++)
        m.clients[i] = test_keep(remote_join(&m.server, "r", false, &m.seats[i]));
    for (int i = 0; i < PROTO_SEATS; i++)
        proto_client_send(m.clients[i], MSG(PROTO_READY));
    remote_await(m.clients[0], PROTO_SNAPSHOT);
    test_server_stop(&m.server);
    restart_and_resume(&m, RATE);
    cr_expect_str_eq(json_text(finish(&m), "map"), "song-meadow");
}
