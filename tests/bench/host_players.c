/* The load of `bench host`. Each player mops up, and then sends one kind of troop at an enemy every two
 * seconds. The dice make every room's battle a different one. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "protocol/stream.h"
#include "tests/bench/host.h"

enum { ARRIVALS_AT_ONCE = 128, ROOM_GAP_MICROSECONDS = 1500, SLEEP_MICROSECONDS = 1000 };

/* Microseconds. A battle's updates are due on a grid, which begins up to a beat after its tick 0. */
enum { UPDATE_PERIOD = 50000, BEAT = 3100 };

typedef enum { ARRIVING, SEATED, MARCHING, ENGAGED, CEASING, HEARD, CEASED, STAGES } stage;

typedef struct {
    bench_players *all;
    bench_connection connection;
    int room, slot;
    stage stage;
    sim_side side;
    bool pings; /* As the page does, if the server has that message. */
    uint64_t tick_rate;
    bench_time tick_0; /* When that was due here, judged by the promptest delta so far. */
    sim_view view;
} player;

struct bench_players {
    const bench_connections *connections;
    int count, reached[STAGES]; /* How many have got to each stage, or past it. */
    unsigned dice;
    bench_time began;
    uint64_t turns; /* To give an order. The players take them in rotation. */
    bench_tally tally;
    char failure[PROTO_SENTENCE_MAX + 1];
    player players[];
};

static void fail(const player *p, const char *cause)
{
    if (!p->all->failure[0])
        snprintf(p->all->failure, sizeof p->all->failure, "in room %d: %s", p->room, cause);
}

static void reach(player *p, stage next)
{
    while (p->stage < next)
        p->all->reached[++p->stage]++;
}

static void say(const player *p, const proto_msg *msg)
{
    if (!bench_send(&p->connection, msg))
        fail(p, "a message could not be sent");
}

static void on_connected(void *owner)
{
    const player *p = owner;
    proto_msg join = {.id = PROTO_JOIN_ROOM, .entry = {.create = true}};
    snprintf(join.entry.room, sizeof join.entry.room, "%d", p->room);
    say(p, &(proto_msg){.id = PROTO_HELLO, .hello = {.version = PROTO_VERSION, .sparse = true}});
    say(p, &join);
}

static bool has_melee(const sim_view *view)
{
    for (int id = 1; id <= SIM_MAX_FIGURES; id++)
        if (view->figures[id].activity == SIM_FIGHTING)
            return true;
    return false;
}

/* A server that is behind runs on to the present, so a late delta is of a later tick than was due. */
static void note_lateness(player *p)
{
    bench_time now = bench_now();
    bench_time shown = p->view.tick * BENCH_SECOND / p->tick_rate;
    uint64_t last_due_tick = (shown - shown % UPDATE_PERIOD + BEAT) * p->tick_rate / BENCH_SECOND + 1;
    bench_time due = last_due_tick < p->view.tick ? last_due_tick * BENCH_SECOND / p->tick_rate : shown;
    if (!p->tick_0 || now - shown < p->tick_0)
        p->tick_0 = now - shown;
    uint64_t step = (now - p->tick_0 - due) / BENCH_LATENESS_STEP;
    p->all->tally.deltas_by_lateness[step < BENCH_LATENESS_STEPS ? step : BENCH_LATENESS_STEPS - 1]++;
}

static void take_delta(player *p, const proto_msg *msg)
{
    uint32_t before = p->view.tick;
    if (!proto_apply_frame(&p->view, msg) || p->view.tick <= before)
        fail(p, "a delta does not fit");
    p->all->tally.deltas++;
    note_lateness(p);
    p->all->tally.ticks += p->slot == 1 ? p->view.tick - before : 0;
    if (p->stage == MARCHING && has_melee(&p->view))
        reach(p, ENGAGED);
    if (p->stage == HEARD)
        reach(p, CEASED);
}

static void on_received(void *owner, const proto_msg *msg, size_t size)
{
    player *p = owner;
    p->all->tally.messages++;
    p->all->tally.message_bytes += size;
    if (!msg) {
        fail(p, "a message could not be read");
    } else if (msg->id == PROTO_DELTA) {
        take_delta(p, msg);
    } else if (msg->id == PROTO_GREETING) {
        p->pings &= msg->greeting.player != 0; /* The first release had neither. */
    } else if (msg->id == PROTO_ENTERED) {
        p->slot = (int)msg->entered.slot;
        reach(p, SEATED);
    } else if (msg->id == PROTO_TAKE_FIELD) {
        p->tick_rate = (uint64_t)msg->take_field.ticks_per_second;
        p->side = msg->take_field.defender_slot == p->slot ? SIM_DEFENDER : SIM_ATTACKER;
    } else if (msg->id == PROTO_SNAPSHOT) {
        proto_apply_frame(&p->view, msg);
        say(p, &(proto_msg){.id = PROTO_CHARGE});
        p->all->tally.orders++;
        reach(p, MARCHING);
    } else if (msg->id == PROTO_CHAT && msg->chat.slot == p->slot) {
        reach(p, HEARD);
    } else if (msg->id == PROTO_RESULT) {
        fail(p, "the battle ended before the measurement did");
    } else if (msg->id == PROTO_ERROR) {
        fail(p, msg->error.message);
    }
}

static void on_ended(void *owner)
{
    fail(owner, "a connection ended");
}

static int nearest_enemy(const sim_view *view, const sim_view_figure *of)
{
    int nearest = 0;
    int least = INT_MAX;
    for (int id = 1; id <= SIM_MAX_FIGURES; id++) {
        const sim_view_figure *other = &view->figures[id];
        int distance = abs(other->x - of->x) + abs(other->y - of->y);
        if (sim_view_is_living(other) && other->side != of->side && distance < least) {
            least = distance;
            nearest = id;
        }
    }
    return nearest;
}

/* Whoever stands idle is sent in first. */
static const sim_view_figure *choose_leader(player *p)
{
    const sim_view_figure *own[SIM_MAX_FIGURES], *idle[SIM_MAX_FIGURES];
    int own_count = 0, idle_count = 0;
    for (int id = 1; id <= SIM_MAX_FIGURES; id++) {
        const sim_view_figure *figure = &p->view.figures[id];
        if (!sim_view_is_living(figure) || figure->side != p->side)
            continue;
        own[own_count++] = figure;
        if (figure->activity == SIM_STANDING)
            idle[idle_count++] = figure;
    }
    p->all->tally.figures_seen += (uint64_t)own_count;
    p->all->tally.figures_busy += (uint64_t)(own_count - idle_count);
    int roll = rand_r(&p->all->dice); /* NOLINT(cert-msc30-c,cert-msc50-cpp): it must repeat. */
    return idle_count ? idle[roll % idle_count] : own_count ? own[roll % own_count] : NULL;
}

static void give_order(player *p)
{
    const sim_view_figure *leader = choose_leader(p);
    int target = leader ? nearest_enemy(&p->view, leader) : 0;
    if (!target)
        return;
    proto_msg msg = {
        .id = PROTO_ORDER,
        .order = {.target = target, .x = p->view.figures[target].x, .y = p->view.figures[target].y}};
    for (int id = 1; id <= SIM_MAX_FIGURES; id++) {
        const sim_view_figure *figure = &p->view.figures[id];
        if (sim_view_is_living(figure) && figure->side == p->side && figure->type == leader->type)
            sim_select(&msg.order.figures, id);
    }
    say(p, &msg);
    p->all->tally.orders++;
}

static bool take_turn(bench_players *all)
{
    /* As nobody waits on the sockets, the server never pays for waking a client. */
    usleep(SLEEP_MICROSECONDS);
    bench_connections_turn(all->connections);
    uint64_t due = (bench_now() - all->began) * (uint64_t)all->count / (BENCH_ORDER_SECONDS * BENCH_SECOND);
    for (; all->turns < due; all->turns++) {
        player *p = &all->players[all->turns % (uint64_t)all->count];
        if (p->stage == MARCHING || p->stage == ENGAGED)
            give_order(p);
        /* Half a round later, so that the two are not read together. */
        p = &all->players[(all->turns + (uint64_t)all->count / 2) % (uint64_t)all->count];
        if (p->pings && (p->stage == MARCHING || p->stage == ENGAGED))
            say(p, &(proto_msg){.id = PROTO_PING});
    }
    return !all->failure[0];
}

static server_status outcome(const bench_players *all)
{
    return all->failure[0] ? server_complain(SERVER_FAILED, "%s", all->failure) : SERVER_DONE;
}

static bool await(bench_players *all, stage wanted, int count)
{
    bench_time deadline = bench_now() + BENCH_PATIENCE_SECONDS * BENCH_SECOND;
    while (all->reached[wanted] < count && take_turn(all))
        if (bench_now() > deadline)
            snprintf(all->failure, sizeof all->failure, "%d of the players waited for the server in vain",
                     count - all->reached[wanted]);
    return !all->failure[0];
}

server_status bench_players_engage(bench_players **players, const bench_connections *connections,
                                   const bench_server *server, const bench_load *load)
{
    static const bench_client_events events = {on_connected, on_received, on_ended};
    int count = load->rooms * PROTO_SEATS;
    bench_players *all = *players = calloc(1, sizeof *all + (size_t)count * sizeof(player));
    if (!all)
        return server_complain(SERVER_FAILED, "out of memory");
    all->connections = connections;
    all->count = count;
    all->dice = load->seed;
    all->began = bench_now();
    for (int i = 0; i < count && await(all, SEATED, i - ARRIVALS_AT_ONCE); i++) {
        player *p = &all->players[i];
        p->all = all;
        p->pings = load->way == BENCH_BY_JSON;
        p->room = i / PROTO_SEATS;
        p->connection = bench_connect(connections, server, load->way, 0, &events, p);
        if (!bench_is_open(&p->connection))
            fail(p, "there is no socket for a client (see ulimit -n)");
    }
    /* Real battles do not all begin at one instant. */
    await(all, SEATED, count);
    bench_time first = bench_now();
    for (int i = 0; i < count && take_turn(all);)
        for (; i < count && first + (bench_time)(i / PROTO_SEATS) * ROOM_GAP_MICROSECONDS <= bench_now(); i++)
            say(&all->players[i], &(proto_msg){.id = PROTO_READY});
    await(all, ENGAGED, count);
    return outcome(all);
}

server_status bench_players_fight(bench_players *players, bench_time duration)
{
    for (bench_time end = bench_now() + duration; bench_now() < end && take_turn(players);)
        continue;
    return outcome(players);
}

/* A player's chat comes back after its orders were queued, and the next delta after they have acted. */
server_status bench_players_cease(bench_players *players)
{
    for (int i = 0; i < players->count && await(players, HEARD, i - ARRIVALS_AT_ONCE); i++) {
        reach(&players->players[i], CEASING);
        say(&players->players[i], &(proto_msg){.id = PROTO_CHAT, .chat = {.text = "Hold."}});
    }
    await(players, CEASED, players->count);
    for (int i = 0; i < players->count; i++)
        bench_disconnect(&players->players[i].connection, true);
    return outcome(players);
}

bench_tally bench_players_tally(const bench_players *players)
{
    return players->tally;
}

void bench_players_ticks(const bench_players *players, uint32_t *ticks)
{
    for (const player *p = players->players; p < players->players + players->count; p++)
        if (p->slot == 1)
            ticks[p->room] = p->view.tick;
}

void bench_players_destroy(bench_players *players)
{
    for (int i = 0; players && i < players->count; i++)
        bench_disconnect(&players->players[i].connection, false);
    free(players);
}
