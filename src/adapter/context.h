/* The `context` option, which copies values from outside the rows into every row.
 *
 * A parser tells its tracker when it enters and leaves each element outside the rows. It calls
 * context_before_row for the first row of a parse, and for each row that follows such an element.
 * No call is needed between two sibling rows. The parser must report only elements that it will
 * consume.
 *
 * row_path.h explains what the elements of JSON are. A root object is entered too, with an empty
 * name. */
#ifndef ADAPTER_CONTEXT_H
#define ADAPTER_CONTEXT_H

#include "adapter/carried_values.h"
#include "adapter/context_paths.h"
#include "adapter/sink.h"

typedef struct context_tracker context_tracker; /* The values seen so far. Each parser owns one. */

/* Makes a tracker and declares its columns to the sink. Returns NULL if memory runs out. */
context_tracker *context_tracker_new(const context_paths *paths, rowmill_sink *sink,
                                     struct_putter structs);
void context_tracker_free(context_tracker *tracker);

/* These save and load the tracker's part of a parser's state. That part must come last, because
 * loading takes all of `state`. An empty state means the start of the file. These functions and
 * those below fail only if memory runs out. */
ROWMILL_MUST_CHECK bool context_save(const context_tracker *tracker, byte_buffer *state);
ROWMILL_MUST_CHECK rowmill_status context_load(context_tracker *tracker, rowmill_text state);

/* Matches the start of an element that is not a row against the paths. `attributes` is for their
 * tests. Nothing changes until context_enter, so the parser may still stop before the element. */
ROWMILL_MUST_CHECK rowmill_status context_match(context_tracker *tracker, rowmill_text name,
                                                const attribute_lookup *attributes);

/* Whether a path ends at the element that was last matched. */
bool context_wants_element(const context_tracker *tracker);

/* A struct is parsed again for each row, and is part of every saved state. */
#define MAX_CONTEXT_STRUCT_BYTES (256 * KIB)

typedef struct {
    rowmill_text tag; /* `data` is NULL if it has no name. */
    int64_t index;    /* Its place among its siblings, if the paths need that. */

    /* These two are needed only if context_wants_element. `source` is for the struct_putter, and
     * its `data` is NULL if the struct is too large or is malformed. */
    bool is_struct;
    rowmill_text source;
} outer_element;

/* Enters the element that was last matched. */
ROWMILL_MUST_CHECK rowmill_status context_enter(context_tracker *tracker,
                                                const outer_element *element);

/* An attribute of the innermost open element, or its whole text if it has no children. */
typedef struct {
    rowmill_text text; /* `data` is NULL for a null, which is xsi:nil or JSON's null. */
    text_kind kind;

    /* For an attribute, this finds all of the element's attributes. It is NULL for text. */
    const attribute_lookup *attributes;

    /* These are for rowmill_sink_leave_out. An empty path means that there is nothing to count. */
    rowmill_text path;
    bool is_expected;
} outer_value;

/* Whether a path selects the text of the innermost open element, if that is not a struct. */
bool context_wants_text(const context_tracker *tracker);

/* Keeps the value for each column that selects it, and counts it as left out unless a row gets
 * it. */
ROWMILL_MUST_CHECK rowmill_status context_take_value(context_tracker *tracker,
                                                     const outer_value *value);

/* The same, for a value that no path selects, although it may be part of a struct that one does. */
ROWMILL_MUST_CHECK rowmill_status context_count_value(context_tracker *tracker, rowmill_text path,
                                                      bool is_expected);

/* Reports the end of the innermost open element. */
void context_leave(context_tracker *tracker);

/* Brings the sink's carried values up to date for a row that is a child of the innermost open
 * element. `row` is its start. Call it just before sink_begin_row. Repeating it is harmless, and
 * cheap if nothing has changed. */
ROWMILL_MUST_CHECK rowmill_status context_before_row(context_tracker *tracker, const char *row);

/* Counts the values that no row has got, and warns of paths that never matched. Call it once the
 * last byte of the file is consumed. */
void context_end_file(context_tracker *tracker);

#endif
