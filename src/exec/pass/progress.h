/* Telling the user's callback how far a pass has got. Only the ordering thread does so. */
#ifndef EXEC_PASS_PROGRESS_H
#define EXEC_PASS_PROGRESS_H

#include "exec/pass/segment.h"

typedef struct {
    rowmill_progress_callback report; /* May be NULL. */
    void *context;
    int64_t bytes_total; /* As stored, or -1 if that is unknown. */
} progress_listener;

typedef struct {
    progress_listener listener;
    size_t files_done;
    int64_t bytes_of_files_done;
    int64_t bytes_done;
    int64_t reported_at_ms;
    bool is_cancelled; /* The callback has returned false. */
} pass_progress;

void progress_init(pass_progress *progress, const progress_listener *listener);

/* Reports that the pass has got to the end of this segment. */
void progress_advance(pass_progress *progress, const rowmill_source *source,
                      const parsed_segment *segment);

/* Repeats the last report if it is CANCEL_INTERVAL_MS old, and returns whether to stop. */
bool progress_is_cancelled(pass_progress *progress);

#endif
