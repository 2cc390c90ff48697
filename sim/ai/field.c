/* The group AI's decisions on an open field. It is bold while it thinks itself stronger, and else wary. */
#include "sim/ai/actions.h"
#include "sim/ai/ai.h"
#include "sim/internal.h"

enum {
    /* Missile groups, by the number of decisions taken so far. */
    FIRST_APPROACH_PHASE = 10,
    FIRST_HOLD_PHASE = 18,
    LAST_HOLD_PHASE = 20,
    MISSILE_POST_PERIOD = 4,
    HITS_TO_BACK_OFF = 10,
    /* The others. */
    COMMIT_OVER_BUDGET = 3,
    COMMIT_WITHOUT_BOWS = 20,
    MEN_PER_SHOOTER = 8,
    WORTHWHILE_MEMBERS = 3,
};

typedef struct {
    uint32_t first_march_phase, first_charge_phase;
    int charge_range, post;
    uint32_t post_period, most_back_offs;
} fighter_habits;

static const fighter_habits foot_habits = {2, 10, 8, 2, 5, 1};
static const fighter_habits melee_habits = {4, 13, 9, 1, 8, 2};

static void go_to_post(sim_battle *battle, sim_group *group, int post)
{
    sim_group_move(battle, group, battle->map.sides[group->side].posts[battle->ai_post_set][post]);
}

static void lead_bold_shooters(sim_battle *battle, sim_group *group, const sim_group *nearest)
{
    if (group->hit_memory)
        sim_ai_focus(battle, group, nearest);
    else if (group->phase >= FIRST_HOLD_PHASE && group->phase <= LAST_HOLD_PHASE)
        sim_ai_advance_to(battle, group, group->centre);
    else if (group->phase >= FIRST_APPROACH_PHASE)
        sim_ai_approach(battle, group, nearest);
}

static void lead_wary_shooters(sim_battle *battle, sim_group *group, const sim_group *nearest)
{
    const sim_ai_side *ai = &battle->sides[group->side].ai;
    const sim_group *attacker = sim_ai_shooting_at(battle, group);
    if (ai->commit)
        sim_ai_approach(battle, group, nearest);
    else if (attacker)
        sim_ai_focus(battle, group, attacker);
    else if (ai->call_pending)
        sim_ai_answer_call(battle, group);
    else if (group->phase % MISSILE_POST_PERIOD == 0)
        go_to_post(battle, group, 0);

    const sim_group *shooter = sim_ai_last_shooter(battle, group);
    if (shooter && group->hit_count > HITS_TO_BACK_OFF && !group->firing && !group->withdrawing)
        sim_ai_back_off(battle, group, shooter);
}

static void lead_bold_fighters(sim_battle *battle, sim_group *group, const fighter_habits *habits)
{
    const sim_group *attacker = sim_ai_shooting_at(battle, group);
    int waypoint = (battle->ai_lane + (int)(group - battle->groups) % 2) % SIM_WAYPOINTS;
    if (attacker)
        sim_ai_advance_to(battle, group, attacker->centre);
    else if (group->phase >= habits->first_charge_phase)
        sim_ai_charge(battle, group);
    else if (group->phase >= habits->first_march_phase)
        sim_ai_advance_to(battle, group, battle->map.sides[group->side].waypoints[waypoint]);
}

static void answer_fire(sim_battle *battle, sim_group *group, const sim_group *attacker)
{
    sim_ai_side *ai = &battle->sides[group->side].ai;
    if (++ai->engagements > battle->rules.ai_budget) {
        ai->commit += COMMIT_OVER_BUDGET;
    } else if (sim_ai_men(battle, group->side, SIM_AI_BOWS) <
               sim_ai_men(battle, group->side, SIM_AI_SOLDIERS) / MEN_PER_SHOOTER) {
        ai->commit += COMMIT_WITHOUT_BOWS;
    } else {
        ai->call_pending = true;
        ai->call = attacker->centre;
        sim_ai_back_off(battle, group, attacker);
    }
}

static void lead_wary_fighters(sim_battle *battle, sim_group *group, const fighter_habits *habits)
{
    sim_ai_side *ai = &battle->sides[group->side].ai;
    const sim_group *attacker = sim_ai_shooting_at(battle, group);
    if (attacker)
        answer_fire(battle, group, attacker);
    else if (ai->commit)
        ai->commit--;
    if (!ai->commit)
        group->charging = false;

    if (ai->commit || sim_ai_nearest(battle, group, habits->charge_range, WORTHWHILE_MEMBERS))
        sim_ai_charge(battle, group);
    else if (group->phase % habits->post_period == 0 && group->back_offs < habits->most_back_offs)
        go_to_post(battle, group, habits->post);
}

void sim_ai_decide_in_field(sim_battle *battle, sim_group *group)
{
    bool bold = battle->sides[group->side].ai.advantage > battle->rules.bold_threshold;
    if (group->group_class != SIM_CLASS_MISSILE) {
        const fighter_habits *habits = group->group_class == SIM_CLASS_FOOT ? &foot_habits : &melee_habits;
        (bold ? lead_bold_fighters : lead_wary_fighters)(battle, group, habits);
        return;
    }
    const sim_group *nearest = sim_ai_nearest(battle, group, SIM_FIELD_SIZE, 1);
    if (nearest)
        (bold ? lead_bold_shooters : lead_wary_shooters)(battle, group, nearest);
}
