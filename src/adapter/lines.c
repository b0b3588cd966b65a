/* The public helpers of rowmill/adapter.h for formats with one record on each line. */
#include "base/text.h"
#include "rowmill/adapter.h"

/* Returns the index of the first LF or CR, or text.size. It searches in short steps, because in a
 * file whose lines end in CR, each search for LF would otherwise run to the end of the chunk. */
static size_t find_line_end(rowmill_text text)
{
    enum { STEP = 512 };
    for (size_t at = 0; at < text.size; at += STEP) {
        const char *start = text.data + at;
        size_t size = MIN(STEP, text.size - at);
        const char *line_feed = memchr(start, '\n', size);
        const char *carriage_return =
            memchr(start, '\r', line_feed != NULL ? (size_t)(line_feed - start) : size);
        if (carriage_return != NULL || line_feed != NULL)
            return (size_t)((carriage_return != NULL ? carriage_return : line_feed) - text.data);
    }
    return text.size;
}

static size_t skip_line_end(rowmill_text text, size_t end)
{
    bool is_pair = end + 1 < text.size && text.data[end] == '\r' && text.data[end + 1] == '\n';
    return MIN(end + 1 + is_pair, text.size);
}

bool rowmill_chunk_next_line(const rowmill_chunk *chunk, size_t *position, rowmill_text *line)
{
    if (*position >= chunk->size)
        return false;
    rowmill_text remaining = {chunk->data + *position, chunk->size - *position};
    size_t end = find_line_end(remaining);
    bool may_be_incomplete =
        end == remaining.size || (end + 1 == remaining.size && remaining.data[end] == '\r');
    if (may_be_incomplete && !chunk->ends_file)
        return false;
    *line = (rowmill_text){remaining.data, end};
    *position += skip_line_end(remaining, end);
    return true;
}

size_t rowmill_split_at_line(const void *format, rowmill_text bytes, rowmill_text state)
{
    (void)format;
    (void)state;
    return skip_line_end(bytes, find_line_end(bytes));
}
