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

#endif
