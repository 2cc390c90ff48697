/* The routes of the web port. docs/web.md describes them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json.h"
#include "server/base/own_address.h"
#include "server/os/socket.h"
#include "server/room/battle.h"
#include "server/room/directory.h"
#include "server/store/history_query.h"
#include "server/web/web.h"
#include "sim/content/game_files.h"

enum {
    QUERY_BYTES_MAX = 1023,
    /* A download holds its whole file in memory until its connection ends. */
    DOWNLOADS_MAX = 32,
    DOWNLOADS_PER_ADDRESS = 8,
};

/* Microseconds to make an answer. */
enum { PRICE_OF_ROOM = 2, PRICE_OF_KIT = 500, PRICE_OF_SELF_CHECK = 100 };

bool web_pay(const http_connection *connection, server_time price)
{
    server_share *share = web_of(connection)->host.net.lobby->host->share;
    if (server_share_turn_for_work(share, &connection->client) > server_clock_now(share->clock))
        return false;
    server_share_charge_work(share, &connection->client, price);
    return true;
}

http_answer web_over_share(void)
{
    return http_sentence(HTTP_TOO_MANY_REQUESTS,
                         "Your address asks for more than its share. Wait a moment.\n");
}

static http_answer get_rooms(const server_rooms *rooms)
{
    proto_buffer list = {0};
    proto_buffer_append(&list, "[", 1);
    proto_room_info page[PROTO_PAGE_MAX];
    for (size_t offset = 0, count; (count = rooms_describe_listed(rooms, offset, page, PROTO_PAGE_MAX));
         offset += count)
        for (size_t i = 0; i < count; i++) {
            proto_buffer_append(&list, ",", offset + i > 0);
            proto_record_json_text(&list, &proto_room_info_record, &page[i]);
        }
    proto_buffer_append(&list, "]", 1);
    return http_bytes(HTTP_STATUS_OK, "application/json", &list);
}

static bool names_loopback(const char *host)
{
    char name[HTTP_HOST_MAX];
    struct in6_addr ip;
    http_host_name(host, name);
    return server_parse_ip(name, &ip) ? server_ip_is_loopback(&ip) : strcasecmp(name, "localhost") == 0;
}

/* The address of ours that the client reached. */
static bool find_own_ip(const http_connection *connection, struct in6_addr *ip)
{
    struct sockaddr_storage own;
    if (!os_socket_own_address(connection->descriptor, &own))
        return false;
    *ip = server_ip_of(&own);
    return true;
}

/* A request through a proxy on this machine also arrives over loopback, but it names another host. */
static bool came_to_loopback(const http_connection *connection, const http_request *request)
{
    struct in6_addr ip;
    return find_own_ip(connection, &ip) && server_ip_is_loopback(&ip) &&
           server_ip_is_loopback(&connection->client) && names_loopback(request->host);
}

static http_answer get_info(const http_connection *connection, const http_request *request)
{
    const http_server *http = connection->http;
    char url[SERVER_URL_MAX];
    char lan_url[SERVER_URL_MAX];
    bool configured = web_configured_url(http, url);
    if (!configured && *request->host)
        snprintf(url, sizeof url, "%s://%s%s/", request->secure ? "https" : "http", request->host,
                 request->prefix);
    else if (!configured)
        web_local_url(http, url);
    bool has_lan = !configured && came_to_loopback(connection, request) && web_lan_url(http, lan_url);
    return http_json(json_pack("{ss ss ss ss* so*}", "name", http->host.config->server.name, "version",
                               TILTYARD_VERSION, "public_url", url, "lan_url", has_lan ? lan_url : NULL,
                               "kit", web_of(connection)->kit.bytes ? json_true() : NULL));
}

/* The public host, or else that of the request, with the SIGS port. */
static bool find_sigs_address(const http_connection *connection, const http_request *request,
                              sigs_endpoint *address)
{
    char host[SERVER_URL_MAX];
    struct in6_addr ip;
    server_public_host(connection->http->host.config, request->host, host);
    if (!*host && find_own_ip(connection, &ip))
        server_ip_text(&ip, host);
    if (!sigs_parse_endpoint(host, address))
        return false;
    address->port = (uint16_t)web_of(connection)->host.sigs_port;
    return true;
}

bool web_read_query(struct lws *wsi, bool (*add)(void *target, const char *parameter, proto_fault *fault),
                    void *target, proto_fault *fault)
{
    if (lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_URI_ARGS) > QUERY_BYTES_MAX)
        return proto_fail(fault, PROTO_ERR_TOO_LARGE, "The query is longer than %d bytes.", QUERY_BYTES_MAX);
    char parameter[QUERY_BYTES_MAX + 2];
    for (int i = 0; lws_hdr_copy_fragment(wsi, parameter, sizeof parameter, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0;
         i++)
        /* libwebsockets makes a slash of an empty last parameter. */
        if (*parameter && strcmp(parameter, "/") != 0 && !add(target, parameter, fault))
            return false;
    return true;
}

/* Other parameters are passed over: chat programs add their own to a link, and none may name another server.
 */
static bool add_to_wish(void *settings, const char *parameter, proto_fault *fault)
{
    static const char *const names[] = {"room", "code", "game"};
    sigs_complaint complaint;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        size_t length = strlen(names[i]);
        if (strncmp(parameter, names[i], length) == 0 && parameter[length] == '=' &&
            !sigs_settings_set(settings, names[i], parameter + length + 1, &complaint))
            return proto_fail(fault, PROTO_ERR_BAD_FIELD, "The link is wrong: %s", complaint.text);
    }
    return true;
}

static bool read_wish(struct lws *wsi, sigs_settings *settings, proto_fault *fault)
{
    sigs_complaint complaint;
    if (!web_read_query(wsi, add_to_wish, settings, fault))
        return false;
    if (!sigs_settings_finish(settings, &complaint))
        return proto_fail(fault, PROTO_ERR_BAD_FIELD, "The link is wrong: %s", complaint.text);
    return store_kit_can_hold(&settings->wish) ||
           proto_fail(fault, PROTO_ERR_BAD_FIELD, "Leave the quotation marks out of the room and the code.");
}

static http_answer get_kit(const http_connection *connection, const http_request *request)
{
    sigs_settings settings = {0};
    proto_fault fault;
    if (!web_of(connection)->kit.bytes)
        return http_sentence(HTTP_STATUS_NOT_FOUND,
                             "This server was built without the player kit. Its operator can add "
                             "the kit by starting it with deploy/run.sh --kit.\n");
    if (!find_sigs_address(connection, request, &settings.server))
        return http_sentence(HTTP_STATUS_BAD_REQUEST,
                             "The server cannot tell its own address. Its operator can give it "
                             "as server.public_address.\n");
    if (!read_wish(connection->wsi, &settings, &fault))
        return http_explain(HTTP_STATUS_BAD_REQUEST, &fault);
    store_zip zip = store_kit_for(&web_of(connection)->kit, &settings);
    if (!zip.bytes)
        return http_out_of_memory();
    proto_buffer file = {.bytes = (uint8_t *)zip.bytes, .size = zip.size};
    return http_with_header(http_bytes(HTTP_STATUS_OK, "application/zip", &file),
                            "content-disposition:", "attachment; filename=\"tiltyard-kit.zip\"");
}

static http_answer get_self_check(void)
{
    proto_buffer file = {.bytes = malloc(SIM_GAME_USER_FILE_SIZE), .size = SIM_GAME_USER_FILE_SIZE};
    if (!file.bytes)
        return http_out_of_memory();
    sim_game_write_self_check(file.bytes);
    return http_with_header(http_bytes(HTTP_STATUS_OK, "application/octet-stream", &file),
                            "content-disposition:", "attachment; filename=\"user.skr\"");
}

static http_answer try_later(const char *sentence)
{
    return http_with_header(http_sentence(HTTP_STATUS_SERVICE_UNAVAILABLE, sentence), "retry-after:", "5");
}

static void answer_with_json(void *connection, proto_buffer *out, const proto_fault *failure)
{
    http_answer_deferred(connection,
                         failure ? try_later("The history cannot be read just now. Try again later.\n")
                                 : http_bytes(HTTP_STATUS_OK, "application/json", out));
}

static bool is_running(void *rooms, const char *name, const char *replay)
{
    const server_room *room = rooms_find(rooms, name);
    return room && room->phase == PROTO_PHASE_BATTLE && room->battle &&
           strcmp(room->battle->replay_name, replay) == 0;
}

static void finish_search(void *connection, proto_buffer *found, const proto_fault *failure)
{
    proto_buffer json = {0};
    if (!failure)
        json = store_query_json(found, is_running, web_of(connection)->host.net.lobby->rooms);
    answer_with_json(connection, &json, failure);
}

static bool add_to_search(void *query, const char *parameter, proto_fault *fault)
{
    return store_query_add(query, parameter, fault);
}

static http_answer defer_to_history(http_connection *connection, store_read read)
{
    read.context = connection;
    read.asker = &connection->client;
    http_defer(connection);
    if (!store_history_read(web_of(connection)->host.history, &read))
        http_answer_deferred(connection,
                             try_later("Too many searches are waiting. Try again in a moment.\n"));
    return (http_answer){0};
}

http_answer web_ask_history(http_connection *connection, store_read_run *run, const void *request,
                            size_t size)
{
    return defer_to_history(connection, (store_read){run, request, size, .finish = answer_with_json});
}

static http_answer search_history(http_connection *connection, bool campaigns)
{
    store_query query = {.campaigns = campaigns};
    proto_fault fault;
    if (!web_read_query(connection->wsi, add_to_search, &query, &fault))
        return http_explain(HTTP_STATUS_BAD_REQUEST, &fault);
    store_query_find_account(&query, web_of(connection)->host.net.lobby->host->accounts);
    return defer_to_history(connection,
                            (store_read){store_query_run, &query, sizeof query, .finish = finish_search});
}

static void on_fetched(void *connection, proto_buffer *file, const proto_fault *fault)
{
    if (!file) {
        bool absent = fault->code == PROTO_ERR_NO_SUCH_REPLAY;
        http_answer_deferred(
            connection,
            http_explain(absent ? HTTP_STATUS_NOT_FOUND : HTTP_STATUS_INTERNAL_SERVER_ERROR, fault));
        return;
    }
    http_answer reply = http_bytes(HTTP_STATUS_OK, "application/octet-stream", file);
    http_answer_deferred(connection, http_with_header(reply, "content-disposition:", "attachment"));
}

/* A download marks its connection by setting `user`, as otherwise only a WebSocket does. */
static bool may_download(const http_connection *connection)
{
    size_t all = 0;
    size_t own = 0;
    for (const http_connection *c = LIST_FIRST(&connection->http->connections); c; c = LIST_NEXT(c, link)) {
        bool downloads = c->user && !c->upgraded;
        all += downloads;
        own += downloads && server_ip_same_owner(&connection->client, &c->client);
    }
    return all < DOWNLOADS_MAX && own < DOWNLOADS_PER_ADDRESS;
}

static http_answer get_replay(http_connection *connection, const char *file)
{
    store_name name;
    if (!store_name_of_file(file, &name))
        return http_not_found();
    if (!may_download(connection))
        return try_later("Too many downloads are under way. Try again in a moment.\n");
    http_defer(connection);
    connection->user = connection;
    if (!store_replays_load(web_of(connection)->host.replays, name.text,
                            &(store_replay_reader){.fetched = on_fetched, .context = connection}))
        http_answer_deferred(connection, http_out_of_memory());
    return (http_answer){0};
}

http_answer web_get(http_connection *connection, const char *path, const http_request *request)
{
    static const char replays[] = "/api/replays/";
    const net_host *host = &web_of(connection)->host.net;
    /* These come first: a ban that covers a load balancer's address must not make the server look dead. */
    if (strcmp(path, "/readyz") == 0 && host->door->draining)
        return http_sentence(HTTP_STATUS_SERVICE_UNAVAILABLE, "draining\n");
    if (strcmp(path, "/readyz") == 0 || strcmp(path, "/healthz") == 0)
        return http_sentence(HTTP_STATUS_OK, "ok\n");
    proto_fault ban;
    if (!server_door_admits_ip(host->door, &connection->client, &ban)) {
        http_report_refusal(connection->http, ban.code);
        return http_explain(HTTP_STATUS_FORBIDDEN, &ban);
    }
    /* The page's links are relative, so its own address must end with a slash. */
    if (!*path)
        return http_with_header(http_sentence(HTTP_STATUS_FOUND, "The page's address ends with a slash.\n"),
                                "location:", host->config->web.public_url);
    if (strcmp(path, "/api/rooms") == 0)
        return web_pay(connection, PRICE_OF_ROOM * host->lobby->rooms->listing_count)
                   ? get_rooms(host->lobby->rooms)
                   : web_over_share();
    if (strcmp(path, "/api/info") == 0)
        return get_info(connection, request);
    if (strcmp(path, "/api/matches") == 0)
        return search_history(connection, false);
    if (strcmp(path, "/api/campaigns") == 0)
        return search_history(connection, true);
    if (strcmp(path, "/api/ladder") == 0)
        return web_get_ladder(connection);
    if (strcmp(path, "/api/profile") == 0)
        return web_get_profile(connection);
    if (strcmp(path, "/api/tournaments") == 0)
        return web_get_tournaments(connection);
    if (strcmp(path, "/api/tournament") == 0)
        return web_get_tournament(connection);
    if (strncmp(path, replays, strlen(replays)) == 0)
        return get_replay(connection, path + strlen(replays));
    if (strcmp(path, "/kit.zip") == 0)
        return web_pay(connection, PRICE_OF_KIT) ? get_kit(connection, request) : web_over_share();
    if (strcmp(path, "/self-check.skr") == 0)
        return web_pay(connection, PRICE_OF_SELF_CHECK) ? get_self_check() : web_over_share();
    if (strcmp(path, "/ws") == 0) {
        if (connection->from_proxy || http_has_header(connection, WSI_TOKEN_KEY))
            http_warn(connection, "websocket_not_upgraded",
                      "a proxy must pass on the Upgrade and Connection headers");
        return http_sentence(HTTP_STATUS_BAD_REQUEST, "This address takes only WebSocket connections.\n");
    }
    return *path == '/' ? http_file(web_page_files, path[1] ? path + 1 : "index.html") : http_not_found();
}
