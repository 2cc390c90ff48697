#include "tests/sigs/rig.h"

#include <criterion/criterion.h>
#include <sodium.h>
#include <stdio.h>

enum { GAMES_MAX = 8, CALLERS_MAX = 64, IDLE_ORDER = 0x0b };

uint64_t rig_now;
server_config rig_config;
room_sigs *rig_rooms;

static stock_relay *relay;
static rig_game games[GAMES_MAX];
static size_t game_count;
static room_sigs_caller *forgotten[CALLERS_MAX]; /* Connections whose end the server has not seen. */
static size_t forgotten_count;

static void ignore_room(void *context, stock_room *room)
{
    (void)context;
    (void)room;
}

static void ignore_line(void *context, const stock_room *room, bool trouble, const char *event,
                        const char *text)
{
    (void)context;
    (void)room;
    cr_assert(!trouble, "%s: %s", event, text);
}

static void ignore_text(void *context, const char *text)
{
    (void)context;
    (void)text;
}

static void ignore_wake(void *socket)
{
    (void)socket;
}

void rig_open(void)
{
    cr_assert_geq(sodium_init(), 0);
    rig_now = 1000000;
    server_config_defaults(&rig_config);
    relay = stock_relay_create(
        &(stock_observer){.room_opened = ignore_room, .room_closed = ignore_room, .log = ignore_line});
    rig_rooms = room_sigs_create(&rig_config, NULL, relay, ignore_wake);
}

static void drop_connection(rig_game *game, bool tell_server)
{
    cr_assert_lt(forgotten_count, CALLERS_MAX);
    if (game->caller && tell_server)
        room_sigs_hang_up(game->caller, rig_now);
    else if (game->caller)
        forgotten[forgotten_count++] = game->caller;
    game->caller = NULL;
    sigs_queue_clear(&game->up);
    sigs_queue_clear(&game->down);
}

void rig_close(void)
{
    stock_relay_destroy(relay);
    room_sigs_shut_down(rig_rooms);
    for (size_t i = 0; i < game_count; i++) {
        drop_connection(&games[i], true);
        sigs_seat_free(&games[i].seat);
    }
    for (size_t i = 0; i < forgotten_count; i++)
        room_sigs_hang_up(forgotten[i], rig_now);
    room_sigs_destroy(rig_rooms);
}

void rig_cut(rig_game *game, bool tell_server)
{
    drop_connection(game, tell_server);
    sigs_client_lost(&game->seat.client, "cut", rig_now);
}

static void exchange(rig_game *game, size_t most)
{
    uint8_t bytes[SIGS_RECORD_MAX];
    for (size_t size; (size = sigs_client_pull(&game->seat.client, bytes, sizeof bytes, rig_now));)
        sigs_queue_add(&game->up, bytes, size, SIZE_MAX);
    size_t up = game->up.size < most ? game->up.size : most;
    if (up)
        room_sigs_receive(game->caller, sigs_queue_front(&game->up), up, rig_now);
    sigs_queue_drop(&game->up, up);

    for (size_t size; (size = room_sigs_pull(game->caller, bytes, sizeof bytes, rig_now));)
        sigs_queue_add(&game->down, bytes, size, SIZE_MAX);
    size_t down = game->down.size < most ? game->down.size : most;
    if (down)
        sigs_client_receive(&game->seat.client, sigs_queue_front(&game->down), down, rig_now);
    sigs_queue_drop(&game->down, down);
    if (room_sigs_is_finished(game->caller) && game->down.size == 0)
        rig_cut(game, true);
}

static void close_finished_connections(void)
{
    for (size_t i = forgotten_count; i-- > 0;) {
        if (room_sigs_is_finished(forgotten[i])) {
            room_sigs_hang_up(forgotten[i], rig_now);
            forgotten[i] = forgotten[--forgotten_count];
        }
    }
}

void rig_step(rig_game *game, size_t most)
{
    close_finished_connections();
    sigs_need need = sigs_client_tick(&game->seat.client, rig_now);
    if (need != SIGS_KEEP_SOCKET)
        drop_connection(game, !game->offline);
    game->dials += need == SIGS_NEW_SOCKET;
    if (need == SIGS_NEW_SOCKET && game->offline)
        sigs_client_lost(&game->seat.client, "no route", rig_now);
    else if (need == SIGS_NEW_SOCKET)
        game->caller = room_sigs_accept(rig_rooms, game, "192.0.2.7", rig_now);
    if (game->caller && !game->offline)
        exchange(game, most);
}

void rig_run(uint64_t milliseconds)
{
    enum { PASSES = 3 };
    for (uint64_t end = rig_now + milliseconds;; rig_now += SIGS_CLIENT_TICK_MS) {
        room_sigs_tick(rig_rooms, rig_now);
        for (size_t i = 0; i < PASSES * game_count; i++)
            rig_step(&games[i % game_count], SIZE_MAX);
        if (rig_now >= end)
            return;
    }
}

int rig_status(rig_game *game)
{
    return sigs_seat_status(&game->seat, true);
}

rig_game *rig_join(const char *room, const char *code, sigs_game_type type)
{
    cr_assert_lt(game_count, GAMES_MAX);
    rig_game *game = &games[game_count++];
    sigs_wish wish = {.game = type};
    snprintf(wish.room, sizeof wish.room, "%s", room);
    snprintf(wish.code, sizeof wish.code, "%s", code);
    sigs_seat_init(&game->seat, &wish, ignore_text, NULL, rig_now);
    rig_run(0);
    for (int call = 0; call < 2; call++)
        cr_assert_eq(rig_status(game), SIGS_STATUS_WAITING, "the game has no event to signal yet");
    return game;
}

size_t rig_frame(uint32_t serial, uint8_t frame[SIGS_FRAME_MAX])
{
    uint8_t low = (uint8_t)serial;
    uint8_t high = (uint8_t)(serial >> 8);
    const uint8_t bytes[] = {IDLE_ORDER, 4, (uint8_t)(low + high), (uint8_t)(serial % 39 + 1), low, high,
                             0,          0};
    memcpy(frame, bytes, sizeof bytes);
    return sizeof bytes;
}

void rig_send(rig_game *game, uint32_t serial)
{
    uint8_t frame[SIGS_FRAME_MAX];
    cr_assert(sigs_seat_send(&game->seat, SIGS_NOBODY, frame, rig_frame(serial, frame)));
}

void rig_expect_frames(rig_game *game, uint32_t *next)
{
    uint8_t frame[SIGS_FRAME_MAX];
    while (sigs_seat_receive(&game->seat, sigs_seat_opponent(&game->seat), frame, sizeof frame)) {
        if ((frame[4] | frame[5] << 8) != (uint16_t)(*next)++)
            cr_assert_fail("frame %u is lost, repeated or out of order", *next - 1);
    }
}
