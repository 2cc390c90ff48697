/* Who plays whom. Frames pass through to a true creator wherever one is to be had before a guest needs its
 * welcome. A DirectPlay guest that came first has been welcomed by the relay already, so a SIGS game joins it
 * there as a second guest. */
#include <stdio.h>

#include "bridge/stock/challenge.h"
#include "server/room/sigs_private.h"

/* A SIGS game's player id is its number plus 1. */
enum { CREATOR_ID = 1, GUEST_ID = 2 };

static void dismiss(void *context)
{
    room_sigs_session *session = context;
    session->player = NULL;
    room_sigs_post(session, &(sigs_record){.type = SIGS_LEAVE});
}

static stock_venue venue_of(const room_sigs_session *session)
{
    return (stock_venue){session->wish.room, *session->wish.code != '\0'};
}

static void stop_seeking(room_sigs_session *session)
{
    if (session->seeking)
        TAILQ_REMOVE(&session->rooms->seekers, session, queue);
    session->seeking = false;
}

/* Tells a seeker its seat, and returns what the relay needs of it. */
static stock_link seat(room_sigs_session *seeker, sigs_role role)
{
    stock_link link = {
        .session = seeker, .send = room_sigs_post_frame, .dismiss = dismiss, .ids = seeker->ids};
    if (seeker->role == SIGS_EITHER)
        link.ids =
            role == SIGS_CREATOR ? (stock_ids){CREATOR_ID, GUEST_ID} : (stock_ids){GUEST_ID, CREATOR_ID};
    /* Behind a bridge that names no room, a player's name picks the opponent, as on the server's own network.
     */
    if (seeker->role != SIGS_GUEST || *seeker->wish.room)
        link.venue = venue_of(seeker);
    snprintf(link.address, sizeof link.address, "%s", seeker->address);
    stop_seeking(seeker);
    room_sigs_post(seeker, &(sigs_record){.type = SIGS_MATCH, .round = seeker->round, .role = role});
    return link;
}

/* `player` is NULL if the relay ran out of memory. */
static void enter_relay(room_sigs_session *session, stock_player *player)
{
    session->player = player;
    if (!player)
        dismiss(session);
}

static void seat_as_posed_guest(room_sigs_session *seeker)
{
    stock_link link = seat(seeker, SIGS_GUEST);
    enter_relay(seeker, stock_relay_add_guest(seeker->rooms->relay, &link, seeker->rooms->now));
}

static void seat_as_creator_for(room_sigs_session *seeker, stock_player *guest)
{
    stock_link link = seat(seeker, SIGS_CREATOR);
    enter_relay(seeker, stock_guest_meet_creator(guest, &link));
}

/* Returns the creator's player, or NULL if out of memory. */
static stock_player *seat_as_guest_of(room_sigs_session *seeker, const stock_link *creator)
{
    const stock_link links[PROTO_SEATS] = {
        [STOCK_CREATOR] = *creator, [STOCK_GUEST] = seat(seeker, SIGS_GUEST)};
    stock_player *players[PROTO_SEATS];
    bool seated = stock_relay_pass_through(seeker->rooms->relay, links, players);
    enter_relay(seeker, seated ? players[STOCK_GUEST] : NULL);
    return seated ? players[STOCK_CREATOR] : NULL;
}

/* Nobody is drawn into a campaign by a stranger. */
static bool takes_any_game(const room_sigs_session *seeker)
{
    return seeker->wish.game != SIGS_FULL || *seeker->wish.room;
}

static bool waits_at(const room_sigs_session *seeker, stock_venue venue)
{
    return seeker->caller && sigs_same_name(seeker->wish.room, venue.name) &&
           venue_of(seeker).locked == venue.locked;
}

static bool suit(const room_sigs_session *a, const room_sigs_session *b)
{
    bool same_game =
        a->wish.game && b->wish.game ? a->wish.game == b->wish.game : takes_any_game(a) && takes_any_game(b);
    return a != b && same_game && waits_at(a, venue_of(b)) &&
           (a->role == SIGS_EITHER || b->role == SIGS_EITHER);
}

/* Which spares a guest that waits a second welcome. The relay can pose only for a skirmish. */
static bool can_be_posed_guest(const room_sigs_session *seeker)
{
    return seeker->role == SIGS_EITHER && seeker->wish.game != SIGS_FULL;
}

bool room_sigs_find_guest(room_sigs_session *seeker)
{
    stock_player *guest =
        takes_any_game(seeker) ? stock_relay_waiting_guest(seeker->rooms->relay, venue_of(seeker)) : NULL;
    if (guest && can_be_posed_guest(seeker))
        seat_as_posed_guest(seeker);
    else if (guest)
        seat_as_creator_for(seeker, guest);
    return guest != NULL;
}

static void seat_together(room_sigs_session *earlier, room_sigs_session *later)
{
    room_sigs_session *creator = later->role == SIGS_CREATOR ? later : earlier;
    stock_link link = seat(creator, SIGS_CREATOR);
    enter_relay(creator, seat_as_guest_of(creator == later ? earlier : later, &link));
}

void room_sigs_find_opponent(room_sigs_session *seeker)
{
    if (room_sigs_find_guest(seeker))
        return;
    room_sigs_session *earlier = TAILQ_FIRST(&seeker->rooms->seekers);
    while (earlier && !suit(earlier, seeker))
        earlier = TAILQ_NEXT(earlier, queue);
    if (earlier)
        seat_together(earlier, seeker);
}

static bool may_meet(const room_sigs_session *a, const room_sigs_session *b, proto_fault *fault)
{
    if (a->role == SIGS_CREATOR && b->role == SIGS_CREATOR)
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED,
                          "Both games pressed Create, and a session has one host.");
    return !a->wish.game || !b->wish.game || a->wish.game == b->wish.game ||
           proto_fail(fault, PROTO_ERR_NOT_ALLOWED,
                      "One game asks for a skirmish, and the other for a campaign.");
}

bool room_sigs_pair(room_sigs_session *seeker, const room_stock_game *other, proto_fault *fault)
{
    if (other->seeker) {
        if (!may_meet(seeker, other->seeker, fault))
            return false;
        seat_together(seeker, other->seeker);
    } else if (can_be_posed_guest(seeker)) {
        seat_as_posed_guest(seeker);
        if (seeker->player && !stock_guests_meet(other->player, seeker->player))
            return proto_fail(fault, PROTO_ERR_INTERNAL, "The server is out of memory.");
    } else {
        seat_as_creator_for(seeker, other->player);
    }
    return seeker->player || proto_fail(fault, PROTO_ERR_INTERNAL, "The server is out of memory.");
}

void room_sigs_usher(void *rooms, stock_player *guest, stock_venue venue)
{
    room_sigs_session *seeker = TAILQ_FIRST(&((room_sigs *)rooms)->seekers);
    while (seeker && !(waits_at(seeker, venue) && takes_any_game(seeker)))
        seeker = TAILQ_NEXT(seeker, queue);
    if (seeker)
        seat_as_creator_for(seeker, guest);
}

void room_sigs_seek(room_sigs_session *session, const sigs_record *seek)
{
    room_sigs_leave(session, "it asked for another match");
    session->round = seek->round;
    session->role = seek->role;
    session->ids = (stock_ids){seek->own_id, seek->opponent_id};
    if (seek->role == SIGS_GUEST) {
        seat_as_posed_guest(session); /* It gives up unless it is welcomed within seconds. */
        return;
    }
    session->seeking = true;
    TAILQ_INSERT_TAIL(&session->rooms->seekers, session, queue);
    room_sigs_find_opponent(session);
    /* Only a game that waits in the relay can be challenged. */
    if (session->seeking && session->role == SIGS_EITHER && takes_any_game(session) && !*session->wish.room &&
        stock_relay_expects_challengers(session->rooms->relay))
        seat_as_posed_guest(session);
}

void room_sigs_leave(room_sigs_session *session, const char *reason)
{
    stop_seeking(session);
    if (session->player)
        stock_player_leave(session->player, reason, session->rooms->now);
    session->player = NULL;
}

static const stock_venue anyone = {.name = ""};

static room_sigs_session *seeker_for_a_host(const room_sigs *rooms)
{
    room_sigs_session *seeker = TAILQ_FIRST(&rooms->seekers);
    while (seeker && !(seeker->role == SIGS_EITHER && waits_at(seeker, anyone) && takes_any_game(seeker)))
        seeker = TAILQ_NEXT(seeker, queue);
    return seeker;
}

bool room_sigs_wants_host(const room_sigs *rooms)
{
    return seeker_for_a_host(rooms) || stock_relay_waiting_guest(rooms->relay, anyone);
}

stock_player *room_sigs_take_host(room_sigs *rooms, const stock_link *host)
{
    room_sigs_session *seeker = seeker_for_a_host(rooms);
    if (seeker)
        return seat_as_guest_of(seeker, host);
    stock_player *guest = stock_relay_waiting_guest(rooms->relay, anyone);
    return guest ? stock_guest_meet_creator(guest, host) : NULL;
}
