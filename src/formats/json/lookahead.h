/* Looks into an object before it is put, for what related tables need to know of it. The look goes
 * only a fixed distance, so that its answer does not depend on the size of the chunk. */
#ifndef FORMATS_JSON_LOOKAHEAD_H
#define FORMATS_JSON_LOOKAHEAD_H

#include "formats/json/token.h"
#include "table/column/builder_types.h"

/* Set the first three members. */
typedef struct {
    json_scanner *scanner;
    const char *start;
    size_t limit;
    bool has_passed_limit;
    bool is_undecided; /* The chunk ended within the limit, and the scanner holds that fault. */
} json_lookahead;

/* These return the next byte that is not white space, or NULL if the look has ended. */
const char *json_look_at_key(json_lookahead *ahead, const char *at, json_scalar *key);
const char *json_look_past_value(json_lookahead *ahead, const char *at, size_t depth);

/* Whether the first keys of the object at `at` are all ids. */
bool json_object_is_keyed(json_lookahead *ahead, const char *at, size_t depth);

/* Makes the object's column a map if so. Returns whether the first key could be an id, in which
 * case another object that starts in the same way needs a look of its own. */
bool json_make_map_if_keyed(json_lookahead *ahead, rowmill_builder *builder, column *field,
                            const char *at, size_t depth);

#endif
