/* Where a malformed record ends, judged from its own bytes and those after it. */
#ifndef FORMATS_JSON_RECOVERY_H
#define FORMATS_JSON_RECOVERY_H

#include "formats/json/token.h"

typedef struct {
    const char *end;    /* The end of the bytes, if it lies no earlier. */
    bool starts_record; /* The next record starts there, with no comma still to come. */
} json_resume_point;

/* `closer` ends the container of the record, and is 0 if there is none. */
json_resume_point json_find_resume_point(const char *start, const char *end, char closer);

#endif
