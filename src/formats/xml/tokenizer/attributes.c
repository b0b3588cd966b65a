#include "formats/xml/tokenizer/attributes.h"

#include "formats/xml/tokenizer/fault.h"

#define XSI_NAMESPACE "http://www.w3.org/2001/XMLSchema-instance"

/* Up to this many attributes are compared pair by pair. More go through a hash table, to avoid
 * quadratic time. */
enum { FEW_ATTRIBUTES = 32 };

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
