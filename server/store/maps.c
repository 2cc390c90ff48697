#include "server/store/maps.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "server/store/files.h"

server_status store_read_map(const char *path, sim_mapfile *out)
{
    proto_buffer bytes = {0};
    sim_mapfile_error error;
    int failure = store_read_file(path, STORE_TEXT_FILE_MAX, &bytes);
    bool ok = !failure && sim_mapfile_parse(bytes.bytes, bytes.size, out, &error);
    proto_buffer_free(&bytes);
    if (ok)
        return SERVER_DONE;
    if (!failure && error.line)
        return server_complain(SERVER_BAD_INPUT, "%s:%d: %s", path, error.line, error.cause);
    return server_complain(SERVER_BAD_INPUT, "%s: %s", path, failure ? strerror(failure) : error.cause);
}

static int is_map_file(const struct dirent *entry)
{
    const char *extension = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && extension && strcasecmp(extension, ".map") == 0;
}

static server_status add_map(sim_catalog *catalog, const char *folder, const char *name, server_log *log)
{
    char path[PATH_MAX];
    sim_mapfile battle;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    server_status status = store_read_map(path, &battle);
    if (status != SERVER_DONE)
        return status;
    if (sim_catalog_find(catalog, battle.name))
        SERVER_LOG(log, SERVER_WARN, "map_replaced", LOG_TEXT("map", battle.name), LOG_TEXT("by", path));
    const char *why = sim_catalog_add(catalog, &battle);
    return why ? server_complain(SERVER_BAD_INPUT, "%s: %s", path, why) : SERVER_DONE;
}

static server_status add_folder(sim_catalog *catalog, const char *folder, server_log *log)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_map_file, alphasort);
    if (count < 0)
        return server_complain(SERVER_BAD_INPUT, "server.maps_dir: %s: %s", folder, strerror(errno));
    server_status status = SERVER_DONE;
    for (int i = 0; i < count; i++) {
        if (status == SERVER_DONE)
            status = add_map(catalog, folder, entries[i]->d_name, log);
        free(entries[i]);
    }
    free(entries);
    return status;
}

server_status store_load_catalog(sim_catalog *catalog, const server_config *config, server_log *log)
{
    if (!sim_catalog_open(catalog))
        return server_complain(SERVER_FAILED, "cannot load the built-in maps");
    return config->server.maps_dir[0] ? add_folder(catalog, config->server.maps_dir, log) : SERVER_DONE;
}
