/* What an operator can do. Each action checks first, so a refusal changes nothing. */
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/admin/call.h"
#include "server/room/directory.h"
#include "server/room/rooms.h"
#include "sim/utf8.h"

#define BAN_SECONDS_MAX ((json_int_t)100 * 365 * 24 * 60 * 60)

bool admin_unpack(admin_call *call, const char *format, ...)
{
    json_error_t error;
    va_list arguments;
    va_start(arguments, format);
    int failed = json_vunpack_ex(call->fields, &error, JSON_STRICT, format, arguments);
    va_end(arguments);
    return !failed ||
           admin_refuse(call, HTTP_STATUS_BAD_REQUEST, "The body does not fit this route: %s.", error.text);
}

/* Checks a reason or an announcement, which becomes the call's detail. */
static bool take_text(admin_call *call, const char *what, const char *text, size_t most)
{
    if (strlen(text) > most || !sim_utf8_printable(text, strlen(text)))
        return admin_refuse(call, HTTP_STATUS_BAD_REQUEST,
                            "The %s must be one printable line of at most %zu bytes.", what, most);
    snprintf(call->detail, sizeof call->detail, "%s", text);
    return true;
}

/* A copy, since the session may end. */
typedef struct {
    uint64_t id;
    char name[ADMIN_TARGET_MAX / 2], address[SERVER_ADDRESS_MAX];
} found_player;

/* `wanted` is an id or a name. */
static bool find_player(admin_call *call, const json_t *wanted, found_player *found)
{
    const char *name = json_string_value(wanted);
    if (!name && !json_is_integer(wanted))
        return admin_refuse(call, HTTP_STATUS_BAD_REQUEST, "A player is given by id or by name.");
    const server_session *session =
        name ? NULL : server_sessions_find(call->host->sessions, (uint64_t)json_integer_value(wanted));
    size_t matches = 0;
    for (const server_session *each = NULL;
         name && (each = server_sessions_next(call->host->sessions, each));) {
        if (server_names_equal(each->ops->activity(each).name, name)) {
            session = each;
            matches++;
        }
    }
    if (matches > 1)
        return admin_refuse(call, HTTP_STATUS_CONFLICT, "%zu players have that name. Give an id.", matches);
    if (!session)
        return name ? admin_refuse(call, HTTP_STATUS_NOT_FOUND, "No player is named \"%s\".", name)
                    : admin_refuse(call, HTTP_STATUS_NOT_FOUND, "No player has the id %lld.",
                                   json_integer_value(wanted));
    found->id = session->id;
    sim_utf8_copy(found->name, sizeof found->name, session->ops->activity(session).name);
    memcpy(found->address, session->address, sizeof found->address);
    return true;
}

static proto_fault dismissal(const char *sentence, const char *reason)
{
    proto_fault why;
    proto_fail(&why, PROTO_ERR_KICKED, "%s%s%s", sentence, *reason ? " Reason: " : "", reason);
    return why;
}

bool admin_kick(admin_call *call)
{
    json_t *wanted = NULL;
    const char *reason = "";
    found_player player;
    if (!admin_unpack(call, "{so s?s}", "player", &wanted, "reason", &reason) ||
        !take_text(call, "reason", reason, SERVER_BAN_REASON_MAX) || !find_player(call, wanted, &player))
        return false;
    snprintf(call->target, sizeof call->target, "%s (%s)", player.name, player.address);
    proto_fault why = dismissal("The operator has removed you from the server.", reason);
    server_session *session = server_sessions_find(call->host->sessions, player.id);
    server_session_kick(session, &why);
    return admin_reply_json(call, json_pack("{sI ss ss}", "id", (json_int_t)player.id, "name", player.name,
                                            "address", player.address));
}

static bool read_range(admin_call *call, const char *text, server_range *range)
{
    if (!server_parse_range(text, range))
        return admin_refuse(call, HTTP_STATUS_BAD_REQUEST,
                            "\"%.60s\" is not an address, or a range such as 192.0.2.0/24.", text);
    server_range_text(range, call->target);
    return true;
}

/* Over IPv6 that is a whole /64, since a subscriber can take any address in it. */
static bool find_range_of(admin_call *call, const json_t *wanted, server_range *range)
{
    found_player player;
    if (!find_player(call, wanted, &player) || !read_range(call, player.address, range))
        return false;
    *range = server_ip_owner(&range->ip);
    char text[SERVER_RANGE_TEXT_MAX];
    server_range_text(range, text);
    snprintf(call->target, sizeof call->target, "%s (%s)", player.name, text);
    return true;
}

/* The operator's latest word stands, even within one millisecond or against a node whose clock is ahead. */
static bool put_ban(admin_call *call, server_ban *ban)
{
    const server_ban *held = server_door_find_ban(call->host->door, &ban->range);
    int64_t now = server_unix_ms();
    ban->changed = held && held->changed >= now && held->changed < INT64_MAX ? held->changed + 1 : now;
    return server_door_put_ban(call->host->door, ban) == SERVER_BAN_TAKEN ||
           admin_refuse(call, HTTP_STATUS_CONFLICT,
                        "The server holds at most %d bans. Lift some, or ban a range.", SERVER_BANS_MAX);
}

bool admin_take_term(admin_call *call, const json_t *duration, const char *reason, json_int_t *seconds)
{
    *seconds = json_integer_value(duration);
    if (!take_text(call, "reason", reason, SERVER_BAN_REASON_MAX))
        return false;
    if (!json_is_null(duration) && (*seconds < 1 || *seconds > BAN_SECONDS_MAX))
        return admin_refuse(call, HTTP_STATUS_BAD_REQUEST,
                            "A term is in whole seconds: at least one, and at most 100 years.");
    char term[32] = "for ever";
    if (*seconds)
        snprintf(term, sizeof term, "for %lld s", *seconds);
    snprintf(call->detail, sizeof call->detail, "%s%s%s", term, *reason ? ": " : "", reason);
    return true;
}

static bool read_ban(admin_call *call, server_ban *ban)
{
    const char *address = NULL;
    const char *reason = "";
    json_t *player = NULL;
    json_t *duration = json_null();
    json_int_t seconds = 0;
    if (!admin_unpack(call, "{s?s s?o s?o s?s}", "address", &address, "player", &player, "seconds", &duration,
                      "reason", &reason) ||
        !admin_take_term(call, duration, reason, &seconds))
        return false;
    if (!address == !player)
        return admin_refuse(call, HTTP_STATUS_BAD_REQUEST, "Give either an address or a player.");
    *ban = (server_ban){.until = seconds ? server_unix_ms() + seconds * 1000 : SERVER_BAN_FOR_EVER};
    snprintf(ban->reason, sizeof ban->reason, "%s", reason);
    return address ? read_range(call, address, &ban->range) : find_range_of(call, player, &ban->range);
}

bool admin_ban(admin_call *call)
{
    if (json_object_get(call->fields, "account"))
        return admin_ban_account(call);
    server_ban ban;
    if (!read_ban(call, &ban))
        return false;
    json_int_t covered = 0;
    for (const server_session *each = NULL; (each = server_sessions_next(call->host->sessions, each));)
        covered += server_session_in_range(each, &ban.range);
    if (!put_ban(call, &ban))
        return false;
    json_t *result = admin_ban_json(&ban);
    json_object_set_new(result, "kicked", json_integer(covered));
    return admin_reply_json(call, result);
}

bool admin_unban(admin_call *call)
{
    if (json_object_get(call->fields, "account"))
        return admin_unban_account(call);
    const char *address = "";
    server_ban lifted = {0};
    if (!admin_unpack(call, "{ss}", "address", &address) || !read_range(call, address, &lifted.range))
        return false;
    const server_ban *held = server_door_find_ban(call->host->door, &lifted.range);
    if (!held || held->until <= server_unix_ms())
        return admin_refuse(call, HTTP_STATUS_NOT_FOUND, "There is no ban of exactly %s.", call->target);
    if (!put_ban(call, &lifted))
        return false;
    bool admitted = server_door_admits_ip(call->host->door, &lifted.range.ip, &(proto_fault){0});
    return admin_reply_json(call, json_pack("{ss sb}", "address", call->target, "still_banned", !admitted));
}

bool admin_close_room(admin_call *call)
{
    const char *name = "";
    const char *reason = "";
    if (!admin_unpack(call, "{ss s?s}", "room", &name, "reason", &reason) ||
        !take_text(call, "reason", reason, SERVER_BAN_REASON_MAX))
        return false;
    sim_utf8_copy(call->target, sizeof call->target, name);
    proto_fault why = dismissal("The operator has closed the room.", reason);
    server_room *room = rooms_find(call->host->lobby->rooms, name);
    if (!room)
        return admin_refuse(call, HTTP_STATUS_NOT_FOUND, "This server has no room named \"%s\".",
                            call->target);
    room_close(room, &why);
    return admin_reply_json(call, json_pack("{ss}", "room", name));
}

bool admin_pair(admin_call *call)
{
    json_t *wanted[PROTO_SEATS] = {0};
    found_player first;
    found_player second;
    if (!admin_unpack(call, "{so so}", "first", &wanted[0], "second", &wanted[1]) ||
        !find_player(call, wanted[0], &first) || !find_player(call, wanted[1], &second))
        return false;
    snprintf(call->target, sizeof call->target, "%s, %s", first.name, second.name);
    proto_fault fault;
    if (!stock_service_pair(call->host->stock, first.id, second.id, &fault))
        return admin_refuse(call, HTTP_STATUS_CONFLICT, "%s", fault.sentence);
    return admin_reply_json(
        call, json_pack("{sI sI}", "first", (json_int_t)first.id, "second", (json_int_t)second.id));
}

bool admin_announce(admin_call *call)
{
    const char *text = "";
    if (!admin_unpack(call, "{ss}", "text", &text) || !take_text(call, "text", text, PROTO_CHAT_MAX))
        return false;
    if (!*text)
        return admin_refuse(call, HTTP_STATUS_BAD_REQUEST, "The text is empty.");
    lobby_announce(call->host->lobby, text);
    stock_service_announce(call->host->stock, text);
    return admin_reply_json(call, json_pack("{ss}", "text", text));
}

bool admin_drain(admin_call *call)
{
    if (!admin_unpack(call, "{}"))
        return false;
    server_door_drain(call->host->door);
    return admin_reply_json(
        call, json_pack("{sb sI}", "draining", true, "running_matches",
                        (json_int_t)call->host->controls.running_matches(call->host->controls.context)));
}

void admin_drain_by_signal(admin_server *admin, const char *signal)
{
    server_door_drain(admin->host.door);
    admin_record(admin, signal, "drain", "", "", true);
}

typedef struct {
    admin_server *admin;
    http_connection *connection; /* NULL for a signal. */
    char actor[SERVER_ADDRESS_MAX];
} reload_request;

static json_t *names_json(const char *const *names)
{
    json_t *list = json_array();
    for (; *names; names++)
        json_array_append_new(list, json_string(*names));
    return list;
}

static void on_reloaded(void *context, const proto_fault *failure, const server_config_changes *changes)
{
    reload_request *request = context;
    char changed[PROTO_SENTENCE_MAX + 1] = "";
    for (size_t i = 0, length = 0; changes->applied[i] && length < sizeof changed; i++)
        length += (size_t)snprintf(changed + length, sizeof changed - length, "%s%s", i ? ", " : "",
                                   changes->applied[i]);
    admin_record(request->admin, request->actor, "reload", "", failure ? failure->sentence : changed,
                 !failure);
    if (request->connection && failure)
        http_answer_deferred(request->connection, admin_error(HTTP_STATUS_CONFLICT, failure->sentence));
    else if (request->connection)
        http_answer_deferred(request->connection,
                             http_json(json_pack("{so so}", "applied", names_json(changes->applied),
                                                 "need_restart", names_json(changes->ignored))));
    free(request);
}

/* `connection` may be NULL. False if out of memory. */
static bool request_reload(admin_server *admin, const char *actor, http_connection *connection)
{
    reload_request *request = malloc(sizeof *request);
    if (!request)
        return false;
    *request = (reload_request){.admin = admin, .connection = connection};
    snprintf(request->actor, sizeof request->actor, "%s", actor);
    if (!admin->host.controls.reload(admin->host.controls.context, on_reloaded, request))
        on_reloaded(request, &(proto_fault){PROTO_ERR_TOO_FAST, "Too many reloads are waiting."},
                    &(server_config_changes){0});
    return true;
}

bool admin_reload(admin_call *call)
{
    if (json_object_size(call->fields))
        return admin_refuse(call, HTTP_STATUS_BAD_REQUEST, "A reload takes no fields.");
    http_defer(call->connection);
    if (!request_reload(call->admin, call->address, call->connection))
        http_answer_deferred(call->connection, http_out_of_memory());
    return true;
}

void admin_reload_by_signal(admin_server *admin, const char *signal)
{
    request_reload(admin, signal, NULL);
}
