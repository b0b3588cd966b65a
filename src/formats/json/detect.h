/* Detects the layout and the rows of a JSON file from its head. */
#ifndef FORMATS_JSON_DETECT_H
#define FORMATS_JSON_DETECT_H

#include "formats/json/format.h"

/* Fills `format`, which must be zeroed. The caller frees its members, even after a failure. */
ROWMILL_MUST_CHECK rowmill_status json_detect(rowmill_opening *opening, json_format *format,
                                              rowmill_error *error);

#endif
