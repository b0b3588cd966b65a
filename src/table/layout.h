/* The layout: the schema that users see. It picks, flattens and orders a builder's columns. */
#ifndef TABLE_LAYOUT_H
#define TABLE_LAYOUT_H

#include "table/batch.h"

typedef enum {
    LAYOUT_PLAIN,
    LAYOUT_STRUCT,
    LAYOUT_LIST,
    LAYOUT_EMPTY_STRUCT /* Shown as the text "{}", since Parquet has no struct without fields. */
} layout_form;

#define NO_SLOT UINT32_MAX

typedef struct layout_field {
    rowmill_text name; /* Terminated, as is the path. */
    rowmill_text path;
    layout_form form;
    value_type type;
    const char *time_zone;
    bool large;
    bool dictionary;
    rowmill_slot slot; /* NO_SLOT if the input has not shown it. */
    struct layout_field *members;
    size_t member_count;
} layout_field;

/* Good until its builder learns more; it may outlive the builder, but not the plan. */
typedef struct {
    layout_field row;
    arena memory;
} layout;

/* These return false if memory runs out. Free the layout either way. */
ROWMILL_MUST_CHECK bool layout_make(const rowmill_builder *schema, layout *made);

/* The layout of one member of the row alone; its `row` has no member if it is not shown. */
ROWMILL_MUST_CHECK bool layout_make_for(const rowmill_builder *schema, const column *field,
                                        layout *made);
void layout_free(layout *freed);

/* Whether a field of a struct can be in the output. */
bool column_is_shown(const column *field);

/* Whether users would see the same schema. */
bool layout_equals(const layout_field *a, const layout_field *b);

/* export.c */

ROWMILL_MUST_CHECK bool layout_export(const layout_field *field, struct ArrowSchema *schema);

/* Takes a batch, on failure too, that conforms to the builder of the layout. */
ROWMILL_MUST_CHECK bool batch_export(batch *rows, const layout_field *field,
                                     struct ArrowArray *array);

#endif
