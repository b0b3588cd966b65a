/* Finds the end of a malformed record, so that `on_error` can skip it. */
#ifndef FORMATS_XML_READER_RECOVERY_H
#define FORMATS_XML_READER_RECOVERY_H

#include "formats/xml/reader/types.h"

/* Returns where reading resumes after the malformed record called `name` at `start`, or NULL if the
 * chunk ends too soon to tell. The tokenizer must have been rewound to `start`. */
const char *xml_find_record_end(const xml_reader *reader, const char *start, rowmill_text name);

#endif
