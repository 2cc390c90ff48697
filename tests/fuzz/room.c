/* Hosted rooms and replay viewers, under any sequence of messages that the table allows, drops and waits. */
#include "tests/fuzz/lobby.h"

enum { EMPTY, SEATED, IN_BATTLE, AGAINST_BOT, WATCHING_REPLAY, OPENINGS };
enum { MOST_STEPS = 100 };

static void must_send(int client, proto_msg msg)
{
    FUZZ_CHECK_WITH(fuzz_client_send(client, &msg), proto_op_name(msg.id));
}

static void play_opening(int opening)
{
    if (opening == EMPTY)
        return;
    must_send(0, (proto_msg){.id = PROTO_CREATE_ROOM, .entry.room = "r"});
    if (opening == AGAINST_BOT)
        must_send(0, (proto_msg){.id = PROTO_SEAT_BOT, .choice.bot = PROTO_BOT_COMMANDER});
    else
        must_send(1, (proto_msg){.id = PROTO_JOIN_ROOM, .entry.room = "r"});
    if (opening == SEATED)
        return;
    for (int client = 0; client < (opening == AGAINST_BOT ? 1 : PROTO_SEATS); client++)
        must_send(client, (proto_msg){.id = PROTO_READY});
    FUZZ_CHECK(room_find(fuzz_server.lobby, "r")->phase == PROTO_PHASE_BATTLE);
    if (opening != WATCHING_REPLAY)
        return;
    fuzz_server_wait(3 * ROOM_SECOND);
    must_send(1, (proto_msg){.id = PROTO_LEAVE_ROOM});
    must_send(1, (proto_msg){.id = PROTO_WATCH_REPLAY, .replay_state.replay = "r"});
}

static void run(fuzz_input *input)
{
    int opening = fuzz_byte(input) % OPENINGS;
    fuzz_server_open(fuzz_byte(input));
    play_opening(opening);
    for (int steps = 0; input->size && steps < MOST_STEPS; steps++)
        fuzz_client_step(input);
    fuzz_server_close();
}

static void sow_all(fuzz_sower *sow)
{
    for (uint8_t seed = 0; seed < 6 * OPENINGS; seed++)
        sow(FUZZ_BYTES(seed), fuzz_noise(seed, 200));
}

const fuzz_target fuzz_room = {"room", run, sow_all, .longest = 500, .brief_runs = 100};
