/* A pivoted element is read in two passes, because its key may come after its value. The first pass
 * finds both, and is enough if the element has no other content. Otherwise the field is a struct of
 * that other content, with the value as its text. An element without a key is put like any other.
 *
 * This file and put_elements.c call each other, because pivoted and ordinary elements can contain
 * each other.
 *
 * The fast path reads a plain pair whatever its key is, and looks up the field each time. For an
 * element with other content the key is part of a gap, so each key is learnt by itself. */
#include "formats/xml/pivot.h"

#include "base/error.h"
#include "formats/xml/format.h"
#include "formats/xml/parser.h"
#include "formats/xml/put_elements.h"
#include "formats/xml/reader/traced_put.h"
#include "formats/xml/sibling_order.h"
#include "formats/xml/tokenizer/attributes.h"
#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/tokenizer.h"

static bool parse_part(rowmill_text text, pivot_part *part)
{
    text = text_trim(text);
    if (text_equals(text, TEXT(".")))
        *part = (pivot_part){PIVOT_TEXT, text};
    else if (text_starts_with(text, TEXT("@")))
        *part = (pivot_part){PIVOT_ATTRIBUTE, {text.data + 1, text.size - 1}};
    else
        *part = (pivot_part){PIVOT_CHILD, text};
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
            !parse_part(text_between(both.data, comma), &pivot.key) ||
            !parse_part(text_of(comma + 1), &pivot.value))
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

/* The key or the value of one element. */
typedef struct {
    rowmill_text text;   /* `data` is NULL if the part is absent or nil. */
    const char *where;   /* Points to the attribute's name or the child's tag, or is NULL. */
    rowmill_text source; /* The text as written. `data` is NULL if there is none. */
} found_part;

/* What the first pass finds in a pivoted element. */
typedef struct {
    const xml_pivot *pivot;
    found_part key;
    found_part value;
    bool has_other_content; /* It has attributes or children besides the key and the value. */
    bool has_children;
    bool starts_with_key; /* The key is its first attribute. */
    bool has_nil;         /* It or one of its parts is nil. */
    bool has_text;        /* It has text of its own that is not just whitespace. */
} pivoted_element;

static bool is_part(const pivoted_element *element, const char *where)
{
    return where == element->key.where || where == element->value.where;
}

static void find_in_attributes(const xml_tokenizer *tokenizer, pivot_part part, found_part *found)
{
    const xml_attribute *attribute =
        part.kind == PIVOT_ATTRIBUTE ? xml_find_attribute(tokenizer, part.name) : NULL;
    if (attribute != NULL)
        *found = (found_part){attribute->text.value, attribute->name.written.data,
                              attribute->text.source};
}

static bool has_other_attributes(const xml_tokenizer *tokenizer, const pivoted_element *element)
{
    for (size_t i = 0; i < tokenizer->attributes.count; i++) {
        const xml_attribute *attribute = &tokenizer->attributes.items[i];
        if (!is_part(element, attribute->name.written.data) && !xml_is_nil_attribute(attribute))
            return true;
    }
    return false;
}

static bool awaits_child(pivot_part part, const found_part *found, rowmill_text name)
{
    return part.kind == PIVOT_CHILD && found->where == NULL &&
           path_name_matches(TREE_XML, part.name, name);
}

/* Reads one child. It can be the key or the value only if it has no attributes or children of its
 * own. */
static xml_token find_part_in_child(xml_reader *reader, pivoted_element *element)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    const char *tag = tokenizer->tag;
    rowmill_text name = tokenizer->name.written;
    found_part *part = awaits_child(element->pivot->key, &element->key, name) ? &element->key
                       : awaits_child(element->pivot->value, &element->value, name)
                           ? &element->value
                           : NULL;
    if (part == NULL || has_other_attributes(tokenizer, element)) {
        element->has_other_content = true;
        return xml_skip_element(reader);
    }
    bool is_nil = xml_is_nil(tokenizer);
    xml_token token = xml_next(tokenizer);
    if (token == XML_END) {
        *part = (found_part){tokenizer->text.value, tag, tokenizer->text.source};
        element->has_nil |= is_nil;
        if (is_nil && xml_is_blank(part->text))
            part->text = (rowmill_text){NULL, 0};
    }
    element->has_other_content |= token == XML_START;
    while (token == XML_START && (token = xml_skip_element(reader)) == XML_END)
        token = xml_next(tokenizer);
    return token;
}

/* Uses the element's own text as its key or value. If that text is mixed with children, their text
 * is included. */
static xml_token find_own_text(xml_reader *reader, xml_checkpoint start, pivoted_element *element,
                               bool is_nil)
{
    xml_text text = reader->tokenizer.text;
    if (element->has_children) {
        if (!element->has_text)
            return XML_END;
        bool lost_attributes = false;
        xml_token token = xml_regather_text(reader, start, &text, &lost_attributes);
        if (token != XML_END)
            return token;
    }
    if (element->pivot->key.kind == PIVOT_TEXT)
        element->key = (found_part){text.value, NULL, text.source};
    if (element->pivot->value.kind == PIVOT_TEXT && (element->has_text || !is_nil))
        element->value = (found_part){text.value, NULL, text.source};
    return XML_END;
}

/* The first pass reads to the end of the element, and puts nothing. */
static xml_token find_parts(xml_reader *reader, pivoted_element *element)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    const xml_pivot *pivot = element->pivot;
    xml_checkpoint start = xml_before_tag(tokenizer);
    bool is_nil = element->has_nil = xml_is_nil(tokenizer);
    find_in_attributes(tokenizer, pivot->key, &element->key);
    find_in_attributes(tokenizer, pivot->value, &element->value);
    element->starts_with_key =
        element->key.where != NULL &&
        element->key.where == tokenizer->attributes.items[0].name.written.data;
    element->has_other_content = has_other_attributes(tokenizer, element);
    xml_token token;
    while ((token = xml_next(tokenizer)) == XML_START) {
        element->has_children = true;
        element->has_text |= !xml_is_blank(tokenizer->text.value);
        if ((token = find_part_in_child(reader, element)) != XML_END)
            return token;
    }
    if (token != XML_END)
        return token;
    element->has_text |= !xml_is_blank(tokenizer->text.value);
    if (pivot->key.kind == PIVOT_TEXT || pivot->value.kind == PIVOT_TEXT)
        return find_own_text(reader, start, element, is_nil);
    if (element->has_text && element->key.text.size > 0)
        rowmill_sink_warn(reader->sink,
                          "pivot: the text of \"%.*s\" is neither its key nor its value, and is "
                          "left out (name it as \".\" to keep it)",
                          TEXT_ARGS(pivot->element));
    return XML_END;
}

/* Whether the same markup would give the same parts, whatever its values are. */
static bool has_predictable_parts(const pivoted_element *element)
{
    const xml_pivot *pivot = element->pivot;
    bool uses_text = pivot->key.kind == PIVOT_TEXT || pivot->value.kind == PIVOT_TEXT;
    if (element->has_nil || element->key.text.size == 0 ||
        element->key.source.data == element->value.source.data ||
        (element->has_text && (element->has_children || !uses_text)))
        return false;
    return !element->has_other_content ||
           (element->starts_with_key && element->value.where == NULL);
}

static void trace_part(xml_reader *reader, const found_part *part, xml_action action)
{
    /* The next state must tell how many of the parts have been read. */
    reader->learner.history++;
    if (part->source.data == NULL)
        action = part->text.data == NULL ? ACTION_SET_NULL_VALUE : ACTION_SET_EMPTY_VALUE;
    xml_note_action(reader, action, NULL, 0);
    xml_use_value(reader, NULL, &(xml_text){.source = part->source}, USE_SKIP);
}

static void trace_pair(xml_parser *parser, column *parent, const pivoted_element *element)
{
    xml_reader *reader = &parser->reader;
    const found_part *key = &element->key;
    const found_part *value = &element->value;
    const char *value_start = value->source.data != NULL ? value->source.data : value->where;
    bool value_is_first = value_start != NULL && value_start < key->source.data;
    if (value_is_first)
        trace_part(reader, value, ACTION_READ_VALUE);
    trace_part(reader, key, ACTION_READ_KEY);
    if (!value_is_first)
        trace_part(reader, value, ACTION_READ_VALUE);
    xml_note_action(reader, ACTION_PUT_PAIR, parent,
                    (size_t)(element->pivot - parser->format->pivots.items));
}

static field_key key_of_pair(const xml_pivot *pivot, rowmill_text name)
{
    return (field_key){name, ROLE_ELEMENT, PIVOT_SPACE, pivot->element};
}

HOT_INLINE void put_value(rowmill_builder *builder, column *field, rowmill_text value)
{
    if (value.data != NULL)
        builder_put_text(builder, field, value, TEXT_PLAIN);
    else
        builder_put_null(builder, field);
}

bool xml_put_known_pair(xml_reader *reader, column *parent, size_t pivot_index)
{
    const xml_format *format = ((const xml_parser *)reader)->format;
    const field_key key = key_of_pair(&format->pivots.items[pivot_index], reader->pair.key);
    if (key.name.size == 0)
        return false;
    column *field = column_is_map(parent) ? builder_put_key(reader->builder, parent, key.name)
                                          : builder_find_known_pivot(reader->builder, parent, &key);
    if (field == NULL || column_wants_source(field))
        return false;
    put_value(reader->builder, field, reader->pair.value);
    return true;
}

/* The second pass fills and closes the open struct. The element's start tag must be the latest
 * token. */
static xml_token put_other_content(xml_parser *parser, column *field,
                                   const pivoted_element *element)
{
    xml_reader *reader = &parser->reader;
    xml_tokenizer *tokenizer = &reader->tokenizer;
    for (size_t i = 0; i < tokenizer->attributes.count; i++) {
        if (!is_part(element, tokenizer->attributes.items[i].name.written.data))
            xml_put_attributes(parser, field, &tokenizer->attributes.items[i], 1);
    }
    if (element->value.text.size > 0)
        xml_use_value(reader, xml_find_text_field(reader, field),
                      &(xml_text){element->value.text, element->value.source},
                      USE_PUT_UNLESS_EMPTY);
    const outer_siblings outer = xml_begin_siblings(parser);
    xml_token token;
    while ((token = xml_next(tokenizer)) == XML_START) {
        token = is_part(element, tokenizer->tag) ? xml_skip_element(reader)
                                                 : xml_put_child(parser, field);
        if (token != XML_END)
            break;
    }
    xml_end_siblings(parser, outer, token == XML_END);
    if (token == XML_END)
        xml_close_struct(reader, field);
    return token;
}

/* Puts the element at `start`, whose parts have been found. */
static xml_token put_found(xml_parser *parser, column *parent, const pivoted_element *element,
                           xml_checkpoint start)
{
    xml_reader *reader = &parser->reader;
    column *field = NULL;
    if (element->key.text.size > 0) {
        const field_key key = key_of_pair(element->pivot, element->key.text);
        field = column_is_map(parent) ? builder_put_key(reader->builder, parent, key.name)
                                      : builder_find_field(reader->builder, parent, &key);
        column_note_pivot(reader->builder, field, element->pivot->element);
        if (!element->has_other_content && !column_wants_source(field)) {
            put_value(reader->builder, field, element->value.text);
            if (reader->learner.is_tracing)
                trace_pair(parser, parent, element);
            return XML_END;
        }
        if (column_is_map(parent) || !column_is_wanted(field))
            xml_do_not_learn(reader);
        if (!column_is_wanted(field))
            return XML_END;
        if (column_wants_source(field) || !xml_open_struct(reader, field))
            return xml_put_source(reader, field, start);
    }
    xml_token token = xml_reopen(reader, start);
    if (token != XML_START)
        return token;
    return field != NULL ? put_other_content(parser, field, element)
                         : xml_put_unpivoted(parser, parent);
}

xml_token xml_put_pivoted(xml_parser *parser, column *parent, const xml_pivot *pivot)
{
    xml_reader *reader = &parser->reader;
    xml_checkpoint start = xml_before_tag(&reader->tokenizer);
    pivoted_element element = {.pivot = pivot};
    bool was_tracing = xml_pause_trace(reader);
    xml_token token = find_parts(reader, &element);
    if (token != XML_END)
        return token;
    if (!was_tracing || !has_predictable_parts(&element))
        return put_found(parser, parent, &element, start);
    reader->learner.is_tracing = true;
    uint64_t history = reader->learner.history;
    reader->learner.history += xml_hash_latest_sibling(parser);
    token = put_found(parser, parent, &element, start);
    reader->learner.history = history;
    return token;
}
