#include <criterion/criterion.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "protocol/native.h"
#include "protocol/stock.h"
#include "tests/protocol/samples.h"
#include "tests/support/support.h"

/* Sets the size and the checksum of a frame whose payload has been edited. */
static size_t reseal(uint8_t *frame, size_t payload_size)
{
    frame[1] = (uint8_t)payload_size;
    frame[2] = 0;
    for (size_t i = 0; i < payload_size; i++)
        frame[2] += frame[4 + i];
    return 4 + payload_size;
}

static proto_stock_verdict verdict_on(const uint8_t *frame, size_t size)
{
    proto_msg msg;
    proto_fault fault;
    return proto_stock_unpack(frame, size, &msg, &fault);
}

Test(stock, every_id_round_trips)
{
    uint64_t random = 1;
    for (int round = 0; round < 50; round++) {
        for (proto_id id = 1; id <= PROTO_LAST_STOCK_ID; id++) {
            proto_msg sent = sample_message(id, true, &random);
            sent.stock.sequence = (uint8_t)(round % 40);
            sent.stock.copy = (uint8_t)(round % 3);
            uint8_t frame[PROTO_STOCK_FRAME_MAX];
            size_t size = proto_stock_pack(&sent, frame);
            proto_msg got;
            proto_fault fault = {0};
            if (size != 4U + proto_type_of(id)->stock_size ||
                proto_stock_unpack(frame, size, &got, &fault) != PROTO_STOCK_GOOD ||
                !same_fields(proto_type_of(id)->record, proto_body(&sent), proto_body(&got)) ||
                got.stock.sequence != sent.stock.sequence || got.stock.copy != sent.stock.copy)
                cr_assert_fail("0x%02x: %s", id, fault.sentence);
        }
    }
}

Test(stock, whatever_is_accepted_packs_back_to_the_same_bytes)
{
    uint64_t random = 2;
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        proto_msg msg =
            sample_message((proto_id)test_random_in(&random, 1, PROTO_LAST_STOCK_ID), true, &random);
        uint8_t frame[PROTO_STOCK_FRAME_MAX];
        uint8_t again[PROTO_STOCK_FRAME_MAX];
        size_t size = proto_stock_pack(&msg, frame);
        for (int edit = 0; size > 4 && edit < 3; edit++)
            frame[test_random_in(&random, 4, (int64_t)size - 1)] = edit ? (uint8_t)test_random(&random) : ' ';
        proto_fault fault;
        if (proto_stock_unpack(frame, reseal(frame, size - 4), &msg, &fault) > PROTO_STOCK_DOUBTFUL)
            continue;
        accepted++;
        if (proto_stock_pack(&msg, again) != size || memcmp(frame, again, size) != 0)
            cr_assert_fail("0x%02x in round %d", frame[0], round);
    }
    cr_expect(accepted > 10000 && accepted < 20000);
}

Test(stock, fields_fill_their_payload_without_overlap)
{
    for (proto_id id = 1; id <= PROTO_LAST_STOCK_ID; id++) {
        const proto_message_type *type = proto_type_of(id);
        int next = 0;
        for (const proto_field *f = type->record->fields;
             f < type->record->fields + type->record->field_count; f++) {
            cr_expect(!f->stock_width || f->stock_at == next, "%s.%s", type->name, f->name);
            cr_expect(type->scope != PROTO_SKIRMISH || !f->stock_width || f->kind != PROTO_BYTES,
                      "%s is opaque", type->name);
            next += f->stock_width * (int)proto_elements(f);
        }
        cr_expect_eq(next, type->stock_size - (id == PROTO_SETUP_STATE ? 2 : 0), "%s", type->name);
    }
}

Test(stock, an_order_has_the_games_layout)
{
    proto_msg msg = {.id = PROTO_ORDER,
                     .order = {.due = 0x030201,
                               .slot = 2,
                               .x = 18,
                               .y = 70,
                               .target = 41,
                               .formation = 2,
                               .serial = 0x0504,
                               .repeat = true},
                     .stock = {.sequence = 7, .copy = 2}};
    sim_select(&msg.order.figures, 1);
    sim_select(&msg.order.figures, 80);
    static const uint8_t expected[] = {0x43, 25, 22,   0x87, 1, 2,  3, 2,  1, 0, 0, 0, 0, 0, 0,
                                       0,    0,  0x80, 18,   0, 70, 0, 41, 0, 0, 2, 4, 5, 1};
    uint8_t frame[PROTO_STOCK_FRAME_MAX];
    cr_assert_eq(proto_stock_pack(&msg, frame), sizeof expected);
    cr_expect_arr_eq(frame, expected, sizeof expected);
}

Test(stock, bad_frames_are_told_apart)
{
    uint8_t frame[PROTO_STOCK_FRAME_MAX] = {0};
    proto_stock_pack(&(proto_msg){.id = PROTO_TIERS, .tiers = {{1, 4}}}, frame);
    cr_expect_eq(verdict_on(frame, 6), PROTO_STOCK_GOOD);
    cr_expect_eq(verdict_on(frame, 5), PROTO_STOCK_BROKEN);
    cr_expect_eq(verdict_on(frame, 3), PROTO_STOCK_BROKEN);
    frame[5] = 5;
    cr_expect_eq(verdict_on(frame, 6), PROTO_STOCK_BROKEN);
    cr_expect_eq(verdict_on(frame, reseal(frame, 2)), PROTO_STOCK_OUT_OF_RANGE);
    frame[5] = 0;
    cr_expect_eq(verdict_on(frame, reseal(frame, 3)), PROTO_STOCK_BROKEN);
    frame[0] = 0x21; /* Its size is only a lower bound. */
    cr_expect_eq(verdict_on(frame, 7), PROTO_STOCK_DOUBTFUL);
    frame[0] = PROTO_HELLO;
    cr_expect_eq(verdict_on(frame, 7), PROTO_STOCK_BROKEN);

    proto_msg setup = proto_default_setup();
    setup.setup_state.unknown = 1;
    cr_expect_eq(verdict_on(frame, proto_stock_pack(&setup, frame)), PROTO_STOCK_DOUBTFUL);
    setup.setup_state.battle = 10;
    cr_expect_eq(verdict_on(frame, proto_stock_pack(&setup, frame)), PROTO_STOCK_OUT_OF_RANGE);
    setup = proto_default_setup();
    snprintf(setup.setup_state.user_map, sizeof setup.setup_state.user_map, "..\\a.skr");
    cr_expect_eq(verdict_on(frame, proto_stock_pack(&setup, frame)), PROTO_STOCK_OUT_OF_RANGE);
}

Test(stock, leftover_memory_is_relayed_but_never_shown)
{
    uint8_t frame[PROTO_STOCK_FRAME_MAX] = {PROTO_CHAT, 0,    0, 0,   1,   0,   0,   0,   'o',
                                            'l',        0x82, 0, 's', 'e', 'c', 'r', 'e', 't'};
    proto_msg msg;
    proto_fault fault;
    cr_assert_eq(proto_stock_unpack(frame, reseal(frame, 69), &msg, &fault), PROTO_STOCK_GOOD);
    cr_expect_str_eq(msg.chat.text, "ol\xc3\xa9");
    cr_expect_not_null(memmem(frame, proto_stock_pack(&msg, frame), "secret", 6));

    proto_buffer native = {0};
    proto_encode(&msg, PROTO_MSGPACK, &native);
    cr_expect_null(memmem(native.bytes, native.size, "secret", 6));
    proto_buffer_free(&native);

    proto_msg longer = msg;
    snprintf(longer.chat.text, sizeof longer.chat.text, "hello");
    cr_expect_null(memmem(frame, proto_stock_pack(&longer, frame), "ret", 3));
    proto_stock_scrub(&msg);
    cr_expect_null(memmem(frame, proto_stock_pack(&msg, frame), "secret", 6));
}

Test(stock, the_table_agrees_with_the_specification)
{
    static const char *const scopes[] = {
        [PROTO_SKIRMISH] = "skirmish", [PROTO_CAMPAIGN] = "campaign", [PROTO_DEAD] = "dead"};
    char *table = test_read_file(test_shared_path("spec/game-messages.tsv"), NULL);
    for (proto_id id = 1; id <= PROTO_LAST_STOCK_ID; id++) {
        const proto_message_type *type = proto_type_of(id);
        char row[100];
        snprintf(row, sizeof row, "\n%d\t%s\t%d\t%d\t%s\t", id, type->name, type->stock_size,
                 type->stock_copies, scopes[type->scope]);
        const char *found = strstr(table, row);
        cr_expect(found && (strncmp(found + strlen(row), "sum", 3) == 0) == type->size_is_least, "%s",
                  type->name);
    }
    free(table);
}

/* Round-trips every game frame of a recording, as an independent reader lists them, and keeps the first of
 * each id. */
static int round_trip_recording(const char *name, proto_msg first[PROTO_LAST_STOCK_ID + 1])
{
    char tool[PATH_MAX];
    char command[3 * PATH_MAX];
    snprintf(tool, sizeof tool, "%s", test_shared_path("tools/dplay.py"));
    snprintf(command, sizeof command, "python3 -B '%s' dump '%s'", tool, test_shared_path(name));
    FILE *listing = popen(command, "r"); // NOLINT(cert-env33-c)
    int frames = 0;
    for (json_t *line; (line = json_loadf(listing, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(line)) {
        int id;
        int sequence;
        int copy;
        const char *hex;
        if (json_unpack(line, "{s:i, s:i, s:i, s:s}", "id", &id, "seq", &sequence, "copy", &copy, "payload",
                        &hex) != 0)
            continue;
        uint8_t frame[PROTO_STOCK_FRAME_MAX] = {(uint8_t)id, 0, 0, (uint8_t)(copy << 6 | sequence)};
        uint8_t again[PROTO_STOCK_FRAME_MAX];
        for (size_t i = 0; hex[2 * i]; i++)
            frame[4 + i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
        size_t size = reseal(frame, strlen(hex) / 2);
        proto_msg msg;
        proto_fault fault = {0};
        if (proto_stock_unpack(frame, size, &msg, &fault) != PROTO_STOCK_GOOD ||
            proto_stock_pack(&msg, again) != size || memcmp(frame, again, size) != 0)
            cr_assert_fail("frame %d, 0x%02x: %s", frames, id, fault.sentence);
        if (!first[id].id)
            first[id] = msg;
        frames++;
    }
    cr_assert_eq(pclose(listing), 0);
    return frames;
}

Test(stock, the_recorded_chat_round_trips)
{
    static proto_msg first[PROTO_LAST_STOCK_ID + 1];
    cr_expect_eq(round_trip_recording("captures/chat.pcapng", first), 78);
}

Test(stock, the_recorded_skirmish_round_trips_and_reads_as_described)
{
    static proto_msg first[PROTO_LAST_STOCK_ID + 1];
    cr_expect_eq(round_trip_recording("captures/skirmish.pcapng", first), 4114);

    proto_msg setup = proto_default_setup();
    setup.setup_state.user_map_sum = 157214;
    cr_expect(same_fields(proto_type_of(PROTO_SETUP_STATE)->record, &setup.setup_state,
                          &first[PROTO_SETUP_STATE].setup_state));
    const proto_army army = {.slot = 1, .army = 2, .men = 800, .counts = {250, 75, 75, 75, 125, 200}};
    cr_expect_arr_eq(&first[PROTO_ARMY].army, &army, sizeof army);

    const proto_order *order = &first[PROTO_ORDER].order;
    cr_expect(order->due == 2060 && order->slot == 2 && order->x == 18 && order->y == 70 &&
              order->serial == 1);
    for (int figure = 1; figure <= SIM_MAX_FIGURES; figure++)
        cr_expect_eq(sim_selected(&order->figures, figure), figure >= 14 && figure <= 28);
    cr_expect_str_eq(first[PROTO_JOIN].join.name, "Player1");
    cr_expect_str_eq(first[PROTO_CHAT].chat.text, "i am the server");
}
