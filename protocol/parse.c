/* Parsing MessagePack from strangers. msgpack-c allocates for whatever count a header declares, so five
 * bytes can ask for gigabytes: the declared counts are checked against the bytes first. */
#include <string.h>

#include "protocol/codec.h"

typedef enum { INVALID, SCALAR, BYTES, ARRAY, MAP } shape;

typedef struct {
    shape shape;
    uint8_t length_width; /* Bytes that hold the length or count. */
    uint8_t fixed;        /* Further bytes, or the count that the first byte itself holds. */
} header;

static header header_of(uint8_t first)
{
    enum { FIRST_TYPED = 0xc0, FIRST_NEGATIVE = 0xe0 };
    static const header typed[FIRST_NEGATIVE - FIRST_TYPED] = {
        {SCALAR, 0, 0}, {INVALID, 0, 0}, {SCALAR, 0, 0}, {SCALAR, 0, 0},                  /* nil, booleans */
        {BYTES, 1, 0},  {BYTES, 2, 0},   {BYTES, 4, 0},                                   /* bin */
        {BYTES, 1, 1},  {BYTES, 2, 1},   {BYTES, 4, 1},                                   /* ext */
        {SCALAR, 0, 4}, {SCALAR, 0, 8},                                                   /* float */
        {SCALAR, 0, 1}, {SCALAR, 0, 2},  {SCALAR, 0, 4}, {SCALAR, 0, 8},                  /* uint */
        {SCALAR, 0, 1}, {SCALAR, 0, 2},  {SCALAR, 0, 4}, {SCALAR, 0, 8},                  /* int */
        {SCALAR, 0, 2}, {SCALAR, 0, 3},  {SCALAR, 0, 5}, {SCALAR, 0, 9}, {SCALAR, 0, 17}, /* fixext */
        {BYTES, 1, 0},  {BYTES, 2, 0},   {BYTES, 4, 0},                                   /* str */
        {ARRAY, 2, 0},  {ARRAY, 4, 0},   {MAP, 2, 0},    {MAP, 4, 0},
    };
    if (first < 0x80 || first >= FIRST_NEGATIVE)
        return (header){SCALAR, 0, 0};
    if (first < 0xa0)
        return (header){first < 0x90 ? MAP : ARRAY, 0, first & 0x0f};
    return first < FIRST_TYPED ? (header){BYTES, 0, first & 0x1f} : typed[first - FIRST_TYPED];
}

/* The length of the first object, or 0 if it is not all there. */
static size_t measure(const uint8_t *bytes, size_t size)
{
    size_t at = 0;
    for (uint64_t objects = 1; objects > 0; objects--) {
        if (objects > size - at)
            return 0;
        header h = header_of(bytes[at++]);
        if (h.shape == INVALID || h.length_width > size - at)
            return 0;
        uint64_t length = 0;
        for (int i = 0; i < h.length_width; i++)
            length = length << 8 | bytes[at++];
        length += h.fixed;
        if (h.shape == ARRAY || h.shape == MAP)
            objects += h.shape == MAP ? 2 * length : length;
        else if (length > size - at)
            return 0;
        else
            at += length;
    }
    return at;
}

size_t proto_parse(const uint8_t *bytes, size_t size, msgpack_zone *zone, msgpack_object *object)
{
    size_t length = measure(bytes, size);
    size_t offset = 0;
    /* Nesting that is too deep is reported as a lack of memory: any failure here is the input's. */
    bool parsed = length && msgpack_unpack((const char *)bytes, length, &offset, zone, object) ==
                                MSGPACK_UNPACK_SUCCESS;
    return parsed ? length : 0;
}

bool proto_object_is_text(const msgpack_object *object, const char *text)
{
    return object->type == MSGPACK_OBJECT_STR && object->via.str.size == strlen(text) &&
           (!*text || memcmp(object->via.str.ptr, text, object->via.str.size) == 0);
}
