/* The rows that put_rows.c and arrow_rows.cc both put. */
#ifndef BENCH_SAMPLE_ROWS_H
#define BENCH_SAMPLE_ROWS_H

#include <string.h>

#include "rowmill/builder.h"

enum {
    DENSE_COLUMNS = 16,
    SPARSE_COLUMNS = 128,
    SPARSE_FIELDS = 8,
    CYCLE_ROWS = 100, /* The rows repeat with this period. The filter keeps one in each. */
    WARMING_ROWS = 5000,
    MEASURED_ROWS = 20000
};

typedef struct {
    size_t columns;
    size_t fields; /* In each row. */
    bool has_numbers;
} sample_shape;

/* `shape` is "dense" or "sparse", and `values` is "texts" or "numbers". */
static inline sample_shape sample_shape_of(const char *shape, const char *values)
{
    sample_shape made = {DENSE_COLUMNS, DENSE_COLUMNS, strcmp(values, "numbers") == 0};
    if (strcmp(shape, "sparse") == 0) {
        made.columns = SPARSE_COLUMNS;
        made.fields = SPARSE_FIELDS;
    }
    return made;
}

/* Returns the column of the row's field at `place`. The columns rise with the places. */
static inline size_t sample_column(sample_shape shape, size_t row, size_t place)
{
    size_t stride = shape.columns / shape.fields;
    return place * stride + (row * 7 + place * place) % stride;
}

/* Numbers are integers at even places, and prices at odd ones. */
static inline rowmill_value sample_value(sample_shape shape, size_t row, size_t place)
{
    static const char *const WORDS[] = {"dispute", "card", "cash", "no charge", "bank transfer"};
    rowmill_value value;
    int64_t number = (int64_t)((row * 7919 + place * 104729) % 100000);
    if (!shape.has_numbers) {
        value.kind = ROWMILL_TEXT;
        value.as.text.data = WORDS[row == 0 ? 0 : 1 + (row + place) % 4];
        value.as.text.size = strlen(value.as.text.data);
    } else if (place % 2 == 0) {
        value.kind = ROWMILL_INT64;
        value.as.int64 = number;
    } else {
        value.kind = ROWMILL_FLOAT64;
        value.as.float64 = (double)number / 100;
    }
    return value;
}

#endif
