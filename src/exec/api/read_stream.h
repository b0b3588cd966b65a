/* The batches of a stream, for a caller that does not need Arrow's stream interface. */
#ifndef EXEC_API_READ_STREAM_H
#define EXEC_API_READ_STREAM_H

#include "exec/api/arrow_stream.h"
#include "rowmill/rowmill.h"

/* Starts what rowmill_scan_stream does. If the scan is a feed's, the supplier returns INPUT_PAUSED
 * once it has parsed all the bytes that there are. Call it again only when there are more, or the
 * input has ended. */
ROWMILL_MUST_CHECK rowmill_status scan_supply_batches(rowmill_scan *scan, batch_supplier *supplier,
                                                      rowmill_error *error);

#endif
