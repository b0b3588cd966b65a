/* Reading a whole table into memory.
 *
 * Each batch has the types that were known when it was parsed. Once the pass has ended, all are
 * cast to the full schema. A batch that would need its source text for that, as when a late value
 * turns a column of numbers into text, is stale. The input is then read again, but only as far as
 * the last stale batch. */
#include "exec/api/read_table.h"

#include <stdlib.h>

#include "base/error.h"
#include "exec/api/arrow_stream.h"
#include "exec/api/save_schema.h"
#include "exec/scan/access.h"
#include "exec/scan/held_rejects.h"
#include "exec/scan/infer_full.h"
#include "exec/scan/prepare.h"
#include "exec/scan/report.h"
#include "table/batch/arrow_export.h"
#include "table/batch/cast.h"

typedef struct {
    rowmill_scan *scan; /* It owns the plan, to which `output` refers. */
    output_schema output;
    batch_list batches;
    size_t next; /* The first batch that has not been exported. */
} whole_table;

void batch_list_free(batch_list *batches)
{
    for (size_t i = 0; i < batches->count; i++)
        batch_free(batches->items[i].rows);
    free(batches->items);
    *batches = (batch_list){0};
}

static rowmill_status keep_rows(parsed_segment *segment, batch_list *batches, rowmill_error *error)
{
    if (segment->error != NULL || segment->rows->rows.length == 0)
        return segment_status(segment, error);
    if (!ARRAY_PUSH(batches, (placed_batch){segment->rows, segment->end.at,
                                            segment->figures[ROWMILL_ROWS_KEPT]}))
        return error_out_of_memory(error);
    segment->rows = NULL;
    return ROWMILL_OK;
}

static rowmill_status gather(read_pass *pass, batch_list *batches, rowmill_error *error)
{
    for (;;) {
        parsed_segment *segment = NULL;
        rowmill_status status = pass_next(pass, &segment, error);
        if (segment == NULL)
            return status;
        status = keep_rows(segment, batches, error);
        segment_free(segment);
        if (status != ROWMILL_OK)
            return status;
    }
}

/* Casts from the last batch back to the last that is stale, and counts the batches up to that. */
static rowmill_status cast_batches(const batch_list *batches, const table_schema *schema,
                                   size_t *stale_count, rowmill_error *error)
{
    for (*stale_count = batches->count; *stale_count > 0; --*stale_count) {
        conversion result = batch_cast(batches->items[*stale_count - 1].rows, schema, NULL);
        if (result == CONVERSION_OUT_OF_MEMORY)
            return error_out_of_memory(error);
        if (result == CONVERSION_LOSSY)
            break;
    }
    return ROWMILL_OK;
}

static rowmill_status compare_outputs(const table_schema *a, const table_schema *b, bool *are_equal,
                                      rowmill_error *error)
{
    output_schema first = {0};
    output_schema second = {0};
    bool ok = output_schema_make(a, &first) && output_schema_make(b, &second);
    *are_equal = ok && output_field_equals(&first.row, &second.row);
    output_schema_free(&first);
    output_schema_free(&second);
    return ok ? ROWMILL_OK : error_out_of_memory(error);
}

/* Reads the stale rows under the full schema. Under that the filter or `on_error` may keep other
 * rows than before, and `is_complete` is then left false. */
static rowmill_status gather_again(read_pass *pass, const table_schema *schema, int64_t stale_rows,
                                   batch_list *fresh, bool *is_complete, rowmill_error *error)
{
    size_t stale_count = 0;
    rowmill_status status = gather(pass, fresh, error);
    if (status != ROWMILL_OK)
        return status;
    status = cast_batches(fresh, schema, &stale_count, error);
    if (status != ROWMILL_OK)
        return status;
    if (stale_count > 0 || pass->figures[ROWMILL_ROWS_KEPT] != stale_rows)
        return ROWMILL_OK;
    /* The next batch goes on with the elements that were open at exactly that place. */
    if (schema->plan->tables && position_is_before(pass->settings.until, pass->verified.at))
        return ROWMILL_OK;
    return compare_outputs(schema, pass->schema.current, is_complete, error);
}

static rowmill_status replace_stale_batches(rowmill_scan *scan, batch_list *old, size_t stale_count,
                                            bool *is_complete, rowmill_error *error)
{
    const table_schema *schema = scan->binding->full_schema;
    pass_settings settings = scan_pass_settings(scan, schema, PASS_GATHERS_ROWS);
    /* With a limit, the last batch may end inside a record that the pass must be allowed to start.
     */
    if (stale_count < old->count || settings.max_rows == INT64_MAX)
        settings.until = old->items[stale_count - 1].end;
    int64_t stale_rows = 0;
    for (size_t i = 0; i < stale_count; i++) {
        stale_rows += old->items[i].record_count;
        batch_free(old->items[i].rows);
        old->items[i].rows = NULL;
    }

    read_pass *pass = NULL;
    rowmill_status status = pass_new(&settings, &pass, error);
    if (status != ROWMILL_OK)
        return status;
    scan_count_pass(scan);
    batch_list fresh = {0};
    status = gather_again(pass, schema, stale_rows, &fresh, is_complete, error);
    /* Under the full schema, these rows can have values that differ where they were equal. */
    if (status == ROWMILL_OK && *is_complete)
        status = scan_warn_of_schema(scan, pass->schema.current, error);
    pass_free(pass);
    for (size_t i = stale_count; i < old->count && status == ROWMILL_OK; i++) {
        if (ARRAY_PUSH(&fresh, old->items[i]))
            old->items[i].rows = NULL;
        else
            status = error_out_of_memory(error);
    }
    batch_list_free(old);
    *old = fresh;
    return status;
}

/* If this leaves `is_complete` false, the next attempt starts from all that this one has inferred.
 */
static rowmill_status attempt_read(rowmill_scan *scan, batch_list *batches, bool *is_complete,
                                   rowmill_error *error)
{
    rowmill_status status = scan_infers_apart(scan) ? scan_infer_full(scan, error) : ROWMILL_OK;
    if (status != ROWMILL_OK)
        return status;
    pass_settings settings = scan_full_pass_settings(scan, PASS_GATHERS_ROWS);
    read_pass *pass = NULL;
    status = pass_new(&settings, &pass, error);
    if (status != ROWMILL_OK)
        return status;
    scan_count_pass(scan);
    status = gather(pass, batches, error);
    scan_report_figures(scan, pass);
    bool is_outdated = false;
    if (status == ROWMILL_OK)
        status = scan_conclude_full_pass(scan, scan->binding, pass, &is_outdated, error);
    pass_free(pass);
    if (status != ROWMILL_OK || is_outdated)
        return status;

    size_t stale_count = 0;
    status = cast_batches(batches, scan->binding->full_schema, &stale_count, error);
    if (status != ROWMILL_OK)
        return status;
    *is_complete = stale_count == 0;
    return *is_complete ? ROWMILL_OK
                        : replace_stale_batches(scan, batches, stale_count, is_complete, error);
}

rowmill_status scan_read_batches(rowmill_scan *scan, batch_list *batches, rowmill_error *error)
{
    rowmill_status status = scan_prepare(scan, error);
    for (bool is_complete = false; status == ROWMILL_OK && !is_complete;) {
        batch_list_free(batches);
        status = attempt_read(scan, batches, &is_complete, error);
    }
    return status == ROWMILL_OK ? scan_deliver_rejects(scan, error) : status;
}

static rowmill_status read_table(whole_table *table, rowmill_error *error)
{
    rowmill_status status = scan_read_batches(table->scan, &table->batches, error);
    if (status != ROWMILL_OK)
        return status;
    const table_schema *schema = table->scan->binding->full_schema;
    return output_schema_make(schema, &table->output) ? scan_save_schema(table->scan, schema, error)
                                                      : error_out_of_memory(error);
}

static rowmill_status next_batch(void *context, struct ArrowArray *array, rowmill_error *error)
{
    whole_table *table = context;
    if (table->next == table->batches.count)
        return ROWMILL_OK;
    batch *rows = table->batches.items[table->next].rows;
    table->batches.items[table->next++].rows = NULL;
    return batch_export(rows, &table->output.row, array) ? ROWMILL_OK : error_out_of_memory(error);
}

static void release_table(void *context)
{
    whole_table *table = context;
    batch_list_free(&table->batches);
    output_schema_free(&table->output);
    rowmill_scan_free(table->scan);
    free(table);
}

rowmill_status rowmill_scan_read(rowmill_scan *scan, struct ArrowArrayStream *table,
                                 rowmill_error *error)
{
    rowmill_error ignored;
    whole_table *made = calloc(1, sizeof *made);
    if (made == NULL)
        return error_out_of_memory(error);
    rowmill_status status = scan_lock(scan, error);
    if (status != ROWMILL_OK) {
        free(made);
        return status;
    }
    made->scan = scan_retain(scan);
    scan_start_report(scan);
    status = read_table(made, error != NULL ? error : &ignored);
    scan_unlock(scan);
    if (status != ROWMILL_OK) {
        release_table(made);
        return status;
    }
    return arrow_stream_make(&(batch_supplier){made, &made->output.row, next_batch, release_table},
                             table, error);
}

rowmill_status rowmill_path_read(const char *path, const rowmill_options *options,
                                 struct ArrowArrayStream *table, rowmill_error *error)
{
    rowmill_source *source = rowmill_source_new();
    if (source == NULL)
        return error_out_of_memory(error);
    rowmill_status status = rowmill_source_add_path(source, path, error);
    if (status != ROWMILL_OK) {
        rowmill_source_free(source);
        return status;
    }
    rowmill_scan *scan = NULL;
    status = rowmill_scan_new(source, options, &scan, error);
    if (status != ROWMILL_OK)
        return status;
    status = rowmill_scan_read(scan, table, error);
    rowmill_scan_free(scan);
    return status;
}
