/* When a group of the computer's thinks, and which of the three tables it thinks by. */
#include "sim/ai/ai.h"

enum { SLOW = 200, QUICK = 100 };

typedef struct {
    uint8_t period; /* Ticks; 0 for a class that never decides. */
    bool waits;     /* It puts off its decision while a member is in a melee. */
} rhythm;

typedef struct {
    void (*decide)(sim_battle *battle, sim_group *group);
    rhythm by_class[SIM_CLASS_COUNT];
} table;

/* clang-format off */
static const table field = {sim_ai_decide_in_field, {
    [SIM_CLASS_MISSILE] = {SLOW, true}, [SIM_CLASS_FOOT] = {SLOW, true}, [SIM_CLASS_MELEE] = {SLOW, true},
    [SIM_CLASS_KNIGHT] = {SLOW, true},
}};
static const table besieger = {sim_ai_decide_as_besieger, {
    [SIM_CLASS_MISSILE] = {SLOW, true}, [SIM_CLASS_FOOT] = {SLOW, true}, [SIM_CLASS_MELEE] = {SLOW, true},
    [SIM_CLASS_KNIGHT] = {SLOW, true}, [SIM_CLASS_CATAPULT] = {SLOW, false}, [SIM_CLASS_TOWER] = {SLOW, false},
    [SIM_CLASS_RAM] = {SLOW, false},
}};
static const table garrison = {sim_ai_decide_as_garrison, {
    [SIM_CLASS_MISSILE] = {SLOW, true}, [SIM_CLASS_FOOT] = {QUICK, false}, [SIM_CLASS_MELEE] = {QUICK, true},
    [SIM_CLASS_KNIGHT] = {SLOW, true}, [SIM_CLASS_OIL] = {SLOW, true}, [SIM_CLASS_FIXED_BOWS] = {SLOW, true},
    [SIM_CLASS_WALL_BOWS] = {SLOW, true},
}};
/* clang-format on */

void sim_ai_lead(sim_battle *battle, sim_group *group)
{
    const table *chosen = !sim_is_siege(battle)         ? &field
                          : group->side == SIM_ATTACKER ? &besieger
                                                        : &garrison;
    rhythm own = chosen->by_class[group->group_class];
    if (group->group_class == SIM_CLASS_FOOT && battle->rules.slow_garrison_foot)
        own.period = SLOW;
    if (!own.period || ++group->think < own.period || (own.waits && group->in_melee))
        return;
    group->think = 0;
    chosen->decide(battle, group);
    group->phase++;
}
