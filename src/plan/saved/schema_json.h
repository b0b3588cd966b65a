/* The text of a saved schema: JSON that people can edit, with a line for each column.
 *
 *     {"version": 1, "columns": [{"name": "lines", "type": "list<struct>", "columns": [...]}]} */
#ifndef PLAN_SAVED_SCHEMA_JSON_H
#define PLAN_SAVED_SCHEMA_JSON_H

#include "base/buffer.h"

/* Appends the text for a struct schema. */
ROWMILL_MUST_CHECK rowmill_status schema_json_print(const struct ArrowSchema *schema,
                                                    byte_buffer *out, rowmill_error *error);

/* Gives a struct schema for the caller to release. Wrong text is a plan error with its line. */
ROWMILL_MUST_CHECK rowmill_status schema_json_parse(rowmill_text text, struct ArrowSchema *schema,
                                                    rowmill_error *error);

#endif
