/* One step of a figure. It takes its new cell at once, and then spends the step's time arriving. */
#include "sim/internal.h"
#include "sim/siege/siege.h"

enum { PROGRESS_PER_STAGE = 2, FULL_PROGRESS = 16, LONG_WAIT = 100, MOST_FAILURES = 4 };

void sim_begin_wait(sim_figure *figure, int resume, int length)
{
    figure->resume = (uint8_t)resume;
    figure->state = SIM_STATE_WAIT;
    figure->wait = (int8_t)length;
}

void sim_begin_long_wait(sim_figure *figure)
{
    sim_begin_wait(figure, figure->state, LONG_WAIT);
}

/* True on the tick in which the step ends. */
static bool keep_arriving(sim_figure *figure)
{
    figure->moving = true;
    if (++figure->pace_count <= sim_troops[figure->type].pace)
        return false;
    figure->pace_count = 0;
    figure->progress += PROGRESS_PER_STAGE;
    figure->ready = figure->progress > FULL_PROGRESS;
    return figure->ready;
}

static int direction_of_enemy(sim_battle *battle, const sim_figure *figure)
{
    if (figure->ignore_enemy || !sim_inside_edge(figure->at) || !sim_is_soldier(figure->type))
        return SIM_NO_DIRECTION;
    for (int direction = 0; direction < SIM_DIRECTION_COUNT; direction++) {
        const sim_figure *other = sim_figure_at(battle, sim_neighbour(figure->at, direction));
        if (sim_is_enemy(other, figure->owner) &&
            (sim_is_living(other) || !battle->rules.corpses_only_block) &&
            sim_height_at(battle, other->at) == sim_height_at(battle, figure->at))
            return direction;
    }
    return SIM_NO_DIRECTION;
}

static int choose_direction(sim_battle *battle, sim_figure *figure)
{
    int to_enemy = direction_of_enemy(battle, figure);
    figure->ignore_enemy = false;
    if (to_enemy != SIM_NO_DIRECTION)
        return to_enemy;
    if (!figure->on_path)
        return sim_heading(figure->at, figure->goal);
    if (figure->path_left == 0)
        return SIM_NO_DIRECTION;
    const uint8_t *next = figure->path[--figure->path_left];
    return sim_heading(figure->at, sim_at(next[0], next[1]));
}

void sim_move(sim_battle *battle, sim_figure *figure, int direction)
{
    figure->failures = figure->search_cooldown = 0;
    figure->ready = false;
    figure->moving = true;
    figure->facing = (uint8_t)direction;
    figure->progress = 1;
    battle->occupant[sim_cell_index(figure->at)] = 0;
    figure->at = sim_neighbour(figure->at, direction);
    battle->occupant[sim_cell_index(figure->at)] = (uint8_t)sim_figure_slot(battle, figure);
}

/* Men and wounds stay on their cells, so on the screen nobody has moved: the two have traded errands. */
static void swap_places(sim_battle *battle, sim_figure *a, sim_figure *b)
{
    sim_point at = a->at;
    int16_t hits = a->hits;
    int16_t men = a->men;
    a->at = b->at;
    a->hits = b->hits;
    a->men = b->men;
    b->at = at;
    b->hits = hits;
    b->men = men;
    a->failures = b->failures = 0;
    battle->occupant[sim_cell_index(a->at)] = (uint8_t)sim_figure_slot(battle, a);
    battle->occupant[sim_cell_index(b->at)] = (uint8_t)sim_figure_slot(battle, b);
}

/* Waits for a member of the same group, or swaps with it. False if it is simply in the way. */
static bool pass_comrade(sim_battle *battle, sim_figure *figure, sim_figure *other)
{
    bool bows_on_a_wall = sim_is_siege(battle) && other->side == SIM_DEFENDER && sim_is_shooter(other);
    if ((!other->human && !bows_on_a_wall) || (other->state == SIM_STATE_DIG && battle->rules.diggers_stay))
        return false;
    bool cannot_swap = other->type != figure->type || !sim_is_soldier(other->type) ||
                       other->state == SIM_STATE_WALK || other->state == SIM_STATE_CHASE;
    if (!cannot_swap && other->state == SIM_STATE_MELEE)
        return false;

    int short_wait = 1 + sim_figure_slot(battle, other) % 2;
    if (cannot_swap || sim_same_point(other->goal, figure->goal)) {
        sim_begin_wait(figure, figure->state, short_wait);
    } else {
        swap_places(battle, figure, other);
        sim_begin_wait(other, SIM_STATE_WALK, short_wait);
        other->arrived = false;
    }
    return true;
}

typedef enum { WAY_FREE, WAY_BLOCKED, WAY_OCCUPIED, WAY_GATE } way;

/* Trying a cell is enough for a besieger to set a building alight, or to take the flag. */
static way try_cell(sim_battle *battle, const sim_figure *figure, sim_point cell)
{
    bool besieger = figure->side == SIM_ATTACKER && sim_is_soldier(figure->type);
    if (besieger && sim_surface_at(battle, cell) == SIM_SURFACE_TIMBER) {
        sim_light_timber(battle, cell);
        return WAY_BLOCKED;
    }
    if (abs(sim_height_at(battle, cell) - sim_height_at(battle, figure->at)) > 1)
        return WAY_BLOCKED;
    if (sim_figure_at(battle, cell)->owner)
        return WAY_OCCUPIED;
    if (sim_cell_get(battle, cell, SIM_CELL_FOOTPRINT))
        return WAY_BLOCKED;
    int terrain = sim_terrain_at(battle, cell);
    if (terrain == SIM_GATE)
        return besieger ? WAY_GATE : figure->side == SIM_DEFENDER ? WAY_FREE : WAY_BLOCKED;
    if (terrain == SIM_FLAG && besieger)
        battle->siege.flag_taken = true;
    return sim_terrain_kinds[terrain].walkable ? WAY_FREE : WAY_BLOCKED;
}

static bool side_step(sim_battle *battle, sim_figure *figure)
{
    int heading = sim_heading(figure->at, figure->goal);
    for (int i = 0; i < SIM_DIRECTION_COUNT; i++) {
        int direction = heading == SIM_NO_DIRECTION ? sim_turn(SIM_NORTH, -sim_nearest_turn(i))
                                                    : sim_turn(heading, sim_nearest_turn(i));
        if (try_cell(battle, figure, sim_neighbour(figure->at, direction)) == WAY_FREE) {
            sim_move(battle, figure, direction);
            return true;
        }
    }
    return false;
}

static void meet_obstacle(sim_battle *battle, sim_figure *figure)
{
    if (sim_within_a_step(battle, figure, figure->goal) && side_step(battle, figure))
        return;
    if (figure->failures >= MOST_FAILURES)
        sim_begin_long_wait(figure);
    else if (figure->search_cooldown > 0)
        figure->search_cooldown--;
    else
        sim_plan_path(battle, figure);
}

static void meet_figure(sim_battle *battle, sim_figure *figure, int direction)
{
    sim_figure *other = sim_figure_at(battle, sim_neighbour(figure->at, direction));
    if (sim_is_living(other) && other->owner != figure->owner && sim_is_soldier(figure->type))
        sim_begin_melee(battle, figure, other, direction);
    else if (!sim_is_living(other) || other->group != figure->group || !pass_comrade(battle, figure, other))
        meet_obstacle(battle, figure);
}

static void begin_step(sim_battle *battle, sim_figure *figure)
{
    figure->goal_distance = (uint8_t)sim_distance(figure->at, figure->goal);
    int direction = choose_direction(battle, figure);
    if (direction == SIM_NO_DIRECTION) {
        figure->arrived |= !figure->on_path;
        figure->on_path = false;
        return;
    }
    sim_point cell = sim_neighbour(figure->at, direction);
    way ahead = try_cell(battle, figure, cell);
    if (ahead == WAY_FREE) {
        sim_move(battle, figure, direction);
        return;
    }
    figure->on_path = false;
    if (ahead == WAY_OCCUPIED)
        meet_figure(battle, figure, direction);
    else if (ahead == WAY_GATE)
        sim_begin_hacking(figure, direction);
    else if (figure->state == SIM_STATE_DIG && sim_surface_at(battle, cell) == SIM_SURFACE_MOAT)
        sim_begin_digging(figure, direction);
    else
        meet_obstacle(battle, figure);
}

void sim_step(sim_battle *battle, sim_figure *figure, sim_step_mode mode)
{
    bool was_ready = figure->ready;
    if (!was_ready && !keep_arriving(figure))
        return;
    figure->progress = figure->pace_count = 0;
    if (was_ready || mode == SIM_STEP_ON)
        (sim_is_engine(figure->type) ? sim_begin_engine_step : begin_step)(battle, figure);
}
