#include "io/file/fd.h"

#include <errno.h>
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
