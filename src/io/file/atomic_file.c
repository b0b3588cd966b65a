/* The file has no name while it is written, so that even a killed process leaves nothing. Where the
 * file system has no such files, it is written under a hidden name. */
#include "io/file/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "io/file/fd.h"

enum { NEW_FILE_MODE = 0666, PERMISSION_BITS = 0777 };

struct atomic_file {
    int descriptor;
    enum { NAMELESS, HIDDEN, IN_PLACE } state;
    char path[PATH_MAX];
    char hidden_path[PATH_MAX + 32];
};

/* The functions that return bool set errno on failure. */

static bool create_beside(atomic_file *file)
{
    uint64_t unique;
    if (getentropy(&unique, sizeof unique) != 0)
        return false;
    const char *slash = strrchr(file->path, '/');
    int prefix = slash != NULL ? (int)(slash + 1 - file->path) : 0;
    (void)snprintf(file->hidden_path, sizeof file->hidden_path, "%.*s.", prefix, file->path);
    file->descriptor = open(file->hidden_path, O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
    (void)snprintf(file->hidden_path, sizeof file->hidden_path, "%.*s.rowmill-%016" PRIx64, prefix,
                   file->path, unique);
    if (file->descriptor >= 0)
        return true;
    file->descriptor =
        open(file->hidden_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
    if (file->descriptor >= 0)
        file->state = HIDDEN;
    return file->descriptor >= 0;
}

static bool create(atomic_file *file, const char *path)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return false;
    (void)snprintf(file->path, sizeof file->path, "%s", path);
    if (!exists)
        return create_beside(file);
    if (S_ISREG(old.st_mode))
        return realpath(path, file->path) != NULL && create_beside(file) &&
               fchmod(file->descriptor, old.st_mode & PERMISSION_BITS) == 0;
    /* A pipe or a device must not be replaced. */
    file->state = IN_PLACE;
    file->descriptor = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    return file->descriptor >= 0;
}

rowmill_status atomic_file_open(const char *path, atomic_file **file, rowmill_error *error)
{
    atomic_file *made = calloc(1, sizeof *made);
    if (made == NULL)
        return error_out_of_memory(error);
    made->descriptor = -1;
    if (!create(made, path)) {
        rowmill_status status = error_from_system(error, errno, "create", path);
        atomic_file_discard(made);
        return status;
    }
    *file = made;
    return ROWMILL_OK;
}

rowmill_status atomic_file_write(atomic_file *file, rowmill_text bytes, rowmill_error *error)
{
    if (descriptor_write(file->descriptor, bytes))
        return ROWMILL_OK;
    return error_from_system(error, errno, "write", file->path);
}

/* A link cannot replace a file, so the hidden name is a step on the way. */
static bool give_name(atomic_file *file)
{
    if (file->state == NAMELESS) {
        char link[32];
        (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file->descriptor);
        if (linkat(AT_FDCWD, link, AT_FDCWD, file->hidden_path, AT_SYMLINK_FOLLOW) != 0)
            return false;
        file->state = HIDDEN;
    }
    /* A network file system may report a failed write only now. */
    int closed = close(file->descriptor);
    file->descriptor = -1;
    if (closed != 0 || (file->state == HIDDEN && rename(file->hidden_path, file->path) != 0))
        return false;
    file->state = IN_PLACE;
    return true;
}

rowmill_status atomic_file_commit(atomic_file *file, rowmill_error *error)
{
    rowmill_status status =
        give_name(file) ? ROWMILL_OK : error_from_system(error, errno, "write", file->path);
    atomic_file_discard(file);
    return status;
}

void atomic_file_discard(atomic_file *file)
{
    if (file == NULL)
        return;
    descriptor_close(file->descriptor);
    if (file->state == HIDDEN)
        unlink(file->hidden_path);
    free(file);
}
