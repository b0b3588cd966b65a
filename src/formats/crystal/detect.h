/* Examines the head of a report when its file is opened. */
#ifndef FORMATS_CRYSTAL_DETECT_H
#define FORMATS_CRYSTAL_DETECT_H

#include "formats/crystal/format.h"

/* Sets the format's `split_patterns` and `is_report`, and tells `inspect` which areas the head
 * has. */
ROWMILL_MUST_CHECK rowmill_status crystal_detect(crystal_format *format, rowmill_opening *opening,
                                                 rowmill_error *error);

#endif
