/* The struct of a plan, which the files of this folder share. plan.h is the place to start.
 *
 * Options name fields by path. A path is the names from the row down to the field, after `rename`,
 * joined by dots. Lists add nothing to a path. */
#ifndef PLAN_TABLE_PLAN_H
#define PLAN_TABLE_PLAN_H

#include "base/buffer.h"
#include "plan/declared.h"

typedef enum { ON_ERROR_FAIL, ON_ERROR_SKIP, ON_ERROR_NULL } error_policy;
typedef enum { INFER_AUTO, INFER_ALL, INFER_NONE } inference;

typedef struct {
    const rowmill_text *items;
    size_t count;
} text_list;

/* A plan has no lock. It may be bound or given dictionaries only while no other thread uses it.
 * At all other times it is read-only, and all threads share it. */
typedef struct {
    text_list columns; /* The paths in `columns`. Binding gives them the input's spelling. */
    text_list order;
    const declared_type *schema; /* A struct, with `drop` and `types` applied; or NULL. */
    rowmill_text rest; /* The map that holds the other fields. `data` is NULL if there is none. */
    const struct filter *filter; /* NULL if there is neither `filter` nor `compute`. */
    int64_t limit;               /* INT64_MAX if there is none. */
    int64_t max_columns;
    int64_t max_depth;
    error_policy on_error;
    inference infer;
    bool selects; /* Whether the `columns` option was given. */
    bool renames; /* The same for `rename`. */
    bool flatten;
    bool is_clean;
    bool ignores_unknown;
    bool auto_dictionary;
    bool allows_empty;
    bool prefers_decimals; /* numbers="decimal" */
    bool has_flat_input;   /* The format has no nesting, so a dot is part of a name. */
    bool infers_maps;      /* Structs with too many members become maps. */
    bool names_columns;    /* Whether some option names a column, so that the plan needs binding. */

    /* table_names.h reads these. */
    bool tables;             /* The plan is for related tables. */
    bool splits_rows;        /* `split_by` is set. */
    rowmill_text root_table; /* The table of the builder's rows. */
    text_list carry;
    text_list keep_nested;
    int64_t max_tables;

    struct plan_rules *rules;
} table_plan;

#endif
