/* The stock game's checksum: the sum of all bytes of its figure records, and of its missile records.
 * A sum does not care where a field lies, so only the values matter here. */
#include "sim/internal.h"

enum {
    BYTES_PER_STOCK_CELL = 8,
    STOCK_ATTACKER_SIDE = 4,
    STOCK_SUB_STEPS = 4,
    STOCK_ARRIVED_BIT = 2,
};

static const uint8_t bout_codes[SIM_TROOP_TYPES] = {1, 1, 2, 3, 2, 1, 4};
static const uint8_t sprite_bases[SIM_WEAPON_KINDS] = {[SIM_BOW] = 0, [SIM_CROSSBOW] = 8, [SIM_STONE] = 16};

static unsigned two_bytes(int value)
{
    return ((unsigned)value & 0xff) + ((unsigned)value >> 8 & 0xff);
}

static unsigned four_bytes(int64_t value)
{
    return two_bytes((int)(value & 0xffff)) + two_bytes((int)((uint64_t)value >> 16 & 0xffff));
}

static unsigned point_bytes(sim_point point)
{
    return two_bytes(point.x) + two_bytes(point.y);
}

/* The game keeps a cell's offset in its map beside the coordinates. */
static unsigned cell_bytes(sim_point cell)
{
    return point_bytes(cell) + four_bytes(BYTES_PER_STOCK_CELL * sim_cell_index(cell));
}

/* What the game copies from its tables into each figure. */
static unsigned troop_bytes(const sim_figure *f)
{
    const sim_troop *troop = &sim_troops[f->type];
    unsigned sum = f->type + troop->spacing + troop->pace + bout_codes[f->type] + troop->recovery +
                   two_bytes(troop->opening_blow) + (unsigned)sim_armour(f->type, f->human);
    if (troop->weapon != SIM_NO_WEAPON)
        sum += troop->weapon + sim_weapons[troop->weapon].reload + STOCK_SUB_STEPS +
               sprite_bases[troop->weapon] + two_bytes(sim_flight_life(troop->weapon)) +
               two_bytes(sim_weapons[troop->weapon].power);
    return sum;
}

static unsigned figure_bytes(const sim_battle *battle, const sim_figure *f)
{
    if (!f->owner)
        return f->shot_failed; /* Set by a missile that outlived its shooter. */
    unsigned sum = troop_bytes(f) + f->owner + f->human + f->group + f->deployed_rows + four_bytes(f->age);
    sum += f->side == SIM_DEFENDER ? 1 : STOCK_ATTACKER_SIDE;
    sum += f->state + f->resume + (uint8_t)f->wait + f->dead_for;
    sum += two_bytes(f->men) + two_bytes(f->last_men) + two_bytes(f->hits) + f->band + f->attack;
    sum += cell_bytes(f->at) + point_bytes(f->goal) + f->facing + f->ready + STOCK_ARRIVED_BIT * f->arrived +
           f->moving + f->progress + f->pace_count + f->placed + f->ignore_enemy + f->goal_distance;
    sum += f->on_path + f->path_left + f->search_cooldown + f->failures + two_bytes(f->searches);
    sum += (unsigned)sim_path_sum(battle, sim_figure_slot(battle, f));
    sum += f->opponent + f->role + f->strike_facing + (uint8_t)f->bout + (uint8_t)f->guard +
           f->opening_blow_spent;
    sum += f->target + f->crowding + two_bytes(f->reload_count) + f->shot_glow + f->shot_by + f->was_shot +
           f->shot_failed + f->stand_fast;
    return sum;
}

static unsigned missile_bytes(const sim_missile *m)
{
    if (!m->owner)
        return m->link;
    unsigned sum = m->link + m->owner + cell_bytes(m->cell) + two_bytes(m->expiry);
    if (m->weapon == SIM_NO_WEAPON)
        return sum; /* The rest of a fire's record is picture data that nobody has described. */
    sum += m->shooter + m->weapon + point_bytes(m->position) + point_bytes(m->end);
    sum += four_bytes(m->left.x) + four_bytes(m->left.y) + four_bytes(m->error) + (m->x_major ? 1 : 2);
    sum += 2 * (sprite_bases[m->weapon] + m->course) + m->drop + 2 * STOCK_SUB_STEPS + m->blocked +
           m->launch_height;
    sum += two_bytes(m->age) + two_bytes(sim_flight_life(m->weapon)) + two_bytes(m->power);
    sum += m->fire_point == SIM_FIRE_ANY_WOODS ? 1 : four_bytes(BYTES_PER_STOCK_CELL * m->fire_point);
    return sum;
}

sim_stock_sums sim_battle_stock_sums(const sim_battle *battle)
{
    unsigned figures = 0;
    unsigned missiles = 0;
    for (int slot = 1; slot <= SIM_MAX_FIGURES; slot++)
        figures += figure_bytes(battle, &battle->figures[slot]);
    for (int slot = 1; slot <= SIM_MAX_MISSILES; slot++)
        missiles += missile_bytes(&battle->missiles[slot]);
    return (sim_stock_sums){(uint8_t)figures, (uint8_t)missiles};
}
