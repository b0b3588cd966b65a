/* Manages the memory of the columns: it grows them, fills in nulls and undoes entries. A function
 * that returns false has failed the row. */
#ifndef TABLE_COLUMN_STORAGE_H
#define TABLE_COLUMN_STORAGE_H

#include "table/column/builder_types.h"

/* Gives all the columns of a scope room for more entries. It must have no open entry. */
bool scope_grow(rowmill_builder *builder, column *scope);

/* Counts a column that `parent` is about to get in the middle of a batch. Unless it can be sparse,
 * it needs a null for every other entry, so an input that keeps adding columns would take quadratic
 * memory. Past a limit the builder fails, and its owner parses the range again in smaller parts. */
void builder_count_new_column(rowmill_builder *builder, const column *parent);

/* Replaces the column's buffers by `empty`, and fills those with a null for each entry it had. */
void column_replace_entries(rowmill_builder *builder, column *field, column_buffers empty);

bool column_add_member(rowmill_builder *builder, column *parent, column *member);
bool column_clear_members(rowmill_builder *builder, column *parent);

/* These write the column's open entry, and grow its buffers if they must. */
void column_store_null(rowmill_builder *builder, column *field);
void column_store_string(rowmill_builder *builder, column *field, rowmill_text text);

/* The slow path of builder_complete. */
void builder_fill_missing(rowmill_builder *builder, column *parent);

/* Stores a null in each member of a struct, or of the row, that was not written, and clears the
 * written mask for the next entry. A sparse member instead keeps its entry if it was written. */
HOT_INLINE void builder_complete(rowmill_builder *builder, column *parent)
{
    if (parent->has_plain_mask && parent->written[0] == UINT64_MAX)
        parent->written[0] = parent->spare_bits;
    else
        builder_fill_missing(builder, parent);
}

/* Undoes the open entry of the column and of everything inside it. */
void column_rewind(column *field);

/* Undoes the items of the list's open entry from index `item_count` on. */
void list_truncate(column *list, int64_t item_count);

/* Undoes the open row. It is faster than column_rewind for a sparse row, because it visits only the
 * columns that were written. */
void builder_rewind_sparse_row(rowmill_builder *builder);

/* Checks the invariants of the column tree, for tests. Call it between rows. */
bool builder_is_sound(const rowmill_builder *builder);

#endif
