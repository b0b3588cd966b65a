/* The grammar of CSV, read a byte at a time. All faster code must agree with it. */
#ifndef FORMATS_CSV_RECORD_H
#define FORMATS_CSV_RECORD_H

#include "base/text.h"

/* Equal to no char, whether that is signed or not. */
enum { CSV_NO_CHAR = 256 };

/* Its characters are ASCII, distinct, and no line ends. */
typedef struct {
    char delimiter;
    bool skips_space; /* One space after a delimiter is part of it. */
    int quote;        /* Or CSV_NO_CHAR */
    int escape;       /* Or CSV_NO_CHAR */
    rowmill_text comment_prefix;
} csv_dialect;

typedef struct {
    rowmill_text text; /* Without its outer quotes. */
    bool is_quoted;
    bool is_encoded; /* It holds doubled quotes or escapes. */
} csv_field;

typedef enum {
    CSV_FIELDS,
    CSV_BLANK, /* Nothing but delimiters. */
    CSV_COMMENT,
    CSV_INCOMPLETE, /* More bytes are needed to tell. */
    CSV_UNCLOSED_QUOTE,
    CSV_TEXT_AFTER_QUOTE
} csv_record_kind;

typedef struct {
    csv_record_kind kind;
    const char *start;
    const char *end;  /* Before its line end. */
    const char *next; /* After it. */
    const char *fault;
    size_t width;
    bool has_stray_quote; /* One that is text, as in 3" nail. */
    bool spans_lines;
} csv_record;

/* Reads the record at the start of `rest`, and stores as many of its fields as `capacity` allows.
 * A malformed record has an end too, where reading can go on. */
csv_record csv_read_record(const csv_dialect *dialect, rowmill_text text, bool ends_file,
                           csv_field *fields, size_t capacity);

/* Goes on with a quoted field from `at`: its closing quote, or `end`. */
const char *csv_find_closing_quote(const csv_dialect *dialect, const char *at, const char *end);

/* Writes the field's value, which is no longer than its text, and returns its size. */
size_t csv_decode(const csv_dialect *dialect, csv_field field, char *out);

/* What is wrong with a malformed record, and what to do. */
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

static inline const char *csv_find_line_end(const char *at, const char *end)
{
    while (at < end && !csv_is_line_end(*at))
        at++;
    return at;
}

/* `at` is a line end, or `end`. */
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
