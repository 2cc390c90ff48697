/* Planning a way round an obstacle: two scouts that hug it, then a flood, then a trace back from the goal. */
#include <string.h>

#include "sim/internal.h"
#include "sim/siege/siege.h"

enum {
    COST_UNSEEN = 0,
    COST_START = 1,
    COST_MOST = 997,
    COST_FRIEND = 998,
    COST_BARRIER = 999,
    SCOUT_ROUNDS = 80,
    SEARCH_COOLDOWN = 64,
    GIVE_UP_COST = 20,
    GIVE_UP_COST_IN_SIEGE = 150,
    GIVE_UP_DETOUR = 5,
    FALLBACK_RADIUS = 29,
    FALLBACK_COST_MOST = 899,
};

static int cost_at(const sim_battle *battle, sim_point cell)
{
    return sim_on_field(cell) ? battle->cost[sim_cell_index(cell)] : COST_BARRIER;
}

static void set_cost(sim_battle *battle, sim_point cell, int cost)
{
    battle->cost[sim_cell_index(cell)] = (uint16_t)cost;
}

static int known_height(const sim_battle *battle, sim_point cell)
{
    return sim_cell_get(battle, cell, SIM_CELL_STALE_HEIGHT) ? SIM_WALL_HEIGHT : sim_height_at(battle, cell);
}

static bool linked(const sim_battle *battle, sim_point a, sim_point b)
{
    return !sim_is_siege(battle) || abs(known_height(battle, a) - known_height(battle, b)) <= 1;
}

bool sim_within_a_step(const sim_battle *battle, const sim_figure *figure, sim_point cell)
{
    return sim_distance(figure->at, cell) <= 1 &&
           (!battle->rules.walkers_find_steps || linked(battle, figure->at, cell));
}

static void mark_barriers(sim_battle *battle)
{
    uint16_t by_terrain[SIM_TERRAIN_COUNT];
    for (int kind = 0; kind < SIM_TERRAIN_COUNT; kind++)
        by_terrain[kind] = sim_is_barrier(kind) ? COST_BARRIER : COST_UNSEEN;
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        battle->cost[i] = by_terrain[battle->map.terrain[i]];
    for (int i = 0; battle->siege.has_burned && i < SIM_CELL_COUNT; i++)
        if (battle->siege.cells[i] & SIM_CELL_STALE_BARRIER)
            battle->cost[i] = COST_BARRIER;
}

static void reset_grid(sim_battle *battle, const sim_figure *searcher)
{
    /* A digger heads for the moat, so no ground may count as a barrier. */
    if (searcher->state == SIM_STATE_DIG)
        memset(battle->cost, 0, sizeof battle->cost);
    else
        mark_barriers(battle);
    for (int i = 0; i < SIM_FIELD_SIZE; i++) {
        set_cost(battle, sim_at(i, 0), COST_BARRIER);
        set_cost(battle, sim_at(i, SIM_FIELD_SIZE - 1), COST_BARRIER);
        set_cost(battle, sim_at(0, i), COST_BARRIER);
        set_cost(battle, sim_at(SIM_FIELD_SIZE - 1, i), COST_BARRIER);
    }
    SIM_EACH_FIGURE (battle, other) {
        if (sim_is_engine(other->type)) {
            SIM_EACH_IN_SQUARE (other->at, 1, cell)
                set_cost(battle, cell, sim_max(cost_at(battle, cell), COST_FRIEND));
        } else if (other->owner == searcher->owner && (other->group != searcher->group || !other->moving)) {
            set_cost(battle, other->at, COST_FRIEND);
        }
    }
    if (cost_at(battle, searcher->goal) == COST_FRIEND)
        set_cost(battle, searcher->goal, COST_UNSEEN);
}

/* Moves a scout one cell, turning by `sense` until the way is open. False if it is boxed in. */
static bool move_scout(sim_battle *battle, sim_point *scout, sim_point goal, int sense)
{
    int heading = sim_heading(*scout, goal);
    for (int turns = 0; turns < SIM_DIRECTION_COUNT; turns++) {
        sim_point next = sim_neighbour(*scout, sim_turn(heading, turns * sense));
        /* Scouts know no tolls, so they would take any gate for a short cut. */
        bool shunned = battle->rules.walkers_find_steps && sim_terrain_at(battle, next) == SIM_GATE;
        if (cost_at(battle, next) == COST_UNSEEN && linked(battle, *scout, next) && !shunned) {
            set_cost(battle, next, cost_at(battle, *scout) + 1);
            *scout = next;
            return true;
        }
    }
    return false;
}

static void send_scouts(sim_battle *battle, const sim_figure *figure)
{
    sim_point clockwise = figure->at;
    sim_point anticlockwise = figure->at;
    bool clockwise_out = true;
    bool anticlockwise_out = true;
    set_cost(battle, figure->at, COST_START);
    for (int round = 0; round < SCOUT_ROUNDS && cost_at(battle, figure->goal) == COST_UNSEEN; round++) {
        clockwise_out = clockwise_out && move_scout(battle, &clockwise, figure->goal, 1);
        anticlockwise_out = anticlockwise_out && move_scout(battle, &anticlockwise, figure->goal, -1);
    }
}

static int toll_at(const sim_battle *battle, sim_point cell)
{
    static const uint8_t tolls[] = {
        [SIM_TOLL_SLIGHT] = 4, [SIM_TOLL_NEAR_GATE] = 8, [SIM_TOLL_AT_GATE] = 12, [SIM_TOLL_GATE] = 100};
    return sim_is_siege(battle) ? tolls[sim_cell_get(battle, cell, SIM_CELL_TOLL)] : 0;
}

/* A cell with a toll goes to the back of the queue that many times before it spreads. */
static void flood(sim_battle *battle, const sim_figure *figure)
{
    enum { RING = 8192 }; /* A power of two with room for every cell: none is in the queue twice. */
    typedef struct {
        uint8_t x, y, delay;
    } entry;
    entry queue[RING];
    unsigned tail = 0;
    reset_grid(battle, figure);
    set_cost(battle, figure->at, COST_START);
    queue[tail++] =
        (entry){(uint8_t)figure->at.x, (uint8_t)figure->at.y, (uint8_t)toll_at(battle, figure->at)};
    for (unsigned head = 0; head < tail && cost_at(battle, figure->goal) == COST_UNSEEN; head++) {
        entry first = queue[head % RING];
        if (first.delay-- > 0) {
            queue[tail++ % RING] = first;
            continue;
        }
        sim_point cell = sim_at(first.x, first.y);
        int next_cost = cost_at(battle, cell) + 1;
        for (int direction = 0; direction < SIM_DIRECTION_COUNT; direction++) {
            sim_point next = sim_neighbour(cell, direction);
            if (cost_at(battle, next) == COST_UNSEEN && linked(battle, cell, next)) {
                int toll = toll_at(battle, next);
                set_cost(battle, next, sim_min(next_cost + toll, UINT16_MAX));
                queue[tail++ % RING] = (entry){(uint8_t)next.x, (uint8_t)next.y, (uint8_t)toll};
            }
        }
    }
}

static void search(sim_battle *battle, const sim_figure *figure)
{
    reset_grid(battle, figure);
    if (cost_at(battle, figure->goal) == COST_BARRIER)
        return;
    send_scouts(battle, figure);
    if (cost_at(battle, figure->goal) == COST_UNSEEN && figure->state != SIM_STATE_DIG)
        flood(battle, figure);
}

static int downhill(const sim_battle *battle, sim_point cell, sim_point home)
{
    int homewards = sim_heading(cell, home);
    int best = SIM_NO_DIRECTION;
    int best_cost = cost_at(battle, cell);
    for (int direction = 0; direction < SIM_DIRECTION_COUNT; direction++) {
        sim_point next = sim_neighbour(cell, direction);
        int cost = cost_at(battle, next);
        if (cost != COST_UNSEEN && (cost < best_cost || (cost == best_cost && direction == homewards)) &&
            linked(battle, cell, next)) {
            best = direction;
            best_cost = cost;
        }
    }
    return best;
}

typedef enum { TRACE_USABLE, TRACE_UNUSABLE, TRACE_UNREACHABLE } trace_result;

/* Stores the path only if it is usable. */
static trace_result trace(const sim_battle *battle, sim_figure *figure, sim_point from)
{
    if (sim_within_a_step(battle, figure, from))
        return TRACE_UNUSABLE;
    if (cost_at(battle, from) < COST_START || cost_at(battle, from) > COST_MOST)
        return TRACE_UNREACHABLE;

    sim_point cells[SIM_PATH_CAPACITY];
    int count = 0;
    for (sim_point cell = from; cost_at(battle, cell) != COST_START;) {
        cells[count++] = cell;
        int direction = downhill(battle, cell, figure->at);
        if (direction == SIM_NO_DIRECTION || count == SIM_PATH_CAPACITY)
            return TRACE_UNUSABLE;
        cell = sim_neighbour(cell, direction);
    }
    for (int i = 0; i < count; i++) {
        figure->path[i][0] = (uint8_t)cells[i].x;
        figure->path[i][1] = (uint8_t)cells[i].y;
    }
    figure->path_left = (uint8_t)count;
    return TRACE_USABLE;
}

/* Traces from the cheapest cell of the smallest square round the goal that the search reached. */
static trace_result trace_near_goal(const sim_battle *battle, sim_figure *figure)
{
    sim_point best = figure->goal;
    int best_cost = FALLBACK_COST_MOST + 1;
    for (sim_scan scan = sim_scan_start(figure->goal, FALLBACK_RADIUS); sim_scan_next(&scan);) {
        if (sim_same_point(scan.at, figure->at))
            return TRACE_UNUSABLE;
        int cost = cost_at(battle, scan.at);
        if (cost != COST_UNSEEN && cost < best_cost) {
            best = scan.at;
            best_cost = cost;
            scan.max_radius = scan.radius;
        }
    }
    return best_cost <= FALLBACK_COST_MOST ? trace(battle, figure, best) : TRACE_UNUSABLE;
}

static bool gives_up(const sim_battle *battle, const sim_figure *figure, int distance)
{
    int cost = cost_at(battle, figure->goal);
    if (!figure->human || (sim_is_siege(battle) && figure->side == SIM_DEFENDER))
        return false;
    return cost > (sim_is_siege(battle) ? GIVE_UP_COST_IN_SIEGE : GIVE_UP_COST) && cost <= COST_MOST &&
           cost > GIVE_UP_DETOUR * distance;
}

void sim_plan_path(sim_battle *battle, sim_figure *figure)
{
    int distance = sim_distance(figure->at, figure->goal);
    /* Next to its goal a figure searches nothing, and so judges by whatever the last search left. */
    if (!sim_within_a_step(battle, figure, figure->goal))
        search(battle, figure);
    figure->searches++;
    figure->search_cooldown = SEARCH_COOLDOWN;

    if (gives_up(battle, figure, distance)) {
        figure->goal = figure->at;
        return;
    }
    trace_result result = trace(battle, figure, figure->goal);
    if (result == TRACE_UNREACHABLE) {
        figure->failures++;
        result = trace_near_goal(battle, figure);
    }
    if (result == TRACE_USABLE)
        figure->on_path = true;
    else
        sim_begin_long_wait(figure);
}
