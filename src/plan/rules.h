/* The internals of a plan: the column names that its options use, and an index from each path to
 * its settings.
 *
 * Each name in an option is a reference. Binding may change which path a reference means, so the
 * index is rebuilt from the references by rules_index. It is a tree with one level for each dotted
 * part of a path. For columns=["a.b"] and drop=["c"] it is:
 *
 *     NEW_PATHS -+- a          inner_uses: columns
 *                |  `- b       uses: columns
 *                `- c          uses: drop
 */
#ifndef PLAN_RULES_H
#define PLAN_RULES_H

#include "base/name_table.h"
#include "plan/filter/tree.h"
#include "plan/null_set.h"
#include "plan/shapes.h"

/* The options that name columns, in the order in which they are indexed. */
typedef enum {
    USE_DROP,
    USE_COLUMNS,
    USE_ORDER,
    USE_TYPES,
    USE_DATE_FORMAT,
    USE_TIMESTAMP_FORMAT,
    USE_NULL_VALUES,
    USE_DICTIONARY,
    USE_FILTER, /* The expressions of `compute` count as part of the filter. */
    USE_COMPUTE,
    USE_RENAME,
    USE_SCHEMA,
    USE_COUNT
} name_use;

extern const char *const USE_NAMES[USE_COUNT];

/* The type of the column that `rest` names. */
extern const declared_type REST_TYPE;

/* One occurrence of a column's name in an option. */
typedef struct {
    name_use use;
    rowmill_text spelled; /* The name as the user wrote it. */
    /* The path that it matches in the input. Until then, it equals `spelled`. */
    rowmill_text bound;
    /* A top-level and a nested field share this path, and it means the former. */
    bool is_top_level;
    bool is_only_in_compute; /* See filter_input. */
    bool is_pattern;         /* It is a name of `types` with a "*", and no column has that name. */
    uint32_t lists_around;   /* How many lists its path goes through. */
    rowmill_text value;      /* The new name for `rename`, or the date or timestamp format. */
    const declared_type *type; /* For `types` and `schema`, and for `compute` unless NULL. */
    /* It names the column "value" of a related table, so `type` has got a list around it. */
    bool names_items;
    const null_set *nulls; /* Its `null_values`, with those for all columns. */
    /* For `schema`, the source path of the field that is renamed to this column. If there is none,
     * `data` is NULL. */
    rowmill_text source;
    const declared_type *adapter_type; /* What the adapter declares for the field that it means. */
} name_reference;

/* The combined settings of all the references to one path. */
typedef struct {
    uint16_t uses;       /* Has a bit for each name_use that names this path. */
    uint16_t inner_uses; /* Has a bit for each name_use that names a path inside this one. */
    bool is_top_level;   /* These settings are for the top-level field, not a nested one. */
    bool is_in_list;     /* It is a member of a declared struct that is inside a list. */
    uint32_t lists_around;
    int filter_input; /* The index of its filter cell, if the filter reads it. */
    rowmill_text new_name;
    const char *date_format;
    const char *timestamp_format;
    const null_set *nulls;
    const declared_type *type_in_types;  /* Its type in `types`. */
    const declared_type *type_in_schema; /* Its type as a column of `schema`. */
    const declared_type *member;         /* Its type as a member of a declared struct. */
} path_settings;

/* A node in a tree of paths. */
typedef struct {
    rowmill_text path;
    uint32_t parent;
    path_settings settings; /* rules_index rebuilds this, and leaves the other fields alone. */
    /* Binding has found that an element, or at index 1 an attribute, needs this qualified name. */
    bool has_clashed[2];
    bool became_dictionary;         /* dictionary="auto" has chosen it. */
    const declared_type *leaf_type; /* From its resolution, as recorded by plan_bind_spellings. */
    const declared_type *adapter_type; /* What the adapter declares for this source path. */
    evidence seen; /* What its values have shown, as recorded by plan_bind_spellings. */
} rule;

/* The indices of the two root nodes. Paths before `rename` have a tree of their own. */
enum { NEW_PATHS, SOURCE_PATHS, ROOT_COUNT };

struct plan_rules {
    /* Is never cleared, so that earlier resolutions stay valid after a new binding. */
    arena allocator;
    ARRAY_OF(name_reference) references;
    ARRAY_OF(rule) nodes;
    name_table children; /* Maps a node's index and one part of a path to the child node. */
    plan_shapes shapes;
    name_table saved_paths; /* These two hold the tables of `schema`, for table_names.c. */
    text_array saved_names;
    filter *filter;
    spelling written;      /* The spelling that the options give all columns. */
    const null_set *nulls; /* The `null_values` of all columns, or NULL. */
    bool has_schema;
    int64_t dictionary_min_rows;
    int64_t dictionary_max_values;
    double dictionary_max_share;
};

static inline bool uses_include(uint16_t uses, name_use use)
{
    return (uses >> use & 1) != 0;
}

static inline bool plan_names_rest(const table_plan *plan, rowmill_text path)
{
    return plan->rest.data != NULL && text_equals(plan->rest, path);
}

static inline bool has_own_format(const path_settings *settings)
{
    return settings->date_format != NULL || settings->timestamp_format != NULL;
}

/* Returns the node at `path` below the node `ancestor`. Both that and the result may be
 * NAME_NOT_FOUND. */
uint32_t rules_find(const struct plan_rules *rules, uint32_t ancestor, rowmill_text path);

/* Works like rules_find, but adds any missing nodes. Returns NAME_NOT_FOUND if memory runs out. */
uint32_t rules_add(struct plan_rules *rules, uint32_t ancestor, rowmill_text path);

/* Returns the rule at `node`, or an empty rule for NAME_NOT_FOUND. */
const rule *rules_at(const struct plan_rules *rules, uint32_t node);

/* Rebuilds the index from the references as they are now bound, and sets the plan's `columns`,
 * `order` and `schema`. Conflicting references are a plan error, but the index is still
 * completed. */
ROWMILL_MUST_CHECK rowmill_status rules_index(table_plan *plan, rowmill_error *error);

/* Gives the filter the current types and spellings of its columns, and binds it again. */
ROWMILL_MUST_CHECK rowmill_status rules_bind_filter(table_plan *plan, rowmill_error *error);

/* Returns the spelling that the options give a path whose declared type is `item`, which may be
 * NULL. */
spelling rules_spelling(const struct plan_rules *rules, const path_settings *settings,
                        const declared_type *item);

/* Joins `parent` and `name` with a dot. The result's `data` is NULL if memory runs out. */
rowmill_text path_join(rowmill_text parent, rowmill_text name, arena *allocator);

#endif
