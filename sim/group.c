/* Groups: the roll call, their centres, and when they re-form. */
#include "sim/ai/ai.h"
#include "sim/internal.h"

enum { HIT_MEMORY_TICKS = 50, SELF_REFORMING_MEMBERS = 4 };

sim_group *sim_group_create(sim_battle *battle, sim_side side, sim_group_class group_class)
{
    for (int slot = 1; slot <= SIM_MAX_GROUPS; slot++) {
        sim_group *group = &battle->groups[slot];
        if (group->owner)
            continue;
        *group = (sim_group){
            .owner = battle->sides[side].owner,
            .side = (uint8_t)side,
            .human = battle->sides[side].human,
            .group_class = (uint8_t)group_class,
        };
        return group;
    }
    return NULL;
}

static void run_down_timers(sim_group *group)
{
    if (group->hit_memory)
        group->hit_memory--;
    else if (group->hit_count)
        group->hit_count--;
    sim_count_down(&group->firing);
    sim_count_down(&group->disengage);
    if (group->shots_failing) {
        group->shots_failing--;
        group->firing = 0;
    }
}

void sim_roll_call(sim_battle *battle)
{
    sim_group *used[SIM_MAX_GROUPS];
    int used_count = 0;
    for (int slot = 1; slot <= SIM_MAX_GROUPS; slot++) {
        sim_group *group = &battle->groups[slot];
        if (!group->owner)
            continue;
        run_down_timers(group);
        group->in_melee = false;
        group->members = 0;
        used[used_count++] = group;
    }
    SIM_EACH_FIGURE (battle, figure) {
        sim_group *group = &battle->groups[figure->group];
        group->members++;
        if (figure->state == SIM_STATE_MELEE)
            group->in_melee = true;
        if (figure->was_shot) {
            figure->was_shot = false;
            group->hit_count++;
            group->hit_memory = HIT_MEMORY_TICKS;
            group->last_shooter = battle->figures[figure->shot_by].group;
        }
    }
    for (int i = 0; i < used_count; i++)
        if (used[i]->members == 0)
            *used[i] = (sim_group){0};
}

/* The rectangle that a group's members span; all zero while it has none. */
typedef struct {
    sim_point low, high;
    bool any;
} extent;

static void extend(extent *box, sim_point cell)
{
    if (!box->any)
        *box = (extent){cell, cell, true};
    box->low = sim_at(sim_min(box->low.x, cell.x), sim_min(box->low.y, cell.y));
    box->high = sim_at(sim_max(box->high.x, cell.x), sim_max(box->high.y, cell.y));
}

static void set_centre(sim_group *group, const extent *box)
{
    if (!box->any)
        return;
    group->centre = sim_at((box->low.x + box->high.x) / 2, (box->low.y + box->high.y) / 2);
    if (group->goal.x == 0 && group->goal.y == 0)
        group->goal = group->centre;
}

void sim_group_find_centre(sim_battle *battle, sim_group *group)
{
    extent box = {0};
    SIM_EACH_MEMBER (battle, group, figure)
        extend(&box, figure->at);
    set_centre(group, &box);
}

static bool may_reform(const sim_group *group)
{
    return !group->charging &&
           (group->members >= SELF_REFORMING_MEMBERS || group->requested || !group->human);
}

void sim_group_pass(sim_battle *battle)
{
    /* No figure moves or changes group during this pass, so one walk over them serves all groups. */
    extent boxes[SIM_MAX_GROUPS + 1] = {0};
    SIM_EACH_FIGURE (battle, figure)
        extend(&boxes[figure->group], figure->at);

    for (int slot = 1; slot <= SIM_MAX_GROUPS; slot++) {
        sim_group *group = &battle->groups[slot];
        if (!group->owner)
            continue;
        set_centre(group, &boxes[slot]);
        if (!group->human)
            sim_ai_lead(battle, group);
        if (--group->reform_timer > 0)
            continue;
        group->reform_timer = (int16_t)battle->rules.reform_period;
        if (may_reform(group))
            sim_reform(battle, group);
    }
}
