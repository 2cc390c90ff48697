#include "server/room/record.h"

#include <stdio.h>
#include <string.h>

#include "protocol/orders.h"

static proto_replay_seat seat_of(const server_room *room, int slot)
{
    const room_seat *seat = &room->seats[slot - 1];
    proto_replay_seat record = {.account = seat->account,
                                .bot = seat->bot,
                                .skill = seat->skill,
                                .tier = room->setup.tiers[slot - 1],
                                .assist = seat->assist,
                                .shield = seat->shield};
    proto_count_left_out(&room->battle->sim, room_side_of(room, slot), record.left_out);
    return record;
}

proto_replay_info room_match_info(const server_room *room)
{
    int64_t now = server_clock_unix_ms(room->host->clock);
    proto_replay_info info = {
        .kind = room->driver->kind,
        .started = now / 1000,
        .milliseconds = now % 1000,
        .ticks_per_second = room->host->config->match.ticks_per_second,
        .program = "tiltyard " TILTYARD_VERSION,
        .private = !room->listed,
        .has_seats = true,
        .custom_armies = room->setup.custom_armies,
        .first = seat_of(room, 1),
        .second = seat_of(room, 2),
        .contest = room->contest,
    };
    snprintf(info.rule_set, sizeof info.rule_set, "%s", sim_rule_set_names[room->setup.rules]);
    snprintf(info.room, sizeof info.room, "%s", room->name);
    for (int i = 0; i < PROTO_SEATS; i++)
        snprintf(info.players[i], sizeof info.players[i], "%s", room->seats[i].name);
    return info;
}

static void complete_side(const server_room *room, proto_side_result *side)
{
    const proto_replay_info *info = &room->battle->match.info;
    side->stood_in = room_fighter_of(room, (int)side->slot)->stood_in;
    side->departure = room->seats[side->slot - 1].departure;
    memcpy(side->left_out, (side->slot == 1 ? info->first : info->second).left_out, sizeof side->left_out);
}

proto_result room_battle_result(const server_room *room)
{
    proto_result result =
        proto_result_of(&room->battle->sim, (const char *[]){room->seats[0].name, room->seats[1].name});
    complete_side(room, &result.attacker);
    complete_side(room, &result.defender);
    return result;
}
