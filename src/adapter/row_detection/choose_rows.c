/* The rows of a single file are the first of these that applies:
 *
 *     1. the outermost repeated path that covers the most bytes
 *     2. a lone record, in a file that could have held many
 *     3. the root element or root value, unless it is empty
 */
#include "adapter/row_detection/choose_rows.h"

#include <assert.h>

#include "base/error.h"

static void mark_nested_repeats(row_detector *detector)
{
    for (size_t i = 1; i < detector->tree.nodes.count; i++) {
        path_node *node = &detector->tree.nodes.items[i];
        const path_node *parent = &detector->tree.nodes.items[node->parent];
        node->is_inside_repeat = parent->repeats || parent->is_inside_repeat;
    }
}

static bool covers_most(const row_detector *detector, const path_node *node)
{
    return node->bytes > detector->end_offset / 2;
}

/* A short JSON array of numbers or strings is a field of its object, not a table. */
static bool may_be_records(const row_detector *detector, const path_node *node)
{
    return node->repeats && !node->is_inside_repeat &&
           (node->objects > 0 || node->depth == 1 || covers_most(detector, node));
}

static uint32_t find_largest_repeat(const row_detector *detector, size_t *all_repeated_bytes)
{
    uint32_t largest = NO_NODE;
    for (uint32_t i = 1; i < detector->tree.nodes.count; i++) {
        const path_node *node = &detector->tree.nodes.items[i];
        if (!may_be_records(detector, node))
            continue;
        *all_repeated_bytes += node->bytes;
        if (largest == NO_NODE || node->bytes > detector->tree.nodes.items[largest].bytes)
            largest = i;
    }
    return largest;
}

/* Whether the node looks like the only record of a file that would usually hold many. */
static bool is_lone_record(const row_detector *detector, const path_node *node)
{
    const bool is_only_child =
        node->depth == 2 && detector->tree.nodes.items[node->parent].child_count == 1;
    if (detector->tree.kind == TREE_JSON)
        return node->depth > 1 && node->is_item && node->objects > 0 &&
               (is_only_child || covers_most(detector, node));
    return is_only_child || (node->depth == 2 && node->is_unclosed && covers_most(detector, node));
}

static uint32_t find_lone_record(const row_detector *detector)
{
    for (uint32_t i = 1; i < detector->tree.nodes.count; i++) {
        const path_node *node = &detector->tree.nodes.items[i];
        if (!node->is_inside_repeat && is_lone_record(detector, node))
            return i;
    }
    return NO_NODE;
}

static uint32_t choose_node(const row_detector *detector)
{
    size_t all_repeated_bytes = 0;
    const uint32_t largest = find_largest_repeat(detector, &all_repeated_bytes);
    const uint32_t lone = find_lone_record(detector);
    const path_node *repeat = &detector->tree.nodes.items[largest];
    const path_node *record = &detector->tree.nodes.items[lone];
    /* A repeat inside a lone record is just one of its fields if it does not outweigh the other
     * repeats, or if it is a JSON array of scalars. */
    const bool is_field = lone != NO_NODE && repeat->depth > record->depth &&
                          (repeat->bytes <= all_repeated_bytes / 2 || repeat->objects == 0);
    if (largest != NO_NODE && !is_field)
        return largest;
    if (lone != NO_NODE)
        return lone;
    return detector->tree.nodes.count > ROOT_NODE ? ROOT_NODE : NO_NODE;
}

/* Makes `path`, which must have no tests, the path of the rows, and recomputes each node's
 * state. */
static rowmill_status set_rows(row_detector *detector, rowmill_text path, rowmill_error *error)
{
    row_path_free(detector->rows);
    const rowmill_status status =
        row_path_compile("rows", path, detector->tree.kind, &detector->rows, error);
    if (status != ROWMILL_OK)
        return status;
    detector->tree.nodes.items[DOCUMENT_NODE].state = row_path_start(detector->rows);
    for (size_t i = 1; i < detector->tree.nodes.count; i++) {
        path_node *node = &detector->tree.nodes.items[i];
        node->state =
            row_detector_step(detector, node, detector->tree.nodes.items[node->parent].state, NULL);
        node->rows = row_state_is_row(node->state) ? node->count : 0;
    }
    return ROWMILL_OK;
}

/* Whether the files share the path of an XML root, and this file's root has another name. */
static bool has_other_root(const row_detector *detector)
{
    return detector->tree.kind == TREE_XML && row_path_length(detector->rows) == 1 &&
           detector->tree.nodes.count > ROOT_NODE &&
           detector->tree.nodes.items[ROOT_NODE].rows == 0;
}

/* Writes the path of the rows, or nothing if the path that the detector was given stands. */
static bool write_choice(const row_detector *detector, byte_buffer *path)
{
    const path_tree *tree = &detector->tree;
    if (detector->origin == ROWS_FROM_OPTION)
        return true;
    /* An empty root is read as a list without items. */
    if (row_detector_has_empty_root(detector))
        return (tree->kind == TREE_JSON || path_tree_append_path(tree, ROOT_NODE, path)) &&
               buffer_print(path, "/*");
    if (detector->origin == ROWS_DETECTED)
        return path_tree_append_path(tree, choose_node(detector), path);
    return !has_other_root(detector) || path_tree_append_path(tree, ROOT_NODE, path);
}

rowmill_status row_detector_choose_rows(row_detector *detector, rowmill_error *error)
{
    assert(detector->open.count == 1);
    mark_nested_repeats(detector);
    byte_buffer path = {0};
    rowmill_status status = ROWMILL_OK;
    if (!write_choice(detector, &path))
        status = error_out_of_memory(error);
    else if (path.size > 0)
        status = set_rows(detector, buffer_text(&path), error);
    buffer_free(&path);
    return status;
}
