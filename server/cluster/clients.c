#include "server/cluster/clients.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "server/cluster/claims.h"
#include "server/lobby/entry.h"
#include "server/lobby/lobby.h"
#include "server/lobby/quick.h"
#include "server/room/directory.h"
#include "server/room/hosted.h"
#include "server/room/seats.h"

enum { FIRST_RANDOM_NUMBER = 100000, RANDOM_NUMBERS = 900000 };

static void redirect(server_cluster *cluster, lobby_client *client, const proto_msg *msg,
                     const cluster_peer *node)
{
    proto_msg answer = {.id = PROTO_REDIRECT,
                        .redirect = {.port = node->beat.enet_port, .fields = msg->entry}};
    answer.redirect.fields.hops++;
    memcpy(answer.redirect.host, node->beat.host, sizeof answer.redirect.host);
    memcpy(answer.redirect.url, node->beat.url, sizeof answer.redirect.url);
    snprintf(answer.redirect.request, sizeof answer.redirect.request, "%s", proto_op_name(msg->id));
    cluster_note_redirect(cluster, client->member.session.address, node);
    room_send(&client->member, &answer);
}

/* The best that can be done for a client which follows no redirect: its player can read where to go. */
static void refer(lobby_client *client, const proto_msg *msg, const cluster_peer *node, proto_code code)
{
    const char *why = code == PROTO_ERR_DRAINING      ? "This server is about to stop"
                      : code == PROTO_ERR_WRONG_TOKEN ? "That seat is on another server"
                                                      : "That room is on another server";
    proto_fault fault;
    if (client->member.ops->transport == SERVER_WEB && *node->beat.url)
        proto_fail(&fault, code, "%s. Go to %s", why, node->beat.url);
    else
        proto_fail(&fault, code, "%s. Connect to %s:%d.", why, node->beat.host, (int)node->beat.enet_port);
    lobby_refuse(client, msg->id, &fault);
}

static void send_to(server_cluster *cluster, lobby_client *client, const proto_msg *msg,
                    const cluster_peer *node, proto_code or_else)
{
    if (client->follows_redirects)
        redirect(cluster, client, msg, node);
    else
        refer(client, msg, node, or_else);
}

static void on_answer(server_cluster *cluster, const cluster_request *request, const cluster_peer *node)
{
    lobby_client *client = request->asker;
    const proto_msg *msg = &request->msg;
    proto_fault fault;
    if (node)
        send_to(cluster, client, msg, node,
                msg->id == PROTO_CREATE_ROOM ? PROTO_ERR_ROOM_EXISTS : PROTO_ERR_NO_SUCH_ROOM);
    else if (!lobby_enter_here(client, msg, &fault))
        lobby_refuse(client, msg->id, &fault);
    lobby_end_placement(client, node && client->follows_redirects);
}

static bool ask_store(server_cluster *cluster, lobby_client *client, const proto_msg *msg,
                      cluster_request_kind kind, proto_int place)
{
    if (!cluster_request_start(cluster, &(cluster_request){.kind = kind,
                                                           .place = place,
                                                           .can_move = client->follows_redirects,
                                                           .needs_space = true,
                                                           .was_sent = msg->entry.hops > 0,
                                                           .asker = client,
                                                           .done = on_answer,
                                                           .msg = *msg}))
        return false;
    client->awaits_placement = true;
    return true;
}

/* For a room that nobody else can be asking for. False if this node is the one for it. */
static bool send_to_least_loaded(server_cluster *cluster, lobby_client *client, const proto_msg *msg)
{
    const cluster_peer *node = cluster_choose(cluster, msg->entry.hops > 0);
    if (node != cluster->nodes)
        send_to(cluster, client, msg, node, PROTO_ERR_DRAINING);
    return node != cluster->nodes;
}

/* A draining node seats nobody, so a join that may create its room ignores the rooms of such nodes. */
static bool take_named(server_cluster *cluster, lobby_client *client, const proto_msg *msg, bool draining)
{
    const proto_entry *entry = &msg->entry;
    bool may_create = msg->id == PROTO_JOIN_ROOM && lobby_join_may_create(entry);
    if (rooms_find(client->lobby->rooms, entry->room) && !(draining && may_create))
        return false;
    proto_int place = cluster_place(CLUSTER_PLACE_ROOM, entry->room);
    const cluster_peer *holder = cluster_holder(cluster, place, false);
    if (!holder && !may_create)
        holder = cluster_holder(cluster, place, true);
    if (holder && msg->id == PROTO_CREATE_ROOM)
        return false;
    if (holder) {
        send_to(cluster, client, msg, holder, PROTO_ERR_NO_SUCH_ROOM);
        return true;
    }
    if (msg->id == PROTO_JOIN_ROOM && !may_create)
        return ask_store(cluster, client, msg, CLUSTER_REQUEST_FIND, place);
    return draining && !client->follows_redirects
               ? send_to_least_loaded(cluster, client, msg)
               : ask_store(cluster, client, msg, CLUSTER_REQUEST_CLAIM, place);
}

void cluster_token_prefix(const cluster_peer *node, char prefix[ROOM_TOKEN_PREFIX_MAX + 1])
{
    char digits[2 * sizeof(uint64_t) + 1];
    snprintf(digits, sizeof digits, "%016" PRIx64, (uint64_t)cluster_place(CLUSTER_PLACE_NODE, node->name));
    memcpy(prefix, digits + strlen(digits) - ROOM_TOKEN_PREFIX_MAX, ROOM_TOKEN_PREFIX_MAX + 1);
}

/* The other node, alive or not, that gave out the token; or NULL. */
static const cluster_peer *issuer_of(const server_cluster *cluster, const char *token)
{
    for (const cluster_peer *node = cluster->nodes + 1; node < cluster->nodes + CLUSTER_NODES_MAX; node++) {
        char prefix[ROOM_TOKEN_PREFIX_MAX + 1];
        if (!*node->name)
            continue;
        cluster_token_prefix(node, prefix);
        if (memcmp(prefix, token, ROOM_TOKEN_PREFIX_MAX) == 0)
            return node;
    }
    return NULL;
}

static bool take_resume(server_cluster *cluster, lobby_client *client, const proto_msg *msg)
{
    const cluster_peer *node = issuer_of(cluster, msg->entry.token);
    if (!node)
        return false;
    if (node->alive && !cluster_doubts(cluster, node) && msg->entry.hops < PROTO_MOST_HOPS) {
        send_to(cluster, client, msg, node, PROTO_ERR_WRONG_TOKEN);
        return true;
    }
    /* The one code after which every client keeps its token and asks again. */
    proto_fault fault;
    proto_fail(
        &fault, PROTO_ERR_TOO_FAST,
        "The server that has your seat does not answer, and may be restarting. Try again in a moment.");
    lobby_refuse(client, msg->id, &fault);
    return true;
}

/* Pairing by rating needs all who wait in one place: the first node by name that takes rooms, or else this
 * one. */
static const cluster_peer *rated_host(server_cluster *cluster)
{
    const cluster_peer *first = NULL;
    for (const cluster_peer *node = cluster_self(cluster); node < cluster->nodes + CLUSTER_NODES_MAX;
         node++) {
        bool serves = node == cluster->nodes || (node->alive && !cluster_doubts(cluster, node));
        if (serves && !node->beat.draining && !node->beat.full &&
            (!first || strcmp(node->name, first->name) < 0))
            first = node;
    }
    return first ? first : cluster->nodes;
}

static bool take_rated(server_cluster *cluster, lobby_client *client, const proto_msg *msg, bool draining)
{
    const cluster_peer *node = rated_host(cluster);
    bool goes = node != cluster->nodes && (client->follows_redirects || draining);
    if (goes)
        send_to(cluster, client, msg, node, PROTO_ERR_DRAINING);
    return goes;
}

static bool take(void *context, lobby_client *client, const proto_msg *msg)
{
    server_cluster *cluster = context;
    if (msg->id == PROTO_RESUME)
        return take_resume(cluster, client, msg);
    if (!cluster->joined)
        return false;
    bool draining = cluster_is_draining(cluster);
    if (msg->entry.rated)
        return take_rated(cluster, client, msg, draining);
    if (*msg->entry.room)
        return take_named(cluster, client, msg, draining);
    if (draining && !client->follows_redirects)
        return send_to_least_loaded(cluster, client, msg);
    if (msg->id == PROTO_QUICK_MATCH)
        return (draining || !msg->entry.hops) &&
               ask_store(cluster, client, msg, CLUSTER_REQUEST_QUEUE, cluster_place(CLUSTER_QUEUE_QUICK, ""));
    if (client->follows_redirects && send_to_least_loaded(cluster, client, msg))
        return true;
    /* A name that is made up is claimed like any other, so that a friend can find it at once. */
    proto_msg named = *msg;
    named.entry.hops += !named.entry.hops;
    lobby_make_up_name(cluster->lobby, LOBBY_ROOM_NAME_STEM, &cluster->lobby->last_room_number,
                       named.entry.room);
    return take_named(cluster, client, &named, draining);
}

static void hurry(void *cluster, lobby_client *client)
{
    cluster_request_give_up(cluster, cluster_request_of(cluster, client));
}

static void forget(void *cluster, lobby_client *client)
{
    cluster_forget(cluster, client);
}

static bool has_room(void *cluster, const char *name)
{
    return cluster_holder(cluster, cluster_place(CLUSTER_PLACE_ROOM, name), true) != NULL;
}

/* Nodes that each counted up would keep arriving at the same name at the same moment. */
static unsigned random_number(void)
{
    return FIRST_RANDOM_NUMBER + randombytes_uniform(RANDOM_NUMBERS);
}

lobby_placement cluster_lobby_placement(server_cluster *cluster)
{
    return (lobby_placement){cluster, take, hurry, forget, has_room, random_number};
}

/* Nobody is taken away from spectators, or from the result of a battle. One who has failed to reach
 * another node would only fail again, which is worth trying in a drain alone. */
static bool can_move(const lobby_client *client)
{
    return client->follows_redirects && !client->member.room->spectators &&
           !*client->member.room->result.hash &&
           (!client->must_stay_local || client->lobby->host->door->draining);
}

static cluster_waiter as_waiter(const lobby_client *client)
{
    bool has_begun = room_seat_of(client->member.room, client->member.slot)->ready ||
                     client->member.room->setup.revision > 1;
    return (cluster_waiter){.id = client->member.session.id,
                            .can_move = can_move(client),
                            .settled = has_begun && !client->lobby->host->door->draining};
}

static void on_reminded(server_cluster *cluster, const cluster_request *request, const cluster_peer *node)
{
    lobby_client *client = node ? lobby_quick_waiter(cluster->lobby, NULL) : NULL;
    if (!client || client->member.session.id != request->waiter || !can_move(client))
        return;
    room_remove(&client->member, false);
    redirect(cluster, client, &(proto_msg){.id = PROTO_QUICK_MATCH}, node);
}

/* Opened anew, a room would lose its code, its lock and its kept seats. */
static bool is_open_to_all(const server_room *room)
{
    return room->listed && room->lock == ROOM_UNLOCKED && !room->reserved[0].account &&
           !room->reserved[1].account;
}

/* Whoever waits alone in such a room opens it anew at another node. */
static void move_waiting_rooms(server_cluster *cluster)
{
    for (server_room *room = TAILQ_FIRST(&cluster->lobby->rooms->all), *next; room; room = next) {
        next = TAILQ_NEXT(room, link);
        lobby_client *client = (lobby_client *)lobby_lone_player(room);
        if (!client || !is_open_to_all(room) || room->quick || room->driver != &room_hosted_driver ||
            !can_move(client))
            continue;
        const cluster_peer *node =
            cluster_holder(cluster, cluster_place(CLUSTER_PLACE_ROOM, room->name), false);
        node = node ? node : cluster_choose(cluster, false);
        if (node == cluster->nodes)
            return;
        proto_msg join = {.id = PROTO_JOIN_ROOM, .entry.create = true};
        memcpy(join.entry.room, room->name, sizeof room->name);
        room_remove(&client->member, false);
        redirect(cluster, client, &join, node);
    }
}

/* Those who began to wait while another node was the one for it. */
static void move_rated_waiters(server_cluster *cluster)
{
    const cluster_peer *node = rated_host(cluster);
    if (node == cluster->nodes || (cluster_is_draining(cluster) && !cluster_drain_is_known(cluster)))
        return;
    for (server_room *room = TAILQ_FIRST(&cluster->lobby->rooms->all), *next; room; room = next) {
        next = TAILQ_NEXT(room, link);
        lobby_client *client = room->contest.rated ? (lobby_client *)lobby_lone_player(room) : NULL;
        if (!client || !can_move(client))
            continue;
        room_remove(&client->member, false);
        redirect(cluster, client, &(proto_msg){.id = PROTO_QUICK_MATCH, .entry.rated = true}, node);
    }
}

void cluster_remind_of_clients(server_cluster *cluster)
{
    move_rated_waiters(cluster);
    if (cluster_drain_is_known(cluster))
        move_waiting_rooms(cluster);
    const lobby_client *client = lobby_quick_waiter(cluster->lobby, NULL);
    cluster_request_remind(cluster, CLUSTER_QUEUE_QUICK, client ? as_waiter(client) : (cluster_waiter){0},
                           on_reminded);
}
