#include "write/parquet/read_back.h"

#include <stdlib.h>

#include "base/error.h"
#include "write/parquet/encoding/bits.h"
#include "write/parquet/encoding/decode.h"

enum { BODY_PADDING = BITS_PADDING + TEXT_PADDING };

typedef struct {
    parquet_encoder *encoder;
    const parquet_options *options;
    const parquet_output *output;
    const parquet_field *column;
    byte_buffer compressed;
    byte_buffer dictionary; /* The body of the dictionary page. */
    byte_buffer body;       /* The body of a data page. */
    rowmill_error *error;
} chunk_reader;

rowmill_status read_back_error(const parquet_field *column, rowmill_error *error)
{
    return field_error(column, ROWMILL_IO_ERROR, "the output does not read back as it was written",
                       error);
}

static rowmill_status read_body(chunk_reader *reader, const page_record *page, int64_t offset,
                                byte_buffer *body)
{
    body->size = 0;
    if (!buffer_reserve(&reader->compressed, page->compressed_size) ||
        !buffer_reserve(body, page->uncompressed_size + BODY_PADDING))
        return error_out_of_memory(reader->error);
    rowmill_text compressed = {reader->compressed.data, page->compressed_size};
    rowmill_status status =
        reader->output->read(reader->output->context, offset + page->header_size,
                             reader->compressed.data, compressed.size, reader->error);
    if (status != ROWMILL_OK)
        return status;
    body->size = page->uncompressed_size;
    memset(body->data + body->size, 0, BODY_PADDING);
    if (!page_decompress(reader->options->compression.codec, compressed, body->data, body->size))
        return read_back_error(reader->column, reader->error);
    return ROWMILL_OK;
}

static rowmill_status take_levels(const chunk_reader *reader, rowmill_text *body)
{
    for (size_t kind = 0; kind < LEVEL_KINDS; kind++) {
        byte_buffer *levels = &reader->encoder->levels[kind];
        levels->size = 0;
        if (kind == REPETITION_LEVELS && reader->column->repetition == 0)
            continue;
        uint32_t size;
        if (!text_take(body, &size, sizeof size) || size > body->size)
            return read_back_error(reader->column, reader->error);
        if (!buffer_append(levels, text_take_text(body, size).data, size))
            return error_out_of_memory(reader->error);
    }
    return ROWMILL_OK;
}

/* Finds the values of a page that has plain ones, or ids of plain ones. */
static bool locate_values(const chunk_reader *reader, const page_record *page, rowmill_text body,
                          rowmill_text *plain)
{
    uint32_t *ids = reader->encoder->ids.items;
    if (page->encoding != ENCODING_DICTIONARY) {
        *plain = body;
        for (uint32_t i = 0; i < page->value_count; i++)
            ids[i] = i;
        return true;
    }
    *plain = buffer_text(&reader->dictionary);
    uint8_t width;
    return text_take(&body, &width, 1) && decode_hybrid(body, width, page->value_count, ids);
}

static bool decode_values(const chunk_reader *reader, const page_record *page, rowmill_text body)
{
    physical_type type = reader->column->physical;
    size_t width = physical_width(type);
    value_buffer *out = &reader->encoder->values;
    if (page->encoding == ENCODING_DELTA) {
        if (!decode_deltas(body, page->value_count, out->words.items))
            return false;
    } else {
        rowmill_text plain;
        if (!locate_values(reader, page, body, &plain))
            return false;
        for (size_t i = 0; i < page->value_count; i++) {
            size_t start = reader->encoder->ids.items[i] * width;
            if (start + width > plain.size)
                return false;
            if (is_text_type(type))
                out->texts.items[i] = (rowmill_text){plain.data + start, width};
            else
                out->words.items[i] = load_word(plain.data + start);
        }
    }
    bool is_unsigned = reader->column->type.id == TYPE_UINT32;
    for (size_t i = 0; type == PHYSICAL_INT32 && i < page->value_count; i++) {
        uint64_t *word = &out->words.items[i];
        *word = is_unsigned ? (uint32_t)*word : (uint64_t)(int32_t)*word;
    }
    return true;
}

static rowmill_status read_data_page(chunk_reader *reader, const page_record *page, int64_t offset,
                                     read_back_extent extent, fragment_list *out)
{
    parquet_encoder *encoder = reader->encoder;
    rowmill_status status = read_body(reader, page, offset, &reader->body);
    if (status != ROWMILL_OK)
        return status;
    rowmill_text body = buffer_text(&reader->body);
    status = take_levels(reader, &body);
    if (status != ROWMILL_OK)
        return status;
    size_t count = extent == READ_LEVELS ? 0 : page->value_count;
    value_list values;
    if (!value_buffer_prepare(&encoder->values, reader->column->physical, count, &values) ||
        !ARRAY_MAKE_ROOM(&encoder->ids, count))
        return error_out_of_memory(reader->error);
    if (count > 0 && !decode_values(reader, page, body))
        return read_back_error(reader->column, reader->error);
    return fragment_add(encoder, reader->options, reader->column, page->row_count,
                        page->null_count + page->value_count - count, values, out, reader->error);
}

rowmill_status chunk_read_back(parquet_encoder *encoder, const parquet_options *options,
                               const parquet_output *output, const parquet_field *column,
                               const column_chunk *chunk, read_back_extent extent,
                               fragment_list *out, rowmill_error *error)
{
    chunk_reader reader = {
        .encoder = encoder, .options = options, .output = output, .column = column, .error = error};
    rowmill_status status = ROWMILL_OK;
    int64_t offset = chunk->offset;
    for (size_t i = 0; i < chunk->pages.count && status == ROWMILL_OK; i++) {
        const page_record *page = &chunk->pages.items[i];
        if (page->type == DATA_PAGE)
            status = read_data_page(&reader, page, offset, extent, out);
        else if (extent == READ_LEVELS_AND_VALUES)
            status = read_body(&reader, page, offset, &reader.dictionary);
        offset += (int64_t)page_size(page);
    }
    buffer_free(&reader.compressed);
    buffer_free(&reader.dictionary);
    buffer_free(&reader.body);
    return status;
}
