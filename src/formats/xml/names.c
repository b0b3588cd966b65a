/* Namespaces, and the names of a tag's attributes. */
#include "formats/xml/syntax.h"

#define XML_SPACE "http://www.w3.org/XML/1998/namespace"
#define XSI_SPACE "http://www.w3.org/2001/XMLSchema-instance"

/* The scopes of tokens->binding_names. */
enum { PREFIXES, SPACES };

/* More attributes than this are not compared pair by pair. */
enum { FEW_ATTRIBUTES = 32 };

bool xml_bind(xml_tokenizer *tokens, rowmill_text prefix, rowmill_text space)
{
    name_table *names = &tokens->binding_names;
    uint32_t index = (uint32_t)tokens->bindings.count;
    xml_binding binding = {prefix, space, name_table_find(names, SPACES, space),
                           name_table_find(names, PREFIXES, prefix)};
    bool is_new_space = binding.space_id == NAME_NOT_FOUND;
    if (is_new_space)
        binding.space_id = index + 1;
    if (prefix.size == 0)
        xml_innermost(tokens)->default_space = space;
    return ARRAY_PUSH(&tokens->bindings, binding) &&
           (!is_new_space || name_table_set(names, SPACES, space, binding.space_id)) &&
           name_table_set(names, PREFIXES, prefix, index);
}

void xml_unbind(xml_tokenizer *tokens, size_t kept)
{
    name_table *names = &tokens->binding_names;
    while (tokens->bindings.count > kept) {
        const xml_binding *binding = &tokens->bindings.items[--tokens->bindings.count];
        if (binding->space_id == tokens->bindings.count + 1)
            name_table_remove(names, SPACES, binding->space);
        name_table_remove(names, PREFIXES, binding->prefix);
        /* The removal has made room, so this needs no memory. */
        if (binding->hidden != NAME_NOT_FOUND &&
            !name_table_set(names, PREFIXES, binding->prefix, binding->hidden))
            xml_fail_for_memory(tokens);
    }
}

static bool refuse_repeat(xml_tokenizer *tokens, const xml_attribute *attribute)
{
    xml_fail(tokens, ROWMILL_PARSE_ERROR, attribute->name.written.data,
             "duplicate attribute \"%.*s\"", TEXT_ARGS(attribute->name.written));
    return false;
}

static bool declare(xml_tokenizer *tokens, const xml_attribute *attribute, rowmill_text prefix)
{
    rowmill_text space = attribute->text.value;
    uint32_t earlier = name_table_find(&tokens->binding_names, PREFIXES, prefix);
    if (earlier != NAME_NOT_FOUND && earlier >= xml_innermost(tokens)->outer_bindings)
        return refuse_repeat(tokens, attribute);
    if ((prefix.size > 0 && space.size == 0) || text_equals(prefix, TEXT("xmlns")) ||
        text_equals(prefix, TEXT("xml")) != text_equals(space, TEXT(XML_SPACE))) {
        xml_fail(tokens, ROWMILL_PARSE_ERROR, attribute->name.written.data,
                 "%.*s cannot be \"%.*s\"", TEXT_ARGS(attribute->name.written), TEXT_ARGS(space));
        return false;
    }
    if (space.data != attribute->text.source.data)
        space = arena_copy(&tokens->lasting, space);
    if (space.data != NULL && xml_bind(tokens, prefix, space))
        return true;
    xml_fail_for_memory(tokens);
    return false;
}

static bool resolve(xml_tokenizer *tokens, xml_name *name, uint32_t *space_id)
{
    rowmill_text prefix = xml_prefix(name);
    if (prefix.size == 0)
        return true;
    uint32_t index = name_table_find(&tokens->binding_names, PREFIXES, prefix);
    if (index != NAME_NOT_FOUND) {
        name->space = tokens->bindings.items[index].space;
        *space_id = tokens->bindings.items[index].space_id;
    } else if (text_equals(prefix, TEXT("xml"))) {
        name->space = TEXT(XML_SPACE);
        *space_id = UINT32_MAX;
    } else {
        xml_fail(tokens, ROWMILL_PARSE_ERROR, name->written.data,
                 "the prefix of \"%.*s\" is not declared (xmlns:%.*s is missing)",
                 TEXT_ARGS(name->written), TEXT_ARGS(prefix));
        return false;
    }
    return true;
}

bool xml_resolve_namespaces(xml_tokenizer *tokens)
{
    xml_attribute *attributes = tokens->attributes.items;
    size_t kept = 0;
    for (size_t i = 0; i < tokens->attributes.count; i++) {
        const xml_name *name = &attributes[i].name;
        bool is_default = text_equals(name->written, TEXT("xmlns"));
        if (!is_default && !text_equals(xml_prefix(name), TEXT("xmlns")))
            attributes[kept++] = attributes[i];
        else if (!declare(tokens, &attributes[i], is_default ? TEXT("") : name->local))
            return false;
    }
    tokens->attributes.count = kept;
    for (size_t i = 0; i < kept; i++) {
        if (!resolve(tokens, &attributes[i].name, &attributes[i].space_id))
            return false;
    }
    uint32_t space_id;
    tokens->name.space = xml_innermost(tokens)->default_space;
    return resolve(tokens, &tokens->name, &space_id);
}

static bool check_many_attributes_differ(xml_tokenizer *tokens)
{
    name_table seen = {0};
    bool is_fine = true;
    for (size_t i = 0; is_fine && i < tokens->attributes.count; i++) {
        const xml_attribute *attribute = &tokens->attributes.items[i];
        is_fine = name_table_set(&seen, attribute->space_id, attribute->name.local, 0);
        if (!is_fine)
            xml_fail_for_memory(tokens);
        else if (seen.count == i)
            is_fine = refuse_repeat(tokens, attribute);
    }
    name_table_free(&seen);
    return is_fine;
}

bool xml_check_attributes_differ(xml_tokenizer *tokens)
{
    if (tokens->attributes.count > FEW_ATTRIBUTES)
        return check_many_attributes_differ(tokens);
    const xml_attribute *attributes = tokens->attributes.items;
    for (size_t later = 1; later < tokens->attributes.count; later++) {
        const xml_name *name = &attributes[later].name;
        for (size_t earlier = 0; earlier < later; earlier++) {
            const xml_name *other = &attributes[earlier].name;
            if (other->hash == name->hash && text_equals(other->local, name->local) &&
                attributes[earlier].space_id == attributes[later].space_id)
                return refuse_repeat(tokens, &attributes[later]);
        }
    }
    return true;
}

const xml_attribute *xml_find_attribute(const xml_tokenizer *tokens, rowmill_text name)
{
    const xml_attribute *found = NULL;
    for (size_t i = 0; i < tokens->attributes.count; i++) {
        const xml_attribute *attribute = &tokens->attributes.items[i];
        if (text_equals(attribute->name.written, name))
            return attribute;
        if (found == NULL && text_equals(attribute->name.local, name))
            found = attribute;
    }
    return found;
}

bool xml_is_nil_attribute(const xml_attribute *attribute)
{
    return text_equals(attribute->name.local, TEXT("nil")) &&
           text_equals(attribute->name.space, TEXT(XSI_SPACE));
}

bool xml_is_nil(const xml_tokenizer *tokens)
{
    for (size_t i = 0; i < tokens->attributes.count; i++) {
        const xml_attribute *attribute = &tokens->attributes.items[i];
        if (attribute->space_id != 0 && xml_is_nil_attribute(attribute)) {
            rowmill_text value = text_trim(attribute->text.value);
            return text_equals(value, TEXT("true")) || text_equals(value, TEXT("1"));
        }
    }
    return false;
}
