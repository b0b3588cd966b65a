/* Chooses the rows of a file from the paths that were counted in its head. */
#ifndef ADAPTER_ROW_DETECTION_CHOOSE_ROWS_H
#define ADAPTER_ROW_DETECTION_CHOOSE_ROWS_H

#include "adapter/row_detection/detector_state.h"

/* Sets detector->rows, unless the option has set it. Every element must have been closed. */
ROWMILL_MUST_CHECK rowmill_status row_detector_choose_rows(row_detector *detector,
                                                           rowmill_error *error);

#endif
