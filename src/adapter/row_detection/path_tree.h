/* The census from inside: census.c counts, census_choice.c chooses and census_advice.c explains. */
#ifndef ADAPTER_ROW_DETECTION_PATH_TREE_H
#define ADAPTER_ROW_DETECTION_PATH_TREE_H

#include "adapter/row_path.h"
#include "base/name_table.h"

/* Node 0 is the document, which is no one's child; so as a result, 0 means none. */
enum { DOCUMENT_NODE = 0, NO_NODE = 0 };

/* All the elements at one path. A parent comes before its children. */
typedef struct {
    rowmill_text name;
    uint32_t parent;
    uint32_t depth;
    uint32_t next_seen; /* The sibling that followed last time, or failing that a guess. */
    uint32_t child_count;
    uint32_t count;
    uint32_t objects;
    uint32_t rows;
    uint32_t parent_count; /* The parent's count at the latest visit. */
    size_t first_offset;
    size_t bytes;
    row_state state;
    bool is_item;
    bool repeats; /* Within one parent. */
    bool is_inside_repeat;
    bool is_inside_row;
    bool holds_rows;
    bool is_unclosed; /* Open at the end of the head. */
    bool is_passed_over;
} path_node;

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
    row_path *rows; /* Until the choice: the option's, the first file's, or NULL. */
    rows_origin origin;
    bool rows_repeat; /* Chosen because it repeats. */
    bool inspecting;
    bool has_seen_enough;
    bool out_of_memory;
    bool head_is_whole;
    size_t head_size;
    size_t end_offset;
    size_t first_row_offset;
    size_t uncounted_depth; /* Open elements for which there was no room. */
    ARRAY_OF(path_node) nodes;
    ARRAY_OF(path_frame) open;
    name_table children;    /* By parent. */
    name_table outer_names; /* Of the nodes that hold rows or have been warned of. */
    name_table row_names;
    arena names;
};

/* The state of an element at `node`, given its parent's. */
row_state row_detector_step(const row_detector *detector, const path_node *node, row_state parent,
                            const attribute_lookup *attributes);

/* Whether the node is a repeated path that no other holds. */
static inline bool node_is_outermost_repeat(const path_node *node)
{
    return node->repeats && !node->is_inside_repeat;
}

/* Whether an element of the head would be the parent of rows, if it had the right child. */
bool row_detector_has_parent_of_rows(const row_detector *detector);

/* These return false if memory runs out. */
ROWMILL_MUST_CHECK bool row_detector_append_path(const row_detector *detector, uint32_t node,
                                                 byte_buffer *path);

#endif
