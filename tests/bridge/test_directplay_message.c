#include "bridge/directplay/bytes.h"
#include "bridge/directplay/stream.h"
#include "tests/support/support.h"

#include <criterion/criterion.h>
#include <string.h>

static const dplay_machine host = {2300, 2350, 0x10001000, 0x10001001};
static const dplay_machine guest = {2301, 2351, 0x10001002, 0x10001003};
static const dplay_description session = {
    .instance = {1, 2, 3}, .key = 0x1234, .players = 1, .name = "Fifteen letters"};

enum { KINDS = 11 };

static void write_every_kind(dplay_buffer out[KINDS])
{
    memset(out, 0, KINDS * sizeof *out);
    dplay_write_search(out++, &guest);
    dplay_write_search_reply(out++, &host, &session);
    dplay_write_id_request(out++, &guest, true);
    dplay_write_id_reply(out++, &host, guest.system_id, 0);
    dplay_write_forward_request(out++, &guest, session.key);
    dplay_write_player_table(out++, &host, &session, &guest, 0x0a000002);
    dplay_write_create_player(out++, &guest);
    dplay_write_ping(out++, &guest, DPLAY_PING, 77);
    dplay_write_delete_player(out++, &guest, guest.player_id);
    dplay_write_forward_refusal(out++, &host, DPLAY_NO_NEW_PLAYERS);
    dplay_write_game_message(out, &host, guest.player_id, (const uint8_t *)"\x55\0\0\x14", 4);
}

Test(directplay_message, each_has_the_size_that_windows_gives_it_and_reads_back)
{
    static const size_t sizes[KINDS] = {52, 130, 32, 68, 134, 323, 144, 36, 48, 32, 32};
    dplay_buffer all[KINDS];
    dplay_message m[KINDS];
    write_every_kind(all);
    for (int i = 0; i < KINDS; i++) {
        cr_expect_eq(all[i].size, sizes[i], "kind %d", i);
        cr_assert_null(dplay_parse(all[i].bytes, all[i].size, &m[i]), "kind %d", i);
    }
    cr_expect(m[0].command == DPLAY_ENUM_SESSIONS && m[0].tcp_port == 2301 && !m[0].other_game);
    cr_expect_arr_eq(&m[1].session, &session, sizeof session);
    cr_expect(m[2].for_system && m[3].id == guest.system_id && m[3].result == 0);
    cr_expect(m[4].id == guest.system_id && m[4].udp_port == 2351 && m[4].key == session.key);
    cr_expect_arr_eq(&m[5].host, &host, sizeof host);
    cr_expect_eq(m[5].machines, 2);
    cr_expect(m[6].id == guest.player_id && m[6].owner == guest.system_id);
    cr_expect(m[7].id == guest.system_id && m[7].clock == 77 && m[8].id == guest.player_id);
    cr_expect_eq(m[9].result, DPLAY_NO_NEW_PLAYERS);
    cr_expect(m[10].id == host.player_id && m[10].to == guest.player_id && m[10].frame_size == 4);
}

Test(directplay_message, dialects_9_to_14_are_accepted)
{
    dplay_buffer out = {0};
    dplay_message message;
    dplay_write_search(&out, &guest);
    for (uint8_t dialect = 0; dialect < 20; dialect++) {
        out.bytes[26] = dialect;
        cr_expect_eq(dplay_parse(out.bytes, out.size, &message) == NULL, dialect >= 9 && dialect <= 14);
    }
}

/* Parses a copy of exactly `size` bytes, so that a sanitizer sees any read past the end. */
static const char *parse_first(const dplay_buffer *whole, size_t size)
{
    uint8_t *bytes = malloc(size);
    memcpy(bytes, whole->bytes, size);
    dplay_set_le32(bytes, 0xfab00000 | (uint32_t)size);
    dplay_message message;
    const char *problem = dplay_parse(bytes, size, &message);
    free(bytes);
    return problem;
}

Test(directplay_message, one_that_is_cut_short_is_rejected)
{
    dplay_buffer all[KINDS];
    write_every_kind(all);
    /* CreatePlayer and DeletePlayer end in zeros that nothing reads, and a frame may have any size. */
    static const size_t unread[KINDS] = {[6] = 6, [8] = 8, [10] = 4};
    for (int i = 0; i < KINDS; i++)
        for (size_t size = 4; size < all[i].size - unread[i]; size++)
            cr_expect_not_null(parse_first(&all[i], size), "kind %d at %zu bytes", i, size);
}

Test(directplay_message, offsets_lengths_and_counts_past_the_end_are_rejected)
{
    static const struct {
        int kind, at;
    } fields[] = {{0, 44}, {1, 108}, {4, 40}, {4, 44}, {4, 48}, {4, 60}, {4, 64},
                  {4, 68}, {4, 72},  {5, 28}, {5, 36}, {5, 44}, {5, 48}, {6, 40}};
    static const uint32_t values[] = {400, 0x7fffffff, 0xffffffec, 0xffffffff};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        for (size_t j = 0; j < sizeof values / sizeof *values; j++) {
            dplay_buffer all[KINDS];
            write_every_kind(all);
            dplay_buffer *message = &all[fields[i].kind];
            dplay_set_le32(message->bytes + fields[i].at, values[j]);
            cr_expect_not_null(parse_first(message, message->size), "field %zu, value %zu", i, j);
        }
    }
}

Test(directplay_stream, any_splitting_gives_the_same_messages)
{
    dplay_buffer all[KINDS];
    write_every_kind(all);
    uint8_t glued[sizeof all];
    size_t total = 0;
    for (int i = 0; i < KINDS; total += all[i++].size)
        memcpy(glued + total, all[i].bytes, all[i].size);

    uint64_t random = 1;
    for (int64_t longest = 1; longest < 2000; longest += 7) {
        dplay_stream stream = {0};
        int count = 0;
        for (const uint8_t *next = glued; next < glued + total;) {
            size_t left = (size_t)(glued + total - next);
            size_t size = (size_t)test_random_in(&random, 1, longest);
            size = size < left ? size : left;
            for (; dplay_stream_take(&stream, &next, &size) == DPLAY_STREAM_MESSAGE; count++)
                cr_assert(stream.size == all[count].size &&
                          !memcmp(stream.message, all[count].bytes, stream.size));
        }
        cr_assert_eq(count, KINDS);
    }
}

Test(directplay_stream, a_wrong_token_or_size_breaks_it)
{
    static const struct {
        uint32_t first;
        dplay_stream_state state;
    } cases[] = {{0xfab00000 + 27, DPLAY_STREAM_BROKEN},   {0xfab00000 + 28, DPLAY_STREAM_HUNGRY},
                 {0xfab00000 + 4096, DPLAY_STREAM_HUNGRY}, {0xfab00000 + 4097, DPLAY_STREAM_BROKEN},
                 {0xfab00000, DPLAY_STREAM_BROKEN},        {0xcab00000 + 32, DPLAY_STREAM_BROKEN}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint8_t first[4];
        dplay_set_le32(first, cases[i].first);
        dplay_stream stream = {0};
        const uint8_t *bytes = first;
        size_t size = sizeof first;
        cr_expect_eq(dplay_stream_take(&stream, &bytes, &size), cases[i].state, "case %zu", i);
    }
}
