/* The server's settings, as docs/config.md describes them: defaults, then a file, then --set. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/messages.h"
#include "server/base/address.h"
#include "server/base/fault.h"
#include "sim/content/catalog.h"

enum { SERVER_CONFIG_VERSION = 1, SERVER_LIST_MAX = 64, SERVER_SETTING_MAX = 1024 };
enum { SERVER_URL_MAX = 512, SERVER_SETTINGS_MAX = 128, SERVER_CLUSTER_NAME_MAX = 32 };

typedef enum { SERVER_DIRECTPLAY_OFF, SERVER_DIRECTPLAY_LAN, SERVER_DIRECTPLAY_ON } server_directplay_mode;
typedef enum { SERVER_HOOKS_JSON, SERVER_HOOKS_DISCORD } server_hooks_format;

/* IPv4 addresses are in host byte order. `suffix` is a port (0 if none was given) or a prefix length. */
typedef struct {
    struct {
        uint32_t ip;
        int suffix;
    } items[SERVER_LIST_MAX];
    size_t count;
} server_address_list;

typedef struct {
    server_range items[SERVER_LIST_MAX];
    size_t count;
} server_network_list;

typedef struct {
    struct {
        int version;
        proto_room_name name;
        char motd[PROTO_CHAT_MAX + 1];
        char address[SERVER_ADDRESS_MAX]; /* Dotted IPv4. */
        char public_address[256];
        char data_dir[PATH_MAX], game_dir[PATH_MAX], maps_dir[PATH_MAX], kit_dir[PATH_MAX];
        char password[PROTO_SECRET_MAX + 1]; /* Empty if none is needed. */
    } server;
    struct {
        bool required;
        int per_minute, most;
    } accounts;
    struct {
        int port;
    } enet, sigs;
    struct {
        int port;
        char address[SERVER_ADDRESS_MAX]; /* Dotted IPv4. */
        char token_file[PATH_MAX];
    } admin;
    struct {
        int port;
        char address6[SERVER_ADDRESS_MAX]; /* "auto", "off" or an IPv6 address. */
        char public_url[SERVER_URL_MAX];   /* Empty, or it ends with a slash. */
        char origins[SERVER_SETTING_MAX + 1];
        server_network_list proxies;
        char certificate[PATH_MAX], key[PATH_MAX];
        int timeout_seconds, requests_per_second;
    } web;
    struct {
        int mode; /* server_directplay_mode */
        int search_port, tcp_port, udp_port;
        int lowest_game_port, highest_game_port; /* Which ports a game may announce as its own. */
        server_address_list allow, dial;
    } directplay;
    struct {
        int ticks_per_second;
        int rules; /* sim_rule_set */
        proto_map_name map;
        int countdown_ticks, pauses, pause_seconds, resume_seconds, invite_seconds, challenge_seconds;
        bool stand_in, mixed;
    } match;
    struct {
        int clients, clients_per_address, rooms, spectators, replay_viewers;
    } limits;
    struct {
        int format, level; /* server_log_format, server_log_level */
    } log;
    struct {
        bool enabled;
    } journal;
    struct {
        char maps[SERVER_SETTING_MAX + 1];
    } ladder;
    struct {
        int keep_days, keep_megabytes; /* 0 is no limit. */
    } history;
    struct {
        char url[SERVER_SETTING_MAX + 1]; /* Whoever knows it can post. */
        int format;                       /* server_hooks_format */
    } hooks;
    struct {
        char nats_url[SERVER_SETTING_MAX + 1]; /* It may hold a password. */
        char name[SERVER_CLUSTER_NAME_MAX + 1], node[2 * SERVER_CLUSTER_NAME_MAX + 1];
        char credentials[PATH_MAX];
    } cluster;
    int origins[SERVER_SETTINGS_MAX]; /* See server_config_origin(). */
} server_config;

void server_config_defaults(server_config *config);

/* Applies "SECTION.KEY=VALUE". Here and below, a fault gives the place and the cause. */
bool server_config_assign(server_config *config, const char *assignment, proto_fault *fault);

/* Applies the bytes of an INI file. `path` is for messages, and paths in the file start from its folder. */
bool server_config_parse(server_config *config, const char *path, const void *bytes, size_t size,
                         proto_fault *fault);

enum { SERVER_BY_ASSIGNMENT = -1, SERVER_BY_DEFAULT };

/* Where the setting `name` had its value from when it was loaded: one of those, or a line of the file. */
int server_config_origin(const server_config *config, const char *name);

/* "section.key" of each setting in turn; NULL past the last. */
const char *server_config_setting_name(size_t index);

/* The value of that setting, as it could be written in a file. A secret one that is set reads "(hidden)". */
void server_config_setting_value(const server_config *config, size_t index, char out[PATH_MAX]);

/* The same for a file that is kept elsewhere: a secret is shown, and a path is absolute. */
void server_config_setting_to_save(const server_config *config, size_t index, char out[PATH_MAX]);

/* Names of settings. Each list ends with NULL. */
typedef struct {
    const char *applied[SERVER_SETTINGS_MAX + 1], *ignored[SERVER_SETTINGS_MAX + 1];
} server_config_changes;

/* Takes from `fresh` the settings that can change while a server runs. `changes` starts zeroed. */
void server_config_adopt(server_config *config, const server_config *fresh, server_config_changes *changes);

/* config_source.c */

/* A file, which may be NULL, and then assignments. */
typedef struct {
    const char *file;
    const char *const *assignments;
    size_t count;
} server_config_source;

/* Starts from the defaults. It blocks. */
bool server_config_load(const server_config_source *source, server_config *config, proto_fault *fault);

/* Whether the battles that the settings name are in `catalog`, and this build has what they need. */
bool server_config_suits(const server_config *config, const sim_catalog *catalog, proto_fault *fault);

typedef struct {
    const sim_mapfile *maps[SIM_CATALOG_MAX];
    size_t count;
} server_map_pool;

/* Those of ladder.maps, or else every equal map. */
server_map_pool server_config_ladder_maps(const server_config *config, const sim_catalog *catalog);

/* server.data_dir, or its default. False if there is no home folder to take that from. */
bool server_config_data_folder(const server_config *config, char folder[PATH_MAX]);
