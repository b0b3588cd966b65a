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

/* For `parse` to call on elements outside rows: warns of a kind of record that first appears after
 * the head. In XML, call it where the parent's state may hold rows; in JSON, for the objects of
 * outermost arrays. `offset` is the element's, in the file. */
void row_detector_pass_over(const row_detector *detector, rowmill_sink *sink, rowmill_text name,
                            int64_t offset);

/* Outside the rows, a JSON array of so many items is data whatever they are, and so is an object
 * of so many objects. Call this for the element that makes it so. */
enum { MANY_ITEMS = 32 };
void row_detector_pass_over_many(const row_detector *detector, rowmill_sink *sink,
                                 rowmill_text name, bool is_item, int64_t offset);

/* For `parse` to call on rows, with the names from the root down to the row's own: warns if a bare
 * name in `rows` matches at a path where it did not in the head. */
void row_detector_check_row_path(const row_detector *detector, rowmill_sink *sink,
                                 const rowmill_text *names, size_t depth);

/* The adapter's `explain_no_records`. */
rowmill_status row_detector_explain_no_rows(const row_detector *detector, rowmill_error *error);

#endif
