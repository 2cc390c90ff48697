/* The message table: every message, described once. */
#include "protocol/messages.h"

#include <string.h>

#include "protocol/describe.h"
#include "sim/commander/commander.h"
#include "sim/prices.h"

const char *const proto_room_kind_names[] = {"hosted", "relayed", "mixed", NULL};
const char *const proto_phase_names[] = {"setup", "battle", "result", NULL};
const char *const proto_winner_names[] = {"attacker", "defender", "none", NULL};
const char *const proto_stage_names[] = {"none", "lobby", "map", "battle", NULL};
const char *const proto_season_names[] = {"unknown", "spring", "summer", "autumn", "winter", NULL};
const char *const proto_lord_state_names[] = {"none", "seated", "moving", "done", "defeated", "left", NULL};
const char *const proto_ruling_kind_names[] = {"mute", "ban", "moderator", NULL};
const char *const proto_measure_names[] = {"mute", "unmute", "ban", "unban", "kick", NULL};
static const char *const doing_names[] = {"lobby", "waiting", "playing", "watching", NULL};
const char *const proto_bot_names[] = {"none", "classic", "commander", NULL};
static const char *const hold_names[] = {"none", "countdown", "pause", "missing", NULL};
static const char *const departure_names[] = {"left", "away", "removed", NULL};
static const char *const action_names[] = {"play", "pause", "speed", "seek", NULL};

enum {
    LAST_CELL = SIM_FIELD_SIZE - 1,
    LAST_TIER = SIM_TIERS - 1,
    LAST_SET = SIM_SET_COUNT - 1,
    LONGEST_STOCK_SET = 20,
    LONGEST_SET = 256,
    LAST_CELL_OFFSET = 8 * (SIM_CELL_COUNT - 1), /* What an order names as its target on some castle cells. */
};

#define REQUIRED .flags = PROTO_REQUIRED
#define UNSURE .flags = PROTO_UNSURE
#define MAY_GROW .flags = PROTO_MAY_GROW
#define PLAYER_ID(m, at) INT(m, 1, UINT32_MAX), STOCK(at, 4), .flags = PROTO_PLAYER_ID
#define STOCK_NAME(m, at) TEXT(m, 0, PROTO_PLAYER_NAME_MAX), STOCK(at, 32), .flags = PROTO_STOCK_NAME
#define LOBBY_SLOT(at) INT(slot, 1, PROTO_STOCK_SLOTS), STOCK(at, 4), .flags = PROTO_OWN_SLOT
#define SLOT(at, width) INT(slot, 1, PROTO_SEATS), STOCK(at, width), .flags = PROTO_OWN_SLOT
/* The two sides of a campaign's battle, and its onlookers, can have any slots. */
#define BATTLE_SLOT(at, width) \
    INT(slot, 1, PROTO_STOCK_SLOTS), STOCK(at, width), .flags = PROTO_OWN_SLOT, .native_max = PROTO_SEATS
#define DUE(at, width) INT(due, 0, PROTO_MOST_TICKS), STOCK(at, width)
#define MAP_NAME TEXT(map, 1, SIM_MAP_NAME_MAX)
#define TITLE TEXT(title, 0, SIM_MAP_TITLE_MAX)
#define DESCRIPTION TEXT(description, 0, SIM_MAP_DESCRIPTION_MAX)
#define ROOM_NAME(m) TEXT(m, 1, PROTO_ROOM_NAME_MAX)
#define REPLAY_NAME TEXT(replay, 1, PROTO_REPLAY_NAME_MAX)
#define JOIN_CODE TEXT(code, 1, PROTO_CODE_MAX)
#define ID(m) INT(m, 1, PROTO_LARGEST_ID)
#define ANY_NAME(m) TEXT(m, 1, sizeof(proto_name) - 1)
#define UNIX_TIME(m) INT(m, 0, (proto_int)1 << 40)
#define KEPT_FOR TEXTS(kept_for, sizeof(proto_name) - 1)

/* clang-format off */
static const proto_record no_fields = {(const proto_field[]){{0}}, 0, 0};

/* The lobby of the stock game. */

#define T proto_join
static DESCRIBE(join,
    {PLAYER_ID(player_id, 0)},
    {STOCK_NAME(name, 4)},
    {INT(disc_check, 1, 2), STOCK(36, 4), UNSURE},
    {U32(machine_score), STOCK(40, 4)});
#undef T

#define T proto_welcome
static DESCRIBE(welcome,
    {PLAYER_ID(player_id, 0)},
    {STOCK_NAME(name, 4)},
    {LOBBY_SLOT(36)},
    {INT(guest_slot, 1, PROTO_STOCK_SLOTS), STOCK(40, 4)},
    {BOOL(slow_link), STOCK(44, 4)},
    {U32(machine_score), STOCK(48, 4)},
    {U32(guest_score), STOCK(52, 4)},
    {BOOL(has_shield), STOCK(56, 1)});
#undef T

#define T proto_roster
#define ROSTER_SEATS \
    {INT(humans, 1, PROTO_STOCK_SLOTS), STOCK(0, 4)}, \
    {INTS(shields, 0, PROTO_SHIELDS), STOCK(4, 1)}, \
    {INTS(seat_states, 0, 2), STOCK(9, 1)}, \
    {INTS(chosen_shields, 0, PROTO_SHIELDS), STOCK(14, 1)}, \
    {INTS(player_ids, 0, UINT32_MAX), STOCK(19, 4), .flags = PROTO_PLAYER_ID}
static DESCRIBE(roster,
    ROSTER_SEATS,
    {TEXTS(names, PROTO_PLAYER_NAME_MAX), STOCK(39, 20), .flags = PROTO_STOCK_NAME},
    {INTS(shield_owners, 0, PROTO_STOCK_SLOTS), STOCK(139, 1)},
    {INTS(has_shield, 0, 1), STOCK(145, 1)});
static DESCRIBE(roster_brief,
    ROSTER_SEATS,
    {INTS(shield_owners, 0, PROTO_STOCK_SLOTS), STOCK(39, 1)},
    {INTS(has_shield, 0, 1), STOCK(45, 1)});
#undef T

#define T proto_start_campaign
static DESCRIBE(start_campaign, {INTS(random_states, 0, UINT32_MAX), STOCK(0, 4)});
#undef T

#define T proto_shield_request
static DESCRIBE(shield_request,
    {LOBBY_SLOT(0)},
    {INT(shield, 1, PROTO_SHIELDS), STOCK(4, 4), REQUIRED},
    {STOCK_NAME(name, 8)});
#undef T

#define T proto_shield_granted
static DESCRIBE(shield_granted,
    {INTS(shield_owners, 0, PROTO_STOCK_SLOTS), STOCK(0, 1)},
    {INT(shield, 1, PROTO_SHIELDS), STOCK(6, 1)});
#undef T

#define T proto_chat
static DESCRIBE(chat,
    {LOBBY_SLOT(0)},
    {TEXT(text, 1, PROTO_CHAT_MAX), STOCK(4, 65), REQUIRED},
    {TEXT(name, 1, PROTO_PLAYER_NAME_MAX)},
    {BOOL(notice)},
    {ID(player)},
    {ID(number)});
#undef T

#define T proto_sender
static DESCRIBE(lobby_sender, {LOBBY_SLOT(0)});
static DESCRIBE(battle_sender, {BATTLE_SLOT(0, 4)});
static DESCRIBE(identify, {LOBBY_SLOT(0)}, {PLAYER_ID(player_id, 4)});
#undef T

#define T proto_game_options
static DESCRIBE(game_options,
    {INTS(options, 0, UINT32_MAX), STOCK(0, 4)},
    {INT(humans, 1, PROTO_STOCK_SLOTS), STOCK(48, 4)});
#undef T

#define T proto_map_choice
static DESCRIBE(map_choice,
    {U32(campaign_map), STOCK(0, 4)},
    {U32(list_top), STOCK(4, 4)},
    {U32(list_row), STOCK(8, 4)});
#undef T

#define T proto_game_type
static DESCRIBE(game_type, {BOOL(skirmish), STOCK(0, 4)});
#undef T

/* Setup. */

#define T proto_setup_state
static DESCRIBE(setup_state,
    {INT(set, 0, LAST_SET), STOCK(0, 4)},
    {BOOL(custom_armies), STOCK(4, 4)},
    {INTS(tiers, 0, LAST_TIER), STOCK(8, 1)},
    {BOOL(siege), STOCK(10, 4)},
    {INT(defender_slot, 1, PROTO_SEATS), STOCK(14, 4)},
    {INT(unknown, 0, 0), STOCK(18, 4), UNSURE},
    {INTS(castle_kinds, 0, 1), STOCK(22, 4), UNSURE},
    {INT(battle, 0, LONGEST_STOCK_SET - 1), STOCK(30, 4), .native_max = LONGEST_SET - 1},
    {INT(set_length, 1, LONGEST_STOCK_SET), STOCK(34, 4), .native_max = LONGEST_SET},
    {INT(buttons, 28, 44), STOCK(38, 4)},
    {INT(list_top, 0, LONGEST_STOCK_SET - PROTO_LIST_ROWS), STOCK(42, 4), .native_max = LONGEST_SET - 1},
    {INT(list_row, 0, PROTO_LIST_ROWS - 1), STOCK(46, 4)},
    {TEXT(user_map, 0, PROTO_FILE_NAME_MAX), STOCK(50, 65)},
    {U32(user_map_sum), STOCK(115, 4)},
    {BYTES(blob)},
    {U32(revision)},
    {MAP_NAME},
    {TITLE},
    {DESCRIPTION},
    {ENUM(rules, sim_rule_set_names), MAY_GROW},
    {INTS(attacker_army, 0, SIM_MAX_TROOP_COUNT)},
    {INTS(defender_army, 0, SIM_MAX_TROOP_COUNT)},
    {U32(attacker_budget)},
    {U32(defender_budget)},
    {INTS(shields, 0, PROTO_SHIELDS)},
    {BOOLS(ready)},
    {INTS(prices, 0, UINT16_MAX)});
#undef T

#define T proto_army
static DESCRIBE(army,
    {SLOT(0, 4)},
    {INT(army, 1, SIM_SIDE_COUNT), STOCK(4, 4)},
    {INT(men, 0, SIM_SOLDIER_TYPES * SIM_MAX_TROOP_COUNT), STOCK(8, 4)},
    {INTS(counts, 0, SIM_MAX_TROOP_COUNT), STOCK(12, 2), .flags = PROTO_REQUIRED | PROTO_MAY_BE_SHORT});
#undef T

#define T proto_setup_click
static DESCRIBE(setup_click,
    {SLOT(0, 4)},
    {INT(argument, INT32_MIN, INT32_MAX), STOCK(4, 4)}, /* Its range depends on the kind. */
    {INT(kind, PROTO_CLICK_ROW, PROTO_CLICK_SWAP), STOCK(8, 4), REQUIRED});
#undef T

#define T proto_custom_armies
static DESCRIBE(custom_armies, {BOOL(open), STOCK(0, 4), REQUIRED});
#undef T

#define T proto_tiers
static DESCRIBE(tiers, {INTS(tiers, 0, LAST_TIER), STOCK(0, 1), REQUIRED});
#undef T

#define T proto_user_map
static DESCRIBE(user_map, {TEXT(name, 0, PROTO_FILE_NAME_MAX), STOCK(0, 65)}, {U32(sum), STOCK(65, 4)});
#undef T

#define T proto_user_map_reply
static DESCRIBE(user_map_reply, {BOOL(differs), STOCK(0, 4)});
#undef T

#define T proto_ready
static DESCRIBE(ready,
    {INTS(tiers, 0, LAST_TIER), STOCK(0, 1)},
    {BOOL(siege), STOCK(2, 4)},
    {INT(defender_slot, 1, PROTO_SEATS), STOCK(6, 4)},
    {BOOL(withdraw)},
    {U32(revision)});
#undef T

/* Battle. */

#define T proto_take_field
static DESCRIBE(take_field,
    {INT(playlist_position, 0, 46), STOCK(0, 4), UNSURE},
    {INTS(playlist, 0, UINT8_MAX), STOCK(4, 1)},
    {INT(approach, 0, 3), STOCK(52, 4)},
    {INT(side_choice, 0, 1), STOCK(56, 4)},
    {MAP_NAME},
    {TITLE},
    {ENUM(rules, sim_rule_set_names), MAY_GROW},
    {INT(defender_slot, 1, PROTO_SEATS)},
    {INT(ticks_per_second, 1, PROTO_MOST_TICKS_PER_SECOND)},
    {INTS(shields, 0, PROTO_SHIELDS), .flags = PROTO_OPTIONAL},
    {REPLAY_NAME});
#undef T

#define T proto_state_hash
#define STAMP {INT(tick, 0, PROTO_MOST_TICKS), STOCK(0, 3)}, {BATTLE_SLOT(3, 1)}
static DESCRIBE(tick, STAMP);
static DESCRIBE(state_hash,
    STAMP,
    {INT(mean_lead, INT16_MIN, INT16_MAX), STOCK(4, 2)},
    {INT(total, 0, UINT8_MAX), STOCK(6, 1)},
    {INTS(campaign_sums, 0, UINT8_MAX), STOCK(7, 1)},
    {INT(figure_sum, 0, UINT8_MAX), STOCK(11, 1)},
    {INT(missile_sum, 0, UINT8_MAX), STOCK(12, 1)},
    {INT(constant, 1, 1), STOCK(13, 1), UNSURE},
    {INT(unused, 0, 0), STOCK(14, 1), UNSURE},
    {INT(tag, 1, 128), STOCK(15, 1)});
#undef T

#define T proto_pause
static DESCRIBE(pause, {ONE(paused, PROTO_BOOL), .max = UINT32_MAX, STOCK(0, 4), REQUIRED});
#undef T

#define T proto_scheduled
static DESCRIBE(due_only, {DUE(0, 4)});
static DESCRIBE(charge, {BATTLE_SLOT(0, 4)}, {DUE(4, 4)});
static DESCRIBE(retreat, {DUE(0, 4)}, {BATTLE_SLOT(4, 4)}, {INT(unused, 1, 1), STOCK(8, 4), UNSURE});
#undef T

#define T proto_order
#define SELECTION {DUE(0, 3)}, {BATTLE_SLOT(3, 1)}, {FIGURES(figures), STOCK(4, 10)}
static DESCRIBE(selection, {FIGURES(figures), REQUIRED});
static DESCRIBE(regroup, SELECTION);
static DESCRIBE(order,
    SELECTION,
    {INT(x, 0, LAST_CELL), STOCK(14, 2), .fallback = PROTO_NO_COORDINATE},
    {INT(y, 0, LAST_CELL), STOCK(16, 2), .fallback = PROTO_NO_COORDINATE},
    {INT(target, 0, LAST_CELL_OFFSET), STOCK(18, 2)},
    {BOOL(area_shot), STOCK(20, 1)},
    {INT(formation, PROTO_FORMATION_NONE, PROTO_FORMATION_COLUMN), STOCK(21, 1)},
    {INT(serial, 1, INT16_MAX), STOCK(22, 2)},
    {BOOL(repeat), STOCK(24, 1)});
#undef T

#define T proto_battle_result
static DESCRIBE(battle_result,
    {INT(attacker_men, 0, UINT16_MAX), STOCK(0, 2)},
    {INT(attacker_mercenaries, 0, 0), STOCK(2, 2), UNSURE},
    {INTS(attacker_counts, 0, SIM_MAX_TROOP_COUNT), STOCK(4, 2)},
    {INT(unused, 0, 0), STOCK(18, 2), UNSURE},
    {INT(defender_men, 0, UINT16_MAX), STOCK(20, 2)},
    {INT(defender_mercenaries, 0, 0), STOCK(22, 2), UNSURE},
    {INTS(defender_counts, 0, SIM_MAX_TROOP_COUNT), STOCK(24, 2)},
    {BOOL(show_panel), STOCK(38, 2)},
    {INT(winning_army, 0, PROTO_CAMPAIGN_ARMIES), STOCK(40, 1), UNSURE},
    {INT(winner_slot, 0, PROTO_STOCK_SLOTS), STOCK(41, 1), UNSURE});
#undef T

#define T proto_auto_resolve
static DESCRIBE(auto_resolve, {BOOL(withdraw)});
#undef T

/* Ours. */

#define T proto_nonce
static DESCRIBE(nonce, {BYTES(nonce), REQUIRED});
#undef T

#define T proto_proof
static DESCRIBE(proof, {BYTES(verifier)}, {BYTES(signature)}, {BYTES(password)});
#undef T

#define T proto_account
static DESCRIBE(account_name, {TEXT(name, 1, PROTO_PLAYER_NAME_MAX)});
static DESCRIBE(registered,
    {TEXT(name, 1, PROTO_PLAYER_NAME_MAX), REQUIRED},
    {TEXT(key, PROTO_KEY_LENGTH, PROTO_KEY_LENGTH), REQUIRED});
#undef T

#define T proto_hello
static DESCRIBE(hello,
    {U32(version), REQUIRED},
    {TEXT(name, 1, PROTO_PLAYER_NAME_MAX)},
    {INT(redirects, 1, UINT8_MAX)},
    {BOOL(sparse), .flags = PROTO_OPTIONAL},
    {TEXT(key, 1, PROTO_SECRET_MAX)},
    {TEXT(password, 1, PROTO_SECRET_MAX)},
    {RECORD(proof, proof), .flags = PROTO_OPTIONAL},
    {INT(silence_ms, 1000, 60000)},
    {INT(device, 1, UINT32_MAX)});
#undef T

#define T proto_greeting
#define SERVER {U32(version)}, {ROOM_NAME(server)}, {TEXT(program, 0, 32)}
static DESCRIBE(greeting,
    SERVER,
    {INT(ticks_per_second, 1, PROTO_MOST_TICKS_PER_SECOND)},
    {INT(messages_per_second, 1, UINT32_MAX)},
    {ID(player)},
    {TEXT(motd, 1, PROTO_CHAT_MAX)},
    {TEXT(name, 1, PROTO_PLAYER_NAME_MAX)},
    {BOOL(registered)},
    {BOOL(needs_account)},
    {BOOL(needs_password)});
static DESCRIBE(status, SERVER, {U32(rooms)}, {U32(clients)}, {BOOL(full)});
#undef T

#define T proto_error
static DESCRIBE(error,
    {TEXT(code, 1, 32), REQUIRED},
    {TEXT(message, 0, PROTO_SENTENCE_MAX)},
    {TEXT(refused, 1, 32)},
    {BOOL(fatal)});
#undef T

#define T proto_campaign_info
DESCRIBE(proto_campaign_info_record,
    {ENUM(stage, proto_stage_names), MAY_GROW},
    {ENUM(season, proto_season_names), MAY_GROW},
    {INT(year, 1, UINT32_MAX)},
    {U32(turns)},
    {U32(battles)},
    {U32(desyncs)},
    {TEXTS(lords, sizeof(proto_name) - 1)},
    {MANY(states, PROTO_ENUM), .names = proto_lord_state_names, MAY_GROW});
#undef T

#define T proto_room_info
DESCRIBE(proto_room_info_record,
    {ROOM_NAME(name)},
    {ENUM(kind, proto_room_kind_names), MAY_GROW},
    {ENUM(phase, proto_phase_names), MAY_GROW},
    {TEXTS(players, sizeof(proto_name) - 1), .flags = PROTO_MAY_BE_SHORT},
    {U32(spectators)},
    {TITLE},
    {BOOL(open)},
    {BOOL(watchable)},
    {RECORD(campaign, proto_campaign_info_record), .flags = PROTO_OPTIONAL},
    {BOOL(rated), .flags = PROTO_OPTIONAL},
    {INT(tournament, 1, INT32_MAX)},
    {KEPT_FOR, .flags = PROTO_MAY_BE_SHORT | PROTO_OPTIONAL});
#undef T

#define T proto_battle_info
static DESCRIBE(battle_info,
    {MAP_NAME},
    {TITLE},
    {DESCRIPTION},
    {INT(set, 0, LAST_SET)},
    {U32(battle)},
    {BOOL(mixed)});
#undef T

#define T proto_replay_summary
static DESCRIBE(replay_summary,
    {REPLAY_NAME},
    {UNIX_TIME(started)},
    {ROOM_NAME(room)},
    {TITLE},
    {TEXTS(players, sizeof(proto_name) - 1)},
    {ENUM(winner, proto_winner_names)},
    {INT(winner_slot, 1, PROTO_SEATS)},
    {U32(length)},
    {INT(ticks_per_second, 1, PROTO_MOST_TICKS_PER_SECOND)},
    {BOOL(playable)},
    {BOOL(drawn)});
#undef T

#define T proto_page
static DESCRIBE(page_request, {U32(offset)});
static DESCRIBE(rooms, {U32(offset)}, {U32(total)}, {LIST(rooms, proto_room_info_record, PROTO_PAGE_MAX)});
static DESCRIBE(battles, {U32(offset)}, {U32(total)}, {LIST(battles, battle_info, PROTO_PAGE_MAX)});
static DESCRIBE(replays, {U32(offset)}, {U32(total)}, {LIST(replays, replay_summary, PROTO_PAGE_MAX)});
#undef T

#define T proto_entry
#define HOPS INT(hops, 1, PROTO_MOST_HOPS)
#define TOKEN TEXT(token, 1, PROTO_TOKEN_LENGTH)
static DESCRIBE(create_room, {ROOM_NAME(room)}, {BOOL(private)}, {HOPS});
static DESCRIBE(join_room, {ROOM_NAME(room), REQUIRED}, {JOIN_CODE}, {BOOL(create)}, {BOOL(spectate)}, {HOPS});
static DESCRIBE(quick_match, {HOPS}, {BOOL(rated), .flags = PROTO_OPTIONAL});
static DESCRIBE(resume, {TOKEN, REQUIRED}, {HOPS});
static DESCRIBE(give_up_seat, {TOKEN, REQUIRED});
static DESCRIBE(any_entry,
    {ROOM_NAME(room)},
    {JOIN_CODE},
    {TOKEN},
    {BOOL(private)},
    {BOOL(create)},
    {BOOL(spectate)},
    {HOPS},
    {BOOL(rated), .flags = PROTO_OPTIONAL});
#undef T

#define T proto_redirect
static DESCRIBE(redirect,
    {TEXT(host, 1, PROTO_HOST_MAX), REQUIRED},
    {INT(port, 1, UINT16_MAX), REQUIRED},
    {TEXT(url, 1, PROTO_URL_MAX)},
    {TEXT(request, 1, 32), REQUIRED},
    {RECORD(fields, any_entry), REQUIRED});
#undef T

#define T proto_entered
static DESCRIBE(entered,
    {ROOM_NAME(room)},
    {INT(slot, 0, PROTO_SEATS)},
    {JOIN_CODE},
    {TOKEN});
#undef T

#define T proto_seat_info
static DESCRIBE(seat_info,
    {INT(slot, 1, PROTO_SEATS)},
    {TEXT(name, 0, sizeof(proto_name) - 1)},
    {ENUM(bot, proto_bot_names), MAY_GROW},
    {ENUM(skill, sim_skill_names), MAY_GROW},
    {BOOL(connected)},
    {U32(missing_ms)},
    {U32(seat_kept_ms)},
    {U32(pauses_left)},
    {BOOL(wants_auto_resolve)},
    {BOOL(has_charged)},
    {BOOL(assist)},
    {BOOL(stand_in)});
#undef T

#define T proto_room_state
static DESCRIBE(room_state,
    {ROOM_NAME(room)},
    {ENUM(phase, proto_phase_names), MAY_GROW},
    {LIST(seats, seat_info, PROTO_SEATS)},
    {U32(spectators)},
    {ENUM(hold, hold_names), MAY_GROW},
    {INT(hold_slot, 1, PROTO_SEATS)},
    {U32(hold_ms)},
    {ENUM(kind, proto_room_kind_names), MAY_GROW},
    {INT(order_delay, 1, PROTO_MOST_TICKS)},
    {RECORD(contest, proto_contest_record), .flags = PROTO_OPTIONAL},
    {ID(owner)},
    {BOOL(locked)},
    {KEPT_FOR},
    {INT(paused_by, 1, PROTO_SEATS)},
    {INT(stalemate_tick, 1, UINT32_MAX)});
#undef T

#define T proto_choice
static DESCRIBE(choose_battle, {MAP_NAME, REQUIRED});
static DESCRIBE(choose_rules,
    {ENUM(rules, sim_rule_set_names), .fallback = PROTO_UNCHANGED},
    {ENUM(prices, sim_price_list_names), .fallback = PROTO_UNCHANGED});
static DESCRIBE(seat_bot,
    {ENUM(bot, proto_bot_names), REQUIRED},
    {ENUM(skill, sim_skill_names), .fallback = SIM_SKILL_LORD},
    {INT(slot, 1, PROTO_SEATS)});
static DESCRIBE(seat_options, {BOOL(assist)}, {BOOL(stand_in)});
#undef T

#define T proto_frame
#define GROUND {LONG_TEXT(terrain, SIM_CELL_COUNT)}, {LONG_TEXT(heights, SIM_CELL_COUNT)}
static DESCRIBE(snapshot, {U32(tick)}, GROUND, {EVENTS(events)});
static DESCRIBE(preview, {U32(revision)}, GROUND, {EVENTS(events)});
static DESCRIBE(delta, {U32(tick)}, {EVENTS(events)});
#undef T

#define T proto_side_result
static DESCRIBE(side_result,
    {TEXT(name, 0, sizeof(proto_name) - 1)},
    {INT(slot, 1, PROTO_SEATS)},
    {INTS(entered, 0, SIM_MAX_TROOP_COUNT)},
    {INTS(survivors, 0, SIM_MAX_TROOP_COUNT)},
    {INT(rating, INT32_MIN, INT32_MAX)},
    {BOOL(stood_in), .flags = PROTO_OPTIONAL},
    {INTS(left_out, 0, SIM_MAX_TROOP_COUNT), .flags = PROTO_OPTIONAL},
    {INTS(calculated, -SIM_MAX_TROOP_COUNT, UINT16_MAX), .flags = PROTO_OPTIONAL},
    {ENUM(departure, departure_names), .flags = PROTO_OPTIONAL | PROTO_MAY_GROW});
#undef T

#define T proto_result
DESCRIBE(proto_result_record,
    {ENUM(winner, proto_winner_names), REQUIRED},
    {ENUM(ending, sim_ending_names), MAY_GROW},
    {INT(tick, 0, PROTO_MOST_TICKS)},
    {TEXT(hash, PROTO_HASH_LENGTH, PROTO_HASH_LENGTH)},
    {RECORD(attacker, side_result)},
    {RECORD(defender, side_result)},
    {REPLAY_NAME},
    {BOOL(verified)});
#undef T

#define T proto_replay_state
static DESCRIBE(watch_replay, {REPLAY_NAME, REQUIRED});
static DESCRIBE(replay_state,
    {REPLAY_NAME},
    {INT(tick, 0, PROTO_MOST_TICKS)},
    {INT(length, 0, PROTO_MOST_TICKS)},
    {BOOL(playing)},
    {INT(speed, 1, PROTO_MOST_SPEED)},
    {BOOL(seeking)},
    {RECORD(result, proto_result_record), REQUIRED});
#undef T

#define T proto_replay_control
static DESCRIBE(replay_control, {ENUM(action, action_names), REQUIRED}, {U32(value)});
#undef T

/* People. */

#define T proto_person
static DESCRIBE(person,
    {ID(player)},
    {ANY_NAME(name)},
    {ENUM(doing, doing_names), MAY_GROW},
    {ROOM_NAME(room)},
    {BOOL(registered)},
    {BOOL(stock)},
    {BOOL(takes_challenges)},
    {BOOL(moderator)},
    {BOOL(muted)});
#undef T

#define T proto_page
static DESCRIBE(list_people, {U32(offset)}, {BOOL(here)});
static DESCRIBE(people, {U32(offset)}, {U32(total)}, {BOOL(here)}, {LIST(people, person, PROTO_PAGE_MAX)});
#undef T

#define T proto_chat
static DESCRIBE(lobby_chat, {TEXT(text, 1, PROTO_CHAT_MAX), REQUIRED});
#undef T

#define T proto_line
DESCRIBE(proto_line_record,
    {ID(player)},
    {UNIX_TIME(time)},
    {ANY_NAME(name)},
    {TEXT(text, 1, PROTO_CHAT_MAX)},
    {BOOL(registered)});
#undef T

#define LINES LIST(lines, proto_line_record, PROTO_LINES_MAX)
#define T proto_lobby_lines
static DESCRIBE(lobby_lines, {LINES}, {BOOL(recent)});
#undef T

#define T proto_rights
static DESCRIBE(rights, {BOOL(moderator)});
#undef T

#define REASON TEXT(reason, 0, PROTO_REASON_MAX)
#define T proto_about
#define WHOM {ID(player)}, {ANY_NAME(name)}
static DESCRIBE(watch_lobby, {BOOL(stop)});
static DESCRIBE(ignore, {ANY_NAME(name), REQUIRED}, {BOOL(stop)});
static DESCRIBE(whom, WHOM);
static DESCRIBE(challenged, WHOM, {ROOM_NAME(room)}, {JOIN_CODE});
static DESCRIBE(lock_room, {BOOL(locked), REQUIRED});
static DESCRIBE(keep_seat, {INT(slot, 1, PROTO_SEATS)}, {ANY_NAME(name), REQUIRED});
static DESCRIBE(free_seat, {INT(slot, 1, PROTO_SEATS)});
static DESCRIBE(report, WHOM, {REASON});
static DESCRIBE(moderate,
    {ENUM(action, proto_measure_names), REQUIRED},
    WHOM,
    {ID(report)},
    {INT(seconds, 1, UINT32_MAX)},
    {REASON});
static DESCRIBE(close_report, {ID(report), REQUIRED});
#undef T

#define T proto_complaint
DESCRIBE(proto_complaint_record,
    {ID(report)},
    {UNIX_TIME(time)},
    {ANY_NAME(reporter)},
    {ANY_NAME(name)},
    {BOOL(registered)},
    {ROOM_NAME(room)},
    {REASON},
    {LINES});
#undef T

#define T proto_reports
static DESCRIBE(reports, {U32(offset)}, {U32(total)}, {LIST(reports, proto_complaint_record, PROTO_REPORTS_MAX)});
#undef T

#define OPAQUE(bytes) \
    &(const proto_record){ \
        (const proto_field[]){{.name = "payload", .kind = PROTO_BYTES, .width = bytes, STOCK(0, bytes)}}, 1, bytes}
#define EXACTLY false
#define AT_LEAST true

static const proto_message_type types[PROTO_ID_COUNT] = {
    /*        name                 as an op  fields           scope           size, copies */
    [0x01] = {"join",              NULL,     &join,           PROTO_SKIRMISH,  44, 3, EXACTLY},
    [0x02] = {"welcome",           NULL,     &welcome,        PROTO_SKIRMISH,  57, 3, EXACTLY},
    [0x03] = {"roster",            NULL,     &roster,         PROTO_SKIRMISH, 151, 3, EXACTLY},
    [0x04] = {"start_campaign",    NULL,     &start_campaign, PROTO_CAMPAIGN,   8, 3, EXACTLY},
    [0x05] = {"shield_request",    NULL,     &shield_request, PROTO_SKIRMISH,  40, 3, EXACTLY},
    [0x06] = {"chat",              NULL,     &chat,           PROTO_SKIRMISH,  69, 3, EXACTLY},
    [0x07] = {"joined",            NULL,     &lobby_sender,   PROTO_SKIRMISH,   4, 3, EXACTLY},
    [0x08] = {"turn_hash",         NULL,     OPAQUE(16),      PROTO_CAMPAIGN,  16, 3, EXACTLY},
    [0x09] = {"game_options",      NULL,     &game_options,   PROTO_SKIRMISH,  52, 3, EXACTLY},
    [0x0a] = {"tick",              NULL,     &tick,           PROTO_SKIRMISH,   4, 1, EXACTLY},
    [0x0b] = {"idle_order",        NULL,     &due_only,       PROTO_SKIRMISH,   4, 3, EXACTLY},
    [0x0c] = {"state_hash",        NULL,     &state_hash,     PROTO_SKIRMISH,  16, 3, EXACTLY},
    [0x0d] = {"setup_defaults",    NULL,     OPAQUE(4),       PROTO_CAMPAIGN,   4, 3, AT_LEAST},
    [0x0e] = {"roster_brief",      NULL,     &roster_brief,   PROTO_CAMPAIGN,  51, 1, EXACTLY},
    [0x0f] = {"identify",          NULL,     &identify,       PROTO_CAMPAIGN,   8, 3, EXACTLY},
    [0x10] = {"resync_done",       NULL,     &battle_sender,  PROTO_SKIRMISH,   4, 3, AT_LEAST},
    [0x11] = {"shield_refused",    NULL,     &no_fields,      PROTO_SKIRMISH,   0, 3, AT_LEAST},
    [0x12] = {"reload_turn",       NULL,     &no_fields,      PROTO_CAMPAIGN,   0, 3, EXACTLY},
    [0x13] = {"debug_toggle",      NULL,     OPAQUE(5),       PROTO_CAMPAIGN,   5, 3, AT_LEAST},
    [0x14] = {"turn_hash_request", NULL,     OPAQUE(4),       PROTO_CAMPAIGN,   4, 3, EXACTLY},
    [0x15] = {"pause",             NULL,     &pause,          PROTO_SKIRMISH,   4, 3, EXACTLY},
    [0x16] = {"turn_verdict",      NULL,     OPAQUE(1),       PROTO_CAMPAIGN,   1, 3, EXACTLY},
    [0x17] = {"save_game",         NULL,     OPAQUE(20),      PROTO_CAMPAIGN,  20, 3, AT_LEAST},
    [0x18] = {"load_game",         NULL,     OPAQUE(20),      PROTO_CAMPAIGN,  20, 3, AT_LEAST},
    [0x19] = {"abandon",           NULL,     &due_only,       PROTO_SKIRMISH,   4, 3, AT_LEAST},
    [0x1a] = {"debug_cycle",       NULL,     OPAQUE(1),       PROTO_CAMPAIGN,   1, 3, AT_LEAST},
    [0x1b] = {"event_record",      NULL,     OPAQUE(24),      PROTO_DEAD,      24, 3, AT_LEAST},
    [0x1c] = {"load_result",       NULL,     OPAQUE(8),       PROTO_CAMPAIGN,   8, 3, AT_LEAST},
    [0x1d] = {"load_request",      NULL,     OPAQUE(16),      PROTO_CAMPAIGN,  16, 1, AT_LEAST},
    [0x1e] = {"end_turn",          NULL,     OPAQUE(5),       PROTO_CAMPAIGN,   5, 3, AT_LEAST},
    [0x1f] = {"empty_1f",          NULL,     &no_fields,      PROTO_DEAD,       0, 3, AT_LEAST},
    [0x20] = {"empty_20",          NULL,     &no_fields,      PROTO_DEAD,       0, 3, AT_LEAST},
    [0x21] = {"county_command",    NULL,     OPAQUE(2),       PROTO_CAMPAIGN,   2, 3, AT_LEAST},
    [0x22] = {"field_use",         NULL,     OPAQUE(6),       PROTO_CAMPAIGN,   6, 3, AT_LEAST},
    [0x23] = {"county_rate",       NULL,     OPAQUE(2),       PROTO_CAMPAIGN,   2, 1, AT_LEAST},
    [0x24] = {"leave",             NULL,     OPAQUE(4),       PROTO_CAMPAIGN,   4, 3, AT_LEAST},
    [0x25] = {"move_workers",      NULL,     OPAQUE(5),       PROTO_CAMPAIGN,   5, 3, AT_LEAST},
    [0x26] = {"assign_workers",    NULL,     OPAQUE(2),       PROTO_CAMPAIGN,   2, 3, AT_LEAST},
    [0x27] = {"county_slider",     NULL,     OPAQUE(2),       PROTO_CAMPAIGN,   2, 1, AT_LEAST},
    [0x28] = {"trade",             NULL,     OPAQUE(16),      PROTO_CAMPAIGN,  16, 3, AT_LEAST},
    [0x29] = {"army_move",         NULL,     OPAQUE(10),      PROTO_CAMPAIGN,  10, 3, EXACTLY},
    [0x2a] = {"raise_army",        NULL,     OPAQUE(148),     PROTO_CAMPAIGN, 148, 3, AT_LEAST},
    [0x2b] = {"build_castle",      NULL,     OPAQUE(12),      PROTO_CAMPAIGN,  12, 3, AT_LEAST},
    [0x2c] = {"army_merge",        NULL,     OPAQUE(24),      PROTO_CAMPAIGN,  24, 3, EXACTLY},
    [0x2d] = {"army_split",        NULL,     OPAQUE(148),     PROTO_CAMPAIGN, 148, 3, AT_LEAST},
    [0x2e] = {"army_disband",      NULL,     OPAQUE(8),       PROTO_CAMPAIGN,   8, 3, AT_LEAST},
    [0x2f] = {"send_supplies",     NULL,     OPAQUE(40),      PROTO_CAMPAIGN,  40, 3, AT_LEAST},
    [0x30] = {"result_request",    NULL,     &no_fields,      PROTO_CAMPAIGN,   0, 3, AT_LEAST},
    [0x31] = {"rations",           NULL,     OPAQUE(4),       PROTO_CAMPAIGN,   4, 1, AT_LEAST},
    [0x32] = {"toggle_option",     NULL,     OPAQUE(8),       PROTO_CAMPAIGN,   8, 3, AT_LEAST},
    [0x33] = {"battle_result",     NULL,     &battle_result,  PROTO_SKIRMISH,  42, 3, EXACTLY},
    [0x34] = {"garrison",          NULL,     OPAQUE(12),      PROTO_DEAD,      12, 3, EXACTLY},
    [0x35] = {"begin_siege",       NULL,     OPAQUE(12),      PROTO_DEAD,      12, 3, EXACTLY},
    [0x36] = {"leave_castle",      NULL,     OPAQUE(12),      PROTO_CAMPAIGN,  12, 3, AT_LEAST},
    [0x37] = {"siege_engines",     NULL,     OPAQUE(12),      PROTO_CAMPAIGN,  12, 3, AT_LEAST},
    [0x38] = {"lift_siege",        NULL,     OPAQUE(8),       PROTO_CAMPAIGN,   8, 3, AT_LEAST},
    [0x39] = {"assault",           NULL,     OPAQUE(8),       PROTO_CAMPAIGN,   8, 3, AT_LEAST},
    [0x3a] = {"toggle_industry",   NULL,     OPAQUE(2),       PROTO_CAMPAIGN,   2, 3, EXACTLY},
    [0x3b] = {"rankings",          NULL,     OPAQUE(4),       PROTO_CAMPAIGN,   4, 3, AT_LEAST},
    [0x3c] = {"take_field",        NULL,     &take_field,     PROTO_CAMPAIGN,  60, 3, AT_LEAST},
    [0x3d] = {"auto_resolve",      NULL,     &auto_resolve,   PROTO_CAMPAIGN,   0, 3, AT_LEAST},
    [0x3e] = {"retreat",           NULL,     &retreat,        PROTO_SKIRMISH,  12, 3, EXACTLY},
    [0x3f] = {"end_battle",        NULL,     &no_fields,      PROTO_SKIRMISH,   0, 3, EXACTLY},
    [0x40] = {"charge",            NULL,     &charge,         PROTO_SKIRMISH,   8, 3, EXACTLY},
    [0x41] = {"group_sync",        NULL,     OPAQUE(7),       PROTO_DEAD,       7, 3, AT_LEAST},
    [0x42] = {"regroup",           NULL,     &regroup,        PROTO_SKIRMISH,  14, 1, EXACTLY},
    [0x43] = {"order",             NULL,     &order,          PROTO_SKIRMISH,  25, 1, EXACTLY},
    [0x44] = {"unused_order",      NULL,     OPAQUE(8),       PROTO_DEAD,       8, 1, AT_LEAST},
    [0x45] = {"drawbridge",        NULL,     &due_only,       PROTO_SKIRMISH,   4, 3, AT_LEAST},
    [0x46] = {"pay_ally",          NULL,     OPAQUE(20),      PROTO_CAMPAIGN,  20, 3, AT_LEAST},
    [0x47] = {"alliance_answer",   NULL,     OPAQUE(16),      PROTO_CAMPAIGN,  16, 3, AT_LEAST},
    [0x48] = {"diplomacy",         NULL,     OPAQUE(24),      PROTO_CAMPAIGN,  24, 3, AT_LEAST},
    [0x49] = {"letter",            NULL,     OPAQUE(222),     PROTO_CAMPAIGN, 222, 3, AT_LEAST},
    [0x4a] = {"gift",              NULL,     OPAQUE(16),      PROTO_CAMPAIGN,  16, 3, AT_LEAST},
    [0x4b] = {"end_treaty",        NULL,     OPAQUE(12),      PROTO_CAMPAIGN,  12, 3, AT_LEAST},
    [0x4c] = {"map_choice",        NULL,     &map_choice,     PROTO_SKIRMISH,  12, 3, EXACTLY},
    [0x4d] = {"shield_granted",    NULL,     &shield_granted, PROTO_SKIRMISH,   7, 3, EXACTLY},
    [0x4e] = {"empty_4e",          NULL,     &no_fields,      PROTO_DEAD,       0, 3, AT_LEAST},
    [0x4f] = {"empty_4f",          "select", &selection,      PROTO_DEAD,       0, 3, AT_LEAST},
    [0x50] = {"county_cells",      NULL,     OPAQUE(64),      PROTO_DEAD,      64, 3, AT_LEAST},
    [0x51] = {"join_refused",      NULL,     &no_fields,      PROTO_DEAD,       0, 3, AT_LEAST},
    [0x52] = {"army",              NULL,     &army,           PROTO_SKIRMISH,  34, 3, EXACTLY},
    [0x53] = {"setup_click",       NULL,     &setup_click,    PROTO_SKIRMISH,  12, 3, EXACTLY},
    [0x54] = {"game_type",         NULL,     &game_type,      PROTO_SKIRMISH,   4, 1, EXACTLY},
    [0x55] = {"setup_enter",       NULL,     &no_fields,      PROTO_SKIRMISH,   0, 3, EXACTLY},
    [0x56] = {"setup_state",       NULL,     &setup_state,    PROTO_SKIRMISH, 121, 3, EXACTLY},
    [0x57] = {"go",                "ready",  &ready,          PROTO_SKIRMISH,  10, 3, EXACTLY},
    [0x58] = {"snapshot_flip",     NULL,     &no_fields,      PROTO_DEAD,       0, 3, AT_LEAST},
    [0x59] = {"state_block",       NULL,     OPAQUE(204),     PROTO_DEAD,     204, 1, AT_LEAST},
    [0x5a] = {"raise_lead",        NULL,     &no_fields,      PROTO_CAMPAIGN,   0, 3, AT_LEAST},
    [0x5b] = {"tick_reset",        NULL,     &no_fields,      PROTO_SKIRMISH,   0, 3, AT_LEAST},
    [0x5c] = {"empty_5c",          NULL,     &no_fields,      PROTO_DEAD,       0, 3, AT_LEAST},
    [0x5d] = {"user_map",          NULL,     &user_map,       PROTO_SKIRMISH,  69, 3, EXACTLY},
    [0x5e] = {"user_map_reply",    NULL,     &user_map_reply, PROTO_SKIRMISH,   4, 3, EXACTLY},
    [0x5f] = {"custom_armies",     NULL,     &custom_armies,  PROTO_SKIRMISH,   4, 3, EXACTLY},
    [0x60] = {"tiers",             NULL,     &tiers,          PROTO_SKIRMISH,   2, 3, EXACTLY},
    [0x61] = {"unused_selection",  NULL,     OPAQUE(16),      PROTO_DEAD,      16, 3, AT_LEAST},

    [PROTO_HELLO] = {.name = "hello", .record = &hello},
    [PROTO_GREETING] = {.name = "greeting", .record = &greeting},
    [PROTO_ERROR] = {.name = "error", .record = &error},
    [PROTO_STATUS] = {.name = "status", .record = &status},
    [PROTO_LIST_ROOMS] = {.name = "list_rooms", .record = &page_request},
    [PROTO_ROOMS] = {.name = "rooms", .record = &rooms},
    [PROTO_CREATE_ROOM] = {.name = "create_room", .record = &create_room},
    [PROTO_JOIN_ROOM] = {.name = "join_room", .record = &join_room},
    [PROTO_QUICK_MATCH] = {.name = "quick_match", .record = &quick_match},
    [PROTO_RESUME] = {.name = "resume", .record = &resume},
    [PROTO_LEAVE_ROOM] = {.name = "leave_room", .record = &no_fields},
    [PROTO_ENTERED] = {.name = "entered", .record = &entered},
    [PROTO_LEFT] = {.name = "left", .record = &no_fields},
    [PROTO_ROOM_STATE] = {.name = "room_state", .record = &room_state},
    [PROTO_LIST_BATTLES] = {.name = "list_battles", .record = &page_request},
    [PROTO_BATTLES] = {.name = "battles", .record = &battles},
    [PROTO_CHOOSE_BATTLE] = {.name = "choose_battle", .record = &choose_battle},
    [PROTO_CHOOSE_RULES] = {.name = "choose_rules", .record = &choose_rules},
    [PROTO_GET_PREVIEW] = {.name = "get_preview", .record = &no_fields},
    [PROTO_PREVIEW] = {.name = "preview", .record = &preview},
    [PROTO_SEAT_BOT] = {.name = "seat_bot", .record = &seat_bot},
    [PROTO_SEAT_OPTIONS] = {.name = "seat_options", .record = &seat_options},
    [PROTO_SNAPSHOT] = {.name = "snapshot", .record = &snapshot},
    [PROTO_DELTA] = {.name = "delta", .record = &delta},
    [PROTO_RESULT] = {.name = "result", .record = &proto_result_record},
    [PROTO_LIST_REPLAYS] = {.name = "list_replays", .record = &page_request},
    [PROTO_REPLAYS] = {.name = "replays", .record = &replays},
    [PROTO_WATCH_REPLAY] = {.name = "watch_replay", .record = &watch_replay},
    [PROTO_REPLAY_STATE] = {.name = "replay_state", .record = &replay_state},
    [PROTO_REPLAY_CONTROL] = {.name = "replay_control", .record = &replay_control},
    [PROTO_REDIRECT] = {.name = "redirect", .record = &redirect},
    [PROTO_REGISTER] = {.name = "register", .record = &account_name},
    [PROTO_REGISTERED] = {.name = "registered", .record = &registered},
    [PROTO_REPLACE_KEY] = {.name = "replace_key", .record = &no_fields},
    [PROTO_GET_NONCE] = {.name = "get_nonce", .record = &no_fields},
    [PROTO_NONCE] = {.name = "nonce", .record = &nonce},
    [PROTO_RENAMED] = {.name = "renamed", .record = &account_name},
    [PROTO_PING] = {.name = "ping", .record = &no_fields},
    [PROTO_PONG] = {.name = "pong", .record = &no_fields},
    [PROTO_INVITE] = {.name = "invite", .record = &no_fields},
    [PROTO_GET_CHAT] = {.name = "get_chat", .record = &no_fields},
    [PROTO_TAKE_SEAT] = {.name = "take_seat", .record = &no_fields},
    [PROTO_GIVE_UP_SEAT] = {.name = "give_up_seat", .record = &give_up_seat},
    [PROTO_LIST_LADDER] = {.name = "list_ladder", .record = &page_request},
    [PROTO_LADDER] = {.name = "ladder", .record = &proto_ladder_record},
    [PROTO_GET_PROFILE] = {.name = "get_profile", .record = &proto_get_profile_record},
    [PROTO_PROFILE] = {.name = "profile", .record = &proto_profile_record},
    [PROTO_LIST_TOURNAMENTS] = {.name = "list_tournaments", .record = &page_request},
    [PROTO_TOURNAMENTS] = {.name = "tournaments", .record = &proto_tournaments_record},
    [PROTO_GET_TOURNAMENT] = {.name = "get_tournament", .record = &proto_get_tournament_record},
    [PROTO_TOURNAMENT] = {.name = "tournament", .record = &proto_tournament_record},
    [PROTO_LIST_PEOPLE] = {.name = "list_people", .record = &list_people},
    [PROTO_PEOPLE] = {.name = "people", .record = &people},
    [PROTO_WATCH_LOBBY] = {.name = "watch_lobby", .record = &watch_lobby},
    [PROTO_RIGHTS] = {.name = "rights", .record = &rights},
    [PROTO_LOBBY_CHAT] = {.name = "lobby_chat", .record = &lobby_chat},
    [PROTO_LOBBY_LINES] = {.name = "lobby_lines", .record = &lobby_lines},
    [PROTO_IGNORE] = {.name = "ignore", .record = &ignore},
    [PROTO_CHALLENGE] = {.name = "challenge", .record = &whom},
    [PROTO_CHALLENGED] = {.name = "challenged", .record = &challenged},
    [PROTO_DECLINE] = {.name = "decline", .record = &whom},
    [PROTO_LOCK_ROOM] = {.name = "lock_room", .record = &lock_room},
    [PROTO_REMOVE_PLAYER] = {.name = "remove_player", .record = &whom},
    [PROTO_KEEP_SEAT] = {.name = "keep_seat", .record = &keep_seat},
    [PROTO_FREE_SEAT] = {.name = "free_seat", .record = &free_seat},
    [PROTO_REPORT] = {.name = "report", .record = &report},
    [PROTO_MODERATE] = {.name = "moderate", .record = &moderate},
    [PROTO_LIST_REPORTS] = {.name = "list_reports", .record = &page_request},
    [PROTO_REPORTS] = {.name = "reports", .record = &reports},
    [PROTO_CLOSE_REPORT] = {.name = "close_report", .record = &close_report},
};
/* clang-format on */

const proto_message_type *proto_type_of(int64_t id)
{
    return id > 0 && id < PROTO_ID_COUNT && types[id].name ? &types[id] : NULL;
}

const char *proto_op_name(proto_id id)
{
    return types[id].native_name ? types[id].native_name : types[id].name;
}

proto_id proto_id_of(const char *name)
{
    for (proto_id id = 1; id < PROTO_ID_COUNT; id++)
        if (types[id].name && (strcmp(name, types[id].name) == 0 || strcmp(name, proto_op_name(id)) == 0))
            return id;
    return 0;
}

bool proto_result_is_draw(const proto_result *result)
{
    return result->winner == SIM_NO_SIDE && result->ending == SIM_END_STALEMATE;
}
