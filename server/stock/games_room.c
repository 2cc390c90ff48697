#include "server/stock/games_room.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/room/battle.h"
#include "server/room/directory.h"
#include "server/room/record.h"
#include "server/stock/game.h"

/* Two frames can begin and end a battle, so a room may save only so many. */
enum { REPLAYS_AT_ONCE = 16, SECONDS_PER_REPLAY = 10 };

/* A battle that lasted this long is saved whatever its address's share. */
enum { BRIEF_SECONDS = 30, TICKS_PER_SECOND = 83 };

enum { LOG_LINE_SIZE = 600, ANNOUNCEMENTS_PER_SECOND = 4 };

void stock_room_log(const server_room *room, server_log_level level, const char *event, const char *format,
                    ...)
{
    char text[LOG_LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    SERVER_LOG(room->host->log, level, event, LOG_TEXT("room", room->name), LOG_TEXT("detail", text));
}

stock_game *stock_room_first_game(const server_room *room)
{
    const stock_room *table = stock_games_of(room)->table;
    for (int place = 0; table && place < STOCK_PLAYERS; place++)
        if (stock_room_player(table, place))
            return stock_player_link(stock_room_player(table, place))->user;
    return NULL;
}

void stock_room_note_opener(server_room *room)
{
    const stock_game *game = *room->opened_from ? NULL : stock_room_first_game(room);
    if (game)
        room_set_opener(room, game->session.address);
}

/* A new room has a new ration, so the address has one too. Games cannot be made to wait for it, and they say
 * their own ticks, so it goes by the clock. */
static bool opener_pays(server_room *room, int64_t started)
{
    server_share *share = room->host->share;
    int64_t seconds = llabs(room_unix_time(room) - started);
    stock_room_note_opener(room);
    if (seconds >= BRIEF_SECONDS)
        return true;
    if (server_share_turn_for_battle(share, &room->opener) > room_now(room))
        return false;
    server_share_charge_battle(share, &room->opener, (uint32_t)seconds * TICKS_PER_SECOND);
    return true;
}

bool stock_room_has_ration(const server_room *room, int64_t now)
{
    return stock_games_of(room)->replays_saved <
           REPLAYS_AT_ONCE + llabs(now - stock_games_of(room)->opened) / SECONDS_PER_REPLAY;
}

bool stock_room_may_save(server_room *room, int64_t started)
{
    stock_games *games = stock_games_of(room);
    if (stock_room_has_ration(room, started) && opener_pays(room, started)) {
        games->replays_saved++;
        return true;
    }
    if (!games->warned_of_skipping)
        stock_room_log(room, SERVER_WARN, "relay_replay_skipped",
                       "battles begin and end faster than anyone plays them");
    games->warned_of_skipping = true;
    return false;
}

void stock_room_take_result(server_room *room)
{
    const stock_referee *referee = stock_games_of(room)->referee;
    room_battle_adopt(room, &referee->sim);
    room->result = room_battle_result(room);
    room->result.verified = stock_referee_verified(referee);
}

void stock_room_publish_refereed(server_room *room, bool saved)
{
    proto_buffer replay = {0};
    if (saved) {
        memcpy(room->result.replay, room->battle->replay_name, sizeof room->result.replay);
        replay = stock_referee_take_replay(stock_games_of(room)->referee, &room->result);
    }
    room_battle_publish_end(room, saved ? &replay : NULL);
}

bool stock_room_begin_referee(server_room *room, stock_referee_mode mode, const sim_setup *setup)
{
    stock_games *games = stock_games_of(room);
    sim_setup as_in_games = *setup;
    as_in_games.old_search = games->old_search;
    games->referee = stock_referee_create(mode, &room->battle->match.info, room->setup.battle, &as_in_games);
    return games->referee != NULL;
}

void stock_room_end_referee(server_room *room)
{
    stock_games *games = stock_games_of(room);
    if (games->referee)
        games->old_search =
            games->referee->stopped ? (sim_old_search){0} : sim_battle_last_search(&games->referee->sim);
    stock_referee_destroy(games->referee);
    games->referee = NULL;
}

void stock_room_announce_if_due(server_room *room)
{
    stock_games *games = stock_games_of(room);
    if (!games->announcement_due)
        return;
    games->announcement_due = !server_allowance_take(&games->announcements, room_now(room), 1,
                                                     ANNOUNCEMENTS_PER_SECOND, ANNOUNCEMENTS_PER_SECOND);
    if (games->announcement_due)
        room_wake_by(room, room_now(room) + SERVER_SECOND / ANNOUNCEMENTS_PER_SECOND);
    else
        room_announce_state(room);
}

void stock_room_announce_soon(server_room *room)
{
    stock_games_of(room)->announcement_due = true;
    stock_room_announce_if_due(room);
}

/* The relay does not say when a game begins to wait, so the room looks as often as the relay is ticked. */
bool stock_room_bot_is_due(server_room *room, bool waits)
{
    stock_games *games = stock_games_of(room);
    server_time patience = (server_time)room->host->config->match.challenge_seconds * SERVER_SECOND;
    if (!patience || !room->host->config->match.mixed)
        return false;
    room_wake_by(room, room_now(room) + STOCK_TICK_MS * SERVER_MILLISECOND);
    if (!waits || !games->waiting_since)
        games->waiting_since = waits ? room_now(room) : 0;
    return waits && room_now(room) >= games->waiting_since + patience;
}

static bool is_game_in(const server_session *session, const void *room)
{
    const stock_game *game = stock_game_of(session);
    return game && stock_game_room(game) == room;
}

void stock_room_kick_games(server_room *room, const proto_fault *why)
{
    server_sessions_kick(room->host->sessions, is_game_in, room, why);
}
