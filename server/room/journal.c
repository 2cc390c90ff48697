#include "server/room/journal.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "server/room/battle.h"
#include "server/room/checkpoint.h"

/* While the disk takes nothing, battles that begin and end add no more than this. */
enum { BACKLOG_MAX = 64 * 1024 * 1024 };

/* Ticks between checkpoints. A restart fights half as many again on average, which takes about 2 ms. */
enum { FIELD_CHECKPOINT_PERIOD = 2000, SIEGE_CHECKPOINT_PERIOD = 500 };

_Static_assert(PROTO_SEATS *ROOM_QUEUED_ORDERS_PER_SEAT <= PROTO_JOURNAL_QUEUE_MAX, "a full queue is kept");

typedef struct {
    uint64_t battle;
    size_t bytes;
    server_time at;
    char replay[PROTO_REPLAY_NAME_MAX + 1];
} ending;

static bool is_journalled(const server_room *room)
{
    return room->rooms->journal && room->phase == PROTO_PHASE_BATTLE;
}

static proto_journal_seat describe_seat(const server_room *room, int slot)
{
    const room_seat *seat = &room->seats[slot - 1];
    proto_journal_seat kept = {.bot = seat->bot,
                               .skill = seat->skill,
                               .shield = seat->shield,
                               .tier = room->setup.tiers[slot - 1],
                               .player = (proto_int)seat->player,
                               .kept_for = room->reserved[slot - 1].account,
                               .assist = seat->assist,
                               .stand_in = seat->stand_in};
    memcpy(kept.token, seat->token, sizeof kept.token);
    return kept;
}

static void add_room(const server_room *room, proto_buffer *entries)
{
    proto_journal_room kept = {.quick = room->quick,
                               .custom_armies = room->setup.custom_armies,
                               .prices = room->setup.prices,
                               .has_owner = room->has_owner,
                               .locked = room->lock == ROOM_LOCKED_BY_OWNER,
                               .owner = (proto_int)room->owner,
                               .maker = room->maker,
                               .first = describe_seat(room, 1),
                               .second = describe_seat(room, 2)};
    snprintf(kept.replay, sizeof kept.replay, "%s", room->battle->replay_name);
    snprintf(kept.code, sizeof kept.code, "%s", room->code);
    snprintf(kept.opened_from, sizeof kept.opened_from, "%s", room->opened_from);
    proto_journal_add_room(entries, room->battle->journalled.number, &kept);
}

static proto_journal_progress describe_progress(const server_room *room, bool ended)
{
    const room_battle *battle = room->battle;
    proto_journal_progress progress = {.tick = battle->sim.tick,
                                       .paused_by = battle->paused_by,
                                       .ended = ended,
                                       .first_ordered = battle->fighters[0].ordered,
                                       .second_ordered = battle->fighters[1].ordered};
    for (int i = 0; i < PROTO_SEATS; i++) {
        const room_fighter *fighter = &battle->fighters[i];
        progress.pauses_left[i] = fighter->pauses_left;
        progress.stood_in[i] = fighter->stood_in;
        progress.absent[i] = room_seat_missing(&room->seats[i]) && !fighter->awaited;
        progress.paused_by = fighter->was_pausing ? i + 1 : progress.paused_by;
    }
    return progress;
}

/* A battle that is held writes nothing, so that an idle server lets its disk rest. */
static void add_progress(server_room *room, bool ended, proto_buffer *entries)
{
    room_battle *battle = room->battle;
    proto_journal_progress progress = describe_progress(room, ended);
    size_t start = entries->size;
    proto_journal_add_progress(entries, battle->journalled.number, &progress);
    uint64_t digest = entries->failed ? 0 : XXH3_64bits(entries->bytes + start, entries->size - start);
    if (digest == battle->journalled.progress)
        entries->size = start;
    battle->journalled.progress = digest;
}

static void note_waiting_written(room_battle *battle)
{
    battle->journalled.waiting = 0;
    for (size_t i = battle->log.next; i < battle->log.count; i++)
        battle->journalled_ticks[battle->journalled.waiting++] = battle->log.orders[i].tick;
}

/* Writes each order once. An order joins the queue behind all others of its tick, so ticks alone tell which
 * orders are new. */
static void add_waiting(room_battle *battle, proto_buffer *entries)
{
    const uint32_t *written = battle->journalled_ticks;
    const uint32_t *end = written + battle->journalled.waiting;
    while (written < end && *written <= battle->sim.tick)
        written++;
    for (size_t i = battle->log.next; i < battle->log.count; i++) {
        if (written < end && *written == battle->log.orders[i].tick)
            written++;
        else
            proto_journal_add_waiting(entries, battle->journalled.number, &battle->log.orders[i]);
    }
    note_waiting_written(battle);
}

static void describe_checkpoint(const server_room *room, room_checkpoint *checkpoint)
{
    const room_battle *battle = room->battle;
    memset(checkpoint, 0, offsetof(room_checkpoint, sim));
    memcpy(checkpoint->map, battle->match.map, sizeof checkpoint->map);
    memcpy(checkpoint->title, battle->match.title, sizeof checkpoint->title);
    memcpy(checkpoint->armies, room->setup.armies, sizeof checkpoint->armies);
    checkpoint->seed = battle->seed;
    for (int i = 0; i < PROTO_SEATS; i++) {
        checkpoint->orders_given[room_side_of(room, i + 1)] = battle->fighters[i].orders_given;
        checkpoint->has_charged[room_side_of(room, i + 1)] = battle->fighters[i].has_charged;
    }
    /* Those that wait are counted again as they are restored. */
    for (size_t i = battle->log.next; i < battle->log.count; i++)
        checkpoint->orders_given[battle->log.orders[i].side]--;
    checkpoint->sim = battle->sim;
}

/* The first comes at once, since deploying a siege costs more than all its ticks up to the next. */
static void add_checkpoint(server_room *room, proto_buffer *entries)
{
    room_battle *battle = room->battle;
    room_checkpoint checkpoint;
    proto_buffer packed = {0};
    describe_checkpoint(room, &checkpoint);
    room_checkpoint_pack(&checkpoint, &battle->log.replay, &packed);
    proto_journal_add_checkpoint(entries, battle->journalled.number, &packed);
    battle->journalled.checkpoint_bytes = packed.size;
    proto_buffer_free(&packed);

    /* The seed spreads out the checkpoints of battles that began together. */
    uint32_t period = sim_is_siege(&battle->sim) ? SIEGE_CHECKPOINT_PERIOD : FIELD_CHECKPOINT_PERIOD;
    uint32_t tick = battle->sim.tick;
    battle->journalled.next_checkpoint = tick + period - (tick + battle->seed % period) % period;
}

static void write_battle(server_room *room, bool ended)
{
    room_battle *battle = room->battle;
    proto_buffer *entries = &room->rooms->journal->entries;
    if (entries->size > BACKLOG_MAX)
        return;
    if (!battle->journalled.number)
        battle->journalled.number = (uint64_t)randombytes_random() << 31 | randombytes_random() | 1;
    size_t logged = battle->journalled.bytes;
    if (!logged) {
        room_journal_close_result(room);
        add_room(room, entries);
        battle->journalled.progress = battle->journalled.waiting = battle->journalled.next_checkpoint = 0;
    }
    if (battle->log.replay.size > logged)
        proto_journal_add_log(entries, battle->journalled.number, battle->log.replay.bytes + logged,
                              battle->log.replay.size - logged);
    battle->journalled.bytes = battle->log.replay.size;
    add_progress(room, ended, entries);
    if (ended)
        return;
    add_waiting(battle, entries);
    if (battle->sim.tick >= battle->journalled.next_checkpoint)
        add_checkpoint(room, entries);
}

void room_journal_save(server_room *room, bool afresh)
{
    if (!is_journalled(room))
        return;
    if (afresh)
        room->battle->journalled.bytes = 0;
    write_battle(room, false);
}

static void note_ending(server_rooms *rooms, uint64_t battle, size_t bytes, const char *replay)
{
    ending noted = {battle, bytes, .at = server_clock_now(rooms->host.clock)};
    snprintf(noted.replay, sizeof noted.replay, "%s", replay);
    proto_buffer_append(&rooms->journal->endings, &noted, sizeof noted);
}

void room_journal_ending(server_room *room)
{
    if (!is_journalled(room))
        return;
    const room_battle *battle = room->battle;
    write_battle(room, true);
    note_ending(room->rooms, battle->journalled.number,
                battle->journalled.bytes + battle->journalled.checkpoint_bytes, battle->replay_name);
    room_journal_close_result(room);
    room->journalled_result = battle->journalled.number;
}

void room_journal_close_result(server_room *room)
{
    if (room->journalled_result && !room->rooms->shut_down)
        proto_journal_add_closed(&room->rooms->journal->entries, room->journalled_result);
    room->journalled_result = 0;
}

void room_journal_note_ended(server_rooms *rooms, const proto_journal_battle *kept, const char *replay)
{
    note_ending(rooms, kept->number, kept->log.size + kept->checkpoint.size, replay);
}

void room_journal_note_kept(server_room *room, const proto_journal_battle *kept)
{
    room_battle *battle = room->battle;
    battle->journalled.number = kept->number;
    battle->journalled.bytes = kept->log.size;
    /* Otherwise they came from the last progress, which the next will replace. */
    if (kept->waiting.size)
        note_waiting_written(battle);
}

void room_journal_progress(server_rooms *rooms, bool afresh)
{
    if (rooms->journal->entries.failed) {
        proto_buffer_free(&rooms->journal->entries);
        afresh = true;
    }
    for (server_room *room = TAILQ_FIRST(&rooms->all); room; room = TAILQ_NEXT(room, link)) {
        if (TAILQ_NEXT(room, link))
            room_prefetch_outline(TAILQ_NEXT(room, link));
        if (room->driver->save)
            room->driver->save(room, afresh);
    }
}

void room_journal_forget(room_journal *journal, server_time ended_by,
                         bool (*is_saved)(void *context, const char *replay), void *context)
{
    ending *endings = (ending *)journal->endings.bytes;
    size_t kept = 0;
    for (size_t i = 0; i < journal->endings.size / sizeof *endings; i++) {
        if (endings[i].at > ended_by || !is_saved(context, endings[i].replay)) {
            endings[kept++] = endings[i];
            continue;
        }
        proto_journal_add_forget(&journal->entries, endings[i].battle);
        journal->forgotten_bytes += endings[i].bytes;
    }
    journal->endings.size = kept * sizeof *endings;
}

void room_journal_free(room_journal *journal)
{
    proto_buffer_free(&journal->entries);
    proto_buffer_free(&journal->endings);
}
