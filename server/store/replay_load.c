#include "server/store/replay_load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "protocol/replay_relayed.h"
#include "server/store/files.h"

typedef struct {
    uv_work_t work;
    store_replay_loaded *loaded;
    void *context;
    char path[PATH_MAX]; /* Empty for a name that no replay can have. */
    proto_buffer file;
    proto_replay *replay;
    proto_fault fault;
} job;

bool store_is_replay_name(const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.");
    return length > 0 && length <= PROTO_REPLAY_NAME_MAX && !name[length] && name[0] != '.';
}

static bool read_bytes(job *j)
{
    struct stat status;
    if (stat(j->path, &status) != 0 || !S_ISREG(status.st_mode))
        return proto_fail(&j->fault, PROTO_ERR_NO_SUCH_REPLAY, "There is no such replay.");
    return store_read_file(j->path, PROTO_REPLAY_SIZE_MAX, &j->file) == 0 ||
           proto_fail(&j->fault, PROTO_ERR_UNPLAYABLE, "The server cannot read this replay.");
}

static void load_on_worker(uv_work_t *work)
{
    job *j = work->data;
    if (!j->file.size && !read_bytes(j))
        return;
    if (proto_replay_is_relayed(j->file.bytes, j->file.size)) {
        proto_fail(&j->fault, PROTO_ERR_UNPLAYABLE,
                   "This battle was fought in the original game, and its record holds no map to show.");
        return;
    }
    j->replay = proto_replay_read(j->file.bytes, j->file.size, &j->fault);
    if (!j->replay)
        proto_fail(&j->fault, PROTO_ERR_UNPLAYABLE, "This replay cannot be played (%s).", j->fault.sentence);
}

static void after_load(uv_work_t *work, int status)
{
    (void)status; /* Nothing cancels it. */
    job *j = work->data;
    j->loaded(j->context, j->replay, &j->fault);
    proto_buffer_free(&j->file);
    free(j);
}

bool store_load_replay(uv_loop_t *loop, const char *folder, const char *name, const proto_buffer *unsaved,
                       store_replay_loaded *loaded, void *context)
{
    job *j = calloc(1, sizeof *j);
    if (!j)
        return false;
    if (unsaved)
        proto_buffer_append(&j->file, unsaved->bytes, unsaved->size);
    if (store_is_replay_name(name))
        snprintf(j->path, sizeof j->path, "%s/%s.tyr", folder, name);
    j->loaded = loaded;
    j->context = context;
    j->work.data = j;
    uv_queue_work(loop, &j->work, load_on_worker, after_load);
    return true;
}
