/* Starting a stream or a write. Both hand rows on before the whole input has been seen, so both
 * must choose a schema to start from. These functions are called with scan->lock held. */
#ifndef EXEC_STREAM_START_H
#define EXEC_STREAM_START_H

#include "exec/scan/scan.h"

/* This is enough to meet most late columns before anything is handed on. */
#define WIDENING_SAMPLE_BYTES (8 * MIB)

/* Whether a prepared scan can be read again under a wider schema. */
bool scan_can_widen(const rowmill_scan *scan);

/* Gives the schema from which a pass that may widen it starts. Release `*schema`, which starts as
 * NULL, even if this fails. */
ROWMILL_MUST_CHECK rowmill_status scan_infer_widening_start(rowmill_scan *scan,
                                                            int64_t sample_bytes,
                                                            const table_schema **schema,
                                                            rowmill_error *error);

/* Returns the settings of a pass that gives one batch at a time. */
pass_settings scan_stream_settings(const rowmill_scan *scan, const table_schema *schema,
                                   bool may_widen);

#endif
