#include "value/number.h"

#include "base/text.h"
#include "value/digits.h"

/* Beyond the size of any text, so that no run of zeros makes up for an exponent that was cut. */
#define MAX_EXPONENT ((int64_t)1 << 56)

typedef struct {
    const char *at;
    const char *end;
    uint64_t digits; /* From the first significant digit on, with trailing zeros. */
    int64_t digit_count;
} number_scanner;

HOT_INLINE bool take_byte(number_scanner *scan, char byte)
{
    bool found = scan->at < scan->end && *scan->at == byte;
    scan->at += found;
    return found;
}

HOT_INLINE int64_t take_digits(number_scanner *scan, numeral *number)
{
    const char *start = scan->at;
    if (scan->digit_count == 0) {
        while (take_byte(scan, '0'))
            continue;
        number->first_digit = scan->at;
    }
    for (; scan->at < scan->end && is_digit(*scan->at); scan->at++) {
        scan->digits = scan->digits * 10 + (uint64_t)(*scan->at - '0');
        scan->digit_count++;
        if (*scan->at != '0') {
            number->digits = scan->digits;
            number->digit_count = scan->digit_count;
        }
    }
    return scan->at - start;
}

HOT_INLINE bool take_thousands(number_scanner *scan, const char *thousands)
{
    const char *start = scan->at;
    while (*thousands != '\0' && take_byte(scan, *thousands))
        thousands++;
    if (*thousands != '\0')
        scan->at = start;
    return scan->at > start;
}

HOT_INLINE bool take_exponent(number_scanner *scan, int64_t *exponent)
{
    bool negative = take_byte(scan, '-');
    if (!negative)
        take_byte(scan, '+');
    const char *start = scan->at;
    for (; scan->at < scan->end && is_digit(*scan->at); scan->at++)
        *exponent = MIN(*exponent * 10 + (*scan->at - '0'), MAX_EXPONENT);
    *exponent = negative ? -*exponent : *exponent;
    return scan->at > start;
}

static bool parse(rowmill_text text, char mark, const char *thousands, numeral *number)
{
    number_scanner scan = {.at = text.data, .end = text.data + text.size};
    *number = (numeral){.negative = take_byte(&scan, '-')};
    bool has_plus = !number->negative && take_byte(&scan, '+');

    int64_t whole_digits = take_digits(&scan, number);
    int64_t leading_zeros = whole_digits - scan.digit_count;
    bool may_group = whole_digits >= 1 && whole_digits <= 3 && leading_zeros == 0;
    for (; may_group && take_thousands(&scan, thousands); number->grouped = true)
        if (take_digits(&scan, number) != 3)
            return false;

    bool has_mark = take_byte(&scan, mark);
    int64_t places = has_mark ? take_digits(&scan, number) : 0;
    int64_t exponent = 0;
    bool has_exponent = !number->grouped && (take_byte(&scan, 'e') || take_byte(&scan, 'E'));
    if ((has_exponent && !take_exponent(&scan, &exponent)) || scan.at != scan.end)
        return false;

    number->scale = places - exponent;
    if (number->digit_count > 0)
        number->exponent = scan.digit_count - number->digit_count - number->scale;
    number->integral = !has_mark && !has_exponent;
    number->code_like =
        has_plus || (leading_zeros > 0 && whole_digits > 1) || (has_mark && places == 0);
    return whole_digits + places > 0;
}

bool number_read_plain(rowmill_text text, numeral *out)
{
    return parse(text, '.', "", out);
}

unsigned number_spellings_allowed(const spelling *written)
{
    if (written->decimal_mark != 0)
        return written->decimal_mark == ',' ? SPELLED_COMMA : SPELLED_POINT;
    if (written->thousands[0] == ',')
        return SPELLED_POINT;
    return written->thousands[0] == '.' ? SPELLED_COMMA : NUMBER_SPELLINGS;
}

static bool is_ip_address(const numeral *number)
{
    __int128_t groups = 0;
    if (number->negative || !numeral_to_scaled(number, 0, &groups))
        return false;
    unsigned count = 0;
    for (; groups > 0 && groups % 1000 <= 255; groups /= 1000)
        count++;
    return groups == 0 && count == 4;
}

/* Between commas 1,2 may be a list, and 1.100.200 may be a version or an address anywhere. */
static bool is_usual_in_file(const numeral *with_comma, field_separator separator)
{
    if (with_comma->integral)
        return separator == SEPARATED_BY_SEMICOLONS && !is_ip_address(with_comma);
    return separator != SEPARATED_BY_COMMAS;
}

static bool has_point_or_comma(rowmill_text text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == '.' || text.data[i] == ',')
            return true;
    return false;
}

bool number_read(rowmill_text text, const spelling *written, number_readings *out)
{
    numeral *point = &out->as[0];
    numeral *comma = &out->as[1];
    bool has_thousands = written->thousands[0] != '\0';
    unsigned allowed = number_spellings_allowed(written);
    out->fits = 0;
    if ((allowed & SPELLED_POINT) &&
        parse(text, '.', has_thousands ? written->thousands : ",", point))
        out->fits |= SPELLED_POINT;

    out->differ = out->proves_comma = false;
    if (out->fits != 0 && !has_point_or_comma(text)) {
        *comma = *point;
        out->fits = NUMBER_SPELLINGS;
        return true;
    }
    /* Only where semicolons suggest it can the point of 1.613 separate thousands. */
    if (out->fits != 0 && !point->integral && written->separator != SEPARATED_BY_SEMICOLONS)
        return true;
    if (!(allowed & SPELLED_COMMA) ||
        !parse(text, ',', has_thousands ? written->thousands : ".", comma))
        return out->fits != 0;

    if (out->fits != 0) {
        out->fits = NUMBER_SPELLINGS;
        out->differ = true;
    } else if (!has_point_or_comma(text)) {
        *point = *comma;
        out->fits = NUMBER_SPELLINGS;
    } else {
        out->fits = SPELLED_COMMA;
        out->proves_comma = allowed == SPELLED_COMMA || has_thousands ||
                            is_usual_in_file(comma, written->separator);
    }
    return true;
}

void numeral_copy_digits(const numeral *number, size_t count, char *out)
{
    size_t copied = 0;
    for (const char *at = number->first_digit; copied < count; at++)
        if (is_digit(*at))
            out[copied++] = *at;
}

bool numeral_to_scaled(const numeral *number, unsigned scale, __int128_t *out)
{
    int64_t zeros = number->exponent + scale;
    if (zeros < 0 || number->digit_count + zeros > MAX_DECIMAL_DIGITS)
        return false;
    __int128_t value = number->digits;
    if (number->digit_count > MAX_WORD_DIGITS) {
        char digits[MAX_DECIMAL_DIGITS];
        numeral_copy_digits(number, (size_t)number->digit_count, digits);
        value = 0;
        for (int64_t i = 0; i < number->digit_count; i++)
            value = value * 10 + (digits[i] - '0');
    }
    value *= wide_power((unsigned)zeros);
    *out = number->negative ? -value : value;
    return true;
}
