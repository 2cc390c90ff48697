/* A squad's morale: a resting level, plus blows and boosts that each wear off after a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    SIM_MOOD_BURST, /* It lost more than a sixth of its strength in a short time. */
    SIM_MOOD_NEIGHBOUR_FELL_BACK,
    SIM_MOOD_LEADER_FELL_BACK,
    SIM_MOOD_KILL,
} sim_mood;

enum {
    SIM_MORALE_RESTING = 100,
    SIM_MORALE_BREAKS = 40,  /* It falls back at this level or below... */
    SIM_MORALE_RALLIES = 70, /* ...until it is up to this one again. */
    SIM_BURST_TICKS = 150,
    SIM_MOODS_REMEMBERED = 12,
};

/* All zero to begin with. */
typedef struct {
    struct {
        int change;
        uint32_t until;
    } moods[SIM_MOODS_REMEMBERED];
    int recent_loss; /* In men times SIM_BURST_TICKS; it drains away. */
    bool falling_back;
} sim_morale;

void sim_morale_feel(sim_morale *morale, sim_mood mood, uint32_t now);

/* Counts the men that a squad of `strength` men lost in the last `elapsed` ticks, even if there are none. */
void sim_morale_count_losses(sim_morale *morale, int lost, int strength, uint32_t elapsed, uint32_t now);

int sim_morale_level(const sim_morale *morale, uint32_t now);

/* Breaks or rallies. True if `falling_back` changed. */
bool sim_morale_settle(sim_morale *morale, uint32_t now);
