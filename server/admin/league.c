/* The ladder and tournaments, as the operator sees and runs them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json.h"
#include "server/admin/call.h"
#include "server/league/json.h"
#include "server/league/storage.h"
#include "server/league/tournaments.h"
#include "server/store/history_query.h"
#include "server/store/history_tournaments.h"
#include "server/store/ladder_query.h"
#include "sim/names.h"
#include "sim/utf8.h"

enum {
    USUAL_BEST_OF = 1,
    KNOCKOUT_WALKOVER_SECONDS = 15 * 60,
    WALKOVER_SECONDS_MAX = 365 * 24 * 60 * 60,
};

static void on_read(void *connection, proto_buffer *out, const proto_fault *failure)
{
    http_answer_deferred(connection, failure ? admin_error(HTTP_STATUS_SERVICE_UNAVAILABLE, failure->sentence)
                                             : http_bytes(HTTP_STATUS_OK, "application/json", out));
}

static bool ask_history(admin_call *call, store_read read)
{
    http_defer(call->connection);
    if (!store_history_read(call->host->history, &read))
        read.finish(read.context, &(proto_buffer){0},
                    &(proto_fault){PROTO_ERR_TOO_FAST, "The database is busy. Try again."});
    return true;
}

static bool read_page(admin_call *call, store_ladder_request *page)
{
    char space[ADMIN_QUERY_MAX];
    sim_utf8_copy(page->part, sizeof page->part, admin_query(call, "like", "", space));
    return (sim_text_integer(admin_query(call, "limit", "50", space), 1, STORE_PAGE_MAX, &page->limit) &&
            sim_text_integer(admin_query(call, "offset", "0", space), 0, INT32_MAX, &page->offset)) ||
           admin_refuse(call, HTTP_STATUS_BAD_REQUEST, "The limit is from 1 to %d, and the offset from 0.",
                        STORE_PAGE_MAX);
}

bool admin_get_ladder(admin_call *call)
{
    store_ladder_request page;
    return read_page(call, &page) &&
           ask_history(call, (store_read){store_read_ladder_json, &page, sizeof page, on_read,
                                          .context = call->connection});
}

bool admin_get_profile(admin_call *call)
{
    char space[ADMIN_QUERY_MAX];
    const char *name = admin_query(call, "name", "", space);
    const server_account *account = server_accounts_named(call->host->league->host->accounts, name);
    if (!account)
        return admin_refuse(call, HTTP_STATUS_NOT_FOUND, "There is no account called \"%s\".", name);
    return ask_history(call, (store_read){store_read_profile_json, account, sizeof *account, on_read,
                                          .context = call->connection});
}

bool admin_get_tournaments(admin_call *call)
{
    store_ladder_request page;
    if (!read_page(call, &page))
        return false;
    proto_buffer json = {0};
    league_write_tournaments(call->host->league, (size_t)page.offset, (size_t)page.limit, &json);
    return admin_reply(call, http_bytes(HTTP_STATUS_OK, "application/json", &json));
}

/* By its name, or else by its id. NULL if it has refused the call. */
static const proto_tournament *find_tournament(admin_call *call, const char *wanted)
{
    const proto_tournament *found = league_tournament_named(call->host->league, wanted);
    int64_t id;
    if (!found && sim_text_integer(wanted, 1, INT32_MAX, &id))
        found = league_find_tournament(call->host->league, id);
    if (!found)
        admin_refuse(call, HTTP_STATUS_NOT_FOUND, "No tournament has the name or the id \"%s\".", wanted);
    return found;
}

bool admin_get_bracket(admin_call *call)
{
    char space[ADMIN_QUERY_MAX];
    const proto_tournament *found = find_tournament(call, admin_query(call, "name", "", space));
    return found && admin_reply_json(call, proto_record_json(&proto_tournament_record, found));
}

/* Actions. Each is answered once the history has tried to store it, so that a crash then undoes nothing. */

typedef struct {
    http_connection *connection;
    json_t *tournament;
} pending_reply;

static void on_stored(void *context, proto_buffer *out, const proto_fault *failure)
{
    (void)failure;
    pending_reply *pending = context;
    json_object_set_new(pending->tournament, "stored", json_boolean(out->size));
    http_answer_deferred(pending->connection, http_json(pending->tournament));
    free(pending);
}

static bool reply_once_stored(admin_call *call, const char *action, const proto_tournament *tournament)
{
    pending_reply *pending = malloc(sizeof *pending);
    snprintf(call->target, sizeof call->target, "%s", tournament->name);
    if (!pending)
        return admin_reply(call, http_out_of_memory());
    *pending = (pending_reply){call->connection, proto_record_json(&proto_tournament_record, tournament)};
    admin_record(call->admin, call->address, action, call->target, call->detail, true);
    store_tournament mark = {tournament->id, league_steps_of(tournament)};
    return ask_history(
        call, (store_read){store_read_has_tournament, &mark, sizeof mark, on_stored, .context = pending});
}

static bool refuse_for(admin_call *call, const proto_fault *fault)
{
    proto_code code = fault->code;
    bool absent = code == PROTO_ERR_NO_SUCH_PLAYER || code == PROTO_ERR_NO_SUCH_BATTLE ||
                  code == PROTO_ERR_NO_SUCH_ROOM;
    return admin_refuse(call,
                        absent                          ? HTTP_STATUS_NOT_FOUND
                        : code == PROTO_ERR_BAD_FIELD   ? HTTP_STATUS_BAD_REQUEST
                        : code == PROTO_ERR_UNAVAILABLE ? HTTP_STATUS_SERVICE_UNAVAILABLE
                                                        : HTTP_STATUS_CONFLICT,
                        "%s", fault->sentence);
}

/* `list` may be NULL, for an empty one. */
static bool read_names(admin_call *call, const char *field, const json_t *list, const char **names,
                       size_t most)
{
    bool ok = !list || (json_is_array(list) && json_array_size(list) <= most);
    for (size_t i = 0; ok && i < json_array_size(list); i++)
        ok = (names[i] = json_string_value(json_array_get(list, i))) && *names[i];
    return ok || admin_refuse(call, HTTP_STATUS_BAD_REQUEST, "\"%s\" must be a list of at most %zu names.",
                              field, most);
}

static bool take_maps(admin_call *call, const json_t *list, proto_tournament *terms)
{
    const char *maps[PROTO_BEST_OF_MAX] = {0};
    if (!read_names(call, "maps", list, maps, PROTO_BEST_OF_MAX))
        return false;
    for (size_t i = 0; i < PROTO_BEST_OF_MAX && maps[i]; i++)
        sim_utf8_copy(terms->maps[i], sizeof terms->maps[i], maps[i]);
    return true;
}

/* `terms` holds the defaults. */
static bool read_terms(admin_call *call, proto_tournament *terms, json_t **players)
{
    const char *name = "";
    const char *rules = sim_rule_set_names[call->host->config->match.rules];
    json_t *maps = NULL;
    json_int_t best_of = USUAL_BEST_OF;
    json_int_t walkover = terms->walkover_seconds;
    int custom_armies = false;
    char choices[PROTO_SENTENCE_MAX];
    if (!admin_unpack(call, "{so s?s s?o s?s s?I s?I s?b}", "players", players, "name", &name, "maps", &maps,
                      "rules", &rules, "best_of", &best_of, "walkover_seconds", &walkover, "custom_armies",
                      &custom_armies))
        return false;
    *terms = (proto_tournament){.best_of = best_of,
                                .rules = sim_name_index(sim_rule_set_names, rules),
                                .walkover_seconds = walkover,
                                .custom_armies = custom_armies};
    if (strlen(name) >= sizeof terms->name || !sim_utf8_printable(name, strlen(name)))
        return admin_refuse(call, HTTP_STATUS_BAD_REQUEST,
                            "The name must be one printable line of at most %d bytes.",
                            PROTO_TOURNAMENT_NAME_MAX);
    if (terms->rules < 0)
        return admin_refuse(call, HTTP_STATUS_BAD_REQUEST, "The rules must be %s.",
                            sim_name_choices(sim_rule_set_names, choices, sizeof choices));
    if (walkover < 0 || walkover > WALKOVER_SECONDS_MAX)
        return admin_refuse(call, HTTP_STATUS_BAD_REQUEST,
                            "The wait for a walkover is at most a year, or 0 for none.");
    snprintf(terms->name, sizeof terms->name, "%s", name);
    return take_maps(call, maps, terms);
}

static bool begin(admin_call *call, const char *action, proto_tournament terms, size_t most_players)
{
    json_t *players = NULL;
    const char *names[PROTO_ENTRANTS_MAX];
    proto_fault fault;
    if (!read_terms(call, &terms, &players) || !read_names(call, "players", players, names, most_players))
        return false;
    size_t count = json_array_size(players);
    const proto_tournament *tournament =
        league_begin_tournament(call->host->league, &terms, names, count, &fault);
    if (!tournament)
        return refuse_for(call, &fault);
    snprintf(call->detail, sizeof call->detail, "%zu players, best of %d", count, (int)terms.best_of);
    return reply_once_stored(call, action, tournament);
}

bool admin_fixture(admin_call *call)
{
    return begin(call, "fixture", (proto_tournament){0}, PROTO_SEATS);
}

bool admin_knockout(admin_call *call)
{
    return begin(call, "knockout", (proto_tournament){.walkover_seconds = KNOCKOUT_WALKOVER_SECONDS},
                 PROTO_ENTRANTS_MAX);
}

bool admin_walkover(admin_call *call)
{
    const char *room = "";
    const char *winner = "";
    proto_fault fault;
    if (!admin_unpack(call, "{ss ss}", "room", &room, "winner", &winner))
        return false;
    const proto_tournament *tournament = league_award_walkover(call->host->league, room, winner, &fault);
    if (!tournament)
        return refuse_for(call, &fault);
    char detail[2 * sizeof call->detail];
    snprintf(detail, sizeof detail, "%s, in %s", winner, room);
    sim_utf8_copy(call->detail, sizeof call->detail, detail);
    return reply_once_stored(call, "walkover", tournament);
}

bool admin_cancel(admin_call *call)
{
    const char *name = "";
    proto_fault fault;
    const proto_tournament *found =
        admin_unpack(call, "{ss}", "name", &name) ? find_tournament(call, name) : NULL;
    if (!found)
        return false;
    return league_cancel_tournament(call->host->league, found->id, &fault)
               ? reply_once_stored(call, "cancel", found)
               : refuse_for(call, &fault);
}
