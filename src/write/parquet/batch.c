#include "write/parquet/batch.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sparse_array.h"
#include "write/parquet/arrow_values.h"

enum { MAX_SLICE_ROWS = 32768, MAX_SLICE_SIZE = 8 << 20 };

typedef struct {
    parquet_encoder *encoder;
    const parquet_options *options;
    batch_slice *slice;
    rowmill_error *error;
} slice_job;

static bool has_nulls(const struct ArrowArray *array)
{
    return array->null_count != 0 && array->buffers[0] != NULL;
}

static rowmill_status encode_column(const slice_job *job, const parquet_field *column,
                                    const struct ArrowArray *array, int64_t shift,
                                    const level_runs *runs)
{
    size_t value_count = 0;
    size_t entry_count = 0;
    for (size_t i = 0; i < runs->count; i++) {
        entry_count += runs->items[i].count;
        value_count += (size_t)(runs->items[i].definition == LEVEL_PRESENT) * runs->items[i].count;
    }
    if (!fragment_encode_levels(job->encoder, column, runs))
        return error_out_of_memory(job->error);
    value_list values;
    rowmill_status status = arrow_values_gather(job->encoder, column, array, shift, runs,
                                                value_count, &values, job->error);
    if (status != ROWMILL_OK)
        return status;
    return fragment_add(job->encoder, job->options, column, (size_t)job->slice->row_count,
                        entry_count - value_count, values, &job->slice->fragments, job->error);
}

/* `shift` is the sum of the offsets of the structs since the last list, which apply to all below.
 */
static rowmill_status encode_field(const slice_job *job, const parquet_field *field,
                                   const struct ArrowArray *array, int64_t shift,
                                   const level_runs *runs)
{
    level_runs *own_runs = &job->encoder->runs.items[field->definition];
    shift += array->offset;
    if (array_is_sparse(array) && !field_is_key(field)) {
        sparse_entries entries = {array->buffers[POSITIONS_BUFFER], array->length,
                                  has_nulls(array) ? array->buffers[0] : NULL};
        /* The members of a struct have positions of their own. */
        if (!levels_select(runs, entries, field->definition - 1, field->kind != FIELD_STRUCT,
                           own_runs))
            return error_out_of_memory(job->error);
        runs = own_runs;
    } else if (field->parent != NULL && has_nulls(array)) {
        if (!levels_split(runs, array->buffers[0], shift, field->definition - 1, own_runs))
            return error_out_of_memory(job->error);
        runs = own_runs;
    }
    if (field->kind == FIELD_COLUMN)
        return encode_column(job, field, array, shift, runs);
    if (field->kind == FIELD_LIST) {
        arrow_offsets offsets = {array->buffers[1], field->is_large};
        if (!levels_expand(runs, offsets, shift, field->definition, field->repetition,
                           own_runs + 1))
            return error_out_of_memory(job->error);
        runs = own_runs + 1;
        array = array->children[0];
        if (!field->is_map)
            return encode_field(job, field->children, array, 0, runs);
        shift = array->offset;
    }
    for (size_t i = 0; i < field->child_count; i++) {
        rowmill_status status =
            encode_field(job, &field->children[i], array->children[i], shift, runs);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

rowmill_status batch_slice_encode(parquet_encoder *encoder, const parquet_schema *schema,
                                  const struct ArrowArray *array, batch_slice *slice,
                                  rowmill_error *error)
{
    while (encoder->runs.count <= schema->max_definition)
        if (!ARRAY_PUSH(&encoder->runs, (level_runs){0}))
            return error_out_of_memory(error);
    level_run rows = {slice->first_row, (uint32_t)slice->row_count, 0, LEVEL_PRESENT};
    slice_job job = {encoder, &schema->options, slice, error};
    return encode_field(&job, &schema->root, array, 0, &(level_runs){&rows, 1, 1});
}

static int64_t dictionary_text_size(const parquet_field *column, const struct ArrowArray *array,
                                    int64_t first, int64_t count)
{
    const struct ArrowArray *dictionary = array->dictionary;
    arrow_offsets offsets = {dictionary->buffers[1], column->is_large};
    const int32_t *indices = array->buffers[1];
    int64_t size = 0;
    /* The index of a null may be anything. */
    for (int64_t i = first; i < first + count; i++)
        if (indices[i] >= 0 && indices[i] < dictionary->length)
            size += offset_at(offsets, dictionary->offset + indices[i] + 1) -
                    offset_at(offsets, dictionary->offset + indices[i]);
    return size;
}

static int64_t estimate_size(const parquet_field *field, const struct ArrowArray *array,
                             int64_t first, int64_t count);

static int64_t estimate_items(const parquet_field *list, const struct ArrowArray *items,
                              int64_t first, int64_t count)
{
    if (!list->is_map)
        return estimate_size(list->children, items, first, count);
    first += items->offset;
    return estimate_size(&list->children[0], items->children[0], first, count) +
           estimate_size(&list->children[1], items->children[1], first, count);
}

/* About the bytes that some entries of a field take when plain. Nulls are taken to be spread
 * evenly, and to cost nothing. Each item of a list counts for at least a byte. */
static int64_t estimate_size(const parquet_field *field, const struct ArrowArray *array,
                             int64_t first, int64_t count)
{
    if (array_is_sparse(array) && field->kind != FIELD_STRUCT) {
        const int32_t *positions = array->buffers[POSITIONS_BUFFER];
        int64_t end = positions_count_below(positions, array->length, first + count);
        first = positions_count_below(positions, end, first);
        count = end - first;
    }
    if (count == 0)
        return 0;
    first += array->offset;
    int64_t size = 0;
    if (field->kind == FIELD_STRUCT) {
        for (size_t i = 0; i < field->child_count; i++)
            size += estimate_size(&field->children[i], array->children[i], first, count);
        return size;
    }
    if (field->is_dictionary) {
        size = dictionary_text_size(field, array, first, count);
    } else if (field->kind == FIELD_LIST || field->physical == PHYSICAL_BYTE_ARRAY) {
        arrow_offsets offsets = {array->buffers[1], field->is_large};
        int64_t start = offset_at(offsets, first);
        size = offset_at(offsets, first + count) - start;
        if (field->kind == FIELD_LIST)
            return size + estimate_items(field, array->children[0], start, size);
    }
    double present = 1 - (double)MAX(array->null_count, 0) / (double)array->length;
    return size + (int64_t)(present * (double)count * (double)physical_width(field->physical));
}

/* Halves the rows until they fit a slice. */
static rowmill_status cut_slices(parquet_batch *batch, const struct ArrowArray *array,
                                 int64_t first, int64_t count, rowmill_error *error)
{
    const parquet_schema *schema = batch->schema;
    int64_t size =
        count > MAX_SLICE_ROWS ? INT64_MAX : estimate_size(&schema->root, array, first, count);
    if (count > 1 && size > MIN(MAX_SLICE_SIZE, schema->options.row_group_bytes)) {
        rowmill_status status = cut_slices(batch, array, first, count / 2, error);
        if (status != ROWMILL_OK)
            return status;
        return cut_slices(batch, array, first + count / 2, count - count / 2, error);
    }
    /* This also keeps the length of every list within the 32 bits of a run. */
    if (size > UINT32_MAX)
        return rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                                 "a row of over 4 GiB is too large for Parquet (try Arrow output)");
    if (count > 0 && !ARRAY_PUSH(&batch->slices, (batch_slice){first, count, {0}}))
        return error_out_of_memory(error);
    return ROWMILL_OK;
}

static rowmill_status encode_slices(parquet_encoder *encoder, parquet_batch *batch,
                                    const struct ArrowArray *array, rowmill_error *error)
{
    rowmill_status status = cut_slices(batch, array, 0, array->length, error);
    int64_t group_rows = batch->schema->options.row_group_rows;
    for (size_t i = 0; i < batch->slices.count && status == ROWMILL_OK; i++) {
        batch_slice *slice = &batch->slices.items[i];
        /* A slice longer than a row group is sure to be cut, so its encoding waits for that. */
        if (group_rows == 0 || slice->row_count <= group_rows)
            status = batch_slice_encode(encoder, batch->schema, array, slice, error);
    }
    return status;
}

rowmill_status parquet_encode_batch(parquet_encoder *encoder, parquet_schema *schema,
                                    const struct ArrowArray *array, parquet_batch **batch,
                                    rowmill_error *error)
{
    *batch = calloc(1, sizeof **batch);
    if (*batch == NULL)
        return error_out_of_memory(error);
    (*batch)->schema = parquet_schema_retain(schema);
    rowmill_status status = encode_slices(encoder, *batch, array, error);
    if (status != ROWMILL_OK) {
        parquet_batch_free(*batch);
        *batch = NULL;
    }
    return status;
}

size_t parquet_batch_size(const parquet_batch *batch)
{
    size_t size = 0;
    for (size_t i = 0; i < batch->slices.count; i++) {
        const fragment_list *fragments = &batch->slices.items[i].fragments;
        for (size_t column = 0; column < fragments->count; column++)
            size += fragments->items[column]->memory.capacity;
    }
    return size;
}

/* A page's header, its entries in the indexes and a chunk's metadata take less than this. */
enum { MAX_FRAGMENT_OVERHEAD = 2048 };

/* Indices into a dictionary and a codec that fails to compress add less than half to the plain
 * values, and a bloom filter less than all of them. The footer has a column's name several times.
 */
static int64_t max_fragment_size(const parquet_field *column, const column_fragment *fragment)
{
    size_t size = fragment->plain_size * (column->has_bloom_filter ? 5 : 3) / 2;
    for (const parquet_field *field = column; field != NULL; field = field->parent)
        size += 16 * (field->name.size + 1);
    return (int64_t)size + MAX_FRAGMENT_OVERHEAD;
}

int64_t parquet_batch_max_size(const parquet_batch *batch)
{
    int64_t size = 0;
    for (size_t i = 0; i < batch->slices.count; i++) {
        const fragment_list *fragments = &batch->slices.items[i].fragments;
        if (fragments->count < batch->schema->columns.count)
            return INT64_MAX;
        for (size_t column = 0; column < fragments->count; column++)
            size +=
                max_fragment_size(batch->schema->columns.items[column], fragments->items[column]);
    }
    /* The end of a row group can cut a slice in two. */
    return batch->schema->options.row_group_rows > 0 ? 2 * size : size;
}

void parquet_batch_free(parquet_batch *batch)
{
    if (batch == NULL)
        return;
    for (size_t i = 0; i < batch->slices.count; i++)
        fragment_list_free(&batch->slices.items[i].fragments);
    free(batch->slices.items);
    parquet_schema_release(batch->schema);
    free(batch);
}
