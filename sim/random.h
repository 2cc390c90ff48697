/* The game's random numbers: three 31-bit shift registers. Only a battle with a computer side draws any. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t a, b, c;
} sim_random;

/* Seed 0 gives the registers of a freshly started game. */
sim_random sim_random_start(uint32_t seed);

/* A register's next value. */
uint32_t sim_random_step(uint32_t value);
