/* A tree with one node for each distinct path in some XML or JSON. A row detector has one for the
 * head of its file, and a row sample has one for the heads of several files.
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

/* Node 0 is the document. It is never a child or a choice, so 0 also serves to mean no node. The
 * first root element or root value is node 1. */
enum { DOCUMENT_NODE = 0, NO_NODE = 0, ROOT_NODE = 1 };

/* The totals for all the elements at one path. In the array, a parent precedes its children. */
typedef struct {
    rowmill_text name; /* `data` is NULL if the node stands for elements of several names. */
    uint32_t parent;
    uint32_t depth;
    uint32_t next_seen;   /* The sibling that followed last time, as a guess for the next lookup. */
    uint32_t child_count; /* The number of child nodes. */
    uint32_t count;       /* The number of elements at this path. */
    uint32_t objects;     /* How many of them are not JSON scalars. */
    uint32_t rows;        /* How many of them are rows. */
    uint32_t parent_count; /* The parent's `count` when this path was last seen. */
    size_t bytes;          /* The total size of the elements. */
    size_t values;         /* The attributes, texts and scalars in them, at any depth. */
    row_state state;       /* The union of the elements' states. */
    bool is_item;          /* An element is an item of a JSON array. */
    bool repeats;          /* The element occurs more than once within one parent. */
    bool is_inside_repeat;
    bool is_unclosed; /* An element was still open at the end of the head. */
} path_node;

typedef struct {
    tree_kind kind;
    ARRAY_OF(path_node) nodes;
    name_table children; /* Maps a parent's index and a name to the child's index. */
    arena names;
    bool out_of_memory; /* A node could not be added. */
} path_tree;

/* Gives a zeroed tree its document node. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool path_tree_init(path_tree *tree);
void path_tree_free(path_tree *tree);

/* Finds or adds the child with this name. Returns NO_NODE if the tree is full or memory runs
 * out. */
uint32_t path_tree_child(path_tree *tree, uint32_t parent, rowmill_text name);

/* Appends the node's absolute path, in the syntax of `rows`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool path_tree_append_path(const path_tree *tree, uint32_t node,
                                              byte_buffer *path);

#endif
