#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/stock/relay_private.h"

enum { LOG_LINE_SIZE = 400 };

static stock_relay *relay_of(const stock_table *table)
{
    return table->players[0]->relay;
}

void stock_log_player(const stock_player *player, bool trouble, const char *event, const char *format, ...)
{
    char text[LOG_LINE_SIZE];
    int length = snprintf(text, sizeof text, "%s at %s ", *player->name ? player->name : "the game",
                          player->link.address);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, sizeof text - (size_t)length, format, arguments);
    va_end(arguments);
    const stock_observer *observer = &player->relay->observer;
    observer->log(observer->context, player->table ? &player->table->shown : NULL, trouble, event, text);
}

void stock_log_table(const stock_table *table, bool trouble, const char *event, const char *format, ...)
{
    char text[LOG_LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const stock_observer *observer = &relay_of(table)->observer;
    observer->log(observer->context, &table->shown, trouble, event, text);
}

stock_player *stock_opponent(const stock_player *player)
{
    return player->table ? player->table->players[player->table->players[0] == player] : NULL;
}

void stock_table_show_names(stock_table *table)
{
    memset(table->shown.names, 0, sizeof table->shown.names);
    for (int i = 0; i < PROTO_SEATS; i++) {
        const stock_player *player = table->players[i];
        if (player)
            snprintf(table->shown.names[player->slot != 1], sizeof(proto_name), "%s",
                     *player->name ? player->name : "Nobleman");
    }
}

void stock_table_seat(stock_table *table, stock_player *player)
{
    table->players[table->players[0] != NULL] = player;
    player->table = table;
    stock_table_show_names(table);
}

stock_table *stock_table_open(stock_player *first, bool passing, bool locked)
{
    stock_table *table = calloc(1, sizeof *table);
    if (!table)
        return NULL;
    table->passing = table->started = passing;
    table->shown.locked = locked;
    stock_match_init(&table->shown.match);
    stock_table_unseat(first);
    stock_table_seat(table, first);
    first->relay->observer.room_opened(first->relay->observer.context, &table->shown);
    return table;
}

void stock_table_unseat(stock_player *player)
{
    stock_table *table = player->table;
    if (!table)
        return;
    stock_player *opponent = stock_opponent(player);
    player->table = NULL;
    if (opponent) {
        table->players[0] = opponent;
        table->players[1] = NULL;
        table->arranged = false;
        stock_table_show_names(table);
    } else {
        player->relay->observer.room_closed(player->relay->observer.context, &table->shown);
        free(table);
    }
}

void stock_table_begin_battle(stock_table *table, const proto_ready *go)
{
    const stock_observer *observer = &relay_of(table)->observer;
    stock_room *room = &table->shown;
    stock_match_begin_battle(&room->match, go);
    int defender = (int)go->defender_slot;
    stock_log_table(table, false, "relay_battle_started", "battle begins: %s; %s attacks %s",
                    stock_setup_title(&room->match.setup.setup_state).text,
                    room->names[stock_other_slot(defender) - 1], room->names[defender - 1]);
    observer->battle_began(observer->context, room);
}

void stock_table_report_ending(stock_table *table)
{
    const stock_observer *observer = &relay_of(table)->observer;
    const proto_relayed_outcome *outcome = &table->shown.match.outcome;
    stock_log_table(table, false, "relay_battle_ended",
                    "battle ends at tick %d (%s): %d orders, %d pauses, %d resyncs, %d of %d checksums agree",
                    (int)outcome->tick, proto_relayed_ending_names[outcome->ending], (int)outcome->orders,
                    (int)outcome->pauses, (int)outcome->resyncs, (int)(outcome->sums - outcome->differences),
                    (int)outcome->sums);
    observer->battle_ended(observer->context, &table->shown);
}

void stock_start_clock(stock_player *player)
{
    if (!player->timed)
        TAILQ_INSERT_TAIL(&player->relay->timed, player, among_timed);
    player->timed = true;
}

static void stop_clock(stock_player *player)
{
    if (player->timed)
        TAILQ_REMOVE(&player->relay->timed, player, among_timed);
    player->timed = false;
}

static stock_player *add_player(stock_relay *relay, const stock_link *link)
{
    stock_player *player = calloc(1, sizeof *player);
    if (!player)
        return NULL;
    player->relay = relay;
    player->link = *link;
    TAILQ_INSERT_TAIL(&relay->players, player, among_all);
    TAILQ_INSERT_TAIL(&relay->pairable, player, among_pairable);
    player->pairable = true;
    stock_start_clock(player);
    return player;
}

static void stop_pairing(stock_player *player)
{
    if (player->pairable)
        TAILQ_REMOVE(&player->relay->pairable, player, among_pairable);
    player->pairable = false;
}

static void remove_player(stock_player *player)
{
    stock_table_unseat(player);
    stop_clock(player);
    stop_pairing(player);
    TAILQ_REMOVE(&player->relay->players, player, among_all);
    free(player);
}

static void dismiss(stock_player *player)
{
    player->link.dismiss(player->link.session);
    remove_player(player);
}

stock_player *stock_relay_add_guest(stock_relay *relay, const stock_link *link, uint64_t now)
{
    stock_player *player = add_player(relay, link);
    if (player)
        player->deadline = now + STOCK_HELLO_TIMEOUT_MS;
    return player;
}

/* Opens a table for a true creator, and moves `guest` to it. NULL, with nothing changed, if out of memory. */
static stock_player *seat_with_creator(stock_player *guest, const stock_link *link)
{
    stock_player *creator = add_player(guest->relay, link);
    if (!creator)
        return NULL;
    creator->creator = true;
    creator->slot = 1;
    if (!stock_table_open(creator, true, link->venue.locked || guest->link.venue.locked)) {
        remove_player(creator);
        return NULL;
    }
    stock_table_unseat(guest);
    guest->slot = 2;
    stock_table_seat(creator->table, guest);
    stock_log_player(guest, false, "relay_paired", "is passed through to the host at %s",
                     creator->link.address);
    return creator;
}

bool stock_relay_pass_through(stock_relay *relay, const stock_link links[PROTO_SEATS],
                              stock_player *players[PROTO_SEATS])
{
    stock_player *guest = players[STOCK_GUEST] = add_player(relay, &links[STOCK_GUEST]);
    players[STOCK_CREATOR] = guest ? seat_with_creator(guest, &links[STOCK_CREATOR]) : NULL;
    if (guest && !players[STOCK_CREATOR])
        remove_player(guest);
    return players[STOCK_CREATOR] != NULL;
}

stock_player *stock_guest_meet_creator(stock_player *guest, const stock_link *creator)
{
    stock_arrival hello = {.frame = guest->hello};
    proto_stock_unpack(hello.frame.bytes, hello.frame.size, &hello.msg, &(proto_fault){0});
    stock_player *seated = seat_with_creator(guest, creator);
    if (seated)
        stock_forward(guest, &hello);
    return seated;
}

void stock_player_leave(stock_player *player, const char *reason, uint64_t now)
{
    stock_table *table = player->table;
    stock_player *opponent = stock_opponent(player);
    player->relay->now = now;
    if (player->drops > 0)
        stock_log_player(player, false, "relay_left", "is gone: %s; %llu of its frames were dropped", reason,
                         (unsigned long long)player->drops);
    else
        stock_log_player(player, false, "relay_left", "is gone: %s", reason);
    if (table && stock_match_end_battle(&table->shown.match, PROTO_RELAYED_LEFT, player->slot == 1 ? 1 : 2))
        stock_table_report_ending(table);
    remove_player(player);
    if (opponent && opponent->table->started)
        dismiss(opponent);
    else if (opponent && !opponent->introduced)
        stock_table_unseat(opponent);
    else if (opponent && stock_find_opponent(opponent))
        stock_settle(opponent);
}

const char *stock_player_name(const stock_player *player)
{
    return player->name;
}

const stock_room *stock_player_room(const stock_player *player)
{
    return player->table ? &player->table->shown : NULL;
}

size_t stock_relay_announce(stock_relay *relay, const char *text)
{
    size_t reached = 0;
    for (stock_player *player = TAILQ_FIRST(&relay->players); player;
         player = TAILQ_NEXT(player, among_all)) {
        if (player->shows_chat) {
            stock_say(player, text);
            reached++;
        }
    }
    return reached;
}

static stock_player *first_overdue(const stock_relay *relay)
{
    stock_player *player = TAILQ_FIRST(&relay->timed);
    /* The analyzer does not see that a player who is freed has left the list. */
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc)
    while (player && !(player->deadline && relay->now >= player->deadline))
        player = TAILQ_NEXT(player, among_timed);
    return player;
}

void stock_relay_tick(stock_relay *relay, uint64_t now)
{
    relay->now = now;
    for (stock_player *player; (player = first_overdue(relay));) {
        player->link.dismiss(player->link.session);
        stock_player_leave(player,
                           player->introduced
                               ? "it did not open the skirmish page; a retail disc has none, and can "
                                 "play only through directplay.dial"
                               : "it never introduced itself",
                           now);
    }
    for (stock_player *player = TAILQ_FIRST(&relay->timed), *next; player; player = next) {
        next = TAILQ_NEXT(player, among_timed);
        /* A guest that is passed through holds a host, so it may not stay silent for ever either. */
        if (!player->creator && !player->introduced && !player->deadline)
            player->deadline = now + STOCK_HELLO_TIMEOUT_MS;
        stock_pose_tick(player);
        if (!player->deadline && !player->next_invitation)
            stop_clock(player);
    }
    for (stock_player *player = TAILQ_FIRST(&relay->pairable), *next; player; player = next) {
        next = TAILQ_NEXT(player, among_pairable);
        if (player->table && player->table->started)
            stop_pairing(player);
    }
}

stock_relay *stock_relay_create(const stock_observer *observer)
{
    stock_relay *relay = calloc(1, sizeof *relay);
    if (!relay)
        return NULL;
    relay->observer = *observer;
    TAILQ_INIT(&relay->players);
    TAILQ_INIT(&relay->pairable);
    TAILQ_INIT(&relay->timed);
    return relay;
}

void stock_relay_destroy(stock_relay *relay)
{
    if (!relay)
        return;
    for (stock_player *player = TAILQ_FIRST(&relay->players), *next; player; player = next) {
        next = TAILQ_NEXT(player, among_all);
        if (player->table &&
            stock_match_end_battle(&player->table->shown.match, PROTO_RELAYED_INTERRUPTED, 0))
            stock_table_report_ending(player->table);
        dismiss(player);
    }
    free(relay);
}

const stock_counters *stock_relay_counters(const stock_relay *relay)
{
    return &relay->counters;
}
