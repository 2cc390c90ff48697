/* What a player can tell an army. A battle is its setup plus a list of these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "sim/geometry.h"

/* Figures are numbered from 1, the attacker's first; 0 means none. */
enum { SIM_MAX_FIGURES = 80 };

/* A set of figures, laid out as in the stock game's messages. */
typedef struct {
    uint8_t bits[SIM_MAX_FIGURES / 8];
} sim_selection;

static inline bool sim_selected(const sim_selection *selection, int figure)
{
    return selection->bits[(figure - 1) / 8] >> (figure - 1) % 8 & 1;
}

static inline void sim_select(sim_selection *selection, int figure)
{
    selection->bits[(figure - 1) / 8] |= (uint8_t)(1U << (figure - 1) % 8);
}

static inline bool sim_selection_empty(const sim_selection *selection)
{
    unsigned any = 0;
    for (size_t i = 0; i < sizeof selection->bits; i++)
        any |= selection->bits[i];
    return any == 0;
}

typedef enum {
    /* These first make one group of `figures`. */
    SIM_ORDER_MOVE,   /* To `to`. */
    SIM_ORDER_ATTACK, /* `target`, who stands at `to`. */
    SIM_ORDER_FIRE,   /* The woods at `to`. For all but a defender's missile troops it is a move. */
    SIM_ORDER_LINE,
    SIM_ORDER_COLUMN,
    SIM_ORDER_REGROUP, /* And nothing more. */
    /* These are for the whole army. */
    SIM_ORDER_CHARGE, /* The game's "mop up". */
    SIM_ORDER_RETREAT,
    SIM_ORDER_AUTO_RESOLVE, /* Auto-calculate on the survivors. */
    SIM_ORDER_FORFEIT,      /* The player has gone, and loses under every rule set. */
    SIM_ORDER_DRAWBRIDGE,   /* The garrison lowers it, for good. */
    SIM_ORDER_KINDS,
} sim_order_kind;
extern const char *const sim_order_names[];

static inline bool sim_order_has_figures(int kind)
{
    return kind <= SIM_ORDER_REGROUP;
}

static inline bool sim_order_has_cell(int kind)
{
    return kind <= SIM_ORDER_FIRE;
}

typedef struct {
    uint32_t tick; /* When it acts. The keeper of a log reads this; sim_battle_step() does not. */
    uint8_t side, kind, target;
    sim_point to;
    sim_selection figures;
} sim_order;
