/* `tiltyard bench soak`: visits on every transport against the real server, and a verdict on what they leave.
 */
#include "tests/bench/soak.h"

#include <glob.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/os/files.h"
#include "tests/bench/bench.h"
#include "tests/support/game_files.h"

enum {
    DEFAULT_SECONDS = 20 * 60,
    FLOOD_CONNECTIONS = 256, /* With the pace's visits; with fewer, in proportion. */
    VISITS_PER_MIXED = 16,
    FEWEST_MATCHES = 5000, /* In DEFAULT_SECONDS, with the pace's visits; else in proportion. */
    PATIENCE_MS = 120000,  /* For a visit to get from one stage to the next, or the server to fall idle. */
    TURN_MICROSECONDS = 2000,
    SAMPLES = 200,
    QUARTER = SAMPLES / 4,
    /* For the rate of matches, and for memory. The first quarter is the warm-up, and is not judged: a seat is
       kept for 120 s and a lost SIGS session for 140 s, so their number rises for that long, and the heap
       takes about as long again to settle. */
    SHORTEST_JUDGED_SECONDS = DEFAULT_SECONDS,
    DESERTION_MS = 3000, /* Between two deserted rooms, with the pace's visits. So 40 are open at a time. */
    LATE_FILES = 4, /* The database and the journal are opened by threads of their own, after the start. */
    MEMORY_SLACK_PERCENT = 5,
};

typedef struct {
    int ticks_per_second;
    int visits;                                    /* At once, unless --rooms says otherwise. */
    const char *speed_setting, *countdown_setting; /* NULL for the server's defaults. */
} soak_pace;

/* A run that is too short to be judged is hurried, so that it sees battles end. */
static const soak_pace default_pace = {83, 96, NULL, NULL};
static const soak_pace hurried_pace = {500, 16, "match.ticks_per_second=500", "match.countdown_ticks=50"};

static const char *const event_names[SOAK_EVENTS] = {"joins",     "spectators", "drops",  "resumes",
                                                     "rematches", "walk_outs",  "matches"};

typedef struct {
    const soak_visit_kind *kind;
    void *visit; /* NULL while the slot is free. */
    const char *stage;
    uint64_t stage_since;
} visit_slot;

typedef struct {
    soak_world world;
    bench_server server;
    const soak_pace *pace;
    uint32_t seed, visits_begun;
    int seconds, slot_count;
    visit_slot *slots, flood;
    bench_usage before, after, samples[SAMPLES];
    double open_rooms[SAMPLES]; /* At each sample, with those that only keep a seat. */
    int sockets_before, sockets_after;
    bool clean_exit;
    int64_t replays, replays_verified, in_history, flood_in_history, verified_in_history;
} soak;

void soak_fail(soak_world *world, const char *format, ...)
{
    if (*world->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(world->fault, sizeof world->fault, format, arguments);
    va_end(arguments);
}

uint64_t soak_after_ticks(const soak_world *world, int ticks)
{
    return world->now + (uint64_t)(1000 * ticks / world->ticks_per_second);
}

int soak_roll(soak_dice *dice, int sides)
{
    return (int)(nrand48(dice->state) % sides);
}

bench_way soak_roll_way(soak_dice *dice)
{
    return soak_roll(dice, 2) ? BENCH_BY_ENET : soak_roll(dice, 2) ? BENCH_BY_BINARY : BENCH_BY_JSON;
}

static void begin_visit(soak *s, visit_slot *p)
{
    uint32_t number = ++s->visits_begun;
    uint64_t mixed = ((uint64_t)s->seed << 32 | number) * 0x9e3779b97f4a7c15U;
    soak_dice dice = {
        {(unsigned short)(mixed >> 16), (unsigned short)(mixed >> 32), (unsigned short)(mixed >> 48)}};
    *p = (visit_slot){.kind = number % VISITS_PER_MIXED == 2 ? &soak_mixed_visit
                              : number % 2                   ? &soak_hosted_visit
                                                             : &soak_relayed_visit};
    if (p == &s->flood) {
        p->kind = &soak_flood_visit;
        number = (uint32_t)(FLOOD_CONNECTIONS * sim_min(s->slot_count, s->pace->visits) / s->pace->visits);
    }
    if (!(p->visit = p->kind->begin(&s->world, number, dice)))
        soak_fail(&s->world, "out of memory");
}

static void end_visit(visit_slot *p)
{
    if (p->visit)
        p->kind->end(p->visit);
    p->visit = NULL;
}

static void step_visit(soak_world *world, visit_slot *p)
{
    if (!p->kind->step(p->visit)) {
        end_visit(p);
        return;
    }
    const char *stage = p->kind->stage(p->visit);
    if (stage != p->stage)
        p->stage_since = world->now;
    p->stage = stage;
    if (stage && world->now - p->stage_since > PATIENCE_MS)
        soak_fail(world, "waited in vain for %s", stage);
}

/* Returns whether any visit goes on. */
static bool take_turn(soak *s)
{
    soak_world *world = &s->world;
    usleep(TURN_MICROSECONDS);
    bench_connections_turn(&world->connections);
    bench_games_turn(world->games);
    world->now = bench_now_ms();
    if (s->flood.visit)
        step_visit(world, &s->flood);
    bool busy = false;
    for (visit_slot *p = s->slots; p < s->slots + s->slot_count && !*world->fault; p++) {
        if (!p->visit && !world->closing)
            begin_visit(s, p);
        if (p->visit)
            step_visit(world, p);
        busy |= p->visit != NULL;
    }
    return busy;
}

static void sample(soak *s, bench_usage *usage)
{
    if (!bench_usage_of(s->server.pid, usage))
        soak_fail(&s->world, "the server has died");
}

static double count_rooms(soak *s)
{
    char *metrics = bench_server_metrics(&s->server);
    if (!metrics) {
        soak_fail(&s->world, "the server's metrics cannot be read");
        return 0;
    }
    double rooms = bench_metric(metrics, "rooms", "");
    free(metrics);
    return rooms;
}

static int count_sockets(pid_t pid)
{
    char pattern[64];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", pid);
    glob(pattern, GLOB_NOSORT, NULL, &found);
    int count = 0;
    struct stat status;
    for (size_t i = 0; i < found.gl_pathc; i++)
        count += stat(found.gl_pathv[i], &status) == 0 && S_ISSOCK(status.st_mode);
    globfree(&found);
    return count;
}

static bool descriptors_are_back(const soak *s)
{
    return s->sockets_after <= s->sockets_before &&
           s->after.descriptors <= s->before.descriptors + LATE_FILES;
}

static void play(soak *s)
{
    soak_world *world = &s->world;
    s->sockets_before = count_sockets(s->server.pid);
    uint64_t start = bench_now_ms();
    sample(s, &s->before);
    world->next_desertion = start;
    begin_visit(s, &s->flood);
    for (size_t taken = 0; taken < SAMPLES && !*world->fault;) {
        take_turn(s);
        uint64_t due = (world->now - start) * SAMPLES / ((uint64_t)s->seconds * 1000);
        if (taken >= due)
            continue;
        bench_usage usage = {0};
        sample(s, &usage);
        for (double rooms = count_rooms(s); taken < due && taken < SAMPLES; taken++) {
            s->samples[taken] = usage;
            s->open_rooms[taken] = rooms;
        }
    }
    world->closing = true;
    while (!*world->fault && take_turn(s))
        continue;
    /* The server lets each connection linger for a moment. */
    for (uint64_t end = world->now + PATIENCE_MS; !*world->fault && world->now < end; take_turn(s)) {
        sample(s, &s->after);
        s->sockets_after = count_sockets(s->server.pid);
        if (descriptors_are_back(s))
            break;
    }
}

/* With `tiltyard replay verify` itself, which names each file that fails. */
static void verify_replays(soak *s)
{
    char pattern[PATH_MAX];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "%s/replays/*.tyr", s->server.folder);
    glob(pattern, 0, NULL, &found);
    s->replays = (int64_t)found.gl_pathc;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *argv[] = {s->server.program, "replay", "verify", found.gl_pathv[i], NULL};
        s->replays_verified += bench_run_process(argv, "/dev/null", NULL) == 0;
    }
    globfree(&found);
}

static int64_t ask_history(const soak *s, const char *sql)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/history.db", s->server.folder);
    sqlite3 *database = NULL;
    sqlite3_stmt *query = NULL;
    bool counted = sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
                   sqlite3_prepare_v2(database, sql, -1, &query, NULL) == SQLITE_OK &&
                   sqlite3_step(query) == SQLITE_ROW;
    int64_t count = counted ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_finalize(query);
    sqlite3_close(database);
    return count;
}

static bench_usage mean_of_quarter(const soak *s, int quarter)
{
    bench_usage sum = {0};
    for (int i = quarter * QUARTER; i < (quarter + 1) * QUARTER; i++) {
        sum.memory += s->samples[i].memory;
        sum.descriptors += s->samples[i].descriptors;
    }
    return (bench_usage){.memory = sum.memory / QUARTER, .descriptors = sum.descriptors / QUARTER};
}

static double rooms_in_quarter(const soak *s, int quarter)
{
    double sum = 0;
    for (int i = quarter * QUARTER; i < (quarter + 1) * QUARTER; i++)
        sum += s->open_rooms[i];
    return sum / QUARTER;
}

typedef enum { FAILED, PASSED, NOT_JUDGED } verdict;
static const char *const verdict_names[] = {"failed", "passed", "not_judged"};

enum { CHECKS = 9 };
typedef struct {
    const char *name;
    verdict verdict;
    char detail[sizeof((soak_world *)NULL)->fault];
} check;

__attribute__((format(printf, 3, 4))) static check judged(const char *name, verdict outcome,
                                                          const char *format, ...)
{
    check made = {.name = name, .verdict = outcome};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.detail, sizeof made.detail, format, arguments);
    va_end(arguments);
    return made;
}

static check judge_memory(const soak *s)
{
#ifdef __SANITIZE_ADDRESS__
    const char *excuse = "; the sanitizer holds freed memory back, and finds leaks at the exit";
#else
    const char *excuse = s->seconds < SHORTEST_JUDGED_SECONDS
                             ? "; too short to judge: kept seats and the heap need the first quarter of 20 "
                               "minutes to reach their level"
                             : "";
#endif
    long long kib[4];
    for (int i = 0; i < 4; i++)
        kib[i] = mean_of_quarter(s, i).memory / 1024;
    bool flat = kib[3] * 100 <= kib[1] * (100 + MEMORY_SLACK_PERCENT);
    return judged("memory", *excuse || *s->world.fault ? NOT_JUDGED : flat,
                  "%lld, %lld, %lld and %lld KiB in the four quarters, with %.0f, %.0f, %.0f and %.0f rooms "
                  "open; the last may be %d%% over the second%s",
                  kib[0], kib[1], kib[2], kib[3], rooms_in_quarter(s, 0), rooms_in_quarter(s, 1),
                  rooms_in_quarter(s, 2), rooms_in_quarter(s, 3), MEMORY_SLACK_PERCENT, excuse);
}

static void judge(const soak *s, check checks[CHECKS])
{
    const soak_world *world = &s->world;
    bool cut_short = *world->fault != '\0';
    long long matches = world->hosted_matches + world->relayed_matches + world->mixed_matches;
    long long with_stock = world->refereed_matches + world->mixed_matches;
    long long fewest =
        s->seconds < SHORTEST_JUDGED_SECONDS
            ? 1
            : (long long)FEWEST_MATCHES * s->seconds * s->slot_count / DEFAULT_SECONDS / s->pace->visits;
    check *next = checks;
    *next++ = judged("play", !cut_short, "%s", cut_short ? world->fault : "every visit went as it should");
    *next++ = judged("exit", s->clean_exit, "the server %s until it was stopped, and exit with 0",
                     s->clean_exit ? "did run" : "did not run");
    *next++ = judged("matches", matches >= fewest,
                     "%lld finished: %lld hosted, %lld relayed and %lld mixed; at least %lld are wanted",
                     matches, (long long)world->hosted_matches, (long long)world->relayed_matches,
                     (long long)world->mixed_matches, fewest);
    *next++ = judged("referee", cut_short ? NOT_JUDGED : s->verified_in_history >= with_stock,
                     "%lld refereed and %lld mixed battles were fought out, and %lld results are verified",
                     (long long)world->refereed_matches, (long long)world->mixed_matches,
                     (long long)s->verified_in_history);
    /* It leaves without waiting for its last results. */
    *next++ =
        judged("flood",
               cut_short ? NOT_JUDGED
                         : s->flood_in_history >= world->flood_matches && world->flood_matches >= fewest - 1,
               "one address was told %lld more results, and the history has %lld of its battles",
               (long long)world->flood_matches, (long long)s->flood_in_history);
    matches += s->flood_in_history;
    *next++ =
        judged("replays", s->replays_verified == s->replays && (cut_short || s->replays == matches),
               "%lld were saved, and %lld verify", (long long)s->replays, (long long)s->replays_verified);
    *next++ = judged("history", cut_short ? NOT_JUDGED : s->in_history == matches, "it holds %lld matches",
                     (long long)s->in_history);
    *next++ = judged(
        "descriptors", cut_short ? NOT_JUDGED : descriptors_are_back(s),
        "%d before, %d in the second quarter, %d in the last, and %d after; %d sockets before and %d after",
        s->before.descriptors, mean_of_quarter(s, 1).descriptors, mean_of_quarter(s, 3).descriptors,
        s->after.descriptors, s->sockets_before, s->sockets_after);
    *next = judge_memory(s);
}

static double cores_used(const soak *s)
{
    int64_t used = s->samples[SAMPLES - 1].cpu_ns - s->before.cpu_ns;
    return used > 0 ? (double)used / 1e9 / s->seconds : 0;
}

static server_status print_json(const soak *s, const check checks[CHECKS], bool passed)
{
    json_t *counts = json_object();
    for (int t = 0; t < BENCH_TRANSPORTS; t++) {
        json_t *events = json_object();
        for (int event = 0; event < SOAK_EVENTS; event++)
            json_object_set_new(events, event_names[event], json_integer(s->world.counts[t][event]));
        json_object_set_new(counts, bench_transport_names[t], events);
    }
    json_t *verdicts = json_object();
    for (const check *c = checks; c < checks + CHECKS; c++)
        json_object_set_new(
            verdicts, c->name,
            json_pack("{s:s, s:s?}", "verdict", verdict_names[c->verdict], "detail", c->detail));
    return cli_print_json(json_pack(
        "{s:i, s:b, s:I, s:i, s:i, s:I, s:I, s:I, s:I, s:I, s:I, s:f, s:[I, I, I, I], s:o, s:o}", "version",
        BENCH_JSON_VERSION, "passed", passed, "seed", (json_int_t)s->seed, "seconds", s->seconds, "rooms",
        s->slot_count, "hosted_matches", (json_int_t)s->world.hosted_matches, "relayed_matches",
        (json_int_t)s->world.relayed_matches, "refereed_matches", (json_int_t)s->world.refereed_matches,
        "mixed_matches", (json_int_t)s->world.mixed_matches, "flood_matches",
        (json_int_t)s->world.flood_matches, "replays_verified", (json_int_t)s->replays_verified,
        "server_cores", cores_used(s), "memory_by_quarter", (json_int_t)mean_of_quarter(s, 0).memory,
        (json_int_t)mean_of_quarter(s, 1).memory, (json_int_t)mean_of_quarter(s, 2).memory,
        (json_int_t)mean_of_quarter(s, 3).memory, "counts", counts, "checks", verdicts));
}

static void print_text(const soak *s, const check checks[CHECKS])
{
    printf("%d s, %d rooms at once, seed %u. The server used %.0f%% of a core.\n\n%-11s", s->seconds,
           s->slot_count, (unsigned)s->seed, 100 * cores_used(s), "players");
    for (int event = 0; event < SOAK_EVENTS; event++)
        printf(" %10s", event_names[event]);
    for (int t = 0; t < BENCH_TRANSPORTS; t++) {
        printf("\n%-11s", bench_transport_names[t]);
        for (int event = 0; event < SOAK_EVENTS; event++)
            printf(" %10lld", (long long)s->world.counts[t][event]);
    }
    printf("\n\n");
    for (const check *c = checks; c < checks + CHECKS; c++)
        printf("%-11s %-10s  %s\n", c->name, verdict_names[c->verdict], c->detail);
}

/* False if a check has failed. */
static bool report(const soak *s, bool json)
{
    check checks[CHECKS];
    judge(s, checks);
    bool passed = true;
    for (int i = 0; i < CHECKS; i++)
        passed &= checks[i].verdict != FAILED;
    if (json)
        return print_json(s, checks, passed) == SERVER_DONE && passed;
    print_text(s, checks);
    fflush(stdout);
    return passed;
}

static void refuse_file(void *world, const char *path, const sim_mapfile_error *error)
{
    soak_fail(world, "%s: %s", path, error->cause);
}

/* For the server in `folder`, and for the stock games in their catalog. */
static bool make_game_files(soak_world *world, const char *folder)
{
    sim_game_file files[SIM_GAME_FILE_KINDS + 1];
    test_game_files(test_game_make(), files);
    bool made = os_make_folder(folder) == 0 && sim_catalog_open(&world->game_catalog);
    for (int i = 0; made && i < SIM_GAME_FILE_KINDS; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, files[i].path);
        made = os_write_file(path, files[i].bytes, files[i].size) == 0;
    }
    if (made)
        sim_game_add_stock_battles(&world->game_catalog, files, &(sim_game_listener){refuse_file, world});
    return made;
}

static server_status start(soak *s)
{
    static const char game_key[] = "server.game_dir=";
    char game_dir[PATH_MAX];
    if (bench_server_prepare(&s->server) != SERVER_DONE)
        return SERVER_FAILED;
    snprintf(game_dir, sizeof game_dir, "%s%s/game", game_key, s->server.folder);
    if (!make_game_files(&s->world, game_dir + strlen(game_key)))
        return server_complain(SERVER_FAILED, "cannot write to %s", s->server.folder);
    const char *const settings[] = {game_dir,
                                    "match.mixed=on",
                                    "match.challenge_seconds=1",
                                    s->pace->speed_setting,
                                    s->pace->countdown_setting,
                                    NULL};
    soak_world *world = &s->world;
    if (bench_server_start(&s->server, settings) != SERVER_DONE)
        return SERVER_FAILED;
    world->server = &s->server;
    world->desertion_period = (uint64_t)DESERTION_MS * (uint64_t)s->pace->visits / (uint64_t)s->slot_count;
    s->slots = calloc((size_t)s->slot_count, sizeof *s->slots);
    world->games = bench_games_create();
    return bench_connections_create(&world->connections) && s->slots && world->games
               ? SERVER_DONE
               : server_complain(SERVER_FAILED, "out of memory");
}

static server_status run(const bench_request *request)
{
    int seconds = request->seconds ? request->seconds : DEFAULT_SECONDS;
    const soak_pace *pace = seconds < SHORTEST_JUDGED_SECONDS ? &hurried_pace : &default_pace;
    soak s = {.world = {.catalog = request->catalog, .ticks_per_second = pace->ticks_per_second},
              .pace = pace,
              .seed = request->seed,
              .seconds = seconds,
              .slot_count = request->rooms ? request->rooms : pace->visits};
    server_status status = start(&s);
    if (status == SERVER_DONE)
        play(&s);
    for (int i = 0; s.slots && i < s.slot_count; i++)
        end_visit(&s.slots[i]);
    end_visit(&s.flood);
    free(s.slots);
    bench_games_destroy(s.world.games);
    bench_connections_destroy(&s.world.connections);
    if (status == SERVER_DONE) {
        s.clean_exit = bench_server_stop(&s.server) == SERVER_DONE;
        verify_replays(&s);
        s.in_history = ask_history(&s, "SELECT count(*) FROM matches");
        s.flood_in_history =
            ask_history(&s, "SELECT count(*) FROM matches WHERE room LIKE '" SOAK_FLOOD_ROOM " %'");
        s.verified_in_history =
            ask_history(&s, "SELECT count(*) FROM matches WHERE kind <> 'hosted' AND verified");
        if (!report(&s, request->json)) {
            status = server_complain(
                SERVER_FAILED, "the soak has failed. The server's log and files stay in %s", s.server.folder);
            *s.server.folder = '\0';
        }
    }
    bench_server_remove(&s.server);
    sim_catalog_close(&s.world.game_catalog);
    return status;
}

const bench_entry soak_benchmark = {"soak", run};
