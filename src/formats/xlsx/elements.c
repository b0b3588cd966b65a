#include "formats/xlsx/elements.h"

#include "formats/xml/tokenizer/attributes.h"
#include "formats/xml/tokenizer/fault.h"

enum { ESCAPE_SIZE = sizeof "_x000D_" - 1 };
enum { HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SURROGATE_COUNT = 0x400 };

bool xlsx_is_inside(const xml_tokenizer *tokenizer, rowmill_text name)
{
    if (tokenizer->open.count < 2)
        return false;
    rowmill_text parent = tokenizer->open.items[tokenizer->open.count - 2].name;
    const char *colon = memchr(parent.data, ':', parent.size);
    return text_equals(colon != NULL ? text_between(colon + 1, parent.data + parent.size) : parent,
                       name);
}

rowmill_text xlsx_attribute(const xml_tokenizer *tokenizer, rowmill_text name)
{
    const xml_attribute *found = xml_find_attribute(tokenizer, name);
    return found != NULL ? found->text.value : TEXT("");
}

bool xlsx_read_index(rowmill_text text, uint32_t *index)
{
    uint64_t number = 0;
    for (size_t i = 0; i < text.size; i++) {
        number = number * 10 + (uint64_t)(text.data[i] - '0');
        if (!is_digit(text.data[i]) || number > INT32_MAX)
            return false;
    }
    *index = (uint32_t)number;
    return text.size > 0;
}

xml_token xlsx_skip_element(xml_tokenizer *tokenizer)
{
    size_t depth = tokenizer->open.count;
    xml_token token;
    do
        token = xml_next(tokenizer);
    while (token <= XML_END && tokenizer->open.count >= depth);
    return token;
}

/* Reads the UTF-16 unit of an escape at the start of the text, if there is one. */
static bool read_escape(rowmill_text text, uint32_t *unit)
{
    if (text.size < ESCAPE_SIZE || !text_starts_with(text, TEXT("_x")) || text.data[6] != '_')
        return false;
    *unit = 0;
    for (size_t i = 2; i < 6; i++) {
        char digit = ascii_lower(text.data[i]);
        if (!is_digit(digit) && (digit < 'a' || digit > 'f'))
            return false;
        *unit = *unit * 16 + (uint32_t)(is_digit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return true;
}

/* Removes the escape of one character. Half a surrogate pair is no character, and stays as it is.
 */
static bool take_escape(rowmill_text *text, uint32_t *code_point)
{
    rowmill_text rest = *text;
    if (!read_escape(rest, code_point))
        return false;
    text_take_text(&rest, ESCAPE_SIZE);
    uint32_t high = *code_point - HIGH_SURROGATE;
    if (high < 2 * SURROGATE_COUNT) {
        uint32_t low = 0;
        if (high >= SURROGATE_COUNT || !read_escape(rest, &low) ||
            low - LOW_SURROGATE >= SURROGATE_COUNT)
            return false;
        text_take_text(&rest, ESCAPE_SIZE);
        *code_point = 0x10000 + high * SURROGATE_COUNT + low - LOW_SURROGATE;
    }
    *text = rest;
    return true;
}

bool xlsx_append_unescaped(byte_buffer *out, rowmill_text text)
{
    for (const char *mark; (mark = memchr(text.data, '_', text.size)) != NULL;) {
        rowmill_text before = text_take_text(&text, (size_t)(mark - text.data));
        char character[4] = "_";
        size_t size = 1;
        uint32_t code_point = 0;
        if (take_escape(&text, &code_point))
            size = utf8_encode(code_point, character);
        else
            text_take_text(&text, 1);
        if (!buffer_append(out, before.data, before.size) || !buffer_append(out, character, size))
            return false;
    }
    return buffer_append(out, text.data, text.size);
}

xml_token xlsx_append_string(xml_tokenizer *tokenizer, byte_buffer *out)
{
    size_t depth = tokenizer->open.count;
    xml_token token;
    do {
        token = xml_next(tokenizer);
        if (token != XML_START || xlsx_is(tokenizer, TEXT("r")))
            continue;
        /* The other elements are fonts, and the pronunciation of Japanese text. */
        bool is_text = xlsx_is(tokenizer, TEXT("t"));
        token = is_text ? xml_next(tokenizer) : xlsx_skip_element(tokenizer);
        if (token == XML_START)
            return xml_fail(tokenizer, ROWMILL_PARSE_ERROR, tokenizer->tag,
                            "the text of a cell holds an element");
        if (is_text && token == XML_END && !xlsx_append_unescaped(out, tokenizer->text.value))
            return xml_fail_for_memory(tokenizer);
    } while (token <= XML_END && tokenizer->open.count >= depth);
    return token;
}

xml_token xlsx_next(xml_tokenizer *tokenizer)
{
    xml_token token = xml_next(tokenizer);
    return token != XML_DOCTYPE ? token
                                : xml_fail(tokenizer, ROWMILL_PARSE_ERROR, tokenizer->tag,
                                           "a workbook may not have a DOCTYPE");
}
