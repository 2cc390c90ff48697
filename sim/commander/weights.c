#include "sim/commander/weights.h"

const sim_weights sim_commander_weights = {
    .edge = 30,
    .shooter = 10,
    .weakness = 10,
    .joining = 30,
    .crowding = 8,
    .support = 5,
    .menace = 40,
    .loyalty = 10,
    .lead = 4,
    .guard_reach = 5,
    .menace_reach = 4,
    .flank_detour = 10,

    .moving_target = 50,
    .new_target = 140,
    .flee_within = 3,
    .flee_by = 6,
    .creep = 4,

    .stand_off = 14,
    .screen_ahead = 3,
    .crossbows_ahead = 1,
    .reserve_ahead = -2,
    .bound = 8,
    .outshot = 150,
    .joined = 50,
    .patience = 800,
};
