/* What libarchive reads for us: zstd, lz4 and xz, and the archives zip, 7z and tar. */
#ifndef IO_CODEC_LIBARCHIVE_H
#define IO_CODEC_LIBARCHIVE_H

#include "io/byte_stream.h"
#include "io/codec/detect.h"

typedef struct {
    const char *name; /* Valid until the next entry; NULL past the last. */
    int64_t size;
    bool is_directory;
    bool is_link;
} unpacker_entry;

/* Stacks a decoder on `top`, which the caller closes whatever happens. `seekable_size` is the size
 * of `top` if byte_stream_seek works on it, as it must for zip and 7z, and else -1. */
ROWMILL_MUST_CHECK rowmill_status unpacker_stack(byte_stream **top, packing kind,
                                                 int64_t seekable_size, rowmill_error *error);

/* For an archive: makes the reader give the bytes of its next entry. */
ROWMILL_MUST_CHECK rowmill_status unpacker_next(byte_stream *archive, unpacker_entry *entry,
                                                rowmill_error *error);

#endif
