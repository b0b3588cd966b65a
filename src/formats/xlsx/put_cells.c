#include "formats/xlsx/put_cells.h"

#include <stdio.h>
#include <stdlib.h>

#include "adapter/row_detection/row_tables.h"
#include "adapter/sink_errors.h"
#include "adapter/skeleton.h"
#include "formats/xlsx/cell_value.h"
#include "table/row/apply_event.h"
#include "table/row/put_value.h"
#include "value/calendar.h"
#include "value/clean.h"

enum { NAME_CAPACITY = 48 };

/* A float64 holds, and prints with the same digits, every integer below this. */
#define SAFE_INTEGER 1000000000000000

static bool has_name(const xlsx_sheet *sheet, rowmill_text name)
{
    for (size_t i = 0; i < sheet->end_named - sheet->first_named; i++)
        if (text_equals(sheet->names[i], name))
            return true;
    return false;
}

/* A column that first has a value further down is named by its place, as one without a name is. */
static rowmill_text name_of(const xlsx_sheet *sheet, size_t index, char spare[NAME_CAPACITY])
{
    if (index >= sheet->first_named && index < sheet->end_named)
        return sheet->names[index - sheet->first_named];
    (void)snprintf(spare, NAME_CAPACITY, "column_%zu", index + 1);
    for (int copy = 2; has_name(sheet, text_of(spare)); copy++)
        (void)snprintf(spare, NAME_CAPACITY, "column_%zu_%d", index + 1, copy);
    return text_of(spare);
}

/* Returns NULL if memory runs out. */
COLD static column *add_field(xlsx_table *table, size_t index)
{
    while (table->fields.count <= index)
        if (!ARRAY_PUSH(&table->fields, NULL))
            return NULL;
    char spare[NAME_CAPACITY];
    field_key key = {.name = name_of(table->sheet, index, spare), .role = ROLE_MEMBER};
    return table->fields.items[index] =
               builder_find_field(table->sink->builder, table->parent, &key);
}

/* Whether the options give a sheet's table a type that has no room for its rows and columns. */
static bool is_declared_otherwise(const column *item)
{
    return column_is_wanted(item) &&
           (!column_is_item(item) || column_is_map(item) ||
            (item->declared != NULL && item->declared->form != DECLARED_STRUCT));
}

static bool add_top_fields(xlsx_table *table)
{
    for (size_t i = table->sheet->first_column; i < table->sheet->end_column; i++)
        if (add_field(table, i) == NULL)
            return false;
    return true;
}

/* Whether the sheet has the column that `split_by` names. */
static bool is_split(const xlsx_table *table)
{
    return table->split_column < table->sheet->end_named;
}

bool xlsx_table_init(xlsx_table *table, const xlsx_format *format, const xlsx_sheet *sheet,
                     rowmill_sink *sink)
{
    *table =
        (xlsx_table){.format = format, .sink = sink, .sheet = sheet, .parent = sink->builder->row};
    rowmill_text split_by = format->split_by;
    if (format->split_by.size > sheet->name.size && !has_name(sheet, split_by))
        flat_path_take(&split_by, sheet->name);
    table->split_column = split_by.size > 0 ? sheet->first_named : sheet->end_named;
    while (is_split(table) &&
           !text_equals(sheet->names[table->split_column - sheet->first_named], split_by))
        table->split_column++;
    if (is_split(table))
        return true;
    if (format->has_table_for_each_sheet) {
        skeleton_step step = step_to_table(sheet->name);
        table->parent = skeleton_expect(sink, &step);
        if (is_declared_otherwise(table->parent))
            return true;
        /* Otherwise an empty sheet would look like a list of scalars. */
        column_make_struct(sink->builder, table->parent);
    }
    return add_top_fields(table);
}

void xlsx_table_free(xlsx_table *table)
{
    free((void *)table->fields.items);
}

/* A whole number among fractions, or a date among timestamps, is stored as the others are. */
HOT_INLINE bool store_at_once(column *field, const rowmill_value *value)
{
    if (field->unfiltered_route == ROUTE_GENERAL || field->is_held_back)
        return false;
    rowmill_value wider;
    if (value->kind == ROWMILL_INT64 && field->takes.kind == ROWMILL_FLOAT64 &&
        value->as.int64 < SAFE_INTEGER && value->as.int64 > -SAFE_INTEGER) {
        wider.kind = ROWMILL_FLOAT64;
        wider.as.float64 = (double)value->as.int64;
        value = &wider;
    } else if (value->kind == ROWMILL_DATE && field->takes.kind == ROWMILL_TIMESTAMP) {
        wider = (rowmill_value){ROWMILL_TIMESTAMP,
                                .as.timestamp.seconds = (int64_t)value->as.days * SECONDS_PER_DAY};
        value = &wider;
    }
    if (value->kind != field->takes.kind || column_is_written(field) ||
        !column_store_value(field, field->scope->length, value))
        return false;
    *field->written_word |= field->written_bit;
    return true;
}

static void put_copy(rowmill_builder *builder, column *field, rowmill_text text, text_kind kind)
{
    char *copy = builder_scratch(builder, text.size);
    if (copy != NULL)
        builder_put_text(builder, field,
                         (rowmill_text){memcpy(copy, text.data, text.size), text.size}, kind);
}

static bool means_null(rowmill_builder *builder, column *field, rowmill_text text)
{
    return builder_means_null(builder, column_follow_alias(field),
                              &(row_event){field, text, EVENT_TEXT, TEXT_PLAIN});
}

/* Only text is compared with `null_values`, so a value that is among them is put as text. */
static void put_value_slowly(rowmill_builder *builder, column *field, const rowmill_value *value)
{
    char spare[PRINT_CAPACITY];
    rowmill_text text = {0};
    if (field->unfiltered_route == ROUTE_GENERAL && field->resolved.nulls != NULL &&
        means_null(builder, field, text = value_print(value, spare)))
        put_copy(builder, field, text, TEXT_PLAIN);
    else
        builder_put_value(builder, field, value);
}

/* Text that looks like a number stays text, since the cell says that it is, unless `clean` is set.
 * And blank text, which formulas give for no result, does not make a column of numbers one of text.
 */
HOT_INLINE void put_text(rowmill_builder *builder, column *field, rowmill_text text)
{
    bool is_blank = text.size == 0 || (is_space(text.data[0]) && text_trim(text).size == 0);
    builder_put_text(builder, field, text,
                     is_blank || field->resolved.written.is_clean ? TEXT_PLAIN : TEXT_STRING);
}

COLD static void warn_of_no_value(const xlsx_table *table, const xlsx_row *row, column *field,
                                  const xlsx_cell *cell)
{
    rowmill_sink *sink = table->sink;
    rowmill_text name = field->resolved.path;
    if (cell->type == CELL_UNCALCULATED) {
        rowmill_sink_leave_out(sink, row->start, TEXT("formula"), true);
        rowmill_sink_warn(sink,
                          "column \"%.*s\": a formula has no saved result, and is read as null "
                          "(open the workbook in a spreadsheet, and save it)",
                          TEXT_ARGS(name));
    } else if (means_null(sink->builder, field, cell->text) ||
               (field->resolved.written.is_clean &&
                clean_find_missing(cell->text) != NOT_CLEANED)) {
        builder_put_text(sink->builder, field, cell->text, TEXT_PLAIN);
    } else {
        rowmill_sink_leave_out(sink, row->start, TEXT("error"), true);
        rowmill_sink_warn(sink,
                          "column \"%.*s\": the error %.*s is read as null (add it to null_values "
                          "if that is right)",
                          TEXT_ARGS(name), TEXT_ARGS(cell->text));
    }
}

COLD static void warn_of_doubtful_value(const xlsx_table *table, const column *field,
                                        const xlsx_cell *cell, cell_outcome outcome)
{
    if (outcome == CELL_IS_NO_DATE)
        rowmill_sink_warn(table->sink,
                          "column \"%.*s\": a cell has the format of a date but no date has its "
                          "number, so the number is kept (correct the cell or its format)",
                          TEXT_ARGS(field->resolved.path));
    /* Libraries that cannot calculate store a 0, and ask the spreadsheet to replace it. */
    else if (table->format->is_uncalculated && text_equals(cell->text, TEXT("0")))
        rowmill_sink_warn(table->sink,
                          "column \"%.*s\": a formula has the result 0, but may never have been "
                          "calculated (open the workbook in a spreadsheet, recalculate it and save "
                          "it)",
                          TEXT_ARGS(field->resolved.path));
}

COLD static rowmill_status reject_row(const xlsx_table *table, const xlsx_row *row,
                                      const xlsx_cell *cell, const char *end)
{
    const char *expected = cell->type == CELL_NUMBER          ? "a number"
                           : cell->type == CELL_SHARED_STRING ? "the index of a shared string"
                           : cell->type == CELL_BOOL          ? "a truth value"
                                                              : "of a known type";
    char letters[4];
    return rowmill_sink_reject(table->sink, row->start, row->start, end,
                               "sheet \"%s\": the cell in column %s is damaged: \"%.*s\" is not %s",
                               table->sheet->name.data, xlsx_column_letters(cell->column, letters),
                               TEXT_ARGS(cell->text), expected);
}

HOT_INLINE bool is_empty_text(const rowmill_value *value, cell_outcome outcome)
{
    return outcome == CELL_IS_VALUE && value->kind == ROWMILL_TEXT && value->as.text.size == 0;
}

/* Sets `malformed` if it stops at such a cell. */
static rowmill_status put_cells(xlsx_table *table, const xlsx_row *row, const xlsx_cell **malformed)
{
    rowmill_builder *builder = table->sink->builder;
    size_t shared_bytes = 0;
    for (size_t i = 0; i < row->cells.count; i++) {
        const xlsx_cell *cell = &row->cells.items[i];
        column *field =
            cell->column < table->fields.count ? table->fields.items[cell->column] : NULL;
        if (field != NULL && field->route == ROUTE_SKIP)
            continue;
        rowmill_value value;
        char spare[PRINT_CAPACITY];
        cell_outcome outcome = xlsx_cell_value(table->format, cell, &value, spare);
        if (UNLIKELY(field == NULL)) {
            if (is_empty_text(&value, outcome))
                continue;
            if ((field = add_field(table, cell->column)) == NULL)
                return ROWMILL_OUT_OF_MEMORY;
            if (field->route == ROUTE_SKIP)
                continue;
        }
        if (UNLIKELY(outcome == CELL_IS_MALFORMED)) {
            *malformed = cell;
            return ROWMILL_OK;
        }
        if (UNLIKELY(outcome == CELL_IS_NO_VALUE)) {
            warn_of_no_value(table, row, field, cell);
            continue;
        }
        if (UNLIKELY(outcome != CELL_IS_VALUE || cell->is_formula))
            warn_of_doubtful_value(table, field, cell, outcome);
        if (value.kind != ROWMILL_TEXT) {
            if (UNLIKELY(!store_at_once(field, &value)))
                put_value_slowly(builder, field, &value);
        } else if (value.as.text.data == spare) {
            put_copy(builder, field, value.as.text, TEXT_STRING);
        } else {
            shared_bytes += cell->type == CELL_SHARED_STRING ? value.as.text.size : 0;
            if (UNLIKELY((int64_t)shared_bytes > table->sink->expansion_left))
                break;
            put_text(builder, field, value.as.text);
        }
    }
    return sink_expand(table->sink, (int64_t)shared_bytes) ? ROWMILL_OK
                                                           : sink_fail_to_expand(table->sink);
}

static rowmill_text find_split_value(const xlsx_table *table, const xlsx_row *row,
                                     char spare[PRINT_CAPACITY])
{
    for (size_t i = 0; i < row->cells.count; i++) {
        rowmill_value value;
        if (row->cells.items[i].column == table->split_column &&
            xlsx_cell_value(table->format, &row->cells.items[i], &value, spare) <= CELL_IS_NO_DATE)
            return value_print(&value, spare);
    }
    return TEXT("");
}

rowmill_status xlsx_put_row(xlsx_table *table, const xlsx_row *row, const char *end)
{
    rowmill_builder *builder = table->sink->builder;
    bool is_item = table->format->has_table_for_each_sheet;
    if (is_split(table)) {
        char spare[PRINT_CAPACITY];
        table->parent = row_tables_open_row(table->sink, find_split_value(table, row, spare),
                                            table->sheet->name);
        if (table->parent == NULL)
            return sink_end_row(table->sink, end);
        table->fields.count = 0;
        if (!add_top_fields(table))
            return ROWMILL_OUT_OF_MEMORY;
    } else if (is_item && (is_declared_otherwise(table->parent) ||
                           !builder_open_struct(builder, table->parent))) {
        return rowmill_sink_fail(table->sink, ROWMILL_PLAN_ERROR, NULL,
                                 "the sheet \"%s\" is a table, so types can declare only its "
                                 "columns (write table.column)",
                                 table->sheet->name.data);
    }
    const xlsx_cell *malformed = NULL;
    rowmill_status status = put_cells(table, row, &malformed);
    if (status != ROWMILL_OK)
        return status;
    if (UNLIKELY(malformed != NULL))
        return reject_row(table, row, malformed, end);
    if (is_item)
        builder_close_struct(builder, table->parent);
    return sink_end_row(table->sink, end);
}
