/* The bindings form a stack beside the open elements. A hash table finds the innermost binding of
 * each prefix, and each binding remembers the one that it shadows, so the cost of a lookup does not
 * grow with the number of declarations. */
#include "formats/xml/tokenizer/namespaces.h"

#include <assert.h>

#include "formats/xml/tokenizer/attributes.h"
#include "formats/xml/tokenizer/fault.h"

#define XML_NAMESPACE "http://www.w3.org/XML/1998/namespace"
/* The two scopes of tokenizer->binding_names. PREFIXES maps a prefix to the index of its binding.
 * URIS maps a URI to its id, which is one more than the index of its outermost binding. */
enum { PREFIXES, URIS };

bool xml_bind(xml_tokenizer *tokenizer, rowmill_text prefix, rowmill_text uri)
{
    assert(tokenizer->open.count > 0);
    name_table *names = &tokenizer->binding_names;
    uint32_t index = (uint32_t)tokenizer->bindings.count;
    xml_binding binding = {prefix, uri, name_table_find(names, URIS, uri),
                           name_table_find(names, PREFIXES, prefix)};
    bool is_new_uri = binding.uri_id == NAME_NOT_FOUND;
    if (is_new_uri)
        binding.uri_id = index + 1;
    if (prefix.size == 0)
        xml_innermost(tokenizer)->default_uri = uri;
    return ARRAY_PUSH(&tokenizer->bindings, binding) &&
           (!is_new_uri || name_table_set(names, URIS, uri, binding.uri_id)) &&
           name_table_set(names, PREFIXES, prefix, index);
}

void xml_unbind(xml_tokenizer *tokenizer, size_t kept)
{
    name_table *names = &tokenizer->binding_names;
    while (tokenizer->bindings.count > kept) {
        const xml_binding *binding = &tokenizer->bindings.items[--tokenizer->bindings.count];
        if (binding->uri_id == tokenizer->bindings.count + 1)
            name_table_remove(names, URIS, binding->uri);
        name_table_remove(names, PREFIXES, binding->prefix);
        /* The removal has made room, so this needs no memory. */
        if (binding->shadowed != NAME_NOT_FOUND &&
            !name_table_set(names, PREFIXES, binding->prefix, binding->shadowed))
            xml_fail_for_memory(tokenizer);
    }
}

static bool declare(xml_tokenizer *tokenizer, const xml_attribute *attribute, rowmill_text prefix)
{
    rowmill_text uri = attribute->text.value;
    uint32_t earlier = name_table_find(&tokenizer->binding_names, PREFIXES, prefix);
    if (earlier != NAME_NOT_FOUND && earlier >= xml_innermost(tokenizer)->outer_bindings)
        return xml_fail_duplicate_attribute(tokenizer, attribute);
    if ((prefix.size > 0 && uri.size == 0) || text_equals(prefix, TEXT("xmlns")) ||
        text_equals(prefix, TEXT("xml")) != text_equals(uri, TEXT(XML_NAMESPACE))) {
        xml_fail(tokenizer, ROWMILL_PARSE_ERROR, attribute->name.written.data,
                 "%.*s cannot be \"%.*s\"", TEXT_ARGS(attribute->name.written), TEXT_ARGS(uri));
        return false;
    }
    /* A decoded URI would be freed by xml_release_text, so it needs a copy that lasts. */
    if (uri.data != attribute->text.source.data)
        uri = arena_copy(&tokenizer->chunk_memory, uri);
    if (uri.data != NULL && xml_bind(tokenizer, prefix, uri))
        return true;
    xml_fail_for_memory(tokenizer);
    return false;
}

static bool resolve(xml_tokenizer *tokenizer, xml_name *name, uint32_t *uri_id)
{
    rowmill_text prefix = xml_prefix(name);
    if (prefix.size == 0)
        return true;
    uint32_t index = name_table_find(&tokenizer->binding_names, PREFIXES, prefix);
    if (index != NAME_NOT_FOUND) {
        name->uri = tokenizer->bindings.items[index].uri;
        *uri_id = tokenizer->bindings.items[index].uri_id;
    } else if (text_equals(prefix, TEXT("xml"))) {
        name->uri = TEXT(XML_NAMESPACE);
        *uri_id = UINT32_MAX;
    } else {
        xml_fail(tokenizer, ROWMILL_PARSE_ERROR, name->written.data,
                 "the prefix of \"%.*s\" is not declared (xmlns:%.*s is missing)",
                 TEXT_ARGS(name->written), TEXT_ARGS(prefix));
        return false;
    }
    return true;
}

bool xml_resolve_namespaces(xml_tokenizer *tokenizer)
{
    xml_attribute *attributes = tokenizer->attributes.items;
    size_t kept = 0;
    for (size_t i = 0; i < tokenizer->attributes.count; i++) {
        const xml_name *name = &attributes[i].name;
        bool is_default = text_equals(name->written, TEXT("xmlns"));
        if (!is_default && !text_equals(xml_prefix(name), TEXT("xmlns")))
            attributes[kept++] = attributes[i];
        else if (!declare(tokenizer, &attributes[i], is_default ? TEXT("") : name->local))
            return false;
    }
    tokenizer->attributes.count = kept;
    for (size_t i = 0; i < kept; i++) {
        if (!resolve(tokenizer, &attributes[i].name, &attributes[i].uri_id))
            return false;
    }
    uint32_t uri_id;
    tokenizer->name.uri = xml_innermost(tokenizer)->default_uri;
    return resolve(tokenizer, &tokenizer->name, &uri_id);
}
