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
    shared_group_init(&writer->full_group);
    return writer->encoders != NULL;
}

void table_writer_free(table_writer *writer)
{
    parquet_group_free(writer->full_group.group);
    parquet_writer_free(writer->parquet);
    write_layout_release(writer->layout);
    for (int i = 0; writer->encoders != NULL && i <= writer->thread_count; i++)
        batch_encoder_free(&writer->encoders[i]);
    free(writer->encoders);
    *writer = (table_writer){0};
}

static rowmill_status write_full_group(table_writer *writer, rowmill_error *error)
{
    if (writer->full_group.group == NULL)
        return ROWMILL_OK;
    parquet_group *group = shared_group_take_back(&writer->full_group, writer->encoders);
    if (group == NULL)
        return error_out_of_memory(error);
    rowmill_status status = parquet_writer_write_group(writer->parquet, group, error);
    return status == ROWMILL_OK ? output_flush(writer->output, error) : status;
}

/* Other threads encode one group while the next fills. */
static rowmill_status share_full_groups(table_writer *writer, rowmill_error *error)
{
    while (parquet_writer_has_full_group(writer->parquet)) {
        rowmill_status status = write_full_group(writer, error);
        if (status != ROWMILL_OK)
            return status;
        shared_group_offer(&writer->full_group, parquet_writer_take_group(writer->parquet));
    }
    bool is_due = writer->thread_count == 1 || shared_group_is_encoded(&writer->full_group);
    return is_due ? write_full_group(writer, error) : ROWMILL_OK;
}

static rowmill_status start_parquet(table_writer *writer, parquet_schema *schema,
                                    rowmill_error *error)
{
    parquet_writer_free(writer->parquet);
    writer->parquet = parquet_writer_new(schema, output_for_parquet(writer->output));
    return writer->parquet != NULL ? ROWMILL_OK : error_out_of_memory(error);
}

static rowmill_status set_parquet_schema(table_writer *writer, parquet_schema *schema,
                                         rowmill_error *error)
{
    parquet_encoder *encoder = batch_encoder_for_parquet(writer->encoders);
    if (encoder == NULL)
        return error_out_of_memory(error);
    if (writer->row_count == 0)
        return start_parquet(writer, schema, error);
    rowmill_status status = write_full_group(writer, error);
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

rowmill_status table_writer_share_layout(table_writer *writer, write_layout *layout,
                                         rowmill_error *error)
{
    writer->layout = write_layout_retain(layout);
    return layout->parquet != NULL ? start_parquet(writer, layout->parquet, error) : ROWMILL_OK;
}

void table_writer_add_counts(table_writer *writer, const table_writer *other)
{
    writer->row_count += other->row_count;
    writer->cut_count += other->cut_count;
    writer->oversized_count += other->oversized_count;
    writer->counts.guarded_formulas += other->counts.guarded_formulas;
    writer->counts.emptied_nulls += other->counts.emptied_nulls;
}

bool table_writer_needs_array(const table_writer *writer, const encoded_batch *encoded)
{
    return encoded == NULL || encoded->layout != writer->layout ||
           encoded->encoded_row_count < encoded->row_count ||
           writer->options->parquet.row_group_rows > 0 || writer->options->max_file_size > 0;
}

static rowmill_status append_parquet(table_writer *writer, encoded_batch *encoded,
                                     const struct ArrowArray *array, rowmill_error *error)
{
    parquet_encoder *encoder = batch_encoder_for_parquet(writer->encoders);
    if (encoder == NULL)
        return error_out_of_memory(error);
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
    return share_full_groups(writer, error);
}

/* The header waits for the first rows, so that an early error leaves a pipe empty. */
static rowmill_status write_header(table_writer *writer, rowmill_error *error)
{
    if (writer->has_written_header)
        return ROWMILL_OK;
    writer->has_written_header = true;
    if (writer->options->format == WRITE_JSON_LINES && writer->row_count > 0)
        return ROWMILL_OK;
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
    writer->file_row_count += encoded->row_count;
    writer->cut_count += encoded->cut_count;
    return writer->parquet != NULL ? append_parquet(writer, encoded, &written, error)
                                   : append_text(writer, encoded, &written, error);
}

int64_t table_writer_open_bytes(const table_writer *writer)
{
    return writer->parquet != NULL ? parquet_writer_open_bytes(writer->parquet) : 0;
}

rowmill_status table_writer_flush(table_writer *writer, rowmill_error *error)
{
    if (writer->parquet == NULL)
        return ROWMILL_OK;
    parquet_writer_close_group(writer->parquet);
    rowmill_status status = share_full_groups(writer, error);
    return status == ROWMILL_OK ? write_full_group(writer, error) : status;
}

rowmill_status table_writer_measure(table_writer *writer, int64_t *size, rowmill_error *error)
{
    bool has_header = writer->parquet == NULL && writer->options->format != WRITE_JSON_LINES;
    rowmill_status status =
        has_header ? write_header(writer, error) : table_writer_flush(writer, error);
    *size = writer->output->part_size;
    if (status != ROWMILL_OK || writer->parquet == NULL)
        return status;
    return parquet_writer_measure(writer->parquet, size, error);
}

rowmill_status table_writer_next_file(table_writer *writer, rowmill_error *error)
{
    rowmill_status status = table_writer_flush(writer, error);
    if (status == ROWMILL_OK && writer->parquet != NULL)
        status = parquet_writer_finish(writer->parquet, writer->encoders[0].parquet, error);
    if (status == ROWMILL_OK)
        status = output_next_part(writer->output, error);
    writer->has_written_header = false;
    writer->file_row_count = 0;
    if (status != ROWMILL_OK || writer->parquet == NULL)
        return status;
    return start_parquet(writer, writer->layout->parquet, error);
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
                         "wrote empty text in column \"%.*s\" of %lld row%s with only nulls, "
                         "because readers skip a blank row (Parquet and JSON Lines keep the nulls)",
                         TEXT_ARGS(writer->layout->text.column_names.items[0]), emptied,
                         plural(emptied)));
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
    bool has_own_text = writer->parquet == NULL && writer->options->partition_count == 0;
    rowmill_status status = has_own_text ? write_header(writer, error) : ROWMILL_OK;
    if (status != ROWMILL_OK)
        return status;
    bool ok = warnings_add_all(warnings, &writer->layout->warnings) &&
              warn_of_missing_columns(writer, warnings) &&
              warn_of_changed_values(writer, warnings) &&
              (writer->oversized_count == 0 ||
               warnings_add(warnings, "max_file_size: %lld file%s larger, with just one row",
                            (long long)writer->oversized_count,
                            writer->oversized_count == 1 ? " is" : "s are"));
    return ok ? ROWMILL_OK : error_out_of_memory(error);
}

static void help_with_group(void *context, size_t thread)
{
    table_writer *writer = context;
    shared_group_help(&writer->full_group, &writer->encoders[thread]);
}

static rowmill_status write_last_groups(table_writer *writer, rowmill_error *error)
{
    rowmill_status status = share_full_groups(writer, error);
    if (status != ROWMILL_OK || writer->full_group.group == NULL)
        return status;
    int64_t thread_count = MIN(writer->thread_count, 1 + writer->row_count / MIN_ROWS_PER_THREAD);
    run_tasks_on_threads((int)thread_count, help_with_group, writer, (size_t)thread_count);
    return write_full_group(writer, error);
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
