/* Handing schemas and batches over through the Arrow C data interface. The functions return false
 * if memory runs out. */
#ifndef TABLE_BATCH_ARROW_EXPORT_H
#define TABLE_BATCH_ARROW_EXPORT_H

#include "table/batch/batch.h"
#include "table/batch/output_schema.h"

ROWMILL_MUST_CHECK bool output_field_export(const output_field *field, struct ArrowSchema *schema);

/* Gives a schema from output_field_export one entry of metadata. */
ROWMILL_MUST_CHECK bool exported_schema_set_metadata(struct ArrowSchema *schema, rowmill_text key,
                                                     rowmill_text value);

/* Takes the batch, even if it fails. The batch must have been cast to the schema from which `field`
 * was derived. The array points into the batch's buffers. */
ROWMILL_MUST_CHECK bool batch_export(batch *rows, const output_field *field,
                                     struct ArrowArray *array);

#endif
