#include "server/cluster/where.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bridge/sigs/settings.h"

void cluster_find_name(const server_state *server, proto_node_name name)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    for (char *c = host; *c; c++)
        if (!isalnum((unsigned char)*c))
            *c = '-';
    if (*server->config->cluster.node)
        snprintf(name, sizeof(proto_node_name), "%s", server->config->cluster.node);
    else
        snprintf(name, sizeof(proto_node_name), "%.56s-%u", host, (uint16_t)server_port(server, "enet"));
}

/* The first address on a network, or else loopback. */
static void guess_host(char host[SIGS_HOST_MAX + 1])
{
    uv_interface_address_t *interfaces;
    int count;
    snprintf(host, SIGS_HOST_MAX + 1, "127.0.0.1");
    if (uv_interface_addresses(&interfaces, &count) != 0)
        return;
    for (int i = count - 1; i >= 0; i--)
        if (!interfaces[i].is_internal && interfaces[i].address.address4.sin_family == AF_INET)
            uv_ip4_name(&interfaces[i].address.address4, host, SIGS_HOST_MAX + 1);
    uv_free_interface_addresses(interfaces, count);
}

/* The host of the first setting that gives one, as for the player kit. Its port is the web's, if any. */
static bool configured_host(const server_config *config, sigs_endpoint *endpoint)
{
    const char *url = strstr(config->web.public_url, "://");
    const char *given = *config->server.public_address ? config->server.public_address
                        : url                          ? url + strlen("://")
                                                       : config->server.address;
    char host[SERVER_URL_MAX];
    snprintf(host, sizeof host, "%.*s", (int)strcspn(given, "/"), given);
    return strcmp(host, "0.0.0.0") != 0 && sigs_parse_endpoint(host, endpoint);
}

bool cluster_find_address(const server_state *server, proto_beat *where)
{
    const server_config *config = server->config;
    sigs_endpoint endpoint;
    bool configured = configured_host(config, &endpoint);
    if (!configured) {
        endpoint.port = 0;
        guess_host(endpoint.host);
    }
    *where = (proto_beat){.enet_port = server_port(server, "enet"), .sigs_port = server_port(server, "sigs")};
    memcpy(where->host, endpoint.host, sizeof where->host);
    if (*config->web.public_url)
        snprintf(where->url, sizeof where->url, "%s", config->web.public_url);
    else
        snprintf(where->url, sizeof where->url, strchr(where->host, ':') ? "%s://[%s]:%d/" : "%s://%s:%d/",
                 *config->web.certificate ? "https" : "http", where->host,
                 endpoint.port ? endpoint.port : server_port(server, "web"));
    return configured;
}
