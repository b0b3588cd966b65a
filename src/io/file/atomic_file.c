/* The temporary file has no name while it is written, so that even a killed process leaves nothing.
 * Where the file system has no unnamed files, it is written under a hidden name.
 *
 * The functions here that return bool set errno on failure. */
#include "io/file/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "io/file/fd.h"

enum { NEW_FILE_MODE = 0666, PERMISSION_BITS = 0777, MAX_LINKS = 40 };

struct atomic_file {
    int descriptor;
    enum {
        DIRECT,  /* There is no temporary file, or it has become the output. */
        UNNAMED, /* The temporary file goes away when it is closed. */
        HIDDEN   /* The temporary file is at `hidden_path`. */
    } state;
    char name[PATH_MAX];   /* As the caller spelled it, for messages. */
    char folder[PATH_MAX]; /* This and the paths below are absolute, with links resolved. */
    char final_path[PATH_MAX];
    char hidden_path[PATH_MAX];
    char descriptor_path[32]; /* Under /proc, it leads to the open file. */
};

/* Sets `folder` and `final_path`, resolving every link but one in the last component. */
static bool resolve_folder(atomic_file *file, const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *last = slash != NULL ? slash + 1 : path;
    char folder[PATH_MAX];
    return path_print(folder, "%.*s.", (int)(last - path), path) &&
           realpath(folder, file->folder) != NULL &&
           path_print(file->final_path, "%s/%s", file->folder, last);
}

/* The descriptor of this process that `final_path` stands for, or -1. */
static int named_descriptor(const atomic_file *file)
{
    char descriptors[PATH_MAX];
    if (realpath("/proc/self/fd", descriptors) == NULL || strcmp(file->folder, descriptors) != 0)
        return -1;
    const char *last = strrchr(file->final_path, '/') + 1;
    char *end = NULL;
    long number = strtol(last, &end, 10);
    return is_digit(*last) && *end == '\0' && number <= INT_MAX ? (int)number : -1;
}

/* Links are followed one at a time, because realpath fails on a link to a file that does not exist
 * yet, and would go through /dev/stdout to the file that the shell has opened for appending. */
static bool follow_links(atomic_file *file)
{
    char path[PATH_MAX];
    char target[PATH_MAX];
    memcpy(path, file->name, sizeof path);
    for (int links = 0; links < MAX_LINKS; links++) {
        if (!resolve_folder(file, path))
            return false;
        if (named_descriptor(file) >= 0)
            return true;
        ssize_t size = readlink(file->final_path, target, sizeof target - 1);
        if (size < 0)
            return errno == EINVAL || errno == ENOENT;
        target[size] = '\0';
        if (!path_print(path, "%s/%s", target[0] == '/' ? "" : file->folder, target))
            return false;
    }
    errno = ELOOP;
    return false;
}

static bool create_temporary(atomic_file *file)
{
    uint64_t unique;
    if (getentropy(&unique, sizeof unique) != 0 ||
        !path_print(file->hidden_path, "%s/.rowmill-%016" PRIx64, file->folder, unique))
        return false;
    file->descriptor = open(file->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, NEW_FILE_MODE);
    if (file->descriptor >= 0) {
        file->state = UNNAMED;
        return true;
    }
    file->descriptor =
        open(file->hidden_path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, NEW_FILE_MODE);
    if (file->descriptor >= 0)
        file->state = HIDDEN;
    return file->descriptor >= 0;
}

/* Only root may give a file away, and some file systems have no owners or modes to set. */
static bool inherit_permissions(const atomic_file *file, const struct stat *old)
{
    uid_t owner = geteuid() == 0 ? old->st_uid : (uid_t)-1;
    if (fchmod(file->descriptor, old->st_mode & PERMISSION_BITS) == 0 &&
        fchown(file->descriptor, owner, old->st_gid) == 0)
        return true;
    return errno == EPERM || errno == EACCES || errno == EINVAL || errno == ENOTSUP;
}

/* A duplicate shares the position and the append mode of the original. */
static bool duplicate(atomic_file *file, int descriptor)
{
    file->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    return file->descriptor >= 0;
}

static bool open_by_name(atomic_file *file)
{
    struct stat old;
    bool exists = stat(file->name, &old) == 0;
    if ((!exists && (errno != ENOENT || file->name[0] == '\0')) || !follow_links(file))
        return false;
    int descriptor = named_descriptor(file);
    if (descriptor >= 0)
        return duplicate(file, descriptor);
    if (!exists)
        return create_temporary(file);
    /* A rename asks nothing of the old file, so a read-only one must be refused here. */
    if (S_ISREG(old.st_mode))
        return access(file->name, W_OK) == 0 && create_temporary(file) &&
               inherit_permissions(file, &old);
    file->descriptor = open(file->name, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    return file->descriptor >= 0;
}

static rowmill_status finish_opening(atomic_file *file, const char *name, bool is_open,
                                     atomic_file **opened, rowmill_error *error)
{
    if (!is_open) {
        rowmill_status status = error_from_system(error, errno, "create", name);
        atomic_file_discard(file);
        return status;
    }
    (void)snprintf(file->descriptor_path, sizeof file->descriptor_path, "/proc/self/fd/%d",
                   file->descriptor);
    *opened = file;
    return ROWMILL_OK;
}

/* Opens `descriptor` or, if that is NULL, the file called `name`. */
static rowmill_status open_output(const char *name, const int *descriptor, atomic_file **opened,
                                  rowmill_error *error)
{
    atomic_file *file = calloc(1, sizeof *file);
    if (file == NULL)
        return error_out_of_memory(error);
    file->descriptor = -1;
    bool is_open = path_print(file->name, "%s", name) &&
                   (descriptor != NULL ? duplicate(file, *descriptor) : open_by_name(file));
    return finish_opening(file, name, is_open, opened, error);
}

rowmill_status atomic_file_open(const char *path, atomic_file **file, rowmill_error *error)
{
    return open_output(path, NULL, file, error);
}

rowmill_status atomic_file_open_descriptor(int descriptor, const char *name, atomic_file **file,
                                           rowmill_error *error)
{
    return open_output(name, &descriptor, file, error);
}

rowmill_status atomic_file_open_in(const char *folder, const char *name, atomic_file **opened,
                                   rowmill_error *error)
{
    atomic_file *file = calloc(1, sizeof *file);
    if (file == NULL)
        return error_out_of_memory(error);
    file->descriptor = -1;
    return finish_opening(file, name,
                          path_print(file->name, "%s", name) &&
                              realpath(folder, file->folder) != NULL && create_temporary(file),
                          opened, error);
}

rowmill_status atomic_file_redirect(atomic_file *file, const char *path, const char *replaced,
                                    rowmill_error *error)
{
    struct stat old;
    bool ok = path_print(file->final_path, "%s", path);
    if (ok && lstat(replaced, &old) == 0 && !S_ISLNK(old.st_mode)) {
        errno = EISDIR;
        ok = !S_ISDIR(old.st_mode) && access(replaced, W_OK) == 0 &&
             inherit_permissions(file, &old) && fsync(file->descriptor) == 0;
    }
    return ok ? ROWMILL_OK : error_from_system(error, errno, "write", file->name);
}

const char *atomic_file_final_path(const atomic_file *file)
{
    return file->state == DIRECT ? NULL : file->final_path;
}

const char *atomic_file_target(const atomic_file *file)
{
    if (file->state != DIRECT)
        return file->final_path;
    struct stat opened;
    bool is_regular = fstat(file->descriptor, &opened) == 0 && S_ISREG(opened.st_mode);
    return is_regular ? file->descriptor_path : NULL;
}

bool atomic_file_is_at(const atomic_file *file, const char *path)
{
    const char *target = atomic_file_target(file);
    if (target == NULL)
        return false;
    struct stat ours;
    struct stat theirs;
    if (stat(target, &ours) == 0 && stat(path, &theirs) == 0)
        return ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
    atomic_file other = {.descriptor = -1};
    return path_print(other.name, "%s", path) && follow_links(&other) &&
           strcmp(other.final_path, target) == 0;
}

bool atomic_file_await_room(const atomic_file *file, int timeout_ms)
{
    if (file->state != DIRECT)
        return true;
    /* If the wait itself fails, the write will tell why. */
    int ready = poll(&(struct pollfd){.fd = file->descriptor, .events = POLLOUT}, 1, timeout_ms);
    return ready > 0 || (ready < 0 && errno != EINTR);
}

rowmill_status atomic_file_write_some(atomic_file *file, rowmill_text *bytes, rowmill_error *error)
{
    ssize_t written = write(file->descriptor, bytes->data, bytes->size);
    if (written >= 0) {
        text_take_text(bytes, (size_t)written);
        return ROWMILL_OK;
    }
    struct pollfd writable = {.fd = file->descriptor, .events = POLLOUT};
    if ((errno == EAGAIN && poll(&writable, 1, -1) >= 0) || errno == EINTR)
        return ROWMILL_OK;
    return error_from_system(error, errno, "write", file->name);
}

rowmill_status atomic_file_write(atomic_file *file, rowmill_text bytes, rowmill_error *error)
{
    while (bytes.size > 0) {
        rowmill_status status = atomic_file_write_some(file, &bytes, error);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

rowmill_status atomic_file_read_back(atomic_file *file, int64_t offset, char *out, size_t size,
                                     rowmill_error *error)
{
    int64_t found = fd_read_at(file->descriptor, offset, out, size);
    if (found == (int64_t)size)
        return ROWMILL_OK;
    return error_from_system(error, found < 0 ? errno : EIO, "read back", file->name);
}

rowmill_status atomic_file_erase(atomic_file *file, int64_t offset, size_t size,
                                 rowmill_error *error)
{
    static const char ZEROS[16384] = {0};
    while (size > 0) {
        ssize_t written = pwrite(file->descriptor, ZEROS, MIN(size, sizeof ZEROS), offset);
        if (written < 0 && errno != EINTR)
            return error_from_system(error, errno, "write", file->name);
        offset += MAX(written, 0);
        size -= (size_t)MAX(written, 0);
    }
    return ROWMILL_OK;
}

rowmill_status atomic_file_empty(atomic_file *file, rowmill_error *error)
{
    if (ftruncate(file->descriptor, 0) == 0 && lseek(file->descriptor, 0, SEEK_SET) == 0)
        return ROWMILL_OK;
    return error_from_system(error, errno, "write", file->name);
}

static bool give_name(atomic_file *file)
{
    /* After a power cut, a rename can be on disk without the data, and then both versions are lost.
     * A new file puts nothing at risk, so it does not wait for the disk. */
    if (file->state != DIRECT && access(file->final_path, F_OK) == 0 &&
        fsync(file->descriptor) != 0)
        return false;
    /* linkat cannot replace a file, so an unnamed file takes the hidden name first. */
    if (file->state == UNNAMED) {
        if (linkat(AT_FDCWD, file->descriptor_path, AT_FDCWD, file->hidden_path,
                   AT_SYMLINK_FOLLOW) != 0)
            return false;
        file->state = HIDDEN;
    }
    /* A network file system may not report a failed write until the file is closed. */
    int closed = close(file->descriptor);
    file->descriptor = -1;
    if (closed != 0 || (file->state == HIDDEN && rename(file->hidden_path, file->final_path) != 0))
        return false;
    file->state = DIRECT;
    return true;
}

rowmill_status atomic_file_commit(atomic_file *file, rowmill_error *error)
{
    rowmill_status status =
        give_name(file) ? ROWMILL_OK : error_from_system(error, errno, "write", file->name);
    atomic_file_discard(file);
    return status;
}

void atomic_file_discard(atomic_file *file)
{
    if (file == NULL)
        return;
    fd_close(file->descriptor);
    if (file->state == HIDDEN)
        unlink(file->hidden_path);
    free(file);
}
