/* One open input as decompressed UTF-8, without leading byte order marks, read by offset.
 *
 * A plain file is read where asked. Any other input is decoded front to back, and what has been
 * decoded is held until it is released. Every function but feed_close may be called from several
 * threads at once. */
#ifndef EXEC_FEED_H
#define EXEC_FEED_H

#include "io/source/source.h"
#include "simd/kernel.h"

typedef struct feed feed;

typedef struct {
    const char *encoding; /* The option, or NULL for what a BOM or an XML declaration says. */
    kernel_id kernel;
    int threads;        /* That may decode ahead; with 0, feed_read decodes. */
    int64_t read_ahead; /* How many decoded bytes they may hold beyond the furthest read. */

    /* Asked about ten times a second by each thread that waits for input; true ends that wait with
     * ROWMILL_CANCELLED. May be NULL. */
    bool (*is_cancelled)(void *context);
    void *context;
} feed_settings;

ROWMILL_MUST_CHECK rowmill_status feed_open(rowmill_source *source, size_t index,
                                            const feed_settings *settings, feed **opened,
                                            rowmill_error *error);

/* Stops its threads promptly. Accepts NULL. */
void feed_close(feed *input);

/* The decoded size of an input that is read where asked, else -1. */
int64_t feed_size(const feed *input);

/* Copies up to `size` bytes from `offset`, which has not been released, and sets `got`. Fewer than
 * asked with ROWMILL_OK is the end of the input. On failure `got` still counts the good bytes
 * before the fault, and the same read fails in the same way again. */
ROWMILL_MUST_CHECK rowmill_status feed_read(feed *input, int64_t offset, char *out, size_t size,
                                            size_t *got, rowmill_error *error);

/* Nothing before `offset` will be asked for again. It may lie beyond all that was read. */
void feed_release(feed *input, int64_t offset);

/* The line, from 1, of an offset that has been read and not released; 0 if it cannot be told. Calls
 * with rising offsets take linear time in all. */
int64_t feed_line_at(feed *input, int64_t offset);

/* About how many stored bytes gave the decoded bytes before `offset`, for progress. */
int64_t feed_stored_offset(feed *input, int64_t offset);

/* Fails if the file has changed or been replaced since its source first opened it. */
ROWMILL_MUST_CHECK rowmill_status feed_check_unchanged(feed *input, rowmill_error *error);

/* The format's extension in lower case, past those of compression and archives; may be empty. */
const char *feed_extension(const feed *input);

/* For `inspect`: such as "gzip" and "UTF-16LE", or NULL for none and for UTF-8. */
const char *feed_compression(const feed *input);
const char *feed_encoding(const feed *input);

#endif
