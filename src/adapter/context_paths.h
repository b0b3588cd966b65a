/* The compiled `context` option. It is read-only, and all workers share it. */
#ifndef ADAPTER_CONTEXT_PATHS_H
#define ADAPTER_CONTEXT_PATHS_H

#include "adapter/open_context.h"
#include "adapter/row_path.h"

/* What a last step of "_tag" or "_index" stands for, unless the input has a child of that name. */
typedef enum { IMPLIES_NOTHING, IMPLIES_TAG, IMPLIES_INDEX } implied_value;

/* One column of the option, and the path that gives its value. */
typedef struct {
    rowmill_text name;
    row_path *elements;     /* The path without its leading "../" steps and its attribute. */
    rowmill_text attribute; /* `data` is NULL if the path selects the element's text. */
    uint32_t steps_up;      /* The number of "../" steps, which is 0 for an absolute path. */
    uint32_t steps_down;    /* The number of steps from that ancestor down to the element. */
    implied_value implies;
} column_definition;

typedef struct {
    tree_kind kind;
    ARRAY_OF(column_definition) columns;
    bool needs_index; /* Some column implies an index, so the parser must count siblings. */
    arena memory;
} context_paths;

/* Sets `paths` to NULL if the option is unset, in which case no tracker is needed. */
ROWMILL_MUST_CHECK rowmill_status context_paths_compile(const rowmill_opening *opening,
                                                        tree_kind kind, context_paths **paths,
                                                        rowmill_error *error);
void context_paths_free(context_paths *paths);

#endif
