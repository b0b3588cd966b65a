#include "table/column/buffers.h"

#include <assert.h>

#include "base/text.h"

column_buffers buffers_of(value_type type)
{
    return (column_buffers){
        .type = type, .width = (uint8_t)type_width(type), .has_offsets = type_has_offsets(type)};
}

column_buffers buffers_of_lists(void)
{
    return (column_buffers){.width = sizeof(int32_t), .has_offsets = true};
}

column_buffers buffers_of_structs(void)
{
    return (column_buffers){0};
}

void buffers_free(column_buffers *buffers)
{
    block_free(&buffers->values);
    block_free(&buffers->chars);
    block_free(&buffers->validity);
}

static size_t value_bytes(const column_buffers *buffers, int64_t length)
{
    return (size_t)(length + buffers->has_offsets) * buffers->width;
}

static size_t bitmap_bytes(int64_t length)
{
    return (size_t)length / 8 + 1;
}

/* New bits are set, so that storing a value never has to touch the bitmap. */
static bool reserve_validity(column_buffers *buffers, slab_allocator *memory, int64_t capacity)
{
    size_t kept = buffers->validity.capacity;
    if (!block_grow(&buffers->validity, memory, bitmap_bytes(capacity), kept))
        return false;
    memset(buffers->validity.data + kept, 0xFF, buffers->validity.capacity - kept);
    return true;
}

bool buffers_reserve(column_buffers *buffers, slab_allocator *memory, int64_t length,
                     int64_t capacity)
{
    assert(length <= capacity);
    if (buffers->validity.data != NULL && !reserve_validity(buffers, memory, capacity))
        return false;
    if (buffers->width == 0)
        return true;
    bool is_new = buffers->values.data == NULL;
    /* A store writes a whole `scalar` whatever the width, so the last entry needs spare room. */
    size_t size = value_bytes(buffers, capacity) + sizeof(scalar);
    if (!block_grow(&buffers->values, memory, size, is_new ? 0 : value_bytes(buffers, length)))
        return false;
    if (is_new)
        memset(buffers->values.data, 0, sizeof(scalar));
    return true;
}

bool buffers_allow_nulls(column_buffers *buffers, slab_allocator *memory, int64_t capacity)
{
    return buffers->validity.data != NULL || reserve_validity(buffers, memory, capacity);
}

bool buffers_start_with_nulls(column_buffers *buffers, slab_allocator *memory, int64_t count,
                              int64_t capacity)
{
    assert(count <= capacity);
    if (!buffers_allow_nulls(buffers, memory, capacity))
        return false;
    memset(buffers->validity.data, 0, (size_t)count / 8);
    buffers->validity.data[count / 8] = (char)(0xFFU << (count % 8));
    if (buffers->width > 0)
        memset(buffers->values.data, 0, value_bytes(buffers, count));
    return true;
}

bool buffers_store_text(column_buffers *buffers, slab_allocator *memory, int64_t index,
                        rowmill_text text, size_t expected_chars)
{
    assert(type_has_offsets(buffers->type));
    int32_t *offset = buffers_offsets(buffers) + index;
    size_t start = (size_t)offset[0];
    size_t end = start + text.size;
    if (end + COPY_SLACK > buffers->chars.capacity) {
        size_t wanted = expected_chars > end ? expected_chars : end + MAX(start, 256);
        if (!block_grow(&buffers->chars, memory, MIN(wanted, MAX_CHARS) + COPY_SLACK, start))
            return false;
    }
    if (text.size > 0)
        memcpy(buffers->chars.data + start, text.data, text.size);
    offset[1] = (int32_t)end;
    return true;
}

static bool copy_block(const block *from, size_t size, slab_allocator *memory, block *to)
{
    if (from->data == NULL || size == 0)
        return true;
    if (!block_grow(to, memory, size, 0))
        return false;
    memcpy(to->data, from->data, size);
    return true;
}

static size_t char_bytes(const column_buffers *buffers, int64_t length)
{
    return buffers->chars.data == NULL ? 0 : (size_t)buffers_extent(buffers, length);
}

bool buffers_copy(const column_buffers *buffers, slab_allocator *memory, int64_t length,
                  column_buffers *copy)
{
    *copy = (column_buffers){
        .type = buffers->type, .width = buffers->width, .has_offsets = buffers->has_offsets};
    if (copy_block(&buffers->values, value_bytes(buffers, length), memory, &copy->values) &&
        copy_block(&buffers->chars, char_bytes(buffers, length), memory, &copy->chars) &&
        copy_block(&buffers->validity, bitmap_bytes(length), memory, &copy->validity))
        return true;
    buffers_free(copy);
    return false;
}

void buffers_keep(column_buffers *buffers, int64_t length, const int32_t *kept, int64_t count)
{
    char *validity = buffers->validity.data;
    size_t width = buffers->width;
    for (int64_t i = 0; i < count; i++) {
        if (width > 0)
            memmove(buffers->values.data + (size_t)(i + buffers->has_offsets) * width,
                    buffers->values.data + (size_t)(kept[i] + buffers->has_offsets) * width, width);
        if (buffers_is_valid(buffers, kept[i]))
            buffers_mark_valid(buffers, i, i + 1);
        else
            ((uint8_t *)validity)[i >> 3] &= (uint8_t) ~(1U << (i & 7));
    }
    if (validity == NULL)
        return;
    ((uint8_t *)validity)[count / 8] |= (uint8_t)(0xFFU << (count % 8));
    memset(validity + bitmap_bytes(count), 0xFF, bitmap_bytes(length) - bitmap_bytes(count));
}

size_t buffers_bytes_used(const column_buffers *buffers, int64_t length)
{
    if (length == 0)
        return 0;
    return value_bytes(buffers, length) + char_bytes(buffers, length) +
           (buffers->validity.data == NULL ? 0 : bitmap_bytes(length));
}

void buffers_mark_valid(column_buffers *buffers, int64_t from, int64_t to)
{
    uint8_t *bits = (uint8_t *)buffers->validity.data;
    for (int64_t index = from; bits != NULL && index < to; index++)
        bits[index >> 3] |= (uint8_t)(1U << (index & 7));
}

int64_t buffers_count_nulls(const column_buffers *buffers, int64_t length)
{
    if (buffers->validity.data == NULL)
        return 0;
    int64_t nulls = 0;
    int64_t index = 0;
    for (; index + 64 <= length; index += 64)
        nulls += __builtin_popcountll(~load_word(buffers->validity.data + index / 8));
    for (; index < length; index++)
        nulls += !buffers_is_valid(buffers, index);
    return nulls;
}

rowmill_value buffers_value(const column_buffers *buffers, int64_t index,
                            char spare[PRINT_CAPACITY])
{
    if (type_has_offsets(buffers->type))
        return (rowmill_value){.kind = ROWMILL_TEXT, .as.text = buffers_text(buffers, index)};
    scalar stored = {.decimal = 0};
    memcpy(&stored, buffers->values.data + index * buffers->width, buffers->width);
    return value_from_scalar(buffers->type, &stored, spare);
}

static conversion convert_entry(const column_buffers *from, column_buffers *to,
                                slab_allocator *memory, int64_t index, int64_t capacity,
                                const spelling *written)
{
    char spare[PRINT_CAPACITY];
    rowmill_value value = {.kind = ROWMILL_NULL};
    if (buffers_is_valid(from, index))
        value = buffers_value(from, index, spare);

    if (value.kind != ROWMILL_NULL && type_has_offsets(to->type)) {
        rowmill_text text = value_print(&value, spare);
        bool fits = (size_t)buffers_extent(to, index) + text.size <= MAX_CHARS;
        return fits && buffers_store_text(to, memory, index, text, 0) ? CONVERTED
                                                                      : CONVERSION_OUT_OF_MEMORY;
    }

    scalar stored = {.decimal = 0};
    read_result read = READ_BLANK;
    if (value.kind == ROWMILL_TEXT)
        read = value_read(value.as.text, to->type, written, &stored);
    else if (value.kind != ROWMILL_NULL)
        read = value_cast(&value, to->type, &stored) ? READ_OK : READ_MISFIT;

    if (read == READ_OK)
        buffers_store_scalar(to, index, &stored);
    else if (read != READ_BLANK)
        return CONVERSION_LOSSY;
    else if (buffers_allow_nulls(to, memory, capacity))
        buffers_store_null(to, index);
    else
        return CONVERSION_OUT_OF_MEMORY;
    return CONVERTED;
}

conversion buffers_convert(column_buffers *buffers, slab_allocator *memory, int64_t length,
                           int64_t capacity, value_type type, const spelling *written)
{
    column_buffers converted = buffers_of(type);
    conversion result = CONVERTED;
    if (capacity > 0 && !buffers_reserve(&converted, memory, 0, capacity))
        result = CONVERSION_OUT_OF_MEMORY;
    for (int64_t index = 0; index < length && result == CONVERTED; index++)
        result = convert_entry(buffers, &converted, memory, index, capacity, written);
    buffers_free(result == CONVERTED ? buffers : &converted);
    if (result == CONVERTED)
        *buffers = converted;
    return result;
}
