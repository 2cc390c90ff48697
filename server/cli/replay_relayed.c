#include "server/cli/replay_relayed.h"

#include <stdio.h>
#include <time.h>

#include "bridge/stock/match.h"
#include "protocol/json.h"
#include "protocol/replay_referee.h"
#include "server/cli/cli.h"

static void follow(void *match, proto_int slot, proto_int tick, const proto_msg *msg)
{
    /* Plain stamps are not stored, yet one that is lower than the last is how a resync is noticed. */
    stock_match_follow(match, (int)slot, &(proto_msg){.id = PROTO_TICK, .state_hash.tick = tick});
    stock_match_follow(match, (int)slot, msg);
}

server_status cli_verify_relayed(const char *path, const proto_buffer *file)
{
    proto_relayed_replay replay;
    proto_fault fault;
    stock_match match;
    stock_match_init(&match);
    if (!proto_relayed_read(file->bytes, file->size, &replay, follow, &match, &fault))
        return server_complain(SERVER_BAD_INPUT, "%s: %s", path, fault.sentence);
    const proto_relayed_outcome *outcome = replay.outcome.differences ? &replay.outcome : &match.outcome;
    if (outcome->differences)
        return server_complain(SERVER_FAILED,
                               "%s: the two games' checksums first differ at tick %d, in the %s", path,
                               (int)outcome->first_difference, stock_difference_name(outcome));
    printf("%s: intact: %d ticks, and the two games agree in all %d checksums. Not simulated: stock games "
           "fought it, on a "
           "map of their own.\n",
           path, (int)replay.outcome.tick, (int)match.outcome.sums);
    return SERVER_DONE;
}

void cli_print_verdict(const json_t *referee)
{
    if (!referee)
        return;
    const char *detail = json_string_value(json_object_get(referee, "detail"));
    printf("Referee   %s: %d of %d checksums matched from the start%s%s\n",
           json_is_true(json_object_get(referee, "verified")) ? "verified" : "not verified",
           (int)json_integer_value(json_object_get(referee, "matched")),
           (int)json_integer_value(json_object_get(referee, "sums")), detail ? "; " : "",
           detail ? detail : "");
}

static void list_frame(void *frames, proto_int slot, proto_int tick, const proto_msg *msg)
{
    json_array_append_new(frames,
                          json_pack("{s:I, s:I, s:i, s:s, s:o}", "tick", (json_int_t)tick, "slot",
                                    (json_int_t)slot, "id", (int)msg->id, "name",
                                    proto_type_of(msg->id)->name, "fields", proto_stock_fields_json(msg)));
}

static server_status show_json(const proto_relayed_replay *replay, const char *started, json_t *frames,
                               json_t *referee)
{
    const proto_replay_info *info = &replay->info;
    json_t *json = json_pack("{s:i, s:s, s:s, s:s, s:s, s:[s, s], s:s, s:o}", "version", replay->version,
                             "program", info->program, "kind", proto_room_kind_names[info->kind], "room",
                             info->room, "started", started, "players", info->players[0], info->players[1],
                             "title", stock_setup_title(&replay->setup.setup_state).text, "setup",
                             proto_stock_fields_json(&replay->setup));
    json_object_update_new(json, proto_record_json(&proto_relayed_outcome_record, &replay->outcome));
    /* As in other replays, "orders" is no count, and a winner who is not known is null. */
    json_object_del(json, "orders");
    json_object_set_new(json, "order_count", json_integer(replay->outcome.orders));
    json_object_set_new(json, "winner", json_null());
    json_object_set_new(json, "frames", frames);
    if (referee)
        json_object_set(json, "referee", referee);
    return cli_print_json(json);
}

static server_status show_text(const proto_relayed_replay *replay, const char *started, const json_t *referee)
{
    const proto_setup_state *setup = &replay->setup.setup_state;
    const proto_relayed_outcome *outcome = &replay->outcome;
    const proto_name *players = replay->info.players;
    int defender = (int)setup->defender_slot - 1;
    printf("Room      %s (relayed)\nStarted   %s\n", replay->info.room, started);
    printf("Battle    %s%s\n", stock_setup_title(setup).text, setup->custom_armies ? ", custom armies" : "");
    printf("Attacker  %s, tier %d\n", players[!defender], (int)setup->tiers[!defender]);
    printf("Defender  %s, tier %d\n", players[defender], (int)setup->tiers[defender]);
    printf("Winner    unknown (%s%s%s)\n", proto_relayed_ending_names[outcome->ending],
           outcome->ended_by ? ": " : "", outcome->ended_by ? players[outcome->ended_by - 1] : "");
    printf("Length    %d ticks, %d orders, %d pauses, %d resyncs\n", (int)outcome->tick, (int)outcome->orders,
           (int)outcome->pauses, (int)outcome->resyncs);
    printf("Checksums %d of %d agree", (int)(outcome->sums - outcome->differences), (int)outcome->sums);
    if (outcome->differences)
        printf("; the first difference is at tick %d, in the %s", (int)outcome->first_difference,
               stock_difference_name(outcome));
    puts(outcome->truncated ? "\nThe battle's later frames were too many to store." : "");
    cli_print_verdict(referee);
    return SERVER_DONE;
}

server_status cli_show_relayed(const char *path, const proto_buffer *file, bool json)
{
    proto_relayed_replay replay;
    proto_fault fault;
    json_t *frames = json ? json_array() : NULL;
    if (!proto_relayed_read(file->bytes, file->size, &replay, json ? list_frame : NULL, frames, &fault)) {
        json_decref(frames);
        return server_complain(SERVER_BAD_INPUT, "%s: %s", path, fault.sentence);
    }
    char started[32];
    struct tm calendar;
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&(time_t){replay.info.started}, &calendar));
    json_t *referee = proto_replay_referee_json(file->bytes, file->size);
    server_status status =
        json ? show_json(&replay, started, frames, referee) : show_text(&replay, started, referee);
    json_decref(referee);
    return status;
}
