/* The positions at which fields and rows end, for the next few rows of a chunk.
 *
 *     text     a,bb,c\nd,e,f\n       (\n is one byte)
 *     bounds   0 2 5 7 9 11 13
 *     rows     3 6
 *
 * Field i starts at bounds[i] and ends just before the separator at bounds[i + 1] - 1. */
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

    /* For each row, the index of its last entry in `bounds`. Both arrays have spare room, because a
     * block of 64 bytes is listed whole before the limits are checked. */
    uint16_t rows[CSV_INDEX_MAX_ROWS + 64];

    /* The first entry is 0. The others are the offsets just after each delimiter and line end
     * outside quotes. For a CRLF, that is the offset after the CR. */
    uint16_t bounds[CSV_INDEX_MAX_BYTES + 128];
} csv_index;

#endif
