/* A scan: a job, and what reading it has shown so far. */
#ifndef EXEC_SCAN_SCAN_H
#define EXEC_SCAN_SCAN_H

#include "exec/pass/pass.h"
#include "plan/options.h"

/* A plan whose names are bound to the input, and the schemas that were found under it. A late
 * column can change what a name means; the scan then makes a new binding, and streams keep their
 * own. */
typedef struct binding {
    table_plan *plan;
    rowmill_error *unmatched; /* The plan error for a name that no field has matched so far. */
    rowmill_builder *names; /* The fields that it is bound to, if those are not the bare head's. */
    rowmill_builder *head;
    rowmill_builder *frozen;  /* For streams; NULL until one is asked for. */
    rowmill_builder *settled; /* Of the whole input; NULL until a pass has seen it all. */
    struct binding *older;
} binding;

struct rowmill_scan {
    atomic_int users; /* The caller and the streams. */
    scan_config config;
    progress_meter progress;
    rowmill_release_callback release_progress;
    filter_strategy strategy;

    /* The part of the input that it reads: all, unless it is a partition. */
    bool is_partition;
    bool is_from_guessed;
    cursor from;
    cursor until;

    /* Held while anything below is found out or changed. */
    pthread_mutex_t lock;
    bool has_members;
    binding *bound;
    table_plan *bare_plan;      /* Without the options that name columns. */
    rowmill_builder *bare_head; /* The head under it: every field, by its name in the source. */
    bool head_is_all;
    bool is_surveyed; /* Its settled schema is shared with other scans, and so cannot widen. */
    atomic_bool withholds_doubts; /* Another piece may settle them. */

    pthread_mutex_t report_lock;
    int64_t figures[FIGURE_COUNT];
    warning_list warnings;
};

/* scan.c */

rowmill_scan *scan_share(rowmill_scan *scan);

/* For waits outside a pass, on the caller's thread. */
cancel_check scan_cancel_check(rowmill_scan *scan);

/* The settings of a pass over all that the scan reads. */
pass_settings scan_pass_settings(const rowmill_scan *scan, const binding *bound,
                                 const rowmill_builder *model);

/* Called with the lock held, as all of binding.c is. */
ROWMILL_MUST_CHECK rowmill_status scan_list_inputs(rowmill_scan *scan, rowmill_error *error);

/* binding.c */

/* Opens the input, binds the plan and surveys the head, unless that has been done. */
ROWMILL_MUST_CHECK rowmill_status scan_prepare(rowmill_scan *scan, rowmill_error *error);

/* Checks the plan's names against the schema that a pass under `bound` has ended with. If one now
 * means another field, scan->bound is a new binding. `has_seen_all` makes it an error if one still
 * matches nothing. */
ROWMILL_MUST_CHECK rowmill_status scan_rebind(rowmill_scan *scan, binding *bound,
                                              const rowmill_builder *schema, bool has_seen_all,
                                              rowmill_error *error);
void binding_free(binding *bound);

/* A builder for a schema alone, which knows what `model` does if that is not NULL. */
ROWMILL_MUST_CHECK rowmill_status schema_copy(const table_plan *plan, const rowmill_builder *model,
                                              rowmill_builder **copy, rowmill_error *error);

/* report.c */

void scan_start_report(rowmill_scan *scan);
void scan_count_pass(rowmill_scan *scan);
void scan_report_figures(rowmill_scan *scan, const read_pass *pass);
ROWMILL_PRINTF(3, 4)
rowmill_status scan_warn(rowmill_scan *scan, rowmill_error *error, const char *pattern, ...);

/* Passes on the schema's own warnings, and those for its columns that stay text for a doubt. */
ROWMILL_MUST_CHECK rowmill_status scan_warn_of_schema(rowmill_scan *scan,
                                                      const rowmill_builder *schema,
                                                      rowmill_error *error);

/* All that is due when a pass has ended: its figures, its warnings and its last checks. */
ROWMILL_MUST_CHECK rowmill_status scan_conclude_pass(rowmill_scan *scan, const read_pass *pass,
                                                     rowmill_error *error);

/* sample.c. Both are called with the lock held, and prepare the scan. */

/* Makes scan->bound->frozen. */
ROWMILL_MUST_CHECK rowmill_status scan_freeze(rowmill_scan *scan, rowmill_error *error);

/* The schema of the input's first bytes, for the caller to free. */
ROWMILL_MUST_CHECK rowmill_status scan_sample_start(rowmill_scan *scan, int64_t bytes,
                                                    rowmill_builder **schema, rowmill_error *error);

/* settle.c */

/* Concludes a pass that has seen all that the scan reads, and keeps its schema as the settled one.
 * Sets `is_outdated` if the pass's rows were made under names that have changed since. */
ROWMILL_MUST_CHECK rowmill_status scan_settle_by(rowmill_scan *scan, binding *bound,
                                                 const read_pass *pass, bool *is_outdated,
                                                 rowmill_error *error);

/* Makes scan->bound->settled by passes of its own. Called with the lock held. */
ROWMILL_MUST_CHECK rowmill_status scan_settle(rowmill_scan *scan, rowmill_error *error);

/* survey.c and partition.c */

/* Read the options `survey` and then `partition`, once scan_prepare has bound the head. */
ROWMILL_MUST_CHECK rowmill_status scan_read_partition(rowmill_scan *scan, rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status scan_read_surveys(rowmill_scan *scan, rowmill_error *error);

#endif
