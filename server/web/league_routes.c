/* The routes of the ladder, profiles and tournaments. docs/ladder.md describes them. */
#include <string.h>

#include "protocol/json.h"
#include "server/league/json.h"
#include "server/league/tournaments.h"
#include "server/store/history_query.h"
#include "server/store/ladder_query.h"
#include "server/web/web.h"
#include "sim/utf8.h"

enum { USUAL_LIMIT = 100, PRICE_OF_ENTRY = 2 }; /* The price is in microseconds. */

static bool read_number(const char *name, const char *value, long long least, long long most, int64_t *out,
                        proto_fault *fault)
{
    return sim_text_integer(value, least, most, out) ||
           proto_fail(fault, PROTO_ERR_BAD_FIELD, "\"%s\" must be a whole number from %lld to %lld.", name,
                      least, most);
}

/* The value, if the parameter has that name; or NULL. */
static const char *value_of(const char *parameter, const char *name)
{
    size_t length = strlen(name);
    return strncmp(parameter, name, length) == 0 && parameter[length] == '=' ? parameter + length + 1 : NULL;
}

static bool add_to_page(void *target, const char *parameter, proto_fault *fault)
{
    store_ladder_request *page = target;
    const char *offset = value_of(parameter, "offset");
    const char *limit = value_of(parameter, "limit");
    return offset ? read_number("offset", offset, 0, INT32_MAX, &page->offset, fault)
           : limit
               ? read_number("limit", limit, 1, STORE_PAGE_MAX, &page->limit, fault)
               : proto_fail(fault, PROTO_ERR_BAD_FIELD, "The only parameters are \"offset\" and \"limit\".");
}

static bool add_to_ladder_page(void *target, const char *parameter, proto_fault *fault)
{
    store_ladder_request *page = target;
    const char *part = value_of(parameter, "like");
    if (part)
        sim_utf8_copy(page->part, sizeof page->part, part);
    else if (value_of(parameter, "offset") || value_of(parameter, "limit"))
        return add_to_page(page, parameter, fault);
    return part || proto_fail(fault, PROTO_ERR_BAD_FIELD,
                              "The only parameters are \"offset\", \"limit\" and \"like\".");
}

static bool add_name(void *name, const char *parameter, proto_fault *fault)
{
    const char *value = value_of(parameter, "name");
    if (value)
        sim_utf8_copy(name, sizeof(proto_room_name), value);
    return value || proto_fail(fault, PROTO_ERR_BAD_FIELD, "The only parameter is \"name\".");
}

static bool add_id(void *id, const char *parameter, proto_fault *fault)
{
    const char *value = value_of(parameter, "id");
    return value ? read_number("id", value, 1, INT32_MAX, id, fault)
                 : proto_fail(fault, PROTO_ERR_BAD_FIELD, "The only parameter is \"id\".");
}

http_answer web_get_ladder(http_connection *connection)
{
    store_ladder_request page = {.limit = USUAL_LIMIT};
    proto_fault fault;
    if (!web_read_query(connection->wsi, add_to_ladder_page, &page, &fault))
        return http_explain(HTTP_STATUS_BAD_REQUEST, &fault);
    return web_ask_history(connection, store_read_ladder_json, &page, sizeof page);
}

http_answer web_get_profile(http_connection *connection)
{
    proto_room_name name = "";
    proto_fault fault;
    if (!web_read_query(connection->wsi, add_name, name, &fault))
        return http_explain(HTTP_STATUS_BAD_REQUEST, &fault);
    const server_account *account =
        server_accounts_named(web_of(connection)->host.league->host->accounts, name);
    if (!account)
        return http_sentence(HTTP_STATUS_NOT_FOUND, "No account has that name.\n");
    return web_ask_history(connection, store_read_profile_json, account, sizeof *account);
}

http_answer web_get_tournaments(http_connection *connection)
{
    store_ladder_request page = {.limit = USUAL_LIMIT};
    proto_fault fault;
    if (!web_read_query(connection->wsi, add_to_page, &page, &fault))
        return http_explain(HTTP_STATUS_BAD_REQUEST, &fault);
    if (!web_pay(connection, PRICE_OF_ENTRY * (server_time)page.limit))
        return web_over_share();
    proto_buffer json = {0};
    league_write_tournaments(web_of(connection)->host.league, (size_t)page.offset, (size_t)page.limit, &json);
    return http_bytes(HTTP_STATUS_OK, "application/json", &json);
}

http_answer web_get_tournament(http_connection *connection)
{
    int64_t id = 0;
    proto_fault fault;
    if (!web_read_query(connection->wsi, add_id, &id, &fault))
        return http_explain(HTTP_STATUS_BAD_REQUEST, &fault);
    const proto_tournament *tournament = league_find_tournament(web_of(connection)->host.league, id);
    if (!tournament)
        return http_sentence(HTTP_STATUS_NOT_FOUND, "No tournament has that id.\n");
    if (!web_pay(connection, PRICE_OF_ENTRY * tournament->fixtures.count))
        return web_over_share();
    proto_buffer json = {0};
    proto_record_json_text(&json, &proto_tournament_record, tournament);
    return http_bytes(HTTP_STATUS_OK, "application/json", &json);
}
