/* A visit of one stock game, which waits alone until the server's commander takes it on. */
#include <stdlib.h>

#include "tests/bench/soak.h"

typedef enum { QUEUEING, WAITING, FIGHTING } stage;

typedef struct {
    soak_world *world;
    soak_dice dice;
    stage stage;
    uint64_t next_stamp;
    bench_game *game;
    fake_game_field field;
} visit;

static void *begin(soak_world *world, uint32_t number, soak_dice dice)
{
    (void)number;
    visit *v = calloc(1, sizeof *v);
    if (!v)
        return NULL;
    v->world = world;
    v->dice = dice;
    fake_game_field_init(&v->field, &world->game_catalog);
    return v;
}

static void arrive(visit *v)
{
    static const bench_game_events no_events = {0};
    soak_world *world = v->world;
    bench_transport transport = soak_roll(&v->dice, 2) ? BENCH_SIGS : BENCH_DIRECTPLAY;
    v->game = bench_game_open(world->games, transport, world->server, "", &no_events, v);
    if (!v->game) {
        soak_fail(world, "out of memory");
        return;
    }
    v->game->fake.field = &v->field;
    world->counts[transport][SOAK_JOIN]++;
    world->one_waits_alone = true;
    v->stage = WAITING;
}

static void await_challenge(visit *v)
{
    fake_game *own = &v->game->fake;
    if (own->page != FAKE_GAME_SETUP)
        bench_game_click_on(v->game);
    else if (own->opponent_present && !own->pressed_go)
        fake_game_press_go(own);
    if (own->page != FAKE_GAME_BATTLE)
        return;
    own->last_tick = SOAK_SHORTEST_BATTLE + soak_roll(&v->dice, SOAK_LONGEST_BATTLE - SOAK_SHORTEST_BATTLE);
    v->world->one_waits_alone = false;
    v->stage = FIGHTING;
}

/* False once it is over. */
static bool fight(visit *v)
{
    fake_game *own = &v->game->fake;
    if (v->world->now >= v->next_stamp) {
        v->next_stamp = soak_after_ticks(v->world, STOCK_STAMP_PERIOD);
        soak_play_stamp(own);
    }
    if (own->page == FAKE_GAME_RATING)
        fake_game_return_to_setup(own);
    /* The server comes back to the setup page once it has a result. */
    if (own->page != FAKE_GAME_SETUP || !own->opponent_present)
        return true;
    if (!own->sums_agreed || own->sums_failed + own->late_orders)
        soak_fail(v->world, "a stock game ended a mixed battle out of step");
    v->world->mixed_matches++;
    v->world->counts[v->game->transport][SOAK_MATCH]++;
    return false;
}

static bool step(void *context)
{
    visit *v = context;
    if (!v->game) {
        if (!v->world->one_waits_alone)
            arrive(v);
        return true;
    }
    if (v->game->fault || v->game->over)
        soak_fail(v->world, "a stock game in a mixed room: %s",
                  v->game->fault ? v->game->fault : "it was sent away");
    if (v->stage == FIGHTING)
        return fight(v);
    await_challenge(v);
    return true;
}

static const char *name_stage(const void *context)
{
    static const char *const names[] = {[QUEUEING] = "another stock game to be challenged",
                                        [WAITING] = "the commander to challenge a stock game",
                                        [FIGHTING] = "the result of a mixed battle"};
    return names[((const visit *)context)->stage];
}

static void end(void *context)
{
    bench_game_close(((visit *)context)->game, true);
    free(context);
}

const soak_visit_kind soak_mixed_visit = {begin, step, name_stage, end};
