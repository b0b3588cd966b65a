/* The `context` option: values from outside the rows, carried onto them.
 *
 * A parser tells its tracker of every element outside rows, and of every row that follows one of
 * those or starts a parse. From one row straight to a sibling row there is nothing to tell. Report
 * only what will be consumed. row_path.h says what the elements of JSON are; its root objects are
 * entered too, with an empty name. */
#ifndef ADAPTER_CONTEXT_H
#define ADAPTER_CONTEXT_H

#include "adapter/open_context.h"
#include "adapter/row_path.h"
#include "adapter/sink.h"

typedef struct context_paths context_paths;     /* For the format. */
typedef struct context_tracker context_tracker; /* For each parser. */

/* Gives NULL without the option, and then no tracker is needed. */
ROWMILL_MUST_CHECK rowmill_status context_paths_compile(const rowmill_opening *opening,
                                                        tree_kind kind, context_paths **paths,
                                                        rowmill_error *error);
void context_paths_free(context_paths *paths);

/* Declares the columns. NULL if memory runs out. */
context_tracker *context_tracker_new(const context_paths *paths, rowmill_sink *sink);
void context_tracker_free(context_tracker *tracker);

/* The tracker's part of the parser's state. Put it last: loading takes all of `state`, and an empty
 * one is the start of the file. A failure here or below is memory that ran out. */
ROWMILL_MUST_CHECK bool context_save(const context_tracker *tracker, byte_buffer *state);
ROWMILL_MUST_CHECK rowmill_status context_load(context_tracker *tracker, rowmill_text state);

/* An element that is no row opens. Takes the attributes that are wanted; NULL means none. */
ROWMILL_MUST_CHECK rowmill_status context_enter(context_tracker *tracker, rowmill_text name,
                                                const attribute_lookup *attributes);

/* Whether the innermost open element's text is wanted. If so, and it is a leaf, give it whole
 * before leaving; give a null (xsi:nil, JSON's null) as text with NULL data. */
bool context_wants_text(const context_tracker *tracker);
ROWMILL_MUST_CHECK rowmill_status context_take_text(context_tracker *tracker, rowmill_text text,
                                                    text_kind kind);

void context_leave(context_tracker *tracker);

/* Just before sink_begin_row, for a child of the innermost open element: brings the sink's carried
 * values up to date. Harmless to repeat, and cheap when nothing has changed. */
ROWMILL_MUST_CHECK rowmill_status context_before_row(context_tracker *tracker);

/* Once the last byte of the file is consumed: warns of paths that never matched. */
void context_end_file(const context_tracker *tracker);

#endif
