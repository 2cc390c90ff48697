/* Macros for writing tables of fields. Define T as the struct, then list its members:
 *
 *     {INT(x, 0, 79), STOCK(14, 2), .flags = PROTO_REQUIRED}
 *
 * The names are short, so include this only in a .c file that holds such tables. */
#pragma once

#include "protocol/field.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MEMBER(m) (((T *)0)->m)
#define ONE(m, k) .name = #m, .kind = k, .offset = offsetof(T, m), .width = sizeof MEMBER(m)
#define MANY(m, k) \
    .name = #m, .kind = k, .offset = offsetof(T, m), .width = sizeof *MEMBER(m), .count = COUNT_OF(MEMBER(m))

#define INT(m, low, high) ONE(m, PROTO_INT), .min = low, .max = high
#define INTS(m, low, high) MANY(m, PROTO_INT), .min = low, .max = high
#define U32(m) INT(m, 0, UINT32_MAX)
#define BOOL(m) ONE(m, PROTO_BOOL), .max = 1
#define BOOLS(m) MANY(m, PROTO_BOOL), .max = 1
#define ENUM(m, list) ONE(m, PROTO_ENUM), .names = list
#define TEXT(m, least, most) ONE(m, PROTO_TEXT), .min = least, .max = most
#define TEXTS(m, most) MANY(m, PROTO_TEXT), .max = most
#define FIGURES(m) ONE(m, PROTO_FIGURES)
#define BYTES(m) ONE(m, PROTO_BYTES)
#define RECORD(m, of) ONE(m, PROTO_RECORD), .record = &of
#define LONG_TEXT(m, most) ONE(m, PROTO_LONG_TEXT), .max = most
#define EVENTS(m) ONE(m, PROTO_EVENTS)
#define LIST(m, of, most) ONE(m, PROTO_LIST), .record = &of, .max = most
#define STOCK(at, width) .stock_at = at, .stock_width = width

/* Defines `name` as the description of T. Put `static` before it unless a header declares it. */
#define DESCRIBE(name, ...)                                        \
    const proto_record name = {(const proto_field[]){__VA_ARGS__}, \
                               sizeof((const proto_field[]){__VA_ARGS__}) / sizeof(proto_field), sizeof(T)}
