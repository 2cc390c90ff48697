#include "tests/commander/scene.h"

#include "tests/support/support.h"

scene *scene_start(unsigned ideas)
{
    scene *s = test_keep(calloc(1, sizeof *s));
    sim_doctrine doctrine = {ideas, HEARTBEAT, .ticks_per_order = 1, .fighters = 3, .shooters = 3};
    s->commander = test_keep(sim_commander_with(SIM_ATTACKER, &doctrine, 1));
    return s;
}

static int add(scene *s, sim_side side, int type, int count, int x, int y)
{
    int first = s->figures + 1;
    for (int i = 0; i < count; i++)
        s->view.figures[++s->figures] = (sim_view_figure){.activity = SIM_STANDING,
                                                          .side = (uint8_t)side,
                                                          .type = (uint8_t)type,
                                                          .group = (uint8_t)first,
                                                          .x = (uint8_t)(x + i),
                                                          .y = (uint8_t)y,
                                                          .men = FULL};
    return first;
}

int scene_own(scene *s, int type, int count, int x, int y)
{
    return add(s, SIM_ATTACKER, type, count, x, y);
}

int scene_enemy(scene *s, int type, int count, int x, int y)
{
    return add(s, SIM_DEFENDER, type, count, x, y);
}

void scene_lock_in_melee(scene *s, int a, int b)
{
    s->view.figures[a].activity = s->view.figures[b].activity = SIM_FIGHTING;
    s->view.figures[a].opponent = (uint8_t)b;
    s->view.figures[b].opponent = (uint8_t)a;
}

void scene_set_moving(scene *s, int slot, sim_direction facing)
{
    s->view.figures[slot].activity = SIM_MARCHING;
    s->view.figures[slot].facing = (uint8_t)facing;
}

void scene_move(scene *s, int slot, int x, int y)
{
    s->view.figures[slot].x = (uint8_t)x;
    s->view.figures[slot].y = (uint8_t)y;
}

void scene_kill(scene *s, int slot)
{
    s->view.figures[slot].activity = SIM_FALLEN;
    s->view.figures[slot].men = 0;
}

void scene_paint(scene *s, sim_terrain kind, sim_point from, sim_point to)
{
    for (int y = from.y; y <= to.y; y++)
        for (int x = from.x; x <= to.x; x++)
            s->view.terrain[sim_cell_index(sim_at(x, y))] = (uint8_t)kind;
}

sim_order scene_run(scene *s, int ticks, int slot)
{
    sim_order last = {.kind = NO_ORDER};
    for (; ticks > 0; ticks -= SIM_COMMANDER_PERIOD) {
        s->view.tick += SIM_COMMANDER_PERIOD;
        s->count = sim_commander_think(s->commander, &s->view, s->orders);
        for (size_t i = 0; i < s->count; i++)
            if (s->orders[i].kind != SIM_ORDER_REGROUP && sim_selected(&s->orders[i].figures, slot))
                last = s->orders[i];
    }
    return last;
}

sim_order scene_order(scene *s, int slot)
{
    sim_order order = {.kind = NO_ORDER};
    for (int i = 0; i < 4 && order.kind == NO_ORDER; i++)
        order = scene_run(s, SIM_COMMANDER_PERIOD, slot);
    return order;
}
