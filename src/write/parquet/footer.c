/* The numbers of fields are those of parquet.thrift. */
#include "write/parquet/footer.h"

#include <stdlib.h>

#include "base/error.h"
#include "plan/table_names.h"
#include "write/parquet/arrow_schema.h"
#include "write/parquet/schema_elements.h"

enum { HAS_NULLS = 1, EXCEEDS_FLOAT64 = 2 };

typedef struct {
    const parquet_schema *schema;
    const packed_groups *groups;
    const parquet_output *output;
    thrift_writer thrift;
    int64_t offset; /* Of the bytes that `thrift` holds. */

    /* Where the indexes of the next chunk are, while the metadata is written. */
    int64_t column_index;
    int64_t offset_index;
    byte_buffer measured; /* An offset index is written here again, for its size. */
    uint8_t *traits;      /* For each column, the flags above of all its chunks. */
    rowmill_error *error;
} footer_writer;

static int64_t uncompressed_size(const column_chunk *chunk)
{
    int64_t size = 0;
    for (size_t i = 0; i < chunk->pages.count; i++)
        size += chunk->pages.items[i].header_size + chunk->pages.items[i].uncompressed_size;
    return size;
}

static void write_offset_index(thrift_writer *thrift, const column_chunk *chunk)
{
    thrift_begin(thrift, THRIFT_ITEM);
    thrift_list(thrift, 1, THRIFT_STRUCT, chunk->pages.count - chunk_has_dictionary(chunk));
    int64_t offset = chunk->offset;
    int64_t first_row = 0;
    for (size_t i = 0; i < chunk->pages.count; i++) {
        const page_record *page = &chunk->pages.items[i];
        if (page->type == DATA_PAGE) {
            thrift_begin(thrift, THRIFT_ITEM);
            thrift_i64(thrift, 1, offset);
            thrift_i32(thrift, 2, (int64_t)page_size(page));
            thrift_i64(thrift, 3, first_row);
            thrift_end(thrift);
        }
        offset += (int64_t)page_size(page);
        first_row += page->row_count;
    }
    thrift_end(thrift);
}

static void write_column_indexes(footer_writer *footer, const parquet_group *group)
{
    for (size_t i = 0; i < group->schema->columns.count; i++) {
        const column_chunk *chunk = &group->columns[i].chunk;
        thrift_embed(&footer->thrift, THRIFT_ITEM, buffer_text(&chunk->column_index));
        footer->traits[i] |= (chunk->null_count > 0 ? HAS_NULLS : 0) |
                             (chunk->exceeds_float64 ? EXCEEDS_FLOAT64 : 0);
    }
}

static void write_offset_indexes(footer_writer *footer, const parquet_group *group)
{
    for (size_t i = 0; i < group->schema->columns.count; i++)
        write_offset_index(&footer->thrift, &group->columns[i].chunk);
}

static void write_index_places(footer_writer *footer, const column_chunk *chunk)
{
    thrift_writer *thrift = &footer->thrift;
    thrift_writer measuring = {.out = &footer->measured};
    footer->measured.size = 0;
    write_offset_index(&measuring, chunk);
    thrift->has_failed |= measuring.has_failed;
    thrift_i64(thrift, 4, footer->offset_index);
    thrift_i32(thrift, 5, (int64_t)footer->measured.size);
    if (chunk->column_index.size > 0) {
        thrift_i64(thrift, 6, footer->column_index);
        thrift_i32(thrift, 7, (int64_t)chunk->column_index.size);
    }
    footer->offset_index += (int64_t)footer->measured.size;
    footer->column_index += (int64_t)chunk->column_index.size;
}

static void write_encodings(thrift_writer *thrift, int id, const column_chunk *chunk)
{
    unsigned used = 1U << ENCODING_RLE;
    for (size_t i = 0; i < chunk->pages.count; i++)
        used |= 1U << chunk->pages.items[i].encoding;
    thrift_list(thrift, id, THRIFT_I32, (size_t)__builtin_popcount(used));
    for (; used != 0; used &= used - 1)
        thrift_i32(thrift, THRIFT_ITEM, lowest_bit(used));
}

static void write_page_count(thrift_writer *thrift, page_type type, int encoding, int64_t count)
{
    thrift_begin(thrift, THRIFT_ITEM);
    thrift_i32(thrift, 1, type);
    thrift_i32(thrift, 2, encoding);
    thrift_i32(thrift, 3, count);
    thrift_end(thrift);
}

/* From these a reader learns whether the dictionary has every value, and so can filter by it. */
static void write_page_counts(thrift_writer *thrift, int id, const column_chunk *chunk)
{
    int64_t counts[ENCODING_COUNT] = {0};
    size_t kinds = 1;
    for (size_t i = 1; i < chunk->pages.count; i++)
        kinds += counts[chunk->pages.items[i].encoding]++ == 0;
    thrift_list(thrift, id, THRIFT_STRUCT, kinds);
    write_page_count(thrift, DICTIONARY_PAGE, ENCODING_PLAIN, 1);
    for (int encoding = 0; encoding < ENCODING_COUNT; encoding++)
        if (counts[encoding] > 0)
            write_page_count(thrift, DATA_PAGE, encoding, counts[encoding]);
}

static void write_column_metadata(thrift_writer *thrift, const parquet_field *column,
                                  codec_id codec, const column_chunk *chunk)
{
    thrift_i32(thrift, 1, column->physical);
    write_encodings(thrift, 2, chunk);
    schema_elements_write_path(thrift, 3, column);
    thrift_i32(thrift, 4, codec);
    thrift_i64(thrift, 5, (int64_t)(chunk->value_count + chunk->null_count));
    thrift_i64(thrift, 6, uncompressed_size(chunk));
    thrift_i64(thrift, 7, (int64_t)chunk->size);
    size_t dictionary_size = chunk_has_dictionary(chunk) ? page_size(chunk->pages.items) : 0;
    thrift_i64(thrift, 9, chunk->offset + (int64_t)dictionary_size); /* data_page_offset */
    if (chunk_has_dictionary(chunk))
        thrift_i64(thrift, 11, chunk->offset); /* dictionary_page_offset */
    thrift_embed(thrift, 12, buffer_text(&chunk->statistics));
    if (chunk_has_dictionary(chunk))
        write_page_counts(thrift, 13, chunk);
    if (chunk->filter_size > 0) {
        thrift_i64(thrift, 14, chunk->filter_offset);
        thrift_i32(thrift, 15, (int64_t)chunk->filter_size);
    }
}

static void write_row_group(footer_writer *footer, const parquet_group *group)
{
    thrift_writer *thrift = &footer->thrift;
    const parquet_schema *schema = group->schema;
    int64_t total_size = 0;
    thrift_begin(thrift, THRIFT_ITEM);
    thrift_list(thrift, 1, THRIFT_STRUCT, schema->columns.count);
    for (size_t i = 0; i < schema->columns.count; i++) {
        const column_chunk *chunk = &group->columns[i].chunk;
        total_size += uncompressed_size(chunk);
        thrift_begin(thrift, THRIFT_ITEM);
        thrift_i64(thrift, 2, 0); /* file_offset, which is required and deprecated. */
        thrift_begin(thrift, 3);
        write_column_metadata(thrift, schema->columns.items[i], schema->options.compression.codec,
                              chunk);
        thrift_end(thrift);
        write_index_places(footer, chunk);
        thrift_end(thrift);
    }
    thrift_i64(thrift, 2, total_size);
    thrift_i64(thrift, 3, group->row_count);
    thrift_i64(thrift, 5, group->columns[0].chunk.offset);
    thrift_i64(thrift, 6, group_compressed_size(group));
    thrift_end(thrift);
}

static bool append_json_string(byte_buffer *out, rowmill_text text)
{
    bool ok = buffer_append(out, "\"", 1);
    for (size_t i = 0; i < text.size && ok; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        ok = byte < ' ' || byte == '"' || byte == '\\' ? buffer_print(out, "\\u%04x", byte)
                                                       : buffer_append(out, &byte, 1);
    }
    return ok && buffer_append(out, "\"", 1);
}

static bool pandas_would_lose_digits(const parquet_field *column, const uint8_t *traits)
{
    return traits[column->first_column] == (HAS_NULLS | EXCEEDS_FLOAT64) &&
           column->parent->parent == NULL;
}

static bool append_pandas_types(const parquet_field *column, byte_buffer *out)
{
    static const char *const TIMESTAMPS[] = {[UNIT_MILLI] = "datetime64[ms]",
                                             [UNIT_MICRO] = "datetime64[us]",
                                             [UNIT_NANO] = "datetime64[ns]"};
    const char *pandas_type = column->type.id == TYPE_INT64 ? "int64" : "uint64";
    const char *numpy_type = column->type.id == TYPE_INT64 ? "Int64" : "UInt64";
    if (column->type.id == TYPE_DATE) {
        pandas_type = "date";
        numpy_type = TIMESTAMPS[UNIT_NANO];
    } else if (column->type.id == TYPE_TIMESTAMP) {
        pandas_type = "datetime";
        numpy_type = TIMESTAMPS[stored_unit(column)];
    }
    return buffer_print(out, "\"pandas_type\":\"%s\",\"numpy_type\":\"%s\",\"metadata\":null",
                        pandas_type, numpy_type);
}

static bool append_pandas_column(const parquet_field *column, byte_buffer *out)
{
    static const char START[] = "{\"index_columns\":[],\"column_indexes\":[],\"columns\":[";
    byte_buffer name = {0};
    bool ok = field_append_name(column, &name) &&
              buffer_print(out, "%s{\"name\":", out->size == 0 ? START : ",") &&
              append_json_string(out, buffer_text(&name)) &&
              buffer_print(out, ",\"field_name\":") &&
              append_json_string(out, buffer_text(&name)) && buffer_print(out, ",") &&
              append_pandas_types(column, out) && buffer_print(out, "}");
    buffer_free(&name);
    return ok;
}

/* pandas reads integers with nulls as floats, unless its metadata names a nullable type. This names
 * one only where a float would change a value, and appends nothing if there is no such column. Once
 * there is any metadata, fastparquet fails unless it has the dates and timestamps too. */
static bool describe_for_pandas(const parquet_schema *schema, const uint8_t *traits,
                                byte_buffer *out)
{
    for (size_t i = 0; i < schema->columns.count; i++) {
        const parquet_field *column = schema->columns.items[i];
        if (pandas_would_lose_digits(column, traits) && !append_pandas_column(column, out))
            return false;
    }
    if (out->size == 0)
        return true;
    for (size_t i = 0; i < schema->columns.count; i++) {
        const parquet_field *column = schema->columns.items[i];
        bool has_date = column->type.id == TYPE_DATE || column->type.id == TYPE_TIMESTAMP;
        if (has_date && column->repetition == 0 && !append_pandas_column(column, out))
            return false;
    }
    return buffer_print(out, "],\"creator\":{\"library\":\"rowmill\",\"version\":\"%s\"}}",
                        ROWMILL_VERSION);
}

static void write_key_value(thrift_writer *thrift, rowmill_text key, rowmill_text value)
{
    thrift_begin(thrift, THRIFT_ITEM);
    thrift_binary(thrift, 1, key);
    thrift_binary(thrift, 2, value);
    thrift_end(thrift);
}

static void write_key_values(thrift_writer *thrift, int id, const parquet_schema *schema,
                             const uint8_t *traits)
{
    byte_buffer pandas = {0};
    byte_buffer arrow = {0};
    key_value entries[2];
    size_t count = 0;
    thrift->has_failed |= !describe_for_pandas(schema, traits, &pandas);
    if (pandas.size > 0)
        entries[count++] = (key_value){TEXT("pandas"), buffer_text(&pandas)};
    if (schema->options.parent != NULL)
        entries[count++] = (key_value){TEXT(PARENT_KEY), text_of(schema->options.parent)};
    thrift->has_failed |= !arrow_schema_write(schema, entries, count, &arrow);
    thrift_list(thrift, id, THRIFT_STRUCT, count + 1);
    write_key_value(thrift, TEXT("ARROW:schema"), buffer_text(&arrow));
    for (size_t i = 0; i < count; i++)
        write_key_value(thrift, entries[i].key, entries[i].value);
    buffer_free(&pandas);
    buffer_free(&arrow);
}

static rowmill_status flush(footer_writer *footer)
{
    if (footer->thrift.has_failed)
        return error_out_of_memory(footer->error);
    const parquet_output *output = footer->output;
    rowmill_text bytes = buffer_text(footer->thrift.out);
    footer->thrift.out->size = 0;
    footer->offset += (int64_t)bytes.size;
    return output->write != NULL ? output->write(output->context, bytes, footer->error)
                                 : ROWMILL_OK;
}

static rowmill_status write_each_group(footer_writer *footer,
                                       void (*write)(footer_writer *, const parquet_group *))
{
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; i < footer->groups->groups.count && status == ROWMILL_OK; i++) {
        parquet_group *group = NULL;
        status = packed_groups_get(footer->groups, i, footer->output, &group, footer->error);
        if (status == ROWMILL_OK) {
            write(footer, group);
            status = flush(footer);
        }
        parquet_group_free(group);
    }
    return status;
}

static rowmill_status write_file_metadata(footer_writer *footer)
{
    thrift_writer *thrift = &footer->thrift;
    const parquet_schema *schema = footer->schema;
    size_t group_count = footer->groups->groups.count;
    int64_t row_count = 0;
    for (size_t i = 0; i < group_count; i++)
        row_count += footer->groups->groups.items[i].row_count;
    thrift_begin(thrift, THRIFT_ITEM);
    thrift_i32(thrift, 1, schema->options.version);
    schema_elements_write(thrift, 2, schema);
    thrift_i64(thrift, 3, row_count);
    thrift_list(thrift, 4, THRIFT_STRUCT, group_count);
    rowmill_status status = write_each_group(footer, write_row_group);
    if (status != ROWMILL_OK)
        return status;
    write_key_values(thrift, 5, schema, footer->traits);
    thrift_binary(thrift, 6, TEXT("rowmill version " ROWMILL_VERSION));
    /* Each column's bounds are in the order of its type. */
    thrift_list(thrift, 7, THRIFT_STRUCT, schema->columns.count);
    for (size_t i = 0; i < schema->columns.count; i++) {
        thrift_begin(thrift, THRIFT_ITEM);
        thrift_empty(thrift, 1);
        thrift_end(thrift);
    }
    thrift_end(thrift);
    return flush(footer);
}

/* All column indexes come first and then all offset indexes, so that either kind is one read. */
static rowmill_status write_parts(footer_writer *footer)
{
    footer->column_index = footer->offset;
    rowmill_status status = write_each_group(footer, write_column_indexes);
    if (status != ROWMILL_OK)
        return status;
    footer->offset_index = footer->offset;
    status = write_each_group(footer, write_offset_indexes);
    if (status != ROWMILL_OK)
        return status;
    int64_t start = footer->offset;
    status = write_file_metadata(footer);
    if (status != ROWMILL_OK)
        return status;
    if (footer->offset - start > INT32_MAX)
        return rowmill_error_set(footer->error, ROWMILL_LIMIT_ERROR,
                                 "the Parquet footer is over 2 GiB (try a larger row_group_size)");
    uint32_t size = (uint32_t)(footer->offset - start);
    byte_buffer *out = footer->thrift.out;
    footer->thrift.has_failed = !buffer_append(out, &size, sizeof size) ||
                                !buffer_append(out, PARQUET_MAGIC, strlen(PARQUET_MAGIC));
    return flush(footer);
}

rowmill_status footer_write(const parquet_schema *schema, const packed_groups *groups,
                            const parquet_output *output, int64_t *offset, rowmill_error *error)
{
    byte_buffer out = {0};
    footer_writer footer = {.schema = schema,
                            .groups = groups,
                            .output = output,
                            .thrift = {.out = &out},
                            .offset = *offset,
                            .traits = calloc(schema->columns.count + 1, 1),
                            .error = error};
    rowmill_status status =
        footer.traits != NULL ? write_parts(&footer) : error_out_of_memory(error);
    *offset = footer.offset;
    free(footer.traits);
    buffer_free(&footer.measured);
    buffer_free(&out);
    return status;
}
