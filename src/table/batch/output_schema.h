/* The schema that users see. It picks, flattens and orders the columns of a table_schema, as the
 * plan asks. */
#ifndef TABLE_BATCH_OUTPUT_SCHEMA_H
#define TABLE_BATCH_OUTPUT_SCHEMA_H

#include "table/schema/schema.h"

typedef enum {
    OUTPUT_PLAIN,
    OUTPUT_STRUCT,
    OUTPUT_LIST,
    OUTPUT_EMPTY_STRUCT /* Exported as the text "{}", since Parquet has no struct without fields. */
} output_form;

#define NO_COLUMN UINT32_MAX

typedef struct output_field {
    rowmill_text name; /* It ends in a zero byte, as does the path. */
    rowmill_text path;
    output_form form;
    value_type type;
    const char *time_zone;
    bool large;
    bool dictionary;
    bool is_rest; /* A map that is empty, and not null, in the rows that have no entry. */
    bool is_map;  /* A list whose one member is the value. The export adds the keys. */

    /* The index of its column in the table_schema. It is NO_COLUMN if an option names the field
     * but the input has not had it, and the field is then all null. */
    uint32_t column_index;

    /* A struct has this set if some row has the struct, but with only null members. Flattening then
     * adds a bool column after its members, which is true in those rows and otherwise null. That
     * column has the struct in `marked`, and shares its column_index. */
    bool has_empty_rows;
    const struct output_field *marked;

    struct output_field *members;
    size_t member_count;
} output_field;

/* It may outlive the table_schema, but not the plan. */
typedef struct {
    output_field row;
    arena memory;
} output_schema;

/* The next two return false if memory runs out. Free the output schema in either case. */

ROWMILL_MUST_CHECK bool output_schema_make(const table_schema *schema, output_schema *output);

/* Takes the fields of the row as they are, without picking, flattening or ordering them. Related
 * tables also get the fields that the options expect. */
ROWMILL_MUST_CHECK bool output_schema_make_unarranged(const table_schema *schema,
                                                      output_schema *output);
void output_schema_free(output_schema *output);

/* Whether users would see the same names and types. */
bool output_field_equals(const output_field *a, const output_field *b);

/* Whether flattening would give `after` a column to mark empty rows that it does not give `before`.
 * The two must be equal. */
bool output_field_has_new_marks(const output_field *before, const output_field *after);

#endif
