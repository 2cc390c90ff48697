#include <criterion/criterion.h>

#include "sim/commander/commander.h"
#include "sim/content/catalog.h"
#include "tests/support/battles.h"

static void play(const sim_mapfile *map, sim_rule_set rules, uint32_t period, int sides)
{
    sim_setup setup = sim_setup_of(map, rules);
    sim_battle *battle = test_start(&setup);
    sim_commander *commanders[] = {sim_commander_create(SIM_ATTACKER, SIM_SKILL_LORD, 1),
                                   sim_commander_create(SIM_DEFENDER, SIM_SKILL_LORD, 2)};
    static sim_view view;
    while (!sim_battle_over(battle) && battle->tick < 100000) {
        sim_order orders[2 * SIM_COMMANDER_MOST_ORDERS];
        size_t count = 0;
        sim_view_capture(&view, battle);
        for (int side = 0; side < sides; side++)
            count += sim_commander_think(commanders[side], &view, orders + count);
        sim_battle_step(battle, orders, count);
        test_run_to(battle, battle->tick + period - 1);
    }
    cr_expect_eq(battle->ending, SIM_END_DESTROYED, "%s, rules %d, period %u, %d sides", map->name, rules,
                 period, sides);
    sim_commander_destroy(commanders[0]);
    sim_commander_destroy(commanders[1]);
}

Test(finishing, every_built_in_field_battle_is_fought_out)
{
    sim_catalog catalog;
    cr_assert(sim_catalog_open(&catalog));
    for (size_t i = 0; i < catalog.count; i++)
        for (int way = 0; way < 8 && catalog.battles[i]->set != SIM_SET_SIEGE; way++)
            play(catalog.battles[i], way & 1 ? SIM_RULES_GOG : SIM_RULES_FAIR, way & 2 ? 500 : 20,
                 way & 4 ? 1 : 2);
    sim_catalog_close(&catalog);
}
