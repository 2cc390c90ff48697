/* The figure pass: what a figure does in each state. */
#include "sim/internal.h"
#include "sim/siege/siege.h"

enum {
    SPENT_WAIT = 5, /* What `wait` is left at; only a longer wait leaves time to shoot. */
    CORPSE_TICKS = 80,
    CROWDING_PER_CHASER = 2,
};

bool sim_hears_orders(const sim_battle *battle, const sim_figure *figure)
{
    return figure->state != SIM_STATE_DEAD || !battle->rules.corpses_stay_dead;
}

static void wait_tick(sim_battle *battle, sim_figure *figure)
{
    if (sim_is_shooter(figure) && figure->wait > SPENT_WAIT)
        sim_free_fire(battle, figure);
    if (battle->tick % SIM_WAIT_UNIT_TICKS != 0 || --figure->wait > 0)
        return;
    figure->wait = SPENT_WAIT;
    figure->progress = figure->pace_count = 0;
    figure->ready = true;
    figure->arrived = false;
    figure->state = figure->resume;
}

void sim_remove_figure(sim_battle *battle, sim_figure *figure)
{
    sim_mark_footprint(battle, figure, false);
    battle->occupant[sim_cell_index(figure->at)] = 0;
    *figure = (sim_figure){0};
}

static void walk_tick(sim_battle *battle, sim_figure *figure)
{
    sim_step(battle, figure, SIM_STEP_ON);
    if (figure->arrived) {
        figure->arrived = false;
        figure->state = SIM_STATE_IDLE;
    }
}

static int choose_quarry(sim_battle *battle, const sim_figure *chaser)
{
    sim_figure *best = NULL;
    int best_score = INT32_MAX;
    SIM_EACH_FIGURE (battle, other) {
        if (other->owner == chaser->owner || other->state == SIM_STATE_DEAD || !sim_is_soldier(other->type))
            continue;
        int score = sim_distance(chaser->at, other->at) / (sim_is_shooter(other) ? 2 : 1) + other->crowding;
        if (score < best_score) {
            best_score = score;
            best = other;
        }
    }
    if (!best)
        return 0;
    best->crowding += CROWDING_PER_CHASER;
    return sim_figure_slot(battle, best);
}

static void chase_tick(sim_battle *battle, sim_figure *figure)
{
    if (!battle->figures[figure->target].owner)
        figure->target = (uint8_t)choose_quarry(battle, figure);
    const sim_figure *quarry = &battle->figures[figure->target];
    if (!sim_is_living(quarry)) {
        figure->target = 0;
        figure->state = SIM_STATE_IDLE;
        return;
    }
    figure->goal = quarry->at;
    sim_step(battle, figure, SIM_STEP_ON);
}

static void run_state(sim_battle *battle, sim_figure *figure)
{
    switch (figure->state) {
    case SIM_STATE_WAIT:
        wait_tick(battle, figure);
        break;
    case SIM_STATE_DEAD:
        if (++figure->dead_for > CORPSE_TICKS)
            sim_remove_figure(battle, figure);
        break;
    case SIM_STATE_WALK:
        walk_tick(battle, figure);
        break;
    case SIM_STATE_MELEE:
        sim_melee_tick(battle, figure);
        break;
    case SIM_STATE_IDLE:
        if (sim_is_shooter(figure))
            sim_free_fire(battle, figure);
        break;
    case SIM_STATE_CHASE:
        chase_tick(battle, figure);
        break;
    case SIM_STATE_SHOOT:
        sim_shoot_at_target(battle, figure);
        break;
    case SIM_STATE_HACK:
        sim_hack_tick(battle, figure);
        break;
    case SIM_STATE_DIG:
        sim_dig_tick(battle, figure);
        break;
    default:
        break;
    }
}

static void count_besieger(sim_battle *battle, const sim_figure *figure)
{
    battle->siege.engines += sim_is_engine(figure->type);
    battle->siege.inside +=
        figure->side == SIM_ATTACKER && sim_surface_at(battle, figure->at) == SIM_SURFACE_COURTYARD;
}

void sim_figure_pass(sim_battle *battle)
{
    battle->humans_in_woods = 0;
    battle->siege.engines = battle->siege.inside = 0;
    SIM_EACH_FIGURE (battle, figure) {
        int ground = battle->map.terrain[sim_cell_index(figure->at)];
        if (sim_is_siege(battle))
            count_besieger(battle, figure);
        if (ground == SIM_BURNING ||
            (battle->siege.has_burned && sim_surface_at(battle, figure->at) == SIM_SURFACE_BURNING))
            sim_burn(battle, figure);
        else if (ground == SIM_WOODS && figure->human)
            battle->humans_in_woods++;
        figure->age++;
        figure->moving = false;
        sim_count_down(&figure->crowding);
        sim_count_down(&figure->shot_glow);
        figure->band = (uint8_t)sim_band(battle->size_class, figure->men);
        figure->attack = sim_troops[figure->type].attack[figure->band];
        if (sim_is_soldier(figure->type) || !sim_machine_tick(battle, figure))
            run_state(battle, figure);
        figure->last_men = figure->men;
    }
}
