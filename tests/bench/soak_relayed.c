/* A visit of two stock games, each on a SIGS link or on DirectPlay. Half the pairs fight on a field, and are
 * refereed. The others' checksums are not the referee's, so it stands aside and reports. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/soak.h"

enum {
    MOST_BATTLES = 8,
    /* Each of these happens once in so many stamps of a game. */
    ORDER_ODDS = 20,
    CUT_ODDS = 400,
    WALK_OUT_ODDS = 1500,
};

typedef enum { MEETING, FIGHTING, PARTING } stage;

typedef struct {
    soak_world *world;
    soak_dice dice;
    stage stage;
    int battles;
    uint64_t next_stamp;
    bench_game *games[PROTO_SEATS]; /* One that has walked out is NULL. */
    fake_game_field fields[PROTO_SEATS];
} visit;

static void count(const visit *v, const bench_game *game, soak_event event)
{
    v->world->counts[game->transport][event]++;
}

/* Until they part. */
static bool has_both(const visit *v)
{
    return v->games[0] && v->games[1];
}

static void close_game(visit *v, int index, bool goodbye)
{
    bench_game *game = v->games[index];
    if (game)
        v->world->counts[game->transport][SOAK_RESUME] += game->resumes;
    bench_game_close(game, goodbye);
    v->games[index] = NULL;
}

static void end(void *context)
{
    for (int i = 0; i < PROTO_SEATS; i++)
        close_game(context, i, true);
    free(context);
}

static void *begin(soak_world *world, uint32_t number, soak_dice dice)
{
    static const bench_game_events no_events = {0};
    visit *v = calloc(1, sizeof *v);
    if (!v)
        return NULL;
    v->world = world;
    v->dice = dice;
    bool refereed = soak_roll(&v->dice, 2);
    char room[16];
    snprintf(room, sizeof room, "v%u", (unsigned)number);
    for (int i = 0; i < PROTO_SEATS; i++) {
        bench_transport transport = soak_roll(&v->dice, 2) ? BENCH_SIGS : BENCH_DIRECTPLAY;
        v->games[i] = bench_game_open(world->games, transport, world->server, room, &no_events, v);
        if (!v->games[i]) {
            end(v);
            return NULL;
        }
        fake_game_field_init(&v->fields[i], &world->game_catalog);
        v->games[i]->fake.field = refereed ? &v->fields[i] : NULL;
        count(v, v->games[i], SOAK_JOIN);
    }
    return v;
}

static void meet(visit *v)
{
    int fighting = 0;
    for (int i = 0; i < PROTO_SEATS; i++) {
        bench_game_click_on(v->games[i]);
        fighting += v->games[i]->fake.page == FAKE_GAME_BATTLE && !v->games[i]->fake.paused;
    }
    if (fighting < PROTO_SEATS)
        return;
    v->stage = FIGHTING;
    v->battles++;
    v->games[0]->fake.last_tick = v->games[1]->fake.last_tick =
        SOAK_SHORTEST_BATTLE + soak_roll(&v->dice, SOAK_LONGEST_BATTLE - SOAK_SHORTEST_BATTLE);
}

static void count_match(const visit *v)
{
    v->world->relayed_matches++;
    for (int i = 0; i < PROTO_SEATS; i++)
        count(v, v->games[i], SOAK_MATCH);
}

static bool is_connected(const bench_game *game)
{
    return game->transport != BENCH_SIGS || game->client.state == SIGS_ONLINE;
}

/* The opponent of a link that has crashed would wait minutes for it, and gives up sooner. */
static void walk_out(visit *v, int index)
{
    bool crash = soak_roll(&v->dice, 2);
    bool noticed = !crash || v->games[index]->transport == BENCH_DIRECTPLAY;
    count_match(v);
    count(v, v->games[index], SOAK_WALK_OUT);
    if (crash)
        count(v, v->games[index], SOAK_DROP);
    close_game(v, index, !crash);
    if (!noticed)
        close_game(v, !index, true);
    v->stage = PARTING;
}

void soak_play_stamp(fake_game *game)
{
    int first = game->tick;
    while (game->tick < first + STOCK_STAMP_PERIOD && fake_game_draw(game))
        continue;
    if (!game->field || game->page != FAKE_GAME_BATTLE)
        return;
    if (first < STOCK_LEAD && game->tick >= STOCK_LEAD)
        fake_game_give(game, &(sim_order){.kind = SIM_ORDER_CHARGE});
    if (game->slot == game->field->battle.sides[SIM_ATTACKER].owner && first < game->last_tick &&
        game->tick >= game->last_tick)
        fake_game_give(game, &(sim_order){.kind = SIM_ORDER_RETREAT});
}

static void play_stamp(visit *v, int index)
{
    bench_game *game = v->games[index];
    fake_game *own = &game->fake;
    soak_play_stamp(own);
    if (own->page != FAKE_GAME_BATTLE || !is_connected(game) || !is_connected(v->games[!index]))
        return;
    if (!own->field && own->tick < own->last_tick - 2 * STOCK_LEAD && soak_roll(&v->dice, ORDER_ODDS) == 0)
        fake_game_order(own, soak_roll(&v->dice, SIM_FIELD_SIZE), soak_roll(&v->dice, SIM_FIELD_SIZE));
    if (game->transport == BENCH_SIGS && soak_roll(&v->dice, CUT_ODDS) == 0) {
        count(v, game, SOAK_DROP);
        bench_game_cut(game);
    } else if (soak_roll(&v->dice, WALK_OUT_ODDS) == 0) {
        walk_out(v, index);
    }
}

static bool has_finished(const bench_game *game)
{
    const fake_game *own = &game->fake;
    return own->page == FAKE_GAME_RATING && own->stamps[1] == own->stamps[2] && is_connected(game);
}

static void finish_battle(visit *v)
{
    const fake_game *a = &v->games[0]->fake;
    const fake_game *b = &v->games[1]->fake;
    if (a->state != b->state || !a->sums_agreed ||
        a->sums_failed + a->sums_missing + b->sums_failed + b->sums_missing)
        soak_fail(v->world, "the stock games %s ended a battle out of step", a->name);
    count_match(v);
    v->world->refereed_matches += a->field != NULL;
    for (int i = 0; i < PROTO_SEATS; i++)
        fake_game_return_to_setup(&v->games[i]->fake);
    bool rematch = !v->world->closing && v->battles < MOST_BATTLES && soak_roll(&v->dice, 2);
    for (int i = 0; rematch && i < PROTO_SEATS; i++)
        count(v, v->games[i], SOAK_REMATCH);
    v->stage = rematch ? MEETING : PARTING;
    if (!rematch)
        close_game(v, soak_roll(&v->dice, PROTO_SEATS), true);
}

static void fight(visit *v)
{
    if (has_finished(v->games[0]) && has_finished(v->games[1])) {
        finish_battle(v);
    } else if (v->world->now >= v->next_stamp) {
        v->next_stamp = soak_after_ticks(v->world, STOCK_STAMP_PERIOD);
        for (int i = 0; i < PROTO_SEATS && has_both(v); i++)
            play_stamp(v, i);
    }
}

static bool step(void *context)
{
    visit *v = context;
    bool anyone_left = false;
    for (int i = 0; i < PROTO_SEATS; i++) {
        const bench_game *game = v->games[i];
        if (game && (game->fault || (game->over && v->stage != PARTING)))
            soak_fail(v->world, "the stock game %s on %s: %s", game->fake.name,
                      bench_transport_names[game->transport], game->fault ? game->fault : "it was sent away");
        anyone_left |= game && !game->over;
    }
    if (!has_both(v))
        return anyone_left;
    if (v->stage == MEETING)
        meet(v);
    else
        fight(v);
    return true;
}

static const char *name_stage(const void *context)
{
    static const char *const names[] = {[MEETING] = "two stock games to begin a battle",
                                        [FIGHTING] = "two stock games to finish their battle",
                                        [PARTING] = "a stock game to hear that its opponent has left"};
    return names[((const visit *)context)->stage];
}

const soak_visit_kind soak_relayed_visit = {begin, step, name_stage, end};
