/* The row detector decides which elements of an XML or JSON file are its rows. It counts the
 * elements of the file's head by path, and usually chooses the outermost repeated path that covers
 * the most bytes. If the `rows` option is set, it only checks that path against the head. The
 * path for several files comes from row_sample.h.
 *
 * An adapter's `open` calls:
 *
 *     row_detector_new
 *     row_detector_enter, row_detector_leave    for each element, until the head ends or is
 *                                               malformed, or row_detector_has_seen_enough
 *     row_detector_count_values                 between those calls
 *     row_detector_finish
 *
 * The format then keeps the detector. It no longer changes, so all workers use it without a lock,
 * for the functions in explain_rows.h. row_path.h explains what the elements of JSON are. */
#ifndef ADAPTER_ROW_DETECTION_ROW_DETECTOR_H
#define ADAPTER_ROW_DETECTION_ROW_DETECTOR_H

#include "adapter/open_context.h"
#include "adapter/row_detection/explain_rows.h"
#include "adapter/row_path.h"

typedef struct row_detector row_detector;

/* Flags that describe a JSON element. XML passes 0. */
enum {
    /* It is in an array. An empty array is reported as one item of no bytes. */
    ELEMENT_IS_ITEM = 1,
    ELEMENT_IS_SCALAR = 2, /* It is not an object, but a scalar or an array inside an array. */
    /* It is a root in JSON Lines or among concatenated values, and so counts as repeated. */
    ELEMENT_IS_IN_SEQUENCE = 4
};

/* Makes a detector, and compiles the `rows` option if it is set. `first` is the detector of the
 * scan's first file, or NULL. It has the path that the files share. */
ROWMILL_MUST_CHECK rowmill_status row_detector_new(const rowmill_opening *opening, tree_kind kind,
                                                   const row_detector *first, row_detector **out,
                                                   rowmill_error *error);
void row_detector_free(row_detector *detector);

/* These report the start and end of an element, with offsets from the start of the head. `name` is
 * copied, and is empty for a JSON root value. `attributes` is used only if the `rows` option has a
 * test. If row_detector_enter returns false, the detector does not need the element's descendants,
 * so the format may skip to its end. It must call row_detector_leave either way. */
bool row_detector_enter(row_detector *detector, rowmill_text name, unsigned flags,
                        const attribute_lookup *attributes, size_t offset);
void row_detector_leave(row_detector *detector, size_t end_offset);

/* Reports attributes, texts that are not blank, or JSON scalars, within the open elements. Unless
 * row_detector_needs_values, the format may leave out those of the descendants that it skips. */
bool row_detector_needs_values(const row_detector *detector);
void row_detector_count_values(row_detector *detector, size_t count);

/* Whether counting can stop, because the remainder of the head cannot change the choice. The answer
 * changes only in row_detector_leave. */
bool row_detector_has_seen_enough(const row_detector *detector);

/* Closes the elements that are still open at `end_offset`, chooses the rows, and lists the
 * candidates for `inspect`. It also fails if memory ran out during counting. */
ROWMILL_MUST_CHECK rowmill_status row_detector_finish(row_detector *detector,
                                                      rowmill_opening *opening, size_t end_offset,
                                                      rowmill_error *error);

/* Returns the path of the rows, which the detector owns. It is valid after row_detector_finish. */
const row_path *row_detector_rows(const row_detector *detector);

/* Whether the `rows` option was unset. If it was set, values outside the rows are expected. */
bool row_detector_chose_rows(const row_detector *detector);

#endif
