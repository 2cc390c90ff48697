#include "server/room/battle.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/orders.h"
#include "protocol/stream.h"
#include "server/room/bots.h"
#include "server/room/clock.h"
#include "server/room/record.h"

enum {
    UPDATES_PER_SECOND = 20,
    MOST_DELTAS_LEFT_OUT = 4, /* In a row, for a client that takes sparse deltas. */
    LEAST_ABSENCE_SECONDS = 1,
    CACHE_LINE = 64,
    TICKS_PER_TURN = 200, /* A room that is behind catches up in slices, so that the others go on. */
};

server_time room_price_of_deploying(const sim_map *map)
{
    enum { PRICE_OF_FIELD = 50, PRICE_OF_CASTLE = 2200 };
    return map->castle.present ? PRICE_OF_CASTLE : PRICE_OF_FIELD;
}

void room_deploy(server_room *room, sim_battle *sim, const sim_setup *setup)
{
    sim_battle_start(sim, setup);
    room->rooms->outbox.work += room_price_of_deploying(&setup->map);
}

bool room_battle_create(server_room *room)
{
    room->battle = calloc(1, sizeof *room->battle);
    if (room->battle)
        room->battle->log.orders = room->battle->orders;
    return room->battle != NULL;
}

bool room_battle_start(server_room *room, const sim_setup *setup)
{
    if (!room_battle_create(room))
        return false;
    const room_host *host = room->host;
    room_battle *battle = room->battle;
    sim_setup seeded = *setup;
    seeded.seed = battle->seed = randombytes_random();
    room_deploy(room, &battle->sim, &seeded);
    proto_replay_info info = room_match_info(room);
    battle->match = server_match_fought(&info, room->setup.battle, &seeded);
    server_replay_name(info.started, battle->replay_name);
    sim_view_capture(&battle->sent, &battle->sim);
    if (!room->driver->begin(room, &seeded)) {
        room_battle_free(room);
        return false;
    }

    room->phase = PROTO_PHASE_BATTLE;
    for (int slot = 1; slot <= PROTO_SEATS; slot++) {
        room_seat *seat = room_seat_of(room, slot);
        seat->ready = seat->result_unconfirmed = seat->inviting = false;
        room_fighter_of(room, slot)->pauses_left = host->config->match.pauses;
        room_fighter_of(room, slot)->hold_left = room_resume_time(room);
        room_appoint_commander(room, slot, false);
    }
    room_clock_start(room);
    if (room->driver->save)
        room->driver->save(room, false);
    server_publish(host->events, &(server_event){SERVER_BATTLE_BEGAN, .match = &battle->match});
    room_announce_state(room);
    for (room_member *member = TAILQ_FIRST(&room->members); member; member = TAILQ_NEXT(member, in_room))
        room_battle_show(room, member);
    return true;
}

void room_battle_free(server_room *room)
{
    if (!room->battle)
        return;
    for (int i = 0; i < PROTO_SEATS; i++)
        sim_commander_destroy(room->battle->fighters[i].commander);
    proto_buffer_free(&room->battle->log.replay);
    free(room->battle);
    room->battle = NULL;
}

void room_show_field(room_member *member, const sim_mapfile *map, proto_take_field field,
                     const sim_view *view)
{
    snprintf(field.map, sizeof field.map, "%s", map->name);
    snprintf(field.title, sizeof field.title, "%s", map->title);
    room_send(member, &(proto_msg){.id = PROTO_TAKE_FIELD, .take_field = field});
    proto_stream_storage storage;
    proto_msg snapshot = proto_make_snapshot(view, &storage);
    room_send(member, &snapshot);
    member->deltas_left_out = 0;
}

void room_battle_show(const server_room *room, room_member *member)
{
    const proto_replay_info *info = &room->battle->match.info;
    proto_take_field field = {.rules = room->setup.rules,
                              .defender_slot = room->setup.defender_slot,
                              .ticks_per_second = room->host->config->match.ticks_per_second,
                              .shields = {info->first.shield, info->second.shield}};
    memcpy(field.replay, room->battle->replay_name, sizeof field.replay);
    room_show_field(member, room->setup.battle, field, &room->battle->sent);
}

/* Only a routine delta may be left out: after any other, every member knows the tick. */
static void send_update(server_room *room, bool routine)
{
    room_battle *battle = room->battle;
    bool has_moved = battle->sent.tick != battle->sim.tick;
    if (routine && !has_moved)
        return;
    proto_stream_storage storage;
    proto_msg delta = has_moved ? proto_advance_view(&battle->sent, &battle->sim, &storage)
                                : (proto_msg){.id = PROTO_DELTA, .frame.tick = battle->sent.tick};
    bool dispensable = routine && delta.frame.events.count == 0;
    room_outgoing outgoing = room_outgoing_of(&delta, &room->rooms->outbox);
    for (room_member *member = TAILQ_FIRST(&room->members); member; member = TAILQ_NEXT(member, in_room)) {
        if (dispensable && member->takes_sparse_deltas && member->deltas_left_out < MOST_DELTAS_LEFT_OUT) {
            member->deltas_left_out++;
        } else if (has_moved || member->deltas_left_out) {
            member->deltas_left_out = 0;
            member->ops->send(member->link, &outgoing);
        }
    }
    if (!has_moved)
        return;

    /* Keeping to a grid holds the rate, although updates can go out only when a tick has run. Each battle's
     * grid starts with the battle, so that the rooms' updates are spread over time. */
    server_time now = room_now(room);
    server_time period = SERVER_SECOND / UPDATES_PER_SECOND;
    if (now >= battle->next_update)
        battle->next_update = now + period - (now - battle->next_update) % period;
}

void room_battle_send_update(server_room *room)
{
    send_update(room, false);
}

void room_battle_adopt(server_room *room, const sim_battle *sim)
{
    room_battle *battle = room->battle;
    battle->sim = *sim;
    proto_stream_storage storage;
    sim_view now;
    sim_view_capture(&now, sim);
    if (sim_view_equal(&now, &battle->sent))
        return;
    /* The view that was sent may be of another history, so all of it is compared. */
    proto_msg frame = now.tick > battle->sent.tick ? proto_make_delta(&battle->sent, &now, &storage)
                                                   : proto_make_snapshot(&now, &storage);
    battle->sent = now;
    room_broadcast(room, &frame);
}

void room_publish_end(const room_host *host, const server_match *match, proto_buffer *replay)
{
    server_publish(host->events, &(server_event){SERVER_MATCH_ENDED, .match = match, .replay = replay});
    if (replay)
        proto_buffer_free(replay);
}

void room_battle_publish_end(server_room *room, proto_buffer *replay)
{
    server_match_end_fought(&room->battle->match, &room->result);
    room_publish_end(room->host, &room->battle->match, replay);
}

void room_battle_abandon(server_room *room)
{
    if (room->phase == PROTO_PHASE_BATTLE && room->driver->end)
        room->driver->end(room, 0, SIM_ORDER_FORFEIT);
}

void room_battle_announce_result(server_room *room)
{
    server_match_end_fought(&room->battle->match, &room->result);
    server_publish(room->host->events, &(server_event){SERVER_BATTLE_DECIDED, .match = &room->battle->match});

    room->phase = PROTO_PHASE_RESULT;
    for (int i = 0; i < PROTO_SEATS; i++) {
        room_seat *seat = &room->seats[i];
        seat->result_unconfirmed = true;
        if (seat->member && !seat->account) /* Its player may have registered during the battle. */
            seat->account = seat->member->session.account;
        /* It is larger than the battle, and the room may stay open for long. */
        sim_commander_destroy(room->battle->fighters[i].commander);
        room->battle->fighters[i].commander = NULL;
        /* A stand-in has kept the seat so far; now its player has the usual time to come and see. */
        if (room_seat_missing(seat) && seat->stand_in)
            seat->missing_since = room_now(room);
        if (room_seat_missing(seat))
            room_wake_by(room, seat->missing_since + room_resume_time(room));
    }
    room_broadcast(room, &(proto_msg){.id = PROTO_RESULT, .result = room->result});
    room_announce_state(room);
}

static void prefetch(const void *from, const void *to)
{
    for (const char *line = from; line < (const char *)to; line += CACHE_LINE)
        __builtin_prefetch(line);
}

void room_prefetch_outline(const server_room *room)
{
    prefetch(room, &room->setup);
    if (room->battle)
        prefetch(room->battle, &room->battle->sim.size_class);
}

void room_prefetch_tick(const server_room *room)
{
    const room_battle *battle = room->battle;
    room_prefetch_outline(room);
    if (!battle)
        return;
    const sim_battle *sim = &battle->sim;
    prefetch(&sim->tick, &sim->map);
    prefetch(sim->figures + 1, sim->figures + sim_last_figure(sim) + 1);
    prefetch(sim->groups + 1, sim->groups + sim->shortcuts.last_group + 1);
    prefetch(sim->missiles + 1, sim->missiles + sim->shortcuts.last_missile + 1);
    if (room_now(room) < battle->next_update)
        return;
    prefetch(&battle->sent, battle->sent.missiles + sim->shortcuts.most_missiles + 1);
    const room_member *first = TAILQ_FIRST(&room->members);
    if (first)
        prefetch(first, first + 1);
}

/* For the last third of the wait. A lull of that length is rare, so this seldom changes. */
static void warn_of_stalemate(server_room *room)
{
    room_battle *battle = room->battle;
    uint32_t due = sim_battle_stalemate_tick(&battle->sim);
    bool soon = battle->sim.tick + (uint32_t)battle->sim.rules.stalemate_ticks / 3 >= due;
    uint32_t announced = soon ? due : 0;
    if (announced == battle->stalemate_tick)
        return;
    battle->stalemate_tick = announced;
    room_announce_state(room);
}

void room_battle_advance(server_room *room, void (*before_tick)(server_room *), void (*review)(server_room *))
{
    room_battle *battle = room->battle;
    if (room->phase != PROTO_PHASE_BATTLE)
        return;
    if (room_clock_update_hold(room))
        room_announce_state(room);
    uint32_t due = room_clock_due_tick(room);
    for (int run = 0; battle->sim.tick < due && run < TICKS_PER_TURN; run++) {
        /* Without a time limit in the rules, a battle could outlast its tick numbers. */
        if (battle->sim.tick + 1 == PROTO_MOST_TICKS) {
            room->driver->end(room, 1, SIM_ORDER_AUTO_RESOLVE);
            return;
        }
        room_clock_note_lateness(room);
        room_consult_commanders(room);
        if (before_tick)
            before_tick(room);
        proto_order_log_step(&battle->log, &battle->sim);
        proto_order_log_trim(&battle->log);
        if (sim_battle_over(&battle->sim))
            break;
    }
    review(room);
    if (room->phase != PROTO_PHASE_BATTLE)
        return;
    warn_of_stalemate(room);
    if (room_now(room) >= battle->next_update || battle->hold != PROTO_HOLD_NONE)
        send_update(room, battle->hold == PROTO_HOLD_NONE && !room->driver->last_tick);
    if (room->driver->catch_up && battle->sim.tick >= due)
        battle->put_off_until = battle->next_update;
    room_wake_by(room, room_clock_next_event(room));
}

void room_battle_player_dropped(server_room *room, int slot)
{
    room_fighter_of(room, slot)->wants_auto_resolve = false;
    room_appoint_commander(room, slot, true);
    room_clock_update_hold(room);
}

void room_battle_player_returning(server_room *room, int slot)
{
    room_fighter *fighter = room_fighter_of(room, slot);
    server_time absence = room_now(room) - room_seat_of(room, slot)->missing_since;
    /* Each hold loses the tick under way, so instant resumes must cost something, or they could stop the
     * battle for ever. */
    if (absence < LEAST_ABSENCE_SECONDS * SERVER_SECOND)
        absence = LEAST_ABSENCE_SECONDS * SERVER_SECOND;
    fighter->hold_left -= absence < fighter->hold_left ? absence : fighter->hold_left;
    /* The client may be a fresh process, which counts its orders from 1 and has selected nothing. */
    fighter->last_serial = 0;
    fighter->wants_auto_resolve = false; /* If set, it was a stand-in's wish. */
    fighter->selection = (sim_selection){0};
    if (fighter->awaited)
        room_clock_welcome_back(room, slot);
    room_appoint_commander(room, slot, false);
}
