#include "sim/commander/odds.h"

#include "sim/geometry.h"

/* The worth that one bout destroys, to an arbitrary scale. */
static int bout_damage(const sim_troop *striker, const sim_troop *receiver)
{
    return striker->attack[0] * striker->bout * receiver->value / receiver->recovery;
}

int sim_melee_edge(int type, int enemy)
{
    int dealt = bout_damage(&sim_troops[type], &sim_troops[enemy]);
    int taken = bout_damage(&sim_troops[enemy], &sim_troops[type]);
    return 100 * (dealt - taken) / sim_max(dealt + taken, 1);
}

int sim_kills_per_hundred_hits(int shooter, int victim)
{
    enum { HITS_PER_CREWMAN = 8 };
    if (!sim_is_soldier(victim))
        return 100 / HITS_PER_CREWMAN;
    int damage = sim_max(sim_shot_power(sim_troops[shooter].weapon, 0) - sim_armour(victim, true), 1);
    /* A hit that kills carries nothing over to the next man. */
    if (damage >= SIM_HITS_PER_MAN)
        return 100 * (damage / SIM_HITS_PER_MAN);
    return 100 / ((SIM_HITS_PER_MAN + damage - 1) / damage);
}
