/* How a battle ends, and what each side has left. */
#include "sim/ai/ai.h"
#include "sim/internal.h"
#include "sim/resolve.h"
#include "sim/siege/castle.h"

sim_army sim_battle_standing(const sim_battle *battle, sim_side side)
{
    sim_army army = {0};
    for (int slot = 1; slot <= sim_last_figure(battle); slot++) {
        const sim_figure *figure = &battle->figures[slot];
        /* A corpse that was raised and killed again can be a man short of none. */
        if (figure->side == side && sim_is_soldier(figure->type) && figure->men > 0)
            army.count[figure->type] += (uint16_t)figure->men;
    }
    return army;
}

sim_army sim_battle_army(const sim_battle *battle, sim_side side)
{
    return sim_battle_over(battle) ? battle->sides[side].survivors : sim_battle_standing(battle, side);
}

uint32_t sim_battle_stalemate_tick(const sim_battle *battle)
{
    return battle->rules.stalemate_ticks ? battle->quiet_since + (uint32_t)battle->rules.stalemate_ticks : 0;
}

int sim_battle_rating(const sim_battle *battle, sim_side side)
{
    if (!sim_battle_over(battle))
        return 0;
    const sim_battle_side *sides = battle->sides;
    const sim_army before[] = {sides[SIM_ATTACKER].entered, sides[SIM_DEFENDER].entered};
    const sim_army after[] = {sides[SIM_ATTACKER].survivors, sides[SIM_DEFENDER].survivors};
    int rating = sim_rating(before, after, side, battle->winner == side);
    if (battle->ending == SIM_END_WITHDRAWAL && battle->rules.withdrawal_scores_less)
        return battle->winner == side ? rating - SIM_VICTORY_POINTS : 0;
    return rating;
}

static void end_with_survivors(sim_battle *battle, sim_ending ending, sim_side winner)
{
    for (sim_side side = SIM_ATTACKER; side <= SIM_DEFENDER; side++)
        battle->sides[side].survivors = sim_battle_army(battle, side);
    battle->winner = (uint8_t)winner;
    battle->ending = (uint8_t)ending;
}

void sim_end_as_it_stands(sim_battle *battle, sim_ending ending, sim_side loser)
{
    end_with_survivors(battle, ending, sim_other_side(loser));
}

static void calculate(sim_battle *battle, sim_ending ending, sim_army attacker, sim_army defender)
{
    const sim_force forces[] = {{.army = attacker}, {.army = defender}};
    sim_resolution resolution =
        sim_resolve(&battle->rules, forces, sim_is_siege(battle) ? battle->map.castle.level : SIM_NO_CASTLE);
    if (ending == SIM_END_STALEMATE && resolution.ratio < battle->rules.draw_ratio) {
        end_with_survivors(battle, ending, SIM_NO_SIDE);
        return;
    }
    battle->sides[resolution.winner].survivors = resolution.survivors.army;
    battle->winner = (uint8_t)resolution.winner;
    battle->ending = (uint8_t)ending;
}

static void calculate_as_entered(sim_battle *battle, sim_ending ending)
{
    calculate(battle, ending, battle->sides[SIM_ATTACKER].entered, battle->sides[SIM_DEFENDER].entered);
}

void sim_end_by_calculation(sim_battle *battle, sim_ending ending)
{
    /* Against its computer the game has one action for this and for a retreat, which forgets all losses. */
    if (sim_ai_present(battle) && !battle->rules.retreat_loses)
        calculate_as_entered(battle, ending);
    else
        calculate(battle, ending, sim_battle_army(battle, SIM_ATTACKER),
                  sim_battle_army(battle, SIM_DEFENDER));
}

void sim_end_by_retreat(sim_battle *battle, sim_side side)
{
    if (battle->rules.retreat_loses)
        sim_end_as_it_stands(battle, SIM_END_RETREAT, side);
    else
        calculate_as_entered(battle, SIM_END_RETREAT);
}

/* An attacker with no way in and no engines loses to a large castle. Elsewhere the group AI is told that the
 * castle is open, so that its soldiers go for the gate. */
static void test_engines(sim_battle *battle)
{
    enum { GRANTED_SCORE = 4 };
    sim_siege *siege = &battle->siege;
    if (!sim_is_siege(battle) || siege->breach || siege->engines)
        return;
    if (battle->map.castle.level >= SIM_LARGE_CASTLE && !battle->map.castle.needs_no_engines &&
        !battle->rules.engines_optional)
        sim_end_as_it_stands(battle, SIM_END_NO_ENGINES, SIM_ATTACKER);
    else
        siege->breach = siege->approach = GRANTED_SCORE;
}

void sim_test_end(sim_battle *battle, const int men[SIM_SIDE_COUNT])
{
    int total = men[SIM_ATTACKER] + men[SIM_DEFENDER];
    if (total != battle->men_last_tick)
        battle->quiet_since = battle->tick - 1;
    battle->men_last_tick = total;

    uint32_t limit = (uint32_t)battle->rules.stalemate_ticks;
    if (battle->siege.withdrawn)
        sim_end_as_it_stands(battle, SIM_END_WITHDRAWAL, SIM_ATTACKER);
    else if (men[SIM_ATTACKER] == 0)
        sim_end_as_it_stands(battle, SIM_END_DESTROYED, SIM_ATTACKER);
    else if (men[SIM_DEFENDER] == 0)
        sim_end_as_it_stands(battle, SIM_END_DESTROYED, SIM_DEFENDER);
    else if (battle->siege.flag_taken)
        sim_end_as_it_stands(battle, SIM_END_FLAG_TAKEN, SIM_DEFENDER);
    else if (limit && battle->tick - battle->quiet_since >= limit)
        sim_end_by_calculation(battle, SIM_END_STALEMATE);
    else
        test_engines(battle);
}
