#include "formats/csv/findings.h"

#include <inttypes.h>
#include <stdio.h>

#include "adapter/open_context.h"

/* A detected delimiter as the option spells it. */
typedef struct {
    char text[16];
} spelled_delimiter;

static spelled_delimiter spell_delimiter(const csv_dialect *dialect)
{
    rowmill_text delimiter = csv_delimiter(dialect);
    if (dialect->separation != CSV_DELIMITED)
        delimiter = TEXT("whitespace");
    else if (text_equals(delimiter, TEXT("\t")) && !dialect->skips_space)
        delimiter = TEXT("tab");
    spelled_delimiter spelled;
    (void)snprintf(spelled.text, sizeof spelled.text, "%.*s%s", (int)MIN(delimiter.size, 12),
                   delimiter.data, dialect->skips_space ? " " : "");
    return spelled;
}

static void describe_count(rowmill_opening *opening, const char *option, int64_t count)
{
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%" PRId64, count);
    rowmill_opening_describe(opening, option, digits);
}

static void describe_character(rowmill_opening *opening, const char *option, int character)
{
    const char text[] = {(char)(character == CSV_NO_CHAR ? '\0' : character), '\0'};
    rowmill_opening_describe(opening, option, text);
}

static void describe_widths(rowmill_opening *opening, const csv_columns *columns)
{
    byte_buffer text = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < columns->count; i++)
        ok = buffer_print(&text, "%s%" PRIu32, i > 0 ? "," : "", columns->widths[i]);
    if (ok)
        rowmill_opening_describe(opening, "widths", text.data);
    opening->out_of_memory |= !ok;
    buffer_free(&text);
}

static void describe_dialect(rowmill_opening *opening, const csv_settings *settings,
                             const csv_dialect *dialect)
{
    if (dialect->separation == CSV_FIXED) {
        describe_widths(opening, &dialect->columns);
        return;
    }
    const char *given = rowmill_options_get(opening->options, "delimiter");
    spelled_delimiter spelled = spell_delimiter(dialect);
    bool is_long = given != NULL && dialect->delimiter_tail.size > 0;
    rowmill_opening_describe(opening, "delimiter", is_long ? given : spelled.text);
    if (dialect->quote != settings->dialect.quote)
        describe_character(opening, "quote_char", dialect->quote);
    if (dialect->escape != settings->dialect.escape)
        describe_character(opening, "escape_char", dialect->escape);
}

static void warn_of_rival(rowmill_opening *opening, const csv_detection *found)
{
    const csv_sample *sample = &found->layout.sample;
    spelled_delimiter chosen = spell_delimiter(&sample->dialect),
                      rival = spell_delimiter(&found->rival);
    if (sample->rows[found->layout.first].record.width > 1)
        rowmill_opening_warn(opening,
                             "read with the delimiter \"%s\", though \"%s\" fits as well (set "
                             "delimiter to choose)",
                             chosen.text, rival.text);
    else if (found->rival.separation != CSV_DELIMITED || found->rival.delimiter == ':')
        rowmill_opening_warn(opening,
                             "read as one column, though the lines may have several (set "
                             "delimiter to \"%s\" or widths to split them, or to \"%s\" to keep "
                             "them)",
                             rival.text, chosen.text);
    else
        rowmill_opening_warn(opening,
                             "read as one column, though later lines hold \"%s\" (if the first is "
                             "a title, set skip_rows; if not, set delimiter to \"%s\")",
                             rival.text, chosen.text);
}

static void report_dialect(rowmill_opening *opening, const csv_settings *settings,
                           const csv_detection *found)
{
    const csv_dialect *dialect = &found->layout.sample.dialect;
    describe_dialect(opening, settings, dialect);
    if (dialect->skips_space && !settings->dialect.skips_space)
        rowmill_opening_warn(opening,
                             "the space after each delimiter is left out of the values (to keep "
                             "it, set delimiter to \"%c\")",
                             dialect->delimiter);
    if (found->has_unsplit_first_line)
        rowmill_opening_warn(
            opening, "read as one column, because the first line does not split at spaces as the "
                     "others do; it may be a title, or have no-break spaces (to split those, set "
                     "delimiter to "
                     "\"whitespace\", skip_rows to 1, has_header to false, and names; to "
                     "keep them, set delimiter to \",\")");
    else if (found->rival.delimiter != 0)
        warn_of_rival(opening, found);
    if (found->may_be_one_column)
        rowmill_opening_warn(opening,
                             "the lines are split at \"%s\", though each may be one value (set "
                             "delimiter or widths to choose; \",\" keeps them whole)",
                             spell_delimiter(dialect).text);
    if (found->may_have_plain_quotes)
        rowmill_opening_warn(opening, "the single quotes around values are left out (set "
                                      "quote_char to \"'\", or to \"\" to keep them)");
    if (dialect->quote == CSV_NO_CHAR && settings->detects_quote && !dialect->unescapes &&
        dialect->separation != CSV_FIXED)
        rowmill_opening_warn(opening, "quotes are read as plain text, because some do not enclose "
                                      "a field (set quote_char to choose)");
    if (dialect->comment_prefix.size > settings->dialect.comment_prefix.size) {
        rowmill_opening_describe(opening, "comment_prefix", "#");
        rowmill_opening_warn(opening, "lines that start with # are skipped as comments (set "
                                      "comment_prefix to \"#\", or to \"\" to read them)");
    }
    if (dialect->columns.are_detected && dialect->columns.count == 1 &&
        found->layout.sample.count > 0)
        rowmill_opening_warn(opening, "read as one column, because no position is blank in every "
                                      "line (set widths)");
}

static int64_t lines_before(const rowmill_opening *opening, const char *at)
{
    return KERNEL_PICK(count_line_ends, opening->kernel)(text_between(opening->head.data, at));
}

static void report_titles(rowmill_opening *opening, const csv_detection *found, const char *top)
{
    const csv_layout *layout = &found->layout;
    if (layout->sample.count == 0)
        return;
    const csv_record *first = &layout->sample.rows[layout->first].record;
    int64_t lines = lines_before(opening, first->start);
    if (layout->first > 0 || lines_before(opening, found->start) > lines_before(opening, top)) {
        const char *start = found->start > top ? text_trim(text_between(top, first->start)).data
                                               : layout->sample.rows[0].record.start;
        describe_count(opening, "skip_rows", lines);
        rowmill_opening_warn(
            opening,
            "skipped %" PRId64
            " %sline%s above the %s, starting \"%.*s\"%s (set skip_rows to choose)",
            lines, layout->titles.may_be_table ? "" : "title ", lines == 1 ? "" : "s",
            layout->has_header ? "header" : "rows",
            TEXT_ARGS(text_between(start, csv_find_line_end(start, first->start))),
            layout->titles.may_be_table ? "; they are a title, or the first of two tables" : "");
    }
    if (layout->titles.confidence == CSV_TITLES_LIKELY && first->width > 1)
        rowmill_opening_warn(
            opening,
            "the first row is read as the header, though it names few columns "
            "(if it is a title, set skip_rows to %" PRId64 ")",
            lines_before(opening, layout->sample.rows[layout->titles.table_start].record.start));
}

static void report_header(rowmill_opening *opening, const csv_settings *settings,
                          const csv_layout *layout)
{
    if (layout->lacks_first_name)
        rowmill_opening_warn(opening,
                             "the header is one name short, so the first column is read as row "
                             "names, as R writes them (if not, set names)");
    if (settings->skip_after_header == CSV_UNSET && layout->after_header.size > 0)
        describe_count(opening, "skip_after_header", csv_count_lines(layout->after_header));
    if (!settings->detects_header)
        return;
    if (layout->verdict == CSV_HEADER_ABSENT) {
        rowmill_opening_describe(opening, "has_header", "false");
        rowmill_opening_warn(opening,
                             "the first row looks like data, so the file is read as having "
                             "no header (set has_header to choose)");
    } else if (layout->verdict == CSV_HEADER_DOUBTFUL) {
        rowmill_opening_warn(opening,
                             "the first row is read as the header, though it looks like data (set "
                             "has_header to choose, or pattern if this is a log)");
    }
}

static void report_footnotes(rowmill_opening *opening, rowmill_text notes)
{
    int64_t lines = csv_count_lines(notes);
    if (lines == 0)
        return;
    describe_count(opening, "skip_footer", lines);
    rowmill_opening_warn(opening,
                         "skipped %" PRId64
                         " line%s below the table, starting \"%.*s\", as notes or the second of "
                         "two tables (set skip_footer to choose)",
                         lines, lines == 1 ? "" : "s",
                         TEXT_ARGS(text_between(
                             notes.data, csv_find_line_end(notes.data, notes.data + notes.size))));
}

void csv_report_findings(rowmill_opening *opening, const csv_settings *settings,
                         const csv_detection *found, rowmill_text skipped)
{
    if (found->is_free_text) {
        rowmill_opening_warn(opening,
                             "the text is no table, so each line is read as one value%s (set "
                             "pattern if it is a log, widths if it has columns of fixed width, or "
                             "delimiter)",
                             found->layout.has_header ? "" : ", and the first is no header");
        return;
    }
    report_dialect(opening, settings, found);
    report_titles(opening, found, skipped.data + skipped.size);
    report_header(opening, settings, &found->layout);
    if (found->has_header_in_comment)
        rowmill_opening_warn(opening, "the last comment above the rows is read as their header (if "
                                      "it is none, set comment_prefix to \"#\")");
    report_footnotes(opening, found->footnotes);
}
