#include "server/room/clock.h"

/* A server that was stopped for longer than this goes on from where it was, and does not race to catch up. */
enum { MOST_SECONDS_BEHIND = 2 };

/* All battles tick on the same few beats, so that the server wakes once for many, and none of them is late.
 */
enum { BEATS_PER_TICK = 4 };

static uint64_t tick_rate(const server_room *room)
{
    return (uint64_t)room->host->config->match.ticks_per_second;
}

static server_time duration_of(const server_room *room, uint64_t ticks)
{
    return (ticks * SERVER_SECOND + tick_rate(room) - 1) / tick_rate(room);
}

static server_time latest_beat(const server_room *room)
{
    uint64_t beats = BEATS_PER_TICK * tick_rate(room);
    server_time into_second = room_now(room) % SERVER_SECOND;
    return room_now(room) - into_second + into_second * beats / SERVER_SECOND * SERVER_SECOND / beats;
}

/* In lockstep this happens at every wait, and going back to a beat would gain time on the peer. */
static void restart_from_now(server_room *room)
{
    room->battle->epoch = room->driver->last_tick ? room_now(room) : latest_beat(room);
    room->battle->epoch_tick = room->battle->sim.tick;
}

static void count_down(server_room *room)
{
    uint64_t countdown = (uint64_t)room->host->config->match.countdown_ticks;
    room->battle->countdown_until = room_now(room) + duration_of(room, countdown);
}

void room_clock_start(server_room *room)
{
    count_down(room);
    room->battle->next_update = room_now(room);
    room->battle->hold = PROTO_HOLD_COUNTDOWN;
    room_clock_update_hold(room);
    room_wake_by(room, room_clock_next_event(room));
}

void room_clock_welcome_back(server_room *room, int slot)
{
    room_fighter *fighter = room_fighter_of(room, slot);
    int pauses_left = fighter->pauses_left++; /* The pause has been paid for. */
    if (fighter->was_pausing)
        room_clock_pause(room, slot, true, &(proto_fault){0});
    fighter->pauses_left = pauses_left;
    fighter->awaited = fighter->was_pausing = false;
    count_down(room);
}

typedef struct {
    proto_hold kind;
    int slot;
    server_time until;
} hold;

/* A pause without a limit outlasts a reload, but not a long absence, or a stand-in would never finish. */
static server_time end_of_pause(server_room *room)
{
    const room_seat *seat = room_seat_of(room, room->battle->paused_by);
    return room->battle->pause_until == SERVER_NEVER && room_seat_missing(seat)
               ? seat->missing_since + room_resume_time(room)
               : room->battle->pause_until;
}

static hold current_hold(server_room *room)
{
    const room_battle *battle = room->battle;
    server_time now = room_now(room);
    for (int slot = 1; slot <= PROTO_SEATS; slot++) {
        const room_seat *seat = room_seat_of(room, slot);
        const room_fighter *fighter = room_fighter_of(room, slot);
        server_time until = seat->missing_since + fighter->hold_left;
        if (room_seat_missing(seat) && (!seat->stand_in || fighter->awaited) && now < until)
            return (hold){PROTO_HOLD_MISSING, slot, until};
    }
    if (battle->paused_by)
        return (hold){PROTO_HOLD_PAUSE, battle->paused_by, end_of_pause(room)};
    if (now < battle->countdown_until)
        return (hold){PROTO_HOLD_COUNTDOWN, 0, battle->countdown_until};
    return (hold){PROTO_HOLD_NONE, 0, SERVER_NEVER};
}

bool room_clock_update_hold(server_room *room)
{
    room_battle *battle = room->battle;
    bool pause_ends = battle->paused_by && room_now(room) >= end_of_pause(room);
    if (pause_ends)
        battle->paused_by = 0;
    hold next = current_hold(room);
    if (next.kind == battle->hold && next.slot == battle->hold_slot && next.until == battle->hold_until)
        return pause_ends;
    battle->hold = next.kind;
    battle->hold_slot = next.slot;
    battle->hold_until = next.until;
    restart_from_now(room);
    room_wake_by(room, room_now(room));
    return true;
}

uint32_t room_clock_due_tick(server_room *room)
{
    const room_battle *battle = room->battle;
    if (battle->hold != PROTO_HOLD_NONE)
        return battle->sim.tick;
    uint64_t due = battle->epoch_tick + (room_now(room) - battle->epoch) * tick_rate(room) / SERVER_SECOND;
    if (room->driver->last_tick && due > room->driver->last_tick(room)) {
        /* Time spent waiting is not made up afterwards. */
        restart_from_now(room);
        return room->battle->epoch_tick = room->driver->last_tick(room);
    }
    if (due <= battle->sim.tick + MOST_SECONDS_BEHIND * tick_rate(room))
        return (uint32_t)due;
    SERVER_LOG(room->host->log, SERVER_WARN, "room_fell_behind", LOG_TEXT("room", room->name),
               LOG_NUMBER("ticks", due - battle->sim.tick));
    room_clock_note_lateness(room);
    restart_from_now(room);
    return battle->sim.tick;
}

/* Of the next tick, or of the first that is due at `time` or later. */
static server_time tick_time_from(const server_room *room, server_time time)
{
    const room_battle *battle = room->battle;
    uint64_t run = battle->sim.tick > battle->epoch_tick ? battle->sim.tick - battle->epoch_tick : 0;
    uint64_t before = time > battle->epoch ? (time - battle->epoch - 1) * tick_rate(room) / SERVER_SECOND : 0;
    return battle->epoch + duration_of(room, (before > run ? before : run) + 1);
}

/* Nobody sees the ticks between two updates, and together they cost far less, since the battle stays in the
 * processor's cache. */
server_time room_clock_next_event(const server_room *room)
{
    const room_battle *battle = room->battle;
    if (battle->hold != PROTO_HOLD_NONE)
        return battle->paused_by && battle->pause_until < battle->hold_until ? battle->pause_until
                                                                             : battle->hold_until;
    return tick_time_from(room, battle->put_off_until);
}

void room_clock_note_lateness(const server_room *room)
{
    if (room->driver->last_tick)
        return;
    server_time now = server_clock_exact(room->host->clock);
    server_time planned = room_clock_next_event(room);
    server_histogram_add(&room->host->meters->tick_lateness, now > planned ? now - planned : 0);
}

bool room_clock_pause(server_room *room, int slot, bool paused, proto_fault *fault)
{
    room_battle *battle = room->battle;
    room_fighter *fighter = room_fighter_of(room, slot);
    if (!paused) {
        battle->paused_by = 0;
    } else if (!battle->paused_by) {
        /* A bot does not mind waiting, but a drain does. */
        bool limited =
            room_seat_of(room, room_other_slot(slot))->bot == PROTO_BOT_NONE || room->host->door->draining;
        if (limited && fighter->pauses_left == 0)
            return proto_fail(fault, PROTO_ERR_NO_PAUSES_LEFT,
                              "You have used all your pauses in this battle.");
        fighter->pauses_left -= limited;
        battle->paused_by = slot;
        battle->pause_until = SERVER_NEVER;
        if (limited)
            room_clock_limit_pause(room);
    }
    return true;
}

void room_clock_limit_pause(server_room *room)
{
    if (room->battle->pause_until == SERVER_NEVER)
        room->battle->pause_until =
            room_now(room) + (server_time)room->host->config->match.pause_seconds * SERVER_SECOND;
}
