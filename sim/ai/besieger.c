/* The group AI's decisions when it attacks a castle. Until the castle is open it follows a timetable, in
 * which a group's `phase` is the number of decisions that it has taken. */
#include "sim/ai/actions.h"
#include "sim/ai/ai.h"
#include "sim/ai/walls.h"
#include "sim/internal.h"
#include "sim/siege/siege.h"

/* What the `approach` score must be for each step of the plan. */
enum {
    OPEN_ABOVE = 2,
    TOWERS_LATE_ABOVE = 6,
    RAMS_FROM = 8,
    BOWS_DIG_BELOW = 10,
    TOWERS_ABOVE = 10,
    MOAT_CROSSED_FROM = 16,
    NO_MOAT_FROM = 400,
};

static sim_point lane_point(const sim_battle *battle, sim_lane_row row)
{
    return battle->map.castle.lanes[row][battle->ai_lane];
}

static sim_point anchor(const sim_battle *battle, const sim_group *group, sim_lane_row row)
{
    sim_point gate = battle->map.castle.before_gate;
    if (!battle->siege.ai.ram_plan)
        return lane_point(battle, row);
    return group->group_class == SIM_CLASS_MISSILE ? sim_ai_offset(gate, 10, 10) : sim_ai_offset(gate, 2, 15);
}

/* For a lane that ends far up the field, the army first gathers in the corner on that side. */
static sim_point muster(const sim_battle *battle, const sim_group *group, sim_lane_row row)
{
    enum { LAST_FAR_ROW = 60, WEST_CORNER = 6, EAST_CORNER = 74, CORNER_ROW = 74 };
    sim_point end = lane_point(battle, SIM_APPROACH_POINTS);
    if (end.y > LAST_FAR_ROW)
        return anchor(battle, group, row);
    return sim_at(end.x >= SIM_FIELD_SIZE / 2 ? EAST_CORNER : WEST_CORNER, CORNER_ROW);
}

static sim_point stage(const sim_battle *battle)
{
    if (battle->siege.ai.ram_plan)
        return sim_ai_offset(battle->map.castle.before_gate, 2, 12);
    if (battle->siege.approach >= MOAT_CROSSED_FROM && battle->siege.approach < NO_MOAT_FROM)
        return sim_ai_offset(lane_point(battle, SIM_APPROACH_POINTS), 0, 5);
    return lane_point(battle, SIM_MUSTER_POINTS);
}

static sim_point dig(const sim_battle *battle, const sim_group *group)
{
    enum { LEAST_RADIUS = 12 };
    if (battle->siege.approach < MOAT_CROSSED_FROM)
        return sim_find_moat(battle, group->centre, LEAST_RADIUS);
    return battle->siege.approach <= NO_MOAT_FROM ? lane_point(battle, SIM_APPROACH_POINTS) : SIM_NOWHERE;
}

static sim_point climb(const sim_battle *battle, const sim_group *group)
{
    return sim_ai_nearest_wall(battle, group->centre, SIM_AI_FOCUS_RANGE);
}

/* False at the first member that finds no target. */
static bool shoot(sim_battle *battle, const sim_group *group)
{
    SIM_EACH_MEMBER (battle, group, figure) {
        int target = sim_find_shot_target(battle, figure, SIM_AI_FOCUS_RANGE, 0);
        if (!target)
            return false;
        bool out_of_sight = sim_surface_at(battle, figure->at) == SIM_SURFACE_FIELD &&
                            sim_surface_at(battle, battle->figures[target].at) == SIM_SURFACE_COURTYARD;
        if (!out_of_sight && sim_hears_orders(battle, figure)) {
            sim_set_state(battle, figure, SIM_STATE_SHOOT);
            figure->target = (uint8_t)target;
        }
    }
    return true;
}

static bool is_open(const sim_battle *battle)
{
    return battle->siege.approach > OPEN_ABOVE && battle->siege.breach;
}

static int next_turn(sim_battle *battle, const sim_group *group)
{
    uint8_t *turn = &battle->siege.ai.turn[group->group_class];
    *turn = (*turn + 1) % (group->group_class == SIM_CLASS_MELEE ? 6 : 3);
    return *turn;
}

static bool has_only(sim_battle *battle, unsigned types)
{
    return sim_ai_men(battle, SIM_ATTACKER, SIM_AI_SOLDIERS & ~types) == 0;
}

static sim_point bows_at_open_castle(sim_battle *battle, const sim_group *group, int turn)
{
    enum { ROUNDS_OF_SHOOTING = 4, TRIES_AT_GATE = 6 };
    sim_siege_ai *ai = &battle->siege.ai;
    if (has_only(battle, SIM_AI_BOWS))
        return sim_ai_objective(battle);
    if (turn != 0)
        return shoot(battle, group) ? SIM_NOWHERE : climb(battle, group);
    if (ai->rounds[SIM_CLASS_MISSILE] < ROUNDS_OF_SHOOTING) {
        ai->rounds[SIM_CLASS_MISSILE]++;
        return SIM_NOWHERE;
    }
    if (battle->siege.inner_done)
        return sim_ai_objective(battle);
    ai->bow_tries += ai->bow_tries < TRIES_AT_GATE;
    return ai->bow_tries < TRIES_AT_GATE ? sim_ai_objective(battle) : climb(battle, group);
}

static sim_point lead_bows(sim_battle *battle, sim_group *group)
{
    enum { RETURN_PERIOD = 15, LAST_IDLE_PHASE = 10, LAST_DIG = 10, DIG_CYCLE = 16 };
    int turn = next_turn(battle, group);
    if (is_open(battle))
        return bows_at_open_castle(battle, group, turn);
    if (group->phase % RETURN_PERIOD == 0)
        return (group->phase == 0 ? muster : anchor)(battle, group, SIM_SHOOTING_POINTS);
    if (group->phase <= LAST_IDLE_PHASE)
        return SIM_NOWHERE;
    if (battle->siege.approach < BOWS_DIG_BELOW && has_only(battle, SIM_AI_BOWS | SIM_AI_KNIGHTS)) {
        int digs = battle->siege.ai.bow_digs;
        battle->siege.ai.bow_digs = (uint8_t)((digs + 1) % DIG_CYCLE);
        return digs <= LAST_DIG ? dig(battle, group) : stage(battle);
    }
    return shoot(battle, group) ? SIM_NOWHERE : anchor(battle, group, SIM_SHOOTING_POINTS);
}

typedef enum { REST, MUSTER, STAGE, FIRST_DIG, DIG } task;

/* A task, and the phase at which the next takes over. The last of a timetable has 0, and never ends. */
typedef struct {
    uint8_t task, until;
} band;

static const band foot_bands[] = {{MUSTER, 8}, {STAGE, 18}, {FIRST_DIG, 25}, {STAGE, 31}, {DIG, 40},
                                  {STAGE, 51}, {DIG, 60},   {STAGE, 71},     {DIG, 0}};
static const band late_foot_bands[] = {{MUSTER, 20}, {STAGE, 31}, {DIG, 40}, {STAGE, 51},
                                       {DIG, 60},    {STAGE, 71}, {DIG, 0}};
static const band melee_bands[] = {{REST, 6}, {MUSTER, 15}, {STAGE, 25}, {FIRST_DIG, 30}, {STAGE, 41},
                                   {DIG, 50}, {STAGE, 61},  {DIG, 70},   {STAGE, 81},     {DIG, 0}};

static sim_point follow_timetable(sim_battle *battle, sim_group *group, const band *now)
{
    enum { DIG_FOR_GOOD_PHASE = 100 };
    while (now->until && group->phase >= now->until)
        now++;
    if (now->task == FIRST_DIG && battle->map.castle.motte)
        group->phase = DIG_FOR_GOOD_PHASE;
    return now->task == REST     ? SIM_NOWHERE
           : now->task == MUSTER ? muster(battle, group, SIM_MUSTER_POINTS)
           : now->task == STAGE  ? stage(battle)
                                 : dig(battle, group);
}

static sim_point lead_foot(sim_battle *battle, sim_group *group)
{
    enum { CHARGE_ABOVE = 150, ROUNDS_AT_STAGE = 6 };
    uint8_t *rounds = &battle->siege.ai.rounds[SIM_CLASS_FOOT];
    int turn = next_turn(battle, group);
    if (!is_open(battle))
        return follow_timetable(battle, group, battle->rules.late_foot_bands ? late_foot_bands : foot_bands);
    if (battle->sides[SIM_ATTACKER].ai.advantage > CHARGE_ABOVE)
        sim_ai_charge(battle, group);
    else if (turn == 0 && *rounds > ROUNDS_AT_STAGE)
        return sim_ai_objective(battle);
    else if (turn == 0)
        ++*rounds;
    else if (*rounds < ROUNDS_AT_STAGE)
        return stage(battle);
    return SIM_NOWHERE;
}

static sim_point lead_melee(sim_battle *battle, sim_group *group)
{
    enum { ADVANCE_PERIOD = 3, HOLD_TURN = 5 };
    int turn = next_turn(battle, group);
    if (!is_open(battle))
        return follow_timetable(battle, group, melee_bands);
    return turn % ADVANCE_PERIOD == 0 ? sim_ai_objective(battle)
           : turn == HOLD_TURN        ? group->centre
                                      : SIM_NOWHERE;
}

static sim_point lead_knights(sim_battle *battle, sim_group *group)
{
    enum { LAST_MUSTER_PHASE = 9, LAST_APPROACH_PHASE = 30 };
    if (has_only(battle, SIM_AI_KNIGHTS) && !battle->siege.breach)
        battle->siege.withdrawn = true;
    int turn = next_turn(battle, group);
    if (is_open(battle))
        return turn == 0 ? sim_ai_objective(battle) : SIM_NOWHERE;
    if (group->phase > LAST_APPROACH_PHASE)
        return SIM_NOWHERE;
    return (group->phase <= LAST_MUSTER_PHASE ? muster : anchor)(battle, group, SIM_APPROACH_POINTS);
}

/* Sends engines at the first low wall found within the radii, measured from the first that is not at work. */
static sim_point seek_wall(sim_battle *battle, sim_group *group, int radius, int most_radius,
                           sim_lane_row otherwise)
{
    SIM_EACH_MEMBER (battle, group, lead) {
        if (lead->state == SIM_STATE_BOMBARD)
            continue;
        group->phase--; /* This decision does not count. */
        for (; radius <= most_radius; radius++) {
            sim_point wall = sim_ai_wall_in_line(battle, lead->at, radius);
            if (sim_on_field(wall))
                return wall;
        }
        return anchor(battle, group, otherwise);
    }
    return SIM_NOWHERE;
}

static sim_point lead_catapults(sim_battle *battle, sim_group *group)
{
    enum { FIRST_MUSTER = 4, FIRST_ADVANCE = 13, LAST_ADVANCE = 20, LAST_WAIT = 30, RETURN_PERIOD = 100 };
    int range = sim_weapons[SIM_STONE].range;
    if (group->phase < FIRST_ADVANCE)
        return group->phase < FIRST_MUSTER ? SIM_NOWHERE : muster(battle, group, SIM_CATAPULT_POINTS);
    if (group->phase <= LAST_ADVANCE || group->phase % RETURN_PERIOD == 0)
        return anchor(battle, group, SIM_CATAPULT_POINTS);
    return group->phase > LAST_WAIT ? seek_wall(battle, group, range, range, SIM_CATAPULT_POINTS)
                                    : SIM_NOWHERE;
}

void sim_ai_recall_catapults(sim_battle *battle, sim_group *group)
{
    enum { SHORT_WAIT_PHASE = 27 };
    sim_ai_go(battle, group, lane_point(battle, SIM_CATAPULT_POINTS));
    group->phase = SHORT_WAIT_PHASE;
}

static sim_point lead_towers(sim_battle *battle, sim_group *group)
{
    enum { LAST_MUSTER_PHASE = 10, LAST_PATIENT_PHASE = 60, LEAST_RADIUS = 10, MOST_RADIUS = 30 };
    if (group->phase <= LAST_MUSTER_PHASE)
        return muster(battle, group, SIM_APPROACH_POINTS);
    if (battle->siege.approach > (group->phase > LAST_PATIENT_PHASE ? TOWERS_LATE_ABOVE : TOWERS_ABOVE))
        return seek_wall(battle, group, LEAST_RADIUS, MOST_RADIUS, SIM_APPROACH_POINTS);
    return SIM_NOWHERE;
}

static sim_point lead_rams(sim_battle *battle, sim_group *group)
{
    bool cut_off = battle->siege.approach < RAMS_FROM && !battle->map.castle.motte;
    return battle->siege.gate_open || cut_off ? group->home : battle->map.castle.before_gate;
}

void sim_ai_decide_as_besieger(sim_battle *battle, sim_group *group)
{
    /* Each gives the group's new goal, or SIM_NOWHERE. */
    static sim_point (*const leaders[])(sim_battle *, sim_group *) = {
        [SIM_CLASS_MISSILE] = lead_bows,       [SIM_CLASS_FOOT] = lead_foot,
        [SIM_CLASS_MELEE] = lead_melee,        [SIM_CLASS_KNIGHT] = lead_knights,
        [SIM_CLASS_CATAPULT] = lead_catapults, [SIM_CLASS_TOWER] = lead_towers,
        [SIM_CLASS_RAM] = lead_rams,
    };
    sim_ai_go(battle, group, leaders[group->group_class](battle, group));
}
