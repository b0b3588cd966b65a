/* What the row detector tells users: the candidates for `rows`, the records that the choice leaves
 * out, and why a path matches nothing. Only row_detector_report_choice changes the detector, so
 * workers may call the other functions at the same time. */
#ifndef ADAPTER_ROW_DETECTION_WARNINGS_H
#define ADAPTER_ROW_DETECTION_WARNINGS_H

#include "adapter/open_context.h"

typedef struct row_detector row_detector;

/* The last step of row_detector_finish. Warns of records in the head that are not rows, and lists
 * the candidates for `inspect`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool row_detector_report_choice(row_detector *detector,
                                                   rowmill_opening *opening);

/* Warns of a kind of record that first appears after the head. `parse` calls this for elements
 * outside the rows: in XML, where the parent's state may hold rows, and in JSON, for the objects of
 * outermost arrays. `offset` is the element's offset in the file. */
void row_detector_warn_of_new_record(const row_detector *detector, rowmill_sink *sink,
                                     rowmill_text name, int64_t offset);

/* A JSON array with this many items is likely to be data, whatever the items are, and so is an
 * object that holds this many objects. If one lies outside the rows, `parse` calls the function
 * below for the element that reaches the count. */
enum { ROW_DETECTOR_MANY_ITEMS = 32 };
void row_detector_warn_of_many_items(const row_detector *detector, rowmill_sink *sink,
                                     rowmill_text name, bool is_item, int64_t offset);

/* Warns if a bare name in `rows` matches at a path where it did not match in the head. `parse`
 * calls this for rows, with the names from the root down to the row's own. */
void row_detector_check_row_path(const row_detector *detector, rowmill_sink *sink,
                                 const rowmill_text *names, size_t depth);

/* Implements the adapter's `explain_no_records` callback. */
rowmill_status row_detector_explain_no_rows(const row_detector *detector, rowmill_error *error);

#endif
