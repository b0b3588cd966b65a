#include "formats/csv/grammar/record.h"

#include "formats/csv/grammar/unescape.h"

typedef struct {
    const csv_dialect *dialect;
    const char *at;
    const char *end;
    const char *resume; /* After an unclosed quote, the end of the line on which it opened. */
    csv_record record;
} record_reader;

/* The escape character escapes only a delimiter, a line end, a quote or itself. Before any other
 * byte it is plain text, as in C:\data, unless the file is a dump. */
static bool starts_escape(const csv_dialect *dialect, const char *at, const char *end)
{
    return *at == dialect->escape && end - at > 1 &&
           (dialect->unescapes || csv_ends_field(dialect, at + 1, end) || at[1] == dialect->quote ||
            at[1] == dialect->escape);
}

static bool holds(rowmill_text text, int byte)
{
    return byte != CSV_NO_CHAR && memchr(text.data, byte, text.size) != NULL;
}

const char *csv_find_closing_quote(const csv_dialect *dialect, const char *at, const char *end)
{
    while (at < end) {
        if (dialect->escape == CSV_NO_CHAR &&
            (at = memchr(at, dialect->quote, (size_t)(end - at))) == NULL)
            break;
        bool is_quote = *at == dialect->quote;
        if (is_quote && (at + 1 == end || at[1] != dialect->quote))
            return at;
        at += is_quote || starts_escape(dialect, at, end) ? 2 : 1;
    }
    return end;
}

static csv_field read_bare_field(record_reader *reader)
{
    const csv_dialect *dialect = reader->dialect;
    const char *start = reader->at, *at = start, *end = reader->end;
    bool is_encoded = false, has_quote = false;
    for (; at < end; at++) {
        if (csv_may_end_field(dialect, *at) && csv_ends_field(dialect, at, end))
            break;
        has_quote |= *at == dialect->quote;
        if (starts_escape(dialect, at, end)) {
            is_encoded = true;
            at++;
        }
    }
    reader->at = at;
    reader->record.has_stray_quote |= has_quote;
    rowmill_text text = text_between(start, at);
    /* A dump spells its nulls, so an empty field in it is empty text. */
    bool is_null = dialect->unescapes ? text_equals(text, TEXT("\\N")) : text.size == 0;
    return (csv_field){
        .text = text, .is_null = is_null, .is_encoded = is_encoded, .has_stray_quote = has_quote};
}

/* Only a record's first fault is reported. */
static void note_fault(csv_record *record, csv_record_kind kind, const char *fault)
{
    if (csv_is_malformed(record))
        return;
    record->kind = kind;
    record->fault = fault;
}

static csv_field read_quoted_field(record_reader *reader)
{
    const csv_dialect *dialect = reader->dialect;
    const char *opening = reader->at, *end = reader->end;
    const char *closing = csv_find_closing_quote(dialect, opening + 1, end);
    rowmill_text text = text_between(opening + 1, closing);
    bool spans_lines = holds(text, '\n') || holds(text, '\r');
    reader->record.spans_lines |= spans_lines;
    reader->at = closing == end ? end : closing + 1;

    bool text_follows = !csv_ends_field(dialect, reader->at, end);
    /* If the supposed closing quote is on a later line, at the start of a field and with text after
     * it, then it really opens that field, and this one was never closed. */
    if (closing == end ||
        (text_follows && spans_lines && csv_starts_field(dialect, opening, closing))) {
        note_fault(&reader->record, CSV_UNCLOSED_QUOTE, opening);
        reader->resume = csv_find_line_end(opening, end);
    } else if (text_follows) {
        note_fault(&reader->record, CSV_TEXT_AFTER_QUOTE, reader->at);
        read_bare_field(reader);
    }
    return (csv_field){.text = text,
                       .is_quoted = true,
                       .is_encoded = holds(text, dialect->quote) || holds(text, dialect->escape)};
}

const char *csv_skip_characters(const char *at, const char *end, size_t count)
{
    for (; at < end && !csv_is_line_end(*at); at++)
        if (csv_starts_character(*at) && count-- == 0)
            break;
    return at;
}

static csv_field read_fixed_field(record_reader *reader)
{
    const csv_columns *columns = &reader->dialect->columns;
    const char *start = reader->at, *end = reader->end;
    size_t index = reader->record.width;
    bool is_open_ended = index + columns->are_detected >= columns->count;
    const char *at =
        csv_skip_characters(start, end, is_open_ended ? SIZE_MAX : columns->widths[index]);
    if (columns->are_detected && at < end && csv_cuts_word(start, at))
        note_fault(&reader->record, CSV_MISALIGNED, at);
    reader->at = at;
    rowmill_text text = csv_trim_blanks(start, at);
    return (csv_field){.text = text, .is_null = text.size == 0};
}

static csv_field read_field(record_reader *reader)
{
    if (reader->dialect->separation == CSV_FIXED)
        return read_fixed_field(reader);
    if (reader->dialect->separation == CSV_WHITESPACE)
        reader->at = csv_skip_blanks(reader->at, reader->end);
    bool is_quoted = reader->at < reader->end && *reader->at == reader->dialect->quote;
    return is_quoted ? read_quoted_field(reader) : read_bare_field(reader);
}

/* Moves past the delimiter after a field, and returns whether another field follows. */
static bool skip_delimiter(record_reader *reader)
{
    const csv_dialect *dialect = reader->dialect;
    if (dialect->separation == CSV_FIXED)
        return reader->record.width < dialect->columns.count;
    size_t size = csv_delimiter_at(dialect, reader->at, reader->end);
    reader->at += size;
    return size > 0 && (dialect->separation == CSV_DELIMITED ||
                        !csv_ends_field(dialect, reader->at, reader->end));
}

csv_field csv_read_field(const csv_dialect *dialect, size_t index, const char **at, const char *end)
{
    record_reader reader = {.dialect = dialect, .at = *at, .end = end, .record.width = index};
    csv_field field = read_field(&reader);
    if (csv_is_malformed(&reader.record))
        field.text = text_between(*at, reader.at);
    skip_delimiter(&reader);
    *at = reader.at;
    return field;
}

static void read_fields(record_reader *reader, csv_field *fields, size_t capacity)
{
    csv_record *record = &reader->record;
    do {
        csv_field field = read_field(reader);
        bool has_value = !csv_is_empty(field) || (reader->dialect->unescapes && record->width > 0);
        if (record->kind == CSV_BLANK && has_value)
            record->kind = CSV_FIELDS;
        if (record->width < capacity)
            fields[record->width] = field;
        record->width++;
    } while (reader->resume == NULL && skip_delimiter(reader));
}

/* Only blanks may follow the last column of a fixed-width line. */
static void finish_fixed_line(record_reader *reader)
{
    const char *rest = csv_skip_blanks(reader->at, reader->end);
    reader->at = csv_find_line_end(rest, reader->end);
    if (reader->at > rest)
        note_fault(&reader->record, CSV_TEXT_AFTER_COLUMNS, rest);
}

csv_record csv_read_record(const csv_dialect *dialect, rowmill_text text, bool ends_file,
                           csv_field *fields, size_t capacity)
{
    record_reader reader = {
        dialect, text.data, text.data + text.size, NULL, {.kind = CSV_BLANK, .start = text.data}};
    csv_record *record = &reader.record;
    if (dialect->comment_prefix.size > 0 && text_starts_with(text, dialect->comment_prefix)) {
        record->kind = CSV_COMMENT;
        reader.at = csv_find_line_end(reader.at, reader.end);
    } else {
        read_fields(&reader, fields, capacity);
    }
    if (dialect->separation == CSV_FIXED)
        finish_fixed_line(&reader);
    if (dialect->unescapes && text_equals(text_between(text.data, reader.at), TEXT("\\.")))
        record->kind = CSV_END_MARK;
    if (!ends_file && csv_line_is_incomplete(csv_find_line_end(reader.at, reader.end), reader.end))
        record->kind = CSV_INCOMPLETE;
    record->end = reader.resume != NULL ? reader.resume : reader.at;
    record->next = csv_skip_line_end(record->end, reader.end);
    return *record;
}

size_t csv_decode(const csv_dialect *dialect, csv_field field, char *out)
{
    size_t size = 0;
    const char *end = field.text.data + field.text.size;
    for (const char *at = field.text.data; at < end; at++) {
        bool is_escape = starts_escape(dialect, at, end);
        if (is_escape || (field.is_quoted && *at == dialect->quote))
            at++;
        out[size++] = (char)(is_escape && dialect->unescapes ? csv_unescape(&at, end) : *at);
    }
    return size;
}

const char *csv_describe_fault(const csv_record *record)
{
    if (record->kind == CSV_UNCLOSED_QUOTE)
        return "the quote that opens here is never closed (the file may be cut short; if its "
               "quotes are plain text, set quote_char to \"\")";
    if (record->kind == CSV_TEXT_AFTER_COLUMNS)
        return "text follows the last column (widths must cover the whole line; use drop to leave "
               "a column out, or skip_rows or skip_footer if the line is no row)";
    if (record->kind == CSV_MISALIGNED)
        return "a value crosses the edge of a column that was found from the alignment (set "
               "widths, or delimiter to \"whitespace\"; or skip_footer if it is a footer)";
    return "text follows a closing quote (a quote within quotes must be doubled; set escape_char "
           "if it is written \\\", or quote_char to \"\" if quotes are plain text)";
}

rowmill_text csv_without_ctrl_z(const csv_dialect *dialect, rowmill_text text)
{
    size_t size = text.size;
    while (size > 0 && csv_is_line_end(text.data[size - 1]))
        size--;
    if (dialect->delimiter == CSV_CTRL_Z)
        return text;
    for (; size > 0 && text.data[size - 1] == CSV_CTRL_Z; size--)
        text.size = size - 1;
    return text;
}

const char *csv_find_footer(const char *start, const char *end, int64_t lines)
{
    const char *at = end;
    while (lines > 0 && at > start && is_space(at[-1]))
        at--;
    for (; lines > 0 && at > start; lines--) {
        if (csv_is_line_end(at[-1]))
            at -= 1 + (at - start > 1 && at[-2] == '\r' && at[-1] == '\n');
        while (at > start && !csv_is_line_end(at[-1]))
            at--;
    }
    return at;
}
