/* The size of rows is known only once they are encoded. So while a file has room for the most that
 * a batch could take, the batch is appended as usual. Near the limit, some of its rows are encoded
 * on trial, and fewer are tried until they fit. */
#include "exec/write/size_limit.h"

#include "base/error.h"

/* A file is full once less than this share of it is free, which avoids tiny row groups. */
enum { MIN_FREE_SHARE = 16 };

/* Some rows of a batch, and what has come of trying to append them. */
typedef struct {
    int64_t first;
    int64_t count; /* The trial may make this smaller. */
    int64_t room;  /* The bytes that they may take. */
    int64_t size;  /* The bytes that they take. They are written unless that is more. */
} row_trial;

static rowmill_status try_parquet(table_writer *writer, const struct ArrowArray *array,
                                  row_trial *trial, rowmill_error *error)
{
    int64_t group_rows = writer->options->parquet.row_group_rows;
    if (group_rows > 0)
        trial->count = MIN(trial->count, group_rows);
    struct ArrowArray rows = *array;
    rows.offset += trial->first;
    rows.length = trial->count;
    parquet_encoder *encoder = batch_encoder_for_parquet(writer->encoders);
    if (encoder == NULL)
        return error_out_of_memory(error);
    return parquet_writer_try_group(writer->parquet, encoder, &rows, trial->room, &trial->size,
                                    error);
}

static rowmill_status try_text(table_writer *writer, row_trial *trial, rowmill_error *error)
{
    text_encoder *encoder = &writer->encoders[0].text;
    text_counts counts = writer->counts;
    int64_t row = trial->first;
    rowmill_text piece;
    encoder->row_count = row + trial->count;
    if (!text_encode_piece(encoder, &row, &counts, &piece))
        return error_out_of_memory(error);
    trial->count = row - trial->first;
    trial->size = (int64_t)piece.size;
    if (trial->size > trial->room)
        return ROWMILL_OK;
    writer->counts = counts;
    return output_write(writer->output, piece, error);
}

/* Writes all that waits, to learn how much of the file is really free. */
static rowmill_status measure_room(table_writer *writer, rowmill_error *error)
{
    int64_t size = 0;
    rowmill_status status = table_writer_measure(writer, &size, error);
    writer->room = writer->options->max_file_size - size;
    return status;
}

static rowmill_status start_next_file(table_writer *writer, rowmill_error *error)
{
    rowmill_status status = table_writer_next_file(writer, error);
    return status == ROWMILL_OK ? measure_room(writer, error) : status;
}

/* The room has been measured. */
static rowmill_status append_on_trial(table_writer *writer, const struct ArrowArray *array,
                                      rowmill_error *error)
{
    int64_t limit = writer->options->max_file_size;
    rowmill_status status = ROWMILL_OK;
    /* Each count follows from the last trial, and aims a little low so that most trials fit. */
    double rows_per_byte = (double)array->length;
    for (int64_t row = 0, most = INT64_MAX; row < array->length && status == ROWMILL_OK;) {
        bool is_empty = writer->file_row_count == 0;
        if (!is_empty && (most == 0 || writer->room < limit / MIN_FREE_SHARE)) {
            status = start_next_file(writer, error);
            most = INT64_MAX;
            continue;
        }
        double estimate = MIN(rows_per_byte * (double)writer->room, (double)(array->length - row));
        row_trial trial = {row, MAX(MIN((int64_t)MAX(estimate, 0), most), 1), writer->room, 0};
        if (is_empty && trial.count == 1)
            trial.room = INT64_MAX;
        status = writer->parquet != NULL ? try_parquet(writer, array, &trial, error)
                                         : try_text(writer, &trial, error);
        rows_per_byte = 0.98 * (double)trial.count / (double)MAX(trial.size, 1);
        if (trial.size > trial.room) {
            most = trial.count * 7 / 8;
            continue;
        }
        most = INT64_MAX;
        row += trial.count;
        writer->row_count += trial.count;
        writer->file_row_count += trial.count;
        writer->oversized_count += trial.size > writer->room;
        writer->room -= trial.size;
    }
    return status;
}

static rowmill_status append_near_limit(table_writer *writer, const struct ArrowArray *array,
                                        rowmill_error *error)
{
    struct ArrowArray written;
    if (!batch_encoder_cut(writer->encoders, writer->layout, array, &written, &writer->cut_count) ||
        (writer->parquet == NULL &&
         !text_encoder_start(&writer->encoders[0].text, &writer->layout->text, &written)))
        return error_out_of_memory(error);
    return append_on_trial(writer, &written, error);
}

/* Returns the most that the batch can add to a file, or INT64_MAX if that is not known. */
static int64_t find_max_size(const table_writer *writer, const encoded_batch *encoded)
{
    if (encoded == NULL || encoded->layout != writer->layout ||
        encoded->encoded_row_count < encoded->row_count)
        return INT64_MAX;
    return encoded->fragments != NULL ? parquet_batch_max_size(encoded->fragments) : encoded->size;
}

static rowmill_status append_encoded(table_writer *writer, encoded_batch *encoded,
                                     const struct ArrowArray *array, rowmill_error *error)
{
    int64_t max_size = find_max_size(writer, encoded);
    if (max_size > writer->room) {
        rowmill_status status = measure_room(writer, error);
        if (status == ROWMILL_OK && writer->file_row_count > 0 &&
            writer->room < writer->options->max_file_size / MIN_FREE_SHARE)
            status = start_next_file(writer, error);
        if (status != ROWMILL_OK)
            return status;
    }
    if (max_size > writer->room)
        return append_near_limit(writer, array, error);
    writer->room -= max_size;
    return table_writer_append(writer, encoded, array, error);
}

rowmill_status append_within_limit(table_writer *writer, encoded_batch *encoded,
                                   const struct ArrowArray *array, rowmill_error *error)
{
    if (writer->options->max_file_size == 0)
        return table_writer_append(writer, encoded, array, error);
    if (writer->parquet == NULL || (encoded != NULL && encoded->layout == writer->layout))
        return append_encoded(writer, encoded, array, error);
    encoding_budget unlimited = INT64_MAX;
    encoded_batch *own = encoded_batch_new(writer->encoders, writer->layout, array, &unlimited);
    rowmill_status status = append_encoded(writer, own, array, error);
    encoded_batch_free(own);
    return status;
}
