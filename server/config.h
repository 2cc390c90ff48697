/* The server's settings, as docs/config.md describes them: defaults, then a file, then --set. */
#pragma once

#include <limits.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/messages.h"

enum { SERVER_CONFIG_VERSION = 1, SERVER_LIST_MAX = 64, SERVER_SETTING_MAX = 1024, SERVER_ADDRESS_MAX = 48 };
enum { SERVER_URL_MAX = 512 };

typedef enum { SERVER_DIRECTPLAY_OFF, SERVER_DIRECTPLAY_LAN, SERVER_DIRECTPLAY_ON } server_directplay_mode;

/* IPv4 addresses are in host byte order. `suffix` is a port (0 if none was given) or a prefix length. */
typedef struct {
    struct {
        uint32_t ip;
        int suffix;
    } items[SERVER_LIST_MAX];
    size_t count;
} server_address_list;

/* Ranges of either family. An IPv4 range is held as its part of ::ffff:0:0/96. */
typedef struct {
    struct {
        struct in6_addr ip;
        int bits;
    } items[SERVER_LIST_MAX];
    size_t count;
} server_network_list;

/* Reads an address of either family; an IPv4 one is mapped into ::ffff:0:0/96. */
bool server_parse_ip(const char *text, struct in6_addr *ip);

typedef struct {
    struct {
        int version;
        proto_room_name name;
        char address[SERVER_ADDRESS_MAX]; /* Dotted IPv4. */
        char public_address[256];
        char data_dir[PATH_MAX], game_dir[PATH_MAX], maps_dir[PATH_MAX], kit_dir[PATH_MAX];
    } server;
    struct {
        int port;
    } enet, sigs, admin;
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
        int countdown_ticks, pauses, pause_seconds, resume_seconds, challenge_seconds;
        bool stand_in, mixed;
    } match;
    struct {
        int clients, clients_per_address, rooms, spectators, replay_viewers;
    } limits;
    struct {
        int format, level; /* server_log_format, server_log_level */
    } log;
} server_config;

/* The place and the cause. */
typedef struct {
    char text[PATH_MAX + 400];
} server_config_error;

void server_config_defaults(server_config *config);

/* Applies "SECTION.KEY=VALUE". */
bool server_config_assign(server_config *config, const char *assignment, server_config_error *error);

/* Applies the bytes of an INI file. `path` is for messages, and paths in the file start from its folder. */
bool server_config_parse(server_config *config, const char *path, const void *bytes, size_t size,
                         server_config_error *error);

/* "section.key" of each setting in turn; NULL past the last. */
const char *server_config_setting_name(size_t index);
