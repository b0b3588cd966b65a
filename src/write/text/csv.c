#include "write/text/csv.h"

#include "write/text/json.h"

static const bool STARTS_FORMULA[256] = {
    ['='] = true, ['+'] = true, ['-'] = true, ['@'] = true, ['\t'] = true, ['\r'] = true};

static bool is_negative_number(rowmill_text text)
{
    size_t points = 0;
    size_t digits = 0;
    for (size_t i = 1; i < text.size; i++) {
        points += text.data[i] == '.';
        digits += is_digit(text.data[i]);
    }
    return text.data[0] == '-' && points <= 1 && 1 + points + digits == text.size;
}

static bool looks_like_formula(rowmill_text text)
{
    size_t first = 0;
    while (first < text.size && (text.data[first] == ' ' || text.data[first] == '\n'))
        first++;
    return first < text.size && STARTS_FORMULA[(uint8_t)text.data[first]] &&
           !is_negative_number(text);
}

/* Empty text is quoted to tell it from null. */
static bool needs_quotes(const text_schema *schema, rowmill_text text)
{
    for (size_t i = 0; i < text.size; i++)
        if (schema->needs_quotes[(uint8_t)text.data[i]])
            return true;
    return text.size == 0 || text.data[0] == ' ';
}

static char *put_text(const csv_printer *printer, char *out, rowmill_text text)
{
    bool is_quoted = needs_quotes(printer->schema, text);
    if ((out = page_make_room(printer->page, out, text.size)) == NULL)
        return NULL;
    *out = '"';
    out += is_quoted;
    if (printer->schema->options.guards_formulas && looks_like_formula(text)) {
        *out++ = '\'';
        printer->counts->guarded_formulas++;
    }
    for (const char *quote; is_quoted && (quote = memchr(text.data, '"', text.size)) != NULL;) {
        rowmill_text part = text_take_text(&text, (size_t)(quote - text.data) + 1);
        out = mempcpy(out, part.data, part.size);
        *out++ = '"';
        if ((out = page_make_room(printer->page, out, text.size)) == NULL)
            return NULL;
    }
    out = mempcpy(out, text.data, text.size);
    *out = '"';
    return out + is_quoted;
}

HOT_INLINE char *put_string(const csv_printer *printer, char *out, const text_cells *cells,
                            int64_t index)
{
    rowmill_text text = cell_string(cells, index);
    if (!cells->has_no_special_byte || text.size == 0 || text.data[0] == ' ' ||
        STARTS_FORMULA[(uint8_t)text.data[0]])
        return put_text(printer, out, text);
    out = page_make_room(printer->page, out, text.size);
    return out != NULL ? page_copy(out, text, cells->chars_end) : NULL;
}

static char *put_list(const csv_printer *printer, char *out, const text_cells *list, int64_t index)
{
    char *end = page_start(printer->cell);
    if (end == NULL || (end = json_put_array(printer->cell, end, list, index)) == NULL)
        return NULL;
    return put_text(printer, out, text_between(printer->cell->data, end));
}

/* Puts quotes around the value that has just been printed, if it contains the delimiter. */
static char *quote_printed(const text_options *options, char *start, char *end)
{
    size_t size = (size_t)(end - start);
    if (memchr(start, options->delimiter[0], size) == NULL)
        return end;
    memmove(start + 1, start, size);
    start[0] = end[1] = '"';
    return end + 2;
}

/* The caller has made room, and finds room for a delimiter afterwards. */
HOT_INLINE char *put_cell(const csv_printer *printer, char *out, const text_cells *cells,
                          int64_t index)
{
    if (cells->field.kind == TEXT_FIELD_STRING)
        return put_string(printer, out, cells, index);
    if (cells->field.kind == TEXT_FIELD_LIST)
        return put_list(printer, out, cells, index);
    char *end = cell_print(out, cells, index);
    const text_schema *schema = printer->schema;
    return UNLIKELY(schema->is_delimiter_printed) ? quote_printed(&schema->options, out, end) : end;
}

HOT_INLINE char *put_delimiter(const csv_printer *printer, char *out)
{
    const text_options *options = &printer->schema->options;
    memcpy(out, options->delimiter, sizeof options->delimiter);
    return page_make_room(printer->page, out + options->delimiter_size, 0);
}

/* Without this cell, a struct whose members are all null would look like a null struct. */
static char *put_empty_mark(const csv_printer *printer, char *out, const text_cells *parent,
                            int64_t index, bool is_absent)
{
    bool is_empty = !is_absent;
    for (size_t i = 0; is_empty && i < parent->field.child_count; i++)
        is_empty = cell_is_null(&parent->children[i], index + parent->children[i].offset);
    return put_delimiter(printer, is_empty ? mempcpy(out, "true", 4) : out);
}

/* Puts a cell and a delimiter for each column that the struct holds at any depth. */
static char *put_members(const csv_printer *printer, char *out, const text_cells *parent,
                         int64_t parent_index, bool is_absent)
{
    for (size_t i = 0; i < parent->field.child_count && out != NULL; i++) {
        const text_cells *cells = &parent->children[i];
        int64_t index = parent_index + cells->offset;
        bool is_null = is_absent || cell_is_null(cells, index);
        if (cells->field.kind == TEXT_FIELD_STRUCT)
            out = put_members(printer, out, cells, index, is_null);
        else if (is_null || (out = put_cell(printer, out, cells, index)) != NULL)
            out = put_delimiter(printer, out);
    }
    if (parent->field.marks_empty_rows && out != NULL)
        return put_empty_mark(printer, out, parent, parent_index, is_absent);
    return out;
}

/* The end of the line takes the place of the last delimiter. */
static char *end_line(const csv_printer *printer, char *out)
{
    if (out == NULL || printer->schema->column_names.count == 0)
        return out;
    out -= printer->schema->options.delimiter_size;
    *out++ = '\n';
    return out;
}

char *csv_put_header(const csv_printer *printer, char *out)
{
    const text_schema *schema = printer->schema;
    for (size_t i = 0; i < schema->column_names.count && out != NULL; i++)
        if ((out = put_text(printer, out, schema->column_names.items[i])) != NULL)
            out = put_delimiter(printer, out);
    return end_line(printer, out);
}

/* Readers skip a row that has nothing but delimiters, so one of its cells is written as "". */
static char *mark_blank_row(const csv_printer *printer, char *start, char *end)
{
    const text_schema *schema = printer->schema;
    char *cell = start + schema->blank_row_column * schema->options.delimiter_size;
    memmove(cell + 2, cell, (size_t)(end - cell));
    cell[0] = cell[1] = '"';
    printer->counts->emptied_nulls += !schema->has_typed_column;
    return end + 2;
}

char *csv_put_row(const csv_printer *printer, char *out, const text_cells *rows, int64_t row)
{
    const text_schema *schema = printer->schema;
    size_t start = (size_t)(out - printer->page->data);
    out = put_members(printer, out, rows, row + rows->offset, false);
    size_t blank_size = schema->column_names.count * schema->options.delimiter_size;
    if (UNLIKELY(out != NULL && blank_size > 0 &&
                 (size_t)(out - printer->page->data) == start + blank_size))
        out = mark_blank_row(printer, printer->page->data + start, out);
    return end_line(printer, out);
}
