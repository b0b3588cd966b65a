/* The inside of a plan: the names that its options use, and an index from paths to what is asked
 * of them. */
#ifndef PLAN_RULES_H
#define PLAN_RULES_H

#include "base/name_table.h"
#include "plan/filter/tree.h"
#include "plan/plan.h"

/* The options that name columns, in the order that they are indexed. */
typedef enum {
    USE_DROP,
    USE_COLUMNS,
    USE_ORDER,
    USE_TYPES,
    USE_DATE_FORMAT,
    USE_TIMESTAMP_FORMAT,
    USE_DICTIONARY,
    USE_FILTER,
    USE_RENAME,
    USE_SCHEMA,
    USE_COUNT
} name_use;

extern const char *const USE_NAMES[USE_COUNT];

/* One name in one option. */
typedef struct {
    name_use use;
    rowmill_text spelled;
    rowmill_text bound;
    bool is_top_level;         /* A field of the row has this name, and a nested one this path. */
    uint32_t lists_around;     /* How many lists its path goes through. */
    rowmill_text value;        /* The new name, or the format. */
    const declared_type *type; /* From `types` or `schema`. */
    rowmill_text source;       /* A field that takes this name of `schema`; else `data` is NULL. */
} reference;

/* What the references ask of one path. */
typedef struct {
    uint16_t uses;  /* A bit for each name_use that names it, */
    uint16_t leads; /* and for each that names something inside it. */
    bool is_top_level;
    bool is_in_list;
    uint32_t lists_around;
    int filter_input;
    rowmill_text new_name;
    const char *date_format;
    const char *timestamp_format;
    const declared_type *given;  /* By `types`. */
    const declared_type *frozen; /* As a column of `schema`. */
    const declared_type *member; /* As a member of a declared struct. */
} demands;

/* A node in a tree of paths, with one level for each part between dots. */
typedef struct {
    rowmill_text path;
    uint32_t parent;
    demands asked; /* Made anew by each rules_index; the rest stays. */
    bool became_dictionary;
    evidence seen;
} rule;

/* The two trees' roots. Paths before `rename` have a tree of their own. */
enum { NEW_PATHS, SOURCE_PATHS, ROOT_COUNT };

struct plan_rules {
    arena memory; /* Never cleared, so that resolutions outlive a new binding. */
    ARRAY_OF(reference) references;
    ARRAY_OF(rule) nodes;
    name_table children; /* From a node and a part to the node below. */
    filter *filter;
    spelling written;
    bool has_schema;
    int64_t dictionary_min_rows;
    int64_t dictionary_max_values;
    double dictionary_max_share;
};

static inline bool uses_include(uint16_t uses, name_use use)
{
    return (uses >> use & 1) != 0;
}

static inline bool has_own_format(const demands *asked)
{
    return asked->date_format != NULL || asked->timestamp_format != NULL;
}

/* The node at `path` below `from`. Both `from` and the result may be NAME_NOT_FOUND. */
uint32_t rules_find(const struct plan_rules *rules, uint32_t from, rowmill_text path);

/* The same, making it if need be; NAME_NOT_FOUND if memory runs out. */
uint32_t rules_add(struct plan_rules *rules, uint32_t from, rowmill_text path);

/* Gives an empty rule for NAME_NOT_FOUND. */
const rule *rules_at(const struct plan_rules *rules, uint32_t node);

/* Indexes the references as they are bound, and sets the plan's lists of names and its schema.
 * References that clash are a plan error, though the index is whole. */
ROWMILL_MUST_CHECK rowmill_status rules_index(table_plan *plan, rowmill_error *error);

/* Tells the filter what the rules now say of its columns. */
ROWMILL_MUST_CHECK rowmill_status rules_bind_filter(table_plan *plan, rowmill_error *error);

/* The spelling that the options give a path of this type, which may be NULL. */
spelling rules_spelling(const struct plan_rules *rules, const demands *asked,
                        const declared_type *item);

/* `parent`, a dot and `name`; `data` is NULL if memory runs out. */
rowmill_text path_join(rowmill_text parent, rowmill_text name, arena *memory);

#endif
