/* `tiltyard bench relay`: the same stock matches over a direct connection, through HAProxy and through the
 * server. The three take short turns, so that a change in the machine's speed falls on all of them. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/os/files.h"
#include "tests/bench/bench.h"
#include "tests/bench/relay_load.h"

enum {
    DEFAULT_MATCHES = 500,
    DEFAULT_SECONDS = 21,
    TURN_SECONDS = 1,
    WARM_UP_SHARE = 4,
    LEAST_PERCENT_OF_RATE = 95
};
#define MOST_RATIO 1.0

enum { DIRECT, HAPROXY, TILTYARD, ROUTES };
static const char *const route_names[ROUTES] = {"direct", "haproxy", "tiltyard"};
static const char *const pace_names[RELAY_PACES] = {"recorded_rate", "flat_out"};

enum { TRANSPORTS = 2 };
static const bench_transport transports[TRANSPORTS] = {BENCH_SIGS, BENCH_DIRECTPLAY};

typedef struct {
    int64_t frames;
    double frames_per_second, cpu_us, median_us, p99_us;
    bool held_rate;
} figures;

typedef struct {
    const char *haproxy;
    int matches, seconds;
    uint32_t seed;
    figures measured[TRANSPORTS][RELAY_PACES][ROUTES];
} relay_run;

/* What runs while one transport is measured. */
typedef struct {
    bench_server server;
    bench_games *games;
    relay_route routes[ROUTES];
    relay_load *loads[ROUTES];
} rig;

/* `mode` is an option of HAProxy's. */
static pid_t run_haproxy(const char *program, const char *mode, const char *config, int front)
{
    pid_t pid = bench_fork();
    if (pid != 0)
        return pid;
    fcntl(front, F_SETFD, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execlp(program ? program : "haproxy", "haproxy", mode, "-q", "-f", config, (char *)NULL);
    if (!program)
        execl("/usr/sbin/haproxy", "haproxy", mode, "-q", "-f", config, (char *)NULL);
    _exit(SERVER_FAILED);
}

static bool haproxy_takes(const char *program, const char *config, int front)
{
    int status;
    pid_t pid = run_haproxy(program, "-c", config, front);
    return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

/* Its defaults, but for one thread. It writes no log. */
static server_status start_haproxy(const relay_run *bench, rig *r)
{
    relay_route *route = &r->routes[HAPROXY];
    int front = bench_listen(INADDR_LOOPBACK, &route->port);
    char path[PATH_MAX];
    char config[512];
    snprintf(path, sizeof path, "%s/haproxy.cfg", r->server.folder);
    int size = snprintf(config, sizeof config,
                        "global\n nbthread 1\n maxconn %d\n"
                        "listen relay\n mode tcp\n bind fd@%d\n server games 127.0.0.1:%u\n"
                        " timeout connect 1m\n timeout client 1h\n timeout server 1h\n",
                        2 * bench->matches + 16, front, (unsigned)r->routes[DIRECT].port);
    int error = front < 0 ? errno : os_write_file(path, config, (size_t)size);
    pid_t pid = !error && haproxy_takes(bench->haproxy, path, front)
                    ? run_haproxy(bench->haproxy, "-db", path, front)
                    : -1;
    if (front >= 0)
        close(front);
    if (pid < 0)
        return server_complain(SERVER_FAILED, "cannot start HAProxy: %s",
                               error ? strerror(error)
                                     : "install the package haproxy, or name the program with --baseline");
    route->pid = pid;
    return SERVER_DONE;
}

static server_status open_rig(const relay_run *bench, bench_transport transport, rig *r)
{
    char clients[32];
    char rooms[32];
    snprintf(clients, sizeof clients, "limits.clients=%d", 2 * bench->matches);
    snprintf(rooms, sizeof rooms, "limits.rooms=%d", bench->matches);
    const char *const settings[] = {clients, rooms, NULL};
    relay_route wired = {.transport = transport};
    wired.listener = bench_listen(INADDR_LOOPBACK, &wired.port);
    r->routes[DIRECT] = r->routes[HAPROXY] = wired;
    if (wired.listener < 0 || !(r->games = bench_games_create()))
        return server_complain(SERVER_FAILED, "cannot open a socket: %s", strerror(errno));
    if (bench_server_start(&r->server, settings) != SERVER_DONE || start_haproxy(bench, r) != SERVER_DONE)
        return SERVER_FAILED;
    r->routes[TILTYARD] = (relay_route){.transport = transport, .server = &r->server, .pid = r->server.pid};
    for (int route = 0; route < ROUTES; route++)
        if (relay_load_open(r->games, &r->routes[route], bench->matches, bench->seed, &r->loads[route]) !=
            SERVER_DONE)
            return server_complain(SERVER_FAILED, "that was on the way \"%s\"", route_names[route]);
    return SERVER_DONE;
}

static server_status close_rig(rig *r, server_status status)
{
    bench_games_destroy(r->games);
    for (int route = 0; route < ROUTES; route++)
        relay_load_free(r->loads[route]);
    if (r->routes[DIRECT].listener >= 0)
        close(r->routes[DIRECT].listener);
    if (r->routes[HAPROXY].pid)
        bench_end_process(r->routes[HAPROXY].pid);
    if (r->server.pid && bench_server_stop(&r->server) != SERVER_DONE)
        status = SERVER_FAILED;
    bench_server_remove(&r->server);
    return status;
}

static int shorter(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static figures figures_of(relay_tally *tally)
{
    int64_t *delays = (void *)tally->delays.bytes;
    size_t count = tally->delays.size / sizeof *delays;
    if (count == 0)
        return (figures){0, 0, NAN, NAN, NAN, false};
    qsort(delays, count, sizeof *delays, shorter);
    int64_t median = delays[count / 2];
    int64_t p99 = delays[count * 99 / 100];
    double frames = (double)tally->frames;
    return (figures){tally->frames,
                     frames * 1e9 / (double)tally->nanoseconds,
                     (double)tally->cpu_ns / 1e3 / frames,
                     (double)median / 1e3,
                     (double)p99 / 1e3,
                     100 * tally->stamps_sent >= LEAST_PERCENT_OF_RATE * tally->stamps_due};
}

static server_status measure(const relay_run *bench, const rig *r, relay_pace pace, figures out[ROUTES])
{
    int rounds = (bench->seconds + ROUTES * TURN_SECONDS - 1) / (ROUTES * TURN_SECONDS);
    int64_t turn = (int64_t)bench->seconds * 1000000000 / ((int64_t)rounds * ROUTES);
    relay_tally tallies[ROUTES] = {0};
    relay_tally warm_up = {0};
    server_status status = SERVER_DONE;
    for (int route = 0; route < ROUTES && status == SERVER_DONE; route++)
        status = relay_load_play(r->loads[route], pace, turn / WARM_UP_SHARE, &warm_up);
    for (int i = 0; i < rounds * ROUTES && status == SERVER_DONE; i++)
        status = relay_load_play(r->loads[i % ROUTES], pace, turn, &tallies[i % ROUTES]);
    for (int route = 0; route < ROUTES; route++) {
        out[route] = figures_of(&tallies[route]);
        proto_buffer_free(&tallies[route].delays);
    }
    proto_buffer_free(&warm_up.delays);
    return status;
}

static double added_delay(const figures routes[ROUTES], int route)
{
    return routes[route].p99_us - routes[DIRECT].p99_us;
}

static double cpu_ratio(const figures routes[ROUTES])
{
    return routes[TILTYARD].cpu_us / routes[HAPROXY].cpu_us;
}

/* NAN unless both add some delay, which noise can hide. */
static double delay_ratio(const figures routes[ROUTES])
{
    return added_delay(routes, HAPROXY) > 0 && added_delay(routes, TILTYARD) > 0
               ? added_delay(routes, TILTYARD) / added_delay(routes, HAPROXY)
               : NAN;
}

/* If not, the machine was too busy, and nothing counts as reached. */
static bool held_rate(const figures routes[ROUTES])
{
    return routes[DIRECT].held_rate && routes[HAPROXY].held_rate && routes[TILTYARD].held_rate;
}

static bool cpu_reached(const figures routes[ROUTES])
{
    return held_rate(routes) && cpu_ratio(routes) <= MOST_RATIO;
}

static bool delay_reached(const figures routes[ROUTES])
{
    return held_rate(routes) && added_delay(routes, TILTYARD) <= MOST_RATIO * added_delay(routes, HAPROXY);
}

static json_t *measurement_json(const figures routes[ROUTES])
{
    json_t *all = json_pack("{s:o?, s:o?, s:b, s:b, s:b}", "cpu_ratio", json_real(cpu_ratio(routes)),
                            "delay_ratio", json_real(delay_ratio(routes)), "held_rate", held_rate(routes),
                            "cpu_reached", cpu_reached(routes), "delay_reached", delay_reached(routes));
    for (int route = 0; route < ROUTES; route++)
        json_object_set_new(
            all, route_names[route],
            json_pack("{s:I, s:f, s:o?, s:o?, s:o?, s:o?}", "frames", (json_int_t)routes[route].frames,
                      "frames_per_second", routes[route].frames_per_second, "cpu_us_per_frame",
                      json_real(routes[route].cpu_us), "median_us", json_real(routes[route].median_us),
                      "p99_us", json_real(routes[route].p99_us), "added_p99_us",
                      json_real(added_delay(routes, route))));
    return all;
}

static server_status print_json(const relay_run *bench)
{
    json_t *all = json_pack("{s:i, s:i, s:i}", "version", BENCH_JSON_VERSION, "matches", bench->matches,
                            "seconds", bench->seconds);
    for (int t = 0; t < TRANSPORTS; t++) {
        json_t *paces = json_object();
        for (int pace = 0; pace < RELAY_PACES; pace++)
            json_object_set_new(paces, pace_names[pace], measurement_json(bench->measured[t][pace]));
        json_object_set_new(all, bench_transport_names[transports[t]], paces);
    }
    return cli_print_json(all);
}

static void print_measurement(const char *transport, const char *pace, const figures routes[ROUTES])
{
    printf("\n%-10s %-13s %9s %11s %9s %9s %10s\n", transport, pace, "frames/s", "CPU a frame", "median",
           "99%", "99% added");
    for (int route = 0; route < ROUTES; route++)
        printf("  %-22s %9.0f %11.2f %9.1f %9.1f %10.1f\n", route_names[route],
               routes[route].frames_per_second, routes[route].cpu_us, routes[route].median_us,
               routes[route].p99_us, added_delay(routes, route));
    printf("  %-32s %11.2f %30.2f\n", "tiltyard / haproxy", cpu_ratio(routes), delay_ratio(routes));
    printf("  at most %-24.1f %11s %30s\n", MOST_RATIO, cpu_reached(routes) ? "reached" : "MISSED",
           delay_reached(routes) ? "reached" : "MISSED");
    if (!held_rate(routes))
        printf("  The games fell behind the recorded rate, so these figures do not count.\n");
}

static server_status run(const bench_request *request)
{
    relay_run bench = {.haproxy = request->baseline,
                       .matches = request->rooms ? request->rooms : DEFAULT_MATCHES,
                       .seconds = request->seconds ? request->seconds : DEFAULT_SECONDS,
                       .seed = request->seed};
    for (int t = 0; t < TRANSPORTS; t++) {
        rig r = {0};
        server_status status = open_rig(&bench, transports[t], &r);
        for (int pace = 0; pace < RELAY_PACES && status == SERVER_DONE; pace++)
            status = measure(&bench, &r, pace, bench.measured[t][pace]);
        if (close_rig(&r, status) != SERVER_DONE)
            return SERVER_FAILED;
    }
    if (request->json)
        return print_json(&bench);
    printf("%d stock matches. Every frame arrived, unchanged and in order. Times are in microseconds.\n",
           bench.matches);
    for (int t = 0; t < TRANSPORTS; t++)
        for (int pace = 0; pace < RELAY_PACES; pace++)
            print_measurement(bench_transport_names[transports[t]], pace_names[pace],
                              bench.measured[t][pace]);
    return SERVER_DONE;
}

const bench_entry relay_benchmark = {"relay", run};
