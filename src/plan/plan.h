/* The plan: what the options ask of each field. Immutable once bound, and shared by all threads.
 *
 * A path is the resolved names from the row down, joined by dots; lists add nothing to it. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "base/buffer.h"
#include "plan/declared.h"
#include "plan/filter/filter.h"
#include "value/infer.h"

typedef enum { ON_ERROR_FAIL, ON_ERROR_SKIP, ON_ERROR_NULL } error_policy;
typedef enum { INFER_AUTO, INFER_ALL, INFER_NONE } inference;

typedef struct {
    const rowmill_text *items;
    size_t count;
} text_list;

typedef struct {
    text_list columns; /* Paths, spelled as bound. */
    text_list order;
    text_list null_values;
    const declared_type *schema; /* A struct, less `drop` and with `types` applied; or NULL. */
    const filter *filter;        /* Or NULL. */
    int64_t limit;               /* INT64_MAX if there is none. */
    int64_t max_columns;
    int64_t max_depth;
    error_policy on_error;
    inference infer;
    bool selects; /* `columns` was given. */
    bool flatten;
    bool ignores_unknown;
    bool auto_dictionary;
    bool names_columns; /* Some option names a column, so the plan needs binding. */
    struct plan_rules *rules;
} table_plan;

/* The options that plan_new reads, ending in NULL. */
extern const char *const PLAN_OPTIONS[];

/* Checks and copies what it needs from `options`, which may be NULL, and ignores other names. */
ROWMILL_MUST_CHECK rowmill_status plan_new(const rowmill_options *options, table_plan **plan,
                                           rowmill_error *error);
void plan_free(table_plan *plan);

/* What becomes of one field. */
typedef struct {
    rowmill_text name;        /* Within its parent, after `rename`. */
    rowmill_text path;        /* What other options call it; its column's name when flattened. */
    rowmill_text source_path; /* The same before any `rename`. */
    bool kept;                /* It, or something inside it, is in the output. */
    bool kept_whole;          /* `columns` does not pick among its members. */
    bool wanted;              /* It is kept, or the filter reads it or something inside it. */
    bool unknown;             /* Outside `schema` or a declared struct; then it is not kept. */
    bool dictionary;
    uint32_t depth;                /* 0 for the row, 1 for its fields. */
    int filter_input;              /* The filter's cell for it, or -1. */
    const declared_type *declared; /* Or NULL, to infer. For a list, with its item inside. */
    spelling written;              /* From the options and, if it is declared, from the binding. */
} resolution;

/* The resolution of the row itself, which is the parent of its fields. */
resolution plan_resolve_row(const table_plan *plan);

/* Resolves the field `name` of `parent`, looking through any lists in parent->declared. `renames`
 * is false for a name that is already resolved. Text goes into `memory`; false if that runs out. */
ROWMILL_MUST_CHECK bool plan_resolve(const table_plan *plan, const resolution *parent,
                                     rowmill_text name, bool renames, arena *memory,
                                     resolution *resolved);

/* Whether some option, or `schema`, spells out this field of `parent` or a path through it. */
bool plan_mentions(const table_plan *plan, const resolution *parent, rowmill_text name);

/* A field that the input has shown. Parents come before their members. */
typedef struct {
    rowmill_text name; /* In the source. */
    int32_t parent;    /* An index, or -1 for the row. */
    bool is_list;
    evidence seen;
    /* It takes the first of these that the plan mentions, such as "@id". Unused ones are zeroed. */
    rowmill_text longer_names[3];
} known_field;

/* Matches the names in the options, as the user spelled them, to the fields of an input: exactly,
 * else to the one that differs only in case. `changed` tells whether any now means another field
 * than before. A name that matches nothing stays as it is, and the first gives a plan error with
 * the nearest name, though all else is bound. `schema` may name fields that the input lacks. */
ROWMILL_MUST_CHECK rowmill_status plan_bind_names(table_plan *plan, const known_field *fields,
                                                  size_t count, bool *changed,
                                                  rowmill_error *error);

/* Gives the filter, and declared columns, the spelling that these fields show in a file with this
 * separator. A list that the filter reads, or reads inside of, is a plan error. */
ROWMILL_MUST_CHECK rowmill_status plan_bind_spellings(table_plan *plan, const known_field *fields,
                                                      size_t count, field_separator separator,
                                                      rowmill_error *error);

/* Whether dictionary="auto" takes a text column that shows this many distinct values. */
bool plan_suits_dictionary(const table_plan *plan, int64_t rows, int64_t distinct);

/* Makes the column at `path` a dictionary. False if memory runs out. */
ROWMILL_MUST_CHECK bool plan_add_dictionary(table_plan *plan, rowmill_text path);

#endif
