#include "server/server.h"

#include <jansson.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "server/net/transport.h"
#include "server/store/files.h"
#include "server/store/maps.h"
#include "server/store/replay_index.h"
#include "server/store/replay_load.h"

enum { TRANSPORTS_MAX = 8, STOP_SIGNALS = 2, DESCRIPTORS_WANTED = 32768 };

typedef struct {
    server_state shared;
    sim_catalog catalog;
    store_index index;
    void *transports[TRANSPORTS_MAX];
    uv_timer_t clock;
    uv_prepare_t before_sleep;
    uv_signal_t signals[STOP_SIGNALS];
} runner;

room_time server_now(void)
{
    return uv_hrtime() / 1000;
}

void server_note_port(server_state *server, const char *name, int port)
{
    if (server->port_count == SERVER_PORTS_MAX)
        return;
    server->ports[server->port_count].name = name;
    server->ports[server->port_count++].port = port;
}

server_status server_cannot_listen(const char *setting, const char *address, int port, const char *cause)
{
    return server_complain(SERVER_FAILED, "cannot listen on %s:%d (%s): %s", address, port, setting, cause);
}

static void on_clock(uv_timer_t *timer)
{
    runner *r = timer->data;
    room_lobby_advance(r->shared.lobby, server_now());
}

/* Any event of this turn of the loop may have brought the rooms' next deadline forward. */
static void set_clock(uv_prepare_t *prepare)
{
    runner *r = prepare->data;
    room_time wake = room_lobby_wake_time(r->shared.lobby);
    if (wake == ROOM_NEVER) {
        uv_timer_stop(&r->clock);
        return;
    }
    uv_update_time(prepare->loop);
    room_time now = server_now();
    uv_timer_start(&r->clock, on_clock,
                   wake > now ? (wake - now + ROOM_MILLISECOND - 1) / ROOM_MILLISECOND : 0, 0);
}

static void stop(runner *r)
{
    room_lobby_shut_down(r->shared.lobby, server_now());
    for (int i = 0; i < TRANSPORTS_MAX; i++)
        if (r->transports[i])
            server_transports[i]->close(r->transports[i]);
    store_replays_close(r->shared.replays);
    store_index_close(&r->index);
    uv_close((uv_handle_t *)&r->clock, NULL);
    uv_close((uv_handle_t *)&r->before_sleep, NULL);
    for (int i = 0; i < STOP_SIGNALS; i++) {
        int number = r->signals[i].signum;
        uv_close((uv_handle_t *)&r->signals[i], NULL);
        /* A second signal must not cut short the saving of replays. */
        signal(number, SIG_IGN);
    }
}

static void on_signal(uv_signal_t *handle, int number)
{
    runner *r = handle->data;
    SERVER_LOG(r->shared.log, SERVER_INFO, "stopping",
               LOG_TEXT("signal", number == SIGINT ? "SIGINT" : "SIGTERM"));
    stop(r);
}

static void start_handles(runner *r)
{
    static const int stop_signals[STOP_SIGNALS] = {SIGINT, SIGTERM};
    uv_timer_init(r->shared.loop, &r->clock);
    uv_prepare_init(r->shared.loop, &r->before_sleep);
    r->clock.data = r->before_sleep.data = r;
    uv_prepare_start(&r->before_sleep, set_clock);
    for (int i = 0; i < STOP_SIGNALS; i++) {
        uv_signal_init(r->shared.loop, &r->signals[i]);
        r->signals[i].data = r;
        uv_signal_start(&r->signals[i], on_signal, stop_signals[i]);
    }
}

static server_status announce(const server_state *server, const char *ready_file)
{
    server_log_field fields[SERVER_PORTS_MAX + 3] = {LOG_TEXT("version", TILTYARD_VERSION),
                                                     LOG_TEXT("address", server->config->server.address)};
    json_t *ports = json_object();
    for (size_t i = 0; i < server->port_count; i++) {
        fields[2 + i] = (server_log_field)LOG_NUMBER(server->ports[i].name, server->ports[i].port);
        json_object_set_new(ports, server->ports[i].name, json_integer(server->ports[i].port));
    }
    char text[SERVER_PORTS_MAX * 64];
    size_t length = json_dumpb(ports, text, sizeof text - 1, 0);
    json_decref(ports);
    text[length++] = '\n';
    int error = ready_file ? store_write_file(ready_file, text, length) : 0;
    if (error)
        return server_complain(SERVER_FAILED, "cannot write %s: %s", ready_file, strerror(error));
    server_log_write(server->log, SERVER_INFO, "listening", fields);
    return SERVER_DONE;
}

static void list_replays(void *context)
{
    store_index_refresh(&((runner *)context)->index);
}

static void on_replays_listed(void *lobby, const proto_replay_summary *replays, size_t count)
{
    room_lobby_replays_listed(lobby, replays, count);
}

static void on_replay_loaded(void *viewer, proto_replay *replay, const proto_fault *fault)
{
    room_viewer_loaded(viewer, replay, fault, server_now());
}

static bool load_replay(void *context, const char *name, room_viewer *viewer)
{
    const server_state *server = &((runner *)context)->shared;
    return store_load_replay(server->loop, server->replay_folder, name,
                             store_replays_unsaved(server->replays, name), on_replay_loaded, viewer);
}

static server_status serve(runner *r, const char *ready_file)
{
    server_status status = SERVER_DONE;
    start_handles(r);
    store_index_open(&r->index, r->shared.loop, r->shared.replay_folder, on_replays_listed, r->shared.lobby);
    room_lobby_use_archive(r->shared.lobby, &(room_archive){r, list_replays, load_replay});
    for (int i = 0; server_transports[i] && status == SERVER_DONE; i++)
        status = server_transports[i]->open(&r->shared, &r->transports[i]);
    if (status == SERVER_DONE)
        status = announce(&r->shared, ready_file);
    if (status != SERVER_DONE)
        stop(r);
    uv_run(r->shared.loop, UV_RUN_DEFAULT);
    if (r->shared.after_loop.release)
        r->shared.after_loop.release(r->shared.after_loop.state);
    return status;
}

static server_status prepare_replay_folder(server_state *server)
{
    const char *configured = server->config->server.data_dir;
    const char *state = getenv("XDG_STATE_HOME");
    char home[PATH_MAX];
    char *folder = server->replay_folder;
    if (*configured)
        snprintf(folder, PATH_MAX, "%s/replays", configured);
    else if (state && *state == '/')
        snprintf(folder, PATH_MAX, "%s/tiltyard/replays", state);
    else if (uv_os_homedir(home, &(size_t){sizeof home}) == 0)
        snprintf(folder, PATH_MAX, "%s/.local/state/tiltyard/replays", home);
    else
        return server_complain(SERVER_BAD_INPUT, "there is no home folder: set server.data_dir");
    int error = store_make_folder(folder);
    return error ? server_complain(SERVER_FAILED, "cannot write to %s (server.data_dir): %s", folder,
                                   strerror(error))
                 : SERVER_DONE;
}

static void save_replay(void *server, const char *name, proto_buffer *file)
{
    store_replays_save(((server_state *)server)->replays, name, file);
}

static int64_t unix_time(void)
{
    return time(NULL);
}

static server_status prepare(runner *r)
{
    server_state *server = &r->shared;
    const server_config *config = server->config;
    server_status status = store_load_catalog(&r->catalog, config, server->log);
    if (status != SERVER_DONE)
        return status;
    if (!sim_catalog_find(&r->catalog, config->match.map))
        return server_complain(SERVER_BAD_INPUT, "match.map: there is no map \"%s\"", config->match.map);
    status = prepare_replay_folder(server);
    if (status != SERVER_DONE)
        return status;
    server->lobby =
        room_lobby_create(&(room_host){config, &r->catalog, server->log, server, save_replay, unix_time});
    server->replays =
        server->lobby ? store_replays_open(server->loop, server->replay_folder, server->log) : NULL;
    return server->replays ? SERVER_DONE : server_complain(SERVER_FAILED, "out of memory");
}

/* The usual limit of 1,024 is too few, and libwebsockets sizes its tables by the limit, however large. */
static void set_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max < DESCRIPTORS_WANTED ? limit.rlim_max : DESCRIPTORS_WANTED;
    setrlimit(RLIMIT_NOFILE, &limit);
}

server_status server_run(const server_config *config, const char *ready_file)
{
    uv_loop_t loop;
    signal(SIGPIPE, SIG_IGN);
    set_descriptor_limit();
    if (sodium_init() < 0 || uv_loop_init(&loop) != 0)
        return server_complain(SERVER_FAILED, "cannot start the event loop or the source of random numbers");
    runner r = {.shared = {.loop = &loop, .config = config}};
    r.shared.log = server_log_open(STDERR_FILENO, config->log.format, config->log.level);

    server_status status =
        r.shared.log ? prepare(&r) : server_complain(SERVER_FAILED, "cannot start the log");
    if (status == SERVER_DONE)
        status = serve(&r, ready_file);

    if (!store_replays_free(r.shared.replays))
        status = SERVER_FAILED;
    room_lobby_destroy(r.shared.lobby);
    sim_catalog_close(&r.catalog);
    server_log_close(r.shared.log);
    if (uv_loop_close(&loop) != 0)
        status = server_complain(SERVER_FAILED, "a listener did not close");
    return status;
}
