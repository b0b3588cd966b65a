#include "formats/crystal/left_out.h"

#include "formats/crystal/mark.h"
#include "formats/xml/reader/traced_put.h"
#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/fault.h"
#include "formats/xml/tokenizer/tokenizer.h"

/* parser->noted_values holds each of these followed by its path. */
typedef struct {
    int64_t count;
    size_t path_size;
    bool is_expected;
} noted_values;

/* parser->unused_headers holds each of these followed by its name. */
typedef struct {
    uint64_t depth;
    uint64_t count;
    uint64_t is_field;
    uint64_t name_size;
} unused_cell;

/* Spells the path of the element at `depth` in parser->name, with a "/" before each step. */
static bool spell_path(crystal_parser *parser, size_t depth)
{
    const xml_element *elements = parser->reader.tokenizer.open.items;
    byte_buffer *path = &parser->name;
    size_t subreports = 0;
    path->size = 0;
    for (size_t i = 0; i < depth; i++) {
        const report_part part = part_of_mark(elements[i].mark);
        rowmill_text step =
            part == PART_OTHER ? elements[i].name : text_of(crystal_part_name(part));
        if (part == PART_SUBREPORT && subreports < parser->subreport_depth &&
            parser->subreport_names[subreports++].size > 0)
            step = parser->subreport_names[subreports - 1];
        if (part == PART_REPORT && subreports == 0)
            path->size = 0;
        const bool is_wrapper = part == PART_REPORT || part == PART_PAGE || part == PART_SECTION;
        if (!is_wrapper && !path_append_step(path, TREE_XML, step))
            return false;
    }
    return true;
}

/* The path has no leading "/", because the dialects differ in what lies above the areas. */
static rowmill_text spelled_path(const crystal_parser *parser)
{
    const byte_buffer *path = &parser->name;
    return path->size > 0 ? (rowmill_text){path->data + 1, path->size - 1}
                          : text_of(crystal_part_name(PART_REPORT));
}

bool crystal_note_values(crystal_parser *parser, size_t depth, int64_t count, bool is_expected)
{
    xml_do_not_learn(&parser->reader);
    if (!spell_path(parser, depth))
        return false;
    const rowmill_text path = spelled_path(parser);
    const noted_values noted = {count, path.size, is_expected};
    return buffer_append(&parser->noted_values, &noted, sizeof noted) &&
           buffer_append(&parser->noted_values, path.data, path.size);
}

void crystal_count_noted_values(crystal_parser *parser)
{
    rowmill_text rest = buffer_text(&parser->noted_values);
    noted_values noted;
    while (text_take(&rest, &noted, sizeof noted))
        sink_leave_out_consumed(parser->reader.sink, text_take_text(&rest, noted.path_size),
                                noted.count, noted.is_expected);
    parser->noted_values.size = 0;
}

typedef enum { OTHER_TEXT, OBJECT_NAME, RAW_VALUE, FORMATTED_VALUE } text_role;

static text_role role_of_element(rowmill_text name)
{
    if (text_equals(name, TEXT("Value")) || text_equals(name, TEXT("TextValue")))
        return RAW_VALUE;
    if (text_equals(name, TEXT("FormattedValue")))
        return FORMATTED_VALUE;
    return text_equals(name, TEXT("ObjectName")) ? OBJECT_NAME : OTHER_TEXT;
}

/* Lines, boxes and pictures have no text, so nothing is noted for them. */
xml_token crystal_skip_element(crystal_parser *parser, bool is_expected)
{
    xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    const size_t depth = tokenizer->open.count;
    int64_t count = 0;
    text_role counted = OTHER_TEXT; /* The previous sibling's role, if its text was counted. */
    xml_token token = XML_START;
    while (tokenizer->open.count >= depth) {
        const text_role role =
            token == XML_START ? role_of_element(tokenizer->name.local) : OTHER_TEXT;
        token = xml_next(tokenizer);
        if (token != XML_START && token != XML_END)
            return token;
        const bool is_other_spelling = role >= RAW_VALUE && counted >= RAW_VALUE && role != counted;
        const bool counts =
            role != OBJECT_NAME && !is_other_spelling && !xml_is_blank(tokenizer->text.value);
        count += counts;
        if (token == XML_END)
            counted = counts ? role : OTHER_TEXT;
    }
    return count == 0 || crystal_note_values(parser, depth, count, is_expected)
               ? XML_END
               : xml_fail_for_memory(tokenizer);
}

void crystal_leave_out_text(xml_reader *reader, size_t depth)
{
    crystal_parser *parser = (crystal_parser *)reader;
    if (spell_path(parser, depth))
        sink_leave_out_consumed(reader->sink, spelled_path(parser), 1,
                                parser->format->rows != NULL);
    else
        xml_reader_check(reader, ROWMILL_OUT_OF_MEMORY);
}

/* Counts and removes the waiting cells of the element at `depth`. Unless `name` is NULL, it takes
 * only the field of that name. */
static bool count_unused_cells(crystal_parser *parser, size_t depth, const rowmill_text *name)
{
    byte_buffer *cells = &parser->unused_headers;
    int64_t count = 0;
    for (size_t at = 0; at < cells->size;) {
        unused_cell cell;
        const char *place = cells->data + at;
        memcpy(&cell, place, sizeof cell);
        const rowmill_text cell_name = {place + sizeof cell, cell.name_size};
        const size_t size = sizeof cell + cell.name_size;
        if (cell.depth != depth ||
            (name != NULL && !(cell.is_field && text_equals(cell_name, *name)))) {
            at += size;
            continue;
        }
        count += (int64_t)cell.count;
        buffer_remove(cells, at, size);
    }
    if (count == 0)
        return true;
    if (!spell_path(parser, depth) ||
        !path_append_step(&parser->name, TREE_XML, text_of(crystal_part_name(PART_GROUP_HEADER))))
        return false;
    sink_leave_out_consumed(parser->reader.sink, spelled_path(parser), count,
                            parser->format->rows != NULL);
    return true;
}

static bool has_value(const report_node *node)
{
    return node->part == PART_FIELD &&
           !(xml_is_blank(node->text.value) && xml_is_blank(node->unused_text.value));
}

bool crystal_await_row(crystal_parser *parser, const report_cell *cell, size_t depth)
{
    unused_cell unused = {depth, 0, cell->node->part == PART_FIELD, cell->name.size};
    for (size_t i = 0; i < cell->node->span; i++)
        unused.count += has_value(&cell->node[i]);
    const bool replaces = unused.is_field && cell->node->text.value.data != NULL;
    return (!replaces || count_unused_cells(parser, depth, &cell->name)) &&
           buffer_append(&parser->unused_headers, &unused, sizeof unused) &&
           buffer_append(&parser->unused_headers, cell->name.data, cell->name.size);
}

bool crystal_count_unused_headers(crystal_parser *parser)
{
    return count_unused_cells(parser, parser->reader.tokenizer.open.count + 1, NULL);
}
