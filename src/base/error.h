/* Filling in a rowmill_error. Every function here accepts a NULL error. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdarg.h>

#include "rowmill/common.h"

/* Works like rowmill_error_set, with a va_list. A message may safely quote input, because control
 * characters and invalid UTF-8 are escaped here. */
ROWMILL_PRINTF(3, 0)
rowmill_status error_set_list(rowmill_error *error, rowmill_status status, const char *pattern,
                              va_list arguments);

static inline rowmill_status error_out_of_memory(rowmill_error *error)
{
    rowmill_error_set(error, ROWMILL_OUT_OF_MEMORY, "out of memory");
    return ROWMILL_OUT_OF_MEMORY;
}

/* Sets an I/O error for the errno `code`, with the message "path: cannot action: reason". */
rowmill_status error_from_system(rowmill_error *error, int code, const char *action,
                                 const char *path);

/* Each records where the error occurred, and prefixes that to the message. Name the column before
 * the file, so that the file comes first. An error that already names a file keeps it. */
void error_name_column(rowmill_error *error, rowmill_text column);
void error_name_offset(rowmill_error *error);
void error_name_file(rowmill_error *error, const char *path, int64_t line);

#endif
