#include "formats/csv/grammar/record.h"

typedef struct {
    const csv_dialect *dialect;
    const char *at;
    const char *end;
    const char *resume; /* After an unclosed quote, the end of the line on which it opened. */
    csv_record record;
} record_reader;

/* The escape character escapes only a delimiter, a line end, a quote or itself. Before any other
 * byte it is plain text, as in C:\data. */
static bool starts_escape(const csv_dialect *dialect, const char *at, const char *end)
{
    return *at == dialect->escape && end - at > 1 &&
           (csv_ends_field(dialect, at[1]) || at[1] == dialect->quote || at[1] == dialect->escape);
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
    for (; at < end && !csv_ends_field(dialect, *at); at++) {
        has_quote |= *at == dialect->quote;
        if (starts_escape(dialect, at, end)) {
            is_encoded = true;
            at++;
        }
    }
    reader->at = at;
    reader->record.has_stray_quote |= has_quote;
    return (csv_field){text_between(start, at), false, is_encoded, has_quote};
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

    bool text_follows = reader->at < end && !csv_ends_field(dialect, *reader->at);
    /* If the supposed closing quote is on a later line, at the start of a field and with text after
     * it, then it really opens that field, and this one was never closed. */
    if (closing == end || (text_follows && spans_lines && csv_ends_field(dialect, closing[-1]))) {
        note_fault(&reader->record, CSV_UNCLOSED_QUOTE, opening);
        reader->resume = csv_find_line_end(opening, end);
    } else if (text_follows) {
        note_fault(&reader->record, CSV_TEXT_AFTER_QUOTE, reader->at);
        read_bare_field(reader);
    }
    return (csv_field){text, true, holds(text, dialect->quote) || holds(text, dialect->escape),
                       false};
}

static csv_field read_field(record_reader *reader)
{
    bool is_quoted = reader->at < reader->end && *reader->at == reader->dialect->quote;
    return is_quoted ? read_quoted_field(reader) : read_bare_field(reader);
}

static void skip_delimiter(record_reader *reader)
{
    reader->at++;
    if (reader->dialect->skips_space && reader->at < reader->end && *reader->at == ' ')
        reader->at++;
}

csv_field csv_read_field(const csv_dialect *dialect, const char **at, const char *end)
{
    record_reader reader = {.dialect = dialect, .at = *at, .end = end};
    csv_field field = read_field(&reader);
    if (csv_is_malformed(&reader.record))
        field.text = text_between(*at, reader.at);
    if (reader.at < end)
        skip_delimiter(&reader);
    *at = reader.at;
    return field;
}

static void read_fields(record_reader *reader, csv_field *fields, size_t capacity)
{
    const csv_dialect *dialect = reader->dialect;
    csv_record *record = &reader->record;
    for (;;) {
        csv_field field = read_field(reader);
        if (record->kind == CSV_BLANK && !csv_is_null(field))
            record->kind = CSV_FIELDS;
        if (record->width < capacity)
            fields[record->width] = field;
        record->width++;
        if (reader->at == reader->end || *reader->at != dialect->delimiter || reader->resume)
            return;
        skip_delimiter(reader);
    }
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
    if (!ends_file && csv_line_is_incomplete(reader.at, reader.end))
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
        if (starts_escape(dialect, at, end) || (field.is_quoted && *at == dialect->quote))
            at++;
        out[size++] = *at;
    }
    return size;
}

const char *csv_describe_fault(const csv_record *record)
{
    if (record->kind == CSV_UNCLOSED_QUOTE)
        return "the quote that opens here is never closed (the file may be cut short; if its "
               "quotes are plain text, set quote_char to \"\")";
    return "text follows a closing quote (a quote within quotes must be doubled; set escape_char "
           "if it is written \\\", or quote_char to \"\" if quotes are plain text)";
}
