#include "server/lobby/entry.h"

#include <ctype.h>
#include <sodium.h>
#include <stdio.h>

#include "server/lobby/quick.h"
#include "server/room/directory.h"
#include "server/room/hosted.h"
#include "server/room/naming.h"
#include "server/room/owner.h"
#include "server/room/seats.h"

bool lobby_name_is_taken(const server_lobby *lobby, const char *name)
{
    const lobby_placement *placement = &lobby->placement;
    return rooms_find(lobby->rooms, name) ||
           (placement->has_room && placement->has_room(placement->context, name));
}

void lobby_make_up_name(const server_lobby *lobby, const char *stem, unsigned *last, proto_room_name name)
{
    do
        snprintf(name, sizeof(proto_room_name), "%s%u", stem,
                 lobby->placement.next_number ? lobby->placement.next_number() : ++*last);
    while (lobby_name_is_taken(lobby, name));
}

/* A room outlives its maker's connection, so counting connections alone would let one address fill the
 * server. */
static bool has_space_for_room(const lobby_client *client)
{
    const server_rooms *rooms = client->lobby->rooms;
    const server_config *config = rooms->host.config;
    return rooms->count_by_kind[PROTO_ROOM_HOSTED] < (size_t)config->limits.rooms &&
           server_index_count_address(&rooms->by_opener, client->member.session.address) <
               (size_t)config->limits.clients_per_address;
}

server_room *lobby_make_room(const lobby_client *client, const char *name, bool private, proto_fault *fault)
{
    server_lobby *lobby = client->lobby;
    proto_room_name made_up;
    if (!server_door_allows_match(lobby->host->door, fault))
        return NULL;
    if (!has_space_for_room(client)) {
        proto_fail(fault, PROTO_ERR_SERVER_FULL,
                   "The server has no space for another room. Join one, or try again later.");
        return NULL;
    }
    if (!server_name_key_of(name).size) {
        lobby_make_up_name(lobby, LOBBY_ROOM_NAME_STEM, &lobby->last_room_number, made_up);
        name = made_up;
    }
    server_room *room = room_open_hosted(lobby->rooms, name, private);
    if (room)
        room_set_opener(room, client->member.session.address);
    else
        proto_fail(fault, PROTO_ERR_INTERNAL, "The server is out of memory.");
    return room;
}

static bool open_and_sit(lobby_client *client, const proto_entry *entry, proto_fault *fault)
{
    server_room *room = lobby_make_room(client, entry->room, entry->private, fault);
    if (!room)
        return false;
    room->has_owner = true;
    room->maker = client->member.session.account;
    room_admit(room, &client->member, 1);
    return true;
}

static bool create_here(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    if (lobby_name_is_taken(client->lobby, msg->entry.room))
        return proto_fail(fault, PROTO_ERR_ROOM_EXISTS,
                          "There is already a room called \"%s\". Choose another name.", msg->entry.room);
    return open_and_sit(client, &msg->entry, fault);
}

static bool code_opens(const server_room *room, const char *typed)
{
    char code[PROTO_CODE_MAX + 1] = {0};
    size_t length = 0;
    for (; *typed; typed++)
        if (*typed != ' ' && *typed != '-')
            code[length++] = (char)toupper((unsigned char)*typed);
    return sodium_memcmp(code, room->code, sizeof room->code) == 0;
}

static bool check_code(const lobby_client *client, const server_room *room, const char *typed,
                       proto_fault *fault)
{
    server_lobby *lobby = client->lobby;
    if (!room->code[0])
        return !*typed || proto_fail(fault, PROTO_ERR_NO_SUCH_ROOM,
                                     "The private room \"%s\" has closed. The public room of that name is "
                                     "another, and needs no code.",
                                     room->name);
    if (!*typed)
        return proto_fail(fault, PROTO_ERR_WRONG_CODE, "This room is private: it needs a join code.");
    if (!server_door_may_guess(lobby->host->door, SERVER_JOIN_CODE, client->member.session.address, fault))
        return false;
    if (code_opens(room, typed))
        return true;
    server_door_guessed_wrong(lobby->host->door, SERVER_JOIN_CODE, client->member.session.address);
    return proto_fail(fault, PROTO_ERR_WRONG_CODE, "That is not this room's join code.");
}

/* The latest to arrive from an address that has most of the room's spectators, or NULL. */
static lobby_client *latest_of_majority(const server_room *room)
{
    lobby_client *candidate = NULL;
    int lead = 0;
    int count = 0;
    for (int pass = 0; pass < 2; pass++) { /* Boyer and Moore's vote, and then its check. */
        for (room_member *member = TAILQ_FIRST(&room->members); member;
             member = TAILQ_NEXT(member, in_room)) {
            lobby_client *each = (lobby_client *)member;
            if (member->slot)
                continue;
            bool agrees = (pass == 0 && lead == 0) ||
                          (candidate && server_ip_same_owner(&each->owner, &candidate->owner));
            candidate = agrees ? each : candidate;
            lead += agrees ? 1 : -1;
            count += pass == 1 && agrees;
        }
    }
    return count > 1 && 2 * count > room->spectators ? candidate : NULL;
}

/* One address may fill a room, as a LAN party does, but then makes way for others until it has half. */
static bool finds_place_to_watch(const lobby_client *client, server_room *room)
{
    int places = client->lobby->host->config->limits.spectators;
    if (room->spectators < places)
        return true;
    lobby_client *displaced = room->spectators == places ? latest_of_majority(room) : NULL;
    if (!displaced || server_ip_same_owner(&displaced->owner, &client->owner))
        return false;
    room_remove(&displaced->member, false);
    room_send(&displaced->member, &(proto_msg){.id = PROTO_LEFT});
    room_restore_name(&displaced->member);
    lobby_refuse(displaced, PROTO_JOIN_ROOM,
                 &(proto_fault){PROTO_ERR_ROOM_FULL, "The room is full, and most of its spectators are at "
                                                     "your address. Your place has gone to another."});
    return true;
}

/* The slot that the client may take, or 0. */
static int find_seat(const lobby_client *client, server_room *room, proto_fault *fault)
{
    if (!server_door_allows_match(client->lobby->host->door, fault) ||
        (room->driver->admit && !room->driver->admit(room, false, fault)))
        return 0;
    int slot = room_slot_for(room, client->member.session.account);
    if (!slot)
        proto_fail(fault, PROTO_ERR_ROOM_FULL, "Both seats are %s. You can join as a spectator.",
                   room_free_slot(room) ? "taken or kept for others" : "taken");
    return slot;
}

static bool may_watch(const lobby_client *client, server_room *room, proto_fault *fault)
{
    return (!room->driver->admit || room->driver->admit(room, true, fault)) &&
           (finds_place_to_watch(client, room) ||
            proto_fail(fault, PROTO_ERR_ROOM_FULL, "This room takes no more spectators."));
}

static bool join_here(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    const proto_entry *entry = &msg->entry;
    server_room *room = rooms_find(client->lobby->rooms, entry->room);
    if (!room && lobby_join_may_create(entry))
        return open_and_sit(client, entry, fault);
    if (!room)
        return proto_fail(fault, PROTO_ERR_NO_SUCH_ROOM,
                          "There is no room called \"%s\" to join. It may have closed.", entry->room);
    if (!check_code(client, room, entry->code, fault) || !room_welcomes(room, &client->member.session, fault))
        return false;
    int slot = entry->spectate ? 0 : find_seat(client, room, fault);
    if (entry->spectate ? !may_watch(client, room, fault) : !slot)
        return false;
    room_admit(room, &client->member, slot);
    return true;
}

/* A kept seat counts as a connection does, or one address could take a seat in every room and hang up. It is
 * not counted at the hello, since its player must be able to come back. */
static bool may_take_seat(const lobby_client *client, proto_fault *fault)
{
    const server_lobby *lobby = client->lobby;
    const char *address = client->member.session.address;
    size_t held = server_sessions_count(lobby->host->sessions, SERVER_NATIVE_CLIENT, address) +
                  server_index_count_address(&lobby->rooms->kept_seats, address);
    return held <= (size_t)lobby->host->config->limits.clients_per_address ||
           proto_fail(fault, PROTO_ERR_SERVER_FULL,
                      "Too many seats are held or kept for your address. Try again in a while.");
}

bool lobby_enter_here(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    if (!(msg->id == PROTO_JOIN_ROOM && msg->entry.spectate) && !may_take_seat(client, fault))
        return false;
    return msg->id == PROTO_CREATE_ROOM ? create_here(client, msg, fault)
           : msg->id == PROTO_JOIN_ROOM ? join_here(client, msg, fault)
                                        : lobby_on_quick_match(client, msg, fault);
}

static bool is_placed_elsewhere(lobby_client *client, const proto_msg *msg)
{
    const lobby_placement *placement = &client->lobby->placement;
    return placement->take && placement->take(placement->context, client, msg);
}

bool lobby_on_enter(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    if (!(msg->id == PROTO_JOIN_ROOM && msg->entry.spectate) &&
        !server_may_play(client->lobby->host->entrance, &client->member.session, fault))
        return false;
    client->must_stay_local = msg->entry.hops >= PROTO_MOST_HOPS;
    return (!client->must_stay_local && is_placed_elsewhere(client, msg)) ||
           lobby_enter_here(client, msg, fault);
}

bool lobby_on_take_seat(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    (void)msg;
    if (!server_may_play(client->lobby->host->entrance, &client->member.session, fault) ||
        !may_take_seat(client, fault))
        return false;
    int slot = find_seat(client, client->member.room, fault);
    if (slot)
        room_sit_down(&client->member, slot);
    return slot != 0;
}

bool lobby_on_token(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    server_door *door = client->lobby->host->door;
    bool resuming = msg->id == PROTO_RESUME;
    if (!server_door_may_guess(door, SERVER_RESUME_TOKEN, client->member.session.address, fault))
        return false;
    int slot;
    server_room *room = rooms_find_seat(client->lobby->rooms, msg->entry.token, &slot);
    if (room) {
        /* A player often knows that a connection is dead before the server does. */
        lobby_client *former = (lobby_client *)room_seat_of(room, slot)->member;
        if (former == client)
            return proto_fail(fault, PROTO_ERR_ALREADY_IN_ROOM, "You are in that seat. Send \"leave_room\".");
        if (former)
            lobby_dismiss(former, PROTO_ERR_REPLACED,
                          resuming ? "Your seat was resumed from somewhere else."
                                   : "Your seat was given up from somewhere else.");
        if (resuming)
            room_admit(room, &client->member, slot);
        else
            room_give_up_kept_seat(room, slot, PROTO_WALKED_OUT);
        return true;
    }
    if (resuming && is_placed_elsewhere(client, msg))
        return true;
    server_door_guessed_wrong(door, SERVER_RESUME_TOKEN, client->member.session.address);
    return proto_fail(fault, PROTO_ERR_WRONG_TOKEN,
                      "No seat is kept for that token. The seat may have expired.");
}
