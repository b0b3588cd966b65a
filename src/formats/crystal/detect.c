/* What the head tells of a report, and how `split` uses it. */
#include <stdlib.h>

#include "base/error.h"
#include "formats/crystal/format.h"

typedef struct {
    rowmill_text start_tag;
    bool has_header;
    bool has_children;
} open_group;

typedef struct {
    xml_tokenizer tokens;
    crystal_format *format;
    ARRAY_OF(open_group) groups;
    size_t area_depth; /* Of the open area, whose inside is of no interest; or 0. */
    int64_t counts[PART_COUNT];
    bool has_row;
} survey;

/* Here and below, false means that memory ran out. */
static bool note_row(survey *head, rowmill_text start_tag, rowmill_text name)
{
    crystal_landmarks *marks = &head->format->landmarks;
    arena *texts = &head->format->texts;
    if (head->has_row)
        return true;
    head->has_row = true;
    for (size_t i = 0; i < head->groups.count && marks->group_count < MAX_LANDMARK_GROUPS; i++) {
        if (!head->groups.items[i].has_header)
            continue;
        const rowmill_text tag = arena_copy(texts, head->groups.items[i].start_tag);
        if (tag.data == NULL)
            return false;
        marks->group_starts[marks->group_count++] = tag;
    }
    byte_buffer end_tag = {0};
    if (buffer_print(&end_tag, "</%.*s>", TEXT_ARGS(name)))
        marks->row_end = arena_copy(texts, buffer_text(&end_tag));
    buffer_free(&end_tag);
    marks->row_start = arena_copy(texts, start_tag);
    return marks->row_start.data != NULL && marks->row_end.data != NULL;
}

static bool enter(survey *head)
{
    xml_tokenizer *tokens = &head->tokens;
    if (head->area_depth > 0)
        return true;
    const bool is_row = crystal_mark(head->format, tokens);
    const report_part part = innermost_part(tokens);
    const rowmill_text tag = text_between(tokens->tag, tokens->at);
    head->counts[part]++;
    if (head->groups.count > 0) {
        open_group *group = &head->groups.items[head->groups.count - 1];
        group->has_header |= part == PART_GROUP_HEADER;
        group->has_children |= part == PART_GROUP || part == PART_DETAILS;
    }
    if (part != PART_OTHER && !part_holds_areas(part))
        head->area_depth = tokens->open.count;
    return (!is_row || note_row(head, tag, tokens->name.written)) &&
           (part != PART_GROUP || ARRAY_PUSH(&head->groups, (open_group){.start_tag = tag}));
}

static bool leave(survey *head)
{
    const xml_element *closed = xml_closed(&head->tokens);
    if (head->tokens.open.count < head->area_depth)
        head->area_depth = 0;
    if (head->area_depth > 0 || part_of_mark(closed->mark) != PART_GROUP)
        return true;
    const open_group group = head->groups.items[--head->groups.count];
    return group.has_children || head->format->rows != NULL ||
           note_row(head, group.start_tag, closed->name);
}

static bool walk(survey *head, bool to_the_end)
{
    xml_tokenizer *tokens = &head->tokens;
    while (to_the_end || !head->has_row) {
        xml_release_text(tokens);
        const xml_token token = xml_next(tokens);
        if (token != XML_START && token != XML_END)
            return tokens->error.status != ROWMILL_OUT_OF_MEMORY;
        if (!(token == XML_START ? enter(head) : leave(head)))
            return false;
    }
    return true;
}

rowmill_status crystal_survey(crystal_format *format, rowmill_opening *opening,
                              rowmill_error *error)
{
    survey head = {.format = format};
    xml_tokenizer_init(&head.tokens, &format->document);
    xml_tokenizer_load_head(&head.tokens, opening);
    const bool ok = walk(&head, opening->inspecting);
    xml_tokenizer_free(&head.tokens);
    free(head.groups.items);
    format->is_report = head.counts[PART_REPORT] > 0;
    for (int part = PART_GROUP; opening->inspecting && part <= PART_PAGE_FOOTER; part++)
        if (head.counts[part] > 0)
            rowmill_opening_offer_rows(opening, crystal_part_name((report_part)part),
                                       head.counts[part]);
    return ok ? ROWMILL_OK : error_out_of_memory(error);
}

static const char *find(const char *at, const char *end, rowmill_text needle)
{
    const char *found = memmem(at, (size_t)(end - at), needle.data, needle.size);
    return found != NULL ? found : end;
}

/* Just after the last row before a group that starts with `tag`, or NULL. */
static const char *find_end_of_group(const crystal_landmarks *marks, rowmill_text tag,
                                     const char *row, const char *end)
{
    const char *group = find(row + 1, end, tag);
    if (group == end)
        return NULL;
    for (const char *next = row; next < group; next = find(next + 1, group, marks->row_start))
        row = next;
    const char *row_end = find(row, group, marks->row_end);
    return row_end < group ? row_end + marks->row_end.size : NULL;
}

/* A parse that starts where a group's rows end reads the next headers before its first row. So the
 * values that it carries are right, provided that no header further out has changed. */
size_t crystal_split(const void *opened, rowmill_text bytes, rowmill_text state)
{
    (void)state;
    const crystal_landmarks *marks = &((const crystal_format *)opened)->landmarks;
    const char *end = bytes.data + bytes.size;
    if (bytes.size == 0 || marks->row_start.size == 0)
        return bytes.size;
    const char *row = find(bytes.data + 1, end, marks->row_start);
    for (size_t i = 0; row < end && i < marks->group_count; i++) {
        const char *found = find_end_of_group(marks, marks->group_starts[i], row, end);
        if (found != NULL)
            return (size_t)(found - bytes.data);
    }
    return (size_t)(row - bytes.data);
}
