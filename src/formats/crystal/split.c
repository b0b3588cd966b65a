/* A worker that starts in the middle of a group has not seen that group's header, so its rows would
 * lack the carried values and be parsed again. We therefore prefer to split just after the last row
 * of a group, and try the outermost groups first. The worker then reads the next headers before its
 * first row, and its carried values are right unless a header further out has changed. */
#include "formats/crystal/split.h"

#include "formats/crystal/format.h"

static const char *find(const char *at, const char *end, rowmill_text needle)
{
    const char *found = memmem(at, (size_t)(end - at), needle.data, needle.size);
    return found != NULL ? found : end;
}

/* Finds the next group after `row` that starts with `tag`. Returns the end of the last row before
 * that group, or NULL. */
static const char *find_end_of_group(const crystal_split_patterns *patterns, rowmill_text tag,
                                     const char *row, const char *end)
{
    const char *group = find(row + 1, end, tag);
    if (group == end)
        return NULL;
    for (const char *next = row; next < group; next = find(next + 1, group, patterns->row_start))
        row = next;
    const char *row_end = find(row, group, patterns->row_end);
    return row_end < group ? row_end + patterns->row_end.size : NULL;
}

size_t crystal_split(const void *opaque_format, rowmill_text bytes, rowmill_text state)
{
    (void)state;
    const crystal_format *format = opaque_format;
    const crystal_split_patterns *patterns = &format->split_patterns;
    const char *end = bytes.data + bytes.size;
    if (bytes.size == 0 || patterns->row_start.size == 0)
        return bytes.size;
    const char *row = find(bytes.data + 1, end, patterns->row_start);
    /* Related tables carry no headers. */
    if (format->tables.starts_at_root)
        return (size_t)(row - bytes.data);
    for (size_t i = 0; row < end && i < patterns->group_count; i++) {
        const char *found = find_end_of_group(patterns, patterns->group_starts[i], row, end);
        if (found != NULL)
            return (size_t)(found - bytes.data);
    }
    return (size_t)(row - bytes.data);
}
