#include "protocol/replay_referee.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/describe.h"
#include "protocol/json.h"
#include "protocol/replay_file.h"

/* clang-format off */
#define T proto_verdict
static DESCRIBE(verdict_record,
    {BOOL(verified)},
    {U32(sums)},
    {U32(matched)},
    {INT(first_difference, 1, PROTO_MOST_TICKS)},
    {INT(figure_sum, 0, UINT8_MAX)},
    {INT(missile_sum, 0, UINT8_MAX)},
    {INTS(figure_sums, 0, UINT8_MAX)},
    {INTS(missile_sums, 0, UINT8_MAX)},
    {TEXT(detail, 1, PROTO_SENTENCE_MAX)});
#undef T
/* clang-format on */

void proto_replay_add_verdict(proto_buffer *file, const proto_verdict *verdict)
{
    proto_replay_file_add(file, "referee", &verdict_record, verdict);
}

typedef struct {
    const char *name;
    int64_t value;
} named_value;

static void add_values(proto_buffer *file, const char *tag, const named_value *values, size_t count)
{
    msgpack_packer packer = proto_packer(file);
    msgpack_pack_array(&packer, 2);
    proto_pack_text(&packer, tag);
    msgpack_pack_map(&packer, count);
    for (size_t i = 0; i < count; i++) {
        proto_pack_text(&packer, values[i].name);
        msgpack_pack_int64(&packer, values[i].value);
    }
}

/* clang-format off */
#define V(member) {#member, record->member}
#define POINT(member) V(member.x), V(member.y)

static void add_figure(proto_buffer *file, int id, const sim_figure *record, int path_sum)
{
    const named_value values[] = {
        {"id", id}, V(owner), V(side), V(type), V(group), V(human), V(state), V(resume), V(wait), V(dead_for),
        V(deployed_rows), V(age), V(men), V(last_men), V(hits), V(band), V(attack), POINT(at), POINT(goal),
        V(facing), V(ready), V(moving), V(arrived), V(progress), V(pace_count), V(placed), V(ignore_enemy),
        V(goal_distance), V(on_path), V(path_left), V(search_cooldown), V(failures), V(searches),
        {"path_sum", path_sum}, V(opponent), V(role), V(strike_facing), V(bout), V(guard),
        V(opening_blow_spent), V(target), V(crowding), V(reload_count), V(shot_glow), V(shot_by), V(was_shot),
        V(shot_failed), V(stand_fast), POINT(work), V(working), V(load), V(heading), V(detour)};
    add_values(file, "figure", values, COUNT_OF(values));
}

static void add_missile(proto_buffer *file, int id, const sim_missile *record)
{
    const named_value values[] = {
        {"id", id}, V(owner), V(weapon), V(shooter), V(link), POINT(cell), POINT(position), POINT(end),
        POINT(left), V(error), V(x_major), V(blocked), V(course), V(drop), V(age), V(power), V(expiry),
        V(fire_point), V(launch_height), V(blaze), V(hidden_surface)};
    add_values(file, "missile", values, COUNT_OF(values));
}
/* clang-format on */

/* A free record can still hold one byte that counts. */
void proto_replay_add_state(proto_buffer *file, const sim_battle *battle)
{
    for (int id = 1; id <= SIM_MAX_FIGURES; id++)
        if (battle->figures[id].owner || battle->figures[id].shot_failed)
            add_figure(file, id, &battle->figures[id], sim_path_sum(battle, id));
    for (int id = 1; id <= SIM_MAX_MISSILES; id++)
        if (battle->missiles[id].owner || battle->missiles[id].link)
            add_missile(file, id, &battle->missiles[id]);
}

typedef struct {
    json_t *verdict, *figures, *missiles;
    proto_replay_info info;
    proto_scratch scratch;
    proto_fault fault;
} reader;

static json_t *values_json(const msgpack_object *fields)
{
    json_t *json = json_object();
    for (size_t i = 0; fields->type == MSGPACK_OBJECT_MAP && i < fields->via.map.size; i++) {
        const msgpack_object *key = &fields->via.map.ptr[i].key;
        const msgpack_object *value = &fields->via.map.ptr[i].val;
        /* Jansson writes a key with a NUL in it, but would not read it back. */
        bool named = key->type == MSGPACK_OBJECT_STR && !memchr(key->via.str.ptr, 0, key->via.str.size);
        if (named && (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ||
                      value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER))
            json_object_setn_new(json, key->via.str.ptr, key->via.str.size, json_integer(value->via.i64));
    }
    return json;
}

static bool read_entry(void *context, const msgpack_object *tag, const msgpack_object *fields)
{
    reader *r = context;
    proto_verdict verdict;
    if (proto_object_is_text(tag, "figure"))
        json_array_append_new(r->figures, values_json(fields));
    else if (proto_object_is_text(tag, "missile"))
        json_array_append_new(r->missiles, values_json(fields));
    else if (proto_object_is_text(tag, "referee") && !r->verdict &&
             proto_read_record(fields, &verdict_record, &verdict, &r->scratch, &r->fault))
        r->verdict = proto_record_json(&verdict_record, &verdict);
    return true;
}

json_t *proto_replay_referee_json(const uint8_t *bytes, size_t size)
{
    reader *r = calloc(1, sizeof *r);
    if (!r)
        return NULL;
    r->figures = json_array();
    r->missiles = json_array();
    proto_replay_file_reader file = {r, read_entry, &r->info, &r->scratch, .fault = &r->fault};
    proto_replay_file_read(bytes, size, &file, &(int){0}, &(proto_fault){0});
    json_t *verdict = r->verdict;
    if (json_array_size(r->figures) > 0) {
        json_object_set(verdict, "figures", r->figures);
        json_object_set(verdict, "missiles", r->missiles);
    }
    json_decref(r->figures);
    json_decref(r->missiles);
    free(r);
    return verdict;
}
