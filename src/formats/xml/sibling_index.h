/* Numbers the elements outside the rows among their siblings of the same name, for a `context` path
 * that ends in "_index". The counts lie in one byte buffer, because they are part of the parser's
 * state. They form a stack, with the children of the innermost open element on top. */
#ifndef FORMATS_XML_SIBLING_INDEX_H
#define FORMATS_XML_SIBLING_INDEX_H

#include "base/buffer.h"

/* The search among the names of one element's children is linear. */
enum { MAX_INDEXED_NAMES = 1000 };

/* Counts an element at `depth`, and sets `index` to the number of its earlier namesakes. Returns
 * ROWMILL_LIMIT_ERROR if its parent has too many names. */
ROWMILL_MUST_CHECK rowmill_status xml_count_sibling(byte_buffer *counts, size_t depth,
                                                    rowmill_text name, int64_t *index);

/* Forgets the children of the element at `depth`, which has ended. */
void xml_forget_children(byte_buffer *counts, size_t depth);

#endif
