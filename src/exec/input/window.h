/* A window is a copy of some bytes of an input, followed by the zeros that adapters are promised.
 */
#ifndef EXEC_INPUT_WINDOW_H
#define EXEC_INPUT_WINDOW_H

#include "base/slab_allocator.h"
#include "exec/input/decoded_input.h"

/* A zeroed struct is empty. Free `memory` afterwards. */
typedef struct {
    block memory;
    rowmill_text bytes;
    bool ends_file;
    rowmill_status failure; /* How the read failed after the good bytes in `bytes`, if it did. */
    int64_t read_end; /* The offset after the last byte that was read, even if that was left out. */
} input_window;

/* Takes room for `size` bytes from `allocator` before the first read. Without it, or for a longer
 * read, the window uses the C library's allocator. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool window_reserve(input_window *window, slab_allocator *allocator,
                                       size_t size);

/* Reads up to `size` bytes, and leaves out a last character that would be cut in two. It fails only
 * if memory runs out. A failure of the input goes into window->failure and `error`, so that the
 * rows before it can still be parsed. So does INPUT_PAUSED: see decoded_input_read. */
ROWMILL_MUST_CHECK rowmill_status window_read(input_window *window, decoded_input *input,
                                              int64_t offset, int64_t patient_until, size_t size,
                                              rowmill_error *error);

#endif
