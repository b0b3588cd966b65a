/* The `pivot` option: an element becomes the field that its key names.
 *
 * If it holds more than its key and value, that field is a struct of the rest, with the value as
 * its text. Without a key it is read as any other element. */
#include "base/error.h"
#include "formats/xml/format.h"

static bool read_part(rowmill_text text, pivot_part *part)
{
    text = text_trim(text);
    if (text_equals(text, TEXT(".")))
        *part = (pivot_part){PART_TEXT, text};
    else if (text_starts_with(text, TEXT("@")))
        *part = (pivot_part){PART_ATTRIBUTE, {text.data + 1, text.size - 1}};
    else
        *part = (pivot_part){PART_CHILD, text};
    return part->name.size > 0 && memchr(text.data, ',', text.size) == NULL &&
           memchr(text.data, '/', text.size) == NULL;
}

rowmill_status xml_read_pivot_option(xml_format *format, const rowmill_options *options,
                                     rowmill_error *error)
{
    const char *name;
    const char *parts;
    for (size_t i = 0; rowmill_options_get_at(options, "pivot", i, &name, &parts); i++) {
        xml_pivot pivot = {.element =
                               arena_copy(&format->texts, text_of(name != NULL ? name : ""))};
        rowmill_text both = arena_copy(&format->texts, text_of(parts));
        if (pivot.element.data == NULL || both.data == NULL)
            return error_out_of_memory(error);
        const char *comma = strchr(both.data, ',');
        if (pivot.element.size == 0 || comma == NULL ||
            !read_part(text_between(both.data, comma), &pivot.key) ||
            !read_part(text_of(comma + 1), &pivot.value))
            return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                     "pivot: \"%s\" must be an element's key and value, each an "
                                     "@attribute, a child's name or \".\", as in tag=@k,@v",
                                     parts);
        if (!ARRAY_PUSH(&format->pivots, pivot))
            return error_out_of_memory(error);
    }
    return ROWMILL_OK;
}

const xml_pivot *xml_find_pivot(const xml_format *format, rowmill_text name)
{
    for (size_t i = 0; i < format->pivots.count; i++) {
        if (path_name_matches(TREE_XML, format->pivots.items[i].element, name))
            return &format->pivots.items[i];
    }
    return NULL;
}

/* A key or value as one element has it. */
typedef struct {
    rowmill_text text; /* `data` is NULL if it is absent or nil. */
    const char *where; /* The name of its attribute or the tag of its child; else NULL. */
} found_part;

typedef struct {
    const xml_pivot *pivot;
    found_part key;
    found_part value;
    bool has_more; /* Other attributes or children. */
    bool has_children;
    bool has_text; /* Of its own, and more than layout. */
} pair;

static bool is_part(const pair *found, const char *where)
{
    return where == found->key.where || where == found->value.where;
}

static void find_in_attributes(const xml_tokenizer *tokens, pivot_part part, found_part *found)
{
    const xml_attribute *attribute =
        part.kind == PART_ATTRIBUTE ? xml_find_attribute(tokens, part.name) : NULL;
    if (attribute != NULL)
        *found = (found_part){attribute->text.value, attribute->name.written.data};
}

static bool has_other_attributes(const xml_tokenizer *tokens, const pair *found)
{
    for (size_t i = 0; i < tokens->attributes.count; i++) {
        const xml_attribute *attribute = &tokens->attributes.items[i];
        if (!is_part(found, attribute->name.written.data) && !xml_is_nil_attribute(attribute))
            return true;
    }
    return false;
}

static bool awaits_child(pivot_part part, const found_part *found, rowmill_text name)
{
    return part.kind == PART_CHILD && found->where == NULL &&
           path_name_matches(TREE_XML, part.name, name);
}

/* Only a plain leaf can be the key or the value. */
static xml_token inspect_child(xml_reader *reader, pair *found)
{
    xml_tokenizer *tokens = &reader->tokens;
    const char *tag = tokens->tag;
    rowmill_text name = tokens->name.written;
    found_part *part = awaits_child(found->pivot->key, &found->key, name)       ? &found->key
                       : awaits_child(found->pivot->value, &found->value, name) ? &found->value
                                                                                : NULL;
    if (part == NULL || has_other_attributes(tokens, found)) {
        found->has_more = true;
        return xml_skip_element(reader);
    }
    bool is_nil = xml_is_nil(tokens);
    xml_token token = xml_next(tokens);
    if (token == XML_END) {
        *part = (found_part){tokens->text.value, tag};
        if (is_nil && xml_is_blank(part->text))
            part->text = (rowmill_text){NULL, 0};
    }
    found->has_more |= token == XML_START;
    while (token == XML_START && (token = xml_skip_element(reader)) == XML_END)
        token = xml_next(tokens);
    return token;
}

/* The element's own text, in which any children are inline. */
static xml_token find_own_text(xml_reader *reader, xml_place start, pair *found, bool is_nil)
{
    xml_text text = reader->tokens.text;
    if (found->has_children) {
        if (!found->has_text)
            return XML_END;
        bool lost_attributes = false;
        xml_token token = xml_regather_text(reader, start, &text, &lost_attributes);
        if (token != XML_END)
            return token;
    }
    if (found->pivot->key.kind == PART_TEXT)
        found->key.text = text.value;
    if (found->pivot->value.kind == PART_TEXT && (found->has_text || !is_nil))
        found->value.text = text.value;
    return XML_END;
}

/* Reads through the element, and puts nothing. */
static xml_token inspect(xml_reader *reader, pair *found)
{
    xml_tokenizer *tokens = &reader->tokens;
    const xml_pivot *pivot = found->pivot;
    xml_place start = xml_before_tag(tokens);
    bool is_nil = xml_is_nil(tokens);
    find_in_attributes(tokens, pivot->key, &found->key);
    find_in_attributes(tokens, pivot->value, &found->value);
    found->has_more = has_other_attributes(tokens, found);
    xml_token token;
    while ((token = xml_next(tokens)) == XML_START) {
        found->has_children = true;
        found->has_text |= !xml_is_blank(tokens->text.value);
        if ((token = inspect_child(reader, found)) != XML_END)
            return token;
    }
    if (token != XML_END)
        return token;
    found->has_text |= !xml_is_blank(tokens->text.value);
    if (pivot->key.kind == PART_TEXT || pivot->value.kind == PART_TEXT)
        return find_own_text(reader, start, found, is_nil);
    if (found->has_text && found->key.text.size > 0)
        rowmill_sink_warn(reader->sink,
                          "pivot: the text of \"%.*s\" is neither its key nor its value, and is "
                          "left out (name it as \".\" to keep it)",
                          TEXT_ARGS(pivot->element));
    return XML_END;
}

/* Fills the open struct, from the element's start tag on. */
static xml_token read_rest(xml_parser *parser, column *field, const pair *found)
{
    xml_reader *reader = &parser->reader;
    xml_tokenizer *tokens = &reader->tokens;
    for (size_t i = 0; i < tokens->attributes.count; i++) {
        if (!is_part(found, tokens->attributes.items[i].name.written.data))
            xml_put_attributes(parser, field, &tokens->attributes.items[i], 1);
    }
    if (found->value.text.size > 0)
        builder_put_text(reader->builder, builder_find_text_field(reader->builder, field),
                         found->value.text, TEXT_PLAIN);
    xml_token token;
    while ((token = xml_next(tokens)) == XML_START) {
        token =
            is_part(found, tokens->tag) ? xml_skip_element(reader) : xml_read_child(parser, field);
        if (token != XML_END)
            return token;
    }
    if (token == XML_END)
        builder_close_struct(reader->builder, field);
    return token;
}

xml_token xml_read_pivoted(xml_parser *parser, column *parent, const xml_pivot *pivot)
{
    xml_reader *reader = &parser->reader;
    xml_tokenizer *tokens = &reader->tokens;
    xml_place start = xml_before_tag(tokens);
    pair found = {.pivot = pivot};
    xml_do_not_learn(reader);
    xml_token token = inspect(reader, &found);
    if (token != XML_END)
        return token;

    column *field = NULL;
    if (found.key.text.size > 0) {
        field = builder_find_field(reader->builder, parent,
                                   &(field_key){.name = found.key.text, .role = ROLE_ELEMENT});
        if (!column_is_wanted(field))
            return XML_END;
        if (column_wants_source(field) ||
            (found.has_more && !builder_open_struct(reader->builder, field)))
            return xml_put_source(reader, field, start);
        if (!found.has_more) {
            if (found.value.text.data != NULL)
                builder_put_text(reader->builder, field, found.value.text, TEXT_PLAIN);
            else
                builder_put_null(reader->builder, field);
            return XML_END;
        }
    }
    if ((token = xml_reopen(reader, start)) != XML_START)
        return token;
    return field != NULL ? read_rest(parser, field, &found) : xml_read_unpivoted(parser, parent);
}
