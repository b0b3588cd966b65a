#include "base/encoding_name.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>

static size_t skip_punctuation(rowmill_text name, size_t at)
{
    while (at < name.size && (name.data[at] == '-' || name.data[at] == '_'))
        at++;
    return at;
}

bool encoding_names_match(rowmill_text first, rowmill_text second)
{
    for (size_t i = 0, j = 0;; i++, j++) {
        i = skip_punctuation(first, i);
        j = skip_punctuation(second, j);
        if (i == first.size || j == second.size)
            return i == first.size && j == second.size;
        if (ascii_lower(first.data[i]) != ascii_lower(second.data[j]))
            return false;
    }
}

static bool is_among(rowmill_text name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (encoding_names_match(name, text_of(names[i])))
            return true;
    return false;
}

bool encoding_is_utf8(rowmill_text name)
{
    static const char *const NAMES[] = {"utf8", "utf8sig", "ascii", "usascii"};
    return is_among(name, NAMES, COUNT_OF(NAMES));
}

/* The UTF-8 for each byte, padded with zeros. It is all zeros for a byte that means nothing. */
typedef struct {
    char characters[256][8];
} byte_table;

/* Returns false if iconv does not know the name, or if some byte only starts a character. */
static bool tabulate_bytes(rowmill_text name, byte_table *table)
{
    char terminated[DECLARATION_HEAD_SIZE];
    (void)snprintf(terminated, sizeof terminated, "%.*s", TEXT_ARGS(name));
    iconv_t converter = iconv_open("UTF-8", terminated);
    if ((intptr_t)converter == -1)
        return false;
    bool is_single_byte = true;
    for (size_t i = 0; is_single_byte && i < COUNT_OF(table->characters); i++) {
        char byte = (char)i;
        char *in = &byte;
        char *out = table->characters[i];
        size_t size = 1;
        size_t room = sizeof table->characters[i];
        is_single_byte = iconv(converter, &in, &size, &out, &room) != (size_t)-1 || errno == EILSEQ;
        /* Some converters hold a letter back, in case an accent follows. */
        (void)iconv(converter, NULL, NULL, &out, &room);
    }
    iconv_close(converter);
    return is_single_byte;
}

bool encodings_are_same(rowmill_text first, rowmill_text second)
{
    if (encoding_names_match(first, second) ||
        (encoding_is_utf8(first) && encoding_is_utf8(second)))
        return true;
    byte_table tables[2] = {0};
    return tabulate_bytes(first, &tables[0]) && tabulate_bytes(second, &tables[1]) &&
           memcmp(&tables[0], &tables[1], sizeof tables[0]) == 0;
}

/* Returns the value of `encoding` in an XML declaration, or empty text if there is none. */
static rowmill_text declared_encoding(rowmill_text head)
{
    head = text_trim((rowmill_text){head.data, MIN(head.size, DECLARATION_HEAD_SIZE)});
    const rowmill_text opening = TEXT("<?xml");
    const rowmill_text key = TEXT("encoding");
    const char *end = text_starts_with(head, opening) ? memchr(head.data, '>', head.size) : NULL;
    if (end == NULL || !is_space(head.data[opening.size]))
        return TEXT("");
    const char *at = memmem(head.data, (size_t)(end - head.data), key.data, key.size);
    if (at == NULL)
        return TEXT("");
    for (at += key.size; is_space(*at) || *at == '=';)
        at++;
    const char *close = *at == '"' || *at == '\'' ? memchr(at + 1, *at, (size_t)(end - at)) : NULL;
    return close != NULL ? text_between(at + 1, close) : TEXT("");
}

rowmill_text encoding_of_declaration(rowmill_text head)
{
    static const char *const WIDE[] = {"utf16", "utf16le", "utf16be", "utf32", "ucs2", "unicode"};
    const rowmill_text name = declared_encoding(head);
    return name.size == 0 || is_among(name, WIDE, COUNT_OF(WIDE)) ? TEXT("UTF-8") : name;
}
