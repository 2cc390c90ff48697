/* The service that makes a server one node of a cluster, if cluster.nats_url is set. */
#pragma once

#include <jansson.h>

typedef struct cluster_node cluster_node;

/* A new object with "name", "node", "connected", and the live "nodes", of which this one is the first. NULL
 * if `node` is, or if memory ran out. */
json_t *cluster_describe(const cluster_node *node);
