#include "sim/cells.h"

#include <string.h>

#include "sim/internal.h"

void sim_lay_ground(sim_battle *battle, const sim_map *map)
{
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        if (map->terrain[i] != SIM_OPEN)
            sim_part_put(battle, SIM_CELL_TERRAIN, i, map->terrain[i]);
    for (int i = 0; map->castle.present && i < SIM_CELL_COUNT; i++)
        sim_part_put(battle, SIM_CELL_HEIGHT, i, sim_map_height(map, sim_cell_point(i)));
}

static void note_strip(sim_battle *battle, int strip)
{
    battle->shortcuts.ground_changed = battle->shortcuts.strip_changed[strip] = battle->tick;
    battle->shortcuts.charted_strips &= ~(1U << strip);
}

void sim_note_ground(sim_battle *battle, int index)
{
    note_strip(battle, index / SIM_STRIP_CELLS);
    battle->shortcuts.routines[sim_occupant(battle, index)] = SIM_UNSETTLED;
}

void sim_part_clear(sim_battle *battle, sim_cell_part part)
{
    static const uint8_t blank[SIM_STRIP_CELLS];
    size_t size = SIM_STRIP_CELLS / 8 * sim_part_width(part);
    uint8_t *bytes = battle->cells + sim_part_offset(part);
    for (int strip = 0; strip < SIM_STRIPS; strip++, bytes += size) {
        if (memcmp(bytes, blank, size) != 0) {
            memset(bytes, 0, size);
            note_strip(battle, strip);
        }
    }
}

sim_point sim_find_terrain(const sim_battle *battle, sim_terrain kind)
{
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        if (sim_part_get(battle, SIM_CELL_TERRAIN, i) == (int)kind)
            return sim_cell_point(i);
    return SIM_NOWHERE;
}

static void put_path_cell(sim_battle *battle, int slot, int n, sim_point cell)
{
    sim_bits_set(battle->paths, SIM_PATH_CELL_BITS, (slot - 1) * SIM_LONGEST_PATH + n, sim_cell_index(cell));
}

void sim_path_store(sim_battle *battle, int slot, const sim_point *cells, int count)
{
    for (int n = 0; n < count; n++)
        put_path_cell(battle, slot, n, cells[n]);
    battle->path_extents[slot] = (uint8_t)sim_max(battle->path_extents[slot], count);
}

void sim_path_erase(sim_battle *battle, int slot)
{
    while (battle->path_extents[slot] > 0)
        put_path_cell(battle, slot, --battle->path_extents[slot], sim_at(0, 0));
}

int sim_path_sum(const sim_battle *battle, int slot)
{
    int sum = 0;
    for (int n = 0; n < sim_path_extent(battle, slot); n++) {
        sim_point cell = sim_path_cell(battle, slot, n);
        sum += cell.x + cell.y;
    }
    return sum;
}
