/* The arena's maps and armies, made from a seed. */
#include "sim/commander/arena.h"
#include "sim/commander/dice.h"

const char *const sim_venue_names[] = {"built-in", "generated", "catalog", "castles", NULL};

enum {
    VARIATION_PERCENT = 25,
    FEWEST_MEN = 120,
    MOST_MEN = 1200,
    TYPE_PRESENT_PERCENT = 70,
    MOST_PATCHES = 24,
    RIVER_PERCENT = 35,
    CLEARING_RADIUS = 7,
};

static sim_army varied(sim_army army, sim_dice *dice)
{
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++) {
        int percent = 100 + sim_roll(dice, -VARIATION_PERCENT, VARIATION_PERCENT);
        army.count[type] = (uint16_t)sim_min((army.count[type] * percent + 99) / 100, SIM_MAX_TROOP_COUNT);
    }
    return army;
}

/* Any mix of types, down to a single one. */
static sim_army generate_army(sim_dice *dice)
{
    int shares[SIM_SOLDIER_TYPES] = {0};
    int total = 0;
    while (!total)
        for (int type = 0; type < SIM_SOLDIER_TYPES; type++)
            total += shares[type] =
                sim_roll(dice, 1, 100) <= TYPE_PRESENT_PERCENT ? sim_roll(dice, 1, 10) : 0;
    int men = sim_roll(dice, FEWEST_MEN, MOST_MEN);
    sim_army army = {0};
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++)
        army.count[type] = (uint16_t)(men * shares[type] / total);
    return army;
}

static void paint(sim_map *map, sim_terrain kind, sim_point centre, int half_width, int half_height)
{
    for (int y = centre.y - half_height; y <= centre.y + half_height; y++)
        for (int x = centre.x - half_width; x <= centre.x + half_width; x++)
            if (sim_on_field(sim_at(x, y)))
                map->terrain[sim_cell_index(sim_at(x, y))] = (uint8_t)kind;
}

static sim_point roll_cell(sim_dice *dice, sim_point low, sim_point high)
{
    int x = sim_roll(dice, low.x, high.x);
    return sim_at(x, sim_roll(dice, low.y, high.y));
}

static void dig_river(sim_map *map, sim_dice *dice)
{
    for (sim_point at = sim_at(0, sim_roll(dice, 35, 45)); at.x < SIM_FIELD_SIZE; at.x++) {
        paint(map, SIM_WATER, at, 0, 1);
        at.y = (int16_t)sim_clamp(at.y + sim_roll(dice, -1, 1), 32, 48);
    }
}

static void clear_track(sim_map *map, sim_point from, sim_point to)
{
    for (; !sim_same_point(from, to); from = sim_neighbour(from, sim_heading(from, to)))
        paint(map, SIM_OPEN, from, 1, 1);
}

/* Patches of every kind, perhaps a river, and winding tracks that make sure the armies can meet. */
static void generate_map(sim_map *map, sim_dice *dice)
{
    static const sim_terrain kinds[] = {SIM_CRAG, SIM_WATER, SIM_ROCKS, SIM_WOODS, SIM_WOODS, SIM_HEDGE};
    sim_map_blank(map);
    for (int patches = sim_roll(dice, 0, MOST_PATCHES); patches > 0; patches--) {
        sim_terrain kind = kinds[sim_roll(dice, 0, sizeof kinds / sizeof *kinds - 1)];
        sim_point centre = roll_cell(dice, sim_at(0, 0), sim_at(SIM_FIELD_SIZE - 1, SIM_FIELD_SIZE - 1));
        sim_point size = roll_cell(dice, sim_at(0, 0), kind == SIM_HEDGE ? sim_at(9, 0) : sim_at(5, 4));
        paint(map, kind, centre, size.x, size.y);
    }
    if (sim_roll(dice, 1, 100) <= RIVER_PERCENT)
        dig_river(map, dice);

    sim_point attacker = roll_cell(dice, sim_at(15, 58), sim_at(64, 70));
    sim_point defender = roll_cell(dice, sim_at(15, 9), sim_at(64, 21));
    sim_map_set_markers(map, attacker, defender);
    paint(map, SIM_OPEN, attacker, 2 * CLEARING_RADIUS, CLEARING_RADIUS + 1);
    paint(map, SIM_OPEN, defender, 2 * CLEARING_RADIUS, CLEARING_RADIUS + 1);
    for (int tracks = sim_roll(dice, 1, 3); tracks > 0; tracks--) {
        sim_point bend = roll_cell(dice, sim_at(8, 30), sim_at(71, 50));
        clear_track(map, attacker, bend);
        clear_track(map, bend, defender);
    }
}

static const sim_mapfile *nth_battle(const sim_catalog *catalog, sim_venue venue, int number)
{
    const sim_mapfile *fitting[SIM_CATALOG_MAX];
    int count = 0;
    for (size_t i = 0; i < catalog->count; i++)
        if (venue == SIM_VENUE_CATALOG ||
            catalog->battles[i]->map.castle.present == (venue == SIM_VENUE_CASTLES))
            fitting[count++] = catalog->battles[i];
    return count ? fitting[number % count] : NULL;
}

bool sim_arena_setup(const sim_catalog *catalog, sim_venue venue, uint32_t seed, int number, sim_setup *out)
{
    sim_dice dice = {(uint64_t)seed << 32 | (uint32_t)number};
    if (venue == SIM_VENUE_GENERATED) {
        *out = (sim_setup){.rules = sim_rules_of(SIM_RULES_FAIR), .attacker_slot = 1};
        generate_map(&out->map, &dice);
        out->armies[SIM_ATTACKER] = out->armies[SIM_DEFENDER] = generate_army(&dice);
    } else {
        const sim_mapfile *battle = nth_battle(catalog, venue, number);
        if (!battle)
            return false;
        *out = sim_setup_of(battle, SIM_RULES_FAIR);
    }
    if (venue == SIM_VENUE_BUILT_IN) {
        sim_army army = out->armies[sim_roll(&dice, SIM_ATTACKER, SIM_DEFENDER)];
        out->armies[SIM_ATTACKER] = out->armies[SIM_DEFENDER] = varied(army, &dice);
    }
    for (int side = 0; venue == SIM_VENUE_CASTLES && side < SIM_SIDE_COUNT; side++)
        out->armies[side] = varied(out->armies[side], &dice);
    out->seed = (uint32_t)sim_roll(&dice, 1, INT32_MAX);
    return true;
}
