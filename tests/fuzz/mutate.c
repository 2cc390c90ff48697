#include "tests/fuzz/mutate.h"

#include <string.h>

#include "protocol/codec.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/support.h"

enum { MOST_OBJECTS = 1024, GROWTH = 256, ZONE_CHUNK_SIZE = 8192 };

typedef struct {
    uint64_t random;
    msgpack_zone zone;
    fuzz_mutator *mutate;
} mutation;

static uint32_t below(mutation *m, size_t count)
{
    return (uint32_t)(test_random(&m->random) % count);
}

static msgpack_object integer(uint64_t bits)
{
    return (msgpack_object){
        (int64_t)bits < 0 ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER, {.u64 = bits}};
}

/* Near the old value, small, or near a power of two. */
static msgpack_object other_integer(mutation *m, uint64_t old)
{
    uint64_t power = (uint64_t)1 << below(m, below(m, 4) ? 25 : 64);
    const uint64_t starts[] = {old, old, below(m, 12), below(m, 256), power, -power};
    uint64_t start = starts[below(m, FUZZ_COUNT(starts))];
    return integer(start + below(m, 3) - 1);
}

static msgpack_object other_type(mutation *m)
{
    const msgpack_object others[] = {
        {.type = MSGPACK_OBJECT_NIL},
        {.type = MSGPACK_OBJECT_BOOLEAN},
        {.type = MSGPACK_OBJECT_ARRAY},
        {.type = MSGPACK_OBJECT_MAP},
        {MSGPACK_OBJECT_STR, {.str = {0, ""}}},
        {MSGPACK_OBJECT_BIN, {.bin = {0, ""}}},
        {MSGPACK_OBJECT_FLOAT64, {.f64 = (double)other_integer(m, 0).via.i64 / (1 + below(m, 2))}},
        other_integer(m, 0),
    };
    return others[below(m, FUZZ_COUNT(others))];
}

/* Bytes may hold MessagePack in their turn, as a journal holds a replay. */
static void change_text(mutation *m, const char **text, uint32_t *size, bool may_nest)
{
    uint8_t *copy = msgpack_zone_malloc(&m->zone, *size + GROWTH);
    if (*size)
        memcpy(copy, *text, *size);
    size_t packed = may_nest && *size && below(m, 4)
                        ? fuzz_mutate_packed(copy, *size, *size + GROWTH, m->random, m->mutate)
                        : 0;
    *size = (uint32_t)(packed ? packed : m->mutate(copy, *size, *size + GROWTH));
    *text = (const char *)copy;
}

/* Drops one of the items, or repeats it at any place. */
static void *resize(mutation *m, const void *items, uint32_t *count, size_t width)
{
    char *out = memcpy(msgpack_zone_malloc(&m->zone, (*count + 1) * width), items, *count * width);
    size_t item = below(m, *count);
    if (below(m, 2)) {
        memmove(out + item * width, out + (item + 1) * width, (--*count - item) * width);
        return out;
    }
    size_t place = below(m, *count + 1);
    memmove(out + (place + 1) * width, out + place * width, ((*count)++ - place) * width);
    memcpy(out + place * width, (const char *)items + item * width, width);
    return out;
}

static void change(mutation *m, msgpack_object *object, bool may_retype)
{
    msgpack_object_array *array = &object->via.array;
    msgpack_object_map *map = &object->via.map;
    bool here = below(m, 8) == 0;
    if (may_retype && below(m, 32) == 0) {
        *object = other_type(m);
    } else if (object->type == MSGPACK_OBJECT_ARRAY && array->size) {
        /* A short array is most often a tag and then its fields, and there is more to find in the fields. */
        uint32_t index = array->size <= 3 && below(m, 4) ? array->size - 1 : below(m, array->size);
        if (here)
            array->ptr = resize(m, array->ptr, &array->size, sizeof *array->ptr);
        else
            change(m, &array->ptr[index], true);
    } else if (object->type == MSGPACK_OBJECT_MAP && map->size) {
        if (here)
            map->ptr = resize(m, map->ptr, &map->size, sizeof *map->ptr);
        else
            change(m, &map->ptr[below(m, map->size)].val, true);
    } else if (object->type == MSGPACK_OBJECT_STR) {
        change_text(m, &object->via.str.ptr, &object->via.str.size, false);
    } else if (object->type == MSGPACK_OBJECT_BIN) {
        change_text(m, &object->via.bin.ptr, &object->via.bin.size, true);
    } else if (object->type == MSGPACK_OBJECT_BOOLEAN) {
        object->via.boolean = !object->via.boolean;
    } else {
        *object = other_integer(m, object->via.u64);
    }
}

size_t fuzz_mutate_packed(uint8_t *bytes, size_t size, size_t capacity, uint64_t seed, fuzz_mutator *mutate)
{
    msgpack_object objects[MOST_OBJECTS];
    mutation m = {.random = seed, .mutate = mutate};
    msgpack_object run = {MSGPACK_OBJECT_ARRAY, {.array = {0, objects}}};
    msgpack_object_array *array = &run.via.array;
    FUZZ_CHECK(msgpack_zone_init(&m.zone, ZONE_CHUNK_SIZE));
    size_t at = 0;
    for (size_t length = 1; length && at < size && array->size < MOST_OBJECTS; at += length)
        length = proto_parse(bytes + at, size - at, &m.zone, &objects[array->size++]);

    proto_buffer out = {0};
    msgpack_packer packer = proto_packer(&out);
    if (at == size)
        change(&m, &run, false);
    for (uint32_t i = 0; at == size && i < array->size; i++)
        msgpack_pack_object(&packer, array->ptr[i]);
    size_t changed = out.size <= capacity ? out.size : 0;
    if (changed)
        memcpy(bytes, out.bytes, changed);
    proto_buffer_free(&out);
    msgpack_zone_destroy(&m.zone);
    return changed;
}
