#include "server/league/rated.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/league/rooms.h"
#include "server/lobby/entry.h"
#include "server/lobby/quick.h"
#include "server/players/rating.h"
#include "server/room/directory.h"
#include "server/room/naming.h"
#include "server/room/seats.h"
#include "server/room/setup.h"

typedef struct league_rating {
    server_index_entry by_account;
    SLIST_ENTRY(league_rating) link;
    int points;
} league_rating;

static int points_of(const server_league *league, server_account_id account)
{
    const league_rating *held = server_index_find(&league->ratings, &account, sizeof account);
    return held ? held->points : (int)SERVER_FIRST_RATING.rating;
}

void league_take_rating(server_league *league, const server_account_rating *rating)
{
    league_rating *held = server_index_find(&league->ratings, &rating->account, sizeof rating->account);
    if (!held && (held = calloc(1, sizeof *held))) {
        held->points = (int)SERVER_FIRST_RATING.rating;
        server_index_add(&league->ratings, &held->by_account, held, &rating->account, sizeof rating->account);
        SLIST_INSERT_HEAD(&league->all_ratings, held, link);
    }
    if (!held || held->points == rating->points)
        return;
    if (league->serving)
        league_tell(league, rating->account, "Your rating is now %d (%+d).", rating->points,
                    rating->points - held->points);
    held->points = rating->points;
}

void league_free_ratings(server_league *league)
{
    for (league_rating *held; (held = SLIST_FIRST(&league->all_ratings));) {
        SLIST_REMOVE_HEAD(&league->all_ratings, link);
        free(held);
    }
}

/* Pairing. */

/* The player who waits in it for an opponent, or NULL. Nobody is paired again after a battle without asking,
 * nor while a token has given the seat to another account. */
static room_member *waiter_in(const league_room *own)
{
    server_room *room = own->room;
    room_member *lone = room->contest.rated && !*room->result.hash ? lobby_lone_player(room) : NULL;
    return lone && lone->session.account && lone->session.account == room_seat_of(room, lone->slot)->account
               ? lone
               : NULL;
}

static int reach_of(const league_room *own)
{
    return LEAGUE_FIRST_REACH +
           LEAGUE_REACH_PER_SECOND * (int)((room_now(own->room) - own->opened) / SERVER_SECOND);
}

/* Of the waiters whose reach, or else `reach`, takes in the account's rating: the nearest. NULL if none. */
static room_member *nearest_waiter(const server_league *league, server_account_id account, int reach)
{
    room_member *nearest = NULL;
    int least_gap = INT_MAX;
    int points = points_of(league, account);
    for (league_room *each = TAILQ_FIRST(&league->rooms); each; each = TAILQ_NEXT(each, link)) {
        room_member *waiter = waiter_in(each);
        if (!waiter || waiter->session.account == account)
            continue;
        int gap = abs(points_of(league, waiter->session.account) - points);
        if (gap < least_gap && gap <= sim_max(reach, reach_of(each))) {
            nearest = waiter;
            least_gap = gap;
        }
    }
    return nearest;
}

static void draw_lots(league_room *own)
{
    const room_host *host = own->league->host;
    own->room->contest.games += own->needs_preparing;
    server_map_pool pool = server_config_ladder_maps(host->config, host->catalog);
    const sim_mapfile *map =
        pool.count ? pool.maps[randombytes_uniform((uint32_t)pool.count)] : own->room->setup.battle;
    league_room_set_up(own, map, (sim_rule_set)host->config->match.rules,
                       1 + (int)randombytes_uniform(PROTO_SEATS), true);
}

/* The lots are drawn afresh, so being ready holds good only for one who has bought no army. */
static bool stays_ready(const room_member *member)
{
    const room_setup *setup = &member->room->setup;
    sim_side side = room_side_of(member->room, member->slot);
    sim_army given = room_table_army(setup, side);
    return room_seat_of(member->room, member->slot)->ready &&
           memcmp(&setup->armies[side], &given, sizeof given) == 0;
}

/* `newcomer` is in the lobby, or waits in another room. */
static void pair(room_member *waiter, room_member *newcomer)
{
    server_room *room = waiter->room;
    league_room *own = room->driver_state;
    room_member *players[] = {waiter, newcomer};
    bool ready[] = {stays_ready(players[0]), newcomer->room && stays_ready(newcomer)};
    if (newcomer->room) {
        room_remove(newcomer, false);
        room_restore_name(newcomer);
    }
    draw_lots(own);
    room_setup_changed(room);
    room_admit(room, newcomer, room_free_slot(room));
    char text[PROTO_CHAT_MAX + 1];
    snprintf(text, sizeof text, "A rated match: %s (%d) against %s (%d). Leaving the battle loses it.",
             players[0]->name, points_of(own->league, players[0]->session.account), newcomer->name,
             points_of(own->league, newcomer->session.account));
    room_notify(room, text);
    for (int i = 0; i < PROTO_SEATS; i++)
        if (ready[i])
            room_set_ready(room, players[i]->slot, true, &(proto_fault){0});
}

static void look_for_opponent(league_room *own)
{
    room_member *waiter = waiter_in(own);
    if (!waiter || own->league->host->door->draining)
        return;
    room_member *other = nearest_waiter(own->league, waiter->session.account, reach_of(own));
    if (other)
        pair(waiter, other);
    else
        room_wake_by(own->room, room_now(own->room) + SERVER_SECOND);
}

/* Only before the first battle: a rematch is for both to want. */
static server_time patience(const league_room *own)
{
    return room_free_slot(own->room) || *own->room->result.hash ? SERVER_NEVER
                                                                : LEAGUE_READY_SECONDS * SERVER_SECOND;
}

static void send_away_idler(league_room *own, int ready_slot)
{
    room_member *idler = room_seat_of(own->room, room_other_slot(ready_slot))->member;
    if (!idler)
        return;
    room_remove(idler, false);
    room_restore_name(idler);
    room_send(idler, &(proto_msg){.id = PROTO_LEFT});
    proto_msg why = room_notice("You were not ready in time, so the rated match is off. Your rating stands.");
    room_send(idler, &why);
    room_notify(own->room, "Your opponent was not ready in time. Looking for another.");
}

static const league_room_kind rated_kind = {draw_lots, patience, send_away_idler,
                                            .advance = look_for_opponent};

static bool is_waiting(const server_league *league, server_account_id account)
{
    for (const league_room *each = TAILQ_FIRST(&league->rooms); each; each = TAILQ_NEXT(each, link))
        if (waiter_in(each) && waiter_in(each)->session.account == account)
            return true;
    return false;
}

bool league_on_quick_match(server_league *league, lobby_client *client, const proto_msg *msg,
                           proto_fault *fault)
{
    (void)msg;
    server_account_id account = client->member.session.account;
    if (!account)
        return proto_fail(fault, PROTO_ERR_ACCOUNT_NEEDED,
                          "Rated matches are for accounts. Keep your name first.");
    if (!server_config_ladder_maps(league->host->config, league->host->catalog).count)
        return proto_fail(fault, PROTO_ERR_NO_SUCH_BATTLE, "This server has no equal map for rated matches.");
    if (is_waiting(league, account))
        return proto_fail(fault, PROTO_ERR_ALREADY_IN_ROOM, "Your account already waits for a rated match.");
    room_member *waiter = nearest_waiter(league, account, 0);
    if (waiter) {
        pair(waiter, &client->member);
        return true;
    }
    server_room *room = lobby_make_room(client, "", false, fault);
    if (!room)
        return false;
    if (!league_room_adopt(league, room, &rated_kind, (proto_contest){.rated = true})) {
        room_destroy(room);
        return server_out_of_memory(fault);
    }
    room_admit(room, &client->member, 1);
    return true;
}

void league_resume_rated(server_league *league)
{
    for (server_room *room = TAILQ_FIRST(&league->lobby->rooms->all); room; room = TAILQ_NEXT(room, link))
        if (room->battle && room->battle->match.info.contest.rated)
            league_room_adopt(league, room, &rated_kind, room->battle->match.info.contest);
}
