#include "base/text.h"

#include <stdlib.h>

#include "rowmill/adapter.h"

rowmill_text text_trim(rowmill_text text)
{
    while (text.size > 0 && is_space(text.data[text.size - 1]))
        text.size--;
    while (text.size > 0 && is_space(text.data[0])) {
        text.data++;
        text.size--;
    }
    return text;
}

bool text_equals_ignoring_case(rowmill_text a, rowmill_text b)
{
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
            return false;
    return true;
}

char *text_copy(rowmill_text text)
{
    char *copy = malloc(text.size + 1);
    if (copy == NULL)
        return NULL;
    if (text.size > 0)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

size_t rowmill_text_find(rowmill_text text, rowmill_text needle)
{
    const char *found =
        text.size == 0 ? NULL : memmem(text.data, text.size, needle.data, needle.size);
    return found == NULL ? text.size : (size_t)(found - text.data);
}

bool text_contains(rowmill_text text, rowmill_text part)
{
    return rowmill_text_find(text, part) < text.size;
}

/* Returns the size of the multi-byte sequence at `bytes`, or 0 if it is invalid or incomplete. */
static size_t sequence_size(const unsigned char *bytes, size_t available)
{
    unsigned lead = bytes[0];
    size_t size = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    if (lead < 0xC2 || lead > 0xF4 || size > available)
        return 0;
    uint32_t code_point = lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code_point = code_point << 6 | (bytes[i] & 0x3FU);
    }
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    bool surrogate = code_point >= 0xD800 && code_point <= 0xDFFF;
    return code_point < least[size] || code_point > 0x10FFFF || surrogate ? 0 : size;
}

size_t text_find_invalid_utf8(rowmill_text text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;
    for (size_t at = 0;;) {
        while (text.size - at >= 8 && (load_word(bytes + at) & 0x8080808080808080U) == 0)
            at += 8;
        while (at < text.size && bytes[at] < 0x80)
            at++;
        size_t size = at < text.size ? sequence_size(bytes + at, text.size - at) : 0;
        if (size == 0)
            return at;
        at += size;
    }
}

size_t utf8_encode(uint32_t code_point, char *out)
{
    if (code_point < 0x80) {
        out[0] = (char)code_point;
        return 1;
    }
    size_t size = 2 + (size_t)(code_point >= 0x800) + (size_t)(code_point >= 0x10000);
    for (size_t i = size - 1; i > 0; i--, code_point >>= 6)
        out[i] = (char)(0x80 | (code_point & 0x3F));
    out[0] = (char)((0xF00U >> size) | code_point);
    return size;
}

size_t text_distance(rowmill_text a, rowmill_text b)
{
    size_t row[256];
    if (a.size >= COUNT_OF(row) || b.size >= COUNT_OF(row))
        return SIZE_MAX;
    for (size_t j = 0; j <= b.size; j++)
        row[j] = j;
    for (size_t i = 1; i <= a.size; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b.size; j++) {
            size_t replaced = diagonal + (ascii_lower(a.data[i - 1]) != ascii_lower(b.data[j - 1]));
            size_t inserted = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, inserted);
        }
    }
    return row[b.size];
}
