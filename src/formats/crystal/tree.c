/* An area is read into a tree before any of it is put, for two reasons. A field's name may come in
 * a child element rather than in its start tag, and a group's header must go onto each of the rows
 * after it.
 *
 * Sections and other wrappers get no nodes, so the tree holds only areas, fields and subreports. */
#include "formats/crystal/tree.h"

#include <assert.h>

#include "formats/crystal/left_out.h"
#include "formats/crystal/mark.h"
#include "formats/crystal/parser.h"
#include "formats/crystal/parts.h"
#include "formats/xml/reader/traced_put.h"
#include "formats/xml/tokenizer/attributes.h"
#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/fault.h"
#include "formats/xml/tokenizer/tokenizer.h"

static rowmill_text attribute_value(const xml_tokenizer *tokenizer, rowmill_text name)
{
    const xml_attribute *attribute = xml_find_attribute(tokenizer, name);
    return attribute != NULL ? attribute->text.value : TEXT("");
}

xml_token crystal_next_child(crystal_parser *parser)
{
    xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    const size_t depth = tokenizer->open.count;
    const xml_token token = xml_next(tokenizer);
    if ((token != XML_START && token != XML_END) || xml_is_blank(tokenizer->text.value))
        return token;
    const report_node text = {PART_LOOSE_TEXT, 1, TEXT("_text"), .text = tokenizer->text};
    const bool ok = parser->format->tables.starts_at_root
                        ? ARRAY_PUSH(&parser->nodes, text)
                        : crystal_note_values(parser, depth, 1, false);
    return ok ? token : xml_fail_for_memory(tokenizer);
}

/* Reads an element that is neither an area nor a field, such as a cross-tab. */
static xml_token read_unknown(crystal_parser *parser)
{
    const rowmill_text name = parser->reader.tokenizer.name.local;
    if (!parser->format->tables.starts_at_root || text_equals(name, TEXT("ObjectName")))
        return crystal_skip_element(parser, false);
    const size_t index = parser->nodes.count;
    const xml_token token = crystal_read_tree(parser, PART_OTHER);
    if (token == XML_END)
        parser->nodes.items[index].name = name;
    return token;
}

static xml_token read_text(crystal_parser *parser, xml_text *text)
{
    bool lost_attributes = false;
    return xml_gather_text(&parser->reader, text, &lost_attributes);
}

static bool is_brace(char byte)
{
    return byte == '{' || byte == '}';
}

/* Turns a name such as "{Orders.Id}" into "Orders.Id". Returns false if memory runs out. */
static bool remove_braces(crystal_parser *parser, rowmill_text *name)
{
    if (name->size >= 2 && is_brace(name->data[0]) && is_brace(name->data[name->size - 1]))
        *name = (rowmill_text){name->data + 1, name->size - 2};
    if (memchr(name->data, '{', name->size) == NULL && memchr(name->data, '}', name->size) == NULL)
        return true;
    parser->name.size = 0;
    if (!buffer_reserve(&parser->name, name->size))
        return false;
    for (size_t i = 0; i < name->size; i++)
        if (!is_brace(name->data[i]))
            parser->name.data[parser->name.size++] = name->data[i];
    return xml_keep_text(&parser->reader.tokenizer, &parser->name, name);
}

typedef struct {
    xml_text text;
    bool is_present;
} field_value;

typedef struct {
    rowmill_text object_name;
    field_value formatted;
    field_value raw;
} field_children;

static xml_token read_value(crystal_parser *parser, field_value *read)
{
    const bool is_nil = xml_is_nil(&parser->reader.tokenizer);
    const xml_token token = read_text(parser, &read->text);
    read->is_present = true;
    if (is_nil && token == XML_END && !xml_is_blank(read->text.value))
        xml_do_not_learn(&parser->reader);
    else if (is_nil)
        read->text.value = (rowmill_text){NULL, 0};
    return token;
}

static xml_token read_field_child(crystal_parser *parser, field_children *field)
{
    const rowmill_text name = parser->reader.tokenizer.name.local;
    const bool has_value = field->raw.is_present || field->formatted.is_present;
    const bool is_raw = text_equals(name, TEXT("Value")) || text_equals(name, TEXT("TextValue"));
    if (is_raw && !field->raw.is_present)
        return read_value(parser, &field->raw);
    /* The fast path learns only the usual order, in which the raw value comes last. In that order,
     * nothing that follows a value changes how it is used. */
    if (has_value)
        xml_do_not_learn(&parser->reader);
    if (text_equals(name, TEXT("FormattedValue")) && !field->formatted.is_present)
        return read_value(parser, &field->formatted);
    if (!text_equals(name, TEXT("ObjectName")))
        return read_unknown(parser);
    xml_text text;
    const xml_token token = read_text(parser, &text);
    field->object_name = text.value;
    return token;
}

/* Chooses the raw or the formatted value, as the `values` option asks. If that one is missing, the
 * other is used. */
static void choose_value(crystal_parser *parser, const field_children *field, report_node *node)
{
    const bool takes_formatted =
        field->formatted.is_present && (parser->format->takes_formatted || !field->raw.is_present);
    node->text = takes_formatted ? field->formatted.text : field->raw.text;
    node->unused_text = takes_formatted ? field->raw.text : field->formatted.text;
    /* This value is used only because no raw value follows it, which the fast path could not know
     * in time. */
    if (field->formatted.is_present && !field->raw.is_present)
        xml_do_not_learn(&parser->reader);
}

static xml_token read_field(crystal_parser *parser)
{
    xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    const rowmill_text element = tokenizer->name.local;
    rowmill_text source_name = attribute_value(tokenizer, TEXT("FieldName"));
    field_children field = {.object_name = attribute_value(tokenizer, TEXT("Name")),
                            .raw.text.value = xml_is_nil(tokenizer) ? (rowmill_text){0} : TEXT("")};
    xml_token token;
    while ((token = crystal_next_child(parser)) == XML_START)
        if ((token = read_field_child(parser, &field)) != XML_END)
            break;
    if (token != XML_END)
        return token;

    report_node node = {.part = PART_FIELD, .span = 1};
    if (!remove_braces(parser, &source_name))
        return xml_fail_for_memory(tokenizer);
    const bool by_object = parser->format->names_by_object && field.object_name.size > 0;
    node.name = by_object || source_name.size == 0 ? field.object_name : source_name;
    if (node.name.size == 0)
        node.name = element;
    choose_value(parser, &field, &node);
    return ARRAY_PUSH(&parser->nodes, node) ? XML_END : xml_fail_for_memory(tokenizer);
}

static xml_token read_children(crystal_parser *parser, report_part parent);

static xml_token read_subreport(crystal_parser *parser)
{
    assert(parser->subreport_depth <= MAX_SUBREPORT_DEPTH);
    xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    if (parser->subreport_depth == MAX_SUBREPORT_DEPTH)
        return xml_fail(tokenizer, ROWMILL_PARSE_ERROR, tokenizer->tag,
                        "subreports nest more than %d deep (format \"xml\" reads them)",
                        MAX_SUBREPORT_DEPTH);
    const size_t index = parser->nodes.count;
    rowmill_text *name = &parser->subreport_names[parser->subreport_depth++];
    *name = attribute_value(tokenizer, TEXT("Name"));
    const xml_token token = crystal_read_tree(parser, PART_SUBREPORT);
    if (token == XML_END && name->size > 0)
        parser->nodes.items[index].name = *name;
    parser->subreport_depth--;
    return token;
}

static xml_token read_other(crystal_parser *parser, report_part parent)
{
    if (parent != PART_SUBREPORT ||
        !text_equals(parser->reader.tokenizer.name.local, TEXT("ObjectName")))
        return read_unknown(parser);
    xml_text name;
    const xml_token token = read_text(parser, &name);
    parser->subreport_names[parser->subreport_depth - 1] = name.value;
    return token;
}

xml_token crystal_read_element(crystal_parser *parser)
{
    const report_part part = innermost_part(&parser->reader.tokenizer);
    switch (part) {
    case PART_OTHER:
        return read_unknown(parser);
    case PART_FIELD:
        return read_field(parser);
    case PART_SUBREPORT:
        return read_subreport(parser);
    case PART_REPORT:
    case PART_PAGE:
    case PART_SECTION:
        return read_children(parser, part);
    default:
        return crystal_read_tree(parser, part);
    }
}

static xml_token read_child(crystal_parser *parser, report_part parent)
{
    const report_part part = crystal_part(&parser->reader.tokenizer, parent);
    set_innermost_part(&parser->reader.tokenizer, part);
    const bool is_among_areas = part_holds_areas(parent) || parent == PART_SUBREPORT;
    const bool is_area = part != PART_OTHER && part < PART_SECTION;
    if (part == PART_OTHER)
        return read_other(parser, parent);
    if (parser->format->tables.starts_at_root)
        return crystal_read_element(parser);
    if (is_area != is_among_areas || (part == PART_GROUP_HEADER && parent != PART_GROUP))
        return crystal_skip_element(parser, false);
    if (part == PART_FIELD)
        return read_field(parser);
    if (part == PART_SUBREPORT)
        return read_subreport(parser);
    if (part == PART_GROUP || part == PART_DETAILS)
        return crystal_read_tree(parser, part);
    if (!part_is_skipped_by_default(part))
        return read_children(parser, part);
    /* `rows` can select only the areas of the main report. */
    return crystal_skip_element(parser,
                                parser->format->rows != NULL && parser->subreport_depth == 0);
}

static xml_token read_children(crystal_parser *parser, report_part parent)
{
    xml_token token;
    while ((token = crystal_next_child(parser)) == XML_START)
        if ((token = read_child(parser, parent)) != XML_END)
            break;
    return token;
}

xml_token crystal_read_tree(crystal_parser *parser, report_part part)
{
    xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    const size_t index = parser->nodes.count;
    const char *start = tokenizer->tag;
    if (!ARRAY_PUSH(&parser->nodes,
                    (report_node){.part = part, .name = text_of(crystal_part_name(part))}))
        return xml_fail_for_memory(tokenizer);
    const xml_token token = read_children(parser, part);
    parser->nodes.items[index].span = parser->nodes.count - index;
    parser->nodes.items[index].text.value = text_between(start, tokenizer->at);
    return token;
}
