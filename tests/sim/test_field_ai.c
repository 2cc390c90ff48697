/* The group AI on an open field. Figure 1, at (40,60), is the computer's; the human's follow, from (40,20).
 */
#include "sim/ai/actions.h"
#include "tests/sim/decisions.h"

enum { WARY = 5, BOLD = 6 };

static sim_battle *battle;
static sim_group *group;
static sim_ai_side *ai;

static void begin(int type, int advantage)
{
    sim_setup setup = test_duel(type, sim_at(40, 60), SIM_ARCHER, sim_at(40, 20));
    setup.armies[SIM_DEFENDER].count[SIM_ARCHER] = 12;
    setup.computer[SIM_ATTACKER] = true;
    for (int i = 0; i < SIM_WAYPOINTS; i++)
        setup.map.sides[SIM_ATTACKER].waypoints[i] = sim_at(10 + i, 30);
    for (int i = 0; i < SIM_POST_SETS * SIM_POSTS; i++)
        setup.map.sides[SIM_ATTACKER].posts[i / SIM_POSTS][i % SIM_POSTS] =
            sim_at(10 + i % SIM_POSTS, 70 + i / SIM_POSTS);
    battle = test_start(&setup);
    battle->ai_lane = 3;
    battle->ai_post_set = 1;
    group = group_of(battle, 1);
    ai = &battle->sides[SIM_ATTACKER].ai;
    ai->advantage = advantage;
}

Test(field_ai, the_estimate_weighs_each_computer_side_against_the_other)
{
    for (sim_rule_set set = SIM_RULES_GOG; set <= SIM_RULES_RETAIL; set++) {
        /* Weighted, these are 170 and 100. */
        sim_setup setup = test_setup(ARMY(10, 10, 10, 10, 10, 10, 10), ARMY(100));
        setup.rules = sim_rules_of(set);
        setup.computer[SIM_ATTACKER] = setup.computer[SIM_DEFENDER] = true;
        battle = test_start(&setup);
        for (int round = 1; round <= 3; round++) {
            int jitter = (int)(battle->random.a & 31) - 10;
            cr_expect(battle->sides[SIM_ATTACKER].ai.advantage == 70 + jitter &&
                      battle->sides[SIM_DEFENDER].ai.advantage == -42 + jitter);
            test_run_to(battle, (uint32_t)round * (set == SIM_RULES_GOG ? 101 : 100));
        }
    }
}

Test(field_ai, soldiers_decide_every_200_ticks_out_of_melee_and_a_human_side_never)
{
    for (int type = 0; type < SIM_TROOP_TYPES; type++) {
        begin(SIM_PEASANT, WARY);
        group->group_class = sim_troops[type].group_class;
        cr_expect_eq(ticks_to_decide(battle, group, false), sim_is_soldier(type) ? 200 : 0);
        cr_expect_eq(ticks_to_decide(battle, group, true), 0);
    }
    begin(SIM_PEASANT, WARY);
    test_run_to(battle, 450);
    cr_expect(group->phase == 2 && group_of(battle, 2)->phase == 0);
}

Test(field_ai, retail_needs_a_greater_advantage_and_replans_later)
{
    begin(SIM_ARCHER, 15);
    battle->rules = sim_rules_of(SIM_RULES_RETAIL);
    EXPECT_GOAL(battle, group, 10, SIM_NOWHERE);
    ai->advantage = 16;
    EXPECT_GOAL(battle, group, 10, sim_at(40, 40));
    test_run_to(battle, 20);
    cr_expect_eq(group->reform_timer, 600);
}

Test(field_ai, the_nearest_group_must_be_in_range_and_large_enough)
{
    begin(SIM_PEASANT, WARY);
    cr_expect_eq(sim_ai_nearest(battle, group, 40, 3), group_of(battle, 2));
    cr_expect_null(sim_ai_nearest(battle, group, 39, 3));
    cr_expect_null(sim_ai_nearest(battle, group, 40, 4));
}

Test(field_ai, approach_and_back_off_move_by_the_gaps)
{
    /* From (40,60): the enemy's centre, and the goals of an approach and of a back-off. */
    static const sim_point cases[][3] = {
        {{47, 53}, {40, 60}, {38, 62}}, {{45, 52}, {40, 56}, {40, 62}}, {{34, 79}, {37, 69}, {42, 58}},
        {{44, 57}, {40, 60}, {38, 60}}, {{37, 63}, {40, 60}, {40, 58}}, {{40, 60}, {40, 60}, {40, 58}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        begin(SIM_ARCHER, WARY);
        sim_group *enemy = group_of(battle, 2);
        enemy->centre = cases[i][0];
        sim_ai_approach(battle, group, enemy);
        cr_expect(sim_same_point(group->goal, cases[i][1]), "approach %zu", i);
        group->goal = group->centre;
        sim_ai_back_off(battle, group, enemy);
        cr_expect(sim_same_point(group->goal, cases[i][2]) && group->withdrawing && group->back_offs == 1,
                  "back off %zu", i);
    }
}

Test(field_ai, bold_shooters)
{
    begin(SIM_ARCHER, BOLD);
    for (int phase = 0; phase < 25; phase++)
        EXPECT_GOAL(battle, group, phase,
                    phase < 10                   ? SIM_NOWHERE
                    : phase >= 18 && phase <= 20 ? sim_at(40, 60)
                                                 : sim_at(40, 40));
    group->hit_memory = 1;
    EXPECT_GOAL(battle, group, 12, SIM_NOWHERE);
    cr_expect(battle->figures[1].state == SIM_STATE_SHOOT && battle->figures[1].target == 2);
}

Test(field_ai, wary_shooters)
{
    begin(SIM_ARCHER, WARY);
    for (int phase = 0; phase < 9; phase++)
        EXPECT_GOAL(battle, group, phase, phase % 4 ? SIM_NOWHERE : sim_at(10, 71));
    ai->call_pending = true;
    ai->call = sim_at(40, 20);
    EXPECT_GOAL(battle, group, 4, sim_at(10, 69));
    cr_expect_not(ai->call_pending);

    mark_shot_by(battle, group, 2);
    group->hit_count = 10;
    EXPECT_GOAL(battle, group, 4, SIM_NOWHERE);
    cr_expect_eq(battle->figures[1].state, SIM_STATE_SHOOT);
    group->hit_count = 11;
    group->firing = 1;
    EXPECT_GOAL(battle, group, 4, SIM_NOWHERE);
    group->firing = 0;
    EXPECT_GOAL(battle, group, 4, sim_at(10, 71));
    EXPECT_GOAL(battle, group, 4, SIM_NOWHERE);

    ai->commit = 1;
    group->hit_count = 0;
    EXPECT_GOAL(battle, group, 4, sim_at(40, 40));
    cr_expect_not(group->withdrawing);
}

static const struct {
    int type, first_march, first_charge, range, post, period, back_offs;
} fighters[] = {
    {SIM_PIKEMAN, 2, 10, 8, 2, 5, 1}, {SIM_MACEMAN, 4, 13, 9, 1, 8, 2}, {SIM_KNIGHT, 4, 13, 9, 1, 8, 2}};

Test(field_ai, bold_fighters)
{
    for (int i = 0; i < 3; i++) {
        begin(fighters[i].type, BOLD);
        for (int phase = 0; phase <= fighters[i].first_charge; phase++) {
            bool marches = phase >= fighters[i].first_march && phase < fighters[i].first_charge;
            EXPECT_GOAL(battle, group, phase, marches ? sim_at(10, 30) : SIM_NOWHERE);
            cr_expect_eq(group->charging, phase == fighters[i].first_charge);
        }
        cr_expect_eq(battle->figures[1].state, SIM_STATE_CHASE);
        mark_shot_by(battle, group, 2);
        EXPECT_GOAL(battle, group, 0, sim_at(41, 20));
    }
}

Test(field_ai, wary_fighters_keep_their_post_until_the_enemy_is_near)
{
    for (int i = 0; i < 3; i++) {
        begin(fighters[i].type, WARY);
        group->back_offs = (uint32_t)fighters[i].back_offs - 1;
        group_of(battle, 2)->centre = sim_at(40, 59 - fighters[i].range);
        for (int phase = 0; phase < 17; phase++)
            EXPECT_GOAL(battle, group, phase,
                        phase % fighters[i].period ? SIM_NOWHERE : sim_at(10 + fighters[i].post, 71));
        group->back_offs++;
        EXPECT_GOAL(battle, group, 0, SIM_NOWHERE);
        cr_expect_not(group->charging);
        group_of(battle, 2)->centre.y++;
        decision(battle, group, 0);
        cr_expect(group->charging);
    }
}

Test(field_ai, wary_fighters_under_fire_call_for_help_or_commit)
{
    begin(SIM_PIKEMAN, WARY);
    battle->rules.ai_budget = 2;
    mark_shot_by(battle, group, 2);
    EXPECT_GOAL(battle, group, 1, sim_at(40, 62));
    cr_expect(ai->call_pending && sim_same_point(ai->call, sim_at(41, 20)) && !group->charging);

    battle->figures[1].men = 8; /* Enough to deserve one archer. */
    decision(battle, group, 1);
    cr_expect(ai->commit == 20 && group->charging);
    decision(battle, group, 1);
    cr_expect_eq(ai->commit, 23);
    group->hit_memory = 0;
    for (int left = 22; left >= 0; left--) {
        decision(battle, group, 1);
        cr_expect(ai->commit == left && group->charging == (left > 0));
    }
}
