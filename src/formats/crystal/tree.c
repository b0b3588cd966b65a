/* Reads an area, with the subreports in it, into a tree. */
#include "formats/crystal/format.h"

/* A header is repeated on each row below it, so every level of subreports multiplies the output. */
enum { MAX_SUBREPORT_DEPTH = 3 };

static rowmill_text attribute_value(const xml_tokenizer *tokens, rowmill_text name)
{
    const xml_attribute *attribute = xml_find_attribute(tokens, name);
    return attribute != NULL ? attribute->text.value : TEXT("");
}

static void warn_of_unread(crystal_parser *parser, rowmill_text what)
{
    xml_do_not_learn(&parser->reader);
    rowmill_sink_warn(
        parser->reader.sink,
        "text in <%.*s> is no field's value, and is not read (format \"xml\" reads everything)",
        TEXT_ARGS(what));
}

/* The next tag among an element's children. */
static xml_token next_child(crystal_parser *parser)
{
    xml_tokenizer *tokens = &parser->reader.tokens;
    const xml_token token = xml_next(tokens);
    if ((token == XML_START || token == XML_END) && !xml_is_blank(tokens->text.value))
        warn_of_unread(parser, token == XML_END ? xml_closed(tokens)->name
                                                : tokens->open.items[tokens->open.count - 2].name);
    return token;
}

static xml_token read_text(crystal_parser *parser, xml_text *text)
{
    bool lost_attributes = false;
    return xml_gather_text(&parser->reader, text, &lost_attributes);
}

static void warn_of_margin(crystal_parser *parser, report_part part)
{
    const char *name = crystal_part_name(part);
    rowmill_sink *sink = parser->reader.sink;
    xml_do_not_learn(&parser->reader);
    if (parser->subreport_depth > 0) {
        rowmill_sink_warn(sink,
                          "the %s of the subreport \"%.*s\" is not read (format \"xml\" reads "
                          "everything)",
                          name, TEXT_ARGS(parser->subreport_name));
    } else if (parser->format->rows == NULL && (parser->warned_margins >> part & 1) == 0) {
        parser->warned_margins |= 1U << part;
        rowmill_sink_warn(sink, "%s areas are not read (rows \"%s\" selects them)", name, name);
    }
}

/* Lines, boxes and pictures have no content; cross-tabs and charts do. */
xml_token crystal_pass_over(crystal_parser *parser, report_part part)
{
    xml_tokenizer *tokens = &parser->reader.tokens;
    const rowmill_text name = tokens->name.local;
    const size_t depth = tokens->open.count;
    bool has_content = false;
    xml_token token = XML_START;
    while (token == XML_START || (token == XML_END && tokens->open.count >= depth)) {
        const bool is_name =
            token == XML_START && text_equals(tokens->name.local, TEXT("ObjectName"));
        token = xml_next(tokens);
        has_content = has_content || ((token == XML_START || token == XML_END) && !is_name &&
                                      !xml_is_blank(tokens->text.value));
    }
    if (token == XML_END && has_content && part_is_margin(part))
        warn_of_margin(parser, part);
    else if (token == XML_END && has_content)
        warn_of_unread(parser, name);
    return token;
}

static bool is_brace(char byte)
{
    return byte == '{' || byte == '}';
}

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
    return xml_keep_text(&parser->reader.tokens, &parser->name, name);
}

typedef struct {
    xml_text text;
    bool is_present;
} field_spelling;

typedef struct {
    rowmill_text object_name;
    field_spelling formatted;
    field_spelling raw;
} field_children;

static xml_token read_spelling(crystal_parser *parser, field_spelling *read)
{
    const bool is_nil = xml_is_nil(&parser->reader.tokens);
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
    const rowmill_text name = parser->reader.tokens.name.local;
    const bool has_value = field->raw.is_present || field->formatted.is_present;
    const bool is_raw = text_equals(name, TEXT("Value")) || text_equals(name, TEXT("TextValue"));
    if (is_raw && !field->raw.is_present)
        return read_spelling(parser, &field->raw);
    /* Only the usual order is predicted: in it, nothing that follows a value changes its use. */
    if (has_value)
        xml_do_not_learn(&parser->reader);
    if (text_equals(name, TEXT("FormattedValue")) && !field->formatted.is_present)
        return read_spelling(parser, &field->formatted);
    if (!text_equals(name, TEXT("ObjectName")))
        return crystal_pass_over(parser, PART_OTHER);
    xml_text text;
    const xml_token token = read_text(parser, &text);
    field->object_name = text.value;
    return token;
}

/* Where the spelling that was asked for is missing, the other stands in. */
static void choose_spelling(crystal_parser *parser, const field_children *field, report_node *node)
{
    const bool takes_formatted =
        field->formatted.is_present && (parser->format->takes_formatted || !field->raw.is_present);
    node->text = takes_formatted ? field->formatted.text : field->raw.text;
    node->spare = takes_formatted ? field->raw.text : field->formatted.text;
    /* Such a value is put because of what follows it. */
    if (field->formatted.is_present && !field->raw.is_present)
        xml_do_not_learn(&parser->reader);
}

static xml_token read_field(crystal_parser *parser)
{
    xml_tokenizer *tokens = &parser->reader.tokens;
    const rowmill_text element = tokens->name.local;
    rowmill_text source_name = attribute_value(tokens, TEXT("FieldName"));
    field_children field = {.object_name = attribute_value(tokens, TEXT("Name")),
                            .raw.text.value = xml_is_nil(tokens) ? (rowmill_text){0} : TEXT("")};
    xml_token token;
    while ((token = next_child(parser)) == XML_START)
        if ((token = read_field_child(parser, &field)) != XML_END)
            break;
    if (token != XML_END)
        return token;

    report_node node = {.part = PART_FIELD, .span = 1};
    if (!remove_braces(parser, &source_name))
        return xml_fail_for_memory(tokens);
    const bool by_object = parser->format->names_by_object && field.object_name.size > 0;
    node.name = by_object || source_name.size == 0 ? field.object_name : source_name;
    if (node.name.size == 0)
        node.name = element;
    choose_spelling(parser, &field, &node);
    return ARRAY_PUSH(&parser->nodes, node) ? XML_END : xml_fail_for_memory(tokens);
}

static xml_token read_children(crystal_parser *parser, report_part parent);

static xml_token read_subreport(crystal_parser *parser)
{
    xml_tokenizer *tokens = &parser->reader.tokens;
    if (parser->subreport_depth == MAX_SUBREPORT_DEPTH)
        return xml_fail(tokens, ROWMILL_PARSE_ERROR, tokens->tag,
                        "subreports nest more than %d deep (format \"xml\" reads them)",
                        MAX_SUBREPORT_DEPTH);
    const size_t index = parser->nodes.count;
    const rowmill_text outer_name = parser->subreport_name;
    parser->subreport_name = attribute_value(tokens, TEXT("Name"));
    parser->subreport_depth++;
    const xml_token token = crystal_read_tree(parser, PART_SUBREPORT);
    if (token == XML_END && parser->subreport_name.size > 0)
        parser->nodes.items[index].name = parser->subreport_name;
    parser->subreport_depth--;
    parser->subreport_name = outer_name;
    return token;
}

static xml_token read_other(crystal_parser *parser, report_part parent)
{
    if (parent != PART_SUBREPORT ||
        !text_equals(parser->reader.tokens.name.local, TEXT("ObjectName")))
        return crystal_pass_over(parser, PART_OTHER);
    xml_text name;
    const xml_token token = read_text(parser, &name);
    parser->subreport_name = name.value;
    return token;
}

static xml_token read_child(crystal_parser *parser, report_part parent)
{
    const report_part part = crystal_part(&parser->reader.tokens, parent);
    const bool is_among_areas = part_holds_areas(parent) || parent == PART_SUBREPORT;
    const bool is_area = part != PART_OTHER && part < PART_SECTION;
    if (part == PART_OTHER)
        return read_other(parser, parent);
    if (is_area != is_among_areas || (part == PART_GROUP_HEADER && parent != PART_GROUP))
        return crystal_pass_over(parser, PART_OTHER);
    if (part == PART_FIELD)
        return read_field(parser);
    if (part == PART_SUBREPORT)
        return read_subreport(parser);
    if (part == PART_GROUP || part == PART_DETAILS)
        return crystal_read_tree(parser, part);
    return part_is_margin(part) ? crystal_pass_over(parser, part) : read_children(parser, part);
}

static xml_token read_children(crystal_parser *parser, report_part parent)
{
    xml_token token;
    while ((token = next_child(parser)) == XML_START)
        if ((token = read_child(parser, parent)) != XML_END)
            break;
    return token;
}

xml_token crystal_read_tree(crystal_parser *parser, report_part part)
{
    xml_tokenizer *tokens = &parser->reader.tokens;
    const size_t index = parser->nodes.count;
    const char *start = tokens->tag;
    if (!ARRAY_PUSH(&parser->nodes, (report_node){.part = part, .name = TEXT("Subreport")}))
        return xml_fail_for_memory(tokens);
    const xml_token token = read_children(parser, part);
    parser->nodes.items[index].span = parser->nodes.count - index;
    parser->nodes.items[index].text.value = text_between(start, tokens->at);
    return token;
}
