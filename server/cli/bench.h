/* The benchmarks of `tiltyard bench`. Each has a file bench_NAME.c and a row in the table of bench.c. */
#pragma once

#include "server/cli/cli.h"
#include "sim/content/catalog.h"

enum { CLI_BENCH_FORMAT = 1 }; /* The "version" of the JSON that they print. */

typedef struct {
    bool json;
    uint32_t seed;
    int battles;                /* 0 unless given. */
    const sim_catalog *catalog; /* The built-in battles. */
} cli_bench_request;

server_status cli_bench_arena(const cli_bench_request *request);
server_status cli_bench_index(const cli_bench_request *request);
server_status cli_bench_think(const cli_bench_request *request);

/* This thread's processor time, which a busy machine does not inflate. */
int64_t cli_bench_nanoseconds(void);
