#include "exec/input/window.h"

#include "base/error.h"
#include "rowmill/adapter.h"

/* Counts the bytes at the end of `text` that start a character and do not finish it. */
static size_t cut_character_size(rowmill_text text)
{
    for (size_t size = 1; size <= MIN(3, text.size); size++) {
        unsigned char byte = (unsigned char)text.data[text.size - size];
        if ((byte & 0xC0) != 0x80)
            return byte >= 0xC0 && size < 2U + (byte >= 0xE0) + (byte >= 0xF0) ? size : 0;
    }
    return 0;
}

rowmill_status window_read(input_window *window, decoded_input *input, int64_t offset,
                           int64_t patient_until, size_t size, rowmill_error *error)
{
    int64_t total = decoded_input_size(input);
    if (total >= 0)
        size = MIN(size, (size_t)MAX(total - offset, 0) + 1);
    byte_buffer *bytes = &window->bytes;
    if (size + ROWMILL_PADDING > bytes->capacity)
        buffer_free(bytes);
    bytes->size = 0;
    if (!buffer_reserve(bytes, size + ROWMILL_PADDING))
        return error_out_of_memory(error);
    window->failure =
        decoded_input_read(input, offset, patient_until, bytes->data, size, &bytes->size, error);
    window->read_end = offset + (int64_t)bytes->size;
    window->ends_file = window->failure == ROWMILL_OK && bytes->size < size;
    if (!window->ends_file && !decoded_input_is_raw(input))
        bytes->size -= cut_character_size(buffer_text(bytes));
    memset(bytes->data + bytes->size, 0, ROWMILL_PADDING);
    return ROWMILL_OK;
}
