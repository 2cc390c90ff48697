/* The state stream: a snapshot, then deltas. Both are found by comparing views, so a client that applies
 * them holds exactly the view that the server compared. */
#pragma once

#include "protocol/events.h"
#include "protocol/messages.h"
#include "sim/view.h"

/* What a snapshot's or delta's spans point at. */
typedef struct {
    char terrain[SIM_CELL_COUNT], heights[SIM_CELL_COUNT];
    /* A figure needs at most two events' room, and a cell five bytes. */
    uint8_t events[(2 * SIM_MAX_FIGURES + SIM_MAX_MISSILES + 1) * PROTO_EVENT_SIZE_MAX + 5 * SIM_CELL_COUNT];
} proto_stream_storage;

/* The message borrows `storage`. */
proto_msg proto_make_snapshot(const sim_view *view, proto_stream_storage *storage);
proto_msg proto_make_delta(const sim_view *before, const sim_view *after, proto_stream_storage *storage);

/* Does sim_view_update(), and gives the delta from the view as it was. It is far quicker than capturing and
 * comparing, but `view` must be of this very battle: not of one that it was rolled back from. */
proto_msg proto_advance_view(sim_view *view, const sim_battle *battle, proto_stream_storage *storage);

/* Applies a snapshot, a preview or a delta. False if it is not a valid one; `view` is then of no use. */
bool proto_apply_frame(sim_view *view, const proto_msg *msg);
