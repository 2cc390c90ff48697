#include "server/room/hosted.h"

#include <sodium.h>
#include <string.h>

#include "protocol/orders.h"
#include "server/room/battle.h"
#include "server/room/directory.h"
#include "server/room/journal.h"
#include "server/room/orders.h"
#include "server/room/record.h"

server_room *room_open_hosted(server_rooms *rooms, const char *name, bool private)
{
    /* No letters that look like digits, since a code is read out and typed. */
    static const char code_alphabet[] = "ABCDEFGHJKMNPQRSTUVWXYZ23456789";
    server_room *room = room_create(rooms, name, &room_hosted_driver, NULL, !private);
    if (!room)
        return NULL;
    for (int i = 0; private && i < ROOM_JOIN_CODE_LENGTH; i++)
        room->code[i] = code_alphabet[randombytes_uniform(sizeof code_alphabet - 1)];
    SERVER_LOG(room->host->log, SERVER_INFO, "room_opened", LOG_TEXT("room", name),
               LOG_NUMBER("private", private));
    return room;
}

static bool begin(server_room *room, const sim_setup *setup)
{
    server_match *match = &room->battle->match;
    proto_replay_begin(&room->battle->log.replay, &match->info, room->setup.battle, setup);
    return true;
}

static void end_replay(server_room *room)
{
    room_battle *battle = room->battle;
    room_battle_send_update(room);
    room->result = room_battle_result(room);
    memcpy(room->result.replay, battle->replay_name, sizeof room->result.replay);
    proto_replay_end(&battle->log.replay, &room->result);
}

static void finish(server_room *room)
{
    end_replay(room);
    server_share_charge_battle(room->host->share, &room->opener, room->battle->sim.tick);
    room_journal_ending(room);
    room_battle_publish_end(room, &room->battle->log.replay);
    room_battle_announce_result(room);
}

static void finish_if_over(server_room *room)
{
    if (sim_battle_over(&room->battle->sim))
        finish(room);
}

static void advance(server_room *room)
{
    room_battle_advance(room, NULL, finish_if_over);
}

static void end(server_room *room, int slot, sim_order_kind kind)
{
    if (slot)
        proto_order_log_end(&room->battle->log, &room->battle->sim, room_side_of(room, slot), kind);
    finish(room);
}

/* One that names no tick acts at once, even in a pause. */
static bool retreat(server_room *room, int slot, sim_order order, proto_fault *fault)
{
    if (order.tick)
        return room_takes_orders(room, fault) && room_queue_order(room, slot, order, fault);
    if (!room_check_order(room, &order, fault))
        return false;
    end(room, slot, SIM_ORDER_RETREAT);
    return true;
}

static bool auto_resolve(const server_room *room, int slot, bool *agreed, proto_fault *fault)
{
    (void)fault;
    *agreed = room_agrees_to_auto_resolve(room, room_other_slot(slot));
    return true;
}

static void close_room(server_room *room)
{
    room_battle_abandon(room);
    SERVER_LOG(room->host->log, SERVER_INFO, "room_closed", LOG_TEXT("room", room->name));
    room_destroy(room);
}

static void close_for_operator(server_room *room, const proto_fault *why)
{
    (void)why;
    close_room(room);
}

/* Saves the battle as unfinished, and leaves it in the journal for the next server. Nobody is told a result.
 */
static void suspend(server_room *room)
{
    room_journal_save(room, false);
    end_replay(room);
    room_battle_publish_end(room, &room->battle->log.replay);
    room->phase = PROTO_PHASE_RESULT;
    SERVER_LOG(room->host->log, SERVER_INFO, "battle_suspended", LOG_TEXT("room", room->name),
               LOG_NUMBER("tick", room->result.tick));
    room_evict_members(
        room, &(proto_fault){
                  PROTO_ERR_SHUTTING_DOWN,
                  "The server is shutting down. The battle is kept, and can be resumed when it is back."});
}

static void shut_down(server_room *room)
{
    if (room->rooms->journal && room->phase == PROTO_PHASE_BATTLE)
        suspend(room);
    close_room(room);
}

const room_driver room_hosted_driver = {
    .kind = PROTO_ROOM_HOSTED,
    .advance = advance,
    .begin = begin,
    .close = close_for_operator,
    .order = room_queue_order,
    .retreat = retreat,
    .auto_resolve = auto_resolve,
    .end = end,
    .catch_up = advance,
    .save = room_journal_save,
    .deserted = close_room,
    .shut_down = shut_down,
};
