#include "io/file/stored_input.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "io/file/fd.h"

/* Tells one state of one file from any other. */
typedef struct {
    dev_t device;
    ino_t inode;
    int64_t size;
    struct timespec modified;
} file_stamp;

struct origin {
    char *name;
    char *path;        /* Of a file that is opened for each read, or NULL. */
    int descriptor;    /* Of a file or a pipe that stays open, or -1. */
    int64_t start;     /* Where in that file the input begins. */
    const char *bytes; /* In memory, or NULL. */
    spool *pipe;
    rowmill_release_callback release;
    void *context;
    _Atomic int64_t size;

    pthread_mutex_t lock;
    file_stamp stamp;
    bool was_opened; /* From then on the stamp is fixed. */
};

static file_stamp stamp_of(const struct stat *file)
{
    return (file_stamp){file->st_dev, file->st_ino, file->st_size, file->st_mtim};
}

static bool stamps_equal(file_stamp a, file_stamp b)
{
    return a.device == b.device && a.inode == b.inode && a.size == b.size &&
           a.modified.tv_sec == b.modified.tv_sec && a.modified.tv_nsec == b.modified.tv_nsec;
}

static void set_stamp(origin *from, const struct stat *file)
{
    from->stamp = stamp_of(file);
    if (S_ISREG(file->st_mode))
        from->size = MAX(file->st_size - from->start, 0);
}

static origin *origin_new(const char *name, rowmill_release_callback release, void *context)
{
    origin *from = calloc(1, sizeof *from);
    if (from == NULL || (from->name = text_copy(text_of(name))) == NULL) {
        free(from);
        if (release != NULL)
            release(context);
        return NULL;
    }
    from->descriptor = -1;
    from->size = -1;
    from->release = release;
    from->context = context;
    pthread_mutex_init(&from->lock, NULL);
    return from;
}

void origin_free(origin *from)
{
    if (from == NULL)
        return;
    spool_free(from->pipe);
    descriptor_close(from->descriptor);
    if (from->release != NULL)
        from->release(from->context);
    pthread_mutex_destroy(&from->lock);
    free(from->path);
    free(from->name);
    free(from);
}

static rowmill_status hand_over(origin *from, bool is_complete, origin **made, rowmill_error *error)
{
    if (!is_complete) {
        origin_free(from);
        return error_out_of_memory(error);
    }
    *made = from;
    return ROWMILL_OK;
}

static rowmill_status refuse_directory(const char *name, rowmill_error *error)
{
    return error_from_system(error, EISDIR, "read it as a file (name its files with a glob)", name);
}

/* Takes `descriptor`, which is -1 if errno tells why there is none. */
static rowmill_status adopt_descriptor(const char *name, int descriptor, origin **made,
                                       rowmill_error *error)
{
    struct stat file;
    if (descriptor < 0 || fstat(descriptor, &file) != 0) {
        int code = errno;
        descriptor_close(descriptor);
        return error_from_system(error, code, "open", name);
    }
    origin *from = S_ISDIR(file.st_mode) ? NULL : origin_new(name, NULL, NULL);
    if (from == NULL) {
        descriptor_close(descriptor);
        return S_ISDIR(file.st_mode) ? refuse_directory(name, error) : error_out_of_memory(error);
    }
    from->descriptor = descriptor;
    from->start = S_ISREG(file.st_mode) ? lseek(descriptor, 0, SEEK_CUR) : -1;
    if (from->start < 0) {
        from->stamp = stamp_of(&file);
        from->pipe = spool_new(from->name, descriptor, NULL, NULL);
        return hand_over(from, from->pipe != NULL, made, error);
    }
    set_stamp(from, &file);
    return hand_over(from, true, made, error);
}

rowmill_status origin_from_descriptor(const char *name, int descriptor, origin **made,
                                      rowmill_error *error)
{
    return adopt_descriptor(name, fcntl(descriptor, F_DUPFD_CLOEXEC, 0), made, error);
}

/* Does not wait for the writer of a named pipe. */
static int open_for_reading(const char *path)
{
    return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

rowmill_status origin_from_path(const char *name, const char *path, origin **made,
                                rowmill_error *error)
{
    /* Opening it anew would lose its position, and fail if it is a socket. */
    if (strcmp(path, "/dev/stdin") == 0)
        return origin_from_descriptor(name, STDIN_FILENO, made, error);
    struct stat file;
    if (stat(path, &file) != 0)
        return error_from_system(error, errno, "open", name);
    if (!S_ISREG(file.st_mode))
        return adopt_descriptor(name, open_for_reading(path), made, error);
    origin *from = origin_new(name, NULL, NULL);
    if (from == NULL)
        return error_out_of_memory(error);
    set_stamp(from, &file);
    from->path = text_copy(text_of(path));
    return hand_over(from, from->path != NULL, made, error);
}

rowmill_status origin_from_bytes(const char *name, rowmill_text bytes,
                                 rowmill_release_callback release, void *context, origin **made,
                                 rowmill_error *error)
{
    origin *from = origin_new(name, release, context);
    if (from != NULL) {
        from->bytes = bytes.size > 0 ? bytes.data : "";
        from->size = (int64_t)bytes.size;
    }
    return hand_over(from, from != NULL, made, error);
}

rowmill_status origin_from_callback(const char *name, rowmill_read_callback read,
                                    rowmill_release_callback release, void *context, origin **made,
                                    rowmill_error *error)
{
    origin *from = origin_new(name, release, context);
    if (from != NULL)
        from->pipe = spool_new(from->name, -1, read, context);
    return hand_over(from, from != NULL && from->pipe != NULL, made, error);
}

const char *origin_name(const origin *from)
{
    return from->name;
}

int64_t origin_size(const origin *from)
{
    return from->size;
}

spool *origin_spool(const origin *from)
{
    return from->pipe;
}

bool origin_is_file(origin *from, const struct stat *file)
{
    pthread_mutex_lock(&from->lock);
    bool is_same = from->stamp.device == file->st_dev && from->stamp.inode == file->st_ino;
    pthread_mutex_unlock(&from->lock);
    return is_same;
}

static rowmill_status fail_as_changed(const origin *from, rowmill_error *error)
{
    rowmill_error_set(error, ROWMILL_IO_ERROR,
                      "the file has changed or been replaced since reading began "
                      "(scan it anew, or read a copy)");
    error_name_file(error, from->name, 0);
    if (error != NULL)
        error->system_code = ESTALE;
    return ROWMILL_IO_ERROR;
}

static rowmill_status check_stamp(origin *from, const struct stat *file, rowmill_error *error)
{
    pthread_mutex_lock(&from->lock);
    if (!from->was_opened)
        set_stamp(from, file);
    from->was_opened = true;
    bool is_same = S_ISREG(file->st_mode) && stamps_equal(from->stamp, stamp_of(file));
    pthread_mutex_unlock(&from->lock);
    return is_same ? ROWMILL_OK : fail_as_changed(from, error);
}

rowmill_status origin_check_unchanged(origin *from, rowmill_error *error)
{
    if (from->bytes != NULL || from->pipe != NULL)
        return ROWMILL_OK;
    struct stat file;
    if ((from->path != NULL ? stat(from->path, &file) : fstat(from->descriptor, &file)) != 0)
        return fail_as_changed(from, error);
    return check_stamp(from, &file, error);
}

rowmill_status origin_read_at(const origin_reader *input, int64_t offset, char *out, size_t size,
                              size_t *got, rowmill_error *error)
{
    const origin *from = input->from;
    *got = 0;
    if (offset >= input->size)
        return ROWMILL_OK;
    size = MIN(size, (size_t)(input->size - offset));
    if (from->bytes != NULL) {
        memcpy(out, from->bytes + offset, size);
    } else {
        int64_t count = descriptor_read_at(input->descriptor, from->start + offset, out, size);
        if (count < 0)
            return error_from_system(error, errno, "read", from->name);
        if (count < (int64_t)size)
            return fail_as_changed(from, error);
    }
    *got = size;
    return ROWMILL_OK;
}

/* Passing over a large member of an archive takes long, though it never waits. */
static rowmill_status check_cancelled_if_due(origin_reader *input, rowmill_error *error)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (now_ms < input->next_check_ms)
        return ROWMILL_OK;
    bool is_first = input->next_check_ms == 0;
    input->next_check_ms = now_ms + CANCEL_INTERVAL_MS;
    return is_first ? ROWMILL_OK : host_check_cancelled(&input->host, error);
}

static rowmill_status pull_stored(byte_stream *self, char *out, size_t capacity, size_t *got,
                                  rowmill_error *error)
{
    origin_reader *input = (origin_reader *)self;
    rowmill_status status = check_cancelled_if_due(input, error);
    if (status != ROWMILL_OK)
        return status;
    int64_t offset = byte_stream_pull_position(self);
    if (input->from->pipe != NULL)
        return spool_read(input->from->pipe, &input->host, offset, out, capacity, got, error);
    return origin_read_at(input, offset, out, capacity, got, error);
}

static void close_stored(byte_stream *self)
{
    origin_reader *input = (origin_reader *)self;
    if (input->from->path != NULL)
        descriptor_close(input->descriptor);
}

static rowmill_status open_file(origin_reader *input, rowmill_error *error)
{
    origin *from = input->from;
    input->descriptor = from->path != NULL ? open_for_reading(from->path) : from->descriptor;
    struct stat file;
    if (input->descriptor < 0 || fstat(input->descriptor, &file) != 0)
        return error_from_system(error, errno, "open", from->name);
    char byte;
    if (file.st_size == 0 && descriptor_read_at(input->descriptor, 0, &byte, 1) > 0)
        return error_from_system(error, ESPIPE, "read a file that hides its size (pipe it in)",
                                 from->name);
    return check_stamp(from, &file, error);
}

rowmill_status origin_open(origin *from, const executor_hooks *host, origin_reader **opened,
                           rowmill_error *error)
{
    origin_reader *input = calloc(1, sizeof *input);
    if (input == NULL)
        return error_out_of_memory(error);
    input->base = (byte_stream){.pull = pull_stored, .close = close_stored};
    input->from = from;
    input->host = *host;
    rowmill_status status = from->pipe != NULL    ? spool_check_whole(from->pipe, error)
                            : from->bytes == NULL ? open_file(input, error)
                                                  : ROWMILL_OK;
    if (status != ROWMILL_OK) {
        byte_stream_close(&input->base);
        return status;
    }
    input->size = from->size;
    *opened = input;
    return ROWMILL_OK;
}

rowmill_status origin_make_seekable(origin_reader *input, rowmill_error *error)
{
    if (input->size >= 0)
        return ROWMILL_OK;
    return spool_fill(input->from->pipe, &input->host, &input->size, error);
}
