#include "adapter/row_detection/row_tables.h"

#include <stdlib.h>

#include "adapter/skeleton.h"
#include "base/error.h"
#include "plan/table_names.h"
#include "table/column/faults.h"

/* Names the table after the last step of the path that is not a "*". */
static rowmill_status name_after_path(row_tables *tables, tree_kind kind, rowmill_text source,
                                      rowmill_error *error)
{
    while (source.size > 2 && memcmp(source.data + source.size - 2, "/*", 2) == 0)
        source.size -= 2;
    row_path *path = NULL;
    if (row_path_compile("rows", source, kind, &path, NULL) == ROWMILL_OUT_OF_MEMORY)
        return error_out_of_memory(error);
    if (path != NULL && row_path_last_name(path).size > 0)
        tables->name = arena_copy(&tables->texts, path_local_name(kind, row_path_last_name(path)));
    row_path_free(path);
    return tables->name.data != NULL ? ROWMILL_OK : error_out_of_memory(error);
}

bool flat_path_take(rowmill_text *path, rowmill_text name)
{
    if (!text_starts_with(*path, name))
        return false;
    rowmill_text rest = text_between(path->data + name.size, path->data + path->size);
    size_t joint = text_starts_with(rest, TEXT("."))          ? 1
                   : text_starts_with(rest, TEXT(NAME_JOINT)) ? strlen(NAME_JOINT)
                                                              : 0;
    if (joint == 0 && rest.size > 0)
        return false;
    *path = text_between(rest.data + joint, rest.data + rest.size);
    return true;
}

static const char *choose_root_table(const row_tables *tables, row_place place)
{
    bool starts_at_rows =
        !tables->starts_at_root || place == ROW_IS_DOCUMENT || place == ROWS_ARE_LISTED;
    if (tables->splits_by_name || (tables->split_by.size > 0 && starts_at_rows))
        return "";
    bool is_document = place == ROWS_IN_DOCUMENT || place == ROW_IS_DOCUMENT;
    return tables->starts_at_root && is_document ? DOCUMENT_TABLE : tables->name.data;
}

rowmill_status row_tables_init(row_tables *tables, rowmill_opening *opening, tree_kind kind,
                               const row_path *rows, row_place place, rowmill_error *error)
{
    if (!opening->reads_tables)
        return ROWMILL_OK;
    const char *option = rowmill_options_get(opening->options, "rows");
    const char *split_by = rowmill_options_get(opening->options, "split_by");
    *tables = (row_tables){.is_on = true,
                           .starts_at_root = option == NULL,
                           .splits_by_name = option != NULL && row_path_has_many_names(rows),
                           .name = TEXT(ROWS_TABLE)};
    tables->split_by = arena_copy(&tables->texts, text_of(split_by != NULL ? split_by : ""));
    if (tables->split_by.data == NULL)
        return error_out_of_memory(error);
    rowmill_status status =
        option != NULL ? name_after_path(tables, kind, text_of(option), error) : ROWMILL_OK;
    if (status != ROWMILL_OK)
        return status;
    if (text_starts_with(tables->split_by, tables->name) &&
        tables->split_by.data[tables->name.size] == '.')
        text_take_text(&tables->split_by, tables->name.size + 1);

    /* The first file decides this for the others. */
    opening->root_table = rowmill_options_get(opening->options, ROOT_TABLE_OPTION);
    /* One line of JSON may be a document or a row, and a saved schema says which. */
    const char *saved = rowmill_options_get(opening->options, SAVED_ROOT_OPTION);
    if (kind == TREE_JSON && saved != NULL && strcmp(saved, ROWS_TABLE) == 0)
        place = ROWS_ARE_LISTED;
    if (opening->root_table == NULL)
        opening->root_table = choose_root_table(tables, place);
    tables->wraps_rows = opening->root_table[0] == '\0';
    tables->is_document = strcmp(opening->root_table, DOCUMENT_TABLE) == 0;
    return ROWMILL_OK;
}

void row_tables_free(row_tables *tables)
{
    arena_free(&tables->texts);
}

rowmill_status row_tables_init_listed(row_tables *tables, rowmill_opening *opening,
                                      rowmill_error *error)
{
    return row_tables_init(tables, opening, TREE_JSON, NULL, ROWS_ARE_LISTED, error);
}

void row_tables_close_format(void *tables)
{
    row_tables_free(tables);
    free(tables);
}

rowmill_status row_tables_open_format(rowmill_opening *opening, void **opened, rowmill_error *error)
{
    row_tables *tables = calloc(1, sizeof *tables);
    if (tables == NULL)
        return error_out_of_memory(error);
    rowmill_status status = row_tables_init_listed(tables, opening, error);
    if (status == ROWMILL_OK)
        *opened = tables;
    else
        row_tables_close_format(tables);
    return status;
}

column *row_tables_open_row(rowmill_sink *sink, rowmill_text value, rowmill_text home)
{
    skeleton_step step = value.size > 0 ? step_to_split_table(value) : step_to_table(home);
    column *table = skeleton_expect(sink, &step);
    if (!column_is_map(table) && builder_open_struct(sink->builder, table))
        return table;
    builder_fail(sink->builder, table, ROWMILL_PLAN_ERROR,
                 "it is a table, so types can declare only its columns");
    return NULL;
}
