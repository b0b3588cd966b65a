#include "base/quoted.h"

const char *quoted_end(const char *start, const char *end)
{
    for (const char *at = start + 1; at < end; at++) {
        if (*at != *start)
            continue;
        if (++at == end || *at != *start)
            return at;
    }
    return NULL;
}

bool quoted_read(rowmill_text quoted, byte_buffer *out)
{
    for (size_t at = 1; at + 1 < quoted.size; at += quoted.data[at] == quoted.data[0] ? 2 : 1)
        if (!buffer_append(out, quoted.data + at, 1))
            return false;
    return true;
}

bool quoted_write(rowmill_text text, byte_buffer *out)
{
    bool written = buffer_append(out, "\"", 1);
    for (size_t at = 0; written && at < text.size; at++)
        written = text.data[at] == '"' ? buffer_append(out, "\"\"", 2)
                                       : buffer_append(out, text.data + at, 1);
    return written && buffer_append(out, "\"", 1);
}
