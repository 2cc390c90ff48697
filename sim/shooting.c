/* When archers and crossbowmen shoot, and at whom. */
#include "sim/internal.h"

enum {
    AIM_TICKS = 10,  /* A target is chosen this long before the shot. */
    RETRY_COUNT = 4, /* Where the reload count starts again when there is no target. */
    MACHINE_PENALTY = 35,
    WORST_SCORE = 160,
    RANGE_MARGIN = 2,
    FOCUS_REFORM_DELAY = 50,
    HUMANS_WORTH_A_FIRE = 3,
};

int sim_find_shot_target(sim_battle *battle, const sim_figure *shooter, int range, int in_group)
{
    int ordered = battle->groups[shooter->group].ordered_target;
    int best = 0;
    int best_score = WORST_SCORE;
    SIM_EACH_FIGURE (battle, other) {
        if (other->owner == shooter->owner || other->state == SIM_STATE_DEAD ||
            sim_distance(shooter->at, other->at) > range || (in_group && other->group != in_group))
            continue;
        int slot = sim_figure_slot(battle, other);
        int score = slot == ordered ? 0 : sim_block_distance(shooter->at, other->at);
        if (!sim_is_soldier(other->type))
            score += MACHINE_PENALTY;
        if (score < best_score) {
            best_score = score;
            best = slot;
        }
    }
    return best;
}

static SIM_RARE void take_aim(sim_battle *battle, sim_figure *figure, sim_group *group)
{
    figure->target =
        (uint8_t)sim_find_shot_target(battle, figure, sim_weapons[sim_weapon_of(figure)].range, 0);
    if (figure->target) {
        figure->facing = (uint8_t)sim_aim(figure->at, battle->figures[figure->target].at);
    } else {
        group->ordered_target = 0;
        figure->reload_count = RETRY_COUNT;
    }
}

static SIM_RARE void loose(sim_battle *battle, sim_figure *figure)
{
    figure->reload_count = 0;
    const sim_figure *target = battle->figures + figure->target;
    bool fire_arrow =
        !figure->human && figure->side == SIM_DEFENDER && battle->humans_in_woods > HUMANS_WORTH_A_FIRE;
    if (target->owner)
        sim_launch(battle, figure, target->at, fire_arrow ? SIM_FIRE_ANY_WOODS : 0);
}

void sim_free_fire(sim_battle *battle, sim_figure *figure)
{
    sim_group *group = battle->groups + figure->group;
    if (group->ordered_target && battle->figures[group->ordered_target].owner)
        figure->target = group->ordered_target;
    else
        group->ordered_target = 0;

    int reload = sim_weapons[sim_weapon_of(figure)].reload;
    if (++figure->reload_count == reload - AIM_TICKS)
        take_aim(battle, figure, group);
    else if (figure->reload_count > reload)
        loose(battle, figure);
}

void sim_shoot_at_target(sim_battle *battle, sim_figure *figure)
{
    sim_group *group = battle->groups + figure->group;
    const sim_weapon *weapon = &sim_weapons[sim_weapon_of(figure)];
    const sim_figure *target = battle->figures + figure->target;
    sim_point mark = figure->target ? target->at : battle->last_fire_point;
    if (!group->human && group->reform_timer > 0 && !figure->shot_failed)
        group->reform_timer = FOCUS_REFORM_DELAY;

    if (!target->owner && !group->fire_point) {
        figure->goal = figure->at;
        sim_step(battle, figure, SIM_STEP_FINISH);
        if (figure->arrived) {
            figure->arrived = false;
            sim_set_state(battle, figure, SIM_STATE_IDLE);
        }
    } else if (!figure->ready) {
        sim_step(battle, figure, SIM_STEP_FINISH);
    } else if (sim_distance(figure->at, mark) + RANGE_MARGIN > weapon->range) {
        figure->goal = figure->stand_fast ? figure->at : mark;
        sim_step(battle, figure, SIM_STEP_FINISH);
        figure->shot_failed = true;
    } else {
        figure->facing = (uint8_t)sim_aim(figure->at, mark);
        if (++figure->reload_count <= weapon->reload)
            return;
        figure->reload_count = 0;
        figure->shot_failed = false;
        figure->stand_fast = true;
        sim_set_group_goal(battle, group, figure->at);
        sim_launch(battle, figure, mark, group->fire_point);
    }
}
