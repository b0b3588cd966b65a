#include "base/encoding_name.h"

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
