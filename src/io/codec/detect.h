/* Recognizing containers, which are compressed files and archives, by their first bytes. */
#ifndef IO_CODEC_DETECT_H
#define IO_CODEC_DETECT_H

#include "io/byte_stream.h"

typedef enum {
    CONTAINER_NONE,
    CONTAINER_GZIP,
    CONTAINER_BZIP2,
    CONTAINER_ZSTD,
    CONTAINER_LZ4,
    CONTAINER_XZ,
    /* The kinds from here on are archives. */
    CONTAINER_ZIP,
    CONTAINER_7Z,
    CONTAINER_TAR
} container_kind;

enum { CONTAINER_HEAD_SIZE = 512 };

static inline bool container_is_archive(container_kind kind)
{
    return kind >= CONTAINER_ZIP;
}

const char *container_name(container_kind kind);

/* `head` is the first CONTAINER_HEAD_SIZE bytes of the file, or all of a shorter one. The extension
 * of `name` matters only if the file ends in the middle of a signature. It then distinguishes a
 * truncated container from a short text. */
container_kind container_recognize(rowmill_text head, const char *name);

/* Returns the last extension of `name` that is not that of a container. It may be empty. */
rowmill_text container_inner_extension(const char *name);

/* Reads `input` to its end, and fails unless all of it is zeros. Zeros at the end of a file are
 * padding. Zeros between two streams are an error, because they may be what is left of a damaged
 * stream. */
ROWMILL_MUST_CHECK rowmill_status container_check_end(container_kind kind, byte_stream *input,
                                                      rowmill_error *error);

/* Each of these fills `error` and returns its status. */
rowmill_status container_fail_as_truncated(container_kind kind, rowmill_error *error);
rowmill_status container_fail_as_corrupt(container_kind kind, const char *reason,
                                         rowmill_error *error);
rowmill_status container_fail_as_trailing_bytes(container_kind kind, rowmill_error *error);
rowmill_status container_fail_as_unsupported(container_kind kind, const char *package,
                                             rowmill_error *error);

#endif
