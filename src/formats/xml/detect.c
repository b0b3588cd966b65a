/* The census of a file's head. */
#include "base/error.h"
#include "formats/xml/format.h"
#include "formats/xml/syntax.h"

enum {
    LEAST_SURVEYED = 16 * KIB, /* However soon the rows are settled, to see whether names nest. */
    NESTING_HORIZON = 16,      /* Ancestors whose names are compared. */
    MAX_FAULTS = 64
};

typedef struct {
    xml_tokenizer tokens;
    xml_format *format;
    size_t counted_depth; /* Deeper elements are of no interest to the census. */
    size_t end_offset;    /* Of the last tag that it was told of. */
    bool has_element;
    bool ends_well; /* It has reached the end of the file without a fault. */
} survey;

static bool find_attribute(void *tokens, rowmill_text name, rowmill_text *value)
{
    const xml_attribute *attribute = xml_find_attribute(tokens, name);
    if (attribute != NULL)
        *value = attribute->text.value;
    return attribute != NULL;
}

attribute_lookup xml_attribute_lookup(xml_tokenizer *tokens)
{
    return (attribute_lookup){find_attribute, tokens};
}

/* The depth of the nearest of the `depth` outermost elements that has this name, or 0. */
static size_t find_ancestor(const xml_tokenizer *tokens, size_t depth, rowmill_text name)
{
    for (size_t left = MIN(depth, NESTING_HORIZON); left > 0; left--, depth--) {
        if (text_equals(tokens->open.items[depth - 1].name, name))
            return depth;
    }
    return 0;
}

/* An element's mark says whether the census was told of it. */
static void enter(survey *head)
{
    xml_tokenizer *tokens = &head->tokens;
    size_t depth = tokens->open.count;
    head->has_element = true;
    head->format->names_nest |= find_ancestor(tokens, depth - 1, tokens->name.written) > 0;
    if (depth > head->counted_depth || row_detector_is_settled(head->format->row_detector))
        return;
    attribute_lookup attributes = xml_attribute_lookup(tokens);
    xml_innermost(tokens)->mark = true;
    if (!row_detector_enter(head->format->row_detector, tokens->name.written, 0, &attributes,
                            (size_t)(tokens->tag - tokens->start)))
        head->counted_depth = depth;
}

static void leave(survey *head)
{
    xml_tokenizer *tokens = &head->tokens;
    if (!xml_closed(tokens)->mark || row_detector_is_settled(head->format->row_detector))
        return;
    head->counted_depth = SIZE_MAX;
    head->end_offset = (size_t)(tokens->at - tokens->start);
    row_detector_leave(head->format->row_detector, head->end_offset);
}

/* The rows must be found in spite of a malformed one, which `on_error` may skip. So an end tag
 * closes the element that it names, if any, and other faults are stepped over. */
static bool recover(survey *head)
{
    xml_tokenizer *tokens = &head->tokens;
    const char *from = tokens->fault;
    if (tokens->error.status != ROWMILL_PARSE_ERROR || tokens->is_truncated)
        return false;
    if (from == tokens->tag && from[1] == '/') {
        rowmill_text name = text_between(from + 2, xml_name_end(from + 2));
        size_t depth = find_ancestor(tokens, tokens->open.count, name);
        while (depth > 0 && tokens->open.count >= depth) {
            xml_pop(tokens);
            leave(head);
        }
    }
    if (from == tokens->tag || from == tokens->at)
        from++;
    const char *next = from < tokens->end ? memchr(from, '<', (size_t)(tokens->end - from)) : NULL;
    if (next != NULL)
        tokens->at = next;
    return next != NULL;
}

/* An element counts even if the head ends within its start tag. */
static void enter_cut_tag(survey *head)
{
    const xml_tokenizer *tokens = &head->tokens;
    rowmill_text name;
    if (tokens->tag != NULL && tokens->open.count < head->counted_depth &&
        xml_find_start_tag(tokens->tag, tokens->end, &name) == tokens->tag)
        row_detector_enter(head->format->row_detector, name, 0, NULL,
                           (size_t)(tokens->tag - tokens->start));
}

static void walk(survey *head)
{
    xml_tokenizer *tokens = &head->tokens;
    const row_detector *counts = head->format->row_detector;
    size_t faults = 0;
    xml_token token = XML_START;
    while (tokens->at - tokens->start < LEAST_SURVEYED || !row_detector_is_settled(counts)) {
        xml_release_text(tokens);
        token = xml_next(tokens);
        if (token == XML_START)
            enter(head);
        else if (token == XML_END)
            leave(head);
        else if (token != XML_DOCTYPE &&
                 (token != XML_FAULT || ++faults > MAX_FAULTS || !recover(head)))
            break;
    }
    head->ends_well = token == XML_FILE_END && faults == 0;
    if (row_detector_is_settled(counts))
        return;
    if (token == XML_CUT)
        enter_cut_tag(head);
    head->end_offset = (size_t)(tokens->end - tokens->start);
}

/* A file without a root may have no rows, but a prolog promises an element. */
static rowmill_status report_no_element(rowmill_opening *opening, rowmill_error *error)
{
    if (text_trim(opening->head).size == 0) {
        rowmill_opening_warn(opening, "the file is empty");
        return ROWMILL_OK;
    }
    rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                      "the file ends before its first element (it may have been cut short)");
    error->offset = (int64_t)opening->head.size - 1;
    return ROWMILL_PARSE_ERROR;
}

rowmill_status xml_survey(xml_format *format, rowmill_opening *opening, rowmill_error *error)
{
    const xml_format *first = opening->first_format;
    rowmill_status status =
        row_detector_new(opening, TREE_XML, first != NULL ? first->row_detector : NULL,
                         &format->row_detector, error);
    if (status != ROWMILL_OK)
        return status;
    survey head = {.format = format, .counted_depth = SIZE_MAX};
    xml_tokenizer_init(&head.tokens, &format->document);
    xml_tokenizer_load_head(&head.tokens, opening);
    walk(&head);
    bool lacks_memory = head.tokens.error.status == ROWMILL_OUT_OF_MEMORY;
    xml_tokenizer_free(&head.tokens);
    if (lacks_memory)
        return error_out_of_memory(error);
    if (head.ends_well && !head.has_element)
        status = report_no_element(opening, error);
    if (status == ROWMILL_OK)
        status = row_detector_finish(format->row_detector, opening, head.end_offset, error);
    if (status == ROWMILL_OK)
        format->rows = row_detector_rows(format->row_detector);
    return status;
}
