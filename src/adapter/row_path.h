/* The `rows` language, compiled to an automaton that formats step once for each element outside
 * rows.
 *
 *     paths = path ("|" path)*            step = (name | "*" | quoted name) test*
 *     path  = ["/"] step ("/" step)*      test = "[@" name ["=" quoted value] "]"
 *
 * JSON is seen as a tree of elements too: a member is an element named by its key, and a member
 * that holds an array is one such element for each item. Its root values (the items, for a
 * top-level array) have no name, and the path "/" selects them. */
#ifndef ADAPTER_ROW_PATH_H
#define ADAPTER_ROW_PATH_H

#include "base/buffer.h"

/* In XML a name without a prefix matches any prefix. JSON keys match exactly. */
typedef enum { TREE_XML, TREE_JSON } tree_kind;

/* Finds an attribute of the element being entered (in JSON, a member) and gives its decoded value.
 * Called only for a step with a test whose name has matched. See path_name_matches. */
typedef struct {
    bool (*find)(void *element, rowmill_text name, rowmill_text *value);
    void *element;
} attribute_lookup;

typedef struct row_path row_path;

/* One bit for each step that may come next. Equal places have equal states, in any process. */
typedef uint64_t row_state;

enum { ROW_PATH_MAX_STEPS = 56 };

#define ROW_STATE_IS_ROW ((row_state)1 << 63)

/* Bad syntax is a plan error that names `option`. */
ROWMILL_MUST_CHECK rowmill_status row_path_compile(const char *option, rowmill_text source,
                                                   tree_kind kind, row_path **path,
                                                   rowmill_error *error);
void row_path_free(row_path *path);

/* The state of an XML document, above its root; or of a JSON root value, which may be a row. */
row_state row_path_start(const row_path *path);

/* The state of a child. `name` is as written, with its prefix. With NULL `attributes`, every test
 * fails. Rows are outermost matches, so nothing inside a row is stepped. */
row_state row_path_step(const row_path *path, row_state parent, rowmill_text name,
                        const attribute_lookup *attributes);

static inline bool row_state_is_row(row_state state)
{
    return (state & ROW_STATE_IS_ROW) != 0;
}

static inline bool row_state_may_hold_rows(row_state state)
{
    return (state & ~ROW_STATE_IS_ROW) != 0;
}

/* Whether a child of this name would be a row if it passed the tests. */
bool row_path_may_end_at(const row_path *path, row_state parent, rowmill_text name);

/* Whether rows can have different names, so that `_tag` must hold them. */
bool row_path_has_many_names(const row_path *path);

/* If so, attribute values decide what is a row, and a start tag's spelling alone does not. */
bool row_path_has_tests(const row_path *path);

/* Whether it has a path that starts at any depth. */
bool row_path_floats(const row_path *path);

/* Whether an element in this state matches all of a path of several steps but the last. */
bool row_path_is_parent(const row_path *path, row_state state);

/* The number of steps, or 0 if several paths are joined. */
size_t row_path_length(const row_path *path);

/* The name in the last step; empty for "*". */
rowmill_text row_path_last_name(const row_path *path);

const char *row_path_source(const row_path *path);

/* Appends "/" and the step that selects a name from the input. False if memory runs out. */
ROWMILL_MUST_CHECK bool path_append_step(byte_buffer *path, tree_kind kind, rowmill_text written);

/* In XML, the part after the prefix. */
rowmill_text path_local_name(tree_kind kind, rowmill_text written);

/* Whether the name in a path, `wanted`, selects a name as it is written in the input. */
bool path_name_matches(tree_kind kind, rowmill_text wanted, rowmill_text written);

#endif
