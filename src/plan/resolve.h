/* Resolving a field: working out its name, its type and whether it is kept, under a plan. */
#ifndef PLAN_RESOLVE_H
#define PLAN_RESOLVE_H

#include "plan/null_set.h"
#include "plan/table_plan.h"
#include "value/spelling.h"

/* What the plan decides for one field. */
typedef struct {
    rowmill_text name;        /* Its name within its parent, after `rename`. */
    rowmill_text path;        /* The path that options use, and its column's name if flattened. */
    rowmill_text source_path; /* Its path before any `rename`. */
    bool kept;                /* It, or something inside it, is in the output. */
    bool kept_whole;          /* `columns` does not select among its members. */
    bool is_filtered;         /* The filter reads it, or something inside it. */
    bool wanted;              /* It is kept or filtered on. */
    bool unknown;             /* `schema` or a declared struct leaves it out, so it is not kept. */
    bool goes_to_rest; /* It is not kept, but `rest` takes its values. `unknown` is set too. */
    bool dictionary;
    bool has_own_format;           /* `date_format` or `timestamp_format` names it. */
    uint32_t depth;                /* 0 for the row, and 1 for the row's fields. */
    int filter_input;              /* The index of its filter cell, or -1. */
    const declared_type *declared; /* NULL if it is inferred. For a list, this is the list type. */
    spelling written;              /* Comes from the options; binding narrows a declared field's. */
    const null_set *nulls;         /* Its `null_values`, or NULL. Members inherit them. */

    /* These come from the options that leave a column free to widen: see shapes.h. */
    const declared_type *model;     /* If it is not declared, how it starts; or NULL. */
    const declared_type *leaf_type; /* If it is not declared, the type of its plain values. */
    const declared_type *in_start;  /* Its type in `schema` under `evolve`, or NULL. */
    const declared_type *in_xsd;
    bool adds_list;       /* It is a list of what `declared` or `model` describes. */
    bool has_text_member; /* If it is an element, it is a struct. */
    bool is_expected;     /* The output has it even if the input does not. */
} resolution;

/* Returns the type that the options fix for the field's plain values or structs, or NULL. */
static inline const declared_type *resolution_fixed_item(const resolution *field)
{
    return field->declared != NULL ? declared_item(field->declared) : field->leaf_type;
}

/* Returns the resolution of the row itself, which is the parent of the top-level fields. */
resolution plan_resolve_row(const table_plan *plan);

/* Resolves the field `name` of `parent`. If the parent is declared as a list, the field is a member
 * of its items. Pass false for `renames` if `rename` has already been applied to the name. The
 * result's text is allocated from `allocator`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool plan_resolve(const table_plan *plan, const resolution *parent,
                                     rowmill_text name, bool renames, arena *allocator,
                                     resolution *resolved);

/* Returns whether some option, including `schema`, names this field or a path inside it. */
bool plan_mentions(const table_plan *plan, const resolution *parent, rowmill_text name);

/* Returns whether some option names a path inside this field. */
bool plan_looks_inside(const table_plan *plan, const resolution *field);

/* Returns whether binding has found that a clash gives the field this qualified name. */
bool plan_expects_clash(const table_plan *plan, const resolution *parent, rowmill_text name,
                        bool is_attribute);

/* Flattening gives a struct that is empty in some row one more column, of this name. */
#define EMPTY_MARK_NAME "_empty"

/* If `path` could be that of such a column, returns the struct's path. Otherwise `data` is NULL. */
rowmill_text empty_mark_owner(rowmill_text path);

#endif
