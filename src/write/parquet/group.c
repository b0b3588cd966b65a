#include "write/parquet/group.h"

#include <assert.h>
#include <stdlib.h>

#include "base/error.h"
#include "write/parquet/encoding/varint.h"

/* A chunk adds about 150 bytes to the footer, which is then under a hundredth of its values. */
#define MIN_CHUNK_BYTES (32 * KIB)

/* The packed groups of an ordinary file stay within this, and so need no stash. */
#define MAX_PACKED_MEMORY ((size_t)(4 * MIB))

parquet_group *group_new(parquet_schema *schema)
{
    parquet_group *group = calloc(1, sizeof *group);
    group_column *columns = calloc(schema->columns.count + 1, sizeof *columns);
    if (group == NULL || columns == NULL) {
        free(group);
        free(columns);
        return NULL;
    }
    group->schema = parquet_schema_retain(schema);
    group->columns = columns;
    return group;
}

bool group_add_slice(parquet_group *group, batch_slice *slice)
{
    for (size_t i = 0; i < slice->fragments.count; i++) {
        column_fragment *fragment = slice->fragments.items[i];
        if (!ARRAY_PUSH(&group->columns[i].fragments, fragment))
            return false;
        slice->fragments.items[i] = NULL;
        group->size += (int64_t)MAX(fragment->plain_size, fragment->memory.capacity);
        group->memory += (int64_t)fragment->memory.capacity;
    }
    group->row_count += slice->row_count;
    return true;
}

bool group_is_full(const parquet_group *group)
{
    const parquet_options *options = &group->schema->options;
    if (options->row_group_rows > 0)
        return group->row_count == options->row_group_rows;
    return group->size >= options->row_group_bytes &&
           (group->size >= (int64_t)group->schema->columns.count * MIN_CHUNK_BYTES ||
            group->memory >= options->wide_group_memory);
}

bool group_encode_column(parquet_encoder *encoder, parquet_group *group, size_t index)
{
    const parquet_schema *schema = group->schema;
    group_column *column = &group->columns[index];
    bool ok = chunk_encode(encoder, &schema->options, schema->columns.items[index],
                           &column->fragments, column->use, &column->chunk);
    fragment_list_free(&column->fragments);
    return ok;
}

rowmill_status parquet_encode_group(parquet_encoder *encoder, parquet_group *group,
                                    rowmill_error *error)
{
    for (size_t index; (index = group->next_column++) < group->schema->columns.count;)
        if (!group_encode_column(encoder, group, index))
            return error_out_of_memory(error);
    return ROWMILL_OK;
}

int64_t group_compressed_size(const parquet_group *group)
{
    size_t size = 0;
    for (size_t i = 0; i < group->schema->columns.count; i++)
        size += group->columns[i].chunk.size;
    return (int64_t)size;
}

rowmill_status group_write_chunks(parquet_group *group, const parquet_output *output,
                                  int64_t *offset, rowmill_error *error)
{
    size_t count = group->schema->columns.count;
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; i < count && status == ROWMILL_OK; i++) {
        column_chunk *chunk = &group->columns[i].chunk;
        assert(chunk->size > 0);
        if (chunk->bytes.data == NULL)
            continue;
        chunk->offset = *offset;
        status =
            output->write(output->context, (rowmill_text){chunk->bytes.data, chunk->size}, error);
        *offset += (int64_t)chunk->size;
        block_free(&chunk->bytes);
    }
    for (size_t i = 0; i < count && status == ROWMILL_OK; i++) {
        column_chunk *chunk = &group->columns[i].chunk;
        if (chunk->filter.bytes.size == 0)
            continue;
        chunk->filter_offset = *offset;
        chunk->filter_size = chunk->filter.bytes.size;
        status = output->write(output->context, buffer_text(&chunk->filter.bytes), error);
        *offset += (int64_t)chunk->filter_size;
        buffer_free(&chunk->filter.bytes);
    }
    return status;
}

void parquet_group_free(parquet_group *group)
{
    if (group == NULL)
        return;
    for (size_t i = 0; i < group->schema->columns.count; i++) {
        fragment_list_free(&group->columns[i].fragments);
        chunk_free(&group->columns[i].chunk);
    }
    free(group->columns);
    parquet_schema_release(group->schema);
    free(group);
}

/* The numbers that start a packed chunk. Its pages, statistics and column index follow them. */
enum {
    PACKED_OFFSET,
    PACKED_SIZE,
    PACKED_FILTER_OFFSET,
    PACKED_FILTER_SIZE,
    PACKED_VALUE_COUNT,
    PACKED_NULL_COUNT,
    PACKED_EXCEEDS_FLOAT64,
    PACKED_PAGE_COUNT,
    PACKED_STATISTICS_SIZE,
    PACKED_INDEX_SIZE,
    PACKED_NUMBERS
};

static bool pack_chunk(const column_chunk *chunk, byte_buffer *out)
{
    const uint64_t numbers[PACKED_NUMBERS] = {
        (uint64_t)chunk->offset, chunk->size,        (uint64_t)chunk->filter_offset,
        chunk->filter_size,      chunk->value_count, chunk->null_count,
        chunk->exceeds_float64,  chunk->pages.count, chunk->statistics.size,
        chunk->column_index.size};
    char start[PACKED_NUMBERS * MAX_VARINT_SIZE];
    char *end = start;
    for (size_t i = 0; i < PACKED_NUMBERS; i++)
        end = varint_write(end, numbers[i]);
    return buffer_append(out, start, (size_t)(end - start)) &&
           buffer_append(out, chunk->pages.items, chunk->pages.count * sizeof(page_record)) &&
           buffer_append(out, chunk->statistics.data, chunk->statistics.size) &&
           buffer_append(out, chunk->column_index.data, chunk->column_index.size);
}

static bool unpack_text(rowmill_text *bytes, size_t size, byte_buffer *out)
{
    return buffer_append(out, text_take_text(bytes, size).data, size);
}

static bool unpack_chunk(rowmill_text *bytes, column_chunk *chunk)
{
    uint64_t numbers[PACKED_NUMBERS];
    for (size_t i = 0; i < PACKED_NUMBERS; i++)
        varint_take(bytes, &numbers[i]);
    size_t page_count = numbers[PACKED_PAGE_COUNT];
    *chunk = (column_chunk){.offset = (int64_t)numbers[PACKED_OFFSET],
                            .size = numbers[PACKED_SIZE],
                            .filter_offset = (int64_t)numbers[PACKED_FILTER_OFFSET],
                            .filter_size = numbers[PACKED_FILTER_SIZE],
                            .value_count = numbers[PACKED_VALUE_COUNT],
                            .null_count = numbers[PACKED_NULL_COUNT],
                            .exceeds_float64 = numbers[PACKED_EXCEEDS_FLOAT64] != 0};
    if (!ARRAY_RESERVE(&chunk->pages, page_count))
        return false;
    chunk->pages.count = page_count;
    return text_take(bytes, chunk->pages.items, page_count * sizeof(page_record)) &&
           unpack_text(bytes, numbers[PACKED_STATISTICS_SIZE], &chunk->statistics) &&
           unpack_text(bytes, numbers[PACKED_INDEX_SIZE], &chunk->column_index);
}

static void forget_group(packed_groups *list, packed_group *packed)
{
    list->memory -= packed->bytes != NULL ? packed->size : 0;
    free(packed->bytes);
    parquet_schema_release(packed->schema);
}

/* Keeps the bytes in memory or in the stash. */
static rowmill_status keep_bytes(packed_groups *list, const parquet_output *output,
                                 rowmill_text bytes, packed_group *packed, rowmill_error *error)
{
    packed->size = bytes.size;
    if (output->stash != NULL && list->memory + bytes.size > MAX_PACKED_MEMORY)
        return output->stash(output->context, bytes, &packed->place, error);
    packed->bytes = text_copy(bytes);
    if (packed->bytes == NULL)
        return error_out_of_memory(error);
    list->memory += bytes.size;
    return ROWMILL_OK;
}

rowmill_status packed_groups_put(packed_groups *list, size_t index, const parquet_group *group,
                                 const parquet_output *output, rowmill_error *error)
{
    packed_group packed = {.row_count = group->row_count,
                           .middle =
                               group->columns[0].chunk.offset + group_compressed_size(group) / 2};
    byte_buffer bytes = {0};
    bool ok = ARRAY_RESERVE(&list->groups, 1);
    for (size_t i = 0; ok && i < group->schema->columns.count; i++)
        ok = pack_chunk(&group->columns[i].chunk, &bytes);
    rowmill_status status = ok ? keep_bytes(list, output, buffer_text(&bytes), &packed, error)
                               : error_out_of_memory(error);
    buffer_free(&bytes);
    if (status != ROWMILL_OK)
        return status;
    packed.schema = parquet_schema_retain(group->schema);
    if (index < list->groups.count)
        forget_group(list, &list->groups.items[index]);
    else
        list->groups.count++;
    list->groups.items[index] = packed;
    return ROWMILL_OK;
}

static bool unpack_group(rowmill_text bytes, parquet_group *group)
{
    for (size_t i = 0; i < group->schema->columns.count; i++)
        if (!unpack_chunk(&bytes, &group->columns[i].chunk))
            return false;
    return true;
}

rowmill_status packed_groups_get(const packed_groups *list, size_t index,
                                 const parquet_output *output, parquet_group **group,
                                 rowmill_error *error)
{
    const packed_group *packed = &list->groups.items[index];
    *group = group_new(packed->schema);
    if (*group == NULL)
        return error_out_of_memory(error);
    (*group)->row_count = packed->row_count;
    if (packed->bytes != NULL)
        return unpack_group((rowmill_text){packed->bytes, packed->size}, *group)
                   ? ROWMILL_OK
                   : error_out_of_memory(error);
    char *fetched = malloc(packed->size + 1);
    if (fetched == NULL)
        return error_out_of_memory(error);
    rowmill_status status =
        output->fetch(output->context, packed->place, fetched, packed->size, error);
    if (status == ROWMILL_OK && !unpack_group((rowmill_text){fetched, packed->size}, *group))
        status = error_out_of_memory(error);
    free(fetched);
    return status;
}

void packed_groups_pop(packed_groups *list)
{
    forget_group(list, &list->groups.items[--list->groups.count]);
}

void packed_groups_free(packed_groups *list)
{
    while (list->groups.count > 0)
        packed_groups_pop(list);
    free(list->groups.items);
    *list = (packed_groups){0};
}
