/* Tokenizes the head as far as the first row, and notes how that row and the groups around it are
 * written. For `inspect`, it reads the whole head and counts the areas. */
#include "formats/crystal/detect.h"

#include <assert.h>
#include <stdlib.h>

#include "base/error.h"
#include "formats/crystal/format.h"
#include "formats/crystal/mark.h"
#include "formats/crystal/parts.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/tokenizer.h"

typedef struct {
    rowmill_text start_tag;
    bool has_header;
    bool has_children;
} open_group;

typedef struct {
    xml_tokenizer tokenizer;
    crystal_format *format;
    ARRAY_OF(open_group) groups;
    size_t area_depth; /* The depth of the open area, whose content is ignored, or 0. */
    int64_t part_counts[PART_COUNT];
    bool has_row;
} head_detector;

/* Records the split patterns if this is the first row. This and the next three functions return
 * false if memory runs out. */
static bool note_row(head_detector *detector, rowmill_text start_tag, rowmill_text name)
{
    crystal_split_patterns *patterns = &detector->format->split_patterns;
    arena *texts = &detector->format->texts;
    if (detector->has_row)
        return true;
    detector->has_row = true;
    for (size_t i = 0; i < detector->groups.count && patterns->group_count < MAX_PATTERN_GROUPS;
         i++) {
        if (!detector->groups.items[i].has_header)
            continue;
        const rowmill_text tag = arena_copy(texts, detector->groups.items[i].start_tag);
        if (tag.data == NULL)
            return false;
        patterns->group_starts[patterns->group_count++] = tag;
    }
    byte_buffer end_tag = {0};
    if (buffer_print(&end_tag, "</%.*s>", TEXT_ARGS(name)))
        patterns->row_end = arena_copy(texts, buffer_text(&end_tag));
    buffer_free(&end_tag);
    patterns->row_start = arena_copy(texts, start_tag);
    return patterns->row_start.data != NULL && patterns->row_end.data != NULL;
}

static bool enter_element(head_detector *detector)
{
    xml_tokenizer *tokenizer = &detector->tokenizer;
    if (detector->area_depth > 0)
        return true;
    const bool is_row = crystal_mark(detector->format, tokenizer);
    const report_part part = innermost_part(tokenizer);
    const rowmill_text tag = text_between(tokenizer->tag, tokenizer->at);
    detector->part_counts[part]++;
    if (detector->groups.count > 0) {
        open_group *group = &detector->groups.items[detector->groups.count - 1];
        group->has_header |= part == PART_GROUP_HEADER;
        group->has_children |= part == PART_GROUP || part == PART_DETAILS;
    }
    if (part != PART_OTHER && !part_holds_areas(part))
        detector->area_depth = tokenizer->open.count;
    return (!is_row || note_row(detector, tag, tokenizer->name.written)) &&
           (part != PART_GROUP || ARRAY_PUSH(&detector->groups, (open_group){.start_tag = tag}));
}

static bool leave_element(head_detector *detector)
{
    const xml_element *closed = xml_closed(&detector->tokenizer);
    if (detector->tokenizer.open.count < detector->area_depth)
        detector->area_depth = 0;
    if (detector->area_depth > 0 || part_of_mark(closed->mark) != PART_GROUP)
        return true;
    assert(detector->groups.count > 0);
    const open_group group = detector->groups.items[--detector->groups.count];
    return group.has_children || detector->format->rows != NULL ||
           note_row(detector, group.start_tag, closed->name);
}

static bool read_head(head_detector *detector, bool to_the_end)
{
    xml_tokenizer *tokenizer = &detector->tokenizer;
    while (to_the_end || !detector->has_row) {
        xml_release_text(tokenizer);
        const xml_token token = xml_next(tokenizer);
        if (token != XML_START && token != XML_END)
            return tokenizer->error.status != ROWMILL_OUT_OF_MEMORY;
        if (!(token == XML_START ? enter_element(detector) : leave_element(detector)))
            return false;
    }
    return true;
}

rowmill_status crystal_detect(crystal_format *format, rowmill_opening *opening,
                              rowmill_error *error)
{
    head_detector detector = {.format = format};
    xml_tokenizer_init(&detector.tokenizer, &format->document);
    xml_tokenizer_load_head(&detector.tokenizer, opening);
    const bool ok = read_head(&detector, opening->inspecting);
    xml_tokenizer_free(&detector.tokenizer);
    free(detector.groups.items);
    format->is_report = detector.part_counts[PART_REPORT] > 0;
    for (int part = PART_GROUP; opening->inspecting && part <= PART_PAGE_FOOTER; part++)
        if (detector.part_counts[part] > 0)
            rowmill_opening_offer_rows(opening, crystal_part_name((report_part)part),
                                       detector.part_counts[part]);
    return ok ? ROWMILL_OK : error_out_of_memory(error);
}
