#include "server/cli/capture_file.h"

#include <errno.h>
#include <pcap/pcap.h>
#include <stdio.h>
#include <string.h>

static bool link_of(int datalink, capture_link *link)
{
    static const struct {
        int datalink;
        capture_link link;
    } known[] = {
        {DLT_EN10MB, CAPTURE_ETHERNET},
        {DLT_LINUX_SLL, CAPTURE_LINUX_COOKED},
        {DLT_LINUX_SLL2, CAPTURE_LINUX_COOKED_2},
        {DLT_NULL, CAPTURE_LOOPBACK},
        {DLT_LOOP, CAPTURE_LOOPBACK},
        {DLT_RAW, CAPTURE_RAW_IP},
        {DLT_IPV4, CAPTURE_RAW_IP},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (known[i].datalink == datalink) {
            *link = known[i].link;
            return true;
        }
    }
    return false;
}

typedef struct {
    uint64_t packets, left_out;
    double seconds;
    long offset; /* Just past the last whole packet; -1 in a pipe. */
} progress;

/* False if the capture ends in the middle of a packet, or is damaged. */
static bool read_packets(pcap_t *capture, capture_link link, const cli_capture_reader *reader,
                         capture_traffic *traffic, progress *done)
{
    struct timeval first = {0};
    for (;;) {
        struct pcap_pkthdr *header;
        const u_char *bytes;
        done->offset = ftell(pcap_file(capture));
        int result = pcap_next_ex(capture, &header, &bytes);
        if (result != 1)
            return result == PCAP_ERROR_BREAK;
        if (done->packets++ == 0)
            first = header->ts;
        done->seconds = (double)header->ts.tv_sec - (double)first.tv_sec +
                        (double)(header->ts.tv_usec - first.tv_usec) / 1e6;
        reader->packet(reader->context, done->packets, done->seconds, header->ts.tv_sec);
        capture_segment segment;
        if (capture_parse_packet(link, bytes, header->caplen, &segment))
            done->left_out += !capture_traffic_add(traffic, &segment);
    }
}

static server_status read_capture(const char *path, pcap_t *capture, const cli_capture_reader *reader)
{
    capture_link link;
    if (!link_of(pcap_datalink(capture), &link))
        return server_complain(
            SERVER_BAD_INPUT,
            "%s: its link type is %s; Tiltyard reads Ethernet, Linux cooked, loopback and raw IP", path,
            pcap_datalink_val_to_description_or_dlt(pcap_datalink(capture)));
    capture_traffic *traffic = capture_traffic_create(reader->event, reader->context);
    progress done = {0};
    bool whole = traffic && read_packets(capture, link, reader, traffic, &done);
    if (traffic)
        capture_traffic_finish(traffic);
    reader->end(reader->context);
    fflush(stdout);
    if (!traffic)
        return server_complain(SERVER_FAILED, "out of memory");
    if (!whole) {
        char place[40] = "";
        if (done.offset >= 0)
            snprintf(place, sizeof place, ", at byte %ld", done.offset);
        return server_complain(SERVER_BAD_INPUT, "%s: the capture ends after packet %llu (%.3f s)%s: %s",
                               path, (unsigned long long)done.packets, done.seconds, place,
                               pcap_geterr(capture));
    }
    if (done.left_out > 0)
        return server_complain(SERVER_FAILED,
                               "%s: %llu packets were left out, because too many streams were open", path,
                               (unsigned long long)done.left_out);
    return SERVER_DONE;
}

server_status cli_read_capture(const char *path, const cli_capture_reader *reader)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file)
        return server_complain(SERVER_BAD_INPUT, "%s: %s", path, strerror(errno));
    char error[PCAP_ERRBUF_SIZE];
    pcap_t *capture = pcap_fopen_offline(file, error);
    if (!capture) {
        fclose(file);
        return server_complain(SERVER_BAD_INPUT, "%s: it is not a pcap or pcapng capture: %s", path, error);
    }
    server_status status = read_capture(path, capture, reader);
    pcap_close(capture);
    return status;
}
