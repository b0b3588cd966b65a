/* Keeps the stack of open elements, and the namespaces that they declare. */
#ifndef FORMATS_XML_TOKENIZER_NAMESPACES_H
#define FORMATS_XML_TOKENIZER_NAMESPACES_H

#include <assert.h>

#include "formats/xml/tokenizer/types.h"

/* Removes the namespace declarations from the attributes of the element that was just pushed, and
 * gives every name in its tag a URI. Returns false after recording a fault. */
bool xml_resolve_namespaces(xml_tokenizer *tokenizer);

/* Declares a namespace on the innermost open element. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool xml_bind(xml_tokenizer *tokenizer, rowmill_text prefix, rowmill_text uri);

/* Removes all but the first `kept` bindings, and restores those that they shadowed. */
void xml_unbind(xml_tokenizer *tokenizer, size_t kept);

/* Whether the open elements after the first `depth` declare a prefix, in the bindings before `end`.
 */
HOT_INLINE bool xml_declares_prefixes(const xml_tokenizer *tokenizer, size_t depth, size_t end)
{
    for (size_t i = tokenizer->open.items[depth].outer_bindings; i < end; i++)
        if (tokenizer->bindings.items[i].prefix.size > 0)
            return true;
    return false;
}

/* Opens an element. Returns false if memory runs out. */
HOT_INLINE bool xml_push(xml_tokenizer *tokenizer, rowmill_text name)
{
    size_t depth = tokenizer->open.count;
    rowmill_text uri = depth > 0 ? tokenizer->open.items[depth - 1].default_uri : TEXT("");
    return ARRAY_PUSH(&tokenizer->open, (xml_element){name, uri, tokenizer->bindings.count, 0});
}

HOT_INLINE void xml_pop(xml_tokenizer *tokenizer)
{
    assert(tokenizer->open.count > 0);
    size_t kept = tokenizer->open.items[--tokenizer->open.count].outer_bindings;
    if (UNLIKELY(tokenizer->bindings.count > kept))
        xml_unbind(tokenizer, kept);
}

#endif
