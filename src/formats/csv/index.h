/* The positions at which fields and rows end, for the next few rows of a chunk.
 *
 *     text     a,bb,c\nd,e,f\n       (\n is one byte)
 *     bounds   0 2 5 7 9 11 13
 *     rows     3 6
 *
 * Field i starts at bounds[i] and ends just before the separator at bounds[i + 1] - 1.
 *
 * That needs exactly one byte between two fields. For other dialects the index lists *spans*: the
 * gaps before, between and after the fields count as fields too, which nothing reads.
 *
 *     text     a   bb\n
 *     bounds   0 0 2 4 7 7
 *     rows     5
 */
#ifndef FORMATS_CSV_INDEX_H
#define FORMATS_CSV_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* An index covers at most this many rows. They can be converted together column by column, and
     * usually stay in the L1 cache meanwhile. */
    CSV_INDEX_MAX_ROWS = 64,
    /* Indexing stops early once a row ends beyond this many bytes. */
    CSV_INDEX_TARGET_BYTES = 48 * 1024,
    /* Indexing never goes further than this, because offsets have 16 bits. */
    CSV_INDEX_MAX_BYTES = UINT16_MAX - 63
};

typedef struct csv_index {
    size_t row_count;
    bool has_quotes; /* If false, no indexed field is quoted. */
    bool has_spans;  /* If true, every indexed row also has the right width and is not blank. */

    /* For each row, the index of its last entry in `bounds`. Both arrays have spare room, because a
     * block of 64 bytes is listed whole before the limits are checked. */
    uint16_t rows[CSV_INDEX_MAX_ROWS + 64];

    /* The first entry is 0. The others are the offsets just after each delimiter and line end
     * outside quotes. For a CRLF, that is the offset after the CR. */
    uint16_t bounds[CSV_INDEX_MAX_BYTES + 256];
} csv_index;

/* Returns the entry, among those of its row, at which a field starts. */
static inline size_t csv_bound_of_field(bool has_spans, size_t field)
{
    return has_spans ? 2 * field + 1 : field;
}

#endif
