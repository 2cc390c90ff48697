/* Turns captured segments into DirectPlay messages. It puts each TCP stream together again, whether its
 * segments were split, glued, repeated or out of order, and finds its place again after a hole. DirectPlay is
 * known by its bytes, on any port; other traffic is passed over. */
#pragma once

#include "bridge/capture/packet.h"

typedef enum {
    CAPTURE_MESSAGE,
    CAPTURE_DIAL,       /* A connection to a DirectPlay port is tried, or tried again. */
    CAPTURE_REFUSED,    /* That try was rejected. */
    CAPTURE_UNANSWERED, /* It had no answer when the capture ended. */
    CAPTURE_CLOSED,
    CAPTURE_RESET,
    CAPTURE_HOLE,       /* `size` bytes are missing from the capture. */
    CAPTURE_BROKEN,     /* The stream stops being DirectPlay. */
    CAPTURE_UNFINISHED, /* The stream ends `size` bytes into a message. */
} capture_event_kind;

typedef struct {
    capture_event_kind kind;
    bool tcp;
    dplay_address from, to;
    const uint8_t *bytes; /* A message, which dplay_parse() may yet reject. Valid during the call. */
    size_t size;
} capture_event;

typedef struct capture_traffic capture_traffic;

/* Returns NULL if out of memory. */
capture_traffic *capture_traffic_create(void (*on_event)(void *context, const capture_event *event),
                                        void *context);

/* False if memory ran out or too many streams are open; the segment is then left out. */
bool capture_traffic_add(capture_traffic *traffic, const capture_segment *segment);

/* Reports what still waits behind holes and what was left unfinished, then frees everything. */
void capture_traffic_finish(capture_traffic *traffic);
