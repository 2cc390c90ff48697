#include "server/meters.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const server_transport_names[SERVER_TRANSPORTS + 1] = {"enet", "web", "sigs", "directplay"};
const char *const server_store_names[SERVER_STORES + 1] = {"journal", "replays", "database"};

const room_time server_histogram_bounds[SERVER_HISTOGRAM_BOUNDS] = {
    10, 25, 50, 100, 250, 500, 1000, 2000, 3000, 5000, 10000, 25000, 50000, 100000, 500000, 2000000,
};

enum { METRIC_LINE_MAX = 512 };

void server_histogram_add(server_histogram *histogram, room_time sample)
{
    size_t bucket = 0;
    while (bucket < SERVER_HISTOGRAM_BOUNDS && sample > server_histogram_bounds[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum += sample;
}

void server_count_refusal(server_meters *meters, server_transport transport, proto_code code)
{
    if (meters)
        meters->refusals[transport][code]++;
}

__attribute__((format(printf, 2, 3))) static void put_line(proto_buffer *out, const char *format, ...)
{
    char line[METRIC_LINE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    proto_buffer_append(out, line, strlen(line));
    proto_buffer_append(out, "\n", 1);
}

void server_metric_family(proto_buffer *out, const char *name, const char *type, const char *help)
{
    put_line(out, "# HELP tiltyard_%s %s", name, help);
    put_line(out, "# TYPE tiltyard_%s %s", name, type);
}

void server_metric_sample(proto_buffer *out, const char *name, const char *labels, double value)
{
    put_line(out, *labels ? "tiltyard_%s{%s} %.15g" : "tiltyard_%s%s %.15g", name, labels, value);
}

void server_metric(proto_buffer *out, const char *name, const char *help, double value)
{
    const char *suffix = strrchr(name, '_');
    server_metric_family(out, name, suffix && strcmp(suffix, "_total") == 0 ? "counter" : "gauge", help);
    server_metric_sample(out, name, "", value);
}
