/* Arrays of values that are not a whole number of bytes wide, packed low bit first on every machine. The
 * bytes must be followed by SIM_BITS_SLACK more, so that a value can be reached with one word. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SIM_BITS_SLACK = 7 };

/* Compilers make a single load, or store, of each of these. */
static inline uint32_t sim_load32(const uint8_t *p)
{
    return p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
}

static inline uint64_t sim_load64(const uint8_t *p)
{
    return sim_load32(p) | (uint64_t)sim_load32(p + 4) << 32;
}

static inline void sim_store32(uint8_t *p, uint32_t word)
{
    p[0] = (uint8_t)word;
    p[1] = (uint8_t)(word >> 8);
    p[2] = (uint8_t)(word >> 16);
    p[3] = (uint8_t)(word >> 24);
}

static inline void sim_store64(uint8_t *p, uint64_t word)
{
    sim_store32(p, (uint32_t)word);
    sim_store32(p + 4, (uint32_t)(word >> 32));
}

/* `width` is at most 25. */
static inline int sim_bits_get(const uint8_t *bytes, unsigned width, int index)
{
    unsigned bit = (unsigned)index * width;
    return (int)(sim_load32(bytes + bit / 8) >> bit % 8 & ((1U << width) - 1));
}

/* `value` must fit. */
static inline void sim_bits_set(uint8_t *bytes, unsigned width, int index, int value)
{
    unsigned bit = (unsigned)index * width;
    uint32_t others = sim_load32(bytes + bit / 8) & ~(((1U << width) - 1) << bit % 8);
    sim_store32(bytes + bit / 8, others | (uint32_t)value << bit % 8);
}

/* Sets or clears `count` single bits, at most 25, from `first`. */
static inline void sim_bits_fill(uint8_t *bytes, int first, unsigned count, bool value)
{
    uint8_t *p = bytes + (unsigned)first / 8;
    uint32_t run = ((1U << count) - 1) << (unsigned)first % 8;
    sim_store32(p, value ? sim_load32(p) | run : sim_load32(p) & ~run);
}

/* The eight values from `first`, a multiple of 8, each in one byte of a word. `width` is at most 8. */
static inline uint64_t sim_bits_get_eight(const uint8_t *bytes, unsigned width, int first)
{
    uint64_t word = sim_load64(bytes + (unsigned)first / 8 * width);
    uint64_t fours = (UINT64_C(1) << 4 * width) - 1;
    uint64_t twos = ((UINT64_C(1) << 2 * width) - 1) * UINT64_C(0x0000000100000001);
    uint64_t ones = ((UINT64_C(1) << width) - 1) * UINT64_C(0x0001000100010001);
    word = (word & fours) | (word >> 4 * width & fours) << 32;
    word = (word & twos) | (word >> 2 * width & twos) << 16;
    return (word & ones) | (word >> width & ones) << 8;
}
