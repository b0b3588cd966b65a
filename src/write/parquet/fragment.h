/* Some rows of one column, encoded as far as they can be without knowing their row group. */
#ifndef WRITE_PARQUET_FRAGMENT_H
#define WRITE_PARQUET_FRAGMENT_H

#include "write/parquet/page.h"

typedef enum {
    FRAGMENT_VALUES,  /* Every value is stored. */
    FRAGMENT_INDICES, /* The distinct values are stored, and `indices` picks from them. */
    FRAGMENT_OFFSETS, /* Nothing is stored. `indices` has each word's distance from the least. */
    FRAGMENT_PAGE     /* A finished page of strings is stored. */
} fragment_form;

/* It is one allocation, with all that it points to. */
typedef struct {
    fragment_form form;
    size_t row_count;
    size_t plain_size; /* The bytes of the levels and of the values if they were plain. */
    block memory;
    value_statistics statistics;
    rowmill_text levels[LEVEL_KINDS];
    const void *stored; /* Words, plain texts or a page. */
    size_t stored_count;
    uint16_t *indices;
    page_record page;
} column_fragment;

typedef ARRAY_OF(column_fragment *) fragment_list;

/* Makes a fragment from the levels that the encoder holds and these values, and adds it to `out`.
 */
ROWMILL_MUST_CHECK rowmill_status fragment_add(parquet_encoder *encoder,
                                               const parquet_options *options,
                                               const parquet_field *column, size_t row_count,
                                               size_t null_count, value_list values,
                                               fragment_list *out, rowmill_error *error);

/* Replaces a finished page, which must be plain, with its values. False if memory runs out. */
ROWMILL_MUST_CHECK bool fragment_reopen(parquet_encoder *encoder, const parquet_options *options,
                                        const parquet_field *column, column_fragment **fragment);

/* Gives the encoder the levels of some runs, or of some fragments. False if memory runs out. */
ROWMILL_MUST_CHECK bool fragment_encode_levels(parquet_encoder *encoder,
                                               const parquet_field *column, const level_runs *runs);
ROWMILL_MUST_CHECK bool fragment_join_levels(parquet_encoder *encoder,
                                             column_fragment *const *fragments, size_t count);

/* The stored values of a fragment that is not a page, or all the values of several. They last until
 * the encoder is next used. False if memory runs out. */
ROWMILL_MUST_CHECK bool fragment_stored_values(parquet_encoder *encoder,
                                               const column_fragment *fragment, physical_type type,
                                               value_list *values);
ROWMILL_MUST_CHECK bool fragment_join_values(parquet_encoder *encoder, const parquet_field *column,
                                             column_fragment *const *fragments, size_t count,
                                             value_list *values);

/* The word that offsets count from. */
static inline uint64_t fragment_base(const column_fragment *fragment, const parquet_field *column)
{
    return (uint64_t)order_key(column->order, (uint64_t)fragment->statistics.keys.min);
}

/* Frees the fragments, which may be NULL, and leaves the list empty. */
void fragment_list_free(fragment_list *fragments);

#endif
