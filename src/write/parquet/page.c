#include "write/parquet/page.h"

#include "write/parquet/encoding/bits.h"
#include "write/parquet/encoding/thrift.h"

enum { SAMPLE_VALUES = 4096, SAMPLE_TEXT_SIZE = 32 << 10 };

bool page_begin(parquet_encoder *encoder)
{
    encoder->body.size = 0;
    for (size_t kind = 0; kind < LEVEL_KINDS; kind++) {
        const byte_buffer *levels = &encoder->levels[kind];
        uint32_t size = (uint32_t)levels->size;
        if (size > 0 && (!buffer_append(&encoder->body, &size, sizeof size) ||
                         !buffer_append(&encoder->body, levels->data, size)))
            return false;
    }
    return true;
}

value_list page_sample(value_list values)
{
    values.count = MIN(values.count, SAMPLE_VALUES);
    if (!is_text_type(values.type))
        return values;
    size_t count = 0;
    for (size_t size = 0; count < values.count && size < SAMPLE_TEXT_SIZE; count++)
        size += values.texts[count].size;
    return values_slice(values, 0, count);
}

static bool measure_trial(parquet_encoder *encoder, const parquet_options *options, size_t *size)
{
    rowmill_text compressed;
    if (!compressor_run(&encoder->compressor, options->compression, buffer_text(&encoder->trial),
                        &compressed))
        return false;
    *size = compressed.size;
    return true;
}

bool page_try_values(parquet_encoder *encoder, const parquet_options *options,
                     const parquet_field *column, value_list values, page_encoding *best,
                     size_t *size)
{
    *size = SIZE_MAX;
    page_encoding last = column->allows_new_encodings ? ENCODING_COUNT - 1 : ENCODING_PLAIN;
    for (page_encoding encoding = ENCODING_PLAIN; encoding <= last; encoding++) {
        if (!encoding_suits(encoding, values.type))
            continue;
        size_t tried_size;
        encoder->trial.size = 0;
        if (!values_encode(values, encoding, &encoder->trial) ||
            !measure_trial(encoder, options, &tried_size))
            return false;
        if (tried_size < *size) {
            *size = tried_size;
            *best = encoding;
        }
    }
    return true;
}

bool page_put_values(parquet_encoder *encoder, const parquet_options *options,
                     const parquet_field *column, value_list values, page_record *page)
{
    page_encoding encoding = ENCODING_PLAIN;
    size_t size;
    if (column->allows_new_encodings && values.count > 1 &&
        !page_try_values(encoder, options, column, page_sample(values), &encoding, &size))
        return false;
    page->encoding = (uint8_t)encoding;
    return values_encode(values, encoding, &encoder->body);
}

static bool append_ids(const parquet_options *options, const uint32_t *ids, size_t count,
                       byte_buffer *out)
{
    uint32_t all_bits = 1;
    for (size_t i = 0; i < count; i++)
        all_bits |= ids[i];
    unsigned width = bit_width(all_bits);
    if (!buffer_reserve(out, 1 + hybrid_capacity(count, width)))
        return false;
    out->data[out->size++] = (char)width;
    out->size +=
        KERNEL_PICK(write_hybrid, options->kernel)(ids, count, width, out->data + out->size);
    return true;
}

bool page_try_ids(parquet_encoder *encoder, const parquet_options *options, const uint32_t *ids,
                  size_t count, size_t *size)
{
    encoder->trial.size = 0;
    return append_ids(options, ids, count, &encoder->trial) &&
           measure_trial(encoder, options, size);
}

bool page_put_ids(parquet_encoder *encoder, const parquet_options *options, const uint32_t *ids,
                  size_t count, page_record *page)
{
    page->encoding = ENCODING_DICTIONARY;
    return append_ids(options, ids, count, &encoder->body);
}

static bool write_header(const page_record *page, byte_buffer *out)
{
    thrift_writer thrift = {.out = out};
    thrift_begin(&thrift, THRIFT_ITEM);
    thrift_i32(&thrift, 1, page->type);
    thrift_i32(&thrift, 2, page->uncompressed_size);
    thrift_i32(&thrift, 3, page->compressed_size);
    thrift_begin(&thrift, page->type == DATA_PAGE ? 5 : 7);
    thrift_i32(&thrift, 1, page->value_count + page->null_count);
    thrift_i32(&thrift, 2, page->encoding);
    if (page->type == DATA_PAGE) {
        thrift_i32(&thrift, 3, ENCODING_RLE); /* definition_level_encoding */
        thrift_i32(&thrift, 4, ENCODING_RLE); /* repetition_level_encoding */
    }
    thrift_end(&thrift);
    thrift_end(&thrift);
    return !thrift.has_failed;
}

bool page_end(parquet_encoder *encoder, const parquet_options *options, page_record *page)
{
    rowmill_text compressed;
    if (!compressor_run(&encoder->compressor, options->compression, buffer_text(&encoder->body),
                        &compressed))
        return false;
    page->uncompressed_size = (uint32_t)encoder->body.size;
    page->compressed_size = (uint32_t)compressed.size;
    size_t start = encoder->pages.size;
    if (!write_header(page, &encoder->pages))
        return false;
    page->header_size = (uint16_t)(encoder->pages.size - start);
    return buffer_append(&encoder->pages, compressed.data, compressed.size);
}
