/* Coming to blows. */
#include "sim/melee.h"

/* A computer's group follows any member into a fight. */
static void pile_in(sim_battle *battle, sim_group *group)
{
    if (group->human || group->group_class == SIM_CLASS_MISSILE || group->disengage)
        return;
    group->withdrawing = false;
    SIM_EACH_MEMBER (battle, group, member) {
        if (member->state == SIM_STATE_WAIT)
            member->resume = SIM_STATE_CHASE;
        else if (member->state != SIM_STATE_DEAD && member->state != SIM_STATE_MELEE)
            sim_set_state(battle, member, SIM_STATE_CHASE);
    }
}

static void enter_melee(sim_battle *battle, sim_figure *figure, const sim_figure *opponent, int direction)
{
    pile_in(battle, &battle->groups[figure->group]);
    sim_set_state(battle, figure, SIM_STATE_MELEE);
    figure->opponent = (uint8_t)sim_figure_slot(battle, opponent);
    figure->strike_facing = (uint8_t)direction;
    figure->on_path = false;
}

void sim_begin_melee(sim_battle *battle, sim_figure *striker, sim_figure *enemy, int direction)
{
    enter_melee(battle, striker, enemy, direction);
    sim_begin_bout(striker);
    if (enemy->state == SIM_STATE_MELEE)
        return;
    enter_melee(battle, enemy, striker, sim_turn(direction, SIM_DIRECTION_COUNT / 2));
    enemy->role = SIM_RECEIVER;
    sim_change_guard(enemy, sim_troops[enemy->type].recovery);
}

/* A horse stands diagonally, beside its rider's line of attack. Only the checksum notices. */
void sim_turn_horse(sim_figure *knight)
{
    for (int i = 0; i < SIM_DIRECTION_COUNT; i++) {
        int facing = sim_turn(knight->facing, sim_nearest_turn(i));
        int apart = sim_turn(facing, -knight->strike_facing);
        apart = sim_min(apart, SIM_DIRECTION_COUNT - apart);
        if (facing % 2 == 1 && (apart == 1 || apart == 2)) {
            knight->facing = (uint8_t)facing;
            return;
        }
    }
}
