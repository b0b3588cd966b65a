/* Chooses the rows of an XML file from its head. */
#ifndef FORMATS_XML_DETECT_H
#define FORMATS_XML_DETECT_H

#include "formats/xml/format.h"

/* Sets the format's `row_detector`, `rows` and `names_nest`. Its document must be open. */
ROWMILL_MUST_CHECK rowmill_status xml_detect(xml_format *format, rowmill_opening *opening,
                                             rowmill_error *error);

#endif
