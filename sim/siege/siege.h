/* What sieges and machines add to the simulation, by file. Not for use outside sim/. */
#pragma once

#include "sim/siege/cells.h"

/* works.c: the castle, and the ways in which it is opened. */
void sim_build_castle(sim_battle *battle, bool human_attacker);
/* Breaks every gate and drawbridge cell near `by`. */
void sim_smash_gates(sim_battle *battle, sim_point by);
void sim_open_outer_gate(sim_battle *battle);
/* Does nothing unless one that can be lowered still stands. */
void sim_lower_drawbridge(sim_battle *battle);
/* A stone has struck a wall that is low enough to suffer. */
void sim_wear_wall(sim_battle *battle, sim_point cell);
void sim_fill_moat(sim_battle *battle, sim_point cell);
/* Makes a ramp of the tower at `centre`, up to the cell two away in `direction`. */
void sim_build_ramp(sim_battle *battle, sim_point centre, int direction);

/* The attacker has come nearer to the flag, so this is no stalemate. */
static inline void sim_note_progress(sim_battle *battle)
{
    battle->quiet_since = battle->tick;
}

/* Scores and hits may rise on every tick of an endless battle. */
static inline void sim_raise_score(int32_t *score, int amount)
{
    *score = sim_min(*score, INT32_MAX - amount) + amount;
}
