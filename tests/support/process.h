/* Running the real program. Every process ends with its test at the latest, and every wait is bounded. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A string that lasts until the test ends. */
__attribute__((format(printf, 1, 2))) const char *test_format(const char *format, ...);

/* A path in a folder of this test's own. */
const char *test_path(const char *name);

/* Writes a file in that folder, and gives its path. */
const char *test_write(const char *name, const char *text);

typedef struct {
    pid_t pid;
    const char *out_path, *err_path;
} test_process;

/* Starts `tiltyard` with these arguments. */
test_process test_spawn(const char *const *arguments);

typedef struct {
    int status; /* The exit code, or 128 plus a signal. */
    const char *out, *err;
    json_t *json; /* `out` parsed; NULL if it is not JSON. All three last until the test ends. */
} test_outcome;

/* Fails the test if the process takes more than two minutes. */
test_outcome test_wait(test_process process);
test_outcome test_run(const char *const *arguments);

typedef struct {
    test_process process;
    json_t *ports;
    const char *data_dir;
} test_server;

/* Starts a server on 127.0.0.1 with free ports and without DirectPlay, then applies `settings` (each
 * "SECTION.KEY=VALUE"; may be NULL), and waits until it listens. */
test_server test_server_start(const char *const *settings);
uint16_t test_server_port(const test_server *server, const char *name);

/* Waits until the server's log holds `text`, `count` times. Fails the test after 30 s. */
void test_server_await_log(const test_server *server, const char *text, int count);

/* Sends SIGTERM and expects exit code 0. Gives the whole log. */
const char *test_server_stop(test_server *server);
