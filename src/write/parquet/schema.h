/* An Arrow schema as a tree of Parquet fields, whose leaves are the columns. */
#ifndef WRITE_PARQUET_SCHEMA_H
#define WRITE_PARQUET_SCHEMA_H

#include <stdatomic.h>

#include "value/type.h"
#include "write/parquet/encoding/integers.h"
#include "write/parquet/encoding/values.h"
#include "write/parquet/parquet.h"

typedef enum { FIELD_COLUMN, FIELD_STRUCT, FIELD_LIST } field_kind;

/* A list has a repeated group between itself and its one child. A map is a list with two children,
 * the key and the value. Every field is optional, except for a key. */
typedef struct parquet_field {
    field_kind kind;
    rowmill_text name;
    const struct parquet_field *parent; /* NULL for the root. */
    struct parquet_field *children;
    size_t child_count;
    size_t first_column;
    uint16_t definition; /* The level at which the field is not null. */
    uint16_t repetition; /* The number of lists around it, counting itself. */
    bool is_large;       /* If set, its Arrow offsets have 64 bits. */
    bool is_map;
    bool has_bloom_filter;

    /* The rest is for columns. */
    value_type type;
    rowmill_text time_zone;
    bool is_dictionary;
    bool allows_new_encodings; /* If set, a page may be delta-encoded or split into streams. */
    physical_type physical;
    word_order order;
} parquet_field;

struct parquet_schema {
    atomic_size_t references;
    parquet_options options;
    parquet_field root;
    ARRAY_OF(const parquet_field *) columns;
    uint16_t max_definition;
    arena memory;
};

parquet_schema *parquet_schema_retain(parquet_schema *schema);

static inline bool field_is_key(const parquet_field *field)
{
    return field->parent != NULL && field->parent->is_map && field == field->parent->children;
}

/* Dates, times and small decimals are stored as integers too, and booleans count. */
static inline bool column_has_integers(const parquet_field *column)
{
    return column->physical <= PHYSICAL_INT64;
}

/* Parquet has no unit of seconds, so those are stored as milliseconds. */
static inline time_unit stored_unit(const parquet_field *column)
{
    return column->type.unit == UNIT_SECOND ? UNIT_MILLI : column->type.unit;
}

/* Appends the dotted name, in which the item of a list has no part. False if memory runs out. */
ROWMILL_MUST_CHECK bool field_append_name(const parquet_field *field, byte_buffer *out);

/* Sets an error that starts with the field's dotted name, and returns `status`. */
rowmill_status field_error(const parquet_field *field, rowmill_status status, const char *message,
                           rowmill_error *error);

#endif
