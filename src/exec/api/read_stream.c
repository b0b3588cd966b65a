/* Reading batch by batch. The consumer gets the schema before the first batch, so it cannot change.
 *
 * A fixed stream freezes the schema, and fails at the first value that does not fit. A widening
 * stream lets the pass widen its schema. When that changes the output, it finishes the pass to
 * infer the full schema, and tells the consumer to start again. */
#include "exec/api/read_stream.h"

#include <stdlib.h>

#include "base/error.h"
#include "exec/api/batch_size.h"
#include "exec/api/save_schema.h"
#include "exec/scan/access.h"
#include "exec/scan/held_rejects.h"
#include "exec/scan/infer_full.h"
#include "exec/scan/infer_sample.h"
#include "exec/scan/narrow.h"
#include "exec/scan/prepare.h"
#include "exec/scan/report.h"
#include "exec/stream/late_change.h"
#include "exec/stream/start.h"
#include "plan/option_list.h"
#include "table/batch/arrow_export.h"
#include "table/batch/cast.h"

/* It belongs to the consumer, which may pull from any thread but only from one at a time. */
typedef struct {
    rowmill_scan *scan;
    plan_binding *binding;  /* The scan's, when the stream began. */
    plan_binding *narrowed; /* The stream's own, if it has applied hints. */
    bool may_widen;
    bool is_paused;
    read_pass *pass;
    output_schema exported; /* What the consumer has been told. */

    /* The output of the pass's schema at `current_version`. While it equals `exported`, it differs
     * only in its column indices. */
    output_schema current;
    unsigned current_version;

    parsed_segment *failed; /* A segment whose rows have been delivered, and whose error is next. */
} batch_stream;

/* Concludes a pass that has seen everything. Returns ROWMILL_WIDENED if its batches are outdated.
 */
static rowmill_status end_widening_stream(batch_stream *stream, bool has_widened,
                                          rowmill_error *error)
{
    rowmill_scan *scan = stream->scan;
    bool is_outdated = false;
    rowmill_status status = scan_lock(scan, error);
    if (status != ROWMILL_OK)
        return status;
    status = scan_conclude_full_pass(scan, stream->binding, stream->pass, &is_outdated, error);
    scan_unlock(scan);
    if (status != ROWMILL_OK || !(has_widened || is_outdated))
        return status;
    return fail_as_widened(first_changed_column(&stream->exported, &stream->current), error);
}

static rowmill_status fail_on_changed_schema(batch_stream *stream, rowmill_error *error)
{
    if (stream->may_widen) {
        rowmill_status status = pass_finish(stream->pass, error);
        if (status != ROWMILL_OK)
            return status;
        return end_widening_stream(stream, true, error);
    }
    pass_stop(stream->pass);
    return fail_as_misfit(first_changed_column(&stream->exported, &stream->current), error);
}

/* Brings `current` up to date, and tells whether the batches so far are still right under it. */
static rowmill_status refresh_output(batch_stream *stream, bool *is_unchanged, rowmill_error *error)
{
    const shared_schema *schema = &stream->pass->schema;
    *is_unchanged = true;
    if (stream->current.row.form == OUTPUT_STRUCT && stream->current_version == schema->version)
        return ROWMILL_OK;
    output_schema_free(&stream->current);
    stream->current_version = schema->version;
    if (!output_schema_make(schema->current, &stream->current))
        return error_out_of_memory(error);
    *is_unchanged = output_field_equals(&stream->exported.row, &stream->current.row) &&
                    !(stream->may_widen && schema->has_outdated_values);
    return ROWMILL_OK;
}

/* Leaves `array` released if the segment has no rows. */
static rowmill_status export_rows(batch_stream *stream, parsed_segment *segment,
                                  struct ArrowArray *array, rowmill_error *error)
{
    bool is_unchanged = true;
    rowmill_status status = refresh_output(stream, &is_unchanged, error);
    if (status != ROWMILL_OK)
        return status;
    if (is_unchanged && segment->rows->rows.length == 0)
        return ROWMILL_OK;
    const read_pass *pass = stream->pass;
    conversion result = is_unchanged
                            ? batch_cast(segment->rows, pass->schema.current, pass->allocator)
                            : CONVERSION_LOSSY;
    if (result == CONVERSION_OUT_OF_MEMORY)
        return error_out_of_memory(error);
    /* The segment's own error, which comes next, says more than a changed schema does. */
    if (result == CONVERSION_LOSSY)
        return segment->error != NULL ? ROWMILL_OK : fail_on_changed_schema(stream, error);
    batch *rows = segment->rows;
    segment->rows = NULL;
    return batch_export(rows, &stream->current.row, array) ? ROWMILL_OK
                                                           : error_out_of_memory(error);
}

static rowmill_status end_stream(batch_stream *stream, rowmill_error *error)
{
    rowmill_status status = stream->may_widen
                                ? end_widening_stream(stream, false, error)
                                : scan_conclude_pass(stream->scan, stream->pass, error);
    if (status == ROWMILL_OK)
        status = scan_deliver_rejects(stream->scan, error);
    if (status != ROWMILL_OK)
        return status;
    /* The columns that a consumer has picked are not the scan's. */
    return scan_save_schema(stream->scan,
                            stream->narrowed != NULL ? stream->binding->stream_schema
                                                     : stream->pass->schema.current,
                            error);
}

static rowmill_status next_batch(void *context, struct ArrowArray *array, rowmill_error *error)
{
    batch_stream *stream = context;
    rowmill_status status = scan_check_process(stream->scan, error);
    if (status != ROWMILL_OK)
        return status;
    status = scan_check_stack(stream->pass->schema.current, error);
    if (status != ROWMILL_OK)
        return status;
    if (stream->is_paused)
        pass_resume(stream->pass);
    stream->is_paused = false;
    while (array->release == NULL) {
        if (stream->failed != NULL)
            return segment_status(stream->failed, error);
        parsed_segment *segment = NULL;
        status = pass_next(stream->pass, &segment, error);
        scan_report_figures(stream->scan, stream->pass);
        if (status != ROWMILL_OK)
            return status;
        if (segment == NULL)
            return end_stream(stream, error);
        status = export_rows(stream, segment, array, error);
        stream->is_paused = stream->scan->config.is_fed && segment->ends_at_pause &&
                            segment->error == NULL && array->release == NULL;
        if (segment->error != NULL)
            stream->failed = segment;
        else
            segment_free(segment);
        if (status != ROWMILL_OK)
            return status;
        if (stream->is_paused)
            return INPUT_PAUSED;
    }
    return ROWMILL_OK;
}

static void free_stream(batch_stream *stream)
{
    segment_free(stream->failed);
    pass_free(stream->pass);
    output_schema_free(&stream->exported);
    output_schema_free(&stream->current);
    binding_free(stream->narrowed);
    scan_end_use(stream->scan);
    free(stream);
}

/* A forked child lacks the stream's threads, so it cannot stop them and must leave it as it is. */
static void release_stream(void *context)
{
    batch_stream *stream = context;
    if (scan_check_process(stream->scan, NULL) == ROWMILL_OK)
        free_stream(stream);
}

static rowmill_status start_pass(batch_stream *stream, const table_schema *schema,
                                 rowmill_error *error)
{
    rowmill_scan *scan = stream->scan;
    stream->binding = scan->binding;
    pass_settings settings = scan_stream_settings(scan, schema, stream->may_widen);
    scan_count_pass(scan);
    if (!output_schema_make(schema, &stream->exported))
        return error_out_of_memory(error);
    return pass_new(&settings, &stream->pass, error);
}

static rowmill_status start_fixed(batch_stream *stream, const rowmill_options *hints,
                                  rowmill_error *error)
{
    rowmill_scan *scan = stream->scan;
    rowmill_status status = scan_infer_stream_schema(scan, error);
    if (status != ROWMILL_OK)
        return status;
    if (hints != NULL) {
        status = scan_narrow(scan, hints, &stream->narrowed, error);
        if (status != ROWMILL_OK)
            return status;
    }
    source_stop_spooling(scan->config.source);
    const plan_binding *binding = stream->narrowed != NULL ? stream->narrowed : scan->binding;
    return start_pass(stream, binding->stream_schema, error);
}

static rowmill_status start_widening(batch_stream *stream, rowmill_error *error)
{
    const table_schema *schema = NULL;
    rowmill_status status =
        scan_infer_widening_start(stream->scan, WIDENING_SAMPLE_BYTES, &schema, error);
    if (status == ROWMILL_OK)
        status = start_pass(stream, schema, error);
    schema_release(schema);
    return status;
}

static rowmill_status start_stream(batch_stream *stream, bool may_widen,
                                   const rowmill_options *hints, rowmill_error *error)
{
    rowmill_scan *scan = stream->scan;
    if (!may_widen)
        scan_heed_pauses(scan);
    rowmill_status status = scan_prepare(scan, error);
    if (status != ROWMILL_OK)
        return status;
    stream->may_widen = may_widen && scan_can_widen(scan);
    return stream->may_widen ? start_widening(stream, error) : start_fixed(stream, hints, error);
}

static rowmill_status open_supplier(rowmill_scan *scan, bool may_widen,
                                    const rowmill_options *hints, batch_supplier *supplier,
                                    rowmill_error *error)
{
    rowmill_error ignored;
    batch_stream *stream = calloc(1, sizeof *stream);
    if (stream == NULL)
        return error_out_of_memory(error);
    rowmill_status status = scan_begin_use(scan, error);
    if (status != ROWMILL_OK) {
        free(stream);
        return status;
    }
    stream->scan = scan;
    status = scan_lock(scan, error);
    if (status == ROWMILL_OK) {
        scan_start_report(scan);
        status = start_stream(stream, may_widen, hints, error != NULL ? error : &ignored);
        scan_unlock(scan);
    }
    if (status != ROWMILL_OK) {
        free_stream(stream);
        return status;
    }
    *supplier = (batch_supplier){stream, &stream->exported.row, next_batch, release_stream};
    int64_t size = scan->config.batch_size;
    return size > 0 ? supplier_resize_batches(supplier, size, error) : ROWMILL_OK;
}

rowmill_status scan_supply_batches(rowmill_scan *scan, batch_supplier *supplier,
                                   rowmill_error *error)
{
    return open_supplier(scan, false, NULL, supplier, error);
}

static rowmill_status open_stream(rowmill_scan *scan, bool may_widen, const rowmill_options *hints,
                                  struct ArrowArrayStream *stream, rowmill_error *error)
{
    batch_supplier supplier = {0};
    rowmill_status status = open_supplier(scan, may_widen, hints, &supplier, error);
    return status == ROWMILL_OK ? arrow_stream_make(&supplier, stream, error) : status;
}

rowmill_status rowmill_scan_stream(rowmill_scan *scan, struct ArrowArrayStream *stream,
                                   rowmill_error *error)
{
    return open_stream(scan, false, NULL, stream, error);
}

rowmill_status rowmill_scan_stream_widening(rowmill_scan *scan, struct ArrowArrayStream *stream,
                                            rowmill_error *error)
{
    return open_stream(scan, true, NULL, stream, error);
}

rowmill_status rowmill_scan_stream_narrowed(rowmill_scan *scan, const rowmill_options *hints,
                                            struct ArrowArrayStream *stream, rowmill_error *error)
{
    static const char *const hint_names[] = {"columns", "filter", "limit", NULL};
    rowmill_status status = option_list_check_names(hints, 0, hint_names, error);
    if (status != ROWMILL_OK)
        return status;
    return open_stream(scan, false, hints, stream, error);
}

static rowmill_status export_stream_schema(rowmill_scan *scan, struct ArrowSchema *schema,
                                           rowmill_error *error)
{
    scan_heed_pauses(scan);
    rowmill_status status = scan_prepare(scan, error);
    if (status != ROWMILL_OK)
        return status;
    status = scan_infer_stream_schema(scan, error);
    if (status != ROWMILL_OK)
        return status;
    output_schema output;
    bool ok = output_schema_make(scan->binding->stream_schema, &output) &&
              output_field_export(&output.row, schema);
    output_schema_free(&output);
    return ok ? ROWMILL_OK : error_out_of_memory(error);
}

rowmill_status rowmill_scan_schema(rowmill_scan *scan, struct ArrowSchema *schema,
                                   rowmill_error *error)
{
    rowmill_error ignored;
    rowmill_status status = scan_lock(scan, error);
    if (status != ROWMILL_OK)
        return status;
    status = export_stream_schema(scan, schema, error != NULL ? error : &ignored);
    scan_unlock(scan);
    return status;
}
