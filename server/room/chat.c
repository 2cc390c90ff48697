#include "server/room/chat.h"

#include <stdlib.h>
#include <string.h>

#include "sim/utf8.h"

enum { PRICE_OF_DIGEST = 12 }; /* Microseconds, for the dearest name. */

/* Where it is in the member's list, or the length of that. */
static size_t place_among_ignored(const room_member *member, uint64_t name_digest)
{
    size_t at = 0;
    while (at < member->ignored_count && member->ignored[at] != name_digest)
        at++;
    return at;
}

bool room_member_ignores(const room_member *member, uint64_t name_digest)
{
    return place_among_ignored(member, name_digest) < member->ignored_count;
}

bool room_on_ignore(room_member *member, const proto_msg *msg, proto_fault *fault)
{
    member->outbox->work += PRICE_OF_DIGEST;
    uint64_t digest = server_name_digest(msg->about.name);
    size_t at = place_among_ignored(member, digest);
    bool listed = at < member->ignored_count;
    if (!msg->about.stop && !listed && at == ROOM_IGNORED_MAX)
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "You can ignore at most %d names.", ROOM_IGNORED_MAX);
    if (msg->about.stop && listed)
        member->ignored[at] = member->ignored[--member->ignored_count];
    else if (!msg->about.stop && !listed)
        member->ignored[member->ignored_count++] = digest;
    return true;
}

bool room_say(server_room *room, server_session *speaker, int slot, const char *name, const char *text,
              proto_fault *fault)
{
    if (!server_may_speak(room->host->moderation, speaker, fault))
        return false;
    proto_msg line = {.id = PROTO_CHAT, .chat = {.slot = slot, .player = (proto_int)speaker->id}};
    sim_utf8_copy(line.chat.name, PROTO_PLAYER_NAME_MAX + 1, name);
    sim_utf8_copy(line.chat.text, sizeof line.chat.text, text);
    if (room->chat || (room->chat = calloc(1, sizeof *room->chat))) {
        server_chat_log_add(room->chat, speaker, slot, line.chat.name, line.chat.text, room_unix_time(room));
        line.chat.number = (proto_int)room->chat->said;
    }

    uint64_t own_name = server_session_name_digest(speaker);
    uint64_t name_here = server_name_digest(name);
    room_outgoing outgoing = room_outgoing_of(&line, &room->rooms->outbox);
    for (room_member *each = TAILQ_FIRST(&room->members); each; each = TAILQ_NEXT(each, in_room))
        if (&each->session == speaker ||
            !(room_member_ignores(each, own_name) || room_member_ignores(each, name_here)))
            each->ops->send(each->link, &outgoing);
    return true;
}

bool room_on_chat(room_member *member, const proto_msg *msg, proto_fault *fault)
{
    server_room *room = member->room;
    /* Or a muted player could come back as a guest to watch, whatever the operator requires. */
    if (!member->slot && !server_may_play(room->host->entrance, &member->session, fault))
        return false;
    if (!room_say(room, &member->session, member->slot, member->name, msg->chat.text, fault))
        return false;
    if (room->driver->chat)
        room->driver->chat(room, member, msg->chat.text);
    return true;
}

bool room_on_get_chat(room_member *member, const proto_msg *msg, proto_fault *fault)
{
    (void)msg;
    (void)fault;
    const server_chat_log *log = member->room->chat;
    for (size_t at = 0; log && at < log->count; at++) {
        const proto_line *line = &log->lines[at];
        uint64_t number = log->said - (log->count - 1 - at);
        if (number <= room_seat_of(member->room, member->slot)->lines_before)
            continue;
        member->outbox->work += PRICE_OF_DIGEST;
        if (room_member_ignores(member, log->name_digests[at]) ||
            room_member_ignores(member, server_name_digest(line->name)))
            continue;
        proto_msg again = {
            .id = PROTO_CHAT,
            .chat = {.slot = log->slots[at], .player = line->player, .number = (proto_int)number}};
        memcpy(again.chat.name, line->name, sizeof again.chat.name);
        memcpy(again.chat.text, line->text, sizeof again.chat.text);
        room_send(member, &again);
    }
    return true;
}
