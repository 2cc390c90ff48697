#include "sim/commander/weights.h"

const sim_weights sim_commander_weights = {
    .edge = 85,
    .shooter = 5,
    .weakness = 20,
    .joining = 25,
    .crowding = 14,
    .support = 0,
    .menace = 25,
    .loyalty = 10,
    .lead = 4,
    .guard_reach = 4,
    .menace_reach = 7,
    .flank_detour = 15,

    .moving_target = 70,
    .new_target = 180,
    .flee_within = 2,
    .flee_by = 4,
    .creep = 4,

    .stand_off = 16,
    .screen_ahead = 3,
    .crossbows_ahead = 0,
    .reserve_ahead = -5,
    .bound = 6,
    .outshot = 200,
    .joined = 15,
    .patience = 1200,

    .storm_reach = 4,
    .flag_rush = 6,
    .cover_from = 13,

    .ward_post = 30,
    .wall_gap = 4,
};
