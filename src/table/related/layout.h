/* A layout says how the nested rows of one schema become related tables. The row is the first
 * table, and each list is another:
 *
 *     row                         _document    _id, version
 *     +- version
 *     +- way: list                way          _id, _parent_id, _index, id, user__name
 *        +- id
 *        +- user: struct of name
 *        +- nd: list of ref       way__nd      _id, _parent_id, _index, ref
 */
#ifndef TABLE_RELATED_LAYOUT_H
#define TABLE_RELATED_LAYOUT_H

#include "table/batch/output_schema.h"

/* Leads to one array inside an exported batch. NULL stands for the batch itself. */
typedef struct array_place {
    const struct array_place *parent;
    size_t child;
} array_place;

typedef enum { FROM_ID, FROM_PARENT_ID, FROM_INDEX, FROM_BATCH, FROM_PARENT } column_origin;

typedef struct {
    column_origin origin;
    const array_place *place; /* With FROM_BATCH. */
    size_t parent_column;     /* With FROM_PARENT, its index in the parent table. */
    bool is_key;              /* It holds the keys of a map. */
    bool is_carried;          /* The child tables get it too. */
} table_column;

typedef struct related_table {
    rowmill_text name; /* It ends in a zero byte. */
    size_t index;      /* In table_layout.tables. */
    const struct related_table *parent;
    bool is_hidden; /* Its rows only wrap those of other tables, and users do not see it. */

    const output_field *list; /* NULL for the first table. */
    const output_field *item;
    const array_place *list_place;
    const array_place *item_place;
    const struct name_part *last_part; /* Of the name that the list has within its parent. */

    /* The flat columns. Each of these has one entry for each of row.members. */
    output_field row;
    table_column *columns;
    struct ArrowSchema arrow;
} related_table;

typedef struct {
    const table_schema *schema; /* The layout holds a reference. */
    output_schema nested;
    ARRAY_OF(related_table *) tables; /* Depth first, so a parent comes before its children. */
    name_table by_name;
    arena memory;
} table_layout;

/* Fails with ROWMILL_LIMIT_ERROR past `max_tables`. */
ROWMILL_MUST_CHECK rowmill_status table_layout_new(const table_schema *schema,
                                                   table_layout **layout, rowmill_error *error);

/* Accepts NULL. */
void table_layout_free(table_layout *layout);

/* Returns NULL if there is no such table. */
const related_table *table_layout_find(const table_layout *layout, rowmill_text name);

/* Fails if a name in `split_by`, `carry` or `keep_nested` means nothing. The schema must be the
 * full one. */
ROWMILL_MUST_CHECK rowmill_status table_layout_check_names(const table_layout *layout,
                                                           rowmill_error *error);

/* Returns the table that `_parent_id` refers to, or NULL. */
static inline const related_table *table_shown_parent(const related_table *table)
{
    return table->parent != NULL && !table->parent->is_hidden ? table->parent : NULL;
}

/* Whether the column is a field of the table's items, and neither a key nor carried down. */
static inline bool table_column_is_own(const related_table *table, size_t index)
{
    const table_column *source = &table->columns[index];
    return source->origin == FROM_BATCH && !source->is_key;
}

/* Exports the table's schema, with the name of its parent. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool table_export_schema(const related_table *table, struct ArrowSchema *arrow);

#endif
