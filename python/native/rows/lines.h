/* The text in which from_rows hands Python's rows to a scan, which may need to read them again.
 *
 * Each row is a line of JSON without spaces, so that the rejects file can show it, and a `raw`
 * column can hold its source. A value of a type that JSON lacks has a mark before it,
 * which to JSON is white space. Only encoder.c writes this text, so adapter.c need not check it. */
#ifndef NATIVE_ROWS_LINES_H
#define NATIVE_ROWS_LINES_H

enum {
    MARK_TYPED = ' ', /* Before a number that is a decimal, or a string that is a date or time. */
    MARK_BYTES = '\t' /* Before a string with the hexadecimal digits of bytes that are not UTF-8. */
};

#endif
