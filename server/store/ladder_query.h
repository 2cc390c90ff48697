/* Reading the ladder and profiles. Each store_read_run here has a twin that appends JSON in place of structs.
 */
#pragma once

#include "protocol/buffer.h"
#include "protocol/messages.h"
#include "server/store/history_reads.h"

typedef struct {
    int64_t offset, limit;
    proto_room_name part; /* Only those whose names hold this, unless it is empty. */
} store_ladder_request;

/* The twin's is an array of the standings. */
store_read_run store_read_ladder, store_read_ladder_json;

/* The request is a server_account. */
store_read_run store_read_profile, store_read_profile_json;

/* What those two have appended. Each borrows `out`. */
proto_page store_ladder_page(const proto_buffer *out, proto_int offset);
proto_profile store_profile(const proto_buffer *out);
