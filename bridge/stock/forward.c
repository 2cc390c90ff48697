/* The way of one frame: the checks that the game does not make, then on to the opponent. Nothing is held
 * back, so each sender's order is kept. */
#include <string.h>

#include "bridge/stock/lockstep.h"
#include "bridge/stock/relay_private.h"

enum { LINES_BEFORE_THINNING = 8 };

/* Of something that a game can repeat without end, the log gets the first few, then ever fewer. */
static bool worth_a_line(uint64_t count)
{
    return count <= LINES_BEFORE_THINNING || (count & (count - 1)) == 0;
}

void stock_drop(stock_player *from, const char *why)
{
    from->relay->counters.dropped++;
    if (worth_a_line(++from->drops))
        stock_log_player(from, true, "relay_frame_dropped", "had a frame dropped (%llu so far): %s",
                         (unsigned long long)from->drops, why);
}

void stock_doubt(stock_player *from, int id, const char *why)
{
    from->relay->counters.doubtful++;
    if (!from->doubted[id])
        stock_log_player(from, true, "relay_frame_unusual",
                         "sent an unusual frame 0x%02x, which is passed on: %s", id, why);
    from->doubted[id] = true;
}

/* Every frame goes once, under our own number: the transport is reliable, and frames are added and removed.
 */
static void send_frame(stock_player *to, bool addressed, stock_frame *frame)
{
    frame->bytes[PROTO_STOCK_SEQUENCE_AT] = to->sequence;
    to->sequence = stock_next_sequence(to->sequence);
    to->link.send(to->link.session, addressed, frame->bytes, frame->size);
}

void stock_send(stock_player *to, bool addressed, const proto_msg *msg)
{
    stock_frame frame;
    frame.size = proto_stock_pack(msg, frame.bytes);
    send_frame(to, addressed, &frame);
}

void stock_say(stock_player *to, const char *text)
{
    while (*text) {
        proto_msg line = {.id = PROTO_CHAT, .chat.slot = to->slot == 1 ? 2 : 1};
        stock_take_text(&text, STOCK_CHAT_CHARACTERS, line.chat.text);
        if (*line.chat.text)
            stock_send(to, false, &line);
    }
}

static void report(stock_table *table, unsigned news)
{
    const proto_relayed_outcome *outcome = &table->shown.match.outcome;
    if (news & STOCK_FIRST_DIFFERENCE) {
        table->players[0]->relay->counters.desyncs++;
        stock_log_table(table, true, "relay_desync",
                        "the games' checksums first differ at tick %d, in the %s",
                        (int)outcome->first_difference, stock_difference_name(outcome));
    }
    if ((news & STOCK_RESYNCED) && worth_a_line((uint64_t)outcome->resyncs))
        stock_log_table(table, true, "relay_resync", "the games resynchronise at tick %d (%d so far)",
                        (int)outcome->tick, (int)outcome->resyncs);
    if (news & STOCK_BATTLE_ENDED)
        stock_table_report_ending(table);
}

unsigned stock_forward(stock_player *from, const stock_arrival *arrival)
{
    stock_player *to = stock_opponent(from);
    stock_room *room = &from->table->shown;
    const stock_observer *observer = &from->relay->observer;
    if (stock_has_ids(arrival->msg.id)) {
        proto_msg translated = arrival->msg;
        stock_translate_ids(&translated, from->link.ids, to->link.ids);
        stock_send(to, arrival->addressed, &translated);
    } else {
        stock_frame frame = arrival->frame;
        send_frame(to, arrival->addressed, &frame);
    }
    from->relay->counters.forwarded++;

    int slot = from->slot == 1 ? 1 : 2;
    if (room->match.phase == PROTO_PHASE_BATTLE && !room->match.campaign &&
        !(room->skips_stamps && arrival->msg.id == PROTO_TICK))
        observer->battle_message(observer->context, room, slot, &arrival->msg);
    unsigned news = stock_match_follow(&room->match, slot, &arrival->msg);
    report(from->table, news);
    return news;
}

static bool is_for_creators(proto_id id)
{
    return id == PROTO_WELCOME || id == PROTO_ROSTER || id == PROTO_ROSTER_BRIEF ||
           id == PROTO_SHIELD_GRANTED || id == PROTO_SHIELD_REFUSED || id == PROTO_JOIN_REFUSED ||
           id == PROTO_GAME_TYPE || id == PROTO_START_CAMPAIGN || id == PROTO_USER_MAP;
}

/* The sizes of campaign messages are known for one build only, and two games of another agree with each
 * other. */
static bool may_be_of_another_build(const stock_player *from, const uint8_t *frame)
{
    const proto_message_type *type =
        frame[PROTO_STOCK_ID_AT] <= PROTO_LAST_STOCK_ID ? proto_type_of(frame[PROTO_STOCK_ID_AT]) : NULL;
    return from->table && from->table->passing && from->table->shown.match.campaign && type &&
           type->scope == PROTO_CAMPAIGN &&
           (type->record->field_count == 0 || type->record->fields[0].kind == PROTO_BYTES);
}

/* A request for a shield may have crossed our second welcome. */
static int slot_allowed(const stock_player *from, const proto_msg *msg)
{
    bool crossed =
        from->reseated && msg->id == PROTO_SHIELD_REQUEST && msg->shield_request.slot <= PROTO_SEATS;
    return crossed ? (int)msg->shield_request.slot : from->slot;
}

/* False if the frame is dropped or is a copy. */
static bool admit(stock_player *from, const uint8_t *frame, size_t size, proto_msg *msg)
{
    bool well_formed = proto_stock_is_well_formed(frame, size);
    if (well_formed && !stock_filter_passes(&from->filter, frame, size)) {
        from->relay->counters.copies++;
        return false;
    }
    proto_fault fault;
    proto_stock_verdict verdict = proto_stock_unpack(frame, size, msg, &fault);
    if (verdict == PROTO_STOCK_BROKEN && well_formed && may_be_of_another_build(from, frame)) {
        *msg = (proto_msg){.id = frame[PROTO_STOCK_ID_AT]};
        verdict = PROTO_STOCK_DOUBTFUL;
    }
    if (verdict > PROTO_STOCK_DOUBTFUL ||
        !stock_check_sender(msg, slot_allowed(from, msg), from->link.ids, &fault)) {
        stock_drop(from, fault.sentence);
        return false;
    }
    if (from->creator ? msg->id == PROTO_JOIN : is_for_creators(msg->id)) {
        proto_fail(&fault, PROTO_ERR_NOT_ALLOWED, "A %s does not send %s.",
                   from->creator ? "creator" : "guest", proto_type_of(msg->id)->name);
        stock_drop(from, fault.sentence);
        return false;
    }
    if (verdict == PROTO_STOCK_DOUBTFUL)
        stock_doubt(from, (int)msg->id, fault.sentence);
    return true;
}

static void note_page(stock_player *from, proto_id id)
{
    if (id != PROTO_SETUP_ENTER && id != PROTO_SETUP_STATE && id != PROTO_START_CAMPAIGN)
        return;
    from->shows_chat = from->table && from->table->started;
    if (id == PROTO_START_CAMPAIGN)
        stock_opponent(from)->shows_chat = true;
}

void stock_player_receive(stock_player *player, bool addressed, const uint8_t *frame, size_t size,
                          uint64_t now)
{
    stock_arrival arrival;
    player->relay->now = now;
    if (!admit(player, frame, size, &arrival.msg))
        return;
    /* A game says hello again after five seconds, and a creator would give it a second seat. */
    if (arrival.msg.id == PROTO_JOIN && player->introduced)
        return;
    player->introduced |= arrival.msg.id == PROTO_JOIN;
    note_page(player, arrival.msg.id);
    arrival.addressed = addressed;
    arrival.frame.size = size;
    memcpy(arrival.frame.bytes, frame, size);
    if (player->table && player->table->passing)
        stock_pass(player, &arrival);
    else
        stock_pose(player, &arrival);
}
