#include "server/league/rooms.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/room/directory.h"
#include "server/room/hosted.h"
#include "server/room/setup.h"

league_room *league_room_adopt(server_league *league, server_room *room, const league_room_kind *kind,
                               proto_contest contest)
{
    league_room *own = malloc(sizeof *own);
    if (!own)
        return NULL;
    *own =
        (league_room){room, league, kind, .needs_preparing = room->battle != NULL, .opened = room_now(room)};
    TAILQ_INSERT_TAIL(&league->rooms, own, link);
    room_set_driver(room, &league->driver, own);
    room->lock = ROOM_LOCKED_BY_SERVER;
    room->contest = contest;
    if (!room->battle)
        kind->prepare(own);
    return own;
}

void league_room_set_up(league_room *room, const sim_mapfile *map, sim_rule_set rules, int defender_slot,
                        bool custom_armies)
{
    room_setup_reset(room->room);
    room_setup *setup = &room->room->setup;
    setup->rules = rules;
    setup->prices = SIM_PRICES_BALANCED;
    setup->defender_slot = defender_slot;
    setup->custom_armies = custom_armies;
    room_choose_battle(room->room, map);
    room->needs_preparing = false;
    room->room->seats[0].ready = room->room->seats[1].ready = false;
    room->wait = (league_wait){0};
}

void league_tell(const server_league *league, server_account_id account, const char *format, ...)
{
    char text[PROTO_CHAT_MAX + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    proto_msg line = room_notice(text);
    for (server_session *each = NULL;
         (each = server_sessions_next_signed_in(league->host->sessions, account, each));)
        if (each->ops->kind == SERVER_NATIVE_CLIENT)
            room_send((room_member *)each, &line);
}

/* The driver. */

static server_time end_of_patience(const league_room *own)
{
    server_time patience = own->wait.slot ? own->kind->patience(own) : SERVER_NEVER;
    return patience == SERVER_NEVER ? SERVER_NEVER : league_wait_began(&own->wait) + patience;
}

/* The next battle is chosen only as the result is put away, since whoever comes to see that needs its setup.
 * The room sends its setup after its state. */
static void changed(server_room *room)
{
    league_room *own = room->driver_state;
    if (room->phase != PROTO_PHASE_SETUP)
        own->needs_preparing = true;
    else if (own->needs_preparing)
        own->kind->prepare(own);
    int still_ready = 0;
    if (room->phase == PROTO_PHASE_SETUP && own->kind->patience(own) != SERVER_NEVER)
        still_ready = league_wait_follow(&own->wait, room);
    else
        own->wait = (league_wait){0};
    room_wake_by(room, own->kind->advance && !room->battle ? 0 : end_of_patience(own));
    if (still_ready)
        room_set_ready(room, still_ready, true, &(proto_fault){0});
}

static void advance(server_room *room)
{
    league_room *own = room->driver_state;
    /* In a drain nobody can come, or say that they are ready. */
    if (room_now(room) >= end_of_patience(own) && !room->host->door->draining) {
        int ready_slot = own->wait.slot;
        own->wait = (league_wait){0};
        own->kind->lose_patience(own, ready_slot);
    }
    if (own->kind->advance)
        own->kind->advance(own);
    if (!room->host->door->draining)
        room_wake_by(room, end_of_patience(own));
    room_hosted_driver.advance(room);
}

static bool admit(server_room *room, bool spectator, proto_fault *fault)
{
    return spectator || !room->contest.rated ||
           proto_fail(fault, PROTO_ERR_ROOM_FULL,
                      "The server chooses the players of a rated match. You can join as a spectator.");
}

static bool allows(const server_room *room, const room_choice *choice, proto_fault *fault)
{
    (void)choice;
    return !room->contest.over || proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "This fixture is over.");
}

static void describe(const server_room *room, proto_room_info *info)
{
    info->open = false;
    info->rated = room->contest.rated;
    info->tournament = room->contest.tournament;
}

/* Gives the room back to the hosted driver, which closes it. */
static void release(server_room *room)
{
    league_room *own = room->driver_state;
    TAILQ_REMOVE(&own->league->rooms, own, link);
    free(own);
    room_set_driver(room, &room_hosted_driver, NULL);
}

static void deserted(server_room *room)
{
    if (room->contest.tournament && !room->contest.over)
        return;
    release(room);
    room_hosted_driver.deserted(room);
}

static void close_for_operator(server_room *room, const proto_fault *why)
{
    league_room was = *(league_room *)room->driver_state;
    proto_contest contest = room->contest;
    release(room);
    room_hosted_driver.close(room, why);
    if (was.kind->closed)
        was.kind->closed(was.league, &contest);
}

static void shut_down(server_room *room)
{
    release(room);
    room_hosted_driver.shut_down(room);
}

room_driver league_driver(void)
{
    room_driver driver = room_hosted_driver;
    driver.advance = advance;
    driver.admit = admit;
    driver.allows = allows;
    driver.describe = describe;
    driver.changed = changed;
    driver.deserted = deserted;
    driver.close = close_for_operator;
    driver.shut_down = shut_down;
    return driver;
}
