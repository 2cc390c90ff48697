#include "server/cli/capture_file.h"
#include "server/cli/cli.h"
#include "server/cli/timeline.h"

/* The timeline begins with the first packet, so that a file which is no capture gets no summary. */
typedef struct {
    timeline_style style;
    timeline *shown;
} listing;

static timeline *timeline_of(listing *list)
{
    return list->shown = list->shown ? list->shown : timeline_create(list->style);
}

static void on_packet(void *list, uint64_t number, double seconds, int64_t unix_time)
{
    (void)unix_time;
    if (timeline_of(list))
        timeline_at(timeline_of(list), number, seconds);
}

static void on_event(void *list, const capture_event *event)
{
    if (timeline_of(list))
        timeline_add(timeline_of(list), event);
}

static void on_end(void *list)
{
    if (timeline_of(list))
        timeline_finish(timeline_of(list));
}

static server_status run(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"all", no_argument, NULL, 'a'}, {0}};
    timeline_style style = TIMELINE_BRIEF;
    for (int option; (option = cli_next_option(argc, argv, options)) != CLI_END;) {
        if (option == CLI_BAD_OPTION)
            return SERVER_BAD_INPUT;
        style = option == 'j' || style == TIMELINE_JSON ? TIMELINE_JSON : TIMELINE_FULL;
    }
    if (cli_expect_arguments(argc, argv, 1, "a capture file") != SERVER_DONE)
        return SERVER_BAD_INPUT;
    listing list = {.style = style};
    server_status status =
        cli_read_capture(argv[optind], &(cli_capture_reader){&list, on_packet, on_event, on_end});
    return status == SERVER_DONE && !list.shown ? server_complain(SERVER_FAILED, "out of memory") : status;
}

const cli_command cli_decode = {
    "decode",
    "CAPTURE [--all] [--json]\n\n"
    "  CAPTURE  a pcap or pcapng file, or - for standard input\n"
    "  --all    also list pings, stamps, checksums and the copies of frames\n"
    "  --json   list everything, one JSON object a line",
    "List the stock game's traffic in a packet capture.",
    run,
};
