/* A pass: one trip through the input, which gives verified segments in file order.
 *
 * The thread that asks for them is the stitcher. It cuts the input into tasks for the crew, and
 * follows one cursor from the start. A segment that begins exactly at that cursor is taken; any
 * gap, wrong guess or error is parsed here instead. With no crew, everything is. */
#ifndef EXEC_PASS_PASS_H
#define EXEC_PASS_PASS_H

#include "exec/pass/rejects_file.h"
#include "exec/pass/worker_pool.h"

#define EXACT_PLANNING_CURE "plan the partitions with exact=True"

typedef struct {
    rowmill_progress_callback report; /* May be NULL. */
    void *context;
    int64_t bytes_total;
} progress_meter;

typedef struct {
    const scan_config *config;
    const table_plan *plan;
    const rowmill_builder *model; /* What is known beforehand; may be NULL. */
    progress_meter progress;
    const cursor *from; /* NULL for the start. */
    position until;
    int64_t max_rows;
    bool counts_all_records; /* Towards `max_rows`; else only the rows that are kept. */
    bool is_from_guessed;
    bool is_frozen;
    bool skips_values;
    bool needs_rows; /* Else batches may lack values, and only the schema and figures count. */
    bool gathers;    /* The caller keeps every batch, so `memory` does not bound their size. */
    bool writes_rejects;
    filter_strategy strategy;
} pass_settings;

typedef struct {
    pass_settings settings;
    slab_allocator *memory;
    shared_schema schema;
    int64_t chunk_size;
    int64_t longest_task; /* Of a plain file. */
    worker_pool workers;
    segment_parser own_parser;

    cursor at;
    position next_task;
    input_file *dispatched_file;
    cursor first_record; /* Of that file. */
    bool has_ended;

    int64_t figures[FIGURE_COUNT];
    rejects_report rejects;

    /* Progress. Only the stitcher's thread may report it. */
    _Atomic pthread_t stitcher;
    size_t files_done;
    int64_t bytes_before_file;
    int64_t bytes_done;
    int64_t reported_at;
    bool is_cancelled;
} read_pass;

ROWMILL_MUST_CHECK rowmill_status pass_new(const pass_settings *settings, read_pass **made,
                                           rowmill_error *error);

/* The next segment for the caller to free, or NULL at the end, where the threads have stopped. A
 * segment may end in an error, and nothing may be asked for after that one, or after a failure. */
ROWMILL_MUST_CHECK rowmill_status pass_next(read_pass *pass, parsed_segment **next,
                                            rowmill_error *error);

/* Goes through the rest, for its figures and its schema. */
ROWMILL_MUST_CHECK rowmill_status pass_finish(read_pass *pass, rowmill_error *error);

/* Whether a clash has changed what the plan asks of some field, after rows were read. */
static inline bool pass_has_misapplied_plan(const read_pass *pass)
{
    const table_plan *plan = pass->settings.plan;
    return pass->schema.has_renamed && (plan->names_columns || plan->schema != NULL);
}

/* Stops the threads and closes the files at once. */
void pass_stop(read_pass *pass);
void pass_free(read_pass *pass);

/* dispatch.c */

/* Sets `chunk_size` and `longest_task`. */
void pass_size_tasks(read_pass *pass);

/* Fills the crew's queue. A file that cannot be opened is left for the stitcher to fail on. */
ROWMILL_MUST_CHECK rowmill_status pass_dispatch(read_pass *pass, rowmill_error *error);

/* Whether the caller has cancelled, for any thread of the pass: its context is the pass. */
bool pass_is_cancelled(void *context);

#endif
