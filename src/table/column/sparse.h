/* A member that most entries of its struct lack can be *sparse*. It then has a scope of its own,
 * with an entry only where the member was written, so that its absence costs nothing:
 *
 *   row          0     1     2     3     4
 *   id           7     8     9     10    11       its scope is the row
 *   note               "a"               "b"      its scope has length 2, and the positions 1 and 4
 *
 * A put does not know the difference, since it writes at field->scope->length either way. A sparse
 * scope always has room for that entry. It keeps the entry when the struct around the member
 * closes.
 *
 * Such a scope is a column outside the tree. Its one member is the sparse column, its `entries` are
 * the positions, and its `scope` is the *outer scope*: the row or the nearest list, whose entries
 * the positions count. The members of a sparse struct share its scope, unless they are sparse too.
 *
 * The choice never changes the rows. It is made when a column is added, and when a scope grows. */
#ifndef TABLE_COLUMN_SPARSE_H
#define TABLE_COLUMN_SPARSE_H

#include "table/column/builder_types.h"

HOT_INLINE int32_t *scope_positions(const column *scope)
{
    return buffers_offsets(&scope->entries);
}

/* Returns the row or the nearest list around the column. */
HOT_INLINE column *column_outer_scope(const column *field)
{
    return field->scope->is_sparse_scope ? field->scope->scope : field->scope;
}

/* Returns the position of one of the column's entries in its outer scope. */
static inline int64_t column_position(const column *field, int64_t index)
{
    return field->scope->is_sparse_scope ? scope_positions(field->scope)[index] : index;
}

/* Returns the index of the column's first entry at or after a position. */
int64_t column_index_at(const column *field, int64_t position);

/* Returns how many entries the column has had that its struct has not filled in, given that number
 * for the struct. Entries that were undone may count too. */
int64_t column_count_written(const column *field, int64_t parent_written);

/* Whether the column is due to be sparse in the next batch, if the scope of its struct then has so
 * many entries for each byte of input. */
bool column_will_be_sparse(const rowmill_builder *builder, const column *field, double entries);

/* These two return false if memory runs out. */

/* Makes a member that has just been added sparse, if it would otherwise need many nulls. */
ROWMILL_MUST_CHECK bool column_choose_first_layout(rowmill_builder *builder, column *field);

/* Chooses anew for the members of a scope that has no open entry. Before the first entry it goes by
 * the previous batch. Later it can only make members sparse. */
ROWMILL_MUST_CHECK bool scope_choose_layouts(rowmill_builder *builder, column *scope);

/* Gives the sparse scope of `item`, if it has one, to the list that takes its place. */
void column_pass_layout_on(column *item, column *list);

#endif
