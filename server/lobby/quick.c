#include "server/lobby/quick.h"

#include "server/lobby/entry.h"
#include "server/room/naming.h"
#include "server/room/seats.h"
#include "server/room/setup.h"

room_member *lobby_lone_player(server_room *room)
{
    int slot = room_free_slot(room);
    return slot ? room_seat_of(room, room_other_slot(slot))->member : NULL;
}

static bool may_meet(const lobby_client *waiter, const lobby_client *other)
{
    return !other || (waiter != other && (!waiter->device || waiter->device != other->device));
}

lobby_client *lobby_quick_waiter(const server_lobby *lobby, const lobby_client *other)
{
    for (server_room *room = TAILQ_FIRST(&lobby->rooms->all); room; room = TAILQ_NEXT(room, link)) {
        lobby_client *waiter = room->quick ? (lobby_client *)lobby_lone_player(room) : NULL;
        if (waiter && may_meet(waiter, other))
            return waiter;
    }
    return NULL;
}

static void seat_stranger(server_room *room, room_member *stranger)
{
    /* A stranger must not walk into a handicap that the one who waited has set up. */
    if (room->setup.revision > 1) {
        room_setup_reset(room);
        room_setup_changed(room);
    }
    room_admit(room, stranger, room_free_slot(room));
}

bool lobby_on_quick_match(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    if (!server_door_allows_match(client->lobby->host->door, fault))
        return false;
    if (msg->entry.rated)
        return lobby_ask_league(client, msg, fault);
    const lobby_client *waiter = lobby_quick_waiter(client->lobby, client);
    server_room *room = waiter ? waiter->member.room : lobby_make_room(client, "", false, fault);
    if (!room)
        return false;
    room->quick = true;
    seat_stranger(room, &client->member);
    return true;
}

/* What its player would lose by being moved: spectators, or a result that may still be being read. */
static int ties_of(const server_room *room)
{
    return 2 * (room->spectators > 0) + (*room->result.hash != 0);
}

static void move(room_member *mover, server_room *room)
{
    /* Only the server's own setup is the same in both rooms. */
    bool stays_ready = room_seat_of(mover->room, mover->slot)->ready && mover->room->setup.revision == 1;
    room_remove(mover, false);
    room_restore_name(mover);
    seat_stranger(room, mover);
    if (stays_ready)
        room_set_ready(room, mover->slot, true, &(proto_fault){0});
}

void lobby_pair_waiters(server_lobby *lobby)
{
    while (lobby->rooms->quick_waiters_changed) {
        lobby->rooms->quick_waiters_changed = false;
        lobby_client *first = lobby->host->door->draining ? NULL : lobby_quick_waiter(lobby, NULL);
        lobby_client *second = first ? lobby_quick_waiter(lobby, first) : NULL;
        if (!second)
            return;
        /* The room that is left asks for another look. */
        if (ties_of(second->member.room) > ties_of(first->member.room))
            move(&first->member, second->member.room);
        else
            move(&second->member, first->member.room);
    }
}
