#include "server/base/config.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "server/base/log.h"
#include "server/os/folders.h"
#include "sim/content/text.h"
#include "sim/names.h"
#include "sim/rules.h"
#include "sim/utf8.h"

enum { LINE_LENGTH_MAX = 2 * SERVER_SETTING_MAX - 1 };

typedef enum {
    NUMBER,
    CHOICE,
    SWITCH,
    TEXT,
    PATH,
    IDENTIFIER,
    IPV4,
    IPV6,
    URL,
    SECRET_URL,
    RANGES,
    HOSTS,
    NETWORKS
} setting_kind;

typedef struct {
    const char *name;
    size_t offset, size;
    setting_kind kind;
    const char *fallback;
    int min, max; /* Of a number; `min` is also the least length of a text. */
    const char *const *choices;
    bool live; /* A reload applies it. */
    bool secret;
} setting;

static const char *const directplay_modes[] = {"off", "lan", "on", NULL};
static const char *const hooks_formats[] = {"json", "discord", NULL};

#define SETTING(member, type, value)                            \
    .name = #member, .offset = offsetof(server_config, member), \
    .size = sizeof(((server_config *)0)->member), .kind = type, .fallback = value
#define PORT(member, value) SETTING(member, NUMBER, value), .max = UINT16_MAX

static const setting settings[] = {
    {SETTING(server.version, NUMBER, "1"), .min = 1, .max = SERVER_CONFIG_VERSION},
    {SETTING(server.name, TEXT, "Tiltyard"), .min = 1, .live = true},
    {SETTING(server.motd, TEXT, ""), .live = true},
    {SETTING(server.address, IPV4, "0.0.0.0")},
    {SETTING(server.public_address, TEXT, ""), .live = true},
    {SETTING(server.data_dir, PATH, "")},
    {SETTING(server.game_dir, PATH, "")},
    {SETTING(server.maps_dir, PATH, ""), .live = true},
    {SETTING(server.kit_dir, PATH, "")},
    {SETTING(server.password, TEXT, ""), .live = true, .secret = true},
    {SETTING(accounts.required, SWITCH, "off"), .live = true},
    {SETTING(accounts.per_minute, NUMBER, "6"), .min = 1, .max = 1000000, .live = true},
    {SETTING(accounts.most, NUMBER, "200000"), .max = 1000000, .live = true},
    {PORT(enet.port, "2460")},
    {PORT(sigs.port, "2461")},
    {PORT(web.port, "2480")},
    {SETTING(web.address6, IPV6, "auto")},
    {SETTING(web.public_url, URL, ""), .live = true},
    {SETTING(web.origins, TEXT, ""), .live = true},
    {SETTING(web.proxies, NETWORKS, ""), .live = true},
    {SETTING(web.certificate, PATH, ""), .live = true},
    {SETTING(web.key, PATH, ""), .live = true},
    {SETTING(web.timeout_seconds, NUMBER, "15"), .min = 1, .max = 3600},
    {SETTING(web.requests_per_second, NUMBER, "100"), .min = 1, .max = 100000, .live = true},
    {PORT(admin.port, "2481")},
    {SETTING(admin.address, IPV4, "127.0.0.1")},
    {SETTING(admin.token_file, PATH, "")},
    {SETTING(directplay.mode, CHOICE, "lan"), .choices = directplay_modes},
    {SETTING(directplay.allow, RANGES, "")},
    {SETTING(directplay.dial, HOSTS, "")},
    {PORT(directplay.search_port, "47624")},
    {PORT(directplay.tcp_port, "2300")},
    {PORT(directplay.udp_port, "2350")},
    {PORT(directplay.lowest_game_port, "2300"), .min = 1},
    {PORT(directplay.highest_game_port, "2400"), .min = 1},
    {SETTING(match.ticks_per_second, NUMBER, "83"), .min = 1, .max = PROTO_MOST_TICKS_PER_SECOND},
    {SETTING(match.rules, CHOICE, "fair"), .choices = sim_rule_set_names, .live = true},
    {SETTING(match.map, TEXT, "long-meadow"), .min = 1, .live = true},
    {SETTING(match.countdown_ticks, NUMBER, "249"), .max = 100000, .live = true},
    {SETTING(match.pauses, NUMBER, "3"), .max = 100, .live = true},
    {SETTING(match.pause_seconds, NUMBER, "60"), .min = 1, .max = 3600, .live = true},
    {SETTING(match.resume_seconds, NUMBER, "120"), .max = 3600, .live = true},
    {SETTING(match.invite_seconds, NUMBER, "1800"), .max = 86400, .live = true},
    {SETTING(match.stand_in, SWITCH, "off"), .live = true},
    {SETTING(match.mixed, SWITCH, "off")},
    {SETTING(match.challenge_seconds, NUMBER, "0"), .max = 3600, .live = true},
    {SETTING(limits.clients, NUMBER, "2048"), .min = 1, .max = 4000},
    {SETTING(limits.clients_per_address, NUMBER, "256"), .min = 1, .max = 4000, .live = true},
    {SETTING(limits.rooms, NUMBER, "1024"), .min = 1, .max = 4000, .live = true},
    {SETTING(limits.spectators, NUMBER, "64"), .max = 4000, .live = true},
    {SETTING(limits.replay_viewers, NUMBER, "32"), .max = 4000, .live = true},
    {SETTING(log.format, CHOICE, "text"), .choices = server_log_format_names, .live = true},
    {SETTING(log.level, CHOICE, "info"), .choices = server_log_level_names, .live = true},
    {SETTING(journal.enabled, SWITCH, "on")},
    {SETTING(ladder.maps, TEXT, ""), .live = true},
    {SETTING(history.keep_days, NUMBER, "0"), .max = 100000, .live = true},
    {SETTING(history.keep_megabytes, NUMBER, "0"), .max = 100000000, .live = true},
    {SETTING(hooks.url, SECRET_URL, ""), .live = true, .secret = true},
    {SETTING(hooks.format, CHOICE, "json"), .choices = hooks_formats, .live = true},
    {SETTING(cluster.nats_url, TEXT, ""), .secret = true},
    {SETTING(cluster.name, IDENTIFIER, "tiltyard"), .min = 1},
    {SETTING(cluster.node, IDENTIFIER, "")},
    {SETTING(cluster.credentials, PATH, "")},
};
enum { SETTING_COUNT = sizeof settings / sizeof *settings };
_Static_assert(+SETTING_COUNT <= +SERVER_SETTINGS_MAX, "the lists of changes hold every setting");

typedef struct {
    server_config *config;
    const char *file;   /* NULL for a setting that is not from one. */
    proto_fault *fault; /* Only the cause, until the place is put before it. */
    int line;           /* Of the file, or else the origin of a setting that is not from one. */
    char *rest;         /* Of the file. */
    const char *value;  /* Of the line that inih has been given. */
} reader;

static bool read_number(reader *r, const setting *s, const char *value, int *out)
{
    int64_t number;
    if (s->offset == offsetof(server_config, server.version) &&
        sim_text_integer(value, s->max + 1, INT32_MAX, &number))
        return server_reject(r->fault, "server.version is %d, and this program reads up to version %d",
                             (int)number, s->max);
    if (!sim_text_integer(value, s->min, s->max, &number))
        return server_reject(r->fault, "%s must be a whole number from %d to %d, not \"%.40s\"", s->name,
                             s->min, s->max, value);
    *out = (int)number;
    return true;
}

static bool read_choice(reader *r, const setting *s, const char *const *names, const char *value, int *out)
{
    char choices[100];
    *out = sim_name_index(names, value);
    return *out >= 0 || server_reject(r->fault, "%s must be %s, not \"%.40s\"", s->name,
                                      sim_name_choices(names, choices, sizeof choices), value);
}

static bool read_switch(reader *r, const setting *s, const char *value, bool *out)
{
    static const char *const words[] = {"off", "on", "false", "true", "no", "yes", "0", "1", NULL};
    int index;
    bool ok = read_choice(r, s, words, value, &index);
    *out = index % 2 == 1;
    return ok;
}

static bool read_text(reader *r, const setting *s, const char *value, char *out)
{
    size_t length = strlen(value);
    if (length < (size_t)s->min || length >= s->size || !sim_utf8_printable(value, length))
        return server_reject(r->fault, "%s must be printable text of %d to %zu bytes", s->name, s->min,
                             s->size - 1);
    memcpy(out, value, length + 1);
    return true;
}

static bool read_path(reader *r, const setting *s, const char *value, char *out)
{
    int folder = r->file && *value && !os_is_absolute(value) ? (int)os_folder_length(r->file) : 0;
    return (size_t)snprintf(out, s->size, "%.*s%s", folder, folder ? r->file : "", value) < s->size ||
           server_reject(r->fault, "%s is too long", s->name);
}

static bool read_ipv4(reader *r, const setting *s, const char *value, uint32_t *ip)
{
    struct in_addr address;
    if (inet_pton(AF_INET, value, &address) != 1)
        return server_reject(r->fault, "%s: \"%.40s\" is not an IPv4 address such as 192.0.2.1", s->name,
                             value);
    *ip = ntohl(address.s_addr);
    return true;
}

/* ADDRESS[/BITS] or ADDRESS[:PORT], with commas between. */
static bool read_list(reader *r, const setting *s, char *value, server_address_list *list)
{
    bool ranges = s->kind == RANGES;
    list->count = 0;
    for (char *item; (item = strsep(&value, ","));) {
        char *address = sim_text_trim(strsep(&item, ranges ? "/" : ":"));
        int64_t suffix = ranges ? 32 : 0;
        if (!*address && !item)
            continue;
        if (list->count == SERVER_LIST_MAX)
            return server_reject(r->fault, "%s holds at most %d entries", s->name, SERVER_LIST_MAX);
        if (!read_ipv4(r, s, address, &list->items[list->count].ip))
            return false;
        if (item && !sim_text_integer(item, ranges ? 0 : 1, ranges ? 32 : UINT16_MAX, &suffix))
            return server_reject(r->fault, "%s: \"%.40s\" is not a %s", s->name, item,
                                 ranges ? "prefix length from 0 to 32" : "port");
        list->items[list->count++].suffix = (int)suffix;
    }
    return true;
}

static bool read_word(reader *r, const setting *s, const char *value, char *out)
{
    for (const char *c = value; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '-' && *c != '_')
            return server_reject(r->fault, "%s may hold only letters, digits, - and _, not \"%.40s\"",
                                 s->name, value);
    return read_text(r, s, value, out);
}

static bool read_ipv6(reader *r, const setting *s, const char *value, char *out)
{
    struct in6_addr ip;
    if (strcmp(value, "auto") != 0 && strcmp(value, "off") != 0 && inet_pton(AF_INET6, value, &ip) != 1)
        return server_reject(r->fault, "%s must be auto, off or an IPv6 address such as ::1, not \"%.40s\"",
                             s->name, value);
    return read_text(r, s, value, out);
}

/* What follows "http://" or "https://", or NULL unless that begins with a host. */
static const char *past_scheme(const char *url)
{
    if (strncmp(url, "http://", 7) != 0 && strncmp(url, "https://", 8) != 0)
        return NULL;
    const char *host = strchr(url, '/') + 2;
    return *host && *host != '/' ? host : NULL;
}

static bool read_secret_url(reader *r, const setting *s, const char *value, char *out)
{
    if (*value && (!past_scheme(value) || strpbrk(value, " \"<>")))
        return server_reject(
            r->fault, "%s must be an address such as https://example.org/hook, with no spaces", s->name);
    return read_text(r, s, value, out);
}

static bool read_url(reader *r, const setting *s, const char *value, char *out)
{
    const char *host = past_scheme(value);
    if (*value && (!host || strpbrk(host, " ?#@%\\\"<>")))
        return server_reject(r->fault,
                             "%s must be an address such as https://example.org/play/, not \"%.40s\"",
                             s->name, value);
    char url[SERVER_SETTING_MAX + 2];
    snprintf(url, sizeof url, "%s%s", value, *value && value[strlen(value) - 1] != '/' ? "/" : "");
    return read_text(r, s, url, out);
}

/* ADDRESS[/BITS] of either family, with commas between. */
static bool read_networks(reader *r, const setting *s, char *value, server_network_list *list)
{
    list->count = 0;
    for (char *item; (item = strsep(&value, ","));) {
        if (!*sim_text_trim(item))
            continue;
        if (list->count == SERVER_LIST_MAX)
            return server_reject(r->fault, "%s holds at most %d entries", s->name, SERVER_LIST_MAX);
        if (!server_parse_range(item, &list->items[list->count++]))
            return server_reject(
                r->fault, "%s: \"%.40s\" is not an address or a range such as 192.0.2.1, 192.0.2.0/24 or ::1",
                s->name, sim_text_trim(item));
    }
    return true;
}

static bool apply(reader *r, const setting *s, const char *typed)
{
    char copy[SERVER_SETTING_MAX + 1];
    if ((size_t)snprintf(copy, sizeof copy, "%s", typed) >= sizeof copy)
        return server_reject(r->fault, "%s is longer than %d bytes", s->name, SERVER_SETTING_MAX);
    char *value = sim_text_unquote(sim_text_trim(copy));
    void *member = (char *)r->config + s->offset;
    uint32_t ip;
    r->config->origins[s - settings] = r->line;
    memset(member, 0, s->size); /* So that equal values have equal bytes. */
    switch (s->kind) {
    case NUMBER:
        return read_number(r, s, value, member);
    case CHOICE:
        return read_choice(r, s, s->choices, value, member);
    case SWITCH:
        return read_switch(r, s, value, member);
    case TEXT:
        return read_text(r, s, sim_text_plain_spaces(value), member);
    case IDENTIFIER:
        return read_word(r, s, value, member);
    case PATH:
        return read_path(r, s, value, member);
    case IPV4:
        return read_ipv4(r, s, value, &ip) && read_text(r, s, value, member);
    case IPV6:
        return read_ipv6(r, s, value, member);
    case URL:
        return read_url(r, s, value, member);
    case SECRET_URL:
        return read_secret_url(r, s, value, member);
    case NETWORKS:
        return read_networks(r, s, value, member);
    default:
        return read_list(r, s, value, member);
    }
}

static const setting *find(reader *r, const char *name)
{
    for (const setting *s = settings; s < settings + SETTING_COUNT; s++)
        if (sim_name_matches(s->name, name))
            return s;
    server_reject(r->fault, "there is no setting \"%.80s\"", name);
    return NULL;
}

void server_config_defaults(server_config *config)
{
    memset(config, 0, sizeof *config);
    reader r = {.config = config, .fault = &(proto_fault){0}};
    for (const setting *s = settings; s < settings + SETTING_COUNT; s++)
        apply(&r, s, s->fallback);
}

const char *server_config_setting_name(size_t index)
{
    return index < SETTING_COUNT ? settings[index].name : NULL;
}

static void write_list(const setting *s, const void *member, char out[PATH_MAX])
{
    const server_address_list *addresses = member;
    const server_network_list *networks = member;
    size_t length = 0;
    for (size_t i = 0; i < (s->kind == NETWORKS ? networks->count : addresses->count); i++) {
        char item[SERVER_RANGE_TEXT_MAX];
        server_range_text(s->kind == NETWORKS
                              ? &networks->items[i]
                              : &(server_range){server_ip_from_v4(addresses->items[i].ip), 128},
                          item);
        length += (size_t)snprintf(out + length, PATH_MAX - length, "%s%s", i ? ", " : "", item);
        if (s->kind == RANGES || (s->kind == HOSTS && addresses->items[i].suffix))
            length += (size_t)snprintf(out + length, PATH_MAX - length, "%c%d", s->kind == RANGES ? '/' : ':',
                                       addresses->items[i].suffix);
    }
}

void server_config_setting_value(const server_config *config, size_t index, char out[PATH_MAX])
{
    const setting *s = &settings[index];
    const void *member = (const char *)config + s->offset;
    *out = '\0';
    if (s->kind == NUMBER)
        snprintf(out, PATH_MAX, "%d", *(const int *)member);
    else if (s->kind == CHOICE)
        snprintf(out, PATH_MAX, "%s", s->choices[*(const int *)member]);
    else if (s->kind == SWITCH)
        snprintf(out, PATH_MAX, "%s", *(const bool *)member ? "on" : "off");
    else if (s->kind == RANGES || s->kind == HOSTS || s->kind == NETWORKS)
        write_list(s, member, out);
    else if (s->secret && *(const char *)member)
        snprintf(out, PATH_MAX, "(hidden)");
    else
        sim_text_quote(member, out, PATH_MAX);
}

void server_config_setting_to_save(const server_config *config, size_t index, char out[PATH_MAX])
{
    const setting *s = &settings[index];
    const char *text = (const char *)config + s->offset;
    char path[PATH_MAX];
    if (s->kind == PATH) {
        os_absolute_path(text, path);
        sim_text_quote(path, out, PATH_MAX);
    } else if (s->secret) {
        sim_text_quote(text, out, PATH_MAX);
    } else {
        server_config_setting_value(config, index, out);
    }
}

void server_config_adopt(server_config *config, const server_config *fresh, server_config_changes *changes)
{
    const char **applied = changes->applied;
    const char **ignored = changes->ignored;
    for (const setting *s = settings; s < settings + SETTING_COUNT; s++) {
        char *held = (char *)config + s->offset;
        const char *wanted = (const char *)fresh + s->offset;
        if (memcmp(held, wanted, s->size) == 0)
            continue;
        *(s->live ? applied++ : ignored++) = s->name;
        if (s->live)
            memcpy(held, wanted, s->size);
    }
}

bool server_config_assign(server_config *config, const char *assignment, proto_fault *fault)
{
    reader r = {.config = config, .fault = fault, .line = SERVER_BY_ASSIGNMENT};
    char name[100];
    size_t length = strcspn(assignment, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, assignment);
    if (!assignment[length])
        server_reject(fault, "write it as SECTION.KEY=VALUE");
    const setting *s = assignment[length] ? find(&r, name) : NULL;
    if (s && apply(&r, s, assignment + length + 1))
        return true;
    return server_fault_prefix(fault, "--set %s", name);
}

/* Gives inih one trimmed line at a time, less its comment and its value. What inih does with an indented
 * line, a long one or a comment mark depends on how it was built. */
static char *next_line(char *out, int capacity, void *context)
{
    reader *r = context;
    if (!r->rest || r->fault->code)
        return NULL;
    char *line = sim_text_trim(strsep(&r->rest, "\n"));
    r->line++;
    sim_text_cut_comment(line);
    if (strlen(line) > LINE_LENGTH_MAX) {
        server_reject(r->fault, "the line is longer than %d bytes", LINE_LENGTH_MAX);
        return NULL;
    }
    const char *separator = *line == '[' ? NULL : strpbrk(line, "=:");
    size_t length = *line == ';' || *line == '#' ? 0
                    : separator                  ? (size_t)(separator + 1 - line)
                                                 : strlen(line);
    r->value = line + length;
    if (snprintf(out, (size_t)capacity, "%.*s", (int)length, line) < capacity)
        return out;
    server_reject(r->fault, "expected key = value, or a [section]");
    return NULL;
}

static int take_pair(void *context, const char *section, const char *key, const char *value)
{
    (void)value;
    reader *r = context;
    char part[100];
    char name[200];
    snprintf(part, sizeof part, "%s", section);
    snprintf(name, sizeof name, "%s%s%s", sim_text_trim(part), *section ? "." : "", key);
    const setting *s = find(r, name);
    if (!s)
        return false;
    int earlier = r->config->origins[s - settings];
    if (earlier > 0)
        return server_reject(r->fault, "%s was already given on line %d", s->name, earlier);
    return apply(r, s, r->value);
}

bool server_config_parse(server_config *config, const char *path, const void *bytes, size_t size,
                         proto_fault *fault)
{
    reader *r = &(reader){.config = config, .file = path, .fault = fault};
    r->fault->code = PROTO_OK;
    char *text = r->rest = sim_text_normalise(bytes, size);
    if (!text)
        return server_reject(r->fault, "%s: it is not a text file", r->file);
    int bad_line = ini_parse_stream(next_line, r, take_pair, r);
    free(text);
    if (bad_line && (!r->fault->code || bad_line < r->line)) {
        server_reject(r->fault, "expected key = value, or a [section]");
        r->line = bad_line;
    }
    return !r->fault->code || server_fault_prefix(r->fault, "%s:%d", r->file, r->line);
}

int server_config_origin(const server_config *config, const char *name)
{
    const setting *s = find(&(reader){.fault = &(proto_fault){0}}, name);
    return s ? config->origins[s - settings] : SERVER_BY_DEFAULT;
}
