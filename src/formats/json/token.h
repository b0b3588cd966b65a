/* Scans the tokens of RFC 8259, with NaN and Infinity as Python writes them, and validates whole
 * values without storing them.
 *
 * The bytes are followed by zero padding, which no token accepts. So the loops need no bounds
 * checks, and the position is compared with the end only after a token has failed. A function that
 * returns a position returns NULL after it has recorded a fault in the scanner. */
#ifndef FORMATS_JSON_TOKEN_H
#define FORMATS_JSON_TOKEN_H

#include <assert.h>

#include "base/buffer.h"
#include "value/convert.h"

typedef enum {
    JSON_MALFORMED,
    JSON_INCOMPLETE, /* The bytes end too soon to tell, and the file has more. */
    JSON_TOO_DEEP,
    JSON_OUT_OF_MEMORY
} json_fault_kind;

typedef struct {
    json_fault_kind kind;
    const char *at;
    const char *expected; /* For JSON_MALFORMED, what the message says was expected. */
} json_fault;

/* A scanner belongs to one thread. Its owner must free `closers` after use. */
typedef struct {
    const char *end;
    bool ends_file;
    size_t max_depth;

    /* json_scan_row_scalar and json_skip_value accept half of a surrogate pair in a value. */
    bool accepts_half_pairs;

    json_fault fault;    /* The latest fault. */
    bool out_of_memory;  /* This or an earlier fault was JSON_OUT_OF_MEMORY. */
    byte_buffer closers; /* The stack of closing brackets that json_skip_value expects. */
} json_scanner;

typedef struct {
    rowmill_text text; /* The text without quotes, still escaped. For null, `data` is NULL. */
    text_kind kind;
    bool has_escapes;
    bool has_half_pair; /* It cannot be decoded, because UTF-8 has no surrogates. */
} json_scalar;

enum { JSON_STARTS_SCALAR = 1, JSON_ENDS_WORD = 2 };

extern const uint8_t JSON_BYTE_ROLES[256];
extern const char JSON_ESCAPED_BYTES[256]; /* What a backslash turns a byte into, or 0. */
extern const uint8_t JSON_HEX_DIGITS[256]; /* A digit's value plus 16, or 0 for any other byte. */

HOT_INLINE bool json_starts_scalar(char byte)
{
    return (JSON_BYTE_ROLES[(uint8_t)byte] & JSON_STARTS_SCALAR) != 0;
}

/* Whether `byte` may follow a number, true, false or null. */
HOT_INLINE bool json_ends_word(char byte)
{
    return (JSON_BYTE_ROLES[(uint8_t)byte] & JSON_ENDS_WORD) != 0;
}

HOT_INLINE bool json_opens(char byte)
{
    return byte == '{' || byte == '[';
}

HOT_INLINE bool json_closes(char byte)
{
    return byte == '}' || byte == ']';
}

HOT_INLINE char json_closer_of(char opener)
{
    return opener == '{' ? '}' : ']';
}

HOT_INLINE const char *json_skip_space(const char *at)
{
    while ((uint8_t)*at <= ' ' && is_space(*at))
        at++;
    return at;
}

/* Returns the value of the escape "\uXXXX" at `at`, or UINT32_MAX if there is none. */
HOT_INLINE uint32_t json_code_unit(const char *at)
{
    const uint8_t *digits = (const uint8_t *)at + 2;
    uint32_t a = JSON_HEX_DIGITS[digits[0]];
    uint32_t b = JSON_HEX_DIGITS[digits[1]];
    uint32_t c = JSON_HEX_DIGITS[digits[2]];
    uint32_t d = JSON_HEX_DIGITS[digits[3]];
    if (memcmp(at, "\\u", 2) != 0 || (a & b & c & d & 16) == 0)
        return UINT32_MAX;
    return (a << 12) + (b << 8) + (c << 4) + d - 0x11110;
}

/* Decodes the escape at `at` into at most 4 bytes, and moves `out` past them. Returns the end of
 * the escape. If it is invalid, returns NULL without recording a fault. */
HOT_INLINE const char *json_decode_escape(const char *at, char **out)
{
    if (at[1] != 'u') {
        char byte = JSON_ESCAPED_BYTES[(uint8_t)at[1]];
        *(*out)++ = byte;
        return byte != 0 ? at + 2 : NULL;
    }
    uint32_t code_point = json_code_unit(at);
    /* Some writers escape all non-ASCII text, so characters of two and three bytes are encoded
     * inline instead of by utf8_encode. */
    uint32_t last = 0x80 | (code_point & 0x3F);
    bool is_short = code_point < 0x800;
    if (LIKELY(code_point >= 0x80 && code_point < 0xD800)) {
        uint32_t two = 0xC0 | code_point >> 6 | last << 8;
        uint32_t three = 0x80E0 | code_point >> 12 | (code_point << 2 & 0x3F00) | last << 16;
        uint32_t bytes = is_short ? two : three;
        memcpy(*out, &bytes, sizeof bytes);
        *out += 3 - is_short;
        return at + 6;
    }
    if (code_point - 0xD800 < 0x800 || code_point == UINT32_MAX) {
        at += 6;
        uint32_t low = json_code_unit(at) - 0xDC00;
        if (code_point >= 0xDC00 || low >= 0x400)
            return NULL;
        code_point = 0x10000 + ((code_point - 0xD800) << 10) + low;
    }
    *out += utf8_encode(code_point, *out);
    return at + 6;
}

/* Returns the LF or CR that ends the line, or `end`. */
const char *json_find_line_end(const char *at, const char *end);

/* Each of these records a fault and returns NULL. Near the end of the available bytes, the first
 * two record JSON_INCOMPLETE instead of JSON_MALFORMED. */
const char *json_expect(json_scanner *scanner, const char *at, const char *expected);
const char *json_expect_separator(json_scanner *scanner, const char *at, char closer);
const char *json_fail(json_scanner *scanner, const char *at, json_fault_kind kind);

/* Scans a string, number, true, false or null, and returns its end. */
const char *json_scan_scalar(json_scanner *scanner, const char *at, json_scalar *token);

/* The same, for a caller that looks at `has_half_pair`. */
const char *json_scan_row_scalar(json_scanner *scanner, const char *at, json_scalar *token);

/* Scans a key and its colon, and returns the start of the value. */
const char *json_scan_key(json_scanner *scanner, const char *at, json_scalar *key);

/* Validates the value at `at`, which `depth` containers enclose, and returns its end. */
const char *json_skip_value(json_scanner *scanner, const char *at, size_t depth);

/* These three step through an object or array that the scanner has validated:
 *
 *     for (at = json_first_inside(array); *at != ']'; at = json_next_inside(end of the item))
 */
HOT_INLINE const char *json_first_inside(const char *opener)
{
    return json_skip_space(opener + 1);
}

HOT_INLINE const char *json_next_inside(const char *value_end)
{
    const char *at = json_skip_space(value_end);
    return *at == ',' ? json_skip_space(at + 1) : at;
}

static inline const char *json_skip_valid(json_scanner *scanner, const char *at)
{
    at = json_skip_value(scanner, at, 0);
    assert(at != NULL);
    return at;
}

/* Decodes a validated string into `out`, which must have room for escaped.size bytes. */
rowmill_text json_unescape(rowmill_text escaped, char *out);

/* Sets `text` to the value of a validated scalar, which is decoded into `scratch` if it has
 * escapes. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool json_decode(const json_scalar *token, byte_buffer *scratch,
                                    rowmill_text *text);

enum { JSON_MESSAGE_CAPACITY = 256 };

/* Writes the message for the scanner's fault, which must be JSON_MALFORMED. */
void json_describe_fault(const json_scanner *scanner, char message[JSON_MESSAGE_CAPACITY]);

#endif
