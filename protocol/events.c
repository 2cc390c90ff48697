#include "protocol/events.h"

#include "protocol/describe.h"
#include "sim/view.h"

#define T proto_event
#define FIGURE_ID                   \
    {                               \
        INT(id, 1, SIM_MAX_FIGURES) \
    }
#define MISSILE_ID                   \
    {                                \
        INT(id, 1, SIM_MAX_MISSILES) \
    }
#define CELL(x, y)                    \
    {INT(x, 0, SIM_FIELD_SIZE - 1)},  \
    {                                 \
        INT(y, 0, SIM_FIELD_SIZE - 1) \
    }
#define SIDE                       \
    {                              \
        ENUM(side, sim_side_names) \
    }
#define FACING                                  \
    {                                           \
        INT(facing, 0, SIM_DIRECTION_COUNT - 1) \
    }
#define ACTIVITY                          \
    {ENUM(activity, sim_activity_names)}, \
    {                                     \
        INT(opponent, 0, SIM_MAX_FIGURES) \
    }
#define GROUP                         \
    {                                 \
        INT(group, 0, SIM_MAX_GROUPS) \
    }
#define MEN                     \
    {                           \
        INT(men, 0, UINT16_MAX) \
    }

/* clang-format off */
static DESCRIBE(figure, FIGURE_ID, SIDE, {INT(type, 0, SIM_TROOP_TYPES - 1)}, GROUP, CELL(x, y), FACING, ACTIVITY, MEN);
static DESCRIBE(step, FIGURE_ID, CELL(x, y), FACING);
static DESCRIBE(face, FIGURE_ID, FACING);
static DESCRIBE(act, FIGURE_ID, ACTIVITY);
static DESCRIBE(men, FIGURE_ID, MEN);
static DESCRIBE(group, FIGURE_ID, GROUP);
static DESCRIBE(gone, FIGURE_ID);
static DESCRIBE(launch, MISSILE_ID, {ENUM(shot, sim_shot_names)}, SIDE, CELL(x, y), CELL(to_x, to_y), {INT(age, 0, UINT16_MAX)});
static DESCRIBE(land, MISSILE_ID);
static DESCRIBE(cell, CELL(x, y), {INT(terrain, 0, SIM_TERRAIN_COUNT - 1)}, {INT(height, 0, SIM_MAX_HEIGHT)});
/* clang-format on */

static const struct {
    const char *name;
    const proto_record *record;
} kinds[PROTO_EVENT_KINDS] = {
    [PROTO_EVENT_FIGURE] = {"figure", &figure}, [PROTO_EVENT_STEP] = {"step", &step},
    [PROTO_EVENT_FACE] = {"face", &face},       [PROTO_EVENT_ACT] = {"act", &act},
    [PROTO_EVENT_MEN] = {"men", &men},          [PROTO_EVENT_GROUP] = {"group", &group},
    [PROTO_EVENT_GONE] = {"gone", &gone},       [PROTO_EVENT_LAUNCH] = {"launch", &launch},
    [PROTO_EVENT_LAND] = {"land", &land},       [PROTO_EVENT_CELL] = {"cell", &cell},
};

const proto_record *proto_event_record(int kind)
{
    return kind > 0 && kind < PROTO_EVENT_KINDS ? kinds[kind].record : NULL;
}

const char *proto_event_name(int kind)
{
    return kinds[kind].name;
}

static size_t packed_width(const proto_field *field)
{
    return field->max > UINT8_MAX ? 2 : 1;
}

size_t proto_event_pack(const proto_event *event, uint8_t out[PROTO_EVENT_SIZE_MAX])
{
    const proto_record *record = kinds[event->kind].record;
    size_t size = 0;
    out[size++] = (uint8_t)event->kind;
    for (const proto_field *field = record->fields; field < record->fields + record->field_count; field++) {
        proto_int value = *(const proto_int *)proto_element(field, event, 0);
        for (size_t i = 0; i < packed_width(field); i++)
            out[size++] = (uint8_t)(value >> 8 * i);
    }
    return size;
}

bool proto_event_next(proto_span *events, proto_event *event)
{
    const uint8_t *bytes = events->data;
    const proto_record *record = events->count ? proto_event_record(bytes[0]) : NULL;
    if (!record)
        return false;
    *event = (proto_event){.kind = bytes[0]};
    size_t used = 1;
    for (const proto_field *field = record->fields; field < record->fields + record->field_count; field++) {
        if (events->count - used < packed_width(field))
            return false;
        proto_int value = 0;
        for (size_t i = 0; i < packed_width(field); i++)
            value |= bytes[used++] << 8 * i;
        if (field->kind == PROTO_ENUM ? !proto_enum_name(field, value)
                                      : value < field->min || value > field->max)
            return false;
        *(proto_int *)proto_element(field, event, 0) = value;
    }
    *events = (proto_span){bytes + used, events->count - used};
    return true;
}
