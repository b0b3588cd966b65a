/* The path language of the `rows` option. A path compiles to an automaton, which a format advances
 * once for each element outside the rows. A compiled path is read-only, so workers share it.
 *
 *     paths = path ("|" path)*            step = (name | "*" | quoted name) test*
 *     path  = ["/"] step ("/" step)*      test = "[" (name "/")* ["@"] name ["=" value] "]"
 *
 * JSON is treated as a tree of elements too. A member is an element named by its key, and a member
 * that holds an array is one such element for each item. The root values are the top-level values,
 * or the items of a top-level array. They have no name, and the path "/" selects them. */
#ifndef ADAPTER_ROW_PATH_H
#define ADAPTER_ROW_PATH_H

#include "base/buffer.h"

/* In XML a name without a prefix matches any prefix. JSON keys match exactly. */
typedef enum { TREE_XML, TREE_JSON } tree_kind;

/* A test such as [Tp/Cd='OPBD']. It passes if any of the elements that its steps lead to does. */
typedef struct {
    const rowmill_text *steps; /* `data` is NULL for "*". */
    size_t step_count;
    rowmill_text attribute; /* `data` is NULL if the test is on the last element's text. */
    rowmill_text value;     /* `data` is NULL if the element or attribute only has to exist. */
} path_test;

/* `find` looks up an attribute (in JSON, a member) of the element being entered, and gives its
 * decoded value. It is called only for a step that has a test and whose name has matched. It should
 * compare names as path_name_matches does. `has_child` decides a test that has steps. If it is
 * NULL, such tests fail. */
typedef struct {
    bool (*find)(void *element, rowmill_text name, rowmill_text *value);
    void *element;
    bool (*has_child)(void *element, const path_test *test);
} attribute_lookup;

typedef struct row_path row_path;

/* The automaton's state has one bit for each step that may match next. It holds no pointers, so
 * states can be saved and compared between processes. */
typedef uint64_t row_state;

enum { ROW_PATH_MAX_STEPS = 56 };

#define ROW_STATE_IS_ROW ((row_state)1 << 63)

/* Compiles `source`. Bad syntax gives ROWMILL_PLAN_ERROR, with a message that names `option`. */
ROWMILL_MUST_CHECK rowmill_status row_path_compile(const char *option, rowmill_text source,
                                                   tree_kind kind, row_path **path,
                                                   rowmill_error *error);
void row_path_free(row_path *path);

/* Returns the state of an XML document above its root element, or the state of a JSON root value,
 * which may itself be a row. */
row_state row_path_start(const row_path *path);

/* Returns the state of a child element. `name` is as written in the input, with any prefix. If
 * `attributes` is NULL, every test fails. Only the outermost match is a row, so callers do not step
 * inside a row. */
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

/* Whether rows can have different names, in which case the `_tag` column holds each row's name. */
bool row_path_has_many_names(const row_path *path);

/* Whether any step has a test. If so, an element's name alone does not decide whether it is a
 * row. */
bool row_path_has_tests(const row_path *path);

/* Whether any test looks at children. */
bool row_path_has_child_tests(const row_path *path);

/* Whether one of the paths lacks a leading "/", and so matches at any depth. */
bool row_path_floats(const row_path *path);

/* Whether an element in this state has matched every step but the last, of a path with several
 * steps. */
bool row_path_is_parent(const row_path *path, row_state state);

/* Returns the number of steps, or 0 if several paths are joined by "|". */
size_t row_path_length(const row_path *path);

/* Returns the name in the last step, which is empty for "*". */
rowmill_text row_path_last_name(const row_path *path);

const char *row_path_source(const row_path *path);

/* Appends "/" and a step that selects the name `written`, in quotes if it needs them. Returns false
 * if memory runs out. */
ROWMILL_MUST_CHECK bool path_append_step(byte_buffer *path, tree_kind kind, rowmill_text written);

/* Returns an XML name without its prefix. A JSON key is returned as it is. */
rowmill_text path_local_name(tree_kind kind, rowmill_text written);

/* Whether the name in a path, `wanted`, selects a name as it is written in the input. */
bool path_name_matches(tree_kind kind, rowmill_text wanted, rowmill_text written);

/* The same, for a step that may be "*". */
static inline bool path_step_matches(tree_kind kind, rowmill_text step, rowmill_text written)
{
    return step.data == NULL || path_name_matches(kind, step, written);
}

static inline bool path_test_accepts(const path_test *test, rowmill_text value)
{
    return test->value.data == NULL || text_equals(value, test->value);
}

#endif
