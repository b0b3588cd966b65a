/* Reading the small pieces of XML that all the members of a workbook have in common. Names are
 * compared without their namespace, in which alone strict and transitional workbooks differ.
 *
 * A function that returns a token gives XML_END on success, and otherwise XML_CUT or XML_FAULT. */
#ifndef FORMATS_XLSX_ELEMENTS_H
#define FORMATS_XLSX_ELEMENTS_H

#include "formats/xml/tokenizer/tokenizer.h"

/* Whether the latest start tag has this name. */
static inline bool xlsx_is(const xml_tokenizer *tokenizer, rowmill_text name)
{
    return text_equals(tokenizer->name.local, name);
}

/* Whether the parent of the latest start tag has this name. */
bool xlsx_is_inside(const xml_tokenizer *tokenizer, rowmill_text name);

/* Returns an attribute of the latest start tag. It is empty if there is none. */
rowmill_text xlsx_attribute(const xml_tokenizer *tokenizer, rowmill_text name);

/* Reads digits, such as the index of a style. Returns false if the text is anything else. */
bool xlsx_read_index(rowmill_text text, uint32_t *index);

/* Reads to the end of the element that has just started. */
xml_token xlsx_skip_element(xml_tokenizer *tokenizer);

/* Appends the text with escapes such as _x000D_ decoded. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool xlsx_append_unescaped(byte_buffer *out, rowmill_text text);

/* Reads to the end of a string's element, which has just started, and appends its text. That may be
 * in several runs with different fonts. */
xml_token xlsx_append_string(xml_tokenizer *tokenizer, byte_buffer *out);

/* Reads the next token, and refuses a DOCTYPE, which no workbook may have. */
xml_token xlsx_next(xml_tokenizer *tokenizer);

#endif
