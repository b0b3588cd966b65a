/* Decides what each element of a row becomes. This is part of the slow path, and the fast path
 * replays what it does.
 *
 *     <a>1</a>              a leaf is text
 *     <a k="x">1</a>        attributes make a struct, with the text in a field of its own
 *     <a><b>1</b></a>       children make a struct too
 *     <a>x <b>y</b></a>     mixed content is all of its text, "x y" (but see mixed_content.h)
 *
 * An element's kind is known only after part of it has been read, so some cases rewind and read it
 * again. This file and pivot.c call each other, because elements nest. */
#include "formats/xml/put_elements.h"

#include "formats/xml/format.h"
#include "formats/xml/mixed_content.h"
#include "formats/xml/parser.h"
#include "formats/xml/pivot.h"
#include "formats/xml/reader/traced_put.h"
#include "formats/xml/sibling_order.h"
#include "formats/xml/tokenizer/attributes.h"
#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/tokenizer.h"

static rowmill_text join(rowmill_builder *builder, rowmill_text first, rowmill_text second)
{
    char *joined = builder_scratch(builder, first.size + second.size);
    if (joined == NULL)
        return second;
    memcpy(joined, first.data, first.size);
    memcpy(joined + first.size, second.data, second.size);
    return (rowmill_text){joined, first.size + second.size};
}

column *xml_put_key(xml_reader *reader, const column *map, rowmill_text key)
{
    xml_do_not_learn(reader);
    return builder_put_key(reader->builder, map, key);
}

column *xml_find_text_field(xml_reader *reader, column *element)
{
    return column_is_map(element) ? xml_put_key(reader, element, TEXT("_text"))
                                  : builder_find_text_field(reader->builder, element);
}

field_key xml_field_key(xml_parser *parser, const xml_name *name, field_role role)
{
    const xml_format *format = parser->format;
    field_key key = {name->local, role, name->uri, xml_prefix(name)};
    if (format->keeps_namespaces)
        key = (field_key){name->written, role, name->uri, TEXT("")};
    if (role == ROLE_ATTRIBUTE && format->attribute_prefix.size > 0)
        key.name = join(parser->reader.builder, format->attribute_prefix, key.name);
    return key;
}

static column *look_up_field(xml_parser *parser, column *parent, const xml_name *name,
                             field_role role)
{
    const field_key key = xml_field_key(parser, name, role);
    return column_is_map(parent) ? xml_put_key(&parser->reader, parent, key.name)
                                 : builder_find_field(parser->reader.builder, parent, &key);
}

/* Finds the field for a name, trying the cache first. A hit needs no call and no branch on the
 * name's size: we load whole words, and clear the bytes past the name with a mask read from the
 * matching offset in MASKS. */
HOT_INLINE column *find_field(xml_parser *parser, column *parent, const xml_name *name,
                              field_role role)
{
    static const uint64_t MASKS[] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, 0, 0, 0};
    if (UNLIKELY(name->written.size > CACHED_NAME_SIZE))
        return look_up_field(parser, parent, name, role);
    const char *mask = (const char *)MASKS + CACHED_NAME_SIZE - name->written.size;
    cached_field wanted = {parent, name->uri.data, .role = role, .generation = parser->generation};
    cached_field *cached = &parser->cached[((name->hash >> 8) + parent->slot) % CACHED_FIELDS];
    uint64_t differences = 0;
    for (size_t i = 0; i < COUNT_OF(wanted.name); i++) {
        wanted.name[i] = load_word(name->written.data + 8 * i) & load_word(mask + 8 * i);
        differences |= wanted.name[i] ^ cached->name[i];
    }
    if (UNLIKELY(differences != 0 || cached->parent != parent || cached->uri != wanted.uri ||
                 cached->role != role || cached->generation != wanted.generation)) {
        wanted.field = look_up_field(parser, parent, name, role);
        if (column_is_map(parent))
            return wanted.field;
        *cached = wanted;
    }
    return cached->field;
}

HOT_INLINE bool is_field(const xml_attribute *attribute)
{
    return attribute->uri_id == 0 || !xml_is_nil_attribute(attribute);
}

void xml_put_attributes(xml_parser *parser, column *parent, const xml_attribute *attributes,
                        size_t count)
{
    xml_reader *reader = &parser->reader;
    for (size_t i = 0; i < count; i++) {
        const xml_attribute *attribute = &attributes[i];
        if (!is_field(attribute))
            continue;
        column *field = find_field(parser, parent, &attribute->name, ROLE_ATTRIBUTE);
        if (UNLIKELY(column_wants_source(field))) {
            xml_do_not_learn(reader);
            builder_put_text_slow(reader->builder, field, attribute->text.source, TEXT_SOURCE);
        } else {
            xml_use_value(reader, field, &attribute->text, USE_PUT);
        }
    }
}

static void put_attributes(xml_parser *parser, column *parent)
{
    const xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    xml_put_attributes(parser, parent, tokenizer->attributes.items, tokenizer->attributes.count);
}

/* Puts the text of an element that is a struct into that struct's text field. */
static void put_own_text(xml_reader *reader, column *element, const xml_text *text)
{
    bool is_mixed = column_is_mixed(element);
    if (UNLIKELY(column_is_map(element)) && xml_is_blank(text->value))
        xml_do_not_learn(reader);
    else if (text->value.size > 0 || is_mixed)
        xml_use_value(reader, xml_find_text_field(reader, element), text,
                      is_mixed ? USE_PUT : USE_PUT_UNLESS_EMPTY);
}

/* Reads from the first child's start tag to the parent's end tag. Sets `has_text` if anything but
 * whitespace lies between the children. */
static xml_token put_children(xml_parser *parser, column *parent, bool *has_text)
{
    xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    const outer_siblings outer = xml_begin_siblings(parser);
    xml_token token = XML_START;
    while (token == XML_START) {
        *has_text |= !xml_is_blank(tokenizer->text.value);
        token = xml_put_child(parser, parent);
        if (token == XML_END)
            token = xml_next(tokenizer);
    }
    *has_text |= token == XML_END && !xml_is_blank(tokenizer->text.value);
    /* The whole text of mixed content is kept, and that shows the order. */
    xml_end_siblings(parser, outer, token == XML_END && !*has_text);
    if (*has_text)
        xml_do_not_learn(&parser->reader);
    return token;
}

xml_token xml_put_source(xml_reader *reader, column *field, xml_checkpoint start)
{
    xml_do_not_learn(reader);
    xml_token token = xml_reopen(reader, start);
    return token == XML_START ? xml_put_whole_source(reader, field) : token;
}

/* An element that is being read into its field. */
typedef struct {
    column *field;
    bool is_struct; /* A struct has been opened for it in the builder. */
    bool is_nil;
} open_element;

static void put_text(xml_reader *reader, const open_element *element, const xml_text *text)
{
    if (UNLIKELY(element->is_nil)) {
        if (xml_is_blank(text->value)) {
            if (!element->is_struct)
                xml_put_null(reader, element->field);
            return;
        }
        xml_do_not_learn(reader);
    }
    if (element->is_struct)
        put_own_text(reader, element->field, text);
    else
        xml_use_value(reader, element->field, text, USE_PUT);
}

/* Reads the element at `start` again, and puts all the text in it as one value. */
static xml_token put_mixed_content(xml_reader *reader, const open_element *element,
                                   xml_checkpoint start)
{
    xml_text text;
    bool lost_attributes = false;
    xml_token token = xml_regather_text(reader, start, &text, &lost_attributes);
    if (token != XML_END)
        return token;
    if (!column_is_mixed(element->field))
        builder_mark_mixed(reader->builder, element->field);
    if (lost_attributes && xml_asks_for_text(element->field))
        rowmill_sink_warn(reader->sink,
                          "column \"%.*s\": the attributes of the tags inside it are left out "
                          "(give it the type raw to keep them)",
                          TEXT_ARGS(column_follow_alias(element->field)->resolved.path));
    put_text(reader, element, &text);
    return XML_END;
}

/* Reads the element at `start` again, and puts all the text in it beside its children's columns. */
static xml_token put_text_beside_children(xml_reader *reader, column *parent, xml_checkpoint start)
{
    xml_text text;
    bool lost_attributes = false;
    xml_token token = xml_regather_text(reader, start, &text, &lost_attributes);
    if (token == XML_END)
        put_own_text(reader, parent, &text);
    return token;
}

/* Reads from the first child's start tag to the end of the element at `start`. */
static xml_token put_content(xml_parser *parser, open_element *element, xml_checkpoint start)
{
    xml_reader *reader = &parser->reader;
    column *field = element->field;
    const xml_name first_child = reader->tokenizer.name;
    const size_t depth = start.depth + 1;
    /* A map of plain values, such as `rest`, holds an element that has children as its source. */
    if (column_goes_to_rest(field) || (column_is_item(field) && field->key.role != ROLE_ELEMENT))
        return xml_put_source(reader, field, start);
    if (column_is_mixed(field) || (!xml_is_blank(reader->tokenizer.text.value) &&
                                   !xml_keeps_children(parser, field, depth, &first_child)))
        return put_mixed_content(reader, element, start);
    if (!element->is_struct && !xml_open_struct(reader, field))
        return xml_put_source(reader, field, start);
    element->is_struct = true;
    bool has_text = false;
    xml_token token = put_children(parser, field, &has_text);
    if (token != XML_END || !has_text)
        return token;
    if (xml_keeps_children(parser, field, depth, &first_child))
        return put_text_beside_children(reader, field, start);
    builder_mark_mixed(reader->builder, field);
    return XML_END;
}

/* Reads from after the attributes to the end of the element at `start`. */
HOT_INLINE xml_token put_inside(xml_parser *parser, open_element *element, xml_checkpoint start)
{
    xml_tokenizer *tokenizer = &parser->reader.tokenizer;
    xml_token token = xml_next(tokenizer);
    if (token == XML_END)
        put_text(&parser->reader, element, &tokenizer->text);
    return token == XML_START ? put_content(parser, element, start) : token;
}

/* Does the same for a column of mixed content. Its tags differ from row to row, so the trace gets
 * them as one value. */
static xml_token trace_mixed_content(xml_parser *parser, open_element *element,
                                     xml_checkpoint start)
{
    xml_reader *reader = &parser->reader;
    const char *content = reader->tokenizer.at;
    bool was_tracing = xml_pause_trace(reader);
    xml_token token = put_inside(parser, element, start);
    if (token != XML_END)
        return token;
    reader->learner.is_tracing = was_tracing && !element->is_nil;
    column *field = element->field;
    xml_note_marked_put(reader, ACTION_PUT_MIXED,
                        element->is_struct ? xml_find_text_field(reader, field) : field, content);
    return token;
}

static xml_token put_element(xml_parser *parser, column *field)
{
    xml_reader *reader = &parser->reader;
    xml_tokenizer *tokenizer = &reader->tokenizer;
    xml_checkpoint start = xml_before_tag(tokenizer);
    open_element element = {field, false, false};
    bool traces_mixed = UNLIKELY(reader->learner.is_tracing) && column_is_mixed(field);
    /* An empty element is marked too, because its first gap is also that of one with content. */
    if (traces_mixed)
        xml_note_mark(reader);
    if (tokenizer->attributes.count > 0) {
        element.is_nil = xml_is_nil(tokenizer);
        element.is_struct =
            tokenizer->attributes.count > 1 || is_field(&tokenizer->attributes.items[0]);
        if (element.is_struct && !xml_open_struct(reader, field))
            return xml_put_source(reader, field, start);
        put_attributes(parser, field);
    }
    xml_token token = traces_mixed && !tokenizer->is_empty
                          ? trace_mixed_content(parser, &element, start)
                          : put_inside(parser, &element, start);
    if (token == XML_END && element.is_struct)
        xml_close_struct(reader, field);
    return token;
}

xml_token xml_put_into(xml_parser *parser, column *field)
{
    xml_reader *reader = &parser->reader;
    if (!column_is_wanted(field))
        return xml_skip_element(reader);
    if (UNLIKELY(column_wants_source(field)))
        return xml_put_whole_source(reader, field);
    return put_element(parser, field);
}

xml_token xml_put_unpivoted(xml_parser *parser, column *parent)
{
    column *field = find_field(parser, parent, &parser->reader.tokenizer.name, ROLE_ELEMENT);
    xml_add_sibling(parser, field);
    return xml_put_into(parser, field);
}

xml_token xml_put_child(xml_parser *parser, column *parent)
{
    const xml_pivot *pivot =
        parser->format->pivots.count > 0
            ? xml_find_pivot(parser->format, parser->reader.tokenizer.name.written)
            : NULL;
    return pivot != NULL ? xml_put_pivoted(parser, parent, pivot)
                         : xml_put_unpivoted(parser, parent);
}

static void check_cache(xml_parser *parser)
{
    const rowmill_builder *builder = parser->reader.builder;
    parser->generation += parser->shape_epoch != builder->shape_epoch;
    parser->shape_epoch = builder->shape_epoch;
}

void xml_put_entered_attributes(xml_parser *parser, column *element)
{
    check_cache(parser);
    put_attributes(parser, element);
}

/* A row that has text beside its children always keeps both the text and the children. */
xml_token xml_put_row(xml_reader *reader)
{
    xml_parser *parser = (xml_parser *)reader;
    xml_tokenizer *tokenizer = &reader->tokenizer;
    column *row = reader->builder->row;
    check_cache(parser);
    if (parser->record != NULL)
        return parser->is_record_pivoted ? xml_put_child(parser, parser->record)
                                         : xml_put_into(parser, parser->record);
    xml_checkpoint start = xml_before_tag(tokenizer);
    put_attributes(parser, row);
    xml_token token = xml_next(tokenizer);
    if (token == XML_END)
        put_own_text(reader, row, &tokenizer->text);
    if (token != XML_START)
        return token;
    bool has_text = false;
    token = put_children(parser, row, &has_text);
    return token == XML_END && has_text ? put_text_beside_children(reader, row, start) : token;
}
