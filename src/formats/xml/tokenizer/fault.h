/* Records why a token could not be read: either the input is wrong, or the chunk ends too soon. */
#ifndef FORMATS_XML_TOKENIZER_FAULT_H
#define FORMATS_XML_TOKENIZER_FAULT_H

#include "formats/xml/tokenizer/types.h"

/* Records an error at `fault` and returns XML_FAULT. The tokenizer's callers may use it too. */
ROWMILL_PRINTF(4, 5)
xml_token xml_fail(xml_tokenizer *tokenizer, rowmill_status status, const char *fault,
                   const char *pattern, ...);
xml_token xml_fail_for_memory(xml_tokenizer *tokenizer);

/* Reports that the chunk ends inside `what`, which begins at `start`. Returns XML_CUT if the file
 * goes on, and otherwise records that it is truncated and returns XML_FAULT. */
xml_token xml_end_of_input(xml_tokenizer *tokenizer, const char *start, const char *what);

/* Does the same for a chunk that ends in the content of the innermost open element. */
xml_token xml_end_of_content(xml_tokenizer *tokenizer);

/* Reports that a tag has something other than `expected` at `at`, or that the chunk ends there. */
xml_token xml_expected(xml_tokenizer *tokenizer, const char *at, const char *expected);

/* A function of the tokenizer that returns a position calls one of the above and returns NULL when
 * it fails. This gives the token for that failure. */
HOT_INLINE xml_token xml_failure_token(const xml_tokenizer *tokenizer)
{
    return tokenizer->fault != NULL ? XML_FAULT : XML_CUT;
}

#endif
