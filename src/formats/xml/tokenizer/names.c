#include "formats/xml/tokenizer/names.h"

#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/fault.h"

typedef struct {
    uint32_t first;
    uint32_t last;
} code_range;

/* These are NameStartChar and the rest of NameChar, from XML 1.0, fifth edition. */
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

/* Returns the size of the character at `at`, or 0 if a name cannot have it there. A byte that is
 * not valid UTF-8 is accepted, so that the engine reports it as an encoding error. */
static size_t name_character_size(const char *at, bool is_first)
{
    uint32_t code_point = (unsigned char)*at;
    size_t size = xml_utf8_size(*at);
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

bool xml_starts_name(const char *at)
{
    return name_character_size(at, true) > 0;
}

const char *xml_name_end(const char *at)
{
    for (size_t size = name_character_size(at, true); size > 0;
         size = name_character_size(at, false))
        at += size;
    return at;
}

const char *xml_read_any_name(xml_tokenizer *tokenizer, const char *at, xml_name *name)
{
    const char *end = xml_name_end(at);
    rowmill_text written = text_between(at, end);
    *name = (xml_name){written, written, TEXT(""), 0};
    if (end == at || end == tokenizer->end) {
        xml_expected(tokenizer, end,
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
    xml_fail(tokenizer, ROWMILL_PARSE_ERROR, at, "\"%.*s\" is not a name of the form prefix:name",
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
