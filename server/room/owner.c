#include "server/room/owner.h"

#include <stdio.h>

#include "server/room/naming.h"
#include "server/room/seats.h"

void room_reserve_seat(server_room *room, int slot, server_account_id account, const char *name)
{
    room_reservation *reserved = &room->reserved[slot - 1];
    reserved->account = account;
    snprintf(reserved->name, sizeof reserved->name, "%s", account ? name : "");
}

int room_slot_for(const server_room *room, server_account_id account)
{
    for (int i = 0; account && i < PROTO_SEATS; i++)
        if (room->reserved[i].account == account)
            return !room->seats[i].taken || room_seat_missing(&room->seats[i]) ? i + 1 : 0;
    for (int i = 0; i < PROTO_SEATS; i++)
        if (!room->seats[i].taken && !room->reserved[i].account)
            return i + 1;
    return 0;
}

static bool changes_setup(const room_member *member, const proto_msg *msg)
{
    switch (msg->id) {
    case PROTO_SETUP_CLICK:
    case PROTO_CHOOSE_BATTLE:
    case PROTO_CHOOSE_RULES:
    case PROTO_TIERS:
    case PROTO_CUSTOM_ARMIES:
    case PROTO_SEAT_BOT:
        return true;
    case PROTO_SEAT_OPTIONS: /* An owner has no say in what happens when a guest drops out. */
        return member->room->lock == ROOM_LOCKED_BY_SERVER ||
               msg->choice.assist != room_seat_of(member->room, member->slot)->assist;
    default:
        return false;
    }
}

bool room_lock_allows(room_member *member, const proto_msg *msg, proto_fault *fault)
{
    const server_room *room = member->room;
    if (room->lock == ROOM_UNLOCKED || !changes_setup(member, msg))
        return true;
    if (room->lock == ROOM_LOCKED_BY_SERVER)
        return proto_fail(fault, PROTO_ERR_LOCKED, "The server sets up the battles of this room.");
    return member->session.id == room->owner ||
           proto_fail(fault, PROTO_ERR_LOCKED, "The room's owner has locked the setup.");
}

bool room_welcomes(const server_room *room, server_session *session, proto_fault *fault)
{
    for (size_t i = 0; i < room->removals && i < ROOM_REMOVED_MAX; i++) {
        server_subject subject = server_session_subject(session);
        if (room->removed[i].guest == subject.guest || server_same_subject(room->removed[i], subject))
            return proto_fail(fault, PROTO_ERR_REMOVED, "You have been removed from that room.");
    }
    return true;
}

void room_owner_note_arrival(server_room *room, const room_member *member, const room_seat *seat)
{
    server_account_id account = member->session.account;
    bool is_heir = seat && (!room->owner || seat->player == room->owner);
    if (room->has_owner && (is_heir || (account && account == room->maker)))
        room->owner = member->session.id;
}

void room_owner_note_departure(server_room *room, uint64_t player)
{
    if (room->has_owner && player == room->owner)
        room->owner = room->seats[0].player ? room->seats[0].player : room->seats[1].player;
}

static bool is_owner(const room_member *member, proto_fault *fault)
{
    return member->session.id == member->room->owner ||
           proto_fail(fault, PROTO_ERR_NOT_OWNER,
                      member->room->has_owner ? "Only the room's owner can do that."
                                              : "This room has no owner.");
}

bool room_on_lock(room_member *member, const proto_msg *msg, proto_fault *fault)
{
    if (!is_owner(member, fault))
        return false;
    member->room->lock = msg->about.locked ? ROOM_LOCKED_BY_OWNER : ROOM_UNLOCKED;
    room_announce_state(member->room);
    return true;
}

/* Otherwise an owner could win by it. */
static bool is_between_battles(const server_room *room, proto_fault *fault)
{
    return room->phase != PROTO_PHASE_BATTLE ||
           proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "A player's seat cannot be taken away during a battle.");
}

/* Names are distinct within a room. */
static room_member *find_member(const server_room *room, const proto_about *about)
{
    uint64_t name = server_name_digest(about->name);
    room_member *each = TAILQ_FIRST(&room->members);
    while (each && (about->player ? each->session.id != (uint64_t)about->player
                                  : server_name_digest(each->name) != name))
        each = TAILQ_NEXT(each, in_room);
    return each;
}

bool room_on_remove_player(room_member *member, const proto_msg *msg, proto_fault *fault)
{
    server_room *room = member->room;
    if (!is_owner(member, fault))
        return false;
    member->outbox->work +=
        10 * (server_time)room->spectators; /* Microseconds to search the dearest names. */
    room_member *removed = find_member(room, &msg->about);
    if (!removed || removed == member)
        return proto_fail(fault, PROTO_ERR_NO_SUCH_PLAYER, "Nobody else in this room has that name or id.");
    if (removed->slot && !is_between_battles(room, fault))
        return false;
    room->removed[room->removals++ % ROOM_REMOVED_MAX] = server_session_subject(&removed->session);
    room_remove(removed, false);
    room_send(removed, &(proto_msg){.id = PROTO_LEFT});
    room_restore_name(removed);
    proto_msg notice = room_notice("The room's owner has removed you from it.");
    room_send(removed, &notice);
    return true;
}

static int slot_asked_for(const room_member *member, const proto_msg *msg)
{
    return msg->about.slot ? (int)msg->about.slot : member->slot ? room_other_slot(member->slot) : 1;
}

bool room_on_keep_seat(room_member *member, const proto_msg *msg, proto_fault *fault)
{
    server_room *room = member->room;
    int slot = slot_asked_for(member, msg);
    const room_seat *seat = room_seat_of(room, slot);
    const room_seat *other = room_seat_of(room, room_other_slot(slot));
    const server_account *account = server_accounts_named(room->host->accounts, msg->about.name);
    if (!is_owner(member, fault))
        return false;
    if (!account)
        return proto_fail(fault, PROTO_ERR_NO_SUCH_PLAYER, "No account is named \"%s\".", msg->about.name);
    if (other->account == account->id || room->reserved[room_other_slot(slot) - 1].account == account->id)
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "%s has the other seat.", account->name);
    bool is_in_the_way = seat->taken && seat->account != account->id;
    if (is_in_the_way && slot != member->slot)
        return proto_fail(fault, PROTO_ERR_ROOM_FULL, "%s has that seat.", seat->name);
    if (is_in_the_way && !is_between_battles(room, fault))
        return false;
    room_reserve_seat(room, slot, account->id, account->name);
    if (is_in_the_way)
        room_stand_up(member);
    else
        room_announce_state(room);
    return true;
}

bool room_on_free_seat(room_member *member, const proto_msg *msg, proto_fault *fault)
{
    server_room *room = member->room;
    int slot = slot_asked_for(member, msg);
    bool missing = room_seat_missing(room_seat_of(room, slot));
    if (!is_owner(member, fault) || (missing && !is_between_battles(room, fault)))
        return false;
    if (!missing && !room->reserved[slot - 1].account)
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "That seat is not being kept.");
    room_reserve_seat(room, slot, 0, "");
    if (missing)
        room_give_up_kept_seat(room, slot, PROTO_SENT_AWAY);
    else
        room_announce_state(room);
    return true;
}
