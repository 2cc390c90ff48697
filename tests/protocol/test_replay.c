#include <criterion/criterion.h>
#include <string.h>
#include <xxhash.h>

#include "protocol/orders.h"
#include "protocol/playback.h"
#include "tests/support/battles.h"
#include "tests/support/support.h"

static proto_playback playback;

/* Records a random battle under rules that are no named set's. */
static proto_buffer record(uint64_t random)
{
    sim_setup setup = test_random_setup(&random);
    setup.rules.reform_period = 123;
    sim_battle *battle = test_start(&setup);
    proto_buffer file = {0};
    proto_replay_info info = {.ticks_per_second = 83, .room = "r", .players = {"Ann", "Bob"}};
    proto_replay_begin(&file, &info, &(sim_mapfile){.name = "random", .set = SIM_SET_USER}, &setup);
    while (battle->tick < 2500 && !sim_battle_over(battle)) {
        sim_order orders[2];
        size_t count = battle->tick % 100 == 0 ? 2 : 0;
        for (size_t i = 0; i < count; i++) {
            orders[i] = test_random_order(&random, battle);
            orders[i].tick = battle->tick + 1;
            proto_replay_add_order(&file, &orders[i]);
        }
        sim_battle_step(battle, orders, count);
        if (battle->tick % PROTO_REPLAY_CHECK_PERIOD == 0)
            proto_replay_add_check(&file, battle);
    }
    proto_result result = proto_result_of(battle, (const char *[]){"Ann", "Bob"});
    proto_replay_end(&file, &result);
    return file;
}

static void reseal(proto_buffer *file)
{
    XXH64_canonicalFromHash((XXH64_canonical_t *)(file->bytes + file->size - 8),
                            XXH64(file->bytes, file->size - 8, 0));
}

/* The byte that follows `text` in the file. */
static uint8_t *after(const proto_buffer *file, const char *text)
{
    return (uint8_t *)memmem(file->bytes, file->size, text, strlen(text)) + strlen(text);
}

static proto_fault verdict_on(const proto_buffer *file)
{
    proto_fault fault = {0};
    proto_replay *replay = proto_replay_read(file->bytes, file->size, &fault);
    if (replay)
        proto_playback_verify(&playback, replay, &fault);
    proto_replay_free(replay);
    return fault;
}

Test(replay, stands_alone_and_verifies)
{
    for (uint64_t seed = 1; seed <= 8; seed++) {
        proto_buffer file = record(seed);
        proto_fault fault = verdict_on(&file);
        cr_expect_eq(fault.code, PROTO_OK, "%s", fault.sentence);
        cr_expect_eq(playback.battle.rules.reform_period, 123);
        proto_buffer_free(&file);
    }
}

Test(replay, a_changed_battle_is_found_at_the_next_hash)
{
    proto_buffer file = record(1);
    after(&file, "reform_period\xa6values")[3]++;
    cr_expect_not_null(strstr(verdict_on(&file).sentence, "damaged"));
    reseal(&file);
    cr_expect_not_null(strstr(verdict_on(&file).sentence, "at tick 1000"));
    *after(&file, "revision") = 99;
    reseal(&file);
    cr_expect_not_null(strstr(verdict_on(&file).sentence, "revision 99"));
    proto_buffer_free(&file);
}

Test(replay, a_later_format_or_rule_is_refused_by_name)
{
    proto_buffer file = record(1);
    after(&file, "reform_perio")[0] = 'x';
    reseal(&file);
    cr_expect_not_null(strstr(verdict_on(&file).sentence, "\"reform_periox\" of a later"));
    file.bytes[4] = 200;
    cr_expect_not_null(strstr(verdict_on(&file).sentence, "version 200"));
    proto_buffer_free(&file);
}

Test(replay, a_file_cut_or_altered_anywhere_names_a_place)
{
    proto_buffer file = record(2);
    uint64_t random = 6;
    for (size_t size = 0; size < file.size; size += 97) {
        proto_buffer cut = {.bytes = file.bytes, .size = size};
        cr_expect_not_null(strstr(verdict_on(&cut).sentence, "at byte"));
    }
    int refused = 0;
    for (int round = 0; round < 500; round++) {
        uint8_t *byte = file.bytes + test_random_in(&random, 0, (int64_t)file.size - 9);
        uint8_t was = *byte;
        *byte = (uint8_t)test_random(&random);
        reseal(&file);
        proto_fault fault = {0};
        proto_replay *replay = proto_replay_read(file.bytes, file.size, &fault);
        refused += !replay;
        cr_expect(replay || strstr(fault.sentence, "at byte"));
        proto_replay_free(replay);
        *byte = was;
    }
    cr_expect_gt(refused, 250);
    proto_buffer_free(&file);
}
