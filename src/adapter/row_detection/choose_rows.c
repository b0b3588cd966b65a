/* The rows are the first of these that applies:
 *
 *     1. the path chosen for the scan's first file, if this file fits it
 *     2. the outermost repeated path that covers the most bytes
 *     3. a lone record, in a file that could have held many
 *     4. the root element or root value
 */
#include "adapter/row_detection/choose_rows.h"

#include <assert.h>

#include "base/error.h"

static void mark_nested_repeats(row_detector *detector)
{
    for (size_t i = 1; i < detector->nodes.count; i++) {
        path_node *node = &detector->nodes.items[i];
        const path_node *parent = &detector->nodes.items[node->parent];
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
    return node_is_outermost_repeat(node) &&
           (node->objects > 0 || node->depth == 1 || covers_most(detector, node));
}

static uint32_t find_largest_repeat(const row_detector *detector, size_t *all_repeated_bytes)
{
    uint32_t largest = NO_NODE;
    for (uint32_t i = 1; i < detector->nodes.count; i++) {
        const path_node *node = &detector->nodes.items[i];
        if (!may_be_records(detector, node))
            continue;
        *all_repeated_bytes += node->bytes;
        if (largest == NO_NODE || node->bytes > detector->nodes.items[largest].bytes)
            largest = i;
    }
    return largest;
}

/* Whether the node looks like the only record of a file that would usually hold many. */
static bool is_lone_record(const row_detector *detector, const path_node *node)
{
    const bool is_only_child =
        node->depth == 2 && detector->nodes.items[node->parent].child_count == 1;
    if (detector->kind == TREE_JSON)
        return node->depth > 1 && node->is_item && node->objects > 0 &&
               (is_only_child || covers_most(detector, node));
    return is_only_child || (node->depth == 2 && node->is_unclosed && covers_most(detector, node));
}

static uint32_t find_lone_record(const row_detector *detector)
{
    for (uint32_t i = 1; i < detector->nodes.count; i++) {
        const path_node *node = &detector->nodes.items[i];
        if (!node->is_inside_repeat && is_lone_record(detector, node))
            return i;
    }
    return NO_NODE;
}

static uint32_t choose_node(row_detector *detector)
{
    size_t all_repeated_bytes = 0;
    const uint32_t largest = find_largest_repeat(detector, &all_repeated_bytes);
    const uint32_t lone = find_lone_record(detector);
    const path_node *repeat = &detector->nodes.items[largest];
    const path_node *record = &detector->nodes.items[lone];
    /* A repeat inside a lone record is just one of its fields if it does not outweigh the other
     * repeats, or if it is a JSON array of scalars. */
    const bool is_field = lone != NO_NODE && repeat->depth > record->depth &&
                          (repeat->bytes <= all_repeated_bytes / 2 || repeat->objects == 0);
    detector->rows_repeat = largest != NO_NODE && !is_field;
    if (detector->rows_repeat)
        return largest;
    if (lone != NO_NODE)
        return lone;
    return detector->nodes.count > 1 ? 1 : NO_NODE;
}

/* Makes `path`, which must have no tests, the path of the rows, and recomputes each node's
 * state. */
static rowmill_status set_rows(row_detector *detector, rowmill_text path, rowmill_error *error)
{
    row_path_free(detector->rows);
    const rowmill_status status =
        row_path_compile("rows", path, detector->kind, &detector->rows, error);
    if (status != ROWMILL_OK)
        return status;
    detector->nodes.items[DOCUMENT_NODE].state = row_path_start(detector->rows);
    for (size_t i = 1; i < detector->nodes.count; i++) {
        path_node *node = &detector->nodes.items[i];
        node->state =
            row_detector_step(detector, node, detector->nodes.items[node->parent].state, NULL);
        node->rows = row_state_is_row(node->state) ? node->count : 0;
    }
    return ROWMILL_OK;
}

static bool has_rows(const row_detector *detector)
{
    for (size_t i = 1; i < detector->nodes.count; i++)
        if (detector->nodes.items[i].rows > 0)
            return true;
    return false;
}

static rowmill_status choose(row_detector *detector, rowmill_error *error)
{
    const uint32_t chosen = choose_node(detector);
    /* Keeping the first file's path lets a file with one record, or none, be read like the full
     * files before it. */
    if (detector->rows != NULL &&
        (has_rows(detector) ||
         (!detector->rows_repeat && row_detector_has_parent_of_rows(detector)))) {
        detector->origin = ROWS_FROM_FIRST_FILE;
        return ROWMILL_OK;
    }
    byte_buffer path = {0};
    const bool is_written = chosen == NO_NODE && detector->kind == TREE_XML
                                ? buffer_print(&path, "/*")
                                : row_detector_append_path(detector, chosen, &path);
    const rowmill_status status =
        is_written ? set_rows(detector, buffer_text(&path), error) : error_out_of_memory(error);
    buffer_free(&path);
    return status;
}

static void mark_relatives_of_rows(row_detector *detector)
{
    path_node *nodes = detector->nodes.items;
    for (size_t i = 1; i < detector->nodes.count; i++)
        nodes[i].is_inside_row =
            nodes[nodes[i].parent].is_inside_row || nodes[nodes[i].parent].rows;
    for (size_t i = detector->nodes.count - 1; i > 0; i--)
        nodes[nodes[i].parent].holds_rows |= nodes[i].holds_rows || nodes[i].rows > 0;
}

rowmill_status row_detector_choose_rows(row_detector *detector, rowmill_error *error)
{
    assert(detector->open.count == 1);
    mark_nested_repeats(detector);
    const rowmill_status status =
        detector->origin == ROWS_FROM_OPTION ? ROWMILL_OK : choose(detector, error);
    if (status != ROWMILL_OK)
        return status;
    mark_relatives_of_rows(detector);
    return ROWMILL_OK;
}
