#include "sim/commander/skills.h"

const char *const sim_skill_names[] = {"peasant", "squire", "knight", "lord", NULL};

enum {
    SQUIRE_IDEAS = SIM_IDEAS_OF_A_SQUAD | SIM_IDEA_JOINING,
    KNIGHT_IDEAS = SQUIRE_IDEAS | SIM_IDEA_FOCUS | SIM_IDEA_LINE,
    LORD_IDEAS = KNIGHT_IDEAS | SIM_IDEA_FLANKING | SIM_IDEA_SACRIFICE | SIM_IDEA_SKIRMISH,
};

const sim_doctrine sim_doctrines[] = {
    [SIM_SKILL_PEASANT] = {0, .heartbeat = 500, .ticks_per_order = 120, .fighters = 12, .shooters = 12},
    [SIM_SKILL_SQUIRE] = {SQUIRE_IDEAS, .heartbeat = 300, .ticks_per_order = 80, .fighters = 8,
                          .shooters = 8},
    [SIM_SKILL_KNIGHT] = {KNIGHT_IDEAS, .heartbeat = 200, .ticks_per_order = 50, .fighters = 5,
                          .shooters = 6},
    [SIM_SKILL_LORD] = {LORD_IDEAS, .heartbeat = 100, .ticks_per_order = 25, .fighters = 3, .shooters = 4},
};
