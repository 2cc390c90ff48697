/* The recording is of the real game (s-ayers/lotr2-dplay). Here it is saved again in every form. */
#include <criterion/criterion.h>
#include <string.h>
#include <zlib.h>

#include "bridge/capture/file.h"
#include "bridge/directplay/message.h"
#include "server/cli/capture.h"
#include "tests/support/captures.h"
#include "tests/support/process.h"
#include "tests/support/support.h"

#define assert_in(text, part) cr_assert(strstr(text, part), "\"%s\" is not in:\n%s", part, text)

enum { ETHERNET_SIZE = 14 };

typedef struct {
    FILE *original;
    test_capture capture;
    int copies;
} conversion;

static size_t read_original(void *context, void *bytes, size_t size)
{
    return fread(bytes, 1, size, ((conversion *)context)->original);
}

static void convert(void *context, const capture_packet *packet)
{
    conversion *c = context;
    uint64_t microseconds = (uint64_t)packet->epoch * 1000000 + (uint64_t)(packet->time * 1e6);
    for (int i = 0; i < c->copies; i++)
        test_capture_add(&c->capture, microseconds + 20U * i, packet->bytes + ETHERNET_SIZE,
                         packet->size - ETHERNET_SIZE);
}

/* `mode` is gzopen()'s, in which T means no compression. */
static const char *save_skirmish(test_capture form, int copies, const char *mode)
{
    conversion c = {fopen(test_shared_path("captures/skirmish.pcapng"), "rb"), form, copies};
    uint8_t magic[CAPTURE_MAGIC_SIZE];
    read_original(&c, magic, sizeof magic);
    cr_assert_null(capture_read_file(magic, &(capture_source){&c, read_original, convert}));
    fclose(c.original);
    const char *path = test_path("saved");
    gzFile file = gzopen(path, mode);
    gzfwrite(c.capture.file.bytes, 1, c.capture.file.size, file);
    cr_assert_eq(gzclose(file), Z_OK);
    proto_buffer_free(&c.capture.file);
    return path;
}

typedef struct {
    int frames, events;
    uLong checksum;
    cli_capture_reader reader;
} contents;

static void count(void *context, const capture_event *event)
{
    contents *found = context;
    dplay_message message;
    found->events++;
    if (event->kind != CAPTURE_MESSAGE)
        return;
    found->checksum = crc32(found->checksum, event->bytes, (uInt)event->size);
    found->frames +=
        !dplay_parse(event->bytes, event->size, &message) && message.command == DPLAY_GAME_MESSAGE;
}

static void ignore(void *context)
{
    (void)context;
}

static contents contents_of(const char *path)
{
    contents found = {.reader = {.context = &found, count, ignore}};
    cr_assert_eq(cli_read_capture(path, &found.reader), SERVER_DONE);
    return found;
}

static void expect_the_skirmish(test_capture form, int copies, const char *mode)
{
    static contents original;
    if (!original.frames)
        original = contents_of(test_shared_path("captures/skirmish.pcapng"));
    contents saved = contents_of(save_skirmish(form, copies, mode));
    cr_expect(saved.frames == 4114 && saved.events == original.events && saved.checksum == original.checksum,
              "%s in container %d: %d frames, %d events", form.link->name, form.container, saved.frames,
              saved.events);
    if (form.container == TEST_PCAPNG_SIMPLE_BLOCKS)
        return;
    cr_expect_float_eq(saved.reader.seconds, original.reader.seconds, 1e-3);
    cr_expect_float_eq(saved.reader.unix_time, original.reader.unix_time, 1e-3);
}

Test(forms, the_skirmish_is_the_same_on_every_link)
{
    for (const test_link *link = test_links; link->name; link++)
        expect_the_skirmish((test_capture){TEST_PCAP, .link = link}, 1, "wT");
}

Test(forms, the_skirmish_is_the_same_in_every_container)
{
    for (test_container container = 0; container < TEST_CONTAINERS; container++)
        for (int big_endian = 0; big_endian < 2; big_endian++)
            expect_the_skirmish((test_capture){container, big_endian, .link = test_links}, 1,
                                big_endian ? "w1" : "wT");
}

Test(forms, a_packet_that_was_recorded_at_every_layer_counts_once)
{
    expect_the_skirmish((test_capture){TEST_PCAPNG_MIXED, .link = test_links}, 4, "wT");
    assert_in(test_run(ARGS("decode", test_path("saved"))).out, "packets: recorded more than once.");
}

Test(forms, packets_that_were_cut_short_are_blamed)
{
    const char *path =
        save_skirmish((test_capture){TEST_PCAPNG, .link = test_links, .snap_length = 128}, 1, "wT");
    assert_in(test_run(ARGS("decode", path)).out, "packets short, to 128 bytes");
    test_outcome import = test_run(ARGS("replay", "import", path));
    cr_assert_eq(import.status, 2);
    assert_in(import.err, "--pkt-size 0");
    cr_assert_null(strstr(import.err, "before the guest joins"));
}

Test(forms, files_that_other_programs_wrote_hold_their_search)
{
    static const char *const names[] = {"control.pcap", "two-link-types.pcapng", "compressed.pcapng.gz",
                                        "pppoe.pcap"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        test_outcome run = test_run(ARGS("decode", test_shared_path(test_format("inputs/%s", names[i]))));
        cr_assert_eq(run.status, 0, "%s", run.err);
        assert_in(run.out, "EnumSessions tcp_port=");
    }
}
