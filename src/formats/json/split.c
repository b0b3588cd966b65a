/* Guesses where a row starts. These bytes have no padding, and may start inside a string. */
#include "formats/json/split.h"

#include <stdlib.h>

#include "formats/json/format.h"
#include "formats/json/outline.h"

/* Items that run on for this long are taken for rows, and not for a list inside one. */
enum { MIN_ROW_LIST_BYTES = 16 * 1024 };

/* The last byte before `at` that is no space, or 0. */
static char byte_before(rowmill_text bytes, const char *at)
{
    while (at > bytes.data && is_space(at[-1]))
        at--;
    return (char)(at > bytes.data ? at[-1] : '\0');
}

bool json_follows_separator(rowmill_text bytes, const char *at)
{
    char before = byte_before(bytes, at);
    return before == ',' || before == '[' || (before == '{' && *at == '"');
}

static size_t split_at_line(rowmill_text bytes)
{
    size_t at = rowmill_split_at_line(NULL, bytes, TEXT(""));
    while (at < bytes.size && is_space(bytes.data[at]))
        at++;
    return at;
}

/* Only top-level values follow each other without a comma. */
static size_t split_between_roots(rowmill_text bytes)
{
    for (size_t at = 1; at < bytes.size; at++) {
        if (json_opens(bytes.data[at]) && json_closes(byte_before(bytes, bytes.data + at)))
            return at;
    }
    return bytes.size;
}

static size_t split_at_row_prefix(const json_format *format, rowmill_text bytes)
{
    const char *end = bytes.data + bytes.size;
    for (const char *at = bytes.data;
         (at = memmem(at, (size_t)(end - at), format->row_prefix, format->row_prefix_size)) != NULL;
         at++) {
        if (json_follows_separator(bytes, at))
            return (size_t)(at - bytes.data);
    }
    return bytes.size;
}

/* Follows the items from `first`. NULL if they run on; else where they stop being items. */
static const char *end_of_items(json_scanner *scanner, const char *first)
{
    for (const char *at = first; at - first < MIN_ROW_LIST_BYTES; at = json_skip_space(at + 1)) {
        at = json_skip_value(scanner, at, 0);
        if (at == NULL)
            return scanner->fault.kind == JSON_INCOMPLETE ? NULL : scanner->fault.at;
        at = json_skip_space(at);
        if (*at != ',')
            return at == scanner->end ? NULL : at;
    }
    return NULL;
}

/* An array that closes was inside a row, unless no other follows it. */
static size_t find_long_list(const json_format *format, json_scanner *scanner, const char *start,
                             size_t otherwise)
{
    const char *at = start;
    while ((at = memchr(at, ',', (size_t)(scanner->end - at))) != NULL) {
        const char *item = json_skip_space(at + 1);
        at = item;
        if (item == scanner->end || (format->row_prefix_size > 0 && *item != format->row_prefix[0]))
            continue;
        at = end_of_items(scanner, item);
        if (at == NULL)
            return (size_t)(item - start);
        if (*at == ']')
            otherwise = (size_t)(item - start);
    }
    return otherwise;
}

static size_t split_by_structure(const json_format *format, rowmill_text bytes)
{
    char *padded = calloc(bytes.size + ROWMILL_PADDING, 1);
    if (padded == NULL)
        return bytes.size;
    memcpy(padded, bytes.data, bytes.size);
    json_scanner scanner = {.end = padded + bytes.size, .max_depth = format->max_depth};
    size_t found = find_long_list(format, &scanner, padded, bytes.size);
    buffer_free(&scanner.closers);
    free(padded);
    return found;
}

size_t json_split(const void *any_format, rowmill_text bytes, rowmill_text state)
{
    const json_format *format = any_format;
    char closer = outline_saved_closer(state);
    if (closer == '\0')
        return format->layout == JSON_LINES ? split_at_line(bytes) : split_between_roots(bytes);
    if (format->row_prefix_is_distinct)
        return split_at_row_prefix(format, bytes);
    return closer == ']' ? split_by_structure(format, bytes) : bytes.size;
}
