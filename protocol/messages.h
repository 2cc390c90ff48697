/* Every message, decoded. The table in messages.c gives each field's range and its place in a stock frame;
 * docs/protocol.md says what the messages do. A member marked "native" is not in the stock form. */
#pragma once

#include "protocol/field.h"
#include "sim/content/mapfile.h"
#include "sim/order.h"

enum {
    PROTO_VERSION = 1,
    PROTO_DEFAULT_PORT = 2460,
    PROTO_CLIENT_MESSAGE_MAX = 2048,      /* Bytes that a client may send in one message. */
    PROTO_SERVER_MESSAGE_MAX = 64 * 1024, /* Bytes that the server may send in one, as MessagePack. */
    PROTO_PLAYER_NAME_MAX = 32,           /* Bytes of UTF-8, as are the next four. */
    PROTO_ROOM_NAME_MAX = 64,
    PROTO_CHAT_MAX = 240,
    PROTO_CODE_MAX = 32,
    PROTO_FILE_NAME_MAX = 192,
    PROTO_TOKEN_LENGTH = 32,
    PROTO_KEY_LENGTH = 64,  /* Of an account's key, in hex digits. */
    PROTO_SECRET_MAX = 128, /* Bytes of a password, or of a key as it is typed. */
    PROTO_VERIFIER_SIZE = 32,
    PROTO_SIGNATURE_SIZE = 64,
    PROTO_NONCE_SIZE = 32,
    PROTO_DIGEST_SIZE = 32,
    PROTO_HOST_MAX = 253,
    PROTO_URL_MAX = 511,
    PROTO_MOST_HOPS = 3, /* A request that has been redirected so often is served where it is. */
    PROTO_HASH_LENGTH = 16,
    PROTO_PAGE_MAX = 50,   /* Entries of a list in one message. */
    PROTO_LINES_MAX = 40,  /* Of recent chat. */
    PROTO_REPORTS_MAX = 4, /* In one message, each with its chat. */
    PROTO_REASON_MAX = 120,
    PROTO_MOST_TICKS = 0xffffff,
    PROTO_MOST_TICKS_PER_SECOND = 10000,
    PROTO_REPLAY_NAME_MAX = 64,
    PROTO_MOST_SPEED = 10000, /* Of a replay, in percent. */
    PROTO_SEATS = 2,          /* The sides of a battle, and the seats of a room. */
    PROTO_STOCK_SLOTS = 5,    /* A campaign seats five. */
    PROTO_SHIELDS = 5,
    PROTO_CAMPAIGN_ARMIES = 150,
    PROTO_SETUP_BLOB_SIZE = 121,
    PROTO_STOCK_PAYLOAD_MAX = 255,
};

typedef enum {
    /* The stock game's. Campaign ids that nothing here acts on have no name. */
    PROTO_JOIN = 0x01,
    PROTO_WELCOME = 0x02,
    PROTO_ROSTER = 0x03,
    PROTO_START_CAMPAIGN = 0x04,
    PROTO_SHIELD_REQUEST = 0x05,
    PROTO_CHAT = 0x06,
    PROTO_JOINED = 0x07,
    PROTO_TURN_HASH = 0x08,
    PROTO_GAME_OPTIONS = 0x09,
    PROTO_TICK = 0x0a,
    PROTO_IDLE_ORDER = 0x0b,
    PROTO_STATE_HASH = 0x0c,
    PROTO_SETUP_DEFAULTS = 0x0d,
    PROTO_ROSTER_BRIEF = 0x0e,
    PROTO_IDENTIFY = 0x0f,
    PROTO_RESYNC_DONE = 0x10,
    PROTO_SHIELD_REFUSED = 0x11,
    PROTO_RELOAD_TURN = 0x12,
    PROTO_DEBUG_TOGGLE = 0x13,
    PROTO_TURN_HASH_REQUEST = 0x14,
    PROTO_PAUSE = 0x15,
    PROTO_TURN_VERDICT = 0x16,
    PROTO_SAVE_GAME = 0x17,
    PROTO_LOAD_GAME = 0x18,
    PROTO_ABANDON = 0x19,
    PROTO_DEBUG_CYCLE = 0x1a,
    PROTO_LOAD_RESULT = 0x1c,
    PROTO_LOAD_REQUEST = 0x1d,
    PROTO_END_TURN = 0x1e,
    PROTO_DEFEATED = 0x24,
    PROTO_BATTLE_RESULT = 0x33,
    PROTO_TAKE_FIELD = 0x3c,
    PROTO_AUTO_RESOLVE = 0x3d,
    PROTO_RETREAT = 0x3e,
    PROTO_END_BATTLE = 0x3f,
    PROTO_CHARGE = 0x40,
    PROTO_REGROUP = 0x42,
    PROTO_ORDER = 0x43,
    PROTO_DRAWBRIDGE = 0x45,
    PROTO_LETTER = 0x49,
    PROTO_MAP_CHOICE = 0x4c,
    PROTO_SHIELD_GRANTED = 0x4d,
    PROTO_SELECT = 0x4f,
    PROTO_JOIN_REFUSED = 0x51,
    PROTO_ARMY = 0x52,
    PROTO_SETUP_CLICK = 0x53,
    PROTO_GAME_TYPE = 0x54,
    PROTO_SETUP_ENTER = 0x55,
    PROTO_SETUP_STATE = 0x56,
    PROTO_READY = 0x57,
    PROTO_TICK_RESET = 0x5b,
    PROTO_USER_MAP = 0x5d,
    PROTO_USER_MAP_REPLY = 0x5e,
    PROTO_CUSTOM_ARMIES = 0x5f,
    PROTO_TIERS = 0x60,
    PROTO_LAST_STOCK_ID = 0x61,
    /* Ours. */
    PROTO_HELLO = 0x80,
    PROTO_GREETING = 0x81,
    PROTO_ERROR = 0x82,
    PROTO_STATUS = 0x83,
    PROTO_LIST_ROOMS = 0x84,
    PROTO_ROOMS = 0x85,
    PROTO_CREATE_ROOM = 0x86,
    PROTO_JOIN_ROOM = 0x87,
    PROTO_QUICK_MATCH = 0x88,
    PROTO_RESUME = 0x89,
    PROTO_LEAVE_ROOM = 0x8a,
    PROTO_ENTERED = 0x8b,
    PROTO_LEFT = 0x8c,
    PROTO_ROOM_STATE = 0x8d,
    PROTO_LIST_BATTLES = 0x8e,
    PROTO_BATTLES = 0x8f,
    PROTO_CHOOSE_BATTLE = 0x90,
    PROTO_CHOOSE_RULES = 0x91,
    PROTO_GET_PREVIEW = 0x92,
    PROTO_PREVIEW = 0x93,
    PROTO_SEAT_BOT = 0x94,
    PROTO_SEAT_OPTIONS = 0x95,
    PROTO_SNAPSHOT = 0x96,
    PROTO_DELTA = 0x97,
    PROTO_RESULT = 0x98,
    PROTO_LIST_REPLAYS = 0x99,
    PROTO_REPLAYS = 0x9a,
    PROTO_WATCH_REPLAY = 0x9b,
    PROTO_REPLAY_STATE = 0x9c,
    PROTO_REPLAY_CONTROL = 0x9d,
    PROTO_REDIRECT = 0x9e,
    PROTO_REGISTER = 0xa0,
    PROTO_REGISTERED = 0xa1,
    PROTO_REPLACE_KEY = 0xa2,
    PROTO_GET_NONCE = 0xa3,
    PROTO_NONCE = 0xa4,
    PROTO_RENAMED = 0xa5,
    PROTO_PING = 0xa6,
    PROTO_PONG = 0xa7,
    PROTO_INVITE = 0xa8,
    PROTO_GET_CHAT = 0xa9,
    PROTO_TAKE_SEAT = 0xaa,
    PROTO_GIVE_UP_SEAT = 0xab,
    PROTO_LIST_LADDER = 0xd0,
    PROTO_LADDER = 0xd1,
    PROTO_GET_PROFILE = 0xd2,
    PROTO_PROFILE = 0xd3,
    PROTO_LIST_TOURNAMENTS = 0xd4,
    PROTO_TOURNAMENTS = 0xd5,
    PROTO_GET_TOURNAMENT = 0xd6,
    PROTO_TOURNAMENT = 0xd7,
    PROTO_LIST_PEOPLE = 0xb0,
    PROTO_PEOPLE = 0xb1,
    PROTO_WATCH_LOBBY = 0xb2,
    PROTO_RIGHTS = 0xb3,
    PROTO_LOBBY_CHAT = 0xb4,
    PROTO_LOBBY_LINES = 0xb5,
    PROTO_IGNORE = 0xb6,
    PROTO_CHALLENGE = 0xb7,
    PROTO_CHALLENGED = 0xb8,
    PROTO_DECLINE = 0xb9,
    PROTO_LOCK_ROOM = 0xba,
    PROTO_REMOVE_PLAYER = 0xbb,
    PROTO_KEEP_SEAT = 0xbc,
    PROTO_FREE_SEAT = 0xbd,
    PROTO_REPORT = 0xbe,
    PROTO_MODERATE = 0xbf,
    PROTO_LIST_REPORTS = 0xc0,
    PROTO_REPORTS = 0xc1,
    PROTO_CLOSE_REPORT = 0xc2,
    PROTO_ID_COUNT = 0x100,
} proto_id;

/* Of a player's or a report's id: the largest that JavaScript holds exactly. */
#define PROTO_LARGEST_ID (((proto_int)1 << 53) - 1)

/* Large enough for a native name, and for 16 stock characters as UTF-8. */
typedef char proto_name[49];
typedef char proto_room_name[PROTO_ROOM_NAME_MAX + 1];
typedef char proto_map_name[SIM_MAP_NAME_MAX + 1];

/* The lobby of the stock game. */

typedef struct {
    proto_int player_id, disc_check, machine_score;
    proto_name name;
} proto_join;

typedef struct {
    proto_int player_id, slot, guest_slot, machine_score, guest_score;
    bool slow_link, has_shield;
    proto_name name;
} proto_welcome;

/* Also roster_brief, which has no names. */
typedef struct {
    proto_int humans;
    proto_int shields[PROTO_STOCK_SLOTS], seat_states[PROTO_STOCK_SLOTS], chosen_shields[PROTO_STOCK_SLOTS];
    proto_int player_ids[PROTO_STOCK_SLOTS];
    proto_name names[PROTO_STOCK_SLOTS];
    proto_int shield_owners[PROTO_SHIELDS + 1], has_shield[PROTO_STOCK_SLOTS + 1]; /* Entry 0 is unused. */
} proto_roster;

typedef struct {
    proto_int random_states[2];
} proto_start_campaign;

typedef struct {
    proto_int slot, shield;
    proto_name name;
} proto_shield_request;

typedef struct {
    proto_int shield_owners[PROTO_SHIELDS + 1], shield;
} proto_shield_granted;

typedef struct {
    proto_int slot; /* 0 for a spectator. */
    char text[PROTO_CHAT_MAX + 1];
    proto_name name;  /* Native. */
    bool notice;      /* Native: the line is the server's own. */
    proto_int player; /* Native: the speaker's id. */
    proto_int number; /* Native: of the line in its room, from 1. A notice has none. */
} proto_chat;

/* Joined, resync_done and identify. */
typedef struct {
    proto_int slot, player_id;
} proto_sender;

typedef struct {
    proto_int options[12], humans;
} proto_game_options;

typedef struct {
    proto_int campaign_map, list_top, list_row;
} proto_map_choice;

typedef struct {
    bool skirmish;
} proto_game_type;

/* Setup. */

typedef struct {
    proto_int set, tiers[PROTO_SEATS], defender_slot, unknown, castle_kinds[2];
    proto_int battle, set_length, buttons, list_top, list_row, user_map_sum;
    bool custom_armies, siege;
    char user_map[PROTO_FILE_NAME_MAX + 1];
    /* Native. Armies and budgets are by side; the other pairs are by slot. */
    uint8_t blob[PROTO_SETUP_BLOB_SIZE];
    proto_int revision, rules, attacker_army[SIM_TROOP_TYPES], defender_army[SIM_TROOP_TYPES];
    proto_int attacker_budget, defender_budget, shields[PROTO_SEATS];
    bool ready[PROTO_SEATS];
    proto_map_name map;
    char title[SIM_MAP_TITLE_MAX + 1], description[SIM_MAP_DESCRIPTION_MAX + 1];
    proto_int prices[SIM_TROOP_TYPES];
} proto_setup_state;

typedef struct {
    proto_int slot, army, men, counts[SIM_TROOP_TYPES];
} proto_army;

typedef enum { PROTO_CLICK_ROW = 1, PROTO_CLICK_SCROLL, PROTO_CLICK_SET, PROTO_CLICK_SWAP } proto_click_kind;
enum { PROTO_LIST_ROWS = 6 };

typedef struct {
    proto_int slot, argument, kind;
} proto_setup_click;

typedef struct {
    bool open;
} proto_custom_armies;

typedef struct {
    proto_int tiers[PROTO_SEATS];
} proto_tiers;

typedef struct {
    char name[PROTO_FILE_NAME_MAX + 1];
    proto_int sum;
} proto_user_map;

typedef struct {
    bool differs;
} proto_user_map_reply;

typedef struct {
    proto_int tiers[PROTO_SEATS], defender_slot;
    bool siege;
    bool withdraw;      /* Native. */
    proto_int revision; /* Native: of the setup agreed to; 0 for whichever is current. */
} proto_ready;

/* Battle. */

typedef struct {
    proto_int playlist_position, playlist[48], approach, side_choice;
    /* Native. */
    proto_map_name map;
    char title[SIM_MAP_TITLE_MAX + 1];
    proto_int rules, defender_slot, ticks_per_second;
    proto_int shields[PROTO_SEATS];         /* By slot; zeros if they are not known. */
    char replay[PROTO_REPLAY_NAME_MAX + 1]; /* The name that it will have, if that is known. */
} proto_take_field;

/* Also tick, which has only the first two members. */
typedef struct {
    proto_int tick, slot, mean_lead, total, campaign_sums[4], figure_sum, missile_sum, constant, unused, tag;
} proto_state_hash;

typedef struct {
    bool paused;
} proto_pause;

/* Idle_order, abandon, retreat, charge and drawbridge. */
typedef struct {
    proto_int due, slot, unused;
} proto_scheduled;

typedef enum { PROTO_FORMATION_NONE, PROTO_FORMATION_LINE, PROTO_FORMATION_COLUMN } proto_formation;
enum { PROTO_NO_COORDINATE = -1 };

/* Also regroup and select, which have no cell. */
typedef struct {
    proto_int due, slot, x, y, target, formation, serial;
    sim_selection figures;
    bool area_shot, repeat;
} proto_order;

typedef struct {
    proto_int attacker_men, attacker_mercenaries, attacker_counts[SIM_SOLDIER_TYPES], unused;
    proto_int defender_men, defender_mercenaries, defender_counts[SIM_SOLDIER_TYPES];
    proto_int winning_army, winner_slot;
    bool show_panel;
} proto_battle_result;

/* Auto_resolve. */
typedef struct {
    bool withdraw; /* Native. */
} proto_auto_resolve;

/* Ours. */

typedef struct {
    uint8_t nonce[PROTO_NONCE_SIZE];
} proto_nonce;

/* As key.h makes it. What is not being proved is all zeros. */
typedef struct {
    uint8_t verifier[PROTO_VERIFIER_SIZE], signature[PROTO_SIGNATURE_SIZE];
    uint8_t password[PROTO_DIGEST_SIZE];
} proto_proof;

/* Register, registered and renamed. */
typedef struct {
    proto_name name;
    char key[PROTO_KEY_LENGTH + 1];
} proto_account;

typedef struct {
    proto_int version;
    proto_name name;
    proto_int redirects; /* 1 if the client follows them. */
    char key[PROTO_SECRET_MAX + 1], password[PROTO_SECRET_MAX + 1];
    proto_proof proof;    /* In place of those two. */
    bool sparse;          /* It does not take missing deltas for a stall. */
    proto_int silence_ms; /* While it fights, it wants to count as dropped after so long without a word. */
    proto_int device;     /* Clients that give the same number are one person's. */
} proto_hello;

/* Also status. */
typedef struct {
    proto_int version, ticks_per_second, messages_per_second, rooms, clients;
    bool full;
    proto_room_name server;
    char program[33];
    proto_int player; /* The client's own id. */
    char motd[PROTO_CHAT_MAX + 1];
    proto_name name; /* The client's, which may not be the one that it asked for. */
    bool registered;
    bool needs_account, needs_password; /* Before it may play. */
} proto_greeting;

typedef struct {
    char code[33], message[PROTO_SENTENCE_MAX + 1], refused[33];
    bool fatal;
} proto_error;

/* A request for a page of a list, and its answer. */
typedef struct {
    proto_int offset, total;
    proto_span rooms;       /* Of proto_room_info. */
    proto_span battles;     /* Of proto_battle_info. */
    proto_span replays;     /* Of proto_replay_summary. */
    proto_span standings;   /* Of proto_standing. */
    proto_span tournaments; /* Of proto_tournament, without their fixtures. */
    proto_span people;      /* Of proto_person. */
    bool here;              /* Only those in the client's room. */
} proto_page;

typedef enum { PROTO_ROOM_HOSTED, PROTO_ROOM_RELAYED, PROTO_ROOM_MIXED } proto_room_kind;
typedef enum { PROTO_PHASE_SETUP, PROTO_PHASE_BATTLE, PROTO_PHASE_RESULT } proto_phase;
extern const char *const proto_room_kind_names[], *const proto_phase_names[];

typedef enum {
    PROTO_LORD_NONE,   /* No human has the slot. */
    PROTO_LORD_SEATED, /* In the lobby. */
    PROTO_LORD_MOVING, /* The turn waits for this player. */
    PROTO_LORD_DONE,
    PROTO_LORD_DEFEATED,
    PROTO_LORD_LEFT,
} proto_lord_state;
typedef enum { PROTO_STAGE_NONE, PROTO_STAGE_LOBBY, PROTO_STAGE_MAP, PROTO_STAGE_BATTLE } proto_stage;
extern const char *const proto_lord_state_names[], *const proto_stage_names[], *const proto_season_names[];

/* A campaign of stock games. The arrays are by slot. */
typedef struct {
    proto_int stage;        /* PROTO_STAGE_NONE in a room that has no campaign. */
    proto_int season, year; /* Each is 0 while it is not known. Spring is season 1. */
    proto_int turns, battles, desyncs;
    proto_name lords[PROTO_STOCK_SLOTS];
    proto_int states[PROTO_STOCK_SLOTS];
} proto_campaign_info;
extern const proto_record proto_campaign_info_record;

typedef struct {
    proto_int kind, phase, spectators;
    proto_room_name name;
    proto_name players[PROTO_SEATS];
    char title[SIM_MAP_TITLE_MAX + 1];
    bool open;      /* A native client can take a seat. */
    bool watchable; /* One can join as a spectator. */
    proto_campaign_info campaign;
    bool rated;
    proto_int tournament;             /* Its id, if the room is a fixture's. */
    proto_name kept_for[PROTO_SEATS]; /* The accounts for which free seats are kept. */
} proto_room_info;
extern const proto_record proto_room_info_record;

typedef struct {
    proto_map_name map;
    char title[SIM_MAP_TITLE_MAX + 1], description[SIM_MAP_DESCRIPTION_MAX + 1];
    bool mixed; /* A mixed room can use it. */
    proto_int set, battle;
} proto_battle_info;

/* Create_room, join_room, quick_match and resume. */
typedef struct {
    proto_room_name room;
    char code[PROTO_CODE_MAX + 1], token[PROTO_TOKEN_LENGTH + 1];
    bool private, create, spectate;
    proto_int hops; /* How often it has been redirected. */
    bool rated;
} proto_entry;

typedef struct {
    char host[PROTO_HOST_MAX + 1], url[PROTO_URL_MAX + 1];
    proto_int port;
    char request[33]; /* The name of the message to send there, with `fields`. */
    proto_entry fields;
} proto_redirect;

typedef struct {
    proto_room_name room;
    proto_int slot; /* 0 for a spectator. */
    char code[PROTO_CODE_MAX + 1], token[PROTO_TOKEN_LENGTH + 1];
} proto_entered;

typedef enum { PROTO_BOT_NONE, PROTO_BOT_CLASSIC, PROTO_BOT_COMMANDER } proto_bot_kind;
extern const char *const proto_bot_names[];
typedef enum { PROTO_HOLD_NONE, PROTO_HOLD_COUNTDOWN, PROTO_HOLD_PAUSE, PROTO_HOLD_MISSING } proto_hold;

typedef struct {
    proto_int slot, bot, skill, missing_ms, seat_kept_ms, pauses_left;
    proto_name name;
    bool connected, wants_auto_resolve, has_charged, assist, stand_in;
} proto_seat_info;

/* What a room's battle counts for. All zeros for a friendly. */
typedef struct {
    bool rated;
    proto_int tournament, fixture; /* The id of one, and the index of the other in it. */
    proto_int best_of;
    proto_int games, wins[PROTO_SEATS]; /* Of the fixture, before this battle. */
    bool over; /* The fixture has been decided or cancelled, and has no more battles. */
} proto_contest;
extern const proto_record proto_contest_record;

typedef struct {
    proto_room_name room;
    proto_int phase, spectators, hold, hold_slot, hold_ms;
    proto_int kind, order_delay; /* The delay is in ticks. */
    proto_span seats;            /* Of proto_seat_info: those that are taken. */
    proto_contest contest;
    proto_int owner; /* A player's id. */
    bool locked;
    proto_name kept_for[PROTO_SEATS];
    proto_int paused_by;      /* A slot, even while another hold comes first. */
    proto_int stalemate_tick; /* 0 until a stalemate is near. */
} proto_room_state;

/* Choose_battle, choose_rules, seat_bot and seat_options. */
typedef struct {
    proto_map_name map;
    proto_int rules, bot, skill, slot;
    bool assist, stand_in;
    proto_int prices; /* A sim_price_list. This or `rules` may be PROTO_UNCHANGED. */
} proto_choice;
enum { PROTO_UNCHANGED = -1 };

/* Snapshot, preview and delta; a delta has only the tick and the events. */
typedef struct {
    proto_int tick, revision;
    proto_span terrain, heights, events;
} proto_frame;

/* Why a player forfeited. */
typedef enum { PROTO_WALKED_OUT, PROTO_STAYED_AWAY, PROTO_SENT_AWAY } proto_departure;

/* Of each type's men, those that fell are `entered` less `left_out`, `calculated` and `survivors`. */
typedef struct {
    proto_name name;
    proto_int slot, entered[SIM_TROOP_TYPES], survivors[SIM_SOLDIER_TYPES], rating;
    bool stood_in;                           /* A bot led the army while its player was missing. */
    proto_int left_out[SIM_SOLDIER_TYPES];   /* They found no place on the field. */
    proto_int calculated[SIM_SOLDIER_TYPES]; /* Lost to auto-calculation; negative if it gave men back. */
    proto_int departure;
} proto_side_result;

extern const char *const proto_winner_names[]; /* By sim_side. */

typedef struct {
    proto_int winner, ending, tick;
    char hash[PROTO_HASH_LENGTH + 1];
    char replay[PROTO_REPLAY_NAME_MAX + 1]; /* The name of its file, less the extension. */
    proto_side_result attacker, defender;
    bool verified; /* A stock game took part, and its checksums were ours to the end. */
} proto_result;
extern const proto_record proto_result_record;

/* Any other battle without a winner was abandoned. */
bool proto_result_is_draw(const proto_result *result);

typedef struct {
    char replay[PROTO_REPLAY_NAME_MAX + 1];
    proto_int started; /* Seconds since 1970. */
    proto_room_name room;
    char title[SIM_MAP_TITLE_MAX + 1];
    proto_name players[PROTO_SEATS];
    proto_int winner, winner_slot;
    proto_int length, ticks_per_second;
    bool playable, drawn;
} proto_replay_summary;

/* Also watch_replay, which has only the name. */
typedef struct {
    char replay[PROTO_REPLAY_NAME_MAX + 1];
    proto_int tick, length, speed; /* While it is seeking, `tick` is where to. */
    bool playing, seeking;
    proto_result result;
} proto_replay_state;

typedef enum { PROTO_ACTION_PLAY, PROTO_ACTION_PAUSE, PROTO_ACTION_SPEED, PROTO_ACTION_SEEK } proto_action;

typedef struct {
    proto_int action, value;
} proto_replay_control;

/* The ladder and tournaments, as docs/ladder.md describes them. Their tables are in league.c. */

enum {
    PROTO_PROFILE_GAMES_MAX = 100,
    PROTO_ENTRANTS_MAX = 128,
    PROTO_BEST_OF_MAX = 9,
    PROTO_TOURNAMENT_NAME_MAX = 40, /* Bytes. Its rooms' names add the round's. */
};

typedef struct {
    proto_int rank; /* 0 until the account has played a rated match. */
    proto_int rating, deviation, won, lost, drawn;
    proto_name name;
    bool provisional;
} proto_standing;

/* In half points. */
typedef enum { PROTO_LOST, PROTO_DRAWN, PROTO_WON } proto_score;

typedef struct {
    proto_int started; /* Seconds since 1970. */
    proto_int score;
    proto_int rating, deviation; /* After it. */
    proto_int change;
    proto_name opponent;                    /* Empty if that account has been deleted. */
    char replay[PROTO_REPLAY_NAME_MAX + 1]; /* Empty unless this server has it. */
} proto_rated_game;

/* Also get_profile, which has only the standing's name. */
typedef struct {
    proto_standing standing;
    proto_span games; /* Of proto_rated_game: the latest, newest first. */
} proto_profile;

typedef enum {
    PROTO_FIXTURE_PENDING, /* A player is not known yet. */
    PROTO_FIXTURE_OPEN,
    PROTO_FIXTURE_PLAYED,
    PROTO_FIXTURE_BYE,
    PROTO_FIXTURE_WALKOVER,
} proto_fixture_state;

/* Two accounts' best-of-N. The pairs are by slot. */
typedef struct {
    proto_int round; /* From 1. */
    proto_int state;
    proto_int accounts[PROTO_SEATS], wins[PROTO_SEATS];
    proto_int games;       /* With those that were drawn. */
    proto_int winner_slot; /* 0 until it is decided. */
    proto_name players[PROTO_SEATS];
    proto_room_name room; /* Empty until it opens. */
} proto_fixture;

typedef enum {
    PROTO_TOURNAMENT_RUNNING,
    PROTO_TOURNAMENT_FINISHED,
    PROTO_TOURNAMENT_CANCELLED,
} proto_tournament_state;

/* A knockout. A lone fixture is one with two entrants. Also get_tournament, which has only the id. */
typedef struct {
    proto_int id;
    proto_int created; /* Seconds since 1970. */
    proto_int state, entrants, best_of, rules;
    bool custom_armies;
    proto_int walkover_seconds; /* How long a player who is ready must wait for one. 0 is for ever. */
    char name[PROTO_TOURNAMENT_NAME_MAX + 1];
    proto_name winner;
    proto_map_name maps[PROTO_BEST_OF_MAX]; /* Played in turn. The first empty one ends them. */
    proto_span fixtures;                    /* Of proto_fixture, round by round. The last is the final. */
} proto_tournament;

extern const char *const proto_fixture_state_names[], *const proto_tournament_state_names[];
extern const proto_record proto_standing_record, proto_ladder_record, proto_get_profile_record,
    proto_profile_record, proto_tournament_summary_record, proto_tournaments_record,
    proto_get_tournament_record, proto_tournament_record;

/* People. */

typedef enum {
    PROTO_DOING_LOBBY,
    PROTO_DOING_WAITING,
    PROTO_DOING_PLAYING,
    PROTO_DOING_WATCHING
} proto_doing;

typedef struct {
    proto_int player, doing;
    proto_name name;
    proto_room_name room; /* Only a public one. */
    bool registered, stock, takes_challenges, moderator;
    bool muted; /* Only a moderator is told. */
} proto_person;

/* A line of chat that is remembered. */
typedef struct {
    proto_int player, time; /* The time is in seconds since 1970. */
    proto_name name;
    char text[PROTO_CHAT_MAX + 1];
    bool registered;
} proto_line;
extern const proto_record proto_line_record;

typedef struct {
    proto_span lines; /* Of proto_line, oldest first. */
    bool recent;      /* They were said before the client asked, and replace any that it holds. */
} proto_lobby_lines;

typedef struct {
    bool moderator;
} proto_rights;

typedef enum { PROTO_RULING_MUTE, PROTO_RULING_BAN, PROTO_RULING_MODERATOR } proto_ruling_kind;
typedef enum { PROTO_MUTE, PROTO_UNMUTE, PROTO_BAN, PROTO_UNBAN, PROTO_KICK } proto_measure;
extern const char *const proto_ruling_kind_names[], *const proto_measure_names[];

/* What a client asks about a player, a seat or a report: the ids from watch_lobby on. Also challenged. */
typedef struct {
    proto_int player, slot, report, action, seconds;
    proto_name name;
    char reason[PROTO_REASON_MAX + 1];
    proto_room_name room;
    char code[PROTO_CODE_MAX + 1];
    bool stop, locked;
} proto_about;

/* One player's report of another. */
typedef struct {
    proto_int report, time; /* The time is in seconds since 1970. */
    proto_name reporter, name;
    bool registered;      /* The player who is named has an account. */
    proto_room_name room; /* Empty for the lobby. */
    char reason[PROTO_REASON_MAX + 1];
    proto_span lines; /* Of proto_line. */
} proto_complaint;
extern const proto_record proto_complaint_record;

typedef struct {
    proto_int offset, total;
    proto_span reports; /* Of proto_complaint. */
} proto_reports;

/* What a stock frame holds besides its fields. */
typedef struct {
    uint8_t sequence; /* 0 to 39. */
    uint8_t copy;     /* 0 to 2. */
    uint8_t extra;    /* Bytes past the table's size, for an id whose size is only a lower bound. */
    /* By payload offset, the bytes that no field explains: mostly the sender's memory after a text. They are
     * packed again as they came, and appear in no native form. */
    uint8_t leftover[PROTO_STOCK_PAYLOAD_MAX];
} proto_stock_extras;

typedef struct {
    proto_id id;
    union {
        uint8_t payload[PROTO_STOCK_PAYLOAD_MAX]; /* Of a campaign id without fields. */
        proto_join join;
        proto_welcome welcome;
        proto_roster roster;
        proto_start_campaign start_campaign;
        proto_shield_request shield_request;
        proto_shield_granted shield_granted;
        proto_chat chat;
        proto_sender sender;
        proto_game_options game_options;
        proto_map_choice map_choice;
        proto_game_type game_type;
        proto_setup_state setup_state;
        proto_army army;
        proto_setup_click setup_click;
        proto_custom_armies custom_armies;
        proto_tiers tiers;
        proto_user_map user_map;
        proto_user_map_reply user_map_reply;
        proto_ready ready;
        proto_take_field take_field;
        proto_state_hash state_hash;
        proto_pause pause;
        proto_scheduled scheduled;
        proto_order order;
        proto_battle_result battle_result;
        proto_auto_resolve auto_resolve;
        proto_nonce nonce;
        proto_account account;
        proto_hello hello;
        proto_greeting greeting;
        proto_error error;
        proto_page page;
        proto_entry entry;
        proto_redirect redirect;
        proto_entered entered;
        proto_room_state room_state;
        proto_choice choice;
        proto_frame frame;
        proto_result result;
        proto_replay_state replay_state;
        proto_replay_control replay_control;
        proto_lobby_lines lobby_lines;
        proto_rights rights;
        proto_about about;
        proto_reports reports;
        proto_profile profile;
        proto_tournament tournament;
    };
    proto_stock_extras stock;
} proto_msg;

/* The struct that the message's record describes. */
static inline void *proto_body(const proto_msg *msg)
{
    return (void *)msg->payload;
}

typedef enum { PROTO_NATIVE_ONLY, PROTO_SKIRMISH, PROTO_CAMPAIGN, PROTO_DEAD } proto_scope;

typedef struct {
    const char *name;        /* The stock game's, for its ids. */
    const char *native_name; /* The "op" in JSON, if that is another. */
    const proto_record *record;
    proto_scope scope;
    uint8_t stock_size, stock_copies;
    bool size_is_least; /* The size was added up from the fields and never seen: frames may be longer. */
} proto_message_type;

/* NULL for an id that has no message. */
const proto_message_type *proto_type_of(int64_t id);

const char *proto_op_name(proto_id id);

/* The id that has `name` as either of its names; 0 if none does. */
proto_id proto_id_of(const char *name);
