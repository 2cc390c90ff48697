#include "tests/protocol/samples.h"

#include <string.h>

#include "protocol/buffer.h"
#include "protocol/events.h"
#include "protocol/stock.h"
#include "tests/support/support.h"

static proto_scratch scratch;

static void fill_record(const proto_record *record, void *value, bool stock, uint64_t *random);

static proto_int pick(uint64_t *random, proto_int min, proto_int max)
{
    int64_t choice = test_random_in(random, 0, 3);
    return choice == 0 ? min : choice == 1 ? max : test_random_in(random, min, max);
}

static void fill_text(const proto_field *field, char *text, bool stock, uint64_t *random)
{
    size_t most = !stock                            ? (size_t)field->max
                  : field->flags & PROTO_STOCK_NAME ? 16
                                                    : field->stock_width - 1U;
    size_t length = (size_t)pick(random, field->flags & PROTO_MAY_BE_SHORT ? 1 : field->min, (proto_int)most);
    for (size_t i = 0; i < length; i++)
        text[i] = (char)test_random_in(random, 'a', 'z');
    if (length >= 3)
        memcpy(text, "\"\xc3\xa9", 3); // NOLINT(bugprone-not-null-terminated-result)
}

static proto_span random_events(uint64_t *random)
{
    uint8_t *bytes = proto_scratch_take(&scratch, 20 * PROTO_EVENT_SIZE_MAX);
    size_t size = 0;
    for (int64_t left = test_random_in(random, 0, 20); left > 0; left--) {
        proto_event event = {.kind = (proto_event_kind)test_random_in(random, 1, PROTO_EVENT_KINDS - 1)};
        fill_record(proto_event_record(event.kind), &event, false, random);
        size += proto_event_pack(&event, bytes + size);
    }
    return (proto_span){bytes, size};
}

static proto_span random_list(const proto_record *record, uint64_t *random)
{
    size_t count = (size_t)test_random_in(random, 0, 2);
    char *items = memset(proto_scratch_take(&scratch, count * record->size), 0, count * record->size);
    for (size_t i = 0; i < count; i++)
        fill_record(record, items + i * record->size, false, random);
    return (proto_span){items, count};
}

static void fill_element(const proto_field *field, void *element, bool stock, uint64_t *random)
{
    proto_int names = 0;
    switch (field->kind) {
    case PROTO_INT:
        *(proto_int *)element = pick(random, field->min, stock ? field->max : proto_native_max(field));
        break;
    case PROTO_BOOL:
        *(bool *)element = test_random(random) & 1;
        break;
    case PROTO_ENUM:
        while (field->names[names])
            names++;
        *(proto_int *)element = pick(random, 0, names - 1);
        break;
    case PROTO_TEXT:
        fill_text(field, element, stock, random);
        break;
    case PROTO_FIGURES:
    case PROTO_BYTES:
        for (size_t i = 0; i < field->width; i++)
            ((uint8_t *)element)[i] = (uint8_t)test_random(random);
        break;
    case PROTO_RECORD:
        fill_record(field->record, element, stock, random);
        break;
    case PROTO_LONG_TEXT:
        *(proto_span *)element = (proto_span){"..~~^^tt\n", (size_t)pick(random, 0, 9)};
        break;
    case PROTO_EVENTS:
        *(proto_span *)element = random_events(random);
        break;
    case PROTO_LIST:
        *(proto_span *)element = random_list(field->record, random);
        break;
    }
}

static void fill_record(const proto_record *record, void *value, bool stock, uint64_t *random)
{
    for (const proto_field *field = record->fields; field < record->fields + record->field_count; field++)
        for (size_t i = 0; (!stock || field->stock_width) && i < proto_elements(field); i++)
            fill_element(field, proto_element(field, value, i), stock, random);
}

proto_msg sample_message(proto_id id, bool stock, uint64_t *random)
{
    proto_msg msg;
    proto_fault fault;
    do {
        memset(&msg, 0, sizeof msg);
        msg.id = id;
        scratch.used = 0;
        fill_record(proto_type_of(id)->record, proto_body(&msg), stock, random);
    } while (!proto_check_relations(&msg, &fault));
    return msg;
}

static bool same_element(const proto_field *field, const void *a, const void *b)
{
    if (field->kind == PROTO_RECORD)
        return same_fields(field->record, a, b);
    if (field->kind < PROTO_LONG_TEXT)
        return memcmp(a, b, field->width) == 0;
    const proto_span *x = a;
    const proto_span *y = b;
    if (x->count != y->count)
        return false;
    if (field->kind != PROTO_LIST)
        return memcmp(x->data, y->data, x->count) == 0;
    for (size_t at = 0; at < x->count * field->record->size; at += field->record->size)
        if (!same_fields(field->record, (const char *)x->data + at, (const char *)y->data + at))
            return false;
    return true;
}

bool same_fields(const proto_record *record, const void *a, const void *b)
{
    for (const proto_field *field = record->fields; field < record->fields + record->field_count; field++)
        for (size_t i = 0; i < proto_elements(field); i++)
            if (!same_element(field, proto_element(field, a, i), proto_element(field, b, i)))
                return false;
    return true;
}
