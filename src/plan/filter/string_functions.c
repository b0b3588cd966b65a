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
static rowmill_text first_letter(rowmill_text text)
{
    size_t size = 1;
    while (size < text.size && is_continuation(text.data[size]))
        size++;
    return (rowmill_text){text.data, size};
}

static rowmill_text last_letter(rowmill_text text)
{
    size_t start = text.size - 1;
    while (start > 0 && is_continuation(text.data[start]))
        start--;
    return text_from(text, start);
}

size_t letters_count(rowmill_text text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += !is_continuation(text.data[i]);
    return count;
}

locale_t letters_open(void)
{
    return newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

void letters_close(locale_t letters)
{
    if (letters != (locale_t)0)
        freelocale(letters);
}

static char change_ascii(char byte, case_change change)
{
    char first = change == TO_LOWER ? 'A' : 'a';
    return (char)(byte >= first && byte < first + 26 ? byte ^ 0x20 : byte);
}

/* Writes a letter that starts beyond ASCII, and returns its new size. */
static size_t change_letter(locale_t letters, rowmill_text letter, case_change change, char *out)
{
    if (letters == (locale_t)0 || text_find_invalid_utf8(letter) < letter.size) {
        memcpy(out, letter.data, letter.size);
        return letter.size;
    }
    wint_t code_point = (unsigned char)letter.data[0] & (0x7FU >> letter.size);
    for (size_t i = 1; i < letter.size; i++)
        code_point = code_point << 6 | ((unsigned char)letter.data[i] & 0x3FU);
    return utf8_encode(change == TO_LOWER ? towlower_l(code_point, letters)
                                          : towupper_l(code_point, letters),
                       out);
}

rowmill_text letters_change_case(locale_t letters, rowmill_text text, case_change change,
                                 arena *memory)
{
    /* A letter of two bytes or more becomes at most four. */
    char *out = arena_allocate(memory, text.size * 2);
    size_t size = 0;
    for (size_t at = 0; out != NULL && at < text.size;) {
        if ((unsigned char)text.data[at] < 0x80) {
            out[size++] = change_ascii(text.data[at++], change);
            continue;
        }
        rowmill_text letter = first_letter(text_from(text, at));
        size += change_letter(letters, letter, change, out + size);
        at += letter.size;
    }
    return (rowmill_text){out, size};
}

rowmill_text letters_trim(rowmill_text text, rowmill_text unwanted)
{
    while (text.size > 0 && rowmill_text_find(unwanted, first_letter(text)) < unwanted.size)
        text = text_from(text, first_letter(text).size);
    while (text.size > 0 && rowmill_text_find(unwanted, last_letter(text)) < unwanted.size)
        text.size -= last_letter(text).size;
    return text;
}

rowmill_text letters_replace(rowmill_text text, rowmill_text from, rowmill_text to, arena *memory)
{
    size_t count = 0;
    size_t found;
    for (rowmill_text rest = text;
         from.size > 0 && (found = rowmill_text_find(rest, from)) < rest.size; count++)
        rest = text_from(rest, found + from.size);
    if (count == 0)
        return text;
    char *start = arena_allocate(memory, text.size - count * from.size + count * to.size);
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

typedef enum { PIECE_LETTER, PIECE_ANY_ONE, PIECE_ANY_RUN, PIECE_LONE_ESCAPE } like_piece;

/* Takes the next piece off a pattern that is not empty. */
static like_piece take_piece(rowmill_text *pattern, rowmill_text escape, rowmill_text *letter)
{
    *letter = first_letter(*pattern);
    *pattern = text_from(*pattern, letter->size);
    if (!text_equals(*letter, escape)) {
        if (letter->data[0] == '%')
            return PIECE_ANY_RUN;
        return letter->data[0] == '_' ? PIECE_ANY_ONE : PIECE_LETTER;
    }
    if (pattern->size == 0)
        return PIECE_LONE_ESCAPE;
    *letter = first_letter(*pattern);
    *pattern = text_from(*pattern, letter->size);
    return PIECE_LETTER;
}

bool letters_end_in_escape(rowmill_text pattern, rowmill_text escape)
{
    for (rowmill_text letter; pattern.size > 0;)
        if (take_piece(&pattern, escape, &letter) == PIECE_LONE_ESCAPE)
            return true;
    return false;
}

typedef enum { STRETCH_DIFFERS, STRETCH_REACHES_RUN, STRETCH_REACHES_END } stretch_result;

/* Matches the pattern, up to its next %, at the start of the text, and moves both along. */
static stretch_result match_stretch(rowmill_text *text, rowmill_text *pattern, rowmill_text escape)
{
    while (pattern->size > 0) {
        rowmill_text letter;
        like_piece piece = take_piece(pattern, escape, &letter);
        if (piece == PIECE_ANY_RUN)
            return STRETCH_REACHES_RUN;
        if (text->size == 0 || (piece != PIECE_ANY_ONE && !text_starts_with(*text, letter)))
            return STRETCH_DIFFERS;
        *text = text_from(*text, first_letter(*text).size);
    }
    return text->size == 0 ? STRETCH_REACHES_END : STRETCH_DIFFERS;
}

/* The bytes at the start of a pattern that can only stand for themselves. */
static rowmill_text plain_start(rowmill_text pattern, rowmill_text escape)
{
    size_t size = 0;
    while (size < pattern.size && pattern.data[size] != '%' && pattern.data[size] != '_' &&
           (escape.size == 0 || pattern.data[size] != escape.data[0]))
        size++;
    return (rowmill_text){pattern.data, size};
}

/* As match_stretch, at the first place where it matches. Nothing is gained by a later place, so no
 * earlier % is ever tried again. */
static stretch_result find_stretch(rowmill_text *text, rowmill_text *pattern, rowmill_text escape)
{
    rowmill_text stretch = *pattern;
    rowmill_text plain = plain_start(stretch, escape);
    for (rowmill_text rest = *text;; rest = text_from(rest, first_letter(rest).size)) {
        *text = rest = text_from(rest, rowmill_text_find(rest, plain));
        *pattern = stretch;
        stretch_result result = match_stretch(text, pattern, escape);
        if (result != STRETCH_DIFFERS || rest.size == 0)
            return result;
    }
}

bool letters_are_like(rowmill_text text, rowmill_text pattern, rowmill_text escape)
{
    stretch_result result = match_stretch(&text, &pattern, escape);
    while (result == STRETCH_REACHES_RUN && pattern.size > 0)
        result = find_stretch(&text, &pattern, escape);
    return result != STRETCH_DIFFERS;
}
