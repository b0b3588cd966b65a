/* The adapter for Excel workbooks, which are zip files of XML. Its files, from the callbacks down:
 *
 *     workbook.c     lists the sheets, and loads the styles (number_format.c) and shared strings
 *     header.c       finds the titles and the columns of a sheet
 *     member.c       reads a member for those two
 *     parser.c       goes through the sheet, on any thread
 *     put_cells.c    cell_value.c, row.c, elements.c
 */
#include <stdlib.h>

#include "base/error.h"
#include "formats/formats.h"
#include "formats/xlsx/elements.h"
#include "formats/xlsx/header.h"
#include "formats/xlsx/parser.h"
#include "formats/xlsx/workbook.h"

/* A workbook's own elements nest about ten deep, whatever `max_depth` allows its table. */
enum { MAX_DEPTH = 256, MAX_SHEETS_SHOWN = 20 };

static bool has_line_starting(rowmill_text lines, rowmill_text start)
{
    size_t found = rowmill_text_find(lines, start);
    return found < lines.size && (found == 0 || lines.data[found - 1] == '\n');
}

/* Other spreadsheets are recognized too, so that the error can say what to do with them. */
static int recognize(rowmill_text names)
{
    bool is_open_document = has_line_starting(names, TEXT("mimetype\n")) &&
                            has_line_starting(names, TEXT("content.xml\n"));
    return has_line_starting(names, TEXT("xl/workbook.")) ? 100 : is_open_document;
}

/* Lists the names of the sheets but one. Returns false if memory runs out. */
static bool list_sheets(const xlsx_format *format, size_t except, byte_buffer *list)
{
    bool ok = buffer_append(list, "", 0);
    size_t count = 0;
    for (size_t i = 0; ok && i < format->sheets.count; i++)
        if (i != except && count++ < MAX_SHEETS_SHOWN)
            ok = buffer_print(list, "%s\"%.*s\"", count > 1 ? ", " : "",
                              TEXT_ARGS(format->sheets.items[i].name));
    return ok && (count <= MAX_SHEETS_SHOWN ||
                  buffer_print(list, " and %zu more", count - MAX_SHEETS_SHOWN));
}

/* Returns the number of sheets if there is no such sheet. Excel too ignores case in their names. */
static size_t find_sheet(rowmill_opening *opening, const xlsx_format *format, rowmill_text wanted)
{
    size_t count = format->sheets.count;
    uint32_t position = 0;
    size_t by_position = xlsx_read_index(wanted, &position) && position >= 1 && position <= count
                             ? position - 1
                             : count;
    for (size_t i = 0; i < count; i++) {
        if (!text_equals_ignoring_case(format->sheets.items[i].name, wanted))
            continue;
        if (by_position < count && by_position != i)
            rowmill_opening_warn(
                opening,
                "the sheet named \"%s\" is read (for the one at that position, set "
                "sheet to \"%s\")",
                wanted.data, format->sheets.items[by_position].name.data);
        return i;
    }
    return by_position;
}

/* Leaves the chosen sheet as the only one, unless all are read. */
static rowmill_status choose_sheet(rowmill_opening *opening, xlsx_format *format,
                                   rowmill_error *error)
{
    const char *wanted = rowmill_options_get(opening->options, "sheet");
    if (wanted == NULL && format->has_table_for_each_sheet)
        return ROWMILL_OK;
    size_t chosen = wanted != NULL ? find_sheet(opening, format, text_of(wanted)) : 0;
    byte_buffer others = {0};
    rowmill_status status = ROWMILL_OK;
    if (!list_sheets(format, chosen, &others))
        status = error_out_of_memory(error);
    else if (chosen == format->sheets.count)
        status =
            rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                              "there is no sheet \"%.200s\" (set sheet to a position from 1 to "
                              "%zu, or to one of %s)",
                              wanted, chosen, others.data);
    else if (wanted == NULL && format->sheets.count > 1)
        rowmill_opening_warn(opening,
                             "only the sheet \"%s\" is read, and not %s (set sheet to choose one, "
                             "or tables to read all)",
                             format->sheets.items[0].name.data, others.data);
    buffer_free(&others);
    if (status != ROWMILL_OK)
        return status;
    format->sheets.items[0] = format->sheets.items[chosen];
    format->sheets.count = 1;
    rowmill_opening_describe(opening, "sheet", format->sheets.items[0].name.data);
    return ROWMILL_OK;
}

static rowmill_status read_options(const rowmill_options *options, xlsx_format *format,
                                   rowmill_error *error)
{
    rowmill_status status =
        rowmill_options_get_count(options, "skip_rows", &format->skip_rows, error);
    if (status != ROWMILL_OK)
        return status;
    status = rowmill_options_get_count(options, "skip_footer", &format->skip_footer, error);
    if (status != ROWMILL_OK)
        return status;
    format->skip_rows = MIN(format->skip_rows, INT32_MAX);
    format->skips_blank_rows = true;
    format->may_warn_of_blank_rows = rowmill_options_get(options, "skip_blank_rows") == NULL;
    return rowmill_options_get_bool(options, "skip_blank_rows", &format->skips_blank_rows, error);
}

/* Reads the header of each sheet, and makes their members the bytes that are parsed. */
static rowmill_status open_sheets(rowmill_opening *opening, xlsx_format *format,
                                  rowmill_error *error)
{
    size_t count = format->sheets.count;
    const char **members = (const char **)arena_allocate(&format->memory, count * sizeof *members);
    if (members == NULL)
        return error_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        members[i] = format->sheets.items[i].member.data;
        rowmill_status status = xlsx_read_header(opening, format, &format->sheets.items[i], error);
        if (status != ROWMILL_OK)
            return status;
    }
    return opening->enter_members(opening, members, count, error);
}

static rowmill_status read_format(rowmill_opening *opening, xlsx_format *format,
                                  rowmill_error *error)
{
    format->document = (xml_document){.kernel = opening->kernel, .max_depth = MAX_DEPTH};
    format->has_table_for_each_sheet = opening->reads_tables;
    /* Each row of the builder only wraps a row of some sheet's table. */
    opening->root_table = "";
    const char *split_by = rowmill_options_get(opening->options, "split_by");
    format->split_by = arena_copy(&format->memory, text_of(split_by != NULL ? split_by : ""));
    if (format->split_by.data == NULL)
        return error_out_of_memory(error);
    rowmill_status status = read_options(opening->options, format, error);
    if (status != ROWMILL_OK)
        return status;
    status = xlsx_read_workbook(opening, format, error);
    if (status != ROWMILL_OK)
        return status;
    status = choose_sheet(opening, format, error);
    if (status != ROWMILL_OK)
        return status;
    return open_sheets(opening, format, error);
}

static void close_format(void *any_format)
{
    xlsx_format *format = any_format;
    free(format->sheets.items);
    buffer_free(&format->strings);
    free(format->string_ends.items);
    free(format->styles.items);
    arena_free(&format->memory);
    free(format);
}

static rowmill_status open_format(rowmill_opening *opening, void **opened, rowmill_error *error)
{
    xlsx_format *format = calloc(1, sizeof *format);
    if (format == NULL)
        return error_out_of_memory(error);
    rowmill_status status = read_format(opening, format, error);
    if (status == ROWMILL_OK)
        *opened = format;
    else
        close_format(format);
    return status;
}

static size_t split(const void *any_format, rowmill_text bytes, rowmill_text state)
{
    (void)state;
    const xlsx_format *format = any_format;
    if (format->row_tag[0] == '\0')
        return bytes.size;
    text_take_text(&bytes, 1);
    return 1 + rowmill_text_find(bytes, text_of(format->row_tag));
}

static rowmill_status explain_no_records(const void *any_format, rowmill_error *error)
{
    const xlsx_sheet *sheet = &((const xlsx_format *)any_format)->sheets.items[0];
    return rowmill_error_set(
        error, ROWMILL_OK, "the sheet \"%s\" %s", sheet->name.data,
        sheet->top_rows > 0 ? "has no rows below its header (if it has no header, set has_header)"
                            : "is empty");
}

const rowmill_adapter XLSX_ADAPTER = {
    .version = ROWMILL_ADAPTER_VERSION,
    .flags = ROWMILL_ADAPTER_CONTAINER,
    .name = "xlsx",
    .extensions = (const char *const[]){"xlsx", "xlsm", "xltx", "xltm", NULL},
    .options = (const char *const[]){"sheet", "has_header", "names", "skip_rows", "skip_footer",
                                     "skip_blank_rows", "split_by", NULL},
    .recognize = recognize,
    .open = open_format,
    .close = close_format,
    .split = split,
    .new_parser = xlsx_new_parser,
    .free_parser = xlsx_free_parser,
    .parse = xlsx_parse,
    .explain_no_records = explain_no_records,
};
