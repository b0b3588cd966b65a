/* What a pass does with its rejects. It remembers the first for a warning, and gives all of them
 * to the `rejects` file and to `on_reject`. Only the ordering thread touches this, so they are in
 * input order. */
#ifndef EXEC_PASS_REJECTS_FILE_H
#define EXEC_PASS_REJECTS_FILE_H

#include "adapter/sink_control.h"
#include "exec/pass/reject_listener.h"
#include "io/file/atomic_file.h"

/* A zeroed struct is empty, and writes no file. */
typedef struct {
    atomic_file *file;
    reject_listener listener;
    bool calls_at_once; /* Otherwise the listener's entries are kept. */
    kept_rejects kept;
    byte_buffer lines;
    byte_buffer first; /* The place and the reason of the first reject. */
} rejects_report;

/* With a NULL `path` no file is written. Otherwise the file appears only when it is committed. */
ROWMILL_MUST_CHECK rowmill_status rejects_open(rejects_report *report, const char *path,
                                               rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status rejects_add(rejects_report *report, const reject_log *log,
                                              rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status rejects_commit(rejects_report *report, rowmill_error *error);
void rejects_free(rejects_report *report);

#endif
