/* Map files on disk. */
#pragma once

#include "server/config.h"
#include "server/log.h"
#include "server/status.h"
#include "sim/content/catalog.h"

/* Reads one map file. If it is bad, says so on standard error with the file, the line and the cause. */
server_status store_read_map(const char *path, sim_mapfile *out);

/* Opens `catalog` with the built-in battles and those that `config` points at. On failure it has said why,
 * and the catalog must still be closed. */
server_status store_load_catalog(sim_catalog *catalog, const server_config *config, server_log *log);
