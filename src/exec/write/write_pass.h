/* One pass whose rows go to an output.
 *
 *     a worker              parses a task, encodes its batches while they are in cache, and then
 *                           helps with any full row group
 *     the ordering thread   verifies each segment, follows any change of schema, and appends
 *
 * A worker encodes under the latest view that the ordering thread has published. The segment keeps
 * its batch, so that the ordering thread can encode it again if the layout has changed since. */
#ifndef EXEC_WRITE_WRITE_PASS_H
#define EXEC_WRITE_WRITE_PASS_H

#include "exec/scan/scan.h"
#include "exec/write/partition_writer.h"
#include "exec/write/scan_view.h"
#include "exec/write/table_writer.h"

/* What to do when a late value does not fit the schema. */
typedef enum {
    LATE_CHANGE_FAILS,    /* The schema is frozen. */
    LATE_CHANGE_RESTARTS, /* The rows so far are mended if they can be, or else written again. */
    LATE_CHANGE_GOES_ON   /* The format has no schema, and the rows so far stay as they are. */
} late_change_policy;

typedef struct {
    rowmill_scan *scan;
    late_change_policy policy;
    read_pass *pass;
    table_writer writer;
    partition_writer *partitions; /* If it is not NULL, it takes the rows, and no worker encodes. */
    bool has_warned_of_change;
    /* The caller may set this after init. If a segment that starts before it changes the columns,
     * the pass is abandoned at once, with ROWMILL_WIDENED. */
    position tentative_until;
    bool is_tentative; /* The latest segment is such a one. */

    /* The ordering thread changes `view` under the lock, and reads it without. */
    pthread_mutex_t lock;
    scan_view *view;
} write_pass;

/* It starts from `schema`, and borrows the rest. Call it with scan->lock held. The struct must not
 * move. Free it even if this fails. */
ROWMILL_MUST_CHECK rowmill_status write_pass_init(write_pass *writing, rowmill_scan *scan,
                                                  const table_schema *schema,
                                                  late_change_policy policy,
                                                  const write_options *options,
                                                  rowmill_output *output, rowmill_error *error);

/* Appends all rows to the writer, and leaves the workers stopped. ROWMILL_WIDENED means that the
 * output must start again, and that the pass has been finished for its schema or abandoned. */
ROWMILL_MUST_CHECK rowmill_status write_pass_run(write_pass *writing, rowmill_error *error);

/* Call these two after the last row. The first lists what the user should know of the output, and
 * the second writes the rest of it. */
ROWMILL_MUST_CHECK rowmill_status write_pass_review(write_pass *writing, warning_list *warnings,
                                                    rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status write_pass_finish(write_pass *writing, rowmill_error *error);

/* Accepts a zeroed struct. */
void write_pass_free(write_pass *writing);

#endif
