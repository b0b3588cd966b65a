#include "exec/tables/table_schemas.h"

#include "base/error.h"
#include "io/file/schema_file.h"
#include "plan/options.h"
#include "plan/table_names.h"
#include "table/batch/arrow_export.h"

static const char *root_name(const char *root_table)
{
    return root_table[0] != '\0' ? root_table : "several tables";
}

rowmill_status tables_check_schema(const rowmill_options *options, const char *root_table,
                                   rowmill_error *error)
{
    const char *saved = rowmill_options_get(options, SAVED_ROOT_OPTION);
    if (saved != NULL && strcmp(saved, root_table) != 0)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "schema starts at %.200s, but this input starts at %.200s (give "
                                 "rows and split_by as when it was saved)",
                                 root_name(saved), root_name(root_table));
    bool starts_at_rows = root_table[0] != '\0' && strcmp(root_table, DOCUMENT_TABLE) != 0;
    if (saved == NULL && options_count(options, "schema") > 0 && !starts_at_rows)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "schema describes one table (give rows, or the path of a file "
                                 "that save_schema wrote for tables)");
    return ROWMILL_OK;
}

/* As text, a struct without members would come back as a column that the table did not have. */
static void restore_empty_structs(output_field *field)
{
    if (field->form == OUTPUT_EMPTY_STRUCT)
        field->form = OUTPUT_STRUCT;
    for (size_t i = 0; i < field->member_count; i++)
        restore_empty_structs(&field->members[i]);
}

static bool export_nested(const table_layout *layout, struct ArrowSchema *arrow)
{
    output_schema nested;
    bool ok = output_schema_make_unarranged(layout->schema, &nested);
    if (ok)
        restore_empty_structs(&nested.row);
    ok = ok && output_field_export(&nested.row, arrow);
    output_schema_free(&nested);
    return ok;
}

static bool describe_table(const related_table *table, arena *memory, saved_table *saved)
{
    rowmill_text *paths = arena_allocate(memory, table->row.member_count * sizeof *paths);
    *saved =
        (saved_table){table->name, table->list != NULL ? table->list->path : TEXT(""), paths, 0};
    for (size_t i = 0; paths != NULL && i < table->row.member_count; i++)
        if (table_column_is_own(table, i))
            paths[saved->field_count++] = table->row.members[i].path;
    return paths != NULL;
}

rowmill_status tables_save_schema(const rowmill_scan *scan, const table_layout *layout,
                                  rowmill_error *error)
{
    if (scan->config.save_schema == NULL)
        return ROWMILL_OK;
    arena memory = {0};
    saved_table *tables = arena_allocate(&memory, layout->tables.count * sizeof *tables);
    bool ok = tables != NULL;
    for (size_t i = 0; ok && i < layout->tables.count; i++)
        ok = describe_table(layout->tables.items[i], &memory, &tables[i]);
    struct ArrowSchema arrow;
    ok = ok && export_nested(layout, &arrow);
    rowmill_status status =
        ok ? schema_file_save(&arrow, (saved_tables){tables, layout->tables.count},
                              scan->config.save_schema, error)
           : error_out_of_memory(error);
    if (ok)
        arrow.release(&arrow);
    arena_free(&memory);
    return status;
}
