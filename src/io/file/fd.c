#include "io/file/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int64_t fd_read_at(int fd, int64_t offset, char *out, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(fd, out + done, size - done, offset + (int64_t)done);
        if (got == 0)
            break;
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return -1;
    }
    return (int64_t)done;
}

int64_t fd_read(int fd, char *out, size_t capacity)
{
    for (;;) {
        ssize_t got = read(fd, out, capacity);
        if (got >= 0 || errno != EINTR)
            return got;
    }
}

bool fd_write(int fd, rowmill_text bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(fd, bytes.data + done, bytes.size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

void fd_close(int fd)
{
    if (fd >= 0)
        close(fd);
}

int fd_open_temporary(void)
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

bool path_print(char out[PATH_MAX], const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    int size = vsnprintf(out, PATH_MAX, pattern, arguments);
    va_end(arguments);
    if (size >= PATH_MAX)
        errno = ENAMETOOLONG;
    return size >= 0 && size < PATH_MAX;
}
