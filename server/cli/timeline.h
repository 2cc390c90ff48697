/* What `tiltyard decode` prints: a line for each thing that happened in a capture. */
#pragma once

#include "bridge/capture/traffic.h"

typedef enum {
    TIMELINE_BRIEF, /* Without copies, pings, stamps, and checksums that agree. */
    TIMELINE_FULL,
    TIMELINE_JSON,
} timeline_style;

typedef struct timeline timeline;

/* Returns NULL if out of memory. */
timeline *timeline_create(timeline_style style);

/* Says which packet the next events come from. */
void timeline_at(timeline *t, uint64_t packet, double seconds);

/* A callback for capture_traffic_create(). */
void timeline_add(void *context, const capture_event *event);

/* Prints the summary, and frees the timeline. */
void timeline_finish(timeline *t);
