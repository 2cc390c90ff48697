#include "server/room/relayed.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/room/room.h"
#include "server/store/replays.h"

/* An honest hour of battle takes about a tenth of this. */
enum { REPLAY_SIZE_MAX = 4 * 1024 * 1024 };

/* Two frames can begin and end a battle, so a room may save only so many. */
enum { REPLAYS_AT_ONCE = 16, SECONDS_PER_REPLAY = 10 };

struct room_relay {
    room_lobby *lobby;
    stock_relay *core;
    uint64_t rooms_opened;
};

typedef struct {
    room_listing listing;
    proto_room_name name;
    int64_t opened, started; /* Seconds since 1970. */
    int64_t saved;
    bool warned_of_skipping;
    proto_buffer replay;
    bool truncated;
} relayed_room;

static void describe(const void *owner, proto_room_info *info)
{
    const stock_room *room = owner;
    const relayed_room *kept = room->user;
    memcpy(info->name, kept->name, sizeof info->name);
    memcpy(info->players, room->names, sizeof info->players);
    info->kind = PROTO_ROOM_RELAYED;
    info->phase = room->match.phase;
    snprintf(info->title, sizeof info->title, "%s",
             room->match.campaign ? "Campaign" : stock_setup_title(&room->match.setup.setup_state).text);
}

/* Without memory for this, the games still play, unlisted and unrecorded. */
static void on_room_opened(void *context, stock_room *room)
{
    room_relay *relay = context;
    relayed_room *kept = room->user = calloc(1, sizeof *kept);
    if (!kept)
        return;
    snprintf(kept->name, sizeof kept->name, "relay-%llu", (unsigned long long)++relay->rooms_opened);
    kept->opened = relay->lobby->host.unix_time();
    kept->listing.describe = describe;
    kept->listing.owner = room;
    if (!room->locked)
        room_lobby_list(relay->lobby, &kept->listing);
}

static void on_room_closed(void *context, stock_room *room)
{
    const room_relay *relay = context;
    relayed_room *kept = room->user;
    if (kept && !room->locked)
        room_lobby_unlist(relay->lobby, &kept->listing);
    free(kept);
}

static void on_battle_began(void *context, stock_room *room)
{
    const room_relay *relay = context;
    relayed_room *kept = room->user;
    if (!kept)
        return;
    kept->started = relay->lobby->host.unix_time();
    kept->truncated = false;
    proto_replay_info info = {
        .kind = PROTO_ROOM_RELAYED, .started = kept->started, .program = "tiltyard " TILTYARD_VERSION};
    memcpy(info.room, kept->name, sizeof info.room);
    memcpy(info.players, room->names, sizeof info.players);
    proto_relayed_begin(&kept->replay, &info, &room->match.setup);
    for (int i = 0; i < PROTO_SEATS; i++)
        if (room->match.armies[i].slot)
            proto_relayed_add_frame(&kept->replay, i + 1, 0,
                                    &(proto_msg){.id = PROTO_ARMY, .army = room->match.armies[i]});
}

/* Chat is private, and the rest adds nothing to the frames round it. */
static bool is_recorded(const proto_msg *msg)
{
    return msg->id != PROTO_CHAT && msg->id != PROTO_TICK && msg->id != PROTO_IDLE_ORDER &&
           msg->id != PROTO_GAME_TYPE && !(msg->id == PROTO_ORDER && msg->order.repeat);
}

static void on_battle_message(void *context, stock_room *room, int slot, const proto_msg *msg)
{
    (void)context;
    relayed_room *kept = room->user;
    if (!kept || !is_recorded(msg))
        return;
    proto_int tick = msg->id == PROTO_STATE_HASH ? msg->state_hash.tick : room->match.stamps[slot - 1];
    kept->truncated = kept->replay.size >= REPLAY_SIZE_MAX;
    if (!kept->truncated)
        proto_relayed_add_frame(&kept->replay, slot, tick, msg);
}

static void on_battle_ended(void *context, stock_room *room)
{
    const room_host *host = &((const room_relay *)context)->lobby->host;
    relayed_room *kept = room->user;
    if (!kept)
        return;
    if (kept->saved >= REPLAYS_AT_ONCE + llabs(kept->started - kept->opened) / SECONDS_PER_REPLAY) {
        if (!kept->warned_of_skipping)
            SERVER_LOG(host->log, SERVER_WARN, "relay_replay_skipped", LOG_TEXT("room", kept->name),
                       LOG_TEXT("detail", "battles begin and end faster than anyone plays them"));
        kept->warned_of_skipping = true;
        proto_buffer_free(&kept->replay);
        return;
    }
    kept->saved++;
    proto_relayed_outcome outcome = room->match.outcome;
    outcome.truncated = kept->truncated;
    proto_relayed_end(&kept->replay, &outcome);
    char name[STORE_REPLAY_NAME_MAX + 1];
    store_replay_name(kept->started, name);
    host->save_replay(host->context, name, &kept->replay);
}

static void on_log(void *context, const stock_room *room, bool trouble, const char *event, const char *text)
{
    const room_relay *relay = context;
    const relayed_room *kept = room ? room->user : NULL;
    const server_log_field fields[] = {
        LOG_TEXT("room", kept ? kept->name : ""), LOG_TEXT("detail", text), {0}};
    server_log_write(relay->lobby->host.log, trouble ? SERVER_WARN : SERVER_INFO, event,
                     kept ? fields : fields + 1);
}

room_relay *room_relay_open(room_lobby *lobby)
{
    room_relay *relay = calloc(1, sizeof *relay);
    if (!relay)
        return NULL;
    relay->lobby = lobby;
    relay->core = stock_relay_create(&(stock_observer){relay, on_room_opened, on_room_closed, on_battle_began,
                                                       on_battle_message, on_battle_ended, on_log});
    if (relay->core)
        return relay;
    free(relay);
    return NULL;
}

stock_relay *room_relay_core(const room_relay *relay)
{
    return relay->core;
}

void room_relay_close(room_relay *relay)
{
    stock_relay_destroy(relay->core);
    free(relay);
}
