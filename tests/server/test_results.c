/* A result tells apart the men who fell, those who never came, and those whom a calculation took. */
#include <criterion/criterion.h>

#include "tests/server/rig.h"

static int sum(const proto_int counts[SIM_SOLDIER_TYPES])
{
    int men = 0;
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++)
        men += (int)counts[type];
    return men;
}

static int fallen(const proto_side_result *side)
{
    return sum(side->entered) - sum(side->left_out) - sum(side->calculated) - sum(side->survivors);
}

static void begin(void)
{
    SAY(ann, "{'op':'ready'}");
    SAY(bob, "{'op':'ready'}");
}

Test(results, men_without_a_place_are_counted_apart_even_after_a_restart)
{
    rig_seat_both(NULL);
    SAY(ann, "{'op':'choose_rules','rules':'gog'}");
    SAY(ann, "{'op':'custom_armies','open':true}");
    SAY(ann, "{'op':'army','counts':[260,50,50,50,50,100,40]}");
    SAY(bob, "{'op':'army','counts':[260,50,50,50,50,100,40]}");
    SAY(ann, "{'op':'shield_request','shield':5}");
    begin();
    const proto_buffer *journal = rig_journal();
    cr_assert_eq(rig_restart(journal->bytes, journal->size), 1);
    player *back = rig_resume(ann);
    const proto_take_field *field = &back->last[PROTO_TAKE_FIELD].take_field;
    cr_expect(field->shields[0] == 5 && field->shields[1] == 2);
    SAY(rig_resume(bob), "{'op':'retreat'}");
    const proto_result *result = &back->last[PROTO_RESULT].result;
    cr_expect(sum(result->attacker.left_out) == 0 && sum(result->defender.left_out) == 600 - 516);
    cr_expect(fallen(&result->attacker) == 0 && fallen(&result->defender) == 0);
    cr_expect_str_eq(field->replay, result->replay);
}

Test(results, a_stalemate_is_counted_down_and_nobody_fell_in_it)
{
    rig_seat_both(NULL);
    SAY(ann, "{'op':'tiers','tiers':[2,4]}");
    begin();
    rig_wait(119 * SERVER_SECOND);
    cr_expect_eq(rig_state(ann)->stalemate_tick, 0);
    rig_wait(3 * SERVER_SECOND);
    proto_int warned_of = rig_state(ann)->stalemate_tick;
    rig_wait(60 * SERVER_SECOND);
    const proto_result *result = &ann->last[PROTO_RESULT].result;
    cr_expect(result->ending == SIM_END_STALEMATE && result->tick == warned_of);
    cr_expect(fallen(&result->attacker) == 0 && fallen(&result->defender) == 0);
    cr_expect(sum(result->attacker.calculated) == sum(result->attacker.entered) &&
              sum(result->defender.calculated) > 0);
    proto_result stored = rig_verified_replay();
    cr_expect_arr_eq(stored.defender.calculated, result->defender.calculated,
                     sizeof stored.defender.calculated);
}

Test(results, a_loss_calls_the_countdown_off)
{
    rig_begin_battle(NULL);
    rig_wait(122 * SERVER_SECOND);
    cr_assert_gt(rig_state(ann)->stalemate_tick, 0);
    SAY(ann, "{'op':'charge'}");
    SAY(bob, "{'op':'charge'}");
    rig_wait(30 * SERVER_SECOND);
    cr_expect(rig_state(ann)->phase == PROTO_PHASE_BATTLE && rig_state(ann)->stalemate_tick == 0);
}

Test(results, one_who_is_kicked_did_not_leave)
{
    rig_begin_battle(NULL);
    server_session_kick(&bob->client->member.session, &(proto_fault){PROTO_ERR_KICKED, "Out."});
    const proto_result *result = &ann->last[PROTO_RESULT].result;
    cr_expect(result->attacker.departure == PROTO_SENT_AWAY && result->defender.departure == 0);
    cr_expect_eq(rig_verified_replay().attacker.departure, PROTO_SENT_AWAY);
}

Test(results, a_guest_who_registers_in_a_battle_has_the_rematch_as_that_account)
{
    rig_begin_battle(NULL);
    SAY(ann, "{'op':'register','name':'Ann'}");
    const room_seat *seat = &ann->client->member.room->seats[0];
    cr_expect_eq(seat->account, 0);
    SAY(bob, "{'op':'retreat'}");
    cr_expect(seat->account && seat->account == ann->client->member.session.account);
}
