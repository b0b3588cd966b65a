/* Reading the inputs of one scan one at a time, for an output each. They keep all that they share
 * when they are read together: the format, the rows and the spellings. */
#ifndef EXEC_API_SELECT_INPUT_H
#define EXEC_API_SELECT_INPUT_H

#include "rowmill/rowmill.h"

/* The two differ for a member of an archive. They live as long as the scan. */
typedef struct {
    const char *own;
    const char *file;
} input_names;

ROWMILL_MUST_CHECK rowmill_status scan_count_inputs(rowmill_scan *scan, size_t *count,
                                                    rowmill_error *error);

/* The inputs must have been counted. */
input_names scan_name_input(rowmill_scan *scan, size_t index);

/* Turns the scan into a partition of just this input, and forgets its warnings. A full schema that
 * it has is frozen, and it reports no more rejects. Nothing else may be using the scan. */
ROWMILL_MUST_CHECK rowmill_status scan_select_input(rowmill_scan *scan, size_t index,
                                                    rowmill_error *error);

#endif
