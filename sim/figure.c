/* The figure pass: what a figure does in each state. */
#include "sim/internal.h"
#include "sim/melee.h"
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
    sim_set_state(battle, figure, figure->resume);
}

void sim_occupy(sim_battle *battle, sim_figure *figure, sim_point cell)
{
    int slot = sim_figure_slot(battle, figure);
    uint8_t *presence = &battle->presence[sim_cell_index(cell)];
    figure->at = cell;
    battle->missile_under[slot] = *presence;
    *presence = (uint8_t)(SIM_OCCUPIED + slot);
    battle->shortcuts.settled[slot] = battle->shortcuts.centre_holds[figure->group] = false;
}

void sim_vacate(sim_battle *battle, const sim_figure *figure)
{
    battle->presence[sim_cell_index(figure->at)] = battle->missile_under[sim_figure_slot(battle, figure)];
}

void sim_remove_figure(sim_battle *battle, sim_figure *figure)
{
    sim_mark_footprint(battle, figure, false);
    sim_vacate(battle, figure);
    sim_path_erase(battle, sim_figure_slot(battle, figure));
    battle->shortcuts.roll_holds = battle->shortcuts.centre_holds[figure->group] = false;
    *figure = (sim_figure){0};
}

static void walk_tick(sim_battle *battle, sim_figure *figure)
{
    sim_step(battle, figure, SIM_STEP_ON);
    if (figure->arrived) {
        figure->arrived = false;
        sim_set_state(battle, figure, SIM_STATE_IDLE);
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
    sim_unsettle(battle, best);
    return sim_figure_slot(battle, best);
}

static void chase_tick(sim_battle *battle, sim_figure *figure)
{
    if (!battle->figures[figure->target].owner)
        figure->target = (uint8_t)choose_quarry(battle, figure);
    const sim_figure *quarry = battle->figures + figure->target;
    if (!sim_is_living(quarry)) {
        figure->target = 0;
        sim_set_state(battle, figure, SIM_STATE_IDLE);
        return;
    }
    figure->goal = quarry->at;
    sim_step(battle, figure, SIM_STEP_ON);
}

/* Any but a melee. */
static inline void run_state(sim_battle *battle, sim_figure *figure)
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

/* Counts the figure in, or burns it, as its ground requires. False if the ground is nothing to it. */
static bool heed_ground(sim_battle *battle, sim_figure *figure)
{
    int index = sim_cell_index(figure->at);
    int ground = sim_part_get(battle, SIM_CELL_TERRAIN, index);
    int surface = sim_is_siege(battle) || battle->siege.has_burned
                      ? sim_part_get(battle, SIM_CELL_SURFACE, index)
                      : SIM_SURFACE_NONE;
    bool inside = surface == SIM_SURFACE_COURTYARD && figure->side == SIM_ATTACKER;
    battle->siege.inside += inside;
    if (ground == SIM_BURNING || surface == SIM_SURFACE_BURNING)
        sim_burn(battle, figure);
    else if (ground == SIM_WOODS && figure->human)
        battle->humans_in_woods++;
    else
        return inside;
    return true;
}

/* What every figure does before it acts. For most it changes nothing from one tick to the next: such a figure
 * is settled, and leaves it out until it moves, loses men or has a timer set, or its ground changes. Returns
 * whether it has no more of this to do. */
static bool do_chores(sim_battle *battle, sim_figure *figure)
{
    bool ground_matters = heed_ground(battle, figure);
    battle->siege.engines += sim_is_siege(battle) && sim_is_engine(figure->type);
    sim_count_down(&figure->crowding);
    sim_count_down(&figure->shot_glow);
    figure->band = (uint8_t)sim_band(battle->size_class, figure->men);
    figure->attack = sim_troops[figure->type].attack[figure->band];
    return !ground_matters && !figure->crowding && !figure->shot_glow && sim_is_soldier(figure->type);
}

void sim_figure_pass(sim_battle *battle)
{
    battle->humans_in_woods = 0;
    battle->siege.engines = battle->siege.inside = 0;
    /* The roll call has just listed the figures, and none can be removed but in its own turn. */
    for (const uint8_t *listed = battle->shortcuts.roll; *listed; listed++) {
        unsigned slot = *listed;
        sim_figure *figure = battle->figures + slot;
        figure->age++;
        figure->moving = false;
        bool has_acted = false;
        if (!battle->shortcuts.settled[slot]) {
            battle->shortcuts.settled[slot] = do_chores(battle, figure);
            has_acted = !sim_is_soldier(figure->type) && sim_machine_tick(battle, figure);
        }
        if (!has_acted && figure->state == SIM_STATE_MELEE)
            sim_melee_tick(battle, figure, slot);
        else if (!has_acted)
            run_state(battle, figure);
        figure->last_men = figure->men;
    }
}
