/* Makes up a copy of the game's files, in their formats. Nothing in them comes from the game. */
#pragma once

#include "sim/content/game_files.h"

enum { TEST_LAYERS_AT = 1000, TEST_USER_MAPS_AT = 5748 };

typedef struct {
    /* Battle r gives the attacker 100 + r peasants and the defender 50 + r archers; in troops2.eng and
     * troops3.eng, 200 + r and 300 + r peasants. In a siege there are also 12 rams and a pot of oil. */
    char troops[3][20000];
    char texts[8000]; /* Battle r is "Battle of Ford r". */
    uint8_t fields[TEST_LAYERS_AT + 20 * SIM_CELL_COUNT];
    uint8_t castles[TEST_LAYERS_AT + 30 * SIM_CELL_COUNT];
    uint8_t user[SIM_GAME_USER_FILE_SIZE]; /* As the editor leaves it, with battle m called "Map m". */
} test_game;

/* A fresh set, which lasts until the next call. */
test_game *test_game_make(void);

/* The files as they are now, with names in mixed letter case. The .skr comes last. */
void test_game_files(const test_game *game, sim_game_file out[SIM_GAME_FILE_KINDS + 1]);

/* The byte for a cell of a layer, counted from `layers`. */
uint8_t *test_layer_cell(uint8_t *layers, int layer, int x, int y);
