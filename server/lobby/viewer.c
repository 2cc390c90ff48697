#include "server/lobby/viewer.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/orders.h"
#include "protocol/playback.h"
#include "protocol/stream.h"
#include "server/room/battle.h"
#include "sim/names.h"

enum {
    /* All viewers together get this many ticks between two turns of the live rooms. */
    TICKS_PER_SLICE = 16,
    UPDATE_MS = 50,
    BOOKMARKS = 8,
    NORMAL_SPEED = 100,
    GAME_TICKS_PER_SECOND = 83, /* For a replay that names no rate. */
    LEAST_VIEWERS_PER_ADDRESS = 8,
    ADDRESS_SHARE = 4, /* One address may hold this fraction of the places, if that is more. */
};

struct lobby_viewer {
    server_lobby *lobby;
    lobby_client *client; /* NULL if it left while the file was being read. */
    proto_replay *replay; /* NULL until then. */
    proto_replay_state state;
    proto_playback at;
    proto_playback *bookmarks[BOOKMARKS]; /* Evenly spaced, and made on passing; so a seek back is short. */
    sim_view sent;
    uint32_t goal; /* The tick to simulate up to before anything more is sent. */
    server_time last_update, next_update;
    uint64_t owed; /* What time has earned towards the next tick, which costs NORMAL_SPEED * SERVER_SECOND. */
    TAILQ_ENTRY(lobby_viewer) link;
    server_index_entry by_address;
};

static proto_int tick_rate(const lobby_viewer *viewer)
{
    proto_int stored = viewer->replay->info.ticks_per_second;
    return stored ? stored : GAME_TICKS_PER_SECOND;
}

static void destroy(lobby_viewer *viewer)
{
    if (viewer->client)
        viewer->client->viewer = NULL;
    TAILQ_REMOVE(&viewer->lobby->viewers, viewer, link);
    viewer->lobby->viewer_count--;
    server_index_remove(&viewer->by_address);
    for (int i = 0; i < BOOKMARKS; i++)
        free(viewer->bookmarks[i]);
    proto_replay_free(viewer->replay);
    free(viewer);
}

void lobby_viewer_leave(lobby_client *client)
{
    lobby_viewer *viewer = client->viewer;
    client->viewer = NULL;
    viewer->client = NULL;
    /* One that is being read keeps its place, which bounds the reads that are waiting. */
    if (viewer->replay)
        destroy(viewer);
}

static void send_state(lobby_viewer *viewer)
{
    viewer->state.tick = viewer->state.seeking ? viewer->goal : viewer->sent.tick;
    room_send(&viewer->client->member, &(proto_msg){.id = PROTO_REPLAY_STATE, .replay_state = viewer->state});
}

static void send_field(lobby_viewer *viewer)
{
    const proto_replay *replay = viewer->replay;
    int rules = sim_name_index(sim_rule_set_names, replay->info.rule_set);
    proto_take_field field = {.rules = rules < 0 ? SIM_RULES_GOG : rules,
                              .defender_slot = room_other_slot(replay->setup.attacker_slot),
                              .ticks_per_second = tick_rate(viewer),
                              .shields = {replay->info.first.shield, replay->info.second.shield}};
    sim_view_capture(&viewer->sent, &viewer->at.battle);
    room_show_field(&viewer->client->member, &replay->battle, field, &viewer->sent);
}

static void send_frame(lobby_viewer *viewer, bool whole)
{
    sim_view now;
    proto_stream_storage storage;
    sim_view_capture(&now, &viewer->at.battle);
    proto_msg msg =
        whole ? proto_make_snapshot(&now, &storage) : proto_make_delta(&viewer->sent, &now, &storage);
    room_send(&viewer->client->member, &msg);
    viewer->sent = now;
}

static void go_to_start(lobby_viewer *viewer)
{
    proto_playback_start(&viewer->at, viewer->replay);
    server_share_charge_work(viewer->lobby->host->share, &viewer->client->owner,
                             room_price_of_deploying(&viewer->replay->battle.map));
}

static void restart_clock(lobby_viewer *viewer)
{
    viewer->owed = 0;
    viewer->last_update = lobby_now(viewer->lobby);
    viewer->next_update = lobby_now(viewer->lobby) + UPDATE_MS * SERVER_MILLISECOND;
    lobby_wake_by(viewer->lobby, lobby_now(viewer->lobby));
}

void lobby_viewer_loaded(lobby_viewer *viewer, proto_replay *replay, const proto_fault *fault)
{
    lobby_client *client = viewer->client;

    viewer->replay = replay;
    if (!client || !replay) {
        destroy(viewer);
        if (client)
            lobby_refuse(client, PROTO_WATCH_REPLAY, fault);
        return;
    }
    viewer->state.length = replay->result.tick;
    viewer->state.result = replay->result;
    viewer->state.speed = NORMAL_SPEED;
    viewer->state.playing = true;
    go_to_start(viewer);
    /* An older file has neither these nor its calculated losses. */
    proto_count_left_out(&viewer->at.battle, SIM_ATTACKER, viewer->state.result.attacker.left_out);
    proto_count_left_out(&viewer->at.battle, SIM_DEFENDER, viewer->state.result.defender.left_out);
    send_state(viewer);
    send_field(viewer);
    restart_clock(viewer);
}

static bool has_place_for(const lobby_client *client)
{
    const server_lobby *lobby = client->lobby;
    size_t most = (size_t)lobby->host->config->limits.replay_viewers;
    size_t held = server_index_count_address(&lobby->viewers_by_address, client->member.session.address);
    return lobby->viewer_count < most && (held < LEAST_VIEWERS_PER_ADDRESS || held < most / ADDRESS_SHARE);
}

bool lobby_on_watch_replay(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    server_lobby *lobby = client->lobby;
    if (!lobby->archive.load)
        return proto_fail(fault, PROTO_ERR_NO_SUCH_REPLAY, "This server keeps no replays.");
    if (!has_place_for(client))
        return proto_fail(fault, PROTO_ERR_SERVER_FULL,
                          "Too many replays are being watched. Try again later.");
    lobby_viewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer || !lobby->archive.load(lobby->archive.context, msg->replay_state.replay, viewer)) {
        free(viewer);
        return proto_fail(fault, PROTO_ERR_INTERNAL, "The server is out of memory.");
    }
    viewer->lobby = lobby;
    viewer->client = client;
    memcpy(viewer->state.replay, msg->replay_state.replay, sizeof viewer->state.replay);
    client->viewer = viewer;
    TAILQ_INSERT_TAIL(&lobby->viewers, viewer, link);
    lobby->viewer_count++;
    server_index_add_address(&lobby->viewers_by_address, &viewer->by_address, viewer,
                             client->member.session.address);
    return true;
}

static void begin_seek(lobby_viewer *viewer, proto_int tick)
{
    viewer->goal = (uint32_t)(tick < viewer->state.length ? tick : viewer->state.length);
    viewer->state.seeking = true;
    const proto_playback *nearest = viewer->at.battle.tick <= viewer->goal ? &viewer->at : NULL;
    for (int i = 0; i < BOOKMARKS; i++) {
        const proto_playback *mark = viewer->bookmarks[i];
        if (mark && mark->battle.tick <= viewer->goal &&
            (!nearest || mark->battle.tick > nearest->battle.tick))
            nearest = mark;
    }
    if (!nearest)
        go_to_start(viewer);
    else if (nearest != &viewer->at)
        viewer->at = *nearest;
}

bool lobby_on_replay_control(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    lobby_viewer *viewer = client->viewer;
    proto_replay_state *state = &viewer->state;
    proto_int value = msg->replay_control.value;
    if (!viewer->replay)
        return proto_fail(fault, PROTO_ERR_WRONG_PHASE, "The replay is still being opened.");
    switch ((proto_action)msg->replay_control.action) {
    case PROTO_ACTION_PLAY:
        if (!state->playing && !state->seeking && viewer->sent.tick == state->length)
            begin_seek(viewer, 0);
        state->playing = true;
        break;
    case PROTO_ACTION_PAUSE:
        state->playing = false;
        break;
    case PROTO_ACTION_SPEED:
        if (value < 1 || value > PROTO_MOST_SPEED)
            return proto_fail(fault, PROTO_ERR_BAD_FIELD, "A speed is from 1 to %d percent.",
                              PROTO_MOST_SPEED);
        state->speed = value;
        break;
    case PROTO_ACTION_SEEK:
        begin_seek(viewer, value);
        break;
    }
    restart_clock(viewer);
    send_state(viewer);
    return true;
}

static void leave_bookmark(lobby_viewer *viewer)
{
    uint32_t spacing = (uint32_t)viewer->state.length / (BOOKMARKS + 1) + 1;
    if (viewer->at.battle.tick % spacing != 0)
        return;
    proto_playback **mark = &viewer->bookmarks[viewer->at.battle.tick / spacing - 1];
    if (*mark)
        return;
    *mark = malloc(sizeof **mark);
    if (*mark)
        **mark = viewer->at;
}

static void give_up(lobby_viewer *viewer)
{
    lobby_client *client = viewer->client;
    proto_fault fault;
    proto_fail(
        &fault, PROTO_ERR_UNPLAYABLE,
        "This version of the server does not fight the battle as it was recorded, so the replay stops.");
    destroy(viewer);
    room_send(&client->member, &(proto_msg){.id = PROTO_LEFT});
    lobby_refuse(client, PROTO_WATCH_REPLAY, &fault);
}

/* A server that cannot keep up plays more slowly; it never races to catch up. */
static void set_next_goal(lobby_viewer *viewer)
{
    const uint64_t tick_price = NORMAL_SPEED * SERVER_SECOND;
    const server_time period = UPDATE_MS * SERVER_MILLISECOND;
    server_time now = lobby_now(viewer->lobby);
    server_time elapsed = now - viewer->last_update < 4 * period ? now - viewer->last_update : 4 * period;
    viewer->owed += elapsed * (uint64_t)(tick_rate(viewer) * viewer->state.speed);
    uint64_t goal = viewer->goal + viewer->owed / tick_price;
    viewer->goal = (uint32_t)(goal < (uint64_t)viewer->state.length ? goal : (uint64_t)viewer->state.length);
    viewer->owed %= tick_price;
    viewer->last_update = now;
    viewer->next_update = now + period;
}

static void show_goal(lobby_viewer *viewer)
{
    proto_replay_state *state = &viewer->state;
    bool sought = state->seeking;
    bool ended = viewer->goal == state->length;
    if (sought || viewer->sent.tick != viewer->goal)
        send_frame(viewer, sought);
    state->seeking = false;
    if (sought)
        restart_clock(viewer);
    if (ended) {
        proto_result fought = proto_result_of(&viewer->at.battle, (const char *[]){"", ""});
        memcpy(state->result.attacker.calculated, fought.attacker.calculated,
               sizeof fought.attacker.calculated);
        memcpy(state->result.defender.calculated, fought.defender.calculated,
               sizeof fought.defender.calculated);
        state->playing = false;
        room_send(&viewer->client->member, &(proto_msg){.id = PROTO_RESULT, .result = state->result});
    }
    if (sought || ended)
        send_state(viewer);
}

static bool has_work(const lobby_viewer *viewer)
{
    return viewer->state.seeking ||
           (viewer->state.playing &&
            (viewer->sent.tick != viewer->goal || lobby_now(viewer->lobby) >= viewer->next_update));
}

/* Returns how much of `budget` it used: at least 1, for what is sent. The viewer may be destroyed. */
static int advance(lobby_viewer *viewer, int budget)
{
    if (!viewer->state.seeking && viewer->sent.tick == viewer->goal)
        set_next_goal(viewer);
    int used = 1;
    for (; viewer->at.battle.tick < viewer->goal && used <= budget; used++) {
        if (!proto_playback_step_checked(&viewer->at)) {
            give_up(viewer);
            return used;
        }
        leave_bookmark(viewer);
    }
    if (viewer->at.battle.tick == viewer->goal)
        show_goal(viewer);
    return used;
}

void lobby_viewers_advance(server_lobby *lobby)
{
    int budget = TICKS_PER_SLICE;
    for (size_t left = lobby->viewer_count; left > 0 && budget > 0; left--) {
        /* They take turns. */
        lobby_viewer *viewer = TAILQ_FIRST(&lobby->viewers);
        TAILQ_REMOVE(&lobby->viewers, viewer, link);
        TAILQ_INSERT_TAIL(&lobby->viewers, viewer, link);
        if (has_work(viewer))
            budget -= advance(viewer, budget);
    }
    for (const lobby_viewer *viewer = TAILQ_FIRST(&lobby->viewers); viewer; viewer = TAILQ_NEXT(viewer, link))
        if (viewer->state.seeking || viewer->state.playing)
            lobby_wake_by(lobby, has_work(viewer) ? lobby_now(lobby) : viewer->next_update);
}
