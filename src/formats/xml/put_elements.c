/* Turns the elements of a row into fields: a leaf is text, and anything else a struct. */
#include "formats/xml/format.h"

static rowmill_text join(rowmill_builder *builder, rowmill_text first, rowmill_text second)
{
    char *joined = builder_scratch(builder, first.size + second.size);
    if (joined == NULL)
        return second;
    memcpy(joined, first.data, first.size);
    memcpy(joined + first.size, second.data, second.size);
    return (rowmill_text){joined, first.size + second.size};
}

static column *look_up_field(xml_parser *parser, column *parent, const xml_name *name,
                             field_role role)
{
    const xml_format *format = parser->format;
    field_key key = {name->local, role, name->space, xml_prefix(name)};
    if (format->keeps_namespaces)
        key = (field_key){name->written, role, name->space, TEXT("")};
    if (role == ROLE_ATTRIBUTE && format->attribute_prefix.size > 0)
        key.name = join(parser->reader.builder, format->attribute_prefix, key.name);
    return builder_find_field(parser->reader.builder, parent, &key);
}

/* Tries the recent fields first, with no call and no branch on the name's size. */
HOT_INLINE column *find_field(xml_parser *parser, column *parent, const xml_name *name,
                              field_role role)
{
    static const uint64_t MASKS[] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, 0, 0, 0};
    if (UNLIKELY(name->written.size > RECENT_NAME_SIZE))
        return look_up_field(parser, parent, name, role);
    const char *mask = (const char *)MASKS + RECENT_NAME_SIZE - name->written.size;
    recent_field wanted = {parent, name->space.data, .role = role, .round = parser->round};
    recent_field *recent = &parser->recent[((name->hash >> 8) + parent->slot) % RECENT_FIELDS];
    uint64_t differences = 0;
    for (size_t i = 0; i < COUNT_OF(wanted.name); i++) {
        wanted.name[i] = load_word(name->written.data + 8 * i) & load_word(mask + 8 * i);
        differences |= wanted.name[i] ^ recent->name[i];
    }
    if (UNLIKELY(differences != 0 || recent->parent != parent || recent->space != wanted.space ||
                 recent->role != role || recent->round != wanted.round)) {
        wanted.field = look_up_field(parser, parent, name, role);
        *recent = wanted;
    }
    return recent->field;
}

HOT_INLINE bool is_field(const xml_attribute *attribute)
{
    return attribute->space_id == 0 || !xml_is_nil_attribute(attribute);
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
            xml_use(reader, field, &attribute->text, USE_PUT);
        }
    }
}

static void put_attributes(xml_parser *parser, column *parent)
{
    const xml_tokenizer *tokens = &parser->reader.tokens;
    xml_put_attributes(parser, parent, tokens->attributes.items, tokens->attributes.count);
}

/* The text of an element that is a struct. */
static void put_own_text(xml_reader *reader, column *element, const xml_text *text)
{
    bool is_mixed = column_is_mixed(element);
    if (text->value.size > 0 || is_mixed)
        xml_use(reader, builder_find_text_field(reader->builder, element), text,
                is_mixed ? USE_PUT : USE_PUT_UNLESS_EMPTY);
}

/* From the start tag of the first child to the parent's end tag. Whitespace between is layout. */
static xml_token read_children(xml_parser *parser, column *parent, bool *has_text)
{
    xml_tokenizer *tokens = &parser->reader.tokens;
    xml_token token = XML_START;
    while (token == XML_START) {
        *has_text |= !xml_is_blank(tokens->text.value);
        token = xml_read_child(parser, parent);
        if (token != XML_END)
            return token;
        token = xml_next(tokens);
    }
    *has_text |= token == XML_END && !xml_is_blank(tokens->text.value);
    if (*has_text)
        xml_do_not_learn(&parser->reader);
    return token;
}

xml_token xml_put_source(xml_reader *reader, column *field, xml_place start)
{
    xml_tokenizer *tokens = &reader->tokens;
    xml_do_not_learn(reader);
    xml_token token = xml_reopen(reader, start);
    if (token == XML_START)
        token = xml_skip_element(reader);
    if (token == XML_END)
        builder_put_text(reader->builder, field, text_between(start.at, tokens->at), TEXT_SOURCE);
    return token;
}

/* An element that is being read into its field. */
typedef struct {
    column *field;
    bool is_struct; /* One has been opened for it. */
    bool is_nil;
} element;

static void put_text(xml_reader *reader, const element *open, const xml_text *text)
{
    if (UNLIKELY(open->is_nil)) {
        if (xml_is_blank(text->value)) {
            if (!open->is_struct)
                xml_put_null(reader, open->field);
            return;
        }
        xml_do_not_learn(reader);
    }
    if (open->is_struct)
        put_own_text(reader, open->field, text);
    else
        xml_use(reader, open->field, text, USE_PUT);
}

static xml_token read_mixed(xml_reader *reader, const element *open, xml_place start)
{
    xml_text text;
    bool lost_attributes = false;
    xml_token token = xml_regather_text(reader, start, &text, &lost_attributes);
    if (token != XML_END)
        return token;
    if (!column_is_mixed(open->field))
        builder_mark_mixed(reader->builder, open->field);
    if (lost_attributes)
        rowmill_sink_warn(reader->sink,
                          "\"%.*s\" is text with inline tags, whose attributes are left out (give "
                          "it the type raw to keep them)",
                          TEXT_ARGS(open->field->key.name));
    put_text(reader, open, &text);
    return XML_END;
}

static xml_token read_field(xml_parser *parser, column *field)
{
    xml_reader *reader = &parser->reader;
    xml_tokenizer *tokens = &reader->tokens;
    xml_place start = xml_before_tag(tokens);
    element open = {field, false, false};
    if (tokens->attributes.count > 0) {
        open.is_nil = xml_is_nil(tokens);
        open.is_struct = tokens->attributes.count > 1 || is_field(&tokens->attributes.items[0]);
        if (open.is_struct && !xml_open_struct(reader, field))
            return xml_put_source(reader, field, start);
        put_attributes(parser, field);
    }
    xml_token token = xml_next(tokens);
    if (token == XML_END) {
        put_text(reader, &open, &tokens->text);
    } else if (token != XML_START) {
        return token;
    } else if (column_is_mixed(field) || !xml_is_blank(tokens->text.value)) {
        token = read_mixed(reader, &open, start);
    } else {
        if (!open.is_struct && !xml_open_struct(reader, field))
            return xml_put_source(reader, field, start);
        open.is_struct = true;
        bool has_text = false;
        token = read_children(parser, field, &has_text);
        if (token == XML_END && has_text)
            builder_mark_mixed(reader->builder, field);
    }
    if (token == XML_END && open.is_struct)
        xml_close_struct(reader, field);
    return token;
}

xml_token xml_read_unpivoted(xml_parser *parser, column *parent)
{
    xml_reader *reader = &parser->reader;
    column *field = find_field(parser, parent, &reader->tokens.name, ROLE_ELEMENT);
    if (!column_is_wanted(field))
        return xml_skip_element(reader);
    if (UNLIKELY(column_wants_source(field)))
        return xml_put_source(reader, field, xml_before_tag(&reader->tokens));
    return read_field(parser, field);
}

xml_token xml_read_child(xml_parser *parser, column *parent)
{
    const xml_pivot *pivot =
        parser->format->pivots.count > 0
            ? xml_find_pivot(parser->format, parser->reader.tokens.name.written)
            : NULL;
    return pivot != NULL ? xml_read_pivoted(parser, parent, pivot)
                         : xml_read_unpivoted(parser, parent);
}

/* Unlike a field, a row with text beside its children keeps both. */
xml_token xml_read_row(xml_reader *reader)
{
    xml_parser *parser = (xml_parser *)reader;
    xml_tokenizer *tokens = &reader->tokens;
    column *row = reader->builder->row;
    parser->round += parser->shape_epoch != reader->builder->shape_epoch;
    parser->shape_epoch = reader->builder->shape_epoch;
    xml_place start = xml_before_tag(tokens);
    put_attributes(parser, row);
    xml_token token = xml_next(tokens);
    xml_text text = tokens->text;
    if (token == XML_START) {
        bool has_text = false;
        token = read_children(parser, row, &has_text);
        if (token != XML_END || !has_text)
            return token;
        bool lost_attributes = false;
        token = xml_regather_text(reader, start, &text, &lost_attributes);
    }
    if (token == XML_END)
        put_own_text(reader, row, &text);
    return token;
}
