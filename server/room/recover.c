#include "server/room/recover.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/room/battle.h"
#include "server/room/bots.h"
#include "server/room/clock.h"
#include "server/room/directory.h"
#include "server/room/hosted.h"
#include "server/room/journal.h"
#include "server/room/orders.h"
#include "server/room/owner.h"
#include "server/room/setup.h"
#include "sim/names.h"

/* Catches up from the checkpoint. False if anything at all is wrong: the whole log then has its say. */
static bool open_at_checkpoint(room_recovery *recovery, const sim_catalog *catalog)
{
    const proto_journal_battle *kept = recovery->kept;
    room_checkpoint *checkpoint = &recovery->checkpoint;
    proto_fault ignored;
    if (!room_checkpoint_unpack(&kept->checkpoint, &kept->log, checkpoint))
        return false;
    const sim_mapfile *map = sim_catalog_find(catalog, checkpoint->map);
    recovery->bookmark = (proto_replay_bookmark){checkpoint->log_size, &checkpoint->sim};
    if (!map || !proto_journal_open_from(kept, &recovery->bookmark, &recovery->contents, &ignored))
        return false;

    proto_replay *replay = recovery->contents.replay;
    replay->battle = *map;
    memcpy(replay->battle.title, checkpoint->title, sizeof checkpoint->title);
    memcpy(replay->setup.armies, checkpoint->armies, sizeof checkpoint->armies);
    replay->setup.attacker_slot = checkpoint->sim.sides[SIM_ATTACKER].owner;
    replay->setup.seed = checkpoint->seed;
    proto_playback_start_from(&recovery->playback, replay, &checkpoint->sim);
    if (proto_playback_catch_up(&recovery->playback, &ignored))
        return true;
    proto_replay_free(replay);
    return false;
}

bool room_recovery_open(room_recovery *recovery, const sim_catalog *catalog, const proto_journal_battle *kept,
                        proto_fault *fault)
{
    recovery->kept = kept;
    recovery->from = open_at_checkpoint(recovery, catalog) ? &recovery->bookmark : NULL;
    return recovery->from || proto_journal_open(kept, &recovery->contents, fault);
}

static room_seat seat_from(const proto_journal_seat *kept, const char *name)
{
    room_seat seat = {.taken = true,
                      .bot = (proto_bot_kind)kept->bot,
                      .skill = (sim_skill)kept->skill,
                      .shield = (int)kept->shield,
                      .player = (uint64_t)kept->player,
                      .assist = kept->assist,
                      .stand_in = kept->stand_in};
    snprintf(seat.name, sizeof seat.name, "%s", name);
    snprintf(seat.token, sizeof seat.token, "%s", kept->token);
    return seat;
}

/* An owner who only watched has no token to come back with, so is taken to have left. */
static void restore_owner(server_room *room, const proto_journal_room *kept)
{
    room->has_owner = kept->has_owner;
    room->owner = (uint64_t)kept->owner;
    room->maker = kept->maker;
    if (kept->locked)
        room->lock = ROOM_LOCKED_BY_OWNER;
    if (kept->owner != kept->first.player && kept->owner != kept->second.player)
        room_owner_note_departure(room, room->owner);
    room_reserve_seat(room, 1, kept->first.kept_for, room->seats[0].name);
    room_reserve_seat(room, 2, kept->second.kept_for, room->seats[1].name);
}

/* False if out of memory. */
static bool restore_setup(server_room *room, const proto_journal_contents *contents)
{
    const proto_replay *replay = contents->replay;
    room_setup *setup = &room->setup;
    const sim_mapfile *battle = sim_catalog_find(room->host->catalog, replay->battle.name);
    if (!battle && (battle = room->own_map = malloc(sizeof *battle)))
        *room->own_map = replay->battle;
    if (!battle)
        return false;
    int rules = sim_name_index(sim_rule_set_names, replay->info.rule_set);
    setup->rules = rules < 0 ? setup->rules : (sim_rule_set)rules;
    setup->tiers[0] = (int)contents->room.first.tier;
    setup->tiers[1] = (int)contents->room.second.tier;
    setup->defender_slot = room_other_slot(replay->setup.attacker_slot);
    setup->custom_armies = contents->room.custom_armies;
    setup->prices = (sim_price_list)contents->room.prices;
    room_choose_battle(room, battle);
    memcpy(setup->armies, replay->setup.armies, sizeof setup->armies);
    return true;
}

static void restore_orders(server_room *room, const room_recovery *recovery)
{
    room_battle *battle = room->battle;
    const proto_journal_contents *contents = &recovery->contents;
    for (int i = 0; recovery->from && i < PROTO_SEATS; i++) {
        battle->fighters[i].orders_given = recovery->checkpoint.orders_given[room_side_of(room, i + 1)];
        battle->fighters[i].has_charged = recovery->checkpoint.has_charged[room_side_of(room, i + 1)];
    }
    for (size_t i = 0; i < contents->replay->order_count; i++)
        room_count_order(battle, &contents->replay->orders[i]);
    for (size_t i = 0; i < contents->progress.queue.count; i++) {
        const sim_order *order = &contents->queue[i];
        const char *why;
        if (order->tick <= battle->sim.tick || sim_order_check(&battle->sim, order, &why) != SIM_ORDER_OK ||
            room_queue_is_full(battle, order->side))
            continue;
        proto_order_log_add(&battle->log, &battle->sim, order);
        room_count_order(battle, order);
    }
}

static void go_on_fighting(server_room *room, const room_recovery *recovery)
{
    room_battle *battle = room->battle;
    const proto_journal_battle *kept = recovery->kept;
    const proto_journal_progress *progress = &recovery->contents.progress;
    proto_buffer_append(&battle->log.replay, kept->log.bytes, kept->log.size);
    battle->fighters[0].ordered = progress->first_ordered;
    battle->fighters[1].ordered = progress->second_ordered;
    restore_orders(room, recovery);
    room_journal_note_kept(room, kept);
    room->phase = PROTO_PHASE_BATTLE;
    for (int slot = 1; slot <= PROTO_SEATS; slot++) {
        room_fighter *fighter = room_fighter_of(room, slot);
        fighter->pauses_left = (int)progress->pauses_left[slot - 1];
        fighter->hold_left = room_resume_time(room);
        bool missing = room_seat_missing(room_seat_of(room, slot));
        fighter->stood_in = progress->stood_in[slot - 1];
        fighter->awaited = missing && !progress->absent[slot - 1];
        fighter->was_pausing = fighter->awaited && progress->paused_by == slot;
        room_appoint_commander(room, slot, missing);
    }
}

static void show_result(server_room *room, const room_recovery *recovery)
{
    room->phase = PROTO_PHASE_RESULT;
    room->result = recovery->contents.replay->result;
    room->journalled_result = recovery->kept->number;
    room->seats[0].result_unconfirmed = room->seats[1].result_unconfirmed = true;
}

static bool rebuild(server_rooms *rooms, const room_recovery *recovery)
{
    const proto_journal_contents *contents = &recovery->contents;
    const sim_battle *sim = &recovery->playback.battle;
    const proto_replay *replay = contents->replay;
    server_room *room = room_open_hosted(rooms, replay->info.room, replay->info.private);
    if (!room)
        return false;
    if (replay->info.private && *contents->room.code)
        snprintf(room->code, sizeof room->code, "%s", contents->room.code);
    room_set_opener(room, contents->room.opened_from);
    room->quick = contents->room.quick;
    room->seats[0] = seat_from(&contents->room.first, replay->info.players[0]);
    room->seats[1] = seat_from(&contents->room.second, replay->info.players[1]);
    room->seats[0].account = replay->info.first.account;
    room->seats[1].account = replay->info.second.account;
    restore_owner(room, &contents->room);
    room_index_token(room, 1);
    room_index_token(room, 2);
    if (!room_battle_create(room) || !restore_setup(room, contents)) {
        room_destroy(room);
        return false;
    }
    room_battle *battle = room->battle;
    battle->sim = *sim;
    sim_view_capture(&battle->sent, sim);
    battle->match = server_match_fought(&replay->info, &replay->battle, &replay->setup);
    battle->seed = replay->setup.seed;
    snprintf(battle->replay_name, sizeof battle->replay_name, "%s", contents->room.replay);
    if (contents->progress.ended)
        show_result(room, recovery);
    else
        go_on_fighting(room, recovery);
    SERVER_LOG(rooms->host.log, SERVER_INFO, "room_recovered", LOG_TEXT("room", room->name),
               LOG_TEXT("phase", proto_phase_names[room->phase]), LOG_NUMBER("tick", sim->tick),
               LOG_NUMBER("fought_again", sim->tick - (recovery->from ? recovery->from->battle->tick : 0)));
    return true;
}

bool room_recover(server_rooms *rooms, room_recovery *recovery, proto_fault *fault)
{
    const proto_journal_contents *contents = &recovery->contents;
    const proto_replay *replay = contents->replay;
    bool name_is_free = *replay->info.room && !rooms_find(rooms, replay->info.room);
    if (contents->progress.ended) {
        room_journal_note_ended(rooms, recovery->kept, contents->room.replay);
        if (recovery->kept->closed || !name_is_free)
            return true;
    }
    if (!name_is_free)
        return proto_fail(fault, PROTO_ERR_ROOM_EXISTS, "its room has no name of its own");
    if (!recovery->from) {
        proto_playback_start(&recovery->playback, replay);
        if (!proto_playback_catch_up(&recovery->playback, fault))
            return false;
    }
    return rebuild(rooms, recovery) || proto_fail(fault, PROTO_ERR_INTERNAL, "out of memory");
}

void rooms_await_players(server_rooms *rooms)
{
    server_time now = server_clock_now(rooms->host.clock);
    for (server_room *room = TAILQ_FIRST(&rooms->all); room; room = TAILQ_NEXT(room, link)) {
        room->seats[0].missing_since = room->seats[1].missing_since = now;
        if (room->phase == PROTO_PHASE_BATTLE)
            room_clock_start(room);
        room_wake_by(room, now);
    }
}
