/* Writing a stock battle's frames to a replay of the relayed kind. */
#pragma once

#include "bridge/stock/match.h"

/* `match` has just begun its battle. */
void stock_record_begin(proto_buffer *file, const proto_replay_info *info, const stock_match *match);

/* Adds a message that `match` has not followed yet, if it is worth keeping. */
void stock_record_message(proto_buffer *file, const stock_match *match, int slot, const proto_msg *msg);

void stock_record_end(proto_buffer *file, const stock_match *match);
