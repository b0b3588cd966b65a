#include "write/parquet/widen.h"

#include <assert.h>

#include "base/error.h"

enum { SECONDS_PER_DAY = 86400 };

static bool is_integer(value_type type)
{
    return type.id >= TYPE_INT8 && type.id <= TYPE_UINT64;
}

static __int128_t power_of_ten(int exponent)
{
    __int128_t power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

bool columns_are_stored_alike(const parquet_field *a, const parquet_field *b)
{
    value_type type = a->type;
    if (a->physical == b->physical && type.precision < b->type.precision)
        type.precision = b->type.precision;
    return type_equals(type, b->type) && (b->allows_new_encodings || !a->allows_new_encodings);
}

/* What each stored value is multiplied by, or 0 if the one type does not widen to the other. */
static __int128_t widening_factor(const parquet_field *from, const parquet_field *to)
{
    value_type old = from->type;
    value_type new = to->type;
    if (is_integer(old) && (is_integer(new) || new.id == TYPE_FLOAT64))
        return 1;
    if ((is_integer(old) || old.id == TYPE_DECIMAL) && new.id == TYPE_DECIMAL)
        return new.scale >= old.scale ? power_of_ten(new.scale - old.scale) : 0;
    if (old.id == TYPE_DATE && new.id == TYPE_TIMESTAMP)
        return SECONDS_PER_DAY * power_of_ten(3 * (int)stored_unit(to));
    if ((old.id == TYPE_TIME || old.id == TYPE_TIMESTAMP) &&
        new.id == old.id &&new.utc == old.utc &&new.unit >= old.unit)
        return power_of_ten(3 * ((int)stored_unit(to) - (int)stored_unit(from)));
    return 0;
}

bool column_can_widen(const parquet_field *from, const parquet_field *to)
{
    return widening_factor(from, to) != 0;
}

typedef struct {
    __int128_t min, max;
} value_limits;

static value_limits limits_of(value_type type)
{
    if (type.id == TYPE_DECIMAL)
        return (value_limits){1 - power_of_ten(type.precision), power_of_ten(type.precision) - 1};
    __int128_t count = (__int128_t)1 << 8 * type_width(type);
    if (type.id == TYPE_FLOAT64)
        return (value_limits){-count, count};
    if (type.id >= TYPE_UINT8 && type.id <= TYPE_UINT64)
        return (value_limits){0, count - 1};
    return (value_limits){-count / 2, count / 2 - 1};
}

static __int128_t value_at(value_list values, word_order order, size_t index)
{
    if (is_text_type(values.type))
        return decimal_load(values.texts[index].data);
    uint64_t word = values.words[index];
    return order == ORDER_UNSIGNED ? (__int128_t)word : (int64_t)word;
}

/* Fills the encoder's values, where `values` may lie too: each is read before it is replaced. */
static bool convert(parquet_encoder *encoder, const parquet_field *from, const parquet_field *to,
                    value_list values)
{
    __int128_t factor = widening_factor(from, to);
    assert(factor > 0);
    /* The limits are divided, because a product may not fit even 128 bits. */
    value_limits limits = limits_of(to->type);
    limits = (value_limits){limits.min / factor, limits.max / factor};
    for (size_t i = 0; i < values.count; i++) {
        __int128_t value = value_at(values, from->order, i);
        if (value < limits.min || value > limits.max)
            return false;
        value *= factor;
        if (to->physical == PHYSICAL_FIXED_BYTES) {
            char *bytes = encoder->text.data + i * DECIMAL_SIZE;
            decimal_store(bytes, value);
            encoder->values.texts.items[i] = (rowmill_text){bytes, DECIMAL_SIZE};
        } else if (to->physical == PHYSICAL_DOUBLE) {
            double real = (double)value;
            if ((__int128_t)real != value)
                return false;
            memcpy(&encoder->values.words.items[i], &real, sizeof real);
        } else {
            encoder->values.words.items[i] = (uint64_t)value;
        }
    }
    return true;
}

rowmill_status fragment_widen(parquet_encoder *encoder, const parquet_options *options,
                              const parquet_field *from, const parquet_field *to,
                              column_fragment *fragment, fragment_list *out, rowmill_error *error)
{
    value_list values;
    value_list widened;
    if (!fragment_join_levels(encoder, &fragment, 1) ||
        !fragment_join_values(encoder, from, &fragment, 1, &values) ||
        !value_buffer_prepare(&encoder->values, to->physical, values.count, &widened) ||
        !buffer_reserve(&encoder->text, values.count * DECIMAL_SIZE + TEXT_PADDING))
        return error_out_of_memory(error);
    if (!convert(encoder, from, to, values))
        return field_error(to, ROWMILL_WIDENED, "its new type does not hold an earlier value",
                           error);
    return fragment_add(encoder, options, to, fragment->row_count, fragment->statistics.null_count,
                        widened, out, error);
}
