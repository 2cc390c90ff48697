#include <criterion/criterion.h>

#include "sim/commander/mind.h"
#include "tests/commander/scene.h"

Test(morale, a_burst_is_more_than_a_sixth)
{
    for (int lost = 10; lost <= 11; lost++) {
        sim_morale morale = {0};
        sim_morale_count_losses(&morale, lost, 60, 20, 100);
        cr_expect_eq(sim_morale_level(&morale, 100) < SIM_MORALE_RESTING, lost == 11);
    }
}

Test(morale, the_same_losses_frighten_only_when_they_come_fast)
{
    for (uint32_t gap = 20; gap <= 200; gap *= 10) {
        sim_morale morale = {0};
        for (uint32_t i = 1; i <= 5; i++)
            sim_morale_count_losses(&morale, 3, 60, gap, i * gap);
        cr_expect_eq(sim_morale_level(&morale, 5 * gap) < SIM_MORALE_RESTING, gap == 20);
    }
}

Test(morale, penalties_wear_off_and_kills_make_up_for_them)
{
    sim_morale morale = {0};
    sim_morale_feel(&morale, SIM_MOOD_BURST, 0);
    cr_expect_not(sim_morale_settle(&morale, 0));
    sim_morale_feel(&morale, SIM_MOOD_BURST, 100);
    sim_morale heartened = morale;
    cr_expect(sim_morale_settle(&morale, 100) && morale.falling_back);
    cr_expect_not(sim_morale_settle(&morale, 399));
    cr_expect(sim_morale_settle(&morale, 400) && !morale.falling_back);
    cr_expect_eq(sim_morale_level(&morale, 500), SIM_MORALE_RESTING);

    sim_morale_feel(&heartened, SIM_MOOD_KILL, 100);
    cr_expect_not(sim_morale_settle(&heartened, 100));
}

enum { PIKES = 1, SWORDS = 2, NEIGHBOUR = 3, STRANGER = 4, ENEMY = 5 };

/* Four squads of one figure, in this order. The pikemen lead. */
static scene *army(void)
{
    scene *s = scene_start(SIM_IDEA_EVENTS);
    scene_own(s, SIM_PIKEMAN, 1, 20, 50);
    scene_own(s, SIM_SWORDSMAN, 1, 40, 50);
    scene_own(s, SIM_MACEMAN, 1, 43, 50);
    scene_own(s, SIM_PEASANT, 1, 60, 50);
    scene_enemy(s, SIM_ARCHER, 2, 40, 42);
    scene_run(s, 100, 1);
    return s;
}

static sim_order maul(scene *s, int slot)
{
    s->view.figures[slot].men -= 3;
    scene_run(s, 60, slot);
    s->view.figures[slot].men -= 3;
    return scene_run(s, 60, slot);
}

static int level(const scene *s, int slot)
{
    return sim_morale_level(&s->commander->squads[slot - 1].morale, s->view.tick);
}

Test(morale, a_mauled_squad_falls_back_and_later_rallies)
{
    scene *s = army();
    sim_order order = maul(s, SWORDS);
    cr_expect(order.kind == SIM_ORDER_MOVE && order.to.y > 50);
    cr_expect_eq(scene_run(s, 400, SWORDS).kind, SIM_ORDER_ATTACK);
}

Test(morale, a_squad_that_falls_back_shakes_its_neighbours)
{
    scene *s = army();
    maul(s, SWORDS);
    cr_expect_eq(level(s, NEIGHBOUR), 90);
    cr_expect_eq(level(s, STRANGER), SIM_MORALE_RESTING);
}

Test(morale, the_leader_falling_back_shakes_everyone)
{
    scene *s = army();
    maul(s, PIKES);
    cr_expect_eq(level(s, NEIGHBOUR), 80);
    cr_expect_eq(level(s, STRANGER), 80);
}

Test(morale, killing_its_man_heartens_a_squad)
{
    scene *s = army();
    scene_kill(s, ENEMY);
    scene_run(s, SIM_COMMANDER_PERIOD, 1);
    cr_expect_eq(level(s, SWORDS), 120);
    cr_expect_eq(level(s, STRANGER), SIM_MORALE_RESTING);
}
