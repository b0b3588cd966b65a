#include "value/number.h"

#include "base/text.h"
#include "value/digits.h"

/* Exponents are clamped to this. It exceeds the size of any text, so no run of zeros can bring a
 * clamped number back into range. */
#define MAX_EXPONENT ((int64_t)1 << 56)

typedef struct {
    const char *at;
    const char *end;
    uint64_t digits; /* The digits from the first significant one on, including trailing zeros. */
    int64_t digit_count;
} number_scanner;

HOT_INLINE bool take_byte(number_scanner *scanner, char byte)
{
    bool found = scanner->at < scanner->end && *scanner->at == byte;
    scanner->at += found;
    return found;
}

HOT_INLINE int64_t take_digits(number_scanner *scanner, numeral *number)
{
    const char *start = scanner->at;
    if (scanner->digit_count == 0) {
        while (take_byte(scanner, '0'))
            continue;
        number->first_digit = scanner->at;
    }
    for (; scanner->at < scanner->end && is_digit(*scanner->at); scanner->at++) {
        scanner->digits = scanner->digits * 10 + (uint64_t)(*scanner->at - '0');
        scanner->digit_count++;
        if (*scanner->at != '0') {
            number->digits = scanner->digits;
            number->digit_count = scanner->digit_count;
        }
    }
    return scanner->at - start;
}

HOT_INLINE bool take_thousands(number_scanner *scanner, const char *thousands)
{
    const char *start = scanner->at;
    while (*thousands != '\0' && take_byte(scanner, *thousands))
        thousands++;
    if (*thousands != '\0')
        scanner->at = start;
    return scanner->at > start;
}

HOT_INLINE bool take_exponent(number_scanner *scanner, int64_t *exponent)
{
    bool negative = take_byte(scanner, '-');
    if (!negative)
        take_byte(scanner, '+');
    const char *start = scanner->at;
    for (; scanner->at < scanner->end && is_digit(*scanner->at); scanner->at++)
        *exponent = MIN(*exponent * 10 + (*scanner->at - '0'), MAX_EXPONENT);
    *exponent = negative ? -*exponent : *exponent;
    return scanner->at > start;
}

static bool parse(rowmill_text text, char mark, const char *thousands, numeral *number)
{
    number_scanner scanner = {.at = text.data, .end = text.data + text.size};
    *number = (numeral){.negative = take_byte(&scanner, '-')};
    bool has_plus = !number->negative && take_byte(&scanner, '+');

    int64_t whole_digits = take_digits(&scanner, number);
    int64_t leading_zeros = whole_digits - scanner.digit_count;
    bool may_group = whole_digits >= 1 && whole_digits <= 3 && leading_zeros == 0;
    for (; may_group && take_thousands(&scanner, thousands); number->grouped = true)
        if (take_digits(&scanner, number) != 3)
            return false;

    bool has_mark = take_byte(&scanner, mark);
    int64_t places = has_mark ? take_digits(&scanner, number) : 0;
    int64_t exponent = 0;
    bool has_exponent = !number->grouped && (take_byte(&scanner, 'e') || take_byte(&scanner, 'E'));
    bool has_signed_exponent = has_exponent && scanner.at < scanner.end && !is_digit(*scanner.at);
    if ((has_exponent && !take_exponent(&scanner, &exponent)) || scanner.at != scanner.end)
        return false;

    number->scale = places - exponent;
    if (number->digit_count > 0)
        number->exponent = scanner.digit_count - number->digit_count - number->scale;
    number->integral = !has_mark && !has_exponent;
    number->code_like =
        has_plus || (leading_zeros > 0 && whole_digits > 1) || (has_mark && places == 0);
    number->proves_float = has_mark || has_signed_exponent;
    number->may_be_code =
        has_exponent && !number->proves_float && !number->negative && whole_digits >= 2;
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

/* Returns whether text that fits only the decimal comma is likely to be a number. In a
 * comma-separated file, 1,2 may be a list. In any file, 1.100.200 may be a version or an IP
 * address. */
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
    /* The point in 1.613 is taken as a possible thousands separator only in a file that is
     * separated by semicolons. */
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
