#include "formats/xml/mixed_content.h"

#include <stdlib.h>

#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/tokenizer.h"
#include "table/column/faults.h"

enum { SAMPLE_SIZE = 256 * KIB };

bool xml_keep_sample(xml_format *format, const rowmill_opening *opening)
{
    static const char PADDING[ROWMILL_PADDING] = {0};
    const size_t size = MIN(opening->head.size - opening->header_bytes, SAMPLE_SIZE);
    format->first = opening->first_format;
    return buffer_reserve(&format->sample, size + sizeof PADDING + 1) &&
           buffer_append(&format->sample, opening->head.data + opening->header_bytes, size) &&
           buffer_append(&format->sample, PADDING, sizeof PADDING);
}

void xml_content_counts_free(content_counts *counts)
{
    free(counts->paths.items);
    name_table_free(&counts->children);
}

/* In the sample, an element's mark holds the index of its path, and above that these flags. */
#define HAS_TEXT ((uint64_t)1 << 32)
#define HAS_CHILD ((uint64_t)1 << 33)
#define HAS_SEVERAL_CHILDREN ((uint64_t)1 << 34)

static bool enter_element(content_counts *counts, xml_tokenizer *tokenizer)
{
    xml_element *element = xml_innermost(tokenizer);
    uint32_t parent = 0;
    if (tokenizer->open.count > 1) {
        uint64_t *mark = &element[-1].mark;
        parent = (uint32_t)*mark;
        *mark |= (*mark & HAS_CHILD) != 0 ? HAS_SEVERAL_CHILDREN : HAS_CHILD;
        *mark |= xml_is_blank(tokenizer->text.value) ? 0 : HAS_TEXT;
    }
    element->mark = name_table_find(&counts->children, parent, element->name);
    if (element->mark != NAME_NOT_FOUND)
        return true;
    element->mark = counts->paths.count;
    return ARRAY_PUSH(&counts->paths, (content_count){0}) &&
           name_table_set(&counts->children, parent, element->name, (uint32_t)element->mark);
}

static void leave_element(content_counts *counts, const xml_tokenizer *tokenizer)
{
    const uint64_t mark = xml_closed(tokenizer)->mark;
    const bool has_text = (mark & HAS_TEXT) != 0 || !xml_is_blank(tokenizer->text.value);
    content_count *count = &counts->paths.items[(uint32_t)mark];
    if ((mark & HAS_CHILD) == 0)
        count->only_text += has_text;
    else if (has_text)
        count->mixed++;
    else if ((mark & HAS_SEVERAL_CHILDREN) != 0)
        count->several_children++;
    else
        count->one_child++;
}

/* Counts up to the end of the sample, or to its first fault. Returns false if memory runs out. */
static bool count_sample(content_counts *counts, const xml_format *format)
{
    const rowmill_chunk chunk = {format->sample.data, format->sample.size - ROWMILL_PADDING,
                                 .state = TEXT("")};
    xml_tokenizer tokenizer;
    xml_tokenizer_init(&tokenizer, &format->document);
    rowmill_text adapter_state;
    bool ok = xml_tokenizer_load(&tokenizer, &chunk, &adapter_state);
    while (ok) {
        xml_release_text(&tokenizer);
        const xml_token token = xml_next(&tokenizer);
        if (token == XML_START)
            ok = enter_element(counts, &tokenizer);
        else if (token == XML_END)
            leave_element(counts, &tokenizer);
        else if (token != XML_DOCTYPE)
            break;
    }
    ok = ok && tokenizer.error.status != ROWMILL_OUT_OF_MEMORY;
    xml_tokenizer_free(&tokenizer);
    return ok;
}

static void make_counts(xml_parser *parser)
{
    content_counts *counts = &parser->content_counts;
    const xml_format *format = parser->format;
    counts->are_made = true;
    if (!ARRAY_PUSH(&counts->paths, (content_count){0}) || !count_sample(counts, format) ||
        (format->first != NULL && !count_sample(counts, format->first)))
        builder_fail_out_of_memory(parser->reader.builder);
}

static bool is_usually_a_struct(xml_parser *parser, size_t depth)
{
    const content_counts *counts = &parser->content_counts;
    if (!counts->are_made)
        make_counts(parser);
    uint32_t path = 0;
    for (size_t i = 0; i < depth; i++) {
        path =
            name_table_find(&counts->children, path, parser->reader.tokenizer.open.items[i].name);
        if (path == NAME_NOT_FOUND)
            return false;
    }
    /* Among plain texts, an element with one child is likely to be a text that is wholly inside an
     * inline tag. */
    const content_count *count = &counts->paths.items[path];
    const uint32_t structs =
        count->several_children + count->one_child - MIN(count->one_child, count->only_text);
    return structs > 0 && structs >= count->mixed;
}

static bool has_member(const declared_type *declared, rowmill_text name)
{
    for (size_t i = 0; declared->form == DECLARED_STRUCT && i < declared->member_count; i++) {
        if (text_equals(declared->members[i].name, name))
            return true;
    }
    return false;
}

bool xml_keeps_children(xml_parser *parser, const column *field, size_t depth,
                        const xml_name *first_child)
{
    const declared_type *declared = column_follow_alias(field)->declared;
    const declared_type *model = column_follow_alias(field)->model;
    if (declared == NULL && model != NULL &&
        (model->is_map || has_member(model, first_child->local)))
        return true;
    if (declared == NULL)
        return field == parser->record || is_usually_a_struct(parser, depth);
    if (declared->is_map)
        return true;
    return has_member(declared, TEXT("_text")) &&
           (has_member(declared, first_child->local) || has_member(declared, first_child->written));
}
