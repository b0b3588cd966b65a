/* A layout says how the batches of one Arrow schema are written in the chosen format. It never
 * changes, so threads share it, by counting references. */
#ifndef WRITE_TABLE_LAYOUT_H
#define WRITE_TABLE_LAYOUT_H

#include <stdatomic.h>

#include "base/warnings.h"
#include "write/table/options.h"
#include "write/table/timestamp_cut.h"

typedef struct {
    atomic_int references;
    bool has_columns;
    timestamp_cut cut;
    parquet_schema *parquet; /* NULL for text. */
    text_schema text;
    warning_list warnings; /* They hold for a file that ends with this layout. */
    arena memory;
} write_layout;

/* Nothing is borrowed. */
ROWMILL_MUST_CHECK rowmill_status write_layout_new(const struct ArrowSchema *arrow,
                                                   const write_options *options,
                                                   write_layout **layout, rowmill_error *error);

write_layout *write_layout_retain(write_layout *layout);

/* Accepts NULL. */
void write_layout_release(write_layout *layout);

#endif
