/* The grammar of CSV, read one byte at a time. This is the reference: the fast path must give the
 * same results. */
#ifndef FORMATS_CSV_RECORD_H
#define FORMATS_CSV_RECORD_H

#include "base/text.h"

/* Marks an unset quote or escape character. It equals no char, signed or unsigned. */
enum { CSV_NO_CHAR = 256 };

/* The delimiter, quote and escape are distinct ASCII characters, and none is a line end. */
typedef struct {
    char delimiter;
    bool skips_space; /* One space after a delimiter is part of it. */
    int quote;        /* Or CSV_NO_CHAR */
    int escape;       /* Or CSV_NO_CHAR */
    rowmill_text comment_prefix;
} csv_dialect;

typedef struct {
    rowmill_text text; /* The text without its outer quotes. */
    bool is_quoted;
    bool is_encoded;      /* It holds doubled quotes or escapes. */
    bool has_stray_quote; /* It is unquoted and holds a quote, as in 3" nail. */
} csv_field;

typedef enum {
    CSV_FIELDS, /* A well-formed record with at least one value. */
    CSV_BLANK,  /* The line is empty or holds only delimiters. */
    CSV_COMMENT,
    CSV_INCOMPLETE, /* The record may continue beyond the available bytes. */
    CSV_UNCLOSED_QUOTE,
    CSV_TEXT_AFTER_QUOTE
} csv_record_kind;

typedef struct {
    csv_record_kind kind;
    const char *start;
    const char *end;      /* Where its line end starts. */
    const char *next;     /* Where the next record starts. */
    const char *fault;    /* Where a malformed record first goes wrong. */
    size_t width;         /* The number of fields. */
    bool has_stray_quote; /* Some field has one. */
    bool spans_lines;
} csv_record;

/* Reads the record at the start of `text`, and stores its first `capacity` fields. Even a malformed
 * record gets an `end` and a `next`, so that reading can continue after it. */
csv_record csv_read_record(const csv_dialect *dialect, rowmill_text text, bool ends_file,
                           csv_field *fields, size_t capacity);

/* Reads the field at `*at` of a record that stops at `end`, and moves past it and its delimiter.
 * The text of a malformed field is all of its bytes. */
csv_field csv_read_field(const csv_dialect *dialect, const char **at, const char *end);

/* Returns the closing quote of the quoted field that `at` is inside, or `end` if there is none. */
const char *csv_find_closing_quote(const csv_dialect *dialect, const char *at, const char *end);

/* Resolves doubled quotes and escapes, and returns the size of the value. `out` needs room for
 * field.text.size bytes. */
size_t csv_decode(const csv_dialect *dialect, csv_field field, char *out);

/* Returns a message that says what is wrong with a malformed record, and how to fix it. */
const char *csv_describe_fault(const csv_record *record);

static inline bool csv_is_malformed(const csv_record *record)
{
    return record->kind == CSV_UNCLOSED_QUOTE || record->kind == CSV_TEXT_AFTER_QUOTE;
}

static inline bool csv_is_null(csv_field field)
{
    return field.text.size == 0 && !field.is_quoted;
}

static inline bool csv_is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

static inline bool csv_ends_field(const csv_dialect *dialect, char byte)
{
    return byte == dialect->delimiter || csv_is_line_end(byte);
}

static inline const char *csv_find_line_end(const char *at, const char *end)
{
    while (at < end && !csv_is_line_end(*at))
        at++;
    return at;
}

/* Returns the start of the next line. `at` must point to a line end, or equal `end`. */
static inline const char *csv_skip_line_end(const char *at, const char *end)
{
    return at == end ? end : at + 1 + (end - at > 1 && at[0] == '\r' && at[1] == '\n');
}

/* Whether more bytes could move the line end at `at`, or add an LF to it. */
static inline bool csv_line_is_incomplete(const char *at, const char *end)
{
    return at == end || (at + 1 == end && *at == '\r');
}

#endif
