/* A worker that starts in the middle of a file cannot know whether it is inside quotes. The next
 * line is either the start of a record or the continuation of a quoted field. So the code reads a
 * few records under each assumption, and keeps the one that gives fewer implausible records. The
 * engine verifies the guess, so a wrong one costs only time. */
#include "formats/csv/split.h"

#include "formats/csv/format.h"

enum { RECORDS_COMPARED = 4 };

static csv_record read_at(const csv_format *format, const char *at, const char *end)
{
    return csv_read_record(&format->dialect, text_between(at, end), false, NULL, 0);
}

/* Whether a record suggests that reading started at the wrong place. In a file with multi-line
 * fields, a stray quote is more likely to close such a field than to mean inches. */
static bool is_implausible(const csv_format *format, const csv_record *record)
{
    if (record->kind != CSV_FIELDS)
        return csv_is_malformed(record);
    return record->width > format->width + format->has_trailing_delimiter ||
           (record->width < format->width && !format->pads_rows) ||
           (record->has_stray_quote && format->has_multiline_fields);
}

/* Counts the implausible records from `at` up to RECORDS_COMPARED records beyond `horizon`. */
static size_t count_implausible(const csv_format *format, const char *at, const char *horizon,
                                const char *end)
{
    size_t count = 0;
    for (int beyond = 0; beyond < RECORDS_COMPARED;) {
        csv_record record = read_at(format, at, end);
        if (record.kind == CSV_INCOMPLETE)
            break;
        count += is_implausible(format, &record);
        at = record.next;
        beyond += at > horizon;
    }
    return count;
}

/* Assumes that `line` is inside quotes, and returns where the next record would start. Returns NULL
 * if the bytes contradict that assumption. */
static const char *next_record_if_quoted(const csv_format *format, const char *line,
                                         const char *end)
{
    if (format->dialect.quote == CSV_NO_CHAR)
        return NULL;
    const char *closing = csv_find_closing_quote(&format->dialect, line, end);
    if (end - closing < 2 || !csv_ends_field(&format->dialect, closing + 1, end))
        return NULL;
    csv_record remainder = read_at(format, closing + 1, end);
    return remainder.kind == CSV_FIELDS || remainder.kind == CSV_BLANK ? remainder.next : NULL;
}

size_t csv_split(const void *opened, rowmill_text bytes, rowmill_text state)
{
    (void)state;
    const csv_format *format = opened;
    const char *end = bytes.data + bytes.size;
    const char *start = csv_skip_line_end(csv_find_line_end(bytes.data, end), end);
    const char *other = next_record_if_quoted(format, start, end);
    if (other != NULL &&
        count_implausible(format, other, other, end) < count_implausible(format, start, other, end))
        start = other;
    for (;;) {
        csv_record record = read_at(format, start, end);
        bool is_skipped = record.kind == CSV_BLANK && format->blank_rows != CSV_KEEP_BLANK_ROWS;
        if (!is_skipped && record.kind != CSV_COMMENT)
            return (size_t)(start - bytes.data);
        start = record.next;
    }
}
