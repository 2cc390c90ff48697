#include "sim/content/game_layers.h"

#include <string.h>

enum { DEFENDER_MARKER = 0x04, ATTACKER_MARKER = 0x0f, FIRST_ANCHOR = 0x40 };

bool sim_layer_extract(const void *archive, size_t size, int number, sim_layer *out, sim_mapfile_error *error)
{
    enum { HEADER_SIZE = 8, RECORD_SIZE = 16 };
    size_t record_at = HEADER_SIZE + (size_t)number * RECORD_SIZE;
    if (size < record_at + RECORD_SIZE)
        return sim_mapfile_fail(error, "the file ends before the entry of layer %d", number);
    const uint8_t *record = (const uint8_t *)archive + record_at;
    int width = record[0] | record[1] << 8;
    int height = record[2] | record[3] << 8;
    size_t offset = (size_t)(record[4] | record[5] << 8 | record[6] << 16); /* The game drops the top byte. */
    if (width != SIM_FIELD_SIZE || height != SIM_FIELD_SIZE)
        return sim_mapfile_fail(error, "layer %d is %d by %d cells, not 80 by 80", number, width, height);
    if (offset + sizeof out->bytes > size)
        return sim_mapfile_fail(error, "the file ends before layer %d does", number);
    memcpy(out->bytes, (const uint8_t *)archive + offset, sizeof out->bytes);
    return true;
}

int sim_layer_get(const sim_layer *layer, sim_point from, int dx, int dy)
{
    sim_point cell = sim_at(from.x + dx, from.y + dy);
    return sim_on_field(cell) ? layer->bytes[sim_cell_index(cell)] : 0;
}

void sim_layer_put(sim_layer *layer, sim_point cell, int byte)
{
    if (sim_on_field(cell))
        layer->bytes[sim_cell_index(cell)] = (uint8_t)byte;
}

sim_side sim_layer_marker_side(int byte)
{
    return byte == ATTACKER_MARKER ? SIM_ATTACKER : byte == DEFENDER_MARKER ? SIM_DEFENDER : SIM_NO_SIDE;
}

int sim_layer_anchor(const sim_layer *layer, sim_point marker)
{
    return sim_clamp(sim_layer_get(layer, marker, 2, 0) - FIRST_ANCHOR, 0, SIM_ANCHORS - 1);
}

bool sim_layer_point(sim_point marker, int dx, int dy, sim_point *point, sim_mapfile_error *error)
{
    *point = sim_at(marker.x + dx, marker.y + dy);
    return sim_on_field(*point) ||
           sim_mapfile_fail(error, "the marker at %d,%d points off the map", marker.x, marker.y);
}
