/* Catapults, siege towers and rams: how they move, and the work of the first two. */
#include "sim/ai/ai.h"
#include "sim/internal.h"
#include "sim/siege/siege.h"

enum {
    NEAR_ENOUGH = 2,
    WIDEST_DETOUR = 3, /* In eighths of a turn. */
    STUCK_TICKS = 100,
    CATAPULT_CYCLE = 180,
    DEBRIS_TICKS = 120,
};

void sim_mark_footprint(sim_battle *battle, const sim_figure *figure, bool covered)
{
    if (!sim_is_engine(figure->type))
        return;
    /* No engine ever stands on the edge of the field. */
    uint8_t *plane = battle->cells + sim_part_offset(SIM_CELL_FOOTPRINT);
    for (int dy = -1; dy <= 1; dy++)
        sim_bits_fill(plane, sim_cell_index(sim_at(figure->at.x - 1, figure->at.y + dy)), 3, covered);
}

/* Takes a step, or sets a ram to work on what is in its way. False if neither can be done. */
static bool push(sim_battle *battle, sim_figure *engine, int direction)
{
    sim_point centre = sim_neighbour(engine->at, direction);
    /* Only deployment can leave a soldier under an engine. */
    bool occupied = sim_figure_at(battle, centre)->owner;
    if (!sim_inside_edge(centre))
        return false;
    SIM_EACH_IN_SQUARE (centre, 1, cell) {
        if (sim_distance(cell, engine->at) <= 1)
            continue;
        int terrain = sim_terrain_at(battle, cell);
        bool entrance = terrain == SIM_GATE || sim_is_drawbridge(terrain);
        if (abs(sim_height_at(battle, cell) - sim_height_at(battle, engine->at)) > 1 ||
            sim_cell_get(battle, cell, SIM_CELL_FOOTPRINT) ||
            (entrance ? engine->type != SIM_RAM : sim_is_barrier(terrain)))
            return false;
        if (entrance) {
            sim_set_state(battle, engine, SIM_STATE_BATTER);
            engine->facing = (uint8_t)direction;
            return true;
        }
        occupied |= sim_figure_at(battle, cell)->owner != 0;
    }
    /* Deployment can also leave an obstacle under it, which its centre must not enter. */
    if (occupied || sim_is_barrier(sim_terrain_at(battle, centre)))
        return false;
    sim_mark_footprint(battle, engine, false);
    sim_move(battle, engine, direction);
    sim_mark_footprint(battle, engine, true);
    return true;
}

static bool dock(sim_battle *battle, sim_figure *tower)
{
    for (int turn = 0; turn < SIM_DIRECTION_COUNT; turn += 2) {
        int direction = sim_turn(tower->heading, turn);
        sim_point front = sim_neighbour(tower->at, direction);
        if (sim_height_at(battle, sim_neighbour(front, direction)) == SIM_WALL_HEIGHT &&
            sim_height_at(battle, front) != 1) {
            sim_build_ramp(battle, tower->at, direction);
            sim_remove_figure(battle, tower);
            return true;
        }
    }
    return false;
}

static bool detour(sim_battle *battle, sim_figure *engine, int wanted)
{
    for (int turn = 1; turn <= WIDEST_DETOUR; turn++) {
        for (int sense = 1; sense >= -1; sense -= 2) {
            if (engine->detour != -sense && push(battle, engine, sim_turn(wanted, turn * sense))) {
                engine->detour = (int8_t)sense;
                return true;
            }
        }
    }
    engine->detour = 0;
    return false;
}

void sim_begin_engine_step(sim_battle *battle, sim_figure *engine)
{
    int wanted = sim_heading(engine->at, engine->goal);
    if (wanted != SIM_NO_DIRECTION && push(battle, engine, wanted)) {
        engine->detour = 0;
        return;
    }
    if (wanted != SIM_NO_DIRECTION && engine->type == SIM_SIEGE_TOWER && dock(battle, engine))
        return;
    if (sim_distance(engine->at, engine->goal) <= NEAR_ENOUGH)
        engine->arrived = true;
    else if (!detour(battle, engine, wanted))
        sim_begin_wait(battle, engine, engine->state, STUCK_TICKS / SIM_WAIT_UNIT_TICKS);
}

/* On a diagonal it keeps an east or west heading that still fits, and otherwise takes north or south. */
static void follow_facing(sim_figure *tower)
{
    sim_point step = sim_neighbour(sim_at(0, 0), tower->facing);
    int sideways = step.x > 0 ? SIM_EAST : SIM_WEST;
    bool goes_sideways = step.x != 0 && (step.y == 0 || tower->heading == sideways);
    tower->heading = (uint8_t)(goes_sideways ? sideways : step.y < 0 ? SIM_NORTH : SIM_SOUTH);
}

static void move_tick(sim_battle *battle, sim_figure *machine)
{
    machine->work = sim_at(0, 0);
    if (machine->type == SIM_SIEGE_TOWER)
        follow_facing(machine);
    sim_step(battle, machine, SIM_STEP_ON);
    if (machine->arrived) {
        machine->arrived = false;
        sim_set_state(battle, machine, SIM_STATE_ENGINE_IDLE);
    }
}

static void bombard_tick(sim_battle *battle, sim_figure *catapult)
{
    const sim_weapon *weapon = &sim_weapons[SIM_STONE];
    sim_group *group = &battle->groups[catapult->group];
    if (!sim_point_is_set(catapult->work))
        catapult->work = group->aim;
    if (!catapult->ready || sim_distance(catapult->at, catapult->work) > weapon->range) {
        catapult->goal = catapult->work;
        sim_step(battle, catapult, SIM_STEP_FINISH);
    } else if (!catapult->human && catapult->shot_failed) {
        catapult->shot_failed = false;
        sim_ai_recall_catapults(battle, group);
    } else {
        catapult->facing = (uint8_t)sim_aim(catapult->at, catapult->work);
        if (++catapult->reload_count == weapon->reload)
            sim_launch(battle, catapult, catapult->work, 0);
        catapult->reload_count %= CATAPULT_CYCLE;
    }
}

bool sim_machine_tick(sim_battle *battle, sim_figure *machine)
{
    /* Footprints can overlap after deployment, so another engine may have cleared a part of this one's. */
    sim_mark_footprint(battle, machine, true);
    switch (machine->state) {
    case SIM_STATE_WAIT:
    case SIM_STATE_DEAD:
        return false;
    case SIM_STATE_MELEE:
        if (machine->type != SIM_OIL)
            return false;
        sim_pour(battle, machine, battle->figures[machine->opponent].at);
        break;
    case SIM_STATE_ENGINE_MOVE:
        move_tick(battle, machine);
        break;
    case SIM_STATE_BOMBARD:
        bombard_tick(battle, machine);
        break;
    case SIM_STATE_BATTER:
        sim_batter_tick(battle, machine);
        break;
    default: /* Idle, or left chasing by a melee, which no machine can do. */
        sim_set_state(battle, machine, SIM_STATE_ENGINE_IDLE);
        machine->work = sim_at(0, 0);
    }
    return true;
}

void sim_fly_stone(sim_battle *battle, sim_missile *stone)
{
    bool *missed = &battle->figures[stone->shooter].shot_failed;
    if (!stone->expiry && ++stone->age > sim_flight_life(SIM_STONE)) {
        *missed = true;
        *stone = (sim_missile){0};
        return;
    }
    for (int i = 0; i < SIM_SUB_STEPS && !stone->expiry && sim_missile_advance(stone); i++) {
        int height = sim_height_at(battle, stone->cell);
        sim_strike_timber(battle, stone);
        if (sim_surface_at(battle, stone->cell) != SIM_SURFACE_WALL || height == 0 ||
            sim_cell_get(battle, stone->cell, SIM_CELL_LANDING))
            continue;
        stone->expiry = DEBRIS_TICKS;
        *missed = height == SIM_MAX_HEIGHT;
        if (!*missed)
            sim_wear_wall(battle, stone->cell);
    }
}
