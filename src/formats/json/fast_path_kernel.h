/* The fast path for JSON, which is compiled once for each instruction set. */
#ifndef FORMATS_JSON_FAST_PATH_KERNEL_H
#define FORMATS_JSON_FAST_PATH_KERNEL_H

#include "formats/json/record_state.h"

/* Parses from the end of a value, at cursor->at, for as long as the predictor knows the gaps and
 * the values are ordinary. It may end and begin many rows. The result and `cursor` tell the slow
 * path where to continue. */
KERNEL_DECLARE(json_step, json_parse_fast_path,
               (json_record_parser * parser, gap_state *state, json_cursor *cursor));

#endif
