#include "plan/filter/operand.h"

#include <math.h>

#include "value/calendar.h"
#include "value/float.h"
#include "value/number.h"

const spelling STANDARD_SPELLING = {.decimal_mark = '.'};

static operand of_digits(operand_kind kind, __int128_t digits, int scale)
{
    return (operand){.kind = (uint8_t)kind, .scale = (uint8_t)scale, .digits = digits};
}

static operand of_double(double real)
{
    return (operand){.kind = OPERAND_FLOAT64, .real = real};
}

static bool fits_double(__int128_t digits)
{
    return wide_magnitude(digits) <= MAX_EXACT_INTEGER;
}

domain domain_of_type(value_type type)
{
    switch (type.id) {
    case TYPE_STRING:
        return DOMAIN_TEXT;
    case TYPE_BOOL:
        return DOMAIN_BOOL;
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
        return DOMAIN_INSTANT;
    case TYPE_TIME:
        return DOMAIN_TIME_OF_DAY;
    default:
        return DOMAIN_NUMBER;
    }
}

domain domain_of_operand(const operand *value)
{
    static const domain DOMAINS[] = {[OPERAND_TEXT] = DOMAIN_TEXT,
                                     [OPERAND_BOOL] = DOMAIN_BOOL,
                                     [OPERAND_EXACT] = DOMAIN_NUMBER,
                                     [OPERAND_FLOAT64] = DOMAIN_NUMBER,
                                     [OPERAND_FLOAT32] = DOMAIN_NUMBER,
                                     [OPERAND_INSTANT] = DOMAIN_INSTANT,
                                     [OPERAND_TIME_OF_DAY] = DOMAIN_TIME_OF_DAY};
    return DOMAINS[value->kind];
}

static operand of_instant(int64_t seconds, int32_t nanoseconds, instant_clock clock)
{
    return (operand){.kind = OPERAND_INSTANT,
                     .clock = (uint8_t)clock,
                     .digits = (__int128_t)seconds * NANOSECONDS_PER_SECOND + nanoseconds};
}

operand operand_of_value(const rowmill_value *value)
{
    switch (value->kind) {
    case ROWMILL_TEXT:
        return operand_of_text(value->as.text);
    case ROWMILL_BOOL:
        return of_digits(OPERAND_BOOL, value->as.boolean, 0);
    case ROWMILL_INT64:
        return of_digits(OPERAND_EXACT, value->as.int64, 0);
    case ROWMILL_FLOAT64:
        return of_double(value->as.float64);
    case ROWMILL_DATE:
        return of_instant((int64_t)value->as.days * SECONDS_PER_DAY, 0, CLOCK_NONE);
    case ROWMILL_TIMESTAMP:
        return of_instant(value->as.timestamp.seconds, value->as.timestamp.nanoseconds,
                          value->as.timestamp.utc ? CLOCK_UTC : CLOCK_LOCAL);
    case ROWMILL_DECIMAL:
        return of_digits(OPERAND_EXACT, value_decimal_digits(value), value->as.decimal.scale);
    default:
        return operand_of_kind(OPERAND_NULL);
    }
}

operand operand_of_scalar(value_type type, const scalar *stored)
{
    static const int64_t NANOS_PER_UNIT[] = {NANOSECONDS_PER_SECOND, 1000000, 1000, 1};
    switch (type.id) {
    case TYPE_INT64:
        return of_digits(OPERAND_EXACT, stored->int64, 0);
    case TYPE_FLOAT32:
        return (operand){.kind = OPERAND_FLOAT32, .real = stored->float32};
    case TYPE_TIME:
    case TYPE_TIMESTAMP: {
        __int128_t units = type_width(type) == sizeof(int32_t) ? stored->int32 : stored->int64;
        return (operand){.kind = type.id == TYPE_TIME ? OPERAND_TIME_OF_DAY : OPERAND_INSTANT,
                         .clock = type.utc ? CLOCK_UTC : CLOCK_LOCAL,
                         .digits = units * NANOS_PER_UNIT[type.unit]};
    }
    default: {
        char spare[PRINT_CAPACITY];
        rowmill_value value = value_from_scalar(type, stored, spare);
        return operand_of_value(&value);
    }
    }
}

operand operand_read_type(rowmill_text text, value_type type, const spelling *written)
{
    scalar stored;
    read_result result = value_read(text, type, written, &stored);
    if (result == READ_OK)
        return operand_of_scalar(type, &stored);
    return operand_of_kind(result == READ_BLANK ? OPERAND_NULL : OPERAND_UNREADABLE);
}

/* Reads a number as a decimal, with as many places as it needs. */
static operand read_decimal(rowmill_text text, const spelling *written)
{
    number_readings readings;
    int64_t scale = 0;
    if (!number_read(text_trim(text), written, &readings))
        return operand_of_kind(OPERAND_UNREADABLE);
    for (unsigned i = 0; i < COUNT_OF(readings.as); i++)
        if ((readings.fits & (unsigned)SPELLED_POINT << i) != 0)
            scale = MAX(scale, -readings.as[i].exponent);
    value_type decimal = {.id = TYPE_DECIMAL,
                          .precision = MAX_DECIMAL_DIGITS,
                          .scale = (uint8_t)MIN(scale, MAX_DECIMAL_DIGITS)};
    return operand_read_type(text, decimal, written);
}

static bool suits_float64(rowmill_text text, const spelling *written)
{
    evidence seen = {0};
    evidence_observe(&seen, text, TEXT_PLAIN, written);
    type_id shown = (type_id)evidence_type(&seen).id;
    return shown != TYPE_DECIMAL && shown != TYPE_INT64;
}

/* A number is read as a float if its column would store it as one, so that it rounds as it would in
 * the table. Otherwise it is read exactly. */
static operand read_number(rowmill_text text, bool is_long, text_context context)
{
    operand number = operand_read_type(text, (value_type){.id = TYPE_INT64}, context.written);
    if (number.kind == OPERAND_EXACT && context.column_type == TYPE_FLOAT64 && !is_long &&
        fits_double(number.digits))
        return of_double((double)number.digits);
    if (number.kind == OPERAND_UNREADABLE &&
        (is_long || context.column_type == TYPE_DECIMAL || !suits_float64(text, context.written)))
        number = read_decimal(text, context.written);
    if (number.kind != OPERAND_UNREADABLE)
        return number;
    return operand_read_type(text, (value_type){.id = TYPE_FLOAT64}, context.written);
}

/* A date is read as its midnight, and a time without an offset is taken to be in UTC. */
static operand read_instant(rowmill_text text, const spelling *written)
{
    value_type type = {.id = TYPE_TIMESTAMP, .unit = UNIT_MICRO, .utc = true};
    operand instant = operand_read_type(text, type, written);
    type.unit = UNIT_NANO;
    return instant.kind != OPERAND_UNREADABLE ? instant : operand_read_type(text, type, written);
}

operand operand_read(rowmill_text text, domain wanted, text_context context)
{
    switch (wanted) {
    case DOMAIN_BOOL:
        return operand_read_type(text, (value_type){.id = TYPE_BOOL}, context.written);
    case DOMAIN_NUMBER:
    case DOMAIN_LONG_NUMBER:
        return read_number(text, wanted == DOMAIN_LONG_NUMBER, context);
    case DOMAIN_INSTANT:
        return read_instant(text, context.written);
    case DOMAIN_TIME_OF_DAY:
        return operand_read_type(text, (value_type){.id = TYPE_TIME, .unit = UNIT_NANO},
                                 context.written);
    default:
        return operand_of_text(text);
    }
}

operand operand_convert(operand value, domain wanted, text_context context)
{
    if (value.kind == OPERAND_TEXT)
        return operand_read(value.text, wanted, context);
    if (!operand_is_value(&value) || wanted == DOMAIN_ANY)
        return value;
    if (wanted == DOMAIN_BOOL && value.kind == OPERAND_EXACT && value.scale == 0 &&
        (value.digits == 0 || value.digits == 1))
        value.kind = OPERAND_BOOL;
    bool fits =
        domain_of_operand(&value) == (wanted == DOMAIN_LONG_NUMBER ? DOMAIN_NUMBER : wanted);
    return fits ? value : operand_of_kind(OPERAND_UNREADABLE);
}

double operand_to_double(const operand *number)
{
    if (number->kind != OPERAND_EXACT)
        return number->real;
    /* If the digits and the power of ten are both exact doubles, one division rounds correctly.
     * Otherwise the number is printed and parsed as a float. */
    if (number->scale == 0 || (fits_double(number->digits) && number->scale <= MAX_EXACT_POWER))
        return (double)number->digits / (double)wide_power(number->scale);
    char spare[PRINT_CAPACITY];
    rowmill_value value = {
        .kind = ROWMILL_DECIMAL,
        .as.decimal = {(uint64_t)number->digits, (int64_t)(number->digits >> 64), number->scale}};
    return operand_read_type(value_print(&value, spare), (value_type){.id = TYPE_FLOAT64},
                             &STANDARD_SPELLING)
        .real;
}

/* Computes the number's digits at a larger scale. Returns false if they overflow. */
static bool rescale(const operand *number, int scale, __int128_t *digits)
{
    return !__builtin_mul_overflow(number->digits, wide_power((unsigned)(scale - number->scale)),
                                   digits);
}

static ordering compare_digits(const operand *a, const operand *b)
{
    int scale = MAX(a->scale, b->scale);
    __int128_t left = a->digits;
    __int128_t right = b->digits;
    if (a->scale < scale && !rescale(a, scale, &left))
        return a->digits < 0 ? ORDER_LESS : ORDER_GREATER;
    if (b->scale < scale && !rescale(b, scale, &right))
        return b->digits < 0 ? ORDER_GREATER : ORDER_LESS;
    return ORDER_OF(left, right);
}

/* An exact number that is compared with a float takes that float's precision, as in SQL. */
static double to_float_beside(const operand *number, const operand *other)
{
    double real = operand_to_double(number);
    return number->kind == OPERAND_EXACT && other->kind == OPERAND_FLOAT32 ? (float)real : real;
}

static bool is_float(const operand *value)
{
    return value->kind == OPERAND_FLOAT64 || value->kind == OPERAND_FLOAT32;
}

ordering operand_compare(const operand *a, const operand *b)
{
    if (a->kind == OPERAND_TEXT) {
        size_t shared = MIN(a->text.size, b->text.size);
        int order = shared == 0 ? 0 : memcmp(a->text.data, b->text.data, shared);
        return order != 0 ? ORDER_OF(order, 0) : ORDER_OF(a->text.size, b->text.size);
    }
    if (!is_float(a) && !is_float(b))
        return compare_digits(a, b);
    double left = to_float_beside(a, b);
    double right = to_float_beside(b, a);
    if (isnan(left) || isnan(right))
        return ORDER_OF(isnan(left) != 0, isnan(right) != 0);
    return ORDER_OF(left, right);
}

static bool calculate_exactly(char symbol, const operand *a, const operand *b, operand *result)
{
    int scale = symbol == '*' ? a->scale + b->scale : MAX(a->scale, b->scale);
    __int128_t left;
    __int128_t right;
    __int128_t digits = 0;
    bool overflows;
    if (symbol == '*')
        overflows = __builtin_mul_overflow(a->digits, b->digits, &digits);
    else if (!rescale(a, scale, &left) || !rescale(b, scale, &right))
        overflows = true;
    else
        overflows = symbol == '+' ? __builtin_add_overflow(left, right, &digits)
                                  : __builtin_sub_overflow(left, right, &digits);
    *result = of_digits(OPERAND_EXACT, digits, scale);
    return !overflows && scale <= MAX_DECIMAL_DIGITS &&
           wide_magnitude(digits) < (__uint128_t)wide_power(MAX_DECIMAL_DIGITS);
}

operand operand_calculate(char symbol, const operand *a, const operand *b)
{
    operand result;
    if (symbol != '/' && !is_float(a) && !is_float(b) && calculate_exactly(symbol, a, b, &result))
        return result;
    double left = operand_to_double(a);
    double right = operand_to_double(b);
    switch (symbol) {
    case '+':
        return of_double(left + right);
    case '-':
        return of_double(left - right);
    case '*':
        return of_double(left * right);
    default:
        return of_double(left / right);
    }
}
