/* The group AI's decisions when it holds a castle. It gives ground as more attackers stand in a courtyard. */
#include "sim/ai/actions.h"
#include "sim/ai/ai.h"
#include "sim/ai/walls.h"
#include "sim/internal.h"
#include "sim/siege/siege.h"

/* How many attacking figures inside the castle make each class fall back. */
enum {
    KNIGHTS_TO_FLAG = 1,
    OIL_TO_KEEP = 2,
    BOWS_FALL_BACK = 3,
    MELEE_TO_RESERVE = 4,
    MELEE_TO_FLAG = 6,
};

/* A garrison that is far stronger lowers the drawbridge, and all but its missile troops charge out. */
static bool sallies(sim_battle *battle, sim_group *group)
{
    enum { GOG_THRESHOLD = 260 };
    int threshold = battle->rules.sortie_threshold ? battle->rules.sortie_threshold : GOG_THRESHOLD;
    if (battle->sides[SIM_DEFENDER].ai.advantage <= threshold)
        return false;
    sim_lower_drawbridge(battle);
    if (group->group_class != SIM_CLASS_MISSILE)
        sim_ai_charge(battle, group);
    return true;
}

static bool bailey_has_fallen(const sim_battle *battle)
{
    return battle->map.castle.motte && battle->siege.approach;
}

static sim_point wall_post(const sim_battle *battle, sim_wall_post_row row, int first)
{
    for (int i = 0; i < SIM_WALL_POSTS; i++) {
        sim_point post = battle->map.castle.wall_posts[row][(first + i) % SIM_WALL_POSTS];
        if (sim_point_is_set(post))
            return sim_ai_offset(post, -1, -2);
    }
    return SIM_NOWHERE;
}

static sim_point next_wall_post(sim_battle *battle, sim_wall_post_row row, int used)
{
    int first = battle->siege.ai.cursor[row];
    battle->siege.ai.cursor[row] = (uint8_t)((first + 1) % used);
    return wall_post(battle, row, first);
}

static sim_point wall_by_keep(const sim_battle *battle)
{
    enum { CELLS_SOUTH = 4, RADIUS = 5 };
    return sim_ai_nearest_wall(battle, sim_ai_offset(battle->siege.flag_point, 0, CELLS_SOUTH), RADIUS);
}

typedef enum { PREFER_BOWS, AVOID_BOWS } taste;

static const sim_figure *weighted_target(sim_battle *battle, const sim_figure *searcher, taste bows)
{
    enum { WORST_SCORE = 160, MACHINE_PENALTY = 35, DIGGER_DIVISOR = 4 };
    const sim_figure *ordered = &battle->figures[battle->groups[searcher->group].ordered_target];
    const sim_figure *best = NULL;
    int best_score = WORST_SCORE;
    SIM_EACH_FIGURE (battle, other) {
        if (other->owner == searcher->owner || !sim_is_living(other) ||
            sim_distance(searcher->at, other->at) > SIM_AI_FOCUS_RANGE)
            continue;
        int score = other == ordered ? 0 : sim_block_distance(searcher->at, other->at);
        if (!sim_is_soldier(other->type))
            score += sim_is_shooter(searcher) ? MACHINE_PENALTY : WORST_SCORE;
        else if (other->state == SIM_STATE_DIG)
            score /= DIGGER_DIVISOR;
        else if (sim_is_shooter(other))
            score = bows == PREFER_BOWS ? score / 2 : score * 2;
        if (score < best_score) {
            best_score = score;
            best = other;
        }
    }
    return best;
}

static sim_point wall_facing_enemy(sim_battle *battle, const sim_group *group, taste bows)
{
    enum { RADIUS = 20 };
    SIM_EACH_MEMBER (battle, group, figure) {
        const sim_figure *target = weighted_target(battle, figure, bows);
        sim_point wall = target ? sim_ai_nearest_wall(battle, target->at, RADIUS) : SIM_NOWHERE;
        if (sim_on_field(wall))
            return wall;
    }
    return SIM_NOWHERE;
}

static sim_point lead_bows(sim_battle *battle, sim_group *group)
{
    if (sallies(battle, group))
        return SIM_NOWHERE;
    if (bailey_has_fallen(battle))
        return battle->siege.flag_point;
    if (battle->siege.inside >= BOWS_FALL_BACK)
        return sim_ai_objective(battle);
    if (group->phase % 2 == 0 && !group->firing)
        return next_wall_post(battle, SIM_MISSILE_POSTS, SIM_MISSILE_POSTS_USED);
    return SIM_NOWHERE;
}

static sim_point lead_foot(sim_battle *battle, sim_group *group)
{
    return sallies(battle, group) ? SIM_NOWHERE : battle->siege.flag_point;
}

/* The hole in the wall that the group guards, or SIM_NOWHERE. */
static sim_point claim_hole(sim_siege *siege, int group)
{
    for (int i = 0; i < SIM_MAX_HOLES && sim_point_is_set(siege->holes[i]); i++) {
        /* Holes are claimed in order and never given up, so a group meets its own before any free one. */
        if (!siege->hole_guards[i])
            siege->hole_guards[i] = (uint8_t)group;
        if (siege->hole_guards[i] == group)
            return siege->holes[i];
    }
    return SIM_NOWHERE;
}

static sim_point cover_near(const sim_battle *battle, sim_point hole)
{
    enum { RADIUS = 5 };
    sim_point corner = sim_square_start(hole, RADIUS);
    sim_point best = SIM_NOWHERE;
    SIM_EACH_IN_SQUARE (hole, RADIUS, cell)
        if (sim_surface_at(battle, cell) == SIM_SURFACE_COURTYARD &&
            (!sim_on_field(best) || sim_block_distance(corner, cell) < sim_block_distance(corner, best)))
            best = cell;
    return best;
}

static sim_point lead_melee(sim_battle *battle, sim_group *group)
{
    enum { POST_PERIOD = 15 };
    sim_point hole = claim_hole(&battle->siege, (int)(group - battle->groups));
    const sim_group *shooter = sim_ai_shooting_at(battle, group);
    if (sallies(battle, group))
        return SIM_NOWHERE;
    if (shooter && sim_surface_at(battle, shooter->centre) >= SIM_SURFACE_WALL)
        return shooter->centre;
    if (bailey_has_fallen(battle) || battle->siege.inside >= MELEE_TO_FLAG)
        return battle->siege.flag_point;
    if (battle->siege.inside >= MELEE_TO_RESERVE)
        return wall_post(battle, SIM_RESERVE_POSTS, 0);
    if (shooter && sim_on_field(hole))
        return cover_near(battle, hole);
    if (group->phase % POST_PERIOD != 0)
        return SIM_NOWHERE;
    return sim_on_field(hole) ? hole : next_wall_post(battle, SIM_MELEE_POSTS, SIM_MELEE_POSTS_USED);
}

static sim_point lead_knights(sim_battle *battle, sim_group *group)
{
    enum { POST_PERIOD = 20 };
    if (sallies(battle, group))
        return SIM_NOWHERE;
    if (bailey_has_fallen(battle) || battle->siege.inside >= KNIGHTS_TO_FLAG)
        return battle->siege.flag_point;
    return group->phase % POST_PERIOD == 0 ? wall_post(battle, SIM_RESERVE_POSTS, 0) : SIM_NOWHERE;
}

/* The first cell of a crowd that is worth a pot of oil, or SIM_NOWHERE. */
static sim_point find_crowd(sim_battle *battle, const sim_group *group, bool on_keep)
{
    enum { KEEP_RADIUS = 4, KEEP_CROWD = 2, WALL_RADIUS = 6, WALL_CROWD = 3 };
    int radius = on_keep ? KEEP_RADIUS : WALL_RADIUS;
    sim_point first = SIM_NOWHERE;
    int count = 0;
    SIM_EACH_IN_SQUARE (group->centre, radius, cell) {
        const sim_figure *figure = sim_figure_at(battle, cell);
        if (sim_is_living(figure) && figure->owner != group->owner &&
            sim_surface_at(battle, cell) <= SIM_SURFACE_KEEP && count++ == 0)
            first = cell;
    }
    return count >= (on_keep ? KEEP_CROWD : WALL_CROWD) ? first : SIM_NOWHERE;
}

static sim_point lead_oil(sim_battle *battle, sim_group *group)
{
    enum { FLINCH_PERIOD = 3 };
    bool aloft = sim_height_at(battle, group->centre) >= SIM_WALL_HEIGHT;
    bool on_keep = sim_surface_at(battle, group->centre) >= SIM_SURFACE_KEEP;
    sim_point crowd = aloft ? find_crowd(battle, group, on_keep) : SIM_NOWHERE;
    if (sim_on_field(crowd))
        return crowd;
    if (bailey_has_fallen(battle) || battle->siege.inside >= OIL_TO_KEEP)
        return wall_by_keep(battle);
    if (aloft && on_keep)
        return SIM_NOWHERE;
    if (group->phase % FLINCH_PERIOD == 0 && group->hit_memory)
        return wall_by_keep(battle);
    return wall_facing_enemy(battle, group, AVOID_BOWS);
}

static sim_point lead_wall_bows(sim_battle *battle, sim_group *group)
{
    enum { LAST_SAFE_APPROACH = 3 };
    if ((battle->map.castle.motte && battle->siege.approach > LAST_SAFE_APPROACH) ||
        battle->siege.inside >= BOWS_FALL_BACK)
        return wall_by_keep(battle);
    return wall_facing_enemy(battle, group, PREFER_BOWS);
}

void sim_ai_decide_as_garrison(sim_battle *battle, sim_group *group)
{
    /* Each gives the group's new goal, or SIM_NOWHERE. */
    static sim_point (*const leaders[SIM_CLASS_COUNT])(sim_battle *, sim_group *) = {
        [SIM_CLASS_MISSILE] = lead_bows, [SIM_CLASS_FOOT] = lead_foot,
        [SIM_CLASS_MELEE] = lead_melee,  [SIM_CLASS_KNIGHT] = lead_knights,
        [SIM_CLASS_OIL] = lead_oil,      [SIM_CLASS_WALL_BOWS] = lead_wall_bows,
    };
    if (leaders[group->group_class])
        sim_ai_go(battle, group, leaders[group->group_class](battle, group));
}
