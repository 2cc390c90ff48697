/* Between a true creator and its guest, the relay only listens in. */
#include <string.h>

#include "bridge/stock/relay_private.h"

static void learn_name(stock_player *player, const proto_name name)
{
    memcpy(player->name, name, sizeof player->name);
    stock_table_show_names(player->table);
}

void stock_pass(stock_player *from, const stock_arrival *arrival)
{
    const proto_msg *msg = &arrival->msg;
    stock_table *table = from->table;
    const stock_match *match = &table->shown.match;
    switch (msg->id) {
    case PROTO_JOIN:
        from->deadline = 0;
        learn_name(from, msg->join.name);
        break;
    case PROTO_WELCOME:
        if (msg->welcome.guest_slot == from->slot) {
            stock_drop(from, "welcome gives the guest the creator's own slot.");
            return;
        }
        stock_opponent(from)->slot = (int)msg->welcome.guest_slot;
        learn_name(from, msg->welcome.name);
        break;
    case PROTO_SHIELD_REQUEST:
        learn_name(from, msg->shield_request.name);
        break;
    case PROTO_ROSTER:
        learn_name(from, msg->roster.names[from->slot - 1]);
        break;
    default:
        break;
    }
    bool starts_battle =
        msg->id == PROTO_READY && from->creator && match->phase != PROTO_PHASE_BATTLE && !match->campaign;
    /* A battle that began must end, so a session does not turn into a campaign in the middle of one. */
    bool to_campaign =
        msg->id == PROTO_START_CAMPAIGN || (msg->id == PROTO_GAME_TYPE && !msg->game_type.skirmish);
    if (to_campaign && stock_match_end_battle(&table->shown.match, PROTO_RELAYED_ABANDONED, from->slot))
        stock_table_report_ending(table);
    if (msg->id == PROTO_START_CAMPAIGN && match->phase != PROTO_PHASE_BATTLE)
        stock_log_table(table, false, "relay_campaign_started", "a campaign begins");
    stock_forward(from, arrival);
    if (starts_battle)
        stock_table_begin_battle(table, &msg->ready);
}
