#include "adapter/row_detection/path_tree.h"

row_state row_detector_step(const row_detector *detector, const path_node *node, row_state parent,
                            const attribute_lookup *attributes)
{
    if (detector->kind == TREE_JSON && node->depth == 1)
        return row_path_start(detector->rows);
    return row_state_is_row(parent) && node->depth > 1
               ? 0
               : row_path_step(detector->rows, parent, node->name, attributes);
}

bool row_detector_has_parent_of_rows(const row_detector *detector)
{
    for (size_t i = 1; i < detector->nodes.count; i++)
        if (row_path_is_parent(detector->rows, detector->nodes.items[i].state))
            return true;
    return false;
}

bool row_detector_append_path(const row_detector *detector, uint32_t node, byte_buffer *path)
{
    const path_node *last = &detector->nodes.items[node];
    const uint32_t top = detector->kind == TREE_JSON ? 2 : 1;
    if (last->depth < top)
        return buffer_append(path, "/", 1);
    return (last->depth == top || row_detector_append_path(detector, last->parent, path)) &&
           path_append_step(path, detector->kind, last->name);
}
