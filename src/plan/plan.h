/* The plan says what the options ask of each field: its name, its type, and whether it is kept.
 *
 *     options -> plan_new -> plan_bind_names -> plan_bind_spellings -> plan_resolve, for each field
 *
 * This header creates a plan, and includes the headers for binding it, resolving fields under it
 * and evaluating its filter. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "plan/bind.h"
#include "plan/filter/evaluate.h"
#include "plan/filter/filter.h"
#include "plan/resolve.h"
#include "plan/table_plan.h"

/* Validates and copies the plan's options, and ignores all others. `options` may be NULL. */
ROWMILL_MUST_CHECK rowmill_status plan_new(const rowmill_options *options, table_plan **plan,
                                           rowmill_error *error);

/* Makes a plan of only the options that decide which fields there are and how their values are
 * read, less the entries that name a column. Lists and structs have the shapes that `all` asks for.
 */
ROWMILL_MUST_CHECK rowmill_status plan_new_bare(const rowmill_options *all, const char *rows,
                                                table_plan **plan, rowmill_error *error);
void plan_free(table_plan *plan);

/* Tells a new plan where its rows are, as `rows` spells it, or NULL if the format has no paths. */
ROWMILL_MUST_CHECK rowmill_status plan_enter_rows(table_plan *plan, const char *rows,
                                                  rowmill_error *error);

/* Returns whether dictionary="auto" encodes a text column with this many rows and distinct
 * values. */
bool plan_suits_dictionary(const table_plan *plan, int64_t rows, int64_t distinct);

/* Makes the column at `path` a dictionary. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool plan_add_dictionary(table_plan *plan, rowmill_text path);

#endif
