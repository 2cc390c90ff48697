#include "sim/commander/purchase.h"

#include "sim/commander/dice.h"
#include "sim/geometry.h"

enum { WHIM_PERCENT = 30 };

/* Percent of the budget, at balanced prices. Tuned against armies of one type. None may be 0. */
static const int usual_shares[SIM_SOLDIER_TYPES] = {
    [SIM_PEASANT] = 14, [SIM_CROSSBOWMAN] = 14, [SIM_MACEMAN] = 16, [SIM_SWORDSMAN] = 14,
    [SIM_PIKEMAN] = 20, [SIM_ARCHER] = 16,      [SIM_KNIGHT] = 6,
};

sim_army sim_spend_budget(sim_price_list prices, int budget, const sim_army *present, uint32_t seed)
{
    sim_dice dice = {seed};
    int64_t shares[SIM_SOLDIER_TYPES];
    int64_t all_shares = 0;
    int64_t money = (int64_t)budget - sim_army_cost(prices, present);
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++) {
        /* It spends more on whatever is cheap for its worth. */
        all_shares += shares[type] = usual_shares[type] *
                                     (100 + sim_roll(&dice, -WHIM_PERCENT, WHIM_PERCENT)) *
                                     sim_price(SIM_PRICES_BALANCED, type) / sim_price(prices, type);
        money += present->count[type] * sim_price(prices, type);
    }
    /* The cheapest type comes last, and takes what the others leave over. */
    sim_army army = *present;
    for (int type = SIM_SOLDIER_TYPES - 1; type >= 0; type--) {
        int count = (int)(money * shares[type] / all_shares / sim_price(prices, type));
        army.count[type] = (uint16_t)sim_min(count, SIM_MAX_TROOP_COUNT);
        money -= army.count[type] * sim_price(prices, type);
        all_shares -= shares[type];
    }
    return army;
}

sim_army sim_buy_army(sim_price_list prices, const sim_army *standard, uint32_t seed)
{
    return sim_spend_budget(prices, sim_army_cost(prices, standard), standard, seed);
}
