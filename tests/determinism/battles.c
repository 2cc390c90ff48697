/* Fights each built-in battle under each rule set, with the group AI on one side and scripted orders on the
 * other, and prints its hashes and stock sums. With an argument, it fights only the battle of that number. */
#include <inttypes.h>
#include <stdio.h>

#include "sim/content/catalog.h"

enum { TICKS = 3000, ORDER_PERIOD = 150 };

static void fight(const sim_mapfile *file, int number)
{
    static sim_battle battle;
    sim_side human = number % 2;
    sim_setup setup = sim_setup_of(file, number % 3);
    setup.computer[sim_other_side(human)] = true;
    setup.seed = (uint32_t)number;
    sim_battle_start(&battle, &setup);

    const sim_battle_side *own = &battle.sides[human];
    const sim_battle_side *enemy = &battle.sides[sim_other_side(human)];
    uint32_t random = sim_random_start((uint32_t)number).a;
    while (battle.tick < TICKS && !sim_battle_over(&battle)) {
        random = sim_random_step(random);
        sim_order order = {.side = human, .kind = battle.tick == TICKS / 2 ? SIM_ORDER_CHARGE : random % 3};
        order.target = enemy->first_figure + random % enemy->figure_count;
        order.to = battle.figures[order.target].at;
        for (uint32_t i = 0; i < 8; i++)
            sim_select(&order.figures, own->first_figure + (int)((random / 7 + i) % own->figure_count));
        sim_battle_step(&battle, &order, battle.tick % ORDER_PERIOD == 0);
    }
    sim_stock_sums sums = sim_battle_stock_sums(&battle);
    printf("%d %s %016" PRIx64 " %d %d\n", number, file->name, sim_battle_hash(&battle), sums.figures,
           sums.missiles);
}

int main(int argc, char **argv)
{
    sim_catalog catalog;
    if (!sim_catalog_open(&catalog))
        return 1;
    for (int number = 0; number < 3 * (int)catalog.count; number++)
        if (argc < 2 || number == strtol(argv[1], NULL, 10))
            fight(catalog.battles[number / 3], number);
    sim_catalog_close(&catalog);
    return 0;
}
