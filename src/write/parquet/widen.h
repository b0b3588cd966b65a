/* Converting the values of a column to a wider type, exactly or not at all. */
#ifndef WRITE_PARQUET_WIDEN_H
#define WRITE_PARQUET_WIDEN_H

#include "write/parquet/fragment.h"

/* Whether the bytes of column `a` can stay as they are, for column `b`. */
bool columns_are_stored_alike(const parquet_field *a, const parquet_field *b);

bool column_can_widen(const parquet_field *from, const parquet_field *to);

/* Adds a fragment of `to` with the same rows. Gives ROWMILL_WIDENED if a value would change. */
ROWMILL_MUST_CHECK rowmill_status fragment_widen(parquet_encoder *encoder,
                                                 const parquet_options *options,
                                                 const parquet_field *from, const parquet_field *to,
                                                 column_fragment *fragment, fragment_list *out,
                                                 rowmill_error *error);

#endif
