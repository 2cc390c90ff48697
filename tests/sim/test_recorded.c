/* Figures observed in a recording of the real game (s-ayers/lotr2-dplay). The map of that battle is not
 * public: four anchors are fitted to the recording, and the others are stand-ins. */
#include <criterion/criterion.h>
#include <string.h>

#include "tests/support/battles.h"

static sim_setup recorded_setup(void)
{
    static const sim_point attacker[] = {{60, 70}, {60, 72}, {60, 74}, {60, 76}, {27, 70}, {21, 71}};
    static const sim_point defender[] = {{10, 8}, {20, 5}, {51, 5}, {59, 2}, {37, 5}, {44, 5}};
    sim_setup setup = test_setup(RECORDED_ARMY, RECORDED_ARMY);
    setup.attacker_slot = 2;
    memcpy(setup.map.sides[SIM_ATTACKER].anchors, attacker, sizeof attacker);
    memcpy(setup.map.sides[SIM_DEFENDER].anchors, defender, sizeof defender);
    return setup;
}

static sim_setup absolute_setup(void)
{
    sim_setup setup = recorded_setup();
    setup.map.sides[SIM_DEFENDER].anchors[0] = sim_at(51, 8);
    setup.map.sides[SIM_DEFENDER].anchors[1] = sim_at(18, 12);
    return setup;
}

/* Plays the recorded orders up to the start of `tick`, and gives the sums that the game takes there. */
static sim_stock_sums sums_at(sim_battle *battle, uint32_t tick)
{
    static const struct {
        uint32_t tick;
        sim_point to;
    } moves[] = {{2060, {18, 70}}, {2500, {47, 34}}, {2770, {50, 35}}, {5650, {38, 18}}};
    for (size_t i = 0; i < sizeof moves / sizeof *moves; i++) {
        if (moves[i].tick > battle->tick && moves[i].tick < tick) {
            test_run_to(battle, moves[i].tick - 1);
            test_give(battle, test_order(SIM_ATTACKER, SIM_ORDER_MOVE, 14, 28, moves[i].to));
        }
    }
    test_run_to(battle, tick - 1);
    return sim_battle_stock_sums(battle);
}

static void expect_cell(const sim_battle *battle, int figure, sim_point cell)
{
    sim_point at = battle->figures[figure].at;
    cr_expect(sim_same_point(at, cell), "figure %d is at %d,%d", figure, at.x, at.y);
}

static void expect_differences(uint32_t first_tick, const uint8_t *expected, size_t count)
{
    sim_setup setup = recorded_setup();
    sim_battle *battle = test_start(&setup);
    uint8_t base = sums_at(battle, 130).figures;
    for (size_t i = 0; i < count; i++) {
        uint32_t tick = first_tick + 130 * (uint32_t)i;
        uint8_t difference = (uint8_t)(sums_at(battle, tick).figures - base);
        cr_expect_eq(difference, expected[i], "tick %u: %d", tick, difference);
    }
}

Test(vectors, cap_army)
{
    static const struct {
        int last, type;
    } runs[] = {{3, SIM_SWORDSMAN},    {6, SIM_MACEMAN}, {10, SIM_PIKEMAN},
                {13, SIM_CROSSBOWMAN}, {20, SIM_ARCHER}, {28, SIM_PEASANT}};
    sim_setup setup = test_setup(RECORDED_ARMY, RECORDED_ARMY);
    const sim_battle *battle = test_start(&setup);
    cr_expect_eq(battle->size_class, 3);
    cr_expect_eq(battle->figures[1].men, 32);
    cr_expect_eq(sim_last_figure(battle), 56);
    for (int side = 0; side < SIM_SIDE_COUNT; side++) {
        for (int i = 1, run = 0; i <= 28; i++) {
            run += i > runs[run].last;
            const sim_figure *figure = &battle->figures[28 * side + i];
            cr_expect(figure->side == side && figure->type == runs[run].type &&
                      figure->group == 6 * side + run + 1);
        }
    }
}

Test(vectors, cap_reform)
{
    sim_setup setup = recorded_setup();
    sim_battle *battle = test_start(&setup);
    test_run_to(battle, 1949);
    expect_cell(battle, 40, sim_at(60, 2));
    expect_cell(battle, 41, sim_at(61, 2));
    expect_cell(battle, 43, sim_at(36, 4));
    expect_cell(battle, 45, sim_at(38, 4));
    expect_cell(battle, 52, sim_at(45, 4));
    expect_cell(battle, 56, sim_at(47, 4));
}

Test(vectors, cap_idle_sums)
{
    static const uint8_t expected[] = {0, 88, 4, 218, 30, 2, 34, 248, 168, 32, 208, 22, 198, 98, 238};
    expect_differences(130, expected, sizeof expected);
}

Test(vectors, cap_march_sums)
{
    static const uint8_t expected[] = {201, 254, 103, 199};
    expect_differences(2080, expected, sizeof expected);
}

Test(vectors, cap_march_cells)
{
    static const sim_point cells[] = {{19, 71}, {20, 71}, {21, 71}, {18, 71}, {16, 72},
                                      {18, 72}, {17, 72}, {16, 70}, {17, 70}, {19, 70},
                                      {18, 70}, {21, 70}, {20, 70}, {16, 71}, {17, 71}};
    sim_setup setup = recorded_setup();
    sim_battle *battle = test_start(&setup);
    sums_at(battle, 2470);
    for (int figure = 14; figure <= 28; figure++) {
        expect_cell(battle, figure, cells[figure - 14]);
        cr_expect_eq(battle->figures[figure].state, SIM_STATE_IDLE);
    }
}

Test(vectors, cap_absolute)
{
    static const uint8_t expected[] = {234, 66, 238, 196, 8,   236, 12,  226, 146, 10,
                                       186, 0,  176, 76,  216, 179, 232, 81,  177};
    sim_setup setup = absolute_setup();
    sim_battle *battle = test_start(&setup);
    for (uint32_t i = 0; i < sizeof expected; i++) {
        uint8_t sum = sums_at(battle, 130 * (i + 1)).figures;
        cr_expect_eq(sum, expected[i], "tick %u: %d", 130 * (i + 1), sum);
    }
}

Test(vectors, cap_first_shot)
{
    sim_setup setup = absolute_setup();
    sim_battle *battle = test_start(&setup);
    for (uint32_t tick = 130; tick <= 6240; tick += 130) {
        uint8_t sum = sums_at(battle, tick).missiles;
        int flying = 0;
        for (int slot = 1; slot <= SIM_MAX_MISSILES; slot++)
            flying += battle->missiles[slot].owner != 0;
        cr_expect(tick <= 5980 ? sum == 0 : flying > 0, "tick %u: sum %d, %d in flight", tick, sum, flying);
    }
}
