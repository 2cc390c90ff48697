/* Sends every group at the nearest enemy. */
#include "sim/commander/commander.h"

const char *const sim_skill_names[] = {"peasant", "squire", "knight", "lord", NULL};

enum { HEARTBEAT = 200, MOP_UP_AFTER = 5000 };

struct sim_commander {
    sim_side side;
    sim_selection released;
    uint32_t due[SIM_MAX_GROUPS + 1];
    uint32_t quiet_since;
    int men;
    bool has_charged;
};

sim_commander *sim_commander_create(sim_side side, sim_skill skill, uint32_t seed)
{
    (void)skill;
    (void)seed;
    sim_commander *commander = calloc(1, sizeof *commander);
    if (commander)
        commander->side = side;
    return commander;
}

void sim_commander_destroy(sim_commander *commander)
{
    free(commander);
}

void sim_commander_release(sim_commander *commander, const sim_selection *figures)
{
    for (size_t i = 0; i < sizeof figures->bits; i++)
        commander->released.bits[i] |= figures->bits[i];
}

static bool attack_nearest(const sim_commander *commander, const sim_view *view, int group, sim_order *order)
{
    *order = (sim_order){.tick = view->tick + 1, .side = (uint8_t)commander->side, .kind = SIM_ORDER_ATTACK};
    int least = SIM_FIELD_SIZE;
    for (int slot = 1; slot <= SIM_MAX_FIGURES; slot++) {
        const sim_view_figure *own = &view->figures[slot];
        if (!sim_view_is_living(own) || own->side != commander->side || own->group != group ||
            own->activity == SIM_FIGHTING || sim_selected(&commander->released, slot))
            continue;
        sim_select(&order->figures, slot);
        for (int other = 1; other <= SIM_MAX_FIGURES; other++) {
            const sim_view_figure *enemy = &view->figures[other];
            int distance = sim_distance(sim_at(own->x, own->y), sim_at(enemy->x, enemy->y));
            if (sim_view_is_living(enemy) && enemy->side != commander->side && distance < least) {
                least = distance;
                order->target = (uint8_t)other;
                order->to = sim_at(enemy->x, enemy->y);
            }
        }
    }
    return order->target != 0;
}

size_t sim_commander_think(sim_commander *commander, const sim_view *view,
                           sim_order orders[SIM_COMMANDER_MOST_ORDERS])
{
    int men = 0;
    for (int slot = 1; slot <= SIM_MAX_FIGURES; slot++)
        men += view->figures[slot].men;
    if (men != commander->men)
        commander->quiet_since = view->tick;
    commander->men = men;

    if (view->tick - commander->quiet_since > MOP_UP_AFTER && !commander->has_charged &&
        sim_selection_empty(&commander->released)) {
        commander->has_charged = true;
        orders[0] =
            (sim_order){.tick = view->tick + 1, .side = (uint8_t)commander->side, .kind = SIM_ORDER_CHARGE};
        return 1;
    }
    size_t count = 0;
    for (int group = 1; group <= SIM_MAX_GROUPS && count < SIM_COMMANDER_MOST_ORDERS; group++) {
        if (view->tick >= commander->due[group] && attack_nearest(commander, view, group, &orders[count])) {
            commander->due[group] = view->tick + HEARTBEAT;
            count++;
        }
    }
    return count;
}
