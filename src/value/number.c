#include "value/number.h"

#include "base/text.h"
#include "value/clean.h"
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

HOT_INLINE bool take_string(number_scanner *scanner, const char *string)
{
    const char *start = scanner->at;
    while (*string != '\0' && take_byte(scanner, *string))
        string++;
    if (*string != '\0')
        scanner->at = start;
    return scanner->at > start;
}

/* Returns the thousands separator that comes next, if it is one that needs no option: a no-break,
 * narrow or thin space. An amount under `clean` may also have a plain space or an apostrophe. */
static const char *find_spacing(number_scanner scanner, bool is_amount)
{
    static const char *const SPACES[] = {"\u00A0", "\u202F", "\u2009", " ", "'", "’"};
    for (size_t i = 0; i < (is_amount ? COUNT_OF(SPACES) : 3); i++)
        if (take_string(&scanner, SPACES[i]))
            return SPACES[i];
    return NULL;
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

static bool parse(rowmill_text text, char mark, const char *thousands, bool is_amount,
                  numeral *number)
{
    number_scanner scanner = {.at = text.data, .end = text.data + text.size};
    *number = (numeral){.negative = take_byte(&scanner, '-') || take_string(&scanner, "−")};
    bool has_plus = !number->negative && take_byte(&scanner, '+');

    int64_t whole_digits = take_digits(&scanner, number);
    int64_t leading_zeros = whole_digits - scanner.digit_count;
    bool may_group = whole_digits >= 1 && whole_digits <= 3 && leading_zeros == 0;
    if (may_group && scanner.end - scanner.at > 3 && *scanner.at != mark) {
        const char *spacing = find_spacing(scanner, is_amount);
        number->spaced = spacing != NULL;
        thousands = number->spaced ? spacing : thousands;
    }
    for (; may_group && take_string(&scanner, thousands); number->grouped = true)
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
    return parse(text, '.', "", false, out);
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
    if (with_comma->spaced)
        return true;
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

static bool read_spellings(rowmill_text text, const spelling *written, bool is_amount,
                           number_readings *out)
{
    numeral *point = &out->as[0];
    numeral *comma = &out->as[1];
    bool has_thousands = written->thousands[0] != '\0';
    unsigned allowed = number_spellings_allowed(written);
    out->fits = 0;
    if ((allowed & SPELLED_POINT) &&
        parse(text, '.', has_thousands ? written->thousands : ",", is_amount, point))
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
        !parse(text, ',', has_thousands ? written->thousands : ".", is_amount, comma))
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

/* Without other signs of an amount, +4930123456 and 612 345 678 are telephone numbers. */
static bool is_like_phone_number(rowmill_text text, const amount *parts, const numeral *number)
{
    enum { SHORTEST_PHONE_NUMBER = 7 };
    if (!number->integral || parts->unit != NO_UNIT || parts->negative)
        return false;
    return number->grouped ? memchr(parts->digits.data, ' ', parts->digits.size) != NULL
                           : text.data[0] == '+' && parts->digits.size >= SHORTEST_PHONE_NUMBER;
}

static void apply_affixes(const amount *parts, numeral *number)
{
    number->negative = parts->negative && number->digit_count > 0;
    if (parts->unit != UNIT_PERCENT)
        return;
    number->exponent -= number->digit_count > 0 ? 2 : 0;
    number->scale += 2;
    number->integral = false;
    number->proves_float = true;
}

static bool read_amount(rowmill_text text, const spelling *written, number_readings *out)
{
    amount parts;
    if (!clean_split_amount(text, &parts) || !read_spellings(parts.digits, written, true, out))
        return false;
    const numeral *read = &out->as[out->fits == SPELLED_COMMA];
    if (read->code_like || read->may_be_code || is_like_phone_number(text, &parts, read))
        return false;
    if (out->differ && out->as[0].grouped && currency_groups_with_comma(parts.unit)) {
        out->fits = SPELLED_POINT;
        out->differ = false;
    }
    /* With a currency or a percent sign, 12,50 is no list. */
    out->proves_comma |= out->fits == SPELLED_COMMA && parts.unit != NO_UNIT;
    for (unsigned i = 0; i < COUNT_OF(out->as); i++)
        if (out->fits & (unsigned)SPELLED_POINT << i)
            apply_affixes(&parts, &out->as[i]);
    out->is_cleaned = true;
    out->unit = parts.unit;
    return true;
}

bool number_read(rowmill_text text, const spelling *written, number_readings *out)
{
    out->is_cleaned = false;
    out->unit = NO_UNIT;
    bool has_plus = written->is_clean && text.size > 0 && text.data[0] == '+';
    if (has_plus && read_amount(text, written, out))
        return true;
    return read_spellings(text, written, false, out) ||
           (written->is_clean && read_amount(text, written, out));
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
