#include "formats/csv/grammar/unescape.h"

#include "base/text.h"

/* Reads up to `most` digits, and returns how many there are. */
static int read_code(const char *at, const char *end, unsigned base, int most, unsigned *code)
{
    static const char DIGITS[] = "0123456789abcdef";
    int count = 0;
    for (*code = 0; count < most && at + count < end; count++) {
        const char *digit = memchr(DIGITS, ascii_lower(at[count]), base);
        if (digit == NULL)
            break;
        *code = *code * base + (unsigned)(digit - DIGITS);
    }
    return count;
}

char csv_unescape(const char **at, const char *end)
{
    /* MySQL writes a zero byte as \0 even before digits, and PostgreSQL never writes an octal
     * code, so \0 does not start one. */
    static const char LETTERS[] = "0bfnrtvZ", BYTES[] = "\0\b\f\n\r\t\v\x1A";
    const char *letter = memchr(LETTERS, **at, sizeof LETTERS - 1);
    if (letter != NULL)
        return BYTES[letter - LETTERS];
    bool is_hex = **at == 'x';
    unsigned code;
    int digits = read_code(*at + is_hex, end, is_hex ? 16 : 8, is_hex ? 2 : 3, &code);
    if (digits == 0)
        return **at;
    /* A byte beyond ASCII could make the text invalid UTF-8, so its escape is kept as written. */
    if (code >= 0x80)
        return *--*at;
    *at += is_hex + digits - 1;
    return (char)code;
}
