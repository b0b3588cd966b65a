/* Names, references, comments, processing instructions, CDATA, and what stands outside the root. */
#include "formats/xml/syntax.h"

#define BOM "\xEF\xBB\xBF"

/* The bytes end within `what`, which starts at `start`. */
static xml_token xml_run_out(xml_tokenizer *tokens, const char *start, const char *what)
{
    tokens->fault = NULL;
    if (!tokens->ends_file)
        return XML_CUT;
    xml_fail(tokens, ROWMILL_PARSE_ERROR, start, "the file ends inside %s (is it truncated?)",
             what);
    tokens->is_truncated = true;
    return XML_FAULT;
}

/* The bytes end within the innermost open element. */
static xml_token xml_run_out_of_content(xml_tokenizer *tokens)
{
    tokens->fault = NULL;
    if (!tokens->ends_file)
        return XML_CUT;
    xml_fail(tokens, ROWMILL_PARSE_ERROR, tokens->end,
             "the file ends before </%.*s> (is it truncated?)",
             TEXT_ARGS(xml_innermost(tokens)->name));
    tokens->is_truncated = true;
    return XML_FAULT;
}

/* The size of the UTF-8 sequence that a byte leads. */
static size_t sequence_size(char byte)
{
    unsigned char lead = (unsigned char)byte;
    return lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

xml_token xml_expected(xml_tokenizer *tokens, const char *at, const char *expected)
{
    size_t size = sequence_size(*at);
    if (at + size > tokens->end)
        return xml_run_out(tokens, tokens->end, "a tag");
    return xml_fail(tokens, ROWMILL_PARSE_ERROR, at, "expected %s, but found \"%.*s\"", expected,
                    (int)size, at);
}

/* Names */

typedef struct {
    uint32_t first;
    uint32_t last;
} code_range;

/* NameStartChar and the rest of NameChar, of XML 1.0, fifth edition. */
static const code_range NAME_STARTS[] = {
    {'a', 'z'},       {'A', 'Z'},       {'_', '_'},       {':', ':'},
    {0xC0, 0xD6},     {0xD8, 0xF6},     {0xF8, 0x2FF},    {0x370, 0x37D},
    {0x37F, 0x1FFF},  {0x200C, 0x200D}, {0x2070, 0x218F}, {0x2C00, 0x2FEF},
    {0x3001, 0xD7FF}, {0xF900, 0xFDCF}, {0xFDF0, 0xFFFD}, {0x10000, 0xEFFFF}};
static const code_range NAME_FOLLOWERS[] = {
    {'-', '.'}, {'0', '9'}, {0xB7, 0xB7}, {0x300, 0x36F}, {0x203F, 0x2040}};

static bool is_in_ranges(uint32_t code_point, const code_range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (code_point >= ranges[i].first && code_point <= ranges[i].last)
            return true;
    }
    return false;
}

/* The size of the character at `at`, or 0 if a name cannot have it there. A byte that is not UTF-8
 * passes, so that the engine reports it as that. */
static size_t name_character_size(const char *at, bool is_first)
{
    uint32_t code_point = (unsigned char)*at;
    size_t size = sequence_size(*at);
    if (code_point >= 0x80) {
        if (text_find_invalid_utf8((rowmill_text){at, size}) < size)
            return 1;
        code_point &= 0x7FU >> size;
        for (size_t i = 1; i < size; i++)
            code_point = code_point << 6 | ((unsigned char)at[i] & 0x3FU);
    }
    bool fits = is_in_ranges(code_point, NAME_STARTS, COUNT_OF(NAME_STARTS)) ||
                (!is_first && is_in_ranges(code_point, NAME_FOLLOWERS, COUNT_OF(NAME_FOLLOWERS)));
    return fits ? size : 0;
}

const char *xml_name_end(const char *at)
{
    for (size_t size = name_character_size(at, true); size > 0;
         size = name_character_size(at, false))
        at += size;
    return at;
}

const char *xml_read_any_name(xml_tokenizer *tokens, const char *at, xml_name *name)
{
    const char *end = xml_name_end(at);
    rowmill_text written = text_between(at, end);
    *name = (xml_name){written, written, TEXT(""), 0};
    if (end == at || end == tokens->end) {
        xml_expected(tokens, end,
                     at[-1] == '<' ? "a name after \"<\" (in text, write it as &lt;)"
                                   : "an attribute's name");
        return NULL;
    }
    const char *colon = memchr(at, ':', written.size);
    if (colon != NULL)
        name->local = text_between(colon + 1, end);
    if (colon == NULL || (colon > at && name_character_size(colon + 1, true) > 0 &&
                          memchr(name->local.data, ':', name->local.size) == NULL)) {
        name->hash = xml_hash_name(name->local);
        return end;
    }
    xml_fail(tokens, ROWMILL_PARSE_ERROR, at, "\"%.*s\" is not a name of the form prefix:name",
             TEXT_ARGS(written));
    return NULL;
}

const char *xml_find_start_tag(const char *at, const char *end, rowmill_text *name)
{
    while ((at = memchr(at, '<', (size_t)(end - at))) != NULL) {
        const char *tag = at++;
        while (at < end && !is_space(*at) && *at != '>' && *at != '/' && *at != '<')
            at++;
        *name = text_between(tag + 1, at);
        if (name->size > 0 && at < end && tag[1] != '!' && tag[1] != '?')
            return tag;
    }
    return end;
}

/* Markup other than tags */

static rowmill_text rest_from(const xml_tokenizer *tokens, const char *at)
{
    return text_between(at, tokens->end);
}

/* Whether the bytes end before they show whether `word` is at `at`. */
static bool ends_within(const xml_tokenizer *tokens, const char *at, rowmill_text word)
{
    rowmill_text rest = rest_from(tokens, at);
    return rest.size < word.size && text_starts_with(word, rest);
}

static const char *find(const xml_tokenizer *tokens, const char *at, rowmill_text word)
{
    return memmem(at, (size_t)(tokens->end - at), word.data, word.size);
}

static const char *skip_comment(xml_tokenizer *tokens, const char *start)
{
    const char *dashes = find(tokens, start + strlen("<!--"), TEXT("--"));
    if (dashes == NULL || dashes + 2 == tokens->end)
        xml_run_out(tokens, start, "a comment");
    else if (dashes[2] != '>')
        xml_fail(tokens, ROWMILL_PARSE_ERROR, dashes, "\"--\" is not allowed inside a comment");
    else
        return dashes + 3;
    return NULL;
}

static const char *skip_instruction(xml_tokenizer *tokens, const char *start)
{
    const char *after = xml_name_end(start + 2);
    rowmill_text target = text_between(start + 2, after);
    const char *close = NULL;
    if (!ends_within(tokens, after, TEXT("?>")) &&
        (target.size == 0 || (!is_space(*after) && memcmp(after, "?>", 2) != 0)))
        xml_fail(tokens, ROWMILL_PARSE_ERROR, after, "\"<?\" must be followed by a name");
    else if ((close = find(tokens, after, TEXT("?>"))) == NULL)
        xml_run_out(tokens, start, "a processing instruction");
    else if (memchr(target.data, ':', target.size) != NULL)
        xml_fail(tokens, ROWMILL_PARSE_ERROR, start, "the name after \"<?\" may not hold a colon");
    else if (tokens->open.count > 0 && text_equals_ignoring_case(target, TEXT("xml")))
        xml_fail(tokens, ROWMILL_PARSE_ERROR, start, "an XML declaration comes before </%.*s>",
                 TEXT_ARGS(xml_innermost(tokens)->name));
    else
        return close + 2;
    return NULL;
}

/* Skips the comment or processing instruction at `at`. `other` is the only other markup with "<!"
 * that may stand here. */
static const char *skip_remark(xml_tokenizer *tokens, const char *at, rowmill_text other)
{
    if (at[1] == '?')
        return skip_instruction(tokens, at);
    if (text_starts_with(rest_from(tokens, at), TEXT("<!--")))
        return skip_comment(tokens, at);
    if (ends_within(tokens, at, TEXT("<!--")) || ends_within(tokens, at, other))
        xml_run_out(tokens, at, "a tag");
    else
        xml_fail(tokens, ROWMILL_PARSE_ERROR, at, "here \"<!\" can only start \"<!--\" or \"%.*s\"",
                 TEXT_ARGS(other));
    return NULL;
}

/* Text */

/* Appends to the decoded text, and returns `next`. */
static const char *emit(xml_tokenizer *tokens, rowmill_text text, const char *next)
{
    if (buffer_append(&tokens->decoding, text.data, text.size))
        return next;
    xml_fail_for_memory(tokens);
    return NULL;
}

static const char *after_line_end(const char *at)
{
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

static const char *decode_cdata(xml_tokenizer *tokens, const char *start)
{
    const char *at = start + strlen("<![CDATA[");
    const char *close = find(tokens, at, TEXT("]]>"));
    if (close == NULL) {
        xml_run_out(tokens, start, "a CDATA section");
        return NULL;
    }
    for (const char *cr; (cr = memchr(at, '\r', (size_t)(close - at))) != NULL;) {
        if (emit(tokens, text_between(at, cr), cr) == NULL || emit(tokens, TEXT("\n"), cr) == NULL)
            return NULL;
        at = after_line_end(cr);
    }
    return emit(tokens, text_between(at, close), close + 3);
}

/* Whether a reference that starts at `start` has a body, from `body` to `end`, and its ";". */
static bool check_reference(xml_tokenizer *tokens, const char *start, const char *body,
                            const char *end)
{
    if (end == tokens->end)
        xml_run_out(tokens, start, "a reference");
    else if (end == body || *end != ';')
        xml_fail(tokens, ROWMILL_PARSE_ERROR, start,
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

static const char *decode_character(xml_tokenizer *tokens, const char *start)
{
    enum { PAST_UNICODE = 0x110000 };
    uint32_t base = start[2] == 'x' ? 16 : 10;
    const char *digits = start + (base == 16 ? 3 : 2);
    const char *at = digits;
    uint32_t code_point = 0;
    for (; digit_value(*at) < base; at++)
        code_point = MIN(code_point * base + digit_value(*at), PAST_UNICODE);
    if (!check_reference(tokens, start, digits, at))
        return NULL;
    if (code_point == PAST_UNICODE || (code_point >= 0xD800 && code_point <= 0xDFFF) ||
        code_point == 0xFFFE || code_point == 0xFFFF) {
        xml_fail(tokens, ROWMILL_PARSE_ERROR, start, "%.*s; refers to no character",
                 TEXT_ARGS(text_between(start, at)));
        return NULL;
    }
    char bytes[4];
    return emit(tokens, (rowmill_text){bytes, utf8_encode(code_point, bytes)}, at + 1);
}

/* The five predefined entities never get here: xml_unescape takes them. */
static const char *decode_entity(xml_tokenizer *tokens, const char *start, bool in_attribute)
{
    const char *end = xml_name_end(start + 1);
    if (!check_reference(tokens, start, start + 1, end))
        return NULL;
    xml_reference reference = {text_between(start + 1, end), in_attribute,
                               tokens->offset + (start - tokens->start)};
    if (xml_dtd_expand(tokens->document->dtd, reference, &tokens->growth, &tokens->decoding,
                       &tokens->error) == ROWMILL_OK)
        return end + 1;
    tokens->fault = start;
    tokens->is_truncated = false;
    return NULL;
}

static const char *decode_in_attribute(xml_tokenizer *tokens, const char *at)
{
    if (at == tokens->end)
        xml_run_out(tokens, at, "an attribute's value");
    else if (*at == '<')
        xml_fail(tokens, ROWMILL_PARSE_ERROR, at,
                 "\"<\" in an attribute's value (write it as &lt;, or is a quote missing?)");
    else
        return emit(tokens, is_space(*at) ? TEXT(" ") : (rowmill_text){at, 1}, after_line_end(at));
    return NULL;
}

static const char *decode_in_content(xml_tokenizer *tokens, const char *at)
{
    if (at == tokens->end) {
        xml_run_out_of_content(tokens);
        return NULL;
    }
    if (*at == '\r')
        return emit(tokens, TEXT("\n"), after_line_end(at));
    if (*at == '<') {
        if (text_starts_with(rest_from(tokens, at), TEXT("<![CDATA[")))
            return decode_cdata(tokens, at);
        return skip_remark(tokens, at, TEXT("<![CDATA["));
    }
    /* All markup ends in ">" or ";", so two "]" before this ">" are text too. */
    if (at - tokens->start < 2 || memcmp(at - 2, "]]", 2) != 0)
        return emit(tokens, TEXT(">"), at + 1);
    xml_fail(tokens, ROWMILL_PARSE_ERROR, at - 2, "\"]]>\" in text (write it as ]]&gt;)");
    return NULL;
}

const char *xml_decode_one(xml_tokenizer *tokens, const char *at, char quote)
{
    if (*at != '&')
        return quote == IN_CONTENT ? decode_in_content(tokens, at)
                                   : decode_in_attribute(tokens, at);
    if (at[1] == '#')
        return decode_character(tokens, at);
    return decode_entity(tokens, at, quote != IN_CONTENT);
}

/* Outside the root */

/* Past spaces, control characters and BOMs. */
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
    return end - at >= 2 && *at == '<' &&
           (at[1] == '?' || at[1] == '!' || name_character_size(at + 1, true) > 0);
}

static xml_token read_doctype(xml_tokenizer *tokens, const char *at)
{
    size_t size = xml_doctype_size(rest_from(tokens, at));
    if (size == 0)
        return xml_run_out(tokens, at, "its DOCTYPE");
    tokens->tag = at;
    tokens->at = at + size;
    return XML_DOCTYPE;
}

static xml_token refuse_outside(xml_tokenizer *tokens, const char *at)
{
    if (!tokens->ends_file && ends_within(tokens, at, TEXT(BOM)))
        return XML_CUT;
    return xml_fail(tokens, ROWMILL_PARSE_ERROR, at, "%s outside every element",
                    *at == '<' ? "an end tag stands" : "text stands");
}

xml_token xml_read_outside(xml_tokenizer *tokens)
{
    const char *at = tokens->at;
    tokens->tag = NULL;
    tokens->text = (xml_text){{at, 0}, {at, 0}};
    for (;;) {
        at = skip_filler(at, tokens->end);
        if (at == tokens->end) {
            tokens->at = at;
            return tokens->ends_file ? XML_FILE_END : XML_CUT;
        }
        if (*at != '<' || at[1] == '/')
            return refuse_outside(tokens, at);
        if (at[1] != '!' && at[1] != '?') {
            tokens->tag = at;
            return XML_START;
        }
        if (text_starts_with(rest_from(tokens, at), TEXT("<!DOCTYPE")))
            return read_doctype(tokens, at);
        at = skip_remark(tokens, at, TEXT("<!DOCTYPE"));
        if (at == NULL)
            return xml_halt(tokens);
    }
}
