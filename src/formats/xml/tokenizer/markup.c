#include "formats/xml/tokenizer/markup.h"

#include <assert.h>

#include "base/encoding_name.h"
#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/dtd.h"
#include "formats/xml/tokenizer/fault.h"
#include "formats/xml/tokenizer/names.h"

#define BOM "\xEF\xBB\xBF"

/* Tells whether the chunk ends too soon to show whether `word` is at `at`. */
static bool ends_within(const xml_tokenizer *tokenizer, const char *at, rowmill_text word)
{
    rowmill_text rest = xml_rest_from(tokenizer, at);
    return rest.size < word.size && text_starts_with(word, rest);
}

static const char *skip_comment(xml_tokenizer *tokenizer, const char *start)
{
    const char *dashes = xml_search_from(tokenizer, start + strlen("<!--"), TEXT("--"));
    if (dashes == NULL || dashes + 2 == tokenizer->end)
        xml_end_of_input(tokenizer, start, "a comment");
    else if (dashes[2] != '>')
        xml_fail(tokenizer, ROWMILL_PARSE_ERROR, dashes, "\"--\" is not allowed inside a comment");
    else
        return dashes + 3;
    return NULL;
}

/* A file is decoded as a whole, so a later document in another encoding would be garbled. */
static bool check_encoding(xml_tokenizer *tokenizer, rowmill_text declaration)
{
    const rowmill_text first = text_of(tokenizer->document->encoding);
    const rowmill_text name = encoding_of_declaration(declaration);
    if (first.size == 0 || encodings_are_same(first, name))
        return true;
    xml_fail(tokenizer, ROWMILL_PARSE_ERROR, declaration.data,
             "this document declares the encoding %.*s, but the file's first has %.*s (read each "
             "document as a file of its own, or set encoding if they really share one)",
             TEXT_ARGS(name), TEXT_ARGS(first));
    return false;
}

static const char *skip_instruction(xml_tokenizer *tokenizer, const char *start)
{
    const char *after = xml_name_end(start + 2);
    rowmill_text target = text_between(start + 2, after);
    const char *close = NULL;
    if (!ends_within(tokenizer, after, TEXT("?>")) &&
        (target.size == 0 || (!is_space(*after) && memcmp(after, "?>", 2) != 0)))
        xml_fail(tokenizer, ROWMILL_PARSE_ERROR, after, "\"<?\" must be followed by a name");
    else if ((close = xml_search_from(tokenizer, after, TEXT("?>"))) == NULL)
        xml_end_of_input(tokenizer, start, "a processing instruction");
    else if (memchr(target.data, ':', target.size) != NULL)
        xml_fail(tokenizer, ROWMILL_PARSE_ERROR, start,
                 "the name after \"<?\" may not hold a colon");
    else if (tokenizer->open.count > 0 && text_equals_ignoring_case(target, TEXT("xml")))
        xml_fail(tokenizer, ROWMILL_PARSE_ERROR, start, "an XML declaration comes before </%.*s>",
                 TEXT_ARGS(xml_innermost(tokenizer)->name));
    else if (!text_equals(target, TEXT("xml")) ||
             check_encoding(tokenizer, text_between(start, close + 2)))
        return close + 2;
    return NULL;
}

const char *xml_skip_comment_or_instruction(xml_tokenizer *tokenizer, const char *at,
                                            rowmill_text other)
{
    if (at[1] == '?')
        return skip_instruction(tokenizer, at);
    if (text_starts_with(xml_rest_from(tokenizer, at), TEXT("<!--")))
        return skip_comment(tokenizer, at);
    if (ends_within(tokenizer, at, TEXT("<!--")) || ends_within(tokenizer, at, other))
        xml_end_of_input(tokenizer, at, "a tag");
    else
        xml_fail(tokenizer, ROWMILL_PARSE_ERROR, at,
                 "here \"<!\" can only start \"<!--\" or \"%.*s\"", TEXT_ARGS(other));
    return NULL;
}

/* Skips spaces, control characters and byte order marks, which are all allowed between
 * documents. */
static const char *skip_filler(const char *at, const char *end)
{
    for (;;) {
        if (at < end && (unsigned char)*at <= ' ')
            at++;
        else if (text_starts_with(text_between(at, end), TEXT(BOM)))
            at += strlen(BOM);
        else
            return at;
    }
}

bool xml_is_likely(rowmill_text head)
{
    const char *end = head.data + head.size;
    const char *at = skip_filler(head.data, end);
    return end - at >= 2 && *at == '<' && (at[1] == '?' || at[1] == '!' || xml_starts_name(at + 1));
}

static xml_token read_doctype(xml_tokenizer *tokenizer, const char *at)
{
    size_t size = xml_doctype_size(xml_rest_from(tokenizer, at));
    if (size == 0)
        return xml_end_of_input(tokenizer, at, "its DOCTYPE");
    tokenizer->tag = at;
    tokenizer->at = at + size;
    return XML_DOCTYPE;
}

static xml_token fail_outside_root(xml_tokenizer *tokenizer, const char *at)
{
    if (!tokenizer->ends_file && ends_within(tokenizer, at, TEXT(BOM)))
        return XML_CUT;
    return xml_fail(tokenizer, ROWMILL_PARSE_ERROR, at, "%s outside every element",
                    *at == '<' ? "an end tag stands" : "text stands");
}

xml_token xml_read_outside(xml_tokenizer *tokenizer)
{
    assert(tokenizer->open.count == 0);
    const char *at = tokenizer->at;
    tokenizer->tag = NULL;
    tokenizer->text = (xml_text){{at, 0}, {at, 0}};
    for (;;) {
        at = skip_filler(at, tokenizer->end);
        if (at == tokenizer->end) {
            tokenizer->at = at;
            return tokenizer->ends_file ? XML_FILE_END : XML_CUT;
        }
        if (*at != '<' || at[1] == '/')
            return fail_outside_root(tokenizer, at);
        if (at[1] != '!' && at[1] != '?') {
            tokenizer->tag = at;
            return XML_START;
        }
        if (text_starts_with(xml_rest_from(tokenizer, at), TEXT("<!DOCTYPE")))
            return read_doctype(tokenizer, at);
        at = xml_skip_comment_or_instruction(tokenizer, at, TEXT("<!DOCTYPE"));
        if (at == NULL)
            return xml_failure_token(tokenizer);
    }
}
