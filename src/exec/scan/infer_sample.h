/* Inferring a schema from a sample, for streams, which must have theirs before the first batch. No
 * sample depends on a tuning option. Both functions need a prepared scan, and may rebind it. */
#ifndef EXEC_SCAN_INFER_SAMPLE_H
#define EXEC_SCAN_INFER_SAMPLE_H

#include "exec/scan/scan.h"

/* Makes scan->binding->stream_schema, unless it exists. */
ROWMILL_MUST_CHECK rowmill_status scan_infer_stream_schema(rowmill_scan *scan,
                                                           rowmill_error *error);

/* Infers from the first `bytes` of the input. Release `*schema`, which starts as NULL, even if this
 * fails. */
ROWMILL_MUST_CHECK rowmill_status scan_sample_start(rowmill_scan *scan, int64_t bytes,
                                                    const table_schema **schema,
                                                    rowmill_error *error);

#endif
