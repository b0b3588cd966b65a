#include "exec/write/table_writer.h"

#include <stdlib.h>

#include "base/error.h"
#include "exec/input/thread.h"

/* Starting a thread to encode fewer rows than this would cost more than it saves. */
enum { MIN_ROWS_PER_THREAD = 2048 };

bool table_writer_init(table_writer *writer, const write_options *options, rowmill_output *output,
                       int thread_count)
{
    /* The parser's queue and the row groups have about a quarter of `memory` each as well. */
    *writer = (table_writer){.options = options,
                             .output = output,
                             .thread_count = thread_count,
                             .encoders = calloc((size_t)thread_count + 1, sizeof(batch_encoder)),
                             .budget = options->memory / 4};
    group_queue_init(&writer->groups);
    return writer->encoders != NULL;
}

void table_writer_free(table_writer *writer)
{
    group_queue_free(&writer->groups);
    parquet_writer_free(writer->parquet);
    write_layout_release(writer->layout);
    for (int i = 0; writer->encoders != NULL && i <= writer->thread_count; i++)
        batch_encoder_free(&writer->encoders[i]);
    free(writer->encoders);
    *writer = (table_writer){0};
}

/* Writes the groups that are encoded, and then others until at most `max_left` remain. */
static rowmill_status write_groups(table_writer *writer, size_t max_left, rowmill_error *error)
{
    group_queue *groups = &writer->groups;
    while (group_queue_count(groups) > max_left || group_queue_is_front_encoded(groups)) {
        parquet_group *group = group_queue_pop(groups, writer->encoders);
        if (group == NULL)
            return error_out_of_memory(error);
        rowmill_status status = parquet_writer_write_group(writer->parquet, group, error);
        if (status != ROWMILL_OK)
            return status;
    }
    return output_flush(writer->output, error);
}

/* Other threads encode one group while the next fills. */
static rowmill_status queue_full_groups(table_writer *writer, rowmill_error *error)
{
    size_t max_left = writer->thread_count > 1 ? GROUP_QUEUE_CAPACITY - 1 : 0;
    for (;;) {
        rowmill_status status = write_groups(writer, max_left, error);
        if (status != ROWMILL_OK)
            return status;
        parquet_group *group = parquet_writer_take_group(writer->parquet);
        if (group == NULL)
            return ROWMILL_OK;
        group_queue_push(&writer->groups, group);
    }
}

static rowmill_status set_parquet_schema(table_writer *writer, parquet_schema *schema,
                                         rowmill_error *error)
{
    parquet_encoder *encoder = batch_encoder_for_parquet(writer->encoders);
    if (encoder == NULL)
        return error_out_of_memory(error);
    if (writer->row_count == 0) {
        parquet_writer_free(writer->parquet);
        writer->parquet = parquet_writer_new(schema, output_for_parquet(writer->output));
        return writer->parquet != NULL ? ROWMILL_OK : error_out_of_memory(error);
    }
    rowmill_status status = write_groups(writer, 0, error);
    if (status != ROWMILL_OK)
        return status;
    return parquet_writer_change_schema(writer->parquet, encoder, schema, error);
}

rowmill_status table_writer_set_schema(table_writer *writer, const struct ArrowSchema *arrow,
                                       rowmill_error *error)
{
    write_layout *layout = NULL;
    rowmill_status status = write_layout_new(arrow, writer->options, &layout, error);
    if (status != ROWMILL_OK)
        return status;
    if (layout->parquet != NULL)
        status = set_parquet_schema(writer, layout->parquet, error);
    else if (writer->has_written_header && !layout->text.options.is_json &&
             !text_headers_are_equal(&writer->layout->text, &layout->text))
        status = rowmill_error_set(error, ROWMILL_WIDENED,
                                   "the columns have changed after the header was written");
    write_layout_release(writer->layout);
    writer->layout = layout;
    return status;
}

bool table_writer_needs_array(const table_writer *writer, const encoded_batch *encoded)
{
    return encoded == NULL || encoded->layout != writer->layout ||
           encoded->encoded_row_count < encoded->row_count ||
           writer->options->parquet.row_group_rows > 0;
}

static rowmill_status append_parquet(table_writer *writer, encoded_batch *encoded,
                                     const struct ArrowArray *array, rowmill_error *error)
{
    parquet_encoder *encoder = writer->encoders[0].parquet;
    parquet_batch *fragments = encoded->fragments;
    encoded->fragments = NULL;
    if (fragments == NULL) {
        rowmill_status status =
            parquet_encode_batch(encoder, writer->layout->parquet, array, &fragments, error);
        if (status != ROWMILL_OK)
            return status;
    }
    rowmill_status status =
        parquet_writer_append(writer->parquet, encoder, fragments, array, error);
    if (status != ROWMILL_OK)
        return status;
    return queue_full_groups(writer, error);
}

/* The header waits for the first rows, so that an early error leaves a pipe empty. */
static rowmill_status write_header(table_writer *writer, rowmill_error *error)
{
    if (writer->has_written_header)
        return ROWMILL_OK;
    writer->has_written_header = true;
    rowmill_text piece;
    if (!text_encode_header(&writer->encoders[0].text, &writer->layout->text, &writer->counts,
                            &piece))
        return error_out_of_memory(error);
    return output_write(writer->output, piece, error);
}

static rowmill_status write_remaining_rows(table_writer *writer, const struct ArrowArray *array,
                                           int64_t row, rowmill_error *error)
{
    text_encoder *encoder = &writer->encoders[0].text;
    if (!text_encoder_start(encoder, &writer->layout->text, array))
        return error_out_of_memory(error);
    while (row < array->length) {
        rowmill_text piece;
        if (!text_encode_piece(encoder, &row, &writer->counts, &piece))
            return error_out_of_memory(error);
        rowmill_status status = output_write(writer->output, piece, error);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

static rowmill_status append_text(table_writer *writer, const encoded_batch *encoded,
                                  const struct ArrowArray *array, rowmill_error *error)
{
    writer->counts.guarded_formulas += encoded->counts.guarded_formulas;
    writer->counts.emptied_nulls += encoded->counts.emptied_nulls;
    rowmill_status status = write_header(writer, error);
    for (size_t i = 0; i < encoded->pieces.count && status == ROWMILL_OK; i++)
        status = output_write(writer->output, buffer_text(&encoded->pieces.items[i]), error);
    if (status == ROWMILL_OK && encoded->encoded_row_count < encoded->row_count)
        status = write_remaining_rows(writer, array, encoded->encoded_row_count, error);
    /* The reader of a pipe gets the rows at once, since the next may be long in coming. */
    return status == ROWMILL_OK ? output_flush(writer->output, error) : status;
}

rowmill_status table_writer_append(table_writer *writer, encoded_batch *encoded,
                                   const struct ArrowArray *array, rowmill_error *error)
{
    struct ArrowArray written = {0};
    encoded_batch nothing_encoded = {.row_count = array != NULL ? array->length : 0};
    if (array != NULL && !batch_encoder_cut(writer->encoders, writer->layout, array, &written,
                                            &nothing_encoded.cut_count))
        return error_out_of_memory(error);
    if (encoded == NULL || encoded->layout != writer->layout)
        encoded = &nothing_encoded;
    if (encoded->row_count == 0)
        return ROWMILL_OK;
    writer->row_count += encoded->row_count;
    writer->cut_count += encoded->cut_count;
    return writer->parquet != NULL ? append_parquet(writer, encoded, &written, error)
                                   : append_text(writer, encoded, &written, error);
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static bool warn_of_changed_values(const table_writer *writer, warning_list *warnings)
{
    long long cut = writer->cut_count;
    long long guarded = writer->counts.guarded_formulas;
    long long emptied = writer->counts.emptied_nulls;
    const char *unit = writer->options->timestamp_unit == UNIT_MILLI ? "ms" : "us";
    return (cut == 0 || warnings_add(warnings, "timestamp_unit: %lld value%s lost digits below %s",
                                     cut, plural(cut), unit)) &&
           (guarded == 0 ||
            warnings_add(warnings,
                         "put ' before %lld text cell%s that a spreadsheet would run as a formula "
                         "(verbatim, or --verbatim, turns this off)",
                         guarded, plural(guarded))) &&
           (emptied == 0 ||
            warnings_add(warnings,
                         "wrote %lld null%s of the only column, \"%.*s\", as empty text, because "
                         "readers skip a blank line (Parquet and JSON Lines keep them)",
                         emptied, plural(emptied),
                         TEXT_ARGS(writer->layout->text.column_names.items[0])));
}

static bool warn_of_missing_columns(const table_writer *writer, warning_list *warnings)
{
    write_format format = writer->options->format;
    if (writer->layout->has_columns || format == WRITE_JSON_LINES)
        return true;
    if (writer->row_count > 0)
        return warnings_add(warnings,
                            "the %lld row%s no columns, and %s cannot hold such rows (schema can "
                            "declare columns)",
                            (long long)writer->row_count,
                            writer->row_count == 1 ? " has" : "s have", write_format_name(format));
    return format != WRITE_PARQUET ||
           warnings_add(warnings, "there are no columns, and DuckDB and other readers refuse such "
                                  "a Parquet file (schema can declare columns)");
}

rowmill_status table_writer_review(table_writer *writer, warning_list *warnings,
                                   rowmill_error *error)
{
    const parquet_options *parquet = &writer->options->parquet;
    for (size_t i = 0; i < parquet->bloom_filter_count; i++)
        if (!parquet_schema_has_field(writer->layout->parquet, parquet->bloom_filters[i]))
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "bloom_filters: there is no column \"%.200s\"",
                                     parquet->bloom_filters[i]);
    /* A name in the header can be a formula too, and must be counted. */
    rowmill_status status = writer->parquet == NULL ? write_header(writer, error) : ROWMILL_OK;
    if (status != ROWMILL_OK)
        return status;
    bool ok = warnings_add_all(warnings, &writer->layout->warnings) &&
              warn_of_missing_columns(writer, warnings) && warn_of_changed_values(writer, warnings);
    return ok ? ROWMILL_OK : error_out_of_memory(error);
}

static void help_with_groups(void *context, size_t thread)
{
    table_writer *writer = context;
    group_queue_help(&writer->groups, &writer->encoders[thread]);
}

static rowmill_status write_last_groups(table_writer *writer, rowmill_error *error)
{
    rowmill_status status = queue_full_groups(writer, error);
    if (status != ROWMILL_OK || group_queue_count(&writer->groups) == 0)
        return status;
    int64_t thread_count = MIN(writer->thread_count, 1 + writer->row_count / MIN_ROWS_PER_THREAD);
    run_tasks_on_threads((int)thread_count, help_with_groups, writer, (size_t)thread_count);
    return write_groups(writer, 0, error);
}

static rowmill_status finish_parquet(table_writer *writer, rowmill_error *error)
{
    rowmill_status status = write_last_groups(writer, error);
    if (status != ROWMILL_OK)
        return status;
    parquet_writer_close_group(writer->parquet);
    status = write_last_groups(writer, error);
    if (status != ROWMILL_OK)
        return status;
    return parquet_writer_finish(writer->parquet, writer->encoders[0].parquet, error);
}

rowmill_status table_writer_finish(table_writer *writer, rowmill_error *error)
{
    rowmill_status status =
        writer->parquet != NULL ? finish_parquet(writer, error) : write_header(writer, error);
    return status == ROWMILL_OK ? output_flush(writer->output, error) : status;
}
