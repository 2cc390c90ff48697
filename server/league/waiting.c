#include "server/league/waiting.h"

#include "server/lobby/quick.h"
#include "server/stock/game.h"

enum { CALLS_TO_PUBLISH = 2 };

static bool stock_game_is_open(const stock_game *game)
{
    const server_room *room = stock_game_room(game);
    return stock_game_waits(game) && !*game->wish.code && (!room || room->listed);
}

static bool room_is_open(const room_member *member)
{
    proto_room_info info = {0};
    server_room *room = member->room;
    if (room->listed && room->phase == PROTO_PHASE_SETUP && lobby_lone_player(room) == member)
        room_describe(room, &info);
    return info.open || (info.rated && !*room->result.hash);
}

static bool waits(const server_session *session)
{
    const stock_game *game = stock_game_of(session);
    if (game)
        return stock_game_is_open(game);
    const room_member *member = &((const lobby_client *)session)->member;
    return member->room && room_is_open(member);
}

void league_find_waiting(const server_sessions *sessions, const server_events *events)
{
    for (server_session *each = NULL; (each = server_sessions_next(sessions, each));) {
        if (!waits(each))
            each->times_seen_waiting = 0;
        else if (each->times_seen_waiting < CALLS_TO_PUBLISH &&
                 ++each->times_seen_waiting == CALLS_TO_PUBLISH)
            server_publish(events, &(server_event){SERVER_PLAYER_WAITING, .waiting = each});
    }
}
