/* What a pass keeps of its rejects: the first, for a warning, and all, in the `rejects` file. */
#ifndef EXEC_PASS_REJECTS_FILE_H
#define EXEC_PASS_REJECTS_FILE_H

#include "adapter/sink_control.h"
#include "io/file/atomic_file.h"

/* A zeroed struct is empty, and writes no file. */
typedef struct {
    atomic_file *file;
    byte_buffer lines;
    byte_buffer first; /* Its place and its reason. */
} rejects_report;

/* `path` may be NULL. The file appears when it is committed. */
ROWMILL_MUST_CHECK rowmill_status rejects_open(rejects_report *report, const char *path,
                                               rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status rejects_add(rejects_report *report, const reject_log *log,
                                              rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status rejects_commit(rejects_report *report, rowmill_error *error);
void rejects_free(rejects_report *report);

#endif
