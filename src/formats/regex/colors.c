#include "formats/regex/colors.h"

#include "rowmill/adapter.h"

enum { ESCAPE = 0x1B };

const char *colors_skip(const char *at)
{
    while (at[0] == ESCAPE && at[1] == '[') {
        const char *last = at + 2 + strspn(at + 2, "0123456789;");
        if (*last != 'm')
            break;
        at = last + 1;
    }
    return at;
}

bool colors_remove(rowmill_text *line, byte_buffer *copy)
{
    if (LIKELY(memchr(line->data, ESCAPE, line->size) == NULL))
        return true;
    copy->size = 0;
    if (!buffer_reserve(copy, line->size + ROWMILL_PADDING))
        return false;
    const char *end = line->data + line->size;
    for (const char *at = colors_skip(line->data); at < end; at = colors_skip(at + 1))
        copy->data[copy->size++] = *at;
    memset(copy->data + copy->size, 0, ROWMILL_PADDING);
    *line = buffer_text(copy);
    return true;
}

rowmill_text colors_drop_visible(rowmill_text line, size_t count)
{
    const char *at = line.data;
    for (; count > 0; count--)
        at = colors_skip(at) + 1;
    return text_between(at, line.data + line.size);
}
