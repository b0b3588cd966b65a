/* Looks into the element whose start tag is the latest token, and comes back to that tag. A look
 * goes only a fixed distance, so that its answer does not depend on the size of the chunk. */
#ifndef FORMATS_XML_TOKENIZER_LOOKAHEAD_H
#define FORMATS_XML_TOKENIZER_LOOKAHEAD_H

#include "adapter/row_path.h"
#include "formats/xml/tokenizer/types.h"

typedef enum {
    LOOK_DECIDED,
    LOOK_CUT, /* The chunk ends too soon to tell. */
    LOOK_PAST_LIMIT,
    LOOK_MALFORMED,
    LOOK_OUT_OF_MEMORY /* The tokenizer may not be back at the tag. */
} xml_look_outcome;

/* Set the first two members. After one look that is not decided, all others fail at once. */
typedef struct {
    xml_tokenizer *tokenizer;
    size_t limit;
    xml_look_outcome outcome;
} xml_lookahead;

/* Presents the element's attributes and descendants to the tests in a path. */
attribute_lookup xml_element_lookup(xml_lookahead *ahead);

/* Returns whether the element has children. If it has, and the look is decided, `source` is the
 * whole element as it is written. */
bool xml_look_for_children(xml_lookahead *ahead, rowmill_text *source);

#endif
