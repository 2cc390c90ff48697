/* `tiltyard replay verify` and `show`, for both kinds of replay: one that our simulation plays, and a relayed
 * one, which holds the frames of two stock games. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "bridge/stock/match.h"
#include "protocol/json.h"
#include "protocol/playback.h"
#include "protocol/replay_referee.h"
#include "protocol/replay_relayed.h"
#include "server/cli/cli.h"
#include "server/os/files.h"

typedef struct {
    const char *path;
    bool verifying, json;
    proto_buffer file;
    json_t *referee; /* The file's verdict, or NULL. */
} request;

typedef struct {
    char text[32];
} timestamp;

static timestamp start_time(const proto_replay_info *info)
{
    timestamp out;
    struct tm calendar;
    strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){info->started}, &calendar));
    return out;
}

static void print_verdict(const json_t *referee)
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

static server_status verify(const char *path, const proto_replay *replay)
{
    proto_playback playback;
    proto_fault fault;
    if (!proto_playback_verify(&playback, replay, &fault))
        return server_complain(SERVER_FAILED, "%s: %s", path, fault.sentence);
    printf("%s: verified: %d ticks, %zu orders, hash %s\n", path, (int)replay->result.tick,
           replay->order_count, replay->result.hash);
    return SERVER_DONE;
}

/* In the form that a scenario file takes. */
static json_t *order_json(const sim_order *order)
{
    json_t *json = json_pack("{s:i, s:s, s:s}", "tick", (int)order->tick, "side", sim_side_names[order->side],
                             "order", sim_order_names[order->kind]);
    if (sim_order_has_figures(order->kind)) {
        json_t *figures = json_array();
        for (int figure = 1; figure <= SIM_MAX_FIGURES; figure++)
            if (sim_selected(&order->figures, figure))
                json_array_append_new(figures, json_integer(figure));
        json_object_set_new(json, "figures", figures);
    }
    if (sim_order_has_cell(order->kind))
        json_object_set_new(json, "to", json_pack("[i, i]", order->to.x, order->to.y));
    if (order->kind == SIM_ORDER_ATTACK)
        json_object_set_new(json, "target", json_integer(order->target));
    return json;
}

static server_status show_json(const proto_replay *replay, json_t *referee)
{
    const proto_replay_info *info = &replay->info;
    json_t *json = json_pack(
        "{s:i, s:i, s:s, s:s, s:s, s:s, s:[s, s], s:s, s:s, s:i}", "version", replay->version, "revision",
        replay->revision, "program", info->program, "kind", proto_room_kind_names[info->kind], "room",
        info->room, "started", start_time(&replay->info).text, "players", info->players[0], info->players[1],
        "map", replay->battle.name, "rules", info->rule_set, "ticks_per_second", (int)info->ticks_per_second);
    json_object_update_new(json, proto_record_json(&proto_result_record, &replay->result));
    if (replay->result.winner == SIM_NO_SIDE)
        json_object_set_new(json, "winner", json_null());
    json_t *orders = json_array();
    for (size_t i = 0; i < replay->order_count; i++)
        json_array_append_new(orders, order_json(&replay->orders[i]));
    json_object_update_new(json, json_pack("{s:o, s:O*}", "orders", orders, "referee", referee));
    return cli_print_json(json);
}

/* A row that most battles have no use for. */
static void print_men(const char *label, const proto_int *attacker, const proto_int *defender)
{
    int men[SIM_SIDE_COUNT] = {0};
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++) {
        men[SIM_ATTACKER] += (int)attacker[type];
        men[SIM_DEFENDER] += (int)defender[type];
    }
    if (men[SIM_ATTACKER] || men[SIM_DEFENDER])
        printf("%-12s %15d %15d\n", label, men[SIM_ATTACKER], men[SIM_DEFENDER]);
}

static server_status show_text(const proto_replay *replay, const json_t *referee)
{
    const proto_result *result = &replay->result;
    const proto_side_result *attacker = &result->attacker;
    const proto_side_result *defender = &result->defender;
    printf("Room      %s\nStarted   %s\n", replay->info.room, start_time(&replay->info).text);
    printf("Battle    %s (%s), %s rules\n", replay->battle.title, replay->battle.name, replay->info.rule_set);
    printf("Attacker  %s\nDefender  %s\n", attacker->name, defender->name);
    printf("Winner    %s (%s)\n",
           proto_result_is_draw(result) ? "none, a draw" : proto_winner_names[result->winner],
           sim_ending_names[result->ending]);
    print_verdict(referee);
    printf("Length    %d ticks, %zu orders\nHash      %s\n\n", (int)result->tick, replay->order_count,
           result->hash);
    printf("%-12s %15s %15s\n", "men left", "attacker", "defender");
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++)
        if (attacker->entered[type] || defender->entered[type])
            printf("%-12s %6d of %5d %6d of %5d\n", sim_troop_names[type], (int)attacker->survivors[type],
                   (int)attacker->entered[type], (int)defender->survivors[type],
                   (int)defender->entered[type]);
    print_men("left out", attacker->left_out, defender->left_out);
    print_men("calculated", attacker->calculated, defender->calculated);
    printf("%-12s %15d %15d\n", "rating", (int)attacker->rating, (int)defender->rating);
    return SERVER_DONE;
}

static server_status open_simulated(const request *asked)
{
    proto_fault fault;
    proto_replay *replay = proto_replay_read(asked->file.bytes, asked->file.size, &fault);
    if (!replay)
        return server_complain(SERVER_BAD_INPUT, "%s: %s", asked->path, fault.sentence);
    server_status status = asked->verifying ? verify(asked->path, replay)
                           : asked->json    ? show_json(replay, asked->referee)
                                            : show_text(replay, asked->referee);
    proto_replay_free(replay);
    return status;
}

static void follow(void *match, proto_int slot, proto_int tick, const proto_msg *msg)
{
    /* Plain stamps are not stored, yet one that is lower than the last is how a resync is noticed. */
    stock_match_follow(match, (int)slot, &(proto_msg){.id = PROTO_TICK, .state_hash.tick = tick});
    stock_match_follow(match, (int)slot, msg);
}

/* Such a battle cannot be fought again, so this compares the two games' checksums with each other. */
static server_status verify_relayed(const char *path, const proto_relayed_replay *replay,
                                    const proto_relayed_outcome *followed)
{
    const proto_relayed_outcome *outcome = replay->outcome.differences ? &replay->outcome : followed;
    if (outcome->differences)
        return server_complain(SERVER_FAILED,
                               "%s: the two games' checksums first differ at tick %d, in the %s", path,
                               (int)outcome->first_difference, stock_difference_name(outcome));
    printf("%s: intact: %d ticks, and the two games agree in all %d checksums. Not simulated: stock games "
           "fought it, on a map of their own.\n",
           path, (int)replay->outcome.tick, (int)followed->sums);
    return SERVER_DONE;
}

static void list_frame(void *frames, proto_int slot, proto_int tick, const proto_msg *msg)
{
    json_array_append_new(frames,
                          json_pack("{s:I, s:I, s:i, s:s, s:o}", "tick", (json_int_t)tick, "slot",
                                    (json_int_t)slot, "id", (int)msg->id, "name",
                                    proto_type_of(msg->id)->name, "fields", proto_stock_fields_json(msg)));
}

static server_status show_relayed_json(const proto_relayed_replay *replay, json_t *frames, json_t *referee)
{
    const proto_replay_info *info = &replay->info;
    json_t *json = json_pack("{s:i, s:s, s:s, s:s, s:s, s:[s, s], s:s, s:o}", "version", replay->version,
                             "program", info->program, "kind", proto_room_kind_names[info->kind], "room",
                             info->room, "started", start_time(info).text, "players", info->players[0],
                             info->players[1], "title", stock_setup_title(&replay->setup.setup_state).text,
                             "setup", proto_stock_fields_json(&replay->setup));
    json_object_update_new(json, proto_record_json(&proto_relayed_outcome_record, &replay->outcome));
    /* As in other replays, "orders" is no count, and a winner who is not known is null. */
    json_object_del(json, "orders");
    json_object_update_new(json,
                           json_pack("{s:i, s:n, s:O, s:O*}", "order_count", (int)replay->outcome.orders,
                                     "winner", "frames", frames, "referee", referee));
    return cli_print_json(json);
}

static server_status show_relayed_text(const proto_relayed_replay *replay, const json_t *referee)
{
    const proto_setup_state *setup = &replay->setup.setup_state;
    const proto_relayed_outcome *outcome = &replay->outcome;
    const proto_name *players = replay->info.players;
    int defender = (int)setup->defender_slot - 1;
    printf("Room      %s (relayed)\nStarted   %s\n", replay->info.room, start_time(&replay->info).text);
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
    print_verdict(referee);
    return SERVER_DONE;
}

static server_status open_relayed(const request *asked)
{
    proto_relayed_replay replay;
    proto_fault fault;
    stock_match match;
    stock_match_init(&match);
    json_t *frames = json_array();
    const proto_buffer *file = &asked->file;
    bool read = asked->json ? proto_relayed_read(file->bytes, file->size, &replay, list_frame, frames, &fault)
                            : proto_relayed_read(file->bytes, file->size, &replay, follow, &match, &fault);
    server_status status = !read ? server_complain(SERVER_BAD_INPUT, "%s: %s", asked->path, fault.sentence)
                           : asked->verifying ? verify_relayed(asked->path, &replay, &match.outcome)
                           : asked->json      ? show_relayed_json(&replay, frames, asked->referee)
                                              : show_relayed_text(&replay, asked->referee);
    json_decref(frames);
    return status;
}

static server_status run(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "import") == 0)
        return cli_import_replay(argc, argv);
    request asked = {0};
    const cli_option options[] = {{"json", no_argument, cli_read_flag, &asked.json}, {0}};
    if (!cli_read_arguments(argc, argv, options, 2, "\"verify FILE\", \"show FILE\" or \"import CAPTURE\""))
        return SERVER_BAD_INPUT;
    asked.path = argv[optind + 1];
    asked.verifying = strcmp(argv[optind], "verify") == 0;
    if (!asked.verifying && strcmp(argv[optind], "show") != 0)
        return cli_bad_usage(argv[0], "\"%s\" is neither verify nor show, and import must come first",
                             argv[optind]);
    if (asked.verifying && asked.json)
        return cli_bad_usage(argv[0], "--json goes with show; verify answers with its exit code");

    proto_buffer *file = &asked.file;
    os_error failure = os_read_file(asked.path, PROTO_REPLAY_SIZE_MAX, file);
    asked.referee = failure ? NULL : proto_replay_referee_json(file->bytes, file->size);
    server_status status =
        failure ? server_complain(SERVER_BAD_INPUT, "%s: %s", asked.path, os_error_text(failure))
        : proto_replay_is_relayed(file->bytes, file->size) ? open_relayed(&asked)
                                                           : open_simulated(&asked);
    json_decref(asked.referee);
    proto_buffer_free(file);
    return status;
}

const cli_command cli_replay = {
    "replay",
    "verify FILE\n"
    "       tiltyard replay show FILE [--json]\n"
    "       tiltyard replay import CAPTURE [--game-dir DIR] [--battle N] [--out FILE] [--json]\n\n"
    "  verify  fight the battle again and compare its hashes; exit code 1 if they differ\n"
    "  show    print the match\n"
    "  import  read a stock skirmish from a packet capture, a report or a relayed replay\n"
    "    --game-dir DIR  the game's files: compare its checksums with our simulation's\n"
    "    --battle N      which battle of the capture; the first by default\n"
    "    --out FILE      write it as a replay",
    "Check, print or import a match.",
    run,
};
