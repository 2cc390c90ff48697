/* The benchmarks of `tiltyard bench`. A file of this folder that defines `const cli_benchmark NAME = ...` is
 * listed in cli_benchmarks by the build. */
#pragma once

#include "server/cli/cli.h"
#include "sim/content/catalog.h"

enum { CLI_BENCH_FORMAT = 1 }; /* The "version" of the JSON that they print. */

typedef struct {
    bool json;
    uint32_t seed;
    int battles, rooms, seconds; /* Each is 0 unless given. */
    const char *baseline;        /* A program to compare with, or NULL. */
    bool most;                   /* Also find the most load that is held. */
    const sim_catalog *catalog;  /* The built-in battles. */
} cli_bench_request;

typedef struct {
    const char *name;
    server_status (*run)(const cli_bench_request *request);
} cli_benchmark;

extern const cli_benchmark *const cli_benchmarks[]; /* Ends with NULL. */

/* This thread's processor time, which a busy machine does not inflate. */
int64_t cli_bench_nanoseconds(void);
