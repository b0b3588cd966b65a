/* The types of plain values, and one value as a column stores it. */
#ifndef VALUE_TYPE_H
#define VALUE_TYPE_H

#include "rowmill/builder.h"

typedef enum {
    TYPE_STRING,
    TYPE_BOOL,
    TYPE_INT8,
    TYPE_INT16,
    TYPE_INT32,
    TYPE_INT64,
    TYPE_UINT8,
    TYPE_UINT16,
    TYPE_UINT32,
    TYPE_UINT64,
    TYPE_FLOAT32,
    TYPE_FLOAT64,
    TYPE_DECIMAL,
    TYPE_DATE,
    TYPE_TIME,
    TYPE_TIMESTAMP,
    TYPE_BINARY /* It is only ever declared, and is stored like a string. */
} type_id;

typedef enum { UNIT_SECOND, UNIT_MILLI, UNIT_MICRO, UNIT_NANO } time_unit;

/* Members that do not apply are 0, so a zeroed struct is a string. */
typedef struct {
    uint8_t id;   /* type_id */
    uint8_t unit; /* time_unit, of a time or timestamp */
    uint8_t precision;
    uint8_t scale;
    bool utc;
} value_type;

/* Its first type_width() bytes are the value in Arrow's layout; a bool takes one byte. */
typedef union {
    bool boolean;
    int32_t int32;
    int64_t int64;
    uint64_t uint64;
    float float32;
    double float64;
    __int128_t decimal;
} scalar;

enum { TYPE_TEXT_CAPACITY = 32, MAX_DECIMAL_DIGITS = 38 };

/* Whether a value is a run of bytes, which a column finds by its offset, rather than a `scalar`. */
static inline bool type_has_offsets(value_type type)
{
    return type.id == TYPE_STRING || type.id == TYPE_BINARY;
}

bool type_equals(value_type a, value_type b);

/* The size of one value in bytes. For a string it is the size of one offset. */
size_t type_width(value_type type);

/* The name that `types` uses, such as "timestamp[us,UTC]". Returns `out`. */
const char *type_name(value_type type, char out[TYPE_TEXT_CAPACITY]);
bool type_from_name(rowmill_text name, value_type *type);

/* Finds the name of a plain type that `name` may be a misspelling of; false if none is near. */
bool type_suggest_name(rowmill_text name, char out[TYPE_TEXT_CAPACITY]);

/* The format string of the Arrow C data interface. Returns `out`. */
const char *type_arrow_format(value_type type, char out[TYPE_TEXT_CAPACITY]);

/* The format string of a string or binary with 64-bit offsets. */
static inline const char *type_large_arrow_format(value_type type)
{
    return type.id == TYPE_BINARY ? "Z" : "U";
}

static inline bool arrow_format_is_large(const char *format)
{
    return (format[0] == 'U' || format[0] == 'Z') && format[1] == '\0';
}

/* The large and view forms of strings and binary become the plain ones, and a timestamp in any zone
 * becomes one in UTC. Returns false for a format that has no type here. */
bool type_from_arrow_format(const char *format, value_type *type);

#endif
