/* The grammar of CSV, read one byte at a time. This is the reference: the fast path must give the
 * same results. */
#ifndef FORMATS_CSV_RECORD_H
#define FORMATS_CSV_RECORD_H

#include "formats/csv/grammar/dialect.h"

typedef struct {
    rowmill_text text; /* The text without its outer quotes. */
    bool is_null;
    bool is_quoted;
    bool is_encoded;      /* It holds doubled quotes or escapes. */
    bool has_stray_quote; /* It is unquoted and holds a quote, as in 3" nail. */
} csv_field;

typedef enum {
    CSV_FIELDS, /* A well-formed record with at least one value. */
    CSV_BLANK,  /* The line is empty or holds only delimiters. */
    CSV_COMMENT,
    CSV_END_MARK,   /* The line \. that ends a PostgreSQL dump. */
    CSV_INCOMPLETE, /* The record may continue beyond the available bytes. */

    /* The remaining kinds are malformed. */
    CSV_UNCLOSED_QUOTE,
    CSV_TEXT_AFTER_QUOTE,
    CSV_TEXT_AFTER_COLUMNS, /* A line is longer than the given widths. */
    CSV_MISALIGNED          /* A word crosses the edge of a detected column. */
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

/* Reads field number `index`, at `*at`, of a record that stops at `end`, and moves past it and its
 * delimiter. The text of a malformed field is all of its bytes. */
csv_field csv_read_field(const csv_dialect *dialect, size_t index, const char **at,
                         const char *end);

/* Returns the closing quote of the quoted field that `at` is inside, or `end` if there is none. */
const char *csv_find_closing_quote(const csv_dialect *dialect, const char *at, const char *end);

/* Moves past `count` characters, or to the end of the line. */
const char *csv_skip_characters(const char *at, const char *end, size_t count);

/* Resolves doubled quotes and escapes, and returns the size of the value. `out` needs room for
 * field.text.size bytes. */
size_t csv_decode(const csv_dialect *dialect, csv_field field, char *out);

/* Returns a message that says what is wrong with a malformed record, and how to fix it. */
const char *csv_describe_fault(const csv_record *record);

/* Returns where the footer would start if the file ended at `end`. More bytes can only move the
 * footer later, so the records before it are safe to parse in any chunk. Blank lines at the very
 * end do not count as footer lines. */
const char *csv_find_footer(const char *start, const char *end, int64_t lines);

/* Returns `text` without the Ctrl-Z with which DOS programs end a file, and the line ends after
 * it. */
rowmill_text csv_without_ctrl_z(const csv_dialect *dialect, rowmill_text text);

static inline bool csv_starts_character(char byte)
{
    return ((unsigned char)byte & 0xC0) != 0x80;
}

/* Whether a fixed-width field from `start` to `at` ends in the middle of a word. */
static inline bool csv_cuts_word(const char *start, const char *at)
{
    return at > start && !is_space(*at) && !csv_is_blank(at[-1]);
}

/* Whether the field has no bytes at all, not even quotes. */
static inline bool csv_is_empty(csv_field field)
{
    return field.text.size == 0 && !field.is_quoted;
}

static inline rowmill_text csv_record_text(const csv_record *record)
{
    return text_between(record->start, record->end);
}

static inline bool csv_is_malformed(const csv_record *record)
{
    return record->kind >= CSV_UNCLOSED_QUOTE;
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

static inline const char *csv_next_line(const char *at, const char *end)
{
    return csv_skip_line_end(csv_find_line_end(at, end), end);
}

/* Returns the start of the line that `at` is in, but nothing before `start`. */
static inline const char *csv_find_line_start(const char *start, const char *at)
{
    while (at > start && !csv_is_line_end(at[-1]))
        at--;
    return at;
}

/* Counts the lines of `text` up to the last that is not blank. */
static inline int64_t csv_count_lines(rowmill_text text)
{
    while (text.size > 0 && is_space(text.data[text.size - 1]))
        text.size--;
    int64_t count = 0;
    for (size_t at = 0; at < text.size; count++)
        at = (size_t)(csv_next_line(text.data + at, text.data + text.size) - text.data);
    return count;
}

/* Whether more bytes could move the line end at `at`, or add an LF to it. */
static inline bool csv_line_is_incomplete(const char *at, const char *end)
{
    return at == end || (at + 1 == end && *at == '\r');
}

#endif
