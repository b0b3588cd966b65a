#include "exec/api/save_schema.h"

#include "base/error.h"
#include "table/batch/arrow_export.h"

rowmill_status scan_save_schema(const rowmill_scan *scan, const table_schema *schema,
                                rowmill_error *error)
{
    const char *path = scan->config.save_schema;
    /* A partition that has not been surveyed knows only its own part of the input. */
    if (path == NULL || (scan->is_partition && !scan->is_surveyed))
        return ROWMILL_OK;
    output_schema output;
    struct ArrowSchema arrow;
    bool ok = output_schema_make(schema, &output) && output_field_export(&output.row, &arrow);
    output_schema_free(&output);
    if (!ok)
        return error_out_of_memory(error);
    rowmill_status status = rowmill_schema_save(&arrow, path, error);
    arrow.release(&arrow);
    return status;
}
