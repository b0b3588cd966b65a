/* The text of a saved schema: JSON that people can edit, with a line for each column.
 *
 *     {"version": 1, "columns": [{"name": "lines", "type": "list<struct>", "columns": [...]}]}
 *
 * Version 2 adds maps, binary columns and, for related tables, a list of those:
 *
 *     "tables": [{"name": "order__lines", "path": "order.lines", "fields": ["order.lines.sku"]}] */
#ifndef PLAN_SAVED_SCHEMA_JSON_H
#define PLAN_SAVED_SCHEMA_JSON_H

#include "base/buffer.h"

typedef struct {
    rowmill_text name;
    rowmill_text path;          /* Of its list. It is empty for the first table. */
    const rowmill_text *fields; /* The paths of its own columns, in their order. */
    size_t field_count;
} saved_table;

/* The schema of one table has none. */
typedef struct {
    const saved_table *items;
    size_t count;
} saved_tables;

/* Appends the text for a struct schema. */
ROWMILL_MUST_CHECK rowmill_status schema_json_print(const struct ArrowSchema *schema,
                                                    saved_tables tables, byte_buffer *out,
                                                    rowmill_error *error);

/* Gives a struct schema for the caller to release. Wrong text is a plan error with its line. Any
 * tables go into the SAVED_ options of plan/table_names.h, unless `options` is NULL. */
ROWMILL_MUST_CHECK rowmill_status schema_json_parse(rowmill_text text, struct ArrowSchema *schema,
                                                    rowmill_options *options, rowmill_error *error);

#endif
