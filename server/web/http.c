/* The routes of the web port. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json.h"
#include "server/web/page.h"
#include "server/web/web.h"

#define PLAIN_TEXT "text/plain; charset=utf-8"

enum { HEAD_MAX = 2048, PATH_LENGTH_MAX = 1024, HTTP_TOO_MANY_REQUESTS = 429 };

/* An answer. A status of 0 is no answer yet. */
typedef struct {
    unsigned status;
    const char *type;
    const char *body;
    size_t size;
    char *owned; /* Freed once the answer is sent. */
    const char *header, *value;
} answer;

static answer sentence(unsigned status, const char *text)
{
    return (answer){.status = status, .type = PLAIN_TEXT, .body = text, .size = strlen(text)};
}

static answer not_found(void)
{
    return sentence(HTTP_STATUS_NOT_FOUND, "There is nothing at this address.\n");
}

/* Takes over `value`. */
static answer json_answer(json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT);
    json_decref(value);
    if (!text)
        return sentence(HTTP_STATUS_INTERNAL_SERVER_ERROR, "The server is out of memory.\n");
    return (answer){.status = HTTP_STATUS_OK,
                    .type = "application/json",
                    .body = text,
                    .size = strlen(text),
                    .owned = text};
}

static answer get_health(const web_connection *connection, const web_request *request)
{
    (void)connection;
    (void)request;
    return sentence(HTTP_STATUS_OK, "ok\n");
}

static answer get_readiness(const web_connection *connection, const web_request *request)
{
    return server_door_draining(connection->web->server->door)
               ? sentence(HTTP_STATUS_SERVICE_UNAVAILABLE, "draining\n")
               : get_health(connection, request);
}

static answer get_rooms(const web_connection *connection, const web_request *request)
{
    (void)request;
    json_t *list = json_array();
    proto_room_info rooms[PROTO_PAGE_MAX];
    for (size_t offset = 0, count;
         (count = room_lobby_rooms(connection->web->server->lobby, offset, rooms, PROTO_PAGE_MAX));
         offset += count)
        for (size_t i = 0; i < count; i++)
            json_array_append_new(list, proto_record_json(&proto_room_info_record, &rooms[i]));
    return json_answer(list);
}

static bool names_loopback(const char *host)
{
    char name[WEB_HOST_MAX];
    struct in6_addr ip;
    bool bracketed = *host == '[';
    host += bracketed;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(host, bracketed ? "]" : ":"), host);
    return server_parse_ip(name, &ip) ? web_ip_is_loopback(&ip) : strcasecmp(name, "localhost") == 0;
}

/* A request through a proxy on this machine also arrives over loopback, but it names another host. */
static bool came_to_loopback(const web_connection *connection, const web_request *request)
{
    struct sockaddr_storage local = {0};
    if (getsockname(connection->descriptor, (struct sockaddr *)&local, &(socklen_t){sizeof local}) != 0)
        return false;
    struct in6_addr ip = web_ip_of(&local);
    return web_ip_is_loopback(&ip) && web_ip_is_loopback(&connection->client) &&
           names_loopback(request->host);
}

static answer get_info(const web_connection *connection, const web_request *request)
{
    const web_server *web = connection->web;
    char url[SERVER_URL_MAX];
    char lan_url[SERVER_URL_MAX];
    bool configured = web_configured_url(web, url);
    if (!configured && *request->host)
        snprintf(url, sizeof url, "%s://%s%s/", request->secure ? "https" : "http", request->host,
                 request->prefix);
    else if (!configured)
        web_local_url(web, url);
    bool has_lan = !configured && came_to_loopback(connection, request) && web_lan_url(web, lan_url);
    return json_answer(json_pack("{ss ss ss ss*}", "name", web->server->config->server.name, "version",
                                 TILTYARD_VERSION, "public_url", url, "lan_url", has_lan ? lan_url : NULL));
}

static answer get_socket(const web_connection *connection, const web_request *request)
{
    (void)connection;
    (void)request;
    return sentence(HTTP_STATUS_BAD_REQUEST, "This address takes only WebSocket connections.\n");
}

/* The host of the first setting that gives one, or else of the request, with the SIGS port. */
static bool find_sigs_address(const web_connection *connection, const web_request *request,
                              sigs_endpoint *address)
{
    const server_state *server = connection->web->server;
    const char *url = strstr(server->config->web.public_url, "://");
    const char *given = *server->config->server.public_address ? server->config->server.public_address
                        : url                                  ? url + strlen("://")
                                                               : request->host;
    char host[SERVER_URL_MAX];
    struct sockaddr_storage local = {0};
    snprintf(host, sizeof host, "%.*s", (int)strcspn(given, "/"), given);
    if (!*host &&
        getsockname(connection->descriptor, (struct sockaddr *)&local, &(socklen_t){sizeof local}) == 0) {
        struct in6_addr ip = web_ip_of(&local);
        server_ip_text(&ip, host);
    }
    if (!sigs_parse_endpoint(host, address))
        return false;
    address->port = (uint16_t)server_port(server, "sigs");
    return true;
}

static answer get_kit(const web_connection *connection, const web_request *request)
{
    sigs_endpoint address;
    if (!connection->web->kit.bytes)
        return sentence(HTTP_STATUS_NOT_FOUND,
                        "This server was built without the player kit. Its operator can add "
                        "the kit by starting it with deploy/run.sh --kit.\n");
    if (!find_sigs_address(connection, request, &address))
        return sentence(HTTP_STATUS_BAD_REQUEST,
                        "The server cannot tell its own address. Its operator can give it "
                        "as server.public_address.\n");
    store_zip zip = store_kit_for(&connection->web->kit, &address);
    if (!zip.bytes)
        return sentence(HTTP_STATUS_INTERNAL_SERVER_ERROR, "The server is out of memory.\n");
    return (answer){.status = HTTP_STATUS_OK,
                    .type = "application/zip",
                    .body = zip.bytes,
                    .size = zip.size,
                    .owned = zip.bytes,
                    .header = "content-disposition:",
                    .value = "attachment; filename=\"tiltyard-kit.zip\""};
}

static const struct {
    const char *path;
    answer (*get)(const web_connection *connection, const web_request *request);
} routes[] = {
    {"/healthz", get_health}, {"/readyz", get_readiness}, {"/api/rooms", get_rooms},
    {"/api/info", get_info},  {"/kit.zip", get_kit},      {"/ws", get_socket},
};

static const char *type_of(const char *name)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < sizeof types / sizeof *types; i++)
        if (strcmp(extension, types[i][0]) == 0)
            return types[i][1];
    return "application/octet-stream";
}

/* A proxy may leave the path of web.public_url on a request, or take it off. */
static const char *without_prefix(const web_server *web, const char *path)
{
    const char *host = strstr(web->server->config->web.public_url, "://");
    const char *prefix = host ? strchr(host + strlen("://"), '/') : NULL;
    size_t length = prefix ? strlen(prefix) - 1 : 0;
    return length && strncmp(path, prefix, length) == 0 && (path[length] == '/' || path[length] == '\0')
               ? path + length
               : path;
}

static answer get(const web_connection *connection, const web_request *request, const char *whole_path)
{
    const char *path = without_prefix(connection->web, whole_path);
    if (!*path) {
        /* The page's links are relative, so its own address must end with a slash. */
        answer moved = sentence(HTTP_STATUS_FOUND, "The page's address ends with a slash.\n");
        moved.header = "location:";
        moved.value = connection->web->server->config->web.public_url;
        return moved;
    }
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++)
        if (strcmp(path, routes[i].path) == 0)
            return routes[i].get(connection, request);
    if (*path != '/')
        return not_found();
    const char *name = strcmp(path, "/") == 0 ? "index.html" : path + 1;
    for (const sim_embedded_file *file = web_page_files; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return (answer){
                .status = HTTP_STATUS_OK, .type = type_of(name), .body = file->bytes, .size = file->size};
    return not_found();
}

static bool has_header(const web_connection *connection, enum lws_token_indexes token)
{
    return lws_hdr_total_length(connection->wsi, token) > 0;
}

static bool write_head(struct lws *wsi, const answer *reply, bool last)
{
    const char *const headers[][2] = {
        {"content-security-policy:", "default-src 'self'; img-src 'self' data:; object-src 'none'; "
                                     "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"},
        {"x-content-type-options:", "nosniff"},
        {"referrer-policy:", "no-referrer"},
        {"cache-control:", "no-cache"},
        {last ? "connection:" : NULL, "close"},
        {reply->header, reply->value},
    };
    uint8_t head[LWS_PRE + HEAD_MAX];
    uint8_t *next = head + LWS_PRE;
    uint8_t *end = head + sizeof head;
    if (lws_add_http_common_headers(wsi, reply->status, reply->type, reply->size, &next, end) != 0)
        return false;
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        if (headers[i][0] &&
            lws_add_http_header_by_name(wsi, (const uint8_t *)headers[i][0], (const uint8_t *)headers[i][1],
                                        (int)strlen(headers[i][1]), &next, end) != 0)
            return false;
    return lws_finalize_write_http_header(wsi, head + LWS_PRE, &next, end) == 0;
}

/* libwebsockets keeps what the socket does not take at once. Over HTTP/1 it only reads the body. */
static bool send_answer(const web_connection *connection, answer reply, bool last)
{
    bool sent = write_head(connection->wsi, &reply, last) &&
                (has_header(connection, WSI_TOKEN_HEAD_URI) || !reply.size ||
                 lws_write(connection->wsi, (uint8_t *)reply.body, reply.size, LWS_WRITE_HTTP_FINAL) >= 0);
    free(reply.owned);
    return sent;
}

/* What every request must pass. */
static answer screen(web_connection *connection, web_request *request)
{
    web_server *web = connection->web;
    if (!web_request_read(connection, request))
        return sentence(HTTP_STATUS_BAD_REQUEST, "A header of the request is not valid.\n");
    if (!web_address_spend(web, &connection->client))
        return sentence(HTTP_TOO_MANY_REQUESTS, "You are asking too fast. Wait a moment.\n");
    if (connection->from_proxy && !web_ip_within(&web->server->config->web.proxies, &connection->client) &&
        web_address_crowded(web, &connection->client, 0))
        return sentence(HTTP_STATUS_SERVICE_UNAVAILABLE,
                        "The server takes no more connections from your address.\n");
    if (!has_header(connection, WSI_TOKEN_GET_URI) && !has_header(connection, WSI_TOKEN_HEAD_URI)) {
        answer refusal = sentence(HTTP_STATUS_METHOD_NOT_ALLOWED, "Only GET and HEAD are served.\n");
        refusal.header = "allow:";
        refusal.value = "GET, HEAD";
        return refusal;
    }
    return (answer){0};
}

int web_http_request(web_connection *connection, const char *path)
{
    web_request request;
    answer reply = screen(connection, &request);
    /* No body is read, so nothing that follows one could be understood. */
    bool last = reply.status || has_header(connection, WSI_TOKEN_HTTP_CONTENT_LENGTH) ||
                has_header(connection, WSI_TOKEN_HTTP_TRANSFER_ENCODING);
    if (!reply.status)
        reply = get(connection, &request, path);
    connection->deadline = server_now() + web_timeout(connection->web);
    if (!send_answer(connection, reply, last) || last)
        return -1;
    return lws_http_transaction_completed(connection->wsi) ? -1 : 0;
}

/* No answer means that the connection may become a WebSocket. */
static answer answer_upgrade(web_connection *connection, const char *protocol)
{
    web_request request;
    char path[PATH_LENGTH_MAX];
    answer refusal = screen(connection, &request);
    if (refusal.status)
        return refusal;
    bool head = has_header(connection, WSI_TOKEN_HEAD_URI);
    if (lws_hdr_copy(connection->wsi, path, sizeof path, head ? WSI_TOKEN_HEAD_URI : WSI_TOKEN_GET_URI) <= 0)
        return not_found();
    /* Some HTTP libraries offer HTTP/2 with every request. */
    if (head || strcasecmp(protocol, "websocket") != 0)
        return get(connection, &request, path);
    if (strcmp(without_prefix(connection->web, path), "/ws") != 0)
        return sentence(HTTP_STATUS_NOT_FOUND, "The WebSocket is at /ws.\n");
    if (web_request_origin_allowed(connection, &request))
        return (answer){0};
    char address[SERVER_ADDRESS_MAX];
    server_ip_text(&connection->client, address);
    SERVER_LOG(connection->web->server->log, SERVER_INFO, "origin_refused", LOG_TEXT("address", address),
               LOG_TEXT("host", request.host));
    return sentence(HTTP_STATUS_FORBIDDEN, "Pages of that origin may not connect (web.origins).\n");
}

int web_http_upgrade(web_connection *connection, const char *protocol)
{
    answer reply = answer_upgrade(connection, protocol);
    if (!reply.status)
        return 0;
    send_answer(connection, reply, true);
    return -1;
}
