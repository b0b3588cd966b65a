#include "formats/xml/tokenizer/attributes.h"

#include "formats/xml/tokenizer/fault.h"
#include "formats/xml/tokenizer/names.h"

#define XSI_NAMESPACE "http://www.w3.org/2001/XMLSchema-instance"

/* Up to this many attributes are compared pair by pair. More go through a hash table, to avoid
 * quadratic time. */
enum { FEW_ATTRIBUTES = 32 };

static bool is_written(const xml_attribute *attributes, size_t count, rowmill_text name)
{
    for (size_t i = 0; i < count; i++)
        if (text_equals(attributes[i].name.written, name))
            return true;
    return false;
}

bool xml_add_default_attributes(xml_tokenizer *tokenizer)
{
    const xml_defaults *defaults =
        xml_dtd_find_defaults(tokenizer->document->dtd, tokenizer->name.written);
    if (defaults == NULL)
        return true;
    const int64_t offset = tokenizer->offset + (tokenizer->tag - tokenizer->start);
    if (xml_dtd_count_defaults(defaults, offset, &tokenizer->growth, &tokenizer->error) !=
        ROWMILL_OK) {
        tokenizer->fault = tokenizer->tag;
        tokenizer->is_truncated = false;
        return false;
    }
    const size_t written = tokenizer->attributes.count;
    for (size_t i = 0; i < defaults->attributes.count; i++) {
        const xml_default *given = &defaults->attributes.items[i];
        if (is_written(tokenizer->attributes.items, written, given->name))
            continue;
        rowmill_text local = path_local_name(TREE_XML, given->name);
        if (local.size == 0 || given->name.data[0] == ':')
            local = given->name;
        const xml_attribute added = {.name = {given->name, local, TEXT(""), xml_hash_name(local)},
                                     .text = {given->value, given->value}};
        if (!ARRAY_PUSH(&tokenizer->attributes, added)) {
            xml_fail_for_memory(tokenizer);
            return false;
        }
    }
    return true;
}

bool xml_fail_duplicate_attribute(xml_tokenizer *tokenizer, const xml_attribute *attribute)
{
    xml_fail(tokenizer, ROWMILL_PARSE_ERROR, attribute->name.written.data,
             "duplicate attribute \"%.*s\"", TEXT_ARGS(attribute->name.written));
    return false;
}

static bool check_many_attributes_differ(xml_tokenizer *tokenizer)
{
    name_table seen = {0};
    bool is_fine = true;
    for (size_t i = 0; is_fine && i < tokenizer->attributes.count; i++) {
        const xml_attribute *attribute = &tokenizer->attributes.items[i];
        is_fine = name_table_set(&seen, attribute->uri_id, attribute->name.local, 0);
        if (!is_fine)
            xml_fail_for_memory(tokenizer);
        else if (seen.count == i)
            is_fine = xml_fail_duplicate_attribute(tokenizer, attribute);
    }
    name_table_free(&seen);
    return is_fine;
}

bool xml_check_attributes_differ(xml_tokenizer *tokenizer)
{
    if (tokenizer->attributes.count > FEW_ATTRIBUTES)
        return check_many_attributes_differ(tokenizer);
    const xml_attribute *attributes = tokenizer->attributes.items;
    for (size_t later = 1; later < tokenizer->attributes.count; later++) {
        const xml_name *name = &attributes[later].name;
        for (size_t earlier = 0; earlier < later; earlier++) {
            const xml_name *other = &attributes[earlier].name;
            if (other->hash == name->hash && text_equals(other->local, name->local) &&
                attributes[earlier].uri_id == attributes[later].uri_id)
                return xml_fail_duplicate_attribute(tokenizer, &attributes[later]);
        }
    }
    return true;
}

const xml_attribute *xml_find_attribute(const xml_tokenizer *tokenizer, rowmill_text name)
{
    const xml_attribute *found = NULL;
    for (size_t i = 0; i < tokenizer->attributes.count; i++) {
        const xml_attribute *attribute = &tokenizer->attributes.items[i];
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
           text_equals(attribute->name.uri, TEXT(XSI_NAMESPACE));
}

bool xml_is_nil(const xml_tokenizer *tokenizer)
{
    for (size_t i = 0; i < tokenizer->attributes.count; i++) {
        const xml_attribute *attribute = &tokenizer->attributes.items[i];
        if (attribute->uri_id != 0 && xml_is_nil_attribute(attribute)) {
            rowmill_text value = text_trim(attribute->text.value);
            return text_equals(value, TEXT("true")) || text_equals(value, TEXT("1"));
        }
    }
    return false;
}

static bool find_attribute(void *tokenizer, rowmill_text name, rowmill_text *value)
{
    const xml_attribute *attribute = xml_find_attribute(tokenizer, name);
    if (attribute != NULL)
        *value = attribute->text.value;
    return attribute != NULL;
}

attribute_lookup xml_attribute_lookup(xml_tokenizer *tokenizer)
{
    return (attribute_lookup){find_attribute, tokenizer, NULL};
}
