#include "server/room/seats.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "server/room/battle.h"
#include "server/room/clock.h"
#include "server/room/directory.h"
#include "server/room/naming.h"
#include "server/room/owner.h"
#include "server/room/setup.h"

static room_seat *take_seat(server_room *room, int slot, const char *name)
{
    room_seat *seat = room_seat_of(room, slot);
    int other_shield = room_seat_of(room, room_other_slot(slot))->shield;
    *seat = (room_seat){.taken = true,
                        .shield = other_shield == slot ? room_other_slot(slot) : slot,
                        .skill = SIM_SKILL_LORD};
    snprintf(seat->name, sizeof seat->name, "%s", name);
    return seat;
}

static void seat_player(server_room *room, int slot, const char *name)
{
    uint8_t secret[PROTO_TOKEN_LENGTH / 2];
    room_seat *seat = take_seat(room, slot, name);
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(seat->token, sizeof seat->token, secret, sizeof secret);
    memcpy(seat->token, room->rooms->token_prefix, strlen(room->rooms->token_prefix));
    room_index_token(room, slot);
    seat->lines_before = room->chat ? room->chat->said : 0;
    seat->stand_in = room->host->config->match.stand_in && room->lock != ROOM_LOCKED_BY_SERVER;
}

static void send_entered(server_room *room, room_member *member)
{
    proto_msg msg = {.id = PROTO_ENTERED, .entered = {.slot = member->slot}};
    snprintf(msg.entered.room, sizeof msg.entered.room, "%s", room->name);
    snprintf(msg.entered.code, sizeof msg.entered.code, "%s", room->code);
    if (member->slot)
        snprintf(msg.entered.token, sizeof msg.entered.token, "%s", room_seat_of(room, member->slot)->token);
    room_send(member, &msg);
}

void room_admit(server_room *room, room_member *member, int slot)
{
    room_catch_up(room);
    bool owed_result = room->phase == PROTO_PHASE_RESULT;
    room_seat *seat = slot ? room_seat_of(room, slot) : NULL;
    bool returning = seat && seat->taken;
    owed_result |= returning && seat->result_unconfirmed;
    room_name_newcomer(room, member, seat);
    if (seat && !returning) {
        seat_player(room, slot, member->name);
        seat->account = member->session.account;
        seat->guest = server_session_subject(&member->session).guest;
    }
    if (returning && room->phase == PROTO_PHASE_BATTLE)
        room_battle_player_returning(room, slot);
    if (returning && !server_mute_of(room->host->moderation, &member->session))
        member->session.former = (server_subject){seat->account, seat->guest};
    room_owner_note_arrival(room, member, seat);
    if (seat) {
        server_index_remove(&room->kept_for[slot - 1]);
        seat->player = member->session.id;
        seat->member = member;
    }
    member->room = room;
    member->slot = slot;
    room->spectators += !seat;
    TAILQ_INSERT_TAIL(&room->members, member, in_room);
    SERVER_LOG(room->host->log, SERVER_INFO,
               returning ? "player_resumed"
               : seat    ? "player_joined"
                         : "spectator_joined",
               LOG_TEXT("room", room->name), LOG_TEXT("name", member->name),
               LOG_TEXT("address", member->session.address));

    send_entered(room, member);
    if (room->phase == PROTO_PHASE_BATTLE)
        room_clock_update_hold(room);
    room_announce_state(room);
    proto_msg setup = room_setup_message(room);
    if (seat && !returning)
        room_broadcast(room, &setup); /* It has the new player's shield. */
    else
        room_send(member, &setup);
    if (room->battle)
        room_battle_show(room, member);
    if (owed_result)
        room_send(member, &(proto_msg){.id = PROTO_RESULT, .result = room->result});
}

/* Leaving a battle loses it. With nobody left to win it, it has no winner. */
static void vacate(server_room *room, int slot, proto_departure departure)
{
    room_seat_of(room, slot)->departure = departure;
    const room_seat *other = room_seat_of(room, room_other_slot(slot));
    if (room->phase == PROTO_PHASE_BATTLE && room_seat_missing(room_seat_of(room, slot)) &&
        room_seat_missing(other) && !other->stand_in)
        room_battle_abandon(room);
    else if (room->phase == PROTO_PHASE_BATTLE)
        room->driver->end(room, slot, SIM_ORDER_FORFEIT);
    server_index_remove(&room->kept_for[slot - 1]);
    uint64_t player = room_seat_of(room, slot)->player;
    *room_seat_of(room, slot) = (room_seat){0};
    room_owner_note_departure(room, player);
    room_setup_changed(room);
    room_announce_state(room);
}

void room_give_up_kept_seat(server_room *room, int slot, proto_departure departure)
{
    vacate(room, slot, departure);
    room_wake_by(room, 0); /* It closes if it is deserted. */
}

static void become_spectator(server_room *room, room_member *member)
{
    member->slot = 0;
    room->spectators++;
    send_entered(room, member);
}

void room_stand_up(room_member *member)
{
    server_room *room = member->room;
    *room_seat_of(room, member->slot) = (room_seat){0};
    become_spectator(room, member);
    room_setup_changed(room);
    room_announce_state(room);
}

void room_sit_down(room_member *member, int slot)
{
    server_room *room = member->room;
    TAILQ_REMOVE(&room->members, member, in_room);
    room->spectators--;
    room_admit(room, member, slot);
}

static void keep_seat_for(server_room *room, int slot)
{
    room_seat *seat = room_seat_of(room, slot);
    server_index_add_address(&room->rooms->kept_seats, &room->kept_for[slot - 1], room,
                             seat->member->session.address);
    seat->member = NULL;
    seat->missing_since = room_now(room);
    room_wake_by(room, room_seat_expiry(room, seat));
    if (room->phase == PROTO_PHASE_BATTLE)
        room_battle_player_dropped(room, slot);
    else if (seat->ready)
        room_setup_changed(room);
    room_announce_state(room);
}

static void report_if_deserted(server_room *room)
{
    if (room->driver->deserted && room_is_deserted(room))
        room->driver->deserted(room);
}

void room_remove(room_member *member, bool keep_seat)
{
    server_room *room = member->room;
    int slot = member->slot;
    SERVER_LOG(room->host->log, SERVER_INFO,
               !slot       ? "spectator_left"
               : keep_seat ? "player_dropped"
                           : "player_left",
               LOG_TEXT("room", room->name), LOG_TEXT("name", member->name));
    TAILQ_REMOVE(&room->members, member, in_room);
    member->room = NULL;
    member->slot = 0;
    room_catch_up(room);
    if (!slot) {
        room->spectators--;
        room_owner_note_departure(room, member->session.id);
        room_announce_state(room);
    } else if (keep_seat) {
        keep_seat_for(room, slot);
    } else {
        vacate(room, slot, member->session.sent_away ? PROTO_SENT_AWAY : PROTO_WALKED_OUT);
    }
    report_if_deserted(room);
}

void room_advance(server_room *room)
{
    for (int slot = 1; slot <= PROTO_SEATS; slot++) {
        const room_seat *seat = room_seat_of(room, slot);
        if (room_now(room) >= room_seat_expiry(room, seat)) {
            SERVER_LOG(room->host->log, SERVER_INFO, "seat_expired", LOG_TEXT("room", room->name),
                       LOG_TEXT("name", seat->name));
            vacate(room, slot, PROTO_STAYED_AWAY);
        }
        room_wake_by(room, room_seat_expiry(room, seat));
    }
    room->driver->advance(room);
    report_if_deserted(room);
}

void room_seat_bot(server_room *room, int slot, proto_bot_kind kind, sim_skill skill)
{
    proto_name name = "Classic AI";
    if (kind == PROTO_BOT_COMMANDER)
        snprintf(name, sizeof name, "Commander (%s)", sim_skill_names[skill]);
    room_seat *seat = take_seat(room, slot, name);
    seat->bot = kind;
    seat->skill = skill;
}

bool room_on_seat_bot(room_member *member, const proto_msg *msg, proto_fault *fault)
{
    server_room *room = member->room;
    int slot = msg->choice.slot ? (int)msg->choice.slot : room_other_slot(member->slot);
    room_seat *seat = room_seat_of(room, slot);
    bool own = slot == member->slot;
    if (!own && seat->taken && seat->bot == PROTO_BOT_NONE)
        return proto_fail(fault, PROTO_ERR_ROOM_FULL, "%s has that seat.", seat->name);
    if (!seat->taken && room->reserved[slot - 1].account && msg->choice.bot != PROTO_BOT_NONE)
        return proto_fail(fault, PROTO_ERR_ROOM_FULL, "That seat is kept for %s.",
                          room->reserved[slot - 1].name);
    if (own && msg->choice.bot == PROTO_BOT_NONE)
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "There is no bot in your own seat to remove.");
    if (!room_allows(room, &(room_choice){.bot = (proto_bot_kind)msg->choice.bot}, fault))
        return false;
    if (own && !room_setup_playable(room, fault))
        return false;

    if (msg->choice.bot == PROTO_BOT_NONE)
        *seat = (room_seat){0};
    else
        room_seat_bot(room, slot, (proto_bot_kind)msg->choice.bot, (sim_skill)msg->choice.skill);
    if (own)
        become_spectator(room, member);
    room_announce_state(room);
    room_setup_changed(room);
    room_start_if_ready(room);
    return true;
}

bool room_on_seat_options(room_member *member, const proto_msg *msg, proto_fault *fault)
{
    (void)fault;
    room_seat *seat = room_seat_of(member->room, member->slot);
    seat->assist = msg->choice.assist;
    seat->stand_in = msg->choice.stand_in;
    room_announce_state(member->room);
    room_setup_changed(member->room);
    return true;
}

bool room_on_invite(room_member *member, const proto_msg *msg, proto_fault *fault)
{
    (void)msg;
    (void)fault;
    room_seat_of(member->room, member->slot)->inviting = room_free_slot(member->room) != 0;
    return true;
}
