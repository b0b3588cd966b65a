#include "io/file/stored_input.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "io/file/fd.h"

/* Identifies one version of one file. */
typedef struct {
    dev_t device;
    ino_t inode;
    int64_t size;
    struct timespec modified;
} file_stamp;

struct stored_input {
    /* These never change once the constructor has returned. */
    char *name;
    char *path;        /* The file to open for each stream, or NULL. */
    int fd;            /* A file or a pipe that stays open, or -1. */
    int64_t start;     /* The offset in that file at which the input begins. */
    const char *bytes; /* The input itself if it is in memory, or NULL. */
    pipe_spool *spool;
    ranged_input *ranges;
    rowmill_release_callback release;
    void *context;

    _Atomic int64_t size; /* Is set together with `stamp`, and may be read without the lock. */

    pthread_mutex_t lock; /* Guards the fields below. */
    file_stamp stamp;
    uint64_t ends_hash; /* See hash_ends. */
    bool was_opened;    /* Once this is set, the stamp and the hash never change. */
};

static file_stamp stamp_of(const struct stat *file)
{
    return (file_stamp){file->st_dev, file->st_ino, file->st_size, file->st_mtim};
}

static void set_stamp(stored_input *stored, const struct stat *file)
{
    stored->stamp = stamp_of(file);
    if (S_ISREG(file->st_mode))
        stored->size = MAX(file->st_size - stored->start, 0);
}

static stored_input *stored_input_new(const char *name, rowmill_release_callback release,
                                      void *context)
{
    stored_input *stored = calloc(1, sizeof *stored);
    if (stored == NULL || (stored->name = text_copy(text_of(name))) == NULL) {
        free(stored);
        if (release != NULL)
            release(context);
        return NULL;
    }
    stored->fd = -1;
    stored->size = -1;
    stored->release = release;
    stored->context = context;
    pthread_mutex_init(&stored->lock, NULL);
    return stored;
}

void stored_input_free(stored_input *stored)
{
    if (stored == NULL)
        return;
    pipe_spool_free(stored->spool);
    ranged_input_free(stored->ranges);
    fd_close(stored->fd);
    if (stored->release != NULL)
        stored->release(stored->context);
    pthread_mutex_destroy(&stored->lock);
    free(stored->path);
    free(stored->name);
    free(stored);
}

static rowmill_status finish_construction(stored_input *stored, bool is_complete,
                                          stored_input **created, rowmill_error *error)
{
    if (!is_complete) {
        stored_input_free(stored);
        return error_out_of_memory(error);
    }
    *created = stored;
    return ROWMILL_OK;
}

static rowmill_status refuse_directory(const char *name, rowmill_error *error)
{
    return error_from_system(error, EISDIR, "read it as a file", name);
}

/* Takes ownership of `fd`. If that is -1, errno holds the reason. */
static rowmill_status adopt_descriptor(const char *name, int fd, stored_input **created,
                                       rowmill_error *error)
{
    struct stat file;
    if (fd < 0 || fstat(fd, &file) != 0) {
        int code = errno;
        fd_close(fd);
        return error_from_system(error, code, "open", name);
    }
    stored_input *stored = S_ISDIR(file.st_mode) ? NULL : stored_input_new(name, NULL, NULL);
    if (stored == NULL) {
        fd_close(fd);
        return S_ISDIR(file.st_mode) ? refuse_directory(name, error) : error_out_of_memory(error);
    }
    stored->fd = fd;
    stored->start = S_ISREG(file.st_mode) ? lseek(fd, 0, SEEK_CUR) : -1;
    if (stored->start < 0) {
        stored->stamp = stamp_of(&file);
        stored->spool = pipe_spool_new(stored->name, fd, NULL, NULL);
        return finish_construction(stored, stored->spool != NULL, created, error);
    }
    set_stamp(stored, &file);
    return finish_construction(stored, true, created, error);
}

rowmill_status stored_input_from_descriptor(const char *name, int fd, stored_input **created,
                                            rowmill_error *error)
{
    return adopt_descriptor(name, fcntl(fd, F_DUPFD_CLOEXEC, 0), created, error);
}

/* O_NONBLOCK keeps this from waiting for a named pipe to get a writer. */
static int open_for_reading(const char *path)
{
    return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

rowmill_status stored_input_from_path(const char *name, const char *path, stored_input **created,
                                      rowmill_error *error)
{
    /* Reopening standard input would lose its position, and would fail if it is a socket. */
    if (strcmp(path, "/dev/stdin") == 0)
        return stored_input_from_descriptor(name, STDIN_FILENO, created, error);
    struct stat file;
    if (stat(path, &file) != 0)
        return error_from_system(error, errno, "open", name);
    if (!S_ISREG(file.st_mode))
        return adopt_descriptor(name, open_for_reading(path), created, error);
    stored_input *stored = stored_input_new(name, NULL, NULL);
    if (stored == NULL)
        return error_out_of_memory(error);
    set_stamp(stored, &file);
    stored->path = text_copy(text_of(path));
    return finish_construction(stored, stored->path != NULL, created, error);
}

rowmill_status stored_input_from_bytes(const char *name, rowmill_text bytes,
                                       rowmill_release_callback release, void *context,
                                       stored_input **created, rowmill_error *error)
{
    stored_input *stored = stored_input_new(name, release, context);
    if (stored != NULL) {
        stored->bytes = bytes.size > 0 ? bytes.data : "";
        stored->size = (int64_t)bytes.size;
    }
    return finish_construction(stored, stored != NULL, created, error);
}

rowmill_status stored_input_from_callback(const char *name, rowmill_read_callback read,
                                          rowmill_release_callback release, void *context,
                                          stored_input **created, rowmill_error *error)
{
    stored_input *stored = stored_input_new(name, release, context);
    if (stored != NULL)
        stored->spool = pipe_spool_new(stored->name, -1, read, context);
    return finish_construction(stored, stored != NULL && stored->spool != NULL, created, error);
}

rowmill_status stored_input_from_ranges(const char *name, int64_t size, range_cache *cache,
                                        rowmill_range_callback read,
                                        rowmill_release_callback release, void *context,
                                        stored_input **created, rowmill_error *error)
{
    stored_input *stored = stored_input_new(name, release, context);
    if (stored != NULL && size < 0) {
        stored_input_free(stored);
        return rowmill_error_set(error, ROWMILL_MISUSE,
                                 "%s: the size of an input cannot be negative", name);
    }
    if (stored != NULL) {
        stored->ranges = ranged_input_new(cache, stored->name, size, read, context);
        stored->size = size;
    }
    return finish_construction(stored, stored != NULL && stored->ranges != NULL, created, error);
}

const char *stored_input_name(const stored_input *stored)
{
    return stored->name;
}

int64_t stored_input_size(const stored_input *stored)
{
    return stored->size;
}

pipe_spool *stored_input_spool(const stored_input *stored)
{
    return stored->spool;
}

ranged_input *stored_input_ranges(const stored_input *stored)
{
    return stored->ranges;
}

static bool is_regular_file(const stored_input *stored)
{
    return stored->bytes == NULL && stored->spool == NULL && stored->ranges == NULL;
}

bool stored_input_is_file(stored_input *stored, const struct stat *file)
{
    pthread_mutex_lock(&stored->lock);
    bool is_same = stored->stamp.device == file->st_dev && stored->stamp.inode == file->st_ino;
    pthread_mutex_unlock(&stored->lock);
    return is_same;
}

static rowmill_status fail_as_changed(const stored_input *stored, rowmill_error *error)
{
    rowmill_error_set(error, ROWMILL_IO_ERROR,
                      "the file has changed or been replaced since reading began "
                      "(scan it anew, or read a copy)");
    error_name_file(error, stored->name, 0);
    if (error != NULL)
        error->system_code = ESTALE;
    return ROWMILL_IO_ERROR;
}

/* Sums up the first and the last bytes of the file's first `size`. They tell a file that was
 * appended to from one that was written anew and is now longer. */
static uint64_t hash_ends(int fd, int64_t size)
{
    enum { END_BYTES = 512 };
    char ends[2 * END_BYTES] = {0};
    size_t count = (size_t)MIN(size, END_BYTES);
    (void)fd_read_at(fd, 0, ends, count);
    if (size > END_BYTES)
        (void)fd_read_at(fd, size - END_BYTES, ends + END_BYTES, count);
    uint64_t hash = 0;
    for (size_t at = 0; at < sizeof ends; at += sizeof hash)
        hash = (hash ^ hash >> 32 ^ load_word(ends + at)) * 0x9E3779B97F4A7C15U;
    return hash;
}

static bool has_new_time_only(file_stamp first, file_stamp now)
{
    return now.size == first.size && (now.modified.tv_sec != first.modified.tv_sec ||
                                      now.modified.tv_nsec != first.modified.tv_nsec);
}

/* An append sets the file's time just before its size, so this gives the size a moment to follow.
 */
static file_stamp await_size(int fd, file_stamp first, file_stamp now)
{
    enum { ATTEMPTS = 20, ATTEMPT_NS = 5000000 };
    struct stat file;
    for (int i = 0; i < ATTEMPTS && has_new_time_only(first, now); i++) {
        nanosleep(&(struct timespec){.tv_nsec = ATTEMPT_NS}, NULL);
        now = fstat(fd, &file) == 0 ? stamp_of(&file) : now;
    }
    return now;
}

/* `file` describes `fd`. */
static rowmill_status check_stamp(stored_input *stored, int fd, const struct stat *file,
                                  bool *has_grown, rowmill_error *error)
{
    pthread_mutex_lock(&stored->lock);
    if (!stored->was_opened) {
        set_stamp(stored, file);
        stored->ends_hash = hash_ends(fd, file->st_size);
    }
    stored->was_opened = true;
    pthread_mutex_unlock(&stored->lock);
    file_stamp first = stored->stamp;
    if (!S_ISREG(file->st_mode) || file->st_dev != first.device || file->st_ino != first.inode)
        return fail_as_changed(stored, error);
    file_stamp now = await_size(fd, first, stamp_of(file));
    *has_grown = now.size > first.size;
    bool has_changed = *has_grown ? hash_ends(fd, first.size) != stored->ends_hash
                                  : now.size < first.size || has_new_time_only(first, now);
    return has_changed ? fail_as_changed(stored, error) : ROWMILL_OK;
}

rowmill_status stored_input_check_unchanged(stored_input *stored, bool *has_grown,
                                            rowmill_error *error)
{
    *has_grown = false;
    if (!is_regular_file(stored))
        return ROWMILL_OK;
    /* The usual answer needs no open file. */
    struct stat file;
    if (stored->path != NULL && stat(stored->path, &file) == 0 &&
        file.st_size <= stored->stamp.size && !has_new_time_only(stored->stamp, stamp_of(&file)))
        return check_stamp(stored, -1, &file, has_grown, error);
    int fd = stored->path != NULL ? open_for_reading(stored->path) : stored->fd;
    rowmill_status status = fd >= 0 && fstat(fd, &file) == 0
                                ? check_stamp(stored, fd, &file, has_grown, error)
                                : fail_as_changed(stored, error);
    if (stored->path != NULL)
        fd_close(fd);
    return status;
}

rowmill_status stored_stream_read_at(const stored_stream *stream, int64_t offset, char *out,
                                     size_t size, size_t *got, rowmill_error *error)
{
    const stored_input *stored = stream->stored;
    assert(stored->spool == NULL);
    *got = 0;
    if (offset >= stream->size)
        return ROWMILL_OK;
    size = MIN(size, (size_t)(stream->size - offset));
    if (stored->bytes != NULL) {
        memcpy(out, stored->bytes + offset, size);
    } else if (stored->ranges != NULL) {
        rowmill_status status =
            ranged_input_read(stored->ranges, &stream->hooks, offset, out, size, error);
        if (status != ROWMILL_OK)
            return status;
    } else {
        int64_t count = fd_read_at(stream->fd, stored->start + offset, out, size);
        if (count < 0)
            return error_from_system(error, errno, "read", stored->name);
        if (count < (int64_t)size)
            return fail_as_changed(stored, error);
    }
    *got = size;
    return ROWMILL_OK;
}

/* Reads from a file never wait, but skipping a large member of an archive can still take long, so
 * they check for cancellation at intervals too. */
static rowmill_status check_cancelled_if_due(stored_stream *stream, rowmill_error *error)
{
    int64_t now_ms = clock_ms();
    if (now_ms < stream->next_check_ms)
        return ROWMILL_OK;
    bool is_first = stream->next_check_ms == 0;
    stream->next_check_ms = now_ms + CANCEL_INTERVAL_MS;
    return is_first ? ROWMILL_OK : hooks_check_cancelled(&stream->hooks, error);
}

static rowmill_status pull_stored(byte_stream *self, char *out, size_t capacity, size_t *got,
                                  rowmill_error *error)
{
    stored_stream *stream = (stored_stream *)self;
    rowmill_status status = check_cancelled_if_due(stream, error);
    if (status != ROWMILL_OK)
        return status;
    int64_t offset = byte_stream_pull_position(self);
    if (stream->stored->spool != NULL)
        return pipe_spool_read(stream->stored->spool, &stream->hooks, &stream->paused_at, offset,
                               out, capacity, got, error);
    return stored_stream_read_at(stream, offset, out, capacity, got, error);
}

static void close_stored(byte_stream *self)
{
    stored_stream *stream = (stored_stream *)self;
    if (stream->stored->path != NULL)
        fd_close(stream->fd);
}

static rowmill_status open_file(stored_stream *stream, rowmill_error *error)
{
    stored_input *stored = stream->stored;
    stream->fd = stored->path != NULL ? open_for_reading(stored->path) : stored->fd;
    struct stat file;
    if (stream->fd < 0 || fstat(stream->fd, &file) != 0)
        return error_from_system(error, errno, "open", stored->name);
    char byte;
    if (file.st_size == 0 && fd_read_at(stream->fd, 0, &byte, 1) > 0)
        return error_from_system(error, ESPIPE, "read a file that hides its size (pipe it in)",
                                 stored->name);
    bool has_grown = false;
    return check_stamp(stored, stream->fd, &file, &has_grown, error);
}

rowmill_status stored_stream_open(stored_input *stored, const executor_hooks *hooks,
                                  stored_stream **opened, rowmill_error *error)
{
    stored_stream *stream = calloc(1, sizeof *stream);
    if (stream == NULL)
        return error_out_of_memory(error);
    stream->base = (byte_stream){.pull = pull_stored, .close = close_stored};
    stream->stored = stored;
    stream->hooks = *hooks;
    rowmill_status status = stored->spool != NULL     ? pipe_spool_check_whole(stored->spool, error)
                            : is_regular_file(stored) ? open_file(stream, error)
                                                      : ROWMILL_OK;
    if (status != ROWMILL_OK) {
        byte_stream_close(&stream->base);
        return status;
    }
    stream->size = stored->size;
    *opened = stream;
    return ROWMILL_OK;
}

rowmill_status stored_stream_make_seekable(stored_stream *stream, rowmill_error *error)
{
    if (stream->size >= 0)
        return ROWMILL_OK;
    return pipe_spool_fill(stream->stored->spool, &stream->hooks, &stream->size, error);
}
