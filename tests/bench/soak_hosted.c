/* A visit to a hosted room: two players, or one and a bot, and now and then a spectator. Each connection is
 * over ENet or a WebSocket, whatever the one before it was. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/bench/soak.h"

enum {
    FEWEST_ACTIONS = 3, /* In a battle, before its players bring it to an end. */
    MOST_ACTIONS = 12,
    LONGEST_PAUSE_TICKS = 200, /* Between two actions, and before a player who has dropped comes back. */
    CHARGE_TICKS = 2000,       /* After which one side gives up. */
    BOT_ODDS = 5,
};

enum { SPECTATOR = PROTO_SEATS, MEMBERS };

typedef enum { GATHERING, STARTING, FIGHTING, ENDING, PARTING } stage;

typedef struct {
    struct visit *visit;
    bench_transport transport;
    bench_connection connection;
    proto_msg request; /* Follows its hello. */
    bool entered, on_field, has_charged, has_result, has_left;
    uint64_t back_at; /* While it has dropped; else 0. */
    proto_entered seat;
    proto_result result;
} member;

typedef struct visit {
    soak_world *world;
    soak_dice dice;
    stage stage;
    int players; /* 1 against a bot. */
    int actions_left, attacker_slot;
    uint64_t next_action;
    bool chosen, previewed; /* Its battle. */
    char code[PROTO_CODE_MAX + 1];
    const member *leaver; /* Who has walked out, or NULL. */
    member members[MEMBERS];
} visit;

static bool is_open(const member *m)
{
    return bench_is_open(&m->connection);
}

static void count(const member *m, soak_event event)
{
    m->visit->world->counts[m->transport][event]++;
}

static void say(member *m, proto_msg msg)
{
    if (!bench_send(&m->connection, &msg))
        soak_fail(m->visit->world, "%s could not be sent over %s", proto_op_name(msg.id),
                  bench_transport_names[m->transport]);
}

static void on_connected(void *owner)
{
    member *m = owner;
    say(m, (proto_msg){.id = PROTO_HELLO, .hello = {.version = PROTO_VERSION, .name = "Soaker"}});
    say(m, m->request);
}

/* An action may cross the end of its battle, name a figure that has gone, or be one pause too many. */
static bool is_expected(const proto_error *error)
{
    static const proto_code codes[] = {PROTO_ERR_WRONG_PHASE, PROTO_ERR_BAD_ORDER, PROTO_ERR_NO_PAUSES_LEFT,
                                       PROTO_ERR_PAUSED};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        if (strcmp(error->code, proto_code_names[codes[i]]) == 0)
            return !error->fatal && strcmp(error->refused, proto_op_name(PROTO_READY)) != 0;
    return false;
}

static void on_received(void *owner, const proto_msg *msg, size_t size)
{
    member *m = owner;
    soak_world *world = m->visit->world;
    if (!msg) {
        soak_fail(world, "%zu bytes came over %s that are no message", size,
                  bench_transport_names[m->transport]);
    } else if (msg->id == PROTO_ERROR && !is_expected(&msg->error)) {
        soak_fail(world, "%s was refused over %s: %s", msg->error.refused,
                  bench_transport_names[m->transport], msg->error.message);
    } else if (msg->id == PROTO_ENTERED) {
        m->entered = true;
        m->seat = msg->entered;
        count(m, m->request.id == PROTO_RESUME ? SOAK_RESUME : m->seat.slot ? SOAK_JOIN : SOAK_SPECTATOR);
    } else if (msg->id == PROTO_TAKE_FIELD) {
        m->on_field = true;
        m->visit->attacker_slot = PROTO_SEATS + 1 - (int)msg->take_field.defender_slot;
    } else if (msg->id == PROTO_RESULT) {
        m->has_result = true;
        m->result = msg->result;
    } else if (msg->id == PROTO_PREVIEW) {
        m->visit->previewed = true;
    } else if (msg->id == PROTO_LEFT) {
        m->has_left = true;
    }
}

static void on_ended(void *owner)
{
    member *m = owner;
    soak_fail(m->visit->world, "a connection over %s ended, or could not be made",
              bench_transport_names[m->transport]);
}

static void connect_for(member *m, proto_id request, proto_entry entry)
{
    static const bench_client_events events = {on_connected, on_received, on_ended};
    visit *v = m->visit;
    soak_world *world = v->world;
    m->request = (proto_msg){.id = request, .entry = entry};
    m->back_at = 0;
    bench_way way = soak_roll_way(&v->dice);
    m->transport = bench_transport_of(way);
    m->connection = bench_connect(&world->connections, world->server, way, 0, &events, m);
    if (!is_open(m))
        on_ended(m);
}

static void disconnect(member *m, bool goodbye)
{
    bench_disconnect(&m->connection, goodbye);
    m->entered = false;
}

static void join(member *m, bool spectate)
{
    const proto_entered *first = &m->visit->members[0].seat;
    proto_entry entry = {.spectate = spectate};
    memcpy(entry.room, first->room, sizeof entry.room);
    memcpy(entry.code, m->visit->code, sizeof entry.code);
    connect_for(m, PROTO_JOIN_ROOM, entry);
}

static void *begin(soak_world *world, uint32_t number, soak_dice dice)
{
    visit *v = calloc(1, sizeof *v);
    if (!v)
        return NULL;
    v->world = world;
    v->dice = dice;
    v->players = soak_roll(&v->dice, BOT_ODDS) ? PROTO_SEATS : 1;
    for (int i = 0; i < MEMBERS; i++)
        v->members[i].visit = v;
    proto_entry entry = {.private = soak_roll(&v->dice, 2)};
    snprintf(entry.room, sizeof entry.room, "visit %u", (unsigned)number);
    connect_for(&v->members[0], PROTO_CREATE_ROOM, entry);
    return v;
}

static bool all_present(const visit *v)
{
    return v->members[0].entered && v->members[v->players - 1].entered;
}

static void get_ready(visit *v)
{
    for (int i = 0; i < v->players; i++) {
        v->members[i].on_field = v->members[i].has_charged = v->members[i].has_result = false;
        say(&v->members[i], (proto_msg){.id = PROTO_READY});
    }
    v->stage = STARTING;
}

/* The first player is alone until the setup is made, since each change takes back the ready marks. */
static void gather(visit *v)
{
    member *first = &v->members[0];
    const sim_catalog *catalog = v->world->catalog;
    if (!first->entered)
        return;
    if (!v->chosen) {
        proto_msg choice = {.id = PROTO_CHOOSE_BATTLE};
        snprintf(choice.choice.map, sizeof choice.choice.map, "%s",
                 catalog->battles[soak_roll(&v->dice, (int)catalog->count)]->name);
        say(first, choice);
        if (v->players == 1)
            say(first, (proto_msg){.id = PROTO_SEAT_BOT,
                                   .choice = {.bot = PROTO_BOT_CLASSIC + soak_roll(&v->dice, 2), .slot = 2}});
        say(first, (proto_msg){.id = PROTO_GET_PREVIEW});
        memcpy(v->code, first->seat.code, sizeof v->code);
        v->chosen = true;
    } else if (v->previewed && all_present(v)) {
        get_ready(v);
    } else if (v->previewed && !is_open(&v->members[1])) {
        join(&v->members[1], false);
    }
}

static void charge(member *m)
{
    if (!m->has_charged)
        say(m, (proto_msg){.id = PROTO_CHARGE});
    m->has_charged = true;
}

static void give_order(visit *v, member *m)
{
    proto_msg order = {.id = PROTO_ORDER};
    order.order.x = soak_roll(&v->dice, SIM_FIELD_SIZE);
    order.order.y = soak_roll(&v->dice, SIM_FIELD_SIZE);
    sim_select(&order.order.figures, 1); /* The attacker's figures come first. */
    if (m->seat.slot == v->attacker_slot)
        say(m, order);
    else
        charge(m);
}

static void chat(visit *v, member *m)
{
    (void)v;
    say(m, (proto_msg){.id = PROTO_CHAT, .chat.text = "Well met"});
}

static void pause_briefly(visit *v, member *m)
{
    (void)v;
    say(m, (proto_msg){.id = PROTO_PAUSE, .pause.paused = true});
    say(m, (proto_msg){.id = PROTO_PAUSE});
}

static void drop(visit *v, member *m)
{
    count(m, SOAK_DROP);
    disconnect(m, soak_roll(&v->dice, 2));
    m->back_at = soak_after_ticks(v->world, 1 + soak_roll(&v->dice, LONGEST_PAUSE_TICKS));
}

static void bring_or_lose_spectator(visit *v, member *m)
{
    (void)m;
    member *spectator = &v->members[SPECTATOR];
    if (!is_open(spectator)) {
        join(spectator, true);
    } else if (spectator->entered) {
        count(spectator, SOAK_DROP);
        disconnect(spectator, soak_roll(&v->dice, 2));
    }
}

static void bring_to_an_end(visit *v, member *m)
{
    enum { RETREAT, AUTO_RESOLVE, CHARGE, WALK_OUT, ENDINGS };
    int ending = soak_roll(&v->dice, v->players == PROTO_SEATS ? ENDINGS : WALK_OUT);
    v->stage = ENDING;
    v->next_action = ending == CHARGE ? soak_after_ticks(v->world, CHARGE_TICKS) : UINT64_MAX;
    if (ending == RETREAT) {
        say(m, (proto_msg){.id = PROTO_RETREAT});
    } else if (ending == WALK_OUT) {
        count(m, SOAK_WALK_OUT);
        v->leaver = m;
        say(m, (proto_msg){.id = PROTO_LEAVE_ROOM});
    } else {
        for (member *each = v->members; each < v->members + v->players; each++) {
            if (ending == CHARGE)
                charge(each);
            else
                say(each, (proto_msg){.id = PROTO_AUTO_RESOLVE});
        }
    }
}

static void act(visit *v)
{
    static void (*const actions[])(visit *, member *) = {
        give_order, give_order, give_order, give_order, chat, pause_briefly, drop, bring_or_lose_spectator};
    member *m = &v->members[soak_roll(&v->dice, v->players)];
    v->next_action = soak_after_ticks(v->world, soak_roll(&v->dice, LONGEST_PAUSE_TICKS));
    if (v->actions_left-- > 0)
        actions[soak_roll(&v->dice, sizeof actions / sizeof *actions)](v, m);
    else
        bring_to_an_end(v, m);
}

static bool all_know_result(const visit *v)
{
    for (const member *m = v->members; m < v->members + v->players; m++)
        if (m == v->leaver ? !m->has_left : !m->has_result)
            return false;
    return true;
}

static void part(visit *v)
{
    soak_world *world = v->world;
    bool deserted = !v->leaver && world->now >= world->next_desertion;
    if (deserted)
        world->next_desertion += world->desertion_period;
    int vanishing = 1 + soak_roll(&v->dice, (1 << v->players) - 1); /* A bit for each player; at least one. */
    v->stage = PARTING;
    disconnect(&v->members[SPECTATOR], true);
    for (member *m = v->members; m < v->members + v->players; m++) {
        if (m == v->leaver)
            continue;
        m->has_left = deserted && (vanishing >> (m - v->members) & 1);
        if (m->has_left) {
            count(m, SOAK_DROP);
            disconnect(m, false);
        } else {
            say(m, (proto_msg){.id = PROTO_LEAVE_ROOM});
        }
    }
}

static void finish_battle(visit *v)
{
    const proto_result *a = &v->members[0].result;
    const proto_result *b = &v->members[v->players - 1].result;
    if (!v->leaver && (strcmp(a->hash, b->hash) != 0 || strcmp(a->replay, b->replay) != 0))
        soak_fail(v->world, "the players of %s were told different results", v->members[0].seat.room);
    v->world->hosted_matches++;
    bool rematch = !v->leaver && !v->world->closing && soak_roll(&v->dice, 2);
    for (int i = 0; i < v->players; i++) {
        count(&v->members[i], SOAK_MATCH);
        if (rematch)
            count(&v->members[i], SOAK_REMATCH);
    }
    if (rematch)
        get_ready(v);
    else
        part(v);
}

static void fight(visit *v)
{
    for (member *m = v->members; m < v->members + v->players; m++) {
        if (m->back_at && v->world->now >= m->back_at) {
            proto_entry entry = {0};
            memcpy(entry.token, m->seat.token, sizeof entry.token);
            connect_for(m, PROTO_RESUME, entry);
        }
    }
    if (!all_present(v))
        return;
    if (all_know_result(v)) {
        finish_battle(v);
    } else if (v->world->now >= v->next_action && !v->members[0].has_result && !v->members[1].has_result) {
        if (v->stage == FIGHTING) {
            act(v);
        } else {
            v->next_action = UINT64_MAX;
            say(&v->members[0], (proto_msg){.id = PROTO_RETREAT});
        }
    }
}

static bool step(void *context)
{
    visit *v = context;
    const member *first = &v->members[0];
    const member *last = &v->members[v->players - 1];
    if (v->stage == GATHERING) {
        gather(v);
    } else if (v->stage == STARTING && first->on_field && last->on_field) {
        v->stage = FIGHTING;
        v->next_action = v->world->now;
        v->actions_left = FEWEST_ACTIONS + soak_roll(&v->dice, MOST_ACTIONS - FEWEST_ACTIONS + 1);
    } else if (v->stage == FIGHTING || v->stage == ENDING) {
        fight(v);
    }
    return v->stage != PARTING || !first->has_left || !last->has_left;
}

static const char *name_stage(const void *context)
{
    static const char *const names[] = {[GATHERING] = "players to enter a hosted room",
                                        [STARTING] = "a hosted battle to begin",
                                        [FIGHTING] = "a player to resume",
                                        [ENDING] = "the result of a hosted battle",
                                        [PARTING] = "players to leave a hosted room"};
    return names[((const visit *)context)->stage];
}

static void end(void *context)
{
    visit *v = context;
    for (int i = 0; i < MEMBERS; i++)
        disconnect(&v->members[i], true);
    free(v);
}

const soak_visit_kind soak_hosted_visit = {begin, step, name_stage, end};
