#include "tests/support/game_files.h"

#include <stdio.h>
#include <string.h>

enum { DEFENDER = 0x04, ATTACKER = 0x0f };

uint8_t *test_layer_cell(uint8_t *layers, int layer, int x, int y)
{
    return layers + layer * SIM_CELL_COUNT + y * SIM_FIELD_SIZE + x;
}

static void make_troops(char *out, int peasants)
{
    out += sprintf(out, "Armies, version 2.0\r\n");
    for (int row = 0; row < 35; row++) {
        out += sprintf(out, "* A battle\r\nAdvantage 5\r\n");
        for (int tier = 0; tier < SIM_TIERS; tier++) {
            int extra = tier == SIM_MIDDLE_TIER ? row : 700;
            out += sprintf(out, "Attack %d 0 0 0 0 0 0 0 0 %d 0\r\n", peasants + extra, row < 20 ? 0 : 12);
            out += sprintf(out, "Defend\t0,0,0,0,0,%d,0,0,0,0,-%d\r\n", 50 + extra, row >= 20);
        }
    }
}

static void make_archive(uint8_t *archive, int layers)
{
    for (int layer = 0; layer < layers; layer++) {
        int at = TEST_LAYERS_AT + layer * SIM_CELL_COUNT;
        const uint8_t record[] = {80, 0, 80, 0, (uint8_t)at, (uint8_t)(at >> 8), (uint8_t)(at >> 16), 0x7f};
        memcpy(archive + 8 + 16 * layer, record, sizeof record);
    }
}

/* Two rows of four bytes. */
static void put_marker(uint8_t *layer, int x, int y, const uint8_t bytes[8])
{
    memcpy(test_layer_cell(layer, 0, x, y), bytes, 4);
    memcpy(test_layer_cell(layer, 0, x, y + 1), bytes + 4, 4);
}

static void put_anchors(uint8_t *layer, uint8_t side, int x, int y)
{
    for (int i = 0; i < SIM_ANCHORS; i++)
        put_marker(layer, x + 7 * (i % 3), y + 2 * (i / 3),
                   (uint8_t[8]){side, side, 0x40 + i, side, side, side});
}

static void fill(uint8_t *layer, int tile, int left, int top, int right, int bottom)
{
    for (int y = top; y <= bottom; y++)
        memset(test_layer_cell(layer, 0, left, y), tile, (size_t)right - (size_t)left + 1);
}

/* A moated square with a gate if it is of wood, and a drawbridge and a stair to its flag if of stone. */
static void make_castle(uint8_t *tiles, bool stone)
{
    fill(tiles, 0x01, 0, 0, 79, 79);
    fill(tiles, 0xee, 20, 8, 59, 43);
    fill(tiles, 0x01, 22, 10, 57, 41);
    fill(tiles, stone ? 0x50 : 0x04, 24, 12, 55, 39);
    fill(tiles, stone ? 0x51 : 0x14, 25, 13, 54, 38);
    fill(tiles, 0x01, 26, 14, 53, 37);
    fill(tiles, stone ? 0xa4 : 0x76, 38, 39, 41, 39);
    fill(tiles, stone ? 0xe2 : 0x01, 38, 38, 41, 38);
    fill(tiles, stone ? 0x30 : 0x0d, 50, 15, 51, 16);
    const uint8_t stair[] = {0x00, 0x04, 0x51, 0xb0};
    for (int i = 0; i < (stone ? 4 : 1); i++)
        *test_layer_cell(tiles, 0, 40, 16 + i) = stair[i];

    uint8_t *markers = tiles + SIM_CELL_COUNT;
    put_anchors(markers, ATTACKER, 30, 68);
    put_anchors(markers, DEFENDER, 28, 24);
    static const uint8_t kinds[] = {0x40, 0x41, 0x44, 0x47};
    for (int kind = 0; kind < 4; kind++) {
        put_marker(markers, 28 + 5 * kind, 33, (uint8_t[8]){DEFENDER, kinds[kind], 0, DEFENDER, 0, 7, 0, 7});
        for (int lane = 0; lane < SIM_LANES; lane++)
            put_marker(markers, 20 + 10 * lane, 50 + 2 * kind,
                       (uint8_t[8]){ATTACKER, kinds[kind], 0, ATTACKER, lane & 2 ? 7 : 8, lane & 1 ? 7 : 8,
                                    ATTACKER});
    }
    put_marker(markers, 40, 42, (uint8_t[8]){ATTACKER, 0x43});
}

static void make_user_battle(uint8_t *file, int number)
{
    for (int side = 0; side < SIM_SIDE_COUNT; side++) {
        uint8_t *counts = file + 88 * number + 44 * side;
        counts[4 * SIM_PEASANT] = counts[4 * SIM_SWORDSMAN] = counts[4 * SIM_ARCHER] = 50;
    }
    sprintf((char *)file + 1760 + 183 * number + 13, "Map %d", number);
    *test_layer_cell(file + TEST_USER_MAPS_AT, number, 40, 20) = DEFENDER;
    *test_layer_cell(file + TEST_USER_MAPS_AT, number, 40, 60) = ATTACKER;
}

test_game *test_game_make(void)
{
    static test_game game;
    memset(&game, 0, sizeof game);
    for (int i = 0; i < 3; i++)
        make_troops(game.troops[i], 100 * (i + 1));
    for (int row = 0; row < 57; row++)
        sprintf(game.texts + strlen(game.texts),
                "Ford\r\nBattle of Ford %d\r\nA m\xeal\xe9\x65 \x96 in mud.\r\n\r\n", row);
    make_archive(game.fields, 20);
    make_archive(game.castles, 30);
    for (int i = 0; i < 20; i++) {
        uint8_t *layer = test_layer_cell(game.fields + TEST_LAYERS_AT, i, 0, 0);
        put_anchors(layer, ATTACKER, 20 + i, 60);
        put_anchors(layer, DEFENDER, 20 + i, 10);
        make_user_battle(game.user, i);
    }
    for (int i = 0; i < 15; i++)
        make_castle(test_layer_cell(game.castles + TEST_LAYERS_AT, 2 * i, 0, 0), i >= 4);
    return &game;
}

void test_game_files(const test_game *game, sim_game_file out[SIM_GAME_FILE_KINDS + 1])
{
    const sim_game_file files[] = {
        {"TROOPS.ENG", game->troops[0], strlen(game->troops[0])},
        {"Troops2.eng", game->troops[1], strlen(game->troops[1])},
        {"troops3.eng", game->troops[2], strlen(game->troops[2])},
        {"BATTLES.eng", game->texts, strlen(game->texts)},
        {"Batfiel2.pl8", game->fields, sizeof game->fields},
        {"STNFIEL2.PL8", game->castles, sizeof game->castles},
        {"USER.SKR", game->user, sizeof game->user},
    };
    memcpy(out, files, sizeof files);
}
