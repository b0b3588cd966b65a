#include "write/parquet/statistics.h"

#include "write/parquet/encoding/thrift.h"

enum { BOUNDARY_UNORDERED, BOUNDARY_ASCENDING, BOUNDARY_DESCENDING };

static uint64_t float_sign(physical_type type)
{
    return type == PHYSICAL_FLOAT ? (uint64_t)INT32_MIN : (uint64_t)INT64_MIN;
}

static bool is_nan(uint64_t word, physical_type type)
{
    return (word & ~float_sign(type)) > (type == PHYSICAL_FLOAT ? 0x7F800000 : 0x7FF0000000000000);
}

static uint64_t word_of(word_order order, int64_t key)
{
    return (uint64_t)order_key(order, (uint64_t)key);
}

void statistics_bound_words(value_statistics *statistics, value_list values, word_order order,
                            kernel_id kernel)
{
    key_range keys = KERNEL_PICK(find_key_range, kernel)(values.words, values.count, order);
    statistics->keys = keys;
    if (order == ORDER_FLOAT && (is_nan(word_of(order, keys.min), values.type) ||
                                 is_nan(word_of(order, keys.max), values.type)))
        for (size_t i = 0; i < values.count; i++)
            statistics->nan_count += is_nan(values.words[i], values.type);
}

static int compare_texts(rowmill_text a, rowmill_text b, physical_type type)
{
    /* The first byte of a decimal holds its sign. */
    if (type == PHYSICAL_FIXED_BYTES && a.data[0] != b.data[0])
        return (int8_t)a.data[0] - (int8_t)b.data[0];
    int order = memcmp(a.data, b.data, MIN(a.size, b.size));
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

/* The first eight bytes as a number. Texts whose numbers differ sort as those do. */
HOT_INLINE uint64_t text_prefix(rowmill_text text, physical_type type)
{
    uint64_t prefix = __builtin_bswap64(load_word(text.data));
    if (type == PHYSICAL_FIXED_BYTES)
        return prefix ^ (uint64_t)1 << 63;
    return text.size >= 8 ? prefix : prefix & ~(UINT64_MAX >> 8 * text.size);
}

void statistics_bound_texts(value_statistics *statistics, value_list values)
{
    if (values.count == 0)
        return;
    rowmill_text min = values.texts[0];
    rowmill_text max = min;
    uint64_t min_prefix = text_prefix(min, values.type);
    uint64_t max_prefix = min_prefix;
    for (size_t i = 1; i < values.count; i++) {
        rowmill_text text = values.texts[i];
        uint64_t prefix = text_prefix(text, values.type);
        if (prefix <= min_prefix && compare_texts(text, min, values.type) < 0) {
            min = text;
            min_prefix = prefix;
        } else if (prefix >= max_prefix && compare_texts(text, max, values.type) > 0) {
            max = text;
            max_prefix = prefix;
        }
    }
    statistics->min = (rowmill_text){min.data, MIN(min.size, KEPT_BOUND_SIZE)};
    statistics->max = (rowmill_text){max.data, MIN(max.size, KEPT_BOUND_SIZE)};
}

void statistics_merge(value_statistics *total, const value_statistics *part, physical_type type)
{
    bool is_first = total->value_count == 0;
    total->value_count += part->value_count;
    total->null_count += part->null_count;
    total->nan_count += part->nan_count;
    if (part->value_count == 0)
        return;
    if (is_text_type(type)) {
        if (is_first || compare_texts(part->min, total->min, type) < 0)
            total->min = part->min;
        if (is_first || compare_texts(part->max, total->max, type) > 0)
            total->max = part->max;
        return;
    }
    total->keys.min = is_first ? part->keys.min : MIN(total->keys.min, part->keys.min);
    total->keys.max = is_first ? part->keys.max : MAX(total->keys.max, part->keys.max);
}

/* A bound as the file has it. */
typedef struct {
    char bytes[MAX_BOUND_SIZE];
    size_t size;
    bool is_exact;
    int64_t key; /* For a word, this says how it sorts. */
} written_bound;

typedef enum { LOWER, UPPER } bound_side;

static rowmill_text bound_text(const written_bound *bound)
{
    return (rowmill_text){bound->bytes, bound->size};
}

/* A prefix of whole characters is a lower bound. To be an upper bound, its last character must
 * rise. One whose last byte cannot simply rise is dropped, so the text stays UTF-8. */
static bool cut_text(rowmill_text text, bound_side side, written_bound *bound)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    size_t size = MIN(text.size, MAX_BOUND_SIZE);
    bound->is_exact = size == text.size;
    memcpy(bound->bytes, bytes, size);
    for (; !bound->is_exact && size > 0; size--) {
        bool ends_character = (bytes[size] & 0xC0) != 0x80;
        uint8_t last = bytes[size - 1];
        if (ends_character && (side == LOWER || (last != 0x7F && last < 0xBF)))
            break;
    }
    bound->size = size;
    if (bound->is_exact || side == LOWER)
        return true;
    if (size > 0)
        bound->bytes[size - 1] = (char)(bytes[size - 1] + 1);
    return size > 0;
}

/* Readers disagree on where NaN sorts, and some would skip rows that match. So values with a NaN
 * among them get no bounds. */
static bool make_bound(const value_statistics *statistics, const parquet_field *column,
                       bound_side side, written_bound *bound)
{
    *bound = (written_bound){.is_exact = true};
    if (statistics->value_count == 0 || statistics->nan_count > 0)
        return false;
    if (is_text_type(column->physical))
        return cut_text(side == LOWER ? statistics->min : statistics->max, side, bound);
    uint64_t word =
        word_of(column->order, side == LOWER ? statistics->keys.min : statistics->keys.max);
    uint64_t sign = float_sign(column->physical);
    if (column->order == ORDER_FLOAT && (word & ~sign) == 0)
        word = side == LOWER ? sign : 0;
    bound->key = order_key(column->order, word);
    bound->size = physical_width(column->physical);
    memcpy(bound->bytes, &word, sizeof word);
    return true;
}

bool statistics_write(const value_statistics *statistics, const parquet_field *column,
                      byte_buffer *out)
{
    thrift_writer thrift = {.out = out};
    thrift_begin(&thrift, THRIFT_ITEM);
    thrift_i64(&thrift, 3, (int64_t)statistics->null_count);
    written_bound min;
    written_bound max;
    if (make_bound(statistics, column, LOWER, &min) &&
        make_bound(statistics, column, UPPER, &max)) {
        thrift_binary(&thrift, 5, bound_text(&max));
        thrift_binary(&thrift, 6, bound_text(&min));
        thrift_bool(&thrift, 7, max.is_exact);
        thrift_bool(&thrift, 8, min.is_exact);
    }
    if (column->order == ORDER_FLOAT)
        thrift_i64(&thrift, 9, (int64_t)statistics->nan_count);
    thrift_end(&thrift);
    return !thrift.has_failed;
}

/* Returns false if some page has no bounds. */
static bool find_boundary_order(const value_statistics *pages, size_t count,
                                const parquet_field *column, int *boundary_order)
{
    bool rises = false;
    bool falls = false;
    for (bound_side side = LOWER; side <= UPPER; side++) {
        written_bound previous = {0};
        bool is_first = true;
        for (size_t i = 0; i < count; i++) {
            written_bound bound;
            if (pages[i].value_count == 0)
                continue;
            if (!make_bound(&pages[i], column, side, &bound))
                return false;
            int order = (bound.key > previous.key) - (bound.key < previous.key);
            if (is_text_type(column->physical))
                order = compare_texts(bound_text(&bound), bound_text(&previous), column->physical);
            rises |= !is_first && order > 0;
            falls |= !is_first && order < 0;
            previous = bound;
            is_first = false;
        }
    }
    *boundary_order = !falls   ? BOUNDARY_ASCENDING
                      : !rises ? BOUNDARY_DESCENDING
                               : BOUNDARY_UNORDERED;
    return true;
}

bool statistics_write_column_index(const value_statistics *pages, size_t count,
                                   const parquet_field *column, byte_buffer *out)
{
    int boundary_order;
    if (!find_boundary_order(pages, count, column, &boundary_order))
        return true;
    thrift_writer thrift = {.out = out};
    thrift_begin(&thrift, THRIFT_ITEM);
    thrift_list(&thrift, 1, THRIFT_TRUE, count);
    for (size_t i = 0; i < count; i++)
        thrift_bool(&thrift, THRIFT_ITEM, pages[i].value_count == 0);
    for (bound_side side = LOWER; side <= UPPER; side++) {
        thrift_list(&thrift, side == LOWER ? 2 : 3, THRIFT_BINARY, count);
        for (size_t i = 0; i < count; i++) {
            written_bound bound;
            make_bound(&pages[i], column, side, &bound);
            thrift_binary(&thrift, THRIFT_ITEM, bound_text(&bound));
        }
    }
    thrift_i32(&thrift, 4, boundary_order);
    thrift_list(&thrift, 5, THRIFT_I64, count);
    for (size_t i = 0; i < count; i++)
        thrift_i64(&thrift, THRIFT_ITEM, (int64_t)pages[i].null_count);
    if (column->order == ORDER_FLOAT) {
        thrift_list(&thrift, 8, THRIFT_I64, count);
        for (size_t i = 0; i < count; i++)
            thrift_i64(&thrift, THRIFT_ITEM, (int64_t)pages[i].nan_count);
    }
    thrift_end(&thrift);
    return !thrift.has_failed;
}
