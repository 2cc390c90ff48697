/* Seeded random numbers for the commander and the arena. Any state will do, 0 too. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} sim_dice;

/* From `low` to `high`, inclusive. The generator is Steele, Lea and Flood's SplitMix64. */
static inline int sim_roll(sim_dice *dice, int low, int high)
{
    uint64_t bits = dice->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return low + (int)((bits ^ bits >> 31) % (uint64_t)(high - low + 1));
}
