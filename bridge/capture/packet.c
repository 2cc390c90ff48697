#include "bridge/capture/packet.h"

#include "bridge/directplay/bytes.h"

enum {
    TYPE_IPV4 = 0x0800,
    TYPE_VLAN = 0x8100,
    TYPE_OUTER_VLAN = 0x88a8,
    VLAN_TAG_SIZE = 4,
    IP_HEADER_SIZE = 20,
    IP_FRAGMENT_BITS = 0x3fff,
    PROTOCOL_TCP = 6,
    PROTOCOL_UDP = 17,
    TCP_HEADER_SIZE = 20,
    UDP_HEADER_SIZE = 8,
    NO_TYPE = -1,
};

/* Moves past the link's header. False if the header says that no IPv4 follows. */
static bool skip_link_header(capture_link link, const uint8_t **bytes, size_t *size)
{
    static const struct {
        size_t size;
        int type_at;
    } headers[] = {
        [CAPTURE_ETHERNET] = {14, 12},      [CAPTURE_LINUX_COOKED] = {16, 14},
        [CAPTURE_LINUX_COOKED_2] = {20, 0}, [CAPTURE_LOOPBACK] = {4, NO_TYPE},
        [CAPTURE_RAW_IP] = {0, NO_TYPE},
    };
    size_t at = headers[link].size;
    if (*size < at)
        return false;
    unsigned type = headers[link].type_at == NO_TYPE ? TYPE_IPV4 : dplay_be16(*bytes + headers[link].type_at);
    for (; (type == TYPE_VLAN || type == TYPE_OUTER_VLAN) && *size - at >= VLAN_TAG_SIZE; at += VLAN_TAG_SIZE)
        type = dplay_be16(*bytes + at + 2);
    *bytes += at;
    *size -= at;
    return type == TYPE_IPV4;
}

static bool parse_transport(const uint8_t *bytes, size_t size, capture_segment *segment)
{
    size_t header = segment->tcp ? TCP_HEADER_SIZE : UDP_HEADER_SIZE;
    if (size < header)
        return false;
    segment->from.port = dplay_be16(bytes);
    segment->to.port = dplay_be16(bytes + 2);
    if (segment->tcp) {
        segment->sequence = dplay_be32(bytes + 4);
        segment->acknowledged = dplay_be32(bytes + 8);
        segment->flags = bytes[13];
        header = (size_t)(bytes[12] >> 4) * 4;
        if (header < TCP_HEADER_SIZE || header > size)
            return false;
    }
    segment->payload = bytes + header;
    segment->size = size - header;
    return true;
}

bool capture_parse_packet(capture_link link, const uint8_t *bytes, size_t size, capture_segment *segment)
{
    if (!skip_link_header(link, &bytes, &size) || size < IP_HEADER_SIZE || bytes[0] >> 4 != 4)
        return false;
    size_t header = (size_t)(bytes[0] & 0x0f) * 4;
    size_t length = dplay_be16(bytes + 2);
    if (length == 0) /* Left for the network card to fill in. */
        length = size;
    if (header < IP_HEADER_SIZE || header > size || header > length ||
        (dplay_be16(bytes + 6) & IP_FRAGMENT_BITS))
        return false;
    if (bytes[9] != PROTOCOL_TCP && bytes[9] != PROTOCOL_UDP)
        return false;

    *segment = (capture_segment){.tcp = bytes[9] == PROTOCOL_TCP,
                                 .from.ip = dplay_be32(bytes + 12),
                                 .to.ip = dplay_be32(bytes + 16),
                                 .cut_off = length > size ? length - size : 0};
    return parse_transport(bytes + header, length - segment->cut_off - header, segment);
}
