#include "formats/xml/tokenizer/lookahead.h"

#include "formats/xml/tokenizer/attributes.h"
#include "formats/xml/tokenizer/tokenizer.h"

typedef struct {
    xml_checkpoint tag;
    uint64_t mark;
} look_start;

static look_start start_look(const xml_lookahead *ahead)
{
    return (look_start){xml_before_tag(ahead->tokenizer), xml_innermost(ahead->tokenizer)->mark};
}

/* Reads the next token. Returns false at the element's own end tag, or if the look fails. */
static bool next_inside(xml_lookahead *ahead, const look_start *start, xml_token *token)
{
    xml_tokenizer *tokenizer = ahead->tokenizer;
    *token = xml_next(tokenizer);
    const char *reach = *token == XML_CUT     ? tokenizer->end
                        : *token == XML_FAULT ? tokenizer->fault
                                              : tokenizer->at;
    if (*token == XML_FAULT && tokenizer->error.status == ROWMILL_OUT_OF_MEMORY)
        ahead->outcome = LOOK_OUT_OF_MEMORY;
    else if (reach > start->tag.at && (size_t)(reach - start->tag.at) > ahead->limit)
        ahead->outcome = LOOK_PAST_LIMIT;
    else if (*token != XML_START && *token != XML_END)
        ahead->outcome = *token == XML_CUT ? LOOK_CUT : LOOK_MALFORMED;
    return ahead->outcome == LOOK_DECIDED && tokenizer->open.count > start->tag.depth;
}

static void come_back(xml_lookahead *ahead, const look_start *start)
{
    xml_rewind(ahead->tokenizer, start->tag);
    if (xml_next(ahead->tokenizer) == XML_START)
        xml_innermost(ahead->tokenizer)->mark = start->mark;
    else
        ahead->outcome = LOOK_OUT_OF_MEMORY;
}

/* Whether the element that has just started passes a test that does not need its text. */
static bool start_tag_passes(const xml_tokenizer *tokenizer, const path_test *test)
{
    if (test->attribute.data == NULL)
        return test->value.data == NULL;
    const xml_attribute *attribute = xml_find_attribute(tokenizer, test->attribute);
    return attribute != NULL && path_test_accepts(test, attribute->text.value);
}

/* White space around a text is usually indentation, so the text may also match without it. */
static bool text_passes(const xml_tokenizer *tokenizer, const path_test *test)
{
    return test->attribute.data == NULL &&
           (path_test_accepts(test, tokenizer->text.value) ||
            path_test_accepts(test, text_trim(tokenizer->text.value)));
}

static bool has_child(void *element, const path_test *test)
{
    xml_lookahead *ahead = element;
    const xml_tokenizer *tokenizer = ahead->tokenizer;
    if (ahead->outcome != LOOK_DECIDED)
        return false;
    const look_start start = start_look(ahead);
    size_t matched = 0;        /* How many of the open descendants have matched their steps. */
    bool is_at_target = false; /* The latest token opened an element that matched the last step. */
    bool passes = false;
    xml_token token;
    while (!passes && next_inside(ahead, &start, &token)) {
        const size_t depth = tokenizer->open.count - start.tag.depth - 1;
        if (token == XML_END) {
            passes = is_at_target && text_passes(tokenizer, test);
            matched = MIN(matched, depth);
            is_at_target = false;
            continue;
        }
        const bool matches =
            depth == matched + 1 && matched < test->step_count &&
            path_step_matches(TREE_XML, test->steps[matched], tokenizer->name.written);
        matched += matches;
        is_at_target = matches && matched == test->step_count;
        passes = is_at_target && start_tag_passes(tokenizer, test);
    }
    come_back(ahead, &start);
    return passes;
}

static bool find_attribute(void *element, rowmill_text name, rowmill_text *value)
{
    const xml_lookahead *ahead = element;
    const attribute_lookup attributes = xml_attribute_lookup(ahead->tokenizer);
    return ahead->outcome != LOOK_OUT_OF_MEMORY && attributes.find(attributes.element, name, value);
}

attribute_lookup xml_element_lookup(xml_lookahead *ahead)
{
    return (attribute_lookup){find_attribute, ahead, has_child};
}

bool xml_look_for_children(xml_lookahead *ahead, rowmill_text *source)
{
    xml_tokenizer *tokenizer = ahead->tokenizer;
    if (tokenizer->is_empty)
        return false;
    const look_start start = start_look(ahead);
    tokenizer->only_checks = true;
    xml_token token = xml_next(tokenizer);
    const bool has_children = token == XML_START;
    if (token == XML_CUT)
        ahead->outcome = LOOK_CUT;
    while (has_children && next_inside(ahead, &start, &token)) {
    }
    if (has_children && ahead->outcome == LOOK_DECIDED)
        *source = text_between(start.tag.at, tokenizer->at);
    tokenizer->only_checks = false;
    come_back(ahead, &start);
    return has_children;
}
