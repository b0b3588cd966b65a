/* Reads tags and the text between them. The usual cases, which are short ASCII names and text that
 * needs no decoding, take a few vector compares. Everything else goes to the scalar code in
 * names.c, decode.c, markup.c and namespaces.c.
 *
 * Few loops here check for the end of the chunk. ROWMILL_PADDING zero bytes follow it, so a load
 * may run past the end, and a zero byte fits nowhere in a tag. The slow path then tells the end of
 * the chunk from an error. */
#include "formats/xml/tokenizer/tokenizer_kernel.h"

#include <assert.h>

#include "formats/xml/tokenizer/attributes.h"
#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/fault.h"
#include "formats/xml/tokenizer/markup.h"
#include "formats/xml/tokenizer/names.h"
#include "formats/xml/tokenizer/namespaces.h"
#include "formats/xml/tokenizer/text_simd.h"

enum { DECODING_STEP = 256 };

/* Tells whether the "<" at `at` opens a start tag or an end tag, judging only by the next byte. */
HOT_INLINE bool opens_tag(const char *at)
{
    return at[1] != '!' && at[1] != '?';
}

/* Decodes text onto tokenizer->decoding until xml_unescape meets something that it cannot handle.
 * Returns that position, or NULL if memory runs out. */
static const char *unescape_run(xml_tokenizer *tokenizer, const char *at, char quote)
{
    bool in_attribute = quote != IN_CONTENT;
    byte_buffer *decoding = &tokenizer->decoding;
    if (tokenizer->only_checks) {
        decoding->size = 0;
        return xml_skip_escapes(at, tokenizer->end, in_attribute, quote);
    }
    for (;;) {
        if (decoding->capacity - decoding->size < DECODING_STEP &&
            !buffer_reserve(decoding, DECODING_STEP))
            return NULL;
        xml_output out = {decoding->data, decoding->size, decoding->capacity - COPY_SLACK};
        at = xml_unescape(at, tokenizer->end, in_attribute, quote, &out);
        decoding->size = out.size;
        if (at == tokenizer->end || out.size + 64 <= out.room)
            return at;
    }
}

const char *KERNEL(xml_read_any_text)(xml_tokenizer *tokenizer, const char *at, char quote,
                                      xml_text *text)
{
    const char *start = at;
    tokenizer->decoding.size = 0;
    for (;;) {
        at = unescape_run(tokenizer, at, quote);
        if (at == NULL) {
            xml_fail_for_memory(tokenizer);
            return NULL;
        }
        if (quote == IN_CONTENT ? *at == '<' && opens_tag(at) : *at == quote)
            break;
        at = xml_decode_one(tokenizer, at, quote);
        if (at == NULL)
            return NULL;
    }
    text->source = text->value = text_between(start, at);
    return tokenizer->only_checks || xml_keep_text(tokenizer, &tokenizer->decoding, &text->value)
               ? at
               : NULL;
}

HOT_INLINE const char *read_text(xml_tokenizer *tokenizer, const char *at, bool in_attribute,
                                 char quote, xml_text *text)
{
    const char *stop = xml_find_stop(at, tokenizer->end, in_attribute, quote);
    if (UNLIKELY(in_attribute ? *stop != quote : *stop != '<' || !opens_tag(stop)))
        return KERNEL(xml_read_any_text)(tokenizer, at, quote, text);
    text->source = text->value = text_between(at, stop);
    return stop;
}

HOT_INLINE uint32_t bytes_between(simd32 bytes, char first, char last)
{
    return simd32_below(bytes, (uint8_t)(last + 1)) & ~simd32_below(bytes, (uint8_t)first);
}

/* Reads an ASCII name of under 32 bytes with at most one colon, and leaves any other to the slow
 * path. `must_start` marks the first byte and the byte after the colon, which must be letters or
 * "_". */
HOT_INLINE const char *read_name(xml_tokenizer *tokenizer, const char *at, xml_name *name)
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
        return xml_read_any_name(tokenizer, at, name);
    rowmill_text local = text_between(colons != 0 ? at + lowest_bit(colons) + 1 : at, at + size);
    *name = (xml_name){{at, size}, local, TEXT(""), xml_hash_name(local)};
    return at + size;
}

/* Skips whitespace with one vector compare. Runs are short but vary in length, so a loop would
 * often be mispredicted. */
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

HOT_INLINE const char *read_attribute(xml_tokenizer *tokenizer, const char *at,
                                      xml_attribute *attribute)
{
    at = read_name(tokenizer, at, &attribute->name);
    if (UNLIKELY(at == NULL))
        return NULL;
    if (UNLIKELY(*at != '=') && *(at = xml_skip_spaces(at)) != '=') {
        xml_expected(tokenizer, at, "\"=\" after an attribute's name");
        return NULL;
    }
    if (UNLIKELY(!is_quote(*++at)) && !is_quote(*(at = xml_skip_spaces(at)))) {
        xml_expected(tokenizer, at, "a quote before an attribute's value");
        return NULL;
    }
    attribute->uri_id = 0;
    at = read_text(tokenizer, at + 1, true, *at, &attribute->text);
    return at != NULL ? at + 1 : NULL;
}

/* The extra work that a start tag needs once all of it has been read. */
typedef struct {
    bool namespaces;
    uint64_t names[2]; /* A Bloom filter of the attributes' names, with two bits for each. */
    bool may_repeat;
} tag_needs;

/* Reads all the attributes, and returns the position of the tag's ">" or "/>". */
HOT_INLINE const char *read_attributes(xml_tokenizer *tokenizer, const char *at, tag_needs *needs)
{
    for (;;) {
        const char *next = skip_spaces(at);
        if (*next == '>' || *next == '/')
            return next;
        if (UNLIKELY(next == at)) {
            xml_expected(tokenizer, at, "a space, \">\" or \"/>\"");
            return NULL;
        }
        if (UNLIKELY(!ARRAY_RESERVE(&tokenizer->attributes, 1))) {
            xml_fail_for_memory(tokenizer);
            return NULL;
        }
        xml_attribute *attribute = &tokenizer->attributes.items[tokenizer->attributes.count++];
        at = read_attribute(tokenizer, next, attribute);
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

HOT_INLINE xml_token read_start_tag(xml_tokenizer *tokenizer)
{
    tokenizer->growth_at_tag = tokenizer->growth;
    tokenizer->attributes.count = 0;
    const char *at = read_name(tokenizer, tokenizer->tag + 1, &tokenizer->name);
    if (UNLIKELY(at == NULL))
        return xml_failure_token(tokenizer);
    tag_needs needs = {.namespaces = tokenizer->name.local.data != tokenizer->name.written.data};
    if (*at != '>' && (at = read_attributes(tokenizer, at, &needs)) == NULL)
        return xml_failure_token(tokenizer);
    bool is_empty = *at == '/';
    if (is_empty && UNLIKELY(*++at != '>'))
        return xml_expected(tokenizer, at, "\">\" after \"/\"");

    if (UNLIKELY(tokenizer->document->has_defaults)) {
        const size_t written = tokenizer->attributes.count;
        if (!xml_add_default_attributes(tokenizer))
            return XML_FAULT;
        if (tokenizer->attributes.count > written)
            needs.namespaces = needs.may_repeat = true;
    }
    if (UNLIKELY(tokenizer->open.count >= tokenizer->document->max_depth))
        return xml_fail(tokenizer, ROWMILL_LIMIT_ERROR, tokenizer->tag,
                        "elements are nested more than %zu deep (raise max_depth)",
                        tokenizer->document->max_depth);
    if (UNLIKELY(!xml_push(tokenizer, tokenizer->name.written)))
        return xml_fail_for_memory(tokenizer);
    tokenizer->name.uri = tokenizer->open.items[tokenizer->open.count - 1].default_uri;
    if ((needs.namespaces && !xml_resolve_namespaces(tokenizer)) ||
        (needs.may_repeat && !xml_check_attributes_differ(tokenizer))) {
        xml_pop(tokenizer);
        return XML_FAULT;
    }
    tokenizer->is_empty = is_empty;
    tokenizer->at = at + 1;
    return XML_START;
}

/* The slow path for an end tag. Returns the position of its ">", or NULL on failure. */
static const char *read_any_end_tag(xml_tokenizer *tokenizer, rowmill_text open)
{
    rowmill_text name = text_between(tokenizer->tag + 2, xml_name_end(tokenizer->tag + 2));
    const char *at = xml_skip_spaces(name.data + name.size);
    if (*at != '>')
        xml_expected(tokenizer, at, "\">\" at the end of an end tag");
    else if (!text_equals(name, open))
        xml_fail(tokenizer, ROWMILL_PARSE_ERROR, tokenizer->tag,
                 "mismatched end tag: found </%.*s> where </%.*s> was expected", TEXT_ARGS(name),
                 TEXT_ARGS(open));
    else
        return at;
    return NULL;
}

HOT_INLINE xml_token read_end_tag(xml_tokenizer *tokenizer)
{
    assert(tokenizer->open.count > 0);
    rowmill_text open = tokenizer->open.items[tokenizer->open.count - 1].name;
    const char *at = tokenizer->tag + 2;
    if (LIKELY(open.size <= 64 && simd64_same_start(at, open.data, open.size) &&
               at[open.size] == '>'))
        at += open.size;
    else if ((at = read_any_end_tag(tokenizer, open)) == NULL)
        return xml_failure_token(tokenizer);
    xml_pop(tokenizer);
    tokenizer->at = at + 1;
    return XML_END;
}

xml_token KERNEL(xml_next_token)(xml_tokenizer *tokenizer)
{
    if (tokenizer->is_empty) {
        tokenizer->is_empty = false;
        tokenizer->text = (xml_text){{tokenizer->at, 0}, {NULL, 0}};
        xml_pop(tokenizer);
        return XML_END;
    }
    if (UNLIKELY(tokenizer->open.count == 0)) {
        xml_token token = xml_read_outside(tokenizer);
        if (token != XML_START)
            return token;
    } else {
        tokenizer->tag = read_text(tokenizer, tokenizer->at, false, IN_CONTENT, &tokenizer->text);
        if (UNLIKELY(tokenizer->tag == NULL))
            return xml_failure_token(tokenizer);
        if (tokenizer->tag[1] == '/')
            return read_end_tag(tokenizer);
    }
    return read_start_tag(tokenizer);
}
