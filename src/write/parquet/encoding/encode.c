#include "write/parquet/encoding/encode.h"

#include <stdlib.h>

#include "write/parquet/encoding/bits.h"
#include "write/parquet/encoding/varint.h"

bool encoding_suits(page_encoding encoding, physical_type type)
{
    switch (encoding) {
    case ENCODING_DELTA:
        return type == PHYSICAL_INT32 || type == PHYSICAL_INT64;
    case ENCODING_DELTA_LENGTHS:
    case ENCODING_DELTA_PREFIXES:
        return type == PHYSICAL_BYTE_ARRAY;
    case ENCODING_BYTE_STREAM_SPLIT:
        return type == PHYSICAL_FLOAT || type == PHYSICAL_DOUBLE;
    default:
        return encoding == ENCODING_PLAIN;
    }
}

size_t values_plain_size(value_list values)
{
    size_t size = values.count * physical_width(values.type);
    if (values.type == PHYSICAL_BYTE_ARRAY)
        for (size_t i = 0; i < values.count; i++)
            size += values.texts[i].size;
    return size;
}

/* A copy of a fixed size has no branch on the size to mispredict. */
HOT_INLINE char *copy_text(char *out, rowmill_text text)
{
    if (text.size <= TEXT_PADDING)
        memcpy(out, text.data, TEXT_PADDING);
    else
        memcpy(out, text.data, text.size);
    return out + text.size;
}

char *texts_write_plain(value_list values, char *out)
{
    size_t length_size = values.type == PHYSICAL_BYTE_ARRAY ? sizeof(uint32_t) : 0;
    for (size_t i = 0; i < values.count; i++) {
        rowmill_text text = values.texts[i];
        memcpy(out, &(uint32_t){(uint32_t)text.size}, sizeof(uint32_t));
        out = copy_text(out + length_size, text);
    }
    return out;
}

void texts_read_plain(const char *plain, physical_type type, size_t count, rowmill_text *texts)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t size = DECIMAL_SIZE;
        if (type == PHYSICAL_BYTE_ARRAY) {
            memcpy(&size, plain, sizeof size);
            plain += sizeof size;
        }
        texts[i] = (rowmill_text){plain, size};
        plain += size;
    }
}

static char *write_booleans(value_list values, char *out)
{
    for (size_t first = 0; first < values.count; first += 8) {
        uint64_t byte = 0;
        for (size_t i = 0; i < MIN(values.count - first, 8); i++)
            byte |= values.words[first + i] << i;
        *out++ = (char)byte;
    }
    return out;
}

static char *write_plain(value_list values, char *out)
{
    if (is_text_type(values.type))
        return texts_write_plain(values, out);
    if (values.type == PHYSICAL_BOOLEAN)
        return write_booleans(values, out);
    if (physical_width(values.type) == sizeof(uint64_t))
        return mempcpy(out, values.words, values.count * sizeof(uint64_t));
    for (size_t i = 0; i < values.count; i++)
        memcpy(out + i * sizeof(uint32_t), &values.words[i], sizeof(uint32_t));
    return out + values.count * sizeof(uint32_t);
}

static char *write_byte_streams(value_list values, char *out)
{
    for (size_t byte = 0; byte < physical_width(values.type); byte++, out += values.count)
        for (size_t i = 0; i < values.count; i++)
            out[i] = (char)(values.words[i] >> 8 * byte);
    return out;
}

static char *write_miniblock(const uint64_t *deltas, unsigned width, char *out)
{
    bit_writer writer = {.out = out};
    for (size_t i = 0; i < DELTA_MINIBLOCK; i++) {
        bits_put(&writer, deltas[i] & UINT32_MAX, MIN(width, 32));
        if (width > 32)
            bits_put(&writer, deltas[i] >> 32, width - 32);
    }
    return writer.out;
}

/* Differences wrap at the width of the type, so that none needs more bits than the type has. */
static int64_t wrap(uint64_t word, physical_type type)
{
    return type == PHYSICAL_INT32 ? (int32_t)word : (int64_t)word;
}

/* Writes the `count` differences between the `count` + 1 words. */
static char *write_delta_block(const uint64_t *words, size_t count, physical_type type, char *out)
{
    uint64_t deltas[DELTA_BLOCK] = {0};
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        int64_t delta = wrap(words[i + 1] - words[i], type);
        deltas[i] = (uint64_t)delta;
        least = MIN(least, delta);
    }
    for (size_t i = 0; i < count; i++)
        deltas[i] -= (uint64_t)least;
    char *widths = varint_write(out, to_zigzag(least));
    out = widths + DELTA_BLOCK / DELTA_MINIBLOCK;
    for (size_t first = 0; first < DELTA_BLOCK; first += DELTA_MINIBLOCK) {
        uint64_t all_bits = 0;
        for (size_t i = 0; i < DELTA_MINIBLOCK; i++)
            all_bits |= deltas[first + i];
        *widths++ = (char)bit_width(all_bits);
        out = write_miniblock(deltas + first, bit_width(all_bits), out);
    }
    return out;
}

static char *write_deltas(const uint64_t *words, size_t count, physical_type type, char *out)
{
    out = varint_write(out, DELTA_BLOCK);
    out = varint_write(out, DELTA_BLOCK / DELTA_MINIBLOCK);
    out = varint_write(out, count);
    out = varint_write(out, count > 0 ? to_zigzag(wrap(words[0], type)) : 0);
    for (size_t first = 0; first + 1 < count; first += DELTA_BLOCK)
        out = write_delta_block(words + first, MIN(count - 1 - first, DELTA_BLOCK), type, out);
    return out;
}

/* Some readers check each suffix as UTF-8, so a prefix never ends inside a character. */
static size_t shared_prefix(rowmill_text previous, rowmill_text text)
{
    size_t size = 0;
    while (size < MIN(previous.size, text.size) && previous.data[size] == text.data[size])
        size++;
    while (size > 0 && size < text.size && (text.data[size] & 0xC0) == 0x80)
        size--;
    return size;
}

/* Returns NULL if memory runs out. */
static char *write_delta_texts(value_list values, bool shares_prefixes, char *out)
{
    uint64_t *lengths = calloc(values.count + 1, sizeof *lengths);
    if (lengths == NULL)
        return NULL;
    if (shares_prefixes) {
        for (size_t i = 1; i < values.count; i++)
            lengths[i] = shared_prefix(values.texts[i - 1], values.texts[i]);
        out = write_deltas(lengths, values.count, PHYSICAL_INT32, out);
    }
    for (size_t i = 0; i < values.count; i++)
        lengths[i] = values.texts[i].size - lengths[i];
    out = write_deltas(lengths, values.count, PHYSICAL_INT32, out);
    for (size_t i = 0; i < values.count; i++)
        out = mempcpy(out, values.texts[i].data + values.texts[i].size - lengths[i], lengths[i]);
    free(lengths);
    return out;
}

bool values_encode(value_list values, page_encoding encoding, byte_buffer *out)
{
    /* Beyond the plain size, deltas may take a second length for each text, a header for each
     * block, and the padding of a last miniblock. */
    size_t extra = encoding == ENCODING_PLAIN ? TEXT_PADDING : 5 * values.count + 1024;
    if (!buffer_reserve(out, values_plain_size(values) + extra))
        return false;
    char *end = out->data + out->size;
    if (encoding == ENCODING_PLAIN)
        end = write_plain(values, end);
    else if (encoding == ENCODING_DELTA)
        end = write_deltas(values.words, values.count, values.type, end);
    else if (encoding == ENCODING_BYTE_STREAM_SPLIT)
        end = write_byte_streams(values, end);
    else
        end = write_delta_texts(values, encoding == ENCODING_DELTA_PREFIXES, end);
    if (end == NULL)
        return false;
    out->size = (size_t)(end - out->data);
    return true;
}
