/* The options that say how JSON values are laid out as a table: `pivot`, `orient`, and the names
 * of the columns if the rows are arrays. */
#ifndef FORMATS_JSON_SHAPE_H
#define FORMATS_JSON_SHAPE_H

#include "adapter/open_context.h"
#include "formats/json/token.h"

typedef enum { ORIENT_RECORDS, ORIENT_VALUES, ORIENT_COLUMNS, ORIENT_SPLIT } json_orient;

/* One entry of `pivot`. The items of `member` have their name in `key` and their value in `value`.
 */
typedef struct {
    rowmill_text member;
    rowmill_text key;
    rowmill_text value;
} json_pivot;

/* Distinct names of columns, by position. A zeroed struct has none. */
typedef struct {
    ARRAY_OF(rowmill_text) all;
    arena memory;
} json_names;

typedef struct {
    ARRAY_OF(json_pivot) pivots;
    json_orient orient;
    bool has_header;
    json_names names; /* For ORIENT_VALUES. If there are none, the columns are numbered. */
    arena memory;
} json_shape;

ROWMILL_MUST_CHECK rowmill_status json_shape_read(const rowmill_options *options, json_shape *shape,
                                                  rowmill_error *error);
void json_shape_free(json_shape *shape);

/* Returns the pivot for a member of this name, or NULL. */
const json_pivot *json_find_pivot(const json_shape *shape, rowmill_text name);

/* The functions for names return false if memory runs out. */

/* Adds a name for each item of the validated array at `at`. */
ROWMILL_MUST_CHECK bool json_names_add_items(json_names *names, json_scanner *scanner,
                                             const char *at);
ROWMILL_MUST_CHECK bool json_names_add(json_names *names, rowmill_text name);

/* Numbers the names that are empty or repeated, as the header of a CSV file has them numbered. */
ROWMILL_MUST_CHECK bool json_names_make_distinct(json_names *names);
void json_names_free(json_names *names);

#endif
