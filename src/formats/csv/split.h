/* The CSV adapter's `split` callback, which guesses where a record starts. */
#ifndef FORMATS_CSV_SPLIT_H
#define FORMATS_CSV_SPLIT_H

#include "rowmill/adapter.h"

size_t csv_split(const void *opened, rowmill_text bytes, rowmill_text state);

#endif
