#include "bridge/sigs/seat.h"

#include <string.h>

enum {
    /* The monitor asks twice before the main thread has made the event that it would signal. */
    EARLY_ANSWERS = 2,
    HIGHEST_PING = 99,
    /* A game takes no frames while its window is dragged. This holds about an hour of them. */
    INBOX_MAX = 4 << 20,
};

typedef uint16_t frame_size;

static void seek(sigs_seat *seat)
{
    sigs_queue_drop(&seat->inbox, seat->inbox.size);
    sigs_client_seek(&seat->client, SIGS_EITHER, 0, 0);
}

static void on_log(void *context, const char *text)
{
    const sigs_seat *seat = context;
    seat->owner.log(seat->owner.context, text);
}

static void on_matched(void *context, bool creator)
{
    sigs_seat *seat = context;
    seat->next_number = creator ? 0 : 1;
    on_log(seat, creator ? "Matched, as the host." : "Matched, as the guest.");
}

static void on_frame(void *context, bool addressed, const uint8_t *frame, size_t size)
{
    (void)addressed;
    sigs_seat *seat = context;
    uint8_t entry[sizeof(frame_size) + SIGS_FRAME_MAX];
    memcpy(entry, &(frame_size){(frame_size)size}, sizeof(frame_size));
    memcpy(entry + sizeof(frame_size), frame, size);
    if (!sigs_queue_add(&seat->inbox, entry, sizeof(frame_size) + size, INBOX_MAX))
        sigs_client_fail(&seat->client, "The game has stopped taking what its opponent sends.");
}

static void on_opponent_left(void *context)
{
    sigs_seat *seat = context;
    on_log(seat, "The opponent has left.");
    if (seat->playing)
        seat->opponent_left = true;
    else
        seek(seat);
}

void sigs_seat_init(sigs_seat *seat, const sigs_wish *wish, void (*log)(void *context, const char *text),
                    void *context, uint64_t now)
{
    *seat = (sigs_seat){.owner = {.context = context, .log = log}};
    sigs_client_init(&seat->client, wish,
                     &(sigs_listener){seat, on_matched, on_frame, on_opponent_left, on_log}, now);
    seek(seat);
}

void sigs_seat_free(sigs_seat *seat)
{
    sigs_client_free(&seat->client);
    sigs_queue_clear(&seat->inbox);
}

int sigs_seat_status(sigs_seat *seat, bool from_monitor)
{
    if (seat->early_answers < EARLY_ANSWERS) {
        seat->early_answers++;
        return SIGS_STATUS_WAITING;
    }
    if (seat->closing) {
        seat->closing = !from_monitor;
        if (from_monitor && !seat->given_up)
            seek(seat);
        return SIGS_STATUS_WAITING;
    }
    if (seat->given_up)
        return SIGS_STATUS_ENDED;
    if (!seat->playing && seat->client.matched) {
        seat->playing = true;
        seat->number = seat->next_number;
    }
    return seat->playing ? SIGS_STATUS_PLAYING : SIGS_STATUS_WAITING;
}

static void forget_match(sigs_seat *seat)
{
    seat->playing = seat->opponent_left = false;
    sigs_queue_drop(&seat->inbox, seat->inbox.size);
}

void sigs_seat_give_up(sigs_seat *seat, uint64_t now)
{
    seat->given_up = true;
    forget_match(seat);
    sigs_client_goodbye(&seat->client, now);
}

void sigs_seat_close_match(sigs_seat *seat)
{
    if (!seat->playing)
        return;
    seat->closing = true;
    forget_match(seat);
    sigs_client_leave(&seat->client);
}

int sigs_seat_ping(const sigs_seat *seat)
{
    return seat->client.round_trip < HIGHEST_PING ? (int)seat->client.round_trip : HIGHEST_PING;
}

int sigs_seat_opponent(const sigs_seat *seat)
{
    return 1 - seat->number;
}

bool sigs_seat_send(sigs_seat *seat, int player, const uint8_t *frame, size_t size)
{
    return seat->playing && (player == SIGS_NOBODY || player == sigs_seat_opponent(seat)) &&
           sigs_client_send(&seat->client, player != SIGS_NOBODY, frame, size);
}

int sigs_seat_peek(const sigs_seat *seat, int player, uint8_t *out, size_t capacity)
{
    if (!seat->playing || player != sigs_seat_opponent(seat) || seat->inbox.size == 0)
        return SIGS_NO_FRAME;
    frame_size size;
    const uint8_t *entry = sigs_queue_front(&seat->inbox);
    memcpy(&size, entry, sizeof size);
    if (out)
        memcpy(out, entry + sizeof size, size < capacity ? size : capacity);
    return size;
}

int sigs_seat_receive(sigs_seat *seat, int player, uint8_t *out, size_t capacity)
{
    int size = sigs_seat_peek(seat, player, out, capacity);
    if (!out || size == SIGS_NO_FRAME || (size_t)size > capacity)
        return 0;
    sigs_queue_drop(&seat->inbox, sizeof(frame_size) + (size_t)size);
    return size;
}

int sigs_seat_take_leaver(sigs_seat *seat)
{
    if (!seat->opponent_left || seat->inbox.size > 0)
        return SIGS_NOBODY;
    seat->opponent_left = false;
    return sigs_seat_opponent(seat);
}
