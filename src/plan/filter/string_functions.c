#include "plan/filter/string_functions.h"

#include <wctype.h>

#include "rowmill/adapter.h"

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static rowmill_text text_from(rowmill_text text, size_t start)
{
    return (rowmill_text){text.data + start, text.size - start};
}

/* The text must not be empty. */
static rowmill_text first_character(rowmill_text text)
{
    size_t size = 1;
    while (size < text.size && is_continuation(text.data[size]))
        size++;
    return (rowmill_text){text.data, size};
}

static rowmill_text last_character(rowmill_text text)
{
    size_t start = text.size - 1;
    while (start > 0 && is_continuation(text.data[start]))
        start--;
    return text_from(text, start);
}

size_t string_length(rowmill_text text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += !is_continuation(text.data[i]);
    return count;
}

locale_t string_locale_open(void)
{
    return newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

void string_locale_close(locale_t locale)
{
    if (locale != (locale_t)0)
        freelocale(locale);
}

static char change_ascii(char byte, case_change change)
{
    char first = change == TO_LOWER ? 'A' : 'a';
    return (char)(byte >= first && byte < first + 26 ? byte ^ 0x20 : byte);
}

/* Writes a non-ASCII character in its new case, and returns the number of bytes written. */
static size_t change_character(locale_t locale, rowmill_text character, case_change change,
                               char *out)
{
    if (locale == (locale_t)0 || text_find_invalid_utf8(character) < character.size) {
        memcpy(out, character.data, character.size);
        return character.size;
    }
    wint_t code_point = (unsigned char)character.data[0] & (0x7FU >> character.size);
    for (size_t i = 1; i < character.size; i++)
        code_point = code_point << 6 | ((unsigned char)character.data[i] & 0x3FU);
    return utf8_encode(
        change == TO_LOWER ? towlower_l(code_point, locale) : towupper_l(code_point, locale), out);
}

rowmill_text string_change_case(locale_t locale, rowmill_text text, case_change change,
                                arena *allocator)
{
    /* ASCII keeps its size, and any other character grows from at least two bytes to at most
     * four. */
    char *out = arena_allocate(allocator, text.size * 2);
    size_t size = 0;
    for (size_t at = 0; out != NULL && at < text.size;) {
        if ((unsigned char)text.data[at] < 0x80) {
            out[size++] = change_ascii(text.data[at++], change);
            continue;
        }
        rowmill_text character = first_character(text_from(text, at));
        size += change_character(locale, character, change, out + size);
        at += character.size;
    }
    return (rowmill_text){out, size};
}

rowmill_text string_trim_start(rowmill_text text, rowmill_text unwanted)
{
    while (text.size > 0 && text_contains(unwanted, first_character(text)))
        text = text_from(text, first_character(text).size);
    return text;
}

rowmill_text string_trim_end(rowmill_text text, rowmill_text unwanted)
{
    while (text.size > 0 && text_contains(unwanted, last_character(text)))
        text.size -= last_character(text).size;
    return text;
}

rowmill_text string_replace(rowmill_text text, rowmill_text from, rowmill_text to, arena *allocator)
{
    size_t count = 0;
    size_t found;
    for (rowmill_text rest = text;
         from.size > 0 && (found = rowmill_text_find(rest, from)) < rest.size; count++)
        rest = text_from(rest, found + from.size);
    if (count == 0)
        return text;
    char *start = arena_allocate(allocator, text.size - count * from.size + count * to.size);
    if (start == NULL)
        return (rowmill_text){NULL, 0};
    char *out = start;
    for (; count > 0; count--) {
        found = rowmill_text_find(text, from);
        out = mempcpy(mempcpy(out, text.data, found), to.data, to.size);
        text = text_from(text, found + from.size);
    }
    return text_between(start, mempcpy(out, text.data, text.size));
}

typedef enum { LIKE_CHARACTER, LIKE_ANY_ONE, LIKE_ANY_RUN, LIKE_LONE_ESCAPE } like_token;

/* Removes the next token from a pattern, which must not be empty. */
static like_token take_token(rowmill_text *pattern, rowmill_text escape, rowmill_text *character)
{
    *character = first_character(*pattern);
    *pattern = text_from(*pattern, character->size);
    if (!text_equals(*character, escape)) {
        if (character->data[0] == '%')
            return LIKE_ANY_RUN;
        return character->data[0] == '_' ? LIKE_ANY_ONE : LIKE_CHARACTER;
    }
    if (pattern->size == 0)
        return LIKE_LONE_ESCAPE;
    *character = first_character(*pattern);
    *pattern = text_from(*pattern, character->size);
    return LIKE_CHARACTER;
}

bool string_ends_in_escape(rowmill_text pattern, rowmill_text escape)
{
    for (rowmill_text character; pattern.size > 0;)
        if (take_token(&pattern, escape, &character) == LIKE_LONE_ESCAPE)
            return true;
    return false;
}

typedef enum { SECTION_DIFFERS, SECTION_REACHES_RUN, SECTION_REACHES_END } section_result;

/* Matches one section of the pattern, which is the part up to its next %, at the start of the text.
 * It advances both past what matched. */
static section_result match_section(rowmill_text *text, rowmill_text *pattern, rowmill_text escape)
{
    while (pattern->size > 0) {
        rowmill_text character;
        like_token token = take_token(pattern, escape, &character);
        if (token == LIKE_ANY_RUN)
            return SECTION_REACHES_RUN;
        if (text->size == 0 || (token != LIKE_ANY_ONE && !text_starts_with(*text, character)))
            return SECTION_DIFFERS;
        *text = text_from(*text, first_character(*text).size);
    }
    return text->size == 0 ? SECTION_REACHES_END : SECTION_DIFFERS;
}

/* Returns the start of the pattern, up to its first wildcard or escape character. */
static rowmill_text plain_start(rowmill_text pattern, rowmill_text escape)
{
    size_t size = 0;
    while (size < pattern.size && pattern.data[size] != '%' && pattern.data[size] != '_' &&
           (escape.size == 0 || pattern.data[size] != escape.data[0]))
        size++;
    return (rowmill_text){pattern.data, size};
}

/* Works like match_section, but searches for the first position at which the section matches. A
 * later match would only leave less text for the rest of the pattern, so backtracking is never
 * needed. */
static section_result find_section(rowmill_text *text, rowmill_text *pattern, rowmill_text escape)
{
    rowmill_text section = *pattern;
    rowmill_text plain = plain_start(section, escape);
    for (rowmill_text rest = *text;; rest = text_from(rest, first_character(rest).size)) {
        *text = rest = text_from(rest, rowmill_text_find(rest, plain));
        *pattern = section;
        section_result result = match_section(text, pattern, escape);
        if (result != SECTION_DIFFERS || rest.size == 0)
            return result;
    }
}

bool string_is_like(rowmill_text text, rowmill_text pattern, rowmill_text escape)
{
    section_result result = match_section(&text, &pattern, escape);
    while (result == SECTION_REACHES_RUN && pattern.size > 0)
        result = find_section(&text, &pattern, escape);
    return result != SECTION_DIFFERS;
}
