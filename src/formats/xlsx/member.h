/* Reading a member of the workbook while it is opened, one head at a time. */
#ifndef FORMATS_XLSX_MEMBER_H
#define FORMATS_XLSX_MEMBER_H

#include "adapter/open_context.h"
#include "formats/xml/tokenizer/types.h"

/* Is called at each start tag, and may read on to the end of its element. If that gives XML_CUT, it
 * must leave nothing behind, because it is called again. It returns the last token, XML_START if it
 * has read none, or XML_FILE_END if it needs no more of the member. */
typedef xml_token (*xlsx_visitor)(void *context, xml_tokenizer *tokenizer);

ROWMILL_MUST_CHECK rowmill_status xlsx_read_member(rowmill_opening *opening,
                                                   const xml_document *document, const char *name,
                                                   xlsx_visitor visit, void *context,
                                                   rowmill_error *error);

#endif
