#include "formats/csv/parser.h"

#include <assert.h>
#include <stdlib.h>

#include "adapter/sink.h"
#include "formats/csv/detection/header.h"
#include "formats/csv/grammar/quoting.h"
#include "formats/csv/grammar/skipped.h"
#include "formats/csv/index.h"
#include "formats/csv/repeated_header.h"

/* A longer line is not examined for being the header of a second table. */
enum { MAX_SECOND_HEADER_BYTES = 4 * KIB };

static void add_targets(csv_parser *parser, bool read_by_filter)
{
    for (size_t i = 0; i < parser->format->width; i++) {
        column *field = parser->columns[i];
        if (field != NULL && column_is_wanted(field) &&
            (column_follow_alias(field)->resolved.filter_input >= 0) == read_by_filter)
            parser->targets[parser->target_count++] =
                (csv_target){.field = field,
                             .index = i,
                             .bound = csv_bound_of_field(parser->index->has_spans, i)};
    }
}

void csv_choose_targets(csv_parser *parser)
{
    parser->target_count = 0;
    add_targets(parser, true);
    parser->filter_target_count = parser->target_count;
    add_targets(parser, false);
    parser->shape_epoch = parser->sink->builder->shape_epoch;
}

rowmill_status csv_new_parser(const void *format, rowmill_sink *sink, void **out)
{
    csv_parser *parser = calloc(1, sizeof *parser);
    if (parser == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    parser->format = format;
    parser->sink = sink;
    size_t width = parser->format->width;
    parser->columns = calloc(width + 1, sizeof(column *));
    parser->fields = calloc(width + 1, sizeof *parser->fields);
    parser->targets = calloc(width + 1, sizeof *parser->targets);
    parser->index = malloc(sizeof *parser->index);
    if (!parser->columns || !parser->fields || !parser->targets || !parser->index) {
        csv_free_parser(parser);
        return ROWMILL_OUT_OF_MEMORY;
    }
    parser->index->has_spans = !csv_has_one_byte_delimiter(&parser->format->dialect);
    parser->probe_bound =
        csv_bound_of_field(parser->index->has_spans, parser->format->header.probe);
    /* Under `split_by`, the columns depend on the row. */
    for (size_t i = 0; i < width && !parser->format->tables.wraps_rows; i++) {
        field_key key = {.name = parser->format->names[i], .role = ROLE_MEMBER};
        parser->columns[i] = builder_find_field(sink->builder, sink->builder->row, &key);
    }
    csv_choose_targets(parser);
    *out = parser;
    return ROWMILL_OK;
}

void csv_free_parser(void *any_parser)
{
    csv_parser *parser = any_parser;
    free(parser->columns);
    free(parser->fields);
    free(parser->targets);
    free(parser->index);
    free(parser);
}

/* The result lasts until the row ends. If memory runs out, it fails the row. */
static rowmill_text text_of_field(csv_parser *parser, csv_field field)
{
    if (!field.is_encoded)
        return field.text;
    char *decoded = builder_scratch(parser->sink->builder, field.text.size);
    return decoded != NULL
               ? (rowmill_text){decoded, csv_decode(&parser->format->dialect, field, decoded)}
               : TEXT("");
}

static void put_field(csv_parser *parser, column *target, csv_field field)
{
    builder_put_text(parser->sink->builder, target, text_of_field(parser, field), TEXT_PLAIN);
}

/* Puts the record as a row of the table that its value of `split_by` names. */
static void put_into_table(csv_parser *parser, size_t width)
{
    const csv_format *format = parser->format;
    rowmill_builder *builder = parser->sink->builder;
    size_t index = format->split_index;
    rowmill_text name = index < MIN(width, format->width) && !parser->fields[index].is_null
                            ? text_of_field(parser, parser->fields[index])
                            : TEXT("");
    column *table = row_tables_open_row(parser->sink, name, format->tables.name);
    if (table == NULL)
        return;
    for (size_t i = 0; i < format->width; i++) {
        column *field = builder_find_field(builder, table, &(field_key){.name = format->names[i]});
        if (i < width && !parser->fields[i].is_null)
            put_field(parser, field, parser->fields[i]);
    }
    builder_close_struct(builder, table);
}

static bool has_right_width(const csv_parser *parser, size_t width)
{
    const csv_format *format = parser->format;
    if (width < format->width)
        return format->pads_rows;
    return width == format->width ||
           (width == format->width + 1 && format->has_trailing_delimiter &&
            csv_is_empty(parser->fields[format->width]));
}

/* Suggests the options that are most likely to fix a row of the wrong width. */
static const char *hint_for_width(const csv_format *format, const csv_record *record)
{
    const char escaped[] = {'\\', format->dialect.delimiter};
    rowmill_text text = csv_record_text(record);
    if (text.data[0] == '#' && format->dialect.comment_prefix.size == 0)
        return "set comment_prefix if it is a comment, or pad_rows to fill short rows with nulls";
    if (format->dialect.separation == CSV_WHITESPACE)
        return "if values hold spaces or are missing, set format to \"fixed\"; set skip_rows or "
               "skip_footer if it is a title, a footer or the second of two tables, or pad_rows "
               "to fill short rows with nulls";
    if (record->width < format->width)
        return "set pad_rows to fill short rows with nulls, skip_footer if it is a footer or the "
               "second of two tables, or skip_rows if the header is further down";
    if (format->dialect.escape == CSV_NO_CHAR &&
        text_contains(text, (rowmill_text){escaped, sizeof escaped}))
        return "set escape_char if a backslash keeps a delimiter in its value";
    return "a value that holds the delimiter needs quotes; set skip_rows if the header is further "
           "down, delimiter if that is wrong, or skip_footer if it is a footer or the second of "
           "two tables; pad_rows only "
           "fills short rows";
}

static void warn_of_suspect_quotes(csv_parser *parser, const csv_record *record)
{
    const csv_format *format = parser->format;
    size_t count = MIN(record->width, format->width);
    if (record->spans_lines && format->checks.swallowed_rows) {
        size_t index =
            csv_find_swallowed_rows(&format->dialect, parser->fields, count, format->width);
        if (index < count)
            rowmill_sink_warn_at(parser->sink, parser->fields[index].text.data,
                                 "column \"%.*s\": a quoted value " CSV_SWALLOWED_ROWS_ADVICE,
                                 TEXT_ARGS(format->names[index]));
    }
    if (record->has_stray_quote && format->checks.stray_quotes) {
        size_t index = csv_find_stray_quote(&format->dialect, parser->fields, count,
                                            format->checks.uses_quoting);
        if (index < count)
            rowmill_sink_warn_at(
                parser->sink, parser->fields[index].text.data,
                "column \"%.*s\": a quote inside a field is read as plain text, so a "
                "delimiter after it shifts the cells (quote the whole field, or set "
                "quote_char to the quote if the cells are right)",
                TEXT_ARGS(format->names[index]));
    }
}

/* Fills and ends the open row, or rejects its record. */
static rowmill_status put_record(csv_parser *parser, const csv_record *record)
{
    rowmill_sink *sink = parser->sink;
    size_t width = parser->format->width;
    if (csv_is_malformed(record))
        return rowmill_sink_reject(sink, record->start, record->fault, record->end, "%s",
                                   csv_describe_fault(record));
    if (!has_right_width(parser, record->width))
        return rowmill_sink_reject(sink, record->start, record->start, record->end,
                                   "the row has %zu field%s, but the table has %zu column%s (%s)",
                                   record->width, record->width == 1 ? "" : "s", width,
                                   width == 1 ? "" : "s", hint_for_width(parser->format, record));
    warn_of_suspect_quotes(parser, record);
    if (parser->format->tables.wraps_rows)
        put_into_table(parser, record->width);
    for (size_t i = 0; i < parser->target_count; i++) {
        csv_target target = parser->targets[i];
        if (i == parser->filter_target_count && builder_rejects_row(sink->builder))
            break;
        if (target.index < record->width && !parser->fields[target.index].is_null)
            put_field(parser, target.field, parser->fields[target.index]);
    }
    return sink_end_row(sink, record->end);
}

/* A line of spaces is blank, unless it has exactly as many fields as the table has columns. */
static bool is_blank(const csv_parser *parser, const csv_record *record)
{
    return record->kind == CSV_BLANK ||
           (record->width != parser->format->width &&
            text_trim(text_between(record->start, record->end)).size == 0);
}

/* Warns if the line at `start`, which follows a blank one, has names where the table has values.
 * Returns false if more bytes are needed to tell. The blank line looks ahead because a chunk may
 * start at the next one, which then cannot look back. */
static bool check_for_second_table(csv_parser *parser, const char *start)
{
    const csv_format *format = parser->format;
    if (format->value_columns == 0 || start >= parser->footer)
        return format->value_columns == 0 || parser->ends_file;
    size_t limit = MIN(MAX_SECOND_HEADER_BYTES, parser->sink->max_record_size / 2);
    rowmill_text line = text_between(
        start, csv_find_line_end(start, start + MIN(limit, (size_t)(parser->end - start))));
    if (line.size == limit)
        return true;
    if (start + line.size == parser->end && !parser->ends_file)
        return false;
    if (csv_names_value_columns(&format->dialect, line, format->value_columns) &&
        !csv_is_header_text(format, line))
        rowmill_sink_warn_at(
            parser->sink, start - 1,
            "the row after a blank line looks like the header of a second table (if the file holds "
            "two tables, choose one with skip_rows or skip_footer)");
    return true;
}

static rowmill_status take_blank_row(csv_parser *parser, const csv_record *record)
{
    const csv_format *format = parser->format;
    parser->has_stopped = !check_for_second_table(parser, record->next);
    if (parser->has_stopped)
        return ROWMILL_OK;
    if (format->blank_rows == CSV_KEEP_BLANK_ROWS)
        return csv_begin_row(parser, record->start) ? sink_end_row(parser->sink, record->end)
                                                    : ROWMILL_OK;
    if (format->blank_rows == CSV_WARN_OF_BLANK_ROWS)
        rowmill_sink_warn_at(
            parser->sink, record->start,
            "column \"%.*s\": blank lines are skipped, though in a file of one column "
            "they may be nulls (set skip_blank_rows to false to keep them, or to true)",
            TEXT_ARGS(format->names[0]));
    parser->sink->blank_rows++;
    return ROWMILL_OK;
}

static void count_value(void *sink, const char *at, rowmill_text path)
{
    rowmill_sink_leave_out(sink, at, path, true);
}

void csv_leave_out(csv_parser *parser, rowmill_text lines, rowmill_text path)
{
    csv_count_skipped(&parser->format->dialect, lines, path, count_value, parser->sink);
}

static void skip_repeated_header(csv_parser *parser, const csv_record *record)
{
    rowmill_sink_warn_at(parser->sink, record->start,
                         "rows that repeat the header are skipped (to keep them, set has_header "
                         "to false)");
    csv_leave_out(parser, csv_record_text(record), TEXT("header"));
}

rowmill_status csv_parse_record(csv_parser *parser)
{
    assert(!parser->has_stopped && parser->at < parser->end);
    const csv_format *format = parser->format;
    csv_record record = csv_read_record(&format->dialect, text_between(parser->at, parser->end),
                                        parser->ends_file, parser->fields, format->width + 1);
    rowmill_status status = ROWMILL_OK;
    if (record.kind == CSV_INCOMPLETE)
        parser->has_stopped = true;
    else if (record.kind == CSV_COMMENT)
        csv_leave_out(parser, text_between(record.start, record.end), TEXT("comment"));
    else if (record.kind == CSV_END_MARK)
        rowmill_sink_leave_out(parser->sink, record.start, TEXT("end_mark"), true);
    else if (csv_repeats_header(format, &record, parser->fields))
        skip_repeated_header(parser, &record);
    else if (is_blank(parser, &record))
        status = take_blank_row(parser, &record);
    else if (csv_begin_row(parser, record.start))
        status = put_record(parser, &record);
    if (!parser->has_stopped)
        parser->at = record.next;
    return status;
}
