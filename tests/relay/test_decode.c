#include <criterion/criterion.h>
#include <pcap/pcap.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bridge/directplay/message.h"
#include "protocol/stock.h"
#include "tests/support/process.h"
#include "tests/support/support.h"

#define assert_in(text, part) cr_assert(strstr(text, part), "\"%s\" is not in:\n%s", part, text)

enum { HOST, GUEST, SYN = 2, IP_SIZE = 20, TCP_SIZE = 20 };

typedef struct {
    int datalink;
    size_t size;
    uint8_t header[20];
} link_type;

static const link_type links[] = {
    {DLT_EN10MB, 14, {[12] = 8}}, {DLT_LINUX_SLL, 16, {[14] = 8}}, {DLT_LINUX_SLL2, 20, {8}},
    {DLT_NULL, 4, {2}},           {DLT_LOOP, 4, {[3] = 2}},        {DLT_RAW, 0, {0}},
};

static pcap_dumper_t *file;
static const link_type *link_in_use;
static uint16_t sequences[2];
static int packets;

static const char *begin_capture(const link_type *link)
{
    const char *path = test_path("capture.pcap");
    pcap_t *dead = pcap_open_dead(link->datalink, UINT16_MAX);
    file = pcap_dump_open(dead, path);
    pcap_close(dead);
    link_in_use = link;
    sequences[HOST] = sequences[GUEST] = 0;
    packets = 0;
    return path;
}

/* From 192.0.2.1:1040 to 192.0.2.2:2300, or the reverse. */
static void add_segment(int from, uint8_t flags, size_t sequence, const uint8_t *payload, size_t size)
{
    size_t length = IP_SIZE + TCP_SIZE + size;
    const uint8_t ip[IP_SIZE] = {0x45, 0, length >> 8, length & 0xff, [9] = 6, [12] = 192, 0, 2, 1 + from,
                                 192,  0, 2,           2 - from};
    const uint8_t tcp[TCP_SIZE] = {4, 16, 8, 0xfc, 0, 0, sequence >> 8, sequence & 0xff, [12] = 0x50, flags};
    uint8_t packet[1024];
    memcpy(
        mempcpy(mempcpy(mempcpy(packet, link_in_use->header, link_in_use->size), ip, IP_SIZE), tcp, TCP_SIZE),
        payload, size);
    unsigned total = (unsigned)(link_in_use->size + length);
    pcap_dump((u_char *)file, &(struct pcap_pkthdr){{1000 + packets++, 0}, total, total}, packet);
}

/* In two segments that overlap, the second sent twice. */
static void add_messages(int from, const dplay_buffer *bytes)
{
    add_segment(from, 0, sequences[from], bytes->bytes, 25);
    for (int copy = 0; copy < 2; copy++)
        add_segment(from, 0, sequences[from] + 20U, bytes->bytes + 20, bytes->size - 20);
    sequences[from] += bytes->size;
}

static void put_frame(dplay_buffer *out, const proto_msg *msg, uint8_t checksum_error)
{
    uint8_t frame[PROTO_STOCK_FRAME_MAX];
    size_t size = proto_stock_pack(msg, frame);
    frame[2] += checksum_error;
    dplay_write_game_message(out, &(dplay_machine){.tcp_port = 2300, .player_id = 7}, DPLAY_EVERYONE, frame,
                             size);
}

static const char *write_failing_game(const link_type *link)
{
    const char *path = begin_capture(link);
    dplay_buffer out[2] = {0};
    dplay_write_id_request(&out[GUEST], &(dplay_machine){.tcp_port = 2300}, true);
    for (uint8_t copy = 0; copy < 2; copy++)
        put_frame(&out[GUEST],
                  &(proto_msg){
                      .id = PROTO_CHAT, .chat = {2, "Hi", ""}, .stock = {5, copy, 0, {[9] = 'x', 'y', 'z'}}},
                  0);
    put_frame(&out[GUEST], &(proto_msg){.id = PROTO_PAUSE}, 1);
    for (int side = GUEST; side >= HOST; side--) {
        put_frame(&out[side],
                  &(proto_msg){.id = PROTO_STATE_HASH,
                               .state_hash = {130, side + 1, .figure_sum = side, .constant = 1, .tag = 3}},
                  0);
        add_messages(side, &out[side]);
    }
    pcap_dump_close(file);
    return path;
}

Test(decode, every_link_type_gives_the_same_timeline)
{
    const char *first = NULL;
    for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
        test_outcome outcome = test_run(ARGS("decode", write_failing_game(&links[i])));
        cr_assert_eq(outcome.status, 0, "%s", outcome.err);
        first = first ? first : outcome.out;
        cr_assert_str_eq(outcome.out, first);
    }
    assert_in(first, "RequestPlayerId system=true\n");
    assert_in(first, "chat slot=2 text=\"Hi\"\n");
    assert_in(first, "pause  !! pause has a wrong checksum.");
    assert_in(first, "desync tick=130 in=\"figures\"");
    assert_in(first, "6 packets: 1 DirectPlay messages, 5 game frames, 2 problems; 0 of 1 checksums agree.");
    cr_assert(!strstr(first, "(copy)") && !strstr(first, "state_hash") && !strstr(first, "xyz"));
    assert_in(test_run(ARGS("decode", "--all", test_path("capture.pcap"))).out, "chat (copy)");
}

Test(decode, json_has_a_line_for_each_frame_and_only_those_have_an_id)
{
    char *rest = (char *)test_run(ARGS("decode", write_failing_game(links), "--json")).out;
    const char *seen = "";
    for (char *text; (text = strsep(&rest, "\n")) && *text;) {
        json_t *line = json_loads(text, 0, NULL);
        int id, sequence, copy;
        const char *name, *payload;
        json_t *fields;
        if (json_object_get(line, "id")) {
            cr_assert_eq(json_unpack(line, "{si ss si si ss so}", "id", &id, "name", &name, "seq", &sequence,
                                     "copy", &copy, "payload", &payload, "fields", &fields),
                         0);
            seen = test_format("%s%d:%s:%d:%d:%.8s:%zu ", seen, id, name, sequence, copy, payload,
                               json_object_size(fields));
        } else {
            seen = test_format("%s%s ", seen, json_string_value(json_object_get(line, "event")));
        }
        json_decref(line);
    }
    cr_assert_str_eq(seen,
                     "directplay 6:chat:5:0:02000000:2 6:chat:5:1:02000000:2 21:pause:0:0:00000000:0 "
                     "12:state_hash:0:0:82000002:10 12:state_hash:0:0:82000001:10 desync summary ",
                     "%s", seen);
}

Test(decode, a_dial_that_is_never_answered_is_explained)
{
    const char *path = begin_capture(links);
    add_segment(HOST, SYN, 0, (const uint8_t *)"", 0);
    pcap_dump_close(file);
    assert_in(test_run(ARGS("decode", path)).out,
              "192.0.2.2:2300         unanswered  !! the dial was never answered; NAT");
}

Test(decode, a_truncated_capture_prints_what_it_holds_and_says_where_it_ends)
{
    const char *path = write_failing_game(links);
    struct stat whole;
    cr_assert(stat(path, &whole) == 0 && truncate(path, whole.st_size - 100) == 0);
    test_outcome outcome = test_run(ARGS("decode", path));
    cr_assert_eq(outcome.status, 2);
    assert_in(outcome.out, "text=\"Hi\"");
    assert_in(outcome.out, "unfinished bytes=25");
    assert_in(outcome.err,
              test_format("ends after packet 4 (3.000 s), at byte %ld", (long)whole.st_size - 2 * 98));
}

Test(decode, what_is_no_capture_is_refused_by_name)
{
    const char *wireless = begin_capture(&(link_type){.datalink = DLT_IEEE802_11});
    pcap_dump_close(file);
    const char *const cases[][2] = {
        {test_write("notes.txt", "These are not packets at all."), "not a pcap or pcapng"},
        {test_write("empty", ""), "not a pcap or pcapng"},
        {test_path("absent"), "No such file"},
        {wireless, "802.11"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_outcome outcome = test_run(ARGS("decode", cases[i][0]));
        cr_expect_eq(outcome.status, 2);
        assert_in(outcome.err, cases[i][0]);
        assert_in(outcome.err, cases[i][1]);
    }
}

Test(decode, the_recordings_hold_no_problem)
{
    assert_in(test_run(ARGS("decode", test_shared_path("captures/chat.pcapng"))).out,
              "14 DirectPlay messages, 78 game frames, 0 problems");
    assert_in(test_run(ARGS("decode", test_shared_path("captures/skirmish.pcapng"))).out,
              "51 DirectPlay messages, 4114 game frames, 0 problems; 128 of 128");
}
