#include "io/file/pipe_spool.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "io/file/fd.h"

enum { ALWAYS_KEPT = 4 * KIB, KEPT_IN_MEMORY = 2 * MIB, FILL_SIZE = 256 * KIB };

/* A pipe has paused if its readers have waited this long for the next PAUSE_BYTES. Adding up the
 * waits also catches a pipe that never stops, but gives only a line now and then. */
enum { PAUSE_MS = 400, PAUSE_BYTES = 256 * KIB };

struct pipe_spool {
    /* These never change after pipe_spool_new. */
    const char *name;
    int fd;
    rowmill_read_callback callback;
    void *context;

    /* Any thread may set these two, without the lock. */
    atomic_bool is_stopped;
    atomic_bool heeds_pauses;

    atomic_bool has_gap; /* Some bytes were not kept. Set under the lock, and read without. */

    pthread_mutex_t lock; /* Guards the fields below, and each read from the pipe. */
    byte_buffer memory;   /* The first bytes of the copy. */
    int file;             /* The temporary file with the rest of the copy, or -1. */
    int64_t kept;         /* The size of the copy. */
    int64_t taken;        /* How many bytes have been read from the pipe. */
    int64_t pause;        /* The offset of the latest pause, or 0. */
    int64_t timed_from;   /* The offset since which readers have waited for `waited_ms`. */
    int64_t waited_ms;
    bool has_ended;
    rowmill_error failure; /* A failure may have lost bytes, so it is never cleared. */
};

pipe_spool *pipe_spool_new(const char *name, int fd, rowmill_read_callback callback, void *context)
{
    pipe_spool *spool = calloc(1, sizeof *spool);
    if (spool == NULL)
        return NULL;
    spool->name = name;
    spool->fd = fd;
    spool->callback = callback;
    spool->context = context;
    spool->file = -1;
    pthread_mutex_init(&spool->lock, NULL);
    return spool;
}

void pipe_spool_free(pipe_spool *spool)
{
    if (spool == NULL)
        return;
    pthread_mutex_destroy(&spool->lock);
    buffer_free(&spool->memory);
    fd_close(spool->file);
    free(spool);
}

void pipe_spool_stop(pipe_spool *spool)
{
    spool->is_stopped = true;
}

bool pipe_spool_is_stopped(const pipe_spool *spool)
{
    return spool->is_stopped;
}

void pipe_spool_heed_pauses(pipe_spool *spool)
{
    spool->heeds_pauses = true;
}

static rowmill_status fail_as_already_read(rowmill_error *error)
{
    rowmill_error_set(error, ROWMILL_IO_ERROR,
                      "this input can be read only once, and a stream has read it "
                      "(save it to a file to read it again)");
    if (error != NULL)
        error->system_code = ESPIPE;
    return ROWMILL_IO_ERROR;
}

rowmill_status pipe_spool_check_whole(const pipe_spool *spool, rowmill_error *error)
{
    return spool->has_gap ? fail_as_already_read(error) : ROWMILL_OK;
}

static void append_to_copy(pipe_spool *spool, rowmill_text bytes)
{
    ASSERT_LOCKED(&spool->lock);
    if (spool->file < 0 && spool->memory.size + bytes.size <= KEPT_IN_MEMORY) {
        if (!buffer_append(&spool->memory, bytes.data, bytes.size))
            error_out_of_memory(&spool->failure);
    } else {
        if (spool->file < 0)
            spool->file = fd_open_temporary();
        if (spool->file < 0 || !fd_write(spool->file, bytes))
            error_from_system(&spool->failure, errno, "copy it to a temporary file (in TMPDIR)",
                              spool->name);
    }
    if (spool->failure.status == ROWMILL_OK)
        spool->kept += (int64_t)bytes.size;
}

static rowmill_status read_kept(const pipe_spool *spool, int64_t offset, char *out, size_t capacity,
                                size_t *got, rowmill_error *error)
{
    int64_t in_memory = (int64_t)spool->memory.size;
    if (offset < in_memory) {
        *got = MIN(capacity, (size_t)(in_memory - offset));
        memcpy(out, spool->memory.data + offset, *got);
        return ROWMILL_OK;
    }
    size_t size = MIN(capacity, (size_t)(spool->kept - offset));
    int64_t count = fd_read_at(spool->file, offset - in_memory, out, size);
    if (count != (int64_t)size)
        return error_from_system(error, count < 0 ? errno : EIO, "read its temporary copy",
                                 spool->name);
    *got = size;
    return ROWMILL_OK;
}

/* Waits up to `timeout_ms` for input. If poll fails, the pipe counts as ready, so that the read
 * reports the error. */
static bool is_ready(const pipe_spool *spool, int timeout_ms)
{
    if (spool->callback != NULL)
        return true;
    struct pollfd request = {.fd = spool->fd, .events = POLLIN};
    int count = poll(&request, 1, timeout_ms);
    return count > 0 || (count < 0 && errno != EINTR);
}

/* Reads whatever the pipe has available, which may be nothing, and adds it to the copy. */
static size_t read_pipe(pipe_spool *spool, bool must_keep, char *out, size_t capacity)
{
    ASSERT_LOCKED(&spool->lock);
    if (!is_ready(spool, 0))
        return 0;
    int64_t count;
    if (spool->callback != NULL) {
        count = spool->callback(spool->context, out, capacity);
        if (count == -EINTR)
            return 0;
        if (count == READ_WOULD_BLOCK && spool->pause < spool->taken) {
            spool->pause = spool->taken;
            return 0;
        }
        errno = count < 0 && count > INT_MIN ? (int)-count : EOVERFLOW;
    } else {
        count = fd_read(spool->fd, out, capacity);
        if (count < 0 && errno == EAGAIN)
            return 0;
    }
    if (count < 0 || count > (int64_t)capacity) {
        error_from_system(&spool->failure, errno, "read", spool->name);
        return 0;
    }
    spool->has_ended = count == 0;
    if (!spool->has_gap && (must_keep || !spool->is_stopped || spool->taken < ALWAYS_KEPT))
        append_to_copy(spool, (rowmill_text){out, (size_t)count});
    else if (count > 0)
        spool->has_gap = true;
    spool->taken += count;
    return (size_t)count;
}

/* Reads from the copy or else from the pipe. Sets `must_wait` if the pipe has no bytes yet. */
static rowmill_status try_read(pipe_spool *spool, bool must_keep, int64_t offset, char *out,
                               size_t capacity, size_t *got, bool *must_wait, rowmill_error *error)
{
    ASSERT_LOCKED(&spool->lock);
    assert(spool->kept <= spool->taken);
    if (offset < spool->kept)
        return read_kept(spool, offset, out, capacity, got, error);
    size_t count = 0;
    if (spool->failure.status == ROWMILL_OK && offset == spool->taken && !spool->has_ended)
        count = read_pipe(spool, must_keep, out, capacity);
    if (spool->failure.status != ROWMILL_OK) {
        if (error != NULL)
            *error = spool->failure;
        return spool->failure.status;
    }
    if (count == 0 && offset < spool->taken)
        return fail_as_already_read(error);
    *got = count;
    *must_wait = count == 0 && !spool->has_ended;
    return ROWMILL_OK;
}

/* Adds to the time that readers have waited at `offset`. Waiting for the first bytes, or for the
 * end of a pause, does not count. */
static void note_wait(pipe_spool *spool, int64_t offset, int64_t since_ms)
{
    pthread_mutex_lock(&spool->lock);
    if (offset - spool->timed_from >= PAUSE_BYTES) {
        spool->timed_from = offset;
        spool->waited_ms = 0;
    }
    if (offset > spool->pause && offset >= spool->timed_from)
        spool->waited_ms += clock_ms() - since_ms;
    if (spool->heeds_pauses && spool->waited_ms >= PAUSE_MS && !spool->has_ended) {
        spool->pause = spool->timed_from = spool->taken;
        spool->waited_ms = 0;
    }
    pthread_mutex_unlock(&spool->lock);
}

/* `paused_at` is NULL for a reader that copies the whole input, even if copying was stopped. */
static rowmill_status read_or_wait(pipe_spool *spool, const executor_hooks *hooks,
                                   int64_t *paused_at, int64_t offset, char *out, size_t capacity,
                                   size_t *got, rowmill_error *error)
{
    *got = 0;
    for (;;) {
        bool must_wait = false;
        int64_t since_ms = clock_ms();
        rowmill_status status = INPUT_PAUSED;
        pthread_mutex_lock(&spool->lock);
        size_t room =
            offset < spool->pause ? MIN(capacity, (size_t)(spool->pause - offset)) : capacity;
        if (paused_at != NULL && offset == spool->pause && *paused_at < offset)
            *paused_at = offset;
        else
            status = try_read(spool, paused_at == NULL, offset, out, room, got, &must_wait, error);
        pthread_mutex_unlock(&spool->lock);
        if (must_wait && (spool->callback != NULL || !is_ready(spool, CANCEL_INTERVAL_MS)))
            status = hooks_check_cancelled(hooks, error);
        /* A callback that takes long to fill the whole buffer is slow, but has not paused. */
        if (status == ROWMILL_OK && *got < room)
            note_wait(spool, offset, since_ms);
        if (status != ROWMILL_OK || !must_wait)
            return status;
    }
}

rowmill_status pipe_spool_read(pipe_spool *spool, const executor_hooks *hooks, int64_t *paused_at,
                               int64_t offset, char *out, size_t capacity, size_t *got,
                               rowmill_error *error)
{
    return read_or_wait(spool, hooks, paused_at, offset, out, capacity, got, error);
}

rowmill_status pipe_spool_fill(pipe_spool *spool, const executor_hooks *hooks, int64_t *size,
                               rowmill_error *error)
{
    char *scratch = malloc(FILL_SIZE);
    if (scratch == NULL)
        return error_out_of_memory(error);
    pthread_mutex_lock(&spool->lock);
    *size = spool->kept;
    pthread_mutex_unlock(&spool->lock);
    rowmill_status status = ROWMILL_OK;
    for (size_t got = 1; status == ROWMILL_OK && got > 0; *size += (int64_t)got) {
        status = read_or_wait(spool, hooks, NULL, *size, scratch, FILL_SIZE, &got, error);
        if (status == ROWMILL_OK)
            status = hooks_check_cancelled(hooks, error);
    }
    free(scratch);
    return status;
}
