/* One open input, as decompressed UTF-8 without leading byte order marks, which is read by offset.
 *
 * A plain file, which needs no decoding, is read directly at the requested offset. Any other input
 * is decoded from front to back, and the decoded bytes stay in memory until they are released.
 * Several threads may call these functions at once, except for decoded_input_close. */
#ifndef EXEC_INPUT_DECODED_INPUT_H
#define EXEC_INPUT_DECODED_INPUT_H

#include "io/source/source.h"
#include "simd/kernel.h"

typedef struct decoded_input decoded_input;

typedef struct {
    const char *encoding;           /* If NULL, a byte order mark or an XML declaration decides. */
    bool is_raw;                    /* The bytes are not text, and are only decompressed. */
    const zip_member_list *members; /* Of a container, or NULL. Only opening looks into it. */
    kernel_id kernel;
    int threads;        /* How many threads may decode ahead. If 0, decoded_input_read decodes. */
    int64_t read_ahead; /* How many decoded bytes they may hold beyond the furthest read. */
    int64_t thread_memory; /* See executor_hooks for this and the next. */
    int64_t max_window_size;

    /* Each thread that waits for input calls this about ten times a second. If it returns true, the
     * wait ends with ROWMILL_CANCELLED. May be NULL. */
    bool (*is_cancelled)(void *context);
    void *context;
} decoded_input_settings;

ROWMILL_MUST_CHECK rowmill_status decoded_input_open(rowmill_source *source, size_t index,
                                                     const decoded_input_settings *settings,
                                                     decoded_input **opened, rowmill_error *error);

/* Stops the decoding threads promptly, and frees the input. Accepts NULL. */
void decoded_input_close(decoded_input *input);

/* Returns the size of a plain file's text, or -1 for any other input. */
int64_t decoded_input_size(const decoded_input *input);

bool decoded_input_is_raw(const decoded_input *input);

/* Copies up to `size` bytes from `offset`, which must not have been released, and sets `got`. A
 * short read with ROWMILL_OK means that the input has ended. On failure, `got` still counts the
 * good bytes before the error, and repeating the read gives the same error.
 *
 * If a pipe has paused at an offset beyond `patient_until`, the read does not wait for more, but
 * returns INPUT_PAUSED with the bytes that there are. */
ROWMILL_MUST_CHECK rowmill_status decoded_input_read(decoded_input *input, int64_t offset,
                                                     int64_t patient_until, char *out, size_t size,
                                                     size_t *got, rowmill_error *error);

/* Forgets a pause, so that the next read asks the pipe again. */
void decoded_input_resume(decoded_input *input);

/* Promises that nothing before `offset` will be read again. The offset may be beyond all that has
 * been read. */
void decoded_input_release(decoded_input *input, int64_t offset);

/* Returns the line number, from 1, of an offset that has been read and not released, or 0 if it
 * cannot be determined. Raw bytes and the members of a container have no lines. A series of calls
 * with rising offsets takes linear time in total. */
int64_t decoded_input_line_at(decoded_input *input, int64_t offset);

/* Estimates how many stored bytes were decoded to reach `offset`, for reporting progress. */
int64_t decoded_input_stored_offset(decoded_input *input, int64_t offset);

/* See stored_input_check_unchanged. */
ROWMILL_MUST_CHECK rowmill_status decoded_input_check_unchanged(decoded_input *input,
                                                                bool *has_grown,
                                                                rowmill_error *error);

/* Returns the file extension in lower case, ignoring those of compressions and archives: "csv" for
 * data.CSV.gz. It may be empty. */
const char *decoded_input_extension(const decoded_input *input);

/* These return names for `inspect`, such as "gzip" and "UTF-16LE". They return NULL for no
 * compression and for UTF-8. */
const char *decoded_input_compression(const decoded_input *input);
const char *decoded_input_encoding(const decoded_input *input);

#endif
