/* Checks and searches the attributes of the latest start tag. */
#ifndef FORMATS_XML_TOKENIZER_ATTRIBUTES_H
#define FORMATS_XML_TOKENIZER_ATTRIBUTES_H

#include "adapter/row_path.h"
#include "formats/xml/tokenizer/types.h"

/* Appends the DTD's defaults for the attributes that the tag lacks. Their names and values do not
 * lie in the chunk. Returns false after a fault. */
bool xml_add_default_attributes(xml_tokenizer *tokenizer);

/* Records a fault and returns false if two attributes have the same name and namespace. */
bool xml_check_attributes_differ(xml_tokenizer *tokenizer);

/* Records that `attribute` repeats an earlier one. Always returns false. */
bool xml_fail_duplicate_attribute(xml_tokenizer *tokenizer, const xml_attribute *attribute);

/* Returns the attribute that is written as `name`, or else the first whose local name is `name`, or
 * else NULL. */
const xml_attribute *xml_find_attribute(const xml_tokenizer *tokenizer, rowmill_text name);

/* Wraps xml_find_attribute for the tests in a path, such as [@type='x']. */
attribute_lookup xml_attribute_lookup(xml_tokenizer *tokenizer);

/* Tells whether the attribute is xsi:nil, whatever its value. */
bool xml_is_nil_attribute(const xml_attribute *attribute);

/* Tells whether the latest start tag sets xsi:nil to true. */
bool xml_is_nil(const xml_tokenizer *tokenizer);

#endif
