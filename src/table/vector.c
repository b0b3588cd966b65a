#include "table/vector.h"

#include "base/text.h"

vector vector_of(value_type type)
{
    return (vector){
        .type = type, .width = (uint8_t)type_width(type), .has_offsets = type.id == TYPE_STRING};
}

vector vector_of_lists(void)
{
    return (vector){.width = sizeof(int32_t), .has_offsets = true};
}

vector vector_of_structs(void)
{
    return (vector){0};
}

void vector_free(vector *entries)
{
    block_free(&entries->values);
    block_free(&entries->chars);
    block_free(&entries->validity);
}

static size_t value_bytes(const vector *entries, int64_t length)
{
    return (size_t)(length + entries->has_offsets) * entries->width;
}

static size_t bitmap_bytes(int64_t length)
{
    return (size_t)length / 8 + 1;
}

static bool reserve_validity(vector *entries, slab_allocator *memory, int64_t capacity)
{
    size_t kept = entries->validity.capacity;
    if (!block_grow(&entries->validity, memory, bitmap_bytes(capacity), kept))
        return false;
    memset(entries->validity.data + kept, 0xFF, entries->validity.capacity - kept);
    return true;
}

bool vector_reserve(vector *entries, slab_allocator *memory, int64_t length, int64_t capacity)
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

bool vector_allow_nulls(vector *entries, slab_allocator *memory, int64_t capacity)
{
    return entries->validity.data != NULL || reserve_validity(entries, memory, capacity);
}

bool vector_start_with_nulls(vector *entries, slab_allocator *memory, int64_t count,
                             int64_t capacity)
{
    if (!vector_allow_nulls(entries, memory, capacity))
        return false;
    memset(entries->validity.data, 0, (size_t)count / 8);
    entries->validity.data[count / 8] = (char)(0xFFU << (count % 8));
    if (entries->width > 0)
        memset(entries->values.data, 0, value_bytes(entries, count));
    return true;
}

bool vector_store_text(vector *entries, slab_allocator *memory, int64_t index, rowmill_text text,
                       size_t expected_chars)
{
    int32_t *offset = vector_offsets(entries) + index;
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

static size_t char_bytes(const vector *entries, int64_t length)
{
    return entries->chars.data == NULL ? 0 : (size_t)vector_extent(entries, length);
}

bool vector_copy(const vector *entries, slab_allocator *memory, int64_t length, vector *copy)
{
    *copy = (vector){
        .type = entries->type, .width = entries->width, .has_offsets = entries->has_offsets};
    if (copy_block(&entries->values, value_bytes(entries, length), memory, &copy->values) &&
        copy_block(&entries->chars, char_bytes(entries, length), memory, &copy->chars) &&
        copy_block(&entries->validity, bitmap_bytes(length), memory, &copy->validity))
        return true;
    vector_free(copy);
    return false;
}

size_t vector_bytes_used(const vector *entries, int64_t length)
{
    if (length == 0)
        return 0;
    return value_bytes(entries, length) + char_bytes(entries, length) +
           (entries->validity.data == NULL ? 0 : bitmap_bytes(length));
}

void vector_mark_valid(vector *entries, int64_t from, int64_t to)
{
    uint8_t *bits = (uint8_t *)entries->validity.data;
    for (int64_t index = from; bits != NULL && index < to; index++)
        bits[index >> 3] |= (uint8_t)(1U << (index & 7));
}

int64_t vector_count_nulls(const vector *entries, int64_t length)
{
    if (entries->validity.data == NULL)
        return 0;
    int64_t nulls = 0;
    int64_t index = 0;
    for (; index + 64 <= length; index += 64)
        nulls += __builtin_popcountll(~load_word(entries->validity.data + index / 8));
    for (; index < length; index++)
        nulls += !vector_is_valid(entries, index);
    return nulls;
}

rowmill_value vector_value(const vector *entries, int64_t index, char spare[VALUE_TEXT_CAPACITY])
{
    if (entries->type.id == TYPE_STRING)
        return (rowmill_value){.kind = ROWMILL_TEXT, .as.text = vector_text(entries, index)};
    scalar stored = {.decimal = 0};
    memcpy(&stored, entries->values.data + index * entries->width, entries->width);
    return value_from_scalar(entries->type, &stored, spare);
}

static conversion convert_entry(const vector *from, vector *to, slab_allocator *memory,
                                int64_t index, int64_t capacity, const spelling *written)
{
    char spare[VALUE_TEXT_CAPACITY];
    rowmill_value value = {.kind = ROWMILL_NULL};
    if (vector_is_valid(from, index))
        value = vector_value(from, index, spare);

    if (value.kind != ROWMILL_NULL && to->type.id == TYPE_STRING) {
        rowmill_text text = value_print(&value, spare);
        bool fits = (size_t)vector_extent(to, index) + text.size <= MAX_CHARS;
        return fits && vector_store_text(to, memory, index, text, 0) ? CONVERTED
                                                                     : CONVERSION_OUT_OF_MEMORY;
    }

    scalar stored = {.decimal = 0};
    read_result read = READ_BLANK;
    if (value.kind == ROWMILL_TEXT)
        read = value_read(value.as.text, to->type, written, &stored);
    else if (value.kind != ROWMILL_NULL)
        read = value_cast(&value, to->type, &stored) ? READ_OK : READ_MISFIT;

    if (read == READ_OK)
        vector_store_scalar(to, index, &stored);
    else if (read != READ_BLANK)
        return CONVERSION_LOSSY;
    else if (vector_allow_nulls(to, memory, capacity))
        vector_store_null(to, index);
    else
        return CONVERSION_OUT_OF_MEMORY;
    return CONVERTED;
}

conversion vector_convert(vector *entries, slab_allocator *memory, int64_t length, int64_t capacity,
                          value_type type, const spelling *written)
{
    vector converted = vector_of(type);
    conversion result = CONVERTED;
    if (capacity > 0 && !vector_reserve(&converted, memory, 0, capacity))
        result = CONVERSION_OUT_OF_MEMORY;
    for (int64_t index = 0; index < length && result == CONVERTED; index++)
        result = convert_entry(entries, &converted, memory, index, capacity, written);
    vector_free(result == CONVERTED ? entries : &converted);
    if (result == CONVERTED)
        *entries = converted;
    return result;
}
