/* The latest lines of a room's chat, or of the lobby's. They stay in memory, unless a report takes a copy. */
#pragma once

#include "server/players/sessions.h"

/* Start it zeroed. */
typedef struct {
    size_t count;
    uint64_t said;                     /* Lines in all, and so the number of the latest. */
    proto_line lines[PROTO_LINES_MAX]; /* Oldest first. */
    server_subject speakers[PROTO_LINES_MAX];
    uint64_t name_digests[PROTO_LINES_MAX];
    int slots[PROTO_LINES_MAX];
} server_chat_log;

/* `name` is the one that was shown, and `time` is in seconds since 1970. The oldest line makes way. */
void server_chat_log_add(server_chat_log *log, server_session *speaker, int slot, const char *name,
                         const char *text, int64_t time);
