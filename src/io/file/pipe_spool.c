#include "io/file/pipe_spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/error.h"
#include "io/file/fd.h"

enum { ALWAYS_KEPT = 4 * KIB, KEPT_IN_MEMORY = 2 * MIB, FILL_SIZE = 256 * KIB };

struct spool {
    const char *name;
    int descriptor;
    rowmill_read_callback callback;
    void *context;
    atomic_bool is_stopped;
    atomic_bool has_gap;

    pthread_mutex_t lock;
    byte_buffer memory; /* The first bytes kept. */
    int file;           /* Those that follow, or -1. */
    int64_t kept;
    int64_t taken; /* From the input. */
    bool has_ended;
    rowmill_error failure; /* Bytes may have been lost with it, so it is final. */
};

spool *spool_new(const char *name, int descriptor, rowmill_read_callback callback, void *context)
{
    spool *input = calloc(1, sizeof *input);
    if (input == NULL)
        return NULL;
    input->name = name;
    input->descriptor = descriptor;
    input->callback = callback;
    input->context = context;
    input->file = -1;
    pthread_mutex_init(&input->lock, NULL);
    return input;
}

void spool_free(spool *input)
{
    if (input == NULL)
        return;
    pthread_mutex_destroy(&input->lock);
    buffer_free(&input->memory);
    descriptor_close(input->file);
    free(input);
}

void spool_stop(spool *input)
{
    input->is_stopped = true;
}

bool spool_is_stopped(const spool *input)
{
    return input->is_stopped;
}

static rowmill_status fail_as_spent(rowmill_error *error)
{
    rowmill_error_set(error, ROWMILL_IO_ERROR,
                      "this input can be read only once, and a stream has read it "
                      "(save it to a file to read it again)");
    if (error != NULL)
        error->system_code = ESPIPE;
    return ROWMILL_IO_ERROR;
}

rowmill_status spool_check_whole(const spool *input, rowmill_error *error)
{
    return input->has_gap ? fail_as_spent(error) : ROWMILL_OK;
}

static int open_temporary_file(void)
{
    const char *directory = getenv("TMPDIR");
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/rowmill-XXXXXX",
                   directory != NULL && directory[0] != '\0' ? directory : P_tmpdir);
    int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        unlink(path);
    return file;
}

static void keep(spool *input, rowmill_text bytes)
{
    if (input->file < 0 && input->memory.size + bytes.size <= KEPT_IN_MEMORY) {
        if (!buffer_append(&input->memory, bytes.data, bytes.size))
            error_out_of_memory(&input->failure);
    } else {
        if (input->file < 0)
            input->file = open_temporary_file();
        if (input->file < 0 || !descriptor_write(input->file, bytes))
            error_from_system(&input->failure, errno, "copy it to a temporary file (in TMPDIR)",
                              input->name);
    }
    if (input->failure.status == ROWMILL_OK)
        input->kept += (int64_t)bytes.size;
}

static rowmill_status read_kept(const spool *input, int64_t offset, char *out, size_t capacity,
                                size_t *got, rowmill_error *error)
{
    int64_t in_memory = (int64_t)input->memory.size;
    if (offset < in_memory) {
        *got = MIN(capacity, (size_t)(in_memory - offset));
        memcpy(out, input->memory.data + offset, *got);
        return ROWMILL_OK;
    }
    size_t size = MIN(capacity, (size_t)(input->kept - offset));
    int64_t count = descriptor_read_at(input->file, offset - in_memory, out, size);
    if (count != (int64_t)size)
        return error_from_system(error, count < 0 ? errno : EIO, "read its temporary copy",
                                 input->name);
    *got = size;
    return ROWMILL_OK;
}

/* A failure of poll counts as ready, and the read then reports it. */
static bool is_ready(const spool *input, int timeout_ms)
{
    if (input->callback != NULL)
        return true;
    struct pollfd request = {.fd = input->descriptor, .events = POLLIN};
    int count = poll(&request, 1, timeout_ms);
    return count > 0 || (count < 0 && errno != EINTR);
}

/* Takes what has arrived, which may be nothing. */
static size_t take(spool *input, bool must_keep, char *out, size_t capacity)
{
    if (!is_ready(input, 0))
        return 0;
    int64_t count;
    if (input->callback != NULL) {
        count = input->callback(input->context, out, capacity);
        errno = count < 0 && count > INT_MIN ? (int)-count : EOVERFLOW;
    } else {
        count = descriptor_read(input->descriptor, out, capacity);
        if (count < 0 && errno == EAGAIN)
            return 0;
    }
    if (count < 0 || count > (int64_t)capacity) {
        error_from_system(&input->failure, errno, "read", input->name);
        return 0;
    }
    input->has_ended = count == 0;
    if (!input->has_gap && (must_keep || !input->is_stopped || input->taken < ALWAYS_KEPT))
        keep(input, (rowmill_text){out, (size_t)count});
    else if (count > 0)
        input->has_gap = true;
    input->taken += count;
    return (size_t)count;
}

/* With the lock held. Sets `must_wait` if nothing has arrived yet. */
static rowmill_status try_read(spool *input, bool must_keep, int64_t offset, char *out,
                               size_t capacity, size_t *got, bool *must_wait, rowmill_error *error)
{
    if (offset < input->kept)
        return read_kept(input, offset, out, capacity, got, error);
    size_t count = 0;
    if (input->failure.status == ROWMILL_OK && offset == input->taken && !input->has_ended)
        count = take(input, must_keep, out, capacity);
    if (input->failure.status != ROWMILL_OK) {
        if (error != NULL)
            *error = input->failure;
        return input->failure.status;
    }
    if (count == 0 && offset < input->taken)
        return fail_as_spent(error);
    *got = count;
    *must_wait = count == 0 && !input->has_ended;
    return ROWMILL_OK;
}

static rowmill_status read_or_wait(spool *input, const executor_hooks *host, bool must_keep,
                                   int64_t offset, char *out, size_t capacity, size_t *got,
                                   rowmill_error *error)
{
    *got = 0;
    for (;;) {
        bool must_wait = false;
        pthread_mutex_lock(&input->lock);
        rowmill_status status =
            try_read(input, must_keep, offset, out, capacity, got, &must_wait, error);
        pthread_mutex_unlock(&input->lock);
        if (must_wait && !is_ready(input, CANCEL_INTERVAL_MS))
            status = host_check_cancelled(host, error);
        if (status != ROWMILL_OK || !must_wait)
            return status;
    }
}

rowmill_status spool_read(spool *input, const executor_hooks *host, int64_t offset, char *out,
                          size_t capacity, size_t *got, rowmill_error *error)
{
    return read_or_wait(input, host, false, offset, out, capacity, got, error);
}

rowmill_status spool_fill(spool *input, const executor_hooks *host, int64_t *size,
                          rowmill_error *error)
{
    char *scratch = malloc(FILL_SIZE);
    if (scratch == NULL)
        return error_out_of_memory(error);
    pthread_mutex_lock(&input->lock);
    *size = input->kept;
    pthread_mutex_unlock(&input->lock);
    rowmill_status status = ROWMILL_OK;
    for (size_t got = 1; status == ROWMILL_OK && got > 0; *size += (int64_t)got) {
        status = read_or_wait(input, host, true, *size, scratch, FILL_SIZE, &got, error);
        if (status == ROWMILL_OK)
            status = host_check_cancelled(host, error);
    }
    free(scratch);
    return status;
}
