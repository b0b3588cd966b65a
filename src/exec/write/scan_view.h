/* A view holds all that a thread needs to encode a scan's batch: one version of the pass's schema,
 * the output schema that follows from it, and the layout for that. Once it has its layout it never
 * changes, so threads share it, by counting references. */
#ifndef EXEC_WRITE_SCAN_VIEW_H
#define EXEC_WRITE_SCAN_VIEW_H

#include "table/batch/batch.h"
#include "table/batch/output_schema.h"
#include "write/table/layout.h"

typedef struct {
    atomic_int references;
    const table_schema *schema;
    unsigned version;
    output_schema output;
    write_layout *layout; /* The view holds a reference. */
} scan_view;

/* The view has no layout yet. Returns NULL if memory runs out. */
scan_view *scan_view_new(const table_schema *schema, unsigned version);

/* Both accept NULL. */
scan_view *scan_view_retain(scan_view *view);
void scan_view_release(scan_view *view);

/* Adds the flags of write/field_flags.h to `arrow`, which is the export of `field`. */
void schema_add_write_flags(const table_schema *schema, const output_field *field,
                            struct ArrowSchema *arrow);

/* Exports the output schema with those flags. Returns false if memory runs
 * out. */
ROWMILL_MUST_CHECK bool scan_view_export(const scan_view *view, struct ArrowSchema *arrow);

/* Exports a batch that has been cast to the view's schema. The array only borrows the batch.
 * Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool scan_view_lend_rows(const scan_view *view, const batch *rows,
                                            struct ArrowArray *array);

/* Rows that were written under one view stay right under the next if they only lack fields, or have
 * narrower numbers or times. Returns the first field of `before` for which that fails, or NULL. */
const output_field *scan_view_find_outdated(const scan_view *before, const scan_view *after);

#endif
