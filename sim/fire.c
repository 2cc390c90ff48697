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
    battle->map.terrain[sim_cell_index(cell)] = SIM_KINDLING;
}

void sim_fire_tick(sim_battle *battle, const sim_missile *fire)
{
    if (fire->expiry == SIM_BURNT_OUT_AT)
        battle->map.terrain[sim_cell_index(fire->cell)] = SIM_OPEN;
}

static bool beside_flames(const sim_battle *battle, sim_point cell)
{
    for (int direction = SIM_NORTH; direction < SIM_DIRECTION_COUNT; direction += 2) {
        sim_point next = sim_neighbour(cell, direction);
        if (sim_on_field(next) && battle->map.terrain[sim_cell_index(next)] == SIM_BURNING)
            return true;
    }
    return false;
}

void sim_spread_fire(sim_battle *battle)
{
    if (!battle->fire_spreading)
        return;
    uint8_t *terrain = battle->map.terrain;
    battle->fire_spreading = false;
    for (int i = 0; i < SIM_CELL_COUNT; i++) {
        if (terrain[i] == SIM_KINDLING) {
            terrain[i] = SIM_BURNING;
            battle->fire_spreading = true;
        }
    }
    for (int i = 0; i < SIM_CELL_COUNT; i++)
        if (terrain[i] == SIM_WOODS && beside_flames(battle, sim_cell_point(i)))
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
        figure->men--;
    }
    if (figure->men <= 0)
        figure->state = SIM_STATE_DEAD;
}
