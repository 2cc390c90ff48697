#include "sim/commander/morale.h"

enum { BURST_SHARE = 6 };

static const struct {
    int change;
    uint32_t ticks;
} effects[] = {
    [SIM_MOOD_BURST] = {-30, 400},
    [SIM_MOOD_NEIGHBOUR_FELL_BACK] = {-10, 300},
    [SIM_MOOD_LEADER_FELL_BACK] = {-20, 300},
    [SIM_MOOD_KILL] = {20, 600},
};

void sim_morale_feel(sim_morale *morale, sim_mood mood, uint32_t now)
{
    int stalest = 0;
    for (int i = 1; i < SIM_MOODS_REMEMBERED; i++)
        if (morale->moods[i].until < morale->moods[stalest].until)
            stalest = i;
    morale->moods[stalest].change = effects[mood].change;
    morale->moods[stalest].until = now + effects[mood].ticks;
}

/* A leaky bucket, which a steady trickle of losses never fills. */
void sim_morale_count_losses(sim_morale *morale, int lost, int strength, uint32_t elapsed, uint32_t now)
{
    int64_t loss = (int64_t)lost * SIM_BURST_TICKS;
    if (elapsed < SIM_BURST_TICKS)
        loss += (int64_t)morale->recent_loss * (SIM_BURST_TICKS - elapsed) / SIM_BURST_TICKS;
    else
        loss = loss * SIM_BURST_TICKS / elapsed;
    bool burst = loss * BURST_SHARE > (int64_t)strength * SIM_BURST_TICKS;
    morale->recent_loss = burst ? 0 : (int)loss;
    if (burst)
        sim_morale_feel(morale, SIM_MOOD_BURST, now);
}

int sim_morale_level(const sim_morale *morale, uint32_t now)
{
    int level = SIM_MORALE_RESTING;
    for (int i = 0; i < SIM_MOODS_REMEMBERED; i++)
        if (now < morale->moods[i].until)
            level += morale->moods[i].change;
    return level;
}

bool sim_morale_settle(sim_morale *morale, uint32_t now)
{
    int level = sim_morale_level(morale, now);
    bool was = morale->falling_back;
    morale->falling_back = was ? level < SIM_MORALE_RALLIES : level <= SIM_MORALE_BREAKS;
    return morale->falling_back != was;
}
