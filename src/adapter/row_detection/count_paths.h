/* Which paths the head of a tree-shaped file holds, and from that, which elements are its rows.
 *
 * In `open`: census_new; census_enter and census_leave for each element of the head, until it ends,
 * is malformed or census_is_settled; census_finish. The format keeps the census, which then no
 * longer changes. row_path.h says what the elements of JSON are. */
#ifndef ADAPTER_ROW_DETECTION_COUNT_PATHS_H
#define ADAPTER_ROW_DETECTION_COUNT_PATHS_H

#include "adapter/open_context.h"
#include "adapter/row_path.h"

typedef struct census census;

/* What JSON knows of an element. XML passes 0. */
enum {
    CENSUS_ITEM = 1,  /* It is in an array. Report an empty array as one item of no bytes. */
    CENSUS_SCALAR = 2 /* It is no object: a scalar, or an array in an array. */
};

/* Compiles the `rows` option, if there is one. `first` is the census of the scan's first file,
 * whose choice is followed where it fits, or NULL. */
ROWMILL_MUST_CHECK rowmill_status census_new(const rowmill_opening *opening, tree_kind kind,
                                             const census *first, census **made,
                                             rowmill_error *error);
void census_free(census *counts);

/* Offsets are in the head. `name` is copied, and is empty for a JSON root value. `attributes`
 * matter only if the `rows` option has a test. False means that the element's descendants are of no
 * interest, so the format may skip to its end; census_leave is due either way. */
bool census_enter(census *counts, rowmill_text name, unsigned flags,
                  const attribute_lookup *attributes, size_t offset);
void census_leave(census *counts, size_t end_offset);

/* Whether the rest of the head cannot change the choice. Ask after census_leave. */
bool census_is_settled(const census *counts);

/* Closes what is still open at `end_offset`, chooses the rows, warns of what they pass over, and
 * tells `inspect`. Reports memory that ran out while counting. */
ROWMILL_MUST_CHECK rowmill_status census_finish(census *counts, rowmill_opening *opening,
                                                size_t end_offset, rowmill_error *error);

/* After census_finish. */
const row_path *census_rows(const census *counts);

/* Whether the `rows` option was left out. Only then is anything said of what is passed over. */
bool census_chose_rows(const census *counts);

/* For `parse` to call on elements outside rows: warns of a kind of record that first appears after
 * the head. In XML, call it where the parent's state may hold rows; in JSON, for the objects of
 * outermost arrays. `offset` is the element's, in the file. */
void census_pass_over(const census *counts, rowmill_sink *sink, rowmill_text name, int64_t offset);

/* Outside the rows, a JSON array of so many items is data whatever they are, and so is an object
 * of so many objects. Call this for the element that makes it so. */
enum { CENSUS_MANY = 32 };
void census_pass_over_many(const census *counts, rowmill_sink *sink, rowmill_text name,
                           bool is_item, int64_t offset);

/* For `parse` to call on rows, with the names from the root down to the row's own: warns if a bare
 * name in `rows` matches at a path where it did not in the head. */
void census_check_row_path(const census *counts, rowmill_sink *sink, const rowmill_text *names,
                           size_t depth);

/* The adapter's `explain_no_records`. */
rowmill_status census_explain_no_rows(const census *counts, rowmill_error *error);

#endif
