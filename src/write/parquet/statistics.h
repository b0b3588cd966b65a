/* The bounds and counts by which readers skip pages and row groups. */
#ifndef WRITE_PARQUET_STATISTICS_H
#define WRITE_PARQUET_STATISTICS_H

#include "write/parquet/schema.h"

/* A longer text is cut in the file. In memory it keeps one byte more, to show that it was. */
enum { MAX_BOUND_SIZE = 64, KEPT_BOUND_SIZE = MAX_BOUND_SIZE + 1 };

/* A zeroed struct describes no rows. The bounds have a meaning only if there are values. */
typedef struct {
    size_t value_count; /* Nulls are not values. */
    size_t null_count;
    size_t nan_count;
    key_range keys;        /* The bounds of words. */
    rowmill_text min, max; /* The bounds of texts, which are borrowed. */
} value_statistics;

/* Finds the bounds of words, and counts their NaNs. */
void statistics_bound_words(value_statistics *statistics, value_list values, word_order order,
                            kernel_id kernel);
void statistics_bound_texts(value_statistics *statistics, value_list values);

void statistics_merge(value_statistics *total, const value_statistics *part, physical_type type);

/* These append a Thrift struct, and return false if memory runs out. */
ROWMILL_MUST_CHECK bool statistics_write(const value_statistics *statistics,
                                         const parquet_field *column, byte_buffer *out);

/* Appends nothing if some page has values that cannot be bounded. */
ROWMILL_MUST_CHECK bool statistics_write_column_index(const value_statistics *pages, size_t count,
                                                      const parquet_field *column,
                                                      byte_buffer *out);

#endif
