/* The layout: the schema that users see. It picks, flattens and orders a builder's columns. */
#ifndef TABLE_BATCH_OUTPUT_SCHEMA_H
#define TABLE_BATCH_OUTPUT_SCHEMA_H

#include "table/batch/batch.h"

typedef enum {
    OUTPUT_PLAIN,
    OUTPUT_STRUCT,
    OUTPUT_LIST,
    OUTPUT_EMPTY_STRUCT /* Shown as the text "{}", since Parquet has no struct without fields. */
} output_form;

#define NO_SLOT UINT32_MAX

typedef struct output_field {
    rowmill_text name; /* Terminated, as is the path. */
    rowmill_text path;
    output_form form;
    value_type type;
    const char *time_zone;
    bool large;
    bool dictionary;
    rowmill_slot slot; /* NO_SLOT if the input has not shown it. */
    struct output_field *members;
    size_t member_count;
} output_field;

/* Good until its builder learns more; it may outlive the builder, but not the plan. */
typedef struct {
    output_field row;
    arena memory;
} output_schema;

/* These return false if memory runs out. Free the layout either way. */
ROWMILL_MUST_CHECK bool output_schema_make(const rowmill_builder *schema, output_schema *made);

/* The layout of one member of the row alone; its `row` has no member if it is not shown. */
ROWMILL_MUST_CHECK bool output_schema_make_for(const rowmill_builder *schema, const column *field,
                                               output_schema *made);
void output_schema_free(output_schema *freed);

/* Whether a field of a struct can be in the output. */
bool column_is_shown(const column *field);

/* Whether users would see the same schema. */
bool output_field_equals(const output_field *a, const output_field *b);

/* export.c */

ROWMILL_MUST_CHECK bool output_field_export(const output_field *field, struct ArrowSchema *schema);

/* Takes a batch, on failure too, that conforms to the builder of the layout. */
ROWMILL_MUST_CHECK bool batch_export(batch *rows, const output_field *field,
                                     struct ArrowArray *array);

#endif
