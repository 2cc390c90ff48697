#include "server/lobby/chat.h"

#include "server/room/chat.h"

enum {
    ADDRESS_LINES_PER_SECOND = 2,
    ADDRESS_LINE_BURST = 15,
    WAITING_LINES_MAX = 20, /* More than one address can say at once. */
    REST_PER_WORK = 9,      /* After a round. */
};
_Static_assert(+WAITING_LINES_MAX <= +PROTO_LINES_MAX, "a line is remembered until it has been sent");

/* In microseconds, as players/share.h counts. A speaker pays as if the line were sent by itself. */
enum { PRICE_PER_LISTENER = 8, WORK_PER_TURN = 2000 };

#define SHORTEST_REST (200 * SERVER_MILLISECOND)

/* The lines after number `seen` up to number `last`, less those that `reader` ignores, if it is given. */
static proto_span lines_for(const lobby_chat *chat, const lobby_client *reader, uint64_t seen, uint64_t last,
                            proto_line space[PROTO_LINES_MAX])
{
    size_t count = 0;
    for (size_t at = chat->log.count - (chat->log.said - seen); seen < last; at++, seen++)
        if (!reader || !room_member_ignores(&reader->member, chat->log.name_digests[at]) ||
            chat->log.lines[at].player == (proto_int)reader->member.session.id)
            space[count++] = chat->log.lines[at];
    return (proto_span){space, count};
}

bool lobby_on_watch_lobby(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    (void)fault;
    lobby_chat *chat = &client->lobby->chat;
    lobby_stop_watching(client);
    client->follows_rights = true;
    lobby_send_rights(client);
    if (msg->about.stop || server_lacks_password(client->lobby->host->entrance, &client->member.session))
        return true;
    TAILQ_INSERT_TAIL(&chat->watchers, client, among_watchers);
    chat->watcher_count++;
    client->watches_lobby = true;
    client->lines_seen = chat->log.said;
    client->last_round = chat->round_end;
    proto_line space[PROTO_LINES_MAX];
    proto_span recent = lines_for(chat, client, chat->log.said - chat->log.count, chat->log.said, space);
    room_send(&client->member,
              &(proto_msg){.id = PROTO_LOBBY_LINES, .lobby_lines = {recent, .recent = true}});
    return true;
}

bool lobby_may_speak(lobby_client *client, proto_fault *fault)
{
    server_lobby *lobby = client->lobby;
    server_session *session = &client->member.session;
    return server_may_play(lobby->host->entrance, session, fault) &&
           server_may_speak(lobby->host->moderation, session, fault) &&
           (server_allowance_take(server_limiter_of(&lobby->chat.speakers, &client->owner), lobby_now(lobby),
                                  1, ADDRESS_LINES_PER_SECOND, ADDRESS_LINE_BURST) ||
            proto_fail(fault, PROTO_ERR_TOO_FAST,
                       "Too much has been said from your address. Wait a moment."));
}

bool lobby_on_lobby_chat(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    server_lobby *lobby = client->lobby;
    lobby_chat *chat = &lobby->chat;
    if (chat->log.said - chat->sent >= WAITING_LINES_MAX)
        return proto_fail(fault, PROTO_ERR_TOO_FAST, "Too many are speaking at once. Wait a moment.");
    if (!lobby_may_speak(client, fault))
        return false;
    server_chat_log_add(&chat->log, &client->member.session, 0, client->member.own_name, msg->chat.text,
                        server_clock_unix_ms(lobby->host->clock) / 1000);
    client->member.outbox->work += chat->watcher_count * PRICE_PER_LISTENER;
    lobby_wake_by(lobby, chat->next_turn > lobby_now(lobby) ? chat->next_turn : lobby_now(lobby));
    return true;
}

/* Those who lack the round's lines are at the head of the list. Returns whether all of them now have those.
 */
static bool send_some(lobby_chat *chat, room_outbox *outbox)
{
    proto_line space[PROTO_LINES_MAX];
    proto_line own_space[PROTO_LINES_MAX];
    proto_msg usual = {.id = PROTO_LOBBY_LINES,
                       .lobby_lines.lines = lines_for(chat, NULL, chat->sent, chat->round_end, space)};
    proto_msg own = {.id = PROTO_LOBBY_LINES};
    room_outgoing outgoing = room_outgoing_of(&usual, outbox);
    server_time stop = outbox->work + WORK_PER_TURN;
    for (lobby_client *each; (each = TAILQ_FIRST(&chat->watchers)) && each->last_round < chat->round_end;) {
        if (outbox->work >= stop)
            return false;
        own.lobby_lines.lines = each->lines_seen == chat->sent && !each->member.ignored_count
                                    ? usual.lobby_lines.lines
                                    : lines_for(chat, each, each->lines_seen, chat->round_end, own_space);
        if (own.lobby_lines.lines.count == usual.lobby_lines.lines.count) {
            each->member.ops->send(each->member.link, &outgoing);
        } else if (own.lobby_lines.lines.count) {
            room_send(&each->member, &own);
            outgoing = room_outgoing_of(&usual, outbox);
        }
        each->last_round = chat->round_end;
        if (each->lines_seen < chat->round_end)
            each->lines_seen = chat->round_end;
        TAILQ_REMOVE(&chat->watchers, each, among_watchers);
        TAILQ_INSERT_TAIL(&chat->watchers, each, among_watchers);
    }
    return true;
}

void lobby_chat_advance(server_lobby *lobby)
{
    lobby_chat *chat = &lobby->chat;
    room_outbox *outbox = &lobby->rooms->outbox;
    if (chat->sent < chat->log.said && lobby_now(lobby) >= chat->next_turn) {
        if (chat->round_end == chat->sent) {
            chat->round_end = chat->log.said;
            chat->round_work = 0;
        }
        server_time before = outbox->work;
        bool done = send_some(chat, outbox);
        chat->round_work += outbox->work - before;
        server_time rest = chat->round_work * REST_PER_WORK;
        chat->next_turn = lobby_now(lobby) + (!done                  ? 2 * (server_time)WORK_PER_TURN
                                              : rest > SHORTEST_REST ? rest
                                                                     : SHORTEST_REST);
        if (done)
            chat->sent = chat->round_end;
    }
    if (chat->sent < chat->log.said)
        lobby_wake_by(lobby, chat->next_turn);
}
