/* The game's text files: the armies of its own battles, and their names. Both have a row for each battle:
 * ten equal fields, ten unequal ones, and fifteen sieges. */
#pragma once

#include "sim/content/mapfile.h"

enum { SIM_GAME_ROWS = 35 };

/* The middle tier of troops.eng, troops2.eng or troops3.eng. The game works out the others. */
typedef struct {
    uint32_t counts[SIM_GAME_ROWS][SIM_SIDE_COUNT][SIM_TROOP_TYPES];
} sim_game_troops;

/* Fails unless the file holds exactly as many numbers as the game reads. */
bool sim_game_read_troops(const void *bytes, size_t size, sim_game_troops *out, sim_mapfile_error *error);

/* Makes armies of a file's counts, unless one is above `most`, or a side has no men. */
bool sim_game_armies(const uint32_t *attacker, const uint32_t *defender, uint32_t most,
                     sim_army out[SIM_SIDE_COUNT], sim_mapfile_error *error);

typedef struct {
    char title[SIM_MAP_TITLE_MAX + 1];
    char description[SIM_MAP_DESCRIPTION_MAX + 1];
} sim_game_text;

/* Reads battles.eng. */
bool sim_game_read_texts(const void *bytes, size_t size, sim_game_text out[SIM_GAME_ROWS],
                         sim_mapfile_error *error);
