/* A bot's custom army. */
#pragma once

#include "sim/prices.h"

/* A mixed army that costs no more than `standard`, and keeps its machines. It has men if `standard` has. */
sim_army sim_buy_army(sim_price_list prices, const sim_army *standard, uint32_t seed);

/* The same for any budget, of which the machines of `present` take their part. Its men make no difference. */
sim_army sim_spend_budget(sim_price_list prices, int budget, const sim_army *present, uint32_t seed);
