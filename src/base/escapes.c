#include "base/escapes.h"

/* Returns the number in an escape such as \u00e9 at the start of `text`, or UINT32_MAX if there is
 * no such escape. */
static uint32_t read_hex(rowmill_text text, char letter, size_t digit_count)
{
    if (text.size < 2 + digit_count || text.data[0] != '\\' || text.data[1] != letter)
        return UINT32_MAX;
    uint32_t number = 0;
    for (size_t i = 0; i < digit_count; i++) {
        char digit = ascii_lower(text.data[2 + i]);
        if (!is_digit(digit) && (digit < 'a' || digit > 'f'))
            return UINT32_MAX;
        number = number << 4 | (uint32_t)(is_digit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return number;
}

/* Decodes the escape at the start of `text` and returns its size, or 0 if it is not a valid
 * character. */
static size_t read_escape(rowmill_text text, uint32_t *code_point)
{
    static const char LETTERS[] = "\"\\/bfnrt";
    static const char MEANINGS[] = "\"\\/\b\f\n\r\t";
    const char *letter = text.size > 1 ? memchr(LETTERS, text.data[1], sizeof LETTERS - 1) : NULL;
    if (letter != NULL) {
        *code_point = (unsigned char)MEANINGS[letter - LETTERS];
        return 2;
    }
    *code_point = read_hex(text, 'x', 2);
    if (*code_point < 0x80)
        return 4;
    uint32_t unit = *code_point = read_hex(text, 'u', 4);
    if (unit < 0xD800 || unit > 0xDFFF)
        return unit == UINT32_MAX ? 0 : 6;
    uint32_t low = read_hex((rowmill_text){text.data + 6, text.size - 6}, 'u', 4);
    *code_point = 0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF));
    return unit < 0xDC00 && low >= 0xDC00 && low <= 0xDFFF ? 12 : 0;
}

size_t escapes_decode(rowmill_text value, char *out)
{
    size_t size = 0;
    for (const char *at = value.data, *end = at + value.size; at < end;) {
        uint32_t code_point = 0;
        size_t escape_size = *at == '\\' ? read_escape(text_between(at, end), &code_point) : 0;
        if (escape_size == 0) {
            out[size++] = *at++;
        } else {
            size += utf8_encode(code_point, out + size);
            at += escape_size;
        }
    }
    return size;
}

rowmill_text escapes_quote(rowmill_text value, char *out)
{
    char *end = out;
    *end++ = '"';
    for (size_t i = 0; i < value.size; i++) {
        const uint8_t byte = (uint8_t)value.data[i];
        if (escapes_is_needed(byte))
            end = escapes_put(end, byte);
        else
            *end++ = (char)byte;
    }
    *end++ = '"';
    return text_between(out, end);
}
