#include "write/parquet/writer.h"

#include <assert.h>
#include <stdlib.h>

#include "base/error.h"
#include "write/parquet/footer.h"
#include "write/parquet/schema_change.h"

parquet_writer *parquet_writer_new(parquet_schema *schema, parquet_output output)
{
    parquet_writer *writer = calloc(1, sizeof *writer);
    column_history *history = calloc(schema->columns.count + 1, sizeof *history);
    if (writer == NULL || history == NULL) {
        free(writer);
        free(history);
        return NULL;
    }
    *writer = (parquet_writer){
        .schema = parquet_schema_retain(schema), .output = output, .history = history};
    return writer;
}

void parquet_writer_close_group(parquet_writer *writer)
{
    if (writer->open_group == NULL)
        return;
    if (writer->first_full == NULL)
        writer->first_full = writer->open_group;
    else
        writer->last_full->next = writer->open_group;
    writer->last_full = writer->open_group;
    writer->open_group = NULL;
}

int64_t parquet_writer_open_bytes(const parquet_writer *writer)
{
    return writer->open_group != NULL ? writer->open_group->size : 0;
}

bool parquet_writer_has_full_group(const parquet_writer *writer)
{
    return writer->first_full != NULL;
}

/* With pandas 3, fastparquet 2026.11 silently loses values from a text column that has pages both
 * with and without a dictionary. So in version 1, which is meant for every reader, the first chunk
 * with values decides for the whole column. Only a full dictionary then mixes them, as it does in
 * pyarrow's files. */
static void note_history(parquet_writer *writer, const parquet_group *group)
{
    for (size_t i = 0; i < group->schema->columns.count; i++) {
        const column_chunk *chunk = &group->columns[i].chunk;
        if (chunk->value_count == 0)
            continue;
        writer->history[i].has_values = true;
        if (group->schema->options.version == 1 &&
            group->schema->columns.items[i]->physical == PHYSICAL_BYTE_ARRAY)
            writer->history[i].use =
                chunk_has_dictionary(chunk) ? DICTIONARY_ALWAYS : DICTIONARY_NEVER;
    }
}

static void follow_earlier_dictionaries(const parquet_writer *writer, parquet_group *group)
{
    for (size_t i = 0; i < group->schema->columns.count; i++)
        group->columns[i].use = writer->history[i].use;
}

parquet_group *parquet_writer_take_group(parquet_writer *writer)
{
    parquet_group *group = writer->first_full;
    if (group != NULL) {
        writer->first_full = group->next;
        writer->taken_count++;
        follow_earlier_dictionaries(writer, group);
    }
    return group;
}

void parquet_writer_free(parquet_writer *writer)
{
    if (writer == NULL)
        return;
    parquet_writer_close_group(writer);
    for (parquet_group *group; (group = writer->first_full) != NULL; parquet_group_free(group))
        writer->first_full = group->next;
    packed_groups_free(&writer->written);
    free(writer->history);
    parquet_schema_release(writer->schema);
    free(writer);
}

static rowmill_status add_slice(parquet_writer *writer, batch_slice *slice, rowmill_error *error)
{
    if (writer->open_group == NULL)
        writer->open_group = group_new(writer->schema);
    parquet_group *group = writer->open_group;
    if (group == NULL || !group_add_slice(group, slice))
        return error_out_of_memory(error);
    if (group_is_full(group))
        parquet_writer_close_group(writer);
    return ROWMILL_OK;
}

static int64_t rows_left_in_group(const parquet_writer *writer)
{
    int64_t group_rows = writer->schema->options.row_group_rows;
    if (group_rows == 0)
        return INT64_MAX;
    return writer->open_group != NULL ? group_rows - writer->open_group->row_count : group_rows;
}

static rowmill_status append_slice(parquet_writer *writer, parquet_encoder *encoder,
                                   batch_slice *slice, const struct ArrowArray *array,
                                   rowmill_error *error)
{
    if (slice->row_count <= rows_left_in_group(writer))
        return add_slice(writer, slice, error);
    assert(array != NULL);
    rowmill_status status = ROWMILL_OK;
    int64_t end = slice->first_row + slice->row_count;
    for (int64_t row = slice->first_row; row < end && status == ROWMILL_OK;
         row += slice->row_count) {
        fragment_list_free(&slice->fragments);
        slice->first_row = row;
        slice->row_count = MIN(end - row, rows_left_in_group(writer));
        status = batch_slice_encode(encoder, writer->schema, array, slice, error);
        if (status == ROWMILL_OK)
            status = add_slice(writer, slice, error);
    }
    return status;
}

rowmill_status parquet_writer_append(parquet_writer *writer, parquet_encoder *encoder,
                                     parquet_batch *batch, const struct ArrowArray *array,
                                     rowmill_error *error)
{
    rowmill_status status = ROWMILL_OK;
    if (batch->schema != writer->schema)
        status = rowmill_error_set(error, ROWMILL_MISUSE, "a batch was encoded for another schema");
    for (size_t i = 0; i < batch->slices.count && status == ROWMILL_OK; i++)
        status = append_slice(writer, encoder, &batch->slices.items[i], array, error);
    parquet_batch_free(batch);
    return status;
}

static rowmill_status write_bytes(parquet_writer *writer, rowmill_text bytes, rowmill_error *error)
{
    writer->offset += (int64_t)bytes.size;
    return writer->output.write(writer->output.context, bytes, error);
}

static rowmill_status start_file(parquet_writer *writer, rowmill_error *error)
{
    return writer->offset == 0 ? write_bytes(writer, TEXT(PARQUET_MAGIC), error) : ROWMILL_OK;
}

rowmill_status parquet_writer_write_group(parquet_writer *writer, parquet_group *group,
                                          rowmill_error *error)
{
    writer->taken_count--;
    note_history(writer, group);
    rowmill_status status = start_file(writer, error);
    if (status == ROWMILL_OK)
        status = group_write_chunks(group, &writer->output, &writer->offset, error);
    if (status == ROWMILL_OK)
        status = packed_groups_put(&writer->written, writer->written.groups.count, group,
                                   &writer->output, error);
    parquet_group_free(group);
    return status;
}

rowmill_status parquet_writer_flush(parquet_writer *writer, parquet_encoder *encoder,
                                    rowmill_error *error)
{
    if (writer->taken_count > 0)
        return rowmill_error_set(error, ROWMILL_MISUSE, "a row group was taken and not written");
    for (parquet_group *group; (group = parquet_writer_take_group(writer)) != NULL;) {
        rowmill_status status = parquet_encode_group(encoder, group, error);
        if (status != ROWMILL_OK) {
            parquet_group_free(group);
            return status;
        }
        status = parquet_writer_write_group(writer, group, error);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

/* `data_size` is that of all before the footer. */
static rowmill_status measure_file(const parquet_writer *writer, int64_t data_size, int64_t *size,
                                   rowmill_error *error)
{
    parquet_output measuring = writer->output;
    measuring.write = NULL;
    *size = data_size;
    return footer_write(writer->schema, &writer->written, &measuring, size, error);
}

static int64_t next_offset(const parquet_writer *writer)
{
    return MAX(writer->offset, (int64_t)strlen(PARQUET_MAGIC));
}

rowmill_status parquet_writer_measure(const parquet_writer *writer, int64_t *size,
                                      rowmill_error *error)
{
    assert(writer->open_group == NULL && writer->first_full == NULL && writer->taken_count == 0);
    assert(writer->old_column_count == 0);
    return measure_file(writer, next_offset(writer), size, error);
}

/* Gives the chunks the places that writing them would, since those are part of the footer. */
static rowmill_status measure_with_group(parquet_writer *writer, parquet_group *group,
                                         int64_t *size, rowmill_error *error)
{
    int64_t offset = next_offset(writer);
    for (size_t i = 0; i < group->schema->columns.count; i++) {
        group->columns[i].chunk.offset = offset;
        offset += (int64_t)group->columns[i].chunk.size;
    }
    for (size_t i = 0; i < group->schema->columns.count; i++) {
        column_chunk *chunk = &group->columns[i].chunk;
        chunk->filter_offset = offset;
        chunk->filter_size = chunk->filter.bytes.size;
        offset += (int64_t)chunk->filter_size;
    }
    rowmill_status status = packed_groups_put(&writer->written, writer->written.groups.count, group,
                                              &writer->output, error);
    if (status != ROWMILL_OK)
        return status;
    status = measure_file(writer, offset, size, error);
    packed_groups_pop(&writer->written);
    return status;
}

static rowmill_status fill_group(parquet_encoder *encoder, const struct ArrowArray *array,
                                 parquet_group *group, rowmill_error *error)
{
    parquet_batch *batch = NULL;
    rowmill_status status = parquet_encode_batch(encoder, group->schema, array, &batch, error);
    for (size_t i = 0; status == ROWMILL_OK && i < batch->slices.count; i++)
        if (!group_add_slice(group, &batch->slices.items[i]))
            status = error_out_of_memory(error);
    parquet_batch_free(batch);
    return status == ROWMILL_OK ? parquet_encode_group(encoder, group, error) : status;
}

rowmill_status parquet_writer_try_group(parquet_writer *writer, parquet_encoder *encoder,
                                        const struct ArrowArray *array, int64_t room, int64_t *size,
                                        rowmill_error *error)
{
    parquet_group *group = group_new(writer->schema);
    if (group == NULL)
        return error_out_of_memory(error);
    follow_earlier_dictionaries(writer, group);
    int64_t before = 0;
    int64_t after = 0;
    rowmill_status status = fill_group(encoder, array, group, error);
    if (status == ROWMILL_OK)
        status = parquet_writer_measure(writer, &before, error);
    if (status == ROWMILL_OK)
        status = measure_with_group(writer, group, &after, error);
    *size = after - before;
    if (status != ROWMILL_OK || *size > room) {
        parquet_group_free(group);
        return status;
    }
    writer->taken_count++;
    return parquet_writer_write_group(writer, group, error);
}

rowmill_status parquet_writer_change_schema(parquet_writer *writer, parquet_encoder *encoder,
                                            parquet_schema *schema, rowmill_error *error)
{
    rowmill_status status = parquet_writer_flush(writer, encoder, error);
    return status == ROWMILL_OK ? writer_change_schema(writer, encoder, schema, error) : status;
}

/* Java's reader, and so Spark, gives a row group to the task whose part of the file holds the
 * group's middle, which it takes to be half the group's size after its first column. If a late
 * change has moved that column to the end, such a middle could lie beyond the file, and the rows
 * would be lost without an error. Zeros keep it inside. */
static rowmill_status pad_past_group_middles(parquet_writer *writer, rowmill_error *error)
{
    static const char ZEROS[4096] = {0};
    int64_t end = 0;
    for (size_t i = 0; i < writer->written.groups.count; i++)
        end = MAX(end, writer->written.groups.items[i].middle);
    rowmill_status status = start_file(writer, error);
    while (writer->offset < end && status == ROWMILL_OK) {
        size_t size = MIN((size_t)(end - writer->offset), sizeof ZEROS);
        status = write_bytes(writer, (rowmill_text){ZEROS, size}, error);
    }
    return status;
}

rowmill_status parquet_writer_finish(parquet_writer *writer, parquet_encoder *encoder,
                                     rowmill_error *error)
{
    rowmill_status status = parquet_writer_flush(writer, encoder, error);
    if (status != ROWMILL_OK)
        return status;
    parquet_writer_close_group(writer);
    status = parquet_writer_flush(writer, encoder, error);
    if (status != ROWMILL_OK)
        return status;
    status = writer_update_groups(writer, encoder, error);
    if (status != ROWMILL_OK)
        return status;
    status = pad_past_group_middles(writer, error);
    if (status != ROWMILL_OK)
        return status;
    return footer_write(writer->schema, &writer->written, &writer->output, &writer->offset, error);
}
