#include "formats/logfmt/pair.h"

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static bool is_key_byte(char byte)
{
    return (unsigned char)byte > ' ' && byte != '=' && byte != '"';
}

/* A bare key must start like a word. A date or number on its own is more likely the prefix of
 * another log format. */
static bool starts_bare_key(char byte)
{
    char lower = ascii_lower(byte);
    return (lower >= 'a' && lower <= 'z') || byte == '_' || (unsigned char)byte >= 0x80;
}

/* Returns the first space or tab, or `end`. It tests eight bytes at a time: the subtraction sets
 * the top bit of the first byte that is below '!'. */
static const char *find_blank(const char *at, const char *end)
{
    while (at < end) {
        uint64_t word = load_word(at);
        uint64_t low = (word - 0x2121212121212121U) & ~word & 0x8080808080808080U;
        at += low == 0 ? sizeof word : lowest_bit(low) / 8;
        if (low != 0 && is_blank(*at))
            break;
        at += low != 0;
    }
    return MIN(at, end);
}

/* Returns the quote that closes the value starting at `at`, or NULL. */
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
    return *at == end || is_blank(**at) ? NULL : "expected a space after the closing quote";
}

const char *logfmt_read_pair(const char **at, const char *end, logfmt_pair *pair)
{
    const char *next = *at;
    while (is_key_byte(*next))
        next++;
    *pair = (logfmt_pair){.key = text_between(*at, next)};
    bool is_bare = next == end || is_blank(*next);
    if (is_bare ? !starts_bare_key(**at) : (*next != '=' || pair->key.size == 0))
        return "expected key=value";
    if (!is_bare && *++next == '"') {
        *at = next;
        const char *fault = read_quoted(at, end, pair);
        if (fault != NULL)
            return fault;
        next = *at;
    } else if (!is_bare) {
        pair->value = text_between(next, find_blank(next, end));
        next += pair->value.size;
    }
    while (is_blank(*next))
        next++;
    *at = next;
    return NULL;
}
