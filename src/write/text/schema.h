/* An Arrow schema as text needs it: the kind of each cell, JSON's keys and CSV's header. */
#ifndef WRITE_TEXT_SCHEMA_H
#define WRITE_TEXT_SCHEMA_H

#include "value/type.h"
#include "write/compression.h"

typedef struct {
    bool is_json;
    compression_choice compression;

    /* These are for CSV. The delimiter is one character in UTF-8. */
    char delimiter[4];
    size_t delimiter_size;
    bool guards_formulas;
} text_options;

/* The cells of CSV that do not say exactly what the table does. */
typedef struct {
    int64_t guarded_formulas;
    int64_t emptied_nulls; /* Nulls that were written as empty text. */
} text_counts;

typedef enum {
    TEXT_FIELD_VALUE,
    TEXT_FIELD_STRING,
    TEXT_FIELD_STRUCT,
    TEXT_FIELD_LIST
} text_field_kind;

typedef struct text_field {
    text_field_kind kind;
    value_type type;
    bool is_large; /* If set, its Arrow offsets have 64 bits. */
    bool is_dictionary;
    bool is_map;           /* A list of structs, each of a key and a value. */
    bool marks_empty_rows; /* If set, CSV has a column after the struct's members, as `flatten` has.
                            */
    rowmill_text key;      /* Its name in JSON, with the colon after it. */
    struct text_field *children;
    size_t child_count;
} text_field;

/* It does not change once it is made, so threads share it. */
typedef struct {
    text_options options;
    text_field root;
    ARRAY_OF(rowmill_text) column_names; /* CSV's, which are dotted and distinct. */
    bool needs_quotes[256];              /* For each byte, in a cell of CSV. */
    bool is_delimiter_printed;           /* If set, a number or a date may contain it. */

    /* In a row of only nulls, this column has "". It is the first that is neither text nor a list,
     * where that reads back as null, or else the first of all. */
    size_t blank_row_column;
    bool has_typed_column;
    arena memory;
} text_schema;

/* `arrow` is a struct of the types that rowmill produces. Nothing is borrowed. Free the schema even
 * if this fails. */
ROWMILL_MUST_CHECK rowmill_status text_schema_init(text_schema *schema,
                                                   const struct ArrowSchema *arrow,
                                                   const text_options *options,
                                                   rowmill_error *error);
void text_schema_free(text_schema *schema);

bool text_headers_are_equal(const text_schema *a, const text_schema *b);

#endif
