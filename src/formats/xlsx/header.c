/* A sheet should give the same columns as the CSV file that Excel would save from it. So its first
 * rows are written as CSV, with one line for each row, and the CSV adapter opens that text. */
#include "formats/xlsx/header.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "formats/csv/detection/sample.h"
#include "formats/csv/format.h"
#include "formats/csv/open.h"
#include "formats/xlsx/cell_value.h"
#include "formats/xlsx/elements.h"
#include "formats/xlsx/member.h"
#include "formats/xml/tokenizer/fault.h"

/* These stand in for line ends within a cell. XML allows neither. */
#define LINE_ENDS "\n\r"
#define STAND_INS "\v\f"

/* A row that has values. */
typedef struct {
    int64_t number;
    uint64_t rows_so_far; /* How many row elements end with it. */
    size_t first_column;
    size_t end_column;
    size_t cells_end; /* In sheet_sample.cells, where the next row's begin. */
    size_t line_end;  /* In sheet_sample.lines. */
} sampled_row;

typedef struct {
    size_t column;
    rowmill_text text;
} sampled_cell;

typedef struct {
    rowmill_opening *opening;
    xlsx_format *format;
    xlsx_sheet *sheet;
    xlsx_row row;
    uint64_t rows_so_far;
    int64_t title_count; /* The values that `skip_rows` skips. */

    sampled_row rows[CSV_SAMPLE_ROWS];
    size_t row_count;
    ARRAY_OF(sampled_cell) cells;
    size_t text_size;
    arena texts;

    size_t origin; /* The column that is the first field of each line. */
    byte_buffer lines;
} sheet_sample;

static void replace_bytes(rowmill_text text, const char *old, const char *replacements)
{
    for (char *at = (char *)text.data; at < text.data + text.size; at++)
        if (*at == old[0] || *at == old[1])
            *at = replacements[*at == old[1]];
}

static rowmill_text text_of_cell(const xlsx_format *format, const xlsx_cell *cell,
                                 char spare[PRINT_CAPACITY])
{
    rowmill_value value;
    xlsx_cell_value(format, cell, &value, spare);
    return value_print(&value, spare);
}

static int compare_cells(const void *a, const void *b)
{
    return (int)((const sampled_cell *)a)->column - (int)((const sampled_cell *)b)->column;
}

static xml_token add_row(sheet_sample *sample, xml_tokenizer *tokenizer)
{
    size_t first = sample->cells.count;
    for (size_t i = 0; i < sample->row.cells.count; i++) {
        const xlsx_cell *cell = &sample->row.cells.items[i];
        char spare[PRINT_CAPACITY];
        rowmill_text text = text_trim(text_of_cell(sample->format, cell, spare));
        if (text.size == 0 && cell->type != CELL_UNCALCULATED)
            continue;
        sample->text_size += text.size;
        if (sample->text_size > (uint64_t)sample->opening->max_record_size + HEAD_BYTES)
            return xml_fail(tokenizer, ROWMILL_LIMIT_ERROR, tokenizer->tag,
                            "the text of a row is too long (raise max_record_size)");
        text = arena_copy(&sample->texts, text.size > 0 ? text : TEXT("="));
        if (text.data == NULL || !ARRAY_PUSH(&sample->cells, (sampled_cell){cell->column, text}))
            return xml_fail_for_memory(tokenizer);
        replace_bytes(text, LINE_ENDS, STAND_INS);
    }
    size_t end = sample->cells.count;
    if (end == first)
        return XML_END;
    qsort(sample->cells.items + first, end - first, sizeof(sampled_cell), compare_cells);
    sample->rows[sample->row_count++] =
        (sampled_row){.number = sample->row.number,
                      .rows_so_far = sample->rows_so_far,
                      .first_column = sample->cells.items[first].column,
                      .end_column = sample->cells.items[end - 1].column + 1,
                      .cells_end = end};
    bool is_full = sample->row_count == CSV_SAMPLE_ROWS || sample->text_size > HEAD_BYTES;
    return is_full ? XML_FILE_END : XML_END;
}

static xml_token visit_sheet(void *context, xml_tokenizer *tokenizer)
{
    sheet_sample *sample = context;
    if (tokenizer->open.count != 3 || !xlsx_is_inside(tokenizer, TEXT("sheetData")))
        return XML_START;
    if (sample->rows_so_far == 0)
        (void)snprintf(sample->format->row_tag, sizeof sample->format->row_tag, "<%.*s",
                       TEXT_ARGS(tokenizer->name.written));
    int64_t number_before = sample->row.number;
    xml_token token = xlsx_read_row(tokenizer, &sample->row);
    if (token != XML_END) {
        sample->row.number = number_before;
        /* The parser reports a damaged row with its number, after the rows before it. */
        bool can_wait = token == XML_FAULT && sample->row_count > 0 &&
                        tokenizer->error.status == ROWMILL_PARSE_ERROR;
        return can_wait ? XML_FILE_END : token;
    }
    sample->rows_so_far++;
    if (sample->row.number > sample->format->skip_rows || sample->row_count > 0)
        return add_row(sample, tokenizer);
    sample->sheet->top_rows = sample->rows_so_far;
    for (size_t i = 0; i < sample->row.cells.count; i++) {
        char spare[PRINT_CAPACITY];
        sample->title_count +=
            text_trim(text_of_cell(sample->format, &sample->row.cells.items[i], spare)).size > 0;
    }
    return XML_END;
}

static bool append_copies(byte_buffer *out, char byte, size_t count)
{
    if (!buffer_reserve(out, count + 1))
        return false;
    memset(out->data + out->size, byte, count);
    out->size += count;
    return true;
}

static bool append_field(byte_buffer *out, rowmill_text text)
{
    bool needs_quotes = strpbrk(text.data, ",\"") != NULL || strlen(text.data) < text.size;
    bool ok = append_copies(out, '"', needs_quotes);
    for (size_t i = 0; ok && i < text.size; i++)
        ok = append_copies(out, text.data[i], text.data[i] == '"' ? 2 : 1);
    return ok && append_copies(out, '"', needs_quotes);
}

/* Finds the columns in which the rows from `first` on have values. */
static void measure_rows(const sheet_sample *sample, size_t first, size_t *first_column,
                         size_t *end_column)
{
    *first_column = first < sample->row_count ? XLSX_MAX_COLUMNS : 0;
    *end_column = 0;
    for (size_t i = first; i < sample->row_count; i++) {
        *first_column = MIN(*first_column, sample->rows[i].first_column);
        *end_column = MAX(*end_column, sample->rows[i].end_column);
    }
}

static bool write_lines(sheet_sample *sample)
{
    byte_buffer *lines = &sample->lines;
    size_t end_column = 0;
    measure_rows(sample, 0, &sample->origin, &end_column);
    /* A column without a name is called by its place in the sheet. */
    if (!rowmill_options_get_at(sample->opening->options, "names", 0, NULL, &(const char *){0}))
        sample->origin = 0;
    bool ok = true;
    int64_t number = sample->format->skip_rows;
    const sampled_cell *cell = sample->cells.items;
    for (sampled_row *row = sample->rows; ok && row < sample->rows + sample->row_count; row++) {
        ok = append_copies(lines, '\n', (size_t)MIN(MAX(row->number - number - 1, 0), 16 * KIB));
        number = row->number;
        size_t column = sample->origin;
        for (; ok && cell < sample->cells.items + row->cells_end; column = cell++->column)
            ok =
                append_copies(lines, ',', cell->column - column) && append_field(lines, cell->text);
        ok = ok && append_copies(lines, ',', end_column - 1 - column) &&
             append_copies(lines, '\n', 1);
        row->line_end = lines->size;
    }
    if (!ok || !append_copies(lines, '\0', ROWMILL_PADDING))
        return false;
    lines->size -= ROWMILL_PADDING;
    return true;
}

/* Returns NULL if memory runs out. */
static rowmill_options *options_for_csv(const rowmill_options *given)
{
    static const char *const PASSED_ON[] = {"has_header", "names", "clean"};
    rowmill_options *options = rowmill_options_new();
    bool ok = options != NULL && rowmill_options_set(options, "delimiter", ",") == ROWMILL_OK &&
              rowmill_options_set(options, "quote_char", "\"") == ROWMILL_OK &&
              (rowmill_options_get(given, "skip_rows") == NULL ||
               rowmill_options_set(options, "skip_rows", "0") == ROWMILL_OK);
    const char *value = NULL;
    for (size_t i = 0; i < COUNT_OF(PASSED_ON); i++)
        for (size_t at = 0; ok && rowmill_options_get_at(given, PASSED_ON[i], at, NULL, &value);
             at++)
            ok = rowmill_options_add(options, PASSED_ON[i], value) == ROWMILL_OK;
    if (ok)
        return options;
    rowmill_options_free(options);
    return NULL;
}

static bool has_skipped_units(const rowmill_opening *opened)
{
    return name_table_find(&opened->left_out.by_path, 0, TEXT("units")) != NAME_NOT_FOUND;
}

static bool take_columns(sheet_sample *sample, const csv_format *csv, const rowmill_opening *opened)
{
    xlsx_sheet *sheet = sample->sheet;
    size_t top = 0;
    while (top < sample->row_count && sample->rows[top].line_end <= opened->header_bytes)
        sheet->top_rows = sample->rows[top++].rows_so_far;
    size_t header_rows = has_skipped_units(opened) ? 2 : 1;
    measure_rows(sample, top - MIN(top, header_rows), &sheet->first_column, &sheet->end_column);
    sheet->skips_totals = csv->skips_totals && sample->format->skip_footer == 0;
    sheet->first_named = sample->origin;
    sheet->end_named = MIN(sample->origin + csv->width, XLSX_MAX_COLUMNS);
    if (csv->width > 0 && sheet->end_named > sample->rows[0].end_column &&
        rowmill_options_get_at(sample->opening->options, "names", 0, NULL, &(const char *){0}))
        sheet->end_column = sheet->end_named;

    arena *memory = &sample->format->memory;
    sheet->names = arena_allocate(memory, csv->width * sizeof *sheet->names);
    for (size_t i = 0; sheet->names != NULL && i < csv->width; i++) {
        sheet->names[i] = arena_copy(memory, csv->names[i]);
        if (sheet->names[i].data == NULL)
            return false;
        replace_bytes(sheet->names[i], STAND_INS, LINE_ENDS);
    }
    return sheet->names != NULL;
}

static bool take_findings(const sheet_sample *sample, const rowmill_opening *csv)
{
    rowmill_opening *opening = sample->opening;
    for (size_t i = 0; i < csv->warnings.count; i++)
        rowmill_opening_warn(opening, "sheet \"%s\": %s", sample->sheet->name.data,
                             csv->warnings.items[i]);
    if (rowmill_options_get(csv->findings, "skip_rows") != NULL)
        rowmill_opening_describe(opening, "skip_rows",
                                 rowmill_options_get(csv->findings, "skip_rows"));
    if (sample->title_count > 0)
        rowmill_opening_leave_out(opening, TEXT("title"), sample->title_count, true);
    opening->blank_rows += csv->blank_rows;
    opening->separator = csv->separator;
    return !csv->out_of_memory &&
           left_out_add_all(&opening->left_out, &csv->left_out, SIZE_MAX, NULL);
}

static rowmill_status open_as_csv(sheet_sample *sample, rowmill_error *error)
{
    const rowmill_opening *opening = sample->opening;
    rowmill_options *options = options_for_csv(opening->options);
    rowmill_opening csv = {.options = options,
                           .extension = "csv",
                           .kernel = opening->kernel,
                           .max_columns = XLSX_MAX_COLUMNS,
                           .max_record_size = opening->max_record_size,
                           .head = buffer_text(&sample->lines),
                           .head_is_whole = true,
                           .findings = rowmill_options_new()};
    void *format = NULL;
    rowmill_status status = options != NULL && csv.findings != NULL ? csv_open(&csv, &format, error)
                                                                    : error_out_of_memory(error);
    if (status != ROWMILL_OK)
        error->offset = -1;
    else if (!take_columns(sample, format, &csv) || !take_findings(sample, &csv))
        status = error_out_of_memory(error);
    if (format != NULL)
        csv_close(format);
    left_out_free(&csv.left_out);
    warnings_free(&csv.warnings);
    rowmill_options_free(csv.findings);
    rowmill_options_free(options);
    return status;
}

rowmill_status xlsx_read_header(rowmill_opening *opening, xlsx_format *format, xlsx_sheet *sheet,
                                rowmill_error *error)
{
    sheet_sample sample = {.opening = opening, .format = format, .sheet = sheet};
    rowmill_status status = xlsx_read_member(opening, &format->document, sheet->member.data,
                                             visit_sheet, &sample, error);
    if (status == ROWMILL_OK)
        status = write_lines(&sample) ? open_as_csv(&sample, error) : error_out_of_memory(error);
    xlsx_row_free(&sample.row);
    free(sample.cells.items);
    arena_free(&sample.texts);
    buffer_free(&sample.lines);
    return status;
}
