#include "server/lobby/routes.h"

#include "server/lobby/chat.h"
#include "server/lobby/entry.h"
#include "server/lobby/lists.h"
#include "server/lobby/moderation.h"
#include "server/lobby/people.h"
#include "server/lobby/sign_in.h"
#include "server/lobby/viewer.h"
#include "server/room/chat.h"
#include "server/room/commands.h"
#include "server/room/naming.h"
#include "server/room/owner.h"
#include "server/room/seats.h"
#include "server/room/setup.h"

/* Where a client is. A player's place is the phase of the room. */
enum {
    IN_SETUP = 1 << PROTO_PHASE_SETUP,
    IN_BATTLE = 1 << PROTO_PHASE_BATTLE,
    AT_RESULT = 1 << PROTO_PHASE_RESULT,
    WATCHING = 1 << 3,
    IN_LOBBY = 1 << 4,
    ARRIVING = 1 << 5,
    IN_REPLAY = 1 << 6,
    BETWEEN_BATTLES = IN_SETUP | AT_RESULT,
    PLAYING = BETWEEN_BATTLES | IN_BATTLE,
    IN_ROOM = PLAYING | WATCHING,
    GREETED = IN_ROOM | IN_LOBBY | IN_REPLAY,
};

/* What draws a large answer, or reaches everyone in a room, counts as several messages. */
enum { CHEAP = 1, SHARED = 2, DEAR = 10 };

/* Microseconds. Most that are dear walk the rooms or look up a name, whatever they then send. */
enum { PRICE_OF_LOOKING_UP = 30 };

static bool on_leave(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    (void)msg;
    (void)fault;
    if (client->viewer)
        lobby_viewer_leave(client);
    else
        room_remove(&client->member, false);
    room_send(&client->member, &(proto_msg){.id = PROTO_LEFT});
    room_restore_name(&client->member);
    return true;
}

static bool on_ping(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    (void)msg;
    (void)fault;
    room_send(&client->member, &(proto_msg){.id = PROTO_PONG});
    return true;
}

static const struct {
    unsigned places;
    unsigned cost;
    lobby_handler *in_lobby; /* Each route has one of these two. */
    room_handler *in_room;
} routes[PROTO_ID_COUNT] = {
    [PROTO_HELLO] = {ARRIVING, CHEAP, .in_lobby = lobby_on_hello},
    [PROTO_GET_NONCE] = {ARRIVING, CHEAP, .in_lobby = lobby_on_get_nonce},
    [PROTO_REGISTER] = {GREETED, DEAR, .in_lobby = lobby_on_register},
    [PROTO_REPLACE_KEY] = {GREETED, DEAR, .in_lobby = lobby_on_replace_key},
    [PROTO_LIST_ROOMS] = {GREETED, DEAR, .in_lobby = lobby_on_list_rooms},
    [PROTO_LIST_BATTLES] = {GREETED, DEAR, .in_lobby = lobby_on_list_battles},
    [PROTO_CREATE_ROOM] = {IN_LOBBY, DEAR, .in_lobby = lobby_on_enter},
    [PROTO_JOIN_ROOM] = {IN_LOBBY, DEAR, .in_lobby = lobby_on_enter},
    [PROTO_QUICK_MATCH] = {IN_LOBBY, DEAR, .in_lobby = lobby_on_enter},
    [PROTO_RESUME] = {IN_LOBBY, DEAR, .in_lobby = lobby_on_token},
    [PROTO_GIVE_UP_SEAT] = {GREETED, DEAR, .in_lobby = lobby_on_token},
    [PROTO_TAKE_SEAT] = {WATCHING, DEAR, .in_lobby = lobby_on_take_seat},
    [PROTO_INVITE] = {BETWEEN_BATTLES, CHEAP, .in_room = room_on_invite},
    [PROTO_PING] = {GREETED, CHEAP, .in_lobby = on_ping},
    [PROTO_LEAVE_ROOM] = {IN_ROOM | IN_REPLAY, CHEAP, .in_lobby = on_leave},
    [PROTO_CHAT] = {IN_ROOM, DEAR, .in_room = room_on_chat},
    [PROTO_GET_CHAT] = {PLAYING, DEAR, .in_room = room_on_get_chat},
    [PROTO_GET_PREVIEW] = {IN_ROOM, DEAR, .in_room = room_on_get_preview},

    [PROTO_LIST_PEOPLE] = {GREETED, DEAR, .in_lobby = lobby_on_list_people},
    [PROTO_WATCH_LOBBY] = {GREETED, DEAR, .in_lobby = lobby_on_watch_lobby},
    [PROTO_LOBBY_CHAT] = {GREETED, DEAR, .in_lobby = lobby_on_lobby_chat},
    [PROTO_IGNORE] = {GREETED, CHEAP, .in_room = room_on_ignore},
    [PROTO_CHALLENGE] = {IN_LOBBY, DEAR, .in_lobby = lobby_on_challenge},
    [PROTO_DECLINE] = {GREETED, DEAR, .in_lobby = lobby_on_decline},
    [PROTO_LOCK_ROOM] = {IN_ROOM, SHARED, .in_room = room_on_lock},
    [PROTO_REMOVE_PLAYER] = {IN_ROOM, DEAR, .in_room = room_on_remove_player},
    [PROTO_KEEP_SEAT] = {IN_ROOM, DEAR, .in_room = room_on_keep_seat},
    [PROTO_FREE_SEAT] = {IN_ROOM, DEAR, .in_room = room_on_free_seat},
    [PROTO_REPORT] = {GREETED, DEAR, .in_lobby = lobby_on_report},
    [PROTO_MODERATE] = {GREETED, DEAR, .in_lobby = lobby_on_moderate},
    [PROTO_LIST_REPORTS] = {GREETED, DEAR, .in_lobby = lobby_on_list_reports},
    [PROTO_CLOSE_REPORT] = {GREETED, DEAR, .in_lobby = lobby_on_close_report},

    [PROTO_LIST_LADDER] = {GREETED, DEAR, .in_lobby = lobby_ask_league},
    [PROTO_GET_PROFILE] = {GREETED, DEAR, .in_lobby = lobby_ask_league},
    [PROTO_LIST_TOURNAMENTS] = {GREETED, DEAR, .in_lobby = lobby_ask_league},
    [PROTO_GET_TOURNAMENT] = {GREETED, DEAR, .in_lobby = lobby_ask_league},

    [PROTO_LIST_REPLAYS] = {GREETED, DEAR, .in_lobby = lobby_on_list_replays},
    [PROTO_WATCH_REPLAY] = {IN_LOBBY, DEAR, .in_lobby = lobby_on_watch_replay},
    [PROTO_REPLAY_CONTROL] = {IN_REPLAY, SHARED, .in_lobby = lobby_on_replay_control},

    [PROTO_SETUP_ENTER] = {BETWEEN_BATTLES, SHARED, .in_room = room_on_setup_enter},
    [PROTO_READY] = {BETWEEN_BATTLES, DEAR, .in_room = room_on_ready},
    [PROTO_SETUP_CLICK] = {IN_SETUP, SHARED, .in_room = room_on_setup_click},
    [PROTO_CHOOSE_BATTLE] = {IN_SETUP, SHARED, .in_room = room_on_choose_battle},
    [PROTO_CHOOSE_RULES] = {IN_SETUP, SHARED, .in_room = room_on_choose_rules},
    [PROTO_TIERS] = {IN_SETUP, SHARED, .in_room = room_on_tiers},
    [PROTO_CUSTOM_ARMIES] = {IN_SETUP, SHARED, .in_room = room_on_custom_armies},
    [PROTO_ARMY] = {IN_SETUP, SHARED, .in_room = room_on_army},
    [PROTO_SHIELD_REQUEST] = {IN_SETUP, SHARED, .in_room = room_on_shield},
    [PROTO_SEAT_BOT] = {IN_SETUP, SHARED, .in_room = room_on_seat_bot},
    [PROTO_SEAT_OPTIONS] = {IN_SETUP, SHARED, .in_room = room_on_seat_options},

    [PROTO_SELECT] = {IN_BATTLE, CHEAP, .in_room = room_on_select},
    [PROTO_ORDER] = {IN_BATTLE, CHEAP, .in_room = room_on_order},
    [PROTO_REGROUP] = {IN_BATTLE, CHEAP, .in_room = room_on_order},
    [PROTO_CHARGE] = {IN_BATTLE, CHEAP, .in_room = room_on_order},
    [PROTO_DRAWBRIDGE] = {IN_BATTLE, CHEAP, .in_room = room_on_order},
    [PROTO_RETREAT] = {IN_BATTLE, CHEAP, .in_room = room_on_order},
    [PROTO_PAUSE] = {IN_BATTLE, SHARED, .in_room = room_on_pause},
    [PROTO_AUTO_RESOLVE] = {IN_BATTLE, SHARED, .in_room = room_on_auto_resolve},
};

bool lobby_has_route(proto_id id)
{
    return routes[id].places != 0;
}

bool lobby_spend_on_message(server_allowance *allowance, server_time now, proto_id id)
{
    return server_allowance_take(allowance, now, lobby_has_route(id) ? routes[id].cost : CHEAP,
                                 LOBBY_MESSAGES_PER_SECOND, LOBBY_MESSAGE_BURST);
}

/* The opener must be ready too, and waits for that. So a guest is not held up by the opener's debt. */
static bool is_guest_of_opener(const lobby_client *client)
{
    const server_room *room = client->member.room;
    int slot = client->member.slot;
    const lobby_client *other =
        slot ? (const lobby_client *)room->seats[room_other_slot(slot) - 1].member : NULL;
    return other && server_ip_same_owner(&other->owner, &room->opener) &&
           !server_ip_same_owner(&client->owner, &room->opener);
}

server_time lobby_turn_for(const lobby_client *client, proto_id id)
{
    server_share *share = client->lobby->host->share;
    const server_room *room = client->member.room;
    if (routes[id].cost <= CHEAP)
        return server_share_turn_for_urgent_work(share, &client->owner);
    server_time turn = server_share_turn_for_work(share, &client->owner);
    if (!room || (id != PROTO_READY && id != PROTO_SEAT_BOT) || is_guest_of_opener(client))
        return turn;
    /* These can begin a battle, which the room's opener pays for. */
    server_time for_battle = server_share_turn_for_battle(share, &room->opener);
    return for_battle > turn ? for_battle : turn;
}

static unsigned place_of(const lobby_client *client)
{
    if (client->viewer)
        return IN_REPLAY;
    if (!client->member.room)
        return client->greeted ? IN_LOBBY : ARRIVING;
    return client->member.slot ? 1U << client->member.room->phase : WATCHING;
}

static bool refuse_place(const lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    const char *op = proto_op_name(msg->id);
    unsigned places = routes[msg->id].places;
    if (!client->greeted)
        return proto_fail(fault, PROTO_ERR_HELLO_FIRST, "Send \"hello\" first.");
    if (places == ARRIVING)
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "You have said hello already.");
    if (places == IN_REPLAY)
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "Open a replay before you send \"%s\".", op);
    if (client->viewer && places == IN_LOBBY)
        return proto_fail(fault, PROTO_ERR_ALREADY_IN_ROOM, "Leave this replay first.");
    if (!client->member.room)
        return proto_fail(fault, PROTO_ERR_NOT_IN_ROOM, "Join a room before you send \"%s\".", op);
    if (places == IN_LOBBY)
        return proto_fail(fault, PROTO_ERR_ALREADY_IN_ROOM, "Leave this room first.");
    if (places == WATCHING)
        return proto_fail(fault, PROTO_ERR_ALREADY_IN_ROOM, "You have a seat already.");
    if (!client->member.slot)
        return proto_fail(fault, PROTO_ERR_NOT_SEATED, "A spectator cannot send \"%s\".", op);
    return proto_fail(fault, PROTO_ERR_WRONG_PHASE, "\"%s\" cannot be sent in the %s phase.", op,
                      proto_phase_names[client->member.room->phase]);
}

/* A native client may leave the slot out. If it gives one, it must be its own. */
static bool names_own_slot(const lobby_client *client, const proto_msg *msg)
{
    const proto_record *record = proto_type_of(msg->id)->record;
    for (size_t f = 0; f < record->field_count; f++) {
        const proto_field *field = &record->fields[f];
        if (field->flags & PROTO_OWN_SLOT) {
            proto_int slot = *(const proto_int *)proto_element(field, proto_body(msg), 0);
            return slot == 0 || slot == client->member.slot;
        }
    }
    return true;
}

bool lobby_dispatch(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    if (!lobby_spend_on_message(&client->messages, lobby_now(client->lobby), msg->id))
        return proto_fail(fault, PROTO_ERR_TOO_FAST, "You are sending too fast. Wait a moment.");
    if (!lobby_has_route(msg->id))
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "A client cannot send \"%s\" here.",
                          proto_op_name(msg->id));
    if (routes[msg->id].cost == DEAR)
        client->member.outbox->work += PRICE_OF_LOOKING_UP;
    /* A ping neither acts on the battle nor shows that a result was read. */
    if (msg->id == PROTO_PING && client->greeted)
        return on_ping(client, msg, fault);
    room_catch_up(client->member.room);
    if (!(routes[msg->id].places & place_of(client)))
        return refuse_place(client, msg, fault);
    if (!names_own_slot(client, msg))
        return proto_fail(fault, PROTO_ERR_NOT_YOURS, "\"slot\" must be your own.");
    if (client->member.room && !room_lock_allows(&client->member, msg, fault))
        return false;
    if (client->member.room && client->member.slot)
        room_seat_of(client->member.room, client->member.slot)->result_unconfirmed = false;
    return routes[msg->id].in_lobby ? routes[msg->id].in_lobby(client, msg, fault)
                                    : routes[msg->id].in_room(&client->member, msg, fault);
}
