#include "write/parquet/arrow_values.h"

#include "base/error.h"

/* Values that lie side by side in the array. */
typedef struct {
    int64_t first;
    size_t count;
} value_span;

typedef struct {
    const level_run *next, *end;
    int64_t shift;
} span_iterator;

/* Joins neighbouring runs, such as the items of one list after another. */
HOT_INLINE bool next_span(span_iterator *spans, value_span *span)
{
    *span = (value_span){0};
    for (; spans->next < spans->end; spans->next++) {
        const level_run *run = spans->next;
        if (run->definition != LEVEL_PRESENT)
            continue;
        if (span->count == 0)
            span->first = run->position + spans->shift;
        else if (run->position + spans->shift != span->first + (int64_t)span->count)
            break;
        span->count += run->count;
    }
    return span->count > 0;
}

#define COPY_AS_WORDS(item_type)            \
    for (size_t i = 0; i < span.count; i++) \
    out[i] = (uint64_t)(int64_t)((const item_type *)buffer)[span.first + (int64_t)i]

static void copy_words(value_type type, const void *buffer, value_span span, uint64_t *out)
{
    const uint8_t *bytes = buffer;
    size_t first = (size_t)span.first;
    switch (type.id) {
    case TYPE_BOOL:
        for (size_t i = 0; i < span.count; i++)
            out[i] = bytes[(first + i) / 8] >> (first + i) % 8 & 1;
        break;
    case TYPE_DECIMAL:
        for (size_t i = 0; i < span.count; i++)
            out[i] = load_word(bytes + (first + i) * DECIMAL_SIZE);
        break;
    case TYPE_INT8:
        COPY_AS_WORDS(int8_t);
        break;
    case TYPE_INT16:
        COPY_AS_WORDS(int16_t);
        break;
    case TYPE_UINT8:
        COPY_AS_WORDS(uint8_t);
        break;
    case TYPE_UINT16:
        COPY_AS_WORDS(uint16_t);
        break;
    case TYPE_UINT32:
        COPY_AS_WORDS(uint32_t);
        break;
    default:
        COPY_AS_WORDS(int32_t);
    }
}

static bool seconds_to_milliseconds(value_list seconds, uint64_t *out)
{
    bool overflows = false;
    for (size_t i = 0; i < seconds.count; i++) {
        int64_t milliseconds;
        overflows |= __builtin_mul_overflow((int64_t)seconds.words[i], 1000, &milliseconds);
        out[i] = (uint64_t)milliseconds;
    }
    return !overflows;
}

static bool gather_words(const parquet_field *column, const void *buffer, span_iterator spans,
                         uint64_t *out, value_list *values)
{
    bool are_words = type_width(column->type) == sizeof(uint64_t);
    value_span span;
    for (uint64_t *next = out; next_span(&spans, &span); next += span.count) {
        if (!are_words)
            copy_words(column->type, buffer, span, next);
        else if (span.count == values->count)
            values->words = (const uint64_t *)buffer + span.first;
        else
            memcpy(next, (const uint64_t *)buffer + span.first, span.count * sizeof *next);
    }
    bool has_unit = column->type.id == TYPE_TIME || column->type.id == TYPE_TIMESTAMP;
    if (!has_unit || column->type.unit != UNIT_SECOND)
        return true;
    value_list seconds = *values;
    values->words = out;
    return seconds_to_milliseconds(seconds, out);
}

static void gather_decimals(const char *buffer, span_iterator spans, char *bytes, rowmill_text *out)
{
    for (value_span span; next_span(&spans, &span);) {
        for (size_t i = 0; i < span.count; i++, bytes += DECIMAL_SIZE) {
            __int128_t decimal;
            memcpy(&decimal, buffer + ((size_t)span.first + i) * DECIMAL_SIZE, sizeof decimal);
            decimal_store(bytes, decimal);
            *out++ = (rowmill_text){bytes, DECIMAL_SIZE};
        }
    }
}

HOT_INLINE rowmill_text string_at(arrow_offsets offsets, const char *chars, int64_t index)
{
    int64_t start = offset_at(offsets, index);
    return (rowmill_text){chars + start, (size_t)(offset_at(offsets, index + 1) - start)};
}

/* Arrow promises no padding, so the strings that start in the last bytes are read from a copy of
 * those in `tail`. Only a dictionary's strings can be anywhere but at the end of the list. */
static void move_to_tail(rowmill_text chars, bool are_in_order, rowmill_text *texts, size_t count,
                         char *tail)
{
    size_t size = MIN(chars.size, TEXT_PADDING);
    const char *start = chars.data + chars.size - size;
    memset(tail, 0, 2 * TEXT_PADDING);
    memcpy(tail, start, size);
    for (size_t i = count; i-- > 0;) {
        if (texts[i].data >= start)
            texts[i].data = tail + (texts[i].data - start);
        else if (are_in_order)
            return;
    }
}

static void gather_strings(const parquet_field *column, const struct ArrowArray *array,
                           span_iterator spans, char *tail, rowmill_text *texts)
{
    const struct ArrowArray *strings = column->is_dictionary ? array->dictionary : array;
    arrow_offsets offsets = {strings->buffers[1], column->is_large};
    size_t size = (size_t)offset_at(offsets, strings->offset + strings->length);
    const char *chars = size > 0 ? strings->buffers[2] : "";
    const int32_t *indices = array->buffers[1];
    rowmill_text *out = texts;
    for (value_span span; next_span(&spans, &span);) {
        int64_t end = span.first + (int64_t)span.count;
        if (column->is_dictionary)
            for (int64_t i = span.first; i < end; i++)
                *out++ = string_at(offsets, chars, strings->offset + indices[i]);
        else
            for (int64_t i = span.first; i < end; i++)
                *out++ = string_at(offsets, chars, i);
    }
    move_to_tail((rowmill_text){chars, size}, !column->is_dictionary, texts, (size_t)(out - texts),
                 tail);
}

rowmill_status arrow_values_gather(parquet_encoder *encoder, const parquet_field *column,
                                   const struct ArrowArray *array, int64_t shift,
                                   const level_runs *runs, size_t count, value_list *values,
                                   rowmill_error *error)
{
    bool is_decimal = column->physical == PHYSICAL_FIXED_BYTES;
    if (!value_buffer_prepare(&encoder->values, column->physical, count, values) ||
        !buffer_reserve(&encoder->text, (is_decimal ? count * DECIMAL_SIZE : 0) + 2 * TEXT_PADDING))
        return error_out_of_memory(error);
    if (count == 0)
        return ROWMILL_OK;
    span_iterator spans = {runs->items, runs->items + runs->count, shift};
    rowmill_text *texts = encoder->values.texts.items;
    if (is_decimal)
        gather_decimals(array->buffers[1], spans, encoder->text.data, texts);
    else if (column->physical == PHYSICAL_BYTE_ARRAY)
        gather_strings(column, array, spans, encoder->text.data, texts);
    else if (!gather_words(column, array->buffers[1], spans, encoder->values.words.items, values))
        return field_error(column, ROWMILL_LIMIT_ERROR,
                           "a timestamp is too far from 1970 for Parquet's milliseconds", error);
    return ROWMILL_OK;
}
