/* Recognizing containers, which are compressed files and archives, by their first bytes. */
#ifndef IO_CODEC_DETECT_H
#define IO_CODEC_DETECT_H

#include "io/byte_stream.h"

typedef enum {
    PACKING_NONE,
    PACKING_GZIP,
    PACKING_BZIP2,
    PACKING_ZSTD,
    PACKING_LZ4,
    PACKING_XZ,
    /* The kinds from here on are archives. */
    PACKING_ZIP,
    PACKING_7Z,
    PACKING_TAR
} packing;

enum { PACKING_HEAD_SIZE = 512 };

static inline bool container_is_archive(packing kind)
{
    return kind >= PACKING_ZIP;
}

const char *container_name(packing kind);

/* `head` is the first CONTAINER_HEAD_SIZE bytes of the file, or all of a shorter one. The extension
 * of `name` matters only if the file ends in the middle of a signature. It then distinguishes a
 * truncated container from a short text. */
packing container_recognize(rowmill_text head, const char *name);

/* Returns the last extension of `name` that is not that of a container. It may be empty. */
rowmill_text container_inner_extension(const char *name);

/* Reads `input` to its end, and fails unless all of it, and the `unused` bytes before it, are
 * zeros. Zeros at the end of a file are padding. Zeros between two streams are an error, because
 * they may be what is left of a damaged stream. */
ROWMILL_MUST_CHECK rowmill_status container_check_end(packing kind, rowmill_text unused,
                                                      byte_stream *input, rowmill_error *error);

/* Each of these fills `error` and returns its status. */
rowmill_status container_fail_as_truncated(packing kind, rowmill_error *error);
rowmill_status container_fail_as_corrupt(packing kind, const char *reason, rowmill_error *error);
rowmill_status container_fail_as_trailing_bytes(packing kind, rowmill_error *error);
rowmill_status container_fail_as_unsupported(packing kind, const char *package,
                                             rowmill_error *error);

#endif
