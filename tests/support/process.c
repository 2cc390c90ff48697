#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/support.h"

enum { POLL_MS = 5, PROCESS_MS = 120000, SERVER_MS = 30000, ARGUMENTS_MAX = 100 };

const char *test_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    cr_assert_geq(length, 0);
    return test_keep(text);
}

const char *test_path(const char *name)
{
    static char *folder;
    if (!folder)
        folder =
            mkdtemp((char *)test_format("%s/tiltyard-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp"));
    cr_assert_not_null(folder);
    return test_format("%s/%s", folder, name);
}

const char *test_write(const char *name, const char *text)
{
    const char *path = test_path(name);
    FILE *file = fopen(path, "wb");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
    return path;
}

test_process test_spawn(const char *const *arguments)
{
    static int serial;
    serial++;
    test_process process = {.out_path = test_write(test_format("%d.out", serial), ""),
                            .err_path = test_write(test_format("%d.err", serial), "")};
    const char *argv[ARGUMENTS_MAX] = {TEST_BINARY};
    for (int i = 0; arguments[i]; i++)
        argv[i + 1] = arguments[i];
    process.pid = fork();
    if (process.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(open(process.out_path, O_WRONLY), STDOUT_FILENO);
        dup2(open(process.err_path, O_WRONLY), STDERR_FILENO);
        execv(TEST_BINARY, (char *const *)argv);
        _exit(127);
    }
    cr_assert_gt(process.pid, 0);
    return process;
}

test_outcome test_wait(test_process process)
{
    int status = 0;
    for (int waited = 0; waitpid(process.pid, &status, WNOHANG) == 0; waited += POLL_MS) {
        if (waited > PROCESS_MS)
            cr_assert_fail("the process did not end: %s", test_read_file(process.err_path, NULL));
        usleep(POLL_MS * 1000);
    }
    const char *out = test_keep(test_read_file(process.out_path, NULL));
    return (test_outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out,
                          test_keep(test_read_file(process.err_path, NULL)),
                          test_keep(json_loads(out, 0, NULL))};
}

test_outcome test_run(const char *const *arguments)
{
    return test_wait(test_spawn(arguments));
}

test_server test_server_start(const char *const *settings)
{
    static const char *const defaults[] = {"server.address=127.0.0.1",
                                           "enet.port=0",
                                           "sigs.port=0",
                                           "web.port=0",
                                           "admin.port=0",
                                           "directplay.mode=off",
                                           "directplay.search_port=0",
                                           "directplay.tcp_port=0",
                                           "directplay.udp_port=0",
                                           NULL};
    static int serial;
    serial++;
    test_server server = {.data_dir = test_path(test_format("data-%d", serial))};
    const char *ready_file = test_path(test_format("ready-%d", serial));
    const char *arguments[ARGUMENTS_MAX] = {"serve", "--ready-file", ready_file, "--set",
                                            test_format("server.data_dir=%s", server.data_dir)};
    int count = 5;
    for (int list = 0; list < 2; list++) {
        for (const char *const *setting = list ? settings : defaults; setting && *setting; setting++) {
            arguments[count++] = "--set";
            arguments[count++] = *setting;
        }
    }
    server.process = test_spawn(arguments);
    for (int waited = 0; !(server.ports = json_load_file(ready_file, 0, NULL)); waited += POLL_MS) {
        if (waited > SERVER_MS || waitpid(server.process.pid, NULL, WNOHANG) != 0)
            cr_assert_fail("the server did not start: %s", test_read_file(server.process.err_path, NULL));
        usleep(POLL_MS * 1000);
    }
    test_keep(server.ports);
    return server;
}

uint16_t test_server_port(const test_server *server, const char *name)
{
    json_int_t port = json_integer_value(json_object_get(server->ports, name));
    cr_assert_gt(port, 0, "the ready file has no port \"%s\"", name);
    return (uint16_t)port;
}

void test_server_await_log(const test_server *server, const char *text, int count)
{
    for (int waited = 0;; waited += POLL_MS) {
        char *log = test_read_file(server->process.err_path, NULL);
        int found = 0;
        for (const char *at = log; (at = strstr(at, text)); at++)
            found++;
        if (found < count && waited > SERVER_MS)
            cr_assert_fail("the log has \"%s\" %d times, not %d:\n%s", text, found, count, log);
        free(log);
        if (found >= count)
            return;
        usleep(POLL_MS * 1000);
    }
}

const char *test_server_stop(test_server *server)
{
    kill(server->process.pid, SIGTERM);
    test_outcome outcome = test_wait(server->process);
    cr_expect_eq(outcome.status, 0, "the server ended with %d: %s", outcome.status, outcome.err);
    return outcome.err;
}
