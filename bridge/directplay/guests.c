/* Games that search for the node and ask to join it. */
#include "bridge/directplay/node_private.h"

#include <stdio.h>

typedef struct {
    int sessions, joining, offers;
    dplay_peer *oldest_offer, *slowest_guest;
} census;

/* Many joins may come in one millisecond, and the one that searched first may be the last of them. */
static bool is_slower(const dplay_peer *a, const dplay_peer *b)
{
    return a->session.step_deadline != b->session.step_deadline
               ? a->session.step_deadline < b->session.step_deadline
               : a->join_number < b->join_number;
}

static census count_peers(const dplay_node *node)
{
    census count = {0};
    for (dplay_peer *peer = node->peers; peer; peer = peer->next) {
        if (peer->ended)
            continue;
        if (!dplay_peer_is_idle(peer)) {
            count.sessions++;
            if (peer->session.step == DPLAY_JOINED || !peer->session.hosting)
                continue;
            count.joining++;
            if (!count.slowest_guest || is_slower(peer, count.slowest_guest))
                count.slowest_guest = peer;
        } else if (peer->session.hosting) {
            count.offers++;
            if (!count.oldest_offer || peer->last_search <= count.oldest_offer->last_search)
                count.oldest_offer = peer;
        }
    }
    return count;
}

/* Guests that have not finished joining make way. */
static bool is_full(const dplay_node *node, census count)
{
    return count.sessions - count.joining >= node->options.max_sessions;
}

/* The idle peer that is offered a session at `address`, made if need be. A player may take any time to pick
 * the session, so it follows from the address alone and outlives an offer that was forgotten. */
static dplay_peer *offer_for(dplay_node *node, dplay_address address)
{
    dplay_peer *peer = dplay_peer_find(node, address);
    if (peer && !dplay_peer_is_idle(peer)) {
        dplay_complain(node, "directplay_ignored",
                       "ignored %s, which is already in a session; two games behind one router need "
                       "different TCP ports",
                       dplay_show_address(address).text);
        return NULL;
    }
    if (peer && peer->session.hosting && !peer->doom)
        return peer;
    if (peer)
        dplay_peer_end(peer, "it is now looking for a session itself");

    census count = count_peers(node);
    if (count.offers >= DPLAY_MAX_OFFERS)
        dplay_peer_leave(count.oldest_offer);
    uint64_t seed = node->options.seed ^ ((uint64_t)address.ip << 16 | address.port);
    dplay_session session = dplay_session_host(node->me, address.ip, node->session_name, seed);
    return dplay_peer_add(node, address, &session);
}

/* A new address takes over the limit with the least debt in its set, so that it does not pay for a flooder.
 */
static dplay_limit *searches_of(dplay_node *node, uint32_t ip)
{
    enum { SET_SHIFT = 25 };
    _Static_assert(DPLAY_SOURCE_SETS == 1 << (32 - SET_SHIFT), "the hash must index the table");
    dplay_source *set = node->searchers[(uint32_t)(ip * 0x9e3779b1U) >> SET_SHIFT];
    dplay_source *lightest = set;
    for (dplay_source *source = set; source < set + DPLAY_SOURCE_WAYS; source++) {
        if (source->ip == ip)
            return &source->limit;
        if (source->limit < lightest->limit)
            lightest = source;
    }
    lightest->ip = ip;
    return &lightest->limit;
}

/* Both a search and a request to join make us dial, so both pass here. */
static bool may_dial_back(dplay_node *node, dplay_address address, bool proven)
{
    if (!dplay_is_game_port(node, address.port)) {
        dplay_note_refusal(node, address.ip, DPLAY_REFUSED_OUTSIDE);
        dplay_complain(node, "directplay_ignored", "ignored %s: a game's TCP port must be from %u to %u",
                       dplay_show_address(address).text, (unsigned)node->options.lowest_port,
                       (unsigned)node->options.highest_port);
        return false;
    }
    dplay_limit *source = searches_of(node, address.ip);
    if (dplay_limit_take(source, node->now, DPLAY_SEARCHES_A_SECOND, DPLAY_SEARCH_BURST) &&
        (proven || dplay_limit_take(&node->all_searches, node->now, DPLAY_ALL_SEARCHES_A_SECOND,
                                    DPLAY_ALL_SEARCH_BURST)))
        return true;
    dplay_note_refusal(node, address.ip, DPLAY_REFUSED_TOO_FAST);
    dplay_complain(node, "directplay_ignored", "ignored %s: too many searches",
                   dplay_show_address(address).text);
    return false;
}

static void answer_search(dplay_peer *peer)
{
    if (!peer->outbound)
        dplay_log(peer->node, "directplay_search", "answering a search from %s",
                  dplay_show_address(peer->address).text);
    dplay_buffer reply = {.size = 0};
    /* The session's name is all that a game shows of the server before it has joined. */
    dplay_description shown = peer->session.description;
    if (is_full(peer->node, count_peers(peer->node)))
        snprintf(shown.name, sizeof shown.name, "Full - %s", peer->session.description.name);
    dplay_write_search_reply(&reply, &peer->session.me, &shown);

    dplay_peer_write(peer, &reply);
}

void dplay_take_search(dplay_node *node, uint32_t ip, bool proven, const dplay_message *message)
{
    dplay_address address = {ip, message->tcp_port};
    dplay_peer *peer = NULL;
    node->counters.searches++;
    if (!message->other_game && dplay_hears(node, ip) && may_dial_back(node, address, proven))
        peer = offer_for(node, address);
    if (!peer) {
        node->counters.searches_dropped++;
        return;
    }
    peer->last_search = node->now;
    answer_search(peer);
}

/* False if the server is full. */
static bool make_room_for(dplay_peer *guest)
{
    census count = count_peers(guest->node);
    if (is_full(guest->node, count))
        return false;
    if (count.joining >= DPLAY_MAX_JOINING || count.sessions >= guest->node->options.max_sessions) {
        dplay_note_refusal(guest->node, count.slowest_guest->address.ip, DPLAY_REFUSED_TOO_SLOW);
        dplay_peer_end(count.slowest_guest, "too many joins are unfinished, and it is the slowest");
    }
    return true;
}

void dplay_take_join_request(dplay_link *link, const dplay_message *message)
{
    dplay_node *node = link->node;
    dplay_address address = {link->ip, message->tcp_port};
    const dplay_peer *known = dplay_peer_find(node, address);
    bool dialled = known && known->outbound;
    dplay_peer *peer = dialled || may_dial_back(node, address, true) ? offer_for(node, address) : NULL;
    if (!peer) {
        dplay_link_close(link);
        return;
    }

    if (!make_room_for(peer)) {
        dplay_note_refusal(node, address.ip, DPLAY_REFUSED_FULL);
        dplay_complain(node, "directplay_join_failed", "refused the join of %s: the server is full",
                       dplay_show_address(address).text);
        dplay_buffer refusal = {.size = 0};
        dplay_write_id_reply(&refusal, &node->me, 0, DPLAY_NO_NEW_PLAYERS);
        dplay_peer_write(peer, &refusal);
        return;
    }
    peer->join_number = ++node->joins_taken;
    dplay_link_adopt(link, peer);
    dplay_peer_receive(peer, message);
}
