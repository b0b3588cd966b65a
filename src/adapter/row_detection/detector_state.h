/* The inside of a row detector. row_detector.c counts the elements, choose_rows.c picks a path, and
 * explain_rows.c tells users of the choice. Adapters do not include this header. */
#ifndef ADAPTER_ROW_DETECTION_DETECTOR_STATE_H
#define ADAPTER_ROW_DETECTION_DETECTOR_STATE_H

#include "adapter/row_detection/path_tree.h"
#include "adapter/row_detection/row_sample.h"

/* An open element. */
typedef struct {
    uint32_t node;
    uint32_t previous_child;
    size_t offset;
    size_t values_before; /* The document's count of values when the element started. */
    row_state state;
} path_frame;

/* Where the path of the rows came from. */
typedef enum {
    ROWS_DETECTED,    /* It is chosen from the head of this file. */
    ROWS_FROM_OPTION, /* The `rows` option gave it. */
    ROWS_SHARED       /* It was chosen for all the files of the scan. */
} rows_origin;

typedef struct row_detector row_detector;

struct row_detector {
    path_tree tree;
    row_path *rows; /* With ROWS_DETECTED, it is NULL until the choice is made. */
    rows_origin origin;
    /* The path of all the scan's files, with ROWS_SHARED. `rows` differs from it only if this
     * file's root is empty, or is the row and has another name. */
    char *shared_path;
    row_sample *sample; /* If set, the counts go there when they are finished. */
    bool inspecting;
    bool has_seen_enough;
    bool head_is_whole;
    size_t head_size;
    size_t latest_offset;   /* Where the latest element started. */
    size_t end_offset;      /* Where counting stopped. */
    size_t uncounted_depth; /* The number of open elements that were beyond the limits. */
    ARRAY_OF(path_frame) open;
    name_table row_names; /* The names of the rows that the option matched in the head. */
};

/* Returns the row path's state for an element at `node`, given the state of its parent. */
static inline row_state row_detector_step(const row_detector *detector, const path_node *node,
                                          row_state parent, const attribute_lookup *attributes)
{
    if (detector->tree.kind == TREE_JSON && node->depth == 1)
        return row_path_start(detector->rows);
    return row_state_is_row(parent) && node->depth > 1
               ? 0
               : row_path_step(detector->rows, parent, node->name, attributes);
}

/* Whether all that has been counted is one root with nothing in it, such as <r/> or {}. */
static inline bool row_detector_has_empty_root(const row_detector *detector)
{
    if (detector->tree.nodes.count != ROOT_NODE + 1)
        return false;
    const path_node *root = &detector->tree.nodes.items[ROOT_NODE];
    return detector->head_is_whole && root->values == 0 && root->objects == 1 && !root->repeats &&
           !root->is_item && !root->is_unclosed;
}

#endif
