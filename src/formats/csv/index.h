/* Where the fields and rows of a stretch of CSV end. */
#ifndef FORMATS_CSV_INDEX_H
#define FORMATS_CSV_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* A stretch has up to this many rows: one run, which usually stays in the first-level cache. */
    CSV_INDEX_MAX_ROWS = 64,
    /* It ends sooner with the first row past this. */
    CSV_INDEX_TARGET_BYTES = 48 * 1024,
    /* Or here at the latest, since offsets have 16 bits. */
    CSV_INDEX_MAX_BYTES = UINT16_MAX - 63
};

typedef struct csv_index {
    size_t row_count;
    bool has_quotes;

    /* For each row, the entry of `bounds` that its line end made. */
    uint16_t rows[CSV_INDEX_MAX_ROWS + 64];

    /* The stretch's start, and then the offset after each delimiter and line end (the CR of a
     * CRLF) outside quotes. */
    uint16_t bounds[CSV_INDEX_MAX_BYTES + 128];
} csv_index;

#endif
