/* Double quotes without escapes are the standard, so another style needs evidence: it must leave no
 * record malformed, and make the widths change less often from row to row. */
#include "formats/csv/detection/quote_style.h"

#include "formats/csv/grammar/quoting.h"

typedef struct {
    size_t records;
    size_t malformed;
    size_t width_changes;
    size_t quoted;    /* Well-formed records with a quoted field. */
    size_t multiline; /* Records that span lines. */
} regularity;

static regularity measure(const csv_dialect *dialect, rowmill_text text, bool ends_file)
{
    regularity found = {0};
    size_t width = 0;
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        csv_record record = csv_read_record(dialect, text_between(at, end), ends_file, NULL, 0);
        if (record.kind == CSV_INCOMPLETE) {
            /* A quote that swallows most of the text is unlikely ever to be closed. */
            found.malformed += record.spans_lines && 2 * (size_t)(end - at) > text.size;
            break;
        }
        at = record.next;
        found.malformed += csv_is_malformed(&record);
        if (record.kind != CSV_FIELDS)
            continue;
        found.records++;
        found.width_changes += width != 0 && record.width != width;
        found.quoted += csv_uses_quoting(dialect, csv_record_text(&record));
        found.multiline += record.spans_lines;
        width = record.width;
    }
    return found;
}

static bool is_better(regularity other, regularity usual)
{
    return other.malformed == 0 && other.width_changes < usual.width_changes + usual.malformed;
}

static bool has_escapes(const csv_dialect *dialect, rowmill_text text)
{
    const char *end = text.data + text.size;
    for (const char *at = text.data; (at = memchr(at, '\\', (size_t)(end - at))) != NULL;)
        if (++at < end && (*at == dialect->quote || (dialect->separation == CSV_DELIMITED &&
                                                     csv_delimiter_at(dialect, at, end) > 0)))
            return true;
    return false;
}

/* Returns `dialect` with backslash escapes if they help, and stores how regular the text is then.
 */
static csv_dialect with_best_escape(const csv_head *head, csv_dialect dialect, regularity *found)
{
    *found = measure(&dialect, head->text, head->ends_file);
    csv_dialect escaped = dialect;
    escaped.escape = '\\';
    if (found->malformed + found->width_changes == 0 || !head->settings->detects_escape ||
        !csv_allows_delimiter(&escaped, csv_delimiter(&dialect)) ||
        !has_escapes(&dialect, head->text))
        return dialect;
    regularity other = measure(&escaped, head->text, head->ends_file);
    if (!is_better(other, *found))
        return dialect;
    *found = other;
    return escaped;
}

/* Programs that write commas or semicolons nearly always quote, so a bad quote there is damage.
 * Those that write tabs or pipes often do not, and a value may start with a quote. */
static bool may_leave_quotes_plain(const csv_head *head, const csv_dialect *dialect)
{
    return dialect->delimiter != ',' && dialect->delimiter != ';' &&
           dialect->separation == CSV_DELIMITED && !head->settings->allows_misfits &&
           head->text.size > 0 && head->text.data[0] != dialect->quote;
}

bool csv_choose_quote_style(const csv_head *whole_head, size_t size, csv_dialect *dialect)
{
    csv_head head = *whole_head;
    head.ends_file &= size >= head.text.size;
    head.text.size = MIN(size, head.text.size);
    bool detects_quote = head.settings->detects_quote;
    /* PostgreSQL never quotes, and MySQL does only on request, which is made with commas. */
    if (detects_quote && dialect->unescapes && dialect->delimiter != ',' &&
        dialect->delimiter != ';') {
        dialect->quote = CSV_NO_CHAR;
        return false;
    }
    csv_dialect single = *dialect, plain = *dialect;
    single.quote = '\'';
    plain.quote = CSV_NO_CHAR;
    bool has_double = csv_uses_quoting(dialect, head.text);
    bool tries_single = detects_quote && !has_double && csv_uses_quoting(&single, head.text) &&
                        csv_allows_delimiter(&single, csv_delimiter(dialect));
    bool tries_plain = detects_quote && has_double && may_leave_quotes_plain(&head, dialect);
    if (!tries_single && !tries_plain && !has_escapes(dialect, head.text))
        return false;

    regularity usual, other;
    *dialect = with_best_escape(&head, *dialect, &usual);
    if (tries_single) {
        single = with_best_escape(&head, single, &other);
        bool is_needed = is_better(other, usual) && other.multiline <= other.quoted / 2;
        bool is_usual = other.malformed == 0 && other.width_changes == usual.width_changes &&
                        (2 * other.quoted >= other.records || head.text.data[0] == single.quote) &&
                        other.multiline == 0;
        if (is_needed || is_usual)
            *dialect = single;
        return is_usual && !is_needed;
    }
    if (tries_plain && usual.malformed > 0 && 2 * usual.quoted < usual.records &&
        measure(&plain, head.text, head.ends_file).width_changes == 0)
        *dialect = plain;
    return false;
}
