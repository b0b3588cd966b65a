#include "formats/xml/tokenizer/fault.h"

#include <assert.h>

#include "base/error.h"
#include "formats/xml/tokenizer/characters.h"

xml_token xml_fail(xml_tokenizer *tokenizer, rowmill_status status, const char *fault,
                   const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    error_set_list(&tokenizer->error, status, pattern, arguments);
    va_end(arguments);
    /* A fault in a default attribute is reported at the tag that gets it. */
    const bool is_in_chunk = (uintptr_t)fault - (uintptr_t)tokenizer->start <=
                             (uintptr_t)(tokenizer->end - tokenizer->start) + ROWMILL_PADDING;
    tokenizer->fault = is_in_chunk ? fault : tokenizer->tag;
    tokenizer->is_truncated = false;
    return XML_FAULT;
}

xml_token xml_fail_for_memory(xml_tokenizer *tokenizer)
{
    return xml_fail(tokenizer, ROWMILL_OUT_OF_MEMORY, tokenizer->at, "out of memory");
}

xml_token xml_end_of_input(xml_tokenizer *tokenizer, const char *start, const char *what)
{
    tokenizer->fault = NULL;
    if (!tokenizer->ends_file)
        return XML_CUT;
    xml_fail(tokenizer, ROWMILL_PARSE_ERROR, start, "the file ends inside %s (is it truncated?)",
             what);
    tokenizer->is_truncated = true;
    return XML_FAULT;
}

xml_token xml_end_of_content(xml_tokenizer *tokenizer)
{
    assert(tokenizer->open.count > 0);
    tokenizer->fault = NULL;
    if (!tokenizer->ends_file)
        return XML_CUT;
    xml_fail(tokenizer, ROWMILL_PARSE_ERROR, tokenizer->end,
             "the file ends before </%.*s> (is it truncated?)",
             TEXT_ARGS(xml_innermost(tokenizer)->name));
    tokenizer->is_truncated = true;
    return XML_FAULT;
}

xml_token xml_expected(xml_tokenizer *tokenizer, const char *at, const char *expected)
{
    size_t size = xml_utf8_size(*at);
    if (at + size > tokenizer->end)
        return xml_end_of_input(tokenizer, tokenizer->end, "a tag");
    return xml_fail(tokenizer, ROWMILL_PARSE_ERROR, at, "expected %s, but found \"%.*s\"", expected,
                    (int)size, at);
}
