/* The numbers of fields are those of parquet.thrift. */
#include "write/parquet/footer.h"

#include <stdlib.h>

#include "base/error.h"
#include "plan/table_names.h"
#include "write/parquet/arrow_schema.h"
#include "write/parquet/schema_elements.h"

/* Where the indexes of one chunk are. */
typedef struct {
    int64_t column_index;
    int64_t offset_index;
    int64_t offset_index_size;
} index_places;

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

/* All column indexes come first and then all offset indexes, so that either kind is one read. */
static void write_indexes(thrift_writer *thrift, parquet_group *const *groups, size_t group_count,
                          size_t column_count, int64_t offset, index_places *places)
{
    byte_buffer *out = thrift->out;
    for (size_t i = 0; i < group_count * column_count; i++) {
        const column_chunk *chunk = &groups[i / column_count]->columns[i % column_count].chunk;
        places[i].column_index = offset + (int64_t)out->size;
        thrift_embed(thrift, THRIFT_ITEM, buffer_text(&chunk->column_index));
    }
    for (size_t i = 0; i < group_count * column_count; i++) {
        places[i].offset_index = offset + (int64_t)out->size;
        write_offset_index(thrift, &groups[i / column_count]->columns[i % column_count].chunk);
        places[i].offset_index_size = offset + (int64_t)out->size - places[i].offset_index;
    }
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

static void write_row_group(thrift_writer *thrift, const parquet_group *group,
                            const index_places *places)
{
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
        thrift_i64(thrift, 4, places[i].offset_index);
        thrift_i32(thrift, 5, places[i].offset_index_size);
        if (chunk->column_index.size > 0) {
            thrift_i64(thrift, 6, places[i].column_index);
            thrift_i32(thrift, 7, (int64_t)chunk->column_index.size);
        }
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

static bool pandas_would_lose_digits(const parquet_field *column, parquet_group *const *groups,
                                     size_t group_count)
{
    bool has_nulls = false;
    bool exceeds_float64 = false;
    for (size_t i = 0; i < group_count; i++) {
        const column_chunk *chunk = &groups[i]->columns[column->first_column].chunk;
        has_nulls |= chunk->null_count > 0;
        exceeds_float64 |= chunk->exceeds_float64;
    }
    return has_nulls && exceeds_float64 && column->parent->parent == NULL;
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
static bool describe_for_pandas(const parquet_schema *schema, parquet_group *const *groups,
                                size_t group_count, byte_buffer *out)
{
    for (size_t i = 0; i < schema->columns.count; i++) {
        const parquet_field *column = schema->columns.items[i];
        if (pandas_would_lose_digits(column, groups, group_count) &&
            !append_pandas_column(column, out))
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
                             parquet_group *const *groups, size_t group_count)
{
    byte_buffer pandas = {0};
    byte_buffer arrow = {0};
    key_value entries[2];
    size_t count = 0;
    thrift->has_failed |= !describe_for_pandas(schema, groups, group_count, &pandas);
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

static void write_file_metadata(thrift_writer *thrift, const parquet_schema *schema,
                                parquet_group *const *groups, size_t group_count,
                                const index_places *places)
{
    int64_t row_count = 0;
    for (size_t i = 0; i < group_count; i++)
        row_count += groups[i]->row_count;
    thrift_begin(thrift, THRIFT_ITEM);
    thrift_i32(thrift, 1, schema->options.version);
    schema_elements_write(thrift, 2, schema);
    thrift_i64(thrift, 3, row_count);
    thrift_list(thrift, 4, THRIFT_STRUCT, group_count);
    for (size_t i = 0; i < group_count; i++)
        write_row_group(thrift, groups[i], places + i * schema->columns.count);
    write_key_values(thrift, 5, schema, groups, group_count);
    thrift_binary(thrift, 6, TEXT("rowmill version " ROWMILL_VERSION));
    /* Each column's bounds are in the order of its type. */
    thrift_list(thrift, 7, THRIFT_STRUCT, schema->columns.count);
    for (size_t i = 0; i < schema->columns.count; i++) {
        thrift_begin(thrift, THRIFT_ITEM);
        thrift_empty(thrift, 1);
        thrift_end(thrift);
    }
    thrift_end(thrift);
}

rowmill_status footer_write(const parquet_schema *schema, parquet_group *const *groups,
                            size_t group_count, int64_t offset, byte_buffer *out,
                            rowmill_error *error)
{
    index_places *places = calloc(group_count * schema->columns.count + 1, sizeof *places);
    if (places == NULL)
        return error_out_of_memory(error);
    thrift_writer thrift = {.out = out};
    write_indexes(&thrift, groups, group_count, schema->columns.count, offset, places);
    size_t start = out->size;
    write_file_metadata(&thrift, schema, groups, group_count, places);
    free(places);
    size_t size = out->size - start;
    if (size > INT32_MAX)
        return rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                                 "the Parquet footer is over 2 GiB (try a larger row_group_size)");
    if (thrift.has_failed || !buffer_append(out, &(uint32_t){(uint32_t)size}, sizeof(uint32_t)) ||
        !buffer_append(out, PARQUET_MAGIC, strlen(PARQUET_MAGIC)))
        return error_out_of_memory(error);
    return ROWMILL_OK;
}
