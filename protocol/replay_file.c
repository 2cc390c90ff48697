#include "protocol/replay_file.h"

#include <string.h>
#include <xxhash.h>

#include "protocol/describe.h"
#include "sim/commander/commander.h"

static const uint8_t magic[] = {'T', 'Y', 'R', 'P'};
enum { PREAMBLE_SIZE = sizeof magic + 2, SEAL_SIZE = PROTO_REPLAY_SEAL_SIZE };

/* clang-format off */
#define T proto_replay_seat
static DESCRIBE(seat_record,
    {INT(account, 1, INT64_MAX)},
    {ENUM(bot, proto_bot_names), .flags = PROTO_MAY_GROW},
    {ENUM(skill, sim_skill_names), .flags = PROTO_MAY_GROW},
    {INT(tier, 0, SIM_TIERS - 1)},
    {BOOL(assist)},
    {INT(shield, 1, PROTO_SHIELDS)},
    {INTS(left_out, 0, SIM_MAX_TROOP_COUNT), .flags = PROTO_OPTIONAL});
#undef T

#define T proto_replay_info
static DESCRIBE(info_record,
    {ENUM(kind, proto_room_kind_names), .flags = PROTO_REQUIRED},
    {INT(started, 0, (proto_int)1 << 40)},
    {INT(ticks_per_second, 1, PROTO_MOST_TICKS_PER_SECOND)},
    {TEXT(program, 0, 32)},
    {TEXT(rule_set, 0, 16)},
    {TEXT(room, 0, PROTO_ROOM_NAME_MAX)},
    {BOOL(private)},
    {TEXTS(players, sizeof(proto_name) - 1)},
    {INT(milliseconds, 1, 999)},
    {BOOL(has_seats), .flags = PROTO_OPTIONAL},
    {BOOL(custom_armies), .flags = PROTO_OPTIONAL},
    {RECORD(first, seat_record), .flags = PROTO_OPTIONAL},
    {RECORD(second, seat_record), .flags = PROTO_OPTIONAL},
    {RECORD(contest, proto_contest_record), .flags = PROTO_OPTIONAL});
#undef T
/* clang-format on */

void proto_replay_file_add(proto_buffer *file, const char *tag, const proto_record *record, const void *value)
{
    msgpack_packer packer = proto_packer(file);
    msgpack_pack_array(&packer, 2);
    proto_pack_text(&packer, tag);
    proto_pack_record(&packer, record, value);
}

void proto_replay_file_begin(proto_buffer *file, const proto_replay_info *info)
{
    proto_buffer_append(file, magic, sizeof magic);
    proto_buffer_append(file, (const uint8_t[]){PROTO_REPLAY_VERSION, 0}, 2);
    proto_replay_file_add(file, "info", &info_record, info);
}

static XXH64_canonical_t seal_of(const uint8_t *bytes, size_t size)
{
    XXH64_canonical_t seal;
    XXH64_canonicalFromHash(&seal, XXH64(bytes, size, 0));
    return seal;
}

void proto_replay_file_seal(proto_buffer *file)
{
    proto_buffer_append(file, seal_of(file->bytes, file->size).digest, SEAL_SIZE);
}

static bool check_envelope(const uint8_t *bytes, size_t size, int *version, proto_fault *fault)
{
    if (size < PREAMBLE_SIZE || memcmp(bytes, magic, sizeof magic) != 0)
        return proto_fail(fault, PROTO_ERR_MALFORMED, "at byte 0: it is not a Tiltyard replay");
    *version = bytes[sizeof magic] | bytes[sizeof magic + 1] << 8;
    if (*version < 1 || *version > PROTO_REPLAY_VERSION)
        return proto_fail(fault, PROTO_ERR_VERSION,
                          "at byte 4: it is of format version %d, and this program reads up to version %d",
                          *version, PROTO_REPLAY_VERSION);
    if (size < PREAMBLE_SIZE + SEAL_SIZE ||
        memcmp(seal_of(bytes, size - SEAL_SIZE).digest, bytes + size - SEAL_SIZE, SEAL_SIZE) != 0)
        return proto_fail(fault, PROTO_ERR_BAD_CHECKSUM,
                          "at byte %zu: the closing checksum is wrong, so the file is damaged or cut short",
                          size);
    return true;
}

static bool read_entry(const proto_replay_file_reader *reader, const msgpack_object *entry, bool first)
{
    if (entry->type != MSGPACK_OBJECT_ARRAY || entry->via.array.size != 2)
        return proto_fail(reader->fault, PROTO_ERR_MALFORMED, "an entry is not [tag, fields]");
    const msgpack_object *tag = &entry->via.array.ptr[0];
    const msgpack_object *fields = &entry->via.array.ptr[1];
    reader->scratch->used = 0;
    if (!first)
        return reader->read_entry(reader->context, tag, fields);
    if (!proto_object_is_text(tag, "info"))
        return proto_fail(reader->fault, PROTO_ERR_MALFORMED,
                          "the first entry is not the match's description");
    return proto_read_record(fields, &info_record, reader->info, reader->scratch, reader->fault);
}

bool proto_replay_file_read(const uint8_t *bytes, size_t size, const proto_replay_file_reader *reader,
                            int *version, proto_fault *fault)
{
    msgpack_zone zone;
    if (!check_envelope(bytes, size, version, fault))
        return false;
    if (!msgpack_zone_init(&zone, MSGPACK_ZONE_CHUNK_SIZE))
        return proto_fail(fault, PROTO_ERR_INTERNAL, "out of memory");
    bool ok = true;
    for (size_t at = PREAMBLE_SIZE, end = size - SEAL_SIZE; ok && at < end;) {
        msgpack_object entry;
        size_t rest = end - at < PROTO_SCRATCH_SIZE ? end - at : PROTO_SCRATCH_SIZE;
        size_t length = proto_parse(bytes + at, rest, &zone, &entry);
        ok = length ? read_entry(reader, &entry, at == PREAMBLE_SIZE)
                    : proto_fail(reader->fault, PROTO_ERR_MALFORMED,
                                 "an entry is cut short or is not MessagePack");
        if (!ok)
            proto_fail(fault, reader->fault->code, "at byte %zu: %s", at, reader->fault->sentence);
        at = at + length > reader->skip_to ? at + length : reader->skip_to;
        msgpack_zone_clear(&zone);
    }
    msgpack_zone_destroy(&zone);
    return ok;
}
