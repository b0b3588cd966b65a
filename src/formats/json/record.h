/* Parses rows: a general parser, and the predicted path (predicted_kernel.c) that it teaches. */
#ifndef FORMATS_JSON_RECORD_H
#define FORMATS_JSON_RECORD_H

#include "formats/json/record_state.h"

void json_record_parser_free(json_record_parser *parser);

/* Whether the value at `start` is a well-formed record. If not, the scanner has the fault. */
bool json_check_record(json_record_parser *parser, const char *start);

/* Parses the open row from its value at cursor->at, and as many more rows as are predicted. Never
 * returns one of the first two steps. */
json_step json_parse_rows(json_record_parser *parser, json_cursor *cursor);

#endif
