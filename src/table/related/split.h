/* Splitting nested batches into the batches of related tables. A table's own columns are handed on
 * without a copy, and its keys follow from the offsets of its list.
 *
 * The last row of a table may be *open*, because its element goes on in the next batch
 * (adapter/skeleton.h). It then has its `_id`, so that its children can be handed on, but it is
 * held back itself, and is joined with the first row of the next batch:
 *
 *     batch 1   Stmt 1 {Id: a}   Stmt 2 {Id: b ...      gives row 1
 *     batch 2   ... }                                   gives no row
 *     batch 3   ... Bal: 7}      Stmt 3 {Id: c}         gives rows 2 {Id: b, Bal: 7} and 3
 */
#ifndef TABLE_RELATED_SPLIT_H
#define TABLE_RELATED_SPLIT_H

#include "table/batch/batch.h"
#include "table/related/keys.h"
#include "table/related/late_values.h"
#include "table/related/layout.h"

/* How far one table has come. */
typedef struct {
    int64_t row_count;          /* The open row counts. */
    int64_t sibling_count;      /* How many of them belong to the open row of the parent table. */
    unsigned column_version;    /* It rises whenever a new layout changes the columns. */
    struct ArrowArray open_row; /* Released if there is none. A released column is null. */
    struct ArrowArray rows;     /* The latest that are finished, for the caller to move out. */
    int64_t rows_before;        /* Those of earlier partitions. Only the keys count them. */

    /* These describe the batch that is being split. */
    int64_t first_id;
    bool is_continued;
    bool is_open;
} table_progress;

/* Set the first four members, and zero the rest. */
typedef struct {
    late_values *late;
    slab_allocator *allocator; /* For the keys. It may be NULL. */
    deferred_keys *deferred;   /* Unless it is NULL, most keys are left for the caller to fill. */
    const rowmill_options *options; /* The scan's, for `rows_before`. */

    table_layout *layout;
    table_progress *tables; /* One for each table of the layout. */
    /* Some rows were handed on without a carried value that came after them. It is now in `late`,
     * so that splitting the same batches again gives the right rows. */
    bool has_missed_values;
} table_splitter;

/* Takes the layout of the batches that follow, on failure too. It fails with ROWMILL_WIDENED if the
 * rows so far would have been split differently under it, or an open row does not fit it. */
ROWMILL_MUST_CHECK rowmill_status table_splitter_set_layout(table_splitter *splitter,
                                                            table_layout *layout,
                                                            rowmill_error *error);

/* Takes the next batch, which has been cast to the layout's schema, and sets each table's `rows`.
 */
ROWMILL_MUST_CHECK rowmill_status table_splitter_add(table_splitter *splitter, batch *nested,
                                                     rowmill_error *error);

/* Sets each table's `rows` to its open row, if it has one, as after a `limit`. Otherwise they get a
 * batch without rows. */
ROWMILL_MUST_CHECK rowmill_status table_splitter_finish(table_splitter *splitter,
                                                        rowmill_error *error);

/* Returns how many rows the tables that users see have in their `rows`. */
int64_t table_splitter_count_rows(const table_splitter *splitter);

void table_splitter_free(table_splitter *splitter);

#endif
