/* Nobody is stranded: waiting apart, being away, and coming back. */
#include <criterion/criterion.h>

#include "tests/server/rig.h"

static const char *room_of(const player *p)
{
    return p->last[PROTO_ENTERED].entered.room;
}

static bool sit_together(const player *a, const player *b)
{
    return a->client->member.room && a->client->member.room == b->client->member.room &&
           a->last[PROTO_ENTERED].entered.slot + b->last[PROTO_ENTERED].entered.slot == 3;
}

static player *seek(const char *name, int device)
{
    player *p = rig_connect_raw();
    SAY(p, "{'op':'hello','version':1,'name':'%s','device':%d}", name, device);
    SAY(p, "{'op':'quick_match'}");
    return p;
}

Test(returning, two_who_are_left_waiting_apart_meet)
{
    rig_start(NULL);
    player *a = seek("A", 1), *c = seek("C", 3), *b = seek("B", 2);
    SAY(b, "{'op':'ready'}");
    SAY(c, "{'op':'leave_room'}");
    rig_wait(SERVER_SECOND);
    cr_assert(sit_together(a, b));
    cr_expect_eq(rig_lobby()->rooms->count, 1);
    SAY(a, "{'op':'ready'}");
    cr_expect_eq(b->count[PROTO_TAKE_FIELD], 1, "one who was ready stays so");
}

Test(returning, a_waiter_who_drops_for_a_moment_meets_the_next)
{
    rig_start(NULL);
    player *a = seek("A", 1);
    rig_drop(a);
    player *b = seek("B", 2);
    SAY(b, "{'op':'tiers','tiers':[0,4]}");
    SAY(b, "{'op':'ready'}");
    a = rig_resume(a);
    rig_wait(SERVER_SECOND);
    cr_assert(sit_together(a, b));
    cr_expect(!rig_setup(a)->ready[1] && rig_setup(b)->tiers[1] == SIM_MIDDLE_TIER);
}

Test(returning, the_waiter_who_has_spectators_is_not_the_one_moved)
{
    rig_start(NULL);
    player *a = seek("A", 1), *c = seek("C", 3), *b = seek("B", 2), *watcher = rig_connect("W");
    SAY(watcher, "{'op':'join_room','room':'%s','spectate':true}", room_of(b));
    SAY(c, "{'op':'leave_room'}");
    rig_wait(SERVER_SECOND);
    cr_expect(sit_together(a, b));
    cr_expect_str_eq(room_of(a), room_of(watcher));
}

Test(returning, two_tabs_of_one_device_are_not_paired_and_each_gets_a_stranger)
{
    rig_start(NULL);
    player *first = seek("A", 1), *second = seek("A", 1);
    rig_wait(SERVER_SECOND);
    cr_expect_not(sit_together(first, second));
    cr_expect(sit_together(first, seek("B", 2)));
    cr_expect(sit_together(second, seek("C", 3)));
}

Test(returning, an_inviters_seat_is_kept_for_longer_until_a_battle)
{
    rig_start(NULL);
    ann = rig_connect("Ann");
    SAY(ann, "{'op':'create_room','room':'r'}");
    SAY(ann, "{'op':'invite'}");
    rig_drop(ann);
    rig_wait(1700 * SERVER_SECOND);
    bob = rig_connect("Bob");
    SAY(bob, "{'op':'join_room','room':'r'}");
    rig_wait(SERVER_SECOND);
    ann = rig_resume(ann);
    SAY(ann, "{'op':'ready'}");
    SAY(bob, "{'op':'ready'}");
    rig_drop(ann);
    rig_wait(121 * SERVER_SECOND);
    cr_expect_eq(bob->last[PROTO_RESULT].result.defender.departure, PROTO_STAYED_AWAY);

    SAY(bob, "{'op':'invite'}");
    rig_drop(bob);
    rig_wait(1801 * SERVER_SECOND);
    cr_expect_eq(rig_lobby()->rooms->count, 0);
}

Test(returning, a_code_does_not_lead_into_a_public_room)
{
    rig_start(NULL);
    SAY(rig_connect("Stranger"), "{'op':'create_room','room':'r'}");
    REFUSED("no_such_room", rig_connect("Ann"), "{'op':'join_room','room':'r','code':'ABCDEFGH'}");
}

Test(returning, a_pause_against_a_bot_outlasts_a_reload_but_not_a_stand_ins_wait)
{
    rig_start(NULL);
    ann = rig_connect("Ann");
    SAY(ann, "{'op':'create_room'}");
    SAY(ann, "{'op':'seat_bot','bot':'classic'}");
    SAY(ann, "{'op':'seat_options','stand_in':true}");
    SAY(ann, "{'op':'ready'}");
    SAY(ann, "{'op':'pause','paused':true}");
    rig_drop(ann);
    rig_wait(100 * SERVER_SECOND);
    ann = rig_resume(ann);
    rig_wait(1000 * SERVER_SECOND);
    cr_expect(rig_state(ann)->hold == PROTO_HOLD_PAUSE && rig_battle(ann)->tick == 0);
    rig_drop(ann);
    rig_wait(122 * SERVER_SECOND);
    ann = rig_resume(ann);
    cr_expect(rig_state(ann)->hold == PROTO_HOLD_NONE && rig_battle(ann)->tick > 0);
}

Test(returning, a_pause_is_told_while_the_opponent_is_away_and_so_is_its_end)
{
    rig_begin_battle(NULL);
    rig_drop(bob);
    SAY(ann, "{'op':'pause','paused':true}");
    cr_expect(rig_state(ann)->hold == PROTO_HOLD_MISSING && rig_state(ann)->paused_by == 1);
    rig_wait(61 * SERVER_SECOND);
    cr_expect(rig_state(ann)->hold == PROTO_HOLD_MISSING && rig_state(ann)->paused_by == 0);
}

Test(returning, chat_is_sent_again_from_when_the_seat_was_taken_but_for_the_ignored)
{
    rig_start(NULL);
    ann = rig_connect("Ann"), bob = rig_connect("Bob");
    player *pest = rig_connect("Pest");
    SAY(ann, "{'op':'create_room','room':'r'}");
    SAY(ann, "{'op':'chat','text':'before'}");
    SAY(bob, "{'op':'join_room','room':'r'}");
    SAY(pest, "{'op':'join_room','room':'r','spectate':true}");
    rig_drop(bob);
    SAY(ann, "{'op':'chat','text':'meanwhile'}");
    SAY(pest, "{'op':'chat','text':'boo'}");
    bob = rig_resume(bob);
    SAY(bob, "{'op':'ignore','name':'pest'}");
    SAY(bob, "{'op':'get_chat'}");
    const proto_chat *line = &bob->last[PROTO_CHAT].chat;
    cr_expect(bob->count[PROTO_CHAT] == 1 && line->number == 2 && line->slot == 1);
    cr_expect_str_eq(line->text, "meanwhile");
    cr_expect_eq(ann->last[PROTO_CHAT].chat.number, 3);
    REFUSED("not_seated", pest, "{'op':'get_chat'}");
}

Test(returning, a_seat_can_be_given_up_from_outside_with_its_token)
{
    rig_begin_battle(NULL);
    const char *token = bob->last[PROTO_ENTERED].entered.token;
    player *elsewhere = rig_connect("Bob");
    REFUSED("already_in_room", bob, "{'op':'give_up_seat','token':'%s'}", token);
    REFUSED("wrong_token", elsewhere, "{'op':'give_up_seat','token':'guess'}");
    SAY(elsewhere, "{'op':'give_up_seat','token':'%s'}", token);
    const proto_result *result = &ann->last[PROTO_RESULT].result;
    cr_expect(bob->closed && result->ending == SIM_END_FORFEIT && result->winner == SIM_DEFENDER);
    cr_expect_eq(result->attacker.departure, PROTO_WALKED_OUT);

    rig_drop(ann);
    SAY(elsewhere, "{'op':'give_up_seat','token':'%s'}", ann->last[PROTO_ENTERED].entered.token);
    rig_wait(SERVER_SECOND);
    cr_expect_eq(rig_lobby()->rooms->count, 0);
}

Test(returning, a_spectator_takes_a_seat_that_comes_free)
{
    rig_seat_both(NULL);
    player *cal = rig_connect("Cal");
    SAY(cal, "{'op':'join_room','room':'r','spectate':true}");
    REFUSED("room_full", cal, "{'op':'take_seat'}");
    REFUSED("already_in_room", ann, "{'op':'take_seat'}");
    SAY(bob, "{'op':'leave_room'}");
    SAY(cal, "{'op':'take_seat'}");
    cr_expect(sit_together(ann, cal) && rig_state(ann)->spectators == 0);
    cr_expect_str_eq(ann->seats[1].name, "Cal");
}

Test(returning, only_a_fighter_who_asks_is_dropped_sooner_and_a_ping_confirms_no_result)
{
    rig_seat_both(NULL);
    rig_drop(bob);
    player *page = rig_connect_raw();
    SAY(page, "{'op':'hello','version':1,'silence_ms':4000}");
    SAY(page, "{'op':'resume','token':'%s'}", bob->last[PROTO_ENTERED].entered.token);
    cr_expect_eq(lobby_patience_with(page->client), 0);
    SAY(ann, "{'op':'ready'}");
    SAY(page, "{'op':'ready'}");
    cr_expect(lobby_patience_with(page->client) == 4 * SERVER_SECOND && !lobby_patience_with(ann->client));
    SAY(ann, "{'op':'retreat'}");
    SAY(ann, "{'op':'setup_enter'}");
    SAY(page, "{'op':'ping'}");
    cr_expect_eq(page->count[PROTO_PONG], 1);
    cr_expect_eq(rig_resume(page)->count[PROTO_RESULT], 1);
}
