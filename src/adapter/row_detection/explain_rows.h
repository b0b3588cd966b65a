/* What the row detector tells users: the candidates for `rows`, that a name matches several paths,
 * and why a path matches nothing. Only row_detector_report_choice changes the detector, so workers
 * may call the other functions at the same time. */
#ifndef ADAPTER_ROW_DETECTION_EXPLAIN_ROWS_H
#define ADAPTER_ROW_DETECTION_EXPLAIN_ROWS_H

#include "adapter/open_context.h"

typedef struct row_detector row_detector;

/* The last step of row_detector_finish. Tells the engine and `inspect` of the choice. Returns false
 * if memory runs out. */
ROWMILL_MUST_CHECK bool row_detector_report_choice(row_detector *detector,
                                                   rowmill_opening *opening);

/* Warns if a bare name in `rows` matches at a path where it did not match in the head. `parse`
 * calls this for rows, with the names from the root down to the row's own. */
void row_detector_check_row_path(const row_detector *detector, rowmill_sink *sink,
                                 const rowmill_text *names, size_t depth);

/* Implements the adapter's `explain_no_records` callback. */
rowmill_status row_detector_explain_no_rows(const row_detector *detector, rowmill_error *error);

#endif
