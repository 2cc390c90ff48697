#include "sim/troops.h"

#include "sim/geometry.h"

const char *const sim_side_names[] = {"attacker", "defender", NULL};

const char *const sim_troop_names[] = {"peasants", "crossbowmen", "macemen", "swordsmen",
                                       "pikemen",  "archers",     "knights", "catapults",
                                       "towers",   "rams",        "oil",     NULL};

/* clang-format off */
const sim_troop sim_troops[SIM_TROOP_TYPES] = {
/*                    pace  attack          rec. open. bout arm. weapon        value group row sp. rank class               AI */
    [SIM_PEASANT]     = {2, { 5,  4,  3, 2},  6,   0,  40,  0, SIM_NO_WEAPON,   2, 12, 6, 1,  0, SIM_CLASS_FOOT,     1},
    [SIM_CROSSBOWMAN] = {2, { 5,  4,  3, 2},  8,   0,  40, 12, SIM_CROSSBOW,   16,  8, 6, 1,  4, SIM_CLASS_MISSILE,  2},
    [SIM_MACEMAN]     = {1, {15, 12, 10, 6}, 12, 300,  80, 12, SIM_NO_WEAPON,   8,  8, 4, 1,  1, SIM_CLASS_MELEE,    3},
    [SIM_SWORDSMAN]   = {3, {15, 12, 10, 6}, 12, 100,  80, 35, SIM_NO_WEAPON,  13,  8, 4, 1,  2, SIM_CLASS_MELEE,    3},
    [SIM_PIKEMAN]     = {4, {10,  8,  6, 5}, 30,   0,  80, 35, SIM_NO_WEAPON,   9, 10, 5, 1,  5, SIM_CLASS_FOOT,     2},
    [SIM_ARCHER]      = {2, { 5,  4,  3, 2},  6,   0,  40,  0, SIM_BOW,        13, 12, 6, 1,  3, SIM_CLASS_MISSILE,  2},
    [SIM_KNIGHT]      = {0, {20, 15, 11, 6}, 16, 200, 120, 25, SIM_NO_WEAPON,  22,  6, 6, 1,  6, SIM_CLASS_KNIGHT,   4},
    [SIM_CATAPULT]    = {5, { 0,  0,  0, 0}, 20,   0,   0, 33, SIM_STONE,     100,  2, 2, 3, 10, SIM_CLASS_CATAPULT, 1},
    [SIM_SIEGE_TOWER] = {5, { 0,  0,  0, 0}, 15,   0,   0, 35, SIM_NO_WEAPON, 100,  2, 2, 3,  8, SIM_CLASS_TOWER,    1},
    [SIM_RAM]         = {5, { 0,  0,  0, 0}, 30,   0,   0, 50, SIM_NO_WEAPON, 100,  2, 2, 3,  9, SIM_CLASS_RAM,      1},
    [SIM_OIL]         = {5, { 0,  0,  0, 0},  8,   0,   0, 40, SIM_NO_WEAPON, 150,  1, 1, 2,  7, SIM_CLASS_OIL,      1},
};
/* clang-format on */

const sim_weapon sim_weapons[SIM_WEAPON_KINDS] = {
    [SIM_BOW] = {.range = 15, .reload = 50, .power = 50},
    [SIM_CROSSBOW] = {.range = 8, .reload = 100, .power = 200},
    [SIM_STONE] = {.range = 20, .reload = 100, .power = 200},
};

enum { STAGES_PER_STEP = 8, HUMAN_OIL_ARMOUR = 25, TIER_PERCENT = 8 };

int sim_ticks_per_cell(int type)
{
    return STAGES_PER_STEP * (sim_troops[type].pace + 1);
}

int sim_armour(int type, bool human)
{
    return type == SIM_OIL && human ? HUMAN_OIL_ARMOUR : sim_troops[type].armour;
}

int sim_shot_power(int weapon, int band)
{
    static const uint8_t percent[SIM_BANDS] = {100, 80, 75, 50};
    return sim_weapons[weapon].power * percent[band] / 100;
}

int sim_army_men(const sim_army *army)
{
    int men = 0;
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++)
        men += army->count[type];
    return men;
}

static int worth(const sim_army *army, int types)
{
    int sum = 0;
    for (int type = 0; type < types; type++)
        sum += army->count[type] * sim_troops[type].value;
    return sum;
}

int sim_army_value(const sim_army *army)
{
    return worth(army, SIM_SOLDIER_TYPES);
}

int sim_army_price(const sim_army *army)
{
    return worth(army, SIM_TROOP_TYPES);
}

sim_army sim_army_at_tier(const sim_army *army, int tier, bool user_map)
{
    int steps_up = SIM_MIDDLE_TIER - tier;
    sim_army scaled;
    for (int type = 0; type < SIM_TROOP_TYPES; type++) {
        int count = army->count[type];
        if (user_map)
            count = count * (3 + steps_up) / 3;
        else if (sim_is_soldier(type))
            count += count * TIER_PERCENT * steps_up / 100;
        else
            count = sim_min(count, SIM_MAX_MACHINES);
        scaled.count[type] = (uint16_t)sim_min(count, SIM_MAX_TROOP_COUNT);
    }
    return scaled;
}
