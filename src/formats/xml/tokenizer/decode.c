#include "formats/xml/tokenizer/decode.h"

#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/dtd.h"
#include "formats/xml/tokenizer/fault.h"
#include "formats/xml/tokenizer/markup.h"
#include "formats/xml/tokenizer/names.h"

bool xml_keep_text(xml_tokenizer *tokenizer, const byte_buffer *bytes, rowmill_text *kept)
{
    tokenizer->has_decoded = true;
    *kept = arena_copy(&tokenizer->decoded, buffer_text(bytes));
    if (kept->data == NULL)
        xml_fail_for_memory(tokenizer);
    return kept->data != NULL;
}

/* Appends `text` to the decoded text. Returns `next`, or NULL if memory runs out. */
static const char *emit(xml_tokenizer *tokenizer, rowmill_text text, const char *next)
{
    if (buffer_append(&tokenizer->decoding, text.data, text.size))
        return next;
    xml_fail_for_memory(tokenizer);
    return NULL;
}

static const char *after_line_end(const char *at)
{
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

static const char *decode_cdata(xml_tokenizer *tokenizer, const char *start)
{
    const char *at = start + strlen("<![CDATA[");
    const char *close = xml_search_from(tokenizer, at, TEXT("]]>"));
    if (close == NULL) {
        xml_end_of_input(tokenizer, start, "a CDATA section");
        return NULL;
    }
    for (const char *cr; (cr = memchr(at, '\r', (size_t)(close - at))) != NULL;) {
        if (emit(tokenizer, text_between(at, cr), cr) == NULL ||
            emit(tokenizer, TEXT("\n"), cr) == NULL)
            return NULL;
        at = after_line_end(cr);
    }
    return emit(tokenizer, text_between(at, close), close + 3);
}

/* Checks that the reference at `start` has a body, from `body` to `end`, and then a ";". If not, it
 * records the failure. */
static bool check_reference(xml_tokenizer *tokenizer, const char *start, const char *body,
                            const char *end)
{
    if (end == tokenizer->end)
        xml_end_of_input(tokenizer, start, "a reference");
    else if (end == body || *end != ';')
        xml_fail(tokenizer, ROWMILL_PARSE_ERROR, start,
                 "\"&\" starts no reference (in text, write it as &amp;)");
    else
        return true;
    return false;
}

static uint32_t digit_value(char byte)
{
    char lower = ascii_lower(byte);
    if (lower >= 'a' && lower <= 'f')
        return (uint32_t)(lower - 'a' + 10);
    return is_digit(byte) ? (uint32_t)(byte - '0') : UINT32_MAX;
}

static const char *decode_character(xml_tokenizer *tokenizer, const char *start)
{
    enum { PAST_UNICODE = 0x110000 };
    uint32_t base = start[2] == 'x' ? 16 : 10;
    const char *digits = start + (base == 16 ? 3 : 2);
    const char *at = digits;
    uint32_t code_point = 0;
    for (; digit_value(*at) < base; at++)
        code_point = MIN(code_point * base + digit_value(*at), PAST_UNICODE);
    if (!check_reference(tokenizer, start, digits, at))
        return NULL;
    if (code_point == PAST_UNICODE || (code_point >= 0xD800 && code_point <= 0xDFFF) ||
        code_point == 0xFFFE || code_point == 0xFFFF) {
        xml_fail(tokenizer, ROWMILL_PARSE_ERROR, start, "%.*s; refers to no character",
                 TEXT_ARGS(text_between(start, at)));
        return NULL;
    }
    char bytes[4];
    return emit(tokenizer, (rowmill_text){bytes, utf8_encode(code_point, bytes)}, at + 1);
}

/* Expands an entity from the DTD. The five predefined entities never get here, because xml_unescape
 * decodes them. */
static const char *decode_entity(xml_tokenizer *tokenizer, const char *start, bool in_attribute)
{
    const char *end = xml_name_end(start + 1);
    if (!check_reference(tokenizer, start, start + 1, end))
        return NULL;
    xml_reference reference = {text_between(start + 1, end), in_attribute,
                               tokenizer->offset + (start - tokenizer->start)};
    if (xml_dtd_expand(tokenizer->document->dtd, reference, &tokenizer->growth,
                       &tokenizer->decoding, &tokenizer->error) == ROWMILL_OK)
        return end + 1;
    tokenizer->fault = start;
    tokenizer->is_truncated = false;
    return NULL;
}

static const char *decode_in_attribute(xml_tokenizer *tokenizer, const char *at)
{
    if (at == tokenizer->end)
        xml_end_of_input(tokenizer, at, "an attribute's value");
    else if (*at == '<')
        xml_fail(tokenizer, ROWMILL_PARSE_ERROR, at,
                 "\"<\" in an attribute's value (write it as &lt;, or is a quote missing?)");
    else
        return emit(tokenizer, is_space(*at) ? TEXT(" ") : (rowmill_text){at, 1},
                    after_line_end(at));
    return NULL;
}

static const char *decode_in_content(xml_tokenizer *tokenizer, const char *at)
{
    if (at == tokenizer->end) {
        xml_end_of_content(tokenizer);
        return NULL;
    }
    if (*at == '\r')
        return emit(tokenizer, TEXT("\n"), after_line_end(at));
    if (*at == '<') {
        if (text_starts_with(xml_rest_from(tokenizer, at), TEXT("<![CDATA[")))
            return decode_cdata(tokenizer, at);
        return xml_skip_comment_or_instruction(tokenizer, at, TEXT("<![CDATA["));
    }
    /* The only stop left is ">", which is an error after "]]". All markup ends in ">" or ";", so
     * any "]]" just before it must be text too. */
    if (at - tokenizer->start < 2 || memcmp(at - 2, "]]", 2) != 0)
        return emit(tokenizer, TEXT(">"), at + 1);
    xml_fail(tokenizer, ROWMILL_PARSE_ERROR, at - 2, "\"]]>\" in text (write it as ]]&gt;)");
    return NULL;
}

const char *xml_decode_one(xml_tokenizer *tokenizer, const char *at, char quote)
{
    if (*at != '&')
        return quote == IN_CONTENT ? decode_in_content(tokenizer, at)
                                   : decode_in_attribute(tokenizer, at);
    if (at[1] == '#')
        return decode_character(tokenizer, at);
    return decode_entity(tokenizer, at, quote != IN_CONTENT);
}
