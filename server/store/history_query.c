#include "server/store/history_query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "protocol/replay_relayed.h"
#include "sim/content/text.h"

#define LATEST_TIME ((int64_t)1 << 40) /* As in a replay. */

/* The SQL knows each as ?N, counting from 1. The limit is last, so that every statement takes them all. */
enum {
    PLAYER,
    WON_BY,
    MAP,
    ROOM,
    RULES,
    KIND,
    WINNER,
    ENDING,
    SINCE,
    UNTIL,
    BEFORE,
    ACCOUNT,
    TOURNAMENT,
    NAMES,
    OFFSET,
    LIMIT
};
_Static_assert(LIMIT + 1 == STORE_QUERY_PARAMETERS, "a query holds every parameter");

static const char *const name_extents[] = {"whole", "part", NULL};

static const struct {
    const char *name;
    enum { TEXT, CHOICE, TIME, NUMBER } type;
    int64_t least, most; /* Bytes of a text. */
    const char *const *choices[2];
    const char *condition;
} parameters[STORE_QUERY_PARAMETERS] = {
    [PLAYER] = {"player", TEXT, 1, sizeof(proto_name) - 1, .condition = NULL},
    [WON_BY] = {"won_by", TEXT, 1, sizeof(proto_name) - 1,
                .condition =
                    "EXISTS (SELECT 1 FROM results WHERE match = id AND +player_key = name_key(?2) AND won)"},
    [MAP] = {"map", TEXT, 1, PROTO_ROOM_NAME_MAX,
             .condition = "(map IN (?3, name_key(?3)) OR title_key = name_key(?3))"},
    [ROOM] = {"room", TEXT, 1, PROTO_ROOM_NAME_MAX, .condition = "room_key = name_key(?4)"},
    [RULES] = {"rules", CHOICE, .choices = {sim_rule_set_names}, .condition = "rules = ?5"},
    [KIND] = {"kind", CHOICE, .choices = {proto_room_kind_names}, .condition = "kind = ?6"},
    [WINNER] = {"winner", CHOICE, .choices = {proto_winner_names},
                .condition = "winner IS nullif(?7, 'none')"},
    [ENDING] = {"ending", CHOICE, .choices = {sim_ending_names, proto_relayed_ending_names},
                .condition = "ending = ?8"},
    [SINCE] = {"since", TIME, 0, LATEST_TIME, .condition = NULL},
    [UNTIL] = {"until", TIME, 0, LATEST_TIME, .condition = NULL},
    [BEFORE] = {"before", NUMBER, 1, (int64_t)1 << 61, .condition = NULL},
    [ACCOUNT] = {"account", TEXT, 1, sizeof(proto_name) - 1, .condition = NULL},
    [TOURNAMENT] = {"tournament", NUMBER, 1, INT32_MAX,
                    .condition = "EXISTS (SELECT 1 FROM terms WHERE match = id AND tournament = ?13)"},
    [NAMES] = {"names", CHOICE, .choices = {name_extents}, .condition = NULL},
    [OFFSET] = {"offset", NUMBER, 0, STORE_LISTED_MAX, .condition = NULL},
    [LIMIT] = {"limit", NUMBER, 1, STORE_PAGE_MAX, .condition = NULL},
};

/* With names=part, these take the place of the conditions above. No index helps them. */
static const char *const part_conditions[STORE_QUERY_PARAMETERS] = {
    [PLAYER] = "EXISTS (SELECT 1 FROM results WHERE match = id AND instr(player_key, name_key(?1)))",
    [WON_BY] = "EXISTS (SELECT 1 FROM results WHERE match = id AND won AND instr(player_key, name_key(?2)))",
    [MAP] = "(instr(map, name_key(?3)) OR instr(title_key, name_key(?3)))",
    [ROOM] = "instr(room_key, name_key(?4))",
    /* An account fights under its own name, whose key is stored only with the result. */
    [ACCOUNT] = ("EXISTS (SELECT 1 FROM results CROSS JOIN seats USING (match, slot) CROSS JOIN accounts"
                 " ON accounts.id = account WHERE match = matches.id AND instr(player_key, name_key(?12)) "
                 "AND name != '')"),
};

/* The parameters that campaigns have too. For a name: the conditions for the whole, and for a part. */
#define LORD_WHO(condition) "EXISTS (SELECT 1 FROM lords WHERE campaign = id AND " condition ")"
static const char *const campaign_conditions[STORE_QUERY_PARAMETERS][2] = {
    [PLAYER] = {LORD_WHO("name_key(player) = name_key(?1)"),
                LORD_WHO("instr(name_key(player), name_key(?1))")},
    [WON_BY] = {LORD_WHO("slot = winner_slot AND name_key(player) = name_key(?2)"),
                LORD_WHO("slot = winner_slot AND instr(name_key(player), name_key(?2))")},
    [ROOM] = {"name_key(room) = name_key(?4)", "instr(name_key(room), name_key(?4))"},
    [NAMES] = {""},
    [SINCE] = {""},
    [UNTIL] = {""},
    [BEFORE] = {""},
    [OFFSET] = {""},
    [LIMIT] = {""},
};

static bool is_among(const char *const *names, const char *name)
{
    while (names && *names && strcmp(*names, name) != 0)
        names++;
    return names && *names;
}

static void add_to_list(char list[PROTO_SENTENCE_MAX], const char *word)
{
    size_t length = strlen(list);
    snprintf(list + length, PROTO_SENTENCE_MAX - length, "%s%s", length ? ", " : "", word);
}

static bool check_choice(size_t which, const char *value, proto_fault *fault)
{
    const char *const *const *choices = parameters[which].choices;
    if (is_among(choices[0], value) || is_among(choices[1], value))
        return true;
    char list[PROTO_SENTENCE_MAX] = "";
    for (size_t set = 0; set < 2; set++)
        for (const char *const *name = choices[set]; name && *name; name++)
            if (set == 0 || !is_among(choices[0], *name))
                add_to_list(list, *name);
    return proto_fail(fault, PROTO_ERR_BAD_FIELD, "\"%s\" must be one of: %s.", parameters[which].name, list);
}

/* Reads a number of one to `most` digits, and the character after it, which must be `after`. Or gives -1. */
static int read_digits(const char **text, size_t most, char after)
{
    size_t length = strspn(*text, "0123456789");
    if (!length || length > most || (*text)[length] != after)
        return -1;
    int number = (int)strtol(*text, NULL, 10);
    *text += length + (after != '\0');
    return number;
}

static bool read_date(const char *text, int64_t *seconds)
{
    int year = read_digits(&text, 4, '-');
    int month = read_digits(&text, 2, '-');
    int day = read_digits(&text, 2, '\0');
    struct tm calendar = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *seconds = timegm(&calendar); /* It moves a day that the month lacks, or fails. */
    return *seconds >= 0 && calendar.tm_mon == month - 1 && calendar.tm_mday == day;
}

static bool check_value(size_t which, const char *value, int64_t *number, proto_fault *fault)
{
    const char *name = parameters[which].name;
    long long least = parameters[which].least;
    long long most = parameters[which].most;
    switch (parameters[which].type) {
    case TEXT:
        return (*value && strlen(value) <= (size_t)most) ||
               proto_fail(fault, PROTO_ERR_BAD_FIELD, "\"%s\" must be 1 to %lld bytes long.", name, most);
    case CHOICE:
        return check_choice(which, value, fault);
    case TIME:
        return sim_text_integer(value, least, most, number) || read_date(value, number) ||
               proto_fail(fault, PROTO_ERR_BAD_FIELD,
                          "\"%s\" must be seconds since 1970, or a date such as 2026-12-25.", name);
    default:
        return sim_text_integer(value, least, most, number) ||
               proto_fail(fault, PROTO_ERR_BAD_FIELD, "\"%s\" must be a whole number from %lld to %lld.",
                          name, least, most);
    }
}

static bool given(const store_query *query, size_t which)
{
    return *query->values[which].text;
}

static bool takes_parts(const store_query *query)
{
    return strcmp(query->values[NAMES].text, "part") == 0;
}

bool store_query_add(store_query *query, const char *parameter, proto_fault *fault)
{
    size_t length = strcspn(parameter, "=");
    const char *value = parameter + length + (parameter[length] == '=');
    char known[PROTO_SENTENCE_MAX] = "";
    for (size_t i = 0; i < STORE_QUERY_PARAMETERS; i++) {
        if (query->campaigns && !campaign_conditions[i][0])
            continue;
        add_to_list(known, parameters[i].name);
        if (strlen(parameters[i].name) != length || memcmp(parameters[i].name, parameter, length) != 0)
            continue;
        if (given(query, i))
            return proto_fail(fault, PROTO_ERR_BAD_FIELD, "\"%s\" is given twice.", parameters[i].name);
        snprintf(query->values[i].text, sizeof query->values[i].text, "%s", value);
        return check_value(i, value, &query->values[i].number, fault);
    }
    return proto_fail(fault, PROTO_ERR_BAD_FIELD, "There is no parameter \"%.*s\". There are: %s.",
                      length < 32 ? (int)length : 32, parameter, known);
}

void store_query_find_account(store_query *query, const server_accounts *accounts)
{
    const server_account *account =
        given(query, ACCOUNT) ? server_accounts_named(accounts, query->values[ACCOUNT].text) : NULL;
    query->values[ACCOUNT].number = account ? account->id : 0;
}

/* What store_query_run() appends for each match or campaign. Its JSON object follows. */
typedef struct {
    size_t json_size;
    proto_room_name room; /* Empty unless the match is unfinished. */
    char replay[PROTO_REPLAY_NAME_MAX + 1];
} found_row;

/* Each of these selects the JSON, and then the two texts of a found_row.
 * A patch leaves out its members that are null, and a replay of the first release has no terms or seats. */
static const char match_as_json[] =
    "SELECT json_patch(json_object('id', id, 'replay', replay, 'started', started, 'kind', kind,"
    " 'room', room, 'map', map, 'title', title, 'rules', rules,"
    " 'players', (SELECT json_group_array(player) FROM results WHERE match = id),"
    " 'winner', winner, 'winner_slot', (SELECT slot FROM results WHERE match = id AND won),"
    " 'ending', ending, 'verified', json(iif(verified, 'true', 'false')), 'length', ticks,"
    " 'ticks_per_second', ticks_per_second, 'playable', json(iif(playable, 'true', 'false')),"
    " 'bytes', (SELECT bytes FROM replays WHERE name = replay),"
    " 'results', (SELECT json_group_array(json_patch(json_object('slot', slot, 'side', side, 'men', men,"
    " 'survivors', survivors, 'rating', rating), iif(bot IS NULL, '{}', json_object("
    " 'account', (SELECT nullif(name, '') FROM accounts WHERE accounts.id = account),"
    " 'bot', bot, 'skill', skill, 'tier', tier, 'assist', json(iif(assist, 'true', 'false')),"
    " 'stood_in', json(iif(stood_in, 'true', 'false'))))))"
    " FROM results LEFT JOIN seats USING (match, slot) WHERE match = id)),"
    " coalesce((SELECT json_object('rated', json(iif(rated, 'true', 'false')), 'tournament', tournament,"
    " 'custom_armies', json(iif(custom_armies, 'true', 'false'))) FROM terms WHERE match = id), '{}')),"
    " iif(ending = 'unfinished', room, ''), replay";

static const char campaign_as_json[] =
    "SELECT json_object('id', id, 'started', id >> 20, 'changed', changed,"
    " 'over', json(iif(is_over, 'true', 'false')), 'room', room, 'loaded', json(iif(loaded, 'true', "
    "'false')),"
    " 'season', season, 'year', year, 'turns', turns, 'battles', battles, 'desyncs', desyncs,"
    " 'winner_slot', winner_slot, 'lords', (SELECT json_group_array(json_object('slot', slot,"
    " 'player', player, 'fate', fate)) FROM lords WHERE campaign = id)), '', ''";

static void add_text(proto_buffer *out, const char *text)
{
    proto_buffer_append(out, text, strlen(text));
}

static void add_condition(proto_buffer *sql, const char *condition)
{
    if (condition && *condition) {
        add_text(sql, " AND ");
        add_text(sql, condition);
    }
}

/* Every plan walks one index by falling id, and stops at a page: nothing is ever sorted. */
static void select_matches(const store_query *query, proto_buffer *sql)
{
    bool whole = !takes_parts(query);
    add_text(sql, match_as_json);
    if (whole && given(query, ACCOUNT))
        add_text(sql,
                 " FROM (SELECT match AS id FROM seats WHERE account = ?12) CROSS JOIN matches USING (id)");
    else if (whole && given(query, PLAYER))
        add_text(sql, " FROM (SELECT match AS id FROM results WHERE player_key = name_key(?1)) CROSS JOIN "
                      "matches USING (id)");
    else if (whole && given(query, WON_BY))
        add_text(sql, " FROM (SELECT match AS id FROM results WHERE player_key = name_key(?2) AND won) CROSS "
                      "JOIN matches "
                      "USING (id)");
    else
        add_text(sql, " FROM matches");
    add_text(sql, " WHERE NOT private AND id >= ?9 AND id < min(?10, ?11)");
    if (whole && given(query, ACCOUNT) && given(query, PLAYER))
        add_condition(sql, "EXISTS (SELECT 1 FROM results WHERE match = id AND +player_key = name_key(?1))");
    for (size_t i = 0; i < STORE_QUERY_PARAMETERS; i++)
        if (given(query, i))
            add_condition(sql, whole || !part_conditions[i] ? parameters[i].condition : part_conditions[i]);
    add_text(sql, " GROUP BY id"); /* Two players may share a name. */
}

static void select_campaigns(const store_query *query, proto_buffer *sql)
{
    add_text(sql, campaign_as_json);
    add_text(sql, " FROM campaigns WHERE NOT private AND id >= ?9 AND id < min(?10, ?11)");
    for (size_t i = 0; i < STORE_QUERY_PARAMETERS; i++)
        if (given(query, i))
            add_condition(sql, campaign_conditions[i][takes_parts(query)]);
}

static void write_sql(const store_query *query, proto_buffer *sql)
{
    (query->campaigns ? select_campaigns : select_matches)(query, sql);
    add_text(sql, " ORDER BY id DESC LIMIT ?16 OFFSET ?15");
    proto_buffer_append(sql, "", 1);
}

void store_query_run(store_db *db, const void *request, proto_buffer *out)
{
    const store_query *query = request;
    static const int64_t unless_given[STORE_QUERY_PARAMETERS] = {
        [UNTIL] = INT64_MAX, [BEFORE] = INT64_MAX, [LIMIT] = STORE_PAGE_USUAL};
    store_db_value values[STORE_QUERY_PARAMETERS + 1] = {0};
    for (size_t i = 0; i < STORE_QUERY_PARAMETERS; i++) {
        int64_t number = query->values[i].number * (parameters[i].type == TIME ? STORE_IDS_A_SECOND : 1);
        values[i] = parameters[i].type < TIME && (i != ACCOUNT || takes_parts(query))
                        ? (store_db_value)DB_TEXT(query->values[i].text)
                        : (store_db_value)DB_NUMBER(given(query, i) ? number : unless_given[i]);
    }
    proto_buffer sql = {0};
    write_sql(query, &sql);
    if (sql.failed)
        store_db_fail(db, STORE_DB_FAILING, "out of memory");
    sqlite3_stmt *rows = store_db_query(db, (const char *)sql.bytes, values);
    proto_buffer_free(&sql);
    while (store_db_next(db, rows)) {
        const unsigned char *json = sqlite3_column_text(rows, 0);
        found_row row = {.json_size = (size_t)sqlite3_column_bytes(rows, 0)};
        store_db_text(rows, 1, row.room, sizeof row.room);
        store_db_text(rows, 2, row.replay, sizeof row.replay);
        out->failed |= !json;
        proto_buffer_append(out, &row, sizeof row);
        proto_buffer_append(out, json, row.json_size);
    }
}

proto_buffer store_query_json(const proto_buffer *found, store_is_running *is_running, void *context)
{
    proto_buffer json = {0};
    found_row row;
    add_text(&json, "[");
    for (size_t at = 0; at < found->size; at += sizeof row + row.json_size) {
        memcpy(&row, found->bytes + at, sizeof row);
        bool running = *row.room && is_running && is_running(context, row.room, row.replay);
        add_text(&json, at ? "," : "");
        proto_buffer_append(&json, found->bytes + at + sizeof row, row.json_size - strlen("}"));
        add_text(&json, running ? ",\"running\":true}" : "}");
    }
    add_text(&json, "]");
    return json;
}

void store_list_replays(store_db *db, const void *request, proto_buffer *out)
{
    (void)request;
    sqlite3_stmt *rows = store_db_query(
        db,
        "SELECT replay, room, title, one.player, two.player, started, ticks, ticks_per_second, playable,"
        " recorded_winner = 'attacker', CASE recorded_winner WHEN one.side THEN 1 WHEN two.side THEN 2 END,"
        " recorded_winner IS NULL AND ending = 'stalemate'"
        " FROM (SELECT * FROM matches WHERE NOT private ORDER BY id DESC LIMIT ?)"
        " CROSS JOIN replays ON name = replay CROSS JOIN results one ON one.match = id AND one.slot = 1"
        " CROSS JOIN results two ON two.match = id AND two.slot = 2"
        " ORDER BY started DESC, modified DESC, replay DESC",
        DB_VALUES(DB_NUMBER(STORE_LISTED_MAX)));
    while (store_db_next(db, rows)) {
        proto_replay_summary summary = {.started = sqlite3_column_int64(rows, 5),
                                        .length = sqlite3_column_int64(rows, 6),
                                        .ticks_per_second = sqlite3_column_int64(rows, 7),
                                        .playable = sqlite3_column_int(rows, 8),
                                        .winner = sqlite3_column_int(rows, 9) ? SIM_ATTACKER : SIM_DEFENDER,
                                        .winner_slot = sqlite3_column_int(rows, 10),
                                        .drawn = sqlite3_column_int(rows, 11)};
        if (!summary.winner_slot)
            summary.winner = SIM_NO_SIDE;
        store_db_text(rows, 0, summary.replay, sizeof summary.replay);
        store_db_text(rows, 1, summary.room, sizeof summary.room);
        store_db_text(rows, 2, summary.title, sizeof summary.title);
        for (int seat = 0; seat < PROTO_SEATS; seat++)
            store_db_text(rows, 3 + seat, summary.players[seat], sizeof summary.players[seat]);
        proto_buffer_append(out, &summary, sizeof summary);
    }
}
