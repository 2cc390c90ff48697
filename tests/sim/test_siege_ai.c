/* The group AI's two tables for a siege, on the test castle, in the lane whose points have x = 31. */
#include "sim/ai/walls.h"
#include "sim/siege/siege.h"
#include "tests/sim/decisions.h"

static const sim_point muster = {31, 56}, shooting = {31, 54}, approach = {31, 52}, bombard = {31, 50};
static const sim_point corner = {6, 74}, moat = {33, 43}, flag = {40, 22}, behind_gate = {39, 38};
/* The garrison of a human attacker gathers behind the flag. */
static const sim_point behind_flag = {40, 21}, reserve = {40, 26};

static sim_battle *battle;
static sim_siege *siege;
static sim_group *group;
static int own, enemy; /* Figures. */

static int figure_of(sim_side side, int type)
{
    int slot = battle->sides[side].first_figure;
    while (battle->figures[slot].type != type)
        slot++;
    return slot;
}

/* One figure of `type` for the computer, beside some soldiers who keep its army in the field. */
static void begin(sim_side side, int type, sim_point at)
{
    sim_setup setup = test_siege(ARMY(0), ARMY(0));
    setup.armies[side].count[SIM_SWORDSMAN] = 4;
    setup.armies[side].count[type] = sim_is_soldier(type) ? 4 : 1;
    setup.armies[sim_other_side(side)] = ARMY(12, 0, 0, 0, 0, 4);
    setup.computer[side] = true;
    setup.map.castle.level = 3;
    battle = test_start(&setup);
    siege = &battle->siege;
    battle->ai_lane = 0;
    siege->ai.ram_plan = false;
    own = figure_of(side, type);
    enemy = figure_of(sim_other_side(side), SIM_ARCHER);
    group = group_of(battle, own);
    test_put(battle, own, at);
}

static void besiege(int type)
{
    begin(SIM_ATTACKER, type, sim_at(33, 55));
}

static void open_castle(void)
{
    siege->approach = 3;
    siege->breach = 1;
}

static void lose_the_swordsmen(void)
{
    battle->figures[figure_of(SIM_ATTACKER, SIM_SWORDSMAN)].men = 0;
}

Test(siege_ai, each_class_has_its_period)
{
    /* By class; negative for one that does not wait for a melee to end. */
    static const int periods[][SIM_CLASS_COUNT] = {
        [SIM_ATTACKER] = {0, 200, 200, 200, 200, -200, -200, -200, 0, 0, 0},
        [SIM_DEFENDER] = {0, 200, -100, 100, 200, 0, 0, 0, 200, 200, 200},
    };
    for (sim_side side = SIM_ATTACKER; side <= SIM_DEFENDER; side++) {
        begin(side, SIM_PIKEMAN, sim_at(33, 33));
        for (int group_class = 1; group_class < SIM_CLASS_COUNT; group_class++) {
            group->group_class = (uint8_t)group_class;
            cr_expect_eq(ticks_to_decide(battle, group, false), abs(periods[side][group_class]));
            cr_expect_eq(ticks_to_decide(battle, group, true), sim_max(0, -periods[side][group_class]));
        }
    }
    battle->rules = sim_rules_of(SIM_RULES_RETAIL);
    group->group_class = SIM_CLASS_FOOT;
    cr_expect_eq(ticks_to_decide(battle, group, false), 200);
}

/* A letter a phase: Muster, Stage, Dig, or a dot for nothing. */
static void expect_timetable(const char *letters)
{
    for (int phase = 0; letters[phase]; phase++) {
        char letter = letters[phase];
        EXPECT_GOAL(battle, group, phase,
                    letter == 'M'   ? corner
                    : letter == 'S' ? muster
                    : letter == 'D' ? moat
                                    : SIM_NOWHERE);
    }
}

Test(siege_ai, foot_and_melee_follow_their_timetables)
{
    /* clang-format off */
    /*                0         10        20        30        40        50        60        70        80 */
    besiege(SIM_PIKEMAN);
    expect_timetable("MMMMMMMMSSSSSSSSSSDDDDDDDSSSSSSDDDDDDDDDSSSSSSSSSSSDDDDDDDDDSSSSSSSSSSSDDDDDDDDDDDDDD");
    battle->rules = sim_rules_of(SIM_RULES_RETAIL);
    expect_timetable("MMMMMMMMMMMMMMMMMMMMSSSSSSSSSSSDDDDDDDDDSSSSSSSSSSSDDDDDDDDDSSSSSSSSSSSDDDDDDDDDDDDDD");
    besiege(SIM_MACEMAN);
    expect_timetable("......MMMMMMMMMSSSSSSSSSSDDDDDSSSSSSSSSSSDDDDDDDDDSSSSSSSSSSSDDDDDDDDDSSSSSSSSSSSDDDD");
    /* clang-format on */
    cr_expect_not(group->requested, "an order onto the moat is not a fresh one");
    battle->map.castle.motte = true;
    EXPECT_GOAL(battle, group, 25, moat);
    cr_expect_eq(group->phase, 101);
}

Test(siege_ai, goals_depend_on_the_lane_the_approach_and_the_ram_plan)
{
    besiege(SIM_PIKEMAN);
    battle->ai_lane = 2;
    EXPECT_GOAL(battle, group, 0, sim_at(74, 74));
    battle->ai_lane = 0;
    static const int scores[] = {15, 16, 399, 400, 401};
    for (int i = 0; i < 5; i++) {
        siege->approach = scores[i];
        EXPECT_GOAL(battle, group, 8, i == 1 || i == 2 ? sim_at(31, 57) : muster);
        EXPECT_GOAL(battle, group, 18, i == 0 ? moat : i < 4 ? approach : SIM_NOWHERE);
    }
    battle->map.castle.lanes[SIM_APPROACH_POINTS][0].y = 61;
    EXPECT_GOAL(battle, group, 0, muster);
    siege->ai.ram_plan = true;
    EXPECT_GOAL(battle, group, 0, sim_at(42, 55));
    EXPECT_GOAL(battle, group, 8, sim_at(42, 52));
    group->group_class = SIM_CLASS_MISSILE;
    EXPECT_GOAL(battle, group, 15, sim_at(50, 50));
}

Test(siege_ai, the_ram_plan_needs_a_ram_and_is_less_likely_with_other_engines)
{
    static const struct {
        sim_army army;
        int least, most;
    } cases[] = {{{{4, [SIM_RAM] = 1}}, 24, 24},
                 {{{4, [SIM_CATAPULT] = 1}}, 0, 0},
                 {{{4, [SIM_CATAPULT] = 2, 2, 1}}, 6, 19}};
    for (int i = 0; i < 3; i++) {
        sim_setup setup = test_siege(cases[i].army, ARMY(4));
        setup.computer[SIM_ATTACKER] = true;
        int plans = 0;
        for (setup.seed = 0; setup.seed < 24; setup.seed++)
            plans += test_start(&setup)->siege.ai.ram_plan;
        cr_expect(plans >= cases[i].least && plans <= cases[i].most, "%d", plans);
    }
    besiege(SIM_RAM);
    siege->ai.ram_plan = true;
    test_run_to(battle, 1);
    cr_expect(siege->ai.ram_plan);
    battle->figures[own].men = 0;
    test_run_to(battle, 2);
    cr_expect_not(siege->ai.ram_plan);
}

Test(siege_ai, attacking_bows_at_a_shut_castle)
{
    besiege(SIM_ARCHER);
    for (int phase = 0; phase <= 16; phase++)
        EXPECT_GOAL(battle, group, phase, phase == 0 ? corner : phase == 15 ? shooting : SIM_NOWHERE);
    cr_expect_eq(battle->figures[own].state, SIM_STATE_IDLE, "it cannot see into the courtyard");
    test_put(battle, enemy, sim_at(33, 38));
    EXPECT_GOAL(battle, group, 11, SIM_NOWHERE);
    cr_expect(battle->figures[own].state == SIM_STATE_SHOOT && battle->figures[own].target == enemy);
    test_put(battle, own, sim_at(33, 79));
    EXPECT_GOAL(battle, group, 11, shooting);

    test_put(battle, own, sim_at(33, 55));
    lose_the_swordsmen();
    for (int i = 0; i < 20; i++)
        EXPECT_GOAL(battle, group, 11, i % 16 <= 10 ? moat : muster);
    siege->approach = 10;
    EXPECT_GOAL(battle, group, 11, SIM_NOWHERE);
}

Test(siege_ai, attacking_bows_at_an_open_castle)
{
    besiege(SIM_ARCHER);
    open_castle();
    siege->inner_done = 0;
    for (int i = 1; i <= 36; i++)
        EXPECT_GOAL(battle, group, 0,
                    i % 3 || i <= 12 ? SIM_NOWHERE
                    : i <= 27        ? behind_gate
                                     : sim_at(33, 39));
    test_put(battle, own, sim_at(33, 79));
    siege->inner_done = 1;
    for (int i = 1; i <= 3; i++)
        EXPECT_GOAL(battle, group, 0, i < 3 ? sim_at(33, 39) : flag);
    lose_the_swordsmen();
    siege->inner_done = 0;
    battle->map.castle.level = 13;
    EXPECT_GOAL(battle, group, 0, flag);
}

Test(siege_ai, foot_and_melee_at_an_open_castle)
{
    besiege(SIM_PIKEMAN);
    open_castle();
    battle->sides[SIM_ATTACKER].ai.advantage = 150;
    for (int i = 1; i <= 30; i++)
        EXPECT_GOAL(battle, group, 0, i % 3 ? (i < 18 ? muster : SIM_NOWHERE) : i > 21 ? flag : SIM_NOWHERE);
    battle->sides[SIM_ATTACKER].ai.advantage++;
    decision(battle, group, 0);
    cr_expect(group->charging && battle->figures[own].state == SIM_STATE_CHASE);

    besiege(SIM_MACEMAN);
    open_castle();
    for (int i = 1; i <= 12; i++)
        EXPECT_GOAL(battle, group, 0, i % 3 == 0 ? flag : i % 6 == 5 ? sim_at(33, 55) : SIM_NOWHERE);
}

Test(siege_ai, knights_wait_for_a_breach_and_give_up_when_alone)
{
    besiege(SIM_KNIGHT);
    for (int phase = 0; phase < 33; phase++)
        EXPECT_GOAL(battle, group, phase, phase <= 9 ? corner : phase <= 30 ? approach : SIM_NOWHERE);
    open_castle();
    lose_the_swordsmen();
    for (int i = 1; i <= 6; i++)
        EXPECT_GOAL(battle, group, 0, i % 3 ? SIM_NOWHERE : flag);
    cr_expect_not(siege->withdrawn);
    siege->breach = 0;
    decision(battle, group, 0);
    test_run_to(battle, 1);
    cr_expect(battle->ending == SIM_END_WITHDRAWAL && battle->winner == SIM_DEFENDER);
}

Test(siege_ai, catapults)
{
    besiege(SIM_CATAPULT);
    for (int phase = 0; phase <= 30; phase++)
        EXPECT_GOAL(battle, group, phase,
                    phase < 4 || phase > 20 ? SIM_NOWHERE
                    : phase <= 12           ? corner
                                            : bombard);
    EXPECT_GOAL(battle, group, 200, bombard);
    EXPECT_GOAL(battle, group, 31, sim_at(33, 39));
    cr_expect_eq(group->phase, 31);
    test_run_to(battle, 30);
    EXPECT_GOAL(battle, group, 31, SIM_NOWHERE);
    cr_expect(battle->figures[own].state == SIM_STATE_BOMBARD && group->phase == 32);
    battle->figures[own].shot_failed = true;
    test_run_to(battle, 60);
    cr_expect(group->phase == 27 && sim_same_point(battle->figures[own].goal, bombard));
    test_put(battle, own, sim_at(33, 60));
    EXPECT_GOAL(battle, group, 31, bombard);
}

Test(siege_ai, towers_and_rams)
{
    besiege(SIM_SIEGE_TOWER);
    EXPECT_GOAL(battle, group, 10, corner);
    for (siege->approach = 6; siege->approach <= 11; siege->approach++) {
        EXPECT_GOAL(battle, group, 60, siege->approach > 10 ? sim_at(33, 39) : SIM_NOWHERE);
        cr_expect_eq(group->phase, siege->approach > 10 ? 60 : 61);
        EXPECT_GOAL(battle, group, 61, siege->approach > 6 ? sim_at(33, 39) : SIM_NOWHERE);
    }
    test_put(battle, own, sim_at(33, 70));
    EXPECT_GOAL(battle, group, 11, approach);

    besiege(SIM_RAM);
    for (int i = 0; i < 8; i++) {
        siege->approach = 7 + i % 2;
        battle->map.castle.motte = i / 2 % 2;
        siege->gate_open = i / 4;
        EXPECT_GOAL(battle, group, 0, i >= 1 && i <= 3 ? sim_at(40, 40) : sim_at(40, 68));
    }
}

static void defend(int type)
{
    begin(SIM_DEFENDER, type, sim_at(33, 38));
}

static void lose_the_bailey(int score)
{
    battle->map.castle.motte = true;
    siege->approach = score;
}

Test(siege_ai, a_strong_garrison_sallies)
{
    static const int types[] = {SIM_ARCHER, SIM_PIKEMAN, SIM_MACEMAN, SIM_KNIGHT};
    for (int i = 0; i < 8; i++) {
        defend(types[i % 4]);
        group->group_class = sim_troops[types[i % 4]].group_class;
        test_repaint(battle, SIM_DRAWBRIDGE, sim_at(38, 39), sim_at(38, 39));
        battle->rules = sim_rules_of(i < 4 ? SIM_RULES_GOG : SIM_RULES_RETAIL);
        battle->sides[SIM_DEFENDER].ai.advantage = i < 4 ? 260 : 15;
        decision(battle, group, 0);
        cr_expect(!siege->gate_open && !group->charging);
        battle->sides[SIM_DEFENDER].ai.advantage++;
        EXPECT_GOAL(battle, group, 0, SIM_NOWHERE);
        cr_expect(siege->gate_open && group->charging == (i % 4 > 0));
    }
}

Test(siege_ai, garrison_bows)
{
    static const sim_point posts[] = {{32, 36}, {46, 36}, {29, 18}};
    defend(SIM_ARCHER);
    EXPECT_GOAL(battle, group, 0, SIM_NOWHERE);
    group->group_class = SIM_CLASS_MISSILE;
    for (int i = 0; i < 24; i++)
        EXPECT_GOAL(battle, group, i, i % 2 ? SIM_NOWHERE : posts[i / 2 % 9 < 3 ? i / 2 % 9 : 0]);
    group->firing = 9;
    siege->inside = 2;
    EXPECT_GOAL(battle, group, 0, SIM_NOWHERE);
    siege->inside = 3;
    siege->inner_done = 0;
    EXPECT_GOAL(battle, group, 0, behind_gate);
    lose_the_bailey(1);
    EXPECT_GOAL(battle, group, 0, behind_flag);
}

Test(siege_ai, garrison_foot_and_knights)
{
    defend(SIM_PIKEMAN);
    EXPECT_GOAL(battle, group, 7, behind_flag);
    defend(SIM_KNIGHT);
    for (int phase = 0; phase <= 40; phase++)
        EXPECT_GOAL(battle, group, phase, phase % 20 ? SIM_NOWHERE : reserve);
    siege->inside = 1;
    EXPECT_GOAL(battle, group, 1, behind_flag);
    siege->inside = 0;
    lose_the_bailey(1);
    EXPECT_GOAL(battle, group, 1, behind_flag);
}

Test(siege_ai, garrison_melee)
{
    defend(SIM_MACEMAN);
    for (int phase = 0; phase <= 75; phase++)
        EXPECT_GOAL(battle, group, phase,
                    phase % 15 ? SIM_NOWHERE : sim_at(phase / 15 % 4 == 1 ? 45 : 34, 35));
    siege->holes[0] = sim_at(31, 37);
    siege->holes[1] = sim_at(33, 37);
    EXPECT_GOAL(battle, group_of(battle, figure_of(SIM_DEFENDER, SIM_SWORDSMAN)), 0, sim_at(31, 37));
    EXPECT_GOAL(battle, group, 15, sim_at(33, 37));
    mark_shot_by(battle, group, enemy);
    for (int inside = 3; inside <= 6; inside++) {
        siege->inside = (uint8_t)inside;
        EXPECT_GOAL(battle, group, 1, inside == 3 ? sim_at(30, 32) : inside < 6 ? reserve : behind_flag);
    }
    siege->inside = 0;
    lose_the_bailey(1);
    EXPECT_GOAL(battle, group, 1, behind_flag);
    test_put(battle, enemy, sim_at(29, 30));
    EXPECT_GOAL(battle, group, 1, sim_at(29, 30));
}

/* Gives the castle a wall cell near its flag, and puts a peasant and, a little further off, the archer
 * outside. */
static sim_point prepare_to_face(void)
{
    sim_cell_set(battle, sim_at(41, 26), SIM_CELL_SURFACE, SIM_SURFACE_WALL);
    test_put(battle, enemy + 1, sim_at(31, 48));
    test_put(battle, enemy, sim_at(36, 48));
    return sim_at(41, 26);
}

Test(siege_ai, wall_bows_face_diggers_and_bows_first)
{
    defend(SIM_ARCHER);
    group->group_class = SIM_CLASS_WALL_BOWS;
    sim_point by_keep = prepare_to_face();
    siege->inside = 2;
    lose_the_bailey(3);
    EXPECT_GOAL(battle, group, 0, sim_at(36, 39));
    battle->figures[enemy + 1].state = SIM_STATE_DIG;
    EXPECT_GOAL(battle, group, 0, sim_at(31, 39));
    siege->inside = 3;
    EXPECT_GOAL(battle, group, 0, by_keep);
    siege->inside = 0;
    lose_the_bailey(4);
    EXPECT_GOAL(battle, group, 0, by_keep);
}

Test(siege_ai, oil_avoids_bows_and_waits_for_a_crowd)
{
    defend(SIM_OIL);
    sim_point by_keep = prepare_to_face();
    test_put(battle, enemy, sim_at(36, 46));
    siege->inside = 1;
    EXPECT_GOAL(battle, group, 3, sim_at(31, 39));
    mark_shot_by(battle, group, enemy);
    EXPECT_GOAL(battle, group, 3, by_keep);
    EXPECT_GOAL(battle, group, 4, sim_at(31, 39));
    siege->inside = 2;
    EXPECT_GOAL(battle, group, 4, by_keep);

    siege->inside = 0;
    test_put(battle, enemy + 1, sim_at(35, 44));
    test_put(battle, enemy + 2, sim_at(34, 44));
    EXPECT_GOAL(battle, group, 4, sim_at(34, 39));
    cr_expect(sim_is_living(&battle->figures[own]));
    test_put(battle, enemy + 3, sim_at(39, 44));
    EXPECT_GOAL(battle, group, 4, sim_at(34, 44));
    cr_expect_not(sim_is_living(&battle->figures[own]));
}

Test(siege_ai, oil_on_the_keep_stays_there_and_pours_on_two)
{
    defend(SIM_OIL);
    prepare_to_face();
    sim_cell_set(battle, sim_at(33, 38), SIM_CELL_SURFACE, SIM_SURFACE_KEEP);
    test_put(battle, enemy, sim_at(33, 34));
    EXPECT_GOAL(battle, group, 0, SIM_NOWHERE);
    test_put(battle, enemy + 1, sim_at(31, 35));
    EXPECT_GOAL(battle, group, 0, sim_at(33, 34));
    cr_expect_not(sim_is_living(&battle->figures[own]));
}
