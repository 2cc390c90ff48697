#include "tests/fuzz/lobby.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "protocol/orders.h"
#include "protocol/stream.h"
#include "tests/fuzz/battles.h"
#include "tests/fuzz/messages.h"
#include "tests/support/battles.h"
#include "tests/support/support.h"

enum { MOST_WAKES = 200, WAKES_A_WAIT = 4, BATTLES_A_SET = 2 };

typedef struct {
    room_client *client; /* NULL while it is not connected. */
    proto_form form;
    bool closed;
    int refusals;
    sim_view view;
} visitor;

fuzz_server_state fuzz_server;

static struct {
    room_relay *relay;
    server_door *door;
    visitor visitors[FUZZ_CLIENTS];
    uint64_t random;
    int wakes, messages; /* The messages leave out refusals. */
    proto_entered entered;
    proto_buffer replay; /* The latest. */
    bool listing_wanted;
    room_viewer *loading[FUZZ_CLIENTS];
    size_t loading_count;
} world;

static uint32_t random_word(void)
{
    return (uint32_t)test_random(&world.random);
}

static void random_bytes(void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)random_word();
}

static int64_t unix_time(void)
{
    return (int64_t)(fuzz_server.now / ROOM_SECOND);
}

static int64_t unix_milliseconds(void)
{
    return (int64_t)fuzz_milliseconds();
}

/* As if from the game's files, so that the referee and mixed rooms can use them. */
static const sim_catalog *small_battles(void)
{
    static sim_catalog catalog;
    static sim_mapfile battle;
    for (int i = (int)catalog.count; i < SIM_SET_COUNT * BATTLES_A_SET; i++) {
        int set = i / BATTLES_A_SET;
        battle =
            (sim_mapfile){.title = "Small",
                          .set = (uint8_t)set,
                          .armies = {{{4, 0, 0, 4, 0, 4}}, {{4, 4}}},
                          .origin = {.from_game = true, .number = i % BATTLES_A_SET, .file = "user.skr"}};
        snprintf(battle.name, sizeof battle.name, "small-%d", i);
        battle.map = (set == SIM_SET_SIEGE ? test_siege : test_setup)(ARMY(0), ARMY(0)).map;
        if (set == SIM_SET_SIEGE)
            battle.armies[SIM_ATTACKER].count[SIM_RAM] = 1;
        else
            sim_map_set_markers(&battle.map, sim_at(40, 44), sim_at(40, 38));
        const char *why = sim_catalog_add_stock(&catalog, &battle);
        FUZZ_CHECK_WITH(!why, why);
    }
    return &catalog;
}

static void save_replay(void *context, const char *name, proto_buffer *file)
{
    (void)context;
    (void)name;
    fuzz_check_replay(file);
    proto_buffer_free(&world.replay);
    world.replay = *file;
    *file = (proto_buffer){0};
}

static void list_replays(void *context)
{
    (void)context;
    world.listing_wanted = true;
}

static bool load_replay(void *context, const char *name, room_viewer *viewer)
{
    (void)context;
    (void)name;
    FUZZ_CHECK(world.loading_count < FUZZ_CLIENTS);
    world.loading[world.loading_count++] = viewer;
    return true;
}

static void answer_for_archive(void)
{
    proto_replay_summary summary = {.replay = "r", .winner = SIM_NO_SIDE, .ticks_per_second = 1};
    if (world.listing_wanted)
        room_lobby_replays_listed(fuzz_server.lobby, &summary, world.replay.size > 0);
    world.listing_wanted = false;
    while (world.loading_count > 0) {
        proto_fault fault;
        proto_replay *replay = proto_replay_read(world.replay.bytes, world.replay.size, &fault);
        room_viewer_loaded(world.loading[--world.loading_count], replay, &fault, fuzz_server.now);
    }
}

static void choose_settings(server_config *config, uint8_t variant)
{
    static const int rates[] = {83, 83, 10, 1000};
    server_config_defaults(config);
    strcpy(config->match.map, "small-0");
    config->match.mixed = true;
    config->match.ticks_per_second = rates[variant % 4];
    config->match.countdown_ticks = variant & 4 ? 20 : 0;
    config->match.stand_in = variant & 8;
    config->match.challenge_seconds = variant & 16 ? 5 : 0;
    if (variant / 32 == 7) {
        config->limits.clients = FUZZ_CLIENTS - 1;
        config->limits.rooms = config->limits.spectators = config->limits.replay_viewers = 1;
    }
}

void fuzz_server_open(uint8_t variant)
{
    static randombytes_implementation source = {.random = random_word, .buf = random_bytes};
    FUZZ_CHECK(randombytes_set_implementation(&source) == 0 && sodium_init() >= 0);
    memset(&world, 0, sizeof world);
    fuzz_server.now = 1000 * ROOM_SECOND;
    choose_settings(&fuzz_server.config, variant);
    world.door = server_door_create(unix_milliseconds);
    fuzz_server.lobby = room_lobby_create(&(room_host){.config = &fuzz_server.config,
                                                       .catalog = small_battles(),
                                                       .save_replay = save_replay,
                                                       .unix_time = unix_time,
                                                       .door = world.door});
    room_lobby_use_archive(fuzz_server.lobby, &(room_archive){NULL, list_replays, load_replay});
    world.relay = room_relay_open(fuzz_server.lobby);
    fuzz_server.relay = room_relay_core(world.relay);
}

static void drop(visitor *v)
{
    v->closed = true;
    if (v->client)
        room_client_destroy(v->client, fuzz_server.now);
    v->client = NULL;
}

void fuzz_server_close_relay(void)
{
    if (world.relay)
        room_relay_close(world.relay);
    world.relay = NULL;
}

void fuzz_server_close(void)
{
    room_lobby *lobby = fuzz_server.lobby;
    room_lobby_shut_down(lobby, fuzz_server.now);
    fuzz_server_close_relay();
    answer_for_archive();
    for (visitor *v = world.visitors; v < world.visitors + FUZZ_CLIENTS; v++) {
        FUZZ_CHECK(!v->client || v->closed);
        drop(v);
    }
    FUZZ_CHECK(TAILQ_EMPTY(&lobby->rooms) && lobby->room_count == 0 && lobby->listing_count == 0);
    FUZZ_CHECK(lobby->client_count == 0 && lobby->viewer_count == 0);
    room_lobby_destroy(lobby);
    server_door_destroy(world.door);
    proto_buffer_free(&world.replay);
}

void fuzz_server_wait(room_time duration)
{
    room_time end = fuzz_server.now + duration;
    answer_for_archive();
    for (int left = WAKES_A_WAIT; left > 0 && world.wakes < MOST_WAKES; left--, world.wakes++) {
        room_time wake = room_lobby_wake_time(fuzz_server.lobby);
        if (wake > end)
            break;
        /* The last wake is late, as on a machine that is too busy. */
        fuzz_server.now = left == 1 ? end : wake > fuzz_server.now ? wake : fuzz_server.now;
        room_lobby_advance(fuzz_server.lobby, fuzz_server.now);
    }
    fuzz_server.now = end;
    stock_relay_tick(fuzz_server.relay, fuzz_milliseconds());
}

room_time fuzz_duration(fuzz_input *input)
{
    static const room_time milliseconds[] = {100,  1,    12,   50,    100,   300,   600,
                                             1000, 2500, 6000, 12000, 70000, 150000};
    return FUZZ_PICK(input, milliseconds) * ROOM_MILLISECOND;
}

/* A snapshot may be of an earlier update, so it is the next delta that proves it right. */
static void check_view(visitor *v, const proto_msg *frame)
{
    static sim_view actual;
    FUZZ_CHECK(proto_apply_frame(&v->view, frame));
    if (frame->id != PROTO_DELTA || !v->client->room)
        return;
    sim_view_capture(&actual, &v->client->room->battle->sim);
    FUZZ_CHECK(sim_view_equal(&v->view, &actual));
}

static void on_send(void *link, room_outgoing *outgoing)
{
    static proto_scratch scratch;
    static sim_view preview;
    visitor *v = link;
    proto_msg msg;
    proto_fault fault;
    const proto_buffer *bytes = room_outgoing_bytes(outgoing, v->form);
    FUZZ_CHECK(!v->closed && !bytes->failed);
    FUZZ_CHECK(v->form == PROTO_JSON || bytes->size <= PROTO_SERVER_MESSAGE_MAX);
    FUZZ_CHECK_WITH(proto_decode(bytes->bytes, bytes->size, v->form, &scratch, &msg, &fault), fault.sentence);
    bool refusal = msg.id == PROTO_ERROR && !msg.error.fatal;
    v->refusals += refusal;
    world.messages += !refusal;
    if (msg.id == PROTO_ERROR)
        FUZZ_CHECK_WITH(strcmp(msg.error.code, proto_code_names[PROTO_ERR_INTERNAL]) != 0, msg.error.message);
    if (msg.id == PROTO_SNAPSHOT || msg.id == PROTO_DELTA)
        check_view(v, &msg);
    if (msg.id == PROTO_PREVIEW)
        FUZZ_CHECK(proto_apply_frame(&preview, &msg));
    if (msg.id == PROTO_ENTERED && msg.entered.slot)
        world.entered = msg.entered;
}

static void on_close(void *link)
{
    visitor *v = link;
    FUZZ_CHECK(!v->closed);
    v->closed = true;
}

/* What a refused message must leave as it was. */
static proto_buffer describe_rooms(void)
{
    proto_buffer out = {0};
    proto_buffer_append(&out, &world.messages, sizeof world.messages);
    for (room_hosted *room = TAILQ_FIRST(&fuzz_server.lobby->rooms); room;
         room = TAILQ_NEXT(room, in_lobby)) {
        const int64_t facts[] = {room->kind,
                                 room->phase,
                                 room->spectators,
                                 room->battle ? room->battle->sim.tick : 0,
                                 room->battle ? (int64_t)room->battle->queue_length : 0,
                                 room->battle ? room->battle->hold : 0};
        proto_buffer_append(&out, facts, sizeof facts);
        proto_buffer_append(&out, &room->setup, sizeof room->setup);
        for (int slot = 1; slot <= PROTO_SEATS; slot++) {
            const room_seat *seat = room_seat_of(room, slot);
            const int held[] = {seat->taken,  seat->client != NULL, seat->bot,
                                seat->shield, seat->ready,          seat->assist};
            proto_buffer_append(&out, held, sizeof held);
            if (room->battle)
                proto_buffer_append(&out, room_fighter_of(room, slot), sizeof(room_fighter));
        }
    }
    return out;
}

static bool deliver(visitor *v, const proto_msg *msg)
{
    proto_buffer bytes = {0};
    proto_buffer before = describe_rooms();
    int refusals = v->refusals;
    FUZZ_CHECK(proto_encode(msg, v->form, &bytes));
    room_client_receive(v->client, bytes.bytes, bytes.size, v->form, fuzz_server.now);
    bool refused = v->refusals != refusals;
    if (refused && !v->closed) {
        proto_buffer after = describe_rooms();
        FUZZ_CHECK_WITH(after.size == before.size && memcmp(after.bytes, before.bytes, after.size) == 0,
                        proto_op_name(msg->id));
        proto_buffer_free(&after);
    }
    proto_buffer_free(&before);
    proto_buffer_free(&bytes);
    return !refused && !v->closed;
}

bool fuzz_client_send(int client, const proto_msg *msg)
{
    static const room_link_ops ops = {.send = on_send, .close = on_close};
    visitor *v = &world.visitors[client];
    if (v->closed)
        drop(v);
    if (!v->client) {
        /* JSON is slow, and differs only in the codec. */
        *v = (visitor){.form = client == FUZZ_CLIENTS - 1 ? PROTO_JSON : PROTO_MSGPACK};
        v->client = room_client_create(fuzz_server.lobby, &ops, v, client ? "192.0.2.1" : "192.0.2.2",
                                       fuzz_server.now);
        if (msg->id != PROTO_HELLO &&
            !deliver(v, &(proto_msg){.id = PROTO_HELLO, .hello = {PROTO_VERSION, "Ann"}}))
            return false;
    }
    if (world.loading_count == FUZZ_CLIENTS)
        answer_for_archive();
    return deliver(v, msg);
}

/* Few orders that are made from the table alone would name the right figures. */
static proto_msg fitting_order(const room_client *client, fuzz_input *input)
{
    uint64_t random = (uint64_t)fuzz_number(input, 0, UINT16_MAX);
    sim_order order;
    for (int tries = 0; tries < 8; tries++)
        if ((order = test_random_order(&random, &client->room->battle->sim)).side ==
            room_side_of(client->room, client->slot))
            break;
    proto_msg msg = proto_order_message(&order);
    if (msg.id == PROTO_ORDER && random % 4 == 0)
        msg.order.due = client->room->battle->sim.tick + fuzz_byte(input);
    return msg;
}

void fuzz_client_step(fuzz_input *input)
{
    enum { DROP = PROTO_ID_COUNT, WAIT, FITTING_ORDER, ANY_MESSAGE, WITH_DEFAULTS, OPERATOR };
    static const int deeds[] = {WAIT,
                                WAIT,
                                WAIT,
                                WAIT,
                                WAIT,
                                DROP,
                                FITTING_ORDER,
                                FITTING_ORDER,
                                FITTING_ORDER,
                                ANY_MESSAGE,
                                WITH_DEFAULTS,
                                WITH_DEFAULTS,
                                OPERATOR,
                                PROTO_HELLO,
                                PROTO_LIST_ROOMS,
                                PROTO_LIST_BATTLES,
                                PROTO_CREATE_ROOM,
                                PROTO_JOIN_ROOM,
                                PROTO_JOIN_ROOM,
                                PROTO_QUICK_MATCH,
                                PROTO_RESUME,
                                PROTO_LEAVE_ROOM,
                                PROTO_CHAT,
                                PROTO_GET_PREVIEW,
                                PROTO_LIST_REPLAYS,
                                PROTO_WATCH_REPLAY,
                                PROTO_REPLAY_CONTROL,
                                PROTO_SETUP_ENTER,
                                PROTO_READY,
                                PROTO_SETUP_CLICK,
                                PROTO_CHOOSE_BATTLE,
                                PROTO_CHOOSE_RULES,
                                PROTO_TIERS,
                                PROTO_CUSTOM_ARMIES,
                                PROTO_ARMY,
                                PROTO_SHIELD_REQUEST,
                                PROTO_SEAT_BOT,
                                PROTO_SEAT_OPTIONS,
                                PROTO_SELECT,
                                PROTO_ORDER,
                                PROTO_REGROUP,
                                PROTO_CHARGE,
                                PROTO_DRAWBRIDGE,
                                PROTO_RETREAT,
                                PROTO_PAUSE,
                                PROTO_AUTO_RESOLVE};
    const char *const words[] = {"",
                                 "r",
                                 "relay-1",
                                 "small-4",
                                 "small-7",
                                 world.entered.room,
                                 world.entered.code,
                                 world.entered.token,
                                 NULL};
    int deed = FUZZ_PICK(input, deeds);
    int client = fuzz_byte(input) % FUZZ_CLIENTS;
    visitor *v = &world.visitors[client];
    const room_client *known = v->closed ? NULL : v->client;
    proto_msg msg;
    if (deed == WAIT) {
        fuzz_server_wait(fuzz_duration(input));
    } else if (deed == DROP) {
        drop(v);
    } else if (deed == OPERATOR && fuzz_byte(input) % 4 == 1) {
        server_door_drain(world.door);
        room_lobby_drain(fuzz_server.lobby, fuzz_server.now);
    } else if (deed == OPERATOR) {
        room_lobby_kick(fuzz_server.lobby, (uint64_t)client + 1, &(proto_fault){PROTO_ERR_NOT_ALLOWED, "Go."},
                        fuzz_server.now);
    } else if (deed == FITTING_ORDER && known && known->slot && known->room && known->room->battle) {
        msg = fitting_order(known, input);
        fuzz_client_send(client, &msg);
    } else {
        uint8_t any = deed == ANY_MESSAGE ? fuzz_byte(input) : 0;
        proto_id id = deed < PROTO_ID_COUNT ? deed : proto_type_of(any) ? any : PROTO_READY;
        msg = fuzz_message(deed == WITH_DEFAULTS ? &(fuzz_input){input->bytes, 0} : input, id, words);
        fuzz_client_send(client, &msg);
    }
}
