/* The service that keeps replays, and lends them to the lobby. */
#include <stdlib.h>

#include "server/service.h"
#include "server/store/history.h"
#include "server/store/replay_index.h"
#include "server/store/replay_load.h"
#include "server/store/replays.h"

typedef struct {
    server_state *server;
    store_index index;
} archive;

static void list_replays(void *context)
{
    store_index_refresh(&((archive *)context)->index);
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
    const server_state *server = ((archive *)context)->server;
    return store_load_replay(server->loop, server->replay_folder, name,
                             store_replays_unsaved(server->replays, name), on_replay_loaded, viewer);
}

static server_status open_archive(server_state *server, void **state)
{
    archive *a = calloc(1, sizeof *a);
    server->replays = a ? store_replays_open(server->loop, server->replay_folder, server->log) : NULL;
    if (!server->replays) {
        free(a);
        return server_complain(SERVER_FAILED, "out of memory");
    }
    a->server = server;
    store_index_open(&a->index, server->loop, server->replay_folder, on_replays_listed, server->lobby);
    room_lobby_use_archive(server->lobby, &(room_archive){a, list_replays, load_replay});
    *state = a;
    return store_history_open(server);
}

static void close_archive(void *state)
{
    archive *a = state;
    store_replays_close(a->server->replays);
    store_index_close(&a->index);
    store_history_close(a->server->history);
}

static server_status release(void *state)
{
    archive *a = state;
    bool all_saved = store_replays_free(a->server->replays);
    all_saved &= store_history_free(a->server->history);
    free(a);
    return all_saved ? SERVER_DONE : SERVER_FAILED;
}

static void hear(void *state, server_news news)
{
    if (news == SERVER_RELOADED)
        store_history_settings_changed(((archive *)state)->server->history);
}

static void ban_changed(void *state, const server_ban *ban)
{
    (void)ban;
    store_history_bans_changed(((archive *)state)->server->history);
}

const server_service store_archive = {.stage = SERVER_STAGE_STORE,
                                      .open = open_archive,
                                      .close = close_archive,
                                      .release = release,
                                      .hear = hear,
                                      .ban_changed = ban_changed};
