/* Rated quick matches, fixtures and knockouts, and what a match records. */
#include <criterion/criterion.h>
#include <string.h>

#include "server/league/rated.h"
#include "server/league/tournaments.h"
#include "server/lobby/embargo.h"
#include "server/room/directory.h"
#include "tests/server/rig.h"

#define RATED "{'op':'quick_match','rated':true}"

static server_match last_match;

static void note_match(void *context, const server_event *event)
{
    (void)context;
    if (event->kind == SERVER_MATCH_ENDED)
        last_match = *event->match;
}

static void publish(server_event event)
{
    server_publish(rig_lobby()->host->events, &event);
}

static server_league *league(void)
{
    return rig_lobby()->league.context;
}

static void start(const char *const *settings)
{
    static server_subscriber subscriber;
    rig_start(settings);
    server_subscribe(rig_lobby()->host->events, &subscriber, note_match, NULL);
    publish((server_event){.kind = SERVER_READY});
    ann = rig_register("Ann");
    bob = rig_register("Bob");
}

static server_account_id account_of(const player *p)
{
    return p->client->member.session.account;
}

static player *rated_at(const char *name, int points)
{
    player *p = rig_register(name);
    publish((server_event){SERVER_RATING_FOUND, .rating = &(server_account_rating){account_of(p), points}});
    return p;
}

static bool together(const player *a, const player *b)
{
    return a->client->member.room && a->client->member.room == b->client->member.room;
}

static void begin(player *a, player *b)
{
    SAY(a, "{'op':'ready'}");
    SAY(b, "{'op':'ready'}");
    cr_assert_eq(rig_state(a)->phase, PROTO_PHASE_BATTLE);
}

static void beat(player *winner, player *loser)
{
    begin(winner, loser);
    SAY(loser, "{'op':'retreat'}");
    cr_assert_eq(rig_state(winner)->phase, PROTO_PHASE_RESULT);
}

static void pair_up(void)
{
    SAY(ann, RATED);
    SAY(bob, RATED);
    cr_assert(together(ann, bob));
}

Test(rated, is_for_accounts_and_nobody_meets_themselves_or_an_unrated_player)
{
    start(NULL);
    player *guest = rig_connect("Guest");
    REFUSED("account_needed", guest, RATED);
    SAY(ann, RATED);
    REFUSED("already_in_room", rig_sign_in(ann), RATED);
    REFUSED("room_full", guest, "{'op':'join_room','room':'%s'}", rig_state(ann)->room);
    SAY(bob, "{'op':'quick_match'}");
    rig_wait(600 * SERVER_SECOND);
    cr_expect(!together(ann, bob) && rig_state(ann)->contest.rated && !rig_state(bob)->contest.rated);
}

Test(rated, pairs_the_nearest_and_reaches_further_with_the_wait)
{
    start(NULL);
    player *strong = rated_at("Strong", 2000);
    player *weak = rated_at("Weak", 1000);
    player *middling = rated_at("Middling", 1420);
    player *upper = rated_at("Upper", 1550);
    cr_expect_str_eq(strong->last[PROTO_CHAT].chat.text, "Your rating is now 2000 (+500).");
    for (player **each = (player *[]){strong, weak, middling, upper, ann, NULL}; *each; each++)
        SAY(*each, RATED);
    cr_expect(together(ann, upper));
    SAY(weak, "{'op':'ready'}");
    rig_wait(12500 * SERVER_MILLISECOND);
    cr_expect(!together(weak, middling), "420 points are out of reach for 12 s");
    rig_wait(SERVER_SECOND);
    cr_assert(together(weak, middling));
    cr_expect(rig_setup(weak)->ready[weak->client->member.slot - 1]);
    cr_expect_eq(rig_lobby()->rooms->count, 3);
}

Test(rated, draws_its_map_from_the_pool_and_its_sides_by_lot)
{
    start(ARGS("ladder.maps=two-bridges, Tinder-Wood"));
    int seen[2][PROTO_SEATS] = {0};
    for (int i = 0; i < 100; i++) {
        pair_up();
        const proto_setup_state *setup = rig_setup(ann);
        bool first = strcmp(setup->map, "two-bridges") == 0;
        cr_assert(first || strcmp(setup->map, "tinder-wood") == 0, "%s", setup->map);
        cr_assert_eq(setup->attacker_budget, setup->defender_budget);
        seen[first][setup->defender_slot - 1]++;
        SAY(ann, "{'op':'leave_room'}");
        SAY(bob, "{'op':'leave_room'}");
        rig_wait(SERVER_SECOND);
    }
    cr_expect(seen[0][0] && seen[0][1] && seen[1][0] && seen[1][1]);
    cr_expect_eq(rig_lobby()->rooms->count, 0);
}

Test(rated, a_pool_holds_only_equal_maps)
{
    start(NULL);
    proto_fault fault;
    for (const char *const *pool = ARGS("long-meadow,nowhere", "greystone-keep"); *pool; pool++) {
        cr_assert(server_config_assign(rig_config(), test_format("ladder.maps=%s", *pool), &fault));
        cr_expect(!server_config_suits(rig_config(), rig_lobby()->host->catalog, &fault), "%s", *pool);
    }
}

Test(rated, has_no_assistant_handicap_or_stand_in_and_leaving_loses)
{
    start(ARGS("match.stand_in=on"));
    pair_up();
    REFUSED("locked", ann, "{'op':'seat_options','assist':true}");
    REFUSED("locked", ann, "{'op':'tiers','tiers':[0,4]}");
    REFUSED("locked", ann, "{'op':'seat_bot','bot':'commander','slot':1}");
    cr_expect_eq(ann->client->member.room->setup.prices, SIM_PRICES_BALANCED);
    begin(ann, bob);
    server_account_id leaver = account_of(bob);
    rig_drop(bob);
    rig_wait(121 * SERVER_SECOND);
    cr_expect_str_eq(last_match.ending, "forfeit");
    cr_expect(last_match.info.contest.rated && server_match_score(&last_match, 1) == PROTO_WON);
    cr_expect(last_match.info.first.account == account_of(ann) && last_match.info.second.account == leaver);
    player *late = rig_register("Late");
    SAY(late, RATED);
    cr_expect(!together(ann, late), "nobody is paired again without asking");
}

Test(rated, whoever_is_not_ready_in_time_is_sent_back_and_the_other_waits_on)
{
    start(NULL);
    pair_up();
    SAY(ann, "{'op':'ready'}");
    rig_wait((LEAGUE_READY_SECONDS - 1) * SERVER_SECOND);
    cr_assert(together(ann, bob));
    rig_wait(2 * SERVER_SECOND);
    cr_expect(bob->count[PROTO_LEFT] == 1 && !bob->client->member.room && !last_match.ending);
    SAY(bob, RATED);
    cr_expect(together(ann, bob));
}

Test(rated, a_battle_that_the_journal_brings_back_is_still_rated_and_locked)
{
    start(NULL);
    rig_journal();
    pair_up();
    begin(ann, bob);
    const proto_buffer *file = rig_journal();
    cr_assert_eq(rig_restart(file->bytes, file->size), 1);
    publish((server_event){.kind = SERVER_READY});
    player *back = rig_resume(ann);
    cr_expect(rig_state(back)->contest.rated && rig_state(back)->locked);
}

Test(embargo, holds_all_back_in_order_until_the_replay_is_safe_or_the_time_is_up)
{
    start(NULL);
    pair_up();
    server_room *room = ann->client->member.room;
    int told = ann->total;
    lobby_embargo_room(rig_lobby(), room, "one");
    SAY(bob, "{'op':'chat','text':'first'}");
    SAY(bob, "{'op':'chat','text':'second'}");
    lobby_lift_embargoes(rig_lobby(), "another");
    cr_expect_eq(ann->total, told);
    lobby_lift_embargoes(rig_lobby(), "one");
    cr_expect(ann->total == told + 2 && strcmp(ann->last[PROTO_CHAT].chat.text, "second") == 0);

    player *watcher = rig_connect("Watcher");
    SAY(watcher, "{'op':'join_room','room':'%s','spectate':true}", room->name);
    lobby_embargo_room(rig_lobby(), room, "two");
    SAY(bob, "{'op':'chat','text':'third'}");
    rig_drop(bob);
    lobby_dismiss(watcher->client, PROTO_ERR_KICKED, "Goodbye.");
    cr_expect(watcher->closed && watcher->count[PROTO_ERROR] == 1 && watcher->count[PROTO_CHAT] == 1);
    rig_wait(LOBBY_EMBARGO_MAX - SERVER_MILLISECOND);
    cr_expect_str_eq(ann->last[PROTO_CHAT].chat.text, "second");
    rig_wait(SERVER_MILLISECOND);
    cr_expect_str_eq(ann->last[PROTO_CHAT].chat.text, "third");
}

static proto_replay *latest_replay(void)
{
    return proto_replay_read(rig_events()->latest.bytes, rig_events()->latest.size, &(proto_fault){0});
}

Test(record, a_replay_says_who_was_a_bot_who_was_helped_and_how_the_armies_were_made)
{
    start(NULL);
    SAY(ann, "{'op':'create_room'}");
    SAY(ann, "{'op':'seat_bot','bot':'commander','skill':'knight'}");
    SAY(ann, "{'op':'seat_options','assist':true,'stand_in':true}");
    SAY(ann, "{'op':'custom_armies','open':true}");
    SAY(ann, "{'op':'tiers','tiers':[1,3]}");
    SAY(ann, "{'op':'ready'}");
    server_account_id account = account_of(ann);
    rig_drop(ann);
    rig_wait(2 * SERVER_SECOND);
    SAY(rig_resume(ann), "{'op':'retreat'}");
    proto_replay *replay = latest_replay();
    const proto_replay_info *info = &replay->info;
    cr_expect(info->has_seats && info->custom_armies && !info->contest.rated);
    cr_expect(info->first.account == account && info->first.assist && info->first.tier == 1 &&
              !info->first.bot);
    cr_expect(info->second.bot == PROTO_BOT_COMMANDER && info->second.skill == SIM_SKILL_KNIGHT &&
              info->second.tier == 3 && !info->second.account);
    cr_expect(replay->result.defender.stood_in && !replay->result.attacker.stood_in);
    proto_replay_free(replay);
}

/* Tournaments. */

static const proto_tournament *hold(proto_tournament terms, const char *const *names)
{
    size_t count = 0;
    proto_fault fault = {0};
    terms.rules = SIM_RULES_FAIR; /* Under these a retreat loses. */
    while (names[count])
        count++;
    const proto_tournament *begun = league_begin_tournament(league(), &terms, names, count, &fault);
    cr_assert_not_null(begun, "%s", fault.sentence);
    return begun;
}

static const proto_fixture *fixture_of(const proto_tournament *tournament, size_t index)
{
    return (const proto_fixture *)tournament->fixtures.data + index;
}

static void meet_in(const char *room, player *a, player *b)
{
    for (player **each = (player *[]){a, b, NULL}; *each; each++) {
        if ((*each)->client->member.room)
            SAY(*each, "{'op':'leave_room'}");
        SAY(*each, "{'op':'join_room','room':'%s'}", room);
    }
}

Test(fixture, waits_for_its_two_accounts_and_anyone_may_watch)
{
    start(NULL);
    hold((proto_tournament){.name = "Final", .best_of = 1}, ARGS("ann", "BOB"));
    cr_expect(strstr(bob->last[PROTO_CHAT].chat.text, "against Ann is waiting, in the room \"Final\""));
    rig_wait(3600 * SERVER_SECOND);
    player *stranger = rig_register("Eve");
    REFUSED("room_full", stranger, "{'op':'join_room','room':'Final'}");
    REFUSED("room_full", rig_connect("Ann"), "{'op':'join_room','room':'Final'}");
    SAY(stranger, "{'op':'join_room','room':'Final','spectate':true}");
    SAY(stranger, "{'op':'leave_room'}");
    meet_in("Final", bob, ann);
    cr_expect(ann->client->member.slot == 1 && bob->client->member.slot == 2);
    REFUSED("locked", bob, "{'op':'choose_battle','map':'two-bridges'}");

    room_close(ann->client->member.room, &(proto_fault){PROTO_ERR_KICKED, "Closed."});
    SAY(rig_sign_in(bob), "{'op':'join_room','room':'Final'}");
}

Test(fixture, takes_its_maps_in_turn_with_sides_alternating_until_one_has_won_most)
{
    start(ARGS("match.rules=gog"));
    const proto_tournament *cup =
        hold((proto_tournament){.name = "Cup", .best_of = 3, .maps = {"hedgerows", "Two-Bridges"}},
             ARGS("Ann", "Bob"));
    meet_in("Cup", ann, bob);
    for (int game = 0; game < 3; game++) {
        beat(game == 1 ? ann : bob, game == 1 ? bob : ann);
        cr_expect_str_eq(last_match.map, game == 1 ? "two-bridges" : "hedgerows");
        cr_expect_eq(last_match.result.attacker.slot, game == 1 ? 1 : 2);
        cr_expect_str_eq(last_match.info.rule_set, "fair");
    }
    const proto_contest *shown = &rig_state(ann)->contest;
    cr_expect(shown->over && shown->wins[0] == 1 && shown->wins[1] == 2);
    cr_expect(cup->state == PROTO_TOURNAMENT_FINISHED && strcmp(cup->winner, "Bob") == 0);
    REFUSED("not_allowed", ann, "{'op':'ready'}");
    SAY(ann, "{'op':'leave_room'}");
    SAY(bob, "{'op':'leave_room'}");
    cr_expect_eq(rig_lobby()->rooms->count, 0);
}

/* As the history does with each replay that it enters. */
static void find_again(const server_match *match)
{
    server_fixture_score score;
    cr_assert(server_match_fixture_score(match, &score));
    publish((server_event){SERVER_SCORE_FOUND, .score = &score});
}

Test(fixture, a_game_counts_once_and_one_that_is_drawn_or_abandoned_is_played_again)
{
    start(NULL);
    const proto_fixture *fixture =
        fixture_of(hold((proto_tournament){.name = "Cup", .best_of = 3}, ARGS("Ann", "Bob")), 0);
    meet_in("Cup", ann, bob);
    beat(ann, bob);
    find_again(&last_match);
    cr_expect(fixture->games == 1 && fixture->wins[0] == 1);

    server_match drawn = last_match;
    drawn.info.contest = rig_state(ann)->contest;
    drawn.result.winner = SIM_NO_SIDE;
    drawn.result.ending = SIM_END_STALEMATE;
    find_again(&drawn);
    cr_expect(fixture->games == 2 && fixture->wins[0] == 1 && !fixture->wins[1]);

    begin(ann, bob);
    rig_drop(ann);
    rig_drop(bob);
    rig_wait(200 * SERVER_SECOND);
    cr_expect_str_eq(last_match.ending, "unfinished");
    cr_expect(fixture->games == 2 && fixture->state == PROTO_FIXTURE_OPEN &&
              rooms_find(rig_lobby()->rooms, "Cup"));
}

Test(knockout, has_byes_and_walkovers_and_comes_to_a_winner)
{
    start(NULL);
    player *cy = rig_register("Cy");
    player *di = rig_register("Di");
    rig_register("Ed");
    player *squatter = rig_connect("Squatter");
    SAY(squatter, "{'op':'create_room','room':'cup final'}");
    const proto_tournament *cup =
        hold((proto_tournament){.name = "Cup", .best_of = 1, .walkover_seconds = 60},
             ARGS("Ann", "Bob", "Cy", "Di", "Ed"));
    cr_expect(fixture_of(cup, 0)->state == PROTO_FIXTURE_BYE &&
              fixture_of(cup, 4)->state == PROTO_FIXTURE_PENDING);

    SAY(di, "{'op':'join_room','room':'Cup quarter-final 2'}");
    rig_wait(600 * SERVER_SECOND);
    SAY(di, "{'op':'ready'}");
    rig_wait(59 * SERVER_SECOND);
    cr_expect_eq(fixture_of(cup, 1)->state, PROTO_FIXTURE_OPEN, "only the time spent ready counts");
    rig_wait(2 * SERVER_SECOND);
    cr_expect_eq(fixture_of(cup, 1)->state, PROTO_FIXTURE_WALKOVER);

    meet_in("Cup semi-final 1", ann, di);
    beat(di, ann);
    meet_in("Cup semi-final 2", bob, cy);
    begin(bob, cy);
    proto_fault fault;
    cr_expect_null(league_award_walkover(league(), "Cup semi-final 2", "Ann", &fault));
    cr_assert_not_null(league_award_walkover(league(), "Cup semi-final 2", "cy", &fault));
    cr_expect(rig_state(bob)->phase == PROTO_PHASE_RESULT && rig_state(bob)->contest.over);

    cr_expect_str_eq(fixture_of(cup, 6)->room, "Cup #2");
    meet_in("Cup #2", di, cy);
    beat(cy, di);
    SAY(squatter, "{'op':'get_tournament','id':1}");
    cr_expect_str_eq(squatter->last[PROTO_TOURNAMENT].tournament.winner, "Cy");
    SAY(squatter, "{'op':'list_tournaments'}");
    cr_expect_eq(squatter->last[PROTO_TOURNAMENTS].page.total, 1);
    REFUSED("bad_field", squatter, "{'op':'get_tournament','id':2}");
}

/* Ann has been ready for 50 s of the 60, and Bob has not. */
static const proto_fixture *keep_ann_waiting(void)
{
    start(NULL);
    const proto_tournament *final =
        hold((proto_tournament){.name = "Final", .best_of = 3, .walkover_seconds = 60, .custom_armies = true},
             ARGS("Ann", "Bob"));
    meet_in("Final", ann, bob);
    SAY(ann, "{'op':'ready'}");
    rig_wait(50 * SERVER_SECOND);
    return fixture_of(final, 0);
}

static void expect_walkover_in(int seconds, const proto_fixture *fixture, int winner_slot)
{
    rig_wait((seconds - 1) * SERVER_SECOND);
    cr_expect_eq(fixture->state, PROTO_FIXTURE_OPEN);
    rig_wait(2 * SERVER_SECOND);
    cr_expect(fixture->state == PROTO_FIXTURE_WALKOVER && fixture->winner_slot == winner_slot);
}

#define SMALL_ARMY "{'op':'army','counts':[40,0,0,0,0,0,0,0,0,0,0]}"

Test(walkover, is_not_put_off_by_a_change_of_shield_or_by_going_out_and_in)
{
    const proto_fixture *fixture = keep_ann_waiting();
    SAY(bob, "{'op':'shield_request','shield':4}");
    cr_expect(rig_setup(ann)->ready[0]);
    SAY(bob, "{'op':'leave_room'}");
    SAY(bob, "{'op':'join_room','room':'Final'}");
    cr_expect(rig_setup(ann)->ready[0]);
    expect_walkover_in(10, fixture, 1);
}

Test(walkover, is_put_off_by_a_new_army_only_while_its_buyer_is_ready)
{
    const proto_fixture *fixture = keep_ann_waiting();
    SAY(bob, SMALL_ARMY);
    cr_expect_not(rig_setup(ann)->ready[0], "she has not seen that army");
    SAY(bob, "{'op':'ready'}");
    rig_wait(30 * SERVER_SECOND);
    SAY(bob, "{'op':'ready','withdraw':true}");
    expect_walkover_in(10, fixture, 1);
}

Test(walkover, goes_to_a_player_who_is_ready_with_a_new_army_that_is_never_answered)
{
    const proto_fixture *fixture = keep_ann_waiting();
    SAY(bob, SMALL_ARMY);
    SAY(bob, "{'op':'ready'}");
    SAY(ann, "{'op':'shield_request','shield':4}");
    expect_walkover_in(60, fixture, 2);
}

Test(walkover, is_waited_for_afresh_after_withdrawing_buying_or_a_battle)
{
    const proto_fixture *fixture = keep_ann_waiting();
    for (const char *const *step = ARGS("{'op':'ready','withdraw':true}", SMALL_ARMY); *step; step++) {
        SAY(ann, "%s", *step);
        rig_wait(100 * SERVER_SECOND);
        SAY(ann, "{'op':'ready'}");
        rig_wait(50 * SERVER_SECOND);
    }
    SAY(bob, "{'op':'ready'}");
    SAY(bob, "{'op':'retreat'}");
    rig_wait(100 * SERVER_SECOND);
    SAY(ann, "{'op':'ready'}");
    expect_walkover_in(60, fixture, 1);
}

Test(knockout, once_cancelled_its_empty_rooms_close_and_its_battles_count_for_nothing)
{
    start(NULL);
    rig_register("Cy");
    rig_register("Di");
    const proto_tournament *cup =
        hold((proto_tournament){.name = "Cup", .best_of = 1}, ARGS("Ann", "Cy", "Di", "Bob"));
    meet_in("Cup semi-final 1", ann, bob);
    begin(ann, bob);
    proto_fault fault;
    cr_assert(league_cancel_tournament(league(), cup->id, &fault));
    SAY(bob, "{'op':'retreat'}");
    rig_wait(SERVER_SECOND);
    cr_expect(rig_lobby()->rooms->count == 1 && !fixture_of(cup, 0)->games);
    cr_expect(!league_cancel_tournament(league(), cup->id, &fault));
}

Test(knockout, bad_terms_are_refused_and_change_nothing)
{
    start(NULL);
    hold((proto_tournament){.name = "Cup", .best_of = 1}, ARGS("Ann", "Bob"));
    static const struct {
        proto_tournament terms;
        const char *names[2], *sentence;
    } cases[] = {
        {{.best_of = 2}, {"Ann", "Bob"}, "best of 1, 3, 5, 7 or 9"},
        {{.best_of = 1}, {"Ann", "ANN"}, "Ann is named twice"},
        {{.best_of = 1}, {"Ann", "Zed"}, "no account called \"Zed\""},
        {{.best_of = 1}, {"Ann"}, "Name 2 to 128"},
        {{.best_of = 1, .maps = {"nowhere"}}, {"Ann", "Bob"}, "no map called \"nowhere\""},
        {{.best_of = 1, .name = "cup"}, {"Ann", "Bob"}, "still being played"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        proto_fault fault = {0};
        cr_expect_null(league_begin_tournament(league(), &cases[i].terms, cases[i].names,
                                               cases[i].names[1] ? 2 : 1, &fault));
        cr_expect(strstr(fault.sentence, cases[i].sentence), "%s", fault.sentence);
    }
    cr_expect(league_tournament_count(league()) == 1 && rig_lobby()->rooms->count == 1);
}
