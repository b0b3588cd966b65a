#include "exec/input/window.h"

#include "base/error.h"
#include "base/text.h"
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

bool window_reserve(input_window *window, slab_allocator *allocator, size_t size)
{
    window->bytes = TEXT("");
    if (size + ROWMILL_PADDING > window->memory.capacity)
        block_free(&window->memory);
    return block_grow(&window->memory, allocator, size + ROWMILL_PADDING, 0);
}

rowmill_status window_read(input_window *window, decoded_input *input, int64_t offset,
                           int64_t patient_until, size_t size, rowmill_error *error)
{
    int64_t total = decoded_input_size(input);
    if (total >= 0)
        size = MIN(size, (size_t)MAX(total - offset, 0) + 1);
    if (!window_reserve(window, NULL, size))
        return error_out_of_memory(error);
    char *data = window->memory.data;
    rowmill_text *bytes = &window->bytes;
    bytes->data = data;
    window->failure =
        decoded_input_read(input, offset, patient_until, data, size, &bytes->size, error);
    window->read_end = offset + (int64_t)bytes->size;
    window->ends_file = window->failure == ROWMILL_OK && bytes->size < size;
    if (!window->ends_file && !decoded_input_is_raw(input))
        bytes->size -= cut_character_size(*bytes);
    memset(data + bytes->size, 0, ROWMILL_PADDING);
    return ROWMILL_OK;
}
