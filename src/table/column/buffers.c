#include "table/column/buffers.h"

#include "base/text.h"

column_buffers buffers_of(value_type type)
{
    return (column_buffers){
        .type = type, .width = (uint8_t)type_width(type), .has_offsets = type.id == TYPE_STRING};
}

column_buffers buffers_of_lists(void)
{
    return (column_buffers){.width = sizeof(int32_t), .has_offsets = true};
}

column_buffers buffers_of_structs(void)
{
    return (column_buffers){0};
}

void buffers_free(column_buffers *entries)
{
    block_free(&entries->values);
    block_free(&entries->chars);
    block_free(&entries->validity);
}

static size_t value_bytes(const column_buffers *entries, int64_t length)
{
    return (size_t)(length + entries->has_offsets) * entries->width;
}

static size_t bitmap_bytes(int64_t length)
{
    return (size_t)length / 8 + 1;
}

static bool reserve_validity(column_buffers *entries, slab_allocator *memory, int64_t capacity)
{
    size_t kept = entries->validity.capacity;
    if (!block_grow(&entries->validity, memory, bitmap_bytes(capacity), kept))
        return false;
    memset(entries->validity.data + kept, 0xFF, entries->validity.capacity - kept);
    return true;
}

bool buffers_reserve(column_buffers *entries, slab_allocator *memory, int64_t length,
                     int64_t capacity)
{
    if (entries->validity.data != NULL && !reserve_validity(entries, memory, capacity))
        return false;
    if (entries->width == 0)
        return true;
    bool is_new = entries->values.data == NULL;
    /* Scalars and nulls are stored whole, whatever the width. */
    size_t size = value_bytes(entries, capacity) + sizeof(scalar);
    if (!block_grow(&entries->values, memory, size, is_new ? 0 : value_bytes(entries, length)))
        return false;
    if (is_new)
        memset(entries->values.data, 0, sizeof(scalar));
    return true;
}

bool buffers_allow_nulls(column_buffers *entries, slab_allocator *memory, int64_t capacity)
{
    return entries->validity.data != NULL || reserve_validity(entries, memory, capacity);
}

bool buffers_start_with_nulls(column_buffers *entries, slab_allocator *memory, int64_t count,
                              int64_t capacity)
{
    if (!buffers_allow_nulls(entries, memory, capacity))
        return false;
    memset(entries->validity.data, 0, (size_t)count / 8);
    entries->validity.data[count / 8] = (char)(0xFFU << (count % 8));
    if (entries->width > 0)
        memset(entries->values.data, 0, value_bytes(entries, count));
    return true;
}

bool buffers_store_text(column_buffers *entries, slab_allocator *memory, int64_t index,
                        rowmill_text text, size_t expected_chars)
{
    int32_t *offset = buffers_offsets(entries) + index;
    size_t start = (size_t)offset[0];
    size_t end = start + text.size;
    if (end + COPY_SLACK > entries->chars.capacity) {
        size_t wanted = expected_chars > end ? expected_chars : end + MAX(start, 256);
        if (!block_grow(&entries->chars, memory, MIN(wanted, MAX_CHARS) + COPY_SLACK, start))
            return false;
    }
    if (text.size > 0)
        memcpy(entries->chars.data + start, text.data, text.size);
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

static size_t char_bytes(const column_buffers *entries, int64_t length)
{
    return entries->chars.data == NULL ? 0 : (size_t)buffers_extent(entries, length);
}

bool buffers_copy(const column_buffers *entries, slab_allocator *memory, int64_t length,
                  column_buffers *copy)
{
    *copy = (column_buffers){
        .type = entries->type, .width = entries->width, .has_offsets = entries->has_offsets};
    if (copy_block(&entries->values, value_bytes(entries, length), memory, &copy->values) &&
        copy_block(&entries->chars, char_bytes(entries, length), memory, &copy->chars) &&
        copy_block(&entries->validity, bitmap_bytes(length), memory, &copy->validity))
        return true;
    buffers_free(copy);
    return false;
}

size_t buffers_bytes_used(const column_buffers *entries, int64_t length)
{
    if (length == 0)
        return 0;
    return value_bytes(entries, length) + char_bytes(entries, length) +
           (entries->validity.data == NULL ? 0 : bitmap_bytes(length));
}

void buffers_mark_valid(column_buffers *entries, int64_t from, int64_t to)
{
    uint8_t *bits = (uint8_t *)entries->validity.data;
    for (int64_t index = from; bits != NULL && index < to; index++)
        bits[index >> 3] |= (uint8_t)(1U << (index & 7));
}

int64_t buffers_count_nulls(const column_buffers *entries, int64_t length)
{
    if (entries->validity.data == NULL)
        return 0;
    int64_t nulls = 0;
    int64_t index = 0;
    for (; index + 64 <= length; index += 64)
        nulls += __builtin_popcountll(~load_word(entries->validity.data + index / 8));
    for (; index < length; index++)
        nulls += !buffers_is_valid(entries, index);
    return nulls;
}

rowmill_value buffers_value(const column_buffers *entries, int64_t index,
                            char spare[VALUE_TEXT_CAPACITY])
{
    if (entries->type.id == TYPE_STRING)
        return (rowmill_value){.kind = ROWMILL_TEXT, .as.text = buffers_text(entries, index)};
    scalar stored = {.decimal = 0};
    memcpy(&stored, entries->values.data + index * entries->width, entries->width);
    return value_from_scalar(entries->type, &stored, spare);
}

static conversion convert_entry(const column_buffers *from, column_buffers *to,
                                slab_allocator *memory, int64_t index, int64_t capacity,
                                const spelling *written)
{
    char spare[VALUE_TEXT_CAPACITY];
    rowmill_value value = {.kind = ROWMILL_NULL};
    if (buffers_is_valid(from, index))
        value = buffers_value(from, index, spare);

    if (value.kind != ROWMILL_NULL && to->type.id == TYPE_STRING) {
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

conversion buffers_convert(column_buffers *entries, slab_allocator *memory, int64_t length,
                           int64_t capacity, value_type type, const spelling *written)
{
    column_buffers converted = buffers_of(type);
    conversion result = CONVERTED;
    if (capacity > 0 && !buffers_reserve(&converted, memory, 0, capacity))
        result = CONVERSION_OUT_OF_MEMORY;
    for (int64_t index = 0; index < length && result == CONVERTED; index++)
        result = convert_entry(entries, &converted, memory, index, capacity, written);
    buffers_free(result == CONVERTED ? entries : &converted);
    if (result == CONVERTED)
        *entries = converted;
    return result;
}
