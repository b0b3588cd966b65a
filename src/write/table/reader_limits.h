/* Finding what is valid Parquet, and yet is refused by a common reader. */
#ifndef WRITE_TABLE_READER_LIMITS_H
#define WRITE_TABLE_READER_LIMITS_H

#include "base/warnings.h"

/* Warns of the first column in nanoseconds whose type was not declared, and of the first two names
 * that differ only in case. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool warn_of_reader_limits(const struct ArrowSchema *arrow,
                                              warning_list *warnings);

/* Fails with ROWMILL_LIMIT_ERROR if the columns are nested too deep for Arrow's readers. */
ROWMILL_MUST_CHECK rowmill_status check_reader_depth(const struct ArrowSchema *arrow,
                                                     rowmill_error *error);

#endif
