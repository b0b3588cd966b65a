/* Tokenizes the head of a file and reports its elements to the row detector, which chooses the
 * rows. */
#include "formats/xml/detect.h"

#include "base/error.h"
#include "formats/xml/format.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/lookahead.h"
#include "formats/xml/tokenizer/names.h"
#include "formats/xml/tokenizer/namespaces.h"
#include "formats/xml/tokenizer/tokenizer.h"

enum {
    /* This much is read even if the rows are known sooner, to see whether names nest. */
    MIN_BYTES_READ = 16 * KIB,
    MAX_ANCESTORS_COMPARED = 16,
    MAX_FAULTS = 64
};

typedef struct {
    xml_tokenizer tokenizer;
    xml_format *format;
    size_t counted_depth; /* The row detector does not need deeper elements. */
    size_t end_offset;    /* The end of the last tag that the row detector was given. */
    bool has_element;
    bool is_well_formed; /* The end of the file was reached without a fault. */
} head_detector;

/* Searches the open elements from `depth` outwards for one with this name. Returns its depth, or 0
 * if there is none nearby. */
static size_t find_ancestor(const xml_tokenizer *tokenizer, size_t depth, rowmill_text name)
{
    for (size_t left = MIN(depth, MAX_ANCESTORS_COMPARED); left > 0; left--, depth--) {
        if (text_equals(tokenizer->open.items[depth - 1].name, name))
            return depth;
    }
    return 0;
}

/* Reports the text before the latest tag. */
static void count_text(const head_detector *detector)
{
    row_detector_count_values(detector->format->row_detector,
                              text_trim(detector->tokenizer.text.value).size > 0);
}

/* Here an element's mark records whether the row detector was told of it. */
static void enter_element(head_detector *detector)
{
    xml_tokenizer *tokenizer = &detector->tokenizer;
    size_t depth = tokenizer->open.count;
    detector->has_element = true;
    detector->format->names_nest |=
        find_ancestor(tokenizer, depth - 1, tokenizer->name.written) > 0;
    if (depth > detector->counted_depth ||
        row_detector_has_seen_enough(detector->format->row_detector))
        return;
    xml_lookahead ahead = {.tokenizer = tokenizer, .limit = SIZE_MAX};
    attribute_lookup attributes = xml_element_lookup(&ahead);
    xml_innermost(tokenizer)->mark = true;
    count_text(detector);
    if (!row_detector_enter(detector->format->row_detector, tokenizer->name.written, 0, &attributes,
                            (size_t)(tokenizer->tag - tokenizer->start)))
        detector->counted_depth = depth;
    row_detector_count_values(detector->format->row_detector, tokenizer->attributes.count);
}

static void leave_element(head_detector *detector)
{
    xml_tokenizer *tokenizer = &detector->tokenizer;
    if (!xml_closed(tokenizer)->mark ||
        row_detector_has_seen_enough(detector->format->row_detector))
        return;
    count_text(detector);
    detector->counted_depth = SIZE_MAX;
    detector->end_offset = (size_t)(tokenizer->at - tokenizer->start);
    row_detector_leave(detector->format->row_detector, detector->end_offset);
}

/* Moves past a fault, and returns false if it cannot. The rows must be detected even if one of them
 * is malformed, because `on_error` may skip it. A mismatched end tag therefore closes the open
 * element that it names, if any, and reading resumes at the next "<". */
static bool recover(head_detector *detector)
{
    xml_tokenizer *tokenizer = &detector->tokenizer;
    const char *from = tokenizer->fault;
    if (tokenizer->error.status != ROWMILL_PARSE_ERROR || tokenizer->is_truncated)
        return false;
    if (from == tokenizer->tag && from[1] == '/') {
        rowmill_text name = text_between(from + 2, xml_name_end(from + 2));
        size_t depth = find_ancestor(tokenizer, tokenizer->open.count, name);
        while (depth > 0 && tokenizer->open.count >= depth) {
            xml_pop(tokenizer);
            leave_element(detector);
        }
    }
    if (from == tokenizer->tag || from == tokenizer->at)
        from++;
    const char *next =
        from < tokenizer->end ? memchr(from, '<', (size_t)(tokenizer->end - from)) : NULL;
    if (next != NULL)
        tokenizer->at = next;
    return next != NULL;
}

/* An element counts even if the head ends within its start tag. */
static void enter_cut_tag(head_detector *detector)
{
    const xml_tokenizer *tokenizer = &detector->tokenizer;
    rowmill_text name;
    if (tokenizer->tag != NULL && tokenizer->open.count < detector->counted_depth &&
        xml_find_start_tag(tokenizer->tag, tokenizer->end, &name) == tokenizer->tag)
        row_detector_enter(detector->format->row_detector, name, 0, NULL,
                           (size_t)(tokenizer->tag - tokenizer->start));
}

static void read_head(head_detector *detector)
{
    xml_tokenizer *tokenizer = &detector->tokenizer;
    size_t faults = 0;
    xml_token token = XML_START;
    while (tokenizer->at - tokenizer->start < MIN_BYTES_READ ||
           !row_detector_has_seen_enough(detector->format->row_detector)) {
        xml_release_text(tokenizer);
        token = xml_next(tokenizer);
        if (token == XML_START)
            enter_element(detector);
        else if (token == XML_END)
            leave_element(detector);
        else if (token != XML_DOCTYPE &&
                 (token != XML_FAULT || ++faults > MAX_FAULTS || !recover(detector)))
            break;
    }
    detector->is_well_formed = token == XML_FILE_END && faults == 0;
    if (row_detector_has_seen_enough(detector->format->row_detector))
        return;
    if (token == XML_CUT)
        enter_cut_tag(detector);
    detector->end_offset = (size_t)(tokenizer->end - tokenizer->start);
}

/* A blank file is an empty table. A file that has a prolog but no element is probably truncated. */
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

rowmill_status xml_detect(xml_format *format, rowmill_opening *opening, rowmill_error *error)
{
    const xml_format *first = opening->first_format;
    rowmill_status status =
        row_detector_new(opening, TREE_XML, first != NULL ? first->row_detector : NULL,
                         &format->row_detector, error);
    if (status != ROWMILL_OK)
        return status;
    head_detector detector = {.format = format, .counted_depth = SIZE_MAX};
    xml_tokenizer_init(&detector.tokenizer, &format->document);
    xml_tokenizer_load_head(&detector.tokenizer, opening);
    read_head(&detector);
    bool is_out_of_memory = detector.tokenizer.error.status == ROWMILL_OUT_OF_MEMORY;
    xml_tokenizer_free(&detector.tokenizer);
    if (is_out_of_memory)
        return error_out_of_memory(error);
    if (detector.is_well_formed && !detector.has_element) {
        status = report_no_element(opening, error);
        if (status != ROWMILL_OK)
            return status;
    }
    status = row_detector_finish(format->row_detector, opening, detector.end_offset, error);
    if (status != ROWMILL_OK)
        return status;
    format->rows = row_detector_rows(format->row_detector);
    return ROWMILL_OK;
}
