/* Opens the bytes of a file in the form that its adapter wants, and gives the adapter's `open` its
 * head. The form is text, raw bytes, or a member of a zip file that the adapter chooses. */
#ifndef EXEC_INPUT_HEAD_READER_H
#define EXEC_INPUT_HEAD_READER_H

#include "adapter/open_context.h"
#include "exec/input/scan_config.h"
#include "exec/input/window.h"

/* Set the members up to `settings`, and zero the rest. */
typedef struct {
    rowmill_opening opening; /* It comes first, so that its callbacks can find the rest from it. */
    const scan_config *config;
    size_t index; /* Of the file, in the source. */
    decoded_input_settings settings;

    /* The caller takes it. It is NULL until a container's member is entered. */
    decoded_input *bytes;
    input_window head;
    int64_t head_offset;
    rowmill_error read_error;

    zip_directory directory; /* It is empty unless the file is a container. */
    zip_member_list members; /* Those that `bytes` gives. The caller takes them too. */
    int64_t max_expanded_size;
    int64_t expanded_size; /* Of all the members that have been entered. */
} head_reader;

/* Reads the first head. If `*adapter` is NULL, and the options name an adapter or the file is one
 * of raw bytes or a container, this sets it. A format of text is left for the caller to recognize.
 */
ROWMILL_MUST_CHECK rowmill_status head_reader_start(head_reader *reader,
                                                    const rowmill_adapter **adapter,
                                                    rowmill_error *error);

/* Frees all but `bytes` and `members`. */
void head_reader_free(head_reader *reader);

#endif
