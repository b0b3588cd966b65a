/* Finds where parsing can resume after a malformed record, so that on_error can skip the record. It
 * looks only at the record and the bytes after it, so the answer does not depend on where the file
 * was split. */
#ifndef FORMATS_JSON_RECOVERY_H
#define FORMATS_JSON_RECOVERY_H

#include "formats/json/token.h"

typedef struct {
    const char *end;    /* Where the record ends, or the end of the bytes if it may go on. */
    bool starts_record; /* The next record starts right at `end`, with no comma before it. */
} json_resume_point;

/* `start` is the malformed record's first byte. `closer` is the bracket that closes the container
 * around the record, or 0 at the top level. */
json_resume_point json_find_resume_point(const char *start, const char *end, char closer);

#endif
