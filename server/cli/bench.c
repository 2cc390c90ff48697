/* `tiltyard bench`: reads the options that the benchmarks share, and runs the one that is named. */
#include "server/cli/bench.h"

#include <time.h>

#include "sim/names.h"

static const char command[] = "bench";

enum { MOST_BATTLES = 100000, MOST_ROOMS = 4000, MOST_SECONDS = 24 * 60 * 60 };

int64_t cli_bench_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static server_status read_count(const char *option, int most, int *count)
{
    int64_t number;
    if (!sim_text_integer(optarg, 1, most, &number))
        return cli_bad_usage(command, "%s must be a number from 1 to %d, not \"%s\"", option, most, optarg);
    *count = (int)number;
    return SERVER_DONE;
}

static server_status read_option(cli_bench_request *request, int option)
{
    int64_t number = 0;
    switch (option) {
    case 'j':
        request->json = true;
        return SERVER_DONE;
    case 'm':
        request->most = true;
        return SERVER_DONE;
    case 'B':
        request->baseline = optarg;
        return SERVER_DONE;
    case 'r':
        return read_count("--rooms", MOST_ROOMS, &request->rooms);
    case 't':
        return read_count("--seconds", MOST_SECONDS, &request->seconds);
    case 's':
        if (!sim_text_integer(optarg, 0, UINT32_MAX, &number))
            return cli_bad_usage(command, "--seed must be a number from 0 to %u, not \"%s\"", UINT32_MAX,
                                 optarg);
        request->seed = (uint32_t)number;
        return SERVER_DONE;
    case 'b':
        if (!sim_text_integer(optarg, 2, MOST_BATTLES, &number) || number % 2)
            return cli_bad_usage(
                command, "--battles must be an even number from 2 to %d, as sides are swapped, not \"%s\"",
                MOST_BATTLES, optarg);
        request->battles = (int)number;
        return SERVER_DONE;
    default:
        return SERVER_BAD_INPUT;
    }
}

static server_status run_named(const char *name, cli_bench_request request)
{
    for (size_t i = 0; cli_benchmarks[i]; i++) {
        if (!sim_name_matches(cli_benchmarks[i]->name, name))
            continue;
        sim_catalog catalog;
        if (!sim_catalog_open(&catalog))
            return server_complain(SERVER_FAILED, "out of memory");
        request.catalog = &catalog;
        server_status status = cli_benchmarks[i]->run(&request);
        sim_catalog_close(&catalog);
        return status;
    }
    return cli_bad_usage(command, "there is no benchmark \"%s\"", name);
}

static server_status run(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},          {"seed", required_argument, NULL, 's'},
        {"battles", required_argument, NULL, 'b'}, {"rooms", required_argument, NULL, 'r'},
        {"seconds", required_argument, NULL, 't'}, {"baseline", required_argument, NULL, 'B'},
        {"most", no_argument, NULL, 'm'},          {0},
    };
    cli_bench_request request = {0};
    for (int option; (option = cli_next_option(argc, argv, options)) != CLI_END;)
        if (read_option(&request, option) != SERVER_DONE)
            return SERVER_BAD_INPUT;
    if (cli_expect_arguments(argc, argv, 1, "the name of a benchmark") != SERVER_DONE)
        return SERVER_BAD_INPUT;
    return run_named(argv[optind], request);
}

const cli_command cli_bench = {
    command,
    "BENCHMARK [--seed N] [--battles N] [--rooms N] [--seconds N] [--baseline PROGRAM] [--most] [--json]\n\n"
    "  sim      what a tick of the simulation costs\n"
    "  host     hosted battles with ENet clients, beside a bare ENet loop\n"
    "  relay    relayed matches, beside HAProxy\n"
    "  soak     every transport at once, with drops and rematches, for 20 minutes\n"
    "  arena    win rates of the bots, and whether their battles end\n"
    "  index    a plain scan against a quadtree, for finding enemies\n"
    "  think    what the commander costs the server\n"
    "  history  searches among 300,000 matches, or as many as --battles\n\n"
    "  --seed N            decides the maps, the armies and the bots' dice (default 0)\n"
    "  --battles N         an even number; for arena, in each pairing (default 200); for sim, timed runs\n"
    "  --rooms N           for host, relay and soak: how many at once\n"
    "  --seconds N         for host, relay and soak: how long each measurement lasts\n"
    "  --baseline PROGRAM  for sim, another build of tiltyard; for relay, HAProxy\n"
    "  --most              for host: also find the most rooms that it holds\n"
    "  --json              print JSON",
    "Run a benchmark.",
    run,
};
