#include "write/table/layout.h"

#include <stdlib.h>

#include "base/error.h"
#include "write/table/reader_limits.h"

static rowmill_status describe(write_layout *layout, const struct ArrowSchema *arrow,
                               const write_options *options, rowmill_error *error)
{
    if (strcmp(arrow->format, "+s") != 0)
        return rowmill_error_set(error, ROWMILL_MISUSE, "a batch must be a struct of columns");
    layout->has_columns = arrow->n_children > 0;
    struct ArrowSchema written;
    if (!timestamp_cut_plan(arrow, options->timestamp_unit, &layout->memory, &layout->cut,
                            &written))
        return error_out_of_memory(error);
    if (options->format != WRITE_PARQUET)
        return text_schema_init(&layout->text, &written, &options->text, error);
    rowmill_status status = check_reader_depth(&written, error);
    if (status != ROWMILL_OK)
        return status;
    if (!warn_of_reader_limits(&written, &layout->warnings))
        return error_out_of_memory(error);
    return parquet_schema_new(&written, &options->parquet, &layout->parquet, error);
}

static void layout_free(write_layout *layout)
{
    parquet_schema_release(layout->parquet);
    text_schema_free(&layout->text);
    warnings_free(&layout->warnings);
    arena_free(&layout->memory);
    free(layout);
}

rowmill_status write_layout_new(const struct ArrowSchema *arrow, const write_options *options,
                                write_layout **layout, rowmill_error *error)
{
    write_layout *made = calloc(1, sizeof *made);
    if (made == NULL)
        return error_out_of_memory(error);
    made->references = 1;
    rowmill_status status = describe(made, arrow, options, error);
    if (status != ROWMILL_OK) {
        layout_free(made);
        return status;
    }
    *layout = made;
    return ROWMILL_OK;
}

write_layout *write_layout_retain(write_layout *layout)
{
    layout->references++;
    return layout;
}

void write_layout_release(write_layout *layout)
{
    if (layout != NULL && --layout->references == 0)
        layout_free(layout);
}
