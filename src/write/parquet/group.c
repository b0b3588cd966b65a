#include "write/parquet/group.h"

#include <stdlib.h>

#include "base/error.h"

parquet_group *group_new(parquet_schema *schema)
{
    parquet_group *group = calloc(1, sizeof *group);
    group_column *columns = calloc(schema->columns.count + 1, sizeof *columns);
    if (group == NULL || columns == NULL) {
        free(group);
        free(columns);
        return NULL;
    }
    group->schema = parquet_schema_retain(schema);
    group->columns = columns;
    return group;
}

bool group_add_slice(parquet_group *group, batch_slice *slice)
{
    for (size_t i = 0; i < slice->fragments.count; i++) {
        column_fragment *fragment = slice->fragments.items[i];
        if (!ARRAY_PUSH(&group->columns[i].fragments, fragment))
            return false;
        slice->fragments.items[i] = NULL;
        group->size += (int64_t)MAX(fragment->plain_size, fragment->memory.capacity);
    }
    group->row_count += slice->row_count;
    return true;
}

bool group_encode_column(parquet_encoder *encoder, parquet_group *group, size_t index)
{
    const parquet_schema *schema = group->schema;
    group_column *column = &group->columns[index];
    bool ok = chunk_encode(encoder, &schema->options, schema->columns.items[index],
                           &column->fragments, column->use, &column->chunk);
    fragment_list_free(&column->fragments);
    return ok;
}

rowmill_status parquet_encode_group(parquet_encoder *encoder, parquet_group *group,
                                    rowmill_error *error)
{
    for (size_t index; (index = group->next_column++) < group->schema->columns.count;)
        if (!group_encode_column(encoder, group, index))
            return error_out_of_memory(error);
    return ROWMILL_OK;
}

int64_t group_compressed_size(const parquet_group *group)
{
    size_t size = 0;
    for (size_t i = 0; i < group->schema->columns.count; i++)
        size += group->columns[i].chunk.size;
    return (int64_t)size;
}

void parquet_group_free(parquet_group *group)
{
    if (group == NULL)
        return;
    for (size_t i = 0; i < group->schema->columns.count; i++) {
        fragment_list_free(&group->columns[i].fragments);
        chunk_free(&group->columns[i].chunk);
    }
    free(group->columns);
    parquet_schema_release(group->schema);
    free(group);
}
