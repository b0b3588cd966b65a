/* The tokenizer's usual path: tags with short ASCII names, and the text between them. */
#include "formats/xml/scan.h"

enum { DECODING_STEP = 256 };

/* Whether the "<" at `at` opens a start tag or an end tag, as far as one byte tells. */
HOT_INLINE bool opens_tag(const char *at)
{
    return at[1] != '!' && at[1] != '?';
}

/* Decodes as far as the vector loop gets, and gives NULL if memory runs out. */
static const char *unescape_run(xml_tokenizer *tokens, const char *at, char quote)
{
    bool in_attribute = quote != IN_CONTENT;
    byte_buffer *decoding = &tokens->decoding;
    if (tokens->only_checks) {
        decoding->size = 0;
        return xml_unescape(at, tokens->end, in_attribute, quote, NULL);
    }
    for (;;) {
        if (decoding->capacity - decoding->size < DECODING_STEP &&
            !buffer_reserve(decoding, DECODING_STEP))
            return NULL;
        xml_output out = {decoding->data, decoding->size, decoding->capacity - COPY_SLACK};
        at = xml_unescape(at, tokens->end, in_attribute, quote, &out);
        decoding->size = out.size;
        if (at == tokens->end || out.size + 64 <= out.room)
            return at;
    }
}

const char *KERNEL(xml_read_any_text)(xml_tokenizer *tokens, const char *at, char quote,
                                      xml_text *text)
{
    const char *start = at;
    tokens->decoding.size = 0;
    for (;;) {
        at = unescape_run(tokens, at, quote);
        if (at == NULL) {
            xml_fail_for_memory(tokens);
            return NULL;
        }
        if (quote == IN_CONTENT ? *at == '<' && opens_tag(at) : *at == quote)
            break;
        at = xml_decode_one(tokens, at, quote);
        if (at == NULL)
            return NULL;
    }
    text->source = text->value = text_between(start, at);
    return tokens->only_checks || xml_keep_text(tokens, &tokens->decoding, &text->value) ? at
                                                                                         : NULL;
}

HOT_INLINE const char *read_text(xml_tokenizer *tokens, const char *at, bool in_attribute,
                                 char quote, xml_text *text)
{
    const char *stop = xml_find_stop(at, tokens->end, in_attribute, quote);
    if (UNLIKELY(in_attribute ? *stop != quote : *stop != '<' || !opens_tag(stop)))
        return KERNEL(xml_read_any_text)(tokens, at, quote, text);
    text->source = text->value = text_between(at, stop);
    return stop;
}

HOT_INLINE uint32_t bytes_between(simd32 bytes, char first, char last)
{
    return simd32_below(bytes, (uint8_t)(last + 1)) & ~simd32_below(bytes, (uint8_t)first);
}

HOT_INLINE const char *read_name(xml_tokenizer *tokens, const char *at, xml_name *name)
{
    simd32 bytes = simd32_load(at);
    uint32_t starts =
        bytes_between(bytes, 'a', 'z') | bytes_between(bytes, 'A', 'Z') | simd32_equal(bytes, '_');
    uint32_t follows = bytes_between(bytes, '-', ':') & ~simd32_equal(bytes, '/');
    unsigned size = lowest_bit(~(uint64_t)(starts | follows));
    uint32_t colons = simd32_equal(bytes, ':') & (uint32_t)low_bits(size);
    uint32_t must_start = 1 | colons << 1;
    if (UNLIKELY(size == 32 || (at[size] & 0x80) != 0 || (must_start & ~starts) != 0 ||
                 (colons & (colons - 1)) != 0))
        return xml_read_any_name(tokens, at, name);
    rowmill_text local = text_between(colons != 0 ? at + lowest_bit(colons) + 1 : at, at + size);
    *name = (xml_name){{at, size}, local, TEXT(""), xml_hash_name(local)};
    return at + size;
}

/* Past any spaces, of which there are mostly few but not always the same number. */
HOT_INLINE const char *skip_spaces(const char *at)
{
    simd32 bytes = simd32_load(at);
    uint32_t spaces = simd32_equal(bytes, ' ') | simd32_equal(bytes, '\n') |
                      simd32_equal(bytes, '\t') | simd32_equal(bytes, '\r');
    return LIKELY(spaces != UINT32_MAX) ? at + lowest_bit(~spaces) : xml_skip_spaces(at);
}

HOT_INLINE bool involves_namespaces(const xml_name *name)
{
    return name->local.data != name->written.data || memcmp(name->written.data, "xmlns", 5) == 0;
}

HOT_INLINE bool is_quote(char byte)
{
    return (byte == '"') | (byte == '\'');
}

HOT_INLINE const char *read_attribute(xml_tokenizer *tokens, const char *at,
                                      xml_attribute *attribute)
{
    at = read_name(tokens, at, &attribute->name);
    if (UNLIKELY(at == NULL))
        return NULL;
    if (UNLIKELY(*at != '=') && *(at = xml_skip_spaces(at)) != '=') {
        xml_expected(tokens, at, "\"=\" after an attribute's name");
        return NULL;
    }
    if (UNLIKELY(!is_quote(*++at)) && !is_quote(*(at = xml_skip_spaces(at)))) {
        xml_expected(tokens, at, "a quote before an attribute's value");
        return NULL;
    }
    attribute->space_id = 0;
    at = read_text(tokens, at + 1, true, *at, &attribute->text);
    return at != NULL ? at + 1 : NULL;
}

/* What a start tag needs once all of it has been read. */
typedef struct {
    bool namespaces;
    uint64_t names[2]; /* Two bits for each attribute, by its hash. */
    bool may_repeat;
} tag_needs;

/* Returns the tag's ">" or "/>". */
HOT_INLINE const char *read_attributes(xml_tokenizer *tokens, const char *at, tag_needs *needs)
{
    for (;;) {
        const char *next = skip_spaces(at);
        if (*next == '>' || *next == '/')
            return next;
        if (UNLIKELY(next == at)) {
            xml_expected(tokens, at, "a space, \">\" or \"/>\"");
            return NULL;
        }
        if (UNLIKELY(!ARRAY_RESERVE(&tokens->attributes, 1))) {
            xml_fail_for_memory(tokens);
            return NULL;
        }
        xml_attribute *attribute = &tokens->attributes.items[tokens->attributes.count++];
        at = read_attribute(tokens, next, attribute);
        if (UNLIKELY(at == NULL))
            return NULL;
        unsigned first = attribute->name.hash & 63;
        unsigned second = attribute->name.hash >> 26;
        needs->may_repeat |= needs->names[0] >> first & needs->names[1] >> second & 1;
        needs->names[0] |= (uint64_t)1 << first;
        needs->names[1] |= (uint64_t)1 << second;
        needs->namespaces |= involves_namespaces(&attribute->name);
    }
}

HOT_INLINE xml_token read_start_tag(xml_tokenizer *tokens)
{
    tokens->growth_at_tag = tokens->growth;
    tokens->attributes.count = 0;
    const char *at = read_name(tokens, tokens->tag + 1, &tokens->name);
    if (UNLIKELY(at == NULL))
        return xml_halt(tokens);
    tag_needs needs = {.namespaces = tokens->name.local.data != tokens->name.written.data};
    if (*at != '>' && (at = read_attributes(tokens, at, &needs)) == NULL)
        return xml_halt(tokens);
    bool is_empty = *at == '/';
    if (is_empty && UNLIKELY(*++at != '>'))
        return xml_expected(tokens, at, "\">\" after \"/\"");

    if (UNLIKELY(tokens->open.count >= tokens->document->max_depth))
        return xml_fail(tokens, ROWMILL_LIMIT_ERROR, tokens->tag,
                        "elements are nested more than %zu deep (raise max_depth)",
                        tokens->document->max_depth);
    if (UNLIKELY(!xml_push(tokens, tokens->name.written)))
        return xml_fail_for_memory(tokens);
    tokens->name.space = tokens->open.items[tokens->open.count - 1].default_space;
    if ((needs.namespaces && !xml_resolve_namespaces(tokens)) ||
        (needs.may_repeat && !xml_check_attributes_differ(tokens))) {
        xml_pop(tokens);
        return XML_FAULT;
    }
    tokens->is_empty = is_empty;
    tokens->at = at + 1;
    return XML_START;
}

/* Returns the tag's ">". */
static const char *read_any_end_tag(xml_tokenizer *tokens, rowmill_text open)
{
    rowmill_text name = text_between(tokens->tag + 2, xml_name_end(tokens->tag + 2));
    const char *at = xml_skip_spaces(name.data + name.size);
    if (*at != '>')
        xml_expected(tokens, at, "\">\" at the end of an end tag");
    else if (!text_equals(name, open))
        xml_fail(tokens, ROWMILL_PARSE_ERROR, tokens->tag,
                 "mismatched end tag: found </%.*s> where </%.*s> was expected", TEXT_ARGS(name),
                 TEXT_ARGS(open));
    else
        return at;
    return NULL;
}

HOT_INLINE xml_token read_end_tag(xml_tokenizer *tokens)
{
    rowmill_text open = tokens->open.items[tokens->open.count - 1].name;
    const char *at = tokens->tag + 2;
    if (LIKELY(open.size <= 64 && simd64_same_start(at, open.data, open.size) &&
               at[open.size] == '>'))
        at += open.size;
    else if ((at = read_any_end_tag(tokens, open)) == NULL)
        return xml_halt(tokens);
    xml_pop(tokens);
    tokens->at = at + 1;
    return XML_END;
}

xml_token KERNEL(xml_next_token)(xml_tokenizer *tokens)
{
    if (tokens->is_empty) {
        tokens->is_empty = false;
        tokens->text = (xml_text){{tokens->at, 0}, {NULL, 0}};
        xml_pop(tokens);
        return XML_END;
    }
    if (UNLIKELY(tokens->open.count == 0)) {
        xml_token token = xml_read_outside(tokens);
        if (token != XML_START)
            return token;
    } else {
        tokens->tag = read_text(tokens, tokens->at, false, IN_CONTENT, &tokens->text);
        if (UNLIKELY(tokens->tag == NULL))
            return xml_halt(tokens);
        if (tokens->tag[1] == '/')
            return read_end_tag(tokens);
    }
    return read_start_tag(tokens);
}
