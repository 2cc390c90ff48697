#include <criterion/criterion.h>
#include <string.h>

#include "protocol/replay_file.h"
#include "protocol/replay_relayed.h"
#include "tests/support/support.h"

static const proto_relayed_outcome outcome = {
    .ending = PROTO_RELAYED_RETREAT, .ended_by = 2, .tick = 900, .sums = 6};

static proto_buffer write_replay(void)
{
    proto_buffer file = {0};
    proto_msg setup = proto_default_setup();
    setup.setup_state.battle = 4;
    proto_relayed_begin(&file, &(proto_replay_info){.kind = PROTO_ROOM_RELAYED, .players = {"Red", "Blue"}},
                        &setup);
    proto_relayed_add_frame(&file, 2, 850, &(proto_msg){.id = PROTO_RETREAT, .scheduled = {900, 2, 1}});
    proto_relayed_end(&file, &outcome);
    return file;
}

static void keep_due(void *due, proto_int slot, proto_int tick, const proto_msg *msg)
{
    cr_assert(slot == 2 && tick == 850);
    *(proto_int *)due = msg->scheduled.due;
}

Test(relayed_replay, reads_back_and_is_not_taken_for_one_that_can_be_simulated)
{
    proto_buffer file = write_replay();
    proto_relayed_replay replay;
    proto_fault fault;
    proto_int due = 0;
    cr_assert(proto_replay_is_relayed(file.bytes, file.size));
    cr_assert(proto_relayed_read(file.bytes, file.size, &replay, keep_due, &due, &fault), "%s",
              fault.sentence);
    cr_assert(due == 900 && replay.setup.setup_state.battle == 4 && !strcmp(replay.info.players[1], "Blue"));
    cr_assert(replay.outcome.ending == outcome.ending && replay.outcome.ended_by == 2 &&
              replay.outcome.sums == 6);
    cr_assert_null(proto_replay_read(file.bytes, file.size, &fault));
    cr_assert(strstr(fault.sentence, "cannot be simulated"));
    proto_buffer_free(&file);
}

Test(relayed_replay, damage_is_refused_with_its_place_even_under_a_good_seal)
{
    uint64_t random = 9;
    int refused = 0;
    for (int round = 0; round < 2000; round++) {
        proto_buffer file = write_replay();
        proto_relayed_replay replay;
        proto_fault fault;
        file.size -= PROTO_REPLAY_SEAL_SIZE;
        file.bytes[test_random(&random) % file.size] ^= (uint8_t)test_random_in(&random, 1, 255);
        cr_assert_not(
            proto_relayed_read(file.bytes, file.size + PROTO_REPLAY_SEAL_SIZE, &replay, NULL, NULL, &fault));
        proto_replay_file_seal(&file);
        if (!proto_relayed_read(file.bytes, file.size, &replay, NULL, NULL, &fault)) {
            cr_assert(strstr(fault.sentence, "at byte "), "%s", fault.sentence);
            refused++;
        }
        proto_buffer_free(&file);
    }
    cr_assert_gt(refused, 1000);
}
