/* A pass goes through the input once, and gives verified segments in file order.
 *
 * A record boundary cannot be known without parsing all that comes before it. So workers guess, and
 * the thread that asks for segments, the ordering thread, verifies. It follows one cursor from the
 * start of the input, and accepts a worker's segment only if that begins at the cursor's byte and
 * in the cursor's state. It parses everything else itself:
 *
 *     tasks       |---- worker 1 ----|---- worker 2 ----|---- worker 1 ----|
 *     guesses     [ segment          ]   [ wrong start  ][ segment         ]
 *     result      [ accepted         ][ parsed again    ][ accepted        ]
 *
 * Rows, their order and the first error are therefore the same with any number of workers. With
 * none, the ordering thread parses the whole input. */
#ifndef EXEC_PASS_PASS_H
#define EXEC_PASS_PASS_H

#include "exec/pass/prefetcher.h"
#include "exec/pass/progress.h"
#include "exec/pass/rejects_file.h"
#include "exec/pass/task_planner.h"

#define EXACT_PLANNING_CURE "plan the partitions with exact=True"

/* What the caller does with the segments. */
typedef enum {
    PASS_INFERS_SCHEMA, /* It wants the schema and the figures, so batches may lack values. */
    PASS_COUNTS_ROWS,   /* It wants only the figures, so no value is stored or typed. */
    PASS_STREAMS_ROWS,  /* It handles one batch at a time, so `memory` bounds their size. */
    PASS_GATHERS_ROWS   /* It keeps every batch, so they may be large. */
} pass_purpose;

typedef struct {
    const scan_config *config;
    const table_schema *schema; /* What is known beforehand. The pass runs under its plan. */
    bool is_frozen;             /* A value that does not fit that schema is an error. */
    pass_purpose purpose;
    progress_listener progress;

    const cursor *from; /* NULL for the start of the input. */
    bool is_from_guessed;
    position until;
    bool ends_at_pause; /* It ends earlier, where a pipe pauses after at least one record. */
    int64_t max_rows;
    bool counts_all_records; /* Filtered and rejected records count towards `max_rows` too. */

    /* Every row counts for the schema. A bad value is then left to the pass that keeps its row. */
    bool ignores_filter;
    bool writes_rejects;
    reject_listener on_reject; /* It is used only if the pass writes rejects. */
    bool is_final;             /* It will not be repeated, so `on_reject` need not wait. */
    bool allows_sparse;        /* The batches go straight to the Parquet encoder. */
    filter_strategy strategy;

    /* A write sets this, to encode on the workers. Every segment that it gets can then be cast to
     * the pass's schema, unless the segment's own values have changed that. */
    task_hook after_task;
} pass_settings;

/* Workers share `allocator`, `schema` and `workers`, whose headers say how. All else belongs to the
 * ordering thread, which may be another thread in each call. */
typedef struct {
    pass_settings settings; /* Its `schema` and `from` are borrowed only during pass_new. */
    slab_allocator *allocator;
    shared_schema schema;
    worker_pool workers;
    task_planner planner;
    segment_parser parser;
    prefetcher fetcher;

    cursor verified; /* The end of the last accepted segment. */
    bool has_ended;
    int64_t figures[FIGURE_COUNT];
    const char *first_file_with_text; /* NULL while all files have been blank. */
    int64_t expanded_size; /* These are the sums of the segments' members of the same names. */
    int64_t max_expanded_size;
    left_out_counts left_out;
    cleaned_counts cleaned;
    rejects_report rejects;
    pass_progress progress;

    /* Set during pass_next. Any thread that waits for input reads it, to learn whether it is the
     * one that may call the progress callback. */
    _Atomic pthread_t ordering_thread;
} read_pass;

ROWMILL_MUST_CHECK rowmill_status pass_new(const pass_settings *settings, read_pass **pass,
                                           rowmill_error *error);

/* Gives the next segment, which the caller frees, or NULL at the end. A segment may end in an
 * error. After that, a failure or the end, the workers have stopped and no segment follows. */
ROWMILL_MUST_CHECK rowmill_status pass_next(read_pass *pass, parsed_segment **next,
                                            rowmill_error *error);

/* Goes through the rest of the input for its figures and its schema, and discards the rows. */
ROWMILL_MUST_CHECK rowmill_status pass_finish(read_pass *pass, rowmill_error *error);

/* Makes a pass and finishes it. Free `*pass`, which starts as NULL, even if this fails. */
ROWMILL_MUST_CHECK rowmill_status pass_run(const pass_settings *settings, read_pass **pass,
                                           rowmill_error *error);

/* Whether options may have been applied to the wrong field, because a clash changed the field's
 * name after some of its rows had been read. */
bool pass_has_misapplied_plan(const read_pass *pass);

/* Lets a pass of a feed, which has paused at the end of its bytes, read on. */
void pass_resume(read_pass *pass);

/* Stops the workers and closes the files at once. The schema and the figures stay. */
void pass_stop(read_pass *pass);

/* Accepts NULL. */
void pass_free(read_pass *pass);

#endif
