/* The guess depends on the container that the rows are in, which the saved state tells:
 *
 *     none, JSON Lines       the next line
 *     none, concatenated     an opening bracket right after a closing one
 *     array or object        the next row prefix, such as {"id", if it is distinct
 *     array, otherwise       the first item of a list that is too long to be inside a row
 *     object, otherwise      the first member of such a list, if members may be rows
 *
 * Unlike a chunk, the bytes have no padding, and they may start inside a string. The engine
 * verifies the guess, so a wrong one costs only time. */
#include "formats/json/split.h"

#include <stdlib.h>

#include "formats/json/format.h"
#include "formats/json/outline.h"

/* A list of items that is this long is assumed to be the rows, and not a list inside one row. */
enum { MIN_ROW_LIST_BYTES = 16 * 1024 };

/* Returns the last byte before `at` that is not white space, or 0. */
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

/* Follows a list of items or members from `first`, and returns where it ends or is malformed.
 * Returns NULL if it goes on for MIN_ROW_LIST_BYTES or to the end of the bytes. */
static const char *end_of_items(json_scanner *scanner, const char *first, char closer)
{
    for (const char *at = first; at - first < MIN_ROW_LIST_BYTES; at = json_skip_space(at + 1)) {
        json_scalar key;
        if (closer == '}')
            at = json_scan_key(scanner, at, &key);
        if (at == NULL || (at = json_skip_value(scanner, at, 0)) == NULL)
            return scanner->fault.kind == JSON_INCOMPLETE ? NULL : scanner->fault.at;
        at = json_skip_space(at);
        if (*at != ',')
            return at == scanner->end ? NULL : at;
    }
    return NULL;
}

/* Returns the offset of the first item of a long list. A short list was probably inside a row. But
 * if no long list follows, the last short one may be the end of the rows, so it is the fallback. */
static size_t find_long_list(const json_format *format, json_scanner *scanner, const char *start,
                             char closer)
{
    size_t otherwise = (size_t)(scanner->end - start);
    const char *at = start;
    while ((at = memchr(at, ',', (size_t)(scanner->end - at))) != NULL) {
        const char *item = json_skip_space(at + 1);
        at = item;
        if (item == scanner->end || (format->row_prefix_size > 0 && !format->tables.is_on &&
                                     *item != format->row_prefix[0]))
            continue;
        at = end_of_items(scanner, item, closer);
        if (at == NULL)
            return (size_t)(item - start);
        if (*at == closer)
            otherwise = (size_t)(item - start);
    }
    return otherwise;
}

/* The scanner needs zero padding, so this works on a copy. */
static size_t split_by_structure(const json_format *format, rowmill_text bytes, char closer)
{
    char *padded = calloc(bytes.size + ROWMILL_PADDING, 1);
    if (padded == NULL)
        return bytes.size;
    memcpy(padded, bytes.data, bytes.size);
    json_scanner scanner = {.end = padded + bytes.size,
                            .max_depth = format->max_depth,
                            .accepts_half_pairs = format->accepts_half_pairs};
    size_t found = find_long_list(format, &scanner, padded, closer);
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
    /* With related tables, the records may be the items of any other array too. */
    bool has_tables = format->tables.is_on;
    if (format->row_prefix_is_distinct &&
        (!has_tables || row_state_may_hold_rows(outline_saved_rows(state)))) {
        size_t found = split_at_row_prefix(format, bytes);
        if (found < bytes.size || !has_tables)
            return found;
    }
    bool has_member_rows = format->row_prefix_size > 0 && format->row_prefix[0] == '"';
    return closer == ']' || has_tables || has_member_rows
               ? split_by_structure(format, bytes, closer)
               : bytes.size;
}
