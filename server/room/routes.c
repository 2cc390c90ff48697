/* Who may send what, and when. */
#include "server/room/battle.h"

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

static bool on_leave(room_client *client, const proto_msg *msg, proto_fault *fault)
{
    if (!client->viewer)
        return room_on_leave(client, msg, fault);
    room_viewer_leave(client);
    room_send(client, &(proto_msg){.id = PROTO_LEFT});
    return true;
}

static const struct {
    unsigned places;
    int cost;
    room_handler *handle;
} routes[PROTO_ID_COUNT] = {
    [PROTO_HELLO] = {ARRIVING, CHEAP, room_on_hello},
    [PROTO_LIST_ROOMS] = {GREETED, DEAR, room_on_list_rooms},
    [PROTO_LIST_BATTLES] = {GREETED, DEAR, room_on_list_battles},
    [PROTO_CREATE_ROOM] = {IN_LOBBY, DEAR, room_on_create},
    [PROTO_JOIN_ROOM] = {IN_LOBBY, DEAR, room_on_join},
    [PROTO_QUICK_MATCH] = {IN_LOBBY, DEAR, room_on_quick_match},
    [PROTO_RESUME] = {IN_LOBBY, DEAR, room_on_resume},
    [PROTO_LEAVE_ROOM] = {IN_ROOM | IN_REPLAY, CHEAP, on_leave},
    [PROTO_CHAT] = {IN_ROOM, DEAR, room_on_chat},
    [PROTO_GET_PREVIEW] = {IN_ROOM, DEAR, room_on_get_preview},

    [PROTO_LIST_REPLAYS] = {GREETED, DEAR, room_on_list_replays},
    [PROTO_WATCH_REPLAY] = {IN_LOBBY, DEAR, room_on_watch_replay},
    [PROTO_REPLAY_CONTROL] = {IN_REPLAY, SHARED, room_on_replay_control},

    [PROTO_SETUP_ENTER] = {BETWEEN_BATTLES, SHARED, room_on_setup_enter},
    [PROTO_READY] = {BETWEEN_BATTLES, DEAR, room_on_ready},
    [PROTO_SETUP_CLICK] = {IN_SETUP, SHARED, room_on_setup_click},
    [PROTO_CHOOSE_BATTLE] = {IN_SETUP, SHARED, room_on_choose_battle},
    [PROTO_CHOOSE_RULES] = {IN_SETUP, SHARED, room_on_choose_rules},
    [PROTO_TIERS] = {IN_SETUP, SHARED, room_on_tiers},
    [PROTO_CUSTOM_ARMIES] = {IN_SETUP, SHARED, room_on_custom_armies},
    [PROTO_ARMY] = {IN_SETUP, SHARED, room_on_army},
    [PROTO_SHIELD_REQUEST] = {IN_SETUP, SHARED, room_on_shield},
    [PROTO_SEAT_BOT] = {IN_SETUP, SHARED, room_on_seat_bot},
    [PROTO_SEAT_OPTIONS] = {IN_SETUP, SHARED, room_on_seat_options},

    [PROTO_SELECT] = {IN_BATTLE, CHEAP, room_on_select},
    [PROTO_ORDER] = {IN_BATTLE, CHEAP, room_on_order},
    [PROTO_REGROUP] = {IN_BATTLE, CHEAP, room_on_order},
    [PROTO_CHARGE] = {IN_BATTLE, CHEAP, room_on_order},
    [PROTO_DRAWBRIDGE] = {IN_BATTLE, CHEAP, room_on_order},
    [PROTO_RETREAT] = {IN_BATTLE, CHEAP, room_on_order},
    [PROTO_PAUSE] = {IN_BATTLE, SHARED, room_on_pause},
    [PROTO_AUTO_RESOLVE] = {IN_BATTLE, SHARED, room_on_auto_resolve},
};

int room_message_cost(proto_id id)
{
    return routes[id].handle ? routes[id].cost : CHEAP;
}

static unsigned place_of(const room_client *client)
{
    if (client->viewer)
        return IN_REPLAY;
    if (!client->room)
        return client->greeted ? IN_LOBBY : ARRIVING;
    return client->slot ? 1U << client->room->phase : WATCHING;
}

static bool refuse_place(const room_client *client, const proto_msg *msg, proto_fault *fault)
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
    if (!client->room)
        return proto_fail(fault, PROTO_ERR_NOT_IN_ROOM, "Join a room before you send \"%s\".", op);
    if (places == IN_LOBBY)
        return proto_fail(fault, PROTO_ERR_ALREADY_IN_ROOM, "Leave this room first.");
    if (!client->slot)
        return proto_fail(fault, PROTO_ERR_NOT_SEATED, "A spectator cannot send \"%s\".", op);
    return proto_fail(fault, PROTO_ERR_WRONG_PHASE, "\"%s\" cannot be sent in the %s phase.", op,
                      proto_phase_names[client->room->phase]);
}

/* A native client may leave the slot out. If it gives one, it must be its own. */
static bool names_own_slot(const room_client *client, const proto_msg *msg)
{
    const proto_record *record = proto_type_of(msg->id)->record;
    for (size_t f = 0; f < record->field_count; f++) {
        const proto_field *field = &record->fields[f];
        if (field->flags & PROTO_OWN_SLOT) {
            proto_int slot = *(const proto_int *)proto_element(field, proto_body(msg), 0);
            return slot == 0 || slot == client->slot;
        }
    }
    return true;
}

bool room_dispatch(room_client *client, const proto_msg *msg, proto_fault *fault)
{
    if (!routes[msg->id].handle)
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "A client cannot send \"%s\" here.",
                          proto_op_name(msg->id));
    if (!(routes[msg->id].places & place_of(client)))
        return refuse_place(client, msg, fault);
    if (!names_own_slot(client, msg))
        return proto_fail(fault, PROTO_ERR_NOT_YOURS, "\"slot\" must be your own.");
    if (client->room && client->slot)
        room_seat_of(client->room, client->slot)->result_unconfirmed = false;
    return routes[msg->id].handle(client, msg, fault);
}
