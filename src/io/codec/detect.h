/* The kinds of compression and of archive, told by their first bytes. */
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
    PACKING_ZIP,
    PACKING_7Z,
    PACKING_TAR
} packing;

enum { PACKING_HEAD_SIZE = 512 };

static inline bool packing_is_archive(packing kind)
{
    return kind >= PACKING_ZIP;
}

const char *packing_name(packing kind);

/* `head` is the first PACKING_HEAD_SIZE bytes, or all there are. The file's `name` counts only if
 * they end before a signature would: it then tells a cut-off file from a short text. */
packing packing_recognize(rowmill_text head, const char *name);

/* The last extension of `name` that is not that of a packing; may be empty. */
rowmill_text packing_inner_extension(const char *name);

/* Reads `input` to its end, and fails unless that and the `unused` bytes before it are all zeros.
 * Zeros at the end are padding, but between two streams they may be all that is left of a third. */
ROWMILL_MUST_CHECK rowmill_status packing_check_end(packing kind, rowmill_text unused,
                                                    byte_stream *input, rowmill_error *error);

/* Errors. */
rowmill_status packing_cut_short(packing kind, rowmill_error *error);
rowmill_status packing_damaged(packing kind, const char *reason, rowmill_error *error);
rowmill_status packing_followed_by_garbage(packing kind, rowmill_error *error);
rowmill_status packing_needs_package(packing kind, const char *package, rowmill_error *error);

#endif
