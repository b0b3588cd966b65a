#include "exec/write/write_pass.h"

#include "base/error.h"
#include "exec/scan/report.h"
#include "exec/stream/late_change.h"
#include "exec/stream/start.h"
#include "exec/write/size_limit.h"
#include "table/batch/cast.h"

/* A thread's encoder and its share of the heap take about half of this, and the rows the rest. */
#define MEMORY_PER_THREAD (24 * MIB)

static scan_view *take_view(write_pass *writing)
{
    pthread_mutex_lock(&writing->lock);
    scan_view *view = scan_view_retain(writing->view);
    pthread_mutex_unlock(&writing->lock);
    return view;
}

/* Takes the caller's reference to `view`, which may be NULL. */
static void publish_view(write_pass *writing, scan_view *view)
{
    scan_view *old = writing->view;
    pthread_mutex_lock(&writing->lock);
    writing->view = view;
    pthread_mutex_unlock(&writing->lock);
    scan_view_release(old);
}

/* A batch can be cast only to a schema into which that of its builder has been merged. */
static void encode_segment(table_writer *writer, batch_encoder *encoder, const scan_view *view,
                           parsed_segment *segment)
{
    struct ArrowArray array;
    if (segment->schema_update != NULL || segment->schema_version > view->version ||
        segment->rows->rows.length == 0 ||
        batch_cast(segment->rows, view->schema, NULL) != CONVERTED ||
        !scan_view_lend_rows(view, segment->rows, &array))
        return;
    segment->encoded = encoded_batch_new(encoder, view->layout, &array, &writer->budget);
    array.release(&array);
}

static void encode_on_worker(void *context, int thread, parsed_segment *segments)
{
    write_pass *writing = context;
    batch_encoder *encoder = &writing->writer.encoders[thread];
    scan_view *view = writing->writer.options->partition_count == 0 ? take_view(writing) : NULL;
    if (view == NULL)
        return;
    for (parsed_segment *segment = segments; segment != NULL; segment = segment->next)
        encode_segment(&writing->writer, encoder, view, segment);
    scan_view_release(view);
    shared_group_help(&writing->writer.full_group, encoder);
}

/* Gives `view` a layout of its own, and moves the output over to it. */
static rowmill_status set_schema(write_pass *writing, scan_view *view, rowmill_error *error)
{
    struct ArrowSchema arrow;
    if (!scan_view_export(view, &arrow))
        return error_out_of_memory(error);
    rowmill_status status =
        writing->writer.options->partition_count > 0
            ? partition_writer_new(&writing->writer, &arrow, &writing->partitions, error)
            : table_writer_set_schema(&writing->writer, &arrow, error);
    arrow.release(&arrow);
    if (status == ROWMILL_OK)
        view->layout = write_layout_retain(writing->writer.layout);
    return status;
}

static bool is_cancelled(void *context)
{
    return progress_is_cancelled(context);
}

rowmill_status write_pass_init(write_pass *writing, rowmill_scan *scan, const table_schema *schema,
                               late_change_policy policy, const write_options *options,
                               rowmill_output *output, rowmill_error *error)
{
    *writing = (write_pass){.scan = scan, .policy = policy, .lock = PTHREAD_MUTEX_INITIALIZER};
    int threads = (int)MIN(scan->config.threads, MAX(scan->config.memory / MEMORY_PER_THREAD, 2));
    if (!table_writer_init(&writing->writer, options, output, threads))
        return error_out_of_memory(error);
    pass_settings settings = scan_stream_settings(scan, schema, policy != LATE_CHANGE_FAILS);
    settings.allows_sparse = options->format == WRITE_PARQUET && !writes_parts(options);
    settings.after_task = (task_hook){encode_on_worker, writing, threads};
    rowmill_status status = pass_new(&settings, &writing->pass, error);
    if (status != ROWMILL_OK)
        return status;
    output->cancel = (cancel_check){is_cancelled, &writing->pass->progress};
    writing->view = scan_view_new(writing->pass->schema.current, writing->pass->schema.version);
    if (writing->view == NULL)
        return error_out_of_memory(error);
    return set_schema(writing, writing->view, error);
}

void write_pass_free(write_pass *writing)
{
    if (writing->writer.output != NULL)
        writing->writer.output->cancel = (cancel_check){0};
    pass_free(writing->pass);
    scan_view_release(writing->view);
    partition_writer_free(writing->partitions);
    table_writer_free(&writing->writer);
}

/* Names the column that has outdated the rows so far, as well as that can be told. */
static const char *name_changed_column(const scan_view *before, const scan_view *after)
{
    const output_field *outdated = scan_view_find_outdated(before, after);
    return outdated != NULL ? outdated->path.data
                            : first_changed_column(&before->output, &after->output);
}

static rowmill_status refuse_change(const write_pass *writing, const scan_view *view,
                                    rowmill_error *error)
{
    const char *name = name_changed_column(writing->view, view);
    return writing->policy == LATE_CHANGE_RESTARTS ? fail_as_widened(name, error)
                                                   : fail_as_misfit(name, error);
}

static rowmill_status warn_of_change(write_pass *writing, const scan_view *view,
                                     rowmill_error *error)
{
    if (writing->has_warned_of_change)
        return ROWMILL_OK;
    writing->has_warned_of_change = true;
    const char *name = name_changed_column(writing->view, view);
    return scan_warn(writing->scan, error,
                     "a late value has changed the type or shape of %s%.200s%s, and rows that were "
                     "already written keep the old one (try infer=\"all\" or types)",
                     name != NULL ? "column \"" : "a column", name != NULL ? name : "",
                     name != NULL ? "\"" : "");
}

static rowmill_status move_to_view(write_pass *writing, scan_view *view, rowmill_error *error)
{
    const scan_view *old = writing->view;
    const shared_schema *schema = &writing->pass->schema;
    write_format format = writing->writer.options->format;
    bool has_outdated_values = writing->policy != LATE_CHANGE_FAILS && schema->has_outdated_values;
    bool is_csv = format == WRITE_CSV || format == WRITE_TSV;
    if (!has_outdated_values && output_field_equals(&old->output.row, &view->output.row) &&
        !(is_csv && output_field_has_new_marks(&old->output.row, &view->output.row))) {
        view->layout = write_layout_retain(old->layout);
        return ROWMILL_OK;
    }
    if (writing->is_tentative)
        return refuse_change(writing, view, error);
    bool are_rows_outdated = has_outdated_values || scan_view_find_outdated(old, view) != NULL;
    bool can_go_on = false;
    if (writing->policy == LATE_CHANGE_RESTARTS)
        can_go_on = !are_rows_outdated && !is_csv && !writes_parts(writing->writer.options);
    else if (writing->policy == LATE_CHANGE_GOES_ON)
        can_go_on = !pass_has_misapplied_plan(writing->pass);
    if (!can_go_on)
        return refuse_change(writing, view, error);
    rowmill_status status = are_rows_outdated ? warn_of_change(writing, view, error) : ROWMILL_OK;
    return status == ROWMILL_OK ? set_schema(writing, view, error) : status;
}

static rowmill_status follow_schema(write_pass *writing, rowmill_error *error)
{
    const shared_schema *schema = &writing->pass->schema;
    if (writing->view->version == schema->version)
        return ROWMILL_OK;
    scan_view *view = scan_view_new(schema->current, schema->version);
    if (view == NULL)
        return error_out_of_memory(error);
    rowmill_status status = move_to_view(writing, view, error);
    if (status == ROWMILL_OK)
        publish_view(writing, view);
    else
        scan_view_release(view);
    return status;
}

static rowmill_status append_rows(write_pass *writing, parsed_segment *segment,
                                  rowmill_error *error)
{
    rowmill_status status = follow_schema(writing, error);
    if (status != ROWMILL_OK || segment->rows->rows.length == 0)
        return status;
    const scan_view *view = writing->view;
    conversion result = batch_cast(segment->rows, view->schema, writing->pass->allocator);
    if (result == CONVERSION_OUT_OF_MEMORY)
        return error_out_of_memory(error);
    if (result == CONVERSION_LOSSY)
        return refuse_change(writing, view, error);
    if (!table_writer_needs_array(&writing->writer, segment->encoded))
        return table_writer_append(&writing->writer, segment->encoded, NULL, error);
    struct ArrowArray array;
    if (!scan_view_lend_rows(view, segment->rows, &array))
        return error_out_of_memory(error);
    status = writing->partitions != NULL
                 ? partition_writer_append(writing->partitions, &array, error)
                 : append_within_limit(&writing->writer, segment->encoded, &array, error);
    array.release(&array);
    return status;
}

/* The rows before an error still reach a pipe. The segment's own error says more than a changed
 * schema does. */
static rowmill_status append_segment(write_pass *writing, parsed_segment *segment,
                                     rowmill_error *error)
{
    writing->is_tentative = position_is_before(segment->start.at, writing->tentative_until);
    rowmill_status status = append_rows(writing, segment, error);
    bool is_misfit = status == ROWMILL_WIDENED || status == ROWMILL_SCHEMA_ERROR;
    return segment->error != NULL && (status == ROWMILL_OK || is_misfit)
               ? segment_status(segment, error)
               : status;
}

static rowmill_status append_all(write_pass *writing, rowmill_error *error)
{
    for (;;) {
        parsed_segment *segment = NULL;
        rowmill_status status = pass_next(writing->pass, &segment, error);
        scan_report_figures(writing->scan, writing->pass);
        if (segment == NULL)
            return status;
        status = append_segment(writing, segment, error);
        segment_free(segment);
        if (status != ROWMILL_OK)
            return status;
    }
}

rowmill_status write_pass_run(write_pass *writing, rowmill_error *error)
{
    rowmill_status status = append_all(writing, error);
    if (status != ROWMILL_WIDENED || writing->is_tentative) {
        pass_stop(writing->pass);
        return status;
    }
    publish_view(writing, NULL);
    rowmill_error cause = *error;
    status = pass_finish(writing->pass, error);
    if (status != ROWMILL_OK)
        return status;
    *error = cause;
    return ROWMILL_WIDENED;
}

/* The files of partitions are written first, because their counts are part of the review. */
rowmill_status write_pass_review(write_pass *writing, warning_list *warnings, rowmill_error *error)
{
    rowmill_status status = writing->partitions != NULL
                                ? partition_writer_finish(writing->partitions, warnings, error)
                                : ROWMILL_OK;
    return status == ROWMILL_OK ? table_writer_review(&writing->writer, warnings, error) : status;
}

rowmill_status write_pass_finish(write_pass *writing, rowmill_error *error)
{
    return writing->partitions != NULL ? ROWMILL_OK : table_writer_finish(&writing->writer, error);
}
