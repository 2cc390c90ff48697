/* One battle. No clock, I/O, allocation or globals: equal setups and orders give equal hashes. */
#pragma once

#include <stddef.h>

#include "sim/cells.h"

/* All that a later battle can notice of a path search. Each cell has two bits, which count the limits that
 * its cost was over: that at which a figure gives up in the field, and that in a siege. */
typedef struct {
    uint8_t cells[SIM_CELL_COUNT / 4];
} sim_old_search;

typedef struct {
    sim_rules rules;
    sim_map map;
    sim_army armies[SIM_SIDE_COUNT];
    bool computer[SIM_SIDE_COUNT]; /* Led by the game's group AI, and not by orders. */
    uint8_t attacker_slot;         /* 1 or 2. It changes the hash and the stock sums, but not the fight. */
    uint32_t seed;                 /* Unused unless a side is the computer's. */
    sim_old_search old_search;     /* The last of a stock game's previous battle; otherwise all zero. */
} sim_setup;

/* NULL if a battle can be fought from `setup`; otherwise a sentence that says why not. */
const char *sim_setup_check(const sim_setup *setup);

/* The quick part of that check, for a map that has passed it before. */
const char *sim_setup_check_armies(const sim_setup *setup);

/* Deploys both armies, at tick 0. `setup` must have passed sim_setup_check(). */
void sim_battle_start(sim_battle *battle, const sim_setup *setup);

/* The `first_oil_post` of a stock game's next battle after this one. */
int sim_oil_post_after(const sim_setup *setup);

/* The `old_search` of a stock game's next battle, if this one ends now. */
sim_old_search sim_battle_last_search(const sim_battle *battle);

typedef enum {
    SIM_ORDER_OK,
    SIM_ORDER_OUT_OF_RANGE,
    SIM_ORDER_NO_FIGURES,
    SIM_ORDER_FOREIGN_FIGURES,
    SIM_ORDER_BAD_TARGET,
    SIM_ORDER_NOT_ALLOWED,
} sim_order_fault;

/* Whether its side may give `order`. If not, `*why` is a sentence for the player. The answer holds for the
 * whole battle: an order may name figures that die before it acts, and a second mop-up does nothing. */
sim_order_fault sim_order_check(const sim_battle *battle, const sim_order *order, const char **why);

/* Advances one tick, applying `orders` in array order. They are borrowed for the call and must have passed
 * sim_order_check(). Does nothing once the battle is over, and cannot fail. */
void sim_battle_step(sim_battle *battle, const sim_order *orders, size_t count);

static inline bool sim_battle_over(const sim_battle *battle)
{
    return battle->ending != SIM_UNFINISHED;
}

/* Makes the next tick work everything out afresh, which changes nothing in the battle. A test that writes to
 * the state must call this before the next tick. */
void sim_drop_shortcuts(sim_battle *battle);

/* The soldiers that a side has on the field. */
sim_army sim_battle_standing(const sim_battle *battle, sim_side side);

/* The same; but once the battle is over, those that the outcome left it. */
sim_army sim_battle_army(const sim_battle *battle, sim_side side);

/* When the battle ends unless something brings it on first; 0 if its rules have no such limit. */
uint32_t sim_battle_stalemate_tick(const sim_battle *battle);

/* Changes in any tick in which a figure loses its last man, or gets men again. */
static inline uint32_t sim_battle_death_mark(const sim_battle *battle)
{
    return battle->shortcuts.death_mark;
}

/* The side's score; 0 until the battle is over. */
int sim_battle_rating(const sim_battle *battle, sim_side side);

/* Covers every member of the state, and is the same on every compiler and machine. */
uint64_t sim_battle_hash(const sim_battle *battle);

enum { SIM_STOCK_SUM_PERIOD = 130 };

typedef struct {
    uint8_t figures, missiles;
} sim_stock_sums;

/* The two byte sums that a stock game would send for tick `battle->tick + 1`: it takes them as a tick
 * begins, before any order. */
sim_stock_sums sim_battle_stock_sums(const sim_battle *battle);
