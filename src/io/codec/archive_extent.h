/* Checks that a zip or 7z archive fills its file. Such an archive is read through its index, so
 * nothing else would notice bytes outside it, such as a second archive that was joined to it. */
#ifndef IO_CODEC_ARCHIVE_EXTENT_H
#define IO_CODEC_ARCHIVE_EXTENT_H

#include "io/codec/detect.h"

/* Fails if `file`, which is seekable and has `size` bytes, holds anything besides the archive and
 * zeros after it. An archive without a whole index passes, because its reader reports that. The
 * stream is left at its start. */
ROWMILL_MUST_CHECK rowmill_status archive_check_extent(container_kind kind, byte_stream *file,
                                                       int64_t size, rowmill_error *error);

/* Checks a zip file in the same way, and peeks at the entries of its directory. */
ROWMILL_MUST_CHECK rowmill_status zip_peek_directory(byte_stream *file, int64_t size,
                                                     rowmill_text *entries, rowmill_error *error);

static inline uint64_t read_little_endian(const char *bytes, size_t size)
{
    uint64_t number = 0;
    while (size > 0)
        number = number << 8 | (unsigned char)bytes[--size];
    return number;
}

#endif
