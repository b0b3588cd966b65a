/* Reads what comes before a file's first element, once, when the file is opened. */
#ifndef FORMATS_XML_TOKENIZER_DOCUMENT_H
#define FORMATS_XML_TOKENIZER_DOCUMENT_H

#include "adapter/open_context.h"
#include "formats/xml/tokenizer/types.h"

/* Reads the prolog and the `dtd` option, extending the head if the prolog does not fit. If there is
 * a DOCTYPE, it sets opening->header_bytes so that parsing starts after it. */
ROWMILL_MUST_CHECK rowmill_status xml_document_open(rowmill_opening *opening,
                                                    xml_document *document, rowmill_error *error);
void xml_document_close(xml_document *document);

#endif
