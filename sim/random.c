#include "sim/random.h"

enum { REGISTER_BITS = 31, FEEDBACK_TAP = 4 };

static uint32_t seeded(uint32_t start, uint32_t seed)
{
    static const uint32_t golden_ratio = 0x9e3779b1U;
    uint32_t value = (start ^ seed * golden_ratio) & INT32_MAX;
    return value ? value : start; /* A register of zeros would never change. */
}

sim_random sim_random_start(uint32_t seed)
{
    return (sim_random){seeded(0x54657687, seed), seeded(0x72641663, seed), seeded(0x34518632, seed)};
}

/* Feedback bits reach the tap only after 27 shifts, so up to that many can be worked out at once. */
static uint32_t shift(uint32_t value, int count)
{
    uint32_t fed = (value ^ value >> FEEDBACK_TAP) & ((1U << count) - 1);
    return value >> count | fed << (REGISTER_BITS - count);
}

uint32_t sim_random_step(uint32_t value)
{
    return shift(shift(value, REGISTER_BITS - FEEDBACK_TAP), FEEDBACK_TAP);
}
