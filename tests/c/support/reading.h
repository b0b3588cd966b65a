/* Single reads under a chosen tuning, of which read_every_way is made. */
#ifndef TESTS_SUPPORT_READING_H
#define TESTS_SUPPORT_READING_H

#include "simd/kernel.h"
#include "support.h"

typedef struct {
    kernel_id kernel;
    int threads;
    int64_t chunk_size; /* It also picks the filter's strategy. */
} tuning;

typedef struct {
    byte_buffer shown; /* The table and then the warnings, or the error. */
    size_t table_size;
    int64_t rows;
    byte_buffer figures;
    rowmill_status status;
} outcome;

rowmill_scan *tuned_scan_of(rowmill_text input, const rowmill_options *options, tuning tuned,
                            rowmill_error *error);

outcome read_once(rowmill_text input, const rowmill_options *options, tuning tuned);
void outcome_free(outcome *result);

/* Reads again, and fails unless the outcome is the same. */
void compare_with(const outcome *first, rowmill_text input, const rowmill_options *options,
                  tuning tuned);

#endif
