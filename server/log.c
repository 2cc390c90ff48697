#include "server/log.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "protocol/buffer.h"
#include "sim/utf8.h"

const char *const server_log_level_names[] = {"debug", "info", "warn", "error", NULL};
const char *const server_log_format_names[] = {"text", "json", NULL};

enum { BACKLOG_MAX = 1024 * 1024, VALUE_MAX = 1024, CLOSE_WAIT_SECONDS = 2 };

struct server_log {
    int descriptor;
    _Atomic server_log_format format;
    _Atomic server_log_level least;
    pthread_t writer;
    pthread_mutex_t lock; /* Guards the members below. */
    pthread_cond_t changed;
    proto_buffer backlog;
    int64_t dropped;
    bool closing;
};

static void put(proto_buffer *line, const char *text)
{
    proto_buffer_append(line, text, strlen(text));
}

static void put_value(proto_buffer *line, const server_log_field *field, bool always_quote)
{
    char value[VALUE_MAX];
    if (field->text)
        sim_utf8_copy(value, sizeof value, field->text);
    else
        snprintf(value, sizeof value, "%" PRId64, field->number);
    if (!field->text || (!always_quote && value[0] && !strpbrk(value, " \"\\="))) {
        put(line, value);
        return;
    }
    json_t *string = json_string(value);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    put(line, quoted ? quoted : "null");
    free(quoted);
    json_decref(string);
}

static void format_line(const server_log *log, proto_buffer *line, server_log_level level, const char *event,
                        const server_log_field *fields)
{
    bool json = log->format == SERVER_LOG_JSON;
    struct timespec now;
    struct tm calendar;
    char date[32];
    char head[160];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &calendar));
    snprintf(head, sizeof head,
             json ? "{\"time\":\"%s.%03ldZ\",\"level\":\"%s\",\"event\":\"%s\"" : "%s.%03ldZ %-5s %s", date,
             now.tv_nsec / 1000000, server_log_level_names[level], event);
    put(line, head);
    for (; fields->key; fields++) {
        put(line, json ? ",\"" : " ");
        put(line, fields->key);
        put(line, json ? "\":" : "=");
        put_value(line, fields, json);
    }
    put(line, json ? "}\n" : "\n");
}

void server_log_write(server_log *log, server_log_level level, const char *event,
                      const server_log_field *fields)
{
    if (!log || level < log->least)
        return;
    proto_buffer line = {0};
    format_line(log, &line, level, event, fields);
    pthread_mutex_lock(&log->lock);
    if (log->backlog.size < BACKLOG_MAX && !line.failed)
        proto_buffer_append(&log->backlog, line.bytes, line.size);
    else
        log->dropped++;
    pthread_cond_signal(&log->changed);
    pthread_mutex_unlock(&log->lock);
    proto_buffer_free(&line);
}

static void write_all(int descriptor, const proto_buffer *lines)
{
    for (size_t done = 0; done < lines->size;) {
        ssize_t written = write(descriptor, lines->bytes + done, lines->size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return;
    }
}

static void *keep_writing(void *context)
{
    server_log *log = context;
    for (bool last = false; !last;) {
        pthread_mutex_lock(&log->lock);
        while (!log->backlog.size && !log->backlog.failed && !log->closing)
            pthread_cond_wait(&log->changed, &log->lock);
        proto_buffer lines = log->backlog;
        int64_t dropped = log->dropped;
        log->backlog = (proto_buffer){0};
        log->dropped = 0;
        last = log->closing;
        pthread_mutex_unlock(&log->lock);

        if (dropped)
            format_line(log, &lines, SERVER_WARN, "log_lines_dropped",
                        (server_log_field[]){LOG_NUMBER("count", dropped), {0}});
        write_all(log->descriptor, &lines);
        proto_buffer_free(&lines);
    }
    return NULL;
}

server_log *server_log_open(int descriptor, server_log_format format, server_log_level least)
{
    server_log *log = malloc(sizeof *log);
    if (!log)
        return NULL;
    *log = (server_log){.descriptor = descriptor,
                        .format = format,
                        .least = least,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&log->writer, NULL, keep_writing, log) == 0)
        return log;
    free(log);
    return NULL;
}

void server_log_configure(server_log *log, server_log_format format, server_log_level least)
{
    log->format = format;
    log->least = least;
}

void server_log_close(server_log *log)
{
    if (!log)
        return;
    pthread_mutex_lock(&log->lock);
    log->closing = true;
    pthread_cond_signal(&log->changed);
    pthread_mutex_unlock(&log->lock);

    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += CLOSE_WAIT_SECONDS;
    /* A writer that is stuck keeps its memory: the process is about to end. */
    if (pthread_timedjoin_np(log->writer, NULL, &deadline) == 0)
        free(log);
}
