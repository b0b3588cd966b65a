/* Writing into a buffer through a pointer, which the compiler can keep in a register.
 *
 * Every function of this folder that puts text takes the place to write at, and returns the place
 * after its text. That may be in another allocation, or NULL if memory has run out. The buffer's
 * own `size` is brought up to date only when it grows. */
#ifndef WRITE_TEXT_PAGE_H
#define WRITE_TEXT_PAGE_H

#include "base/buffer.h"
#include "value/print.h"

/* Whoever makes room gets this much more: enough for a printed value and some punctuation. */
enum { PAGE_SLACK = PRINT_CAPACITY + 16 };

static inline char *page_start(byte_buffer *page)
{
    page->size = 0;
    return buffer_reserve(page, PAGE_SLACK) ? page->data : NULL;
}

HOT_INLINE char *page_make_room(byte_buffer *page, char *out, size_t size)
{
    if (LIKELY((size_t)(page->data + page->capacity - out) >= size + PAGE_SLACK))
        return out;
    page->size = (size_t)(out - page->data);
    return buffer_reserve(page, size + PAGE_SLACK) ? page->data + page->size : NULL;
}

/* Copies text for which there is room. Most values are short, and a copy of a fixed size needs no
 * call, so one is made if the memory up to `readable_end` allows it. */
HOT_INLINE char *page_copy(char *out, rowmill_text text, const char *readable_end)
{
    enum { SHORT_COPY = 32 };
    if (LIKELY(text.size <= SHORT_COPY && readable_end - text.data >= SHORT_COPY))
        memcpy(out, text.data, SHORT_COPY);
    else
        memcpy(out, text.data, text.size);
    return out + text.size;
}

#endif
