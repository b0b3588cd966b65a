/* The containers that are read through libarchive: xz compression, and zip, 7z and tar archives. */
#ifndef IO_CODEC_LIBARCHIVE_H
#define IO_CODEC_LIBARCHIVE_H

#include "io/byte_stream.h"
#include "io/codec/detect.h"

typedef enum { ENTRY_FILE, ENTRY_DIRECTORY, ENTRY_LINK_OR_DEVICE } entry_kind;

typedef struct {
    const char *name; /* Is valid until the next entry is read, and NULL after the last entry. */
    int64_t size;
    entry_kind kind;
} libarchive_entry;

/* Pushes a decoder onto the stack at `top`, which the caller closes even on failure.
 * `seekable_size` is the size of that stream if it supports byte_stream_seek, and -1 otherwise. Zip
 * and 7z archives must be seekable. */
ROWMILL_MUST_CHECK rowmill_status libarchive_push_decoder(byte_stream **top, container_kind kind,
                                                          int64_t seekable_size,
                                                          rowmill_error *error);

/* Moves the stream of an archive to its next entry, whose bytes it then gives. */
ROWMILL_MUST_CHECK rowmill_status libarchive_next_entry(byte_stream *archive,
                                                        libarchive_entry *entry,
                                                        rowmill_error *error);

#endif
