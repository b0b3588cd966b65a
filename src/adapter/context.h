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

#include "adapter/open_context.h"
#include "adapter/row_path.h"
#include "adapter/sink.h"

/* The compiled option. It is read-only, and all workers share it. */
typedef struct context_paths context_paths;
typedef struct context_tracker context_tracker; /* The values seen so far. Each parser owns one. */

/* Sets `paths` to NULL if the option is unset, in which case no tracker is needed. */
ROWMILL_MUST_CHECK rowmill_status context_paths_compile(const rowmill_opening *opening,
                                                        tree_kind kind, context_paths **paths,
                                                        rowmill_error *error);
void context_paths_free(context_paths *paths);

/* Makes a tracker and declares its columns to the sink. Returns NULL if memory runs out. */
context_tracker *context_tracker_new(const context_paths *paths, rowmill_sink *sink);
void context_tracker_free(context_tracker *tracker);

/* These save and load the tracker's part of a parser's state. That part must come last, because
 * loading takes all of `state`. An empty state means the start of the file. These functions and
 * those below fail only if memory runs out. */
ROWMILL_MUST_CHECK bool context_save(const context_tracker *tracker, byte_buffer *state);
ROWMILL_MUST_CHECK rowmill_status context_load(context_tracker *tracker, rowmill_text state);

/* Reports the start of an element that is not a row, and captures the attributes that a path
 * selects. `attributes` may be NULL if there are none. */
ROWMILL_MUST_CHECK rowmill_status context_enter(context_tracker *tracker, rowmill_text name,
                                                const attribute_lookup *attributes);

/* Whether a path selects the text of the innermost open element. If so, and the element has no
 * children, pass its whole text to context_take_text before leaving it. Pass a null (xsi:nil, or
 * JSON's null) as text with NULL data. */
bool context_wants_text(const context_tracker *tracker);
ROWMILL_MUST_CHECK rowmill_status context_take_text(context_tracker *tracker, rowmill_text text,
                                                    text_kind kind);

/* Reports the end of the innermost open element. */
void context_leave(context_tracker *tracker);

/* Brings the sink's carried values up to date for a row that is a child of the innermost open
 * element. Call it just before sink_begin_row. Repeating it is harmless, and cheap if nothing has
 * changed. */
ROWMILL_MUST_CHECK rowmill_status context_before_row(context_tracker *tracker);

/* Warns of paths that never matched. Call it once the last byte of the file is consumed. */
void context_end_file(const context_tracker *tracker);

#endif
