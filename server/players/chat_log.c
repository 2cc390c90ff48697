#include "server/players/chat_log.h"

#include <stdio.h>
#include <string.h>

void server_chat_log_add(server_chat_log *log, server_session *speaker, int slot, const char *name,
                         const char *text, int64_t time)
{
    if (log->count == PROTO_LINES_MAX) {
        log->count--;
        memmove(log->lines, log->lines + 1, log->count * sizeof *log->lines);
        memmove(log->speakers, log->speakers + 1, log->count * sizeof *log->speakers);
        memmove(log->name_digests, log->name_digests + 1, log->count * sizeof *log->name_digests);
        memmove(log->slots, log->slots + 1, log->count * sizeof *log->slots);
    }
    proto_line *line = &log->lines[log->count];
    *line = (proto_line){.player = (proto_int)speaker->id, .time = time, .registered = speaker->account != 0};
    snprintf(line->name, sizeof line->name, "%s", name);
    snprintf(line->text, sizeof line->text, "%s", text);
    log->speakers[log->count] = server_session_subject(speaker);
    log->slots[log->count] = slot;
    log->said++;
    log->name_digests[log->count++] = server_session_name_digest(speaker);
}
