/* A late change that outdates earlier rows makes the stream start again. Near the start of the
 * input it does so at once. Further on it first finishes the pass for its schema, so that the
 * second pass is the last. */
#include "exec/tables/table_stream.h"

#include "base/error.h"
#include "exec/scan/access.h"
#include "exec/scan/held_rejects.h"
#include "exec/scan/infer_full.h"
#include "exec/scan/report.h"
#include "table/batch/cast.h"

/* All abandoned passes together may read this much, and each counts as at least an eighth. */
#define MAX_ABANDONED_BYTES (32 * MIB)

static rowmill_status start_pass(table_stream *stream, rowmill_error *error)
{
    rowmill_scan *scan = stream->tables->scan;
    rowmill_status status = scan_lock(scan, error);
    if (status != ROWMILL_OK)
        return status;
    if (scan->binding->plan->infer == INFER_ALL)
        status = scan_infer_full(scan, error);
    pass_settings settings = scan_full_pass_settings(scan, PASS_STREAMS_ROWS);
    if (stream->learnt != NULL)
        settings.schema = stream->learnt;
    stream->binding = scan->binding;
    if (status == ROWMILL_OK)
        status = pass_new(&settings, &stream->pass, error);
    scan_unlock(scan);
    if (status == ROWMILL_OK)
        stream->splitter = (table_splitter){.late = &stream->late,
                                            .allocator = stream->pass->allocator,
                                            .options = scan->config.options};
    return status;
}

static void drop_pass(table_stream *stream)
{
    table_splitter_free(&stream->splitter);
    pass_free(stream->pass);
    stream->pass = NULL;
    stream->has_ended = false;
}

void table_stream_free(table_stream *stream)
{
    drop_pass(stream);
    late_values_free(&stream->late);
    schema_release(stream->learnt);
}

static rowmill_status conclude_pass(table_stream *stream, bool *is_outdated, rowmill_error *error)
{
    rowmill_scan *scan = stream->tables->scan;
    rowmill_status status = scan_lock(scan, error);
    if (status != ROWMILL_OK)
        return status;
    scan_count_pass(scan);
    schema_replace(&stream->learnt, NULL);
    status = scan_conclude_full_pass(scan, stream->binding, stream->pass, is_outdated, error);
    scan_unlock(scan);
    return status;
}

static rowmill_status start_again(table_stream *stream, bool keeps_late_values,
                                  rowmill_error *error)
{
    drop_pass(stream);
    stream->tables->row_count = 0;
    /* Under another schema, the same table and id may be another row. */
    if (!keeps_late_values) {
        late_values_free(&stream->late);
        stream->late = (late_values){0};
    }
    return rowmill_error_set(error, ROWMILL_WIDENED,
                             "a late value has changed the tables, so they start again");
}

rowmill_status table_stream_restart(table_stream *stream, rowmill_error *error)
{
    read_pass *pass = stream->pass;
    if (stream->has_ended)
        return start_again(stream, false, error);
    stream->abandoned_bytes += MAX(pass->figures[ROWMILL_BYTES_READ], MAX_ABANDONED_BYTES / 8);
    if (stream->abandoned_bytes <= MAX_ABANDONED_BYTES && !pass->schema.has_renamed_field) {
        schema_replace(&stream->learnt, schema_retain(pass->schema.current));
        return start_again(stream, false, error);
    }
    bool is_outdated = false;
    rowmill_status status = pass_finish(pass, error);
    if (status == ROWMILL_OK)
        status = conclude_pass(stream, &is_outdated, error);
    return status == ROWMILL_OK ? start_again(stream, false, error) : status;
}

static rowmill_status follow_schema(table_stream *stream, rowmill_error *error)
{
    const shared_schema *schema = &stream->pass->schema;
    if (schema->has_outdated_values || schema->has_renamed_field)
        return ROWMILL_WIDENED;
    if (stream->splitter.layout != NULL && stream->version == schema->version)
        return ROWMILL_OK;
    table_layout *layout = NULL;
    rowmill_status status = table_layout_new(schema->current, &layout, error);
    stream->version = schema->version;
    /* The pass has let these tables through, since they may yet become one map. */
    if (status == ROWMILL_LIMIT_ERROR && !stream->pass->has_ended) {
        stream->abandoned_bytes = MAX_ABANDONED_BYTES;
        return stream->binding->full_schema == NULL ? ROWMILL_WIDENED : status;
    }
    return status == ROWMILL_OK ? table_splitter_set_layout(&stream->splitter, layout, error)
                                : status;
}

static rowmill_status split_segment(table_stream *stream, parsed_segment *segment,
                                    rowmill_error *error)
{
    if (segment->error != NULL)
        return segment_status(segment, error);
    rowmill_status status = follow_schema(stream, error);
    if (status != ROWMILL_OK)
        return status;
    conversion result =
        batch_cast(segment->rows, stream->splitter.layout->schema, stream->pass->allocator);
    if (result != CONVERTED)
        return result == CONVERSION_LOSSY ? ROWMILL_WIDENED : error_out_of_memory(error);
    batch *rows = segment->rows;
    segment->rows = NULL;
    return table_splitter_add(&stream->splitter, rows, error);
}

static rowmill_status make_last_round(table_stream *stream, rowmill_error *error)
{
    rowmill_status status = follow_schema(stream, error);
    if (status != ROWMILL_OK)
        return status == ROWMILL_WIDENED ? table_stream_restart(stream, error) : status;
    bool is_outdated = false;
    status = conclude_pass(stream, &is_outdated, error);
    if (status != ROWMILL_OK)
        return status;
    if (is_outdated || stream->splitter.has_missed_values)
        return start_again(stream, !is_outdated, error);
    status = table_layout_check_names(stream->splitter.layout, error);
    stream->has_ended = true;
    if (status == ROWMILL_OK)
        status = scan_deliver_rejects(stream->tables->scan, error);
    return status == ROWMILL_OK ? table_splitter_finish(&stream->splitter, error) : status;
}

static rowmill_status make_round(table_stream *stream, rowmill_error *error)
{
    parsed_segment *segment = NULL;
    rowmill_status status = pass_next(stream->pass, &segment, error);
    scan_report_figures(stream->tables->scan, stream->pass);
    if (segment == NULL)
        return status == ROWMILL_OK ? make_last_round(stream, error) : status;
    status = split_segment(stream, segment, error);
    segment_free(segment);
    return status == ROWMILL_WIDENED ? table_stream_restart(stream, error) : status;
}

rowmill_status table_stream_next(table_stream *stream, rowmill_error *error)
{
    rowmill_status status = stream->pass == NULL ? start_pass(stream, error) : ROWMILL_OK;
    if (status != ROWMILL_OK)
        return status;
    /* Once a carried value has been missed, the rest of the pass only looks for more of them. */
    do
        status = make_round(stream, error);
    while (status == ROWMILL_OK && stream->splitter.has_missed_values);
    if (status == ROWMILL_OK)
        stream->tables->row_count += table_splitter_count_rows(&stream->splitter);
    return status;
}
