/* What the group AI knows of the battle as a whole: who is stronger. */
#include "sim/ai/ai.h"
#include "sim/internal.h"

enum { JITTER_MASK = 31, JITTER_BELOW = 10 };

static void step_generators(sim_random *random)
{
    random->a = sim_random_step(random->a);
    random->b = sim_random_step(random->b);
}

/* The game weighs the computer against the human. Here each computer side weighs itself against the other
 * side, with one jitter for both, which is the same thing when there is one of each. */
static void estimate(sim_battle *battle)
{
    int strength[SIM_SIDE_COUNT] = {0};
    SIM_EACH_FIGURE (battle, figure)
        strength[figure->side] += sim_max(figure->men, 0) * sim_troops[figure->type].ai_weight;

    step_generators(&battle->random);
    int jitter = (int)(battle->random.a & JITTER_MASK) - JITTER_BELOW;
    for (int side = 0; side < SIM_SIDE_COUNT; side++) {
        int enemy = strength[sim_other_side(side)];
        if (!battle->sides[side].human)
            battle->sides[side].ai.advantage = (enemy ? 100 * strength[side] / enemy : 0) - 100 + jitter;
    }
}

/* The more other engines the attacker has, the less likely it is to count on its rams. */
static void draw_ram_plan(sim_battle *battle)
{
    enum { CHANCES = 128, LESS_PER_TOWER = 20, LESS_PER_CATAPULT = 10 };
    const uint16_t *count = battle->sides[SIM_ATTACKER].entered.count;
    int chance = (count[SIM_RAM] ? CHANCES : 0) - LESS_PER_TOWER * count[SIM_SIEGE_TOWER] -
                 LESS_PER_CATAPULT * count[SIM_CATAPULT];
    battle->random.c = sim_random_step(battle->random.c);
    battle->siege.ai.ram_plan = (int)(battle->random.c % CHANCES) < chance;
}

void sim_ai_start(sim_battle *battle, uint32_t seed)
{
    battle->random = sim_random_start(seed);
    battle->random.c = sim_random_step(battle->random.c);
    battle->ai_lane = battle->random.c % SIM_WAYPOINTS;
    battle->ai_post_set = battle->random.c % SIM_POST_SETS;
    if (sim_is_siege(battle))
        draw_ram_plan(battle);
    estimate(battle);
}

void sim_ai_tick(sim_battle *battle)
{
    step_generators(&battle->random);
    if (battle->siege.ai.ram_plan && sim_ai_men(battle, SIM_ATTACKER, SIM_AI_RAMS) == 0)
        battle->siege.ai.ram_plan = false;
    if (++battle->estimate_count >= battle->rules.estimate_period) {
        battle->estimate_count = 0;
        estimate(battle);
    }
}

int sim_ai_men(sim_battle *battle, int side, unsigned types)
{
    int men = 0;
    const sim_figure *first = &battle->figures[battle->sides[side].first_figure];
    for (const sim_figure *figure = first; figure < first + battle->sides[side].figure_count; figure++)
        if (types >> figure->type & 1)
            men += sim_max(figure->men, 0);
    return men;
}
