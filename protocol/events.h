/* The events that a delta is made of, and their packed form: a kind byte, then each field of that kind in
 * one or two bytes, low byte first. */
#pragma once

#include "protocol/field.h"

/* The numbers are part of the protocol. */
typedef enum {
    PROTO_EVENT_FIGURE = 1,
    PROTO_EVENT_STEP,
    PROTO_EVENT_FACE,
    PROTO_EVENT_ACT,
    PROTO_EVENT_MEN,
    PROTO_EVENT_GROUP,
    PROTO_EVENT_GONE,
    PROTO_EVENT_LAUNCH,
    PROTO_EVENT_LAND,
    PROTO_EVENT_CELL,
    PROTO_EVENT_KINDS,
} proto_event_kind;

/* Each kind uses some of these. */
typedef struct {
    proto_event_kind kind;
    proto_int id, side, type, group, x, y, facing, activity, opponent, men;
    proto_int shot, to_x, to_y, age;
    proto_int terrain, height;
} proto_event;

enum { PROTO_EVENT_SIZE_MAX = 12 };

/* The fields of a kind; NULL if there is no such kind. */
const proto_record *proto_event_record(int kind);
const char *proto_event_name(int kind);

/* Returns the number of bytes written. */
size_t proto_event_pack(const proto_event *event, uint8_t out[PROTO_EVENT_SIZE_MAX]);

/* Takes the first event from `events`. False if it is cut short or out of range. */
bool proto_event_next(proto_span *events, proto_event *event);
