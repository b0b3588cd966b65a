/* Binding a plan: matching the names in its options to the fields that an input really has. */
#ifndef PLAN_BIND_H
#define PLAN_BIND_H

#include "plan/table_plan.h"
#include "value/infer.h"

/* A field that was found in the input. In an array of these, parents come before their members. */
typedef struct {
    rowmill_text name; /* Its name in the input. */
    int32_t parent;    /* The index of its parent, or -1 for the row. */
    bool is_list;
    bool is_map;
    bool is_attribute;
    bool is_pivoted;
    rowmill_text bare_name; /* Its name without qualifiers. */
    bool has_clashed; /* `name` is qualified, as "dc:title" is, to tell it from another field. */
    evidence seen;
    /* Other names for the field, such as "@id". It takes the first that the plan mentions. Unused
     * entries are zeroed. */
    rowmill_text longer_names[3];
} known_field;

/* Matches each name in the options to the field with exactly that path, or else to the only field
 * whose path differs from it just in case. Sets `changed` if any name now means a different field
 * than before, or if `rename` must allow for a new clash.
 *
 * A name that matches nothing is left as it is. The first such name gives a plan error that
 * suggests the nearest path, but all other names are still bound. `schema` may name fields that
 * the input lacks. */
ROWMILL_MUST_CHECK rowmill_status plan_bind_names(table_plan *plan, const known_field *fields,
                                                  size_t count, bool *changed,
                                                  rowmill_error *error);

/* Tells the declared columns how these fields write their numbers and dates, in a file with this
 * separator. It is a plan error if the filter reads a list, or a field in one. */
ROWMILL_MUST_CHECK rowmill_status plan_bind_spellings(table_plan *plan, const known_field *fields,
                                                      size_t count, field_separator separator,
                                                      rowmill_error *error);

#endif
