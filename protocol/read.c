/* MessagePack objects to described structs, with every value checked. */
#include <inttypes.h>
#include <string.h>

#include "protocol/codec.h"
#include "protocol/events.h"
#include "sim/names.h"
#include "sim/order.h"
#include "sim/utf8.h"

typedef struct {
    const proto_field *field;
    proto_scratch *scratch;
    proto_fault *fault;
} reader;

static bool must_be(const reader *r, const char *what)
{
    return proto_fail(r->fault, PROTO_ERR_BAD_FIELD, "\"%s\" must be %s.", r->field->name, what);
}

static const msgpack_object *find_key(const msgpack_object *map, const char *key)
{
    for (uint32_t i = 0; i < map->via.map.size; i++)
        if (proto_object_is_text(&map->via.map.ptr[i].key, key))
            return &map->via.map.ptr[i].val;
    return NULL;
}

static bool number_in(const msgpack_object *object, proto_int min, proto_int max, proto_int *value)
{
    if (object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER ||
        (object->type == MSGPACK_OBJECT_POSITIVE_INTEGER && object->via.u64 <= INT64_MAX)) {
        *value = object->via.i64;
    } else if (object->type == MSGPACK_OBJECT_FLOAT32 || object->type == MSGPACK_OBJECT_FLOAT64) {
        /* Some languages have no other kind of number. */
        double real = object->via.f64;
        if (!(real >= (double)min && real <= (double)max) || real != (double)(proto_int)real)
            return false;
        *value = (proto_int)real;
    } else {
        return false;
    }
    return *value >= min && *value <= max;
}

static bool read_number(const reader *r, const msgpack_object *object, proto_int *value)
{
    proto_int max = proto_native_max(r->field);
    return number_in(object, r->field->min, max, value) ||
           proto_fail(r->fault, PROTO_ERR_BAD_FIELD,
                      "\"%s\" must be a whole number from %" PRId64 " to %" PRId64 ".", r->field->name,
                      r->field->min, max);
}

static bool read_bool(const reader *r, const msgpack_object *object, bool *value)
{
    proto_int number = 0;
    if (object->type != MSGPACK_OBJECT_BOOLEAN && !number_in(object, 0, 1, &number))
        return must_be(r, "true or false");
    *value = object->type == MSGPACK_OBJECT_BOOLEAN ? object->via.boolean : number != 0;
    return true;
}

static bool read_enum(const reader *r, const msgpack_object *object, proto_int *value)
{
    for (*value = 0; r->field->names[*value]; (*value)++)
        if (proto_object_is_text(object, r->field->names[*value]))
            return true;
    *value = r->field->fallback;
    char choices[PROTO_SENTENCE_MAX];
    return (r->field->flags & PROTO_MAY_GROW && object->type == MSGPACK_OBJECT_STR) ||
           must_be(r, sim_name_choices(r->field->names, choices, sizeof choices));
}

static bool read_text(const reader *r, const msgpack_object *object, char *text)
{
    const msgpack_object_str *str = &object->via.str;
    /* An empty text stands for one that was left out. */
    bool left_out =
        object->type == MSGPACK_OBJECT_STR && str->size == 0 && !(r->field->flags & PROTO_REQUIRED);
    if (object->type != MSGPACK_OBJECT_STR || (str->size < r->field->min && !left_out) ||
        str->size > r->field->max || !sim_utf8_printable(str->ptr, str->size))
        return proto_fail(r->fault, PROTO_ERR_BAD_FIELD, "\"%s\" must be printable text of %d to %d bytes.",
                          r->field->name, (int)r->field->min, (int)r->field->max);
    if (str->size)
        memcpy(text, str->ptr, str->size);
    return true;
}

static bool read_figures(const reader *r, const msgpack_object *object, sim_selection *figures)
{
    bool ok = object->type == MSGPACK_OBJECT_ARRAY;
    for (uint32_t i = 0; ok && i < object->via.array.size; i++) {
        proto_int figure;
        ok = number_in(&object->via.array.ptr[i], 1, SIM_MAX_FIGURES, &figure);
        if (ok)
            sim_select(figures, (int)figure);
    }
    return ok || must_be(r, "a list of numbers from 1 to 80");
}

static int hex_digit(char c)
{
    return c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static bool read_bytes(const reader *r, const msgpack_object *object, uint8_t *bytes)
{
    size_t size = r->field->width;
    if (object->type == MSGPACK_OBJECT_BIN && object->via.bin.size == size) {
        memcpy(bytes, object->via.bin.ptr, size);
        return true;
    }
    bool ok = object->type == MSGPACK_OBJECT_STR && object->via.str.size == 2 * size;
    for (size_t i = 0; ok && i < size; i++) {
        int high = hex_digit(object->via.str.ptr[2 * i]);
        int low = hex_digit(object->via.str.ptr[2 * i + 1]);
        ok = high >= 0 && low >= 0;
        bytes[i] = (uint8_t)(16 * high + low);
    }
    return ok || proto_fail(r->fault, PROTO_ERR_BAD_FIELD, "\"%s\" must be %zu bytes.", r->field->name, size);
}

static void *take(const reader *r, size_t size)
{
    void *memory = proto_scratch_take(r->scratch, size);
    if (!memory)
        proto_fail(r->fault, PROTO_ERR_TOO_LARGE, "\"%s\" is too large.", r->field->name);
    return memory;
}

static bool copy_span(const reader *r, const char *bytes, size_t size, proto_span *span)
{
    void *copy = take(r, size);
    if (copy && size)
        memcpy(copy, bytes, size);
    *span = (proto_span){copy, size};
    return copy != NULL;
}

static bool read_long_text(const reader *r, const msgpack_object *object, proto_span *span)
{
    const msgpack_object_str *str = &object->via.str;
    if (object->type != MSGPACK_OBJECT_STR || str->size > r->field->max ||
        !sim_utf8_valid(str->ptr, str->size))
        return must_be(r, "text of the stated length");
    return copy_span(r, str->ptr, str->size, span);
}

static bool read_spelled_event(const reader *r, const msgpack_object *object, proto_event *event)
{
    const msgpack_object *name = object->type == MSGPACK_OBJECT_MAP ? find_key(object, "event") : NULL;
    for (proto_event_kind kind = PROTO_EVENT_FIGURE; name && kind < PROTO_EVENT_KINDS; kind++) {
        if (proto_object_is_text(name, proto_event_name(kind))) {
            bool ok = proto_read_record(object, proto_event_record(kind), event, r->scratch, r->fault);
            event->kind = kind;
            return ok;
        }
    }
    return must_be(r, "a list of known events");
}

static bool read_events(const reader *r, const msgpack_object *object, proto_span *span)
{
    if (object->type == MSGPACK_OBJECT_BIN)
        return copy_span(r, object->via.bin.ptr, object->via.bin.size, span);
    if (object->type != MSGPACK_OBJECT_ARRAY)
        return must_be(r, "a list of events");
    proto_buffer packed = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < object->via.array.size; i++) {
        proto_event event;
        uint8_t bytes[PROTO_EVENT_SIZE_MAX];
        ok = read_spelled_event(r, &object->via.array.ptr[i], &event);
        if (ok)
            proto_buffer_append(&packed, bytes, proto_event_pack(&event, bytes));
    }
    ok = ok && copy_span(r, (const char *)packed.bytes, packed.size, span);
    proto_buffer_free(&packed);
    return ok;
}

static bool read_list(const reader *r, const msgpack_object *object, proto_span *span)
{
    const proto_record *record = r->field->record;
    if (object->type != MSGPACK_OBJECT_ARRAY || object->via.array.size > r->field->max)
        return must_be(r, "a list of the stated length");
    char *items = take(r, object->via.array.size * record->size);
    *span = (proto_span){items, object->via.array.size};
    bool ok = items != NULL;
    for (size_t i = 0; ok && i < span->count; i++)
        ok = proto_read_record(&object->via.array.ptr[i], record, items + i * record->size, r->scratch,
                               r->fault);
    return ok;
}

static bool read_element(const reader *r, const msgpack_object *object, void *element)
{
    switch (r->field->kind) {
    case PROTO_INT:
        return read_number(r, object, element);
    case PROTO_BOOL:
        return read_bool(r, object, element);
    case PROTO_ENUM:
        return read_enum(r, object, element);
    case PROTO_TEXT:
        return read_text(r, object, element);
    case PROTO_FIGURES:
        return read_figures(r, object, element);
    case PROTO_BYTES:
        return read_bytes(r, object, element);
    case PROTO_RECORD:
        return proto_read_record(object, r->field->record, element, r->scratch, r->fault);
    case PROTO_LONG_TEXT:
        return read_long_text(r, object, element);
    case PROTO_EVENTS:
        return read_events(r, object, element);
    default:
        return read_list(r, object, element);
    }
}

static bool read_field(const reader *r, const msgpack_object *object, void *value)
{
    const proto_field *field = r->field;
    if (!object || object->type == MSGPACK_OBJECT_NIL)
        return !(field->flags & PROTO_REQUIRED) || must_be(r, "given");
    if (!field->count)
        return read_element(r, object, proto_element(field, value, 0));

    bool may_be_short = field->flags & PROTO_MAY_BE_SHORT;
    if (object->type != MSGPACK_OBJECT_ARRAY || object->via.array.size > field->count ||
        (object->via.array.size < field->count && !may_be_short))
        return proto_fail(r->fault, PROTO_ERR_BAD_FIELD, "\"%s\" must be a list of %s%zu values.",
                          field->name, may_be_short ? "at most " : "", field->count);
    for (uint32_t i = 0; i < object->via.array.size; i++)
        if (!read_element(r, &object->via.array.ptr[i], proto_element(field, value, i)))
            return false;
    return true;
}

bool proto_read_record(const msgpack_object *map, const proto_record *record, void *value,
                       proto_scratch *scratch, proto_fault *fault)
{
    proto_record_clear(record, value);
    if (map->type != MSGPACK_OBJECT_MAP)
        return proto_fail(fault, PROTO_ERR_MALFORMED, "Fields must be given as a map of names to values.");
    for (const proto_field *field = record->fields; field < record->fields + record->field_count; field++)
        if (!read_field(&(reader){field, scratch, fault}, find_key(map, field->name), value))
            return false;
    return true;
}
