#include "bridge/stock/record.h"

/* An honest hour of battle takes about a tenth of this. */
enum { REPLAY_SIZE_MAX = 4 * 1024 * 1024 };

void stock_record_begin(proto_buffer *file, const proto_replay_info *info, const stock_match *match)
{
    proto_relayed_begin(file, info, &match->setup);
    for (int i = 0; i < PROTO_SEATS; i++)
        if (match->armies[i].slot)
            proto_relayed_add_frame(file, i + 1, 0, &(proto_msg){.id = PROTO_ARMY, .army = match->armies[i]});
}

/* Chat is private, and the rest adds nothing to the frames round it. */
static bool is_recorded(const proto_msg *msg)
{
    return msg->id != PROTO_CHAT && msg->id != PROTO_TICK && msg->id != PROTO_IDLE_ORDER &&
           msg->id != PROTO_GAME_TYPE && !(msg->id == PROTO_ORDER && msg->order.repeat);
}

void stock_record_message(proto_buffer *file, const stock_match *match, int slot, const proto_msg *msg)
{
    proto_int tick = msg->id == PROTO_STATE_HASH ? msg->state_hash.tick : match->stamps[slot - 1];
    if (is_recorded(msg) && file->size < REPLAY_SIZE_MAX)
        proto_relayed_add_frame(file, slot, tick, msg);
}

void stock_record_end(proto_buffer *file, const stock_match *match)
{
    proto_relayed_outcome outcome = match->outcome;
    outcome.truncated = file->size >= REPLAY_SIZE_MAX;
    proto_relayed_end(file, &outcome);
}
