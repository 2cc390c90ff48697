#include "server/room/rooms.h"

#include "server/room/battle.h"
#include "server/room/clock.h"
#include "server/room/seats.h"

/* Deferred rooms run for this long, and then the loop looks for other work. */
#define SPARE_SLICE (2 * SERVER_MILLISECOND)

static void drain(server_room *room)
{
    bool in_battle = room->phase == PROTO_PHASE_BATTLE;
    room_notify(room, in_battle ? "The server will stop once its battles have ended. Play on."
                                : "The server is about to stop, and begins no new battles.");
    if (in_battle && room->driver->end)
        room_clock_limit_pause(room);
}

static bool sits_for(const server_session *session, const void *context)
{
    server_account_id account = *(const server_account_id *)context;
    const room_member *member = (const room_member *)session;
    return session->ops->kind == SERVER_NATIVE_CLIENT && session->account != account && member->slot &&
           room_seat_of(member->room, member->slot)->account == account;
}

/* A token holds a seat without the account's key, so signing the account out is not enough. */
static void take_back_seats(server_rooms *rooms, server_account_id account, const proto_fault *why)
{
    for (server_room *room = TAILQ_FIRST(&rooms->all); room; room = TAILQ_NEXT(room, link)) {
        for (int slot = 1; slot <= PROTO_SEATS; slot++)
            if (room_seat_of(room, slot)->account == account && room_seat_missing(room_seat_of(room, slot)))
                room_give_up_kept_seat(room, slot, PROTO_SENT_AWAY);
    }
    server_sessions_kick(rooms->host.sessions, sits_for, &account, why);
}

static void on_event(void *context, const server_event *event)
{
    static const proto_fault revoked = {PROTO_ERR_WRONG_KEY,
                                        "The key of your seat's account has been revoked."};
    server_rooms *rooms = context;
    proto_fault ban;
    if (event->key_revoked)
        take_back_seats(rooms, event->account->id, &revoked);
    if (event->kind == SERVER_RULING_CHANGED && event->ruling->kind == PROTO_RULING_BAN &&
        !server_admits_account(rooms->host.moderation, event->ruling->subject.account, &ban))
        take_back_seats(rooms, event->ruling->subject.account, &ban);
    if (event->kind != SERVER_DRAINING && event->kind != SERVER_RELOADED)
        return;
    for (server_room *room = TAILQ_FIRST(&rooms->all); room; room = TAILQ_NEXT(room, link)) {
        if (event->kind == SERVER_DRAINING)
            drain(room);
        room_wake_by(room, 0); /* Its deadlines may have changed. */
    }
}

void rooms_init(server_rooms *rooms, const room_host *host)
{
    rooms->host = *host;
    TAILQ_INIT(&rooms->all);
    TAILQ_INIT(&rooms->listings);
    TAILQ_INIT(&rooms->deferred);
    server_index_init(&rooms->by_name);
    server_index_init(&rooms->by_token);
    server_index_init(&rooms->by_opener);
    server_index_init(&rooms->kept_seats);
    server_subscribe(host->events, &rooms->subscriber, on_event, rooms);
}

static void run_or_defer(server_rooms *rooms, server_room *room)
{
    if (room->deferred)
        return;
    if (room_is_over_share(room)) {
        room->deferred = true;
        TAILQ_INSERT_TAIL(&rooms->deferred, room, among_deferred);
        rooms->host.meters->share_deferrals++;
        return;
    }
    struct in6_addr opener = room->opener; /* The room may close. */
    server_time began = server_clock_exact(rooms->host.clock);
    room_advance(room);
    server_share_charge_running(rooms->host.share, &opener, began);
}

/* Spare time is free, so that a trainer may fill a server that nobody else needs. */
static void use_spare_time(server_rooms *rooms)
{
    server_time end = server_clock_exact(rooms->host.clock) + SPARE_SLICE;
    for (server_room *room;
         (room = TAILQ_FIRST(&rooms->deferred)) && server_clock_exact(rooms->host.clock) < end;) {
        TAILQ_REMOVE(&rooms->deferred, room, among_deferred);
        room->deferred = false;
        room_advance(room);
    }
}

void rooms_advance(server_rooms *rooms)
{
    server_time now = server_clock_now(rooms->host.clock);
    rooms->advancing = true;
    for (server_alarm *due; (due = server_schedule_due(&rooms->schedule, now));) {
        server_schedule_set(&rooms->schedule, due, SERVER_NEVER);
        const server_alarm *next = server_schedule_due(&rooms->schedule, now);
        if (next)
            room_prefetch_tick((const server_room *)next);
        run_or_defer(rooms, (server_room *)due);
    }
    use_spare_time(rooms);
    rooms->advancing = false;
}

server_time rooms_wake_time(const server_rooms *rooms)
{
    return TAILQ_EMPTY(&rooms->deferred) ? server_schedule_earliest(&rooms->schedule) : 0;
}

size_t rooms_running(const server_rooms *rooms)
{
    size_t count = 0;
    for (const server_room *room = TAILQ_FIRST(&rooms->all); room; room = TAILQ_NEXT(room, link))
        count += room_is_running(room);
    return count;
}

void room_close(server_room *room, const proto_fault *why)
{
    room_battle_abandon(room);
    room_evict_members(room, why);
    room->driver->close(room, why);
}

void rooms_shut_down(server_rooms *rooms)
{
    rooms->shut_down = true;
    for (server_room *room = TAILQ_FIRST(&rooms->all), *next; room; room = next) {
        next = TAILQ_NEXT(room, link);
        if (room->driver->shut_down)
            room->driver->shut_down(room);
    }
}

void rooms_free(server_rooms *rooms)
{
    for (int form = 0; form < PROTO_FORMS; form++)
        proto_buffer_free(&rooms->outbox.encoded[form]);
}
