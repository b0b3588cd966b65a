#include "formats/csv/grammar/quoting.h"

bool csv_uses_quoting(const csv_dialect *dialect, rowmill_text text)
{
    if (dialect->quote == CSV_NO_CHAR)
        return false;
    const char *end = text.data + text.size;
    for (const char *at = text.data; (at = memchr(at, dialect->quote, (size_t)(end - at))) != NULL;
         at++)
        if (csv_starts_field(dialect, text.data, at))
            return true;
    return false;
}

static size_t count_bytes(rowmill_text text, int byte)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == byte;
    return count;
}

static size_t count_delimiters(const csv_dialect *dialect, rowmill_text text)
{
    size_t count = 0;
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        size_t size = csv_delimiter_at(dialect, at, end);
        count += size > 0;
        at += MAX(size, 1);
    }
    return count;
}

/* In prose, such as an address, a space or a line end follows each comma or semicolon. */
static bool is_prose(const csv_dialect *dialect, rowmill_text value)
{
    if (dialect->skips_space || (dialect->delimiter != ',' && dialect->delimiter != ';'))
        return count_delimiters(dialect, value) == 0;
    for (size_t i = 0; i < value.size; i++)
        if (value.data[i] == dialect->delimiter &&
            (i + 1 == value.size || !is_space(value.data[i + 1])))
            return false;
    return true;
}

/* Whether several lines, and most of them, have `width` fields. The first line of the value follows
 * `before` other fields, and the last is followed by `after`. */
static bool has_lines_of_width(const csv_dialect *dialect, rowmill_text value, size_t before,
                               size_t after, size_t width)
{
    const char *end = value.data + value.size;
    size_t lines = 0, fitting = 0;
    for (const char *at = value.data, *line_end = NULL; line_end != end;
         at = csv_skip_line_end(line_end, end)) {
        line_end = csv_find_line_end(at, end);
        size_t delimiters = count_delimiters(dialect, text_between(at, line_end)) +
                            (at == value.data ? before : 0) + (line_end == end ? after : 0);
        lines += line_end > at || delimiters > 0;
        fitting += delimiters + 1 == width;
    }
    return fitting > 1 && 2 * fitting > lines;
}

size_t csv_find_swallowed_rows(const csv_dialect *dialect, const csv_field *fields, size_t count,
                               size_t width)
{
    for (size_t i = 0; i < count; i++)
        if (fields[i].is_quoted && !is_prose(dialect, fields[i].text) &&
            has_lines_of_width(dialect, fields[i].text, i, count - 1 - i, width))
            return i;
    return count;
}

static bool has_unpaired_quote(const csv_dialect *dialect, csv_field field)
{
    return field.has_stray_quote && count_bytes(field.text, dialect->quote) % 2 == 1;
}

/* Whether the field's last quote has text right after it, unlike the inch mark of 3" nail. */
static bool last_quote_opens(const csv_dialect *dialect, rowmill_text text)
{
    const char *after = (const char *)memrchr(text.data, dialect->quote, text.size) + 1;
    return after < text.data + text.size && *after != ' ';
}

size_t csv_find_stray_quote(const csv_dialect *dialect, const csv_field *fields, size_t count,
                            bool uses_quoting)
{
    size_t opening = count;
    for (size_t i = 0; i < count; i++) {
        rowmill_text text = fields[i].text;
        if (uses_quoting && fields[i].has_stray_quote)
            return i;
        if (!has_unpaired_quote(dialect, fields[i]))
            continue;
        if (opening < count && text.data[text.size - 1] == dialect->quote)
            return opening;
        if (last_quote_opens(dialect, text))
            opening = i;
    }
    return count;
}
