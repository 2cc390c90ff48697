#include "sim/ai/actions.h"

#include "sim/internal.h"

enum { NEAR_HALF_GAP = 3, LEAST_ADVANCE = 2, SHIFT_CELLS = 2, WIDE_GAP = 5 };

const sim_group *sim_ai_nearest(const sim_battle *battle, const sim_group *group, int range, int members)
{
    const sim_group *nearest = NULL;
    for (int slot = 1; slot <= SIM_MAX_GROUPS; slot++) {
        const sim_group *other = &battle->groups[slot];
        int distance = sim_distance(group->centre, other->centre);
        if (other->owner && other->owner != group->owner && other->members >= members && distance <= range) {
            nearest = other;
            range = distance - 1;
        }
    }
    return nearest;
}

const sim_group *sim_ai_last_shooter(const sim_battle *battle, const sim_group *group)
{
    const sim_group *shooter = &battle->groups[group->last_shooter];
    return shooter->owner ? shooter : NULL;
}

const sim_group *sim_ai_shooting_at(const sim_battle *battle, const sim_group *group)
{
    return group->hit_memory ? sim_ai_last_shooter(battle, group) : NULL;
}

void sim_ai_advance_to(sim_battle *battle, sim_group *group, sim_point goal)
{
    group->withdrawing = false;
    sim_group_move(battle, group, goal);
}

void sim_ai_approach(sim_battle *battle, sim_group *group, const sim_group *enemy)
{
    int dx = (enemy->centre.x - group->centre.x) / 2;
    int dy = (enemy->centre.y - group->centre.y) / 2;
    if (abs(dx) <= NEAR_HALF_GAP && abs(dy) <= NEAR_HALF_GAP)
        return;
    sim_ai_advance_to(battle, group,
                      sim_at(group->centre.x + (abs(dx) > LEAST_ADVANCE ? dx : 0),
                             group->centre.y + (abs(dy) > LEAST_ADVANCE ? dy : 0)));
}

static int shifted(int goal, int gap, bool longer_axis, int sense)
{
    if (longer_axis || abs(gap) > WIDE_GAP)
        goal += sense * (gap > 0 ? SHIFT_CELLS : -SHIFT_CELLS);
    return sim_clamp(goal, 0, SIM_FIELD_SIZE - 1);
}

/* Moves the goal away from `point` if `sense` is 1, and towards it if -1. */
static void shift_goal(sim_battle *battle, sim_group *group, sim_point point, int sense)
{
    int dx = group->centre.x - point.x;
    int dy = group->centre.y - point.y;
    bool x_longer = abs(dx) > abs(dy);
    sim_group_move(
        battle, group,
        sim_at(shifted(group->goal.x, dx, x_longer, sense), shifted(group->goal.y, dy, !x_longer, sense)));
}

void sim_ai_back_off(sim_battle *battle, sim_group *group, const sim_group *enemy)
{
    group->withdrawing = true;
    group->back_offs++;
    shift_goal(battle, group, enemy->centre, 1);
}

void sim_ai_answer_call(sim_battle *battle, sim_group *group)
{
    sim_ai_side *ai = &battle->sides[group->side].ai;
    ai->call_pending = false;
    shift_goal(battle, group, ai->call, -1);
}

void sim_ai_focus(sim_battle *battle, sim_group *group, const sim_group *enemy)
{
    SIM_EACH_MEMBER (battle, group, figure) {
        int target = sim_find_shot_target(battle, figure, SIM_AI_FOCUS_RANGE, (int)(enemy - battle->groups));
        if (target && sim_hears_orders(battle, figure)) {
            sim_set_state(battle, figure, SIM_STATE_SHOOT);
            figure->target = (uint8_t)target;
        }
    }
}

void sim_ai_charge(sim_battle *battle, sim_group *group)
{
    group->charging = true;
    group->withdrawing = false;
    SIM_EACH_MEMBER (battle, group, figure) {
        if (sim_hears_orders(battle, figure)) {
            sim_set_state(battle, figure, SIM_STATE_CHASE);
            figure->on_path = false;
            figure->failures = 0;
        }
    }
}
