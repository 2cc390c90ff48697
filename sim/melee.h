/* A tick of hand-to-hand fighting. Of a pair, the striker wears down the receiver's guard; they take turns.
 * It is most of a battle's work, so it is compiled into the figure pass. Not for use outside sim/. */
#pragma once

#include "sim/internal.h"

void sim_begin_melee(sim_battle *battle, sim_figure *striker, sim_figure *enemy, int direction);
void sim_turn_horse(sim_figure *knight);

static inline void sim_begin_bout(sim_figure *figure)
{
    figure->role = SIM_STRIKER;
    figure->bout = (int8_t)sim_troops[figure->type].bout;
}

/* The guard is a signed byte, and wraps as one. */
static inline void sim_change_guard(sim_figure *figure, int change)
{
    figure->guard = (int8_t)((uint8_t)(figure->guard + change + 128) - 128);
}

/* False if it dies. */
static inline bool sim_take_blow(sim_battle *battle, sim_figure *figure, const sim_figure *opponent)
{
    if (figure->guard <= 0) {
        figure->hits = (int16_t)(figure->hits + opponent->attack);
        sim_change_guard(figure, sim_troops[figure->type].recovery);
    }
    if (figure->hits >= SIM_HITS_PER_MAN) {
        figure->hits -= SIM_HITS_PER_MAN;
        sim_set_men(battle, figure, figure->men - 1);
    }
    if (figure->men > 0)
        return true;
    sim_set_state(battle, figure, SIM_STATE_DEAD);
    return false;
}

static inline void sim_strike(sim_figure *figure, sim_figure *opponent, bool mutual)
{
    if (!figure->opening_blow_spent) {
        figure->opening_blow_spent = true;
        opponent->hits = (int16_t)(opponent->hits + sim_troops[figure->type].opening_blow);
    }
    sim_change_guard(opponent, -1);
    if (--figure->bout > 0)
        return;
    sim_begin_bout(mutual ? opponent : figure);
    if (mutual)
        figure->role = SIM_RECEIVER;
}

static inline void sim_melee_tick(sim_battle *battle, sim_figure *figure, unsigned slot)
{
    if (figure->type == SIM_KNIGHT)
        sim_turn_horse(figure);
    sim_figure *opponent = battle->figures + figure->opponent;
    if (opponent->state != SIM_STATE_MELEE) {
        sim_set_state(battle, figure, SIM_STATE_CHASE);
        return;
    }
    bool mutual = opponent->opponent == slot;
    if (mutual && opponent->role == SIM_STRIKER)
        figure->role = SIM_RECEIVER;
    if (sim_take_blow(battle, figure, opponent) && figure->role == SIM_STRIKER)
        sim_strike(figure, opponent, mutual);
    if (!figure->ready)
        sim_step(battle, figure, SIM_STEP_FINISH);
}
