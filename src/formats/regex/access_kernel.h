/* The fast path for access logs. */
#ifndef FORMATS_REGEX_ACCESS_KERNEL_H
#define FORMATS_REGEX_ACCESS_KERNEL_H

#include "formats/regex/record.h"

/* Reads ordinary lines from `position` on, and moves it past them. It stops before any other line,
 * and before one that the sink refuses. The writer's layout must have LOG_IS_ACCESS. */
KERNEL_DECLARE(rowmill_status, access_parse_fast_path,
               (const record_writer *writer, const rowmill_chunk *chunk, rowmill_sink *sink,
                size_t *position));

#endif
