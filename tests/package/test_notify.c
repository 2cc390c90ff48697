/* What the server tells systemd, heard on a socket of the test's own. */
#include <criterion/criterion.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "protocol/client/client.h"
#include "tests/support/process.h"

enum { PATIENCE_MS = 30000, MESSAGE_MAX = 256 };

static int manager;
static struct sockaddr_un address = {.sun_family = AF_UNIX};

static void play_manager(void)
{
    manager = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    snprintf(address.sun_path, sizeof address.sun_path, "%s", test_path("notify"));
    cr_assert_eq(bind(manager, (struct sockaddr *)&address, sizeof address), 0);
    setenv("NOTIFY_SOCKET", address.sun_path, true);
    unsetenv("WATCHDOG_USEC");
    unsetenv("WATCHDOG_PID");
}

TestSuite(notify, .init = play_manager);

static const char *next_message(void)
{
    char message[MESSAGE_MAX] = "";
    cr_assert_eq(poll(&(struct pollfd){manager, POLLIN, 0}, 1, PATIENCE_MS), 1, "the server says nothing");
    cr_assert_gt(recv(manager, message, sizeof message - 1, 0), 0);
    return test_format("%s", message);
}

static void expect_next(const char *start)
{
    const char *message = next_message();
    cr_assert(strncmp(message, start, strlen(start)) == 0, "it said \"%s\", not \"%s\"", message, start);
}

static proto_client *join(const test_server *server)
{
    proto_fault fault;
    proto_client *client =
        proto_client_connect("127.0.0.1", test_server_port(server, "enet"), "Ann", PATIENCE_MS, &fault);
    cr_assert_not_null(client, "%s", fault.sentence);
    return client;
}

Test(notify, a_life_from_start_to_drain)
{
    test_server server = test_server_start(NULL);
    expect_next("READY=1");
    expect_next("STATUS=Serving. Matches running: 0, rooms: 0, clients: 0");
    kill(server.process.pid, SIGHUP);
    expect_next("RELOADING=1\nMONOTONIC_USEC=");
    expect_next("READY=1");
    proto_client *client = join(&server);
    expect_next("STATUS=Serving. Matches running: 0, rooms: 0, clients: 1");
    kill(server.process.pid, SIGUSR1);
    expect_next("STATUS=Draining.");
    expect_next("STOPPING=1");
    proto_client_close(client);
    cr_expect_eq(test_wait(server.process).status, 0);
}

Test(notify, the_watchdog_is_fed_again_and_again)
{
    setenv("WATCHDOG_USEC", "40000", true);
    test_server server = test_server_start(NULL);
    expect_next("READY=1");
    for (int feeds = 0; feeds < 5;)
        feeds += strcmp(next_message(), "WATCHDOG=1") == 0;
    close(manager);
    test_server_stop(&server);
}

Test(notify, a_server_that_cannot_start_is_never_ready)
{
    test_server first = test_server_start(NULL);
    expect_next("READY=1");
    expect_next("STATUS=");
    test_outcome second =
        test_run(ARGS("serve", "--set", "server.address=127.0.0.1", "--set", "directplay.mode=off", "--set",
                      "web.port=0", "--set", "sigs.port=0", "--set", "admin.port=0", "--set",
                      test_format("server.data_dir=%s", test_path("second")), "--set",
                      test_format("enet.port=%d", test_server_port(&first, "enet"))));
    cr_expect_eq(second.status, 1);
    test_server_stop(&first);
    expect_next("STOPPING=1");
}

Test(notify, a_manager_that_reads_nothing_holds_up_neither_players_nor_the_exit)
{
    /* One sender's buffer may fill before the manager's queue does. */
    for (bool room_left = true; room_left;) {
        int filler = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        room_left = false;
        while (sendto(filler, "x", 1, 0, (struct sockaddr *)&address, sizeof address) == 1)
            room_left = true;
    }
    setenv("WATCHDOG_USEC", "1000", true);
    test_server server = test_server_start(NULL);
    proto_client_close(join(&server));
    test_server_stop(&server);
}
