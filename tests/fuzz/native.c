/* Native messages in both forms, the status query, and what a client makes of snapshots and deltas. The first
 * byte says how to read the rest. */
#include <stdlib.h>
#include <string.h>

#include "protocol/codec.h"
#include "protocol/query.h"
#include "protocol/stock.h"
#include "protocol/stream.h"
#include "sim/commander/commander.h"
#include "tests/fuzz/battles.h"
#include "tests/fuzz/messages.h"

enum { AS_MSGPACK, AS_JSON, AS_QUERY, AS_STREAM, READINGS };
enum { MOST_FRAMES = 4, ZONE_CHUNK_SIZE = 1024 };

static proto_scratch scratch;

static bool is_frame(const proto_msg *msg)
{
    return msg->id == PROTO_SNAPSHOT || msg->id == PROTO_PREVIEW || msg->id == PROTO_DELTA;
}

/* Packed events are checked only as they are applied, and Jansson takes no NUL in a text. */
static bool suits_json(const proto_msg *msg)
{
    if (!is_frame(msg))
        return true;
    proto_frame frame = msg->frame;
    for (proto_event event; proto_event_next(&frame.events, &event);)
        continue;
    return frame.events.count == 0 &&
           !(frame.terrain.count && memchr(frame.terrain.data, 0, frame.terrain.count)) &&
           !(frame.heights.count && memchr(frame.heights.data, 0, frame.heights.count));
}

static void check_round_trip(const proto_msg *msg, proto_form form)
{
    static proto_scratch other;
    proto_buffer sent = {0};
    proto_buffer before = {0};
    proto_buffer after = {0};
    proto_msg again;
    proto_fault fault;
    FUZZ_CHECK(proto_encode(msg, form, &sent) && proto_encode(msg, PROTO_MSGPACK, &before));
    FUZZ_CHECK_WITH(proto_decode(sent.bytes, sent.size, form, &other, &again, &fault), fault.sentence);
    FUZZ_CHECK(proto_encode(&again, PROTO_MSGPACK, &after));
    FUZZ_CHECK(before.size == after.size && memcmp(before.bytes, after.bytes, after.size) == 0);
    proto_buffer_free(&sent);
    proto_buffer_free(&before);
    proto_buffer_free(&after);
}

static void read_message(const fuzz_input *input, proto_form form)
{
    proto_msg msg;
    proto_fault fault;
    if (!proto_decode(input->bytes, input->size, form, &scratch, &msg, &fault)) {
        fuzz_check_fault(&fault);
        FUZZ_CHECK(msg.id == 0 || proto_type_of(msg.id));
        return;
    }
    check_round_trip(&msg, PROTO_MSGPACK);
    if (suits_json(&msg))
        check_round_trip(&msg, PROTO_JSON);
}

static void read_query(const fuzz_input *input)
{
    uint32_t nonce;
    proto_query_reply reply;
    uint8_t out[PROTO_QUERY_SIZE];
    if (proto_query_read(input->bytes, input->size, &nonce))
        FUZZ_CHECK(input->size >= sizeof out); /* So that no reply is larger. */
    if (!proto_query_reply_read(input->bytes, input->size, &scratch, &reply))
        return;
    proto_query_reply again;
    FUZZ_CHECK(proto_query_reply_read(out, proto_query_reply_write(&reply, out), &scratch, &again));
    FUZZ_CHECK(again.nonce == reply.nonce && again.cookie == reply.cookie &&
               strcmp(again.status.server, reply.status.server) == 0);
}

/* The opening of the first built-in battle, or of the last, which is a siege. */
static const sim_view *opening(bool siege)
{
    static sim_view views[2];
    static sim_battle battle;
    if (views[siege].figures[1].activity == SIM_ABSENT) {
        const sim_catalog *catalog = fuzz_catalog();
        sim_setup setup = sim_setup_of(catalog->battles[siege ? catalog->count - 1 : 0], SIM_RULES_FAIR);
        sim_battle_start(&battle, &setup);
        sim_view_capture(&views[siege], &battle);
    }
    return &views[siege];
}

/* As `tiltyard bot` does, with a server that may send any frames at all. */
static void follow_stream(fuzz_input *input, int variant)
{
    static sim_view view;
    msgpack_zone zone;
    sim_commander *commander = sim_commander_create(variant & 1, variant >> 2 & SIM_SKILL_LORD, 1);
    FUZZ_CHECK(commander && msgpack_zone_init(&zone, ZONE_CHUNK_SIZE));
    view = *opening(variant & 2);
    for (int frames = 0; frames < MOST_FRAMES; frames++) {
        proto_msg msg;
        fuzz_input packed =
            fuzz_take(input, proto_parse(input->bytes, input->size, &zone, &(msgpack_object){0}));
        if (!proto_decode(packed.bytes, packed.size, PROTO_MSGPACK, &scratch, &msg, &(proto_fault){0}) ||
            !is_frame(&msg) || !proto_apply_frame(&view, &msg))
            break;
        sim_order orders[SIM_COMMANDER_MOST_ORDERS];
        FUZZ_CHECK(sim_commander_think(commander, &view, orders) <= SIM_COMMANDER_MOST_ORDERS);
    }
    msgpack_zone_destroy(&zone);
    sim_commander_destroy(commander);
}

static void run(fuzz_input *input)
{
    uint8_t how = fuzz_byte(input);
    if (how % READINGS == AS_STREAM)
        follow_stream(input, how / READINGS);
    else if (how % READINGS == AS_QUERY)
        read_query(input);
    else
        read_message(input, how % READINGS == AS_JSON ? PROTO_JSON : PROTO_MSGPACK);
}

static const char *const words[] = {"a", "\"\xc3\xa9\"", "0123456789abcdef0123456789abcdef", NULL};

static void sow_stream(fuzz_sower *sow, int variant)
{
    static proto_stream_storage storage;
    proto_buffer bytes = {0};
    proto_msg msg = proto_make_snapshot(opening(variant & 2), &storage);
    if (variant % 5 == 0)
        proto_encode(&msg, PROTO_MSGPACK, &bytes);
    fuzz_input noise = fuzz_noise((uint32_t)variant, 1024);
    for (int frame = 1; frame < MOST_FRAMES; frame++) {
        msg = fuzz_message(&noise, PROTO_DELTA, words);
        msg.frame.tick = frame * 200;
        proto_encode(&msg, PROTO_MSGPACK, &bytes);
    }
    sow(FUZZ_BYTES(AS_STREAM + READINGS * variant), fuzz_input_of(&bytes));
    proto_buffer_free(&bytes);
}

static void sow_all(fuzz_sower *sow)
{
    for (int id = 0; id < PROTO_ID_COUNT; id++) {
        const proto_message_type *type = proto_type_of(id);
        for (proto_form form = 0; type && type->scope != PROTO_DEAD && form < PROTO_FORMS; form++) {
            fuzz_input noise = fuzz_noise((uint32_t)id, 1024);
            proto_msg msg = fuzz_message(&noise, id, words);
            proto_buffer bytes = {0};
            proto_encode(&msg, form, &bytes);
            sow(FUZZ_BYTES(form == PROTO_JSON ? AS_JSON : AS_MSGPACK), fuzz_input_of(&bytes));
            proto_buffer_free(&bytes);
        }
    }
    uint8_t datagram[PROTO_QUERY_SIZE];
    proto_query_write(1, datagram);
    sow(FUZZ_BYTES(AS_QUERY), (fuzz_input){datagram, sizeof datagram});
    proto_query_reply reply = {
        1, 2, {.version = 1, .ticks_per_second = 83, .messages_per_second = 50, .server = "a"}};
    sow(FUZZ_BYTES(AS_QUERY), (fuzz_input){datagram, proto_query_reply_write(&reply, datagram)});
    for (int variant = 8; variant < 16; variant++)
        sow_stream(sow, variant);
}

const fuzz_target fuzz_native = {"native",           run,           sow_all, .longest = 16384,
                                 .brief_runs = 2000, .packed_at = 1};
