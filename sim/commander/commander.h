/* The commander: Tiltyard's own bot. It sees only a sim_view and acts only through a player's orders, at a
 * human rate, so it can sit in any seat. It reads no clock: equal seeds and views give equal orders. */
#pragma once

#include "sim/view.h"

typedef enum { SIM_SKILL_PEASANT, SIM_SKILL_SQUIRE, SIM_SKILL_KNIGHT, SIM_SKILL_LORD } sim_skill;
extern const char *const sim_skill_names[];

enum {
    SIM_COMMANDER_PERIOD = 20,     /* Ticks. Showing it the view more often than this gains nothing. */
    SIM_COMMANDER_MOST_ORDERS = 8, /* In one call. */
};

typedef struct sim_commander sim_commander;

/* It may take over at any point of a battle. Returns NULL if out of memory. */
sim_commander *sim_commander_create(sim_side side, sim_skill skill, uint32_t seed);
void sim_commander_destroy(sim_commander *commander);

/* Leaves these figures to a player from now on: no order will name them, or be for the whole army. */
void sim_commander_release(sim_commander *commander, const sim_selection *figures);

/* Shows it the battle and takes its orders, which pass sim_order_check(). Returns their number. Views may
 * come at any interval, even hundreds of ticks apart, and its orders may act late or be lost. */
size_t sim_commander_think(sim_commander *commander, const sim_view *view,
                           sim_order orders[SIM_COMMANDER_MOST_ORDERS]);
