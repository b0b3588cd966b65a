/* The options that describe fields without closing the schema: `lists`, the patterns and open
 * structs of `types`, `xsd`, and `schema` under `evolve`.
 *
 * A declared type refuses whatever it does not describe. These only say how a column starts, or
 * which type it has if it is plain, and the input may still add to that. */
#ifndef PLAN_SHAPES_H
#define PLAN_SHAPES_H

#include "plan/path_pattern.h"
#include "plan/resolve.h"
#include "plan/xsd_types.h"

typedef struct {
    rowmill_text pattern;
    declared_type type; /* Its name is the one in `types`. */
    bool is_literal;    /* Binding has found a column that is really called so. */
} type_pattern;

/* A zeroed struct describes nothing. */
typedef struct {
    ARRAY_OF(type_pattern) patterns; /* The longest comes first. */
    text_array list_entries;         /* As the user wrote them. */
    text_array list_patterns;        /* What those mean inside the rows. */
    const declared_type *start;      /* The struct of `schema` under `evolve`, or NULL. */
    name_table start_members;        /* For declared_find_member. */
    name_table start_prefixes;       /* The structs that `flatten` has taken out of `start`. */
    xsd_types xsd;
    bool wraps_rows; /* Each member of the row is a related table without a parent. */
    bool evolves;
    bool gives_types; /* If not, only lists, maps and structs are described. */
} plan_shapes;

/* All but the arrays and tables live in `memory`. Free the shapes even if this fails. */
ROWMILL_MUST_CHECK rowmill_status shapes_read(const rowmill_options *options, arena *memory,
                                              plan_shapes *shapes, rowmill_error *error);
void shapes_free(plan_shapes *shapes);

/* Finds what the paths from the root mean inside the rows at `rows`. */
ROWMILL_MUST_CHECK rowmill_status shapes_enter_rows(plan_shapes *shapes, rowmill_text rows,
                                                    arena *memory, rowmill_error *error);

/* Completes a resolution that has its names and its declared type. */
void shapes_apply(const plan_shapes *shapes, const table_plan *plan, const resolution *parent,
                  resolution *resolved);

/* Whether the XSD or the start has a member of `parent` with exactly this name. */
bool shapes_mention(const plan_shapes *shapes, const resolution *parent, rowmill_text name);

/* Returns the type of the longest pattern in `types` that matches, or NULL. */
const declared_type *shapes_find_pattern(const plan_shapes *shapes, rowmill_text path);

/* Whether this name in `types` describes the field at `path`, or the text of that element. */
bool shapes_pattern_concerns(const plan_shapes *shapes, rowmill_text name, rowmill_text path);

#endif
