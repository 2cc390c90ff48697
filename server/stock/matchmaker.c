#include "server/stock/matchmaker.h"

#include "bridge/stock/challenge.h"
#include "server/stock/prospects.h"

static const proto_fault refusals[] = {
    [STOCK_TABLE_STARTED] = {PROTO_ERR_ROOM_FULL,
                             "The campaign in that room has begun. Nobody can join it now, "
                             "unless all meet again and load a saved game."},
    [STOCK_TABLE_FULL] = {PROTO_ERR_ROOM_FULL, "The campaign in that room has its five players."},
    [STOCK_TABLE_GAP] = {PROTO_ERR_ROOM_FULL,
                         "Someone has left that campaign's lobby, and the game would give two "
                         "players one slot. The host must create it anew."},
    [STOCK_TABLE_PAIR_ONLY] = {PROTO_ERR_ROOM_FULL,
                               "A player in that room has an older kit, which plays with one "
                               "other at most. They must download the new kit from this server's web page."},
    [STOCK_GUEST_PAIR_ONLY] = {PROTO_ERR_VERSION,
                               "This kit plays with one other player at most. To join a larger "
                               "table, download the new kit from this server's web page."},
};
static const proto_fault no_host = {PROTO_ERR_ROOM_FULL, "No host of directplay.dial has a free seat."};

static uint64_t now_of(const stock_matchmaker *matchmaker)
{
    return server_clock_ms(matchmaker->host->clock);
}

/* The lists. */

/* Others can still find it by its venue. */
static void stop_retrying(stock_matchmaker *matchmaker, stock_game *game)
{
    if (matchmaker->next_to_retry == game)
        matchmaker->next_to_retry =
            game->seeking ? TAILQ_NEXT(game, among_seekers) : TAILQ_NEXT(game, among_seated);
    if (game->seeking)
        TAILQ_REMOVE(&matchmaker->seekers, game, among_seekers);
    if (game->listed)
        TAILQ_REMOVE(&matchmaker->seated, game, among_seated);
    game->seeking = game->listed = false;
}

static void unlist(stock_matchmaker *matchmaker, stock_game *game)
{
    stop_retrying(matchmaker, game);
    server_index_remove(&game->by_venue);
}

static void list_as_seated(stock_matchmaker *matchmaker, stock_game *game, stock_player *player)
{
    game->player = player;
    game->listed = game->has_sat = true;
    game->arrival = ++matchmaker->arrivals;
    stock_note_venue(matchmaker, game);
    TAILQ_INSERT_TAIL(&matchmaker->seated, game, among_seated);
}

static void on_forget(void *matchmaker, void *user)
{
    stock_game *game = user;
    unlist(matchmaker, game);
    game->player = NULL;
    game->refusal = NULL;
}

/* Seating. Each gives false if memory ran out. */

static stock_link link_to(stock_game *game)
{
    stock_link link = ((const stock_game_ops *)game->session.ops)->link(game);
    link.pair_only = game->pair_only;
    link.succeeds = game->role == SIGS_EITHER;
    link.user = game;
    link.locked = *game->wish.code != '\0';
    return link;
}

static bool enter_relay(stock_matchmaker *matchmaker, stock_game *game, const stock_link *link,
                        stock_player *player)
{
    unlist(matchmaker, game);
    if (player)
        list_as_seated(matchmaker, game, player);
    else
        link->ops->dismiss(link->session);
    return player != NULL;
}

/* It gets a table when it says hello. */
static bool add_guest(stock_matchmaker *matchmaker, stock_game *game)
{
    stock_link link = link_to(game);
    return enter_relay(matchmaker, game, &link,
                       stock_relay_add_guest(matchmaker->relay, &link, now_of(matchmaker)));
}

static bool seat_guest(stock_matchmaker *matchmaker, stock_game *game, const stock_game *creator)
{
    if (game->player) {
        stock_guest_join(game->player, creator->player);
        return true;
    }
    stock_link link = link_to(game);
    return enter_relay(matchmaker, game, &link,
                       stock_table_add_guest(creator->player, &link, now_of(matchmaker)));
}

/* `guest` may be NULL. */
static bool seat_creator(stock_matchmaker *matchmaker, stock_game *game, stock_game *guest)
{
    stock_link link = link_to(game);
    link.locked |= guest && *guest->wish.code;
    return enter_relay(matchmaker, game, &link,
                       stock_relay_add_creator(matchmaker->relay, &link, now_of(matchmaker))) &&
           (!guest || seat_guest(matchmaker, guest, game));
}

static bool seat_seekers(stock_matchmaker *matchmaker, stock_game *earlier, stock_game *later)
{
    return later->role == SIGS_CREATOR ? seat_creator(matchmaker, later, earlier)
                                       : seat_creator(matchmaker, earlier, later);
}

/* As a second guest, a seeker spares the first a second welcome. But the relay can pose only for a skirmish.
 */
static bool can_be_posed_guest(const stock_game *seeker)
{
    return seeker->role == SIGS_EITHER && seeker->wish.game != SIGS_FULL;
}

/* One that is on the setup page keeps its slot and its table. */
static void order_guests(stock_game **first, stock_game **second)
{
    if (!stock_player_standing((*second)->player).on_setup_page)
        return;
    stock_game *rooted = *second;
    *second = *first;
    *first = rooted;
}

/* Matching. */

/* The kick comes from the timer, since the game's transport may be in the middle of a call. */
static void refuse(stock_matchmaker *matchmaker, stock_game *game, const proto_fault *why)
{
    game->refusal = why;
    stock_relay_refuse(matchmaker->relay, game->player, why->sentence);
}

/* Whoever keeps a table to two is told so, once. */
static void turn_away(stock_matchmaker *matchmaker, stock_game *game, const stock_prospects *found)
{
    refuse(matchmaker, game, &refusals[found->closed]);
    for (int place = 0; found->closed == STOCK_TABLE_PAIR_ONLY && place < STOCK_PLAYERS; place++) {
        stock_player *player = stock_room_player(found->closed_room, place);
        stock_game *seated = player ? stock_player_link(player)->user : NULL;
        if (!seated || !seated->pair_only || seated->told_of_new_kit)
            continue;
        seated->told_of_new_kit = true;
        stock_player_tell(player, "Server - a third player cannot join until you download the new kit.");
    }
}

static bool has_waited(const stock_matchmaker *matchmaker, const stock_game *game, uint64_t milliseconds)
{
    return now_of(matchmaker) >= game->waiting_since + milliseconds;
}

/* A host with no guest is filled first, unless the game has friends to join. */
static bool fetches_host(stock_matchmaker *matchmaker, const stock_game *game, const stock_prospects *found)
{
    bool has_friends = *game->venue && (found->creator || found->closed || found->guest || found->seeker);
    return matchmaker->dial && stock_would_join_host(game) && !found->creator_is_alone && !has_friends &&
           matchmaker->dial(matchmaker->dial_context);
}

/* A newcomer may yet type the suffix of someone who waits. In the other slot, it then needs no second
 * welcome. */
static int first_slot(const stock_matchmaker *matchmaker)
{
    int taken = stock_slot_of_suffix_guest(matchmaker);
    return taken ? PROTO_SEATS + 1 - taken : stock_relay_expects_challengers(matchmaker->relay) ? 2 : 1;
}

static void wait_alone(const stock_matchmaker *matchmaker, stock_game *game)
{
    const char *where = *game->wish.room ? " in the room " : " whose name ends in -";
    stock_guest_wait(game->player, first_slot(matchmaker), !*game->venue);
    stock_log_player(game->player, false, "relay_waiting", "waits for an opponent%s%s",
                     *game->venue ? where : "", *game->wish.room ? game->wish.room : game->venue);
}

/* For a guest that has said hello and has no table. True if it is to go on waiting for its welcome, or has
 * been dealt with. */
static bool hold_newcomer(stock_matchmaker *matchmaker, stock_game *game, const stock_prospects *found)
{
    /* It may be a retail disc, for which the relay cannot pose. */
    bool needs_host = matchmaker->dial && game->direct && !*game->venue && !found->creator;
    bool patient = !has_waited(matchmaker, game, MATCHMAKER_HOLD_MS);
    bool overdue = has_waited(matchmaker, game, MATCHMAKER_HOST_PATIENCE_MS);
    if (found->seeker && !found->guest && !found->creator_is_alone &&
        (!found->creator || found->seeker->role == SIGS_CREATOR))
        return seat_creator(matchmaker, found->seeker, game);
    if ((patient || needs_host) && !overdue &&
        (fetches_host(matchmaker, game, found) || (found->host_unnamed && !found->creator && !found->guest)))
        return true;
    if (found->creator)
        return false;
    if (found->closed && !found->guest)
        turn_away(matchmaker, game, found);
    else if (needs_host && overdue)
        refuse(matchmaker, game, &no_host);
    return game->refusal || needs_host;
}

/* Until its hello gives its name, it may hear an empty host, as on a LAN. */
static void place_silent_guest(stock_matchmaker *matchmaker, stock_game *game)
{
    stock_prospects found = stock_find_prospects(matchmaker, game);
    if (found.creator_is_alone && found.creator->dialled && !stock_slot_of_suffix_guest(matchmaker))
        stock_guest_listen(game->player, found.creator->player);
    else
        fetches_host(matchmaker, game, &found);
}

/* `asked` is for when the relay asks, rather than a timer. */
static void place_guest(stock_matchmaker *matchmaker, stock_game *game, bool asked)
{
    stock_standing standing = stock_player_standing(game->player);
    const stock_game *opponent = standing.opponent;
    bool suited = opponent && stock_same_venue(game, opponent);
    if (!standing.introduced && standing.players == 0 && game->direct && matchmaker->dial)
        place_silent_guest(matchmaker, game);
    if (!standing.introduced || !standing.movable || game->refusal || (suited && !*game->venue))
        return;
    stock_prospects found = game->away ? (stock_prospects){0} : stock_find_prospects(matchmaker, game);
    if (standing.players == 0 && hold_newcomer(matchmaker, game, &found))
        return;
    if (found.creator && !standing.on_setup_page) {
        seat_guest(matchmaker, game, found.creator);
    } else if (suited) {
        return;
    } else if (found.guest) {
        stock_game *first = found.guest;
        order_guests(&first, &game);
        stock_guests_meet(first->player, game->player);
    } else if (asked || standing.players != 1) {
        wait_alone(matchmaker, game);
    } else if (!standing.on_setup_page && !game->away) {
        fetches_host(matchmaker, game, &found);
    }
}

static void on_place(void *context, void *user)
{
    stock_game *game = user;
    game->waiting_since = now_of(context);
    stock_note_venue(context, game);
    place_guest(context, game, true);
}

static void place_seeker(stock_matchmaker *matchmaker, stock_game *game)
{
    if (game->away || game->refusal)
        return;
    stock_prospects found = stock_find_prospects(matchmaker, game);
    if (found.creator_is_away && !found.creator && *game->venue)
        return;
    bool meets_guest = found.guest && !found.guest_is_taken;
    bool has_creator = found.seeker && found.seeker->role == SIGS_CREATOR;
    if (!meets_guest && !found.seeker && fetches_host(matchmaker, game, &found) &&
        !has_waited(matchmaker, game, MATCHMAKER_HOLD_MS))
        return;
    if (found.creator && (found.creator_is_alone || !has_creator)) {
        seat_guest(matchmaker, game, found.creator);
    } else if (meets_guest && can_be_posed_guest(game)) {
        add_guest(matchmaker, game);
    } else if (meets_guest) {
        seat_creator(matchmaker, game, found.guest);
    } else if (found.seeker) {
        seat_seekers(matchmaker, found.seeker, game);
    } else if (found.closed && game->wish.game != SIGS_SKIRMISH && *game->venue) {
        /* A game that leaves a match seeks another by itself, and its friends may be about to follow. */
        if (!game->has_sat)
            turn_away(matchmaker, game, &found);
    } else if (game->role == SIGS_EITHER && game->wish.game == SIGS_FULL && !game->pair_only &&
               !matchmaker->creators_wait) {
        seat_creator(matchmaker, game, NULL);
    }
}

/* For a game that is bound to its table: whether anyone may yet join it, or be refused for its sake. */
static bool may_be_sought(const stock_game *game, const stock_standing *standing)
{
    return standing->passing &&
           (stock_takes_four(game) || stock_takes_four(standing->opponent) || *game->venue);
}

static void retry_guests(stock_matchmaker *matchmaker)
{
    for (stock_game *game = TAILQ_FIRST(&matchmaker->seated); game; game = matchmaker->next_to_retry) {
        matchmaker->next_to_retry = TAILQ_NEXT(game, among_seated);
        stock_standing standing = stock_player_standing(game->player);
        if (!standing.bound)
            place_guest(matchmaker, game, false);
        else if (!standing.opponent || may_be_sought(game, &standing))
            stop_retrying(matchmaker, game);
        else
            unlist(matchmaker, game);
    }
}

static void retry_seekers(stock_matchmaker *matchmaker)
{
    for (stock_game *game = TAILQ_FIRST(&matchmaker->seekers); game; game = matchmaker->next_to_retry) {
        matchmaker->next_to_retry = TAILQ_NEXT(game, among_seekers);
        place_seeker(matchmaker, game);
    }
}

static stock_game *first_refused(const stock_matchmaker *matchmaker)
{
    stock_game *game = TAILQ_FIRST(&matchmaker->seekers);
    while (game && !game->refusal)
        game = TAILQ_NEXT(game, among_seekers);
    if (game)
        return game;
    for (game = TAILQ_FIRST(&matchmaker->seated); game && !game->refusal;)
        game = TAILQ_NEXT(game, among_seated);
    return game;
}

void matchmaker_retry(stock_matchmaker *matchmaker)
{
    retry_guests(matchmaker);
    retry_seekers(matchmaker);
    for (stock_game *game; (game = first_refused(matchmaker));) {
        const proto_fault *why = game->refusal;
        matchmaker_leave(matchmaker, game, "it was refused");
        game->session.ops->kick(&game->session, why);
    }
}

void matchmaker_init(stock_matchmaker *matchmaker, const room_host *host, stock_relay *relay)
{
    *matchmaker = (stock_matchmaker){.host = host, .relay = relay};
    TAILQ_INIT(&matchmaker->seekers);
    TAILQ_INIT(&matchmaker->seated);
    server_index_init(&matchmaker->by_venue);
    stock_relay_set_matchmaker(relay, &(stock_matchmaker_ops){matchmaker, on_place, on_forget});
}

void matchmaker_seek(stock_matchmaker *matchmaker, stock_game *game)
{
    if (game->role == SIGS_GUEST) {
        add_guest(matchmaker, game);
        return;
    }
    game->seeking = true;
    game->arrival = ++matchmaker->arrivals;
    game->waiting_since = now_of(matchmaker);
    stock_note_venue(matchmaker, game);
    TAILQ_INSERT_TAIL(&matchmaker->seekers, game, among_seekers);
    place_seeker(matchmaker, game);
    /* Only a game that waits in the relay can be challenged. */
    if (game->seeking && can_be_posed_guest(game) && !*game->wish.room &&
        stock_relay_expects_challengers(matchmaker->relay))
        add_guest(matchmaker, game);
}

void matchmaker_add_guest(stock_matchmaker *matchmaker, stock_game *guest)
{
    guest->role = SIGS_GUEST;
    guest->direct = true;
    if (add_guest(matchmaker, guest))
        place_guest(matchmaker, guest, false);
}

bool matchmaker_add_host(stock_matchmaker *matchmaker, stock_game *host, const char *session_name)
{
    stock_note_session_name(host, session_name);
    host->role = SIGS_CREATOR;
    host->direct = host->dialled = true;
    if (!seat_creator(matchmaker, host, NULL))
        return false;
    retry_guests(matchmaker);
    retry_seekers(matchmaker);
    return true;
}

bool matchmaker_restore(stock_matchmaker *matchmaker, const uint8_t *bytes, size_t size,
                        stock_game *games[STOCK_PLAYERS], proto_fault *fault)
{
    stock_link links[STOCK_PLAYERS];
    stock_player *players[STOCK_PLAYERS];
    for (int place = 0; place < STOCK_PLAYERS; place++)
        links[place] = games[place] ? link_to(games[place]) : (stock_link){0};
    if (!stock_relay_restore(matchmaker->relay, (proto_span){bytes, size}, links, players, now_of(matchmaker),
                             fault))
        return false;
    for (int place = 0; place < STOCK_PLAYERS; place++) {
        if (!games[place])
            continue;
        list_as_seated(matchmaker, games[place], players[place]);
        stock_player_set_away(players[place], games[place]->away);
    }
    return true;
}

void matchmaker_set_away(stock_matchmaker *matchmaker, stock_game *game, bool away)
{
    game->away = away;
    if (game->player)
        stock_player_set_away(game->player, away);
    if (game->player && !away)
        place_guest(matchmaker, game, false);
    else if (game->seeking)
        place_seeker(matchmaker, game);
}

void matchmaker_leave(stock_matchmaker *matchmaker, stock_game *game, const char *reason)
{
    stock_player *player = game->player;
    server_room *room = game->session.sent_away ? stock_game_room(game) : NULL;
    for (int i = 0; room && room->driver->kind == PROTO_ROOM_MIXED && i < PROTO_SEATS; i++)
        if (room->seats[i].held_by_driver)
            room->seats[i].departure = PROTO_SENT_AWAY;
    on_forget(matchmaker, game);
    if (player)
        stock_player_leave(player, reason, now_of(matchmaker));
}

/* An operator's pairs. */

static bool must_create(const stock_game *game)
{
    return game->seeking ? game->role == SIGS_CREATOR : stock_player_standing(game->player).creator;
}

static bool is_on_setup_page(const stock_game *game)
{
    return game->player && stock_player_standing(game->player).on_setup_page;
}

static bool can_be_posed_for(const stock_game *game)
{
    return game->seeking ? can_be_posed_guest(game) : !must_create(game);
}

static bool may_meet(const stock_game *a, const stock_game *b, proto_fault *fault)
{
    if (must_create(a) && must_create(b))
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED,
                          "Both games pressed Create or have been told to, and a session has one host.");
    if (is_on_setup_page(a) ? is_on_setup_page(b) || !can_be_posed_for(b)
                            : is_on_setup_page(b) && !can_be_posed_for(a))
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED,
                          "A game that a challenger has left on the setup page can meet only a new guest.");
    return !a->wish.game || !b->wish.game || a->wish.game == b->wish.game ||
           proto_fail(fault, PROTO_ERR_NOT_ALLOWED,
                      "One game asks for a skirmish, and the other for a campaign.");
}

/* `seated` is in the relay. */
static bool seat_with(stock_matchmaker *matchmaker, stock_game *seated, stock_game *other)
{
    if (must_create(seated))
        return seat_guest(matchmaker, other, seated);
    if (other->player && must_create(other))
        return seat_guest(matchmaker, seated, other);
    if (!can_be_posed_for(other))
        return seat_creator(matchmaker, other, seated);
    if (other->seeking && !add_guest(matchmaker, other))
        return false;
    order_guests(&seated, &other);
    return stock_guests_arrange(seated->player, other->player);
}

bool matchmaker_pair(stock_matchmaker *matchmaker, stock_game *first, stock_game *second, proto_fault *fault)
{
    if (!may_meet(first, second, fault))
        return false;
    first->refusal = second->refusal = NULL;
    bool seated = !first->seeking    ? seat_with(matchmaker, first, second)
                  : !second->seeking ? seat_with(matchmaker, second, first)
                                     : seat_seekers(matchmaker, first, second);
    return seated || proto_fail(fault, PROTO_ERR_INTERNAL, "The server is out of memory.");
}

bool matchmaker_has_company(const stock_matchmaker *matchmaker, sigs_game_type game)
{
    stock_prospects found = stock_find_prospects(matchmaker, &(stock_game){.wish.game = game});
    return found.creator || (found.guest && !found.guest_is_taken);
}
