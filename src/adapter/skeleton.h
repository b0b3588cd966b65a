/* The skeleton is the part of a document that is open above the records, when it is read as related
 * tables. The whole document is then one row of the builder, and every list in it is a table.
 *
 * An element is normally a record, which is put whole or not at all. One that holds the rows, or is
 * larger than skeleton_record_limit, is *entered* instead. It stays open in the builder, and its
 * children become the records:
 *
 *     <bank>                    entered: the row
 *       <Stmt id="1">           entered: a struct
 *         <Ntry>...</Ntry>      a record
 *         ...                   <-- a segment may end here
 *         <Bal>...</Bal>        a record
 *
 * At the end of a segment, the entered elements are closed and marked as open. The next segment
 * opens them again from the saved state, and table/related/split.h joins the two halves. Whether an
 * element is entered never depends on where the input was cut.
 *
 * For each element, an adapter asks skeleton_admits and calls skeleton_expect. It then either reads
 * a record between sink_begin_row and sink_end_row, or begins a row and calls skeleton_enter. */
#ifndef ADAPTER_SKELETON_H
#define ADAPTER_SKELETON_H

#include "adapter/sink.h"
#include "plan/table_names.h"

/* This is more than a window usually holds, so that few elements have to be measured. */
#define LARGE_ELEMENT_BYTES MIB

typedef enum {
    STEP_TO_ROW,   /* The record is the builder's row. Nothing may be entered yet. */
    STEP_TO_FIELD, /* It is a field of the innermost struct, or an entry if that is a map. */
    STEP_TO_TABLE, /* It is such a field, which is a list even if it has only one item. */
    STEP_TO_ITEM   /* It is the next item of the list that was entered last. */
} skeleton_step_kind;

/* Where a record goes. While nothing is entered, the innermost struct is a row of its own. */
typedef struct {
    skeleton_step_kind kind;
    field_key key;
} skeleton_step;

static inline skeleton_step step_to_table(rowmill_text name)
{
    return (skeleton_step){STEP_TO_TABLE, {.name = name, .role = ROLE_ELEMENT}};
}

/* Returns the step to the table that a value of `split_by` names. */
static inline skeleton_step step_to_split_table(rowmill_text value)
{
    return (skeleton_step){STEP_TO_TABLE, {value, ROLE_ELEMENT, .space = SPLIT_SPACE}};
}

typedef struct {
    column *field;
    column *item;    /* NULL unless it is a list. */
    size_t step_end; /* Where its step ends in `steps`. */
} entered_element;

/* A zeroed struct is empty. */
typedef struct {
    ARRAY_OF(entered_element) entered; /* Outermost first. */
    byte_buffer steps;                 /* How each was reached. */
    bool is_record_final; /* The open record cannot be undone, so `on_error` cannot skip it. */
    bool shares_row;      /* See skeleton_share_row. */
} skeleton_state;

/* Returns how many elements are entered. */
size_t skeleton_depth(const rowmill_sink *sink);

/* Returns the innermost entered struct or map, or the row if there is none. */
column *skeleton_innermost(const rowmill_sink *sink);

/* Returns the size above which an element must be entered, if it can be. */
static inline size_t skeleton_record_limit(const rowmill_sink *sink)
{
    return MIN(sink->max_record_size, (size_t)LARGE_ELEMENT_BYTES);
}

/* Whether a record may begin at `start`. If not, the parse must stop there. */
ROWMILL_MUST_CHECK bool skeleton_admits(rowmill_sink *sink, const char *start);

/* Where the builder's rows only wrap those of the tables, each would take an entry in every table's
 * list. This lets the next records share one, or ends that. Call it between records, and only if
 * none has carried values. It has no effect inside an entered element. */
void skeleton_share_row(rowmill_sink *sink, bool shares);

/* Whether the next record goes into a row that is open already. */
static inline bool skeleton_holds_row(const skeleton_state *skeleton)
{
    return skeleton->entered.count > 0 || skeleton->shares_row;
}

/* Announces the next record, and returns its column. */
column *skeleton_expect(rowmill_sink *sink, const skeleton_step *step);

/* Announces a record that may go to any fields of the innermost struct. It cannot be undone, so the
 * adapter must see all of it before it puts anything. */
void skeleton_expect_any(rowmill_sink *sink);

/* Makes an element's column a list, as STEP_TO_TABLE does. */
void skeleton_make_table(rowmill_builder *builder, column *field);

/* Whether the column may be filled in parts. If not, its element is a record of any size. */
bool skeleton_may_enter(const rowmill_sink *sink, const column *field, bool is_list);

/* Opens the element for which a row has just been begun. The adapter may put values that the
 * element starts with, such as attributes, and must then end the row. Returns the element's
 * column. */
column *skeleton_enter(rowmill_sink *sink, const skeleton_step *step, bool is_list);

/* Closes the innermost entered element. No record may be open. */
void skeleton_leave(rowmill_sink *sink);

/* Puts a text that stands among the children of an entered element, and ends at `end`. There may be
 * any number of these, so they are a table. */
ROWMILL_MUST_CHECK rowmill_status skeleton_put_text(rowmill_sink *sink, rowmill_text text,
                                                    const char *end);

/* The rest is for the sink and the executor. */

/* Appends what skeleton_load needs, after its size. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool skeleton_save(const rowmill_sink *sink, byte_buffer *saved);

/* Enters the elements again. */
void skeleton_load(rowmill_sink *sink, rowmill_text saved);

/* Closes the row at the end of a file. One that was cut short may leave elements open. */
void skeleton_end_file(rowmill_sink *sink);

/* Closes the row at the end of a segment, or discards it if the segment has failed. */
void skeleton_suspend(rowmill_sink *sink, bool has_failed);

void skeleton_free(skeleton_state *skeleton);

#endif
