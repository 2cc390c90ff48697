/* The state hash: XXH64 over a canonical serialisation.
 *
 * Every value that is not 0 is written as (section, member, index, value), where a member is known by its
 * place in its table below. So the layout in memory does not matter, and a member added at the end of a
 * table, or a section at the end of the list, leaves the hashes of battles that never set it as they were. */
#define XXH_STATIC_LINKING_ONLY
#include <string.h>
#include <xxhash.h>

#include "sim/battle.h"

typedef struct {
    size_t offset, size; /* Of the whole member, which may be an array. */
    size_t width;        /* Of one value. */
    bool is_signed;
} member;

#define AT(type, name) (((type *)0)->name)
#define IS_SIGNED(value) _Generic((value), int8_t : true, int16_t : true, int32_t : true, default : false)
/* `first` names the member's first value. */
#define VALUES(type, name, first)                                                                       \
    {                                                                                                   \
        offsetof(type, name), sizeof AT(type, name), sizeof AT(type, first), IS_SIGNED(AT(type, first)) \
    }

#define F(name) VALUES(sim_figure, name, name)
#define F_POINT(name) VALUES(sim_figure, name, name.x)
#define G(name) VALUES(sim_group, name, name)
#define G_POINT(name) VALUES(sim_group, name, name.x)
#define M(name) VALUES(sim_missile, name, name)
#define M_POINT(name) VALUES(sim_missile, name, name.x)
#define S(name) VALUES(sim_battle_side, name, name)
#define W(name) VALUES(sim_siege, name, name)
#define B(name) VALUES(sim_battle, name, name)

/* clang-format off */
static const member figure_members[] = {
    F(owner), F(side), F(type), F(group), F(human), F(state), F(resume), F(wait), F(dead_for), F(deployed_rows),
    F(age), F(men), F(last_men), F(hits), F(band), F(attack), F_POINT(at), F_POINT(goal), F(facing), F(ready),
    F(moving), F(arrived), F(progress), F(pace_count), F(placed), F(ignore_enemy), F(goal_distance), F(on_path),
    F(path_left), F(search_cooldown), F(failures), F(searches), F(opponent), F(role), F(strike_facing), F(bout),
    F(guard), F(opening_blow_spent), F(target), F(crowding), F(reload_count), F(shot_glow), F(shot_by),
    F(was_shot), F(shot_failed), F(stand_fast), VALUES(sim_figure, path, path[0][0]),
    F_POINT(work), F(working), F(load), F(heading), F(detour),
};

static const member group_members[] = {
    G(owner), G(side), G(group_class), G(members), G(human), G_POINT(centre), G_POINT(goal), G(reform_timer),
    G(column), G(requested), G(charging), G(in_melee), G(ordered_target), G(fire_point), G(disengage),
    G(hit_memory), G(last_shooter), G(firing), G(shots_failing), G(withdrawing), G(hit_count), G(think),
    G(phase), G(back_offs), G_POINT(aim), G_POINT(home),
};

static const member missile_members[] = {
    M(owner), M(weapon), M(shooter), M(link), M_POINT(origin), M_POINT(cell), M_POINT(position), M_POINT(end),
    M_POINT(left), M(error), M(x_major), M(blocked), M(course), M(drop), M(age), M(power), M(expiry),
    M(fire_point), M(launch_height), M(blaze), M(hidden_surface),
};

static const member side_members[] = {
    S(owner), S(human), S(has_charged), S(first_figure), S(figure_count),
    VALUES(sim_battle_side, entered, entered.count[0]), VALUES(sim_battle_side, survivors, survivors.count[0]),
    S(ai.advantage), S(ai.commit), S(ai.engagements), S(ai.call_pending),
    VALUES(sim_battle_side, ai.call, ai.call.x),
};

static const member battle_members[] = {
    VALUES(sim_battle, rules, rules.reform_period), B(tick), B(size_class), B(ending), B(winner), B(quiet_since),
    B(men_last_tick), VALUES(sim_battle, last_fire_point, last_fire_point.x), B(fire_spreading),
    B(humans_in_woods), VALUES(sim_battle, random, random.a), B(ai_lane), B(ai_post_set), B(estimate_count),
    VALUES(sim_battle, map.terrain, map.terrain[0]), VALUES(sim_battle, map.sides, map.sides[0].anchors[0].x),
    VALUES(sim_battle, occupant, occupant[0]), VALUES(sim_battle, first_missile, first_missile[0]),
    VALUES(sim_battle, cost, cost[0]), VALUES(sim_battle, map.heights, map.heights[0]),
    B(map.castle.present), B(map.castle.stone), B(map.castle.level), B(map.castle.inner_gate),
    B(map.castle.motte), B(map.castle.dry_start),
    VALUES(sim_battle, map.castle.wall_posts, map.castle.wall_posts[0][0].x),
    VALUES(sim_battle, map.castle.lanes, map.castle.lanes[0][0].x),
    VALUES(sim_battle, map.castle.before_gate, map.castle.before_gate.x),
};

static const member siege_members[] = {
    W(approach), W(breach), W(outer_hits), W(inner_hits), W(gate_open), W(inner_done), W(has_drawbridge),
    W(flag_taken), W(withdrawn), W(has_burned), W(engines), W(inside), VALUES(sim_siege, flag_point, flag_point.x),
    VALUES(sim_siege, gate_point, gate_point.x), VALUES(sim_siege, holes, holes[0].x),
    VALUES(sim_siege, hole_guards, hole_guards[0]), VALUES(sim_siege, cells, cells[0]), W(ai.ram_plan),
    VALUES(sim_siege, ai.turn, ai.turn[0]), VALUES(sim_siege, ai.rounds, ai.rounds[0]), W(ai.bow_tries),
    W(ai.bow_digs), VALUES(sim_siege, ai.cursor, ai.cursor[0]),
};
/* clang-format on */

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define RECORDS(name, members)                                                                          \
    {                                                                                                   \
        offsetof(sim_battle, name), sizeof *AT(sim_battle, name), COUNT(AT(sim_battle, name)), members, \
            COUNT(members)                                                                              \
    }

static const struct {
    size_t offset, stride, records;
    const member *members;
    size_t member_count;
} sections[] = {
    {0, 0, 1, battle_members, COUNT(battle_members)},
    RECORDS(sides, side_members),
    RECORDS(figures, figure_members),
    RECORDS(groups, group_members),
    RECORDS(missiles, missile_members),
    {offsetof(sim_battle, siege), 0, 1, siege_members, COUNT(siege_members)},
};

static uint32_t read_value(const uint8_t *bytes, const member *m)
{
    if (m->width == sizeof(uint8_t))
        return m->is_signed ? (uint32_t)(int8_t)*bytes : *bytes;
    if (m->width == sizeof(uint16_t)) {
        uint16_t value;
        memcpy(&value, bytes, sizeof value);
        return m->is_signed ? (uint32_t)(int16_t)value : value;
    }
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static void hash_member(XXH64_state_t *state, const uint8_t *record, const member *m, const uint8_t key[3])
{
    for (size_t i = 0; i * m->width < m->size; i++) {
        uint32_t value = read_value(record + m->offset + i * m->width, m);
        if (value == 0)
            continue;
        const uint8_t entry[] = {key[0],
                                 key[1],
                                 key[2],
                                 (uint8_t)i,
                                 (uint8_t)(i >> 8),
                                 (uint8_t)value,
                                 (uint8_t)(value >> 8),
                                 (uint8_t)(value >> 16),
                                 (uint8_t)(value >> 24)};
        XXH64_update(state, entry, sizeof entry);
    }
}

uint64_t sim_battle_hash(const sim_battle *battle)
{
    XXH64_state_t state;
    XXH64_reset(&state, 0);
    for (size_t s = 0; s < COUNT(sections); s++) {
        for (size_t r = 0; r < sections[s].records; r++) {
            const uint8_t *record = (const uint8_t *)battle + sections[s].offset + r * sections[s].stride;
            for (size_t m = 0; m < sections[s].member_count; m++)
                hash_member(&state, record, &sections[s].members[m],
                            (const uint8_t[]){(uint8_t)s, (uint8_t)r, (uint8_t)m});
        }
    }
    return XXH64_digest(&state);
}
