#include "table/schema/schema.h"

#include <assert.h>
#include <stdlib.h>

table_schema *schema_new(const table_plan *plan, field_separator separator)
{
    table_schema *schema = malloc(sizeof *schema);
    if (schema != NULL)
        *schema = (table_schema){.references = 1, .plan = plan, .separator = separator};
    return schema;
}

schema_column *schema_add_column(table_schema *schema, schema_column *parent, size_t child_count)
{
    assert((parent == NULL) == (schema->columns.count == 0));
    schema_column *added =
        arena_allocate(&schema->memory, sizeof *added + child_count * sizeof(schema_column *));
    if (added == NULL || !ARRAY_PUSH(&schema->columns, added))
        return NULL;
    *added = (schema_column){.index = (uint32_t)(schema->columns.count - 1),
                             .parent = parent,
                             .children = (const schema_column **)(added + 1)};
    if (parent != NULL)
        parent->children[parent->child_count++] = added;
    else
        schema->row = added;
    return added;
}

const table_schema *schema_retain(const table_schema *schema)
{
    /* The count is the only member that changes, so holders of a const schema may change it. */
    if (schema != NULL)
        ((table_schema *)schema)->references++;
    return schema;
}

void schema_release(const table_schema *schema)
{
    table_schema *released = (table_schema *)schema;
    if (released == NULL || --released->references > 0)
        return;
    free(released->columns.items);
    warnings_free(&released->warnings);
    name_table_free(&released->by_name);
    arena_free(&released->memory);
    free(released);
}

const schema_column *schema_find_field(const table_schema *schema, const schema_column *parent,
                                       rowmill_text name)
{
    assert(schema->plan != NULL);
    uint32_t index = name_table_find(&schema->by_name, parent->index, name);
    return index == NAME_NOT_FOUND ? NULL : schema->columns.items[index];
}
