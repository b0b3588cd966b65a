/* Which paths the head of a tree-shaped file holds, and from that, which elements are its rows.
 *
 * In `open`: row_detector_new; row_detector_enter and row_detector_leave for each element of the
 * head, until it ends, is malformed or row_detector_is_settled; row_detector_finish. The format
 * keeps the census, which then no longer changes. row_path.h says what the elements of JSON are. */
#ifndef ADAPTER_ROW_DETECTION_COUNT_PATHS_H
#define ADAPTER_ROW_DETECTION_COUNT_PATHS_H

#include "adapter/open_context.h"
#include "adapter/row_detection/warnings.h"
#include "adapter/row_path.h"

typedef struct row_detector row_detector;

/* What JSON knows of an element. XML passes 0. */
enum {
    ELEMENT_IS_ITEM = 1,  /* It is in an array. Report an empty array as one item of no bytes. */
    ELEMENT_IS_SCALAR = 2 /* It is no object: a scalar, or an array in an array. */
};

/* Compiles the `rows` option, if there is one. `first` is the census of the scan's first file,
 * whose choice is followed where it fits, or NULL. */
ROWMILL_MUST_CHECK rowmill_status row_detector_new(const rowmill_opening *opening, tree_kind kind,
                                                   const row_detector *first, row_detector **out,
                                                   rowmill_error *error);
void row_detector_free(row_detector *detector);

/* Offsets are in the head. `name` is copied, and is empty for a JSON root value. `attributes`
 * matter only if the `rows` option has a test. False means that the element's descendants are of no
 * interest, so the format may skip to its end; row_detector_leave is due either way. */
bool row_detector_enter(row_detector *detector, rowmill_text name, unsigned flags,
                        const attribute_lookup *attributes, size_t offset);
void row_detector_leave(row_detector *detector, size_t end_offset);

/* Whether the rest of the head cannot change the choice. Ask after row_detector_leave. */
bool row_detector_is_settled(const row_detector *detector);

/* Closes what is still open at `end_offset`, chooses the rows, warns of what they pass over, and
 * tells `inspect`. Reports memory that ran out while counting. */
ROWMILL_MUST_CHECK rowmill_status row_detector_finish(row_detector *detector,
                                                      rowmill_opening *opening, size_t end_offset,
                                                      rowmill_error *error);

/* After row_detector_finish. */
const row_path *row_detector_rows(const row_detector *detector);

/* Whether the `rows` option was left out. Only then is anything said of what is passed over. */
bool row_detector_chose_rows(const row_detector *detector);

#endif
