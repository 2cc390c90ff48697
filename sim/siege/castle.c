/* Deriving surfaces: six fills spread out from the flag, the courtyards and the field. */
#include "sim/siege/castle.h"

static const struct {
    uint8_t surface, height;
} marked[SIM_TERRAIN_COUNT] = {
    [SIM_MOAT] = {SIM_SURFACE_MOAT, 0},
    [SIM_GATE] = {SIM_SURFACE_GATE, 1},
    [SIM_DRAWBRIDGE] = {SIM_SURFACE_DRAWBRIDGE, 0},
    [SIM_FIXED_DRAWBRIDGE] = {SIM_SURFACE_DRAWBRIDGE, 0},
    [SIM_TIMBER] = {SIM_SURFACE_TIMBER, 2},
    [SIM_FLAG] = {SIM_SURFACE_KEEP, 1},
    [SIM_ARCH] = {SIM_SURFACE_ARCH, 0},
};

sim_point sim_map_find(const sim_map *map, sim_terrain kind)
{
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        if (map->terrain[i] == kind)
            return sim_cell_point(i);
    return SIM_NOWHERE;
}

void sim_castle_fix_heights(sim_map *map)
{
    for (int i = 0; i < SIM_CELL_COUNT; i++) {
        int kind = map->terrain[i];
        if (marked[kind].surface)
            sim_map_set_height(map, sim_cell_point(i),
                               kind == SIM_FLAG && map->castle.stone ? SIM_MAX_HEIGHT : marked[kind].height);
    }
}

/* A cell as a fill sees it. The two sets have a bit for each surface among its neighbours. */
typedef struct {
    int surface, height;
    unsigned beside, around;
    bool beside_flag;
} site;

static bool holds(unsigned surfaces, sim_surface surface)
{
    return surfaces >> surface & 1;
}

static int fill_keep(site s)
{
    bool high = s.surface == SIM_SURFACE_ARCH || (!s.surface && s.height == SIM_MAX_HEIGHT);
    return high && holds(s.beside, SIM_SURFACE_KEEP) ? SIM_SURFACE_KEEP : s.surface;
}

static int fill_courtyard(site s)
{
    bool seeded =
        s.beside_flag || holds(s.beside, SIM_SURFACE_TIMBER) || holds(s.beside, SIM_SURFACE_COURTYARD);
    return s.surface == SIM_SURFACE_ARCH || (!s.surface && s.height <= 1 && seeded) ? SIM_SURFACE_COURTYARD
                                                                                    : s.surface;
}

static int fill_wall(site s)
{
    bool joined = holds(s.beside, SIM_SURFACE_COURTYARD) || holds(s.beside, SIM_SURFACE_WALL);
    return !s.surface && s.height > 0 && joined ? SIM_SURFACE_WALL : s.surface;
}

static int fill_apron(site s)
{
    bool joined = holds(s.around, SIM_SURFACE_WALL) || holds(s.around, SIM_SURFACE_APRON);
    return !s.surface && s.height == 0 && joined ? SIM_SURFACE_APRON : s.surface;
}

static int fill_field(site s)
{
    bool joined = (!s.surface || s.surface == SIM_SURFACE_APRON) && holds(s.around, SIM_SURFACE_FIELD);
    bool island = !s.surface && s.beside == 1U << SIM_SURFACE_MOAT;
    return s.height == 0 && (joined || island) ? SIM_SURFACE_FIELD : s.surface;
}

static int fill_leftovers(site s)
{
    if (s.surface)
        return s.surface;
    return holds(s.beside, SIM_SURFACE_MOAT)   ? SIM_SURFACE_APRON
           : holds(s.beside, SIM_SURFACE_KEEP) ? SIM_SURFACE_KEEP
                                               : SIM_SURFACE_NONE;
}

static site site_at(const sim_map *map, const uint8_t *surfaces, sim_point cell)
{
    site s = {.surface = surfaces[sim_cell_index(cell)], .height = sim_map_height(map, cell)};
    for (int direction = 0; direction < SIM_DIRECTION_COUNT; direction++) {
        sim_point next = sim_neighbour(cell, direction);
        if (!sim_on_field(next))
            continue;
        s.around |= 1U << surfaces[sim_cell_index(next)];
        if (direction % 2 == 0) {
            s.beside |= 1U << surfaces[sim_cell_index(next)];
            s.beside_flag |= map->terrain[sim_cell_index(next)] == SIM_FLAG;
        }
    }
    return s;
}

/* No fill undoes its own work, so the order of the cells does not matter. Each is looked at once, and again
 * whenever a neighbour has changed. */
static void fill(const sim_map *map, uint8_t *surfaces, int (*rule)(site))
{
    uint16_t changed[SIM_CELL_COUNT];
    int count = 0;
    for (int next = 0; next < SIM_CELL_COUNT || count > 0;) {
        int radius = count > 0;
        sim_point centre = sim_cell_point(count > 0 ? changed[--count] : next++);
        SIM_EACH_IN_SQUARE (centre, radius, cell) {
            int i = sim_cell_index(cell);
            if (surfaces[i] && surfaces[i] != SIM_SURFACE_ARCH && surfaces[i] != SIM_SURFACE_APRON)
                continue; /* No fill changes any other. */
            int surface = rule(site_at(map, surfaces, cell));
            if (surface != surfaces[i])
                changed[count++] = (uint16_t)i;
            surfaces[i] = (uint8_t)surface;
        }
    }
}

static void show_surface(sim_map *map, int index, int surface)
{
    uint8_t *terrain = &map->terrain[index];
    if (*terrain == SIM_ARCH && surface == SIM_SURFACE_KEEP)
        sim_map_set_height(map, sim_cell_point(index), SIM_MAX_HEIGHT);
    if (*terrain == SIM_OPEN || *terrain == SIM_ARCH)
        *terrain = surface == SIM_SURFACE_COURTYARD ? SIM_COURTYARD
                   : surface == SIM_SURFACE_WALL    ? SIM_WALL
                   : surface == SIM_SURFACE_KEEP    ? SIM_KEEP
                                                    : SIM_OPEN;
}

void sim_castle_survey(sim_map *map, uint8_t surfaces[SIM_CELL_COUNT])
{
    sim_castle_fix_heights(map);
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        surfaces[i] = marked[map->terrain[i]].surface;
    fill(map, surfaces, fill_keep);
    fill(map, surfaces, fill_courtyard);
    fill(map, surfaces, fill_wall);
    fill(map, surfaces, fill_apron);
    surfaces[0] = surfaces[sim_cell_index(sim_at(0, SIM_FIELD_SIZE - 1))] = SIM_SURFACE_FIELD;
    fill(map, surfaces, fill_field);
    fill(map, surfaces, fill_leftovers);
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        show_surface(map, i, surfaces[i]);
}
