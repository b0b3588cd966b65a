/* Reading a document as related tables: flat tables that join on `_id` and `_parent_id`. common.h
 * has the rules that hold for every function. To write the tables to a folder, give
 * rowmill_scan_write the option `tables`.
 *
 *     rowmill_tables *tables;
 *     rowmill_named_batch batch;
 *     rowmill_status status = rowmill_scan_read_tables(scan, &tables, &error);
 *     while (status == ROWMILL_OK &&
 *            (status = rowmill_tables_next(tables, &batch, &error)) == ROWMILL_OK && batch.name) {
 *         printf("%s: %lld rows\n", batch.name, (long long)batch.array.length);
 *         batch.schema.release(&batch.schema);
 *         batch.array.release(&batch.array);
 *     }
 *     rowmill_tables_free(tables);
 *
 * Progress, warnings and figures are the scan's. ROWMILL_ROWS_KEPT counts the rows of all tables.
 */
#ifndef ROWMILL_TABLES_H
#define ROWMILL_TABLES_H

#include "rowmill/rowmill.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A stream of named batches. One thread at a time may use it, and it may outlive its scan. */
typedef struct rowmill_tables rowmill_tables;

/* The next rows of one table. The schema and the array are the caller's to release. */
typedef struct rowmill_named_batch {
    const char *name;   /* It is valid until the next call, as is `parent`. */
    const char *parent; /* The table that `_parent_id` refers to, or NULL. */
    /* Each table ends with such a batch, which may have no rows. These come after all others, and
     * a parent's before its children's. */
    bool is_last;
    struct ArrowSchema schema;
    struct ArrowArray array;
} rowmill_named_batch;

/* Reads all tables into memory. All batches of a table have the same schema. `*tables` is NULL
 * after a failure, here and below. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_read_tables(rowmill_scan *scan,
                                                                       rowmill_tables **tables,
                                                                       rowmill_error *error);

/* Reads batch by batch, within `memory`. From one batch of a table to the next, columns may be
 * added, numbers and times may become wider, and a column of nulls may get any type.
 *
 * After any other late change, rowmill_tables_next returns ROWMILL_WIDENED. Discard the batches so
 * far and go on: the stream starts again, with all that it has learnt. For that, an input that
 * cannot be read twice is copied to a temporary file. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_stream_tables(rowmill_scan *scan,
                                                                         rowmill_tables **tables,
                                                                         rowmill_error *error);

/* Gives the next batch. At the end its name is NULL, and there is nothing to release. After any
 * failure but ROWMILL_WIDENED, the stream can only be freed. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_tables_next(rowmill_tables *tables,
                                                                  rowmill_named_batch *named,
                                                                  rowmill_error *error);

/* Stops the stream's threads. Accepts NULL. */
ROWMILL_API void rowmill_tables_free(rowmill_tables *tables);

/* These are rowmill_scan_partition and rowmill_scan_survey for related tables. No cut lies within a
 * row of a table, so a document is cut only if `rows` is given. Each piece needs the merged survey.
 *
 * A piece numbers each table's rows from 1. To make the keys those of the whole input, count the
 * rows of each piece, and then set its mapping `rows_before` from each table's name to the number
 * of its rows in the pieces before. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_partition_tables(
    rowmill_scan *scan, int64_t count, bool exact, rowmill_options **pieces, rowmill_error *error);
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_survey_tables(rowmill_scan *scan,
                                                                         rowmill_options **survey,
                                                                         rowmill_error *error);

#ifdef __cplusplus
}
#endif

#endif
