/* The slow path for JSON rows, which parses any value token by token. It records the gaps between
 * scalars in the predictor, and switches to the fast path (fast_path_kernel.c) wherever a gap is
 * already known. */
#ifndef FORMATS_JSON_RECORD_H
#define FORMATS_JSON_RECORD_H

#include "formats/json/record_state.h"

void json_record_parser_free(json_record_parser *parser);

/* Returns whether the value at `start` is a well-formed record. If it is not, the scanner holds the
 * fault. */
bool json_check_record(json_record_parser *parser, const char *start);

/* Parses the open row, whose value starts at cursor->at, and any further rows that the fast path
 * predicts. It never returns STEP_VALUE or STEP_AFTER_VALUE. */
json_step json_parse_rows(json_record_parser *parser, json_cursor *cursor);

#endif
