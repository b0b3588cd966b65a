/* Inferring a schema from the head, which is the first HEAD_BYTES of the input. Every pass starts
 * from it, so that most workers meet no column or type that is new. */
#ifndef EXEC_SCAN_INFER_HEAD_H
#define EXEC_SCAN_INFER_HEAD_H

#include "exec/scan/scan.h"

/* Infers from all rows of the head, whether or not the filter keeps them, and puts the result into
 * `*schema`. For dictionary="auto" it also adds the chosen columns to `plan`. Bad input is left for
 * a pass to report, which does so in order and only if it matters. */
ROWMILL_MUST_CHECK rowmill_status scan_infer_head(rowmill_scan *scan, table_plan *plan,
                                                  const table_schema **schema,
                                                  rowmill_error *error);

#endif
