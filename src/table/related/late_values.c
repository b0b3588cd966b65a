#include "table/related/late_values.h"

#include <stdlib.h>

#include "base/error.h"
#include "table/related/copy_rows.h"

/* The type is part of the name, so that a value from before the column was widened is not found. */
static bool name_column(late_values *late, const related_table *table, size_t column_index)
{
    const struct ArrowSchema *type = table->arrow.children[column_index];
    late->name.size = 0;
    return buffer_print(&late->name, "%s%c%s%c%s%d", table->name.data, 0, type->name, 0,
                        type->format, type->dictionary != NULL);
}

rowmill_status late_values_add(late_values *late, const related_table *table, size_t column_index,
                               int64_t id, const struct ArrowArray *value, rowmill_error *error)
{
    if (!name_column(late, table, column_index) || !ARRAY_RESERVE(&late->values, 1))
        return error_out_of_memory(error);
    array_copy *copy = array_copy_new(table->arrow.children[column_index]);
    array_copy_add(copy, value, 0);
    rowmill_status status = array_copy_finish(copy, &late->values.items[late->values.count], error);
    if (status != ROWMILL_OK)
        return status;
    uint32_t index = (uint32_t)late->values.count++;
    rowmill_text name = arena_copy(&late->names, buffer_text(&late->name));
    return name.data != NULL && name_table_set(&late->by_cell, (uint64_t)id, name, index)
               ? ROWMILL_OK
               : error_out_of_memory(error);
}

/* If memory runs out, the value is missed again, and adding it reports that. */
const struct ArrowArray *late_values_find(late_values *late, const related_table *table,
                                          size_t column_index, int64_t id)
{
    if (late->values.count == 0 || !name_column(late, table, column_index))
        return NULL;
    uint32_t index = name_table_find(&late->by_cell, (uint64_t)id, buffer_text(&late->name));
    return index != NAME_NOT_FOUND ? &late->values.items[index] : NULL;
}

void late_values_free(late_values *late)
{
    for (size_t i = 0; i < late->values.count; i++)
        array_drop(&late->values.items[i]);
    free(late->values.items);
    name_table_free(&late->by_cell);
    arena_free(&late->names);
    buffer_free(&late->name);
}
