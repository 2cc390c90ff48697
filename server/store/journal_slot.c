#include "server/store/journal_slot.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "server/store/files.h"

enum {
    SLOTS = 64,
    /* A server closes its ports a moment before its journal, and its successor must not miss that. */
    HANDOVER_MS = 1000,
    LOCK_POLL_MS = 20,
    FILE_MAX = 2000 * 1024 * 1024,
    COMPACTION_SLACK = 1024 * 1024,
    OWNER_ONLY = 0600, /* It holds join codes and resume tokens. */
};

static void close_if_open(int *file)
{
    if (*file >= 0)
        close(*file);
    *file = -1;
}

static int lock_slot(store_slot *slot, int number)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d.lock", slot->folder, number);
    snprintf(slot->path, sizeof slot->path, "%s/%d.tyj", slot->folder, number);
    slot->lock = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, OWNER_ONLY);
    if (slot->lock < 0)
        return errno;
    for (int waited = 0; flock(slot->lock, LOCK_EX | LOCK_NB) != 0; waited += LOCK_POLL_MS) {
        /* A file system without locks is better served than not. */
        if (errno != EWOULDBLOCK)
            return 0;
        if (number > 1 || waited >= HANDOVER_MS)
            return EWOULDBLOCK;
        usleep(LOCK_POLL_MS * 1000);
    }
    return 0;
}

/* EWOULDBLOCK if the file is not ours to write to. */
static int read_slot(store_slot *slot, proto_journal *found, bool *torn)
{
    proto_buffer bytes = {0};
    proto_fault fault;
    int error = store_read_file(slot->path, FILE_MAX, &bytes);
    bool readable = (!error || error == ENOENT) && proto_journal_read(bytes.bytes, bytes.size, found, &fault);
    *torn = readable && found->intact < bytes.size;
    if (*torn)
        SERVER_LOG(slot->log, SERVER_WARN, "journal_torn", LOG_TEXT("file", slot->path),
                   LOG_NUMBER("intact", found->intact), LOG_NUMBER("size", bytes.size));
    proto_buffer_free(&bytes);
    slot->size = readable ? found->intact : 0;
    if (readable)
        return 0;
    SERVER_LOG(slot->log, SERVER_ERROR, "journal_refused", LOG_TEXT("file", slot->path),
               LOG_TEXT("cause", error ? strerror(error) : fault.sentence));
    proto_journal_free(found);
    return EWOULDBLOCK;
}

static int take_slot(store_slot *slot, proto_journal *found, bool *torn)
{
    /* A read-only folder can still be recovered from. */
    int folder_error = store_make_folder(slot->folder);
    int error = EWOULDBLOCK;
    for (int number = 1; number <= SLOTS && error == EWOULDBLOCK; number++) {
        error = lock_slot(slot, number);
        if (!error)
            error = read_slot(slot, found, torn);
        if (error)
            close_if_open(&slot->lock);
    }
    slot->opening++;
    slot->live_size = 0;
    slot->copied = slot->damaged = false;
    if (!error && *torn)
        store_slot_keep_copy(slot);
    return error && folder_error ? folder_error : error;
}

store_slot_outcome store_slot_open(store_slot *slot, const char *folder, server_log *log,
                                   proto_journal *found)
{
    *slot = (store_slot){folder, log, PTHREAD_MUTEX_INITIALIZER, .lock = -1, .file = -1};
    *found = (proto_journal){0};
    store_slot_outcome outcome = {0};
    outcome.error = take_slot(slot, found, &outcome.lost);
    outcome.size = slot->size;
    return outcome;
}

void store_slot_close(store_slot *slot)
{
    close_if_open(&slot->file);
    close_if_open(&slot->lock);
}

static int write_at(int file, const uint8_t *bytes, size_t size, size_t at)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(file, bytes + done, size - done, (off_t)(at + done));
        if (written < 0)
            return errno;
        done += (size_t)written;
    }
    return 0;
}

/* Leaves `*file` open, or -1. */
static int write_new(const char *path, const proto_buffer *bytes, int *file)
{
    *file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, OWNER_ONLY);
    int error = *file < 0 ? errno : bytes->failed ? ENOMEM : write_at(*file, bytes->bytes, bytes->size, 0);
    return error || fdatasync(*file) == 0 ? error : errno;
}

void store_slot_keep_copy(store_slot *slot)
{
    if (slot->copied)
        return;
    char path[PATH_MAX];
    proto_buffer bytes = {0};
    int copy = -1;
    snprintf(path, sizeof path, "%s.%lld", slot->path, (long long)time(NULL));
    int error = store_read_file(slot->path, FILE_MAX, &bytes);
    if (!error)
        error = write_new(path, &bytes, &copy);
    close_if_open(&copy);
    proto_buffer_free(&bytes);
    slot->copied = true;
    if (error)
        SERVER_LOG(slot->log, SERVER_ERROR, "journal_not_copied", LOG_TEXT("file", path),
                   LOG_TEXT("cause", strerror(error)));
    else
        SERVER_LOG(slot->log, SERVER_WARN, "journal_copied", LOG_TEXT("file", path));
}

static bool is_spoilt(const store_slot *slot)
{
    struct stat file;
    if (slot->file >= 0 ? fstat(slot->file, &file) != 0 : stat(slot->path, &file) != 0)
        return errno == ENOENT && slot->size > 0;
    return slot->damaged || file.st_nlink == 0 || (size_t)file.st_size < slot->size;
}

/* Opens the file if it is not, cutting off a batch that was torn. */
static int prepare(store_slot *slot, bool *lost)
{
    if (slot->lock >= 0 && is_spoilt(slot)) {
        store_slot_close(slot);
        *lost = true;
    }
    if (slot->lock < 0) {
        proto_journal found = {0};
        bool torn = false;
        int error = take_slot(slot, &found, &torn);
        proto_journal_free(&found);
        if (error)
            return error;
    }
    if (slot->file >= 0)
        return 0;
    slot->file = open(slot->path, O_RDWR | O_CREAT | O_CLOEXEC, OWNER_ONLY);
    return slot->file >= 0 && ftruncate(slot->file, (off_t)slot->size) == 0 ? 0 : errno;
}

store_slot_outcome store_slot_append(store_slot *slot, const proto_buffer *entries)
{
    store_slot_outcome outcome = {0};
    proto_buffer batch = {0};
    pthread_mutex_lock(&slot->mutex);
    outcome.error = prepare(slot, &outcome.lost);
    if (!slot->size)
        proto_journal_begin(&batch);
    /* Entries that follow a gap would not make sense of the battles before it. */
    if (!outcome.lost)
        proto_journal_add_batch(&batch, entries);
    if (!outcome.error)
        outcome.error = batch.failed ? ENOMEM : write_at(slot->file, batch.bytes, batch.size, slot->size);
    if (outcome.error)
        close_if_open(&slot->file);
    else
        slot->size += batch.size;
    outcome.size = slot->size;
    pthread_mutex_unlock(&slot->mutex);
    proto_buffer_free(&batch);
    return outcome;
}

static int sync_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int error = folder < 0 || (fsync(folder) != 0 && errno != EINVAL) ? errno : 0;
    close_if_open(&folder);
    return error;
}

int store_slot_sync(store_slot *slot)
{
    pthread_mutex_lock(&slot->mutex);
    int file = slot->file < 0 ? -1 : fcntl(slot->file, F_DUPFD_CLOEXEC, 0);
    bool renamed = slot->synced_opening != slot->opening;
    slot->synced_opening = slot->opening;
    pthread_mutex_unlock(&slot->mutex);
    int error = file >= 0 && fdatasync(file) != 0 ? errno : 0;
    close_if_open(&file);
    return error || !renamed ? error : sync_folder(slot->folder);
}

/* EILSEQ if the first `size` bytes are not whole batches. */
static int shorten(const char *path, size_t size, proto_buffer *shorter)
{
    proto_buffer bytes = {0};
    proto_journal journal = {0};
    proto_fault fault = {0};
    int error = store_read_file(path, FILE_MAX, &bytes);
    if (!error && (bytes.size < size || !proto_journal_read(bytes.bytes, size, &journal, &fault) ||
                   journal.intact < size))
        error = fault.code == PROTO_ERR_INTERNAL ? ENOMEM : EILSEQ;
    proto_buffer_free(&bytes);
    if (!error)
        proto_journal_write(&journal, shorter);
    proto_journal_free(&journal);
    return error;
}

/* Adds to `file`, of `size` bytes, what has been appended since `from`, and puts it in the journal's place.
 */
static int take_over(store_slot *slot, const char *path, int *file, size_t size, size_t from)
{
    size_t live_size = size;
    for (uint8_t chunk[16 * 1024]; from < slot->size;) {
        size_t wanted = slot->size - from < sizeof chunk ? slot->size - from : sizeof chunk;
        ssize_t got = pread(slot->file, chunk, wanted, (off_t)from);
        int error = got < 0 ? errno : got == 0 ? EIO : write_at(*file, chunk, (size_t)got, size);
        if (error)
            return error;
        from += (size_t)got;
        size += (size_t)got;
    }
    if (rename(path, slot->path) != 0)
        return errno;
    int old = slot->file;
    slot->file = *file;
    *file = old;
    slot->size = size;
    slot->live_size = live_size;
    slot->opening++;
    return 0;
}

int store_slot_compact(store_slot *slot)
{
    char path[PATH_MAX];
    char fresh[PATH_MAX];
    pthread_mutex_lock(&slot->mutex);
    size_t size = slot->size;
    unsigned opening = slot->opening;
    bool due = slot->file >= 0 && size > 2 * slot->live_size + COMPACTION_SLACK;
    memcpy(path, slot->path, sizeof path);
    pthread_mutex_unlock(&slot->mutex);
    if (!due)
        return 0;

    proto_buffer shorter = {0};
    int file = -1;
    snprintf(fresh, sizeof fresh, "%s.part", path);
    int error = shorten(path, size, &shorter);
    if (!error)
        error = write_new(fresh, &shorter, &file);
    pthread_mutex_lock(&slot->mutex);
    bool same_file = slot->opening == opening && slot->file >= 0;
    slot->damaged |= same_file && error == EILSEQ;
    if (!error && same_file)
        error = take_over(slot, fresh, &file, shorter.size, size);
    pthread_mutex_unlock(&slot->mutex);
    if (error || !same_file)
        unlink(fresh);
    close_if_open(&file);
    proto_buffer_free(&shorter);
    return error;
}
