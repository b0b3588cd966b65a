/* How a file separates, quotes and escapes its fields. */
#ifndef FORMATS_CSV_DIALECT_H
#define FORMATS_CSV_DIALECT_H

#include "base/text.h"

enum {
    /* Marks an unset quote or escape character. It equals no char, signed or unsigned. */
    CSV_NO_CHAR = 256,
    /* The delimiter of a dialect that has none. A line end is never taken for a delimiter. */
    CSV_NO_DELIMITER = '\n',
    CSV_CTRL_Z = 0x1A
};

typedef enum {
    CSV_DELIMITED,
    CSV_WHITESPACE, /* Runs of spaces and tabs separate fields, and are ignored at a line's ends. */
    CSV_FIXED       /* Fields are known by their position. There are no quotes or escapes. */
} csv_separation;

typedef struct {
    const uint32_t *widths; /* In characters. */
    size_t count;
    /* The widths were found from the alignment. The last column then runs to the end of the line,
     * and a word that crosses from one column into the next is an error. */
    bool are_detected;
} csv_columns;

/* The quote and escape are distinct ASCII characters that are not in the delimiter, and none of the
 * three holds a line end. */
typedef struct {
    csv_separation separation;
    char delimiter;              /* The first byte of the delimiter, or a space for whitespace. */
    rowmill_text delimiter_tail; /* Its other bytes. */
    bool skips_space;            /* One space after a delimiter is part of it. */
    int quote;                   /* Or CSV_NO_CHAR */
    int escape;                  /* Or CSV_NO_CHAR */
    bool unescapes;              /* The escapes are those of database dumps, such as \t and \N. */
    rowmill_text comment_prefix;
    csv_columns columns; /* For CSV_FIXED. */
} csv_dialect;

static inline bool csv_is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

static inline bool csv_is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

/* The dialect borrows `delimiter`, which must not be empty. */
static inline void csv_set_delimiter(csv_dialect *dialect, rowmill_text delimiter)
{
    dialect->delimiter = delimiter.data[0];
    dialect->delimiter_tail = (rowmill_text){delimiter.data + 1, delimiter.size - 1};
}

/* Returns the delimiter of a CSV_DELIMITED dialect, without the space that it may skip. */
static inline rowmill_text csv_delimiter(const csv_dialect *dialect)
{
    return (rowmill_text){dialect->delimiter_tail.data - 1, dialect->delimiter_tail.size + 1};
}

static inline void csv_use_whitespace(csv_dialect *dialect)
{
    dialect->separation = CSV_WHITESPACE;
    csv_set_delimiter(dialect, TEXT(" "));
}

/* Makes each line one field, with no quotes or escapes. */
static inline void csv_use_whole_lines(csv_dialect *dialect)
{
    *dialect = (csv_dialect){
        .quote = CSV_NO_CHAR, .escape = CSV_NO_CHAR, .comment_prefix = dialect->comment_prefix};
    csv_set_delimiter(dialect, TEXT("\n"));
}

static inline void csv_use_columns(csv_dialect *dialect, csv_columns columns)
{
    csv_use_whole_lines(dialect);
    dialect->separation = CSV_FIXED;
    dialect->columns = columns;
}

/* Whether exactly one byte lies between two fields. */
static inline bool csv_has_one_byte_delimiter(const csv_dialect *dialect)
{
    return dialect->separation == CSV_DELIMITED && dialect->delimiter_tail.size == 0 &&
           !dialect->skips_space;
}

/* Whether `byte` is a line end, or could start a delimiter. */
static inline bool csv_may_end_field(const csv_dialect *dialect, char byte)
{
    return byte == dialect->delimiter || csv_is_line_end(byte) ||
           (byte == '\t' && dialect->separation == CSV_WHITESPACE);
}

static inline const char *csv_skip_blanks(const char *at, const char *end)
{
    while (at < end && csv_is_blank(*at))
        at++;
    return at;
}

static inline rowmill_text csv_trim_blanks(const char *start, const char *end)
{
    start = csv_skip_blanks(start, end);
    while (end > start && csv_is_blank(end[-1]))
        end--;
    return text_between(start, end);
}

/* Returns the size of the delimiter that starts at `at`, or 0 if none does. */
static inline size_t csv_delimiter_at(const csv_dialect *dialect, const char *at, const char *end)
{
    if (dialect->separation == CSV_WHITESPACE)
        return (size_t)(csv_skip_blanks(at, end) - at);
    if (at == end || *at != dialect->delimiter || *at == CSV_NO_DELIMITER ||
        !text_starts_with(text_between(at + 1, end), dialect->delimiter_tail))
        return 0;
    return 1 + dialect->delimiter_tail.size +
           (dialect->skips_space && end - at > 1 && at[1] == ' ');
}

/* Whether an unquoted field would end at `at`. */
static inline bool csv_ends_field(const csv_dialect *dialect, const char *at, const char *end)
{
    return at == end || csv_is_line_end(*at) || csv_delimiter_at(dialect, at, end) > 0;
}

/* Whether `at` follows a delimiter or a line end, or is `start`. */
static inline bool csv_starts_field(const csv_dialect *dialect, const char *start, const char *at)
{
    if (at == start || csv_is_line_end(at[-1]))
        return true;
    size_t size = 1 + dialect->delimiter_tail.size + (dialect->skips_space && at[-1] == ' ');
    return (size_t)(at - start) >= size && csv_delimiter_at(dialect, at - size, at) == size;
}

#endif
