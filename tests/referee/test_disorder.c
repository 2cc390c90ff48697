/* Messages that are each in range, in an order that no game would send them. */
#include <criterion/criterion.h>

#include "bridge/stock/referee.h"
#include "protocol/orders.h"
#include "protocol/playback.h"
#include "tests/support/support.h"

static stock_referee *create(sim_catalog *catalog, stock_referee_mode mode)
{
    sim_setup setup = sim_setup_of(catalog->battles[0], SIM_RULES_GOG);
    setup.armies[SIM_ATTACKER] = setup.armies[SIM_DEFENDER] = (sim_army){{8, 0, 0, 4, 0, 4}};
    return stock_referee_create(mode, &(proto_replay_info){.kind = PROTO_ROOM_RELAYED}, catalog->battles[0],
                                &setup);
}

static proto_msg any_message(const stock_referee *referee, int slot, uint64_t *dice)
{
    static const proto_id rare[] = {PROTO_RESYNC_DONE, PROTO_TICK_RESET, PROTO_CHARGE, PROTO_CHARGE,
                                    PROTO_RETREAT};
    proto_int stamp = referee->contenders[slot - 1].stamp;
    int64_t roll = test_random_in(dice, 0, 299);
    if (roll < 5)
        return (proto_msg){.id = rare[roll], .scheduled.due = stamp + test_random_in(dice, 0, 400)};
    if (roll < 10)
        return stock_survivors_message(&referee->sim);
    if (roll < 40)
        return (proto_msg){.id = PROTO_ORDER,
                           .order = {.due = stamp + test_random_in(dice, 10, 90),
                                     .figures = {{slot == 1 ? 0x05 : 0x50}},
                                     .x = test_random_in(dice, 0, 79),
                                     .y = test_random_in(dice, 0, 79),
                                     .serial = test_random_in(dice, 1, 4)}};
    return (proto_msg){
        .id = PROTO_STATE_HASH,
        .state_hash = {.tick = stamp + STOCK_STAMP_PERIOD, .total = test_random_in(dice, 0, 1)}};
}

Test(disorder, the_referees_replay_always_verifies_and_a_stopped_one_names_no_winner)
{
    static sim_catalog catalog;
    static proto_playback playback;
    cr_assert(sim_catalog_open(&catalog));
    int ended = 0;
    int stopped = 0;
    for (uint64_t seed = 1; seed <= 150; seed++) {
        uint64_t dice = seed;
        stock_referee *referee = create(&catalog, STOCK_SURVEY);
        for (int64_t left = test_random_in(&dice, 0, 300); left > 0; left--) {
            int slot = (int)test_random_in(&dice, 1, 2);
            proto_msg msg = any_message(referee, slot, &dice);
            stock_referee_hear(referee, slot, &msg);
        }
        stock_referee_finish(referee,
                             (proto_relayed_ending)test_random_in(&dice, 0, PROTO_RELAYED_INTERRUPTED));
        proto_result result = proto_result_of(&referee->sim, (const char *[]){"", ""});
        cr_assert(!referee->stopped || result.winner == SIM_NO_SIDE, "seed %d", (int)seed);
        ended += result.winner != SIM_NO_SIDE;
        stopped += referee->stopped;

        proto_fault fault = {0};
        proto_buffer file = stock_referee_take_replay(referee, &result);
        proto_replay *replay = proto_replay_read(file.bytes, file.size, &fault);
        cr_assert(replay && proto_playback_verify(&playback, replay, &fault), "seed %d: %s", (int)seed,
                  fault.sentence);
        proto_replay_free(replay);
        proto_buffer_free(&file);
        stock_referee_destroy(referee);
    }
    cr_assert(ended > 0 && stopped > 0);
}

Test(disorder, one_player_cannot_make_the_referee_run_far)
{
    static sim_catalog catalog;
    cr_assert(sim_catalog_open(&catalog));
    for (int resets = 0; resets < 2; resets++) {
        stock_referee *referee = create(&catalog, STOCK_FOLLOW);
        for (proto_int tick = 0; tick < 100000; tick += SIM_STOCK_SUM_PERIOD)
            stock_referee_hear(referee, 1, &(proto_msg){.id = PROTO_TICK, .state_hash.tick = tick});
        if (resets)
            stock_referee_hear(referee, 1, &(proto_msg){.id = PROTO_TICK_RESET});
        else
            stock_referee_finish(referee, PROTO_RELAYED_LEFT);
        cr_assert(referee->stopped && referee->steps == 0);
        stock_referee_destroy(referee);
    }
}
