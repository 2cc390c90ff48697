/* The text format of a map and its armies, as docs/maps.md describes it. */
#pragma once

#include <stddef.h>

#include "sim/map.h"

enum {
    SIM_MAPFILE_VERSION = 1,
    SIM_MAP_NAME_MAX = 32,
    SIM_MAP_TITLE_MAX = 64,
    SIM_MAP_DESCRIPTION_MAX = 240,
    SIM_MAPFILE_WRITTEN_MAX = 24 * 1024, /* Room for anything that sim_mapfile_write() makes. */
};

/* The numbers are the game's. */
typedef enum { SIM_SET_EQUAL, SIM_SET_UNEQUAL, SIM_SET_SIEGE, SIM_SET_USER, SIM_SET_COUNT } sim_battle_set;
extern const char *const sim_set_names[];

/* One battle that players can choose. */
typedef struct {
    char name[SIM_MAP_NAME_MAX + 1]; /* Stable: lower-case letters, digits and hyphens. */
    char title[SIM_MAP_TITLE_MAX + 1];
    char description[SIM_MAP_DESCRIPTION_MAX + 1];
    uint8_t set;
    sim_army armies[SIM_SIDE_COUNT]; /* At the middle tier. */
    sim_map map;
} sim_mapfile;

typedef struct {
    int line; /* From 1; 0 for a fault of the whole file. */
    char cause[240];
} sim_mapfile_error;

/* Reads a file's bytes, in any encoding that sim_text_normalise() knows. */
bool sim_mapfile_parse(const void *bytes, size_t size, sim_mapfile *out, sim_mapfile_error *error);

/* Whether its map can be played, as sim_map_check() sees it. Every parsed file has passed this. */
bool sim_mapfile_check(const sim_mapfile *file, sim_mapfile_error *error);

/* Writes text that parses back to the same `file`, and returns its length. */
size_t sim_mapfile_write(const sim_mapfile *file, char out[SIM_MAPFILE_WRITTEN_MAX]);
