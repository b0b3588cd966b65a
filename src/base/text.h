/* Helpers for rowmill_text, which borrows its bytes and need not be zero-terminated. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/compiler.h"
#include "rowmill/common.h"

/* Expands to the arguments for "%.*s", and limits the text to 200 bytes. */
#define TEXT_ARGS(text) (int)MIN((text).size, 200), (text).data

#define TEXT(literal) ((rowmill_text){literal, sizeof(literal) - 1})

static inline rowmill_text text_of(const char *string)
{
    return (rowmill_text){string, strlen(string)};
}

static inline rowmill_text text_between(const char *start, const char *end)
{
    return (rowmill_text){start, (size_t)(end - start)};
}

static inline bool text_equals(rowmill_text a, rowmill_text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool text_starts_with(rowmill_text text, rowmill_text prefix)
{
    return text.size >= prefix.size && text_equals((rowmill_text){text.data, prefix.size}, prefix);
}

static inline bool is_space(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
}

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline char ascii_lower(char byte)
{
    return (char)(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
}

/* Removes and returns the first `size` bytes. The text must have that many. */
static inline rowmill_text text_take_text(rowmill_text *text, size_t size)
{
    rowmill_text taken = {text->data, size};
    *text = (rowmill_text){text->data + size, text->size - size};
    return taken;
}

/* Removes the first `size` bytes and copies them to `out`. Returns false if the text is too
 * short. */
static inline bool text_take(rowmill_text *text, void *out, size_t size)
{
    if (text->size < size)
        return false;
    memcpy(out, text_take_text(text, size).data, size);
    return true;
}

rowmill_text text_trim(rowmill_text text);
bool text_equals_ignoring_case(rowmill_text a, rowmill_text b);

/* Returns a zero-terminated copy for the caller to free, or NULL if memory runs out. */
char *text_copy(rowmill_text text);

bool text_contains(rowmill_text text, rowmill_text part);

/* Returns the index of the first invalid or incomplete UTF-8 sequence, or text.size if there is
 * none. */
size_t text_find_invalid_utf8(rowmill_text text);

/* Writes a code point as 1 to 4 bytes and returns how many. */
size_t utf8_encode(uint32_t code_point, char *out);

/* Returns the edit distance between two names, ignoring case, for suggesting the nearest name.
 * Returns SIZE_MAX if either is very long. */
size_t text_distance(rowmill_text a, rowmill_text b);

#endif
