#include "io/file/small_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "base/error.h"
#include "io/file/fd.h"

enum { READ_SIZE = 64 * KIB };

static rowmill_status read_all(int fd, const char *path, int64_t max_bytes, byte_buffer *contents,
                               rowmill_error *error)
{
    for (int64_t total = 0; total <= max_bytes;) {
        if (!buffer_reserve(contents, READ_SIZE))
            return error_out_of_memory(error);
        int64_t count = fd_read(fd, contents->data + contents->size, READ_SIZE);
        if (count < 0)
            return error_from_system(error, errno, "read", path);
        if (count == 0) {
            contents->data[contents->size] = '\0';
            return ROWMILL_OK;
        }
        contents->size += (size_t)count;
        total += count;
    }
    rowmill_error_set(error, ROWMILL_LIMIT_ERROR, "the file is larger than %" PRId64 " bytes",
                      max_bytes);
    error_name_file(error, path, 0);
    return ROWMILL_LIMIT_ERROR;
}

rowmill_status small_file_read(const char *path, int64_t max_bytes, byte_buffer *contents,
                               rowmill_error *error)
{
    int fd = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return error_from_system(error, errno, "open", path);
    rowmill_status status = read_all(fd, path, max_bytes, contents, error);
    fd_close(fd);
    return status;
}
