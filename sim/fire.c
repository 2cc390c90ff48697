/* Burning woods. Each lit cell holds a missile record until it has burnt out. */
#include "sim/internal.h"

enum { LONGEST_FIRE = 640, FIRE_STAGGER_TICKS = 10, FIRE_STAGGER_CELLS = 32 };

void sim_light_woods(sim_battle *battle, sim_point cell)
{
    sim_missile *fire = sim_missile_create(battle, battle->sides[SIM_DEFENDER].owner);
    if (!fire)
        return;
    fire->cell = cell;
    fire->expiry = (uint16_t)(LONGEST_FIRE - FIRE_STAGGER_TICKS * ((cell.x + cell.y) % FIRE_STAGGER_CELLS));
    sim_cell_set(battle, cell, SIM_CELL_TERRAIN, SIM_KINDLING);
}

void sim_fire_tick(sim_battle *battle, const sim_missile *fire)
{
    if (fire->expiry == SIM_BURNT_OUT_AT)
        sim_cell_set(battle, fire->cell, SIM_CELL_TERRAIN, SIM_OPEN);
}

/* Only a cell with a record can be alight, so the records say where to look. */
void sim_spread_fire(sim_battle *battle)
{
    uint8_t threatened[SIM_CELL_COUNT / 8 + SIM_BITS_SLACK] = {0};
    int first = SIM_CELL_COUNT;
    int last = 0;
    battle->fire_spreading = false;
    for (int slot = 1; slot <= battle->shortcuts.last_missile; slot++) {
        const sim_missile *fire = battle->missiles + slot;
        if (!fire->owner || fire->weapon != SIM_NO_WEAPON)
            continue;
        if (sim_terrain_at(battle, fire->cell) == SIM_KINDLING) {
            sim_cell_set(battle, fire->cell, SIM_CELL_TERRAIN, SIM_BURNING);
            battle->fire_spreading = true;
        }
        if (sim_terrain_at(battle, fire->cell) != SIM_BURNING)
            continue;
        for (int direction = SIM_NORTH; direction < SIM_DIRECTION_COUNT; direction += 2) {
            sim_point next = sim_neighbour(fire->cell, direction);
            if (sim_terrain_at(battle, next) != SIM_WOODS)
                continue;
            sim_bits_set(threatened, 1, sim_cell_index(next), true);
            first = sim_min(first, sim_cell_index(next));
            last = sim_max(last, sim_cell_index(next));
        }
    }
    /* In row order, which decides the records that they get. */
    for (int i = first; i <= last; i++)
        if (sim_bits_get(threatened, 1, i))
            sim_light_woods(battle, sim_cell_point(i));
}

enum { HOTTEST_SIZE_CLASS = 4 };

typedef struct {
    uint8_t by_size_class[HOTTEST_SIZE_CLASS + 1];
    uint8_t extra_if_human;
    uint8_t hits_per_man;
} burn_rate;

void sim_burn(sim_battle *battle, sim_figure *figure)
{
    static const burn_rate soldier = {{3, 3, 6, 9, 12}, 1, SIM_HITS_PER_MAN};
    static const burn_rate engine = {{1, 1, 3, 5, 7}, 2, SIM_HITS_PER_CREWMAN};
    if (figure->state == SIM_STATE_DEAD)
        return;
    const burn_rate *rate = sim_is_engine(figure->type) ? &engine : &soldier;
    figure->hits += rate->by_size_class[sim_min(battle->size_class, HOTTEST_SIZE_CLASS)];
    if (figure->human)
        figure->hits += rate->extra_if_human;
    if (figure->hits >= rate->hits_per_man) {
        figure->hits -= rate->hits_per_man;
        sim_set_men(battle, figure, figure->men - 1);
    }
    if (figure->men <= 0)
        sim_set_state(battle, figure, SIM_STATE_DEAD);
}
