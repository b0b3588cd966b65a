#include "formats/json/token.h"

#include <assert.h>
#include <stdio.h>

/* A fault is final only if this many bytes are available after it, or the file ends. That is enough
 * for any escape or literal, and for the excerpt in the message. */
enum { LOOKAHEAD = 24 };

#define DIGITS(value)                                                                         \
    ['0'] = value(0), ['1'] = value(1), ['2'] = value(2), ['3'] = value(3), ['4'] = value(4), \
    ['5'] = value(5), ['6'] = value(6), ['7'] = value(7), ['8'] = value(8), ['9'] = value(9)
#define STARTS_SCALAR(digit) JSON_STARTS_SCALAR
#define HEX(digit) (16 + (digit))

const uint8_t JSON_BYTE_ROLES[256] = {
    DIGITS(STARTS_SCALAR),      ['-'] = JSON_STARTS_SCALAR, ['"'] = JSON_STARTS_SCALAR,
    ['t'] = JSON_STARTS_SCALAR, ['f'] = JSON_STARTS_SCALAR, ['n'] = JSON_STARTS_SCALAR,
    ['N'] = JSON_STARTS_SCALAR, ['I'] = JSON_STARTS_SCALAR, [','] = JSON_ENDS_WORD,
    ['}'] = JSON_ENDS_WORD,     [']'] = JSON_ENDS_WORD,     [' '] = JSON_ENDS_WORD,
    ['\t'] = JSON_ENDS_WORD,    ['\n'] = JSON_ENDS_WORD,    ['\r'] = JSON_ENDS_WORD,
};

const char JSON_ESCAPED_BYTES[256] = {
    ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
    ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
};

const uint8_t JSON_HEX_DIGITS[256] = {
    DIGITS(HEX),     ['a'] = HEX(10), ['b'] = HEX(11), ['c'] = HEX(12), ['d'] = HEX(13),
    ['e'] = HEX(14), ['f'] = HEX(15), ['A'] = HEX(10), ['B'] = HEX(11), ['C'] = HEX(12),
    ['D'] = HEX(13), ['E'] = HEX(14), ['F'] = HEX(15),
};

const char *json_find_line_end(const char *at, const char *end)
{
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    return at;
}

const char *json_expect(json_scanner *scanner, const char *at, const char *expected)
{
    bool is_incomplete = !scanner->ends_file && scanner->end - at < LOOKAHEAD;
    scanner->fault = (json_fault){is_incomplete ? JSON_INCOMPLETE : JSON_MALFORMED, at, expected};
    return NULL;
}

const char *json_expect_separator(json_scanner *scanner, const char *at, char closer)
{
    return json_expect(scanner, at, closer == '}' ? "',' or '}'" : "',' or ']'");
}

const char *json_fail(json_scanner *scanner, const char *at, json_fault_kind kind)
{
    scanner->fault = (json_fault){kind, at, NULL};
    scanner->out_of_memory |= kind == JSON_OUT_OF_MEMORY;
    return NULL;
}

/* Returns the next quote, backslash or control character, testing eight bytes at a time. Each
 * subtraction sets the high bit of a byte that is too small. Its borrow may mark later bytes
 * wrongly, but never an earlier one, so the lowest mark is right. */
HOT_INLINE const char *skip_plain_text(const char *at)
{
    const uint64_t ones = 0x0101010101010101U;
    for (;; at += 8) {
        uint64_t word = load_word(at);
        uint64_t marks =
            (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
        marks &= ~word & ones * 0x80;
        if (marks != 0)
            return at + lowest_bit(marks) / 8;
    }
}

COLD static const char *fail_in_string(json_scanner *scanner, const char *at)
{
    if (*at != '\\')
        return json_expect(scanner, at, "a string's closing quote");
    bool is_surrogate = json_code_unit(at) != UINT32_MAX;
    return json_expect(scanner, at, is_surrogate ? "a whole surrogate pair" : "a valid escape");
}

HOT_INLINE const char *scan_string(json_scanner *scanner, const char *quote, json_scalar *token,
                                   bool accepts_half_pairs)
{
    const char *at = skip_plain_text(quote + 1);
    token->has_escapes = *at != '"';
    token->has_half_pair = false;
    while (*at != '"') {
        char decoded[4];
        char *out = decoded;
        const char *next = *at == '\\' ? json_decode_escape(at, &out) : NULL;
        if (UNLIKELY(next == NULL)) {
            if (!accepts_half_pairs || json_code_unit(at) == UINT32_MAX)
                return fail_in_string(scanner, at);
            token->has_half_pair = true;
            next = at + strlen("\\uD800");
        }
        at = skip_plain_text(next);
    }
    token->text = text_between(quote + 1, at);
    token->kind = TEXT_STRING;
    return at + 1;
}

HOT_INLINE const char *scan_digits(json_scanner *scanner, const char *at)
{
    if (!is_digit(*at))
        return json_expect(scanner, at, "a digit");
    while (is_digit(*++at)) {
    }
    return at;
}

COLD static const char *scan_infinity(json_scanner *scanner, const char *at, const char *expected)
{
    return memcmp(at, "Infinity", 8) == 0 ? at + 8 : json_expect(scanner, at, expected);
}

HOT_INLINE const char *scan_number(json_scanner *scanner, const char *at)
{
    at += *at == '-';
    if (UNLIKELY(!is_digit(*at)))
        return scan_infinity(scanner, at, "a digit");
    if (at[0] == '0' && is_digit(at[1]))
        return json_expect(scanner, at, "a number without leading zeros");
    at = scan_digits(scanner, at);
    if (at != NULL && *at == '.')
        at = scan_digits(scanner, at + 1);
    if (at != NULL && (*at == 'e' || *at == 'E'))
        at = scan_digits(scanner, at + (at[1] == '+' || at[1] == '-' ? 2 : 1));
    return at;
}

HOT_INLINE const char *scan_scalar(json_scanner *scanner, const char *at, json_scalar *token,
                                   bool accepts_half_pairs)
{
    if (*at == '"')
        return scan_string(scanner, at, token, accepts_half_pairs);
    const char *end;
    bool is_number = is_digit(*at) || *at == '-';
    if (is_number)
        end = scan_number(scanner, at);
    else if (memcmp(at, "true", 4) == 0 || memcmp(at, "null", 4) == 0)
        end = at + 4;
    else if (memcmp(at, "false", 5) == 0)
        end = at + 5;
    else {
        is_number = true;
        end = memcmp(at, "NaN", 3) == 0 ? at + 3 : scan_infinity(scanner, at, "a value");
    }
    if (end == NULL)
        return NULL;
    if (!json_ends_word(*end) && (end != scanner->end || !scanner->ends_file))
        return json_expect(scanner, end, is_number ? "the end of a number" : "the end of a word");
    *token = (json_scalar){*at == 'n' ? (rowmill_text){0} : text_between(at, end),
                           is_number ? TEXT_NUMBER : TEXT_BOOL, false, false};
    return end;
}

const char *json_scan_scalar(json_scanner *scanner, const char *at, json_scalar *token)
{
    return scan_scalar(scanner, at, token, false);
}

const char *json_scan_row_scalar(json_scanner *scanner, const char *at, json_scalar *token)
{
    return scan_scalar(scanner, at, token, scanner->accepts_half_pairs);
}

HOT_INLINE const char *scan_key(json_scanner *scanner, const char *at, json_scalar *key)
{
    if (*at != '"')
        return json_expect(scanner, at, "a key in double quotes");
    at = scan_string(scanner, at, key, false);
    if (at == NULL)
        return NULL;
    at = json_skip_space(at);
    return *at == ':' ? json_skip_space(at + 1) : json_expect(scanner, at, "':'");
}

const char *json_scan_key(json_scanner *scanner, const char *at, json_scalar *key)
{
    return scan_key(scanner, at, key);
}

/* Moves from the end of a value past the brackets that close there. Returns the start of the next
 * item or member, or the end of the outermost value. */
HOT_INLINE const char *skip_to_next_value(json_scanner *scanner, const char *at)
{
    byte_buffer *closers = &scanner->closers;
    for (; closers->size > 0; closers->size--, at++) {
        char closer = closers->data[closers->size - 1];
        at = json_skip_space(at);
        if (*at == ',')
            return json_skip_space(at + 1);
        if (*at != closer)
            return json_expect_separator(scanner, at, closer);
    }
    return at;
}

const char *json_skip_value(json_scanner *scanner, const char *at, size_t depth)
{
    byte_buffer *closers = &scanner->closers;
    closers->size = 0;
    do {
        json_scalar token;
        if (closers->size > 0 && closers->data[closers->size - 1] == '}')
            at = scan_key(scanner, at, &token);
        if (at == NULL)
            return NULL;
        if (json_opens(*at)) {
            char closer = json_closer_of(*at);
            if (depth + closers->size >= scanner->max_depth)
                return json_fail(scanner, at, JSON_TOO_DEEP);
            if (closers->size == closers->capacity && !buffer_reserve(closers, 1))
                return json_fail(scanner, at, JSON_OUT_OF_MEMORY);
            closers->data[closers->size++] = closer;
            at = json_skip_space(at + 1);
            if (*at != closer)
                continue;
        } else {
            at = scan_scalar(scanner, at, &token, scanner->accepts_half_pairs);
        }
        if (at != NULL)
            at = skip_to_next_value(scanner, at);
    } while (at != NULL && closers->size > 0);
    return at;
}

rowmill_text json_unescape(rowmill_text escaped, char *out)
{
    const char *start = out;
    const char *end = escaped.data + escaped.size;
    for (const char *at = escaped.data; at != NULL && at < end;) {
        size_t plain = (size_t)(skip_plain_text(at) - at);
        memcpy(out, at, plain);
        out += plain;
        at += plain;
        while (at != NULL && *at == '\\')
            at = json_decode_escape(at, &out);
    }
    return text_between(start, out);
}

bool json_decode(const json_scalar *token, byte_buffer *scratch, rowmill_text *text)
{
    *text = token->text;
    if (!token->has_escapes)
        return true;
    if (!buffer_reserve(scratch, token->text.size))
        return false;
    *text = json_unescape(token->text, scratch->data);
    return true;
}

/* Returns a hint for syntax that JSON forbids but that similar languages allow, or "". */
static const char *hint_for(rowmill_text found, const char *expected)
{
    static const struct {
        const char *start;
        const char *hint;
    } HINTS[] = {
        {"nan", " (write NaN or null)"},
        {"inf", " (write Infinity or null)"},
        {"'", " (JSON strings take double quotes)"},
        {"\xE2\x80\x9C", " (JSON strings take straight double quotes)"},
        {"//", " (JSON has no comments)"},
        {"/*", " (JSON has no comments)"},
    };
    for (size_t i = 0; i < COUNT_OF(HINTS); i++) {
        if (text_starts_with(found, text_of(HINTS[i].start)))
            return HINTS[i].hint;
    }
    bool follows_comma = strcmp(expected, "a key in double quotes") == 0 ||
                         (strcmp(expected, "a value") == 0 && found.data[0] == ']');
    return follows_comma && json_closes(found.data[0]) ? " (JSON allows no trailing comma)" : "";
}

void json_describe_fault(const json_scanner *scanner, char message[JSON_MESSAGE_CAPACITY])
{
    const json_fault *fault = &scanner->fault;
    assert(fault->kind == JSON_MALFORMED);
    rowmill_text found = {fault->at, 0};
    size_t most = (size_t)MIN(scanner->end - fault->at, LOOKAHEAD);
    while (found.size < most && (uint8_t)found.data[found.size] >= ' ')
        found.size++;
    found.size = MAX(text_find_invalid_utf8(found), MIN(found.size, 1));

    char what[JSON_MESSAGE_CAPACITY / 2] = "the end of the file";
    if (found.size > 0)
        (void)snprintf(what, sizeof what, "`%.*s`%s", TEXT_ARGS(found),
                       hint_for(found, fault->expected));
    else if (*fault->at == '\n' || *fault->at == '\r')
        (void)snprintf(what, sizeof what, "the end of the line");
    else if (most > 0)
        (void)snprintf(what, sizeof what, "the control character U+%04X", (unsigned)*fault->at);
    (void)snprintf(message, JSON_MESSAGE_CAPACITY, "expected %s but found %s", fault->expected,
                   what);
}
