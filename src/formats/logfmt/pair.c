#include "formats/logfmt/pair.h"

static bool is_gap(char byte)
{
    return byte == ' ' || byte == '\t';
}

static bool is_key_byte(char byte)
{
    return (unsigned char)byte > ' ' && byte != '=' && byte != '"';
}

/* A date or a number that stands alone is the prefix of some other format, and no flag. */
static bool starts_bare_key(char byte)
{
    char lower = ascii_lower(byte);
    return (lower >= 'a' && lower <= 'z') || byte == '_' || (unsigned char)byte >= 0x80;
}

/* The first space or tab, or `end`. A word's lowest byte below '!' gets its top bit set here. */
static const char *find_gap(const char *at, const char *end)
{
    while (at < end) {
        uint64_t word = load_word(at);
        uint64_t low = (word - 0x2121212121212121U) & ~word & 0x8080808080808080U;
        at += low == 0 ? sizeof word : lowest_bit(low) / 8;
        if (low != 0 && is_gap(*at))
            break;
        at += low != 0;
    }
    return MIN(at, end);
}

/* The quote that closes a value which starts at `at`, or NULL. */
static const char *find_closing_quote(const char *at, const char *end, bool *has_escapes)
{
    const char *quote = memchr(at, '"', (size_t)(end - at));
    *has_escapes = quote != NULL && memchr(at, '\\', (size_t)(quote - at)) != NULL;
    if (!*has_escapes)
        return quote;
    while (at < end && *at != '"')
        at += *at == '\\' ? 2 : 1;
    return at < end ? at : NULL;
}

static const char *read_quoted(const char **at, const char *end, logfmt_pair *pair)
{
    const char *quote = find_closing_quote(*at + 1, end, &pair->has_escapes);
    if (quote == NULL)
        return "a quoted value is not closed on its line";
    pair->value = text_between(*at + 1, quote);
    *at = quote + 1;
    return *at == end || is_gap(**at) ? NULL : "expected a space after the closing quote";
}

const char *logfmt_read_pair(const char **at, const char *end, logfmt_pair *pair)
{
    const char *next = *at;
    while (is_key_byte(*next))
        next++;
    *pair = (logfmt_pair){.key = text_between(*at, next)};
    bool is_bare = next == end || is_gap(*next);
    if (is_bare ? !starts_bare_key(**at) : (*next != '=' || pair->key.size == 0))
        return "expected key=value";
    if (!is_bare && *++next == '"') {
        *at = next;
        const char *fault = read_quoted(at, end, pair);
        if (fault != NULL)
            return fault;
        next = *at;
    } else if (!is_bare) {
        pair->value = text_between(next, find_gap(next, end));
        next += pair->value.size;
    }
    while (is_gap(*next))
        next++;
    *at = next;
    return NULL;
}

/* The number in an escape such as \u00e9 at the start of `text`, or UINT32_MAX. */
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

/* The size of the escape at the start of `text`, or 0 if it stands for no character. */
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

size_t logfmt_unescape(rowmill_text value, char *out)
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
