/* The game's maps, which are made of layers of 80 x 80 bytes. */
#pragma once

#include "sim/content/mapfile.h"

enum { SIM_GAME_FIELDS = 20, SIM_GAME_CASTLES = 15 };

typedef struct {
    uint8_t bytes[SIM_CELL_COUNT];
} sim_layer;

/* Copies layer `number` out of a .pl8 archive. */
bool sim_layer_extract(const void *archive, size_t size, int number, sim_layer *out,
                       sim_mapfile_error *error);

/* Each of these fills the whole of `map`, or says why it cannot. */
bool sim_game_read_user_field(const sim_layer *layer, sim_map *map, sim_mapfile_error *error);
bool sim_game_read_field(const sim_layer *layer, sim_map *map, sim_mapfile_error *error);
/* `number` is below SIM_GAME_CASTLES. The castle has yet to pass sim_map_check(). */
bool sim_game_read_castle(const sim_layer *tile_layer, const sim_layer *marker_layer, int number,
                          sim_map *map, sim_mapfile_error *error);

/* What those readers share. Off the map, a layer reads as 0 and ignores what is written. */
int sim_layer_get(const sim_layer *layer, sim_point from, int dx, int dy);
void sim_layer_put(sim_layer *layer, sim_point cell, int byte);
/* The side whose markers start with `byte`, or SIM_NO_SIDE. */
sim_side sim_layer_marker_side(int byte);
/* Which of the side's anchors the marker at `marker` gives. */
int sim_layer_anchor(const sim_layer *layer, sim_point marker);
/* Sets `*point` to the cell at that offset from a marker, unless it is off the map. */
bool sim_layer_point(sim_point marker, int dx, int dy, sim_point *point, sim_mapfile_error *error);
