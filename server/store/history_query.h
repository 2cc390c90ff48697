/* Searching the public matches and campaigns. */
#pragma once

#include "protocol/buffer.h"
#include "protocol/messages.h"
#include "server/players/accounts.h"
#include "server/store/history_db.h"

enum {
    STORE_PAGE_USUAL = 50,
    STORE_PAGE_MAX = 200,
    STORE_LISTED_MAX = 10000,
    STORE_QUERY_PARAMETERS = 16,
};

/* Start it at {0}, which asks for the latest matches. */
typedef struct {
    bool campaigns; /* In place of matches. Set it before any parameter is added. */
    struct {
        int64_t number;
        char text[PROTO_ROOM_NAME_MAX + 1]; /* Empty unless it was given. */
    } values[STORE_QUERY_PARAMETERS];
} store_query;

/* Takes one NAME=VALUE of /api/matches or /api/campaigns, which docs/history.md describes. */
bool store_query_add(store_query *query, const char *parameter, proto_fault *fault);

/* Once all have been added. Until then, and if there is no such account, `account` finds nothing. */
void store_query_find_account(store_query *query, const server_accounts *accounts);

/* A store_read_run for a store_query. What it appends is for store_query_json(). */
void store_query_run(store_db *db, const void *request, proto_buffer *out);

/* Whether the battle of an unfinished replay goes on. A restart saves one, and then resumes the battle. */
typedef bool store_is_running(void *context, const char *room, const char *replay);

/* Makes a JSON array of what was found. `is_running` may be NULL. */
proto_buffer store_query_json(const proto_buffer *found, store_is_running *is_running, void *context);

/* A store_read_run that needs no request. It appends a proto_replay_summary for each of the latest
 * STORE_LISTED_MAX, newest first. */
void store_list_replays(store_db *db, const void *request, proto_buffer *out);
