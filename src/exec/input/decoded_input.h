/* One open input as decompressed UTF-8, without leading byte order marks, read by offset.
 *
 * A plain file is read where asked. Any other input is decoded front to back, and what has been
 * decoded is held until it is released. Every function but decoded_input_close may be called from
 * several threads at once. */
#ifndef EXEC_INPUT_DECODED_INPUT_H
#define EXEC_INPUT_DECODED_INPUT_H

#include "io/source/source.h"
#include "simd/kernel.h"

typedef struct decoded_input decoded_input;

typedef struct {
    const char *encoding; /* The option, or NULL for what a BOM or an XML declaration says. */
    kernel_id kernel;
    int threads;        /* That may decode ahead; with 0, decoded_input_read decodes. */
    int64_t read_ahead; /* How many decoded bytes they may hold beyond the furthest read. */

    /* Asked about ten times a second by each thread that waits for input; true ends that wait with
     * ROWMILL_CANCELLED. May be NULL. */
    bool (*is_cancelled)(void *context);
    void *context;
} decoded_input_settings;

ROWMILL_MUST_CHECK rowmill_status decoded_input_open(rowmill_source *source, size_t index,
                                                     const decoded_input_settings *settings,
                                                     decoded_input **opened, rowmill_error *error);

/* Stops its threads promptly. Accepts NULL. */
void decoded_input_close(decoded_input *input);

/* The decoded size of an input that is read where asked, else -1. */
int64_t decoded_input_size(const decoded_input *input);

/* Copies up to `size` bytes from `offset`, which has not been released, and sets `got`. Fewer than
 * asked with ROWMILL_OK is the end of the input. On failure `got` still counts the good bytes
 * before the fault, and the same read fails in the same way again. */
ROWMILL_MUST_CHECK rowmill_status decoded_input_read(decoded_input *input, int64_t offset,
                                                     char *out, size_t size, size_t *got,
                                                     rowmill_error *error);

/* Nothing before `offset` will be asked for again. It may lie beyond all that was read. */
void decoded_input_release(decoded_input *input, int64_t offset);

/* The line, from 1, of an offset that has been read and not released; 0 if it cannot be told. Calls
 * with rising offsets take linear time in all. */
int64_t decoded_input_line_at(decoded_input *input, int64_t offset);

/* About how many stored bytes gave the decoded bytes before `offset`, for progress. */
int64_t decoded_input_stored_offset(decoded_input *input, int64_t offset);

/* Fails if the file has changed or been replaced since its source first opened it. */
ROWMILL_MUST_CHECK rowmill_status decoded_input_check_unchanged(decoded_input *input,
                                                                rowmill_error *error);

/* The format's extension in lower case, past those of compression and archives; may be empty. */
const char *decoded_input_extension(const decoded_input *input);

/* For `inspect`: such as "gzip" and "UTF-16LE", or NULL for none and for UTF-8. */
const char *decoded_input_compression(const decoded_input *input);
const char *decoded_input_encoding(const decoded_input *input);

#endif
