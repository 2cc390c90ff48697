#include "server/room/room.h"

#include <stdio.h>
#include <string.h>

/* A stand-in keeps the seat for as long as the battle lasts. */
server_time room_seat_expiry(const server_room *room, const room_seat *seat)
{
    if (!room_seat_missing(seat) || (seat->stand_in && room->phase == PROTO_PHASE_BATTLE))
        return SERVER_NEVER;
    server_time inviting =
        seat->inviting ? (server_time)room->host->config->match.invite_seconds * SERVER_SECOND : 0;
    return seat->missing_since + (inviting > room_resume_time(room) ? inviting : room_resume_time(room));
}

static proto_int milliseconds_until(const server_room *room, server_time time)
{
    return time == SERVER_NEVER || time < room_now(room)
               ? 0
               : (proto_int)((time - room_now(room)) / SERVER_MILLISECOND);
}

static proto_seat_info describe_seat(server_room *room, int slot)
{
    const room_seat *seat = room_seat_of(room, slot);
    proto_seat_info info = {.slot = slot,
                            .bot = seat->bot,
                            .skill = seat->skill,
                            .connected = !room_seat_missing(seat),
                            .assist = seat->assist,
                            .stand_in = seat->stand_in};
    snprintf(info.name, sizeof info.name, "%s", seat->name);
    if (room_seat_missing(seat)) {
        info.missing_ms = (proto_int)((room_now(room) - seat->missing_since) / SERVER_MILLISECOND);
        info.seat_kept_ms = milliseconds_until(room, room_seat_expiry(room, seat));
    }
    if (room->battle) {
        const room_fighter *fighter = room_fighter_of(room, slot);
        info.pauses_left = fighter->pauses_left;
        info.wants_auto_resolve = fighter->wants_auto_resolve;
        info.has_charged = fighter->has_charged;
    }
    return info;
}

void room_announce_state(server_room *room)
{
    proto_seat_info seats[PROTO_SEATS];
    proto_msg msg = {
        .id = PROTO_ROOM_STATE,
        .room_state = {.phase = room->phase, .spectators = room->spectators, .seats = {seats, 0}}};
    proto_room_state *state = &msg.room_state;
    state->kind = room->driver->kind;
    state->order_delay = room->driver->order_delay;
    snprintf(state->room, sizeof state->room, "%s", room->name);
    state->owner = (proto_int)room->owner;
    state->contest = room->contest;
    state->locked = room->lock != ROOM_UNLOCKED;
    for (int slot = 1; slot <= PROTO_SEATS; slot++) {
        memcpy(state->kept_for[slot - 1], room->reserved[slot - 1].name, sizeof(proto_name));
        if (room_seat_of(room, slot)->taken)
            seats[state->seats.count++] = describe_seat(room, slot);
    }
    if (room->phase == PROTO_PHASE_BATTLE) {
        state->hold = room->battle->hold;
        state->hold_slot = room->battle->hold_slot;
        state->hold_ms = milliseconds_until(room, room->battle->hold_until);
        state->paused_by = room->battle->paused_by;
        state->stalemate_tick = room->battle->stalemate_tick;
    }
    room->rooms->quick_waiters_changed |= room->quick && room_free_slot(room);
    room_broadcast(room, &msg);
    if (room->driver->changed)
        room->driver->changed(room);
}

bool room_is_deserted(const server_room *room)
{
    return TAILQ_EMPTY(&room->members) && !room_seat_missing(&room->seats[0]) &&
           !room_seat_missing(&room->seats[1]);
}

bool room_is_running(const server_room *room)
{
    return room->driver->running ? room->driver->running(room) : room->phase == PROTO_PHASE_BATTLE;
}

void room_wake_by(server_room *room, server_time time)
{
    server_rooms *rooms = room->rooms;
    /* So a room that is behind goes to the back of the line, and each runs once in rooms_advance(). */
    if (time <= room_now(room))
        time = room_now(room) + rooms->advancing;
    if (time < server_schedule_time(&rooms->schedule, &room->alarm))
        server_schedule_set(&rooms->schedule, &room->alarm, time);
}

bool room_is_over_share(const server_room *room)
{
    return room->phase == PROTO_PHASE_BATTLE &&
           server_share_turn_for_running(room->host->share, &room->opener) > room_now(room);
}

void room_catch_up(server_room *room)
{
    if (!room || !room->driver->catch_up || room_is_over_share(room))
        return;
    server_time began = server_clock_exact(room->host->clock);
    room->driver->catch_up(room);
    server_share_charge_running(room->host->share, &room->opener, began);
}

bool room_allows(const server_room *room, const room_choice *choice, proto_fault *fault)
{
    return !room->driver->allows || room->driver->allows(room, choice, fault);
}

void room_describe(const server_room *room, proto_room_info *info)
{
    snprintf(info->name, sizeof info->name, "%s", room->name);
    snprintf(info->title, sizeof info->title, "%s", room->setup.battle->title);
    for (int i = 0; i < PROTO_SEATS; i++) {
        snprintf(info->players[i], sizeof info->players[i], "%s", room->seats[i].name);
        if (!room->seats[i].member)
            memcpy(info->kept_for[i], room->reserved[i].name, sizeof(proto_name));
        info->open |= !room->seats[i].taken && !room->reserved[i].account;
    }
    info->kind = room->driver->kind;
    info->phase = room->phase;
    info->spectators = room->spectators;
    info->watchable = true;
    if (room->driver->describe)
        room->driver->describe(room, info);
}

void room_broadcast(server_room *room, const proto_msg *msg)
{
    room_outgoing outgoing = room_outgoing_of(msg, &room->rooms->outbox);
    for (room_member *member = TAILQ_FIRST(&room->members); member; member = TAILQ_NEXT(member, in_room))
        member->ops->send(member->link, &outgoing);
}

proto_msg room_notice(const char *text)
{
    proto_msg line = {.id = PROTO_CHAT, .chat = {.name = SERVER_OWN_NAME, .notice = true}};
    snprintf(line.chat.text, sizeof line.chat.text, "%s", text);
    return line;
}

void room_notify(server_room *room, const char *text)
{
    proto_msg line = room_notice(text);
    room_broadcast(room, &line);
}

void room_evict_members(server_room *room, const proto_fault *why)
{
    room->spectators = 0;
    for (room_member *member; (member = TAILQ_FIRST(&room->members));) {
        TAILQ_REMOVE(&room->members, member, in_room);
        member->room = NULL;
        member->slot = 0;
        if (why)
            member->session.ops->kick(&member->session, why);
    }
}
