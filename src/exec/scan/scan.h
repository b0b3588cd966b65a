/* A scan is a source, its options, and what reading it has shown so far. The files of this folder
 * fill it in, each step only once and only when it is needed:
 *
 *     prepare.h       lists the inputs, binds the plan's names, infers the schema of the head
 *     infer_sample.h  infers the schema of streams from a sample
 *     narrow.h        derives from that the schema of a stream with fewer columns or rows
 *     infer_full.h    keeps the schema of a pass that has seen the whole input
 *
 * The functions of this folder are called with scan->lock held, unless their header says otherwise.
 */
#ifndef EXEC_SCAN_SCAN_H
#define EXEC_SCAN_SCAN_H

#include <sys/types.h>

#include "base/lock.h"
#include "exec/pass/pass.h"
#include "exec/scan/binding.h"

struct rowmill_scan {
    atomic_int references; /* The caller has one, and so has each stream and table. */

    /* These are set before the first read, or under `lock` while the scan is being prepared. After
     * that they do not change, and any thread may read them. */
    scan_config config;
    progress_listener progress;
    rowmill_release_callback release_progress;
    reject_listener on_reject;
    rowmill_release_callback release_on_reject;
    filter_strategy strategy; /* Tests force one. */
    bool is_partition;        /* If not, `from` and `until` enclose the whole input. */
    bool is_from_guessed;
    cursor from;
    cursor until;
    bool is_surveyed; /* Its full schema is shared with other partitions, and so cannot widen. */

    /* These belong to access.h, through which `lock` is taken. */
    atomic_int uses;               /* The calls in progress and the open streams. */
    _Atomic pid_t using_process;   /* The process that began them. */
    _Atomic pthread_t lock_holder; /* 0 while `lock` is free. */

    /* A thread holds `lock` while it reads or changes these. A stream pulls batches without it. */
    pthread_mutex_t lock;
    bool has_listed_inputs;
    plan_binding *binding; /* NULL until the scan is prepared. */

    /* The bare plan lacks the options that name columns, so its schemas have every field, under its
     * name in the source. Both are NULL until some name has to be bound. */
    table_plan *bare_plan;
    const table_schema *bare_head_schema;
    int64_t head_records; /* How many the head has, up to the first that is bad. */
    bool head_is_whole_input;

    /* Set while a partition makes its survey. Ambiguous columns then give no warning, because
     * another partition may resolve them. It is set under `lock`, and streams read it without. */
    atomic_bool is_being_surveyed;

    /* These have a lock of their own, so that they can be read while a read is running. A thread
     * that holds both takes `lock` first. */
    pthread_mutex_t report_lock;
    int64_t figures[FIGURE_COUNT];
    left_out_counts left_out;
    warning_list warnings;
    int rejects_holds;         /* See held_rejects.h. */
    kept_rejects undelivered;  /* Those of the latest pass that was concluded. */
    atomic_file *held_rejects; /* NULL unless there is a hold. */
};

/* Adds a reference, which rowmill_scan_free gives up. It needs no lock. */
rowmill_scan *scan_retain(rowmill_scan *scan);

/* Lets the progress callback cancel a wait outside a pass. Only the caller's thread may use it. */
cancel_check scan_cancel_check(rowmill_scan *scan);

/* Returns the settings of a pass over all that the scan reads, starting from `schema`. */
pass_settings scan_pass_settings(const rowmill_scan *scan, const table_schema *schema,
                                 pass_purpose purpose);

/* Returns the settings of a parser that works outside a pass, on the caller's thread. */
segment_parser_settings scan_parser_settings(rowmill_scan *scan, shared_schema *schema,
                                             int64_t chunk_size);

#endif
