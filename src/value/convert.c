#include "value/convert.h"

#include <math.h>

#include "base/text.h"
#include "value/calendar.h"
#include "value/datetime.h"
#include "value/float.h"
#include "value/strptime.h"

static bool is_integer_type(value_type type)
{
    return type.id >= TYPE_INT8 && type.id <= TYPE_UINT64;
}

static bool is_float_type(value_type type)
{
    return type.id == TYPE_FLOAT32 || type.id == TYPE_FLOAT64;
}

/* Stores an integer, or the digits of a decimal, and returns whether it fits the type. Writing the
 * widest member sets every narrower one too, since the machine is little-endian. */
static bool store_scaled(__int128_t value, value_type type, scalar *out)
{
    out->decimal = value;
    if (type.id == TYPE_DECIMAL)
        return wide_magnitude(value) < (__uint128_t)wide_power(type.precision);
    __int128_t count = (__int128_t)1 << (8 * type_width(type));
    __int128_t least = type.id >= TYPE_UINT8 ? 0 : -count / 2;
    return value >= least && value < least + count;
}

static bool store_float(double value, value_type type, scalar *out)
{
    if (type.id == TYPE_FLOAT64) {
        out->float64 = value;
        return true;
    }
    out->float32 = (float)value;
    return !isinf(out->float32) == !isinf(value) && (out->float32 == 0) == (value == 0);
}

static bool store_numeral(const numeral *number, value_type type, scalar *out)
{
    if (type.id == TYPE_FLOAT64)
        return numeral_to_float64(number, &out->float64);
    if (type.id == TYPE_FLOAT32)
        return numeral_to_float32(number, &out->float32);
    __int128_t scaled = 0;
    return numeral_to_scaled(number, type.scale, &scaled) && store_scaled(scaled, type, out);
}

/* A time with a nonzero offset does not fit a type without a zone, which would lose either the
 * instant or the local time. */
static bool store_datetime(const datetime *when, value_type type, scalar *out)
{
    if (when->offset != 0 && !type.utc)
        return false;
    if (type.id != TYPE_DATE)
        return datetime_to_units(when, type.unit, &out->int64);
    int64_t days = when->seconds / SECONDS_PER_DAY;
    out->int32 = (int32_t)days;
    return out->int32 == days && when->seconds % SECONDS_PER_DAY == 0 && when->nanoseconds == 0;
}

static read_result fit_or_misfit(bool fits)
{
    return fits ? READ_OK : READ_MISFIT;
}

bool value_read_bool(rowmill_text text, bool *out)
{
    *out = text.size == strlen("true");
    return text_equals_ignoring_case(text, *out ? TEXT("true") : TEXT("false"));
}

static bool read_declared_bool(rowmill_text text, const spelling *written, bool *out)
{
    bool_word word;
    if (written->is_clean && clean_read_bool(text, &word)) {
        *out = word.truth;
        return true;
    }
    if (text.size > 1)
        return value_read_bool(text, out);
    *out = text.data[0] == '1';
    return *out || text.data[0] == '0';
}

bool value_read_non_finite(rowmill_text text, double *out)
{
    bool negative = text.data[0] == '-';
    size_t sign = negative || text.data[0] == '+';
    rowmill_text word = {text.data + sign, text.size - sign};
    bool is_nan = text_equals_ignoring_case(word, TEXT("nan"));
    *out = is_nan ? NAN : negative ? -INFINITY : INFINITY;
    return is_nan || text_equals_ignoring_case(word, TEXT("inf")) ||
           text_equals_ignoring_case(word, TEXT("infinity"));
}

static read_result read_number(rowmill_text text, value_type type, const spelling *written,
                               scalar *out)
{
    number_readings number;
    double special = 0;
    if (!number_read(text, written, &number))
        return fit_or_misfit(is_float_type(type) && value_read_non_finite(text, &special) &&
                             store_float(special, type, out));
    unsigned fits = number.fits & ~(unsigned)written->ruled_out;
    if (fits == NUMBER_SPELLINGS && number.differ)
        return READ_AMBIGUOUS;
    if (fits & SPELLED_POINT)
        return fit_or_misfit(store_numeral(&number.as[0], type, out));
    bool comma_is_known = number.proves_comma || (written->ruled_out & SPELLED_POINT);
    return fit_or_misfit(fits != 0 && comma_is_known && store_numeral(&number.as[1], type, out));
}

static read_result read_datetime(rowmill_text text, value_type type, const spelling *written,
                                 scalar *out)
{
    datetime when;
    if ((written->ruled_out & SPELLED_BY_FORMAT) ||
        !datetime_read_formatted(text, written, &when)) {
        datetime_readings readings;
        unsigned fits = datetime_read(text, written, &readings)
                            ? readings.fits & ~(unsigned)written->ruled_out
                            : 0;
        if (fits == 0)
            return READ_MISFIT;
        if (fits == ORDER_SPELLINGS && readings.differ)
            return READ_AMBIGUOUS;
        when = readings.as[fits == SPELLED_MONTH_FIRST];
    }
    return fit_or_misfit((when.zoned || !written->needs_offset) &&
                         store_datetime(&when, type, out));
}

/* XML Schema lets a date end in a zone, as in 2024-01-31+01:00. It names the same day in any. */
static read_result read_date(rowmill_text text, value_type type, const spelling *written,
                             scalar *out)
{
    const read_result result = read_datetime(text, type, written, out);
    const size_t date_size = strlen("2024-01-31");
    if (result != READ_MISFIT || text.size <= date_size || text.data[4] != '-')
        return result;
    const rowmill_text date = text_take_text(&text, date_size);
    datetime unused = {0};
    const bool has_zone = (text.size == strlen("Z") || text.size == strlen("+01:00")) &&
                          text.data[0] != ' ' && datetime_read_zone(text, &unused) == text.size;
    return has_zone ? read_datetime(date, type, written, out) : READ_MISFIT;
}

bool value_is_blank(rowmill_text text, value_type type, const spelling *written)
{
    text = text_trim(text);
    clean_change change = written->is_clean ? clean_find_missing(text) : NOT_CLEANED;
    return text.size == 0 || change == CLEANED_MISSING ||
           (change == CLEANED_NAN && !is_float_type(type));
}

clean_change value_find_change(rowmill_text text, const spelling *written)
{
    text = text_trim(text);
    clean_change change = clean_find_missing(text);
    if (change != NOT_CLEANED || text.size == 0)
        return change;
    number_readings number;
    bool_word word;
    double special = 0;
    bool is_changed = number_read(text, written, &number)
                          ? number.is_cleaned
                          : clean_read_bool(text, &word) || value_read_non_finite(text, &special);
    return is_changed ? CLEANED_SPELLING : NOT_CLEANED;
}

read_result value_read(rowmill_text text, value_type type, const spelling *written, scalar *out)
{
    text = text_trim(text);
    if (text.size == 0 || (written->is_clean && value_is_blank(text, type, written)))
        return READ_BLANK;
    datetime clock;
    switch (type.id) {
    case TYPE_BOOL:
        return fit_or_misfit(read_declared_bool(text, written, &out->boolean));
    case TYPE_TIME:
        return fit_or_misfit(datetime_read_clock(text, &clock) &&
                             store_datetime(&clock, type, out));
    case TYPE_DATE:
        return read_date(text, type, written, out);
    case TYPE_TIMESTAMP:
        return read_datetime(text, type, written, out);
    default:
        return read_number(text, type, written, out);
    }
}

const char *value_read_advice(read_result result, rowmill_text text, value_type type,
                              const spelling *written)
{
    spelling cleaned = *written;
    cleaned.is_clean = true;
    scalar unused;
    if (!written->is_clean && value_read(text, type, &cleaned, &unused) <= READ_BLANK)
        return "try clean, null_values or on_error";
    bool ambiguous = result == READ_AMBIGUOUS;
    if (type.id == TYPE_DATE)
        return ambiguous ? "day or month may come first: set date_format"
                         : "try date_format, null_values or on_error";
    if (type.id != TYPE_TIMESTAMP)
        return ambiguous
                   ? "its mark may start decimals or thousands: set decimal_comma or thousands"
                   : "try null_values or on_error";
    if (ambiguous)
        return "day or month may come first: set timestamp_format";
    return type.utc ? "try timestamp_format, null_values or on_error; a zone other than UTC needs "
                      "times with an offset"
                    : "try timestamp_format, null_values or on_error; a time with an offset needs "
                      "timestamp[us,UTC]";
}

/* Converts digits with `scale` decimal places to an integer or a decimal type. */
static bool cast_scaled(__int128_t digits, unsigned scale, value_type type, scalar *out)
{
    if (scale > type.scale) {
        __int128_t divisor = wide_power(scale - type.scale);
        return digits % divisor == 0 && store_scaled(digits / divisor, type, out);
    }
    __int128_t factor = wide_power(type.scale - scale);
    return !__builtin_mul_overflow(digits, factor, &digits) && store_scaled(digits, type, out);
}

static bool cast_int64(int64_t value, value_type type, scalar *out)
{
    if (type.id == TYPE_BOOL) {
        out->boolean = value == 1;
        return value == 0 || value == 1;
    }
    if (!is_float_type(type))
        return cast_scaled(value, 0, type, out);
    double nearest = type.id == TYPE_FLOAT32 ? (double)(float)value : (double)value;
    return nearest < 0x1p63 && (int64_t)nearest == value && store_float(nearest, type, out);
}

static bool cast_float64(double value, value_type type, scalar *out)
{
    if (is_float_type(type))
        return store_float(value, type, out);
    if (!isfinite(value) || fabs(value) > 1e38)
        return false;
    __int128_t whole = (__int128_t)value;
    if ((double)whole == value)
        return cast_scaled(whole, 0, type, out);
    if (is_integer_type(type))
        return false;
    char digits[ROUND_TRIP_DIGITS];
    numeral number = numeral_from_float64(value, digits);
    return store_numeral(&number, type, out);
}

static bool cast_decimal(const rowmill_value *value, value_type type, scalar *out)
{
    if (!is_float_type(type))
        return cast_scaled(value_decimal_digits(value), (unsigned)value->as.decimal.scale, type,
                           out);
    char printed[PRINT_CAPACITY];
    numeral number;
    return number_read_plain(value_print(value, printed), &number) &&
           numeral_fits_float64(&number) && store_numeral(&number, type, out);
}

bool value_cast(const rowmill_value *value, value_type type, scalar *out)
{
    bool to_number = is_integer_type(type) || is_float_type(type) || type.id == TYPE_DECIMAL;
    switch (value->kind) {
    case ROWMILL_BOOL:
        out->boolean = value->as.boolean;
        return type.id == TYPE_BOOL;
    case ROWMILL_INT64:
        return (to_number || type.id == TYPE_BOOL) && cast_int64(value->as.int64, type, out);
    case ROWMILL_FLOAT64:
        return to_number && cast_float64(value->as.float64, type, out);
    case ROWMILL_DECIMAL:
        return to_number && cast_decimal(value, type, out);
    case ROWMILL_DATE:
    case ROWMILL_TIMESTAMP: {
        datetime when = datetime_from_value(value);
        return (type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP) &&
               store_datetime(&when, type, out);
    }
    default:
        return false;
    }
}

static rowmill_value decimal_value(__int128_t digits, int32_t scale)
{
    return (rowmill_value){ROWMILL_DECIMAL,
                           .as.decimal = {(uint64_t)digits, (int64_t)(digits >> 64), scale}};
}

static rowmill_value integer_value(value_type type, const scalar *stored)
{
    uint64_t bits = 0;
    memcpy(&bits, stored, type_width(type));
    if (type.id == TYPE_UINT64 && bits > INT64_MAX)
        return decimal_value(bits, 0);
    size_t unused = type.id >= TYPE_UINT8 ? 0 : 64 - 8 * type_width(type);
    return (rowmill_value){ROWMILL_INT64, .as.int64 = (int64_t)(bits << unused) >> unused};
}

static rowmill_value timestamp_value(int64_t count, value_type type)
{
    datetime when = datetime_from_units(count, type.unit);
    return (rowmill_value){ROWMILL_TIMESTAMP,
                           .as.timestamp = {when.seconds, when.nanoseconds, type.utc}};
}

static rowmill_value time_value(value_type type, const scalar *stored, char spare[PRINT_CAPACITY])
{
    rowmill_value first_day =
        timestamp_value(type_width(type) == 4 ? stored->int32 : stored->int64, type);
    rowmill_text text = value_print(&first_day, spare);
    size_t date_size = strlen("1970-01-01T");
    return (rowmill_value){ROWMILL_TEXT, .as.text = {text.data + date_size, text.size - date_size}};
}

rowmill_value value_from_scalar(value_type type, const scalar *stored, char spare[PRINT_CAPACITY])
{
    switch (type.id) {
    case TYPE_BOOL:
        return (rowmill_value){ROWMILL_BOOL, .as.boolean = stored->boolean};
    case TYPE_FLOAT32:
        return (rowmill_value){ROWMILL_FLOAT64, .as.float64 = stored->float32};
    case TYPE_FLOAT64:
        return (rowmill_value){ROWMILL_FLOAT64, .as.float64 = stored->float64};
    case TYPE_DECIMAL:
        return decimal_value(stored->decimal, type.scale);
    case TYPE_DATE:
        return (rowmill_value){ROWMILL_DATE, .as.days = stored->int32};
    case TYPE_TIME:
        return time_value(type, stored, spare);
    case TYPE_TIMESTAMP:
        return timestamp_value(stored->int64, type);
    default:
        return integer_value(type, stored);
    }
}

bool value_is_valid(const rowmill_value *value)
{
    switch (value->kind) {
    case ROWMILL_TEXT:
        return value->as.text.data != NULL || value->as.text.size == 0;
    case ROWMILL_TIMESTAMP:
        return value->as.timestamp.nanoseconds >= 0 &&
               value->as.timestamp.nanoseconds < NANOSECONDS_PER_SECOND;
    case ROWMILL_DECIMAL:
        return value->as.decimal.scale >= 0 && value->as.decimal.scale <= MAX_DECIMAL_DIGITS &&
               wide_magnitude(value_decimal_digits(value)) <
                   (__uint128_t)wide_power(MAX_DECIMAL_DIGITS);
    default:
        return (unsigned)value->kind <= ROWMILL_DECIMAL;
    }
}
