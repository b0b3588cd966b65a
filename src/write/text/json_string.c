#include "write/text/json_string.h"

#include "base/escapes.h"

/* Subtracting sets the top bit of a byte that was smaller, and `~word` leaves out the bytes that
 * had it set before. A byte equals another if their exclusive or is smaller than 1. */
static bool has_byte_to_escape(uint64_t word)
{
    const uint64_t ones = 0x0101010101010101U;
    uint64_t borrows =
        (word - ' ' * ones) | ((word ^ '"' * ones) - ones) | ((word ^ '\\' * ones) - ones);
    return (borrows & ~word & 0x80 * ones) != 0;
}

static size_t count_plain_bytes(rowmill_text text)
{
    size_t count = 0;
    while (count + 8 <= text.size && !has_byte_to_escape(load_word(text.data + count)))
        count += 8;
    while (count < text.size && !escapes_is_needed((uint8_t)text.data[count]))
        count++;
    return count;
}

char *json_put_string(byte_buffer *page, char *out, rowmill_text text)
{
    if ((out = page_make_room(page, out, text.size)) == NULL)
        return NULL;
    *out++ = '"';
    for (;;) {
        rowmill_text plain = text_take_text(&text, count_plain_bytes(text));
        out = mempcpy(out, plain.data, plain.size);
        if (text.size == 0)
            break;
        out = escapes_put(out, (uint8_t)text_take_text(&text, 1).data[0]);
        if ((out = page_make_room(page, out, text.size)) == NULL)
            return NULL;
    }
    *out++ = '"';
    return out;
}
