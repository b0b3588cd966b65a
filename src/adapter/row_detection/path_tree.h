/* The inside of a row detector: a tree with one node for each distinct path in the head.
 * row_detector.c builds it, choose_rows.c picks a node, and warnings.c explains the choice.
 * Adapters do not include this header.
 *
 *     <shop>                        document
 *       <name/>                       shop        count 1
 *       <item><id/></item>              name      count 1
 *       <item><id/></item>              item      count 2, repeats
 *     </shop>                             id      count 2, is_inside_repeat
 */
#ifndef ADAPTER_ROW_DETECTION_PATH_TREE_H
#define ADAPTER_ROW_DETECTION_PATH_TREE_H

#include "adapter/row_path.h"
#include "base/name_table.h"

/* Node 0 is the document. It is never a child or a choice, so 0 also serves to mean no node. */
enum { DOCUMENT_NODE = 0, NO_NODE = 0 };

/* The totals for all the elements at one path. In the array, a parent precedes its children. */
typedef struct {
    rowmill_text name;
    uint32_t parent;
    uint32_t depth;
    uint32_t next_seen;   /* The sibling that followed last time, as a guess for the next lookup. */
    uint32_t child_count; /* The number of child nodes. */
    uint32_t count;       /* The number of elements at this path. */
    uint32_t objects;     /* How many of them are not JSON scalars. */
    uint32_t rows;        /* How many of them are rows. */
    uint32_t parent_count; /* The parent's `count` when this path was last seen. */
    size_t first_offset;   /* Where the first element starts. */
    size_t bytes;          /* The total size of the elements. */
    row_state state;       /* The union of the elements' states. */
    bool is_item;          /* An element is an item of a JSON array. */
    bool repeats;          /* The element occurs more than once within one parent. */
    bool is_inside_repeat;
    bool is_inside_row;
    bool holds_rows;
    bool is_unclosed;    /* An element was still open at the end of the head. */
    bool is_passed_over; /* The elements look like records, but are not rows. */
} path_node;

/* An open element. */
typedef struct {
    uint32_t node;
    uint32_t previous_child;
    size_t offset;
    row_state state;
} path_frame;

/* Where the path of the rows came from. */
typedef enum {
    ROWS_DETECTED,       /* It was chosen from the head of this file. */
    ROWS_FROM_OPTION,    /* The `rows` option gave it. */
    ROWS_FROM_FIRST_FILE /* It was chosen for the scan's first file, and fits this one too. */
} rows_origin;

typedef struct row_detector row_detector;

struct row_detector {
    tree_kind kind;
    row_path *rows; /* Before the choice, this is the option's path, the first file's, or NULL. */
    rows_origin origin;
    bool rows_repeat; /* The detected path repeats, so later files may follow it. */
    bool inspecting;
    bool has_seen_enough;
    bool out_of_memory;
    bool head_is_whole;
    size_t head_size;
    size_t end_offset; /* Where counting stopped. */
    size_t first_row_offset;
    size_t uncounted_depth; /* The number of open elements that were beyond the limits. */
    ARRAY_OF(path_node) nodes;
    ARRAY_OF(path_frame) open;
    name_table children;    /* Maps a parent's index and a name to the child's index. */
    name_table outer_names; /* The names of the nodes that hold rows or have been warned of. */
    name_table row_names;   /* The names of the rows that the option matched in the head. */
    arena names;
};

/* Returns the row path's state for an element at `node`, given the state of its parent. */
row_state row_detector_step(const row_detector *detector, const path_node *node, row_state parent,
                            const attribute_lookup *attributes);

/* Whether the node repeats and none of its ancestors does. */
static inline bool node_is_outermost_repeat(const path_node *node)
{
    return node->repeats && !node->is_inside_repeat;
}

/* Whether an element of the head would be the parent of rows, if it had the right child. */
bool row_detector_has_parent_of_rows(const row_detector *detector);

/* Appends the node's absolute path, in the syntax of `rows`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool row_detector_append_path(const row_detector *detector, uint32_t node,
                                                 byte_buffer *path);

#endif
