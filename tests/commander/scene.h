/* Views made by hand, to show a commander exactly one situation. The commander is the attacker's. */
#pragma once

#include "sim/commander/skills.h"

enum { FULL = 16 }; /* The men in each figure. */

typedef struct {
    sim_view view;
    int figures;
    sim_commander *commander;
    sim_order orders[SIM_COMMANDER_MOST_ORDERS];
    size_t count;
} scene;

/* A commander with these ideas, squads of up to three, and no need to save its orders. It lasts until the
 * test ends. */
scene *scene_start(unsigned ideas);

/* Each adds standing figures in a row from (x, y) eastwards, and returns the first one's slot. */
int scene_own(scene *s, int type, int count, int x, int y);
int scene_enemy(scene *s, int type, int count, int x, int y);

void scene_lock_in_melee(scene *s, int a, int b);
void scene_set_moving(scene *s, int slot, sim_direction facing);
void scene_move(scene *s, int slot, int x, int y);
void scene_kill(scene *s, int slot);
void scene_paint(scene *s, sim_terrain kind, sim_point from, sim_point to);

/* Lets `ticks` pass with nothing changing, and thinks every period. Returns the last order that named `slot`;
 * its kind is SIM_ORDER_KINDS if there was none. */
sim_order scene_run(scene *s, int ticks, int slot);

/* The first order for `slot`, waiting a few periods for its turn. */
sim_order scene_order(scene *s, int slot);

enum { HEARTBEAT = 1000, NO_ORDER = SIM_ORDER_KINDS };
