/* Reads one JSON object that holds a whole table, with `orient` set to `columns` or `split`:
 *
 *     {"a": [1, 2], "b": [3, 4]}
 *     {"a": {"x": 1, "y": 2}, "b": {"x": 3, "y": 4}}
 *     {"columns": ["a", "b"], "index": ["x", "y"], "data": [[1, 3], [2, 4]]}
 *
 * A row's values lie far apart, so the object is one record that gives many rows. Each of its
 * arrays has a cursor, and the cursors advance together. */
#ifndef FORMATS_JSON_WHOLE_TABLE_H
#define FORMATS_JSON_WHOLE_TABLE_H

#include "adapter/sink.h"
#include "formats/json/put_value.h"

typedef struct {
    rowmill_text name;
    const char *at;
    bool is_constant; /* It is a single value, which every row gets. */
} table_column;

/* A zeroed struct is ready for json_table_open. */
typedef struct {
    ARRAY_OF(table_column) columns;
    json_names names;
    const char *data;  /* The next row of a split table, or NULL if this is none. */
    const char *index; /* The next label, or NULL if the labels only number the rows. */
    bool is_keyed;     /* The columns are objects, whose keys are the labels. */
    size_t row_count;

    /* If the object is not such a table, these say where and why. Otherwise `fault` is NULL. */
    const char *fault;
    char problem[2 * JSON_MESSAGE_CAPACITY];
} json_table;

/* Finds the parts of the validated value at `at`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool json_table_open(json_table *table, json_scanner *scanner,
                                        json_orient orient, const char *at);

/* Returns the start of the next row, or of one of its values. */
const char *json_table_position(const json_table *table);

/* Fills the open row, and returns the end of what json_table_position had pointed to. */
const char *json_table_put_row(json_table *table, const json_putter *putter);

void json_table_free(json_table *table);

/* The rows of a split table can be read one at a time if the start of the file shows its names,
 * and no labels other than 0, 1, 2 and so on. If so, this returns the array of the names, and
 * otherwise NULL. `has_index` tells whether it has seen labels. */
const char *json_find_streamed_names(json_scanner *scanner, const char *head, bool *has_index);

#endif
